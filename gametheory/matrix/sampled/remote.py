"""Run a simulator's batches here or on workers, where it must have no random generator of its own."""

import contextlib
import functools
import io
import pickle
import random
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError

import cloudpickle
import numpy as np

from gametheory._runtime.workers import THIS_PROCESS, Pool, open_pool
from gametheory.errors import GameError
from gametheory.matrix.sampled.simulator import Batch, Outcome, Simulator

Finished = list[tuple[Batch, Outcome]]
# Adds each batch to the list as it finishes, and calls the function, which says whether to go on.
Runner = Callable[[list[Batch], Finished, Callable[[Batch], bool]], None]

_GENERATORS = random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator, np.random.SeedSequence


class OwnGeneratorError(GameError):
    @classmethod
    def naming(cls, name: str) -> "OwnGeneratorError":
        return cls(
            f"the simulator {name} draws random numbers that do not come from its argument `rng`, so its copies on the "
            "workers could repeat one another. Draw from `rng`, or seed your own generator from it in each call"
        )


@contextlib.contextmanager
def open_runner(simulator: Simulator, workers: int | None, scheduler: str | None) -> Iterator[tuple[Runner, bool]]:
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
    futures = [pool.submit(_run_copy, pickled, batch) for batch in batches]
    try:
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


def _run_copy(pickled: bytes, batch: Batch) -> Outcome:
    simulator: Simulator = pickle.loads(pickled)
    finder = _GeneratorFinder()
    finder.dump(simulator)
    # A function that was imported is pickled by its name, which leaves out its module's variables.
    variables = getattr(simulator.simulate, "__globals__", {}).values()
    generators = finder.found + [thing for thing in variables if isinstance(thing, _GENERATORS)]
    states = [_state(generator) for generator in generators]
    outcome = simulator(batch)
    if states != [_state(generator) for generator in generators]:
        raise OwnGeneratorError.naming(simulator.name)
    return outcome


def _state(generator: object) -> bytes:
    return b"" if isinstance(generator, random.SystemRandom) else pickle.dumps(generator)


class _GeneratorFinder(cloudpickle.Pickler):
    """Pickling visits all that was copied to the worker."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.found: list[object] = []

    def reducer_override(self, thing: object) -> object:
        if isinstance(thing, _GENERATORS):
            self.found.append(thing)
        return super().reducer_override(thing)
