"""95% bounds on V that allow for having picked the winners. Two methods share the risk, and the tighter is kept.

Cell by cell: solve a pessimistic matrix. Its value is above V only if one of its m rows does better than it truly does
against the column player's true optimal strategy. That strategy does not depend on the samples, so it is enough to
split the risk between the m rows, however the cells are correlated. This is tight when few moves are played.

By held-out samples: choose a strategy with the other samples, and bound what it gets against each column. Only the
bound for its true worst column has to hold, and noise averages out over its rows. This is tight in dense games.

Upper bounds are the same with the players changed over.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, cast

import numpy as np
import scipy

from gametheory.errors import LimitError
from gametheory.matrix.solver import solve, solve_many
from gametheory.matrix.types import Floats, Integers, Mask

LARGEST_PAYOFF = 1e60  # beyond this, a sum of fourth powers could overflow
MAX_CELLS = 250_000

_GROUPS = 32
_BORROWED_REPEATS = 8

Verdict = Literal["yes", "no", "cannot tell"]
Interval = tuple[float, float]

_RISK = 0.05 / 4  # for each end and each method
_COPIES = 16


class Samples(NamedTuple):
    """Payoffs with their cells, which are numbered row by row. Only samples of one layer may be correlated."""

    cells: Integers
    layers: Integers
    payoffs: Floats
    held_out: Mask


@dataclass(frozen=True, eq=False)
class Tally:
    """Tables with the shape of the game. Payoffs are measured from `origins`, so an offset costs no digits."""

    counts: Integers
    origins: Floats
    power_sums: Floats  # a table for each power from 1 to 4
    least: Floats
    most: Floats

    @classmethod
    def empty(cls, shape: tuple[int, int]) -> "Tally":
        zeros = np.zeros(shape)
        return cls(np.zeros(shape, np.int64), zeros, np.zeros((4, *shape)), zeros + np.inf, zeros - np.inf)

    def including(self, cells: Integers, payoffs: Floats) -> "Tally":
        """A new tally with these samples too."""
        shape, size = self.counts.shape, self.counts.size
        least, most = self.least.copy(), self.most.copy()
        np.minimum.at(least.ravel(), cells, payoffs)
        np.maximum.at(most.ravel(), cells, payoffs)
        origins = np.where(self.counts > 0, self.origins, least)
        offsets = payoffs - origins.ravel()[cells]
        counts = self.counts + np.bincount(cells, minlength=size).reshape(shape)
        squares = offsets**2
        sums = [np.bincount(cells, power, size) for power in (offsets, squares, squares * offsets, squares**2)]
        return Tally(counts, origins, self.power_sums + np.reshape(sums, (4, *shape)), least, most)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def repeats(self) -> int:
        """How many samples were not the first of their cell."""
        return self.total - int(np.count_nonzero(self.counts))

    @property
    def independent_repeats(self) -> int:
        """Cells may share their random numbers, so only the repeats of one are sure to be independent."""
        return int(self.counts.max()) - 1

    @property
    def varies(self) -> Mask:
        """Which cells have given two different payoffs."""
        return self.most > self.least

    @cached_property
    def means(self) -> Floats:
        return self.origins + self.power_sums[0] / self.counts

    @cached_property
    def variances(self) -> Floats:
        """The unbiased variance of each cell's payoffs, and 0 where there is only one."""
        sums, squares = self.power_sums[:2]
        return np.maximum(squares - sums**2 / self.counts, 0) / np.maximum(self.counts - 1, 1)

    @cached_property
    def jump(self) -> float:
        """How large the steps are that make up the noise: 1.7 standard deviations if it is normal, and the size of the
        event if it comes from rare events. It is 0 if no cell has varied.
        """
        first, second, third, fourth = self.power_sums / self.counts
        fourth_moments = fourth - 4 * first * third + 6 * first**2 * second - 3 * first**2 * first**2
        # A sample pulls its cell's mean towards itself, so distances are stretched to be from the mean of the others.
        stretch = (self.counts / np.maximum(self.counts - 1, 1)) ** 2
        squares = (self.counts - 1) * self.variances
        if not squares.any():
            return 0.0
        usual = (stretch**2 * self.counts * fourth_moments).sum() / (stretch * squares).sum()
        # An event in one cell of many hardly shows in that average, but it goes beyond what normal noise would.
        wildest = max((self.most - self.means).max(), (self.means - self.least).max())
        unexplained = wildest**2 - 2 * np.log(self.total) * squares.sum() / self.repeats
        return float(np.sqrt(max(usual, unexplained, 0)))

    @cached_property
    def likely_deviations(self) -> Floats:
        """Each cell's standard deviation, drawn towards that of the typical cell where its own samples are few."""
        repeats = self.counts - 1
        typical = self.variances[repeats > 0].mean() if self.repeats else 0
        typical = typical or self.means.var()
        return np.sqrt((repeats * self.variances + _BORROWED_REPEATS * typical) / (repeats + _BORROWED_REPEATS))


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of a game's samples. Some are held out: they steer nothing, so they can judge the rest.

    The held-out samples are summed in groups that keep each layer whole, and so are independent of one another.
    """

    whole: Tally
    steering: Tally
    group_counts: Integers
    group_sums: Floats
    shared_noise: float = 0.0  # the sum of the products of residuals in one layer
    all_noise: float = 0.0  # what that would be if the layers' samples moved as one

    @classmethod
    def empty(cls, shape: tuple[int, int]) -> "Evidence":
        if shape[0] * shape[1] > MAX_CELLS:
            raise LimitError(f"a sampled game is limited to {MAX_CELLS:,} cells, not {shape[0]:,} x {shape[1]:,}")
        nothing = Tally.empty(shape)
        return cls(nothing, nothing, np.zeros((_GROUPS, *shape), np.int64), np.zeros((_GROUPS, *shape)))

    def including(self, samples: Samples) -> "Evidence":
        cells, layers, payoffs, held_out = samples
        whole = self.whole.including(cells, payoffs)
        steering = self.steering.including(cells[~held_out], payoffs[~held_out])
        shared_noise, all_noise = self._noise_in(cells[~held_out], layers[~held_out], payoffs[~held_out])
        counts, sums, cells = self.group_counts, self.group_sums, cells[held_out]
        if len(cells):  # these tables are large, so they are copied only when they change, and only once
            slots = layers[held_out] % _GROUPS * whole.counts.size + cells
            offsets = payoffs[held_out] - whole.origins.ravel()[cells]
            counts = np.bincount(slots, minlength=counts.size).reshape(counts.shape)
            sums = cast(Floats, np.bincount(slots, offsets, sums.size).reshape(sums.shape))
            counts += self.group_counts
            sums += self.group_sums
        return Evidence(whole, steering, counts, sums, self.shared_noise + shared_noise, self.all_noise + all_noise)

    def _noise_in(self, cells: Integers, layers: Integers, payoffs: Floats) -> tuple[float, float]:
        """What these steering samples add to `shared_noise` and `all_noise`. Each layer counts by its size."""
        if not (len(cells) and self.steering.counts.all()):
            return 0.0, 0.0
        residuals, layers = payoffs - self.steering.means.ravel()[cells], layers - layers.min()
        sums, squares, others = (
            np.bincount(layers, residuals),
            np.bincount(layers, residuals**2),
            np.bincount(layers) - 1,
        )
        return ((sums**2 - squares) / np.maximum(others, 1)).sum(), squares[others > 0].sum()

    @property
    def correlation(self) -> float:
        """The share of the noise that cells have in common, from 0 to 1."""
        return float(np.clip(self.shared_noise / self.all_noise, 0, 1)) if self.all_noise else 0.0

    @property
    def held_out_counts(self) -> Integers:
        return self.whole.counts - self.steering.counts


class Noise(NamedTuple):
    """What is known of the payoffs, apart from the samples."""

    limits: Interval | None = None
    is_shared: bool = False
    is_absent: bool = False


class Bounds(NamedTuple):
    """The pessimistic and the optimistic matrix."""

    low: Floats
    high: Floats


def cell_bounds(tally: Tally, limits: Interval | None) -> Bounds:
    """Bounds for a tally in which every cell has a sample. `limits` are the least and the greatest possible payoff."""
    means, (m, n) = tally.means, tally.counts.shape
    if limits is None and not tally.varies.any():
        return Bounds(means - np.inf, means + np.inf)  # nothing shows how large the noise may be
    down, up = _reaches(tally, limits)
    variances, shares, caution = tally.variances / tally.counts, 1 / tally.counts, _caution(tally, limits)
    low = means - caution * _margins(variances, shares, down, _RISK / m)
    high = means + caution * _margins(variances, shares, up, _RISK / n)
    return Bounds(low, high) if limits is None else Bounds(np.maximum(low, limits[0]), np.minimum(high, limits[1]))


def value_bounds(evidence: Evidence, cells: Bounds, noise: Noise) -> Interval:
    if np.isinf(cells.low).any():
        return -math.inf, math.inf
    low, high = float(solve(cells.low).lower), float(solve(cells.high).upper)
    if evidence.steering.counts.all():
        low = max(low, _held_out_guarantee(evidence, noise, player=1))
        high = min(high, -_held_out_guarantee(evidence, noise, player=2))
    return low, high


def _held_out_guarantee(evidence: Evidence, noise: Noise, player: int) -> float:
    """A lower bound on what `player` can be sure of, in its own payoffs."""
    whole, steering, limits = evidence.whole, evidence.steering, noise.limits
    sign = 1 if player == 1 else -1

    def own(table: Floats | Integers) -> Floats:
        """The table with this player's moves as its rows."""
        return np.asarray(table if player == 1 else table.swapaxes(-1, -2))

    errors = steering.likely_deviations / np.sqrt(steering.counts)
    # Noisy copies spread the strategy over more rows, so more noise cancels. Each cell is marked down by its error.
    shifts = np.random.default_rng(0).standard_normal((_COPIES, *errors.shape))
    strategy = solve_many(own(sign * steering.means + errors * (shifts - 1)), threads=1).row.mean(axis=0)
    played = np.flatnonzero(strategy > 1e-12)
    strategy = strategy[played]

    def faced(table: Floats | Integers) -> Floats:
        return own(table)[..., played, :]

    group_counts, group_sums = faced(evidence.group_counts), faced(evidence.group_sums)
    counts, origins = group_counts.sum(axis=0), faced(whole.origins)
    if not counts.all():
        return -math.inf
    shares = strategy[:, None] / counts
    payoffs = sign * (strategy @ origins + (shares * group_sums.sum(axis=0)).sum(axis=0))

    # The groups show how far common random numbers make a column's cells rise and fall together.
    residuals = group_sums - group_counts * (faced(steering.means) - origins)
    if_independent = (shares**2 * counts * faced(whole.variances)).sum(axis=0)
    variances = np.maximum(((shares * residuals).sum(axis=1) ** 2).sum(axis=0), if_independent)
    # A layer is one independent draw. Payoffs that have not been seen yet may come to all of its cells at once.
    layer_shares = shares.sum(axis=0)
    if limits is None and not noise.is_shared:
        # Here the unseen payoffs are taken to be like the seen ones, so they are shared only as far as those are.
        together = np.divide(variances, if_independent, out=np.full(len(variances), np.inf), where=if_independent > 0)
        layer_shares = np.minimum(together * shares.max(axis=0), layer_shares)

    reach = faced(_reaches(whole, limits)[player - 1]).max(axis=0)
    return float((payoffs - _caution(whole, limits) * _margins(variances, layer_shares, reach, _RISK)).min())


