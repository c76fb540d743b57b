"""Routine notices and progress. They stay out of a program's standard output, and out of a notebook's red boxes."""

import multiprocessing
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from tqdm import tqdm


def stream() -> TextIO:
    """Standard error, except in a notebook, which shows that as a fault."""
    return sys.stdout if _in_notebook() else sys.stderr


def wants_progress() -> bool:
    """Whether a person is watching this process, in a terminal or a notebook."""
    return not _is_worker() and (_in_notebook() or sys.stderr.isatty())


def progress_bar(delay: float = 2, **options: object) -> "tqdm":
    """A bar, with tqdm's `options`, that shows after `delay` seconds and is wiped when it closes."""
    from tqdm import tqdm

    return tqdm(delay=delay, leave=False, file=stream(), disable=not wants_progress(), **options)


def say(notice: str) -> None:
    """Workers keep quiet, since each would say the same, and on the standard error that a notebook shows in red."""
    if not _is_worker():
        # A progress line may be showing, which this writes over.
        print(f"\r{notice:80}" if wants_progress() else notice, file=stream(), flush=True)


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel.")


def _is_worker() -> bool:
    return multiprocessing.parent_process() is not None
