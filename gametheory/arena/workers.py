"""Play many games at once, on this machine's cores or on a Dask cluster."""

import concurrent.futures as futures
import contextlib
import functools
import json
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import threadpoolctl

from gametheory.arena import identity
from gametheory.arena.bots import Bot
from gametheory.arena.referee import play_game
from gametheory.arena.store import Record, packed_moves, written_start
from gametheory.errors import GameError, whole_number
from gametheory.jit.threads import one_thread

_FEWEST_DASK_THREADS = 256  # workers may join later, and an adaptive cluster grows only if games are waiting


class Fixture(NamedTuple):
    """A game to be played."""

    key: str
    code: str
    bots: tuple[Bot, ...]
    settings: tuple[dict[str, Any], ...]
    start: Any
    seed: int


class Pool(NamedTuple):
    submit: Callable[[Fixture], "futures.Future[Record]"]
    size: int


@contextlib.contextmanager
def open_pool(workers: int | None, scheduler: str | None) -> Iterator[Pool]:
    if scheduler is not None:
        try:
            from distributed import Client
        except ImportError:
            raise GameError("a scheduler needs Dask: install gametheory with its extra, [dask]") from None
        with Client(scheduler, set_as_default=False) as client:
            cluster, size = client.get_executor(pure=False), max(_FEWEST_DASK_THREADS, sum(client.nthreads().values()))
            yield Pool(lambda fixture: cluster.submit(play_fixture, fixture, fifo_timeout=0), size)
        return
    import loky

    size = loky.cpu_count() if workers is None else whole_number("workers", workers, 1, 1024)
    if size == 1:
        yield Pool(_play_here, 0)
        return
    # Idle workers exit by themselves, so none outlives a parent that was killed.
    executor = loky.ProcessPoolExecutor(size, timeout=5)
    try:
        yield Pool(lambda fixture: executor.submit(play_fixture, fixture), size)
    finally:
        executor.shutdown(kill_workers=True)


def _play_here(fixture: Fixture) -> "futures.Future[Record]":
    done: futures.Future[Record] = futures.Future()
    done.set_result(play_fixture(fixture))
    return done


def play_fixture(fixture: Fixture) -> Record:
    if identity.our_code() != fixture.code:
        raise GameError("a worker has another version of gametheory, so its games would not be comparable")
    with one_thread(), _library_threads().limit(limits=1):
        replay = play_game(fixture.bots[0], fixture.bots[1], fixture.start, seed=fixture.seed)
    assert replay.winner is not None
    moves = packed_moves(replay)
    return Record(
        fixture.key,
        fixture.code,
        *replay.names,
        json.dumps(fixture.settings, default=repr),
        fixture.seed,
        written_start(fixture.start),
        replay.winner,
        replay.forfeit,
        len(replay.moves),
        replay.used_chance,
        statistics.fmean(replay.seconds[0] or [0]),
        statistics.fmean(replay.seconds[1] or [0]),
        max(replay.seconds[0], default=0),
        max(replay.seconds[1], default=0),
        identity.digest(moves),
        moves,
    )


_library_threads = functools.cache(threadpoolctl.ThreadpoolController)
