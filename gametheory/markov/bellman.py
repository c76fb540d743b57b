"""Shapley's operator: solve every state's matrix, with each cell worth its reward and the value of what follows."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, kernel
from gametheory._runtime.lanes import where
from gametheory._runtime.threads import in_slices
from gametheory.markov.chains import Rows, expected, parts_of
from gametheory.markov.game import Ints, MarkovGame
from gametheory.matrix.equilibria import solve_floats
from gametheory.matrix.simplex import Tableau, blank_tableau, run_simplex
from gametheory.matrix.types import Floats

_WORK_A_SLICE = 1_000_000  # cells and transitions


class _Arrays(NamedTuple):
    """A game as the kernel takes it. Each cell's transitions run from `firsts[cell]`."""

    shapes: Ints
    starts: Ints
    row_starts: Ints
    col_starts: Ints
    rewards: Floats
    firsts: Ints
    targets: Ints
    chances: Floats


class Sweep(NamedTuple):
    """Both players' strategies, in flat arrays, and by state what they guarantee in that state's matrix.

    `stakes` is the mean size of the reward that they play for, which sets the scale of rounding errors.
    `outcomes` is no less than the number of states that may come next. `saddles` has the row and the column of
    the saddle point that they play, or -1 for none.
    """

    row: Floats
    col: Floats
    lower: Floats
    upper: Floats
    values: Floats
    stakes: Floats
    outcomes: Ints
    saddles: Ints

    @property
    def size(self) -> float:
        return float(max(np.abs(self.lower).max(), self.stakes.max()))


def sweep(
    game: MarkovGame, discount: float, values: Floats, order: Ints | None = None, last: Sweep | None = None
) -> Sweep:
    """With an `order`, each state already sees the new values of those before it (Gauss and Seidel).

    The saddle points of the `last` sweep are tried first, since to check one takes only its row and its column.
    """
    arrays, states = _arrays(game), np.arange(len(game)) if order is None else order
    row, col = np.zeros(arrays.row_starts[-1]), np.zeros(arrays.col_starts[-1])
    lower, upper, middle, stakes = np.empty((4, len(states)))
    saddles = np.full((len(states), 2), -1, np.int32) if last is None else last.saddles.copy()
    found = Sweep(row, col, lower, upper, middle, stakes, np.empty(len(states), np.int32), saddles)
    if order is not None:
        middle[:], values = values, middle

    def solve_slice(part: slice) -> None:
        done = part.start
        while (done := _solve_states(arrays, discount, values, states, done, part.stop, found)) < part.stop:
            state, done = states[done], done + 1
            row, col, lower, upper = solve_floats(matrix_at(game, discount, values, state))
            found.row[arrays.row_starts[state] :][: len(row)] = row
            found.col[arrays.col_starts[state] :][: len(col)] = col
            _record(arrays, state, lower, upper, found)

    size = 1 + _WORK_A_SLICE * len(states) // (len(arrays.rewards) + len(arrays.chances))
    in_slices(solve_slice, len(states), size, None if order is None else 1)
    return found


def matrix_at(game: MarkovGame, discount: float, values: Floats, state: int) -> Floats:
    cells = slice(*game.starts[state : state + 2])
    return (game.rewards[cells] + discount * (game.transitions[cells] @ values)).reshape(game.shapes[state])


def chain_of(game: MarkovGame, found: Sweep) -> Rows:
    """The probability of going from each state to each other, when both play as they were `found` to."""
    firsts, room = np.zeros(len(game) + 1, np.int32), found.outcomes.sum()
    targets, chances = np.empty(room, np.int32), np.empty(room)
    _mix_rows(_arrays(game), found.row, found.col, firsts, targets, chances)
    return Rows(firsts, targets[: firsts[-1]], chances[: firsts[-1]])


def successors_first(game: MarkovGame) -> Ints:
    """The states in an order that solves a game without loops in one sweep."""
    order = np.empty(len(game), np.int64)
    _post_order(game.transitions.indptr[game.starts], game.transitions.indices, order)
    return order


def _arrays(game: MarkovGame) -> _Arrays:
    row_starts, col_starts = game.move_starts
    return _Arrays(game.shapes, game.starts, row_starts, col_starts, game.rewards, *parts_of(game.transitions))


@kernel
def _solve_states(
    game: _Arrays, discount: float, values: Floats, states: Ints, begin: int, end: int, found: Sweep
) -> int:
    """Solve states[begin:end], and say where it stopped: early, at a matrix that needs more care."""
    while begin < end:
        m, n = game.shapes[states[begin], 0], game.shapes[states[begin], 1]
        payoffs, sums, tableau = np.empty((m, n)), np.empty(n), blank_tableau(m, n, np.float64)
        done = _solve_alike(game, discount, values, states, begin, end, found, payoffs, sums, tableau)
        if done == begin:
            break
        begin = done
    return begin


