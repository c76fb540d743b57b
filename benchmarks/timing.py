"""How everything is timed and shown."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], budget: float = 0.3) -> float:
    """The median time of a call, over as many as fit in `budget`. The first does not count unless it is alone."""
    times: list[float] = []
    while sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:] or times)


def warm_seconds(work: Callable[[], object], budget: float = 0.3) -> float:
    """As `seconds`, for a call that may first have to compile."""
    work()
    return seconds(work, budget)


def cpu_seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The least CPU time of a call, over at least so many `runs` and half a second."""
    times: list[float] = []
    while len(times) < runs or sum(times) < 0.5:
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def in_fresh_process(code: str) -> tuple[float, float]:
    """The seconds and the peak megabytes that Python takes to run `code`."""
    # The peak that getrusage reports can be the parent's, so this reads Linux's own figure.
    peak = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", code + peak], text=True)
    return time.perf_counter() - began, int(printed.split()[-1]) / 1024


def shown(duration: float) -> str:
    unit, size = next(((unit, size) for unit, size in (("s", 1), ("ms", 1e-3)) if duration >= size), ("µs", 1e-6))
    return f"{float(f'{duration / size:.3g}'):g} {unit}"


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
