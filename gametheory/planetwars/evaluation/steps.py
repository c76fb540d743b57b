"""Step targets, the steps that meet them, and moves made by adding one step to another move.

An aim is (kind, planet, source). It is planned afresh for each move that it joins, with the surplus
that the move has left, so it may then come from other planets or land later.
"""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, kernel
from gametheory.planetwars.evaluation.futures import Baseline, Board
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans, add_order
from gametheory.planetwars.rules.arrays import Ints
from gametheory.planetwars.rules.battles import NEUTRAL, battle, forces

TAKE, SECURE, SNIPE, REDISTRIBUTE = range(4)
KINDS = "take", "secure", "snipe", "redistribute"
AIM_KIND, AIM_PLANET, AIM_SOURCE = range(3)  # the columns of an array of aims
_NO_MORE = -1


class Extensions(NamedTuple):
    """Moves as in `Plans`, each made of move number `parents[k]` and a step for aim number `aims[k]`."""

    orders: Ints
    spans: Ints
    parents: Ints
    aims: Ints

    @property
    def plans(self) -> Plans:
        return Plans(self.orders, self.spans)


@kernel
def list_aims(
    board: Board, baseline: Baseline, player: int, order: Ints, sniping: bool, most_friends: int, most_others: int
) -> Ints:
    """Everything that `player` might aim at, going through the planets in `order`.

    A planet may send all its surplus to its `most_friends` nearest friends, and its `most_others` nearest others.
    """
    turns = baseline.owner.shape[1]
    aims, count = np.empty((len(order) * (3 + most_friends + most_others), 3), np.int64), 0
    for p in order:
        for kind in range(TAKE, SNIPE + 1):
            if sniping or kind != SNIPE:
                aims[count, AIM_KIND], aims[count, AIM_PLANET], aims[count, AIM_SOURCE] = kind, p, p
                count += 1
        surplus = baseline.surplus[player - 1, p, 0]
        if board.owner[p] != player or surplus <= 0:
            continue
        friends, others = most_friends, most_others if surplus > 2 * board.growth[p] else 0
        for target in board.nearest[p]:
            if baseline.owner[target, min(board.distance[p, target], turns - 1)] == player:
                if friends == 0:
                    continue
                friends -= 1
            else:
                if others == 0 or (baseline.owner[target, -1] == NEUTRAL and baseline.ships[target, -1] >= surplus):
                    continue
                others -= 1
            aims[count, AIM_KIND], aims[count, AIM_PLANET], aims[count, AIM_SOURCE] = REDISTRIBUTE, target, p
            count += 1
    return aims[:count]


@kernel
def extend(board: Board, baseline: Baseline, player: int, moves: Plans, aims: Ints) -> Extensions:
    """Each move with a step for each aim, where one can be found."""
    planets, turns = baseline.owner.shape
    spare, need = np.empty((planets, turns), np.int64), np.empty(turns, np.int64)
    step, drawn = np.empty((planets * turns + 1, 4), np.int64), np.empty(planets, np.int64)
    orders = np.empty((16 * len(aims) + 16, 4), np.int64)
    spans = np.empty((len(moves.spans) * len(aims), 2), np.int64)
    parents, aims_met = np.empty(len(spans), np.int64), np.empty(len(spans), np.int64)
    sources = np.empty(planets + 1, np.int64)
    used = made = 0
    for k in range(len(moves.spans)):
        begin, end = moves.spans[k, BEGIN], moves.spans[k, END]
        _find_spare(baseline, player, moves.orders, begin, end, spare, sources)
        for a in range(len(aims)):
            kind, p, source = aims[a, AIM_KIND], aims[a, AIM_PLANET], aims[a, AIM_SOURCE]
            if kind == REDISTRIBUTE:
                size = add_order(step, 0, source, p, spare[source, 0], 0)
            else:
                aimed_at = False
                for i in range(begin, end):
                    aimed_at |= moves.orders[i, TO] == p
                size = 0 if aimed_at else _plan(board, baseline, player, kind, p, spare, sources, need, drawn, step)
            if size == 0:
                continue
            if used + end - begin + size > len(orders):
                larger = np.empty((2 * (used + end - begin + size), 4), np.int64)
                _append(larger, 0, orders, 0, used)
                orders = larger
            spans[made, BEGIN], parents[made], aims_met[made] = used, k, a
            used = _append(orders, used, moves.orders, begin, end)
            used = _append(orders, used, step, 0, size)
            spans[made, END] = used
            made += 1
    return Extensions(orders[:used], spans[:made], parents[:made], aims_met[:made])


@helper
def _append(orders: Ints, count: int, more: Ints, begin: int, end: int) -> int:
    """Copy `more[begin:end]` after the first `count` orders. A loop compiles sooner than assigning to a slice."""
    for i in range(begin, end):
        for column in range(4):
            orders[count + i - begin, column] = more[i, column]
    return count + end - begin


