"""Futures and surplus, for a block of cells of the payoff matrix at once: one cell in each SIMD lane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import (
    VECTOR_BYTES,
    Lanes,
    aligned_empty,
    any_lane,
    largest,
    load,
    spread,
    store,
    where,
    width,
)
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans
from gametheory.planetwars.rules.arrays import Bools, Ints
from gametheory.planetwars.rules.battles import NEUTRAL, battle

Counts = NDArray[np.signedinteger]  # 16, 32 or 64 bits wide, as the position needs

# Cells are counted row by row within strips of this many columns. A block then holds few moves, and so few events.
_STRIP = 8
_UP_TO_DATE = -1
_SIDE, _MOVE, _DUE = range(3)  # the columns of `Futures.groups`


class Board(NamedTuple):
    """A position up to a horizon. `incoming[side, planet, turn]` is in flight; side is player - 1."""

    distance: Ints
    nearest: Ints
    growth: Ints
    owner: Ints
    ships: Ints
    incoming: Ints


class Futures(NamedTuple):
    """The futures of a block of cells, by [planet, turn, lane], or by [side, planet, turn, lane].

    A planet's counts are kept only up to the turn on which it is `settled`. From then on it just grows.
    """

    owner: Counts
    ships: Counts  # before that turn's departures
    leaving: Counts  # only where `any_leave`
    arrivals: Counts  # only where `any_land`
    surplus: Counts  # all that can have left by that turn; only where `has_surplus`
    settled: Ints  # by [planet]: no ship leaves from this turn on, and none lands later
    known: Ints  # by [planet]: how far its future has been worked out in this block
    has_surplus: Bools  # by [side, planet]: in any lane, on any turn
    touched: Bools  # by [planet]: some order in the block goes to or from it
    any_leave: Bools  # by [planet, turn]: in any lane. Most turns are quiet, and cost far less.
    any_land: Bools
    move: Ints  # by [side, lane]: the cell's row and column
    group: Counts  # by [side, lane]: lanes with the same move share a number, and carry out its orders together
    groups: Ints  # each group's side, its move, and the next turn on which that has orders


class Baseline(NamedTuple):
    """The future if nobody moves again, by [planet, turn] or by [side, planet, turn]."""

    owner: Ints
    ships: Ints
    surplus: Ints
    reach: Ints  # all the other planets' surplus that can have arrived by that turn


def blank_futures(board: Board, dtype: type[np.signedinteger]) -> Futures:
    _, planets, turns = board.incoming.shape
    lanes = VECTOR_BYTES // dtype().itemsize
    layers = aligned_empty((7, planets, turns, lanes), dtype)
    return Futures(
        owner=layers[0],
        ships=layers[1],
        leaving=layers[2],
        arrivals=layers[3:5],
        surplus=layers[5:],
        settled=np.full(planets, turns - 1, np.int64),
        known=np.empty(planets, np.int64),
        has_surplus=np.empty((2, planets), bool),
        touched=np.ones(planets, bool),
        any_leave=np.empty((planets, turns), bool),
        any_land=np.empty((planets, turns), bool),
        move=np.empty((2, lanes), np.int64),
        group=aligned_empty((2, lanes), dtype),
        groups=np.empty((2 * lanes, 3), np.int64),
    )


@nonallocating_kernel
def simulate(board: Board, futures: Futures, first: Plans, second: Plans, cell: int) -> None:
    """Fill `futures` with the futures of the cells from number `cell` on.

    An order sends what it can: fewer ships if too few are left, and none from a planet that was lost.
    """
    planets, turns, _ = futures.owner.shape
    for p in range(planets):
        # A planet that no order touches, now or in the last block, already has the right future.
        futures.known[p] = _UP_TO_DATE
        if futures.touched[p]:
            _reset(board, futures, p)
    groups, count, t = futures.groups, _form_groups(futures, cell, len(first.spans), len(second.spans)), 0
    while t < turns - 1:
        due = turns
        for group in range(count):
            if groups[group, _DUE] == t:
                _send(board, futures, second if groups[group, _SIDE] else first, group)
            due = min(due, groups[group, _DUE])
        t = due
    for p in range(planets):
        if futures.known[p] != _UP_TO_DATE:
            _advance(board, futures, p, futures.settled[p])
            for side in range(2):
                futures.has_surplus[side, p] = _find_surplus(futures, side, p)


@helper
def _reset(board: Board, futures: Futures, p: int) -> None:
    store(futures.owner, (p, 0), board.owner[p])
    store(futures.ships, (p, 0), board.ships[p])
    settled = 0
    for t in range(futures.settled[p] + 1):
        ones, twos = board.incoming[0, p, t], board.incoming[1, p, t]
        futures.any_leave[p, t], futures.any_land[p, t] = False, ones + twos > 0
        if ones + twos > 0:
            store(futures.arrivals, (0, p, t), ones)
            store(futures.arrivals, (1, p, t), twos)
            settled = t
    futures.settled[p], futures.known[p], futures.touched[p] = settled, 0, False


@helper
def _form_groups(futures: Futures, cell: int, rows: int, columns: int) -> int:
    """Give each lane its cell, and return the number of groups."""
    move, group, groups, count = futures.move, futures.group, futures.groups, 0
    for side in range(2):
        store(group, (side,), -1)
    for lane in range(min(width(group), rows * columns - cell)):
        strip, place = divmod(cell + lane, rows * _STRIP)
        across = min(_STRIP, columns - strip * _STRIP)
        move[0, lane], move[1, lane] = place // across, strip * _STRIP + place % across
        for side in range(2):
            alike = lane - (across if side else 1)
            if alike >= 0 and move[side, alike] == move[side, lane]:
                group[side, lane] = group[side, alike]
            else:
                group[side, lane] = count
                groups[count, _SIDE], groups[count, _MOVE], groups[count, _DUE] = side, move[side, lane], 0
                count += 1
    return count


@helper
def _send(board: Board, futures: Futures, plans: Plans, group: int) -> None:
    """Carry out the orders of this group that are due, and note the turn of its next ones."""
    side, k, t = futures.groups[group, _SIDE], futures.groups[group, _MOVE], futures.groups[group, _DUE]
    turns = due = futures.owner.shape[1]
    for i in range(plans.spans[k, BEGIN], plans.spans[k, END]):
        source, target, delay = plans.orders[i, FROM], plans.orders[i, TO], plans.orders[i, DELAY]
        if delay > t:
            due = min(due, delay)
        if delay != t:
            continue
        _touch(futures, source, t + 1)
        _advance(board, futures, source, t)
        gone = load(futures.leaving, (source, t)) if futures.any_leave[source, t] else spread(0, futures.leaving)
        able = (load(futures.group, (side,)) == group) & (load(futures.owner, (source, t)) == side + 1)
        wanted = min(plans.orders[i, COUNT], largest(futures.ships))
        sent = where(able, min(load(futures.ships, (source, t)) - gone, wanted), 0)
        store(futures.leaving, (source, t), gone + sent)
        futures.any_leave[source, t] = True
        arrival = t + board.distance[source, target]
        if arrival < turns:
            _touch(futures, target, arrival)
            if not futures.any_land[target, arrival]:
                store(futures.arrivals, (0, target, arrival), 0)
                store(futures.arrivals, (1, target, arrival), 0)
                futures.any_land[target, arrival] = True
            store(futures.arrivals, (side, target, arrival), load(futures.arrivals, (side, target, arrival)) + sent)
    futures.groups[group, _DUE] = due


@helper
def _touch(futures: Futures, p: int, t: int) -> None:
    futures.touched[p], futures.settled[p] = True, max(futures.settled[p], t)
    futures.known[p] = max(futures.known[p], 0)


@helper
def _advance(board: Board, futures: Futures, p: int, until: int) -> None:
    """Work out planet p's future up to this turn."""
    start, growth = futures.known[p], board.growth[p]
    owner, ships = load(futures.owner, (p, start)), load(futures.ships, (p, start))
    for t in range(start, until):
        if futures.any_leave[p, t]:
            ships -= load(futures.leaving, (p, t))
        if futures.any_land[p, t + 1]:
            ones, twos = load(futures.arrivals, (0, p, t + 1)), load(futures.arrivals, (1, p, t + 1))
            owner, ships = battle(owner, ships, growth, ones, twos)
        else:
            ships = where(owner == NEUTRAL, ships, ships + growth)
        store(futures.owner, (p, t + 1), owner)
        store(futures.ships, (p, t + 1), ships)
    futures.known[p] = until


