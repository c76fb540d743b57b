"""Where the next samples should go."""

import numpy as np

from gametheory.matrix.sampled.tally import Integers, Tally
from gametheory.matrix.solver import solve_many
from gametheory.matrix.types import Floats

_COPIES = 16
_DOUBT = 1.5  # a reply counts as a threat until it trails by about this many standard errors


def importance(tally: Tally, correlation: float, rng: np.random.Generator) -> Floats:
    """The share of all samples that each cell deserves.

    Noisy copies of the matrix are solved to find the moves that each side is likely to play. A cell matters if it pairs
    such a move with a reply that may be the other side's best.
    """
    deviations = tally.likely_deviations
    if not deviations.any():
        return np.ones(deviations.shape)
    scale = deviations.max()
    means, deviations = (tally.means - np.median(tally.means)) / scale, deviations / scale
    errors = deviations / np.sqrt(tally.counts)
    copies = solve_many(means + errors * rng.standard_normal((_COPIES, *means.shape)), threads=1)
    row, col = copies.row.mean(axis=0), copies.col.mean(axis=0)
    row_threats, col_threats = _threats(means, errors, row, col), _threats(-means.T, errors.T, col, row)
    weights = deviations * np.hypot(np.outer(row, col_threats), np.outer(row_threats, col))
    # Noise that is common to the cells cancels only between those that are sampled equally often.
    weights = np.minimum(weights, weights.max() * max(1 - correlation, 0.01) ** 2)
    # Some samples are spread evenly, to find what a cell has hidden so far. In a small game that costs little.
    even = np.clip(4 / np.sqrt(weights.size), 0.15, 0.5)
    return (1 - even) * weights / weights.sum() + even / weights.size


def _threats(means: Floats, errors: Floats, row: Floats, col: Floats) -> Floats:
    """From 0 to 1, how much each row's payoff against `col` still needs to be known."""
    payoffs, doubts = means @ col, _DOUBT * np.sqrt(errors**2 @ col**2)
    shortfalls, resolution = np.maximum(row @ payoffs - payoffs, 0), row @ doubts
    return np.minimum((doubts + resolution) / (shortfalls + resolution), 1) ** 2


def top_up(counts: Integers, weights: Floats, samples: int) -> Integers:
    """Share out exactly `samples` more, so that the counts come as near as they can to being in these proportions."""
    have, weights = counts.ravel(), weights.ravel()
    neediest = np.argsort(have / weights, kind="stable")
    level = ((samples + have[neediest].cumsum()) / weights[neediest].cumsum()).min()
    wanted = np.maximum(level * weights - have, 0).cumsum()
    given = np.rint(wanted * (samples / wanted[-1])).astype(np.int64) if samples else np.zeros_like(have)
    return np.diff(given, prepend=0).reshape(counts.shape)