@helper
def _find_spare(
    baseline: Baseline, player: int, orders: Ints, begin: int, end: int, spare: Ints, sources: Ints
) -> None:
    """The most that can leave each planet on each turn, once these orders have had their share.

    `sources` lists the planets that have any, and then _NO_MORE.
    """
    planets, turns = spare.shape
    for p in range(planets):
        for t in range(turns):
            spare[p, t] = baseline.surplus[player - 1, p, t]
    for i in range(begin, end):
        for t in range(orders[i, DELAY], turns):
            spare[orders[i, FROM], t] -= orders[i, COUNT]
    count = 0
    for p in range(planets):
        fewest, has_any = spare[p, turns - 1], False
        for t in range(turns - 1, -1, -1):
            fewest = min(fewest, spare[p, t])
            spare[p, t] = fewest if baseline.owner[p, t] == player else 0
            has_any |= spare[p, t] != 0
        sources[count] = p
        count += has_any
    sources[count] = _NO_MORE


@helper
def _plan(
    board: Board,
    baseline: Baseline,
    player: int,
    kind: int,
    p: int,
    spare: Ints,
    sources: Ints,
    need: Ints,
    drawn: Ints,
    step: Ints,
) -> int:
    """Write the earliest step of this kind that the spare ships allow, and return its number of orders."""
    turns, enemy = len(need), 3 - player
    if kind == TAKE and baseline.owner[p, turns - 1] == player and not _ever_holds(baseline, p, enemy):
        return 0
    owner, ships = board.owner[p], board.ships[p]  # under the enemy's full attack
    for t in range(1, turns):
        before, garrison = baseline.owner[p, t - 1], baseline.ships[p, t - 1]
        first = _shortfall(board, player, p, t, before, garrison, 0)
        if kind == SECURE:
            reach = baseline.reach[enemy - 1, p, t]
            landing = reach - baseline.reach[enemy - 1, p, t - 1]
            # The enemy may land as it comes, or all at once after a neutral has fought the step.
            first = max(first, _shortfall(board, player, p, t, owner, ships, landing))
            first = max(first, _shortfall(board, player, p, t, before, garrison, reach))
            ones, twos = _arriving(board, player, p, t, 0, landing)
            owner, ships = battle(owner, ships, board.growth[p], ones, twos)
        if kind == SNIPE and not (t > 1 and before == enemy and baseline.owner[p, t - 2] == NEUTRAL):
            continue
        if 0 < first <= baseline.reach[player - 1, p, t] and first <= _supply(board, spare, sources, p, t):
            _find_need(board, baseline, player, p, t, first, need)
            size = _meet_need(board, spare, p, need, drawn, step)
            if size:
                return size
    return 0


@helper
def _ever_holds(baseline: Baseline, p: int, player: int) -> bool:
    held = False
    for t in range(baseline.owner.shape[1]):
        held |= baseline.owner[p, t] == player
    return held


@helper
def _arriving(board: Board, player: int, p: int, t: int, friends: int, enemies: int) -> tuple[int, int]:
    ones, twos = (friends, enemies) if player == 1 else (enemies, friends)
    return board.incoming[0, p, t] + ones, board.incoming[1, p, t] + twos


@helper
def _shortfall(board: Board, player: int, p: int, t: int, owner: int, ships: int, enemies: int) -> int:
    """The fewest more ships that leave `player` holding planet p on turn t, given the turn before."""
    ones, twos = _arriving(board, player, p, t, 0, enemies)
    neutral, ones, twos = forces(owner, ships, board.growth[p], ones, twos)
    ours, theirs = (ones, twos) if player == 1 else (twos, ones)
    to_win = 0 if owner == player else 1  # a tie changes no owner
    return max(0, max(theirs, neutral) - ours + to_win)


@helper
def _supply(board: Board, spare: Ints, sources: Ints, p: int, t: int) -> int:
    ships = k = 0
    while sources[k] != _NO_MORE:
        if 0 < board.distance[p, sources[k]] <= t:
            ships += spare[sources[k], t - board.distance[p, sources[k]]]
        k += 1
    return ships


@helper
def _find_need(board: Board, baseline: Baseline, player: int, p: int, start: int, first: int, need: Ints) -> None:
    """The step target: `first` ships on turn `start`, then the least that holds p against those in flight."""
    owner, ships = baseline.owner[p, start - 1], baseline.ships[p, start - 1]
    for t in range(len(need)):
        need[t] = 0
        if t >= start:
            need[t] = first if t == start else _shortfall(board, player, p, t, owner, ships, 0)
            ones, twos = _arriving(board, player, p, t, need[t], 0)
            owner, ships = battle(owner, ships, board.growth[p], ones, twos)


@helper
def _meet_need(board: Board, spare: Ints, p: int, need: Ints, drawn: Ints, step: Ints) -> int:
    """Meet `need` with orders that leave just in time, or return 0 if that cannot be done.

    The farthest planets in range go first, which keeps the near ones free for longest.
    """
    size = 0
    for source in range(len(drawn)):
        drawn[source] = 0
    for t in range(len(need)):
        missing = need[t]
        if missing == 0:
            continue
        for k in range(board.nearest.shape[1] - 1, -1, -1):
            source = board.nearest[p, k]
            delay = t - board.distance[p, source]
            if delay >= 0:
                ships = max(0, min(missing, spare[source, delay] - drawn[source]))
                size = add_order(step, size, source, p, ships, delay)
                drawn[source] += ships
                missing -= ships
        if missing:
            return 0
    return size
