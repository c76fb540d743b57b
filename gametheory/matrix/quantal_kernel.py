"""The quantal response equilibria of many small games, compiled.

It follows the same path as `quantal._Path`, without the care that large games and vast rationalities need. What it
cannot vouch for is left to that. Vectors hold the row player's entries, and then the column player's.
"""

import numpy as np

from gametheory._runtime.kernel import helper, kernel, nonallocating_kernel
from gametheory.matrix.types import Floats, Indices

_MOST_MOVES = 100  # in all; LAPACK is quicker beyond
_MOST_RATIONALITY = 1e4  # beside payoffs from -1 to 1
_NEWTON_STEPS = 8
_MOST_STAGES = 100
_ON_THE_WAY = 0.3  # how far logits may miss before the last stage


@kernel
def run_quantal(
    rationality: float, cells: Floats, shapes: Indices, starts: Indices, rows: Floats, cols: Floats, results: Floats
) -> None:
    """Fill in the strategies and each game's payoff, lower and upper. A game that is missed keeps its `results`."""
    space, system = np.empty((6, _MOST_MOVES)), np.empty((_MOST_MOVES, _MOST_MOVES + 1))
    scaled = np.empty((_MOST_MOVES, _MOST_MOVES))
    for k in range(len(shapes)):
        m, n, start = shapes[k, 0], shapes[k, 1], starts[k, 0]
        least, most, zero_or_nan = np.inf, -np.inf, 0.0
        for at in range(start, start + m * n):
            least, most, zero_or_nan = min(least, cells[at]), max(most, cells[at]), zero_or_nan + 0.0 * cells[at]
        centre, scale = least / 2 + most / 2, max(most / 2 - least / 2, 1e-300)
        if m + n > _MOST_MOVES or not rationality * scale + zero_or_nan <= _MOST_RATIONALITY:
            continue
        for i in range(m):
            for j in range(n):
                scaled[i, j] = (cells[start + i * n + j] - centre) / scale
        if not _follow(scaled, m, n, rationality * scale, space, system):
            continue
        strategies, gains = space[1], space[2]
        payoff, lower, upper = 0.0, np.inf, -np.inf
        for i in range(m):
            rows[starts[k, 1] + i] = strategies[i]
            payoff, upper = payoff + strategies[i] * gains[i], max(upper, gains[i])
        for j in range(n):
            cols[starts[k, 2] + j], lower = strategies[m + j], min(lower, -gains[m + j])
        results[k, 0], results[k, 1], results[k, 2] = (
            centre + scale * payoff,
            centre + scale * lower,
            centre + scale * upper,
        )


@nonallocating_kernel
def _follow(payoffs: Floats, m: int, n: int, target: float, space: Floats, system: Floats) -> bool:
    """Whether the equilibrium was found. If so, `space[1]` has the strategies and `space[2]` each move's gain."""
    logits, strategies, gains, misses, reached, slope = space[0], space[1], space[2], space[3], space[4], space[5]
    for a in range(m + n):
        reached[a] = slope[a] = 0.0
    rationality, growth = 0.0, 2.0
    for _ in range(_MOST_STAGES):
        ahead = min(target, rationality + growth * max(rationality, 1.0))
        tolerance = 1e-11 + 1e-14 * target if ahead == target else _ON_THE_WAY
        for a in range(m + n):
            logits[a] = reached[a] + (ahead - rationality) * slope[a]
        is_met = False
        for _ in range(_NEWTON_STEPS):
            is_met = _measure(payoffs, m, n, ahead, logits, strategies, gains, misses) <= tolerance
            if is_met:
                break
            _newton_step(payoffs, m, n, ahead, logits, strategies, gains, misses, system)
        if not is_met:
            growth /= 3
            continue
        if ahead == target:
            return True
        for a in range(m + n):
            reached[a], slope[a] = logits[a], (logits[a] - reached[a]) / (ahead - rationality)
        rationality, growth = ahead, min(1.5 * growth, 4.0)
    return False


@helper
def _measure(
    payoffs: Floats,
    m: int,
    n: int,
    rationality: float,
    logits: Floats,
    strategies: Floats,
    gains: Floats,
    misses: Floats,
) -> float:
    """Work out the other vectors from `logits`, and return the length of `misses`."""
    row_top, col_top = _softmax(logits, strategies, 0, m), _softmax(logits, strategies, m, m + n)
    for a in range(m + n):
        gains[a] = 0.0
    for i in range(m):
        gain = 0.0
        for j in range(n):
            gain += payoffs[i, j] * strategies[m + j]
            gains[m + j] -= payoffs[i, j] * strategies[i]
        gains[i] = gain
    squares = 0.0
    for a in range(m + n):
        misses[a] = logits[a] - rationality * (gains[a] - gains[row_top if a < m else col_top])
        squares += misses[a] * misses[a]
    return np.sqrt(squares)


@helper
def _softmax(logits: Floats, strategies: Floats, start: int, stop: int) -> int:
    """For one player. Returns its likeliest move, whose logit becomes 0 so that the others lose no digits."""
    top = start
    for a in range(start, stop):
        top = a if logits[a] > logits[top] else top
    highest, mass = logits[top], 0.0
    for a in range(start, stop):
        logits[a] -= highest
        strategies[a] = np.exp(logits[a])
        mass += strategies[a]
    for a in range(start, stop):
        strategies[a] /= mass
    return top


@helper
def _newton_step(
    payoffs: Floats,
    m: int,
    n: int,
    rationality: float,
    logits: Floats,
    strategies: Floats,
    gains: Floats,
    misses: Floats,
    system: Floats,
) -> None:
    """The Jacobian is [[I, across], [down, I]]. With the columns' logits eliminated, m equations are left."""
    down = system[m:]  # with the columns' misses beside it
    for j in range(n):
        for i in range(m):
            down[j, i] = rationality * (payoffs[i, j] + gains[m + j]) * strategies[i]
        down[j, m] = misses[m + j]
    for i in range(m):
        for c in range(m):
            system[i, c] = 1.0 if c == i else 0.0
        system[i, m] = misses[i]
        for j in range(n):
            across = rationality * (gains[i] - payoffs[i, j]) * strategies[m + j]
            for c in range(m + 1):
                system[i, c] -= across * down[j, c]
    _solve_in_place(system, m)
    for i in range(m):
        logits[i] -= system[i, m]
    for j in range(n):
        change = down[j, m]
        for i in range(m):
            change -= down[j, i] * system[i, m]
        logits[m + j] -= change


@helper
def _solve_in_place(system: Floats, m: int) -> None:
    """Gaussian elimination, which leaves the answer in column m. At this size, calling LAPACK would cost more."""
    for p in range(m):
        pivot = p
        for i in range(p, m):
            pivot = i if abs(system[i, p]) > abs(system[pivot, p]) else pivot
        for c in range(p, m + 1):
            system[p, c], system[pivot, c] = system[pivot, c], system[p, c]
        for i in range(p + 1, m):
            factor = system[i, p] / system[p, p]
            for c in range(p + 1, m + 1):
                system[i, c] -= factor * system[p, c]
    for p in range(m - 1, -1, -1):
        for c in range(p + 1, m):
            system[p, m] -= system[p, c] * system[c, m]
        system[p, m] /= system[p, p]
