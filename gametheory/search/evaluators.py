"""Evaluators whose cells can only be sampled. `compare` gives an interval on V for these."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gametheory.core.checks import bound_of
from gametheory.core.protocols import Move, UsersPosition, labels_of, name_of
from gametheory.errors import GameError
from gametheory.matrix.sampled.confidence import Interval
from gametheory.matrix.sampled.estimator import sample_game
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints, Sampling
from gametheory.matrix.sampled.simulator import Simulate
from gametheory.matrix.types import Floats

PairSimulator: TypeAlias = Callable[[UsersPosition, NDArray[Move], NDArray[Move], np.random.Generator], ArrayLike]


@dataclass(frozen=True, kw_only=True)
class SampledEvaluator(Sampling, ABC):
    """Its fields are `gt.estimate`'s arguments, and hold for each matrix."""

    seed: int | None = 0

    @abstractmethod
    def simulator(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Simulate:
        """The function `simulate(i, j, rng)` that `gt.estimate` takes, for this matrix."""

    def hints(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Hints:
        return Hints(bound_of(position))

    def estimate(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Estimate:
        simulate, hints = self.simulator(position, rows, cols), self.hints(position, rows, cols)
        labels = labels_of(position, rows), labels_of(position, cols)
        return sample_game(simulate, (len(rows), len(cols)), *labels, self, hints)

    def __call__(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
        """The cells' means."""
        return self.estimate(position, rows, cols).matrix.payoffs


def sampled(
    simulate: PairSimulator,
    samples: int | None = None,
    *,
    seed: int | None = 0,
    seconds: float | None = None,
    tolerance: float | None = None,
    limits: Interval | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SampledEvaluator:
    """An evaluator from your own noisy simulator. `compare` then gives a 95% interval on V.

    Args:
        simulate: `simulate(position, first, second, rng)` returns one sampled payoff to player 1 for each pair of
            moves `(first[k], second[k])`. These are NumPy arrays of the candidates, and `rng` is a NumPy Generator.
        samples, seed, seconds, tolerance, workers, scheduler: As for `gt.estimate`, for each matrix.
        limits: The least and the greatest possible payoff. By default the game's `bound()` gives them, unless a
            sample passes it.

    Returns:
        What to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> def noisy(position, first, second, rng):
        ...     return (first == second) + rng.normal(size=len(first))
        >>> low, high = gt.compare(gt.games.goofspiel(2), evaluate=gt.sampled(noisy, 10_000)).interval
        >>> 0.4 < low < 0.5 < high < 0.6
        True
    """
    if not callable(simulate):
        raise GameError(f"sampled takes a function of (position, first, second, rng), not {simulate!r:.100}")
    return _Sampled(
        simulate,
        samples=samples,
        seed=seed,
        seconds=seconds,
        tolerance=tolerance,
        limits=limits,
        workers=workers,
        scheduler=scheduler,
    )


@dataclass(frozen=True)
class _Sampled(SampledEvaluator):
    simulate: PairSimulator

    @property
    def __name__(self) -> str:
        return f"sampled({name_of(self.simulate)})"

    def simulator(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Simulate:
        firsts, seconds = _as_array(rows), _as_array(cols)

        def simulate(i: NDArray[np.int64], j: NDArray[np.int64], rng: np.random.Generator) -> ArrayLike:
            return self.simulate(position, firsts[i], seconds[j], rng)

        simulate.__name__ = name_of(self.simulate)
        return simulate


def _as_array(moves: Sequence[Move]) -> NDArray[Move]:
    """Numbers, and rows of them, make an array of numbers. Any other move stays the object that it is."""
    try:
        if (array := np.asarray(moves)).dtype.kind in "biuf":
            return array
    except ValueError:  # they differ in length
        pass
    return np.fromiter(moves, object, len(moves))
