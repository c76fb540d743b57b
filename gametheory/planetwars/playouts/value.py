"""The value network, which judges a position planet by planet."""

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import store
from gametheory.planetwars.playouts.features import DEEPER_LAYER, HEAD, OVERVIEW_INPUTS, PLANET_LAYER
from gametheory.planetwars.playouts.network import Weights, begin, feed, output
from gametheory.planetwars.rules.arrays import Float32s

PLANET_SHARE = 1 / 8  # keeps the sum over the planets near the size of the other inputs


@nonallocating_kernel
def judge(weights: Weights, overviews: Float32s, planets: Float32s, count: int, hidden: Float32s) -> float:
    """Half the log of the odds that player 1 wins, from both sides' inputs. Its tanh is the expected result.

    The same network looks from each seat, so swapping the seats negates it.
    """
    first = _standing(weights, overviews[0], planets[0], count, hidden)
    return first - _standing(weights, overviews[1], planets[1], count, hidden)


@helper
def _standing(weights: Weights, overview: Float32s, planets: Float32s, count: int, hidden: Float32s) -> float:
    shared = begin(weights, PLANET_LAYER, overview)
    for p in range(count):
        store(hidden, (p,), max(feed(shared, weights, PLANET_LAYER, OVERVIEW_INPUTS, planets[p]), 0))
    shared = begin(weights, DEEPER_LAYER, overview)
    summed = shared * 0
    for p in range(count):
        summed += max(feed(shared, weights, DEEPER_LAYER, OVERVIEW_INPUTS, hidden[p]), 0)
    store(hidden, (0,), summed * PLANET_SHARE)
    return output(feed(begin(weights, HEAD, overview), weights, HEAD, OVERVIEW_INPUTS, hidden[0]), weights, HEAD)
