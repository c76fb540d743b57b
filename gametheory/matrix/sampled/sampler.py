"""Spend samples in rounds, where they matter most, until a budget, a clock or a tolerance says to stop."""

import math
import numbers
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gametheory._runtime import progress
from gametheory.errors import GameError, LimitError, whole_number
from gametheory.matrix.equilibria import Equilibrium, solve_floats
from gametheory.matrix.sampled.confidence import LARGEST_PAYOFF, Evidence, Interval, Noise, Samples, Tally
from gametheory.matrix.sampled.simulator import (
    Batch,
    BatchRunner,
    Finished,
    OwnGeneratorError,
    Simulator,
    in_batches,
    open_runner,
    real_numbers,
)
from gametheory.matrix.types import Floats, Integers

_GROWTH = 0.3  # a round adds this much to what has been spent
_SMALL_ROUND = 500  # but rounds double up to this size
_LARGEST_ROUND = 2**20
_STEER_FIRST = 6  # samples a cell; with fewer, any that were held out would be too few to narrow the interval
_FEWEST_TO_TRUST_A_WIDTH = 30  # stopping sooner would pick the runs whose samples agree by luck
_MOST_UNASKED, _MOST_UNASKED_WITHOUT_NOISE = 10**11, 10**6  # samples, when a tolerance is the only limit
_REPEATS_FOR_OWN_GENERATORS = 500  # no draw from a generator that the simulator holds can be seen, but its effect can
_COPIES = 16
_WORK_ON_COPIES = 160_000_000  # cells times the moves that are played, which stand for the pivots
_DOUBT = 1.5  # a reply counts as a threat until it trails by about this many standard errors


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """The arguments of `gt.estimate` that say how to sample. Making one checks them."""

    samples: int | None = None
    seconds: float | None = None
    tolerance: float | None = None
    seed: int | None = None
    limits: Interval | None = None
    adaptive: bool = True
    batch: int | None = None
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, least in ("samples", 1), ("seed", 0), ("batch", 1), ("workers", 1):
            if (number := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, number, least))
        for name, amount in ("seconds", self.seconds), ("tolerance", self.tolerance):
            if amount is not None and not (isinstance(amount, numbers.Real) and 0 < amount < math.inf):
                raise GameError(f"{name} must be a number above 0, not {amount!r}")
        if self.workers is not None and self.scheduler is not None:
            raise GameError("give workers or scheduler, but not both: a Dask cluster has its own workers")
        if self.limits is not None:
            object.__setattr__(self, "limits", _checked_limits(self.limits))

    @property
    def has_stop(self) -> bool:
        return (self.samples, self.seconds, self.tolerance) != (None, None, None)


def _checked_limits(limits: Interval) -> Interval:
    ends = real_numbers(limits, "limits")
    if ends.shape != (2,) or not -LARGEST_PAYOFF <= ends[0] <= ends[1] <= LARGEST_PAYOFF:
        raise GameError(f"limits must be the least and the greatest possible payoff, both finite, not {limits!r}")
    return float(ends[0]), float(ends[1])


class Hints(NamedTuple):
    """What an evaluator knows of its simulator.

    Attributes:
        bound: The game's bound on a payoff's size. It stands in for limits, unless a sample passes it.
        shares_luck: Whether cells are known to share their random numbers.
        stops_if_exact: Whether exact cells are likely enough to leave the rest of the budget unspent.
    """

    bound: float = math.inf
    shares_luck: bool = False
    stops_if_exact: bool = False


