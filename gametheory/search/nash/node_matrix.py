"""The matrix game at one node of a simultaneous search: which cells it needs next, and then its value.

The node solves a restricted game over some of its rows and columns, and adds best responses until neither player
has a better one: double oracle. With every row and column in from the start, this is plain backward induction.
A bounded node first asks for cheap bounds on its cells, and never asks for the value of a cell that they rule out.

All nodes share one flat array, `numbers`, so that the search allocates nothing as it goes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import allocating_helper, helper, nonallocating_kernel
from gametheory.matrix.equilibria import solve_floats
from gametheory.matrix.simplex import QUICK_CELLS, blank_tableau, run_simplex
from gametheory.matrix.types import Floats

SETTLED, NEEDS_CARE = 0, -1

_HEADER = 3
_IS_LAZY, _IS_BOUNDED, _IS_SOLVED = range(_HEADER)


class Node(NamedTuple):
    """A view of one node's numbers. Cell (i, j) is at i * n + j, and a node's m rows come before its n columns."""

    m: int
    n: int
    header: Floats
    payoffs: Floats  # NaN while unknown
    wanted: Floats  # the cells to search next; m * n is added to one for which bounds will do
    weights: Floats  # both strategies
    members: Floats  # 1 for each row and column of the restricted game
    low: Floats  # bounds on each cell, NaN while unknown. In a node that is not bounded, they are `payoffs`.
    high: Floats


@helper
def node_size(m: int, n: int) -> int:
    return _HEADER + 4 * m * n + 2 * (m + n)


@helper
def payoff_at(at: int, cell: int) -> int:
    return at + _HEADER + cell


@helper
def wanted_at(at: int, m: int, n: int, k: int) -> int:
    return at + _HEADER + m * n + k


@helper
def node_at(numbers: Floats, at: int, m: int, n: int) -> Node:
    """The slices hold no references, so among kernels only those that count none may call this."""
    cells, payoffs = m * n, payoff_at(at, 0)
    weights = payoffs + 2 * cells
    members = weights + m + n
    low = members + m + n if numbers[at + _IS_BOUNDED] else payoffs
    high = low + cells if numbers[at + _IS_BOUNDED] else payoffs
    return Node(
        m,
        n,
        numbers[at:payoffs],
        numbers[payoffs : payoffs + cells],
        numbers[payoffs + cells : weights],
        numbers[weights:members],
        numbers[members : members + m + n],
        numbers[low : low + cells],
        numbers[high : high + cells],
    )


@nonallocating_kernel
def open_node(numbers: Floats, at: int, m: int, n: int, lazy: bool, bounded: bool) -> None:
    """A `lazy` node starts from its first row and column alone."""
    numbers[at + _IS_LAZY], numbers[at + _IS_BOUNDED], numbers[at + _IS_SOLVED] = lazy, bounded, False
    node = node_at(numbers, at, m, n)
    for cell in range(m * n):
        node.payoffs[cell] = node.low[cell] = node.high[cell] = np.nan
    for k in range(m + n):
        node.members[k] = not lazy or k == 0 or k == m


@nonallocating_kernel
def bound_cell(numbers: Floats, at: int, m: int, n: int, cell: int, low: float, high: float) -> None:
    node = node_at(numbers, at, m, n)
    node.low[cell], node.high[cell] = low, high


@nonallocating_kernel
def advance_node(numbers: Floats, at: int, m: int, n: int) -> tuple[int, float]:
    """Get as far as the known cells allow: how many are wanted, or SETTLED with the node's value, or NEEDS_CARE."""
    node = node_at(numbers, at, m, n)
    if node.header[_IS_BOUNDED]:
        _tighten_bounds(node)
    while True:
        if not node.header[_IS_SOLVED]:
            count = _want_restricted_game(node)
            if count:
                return count, 0.0
            value = _solve_restricted_game(node)
            if np.isnan(value):
                return NEEDS_CARE, 0.0
            if not node.header[_IS_LAZY]:
                return SETTLED, value
        count = _want_best_responses(node)
        if count:
            return count, 0.0
        row, upper = _best_response(node, 1, node.payoffs)
        col, lower = _best_response(node, 2, node.payoffs)
        if upper <= lower or (node.members[row] and node.members[m + col]) or not node.header[_IS_LAZY]:
            return SETTLED, lower + (upper - lower) / 2
        node.members[row], node.members[m + col], node.header[_IS_SOLVED] = True, True, False


@helper
def _tighten_bounds(node: Node) -> None:
    for cell in range(node.m * node.n):
        if not np.isnan(node.payoffs[cell]):
            node.low[cell] = node.high[cell] = node.payoffs[cell]


