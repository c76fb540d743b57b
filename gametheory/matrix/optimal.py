"""The set of a game's optimal strategies: its vertices, whether it has several, and its point of greatest entropy.

A move is essential if some optimal strategy plays it. Any other does worse than V against some optimal strategy of the
other player. So a player's optimal strategies are the mixes of its essential moves that get exactly V against the
other's, and at least V against the rest.
"""

import contextlib
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory.errors import GameError, LimitError, SolverError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import (
    basic_strategies,
    check_exact_size,
    condition_of,
    find_basis,
    solve_fractions,
    tableau_at,
)
from gametheory.matrix.payoffs import as_floats, as_fractions, as_whole_numbers
from gametheory.matrix.types import Exact, Floats, Mask, Numbers

MAX_VERTICES = 2000

_MOST_EXACT_CELLS = 2500  # showing a solution must stay quick
_NEAR = 1e-7

_ROUNDING, _CLEAR = 1e-11, 1e-8  # beside payoffs of size 1; floats cannot vouch for a number between the two
_WORST_CONDITION = 1e7
_SHORTFALL = 1e-12  # how far below V a strategy may get, beside payoffs of size 1
_SMALL = 1e-4  # beside payoffs of size 1
_RESIDUE = 1e-14  # what is left of a tie between numbers such as 0.55 - 0.5 and 0.5 - 0.45
_TINY = 1e-290  # smaller payoffs may have lost digits
_NEWTON_STEPS = 200
_MOST_FITS = 100_000  # within one step
_LAST_CHANGE = 1e-7  # the error after such a step is about its square
_LEAST_ROOT = 1e-10  # keeps a vanishing probability's logarithm from being lost in rounding
_LOW_LOGIT = -30  # below this a probability is too small to overshoot with


def extreme_strategies(game: GameLike) -> tuple[list[Exact], list[Exact]]:
    """Each player's extreme optimal strategies, in Fractions. Every optimal strategy is a mix of them.

    Args:
        game: Anything that `solve` takes.

    Returns:
        The row player's list and the column player's, each strategy an array.

    Example:
        >>> import gametheory as gt
        >>> rows, cols = gt.extreme_strategies([[1, 0], [1, 0], [0, 1]])
        >>> [[str(weight) for weight in row] for row in rows]
        [['1/2', '0', '1/2'], ['0', '1/2', '1/2']]
    """
    excess, row, col = _solved_exactly(as_game(game).payoffs)
    if _are_the_only_optima(excess, row, col):
        return [row], [col]
    return _vertices(excess, col), _vertices(-excess.T, row)


def _solved_exactly(payoffs: Numbers) -> tuple[Exact, Exact, Exact]:
    """Whole numbers in proportion to the payoffs less V, and an extreme optimal strategy for each player."""
    check_exact_size(payoffs)
    whole, _ = as_whole_numbers(payoffs)
    value, row, col = solve_fractions(whole)
    return whole * value.denominator - value.numerator, row, col


def _are_the_only_optima(excess: Exact, row: Exact, col: Exact) -> bool:
    """Extreme optimal strategies are the only ones if each plays every best response to the other."""
    x, y = (as_whole_numbers(strategy[None])[0][0] for strategy in (row, col))
    return np.array_equal(excess @ y == 0, x > 0) and np.array_equal(x @ excess == 0, y > 0)


