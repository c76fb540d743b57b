"""The optimal strategy of greatest entropy: find the essential moves, and then spread the weight over them."""

import contextlib

import numpy as np

from gametheory.errors import GameError, SolverError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.essential import ROUNDING, TooCloseError, essential_exactly, essential_in_floats, is_nonzero
from gametheory.matrix.optimal import are_the_only_optima, solved_exactly
from gametheory.matrix.payoffs import as_floats, as_fractions
from gametheory.matrix.types import Exact, Floats, Mask, Numbers

_SHORTFALL = 1e-12  # how far below V a strategy may get, beside payoffs of size 1
_SMALL = 1e-4  # beside payoffs of size 1
_RESIDUE = 1e-14  # what is left of a tie between numbers such as 0.55 - 0.5 and 0.5 - 0.45
_TINY = 1e-290  # smaller payoffs may have lost digits
_NEWTON_STEPS = 200
_MOST_FITS = 100_000  # within one step
_LAST_CHANGE = 1e-7  # the error after such a step is about its square
_LEAST_ROOT = 1e-10  # keeps a vanishing probability's logarithm from being lost in rounding
_LOW_LOGIT = -30  # below this a probability is too small to overshoot with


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
    with contextlib.suppress(TooCloseError, SolverError):
        return _both_in_floats(game.payoffs)
    excess, row, col = solved_exactly(game)
    if are_the_only_optima(excess, row, col):
        return row.astype(float), col.astype(float)
    rows, cols = essential_exactly(excess, col)
    return _from_whole_numbers(excess, rows, cols, row), _from_whole_numbers(-excess.T, cols, rows, col)


def _both_in_floats(table: Numbers) -> tuple[Floats, Floats]:
    payoffs = _scaled(table)
    (rows, cols), (value, row, col) = essential_in_floats(payoffs)
    return _from_floats(payoffs, value, rows, cols, row), _from_floats(-payoffs.T, -value, cols, rows, col)


def _scaled(table: Numbers) -> Floats:
    """The payoffs less the maximin, at size 1, unless that would pass a real difference off as rounding."""
    if table.dtype.kind == "f" and table.itemsize < 8:
        table = as_fractions(table).astype(float)  # the decimals that they stand for
    try:
        halves = as_floats(table)[0] / 2  # so that no difference overflows
    except GameError:
        raise TooCloseError from None
    centred = halves - halves.min(axis=1).max()
    size = np.abs(centred).max()
    if table.dtype.kind == "f":
        is_blurred = size < _TINY and table.min() < table.max()
    else:
        distinct = 1 + np.count_nonzero(np.diff(np.unique(centred)) > ROUNDING * size + _TINY)
        is_blurred = distinct < len(set(table.ravel().tolist()))
    if is_blurred or _are_dwarfed(halves, size) or _are_dwarfed(centred, size):
        raise TooCloseError
    return centred / (size or 1)


def _are_dwarfed(payoffs: Floats, size: float) -> bool:
    """Whether any is lost beside `size`, or many are so small that their products would be."""
    sizes = np.abs(payoffs)
    sizes = sizes[sizes > _RESIDUE * min(size, 1)]
    return bool((sizes < ROUNDING * size).any() or np.count_nonzero(sizes < _SMALL * size) > len(sizes) / 10)


def _from_floats(payoffs: Floats, value: float, rows: Mask, cols: Mask, vertex: Floats) -> Floats:
    """The row player's strategy, given the essential `rows` and `cols`, and one optimal strategy."""
    excess, strategy = payoffs[rows] - value, np.zeros(len(rows))
    matters = np.abs(excess).max(axis=0) > ROUNDING
    directions, sizes, _ = np.linalg.svd(excess[:, cols & matters], full_matrices=False)
    equalities = directions[:, is_nonzero(sizes)]
    if equalities.shape[1] >= len(excess) - 1:
        strategy[rows] = np.maximum(vertex[rows], 0)
    else:
        strategy[rows] = _most_even(equalities, excess[:, ~cols])
    if not (strategy[rows] @ excess).min() >= -_SHORTFALL:
        raise TooCloseError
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
