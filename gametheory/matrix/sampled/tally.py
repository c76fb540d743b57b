"""What is kept of each cell's samples: their number, their first four moments and their extremes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gametheory.errors import LimitError
from gametheory.matrix.types import Floats, Integers, Mask

LARGEST_PAYOFF = 1e60  # beyond this, a sum of fourth powers could overflow
MAX_CELLS = 250_000

_GROUPS = 32
_BORROWED_REPEATS = 8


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
        cells, shape, size = cells[held_out], self.group_sums.shape, self.group_sums.size
        slots = layers[held_out] % _GROUPS * whole.counts.size + cells
        counts = np.bincount(slots, minlength=size).reshape(shape)
        sums = np.bincount(slots, payoffs[held_out] - whole.origins.ravel()[cells], size).reshape(shape)
        return Evidence(
            whole,
            steering,
            self.group_counts + counts,
            self.group_sums + sums,
            self.shared_noise + shared_noise,
            self.all_noise + all_noise,
        )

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