def _vertices(excess: Exact, reply: Exact) -> list[Exact]:
    """The double description method: cut the cone x >= 0 by each column in turn, keeping its edges."""
    m = len(excess)
    playable = np.flatnonzero(excess @ reply == 0).tolist()
    # Each edge has a set, as bits, of the constraints that it meets with equality.
    edges = [(np.eye(1, m, i, dtype=int)[0].astype(object), (1 << m) - 1 - (1 << i)) for i in playable]
    # The columns that the opponent plays come first: they hold with equality, which keeps the cone small.
    for j in sorted(range(len(reply)), key=lambda j: not reply[j]):
        scored = [(edge @ excess[:, j], edge, tight) for edge, tight in edges]
        above = [(margin, edge, tight) for margin, edge, tight in scored if margin > 0]
        below = [(margin, edge, tight) for margin, edge, tight in scored if margin < 0]
        kept = [(edge, tight | 1 << m + j) for margin, edge, tight in scored if margin == 0]
        if not reply[j]:
            kept += [(edge, tight) for _, edge, tight in above]
        for gain, good, good_tight in above:
            for loss, bad, bad_tight in below:
                common = good_tight & bad_tight
                if common.bit_count() >= m - 2 and sum(tight & common == common for _, tight in edges) == 2:
                    between = gain * bad - loss * good
                    kept.append((between // math.gcd(*between), common | 1 << m + j))
            if len(kept) > MAX_VERTICES:
                raise LimitError(f"listing extreme strategies is limited to {MAX_VERTICES:,}; try max_entropy")
        edges = kept
    return sorted((edge / Fraction(edge.sum()) for edge, _ in edges), key=tuple, reverse=True)


def best_optimal(excess: Exact, objective: Exact) -> Exact:
    """Of the strategies x with `x @ excess >= 0` in a game of value 0, one with the greatest `x @ objective`."""
    weight = 1024
    while True:
        # A small enough share of the objective breaks ties between optimal strategies and does nothing else.
        strategy = solve_fractions(excess * weight + objective[:, None]).row
        if (strategy @ excess).min() >= 0:
            return strategy
        weight *= weight


def other_optima(
    payoffs: Numbers, row: Sequence[Fraction] | Exact, col: Sequence[Fraction] | Exact
) -> tuple[Exact | None, Exact | None]:
    """For each player, an optimal strategy other than the one given, or None if there is none."""
    excess, first, second = _solved_exactly(payoffs)
    return _other_than(np.array(row), first, excess), _other_than(np.array(col), second, -excess.T)


def _other_than(given: Exact, extreme: Exact, excess: Exact) -> Exact | None:
    """An extreme strategy is the only optimal one unless another has room in a constraint that it meets exactly."""
    if not np.array_equal(given, extreme):
        return extreme
    constraints = np.hstack([np.eye(len(excess), dtype=int).astype(object), excess])
    room = constraints[:, extreme @ constraints == 0].sum(axis=1)
    other = best_optimal(excess, room)
    return other if other @ room > 0 else None


def remarks_on_uniqueness(payoffs: Numbers, row: Numbers, col: Numbers) -> list[str]:
    """What to say of a solution whose strategies are not the only optimal ones. Usually nothing."""
    if _is_clearly_unique(payoffs, row, col):
        return []
    if payoffs.size > _MOST_EXACT_CELLS:
        return ["Other strategies may be optimal too."]
    others = other_optima(payoffs, *solve_fractions(payoffs)[1:])
    whose = [player for player, other in zip(("row", "column"), others, strict=True) if other is not None]
    if len(whose) == 2:
        return ["Neither player's optimal strategy is unique."]
    return [f"The {player} player's optimal strategy is not unique." for player in whose]


def _is_clearly_unique(payoffs: Numbers, row: Numbers, col: Numbers) -> bool:
    """It is if every move that is not played is clearly worse, and the equations for the rest have one solution."""
    try:
        table, x, y = as_floats(payoffs)[0], row.astype(float), col.astype(float)
    except GameError:  # too large for floats
        return False
    table = table / (np.abs(table).max() or 1)
    excess, rows, cols = table - x @ table @ y, x > _NEAR, y > _NEAR
    if rows.sum() != cols.sum() or (excess @ y > -_NEAR)[~rows].any() or (x @ excess < _NEAR)[~cols].any():
        return False
    return np.linalg.matrix_rank(excess[np.ix_(rows, cols)], _NEAR) == rows.sum() - 1


def max_entropy(game: GameLike) -> tuple[Floats, Floats]:
    """Each player's one optimal strategy of greatest entropy. It treats copies of a move alike.

    Results within a trillionth of the range of the payoffs may count as ties, as those that differ by rounding should.

    Args:
        game: Anything that `solve` takes.

    Returns:
        The row player's probabilities and the column player's.

    Example:
        >>> import gametheory as gt
        >>> row, col = gt.max_entropy([[1, 0], [1, 0], [0, 1]])
        >>> row.round(3).tolist()
        [0.25, 0.25, 0.5]
    """
    game = as_game(game)
    with contextlib.suppress(_TooCloseError, SolverError):
        return _both_in_floats(game.payoffs)
    excess, row, col = _solved_exactly(game.payoffs)
    if _are_the_only_optima(excess, row, col):
        return row.astype(float), col.astype(float)
    rows, cols = _essential_exactly(excess, col)
    return _from_whole_numbers(excess, rows, cols, row), _from_whole_numbers(-excess.T, cols, rows, col)


def _both_in_floats(table: Numbers) -> tuple[Floats, Floats]:
    payoffs = _scaled(table)
    (rows, cols), (value, row, col) = _essential_in_floats(payoffs)
    return _from_floats(payoffs, value, rows, cols, row), _from_floats(-payoffs.T, -value, cols, rows, col)


def _scaled(table: Numbers) -> Floats:
    """The payoffs less the maximin, at size 1, unless that would pass a real difference off as rounding."""
    if table.dtype.kind == "f" and table.itemsize < 8:
        table = as_fractions(table).astype(float)  # the decimals that they stand for
    try:
        halves = as_floats(table)[0] / 2  # so that no difference overflows
    except GameError:
        raise _TooCloseError from None
    centred = halves - halves.min(axis=1).max()
    size = np.abs(centred).max()
    if table.dtype.kind == "f":
        is_blurred = size < _TINY and table.min() < table.max()
    else:
        distinct = 1 + np.count_nonzero(np.diff(np.unique(centred)) > _ROUNDING * size + _TINY)
        is_blurred = distinct < len(set(table.ravel().tolist()))
    if is_blurred or _are_dwarfed(halves, size) or _are_dwarfed(centred, size):
        raise _TooCloseError
    return centred / (size or 1)


def _are_dwarfed(payoffs: Floats, size: float) -> bool:
    """Whether any is lost beside `size`, or many are so small that their products would be."""
    sizes = np.abs(payoffs)
    sizes = sizes[sizes > _RESIDUE * min(size, 1)]
    return bool((sizes < _ROUNDING * size).any() or np.count_nonzero(sizes < _SMALL * size) > len(sizes) / 10)


def _from_floats(payoffs: Floats, value: float, rows: Mask, cols: Mask, vertex: Floats) -> Floats:
    """The row player's strategy, given the essential `rows` and `cols`, and one optimal strategy."""
    excess, strategy = payoffs[rows] - value, np.zeros(len(rows))
    matters = np.abs(excess).max(axis=0) > _ROUNDING
    directions, sizes, _ = np.linalg.svd(excess[:, cols & matters], full_matrices=False)
    equalities = directions[:, _is_nonzero(sizes)]
    if equalities.shape[1] >= len(excess) - 1:
        strategy[rows] = np.maximum(vertex[rows], 0)
    else:
        strategy[rows] = _most_even(equalities, excess[:, ~cols])
    if not (strategy[rows] @ excess).min() >= -_SHORTFALL:
        raise _TooCloseError
    return strategy / strategy.sum()


def _from_whole_numbers(excess: Exact, rows: Mask, cols: Mask, vertex: Exact) -> Floats:
    """As `_from_floats`. The equalities are eliminated exactly first, so that nearly equal constraints stay apart."""
    excess, equalities, last_pivot = excess[rows], [], 1
    while (sizes := np.abs(excess) * cols).any():
        i, j = np.unravel_index(sizes.argmax(), sizes.shape)
        equalities.append(excess[:, j] * np.sign(excess[i, j]))
        excess, last_pivot = (
            (excess * sizes[i, j] - np.outer(equalities[-1], excess[i])) // last_pivot,
            sizes.item(i, j),
        )
    if len(equalities) == len(excess) - 1:
        return vertex.astype(float)
    parts = np.array(equalities, object).reshape(-1, len(excess)).T, excess[:, ~cols]
    limits = [(part / np.abs(part).max(axis=0)).astype(float) for part in parts]
    strategy = np.zeros(len(rows))
    strategy[rows] = _most_even(*limits)
    return strategy


def _most_even(equalities: Floats, inequalities: Floats) -> Floats:
    """The distribution x of greatest entropy with `x @ equalities == 0` and `x @ inequalities >= 0`.

    By duality, log x is a constant plus the combination of those columns that has the least sum of exponentials and
    no negative share of an inequality. Newton's method finds it, and each step is a least-squares fit.
    """
    logits, inequalities = np.zeros(len(equalities)), inequalities[:, inequalities.min(axis=0) < 0]
    for _ in range(_NEWTON_STEPS):
        weights = np.exp(logits)
        roots = np.maximum(np.sqrt(weights), _LEAST_ROOT / (1 + np.abs(logits)))
        columns = roots[:, None] * equalities, roots[:, None] * inequalities
        change = -1 - _residual(roots * (logits - 1), *columns) / roots
        if np.abs(change * np.exp(np.minimum(logits + np.maximum(change, 0), 0) / 2)).max() < _LAST_CHANGE:
            strategy = np.maximum(weights * (1 + change), 0)  # unlike an exponential, this meets the constraints
            return strategy / strategy.sum()
        # A longer step upwards could overshoot, since the exponential is then far above its quadratic model.
        logits += change / max(1, (change / (1 + np.maximum(_LOW_LOGIT - logits, 0))).max())
    raise SolverError("these payoffs differ too much in size to find the strategy of greatest entropy")


def _residual(target: Floats, free: Floats, nonnegative: Floats) -> Floats:
    """What is left of `target` after the nearest combination of these columns."""
    span = np.linalg.qr(free)[0]
    if nonnegative.size:
        from scipy.optimize import nnls

        columns, wanted = (part - span @ (span.T @ part) for part in (nonnegative, target))
        shares, _ = nnls(columns / np.linalg.norm(columns, axis=0), wanted, maxiter=_MOST_FITS)
        span = np.linalg.qr(np.hstack([free, nonnegative[:, shares > 0]]))[0]
    return target - span @ (span.T @ target)


class _Essential(NamedTuple):
    rows: Mask
    cols: Mask


class _Vertex(NamedTuple):
    """V, and an extreme optimal strategy for each player."""

    value: float
    row: Floats
    col: Floats


class _TooCloseError(Exception):
    """Floating point cannot tell whether some number is zero."""


def _is_nonzero(numbers: Floats) -> Mask:
    """Of numbers that should not be negative."""
    is_clear = numbers > _CLEAR
    if not (is_clear | (np.abs(numbers) < _ROUNDING)).all():
        raise _TooCloseError
    return is_clear


def _essential_in_floats(payoffs: Floats) -> tuple[_Essential, _Vertex]:
    """For payoffs of size 1 at most.

    One solution settles each variable of the LP that is positive, or whose counterpart for the other player is. The
    rest of its tableau is a smaller game, in which a player gets 0 or more with just the ways of leaving that solution
    and staying optimal. So that game is solved in turn.
    """
    m = len(payoffs)
    can_be_positive, labels = np.zeros(sum(payoffs.shape), bool), np.arange(sum(payoffs.shape))
    first = None
    while payoffs.size:
        basis, _ = find_basis(payoffs)
        if not condition_of(payoffs, basis) < _WORST_CONDITION:
            raise _TooCloseError
        row, col = basic_strategies(payoffs, basis)
        against_cols, against_rows = row @ payoffs, payoffs @ col
        value = against_cols @ col
        positive = _is_nonzero(np.concatenate([row, against_cols - value]))
        held_at_zero = _is_nonzero(np.concatenate([value - against_rows, col]))
        if first is None:
            first = _Vertex(float(value), row, col)
        elif _is_nonzero(np.abs([value])).item():
            can_be_positive[labels] = value > 0
            break
        can_be_positive[labels[positive]] = True
        is_open = ~positive & ~held_at_zero
        if not is_open.any():
            break
        tableau = tableau_at(payoffs, basis, row, col)
        down, across = (np.flatnonzero(is_open[part]) for part in np.split(tableau.labels, [len(row)]))
        labels = labels[tableau.labels[np.concatenate([down, len(row) + across])]]
        rest = tableau.cells[np.ix_(down, across)]
        rest = np.where(_is_nonzero(np.abs(rest)), rest, 0) / np.abs(rest).max(initial=1)
        positive, is_open = _settled_by_signs(rest)
        can_be_positive[labels[positive]] = True
        payoffs, labels = rest[np.ix_(*np.split(is_open, [len(rest)]))], labels[is_open]
    assert first is not None
    return _Essential(can_be_positive[:m], ~can_be_positive[m:]), first


def _settled_by_signs(payoffs: Floats) -> tuple[Mask, Mask]:
    """Which probabilities and slacks can plainly be positive with no payoff below 0, and which are still open."""
    gains, losses = payoffs > 0, payoffs < 0
    positive, is_open = np.zeros(sum(payoffs.shape), bool), np.ones(sum(payoffs.shape), bool)
    rows, cols = np.split(is_open, [len(payoffs)])
    while True:
        never_losing, never_gaining = rows & ~losses[:, cols].any(axis=1), cols & ~gains[rows].any(axis=0)
        if not (never_losing.any() or never_gaining.any()):
            return positive, is_open
        # Enough of a row that never loses makes up for any loss in the columns where it gains.
        met = cols & gains[never_losing].any(axis=0)
        positive |= np.concatenate([never_losing, met])
        rows &= ~never_losing & ~losses[:, never_gaining].any(axis=1)
        cols &= ~never_gaining & ~met


def _essential_exactly(excess: Exact, col: Exact) -> _Essential:
    """For whole numbers in a game of value 0, in which `col` is optimal."""
    rows = excess @ col == 0
    replies = excess[rows]
    limits = np.hstack([np.eye(len(replies), dtype=int).astype(object), replies])
    always_zero = np.ones(limits.shape[1], bool)
    while (freed := always_zero & (best_optimal(replies, limits[:, always_zero].sum(axis=1)) @ limits > 0)).any():
        always_zero &= ~freed
    rows[rows.copy()] = ~always_zero[: len(replies)]
    return _Essential(rows, always_zero[len(replies) :])
