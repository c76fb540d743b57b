"""Spend samples in rounds, until a budget, a clock or a tolerance says to stop."""

import math
import numbers
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gametheory._runtime import progress
from gametheory.errors import GameError, LimitError, whole_number
from gametheory.matrix.sampled.allocation import importance, top_up
from gametheory.matrix.sampled.remote import Finished, OwnGeneratorError, Runner, open_runner
from gametheory.matrix.sampled.simulator import Batch, Simulator, in_batches
from gametheory.matrix.sampled.tally import Evidence, Samples
from gametheory.matrix.types import Floats

_GROWTH = 0.3  # a round adds this much to what has been spent
_SMALL_ROUND = 500  # but rounds double up to this size
_LARGEST_ROUND = 2**20
_STEER_FIRST = 6  # samples a cell; with fewer, any that were held out would be too few to narrow the interval
_FEWEST_TO_TRUST_A_WIDTH = 30  # stopping sooner would pick the runs whose samples agree by luck
_SECONDS_BEFORE_JUDGING, _LONGEST_UNASKED = 1.0, 24 * 3600

# How many repeats must all agree before a simulator is taken to have no noise.
_AGREEMENTS, _AGREEMENTS_WITHOUT_RNG = 5_000, 500


@dataclass(frozen=True)
class Stop:
    """When to stop: at whichever comes first."""

    samples: int | None
    seconds: float | None
    tolerance: float | None

    def __post_init__(self) -> None:
        if self.samples is not None:
            whole_number("samples", self.samples, 1)
        for name, amount in (("seconds", self.seconds), ("tolerance", self.tolerance)):
            if amount is not None and not (isinstance(amount, numbers.Real) and 0 < amount < math.inf):
                raise GameError(f"{name} must be a number above 0, not {amount!r}")

    @property
    def is_given(self) -> bool:
        return (self.samples, self.seconds, self.tolerance) != (None, None, None)


@dataclass(eq=False)
class Sampler:
    """A simulator and what it has given so far."""

    simulator: Simulator
    evidence: Evidence
    seeds: np.random.SeedSequence
    adaptive: bool
    batch: int | None
    workers: int | None
    scheduler: str | None
    used_rng: bool = field(default=False, init=False)
    _layers: int = field(default=0, init=False)
    _seconds_a_sample: float = field(default=0.0, init=False)

    @property
    def is_noiseless(self) -> bool:
        whole = self.evidence.whole
        enough = _AGREEMENTS if self.used_rng else _AGREEMENTS_WITHOUT_RNG
        return whole.repeats >= enough and whole.counts.min() > 1 and not whole.varies.any()

    @property
    def _holds_out(self) -> bool:
        counts = self.evidence.steering.counts
        return counts.mean() >= _STEER_FIRST

    def run(self, stop: Stop, width: Callable[[], float]) -> None:
        """Sample until `stop`. Every cell is sampled once, however short the time."""
        before = self.evidence
        budget = math.inf if stop.samples is None else before.whole.total + stop.samples
        began = time.perf_counter()
        deadline = began + (stop.seconds or math.inf)
        bar = progress.progress_bar(total=stop.samples, unit=" samples")

        def goes_on(batch: Batch) -> bool:
            bar.update(len(batch.cells))
            return time.perf_counter() < deadline or not self.evidence.whole.counts.all()

        with bar, open_runner(self.simulator, self.workers, self.scheduler) as (runner, uses_copies):
            while (size := self._round_size(budget, deadline)) and not self._is_within(stop.tolerance, width):
                if stop.tolerance and budget == deadline == math.inf:
                    self._refuse_if_out_of_reach(stop.tolerance, width, time.perf_counter() - began)
                self._sample(self._plan(size), runner, goes_on)
                if uses_copies and not self.used_rng and self.evidence.whole.varies.any():
                    self.evidence = before
                    raise OwnGeneratorError.naming(self.simulator.name)

    def _is_within(self, tolerance: float | None, width: Callable[[], float]) -> bool:
        counts = self.evidence.whole.counts
        if tolerance is None or counts.min() == 0 or counts.max() < _FEWEST_TO_TRUST_A_WIDTH:
            return False
        return width() <= tolerance

    def _refuse_if_out_of_reach(self, tolerance: float, width: Callable[[], float], seconds: float) -> None:
        """An interval narrows with the square root of the samples, once each cell has enough."""
        whole = self.evidence.whole
        if seconds < _SECONDS_BEFORE_JUDGING or whole.counts.min() < _FEWEST_TO_TRUST_A_WIDTH or not whole.varies.any():
            return
        if width() > tolerance * math.sqrt(_LONGEST_UNASKED / (self._seconds_a_sample * whole.total)):
            raise LimitError(
                f"the interval is {width():.2g} wide after {whole.total:,} samples, so a tolerance of "
                f"{tolerance:g} would take over a day. Give a wider one, or samples= or seconds= as well"
            )

    def _round_size(self, budget: float, deadline: float) -> int:
        whole = self.evidence.whole
        if missing := int(np.count_nonzero(whole.counts == 0)):
            return int(min(missing, budget - whole.total))
        size = min(max(_GROWTH * whole.total, min(whole.total, _SMALL_ROUND)), _LARGEST_ROUND)
        if self._holds_out:
            size = int(np.count_nonzero(self.evidence.held_out_counts == 0)) or size
        affordable = (deadline - time.perf_counter()) / max(self._seconds_a_sample, 1e-9)
        return int(max(min(size, budget - whole.total, affordable), 0))

    def _plan(self, size: int) -> list[Batch]:
        """Each cell is sampled once before any are favoured, both to steer by and, later, to hold out."""
        steering, held_out = self.evidence.steering.counts, self.evidence.held_out_counts
        weights: Floats = np.ones(steering.shape)
        to_hold_out = 0
        if self._holds_out:
            to_hold_out = size // 2 if held_out.all() else size
        if self.adaptive and steering.all() and to_hold_out < size:
            weights = importance(
                self.evidence.steering, self.evidence.correlation, np.random.default_rng(self.seeds.spawn(1)[0])
            )
        batches = []
        for counts, samples, is_held_out in ((steering, size - to_hold_out, False), (held_out, to_hold_out, True)):
            plan = top_up(counts, weights, samples)
            for cells, layers in in_batches(plan, self.batch):
                batches.append(Batch(cells, self._layers + layers, is_held_out, self.seeds.spawn(1)[0]))
        self._layers += int(plan.max())
        return batches

    def _sample(self, batches: list[Batch], runner: Runner, goes_on: Callable[[Batch], bool]) -> None:
        began = time.perf_counter()
        finished: Finished = []
        try:
            runner(batches, finished, goes_on)
        finally:
            self._keep(finished)
        self._seconds_a_sample = (time.perf_counter() - began) / sum(len(batch.cells) for batch, _ in finished)

    def _keep(self, finished: Finished) -> None:
        if not finished:
            return
        parts = [
            Samples(batch.cells, batch.layers, outcome.payoffs, np.full(len(batch.cells), batch.held_out))
            for batch, outcome in finished
        ]
        self.used_rng |= any(outcome.used_rng for _, outcome in finished)
        self.evidence = self.evidence.including(Samples(*map(np.concatenate, zip(*parts, strict=True))))
