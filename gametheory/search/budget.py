"""The limits of one search, what it has spent, and its progress line."""

import copy
import math
import numbers
import time
from collections.abc import Callable

from gametheory._runtime import progress
from gametheory.errors import GameError, whole_number

MAX_DEPTH = 10_000
TO_THE_END = MAX_DEPTH + 1  # a depth that is never counted down

_QUIET_SECONDS = 2.0
_STRIDE = 2  # on the way to a fixed depth, the passes only order the moves


class Budget:
    """Use it in a `with` statement, which clears the progress line.

    `slice` is how many nodes go between pauses. Once `checkpoint` nodes are spent, `at_checkpoint` is called, and may
    raise an error.
    """

    def __init__(self, depth: int | None = None, nodes: int | None = None, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, numbers.Real) and seconds > 0):
            raise GameError(f"seconds must be a number above 0, not {seconds!r}")
        self.depth = TO_THE_END if depth is None else whole_number("depth", depth, 0, MAX_DEPTH)
        self.nodes = math.inf if nodes is None else whole_number("nodes", nodes, 1)
        self.seconds = math.inf if seconds is None else seconds
        self.is_open_ended = nodes is not None or seconds is not None
        self.spent, self.stage, self.slice = 0, "", 16
        self.checkpoint = math.inf
        self.at_checkpoint: Callable[[], None] = lambda: None
        self._started = self._shown = math.nan

    def depths(self, deepen: bool = False) -> range:
        """The depths to search in turn."""
        if self.is_open_ended:
            return range(min(1, self.depth), min(self.depth, MAX_DEPTH) + 1)
        if deepen and 0 < self.depth != TO_THE_END:
            return range(1 + (self.depth - 1) % _STRIDE, self.depth + 1, _STRIDE)
        return range(self.depth, self.depth + 1)

    def within(self, nodes: int | None = None) -> "Budget":
        """A budget for a side search, on the same clock."""
        inner = copy.copy(self)
        inner.spent, inner.nodes = 0, min(nodes or math.inf, self.nodes - self.spent)
        return inner

    def afresh(self) -> "Budget":
        """Itself, with nothing spent."""
        self.spent, self._started = 0, math.nan
        return self

    def start(self) -> None:
        """Start the clock, once. It is called after compiling, which is no part of thinking."""
        if math.isnan(self._started):
            self._started = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.nodes or self.elapsed >= self.seconds

    def show_progress(self) -> None:
        elapsed = self.elapsed
        if elapsed < _QUIET_SECONDS or elapsed < self._shown + 0.5:
            return
        if progress.wants_progress():
            self._shown = elapsed
            line = f"Searching{self.stage}: {self.spent:,} nodes in {elapsed:.0f} s"
            print(f"\r{line:70}", end="", file=progress.stream())

    def __enter__(self) -> "Budget":
        return self

    def __exit__(self, *_: object) -> None:
        if not math.isnan(self._shown):
            print(f"\r{'':70}\r", end="", file=progress.stream())


def plies_in(turns: int) -> int:
    """The depth of a simultaneous game that is played in turns."""
    return TO_THE_END if turns == TO_THE_END else min(2 * turns, MAX_DEPTH)
