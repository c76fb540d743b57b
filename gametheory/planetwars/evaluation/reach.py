"""Reach: all the surplus that can have arrived at a planet by each turn.

A planet's surplus runs in straight lines over the turns, with a few bends. So only the bends are carried to the other
planets, and summed twice there. A block of cells needs only the bends that its moves add to the baseline.
"""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import aligned_empty, any_lane, load, spread, store
from gametheory.planetwars.evaluation.futures import Board, Counts, Futures, last_growth
from gametheory.planetwars.rules.arrays import Ints
from gametheory.planetwars.rules.battles import NEUTRAL

BOTH, SECOND = range(2)  # the rows of `BlockReach.ships`


class Muster(NamedTuple):
    """By [side, planet, turn], the baseline's surplus, and its reach if it may leave from these turns on."""

    departures: tuple[int, int]
    surplus: Ints
    reach: Ints


class BlockReach(NamedTuple):
    """For a block of cells. Player 2's ships count as negative."""

    ships: Counts  # by [BOTH or SECOND, turn, lane], at one planet
    bends: Counts  # by [bend, lane]: a change in how fast a planet's surplus draws away from the baseline's
    places: Ints  # by [bend]: its planet and its turn
    landed: Counts  # by [turn, lane]: the bends as they arrive. It is 0 between uses, and its last row is for waste.


def blank_reach(futures: Futures) -> BlockReach:
    (planets, turns, lanes), dtype = futures.owner.shape, futures.owner.dtype.type
    most = 2 * planets * turns
    vectors = aligned_empty((most + 3 * turns + 1, lanes), dtype)
    ships, bends, landed = vectors[: 2 * turns], vectors[2 * turns : -turns - 1], vectors[-turns - 1 :]
    landed.fill(0)
    return BlockReach(ships.reshape(2, turns, lanes), bends, np.empty((most, 2), np.int64), landed)


def reach_of(distance: Ints, surplus: Ints, departures: tuple[int, int] = (0, 0)) -> Ints:
    """By [side, planet, turn], the sum of the others' `surplus` a trip before, unless that is too soon to leave."""
    reach = np.zeros(surplus.shape, np.int64)
    _carry(distance, surplus, departures, reach)
    return reach


@nonallocating_kernel
def _carry(distance: Ints, surplus: Ints, departures: tuple[int, int], reach: Ints) -> None:
    _, planets, turns = surplus.shape
    for side in range(2):
        for source in range(planets):
            level = slope = 0
            for t in range(departures[side], turns):
                bend = surplus[side, source, t] - level - slope
                slope += bend
                level += slope
                for p in range(planets if bend else 0):
                    if p != source and t + distance[source, p] < turns:
                        reach[side, p, t + distance[source, p]] += bend
        for p in range(planets):
            level = slope = 0
            for t in range(turns):
                slope += reach[side, p, t]
                level += slope
                reach[side, p, t] = level


@helper
def find_bends(board: Board, futures: Futures, muster: Muster, reach: BlockReach) -> tuple[int, int]:
    """List the block's bends, and return where player 2's begin and end.

    A bend may wrap around in a narrow integer. The sums wrap back, because they fit.
    """
    planets, turns, _ = futures.owner.shape
    count = begin = 0
    for side in range(2):
        begin, departure = count, muster.departures[side]
        for p in range(planets):
            held, settled = futures.has_surplus[side, p], futures.settled[p]
            if not (futures.touched[p] and (held or muster.surplus[side, p, turns - 1])):
                continue
            gone = expected = before = spread(0, futures.surplus)
            growth = last_growth(board, futures, side, p)
            for t in range(min(max(settled, departure) + 2, turns)):
                if held:
                    gone = load(futures.surplus, (side, p, t)) if t <= settled else gone + growth
                if t >= departure:
                    extra = muster.surplus[side, p, t] - gone if side else gone - muster.surplus[side, p, t]
                    store(reach.bends, (count,), extra - expected)
                    reach.places[count, 0], reach.places[count, 1] = p, t
                    count += any_lane(extra != expected)  # an `if` here is often mispredicted
                    expected, before = extra + extra - before, extra
    return begin, count


@helper
def find_reach(board: Board, muster: Muster, reach: BlockReach, bends: tuple[int, int], p: int) -> None:
    """Add up the surplus that can be brought to planet p. Each player's own matters only against a neutral."""
    turns, end = reach.ships.shape[1], bends[1]
    for row in range(SECOND if board.owner[p] == NEUTRAL else BOTH, -1, -1):
        begin = bends[0] if row == SECOND else 0  # player 2's stay where they have landed, and player 1's join them
        for k in range(np.uint64(begin), np.uint64(end)):
            source = np.uint64(reach.places[k, 0])
            t = min(reach.places[k, 1] + board.distance[p, source] + turns * (reach.places[k, 0] == p), turns)
            store(reach.landed, (t,), load(reach.landed, (t,)) + load(reach.bends, (k,)))
        level = slope = spread(0, reach.ships)
        for t in range(turns):
            slope += load(reach.landed, (t,))
            level += slope
            if row == BOTH:
                store(reach.landed, (t,), 0)
            store(reach.ships, (row, t), level + (muster.reach[0, p, t] * (row == BOTH) - muster.reach[1, p, t]))
        end = begin
