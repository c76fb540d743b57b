"""When each planet is best taken or saved by one side."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, aligned_zeros, load, spread, store, where
from gametheory.planetwars.playouts.timeline import LANES, LAST, UNLIMITED, WINDOW, Start, Timeline, signed
from gametheory.planetwars.rules.arrays import Int16s
from gametheory.planetwars.rules.battles import NEUTRAL, forces

SOONEST, SAFEST = range(2)  # the timings of a landing
_HORIZON = 120  # a neutral that does not pay for itself by then is not considered
_LATEST_LANDING = 19


class Targets(NamedTuple):
    """By [landing turn, planet], what it takes to win or keep a planet, and what that is worth."""

    need: Int16s  # the fewest ships that hold the planet on that turn; below 1 if it is already under attack
    need_later: Int16s  # how many more hold it against the fleets in flight
    cost: Int16s  # the ships lost to neutrals, counting those that the enemy is spared
    worth: Int16s  # the growth won, less the cost
    cautious_lead: Int16s  # in a full attack from then on, if the enemy is a turn ahead
    bold_lead: Int16s  # and if it is a turn behind
    landing: Int16s  # by [SOONEST or SAFEST, planet]: the turn that is worth most, or 0
    best_worth: Int16s  # likewise


def blank_targets() -> Targets:
    return Targets._make([*aligned_zeros((6, WINDOW, LANES), np.int16), *aligned_zeros((2, 2, LANES), np.int16)])


@helper
def _undefended(timeline: Timeline, player: int, t: int) -> tuple[Lanes, Lanes]:
    """The owners and ships if the enemy defends its planets and `player` does not."""
    likely = load(timeline.likely_owner, (t,))
    owner = where(likely == player, load(timeline.owner, (t,)), likely)
    return owner, where(likely == player, load(timeline.ships, (t,)), load(timeline.likely_ships, (t,)))


@nonallocating_kernel
def find_targets(start: Start, timeline: Timeline, now: int, side: int, targets: Targets) -> None:
    """Go back from the end of the window, since a landing's worth and safety depend on the turns after it."""
    player, growth, zero = side + 1, load(start.growth, (0,)), spread(0, timeline.ships)
    arrivals, horizon = timeline.arrivals, min(_HORIZON, start.turns_left - now)
    taker, _ = _undefended(timeline, player, LAST)
    won = (growth - signed(taker, growth, player)) * max(0, horizon - LAST)
    cautious = bold = spread(UNLIMITED, timeline.ships)
    need_later = best_worth = best_safe_worth = soonest = safest = zero
    for t in range(LAST - 1, 0, -1):
        owner, _ = _undefended(timeline, player, t)
        before, garrison = _undefended(timeline, player, t - 1)
        income = growth + load(arrivals, (side, now + t + 1)) - load(arrivals, (1 - side, now + t + 1))
        reach = load(timeline.reach, (side, t))
        need_later = max(need_later - income, 0)
        cautious = min(cautious, reach - load(timeline.reach, (1 - side, t + 1))) + income
        if t < LAST - 1:  # UNLIMITED plus a large fleet would wrap
            bold += income
        bold = min(bold, reach - load(timeline.reach, (1 - side, t - 1)))
        taker = where(owner == NEUTRAL, taker, owner)
        if t < horizon:
            won += growth - signed(owner, growth, player)
        if t > _LATEST_LANDING:
            continue
        ones, twos = load(arrivals, (0, now + t)), load(arrivals, (1, now + t))
        neutral, ones, twos = forces(before, garrison, growth, ones, twos)
        ours, theirs = (ones, twos) if side == 0 else (twos, ones)
        need = max(theirs, neutral) - ours + where(before == player, zero, 1)
        cost = neutral - signed(taker, neutral, player)
        worth = where(owner == player, -1, where(max(need, 1) <= reach, won - cost, -1))
        safe_worth = where(where(before == 3 - player, bold, cautious) >= need, worth, -1)
        soonest = where(worth >= max(best_worth, 1), t, soonest)
        safest = where(safe_worth >= max(best_safe_worth, 1), t, safest)
        best_worth, best_safe_worth = max(best_worth, worth), max(best_safe_worth, safe_worth)
        store(targets.need, (t,), need)
        store(targets.need_later, (t,), need_later)
        store(targets.cost, (t,), cost)
        store(targets.worth, (t,), worth)
        store(targets.cautious_lead, (t,), cautious - need)
        store(targets.bold_lead, (t,), bold - need)
    store(targets.landing, (SOONEST,), where(soonest == safest, 0, soonest))
    store(targets.landing, (SAFEST,), safest)
    store(targets.best_worth, (SOONEST,), best_worth)
    store(targets.best_worth, (SAFEST,), best_safe_worth)
