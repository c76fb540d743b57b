"""The arithmetic of the small networks, and the value network. A vector holds a layer's units."""

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, load_wide, lowest_bit, store, total
from gametheory.planetwars.playouts.features import DEEPER_LAYER, HEAD, OVERVIEW_INPUTS, PLANET_LAYER
from gametheory.planetwars.rules.arrays import Float32s

Weights = Float32s  # by [network or layer, row, unit]: a row for each input, then one for the output

PLANET_SHARE = 1 / 8  # keeps the sum over the planets near the size of the other inputs


@helper
def squashed(count: float, typical: float) -> float:
    """`count` as an input, from -2 to 2. A typical one gives 1."""
    number = np.float32(count)
    return (number + number) / (abs(number) + np.float32(typical))  # type: ignore[return-value]


@helper
def begin(weights: Weights, network: int, overview: Float32s) -> Lanes:
    """The units once they have seen the overview, whose first input is a constant 1."""
    return feed(load_wide(weights, (network, 0)), weights, network, 1, overview[1:])


@helper
def feed(units: Lanes, weights: Weights, network: int, row: int, inputs: Float32s | tuple[float, ...]) -> Lanes:
    """`units`, with `inputs` added by the weights from `row` on."""
    for k in range(len(inputs)):
        units += load_wide(weights, (np.uint64(network), np.uint64(row + k))) * inputs[k]
    return units


@helper
def feed_sparse(units: Lanes, weights: Weights, network: int, row: int, inputs: Float32s) -> Lanes:
    """As `feed`, for up to 64 inputs of which many are 0. A branch on each would often be mispredicted."""
    bits = 0
    for k in range(len(inputs)):
        bits |= (inputs[k] != 0) << k
    while bits:
        place, bits = lowest_bit(bits), bits & (bits - 1)
        units += load_wide(weights, (np.uint64(network), np.uint64(row) + place)) * inputs[place]
    return units


@helper
def output(units: Lanes, weights: Weights, network: int) -> float:
    return total(max(units, 0) * load_wide(weights, (network, weights.shape[1] - 1)))


@nonallocating_kernel
def judge(weights: Weights, overviews: Float32s, planets: Float32s, count: int, hidden: Float32s) -> float:
    """Half the log of the odds that player 1 wins, from both sides' inputs. Its tanh is the expected result.

    The same network looks from each seat, so swapping the seats negates it.
    """
    first = _standing(weights, overviews[0], planets[0], count, hidden)
    return first - _standing(weights, overviews[1], planets[1], count, hidden)


@helper
def _standing(weights: Weights, overview: Float32s, planets: Float32s, count: int, hidden: Float32s) -> float:
    """`hidden` has a row for each planet's units, and one more for their sum."""
    shared = begin(weights, PLANET_LAYER, overview)
    for p in range(count):
        store(hidden, (p,), max(feed_sparse(shared, weights, PLANET_LAYER, OVERVIEW_INPUTS, planets[p]), 0))
    shared = begin(weights, DEEPER_LAYER, overview)
    store(hidden, (count,), shared * 0)
    for p in range(count):
        units = max(feed_sparse(shared, weights, DEEPER_LAYER, OVERVIEW_INPUTS, hidden[p]), 0)
        store(hidden, (count,), load_wide(hidden, (count,)) + units * PLANET_SHARE)
    return output(feed(begin(weights, HEAD, overview), weights, HEAD, OVERVIEW_INPUTS, hidden[count]), weights, HEAD)
