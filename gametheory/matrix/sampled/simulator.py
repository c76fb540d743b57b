"""Call a simulator in batches, here or on workers, and check what it returns."""

import contextlib
import copy
import functools
import pickle
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import NamedTuple

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.workers import THIS_PROCESS, Pool, open_pool
from gametheory.display import default_labels
from gametheory.errors import GameError
from gametheory.matrix.sampled.confidence import LARGEST_PAYOFF
from gametheory.matrix.types import Floats, Integers

Simulate = Callable[[Integers, Integers, np.random.Generator], ArrayLike]

LARGEST_BATCH = 65_536

_SMALL_BATCH = 250
_BATCHES_A_PLAN = 4  # for workers to share; it cannot depend on their number, or the result would
_REPEATED_SAMPLES = 64


class Batch(NamedTuple):
    """One call's samples. A layer holds one occurrence of each of its cells, so it may share its random numbers."""

    cells: Integers
    layers: Integers
    held_out: bool
    seed: np.random.SeedSequence
    watches_globals: bool  # it takes longer than a small batch, so it stops at the first draw


class Returns(NamedTuple):
    """What came of a batch, and whether the simulator drew from its `rng` or from the global generators."""

    payoffs: Floats
    used_rng: bool
    used_globals: bool


Finished = list[tuple[Batch, Returns]]
# Adds each batch to the list as it finishes, and calls the function, which says whether to go on.
BatchRunner = Callable[[list[Batch], Finished, Callable[[Batch], bool]], None]


class OwnGeneratorError(GameError):
    @classmethod
    def naming(cls, name: str) -> "OwnGeneratorError":
        return cls(
            f"the simulator {name} draws random numbers that do not come from its argument `rng`, so its copies on the "
            "workers could repeat one another. Draw from `rng`, or seed your own generator from it in each call"
        )


