"""Full-attack futures, in which both players send all their surplus to one planet."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, aligned_empty, any_lane, load, spread, store, to_floats, where
from gametheory.planetwars.evaluation.futures import Board, Counts, Futures
from gametheory.planetwars.evaluation.reach import BOTH, SECOND, BlockReach, Muster, blank_reach, find_bends, find_reach
from gametheory.planetwars.rules.arrays import Floats
from gametheory.planetwars.rules.battles import NEUTRAL, battle, two_sided_battle

UNWANTED = -1  # a lane whose result will not be read, so that its planet need not stay neutral


class Attack(NamedTuple):
    """One planet's full-attack future, by [turn, lane], and room for a result by [lane]."""

    reach: BlockReach
    owner: Counts
    ships: Counts
    result: Floats


def blank_attack(futures: Futures) -> Attack:
    shape, dtype = futures.owner.shape[1:], futures.owner.dtype.type
    owner, ships = aligned_empty((2, *shape), dtype)
    return Attack(blank_reach(futures), owner, ships, aligned_empty(shape[1:], np.float64))


@helper
def fight(board: Board, futures: Futures, attack: Attack, p: int, earliest: Lanes, quiet: int, record: bool) -> Lanes:
    """The score of the attack on planet p, once its reach is found. It is held back until the turn `earliest`.

    The score is the growth that player 1 collects there less player 2's, less the ships that each
    spends on neutrals. Fights between the players cancel, so that is the change in player 1's lead.
    Up to the turn `quiet`, if that is not 0, the planet must be neutral and the attack held back in every lane.
    With `record`, each turn's owner and ships are left in `attack`.
    """
    owner, ships = load(futures.owner, (p, quiet)), load(futures.ships, (p, quiet))
    reach, growth, turns = attack.reach.ships, board.growth[p], len(attack.owner)
    brought, held_back, neutral = signed_ships(owner, ships), True, True
    for t in range(1, quiet + 1):
        if futures.any_land[p, t]:
            brought += load(futures.arrivals, (0, p, t)) - load(futures.arrivals, (1, p, t))
    for t in range(quiet + 1, turns + 1):
        if record:
            store(attack.owner, (t - 1,), owner)
            store(attack.ships, (t - 1,), ships)
        held_back = held_back and any_lane(earliest >= t)
        neutral = neutral and any_lane((owner == NEUTRAL) & (earliest > UNWANTED))
        if t == turns or not (t <= futures.settled[p] or held_back or neutral or record):
            break
        if futures.any_leave[p, t - 1]:
            planned = where(owner == load(futures.owner, (p, t - 1)), load(futures.leaving, (p, t - 1)), 0)
            brought -= signed_ships(owner, min(planned, ships))
            ships -= min(planned, ships)
        lead = _landing(reach, BOTH, t, earliest, held_back)
        if futures.any_land[p, t]:
            lead += load(futures.arrivals, (0, p, t)) - load(futures.arrivals, (1, p, t))
        brought += lead
        if neutral:
            twos = 0 - _landing(reach, SECOND, t, earliest, held_back)
            if futures.any_land[p, t]:
                twos += load(futures.arrivals, (1, p, t))
            owner, ships = battle(owner, ships, growth, lead + twos, twos)
        else:
            owner, ships = two_sided_battle(owner, ships, growth, lead)
    return signed_ships(owner, ships) - brought + _growth_from(reach, t, owner, ships, growth)


@helper
def _growth_from(reach: Counts, start: int, owner: Lanes, ships: Lanes, growth: int) -> Lanes:
    """The growth that player 1 collects from turn `start` on, less player 2's, when nothing lands but the surplus."""
    before = lead = signed_ships(owner, ships) - load(reach, (BOTH, start - 1))
    # Player 1 holds the planet if its ships there pass this, since a tie changes no owner. As a mask, it is all ones.
    bar, gain = owner - 2, spread(growth, reach)
    for t in range(start, reach.shape[1]):
        lead += where(bar < 0, gain, 0 - gain)
        bar = where(lead + load(reach, (BOTH, t)) > bar, spread(-1, reach), 0)
    return lead - before


@helper
def signed_ships(owner: Lanes, ships: Lanes) -> Lanes:
    """What these ships add to player 1's lead."""
    return where(owner == 1, ships, 0) - where(owner == 2, ships, 0)


@helper
def _landing(reach: Counts, row: int, t: int, earliest: Lanes, held_back: bool) -> Lanes:
    by_now, before = load(reach, (row, t)), load(reach, (row, t - 1))
    if held_back:
        return where(earliest <= t, by_now, 0) - where(earliest < t, before, 0)
    return by_now - before


@helper
def first_capture(futures: Futures, p: int) -> tuple[Lanes, Lanes, int]:
    """The turn on which planet p stops being neutral, who takes it, and a turn up to which no lane has it taken."""
    turn, taker, quiet = spread(0, futures.owner), load(futures.owner, (p, 0)), 0
    if futures.owner[p, 0, 0] == NEUTRAL:
        for t in range(1, futures.settled[p] + 1):
            if futures.any_land[p, t]:
                quiet = where(any_lane(taker != NEUTRAL), quiet, t - 1)
                turn = where(taker == NEUTRAL, t, turn)
                taker = where(taker == NEUTRAL, load(futures.owner, (p, t)), taker)
    return turn, taker, quiet


@nonallocating_kernel
def find_first_losses(board: Board, futures: Futures, muster: Muster, attack: Attack, side: int) -> None:
    """The result is the first turn on which a full attack takes a planet that `side` would have held."""
    lost, bends = spread(len(attack.owner), attack.owner), find_bends(board, futures, muster, attack.reach)
    for p in range(len(board.growth)):
        if futures.has_surplus[side, p]:
            find_reach(board, muster, attack.reach, bends, p)
            fight(board, futures, attack, p, first_capture(futures, p)[0], 0, True)
            for t in range(len(attack.owner)):
                held = load(futures.owner, (p, min(t, futures.settled[p]))) == side + 1
                lost = where(held & (load(attack.owner, (t,)) == 2 - side), min(lost, t), lost)
    store(attack.result, (0,), to_floats(lost))


@nonallocating_kernel
def attack_on(board: Board, futures: Futures, muster: Muster, attack: Attack, p: int, earliest: int) -> None:
    """Record the full attack on planet p. The result is its score."""
    find_reach(board, muster, attack.reach, find_bends(board, futures, muster, attack.reach), p)
    store(attack.result, (0,), to_floats(fight(board, futures, attack, p, spread(earliest, attack.owner), 0, True)))