@helper
def _solve_alike(
    game: _Arrays,
    discount: float,
    values: Floats,
    states: Ints,
    begin: int,
    end: int,
    found: Sweep,
    payoffs: Floats,
    sums: Floats,
    tableau: Tableau,
) -> int:
    """Go on while the matrices have the shape of `payoffs`. As a helper, it takes slices at no cost."""
    m, n = payoffs.shape
    for k in range(begin, end):
        state = states[k]
        if game.shapes[state, 0] != m or game.shapes[state, 1] != n:
            return k
        row = found.row[game.row_starts[state] : game.row_starts[state + 1]]
        col = found.col[game.col_starts[state] : game.col_starts[state + 1]]
        first, saddle = game.starts[state], found.saddles[state]
        lower = upper = _if_a_saddle_point(game, discount, values, first, m, n, saddle[0], saddle[1])
        if lower != lower:
            for i in range(m):
                for j in range(n):
                    payoffs[i, j] = _worth(game, discount, values, first + i * n + j)
            saddle[0], saddle[1], lower = _saddle_point(payoffs)
            upper = lower
        if saddle[0] >= 0:
            row[saddle[0]], col[saddle[1]] = 1.0, 1.0
        else:
            lower, upper = run_simplex(payoffs, tableau, row, col, sums)
        if lower != lower:
            return k
        _record(game, state, lower, upper, found)
    return end


@helper
def _record(game: _Arrays, state: int, lower: float, upper: float, found: Sweep) -> None:
    """Fill in the rest of what is `found` about a state, once its strategies are there."""
    m, n, stakes, outcomes = game.shapes[state, 0], game.shapes[state, 1], 0.0, 0
    for i in range(m):
        weight = found.row[game.row_starts[state] + i]
        for j in range(n if weight > 0 else 0):
            cell, other = game.starts[state] + i * n + j, found.col[game.col_starts[state] + j]
            stakes += weight * other * abs(game.rewards[cell])
            outcomes += (other > 0) * (game.firsts[cell + 1] - game.firsts[cell])
    found.lower[state], found.upper[state], found.values[state] = lower, upper, lower + (upper - lower) / 2
    found.stakes[state], found.outcomes[state] = stakes, min(outcomes, len(game.shapes))


@helper
def _worth(game: _Arrays, discount: float, values: Floats, cell: int) -> float:
    return game.rewards[cell] + discount * expected(game.firsts, game.targets, game.chances, cell, values)


@helper
def _if_a_saddle_point(
    game: _Arrays, discount: float, values: Floats, first: int, m: int, n: int, row: int, column: int
) -> float:
    """The cell's worth if neither player gains by leaving it, and NaN if one does."""
    if row < 0:
        return np.nan
    least, most = np.inf, -np.inf
    for j in range(n):
        least = min(least, _worth(game, discount, values, first + row * n + j))
    for i in range(m):
        most = max(most, _worth(game, discount, values, first + i * n + column))
    return least if least == most else np.nan


@helper
def _saddle_point(payoffs: Floats) -> tuple[int, int, float]:
    """Its row, column and value, or -1 and NaN if there is none. In a board game, most states have one."""
    (m, n), best_row, maximin = payoffs.shape, 0, -np.inf
    for i in range(m):
        worst = np.inf
        for j in range(n):
            worst = min(worst, payoffs[i, j])
        best_row, maximin = where(worst > maximin, i, best_row), max(maximin, worst)
    for j in range(n):
        most = payoffs[best_row, j]
        for i in range(m if most == maximin else 0):
            most = max(most, payoffs[i, j])
        if most == maximin:
            return best_row, j, maximin
    return -1, -1, np.nan


@kernel
def _mix_rows(game: _Arrays, row: Floats, col: Floats, firsts: Ints, targets: Ints, chances: Floats) -> None:
    """Add up the rows of the cells that are played in each state, each by its probability."""
    count, places = 0, np.full(len(game.shapes), -1, np.int32)
    for state in range(len(game.shapes)):
        m, n = game.shapes[state, 0], game.shapes[state, 1]
        for i in range(m):
            weight = row[game.row_starts[state] + i]
            for j in range(n if weight > 0 else 0):
                cell, other = game.starts[state] + i * n + j, col[game.col_starts[state] + j]
                for entry in range(game.firsts[cell], game.firsts[cell + (other > 0)]):
                    target = game.targets[entry]
                    if places[target] < firsts[state]:
                        places[target], targets[count], chances[count] = count, target, 0.0
                        count += 1
                    chances[places[target]] += weight * other * game.chances[entry]
        firsts[state + 1] = count


@kernel
def _post_order(firsts: Ints, targets: Ints, order: Ints) -> None:
    """Depth first. `order` holds the finished states at its front, and the stack at its back."""
    cursor, is_seen, done, top = firsts.copy(), np.zeros(len(order), np.bool_), 0, len(order)
    for root in range(len(order)):
        if not is_seen[root]:
            top -= 1
            order[top], is_seen[root] = root, True
        while top < len(order):
            state = order[top]
            if cursor[state] == firsts[state + 1]:
                order[done], done, top = state, done + 1, top + 1
                continue
            target = targets[cursor[state]]
            cursor[state] += 1
            if not is_seen[target]:
                top -= 1
                order[top], is_seen[target] = target, True
