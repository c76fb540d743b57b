"""What a move does to each planet that it sends ships to, if the opponent waits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory.planetwars.evaluation.forecast import Forecast
from gametheory.planetwars.evaluation.futures import Counts, simulate
from gametheory.planetwars.evaluation.plans import BEGIN, DELAY, END, FROM, TO, WAIT, Plans
from gametheory.planetwars.rules.arrays import Bools, Int16s, Ints
from gametheory.planetwars.rules.battles import NEUTRAL

# Ships that land without winning the planet only weaken it. What lands past the horizon is unknown.
NO_ORDERS, UNKNOWN, WEAKEN, REGROUP, DEFEND, SNIPE, ATTACK, EXPAND = range(8)
IDEAS = DEFEND, SNIPE, ATTACK, EXPAND, REGROUP


class Effects(NamedTuple):
    """By [move, planet]: its ships' effect, and the turn on which a planet that they hold on landing falls, or 0."""

    kind: NDArray[np.uint8]
    lost: Int16s


def effects_of(forecast: Forecast, player: int, plans: Plans) -> Effects:
    first, second = (plans, WAIT) if player == 1 else (WAIT, plans)
    board, usual, (futures, _) = forecast.board, forecast.baseline.owner, forecast.workspace()
    shape = plans.size, len(usual)
    effects = Effects(np.zeros(shape, np.uint8), np.zeros(shape, np.int16))
    for start in range(0, plans.size, futures.owner.shape[2]):
        simulate(board, futures, first, second, start)
        _note_effects(board.distance, usual, futures.owner, futures.settled, player, plans, start, effects)
    return effects


def ideas_of(forecast: Forecast, player: int, plans: Plans) -> Bools:
    """By [move, idea], whether it has that effect on some planet, and keeps the planet."""
    kind, lost = effects_of(forecast, player, plans)
    bits = np.bitwise_or.reduce((lost == 0) << kind, axis=1)
    return (bits[:, None] >> IDEAS & 1).astype(bool)


@nonallocating_kernel
def _note_effects(
    distance: Ints, usual: Ints, owner: Counts, settled: Ints, player: int, plans: Plans, start: int, effects: Effects
) -> None:
    """For the block of moves from `start` on, whose futures have these owners. `usual` has the baseline's."""
    _, turns, lanes = owner.shape
    for move in range(start, min(start + lanes, len(plans.spans))):
        for i in range(plans.spans[move, BEGIN], plans.spans[move, END]):
            p = plans.orders[i, TO]
            t = plans.orders[i, DELAY] + distance[plans.orders[i, FROM], p]
            effect, lost = UNKNOWN, 0
            if t < turns:
                effect, lost = _on_landing(usual, owner, settled[p], player, p, t, move - start)
            if effect > effects.kind[move, p]:
                effects.kind[move, p], effects.lost[move, p] = effect, lost


@helper
def _on_landing(usual: Ints, owner: Counts, settled: int, player: int, p: int, t: int, lane: int) -> tuple[int, int]:
    """The effect of ships that land on planet p on turn t, and the turn on which it then falls."""
    if owner[p, t, lane] != player:
        return WEAKEN, 0
    effect, lost = REGROUP, 0
    for later in range(t, settled + 1):
        if owner[p, later, lane] != player:
            lost = later
            break
        if usual[p, later] != player:
            effect = DEFEND
    before = owner[p, t - 1, lane]
    if before == player or usual[p, t] == player:
        return effect, lost
    if before == NEUTRAL:
        return EXPAND, lost
    return SNIPE if t > 1 and owner[p, t - 2, lane] == NEUTRAL else ATTACK, lost
