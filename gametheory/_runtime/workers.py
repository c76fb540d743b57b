"""Run jobs of any kind on this machine's cores or on a Dask cluster."""

import contextlib
import functools
import importlib
import os
import pickle
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import threadpoolctl

from gametheory._runtime.threads import one_thread
from gametheory.errors import GameError, whole_number

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")

_FEWEST_DASK_THREADS = 256  # workers may join later, and an adaptive cluster grows only if jobs are waiting


class Pool(NamedTuple):
    """`size` jobs run at once. With a size of 0 there are no workers, and each job runs in this process.

    `share(thing)` gives a stand-in to pass as an argument. The job gets `thing`, which each worker is sent only once.
    """

    send: Callable[..., Future]
    size: int
    share: Callable[[object], object] = lambda thing: thing

    def submit(self, job: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Start `job(*arguments)`, which is kept to one core."""
        return self.send(on_one_core, job, *arguments)


def _run_here(job: Callable[..., Result], *arguments: object) -> Future[Result]:
    done: Future[Result] = Future()
    done.set_result(job(*arguments))
    return done


THIS_PROCESS = Pool(_run_here, 0)


@contextlib.contextmanager
def open_pool(workers: int | None, scheduler: str | None) -> Iterator[Pool]:
    """The cluster of a Dask `scheduler`, or else `workers` processes: by default one a core."""
    if scheduler is not None:
        if workers is not None:
            raise GameError("give workers= for this machine or scheduler= for a cluster, but not both")
        try:
            from distributed import Client
        except ImportError:
            raise GameError('a scheduler needs Dask: pip install "dask[distributed]"') from None
        with Client(scheduler, set_as_default=False) as client:
            size = max(_FEWEST_DASK_THREADS, sum(client.nthreads().values()))
            send = functools.partial(client.get_executor(pure=False).submit, _on_cluster, fifo_timeout=0)
            yield Pool(send, size, functools.partial(_share_on_cluster, client))
        return
    import loky

    size = loky.cpu_count() if workers is None else whole_number("workers", workers, 1, 1024)
    if size == 1:
        yield THIS_PROCESS
        return
    with open_processes(size) as pool:
        yield pool


@contextlib.contextmanager
def open_processes(size: int) -> Iterator[Pool]:
    """So many processes beside this one. They end with it, however it ends."""
    import loky

    with tempfile.TemporaryDirectory(prefix="gametheory-") as folder:
        executor = loky.ProcessPoolExecutor(size, initializer=_begin_work, initargs=(os.getpid(), folder))
        try:
            yield Pool(functools.partial(_send_shielded, executor), size, functools.partial(_share_in_file, folder))
        finally:
            executor.shutdown(kill_workers=True)


def _send_shielded(executor: Executor, job: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Workers start when a job is sent. They inherit this mask, which holds off Ctrl-C until `_begin_work` runs."""
    if sys.platform == "win32":
        return executor.submit(job, *arguments)
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would start it later, and starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return executor.submit(job, *arguments)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin_work(parent: int, folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # its own lock would outlive a killed worker, with a warning at exit
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()


def _end_with(parent: int, folder: str) -> None:
    """A parent that is killed cannot end its workers, or clear up its folder."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _on_cluster(job: Callable[..., Result], *arguments: object) -> Result:
    """Dask sizes each message with draws from `random`, which would disturb a job that has seeded it."""
    vars(importlib.import_module("dask.sizeof"))["random"] = random.Random()
    return job(*arguments)


def _share_on_cluster(client: "Client", thing: object) -> object:
    """As a task's result, which unlike scattered data outlives the worker that held it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(thing), pure=False)


def _share_in_file(folder: str, thing: object) -> object:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(thing, file)
    return _InFile(file.name)


@dataclass(frozen=True)
class _InFile:
    """Unpickles as what the file holds."""

    path: str

    def __reduce__(self) -> tuple[object, ...]:
        return _load, (self.path,)


@functools.lru_cache(1)
def _load(path: str) -> object:
    return pickle.loads(Path(path).read_bytes())


def on_one_core(job: Callable[..., Result], *arguments: object) -> Result:
    with one_thread(), _library_threads().limit(limits=1):
        return job(*arguments)


_library_threads = functools.cache(threadpoolctl.ThreadpoolController)