def _reaches(tally: Tally, limits: Interval | None) -> tuple[Floats, Floats]:
    """How far below and above its mean each cell may have payoffs that it has not shown yet.

    Without limits, any cell may jump as far as the others do. One whose samples are few, or all agree, may also give
    any payoff that has been seen anywhere.
    """
    means = tally.means
    if limits is not None:
        return np.maximum(means - limits[0], 0), np.maximum(limits[1] - means, 0)
    jump = tally.jump * (1 + 30 / (10 + tally.independent_repeats))  # a few draws from a long tail usually look tame
    doubt = np.where(tally.varies, 2 / tally.counts, 1)
    down, up = doubt * (means - tally.least.min()), doubt * (tally.most.max() - means)
    return np.maximum(jump, down), np.maximum(jump, up)


def _caution(tally: Tally, limits: Interval | None) -> float:
    """Student's allowance for a scale that is itself estimated."""
    if limits is not None:
        return 1.0
    return scipy.special.stdtrit(tally.independent_repeats, _RISK) / scipy.special.ndtri(_RISK)


def _margins(variances: Floats, shares: Floats, reach: Floats, risk: float) -> Floats:
    """Score bounds, like Wilson's, for means with these variances in which one draw has at most these shares.

    The margin d solves d² = z² variance + log(1 / risk) share d (reach - d). With many samples it is z standard errors.
    The last term is the variance that unseen payoffs at `reach` would add if they moved the mean by d; for samples that
    all agree, it gives the rule of three.
    """
    unseen = -math.log(risk) * shares
    half = unseen * reach / 2
    return (half + np.sqrt(half**2 + (1 + unseen) * scipy.special.ndtri(risk) ** 2 * variances)) / (1 + unseen)


def saddle_verdict(bounds: Bounds) -> Verdict:
    """Whether every game within the bounds has a saddle point, or none has."""
    low, high = bounds
    if high.min(axis=1).max() < low.max(axis=0).min():
        return "no"
    # A cell need not beat itself, so it is left out of its own row and column.
    least_in_row = high <= _least_of_the_others(low)
    greatest_in_column = -low <= _least_of_the_others(-high.T).T
    if 1 in low.shape or (least_in_row & greatest_in_column).any():
        return "yes"
    return "cannot tell"


def _least_of_the_others(table: Floats) -> Floats:
    """For each cell, the least of the other cells in its row."""
    ordered = np.sort(np.column_stack([table, np.full(len(table), np.inf)]), axis=1)
    least, second = ordered[:, :1], ordered[:, 1:2]
    return np.where(table == least, second, least)
