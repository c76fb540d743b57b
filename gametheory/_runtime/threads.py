"""Share a kernel's work between threads.

Plain threads over kernels that release the GIL, not Numba's `parallel=True`: they survive a fork,
burn no CPU while idle, and let Ctrl-C through between slices.
"""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

import numba

from gametheory.errors import whole_number

_THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Keep the work inside on one core, as when each core is playing a game of its own."""
    token = _THREADS.set(1)
    try:
        yield
    finally:
        _THREADS.reset(token)


def in_slices(work: Callable[[slice], object], count: int, size: int, threads: int | None = None) -> None:
    """Call `work` on each slice of `size` out of `count` items, on all cores unless `threads` is given."""
    if threads is not None:
        whole_number("threads", threads, 1)
    if 0 < count <= size:
        work(slice(0, count))
        return
    slices = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    threads = min(threads or _THREADS.get() or numba.config.NUMBA_NUM_THREADS, len(slices))
    if threads <= 1:
        for part in slices:
            work(part)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, slices))
