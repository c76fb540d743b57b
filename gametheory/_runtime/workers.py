"""Run jobs of any kind on this machine's cores or on a Dask cluster."""

import contextlib
import functools
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

import threadpoolctl

from gametheory._runtime.threads import one_thread
from gametheory.errors import GameError, whole_number

Result = TypeVar("Result")

_FEWEST_DASK_THREADS = 256  # workers may join later, and an adaptive cluster grows only if jobs are waiting


class Pool(NamedTuple):
    """`size` jobs run at once. With a size of 0 there are no workers, and each job runs in this process."""

    send: Callable[..., Future]
    size: int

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
        try:
            from distributed import Client
        except ImportError:
            raise GameError('a scheduler needs Dask: pip install "dask[distributed]"') from None
        with Client(scheduler, set_as_default=False) as client:
            size = max(_FEWEST_DASK_THREADS, sum(client.nthreads().values()))
            yield Pool(functools.partial(client.get_executor(pure=False).submit, fifo_timeout=0), size)
        return
    import loky

    size = loky.cpu_count() if workers is None else whole_number("workers", workers, 1, 1024)
    if size == 1:
        yield THIS_PROCESS
        return
    # Idle workers exit by themselves, so none outlives a parent that was killed. Ctrl-C is the parent's to answer.
    executor = loky.ProcessPoolExecutor(size, timeout=5, initializer=_ignore_ctrl_c)
    try:
        yield Pool(executor.submit, size)
    finally:
        executor.shutdown(kill_workers=True)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_one_core(job: Callable[..., Result], *arguments: object) -> Result:
    with one_thread(), _library_threads().limit(limits=1):
        return job(*arguments)


_library_threads = functools.cache(threadpoolctl.ThreadpoolController)
