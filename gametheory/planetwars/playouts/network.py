"""The arithmetic of the small networks. A vector holds one layer's units."""

import numpy as np

from gametheory._runtime.kernel import helper
from gametheory._runtime.lanes import Lanes, load_double, total
from gametheory.planetwars.rules.arrays import Float32s

Weights = Float32s  # by [network or layer, row, unit]: a row for each input, then one for the output


@helper
def squashed(count: float, typical: float) -> float:
    """`count` as an input, from -2 to 2. A typical one gives 1."""
    number = np.float32(count)
    return (number + number) / (abs(number) + np.float32(typical))  # type: ignore[return-value]


@helper
def begin(weights: Weights, network: int, overview: Float32s) -> Lanes:
    """The units once they have seen the overview, whose first input is a constant 1."""
    return feed(load_double(weights, (network, 0)), weights, network, 1, overview[1:])


@helper
def feed(units: Lanes, weights: Weights, network: int, row: int, inputs: Float32s | tuple[float, ...]) -> Lanes:
    """`units`, with `inputs` added by the weights from `row` on."""
    for k in range(len(inputs)):
        units += load_double(weights, (np.uint64(network), np.uint64(row + k))) * inputs[k]
    return units


@helper
def output(units: Lanes, weights: Weights, network: int) -> float:
    return total(max(units, 0) * load_double(weights, (network, weights.shape[1] - 1)))