@helper
def _want_restricted_game(node: Node) -> int:
    """List the unknown cells of the restricted game, and count them."""
    m, n, count = node.m, node.n, 0
    pruning = node.header[_IS_BOUNDED] and not node.header[_IS_LAZY]
    if node.header[_IS_BOUNDED]:
        for cell in range(m * n):
            if node.members[cell // n] and node.members[m + cell % n] and np.isnan(node.low[cell]):
                node.wanted[count], count = m * n + cell, count + 1
        if count:
            return count
    while pruning and _drop_dominated(node, 1) + _drop_dominated(node, 2):
        pass
    for i in range(m):
        for j in range(n):
            if node.members[i] and node.members[m + j] and np.isnan(node.payoffs[i * n + j]):
                node.wanted[count], count = i * n + j, count + 1
        if pruning and count:
            break  # this row's values may rule out more
    return count


@helper
def _axes(node: Node, player: int) -> tuple[int, int, int, int]:
    """Where `player`'s moves start among the rows and columns and how many there are, and then the opponent's."""
    return (0, node.m, node.m, node.n) if player == 1 else (node.m, node.n, 0, node.m)


@helper
def _cell(node: Node, player: int, own: int, other: int) -> int:
    return own * node.n + other if player == 1 else other * node.n + own


@helper
def _drop_dominated(node: Node, player: int) -> int:
    """Take out each of `player`'s moves that at its best does no better than another at its worst."""
    first, count, others_first, others = _axes(node, player)
    dropped = 0
    for move in range(count - 1, -1, -1):
        for rival in range(count):
            if rival == move or not (node.members[first + move] and node.members[first + rival]):
                continue
            for reply in range(others):
                own, rivals = _cell(node, player, move, reply), _cell(node, player, rival, reply)
                better = node.high[own] > node.low[rivals] if player == 1 else node.low[own] < node.high[rivals]
                if better and node.members[others_first + reply]:
                    break
            else:
                node.members[first + move], dropped = False, dropped + 1
    return dropped


@helper
def _want_best_responses(node: Node) -> int:
    """List the cells that are still needed to know each player's best response, and count them."""
    m, n, count = node.m, node.n, 0
    for i in range(m):
        for j in range(n):
            if (node.weights[i] > 0 or node.weights[m + j] > 0) and np.isnan(node.low[i * n + j]):
                node.wanted[count], count = i * n + j + m * n * node.header[_IS_BOUNDED], count + 1
    if count or not node.header[_IS_BOUNDED]:
        return count
    # A move needs its values only if, at its best, it beats every move whose values are known.
    for player in 1, 2:
        _, sure = _best_response(node, player, node.payoffs)
        move, hoped = _best_response(node, player, node.high if player == 1 else node.low)
        if abs(hoped - sure) > 1e-13 * abs(sure):
            _, _, others_first, others = _axes(node, player)
            for reply in range(others):
                cell = _cell(node, player, move, reply)
                if node.weights[others_first + reply] > 0 and np.isnan(node.payoffs[cell]):
                    node.wanted[count], count = cell, count + 1
            return count
    return 0


@helper
def _best_response(node: Node, player: int, payoffs: Floats) -> tuple[int, float]:
    """`player`'s best move against the other's strategy, among those whose `payoffs` are known, and its value."""
    _, count, others_first, others = _axes(node, player)
    sign, best, most = 3.0 - 2.0 * player, 0, -np.inf
    for move in range(count):
        payoff = 0.0
        for reply in range(others):
            if node.weights[others_first + reply] > 0:
                payoff += sign * node.weights[others_first + reply] * payoffs[_cell(node, player, move, reply)]
        if payoff > most:
            best, most = move, payoff
    return best, sign * most


@allocating_helper
def _solve_restricted_game(node: Node) -> float:
    """Its value, or NaN if the quick method cannot prove one."""
    payoffs, members = _restricted_game(node)
    rows, cols = payoffs.shape
    if rows * cols > QUICK_CELLS:
        return np.nan
    found = np.empty(rows + 2 * cols)
    tableau = blank_tableau(rows, cols, np.float64)
    lower, upper = run_simplex(payoffs, tableau, found[:rows], found[rows : rows + cols], found[rows + cols :])
    if not lower <= upper:
        return np.nan
    _adopt(node, members, found)
    return lower + (upper - lower) / 2


@allocating_helper
def _restricted_game(node: Node) -> tuple[Floats, NDArray[np.int64]]:
    """Its payoffs, and the places of its rows and columns among the node's."""
    members, rows, count = np.empty(node.m + node.n, np.int64), 0, 0
    for k in range(node.m + node.n):
        if node.members[k]:
            members[count], count = k, count + 1
            rows += k < node.m
    payoffs = np.empty((rows, count - rows))
    for i in range(rows):
        for j in range(count - rows):
            payoffs[i, j] = node.payoffs[members[i] * node.n + members[rows + j] - node.m]
    return payoffs, members[:count]


@helper
def _adopt(node: Node, members: NDArray[np.int64], weights: Floats) -> None:
    for k in range(node.m + node.n):
        node.weights[k] = 0.0
    for k in range(len(members)):
        node.weights[members[k]] = weights[k]
    node.header[_IS_SOLVED] = True


def solve_with_care(node: Node) -> None:
    """Solve the restricted game by the careful path, which only Python can take."""
    payoffs, members = _restricted_game(node)
    row, col, *_ = solve_floats(payoffs)
    _adopt(node, members, np.concatenate([row, col]))
