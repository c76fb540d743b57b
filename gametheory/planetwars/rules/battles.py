"""The rules of a turn. `battle` serves both the referee, on numbers, and the futures, on SIMD lanes."""

import numpy as np

from gametheory._runtime.kernel import helper, kernel
from gametheory._runtime.lanes import Lanes, where
from gametheory.planetwars.rules.arrays import Ints

NEUTRAL = 0
# The columns of an array of fleets, in the contest's order.
OWNER, SHIPS, SOURCE, TARGET, TOTAL_TURNS, TURNS_LEFT = range(6)


@helper
def forces(owner: Lanes, ships: Lanes, growth: Lanes, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The neutral, first and second forces at a planet, after growth and the players' arrivals."""
    grown = ships + growth
    return (
        where(owner == NEUTRAL, ships, 0),
        first + where(owner == 1, grown, 0),
        second + where(owner == 2, grown, 0),
    )


@helper
def battle(owner: Lanes, ships: Lanes, growth: Lanes, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    """A planet's owner and ships one turn on. The largest force keeps its lead; a tie changes no owner."""
    neutral, first, second = forces(owner, ships, growth, first, second)
    stronger = max(first, second)
    runner_up = max(min(first, second), min(stronger, neutral))
    owner = where(first > runner_up, 1, where(second > runner_up, 2, owner))
    return owner, max(stronger, neutral) - runner_up


@helper
def two_sided_battle(owner: Lanes, ships: Lanes, growth: Lanes, lead: Lanes) -> tuple[Lanes, Lanes]:
    """`battle` for a planet that is not neutral, in a third of the operations. `lead` is `first - second`."""
    left = ships + growth + where(owner == 1, lead, 0 - lead)
    return where(left < 0, 3 - owner, owner), max(left, 0 - left)


def advance(growth: Ints, owner: Ints, ships: Ints, fleets: Ints, launched: Ints) -> tuple[Ints, Ints, Ints]:
    """The owners, ships and fleets after a turn in which the fleets `launched` leave."""
    owner, ships, flying = owner.copy(), ships.copy(), np.empty((len(fleets) + len(launched), 6), np.int64)
    count = _advance_in_place(growth, owner, ships, fleets, launched, flying)
    return owner, ships, flying[:count]


@kernel
def _advance_in_place(growth: Ints, owner: Ints, ships: Ints, fleets: Ints, launched: Ints, flying: Ints) -> int:
    """Return how many fleets are left in `flying`."""
    arrivals, count = np.zeros((3, len(ships)), np.int64), 0
    for k in range(len(flying)):
        for column in range(6):
            flying[count, column] = fleets[k, column] if k < len(fleets) else launched[k - len(fleets), column]
        if k >= len(fleets):
            ships[flying[count, SOURCE]] -= flying[count, SHIPS]
        flying[count, TURNS_LEFT] -= 1
        if flying[count, TURNS_LEFT] > 0:
            count += 1
        else:
            arrivals[flying[count, OWNER], flying[count, TARGET]] += flying[count, SHIPS]
    for p in range(len(ships)):
        owner[p], ships[p] = battle(owner[p], ships[p], growth[p], arrivals[1, p], arrivals[2, p])
    return count