def in_batches(plan: Integers, batch: int | None) -> Iterator[tuple[Integers, Integers]]:
    """The cells and layers of each call that it takes to sample every cell as often as `plan` says."""
    counts = plan.ravel()
    cells = np.repeat(np.arange(counts.size), counts)
    layers = np.arange(len(cells)) - (counts.cumsum() - counts)[cells]
    order = np.argsort(layers, kind="stable")
    cells, layers, ends = cells[order], layers[order], np.bincount(layers).cumsum()
    largest = batch or LARGEST_BATCH
    size = batch or min(max(_SMALL_BATCH, len(cells) // _BATCHES_A_PLAN), largest)
    start = 0
    while start < len(cells):
        # Several layers go together only if all are whole, so that a cell's occurrences line up with the others'.
        layer = layers[start]
        last = layer
        if start == 0 or layers[start - 1] != layer:
            last = max(layer, np.searchsorted(ends, start + size, side="right") - 1)
        stop = min(ends[last], start + largest)
        yield cells[start:stop], layers[start:stop]
        start = stop


@dataclass(frozen=True)
class Simulator:
    simulate: Simulate
    rows: Sequence[object]
    cols: Sequence[object]
    limits: tuple[float, float] | None

    @property
    def name(self) -> str:
        return getattr(self.simulate, "__name__", type(self.simulate).__name__)

    def __call__(self, batch: Batch) -> Returns:
        rng = np.random.default_rng(batch.seed)
        untouched, globals_before = rng.bit_generator.state, _global_states() if batch.watches_globals else None
        try:
            returned = self.simulate(*np.divmod(batch.cells, len(self.cols)), rng)
        except GameError:
            raise
        except Exception as error:
            raise GameError(
                f"the simulator {self.name}(i, j, rng), called with two arrays of {len(batch.cells):,} indices, "
                f"raised {type(error).__name__}: {error}"
            ) from error
        used_rng = rng.bit_generator.state != untouched or batch.seed.n_children_spawned > 0
        used_globals = batch.watches_globals and _global_states() != globals_before
        return Returns(self._checked(returned, batch.cells), used_rng, used_globals)

    def _checked(self, returned: ArrayLike, cells: Integers) -> Floats:
        payoffs = real_numbers(returned, f"what the simulator {self.name} returned")
        if payoffs.shape != cells.shape:
            found = "None" if returned is None else f"shape {payoffs.shape}"
            raise GameError(
                f"the simulator {self.name} must return one payoff for each pair (i[k], j[k]), so shape {cells.shape} "
                f"for the call that began with {self._cell(cells[0])}, but it returned {found}"
            )
        if fault := first_fault(payoffs, self.limits):
            index, reason = fault
            raise GameError(
                f"the simulator {self.name} returned {payoffs[index]} for {self._cell(cells[index])}, {reason}"
            )
        return payoffs

    def _cell(self, cell: int) -> str:
        i, j = divmod(int(cell), len(self.cols))
        if (self.rows, self.cols) == (default_labels(1, len(self.rows)), default_labels(2, len(self.cols))):
            return f"cell ({i}, {j})"
        return f"cell ({i}, {j}), {self.rows[i]} against {self.cols[j]}"


def _global_states() -> object:
    # Dask works on side threads and draws from Python's generator itself, so a draw there shows nothing.
    pythons = random.getstate() if threading.current_thread() is threading.main_thread() else None
    return pythons, pickle.dumps(np.random.get_state(legacy=False))  # noqa: NPY002


@contextlib.contextmanager
def open_runner(simulator: Simulator, workers: int | None, scheduler: str | None) -> Iterator[tuple[BatchRunner, bool]]:
    """A way to run batches, and whether it runs them on copies of the simulator."""
    stays_here = workers is None and scheduler is None
    with contextlib.nullcontext(THIS_PROCESS) if stays_here else open_pool(workers, scheduler) as pool:
        if pool is THIS_PROCESS:
            yield functools.partial(_run_here, simulator), False
            return
        try:
            pickled = cloudpickle.dumps(simulator)
        except Exception as error:  # a user's object may raise anything here
            raise GameError(f"the simulator {simulator.name} cannot be pickled for the workers: {error}") from error
        yield functools.partial(_run_on, pool, pickled), True


def _run_here(simulator: Simulator, batches: list[Batch], finished: Finished, goes_on: Callable[[Batch], bool]) -> None:
    for batch in batches:
        finished.append((batch, simulator(batch)))
        if not goes_on(batch):
            return


def _run_on(
    pool: Pool, pickled: bytes, batches: list[Batch], finished: Finished, goes_on: Callable[[Batch], bool]
) -> None:
    trial = pool.submit(_require_repeatable, pickled, batches[0])
    futures = [pool.submit(_run_copy, pickled, batch) for batch in batches]
    try:
        futures[0].result()
        trial.result()
        for batch, future in zip(batches, futures, strict=True):
            future.result()
            if not goes_on(batch):
                return
    except CancelledError:
        raise ConnectionError("the Dask cluster stopped or restarted") from None
    finally:
        for batch, future in zip(batches, futures, strict=True):
            if future.done() and not future.cancelled() and future.exception() is None:
                finished.append((batch, future.result()))


def _run_copy(pickled: bytes, batch: Batch) -> Returns:
    simulator: Simulator = pickle.loads(pickled)
    return simulator(batch)


def _require_repeatable(pickled: bytes, batch: Batch) -> None:
    """The contract for workers: the same `rng` gives the same payoffs."""
    simulator: Simulator = pickle.loads(pickled)
    few = batch._replace(cells=batch.cells[:_REPEATED_SAMPLES])
    # Spawning from a seed changes it, so each call gets a copy.
    first, second = (simulator(copy.deepcopy(few)).payoffs for _ in range(2))
    if not np.array_equal(first, second):
        raise OwnGeneratorError.naming(simulator.name)


def real_numbers(values: object, what: str) -> Floats:
    """A copy in floats, with NaN for whatever is masked or None."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "biufO":
            return np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError, OverflowError):
        pass
    raise GameError(f"{what} is not an array of real numbers")


def first_fault(payoffs: Floats, limits: tuple[float, float] | None) -> tuple[int, str] | None:
    """The index of the first payoff that cannot be used, and why."""
    least, most = limits or (-LARGEST_PAYOFF, LARGEST_PAYOFF)
    usable = (payoffs >= least) & (payoffs <= most)
    if usable.all():
        return None
    index = int(usable.argmin())
    if not np.isfinite(payoffs[index]):
        return index, "which is not a finite number"
    return index, f"which is outside the limits of {least:g} and {most:g}"
