"""What `estimate` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gametheory import display
from gametheory.display.blocks import Part
from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.confidence import (
    Bounds,
    Evidence,
    Interval,
    Noise,
    Verdict,
    cell_bounds,
    saddle_verdict,
    value_bounds,
)
from gametheory.matrix.sampled.sampler import Sampler, Sampling
from gametheory.matrix.solution import Solution
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats, Integers, Number


@dataclass(frozen=True, eq=False)
class _Findings:
    """What follows from one set of samples, each part worked out when it is first needed."""

    evidence: Evidence
    noise: Noise

    @cached_property
    def solution(self) -> Solution:
        return solve(self.evidence.whole.means)

    @cached_property
    def cells(self) -> Bounds:
        whole = self.evidence.whole
        return Bounds(whole.means, whole.means) if self.noise.is_absent else cell_bounds(whole, self.noise.limits)

    @cached_property
    def interval(self) -> Interval:
        value = float(self.solution.value)
        if self.noise.is_absent:
            return value, value
        low, high = value_bounds(self.evidence, self.cells, self.noise)
        return min(low, value), max(high, value)


class Estimate:
    """The solution of a sampled game, and how far it can be trusted. `gt.estimate` makes one."""

    _repr_html_ = display.notebook_view

    def __init__(
        self, source: Sampler | Evidence, rows: Sequence[object], cols: Sequence[object], limits: Interval | None
    ) -> None:
        self._source, self._labels, self._limits = source, (rows, cols), limits
        self._latest: _Findings | None = None

    def refine(
        self, samples: int | None = None, *, seconds: float | None = None, tolerance: float | None = None
    ) -> "Estimate":
        """Go on sampling, and update this estimate.

        Args:
            samples: The most to add. With no stop given, as many again as have been spent.
            seconds: How long to go on for.
            tolerance: Stop once the interval is no wider than this.

        Returns:
            This same estimate.

        Example:
            >>> import gametheory as gt
            >>> e = gt.estimate(lambda i, j, rng: rng.normal(i == j), shape=(2, 2), samples=1000, seed=0)
            >>> e.refine(4000).samples
            5000
        """
        if not isinstance(self._source, Sampler):
            raise GameError("this estimate was made from recorded samples, so it has no simulator to go on with")
        stop = Sampling(samples=samples, seconds=seconds, tolerance=tolerance)
        if not stop.has_stop:
            stop = Sampling(samples=max(self.samples, 2 * self.counts.size))
        try:
            self._source.run(stop, lambda: self.interval[1] - self.interval[0])
        except (Exception, KeyboardInterrupt) as error:
            vars(error)["estimate"] = self
            if self.samples:
                error.add_note(
                    f"The {self.samples:,} samples so far are kept in this exception's `estimate`, whose refine() goes "
                    "on. At a prompt or in a notebook, that is sys.last_value.estimate."
                )
            raise
        return self

    @property
    def _evidence(self) -> Evidence:
        return self._source.evidence if isinstance(self._source, Sampler) else self._source

    @property
    def _findings(self) -> _Findings:
        if self._latest is None or self._latest.evidence is not self._evidence:
            if missing := np.count_nonzero(self.counts == 0):
                raise GameError(f"{missing:,} cells have no sample yet; call refine() to go on")
            noise = self._source.noise if isinstance(self._source, Sampler) else Noise(self._limits)
            self._latest = _Findings(self._evidence, noise)
        return self._latest

    @property
    def value(self) -> float:
        """V of the matrix of means."""
        return float(self._findings.solution.value)

    @property
    def row(self) -> Floats:
        """The row player's optimal strategy in the matrix of means."""
        return self._findings.solution.row

    @property
    def col(self) -> Floats:
        """The column player's optimal strategy in the matrix of means."""
        return self._findings.solution.col

    @property
    def interval(self) -> Interval:
        """95% bounds on the true V. They always hold `value`."""
        return self._findings.interval

    @property
    def maximin_interval(self) -> Interval:
        """95% bounds on the most that the row player can be sure of with a pure strategy."""
        low, high = self._findings.cells
        return float(low.min(axis=1).max()), float(high.min(axis=1).max())

    @property
    def minimax_interval(self) -> Interval:
        """95% bounds on the least that the column player can hold it to with a pure strategy."""
        low, high = self._findings.cells
        return float(low.max(axis=0).min()), float(high.max(axis=0).min())

    @property
    def saddle_point(self) -> Verdict:
        """Whether the true game has a saddle point: "yes", "no" or "cannot tell"."""
        return saddle_verdict(self._findings.cells)

    @property
    def matrix(self) -> MatrixGame:
        """Each cell's mean payoff."""
        return MatrixGame(self._findings.evidence.whole.means, *self._labels)

    @property
    def counts(self) -> Integers:
        """How many samples each cell has."""
        return self._evidence.whole.counts.copy()

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each cell's mean, from its own samples. It is NaN for a cell with only one."""
        whole = self._findings.evidence.whole
        return np.where(whole.counts > 1, np.sqrt(whole.variances / whole.counts), np.nan)

    @property
    def samples(self) -> int:
        """How many samples have been spent in all."""
        return self._evidence.whole.total

    def as_shown(self, value: Number) -> Number:
        """A value that was worked out from the samples, marked with their error."""
        return display.sampled(value, self.interval)

    def blocks(self) -> list[display.Block]:
        """What the estimate says, for any medium to show."""
        if not self.counts.all():
            return [f"An unfinished estimate: {self.samples:,} samples, and none yet of some cells. refine() goes on."]
        rows, cols = self._labels
        value, low, high = map(self.as_shown, (self.value, *self.interval))
        heading: list[Part] = ["V = ", value, ", with a 95% interval of ", low, " to ", high]
        heading.append(f", from {self.samples:,} samples")
        if np.isinf(self.interval).any():
            heading.append(". No cell has varied yet, so only limits= can bound what has not been seen")
        return [
            heading,
            f"Saddle point: {self.saddle_point}",
            display.Strategy("The row player plays", 1, rows, self.row),
            display.Strategy("The column player plays", 2, cols, self.col),
        ]

    def __repr__(self) -> str:
        return display.as_text(self.blocks(), display.Numerals(display.numbers_in(self.blocks())))