@dataclass(eq=False)
class Sampler:
    """A simulator and what it has given so far."""

    simulator: Simulator
    evidence: Evidence
    sampling: Sampling
    hints: Hints
    _used_rng: bool = field(default=False, init=False)
    _used_globals: bool = field(default=False, init=False)
    _layers: int = field(default=0, init=False)
    _seconds_a_sample: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        self._seeds = np.random.SeedSequence(self.sampling.seed)

    @property
    def noise(self) -> Noise:
        whole, limits, bound = self.evidence.whole, self.sampling.limits, self.hints.bound
        if limits is None and max(-whole.least.min(), whole.most.max()) <= bound <= LARGEST_PAYOFF:
            limits = -bound, bound
        return Noise(limits, self.hints.shares_luck, self._is_exact)

    @property
    def _is_exact(self) -> bool:
        """A caller's limits say that there may be more than has been seen."""
        if self._used_rng or self._used_globals or self.sampling.limits:
            return False
        whole = self.evidence.whole
        return whole.repeats >= _REPEATS_FOR_OWN_GENERATORS and whole.counts.min() > 1 and not whole.varies.any()

    @property
    def _holds_out(self) -> bool:
        counts = self.evidence.steering.counts
        return counts.mean() >= _STEER_FIRST

    def run(self, stop: Sampling, width: Callable[[], float]) -> None:
        """Sample until `stop`. Every cell is sampled once, however short the time."""
        before = self.evidence
        budget = math.inf if stop.samples is None else before.whole.total + stop.samples
        deadline = time.perf_counter() + (stop.seconds or math.inf)
        bar = progress.progress_bar(total=stop.samples, unit=" samples")

        def goes_on(batch: Batch) -> bool:
            bar.update(len(batch.cells))
            return time.perf_counter() < deadline or not self.evidence.whole.counts.all()

        workers = open_runner(self.simulator, self.sampling.workers, self.sampling.scheduler)
        with bar, workers as (runner, uses_copies):
            try:
                while (size := self._round_size(budget, deadline)) and not self._is_done(stop.tolerance, width):
                    if stop.tolerance and budget == deadline == math.inf:
                        self._refuse_if_out_of_reach(stop.tolerance, width)
                    self._sample(self._plan(size), runner, goes_on)
                    if uses_copies and not self._used_rng and self.evidence.whole.varies.any():
                        raise OwnGeneratorError.naming(self.simulator.name)
            except OwnGeneratorError:
                self.evidence = before
                raise

    def _is_done(self, tolerance: float | None, width: Callable[[], float]) -> bool:
        if self.hints.stops_if_exact and self._is_exact:
            return True
        counts = self.evidence.whole.counts
        if tolerance is None or counts.min() == 0 or counts.max() < _FEWEST_TO_TRUST_A_WIDTH:
            return False
        return width() <= tolerance

    def _refuse_if_out_of_reach(self, tolerance: float, width: Callable[[], float]) -> None:
        """An interval narrows with the square root of the samples, once each cell has enough and some have varied."""
        whole = self.evidence.whole
        shows_noise = whole.varies.any() and whole.counts.min() >= _FEWEST_TO_TRUST_A_WIDTH
        can_judge = shows_noise or (whole.total >= _MOST_UNASKED_WITHOUT_NOISE and whole.counts.min() > 1)
        if can_judge and width() > tolerance * math.sqrt(_MOST_UNASKED / whole.total):
            raise LimitError(
                f"the interval is {width():.2g} wide after {whole.total:,} samples, so a tolerance of {tolerance:g} "
                f"would take over {_MOST_UNASKED:,}. Give a wider one, or samples= or seconds= as well"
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
        if self.sampling.adaptive and steering.all() and to_hold_out < size:
            weights = _importance(
                self.evidence.steering, self.evidence.correlation, np.random.default_rng(self._seeds.spawn(1)[0])
            )
        batches, watches_globals = [], not (self._used_rng or self._used_globals)
        for counts, samples, is_held_out in ((steering, size - to_hold_out, False), (held_out, to_hold_out, True)):
            plan = _top_up(counts, weights, samples)
            for cells, layers in in_batches(plan, self.sampling.batch):
                seed = self._seeds.spawn(1)[0]
                batches.append(Batch(cells, self._layers + layers, is_held_out, seed, watches_globals))
        self._layers += int(plan.max())
        return batches

    def _sample(self, batches: list[Batch], runner: BatchRunner, goes_on: Callable[[Batch], bool]) -> None:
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
            Samples(batch.cells, batch.layers, returns.payoffs, np.full(len(batch.cells), batch.held_out))
            for batch, returns in finished
        ]
        self._used_rng |= any(returns.used_rng for _, returns in finished)
        self._used_globals |= any(returns.used_globals for _, returns in finished)
        self.evidence = self.evidence.including(Samples(*map(np.concatenate, zip(*parts, strict=True))))


def _importance(tally: Tally, correlation: float, rng: np.random.Generator) -> Floats:
    """The share of all samples that each cell deserves.

    A cell matters if it pairs a move that one side is likely to play with a reply that may be the other side's best.
    """
    deviations = tally.likely_deviations
    if not deviations.any():
        return np.ones(deviations.shape)
    scale = deviations.max()
    means, deviations = (tally.means - np.median(tally.means)) / scale, deviations / scale
    errors = deviations / np.sqrt(tally.counts)
    row, col = _likely_play(means, errors, rng)
    row_threats, col_threats = _threats(means, errors, row, col), _threats(-means.T, errors.T, col, row)
    weights = deviations * np.hypot(np.outer(row, col_threats), np.outer(row_threats, col))
    # Noise that is common to the cells cancels only between those that are sampled equally often.
    weights = np.minimum(weights, weights.max() * max(1 - correlation, 0.01) ** 2)
    # Some samples are spread evenly, to find what a cell has hidden so far. In a small game that costs little.
    even = np.clip(4 / np.sqrt(weights.size), 0.15, 0.5)
    return (1 - even) * weights / weights.sum() + even / weights.size


def _likely_play(means: Floats, errors: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Each side's mean strategy in noisy copies of the matrix.

    Where hundreds of moves are played, a copy is slow to solve and no one move matters much, so fewer are made.
    """
    copies: list[Equilibrium] = []
    played = 0
    while len(copies) < _COPIES and played * means.size < _WORK_ON_COPIES:
        copies.append(copy := solve_floats(means + errors * rng.standard_normal(means.shape)))
        played += int(np.count_nonzero(copy.row) + np.count_nonzero(copy.col))
    return np.mean([copy.row for copy in copies], axis=0), np.mean([copy.col for copy in copies], axis=0)


def _threats(means: Floats, errors: Floats, row: Floats, col: Floats) -> Floats:
    """From 0 to 1, how much each row's payoff against `col` still needs to be known."""
    payoffs, doubts = means @ col, _DOUBT * np.sqrt(errors**2 @ col**2)
    shortfalls, resolution = np.maximum(row @ payoffs - payoffs, 0), row @ doubts
    return np.minimum((doubts + resolution) / (shortfalls + resolution), 1) ** 2


def _top_up(counts: Integers, weights: Floats, samples: int) -> Integers:
    """Share out exactly `samples` more, so that the counts come as near as they can to being in these proportions."""
    if not samples:
        return np.zeros_like(counts)
    have, weights = counts.ravel(), weights.ravel()
    needy = np.arange(len(have))
    while True:  # cells that already have their share drop out, which lowers the level for the rest
        level = (samples + have[needy].sum()) / weights[needy].sum()
        if (is_short := have[needy] < level * weights[needy]).all():
            break
        needy = needy[is_short]
    wanted = np.maximum(level * weights - have, 0).cumsum()
    given = np.rint(wanted * (samples / wanted[-1])).astype(np.int64)
    return np.diff(given, prepend=0).reshape(counts.shape)