@helper
def _find_surplus(futures: Futures, side: int, p: int) -> bool:
    """Ships that leave are missing on every later turn, so the fewest turn still to come sets the limit."""
    owner, surplus, turns = futures.owner, futures.surplus, futures.settled[p] + 1
    fewest, gone = spread(largest(owner), owner), spread(0, owner)
    ever_held = spread(0, owner)
    for t in range(turns):
        if t == 0 or futures.any_land[p, t]:
            ever_held = where(load(owner, (p, t)) == side + 1, 1, ever_held)
    if not any_lane(ever_held > 0):
        return False
    to_retake = fewest  # a tie keeps a planet but does not win one back, so that needs a ship more
    for t in range(turns - 1, -1, -1):
        held, ships = load(owner, (p, t)) == side + 1, load(futures.ships, (p, t))
        staying = ships - load(futures.leaving, (p, t)) if futures.any_leave[p, t] else ships
        fewest = min(fewest, where(held, staying, to_retake))
        to_retake = where(held, ships - 1, to_retake)
        store(surplus, (side, p, t), where(held, fewest, 0))
    for t in range(turns):
        gone = max(gone, load(surplus, (side, p, t)))
        store(surplus, (side, p, t), gone)
    return True


@helper
def last_growth(board: Board, futures: Futures, side: int, p: int) -> Lanes:
    """What `side` gains on planet p each turn once it is settled, both in ships and in surplus."""
    return where(load(futures.owner, (p, futures.settled[p])) == side + 1, spread(board.growth[p], futures.owner), 0)


def first_lane(board: Board, futures: Futures) -> tuple[Ints, Ints, Ints]:
    """The first cell's owners, ships and surplus, all the way to the horizon."""
    counts = np.empty((4, *futures.any_land.shape), np.int64)
    _unroll(board.growth, futures.settled, futures.has_surplus, futures.owner, futures.ships, futures.surplus, counts)
    return counts[0], counts[1], counts[2:]


@nonallocating_kernel
def _unroll(
    growth: Ints, settled: Ints, has_surplus: Bools, owner: Counts, ships: Counts, surplus: Counts, counts: Ints
) -> None:
    for p in range(len(growth)):
        for t in range(counts.shape[2]):
            kept = min(t, settled[p])
            holder, grown = owner[p, kept, 0], growth[p] * (t - kept)
            counts[0, p, t], counts[1, p, t] = holder, ships[p, kept, 0] + grown * (holder != NEUTRAL)
            for side in range(2):
                gone = surplus[side, p, kept, 0] + grown * (holder == side + 1)
                counts[2 + side, p, t] = gone * has_surplus[side, p]
