"""Run a search kernel on a game: compiled if the game is, within limits, and open to Ctrl-C.

Every search is a generator that pauses when its count of nodes reaches `control[0]`. Between pauses
Python holds the clock, shows progress and takes interrupts. `control[0] = STOP` makes it return.
"""

import contextlib
import copy
import math
import numbers
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
import numpy as np

from gametheory.core.protocols import has_usable_key, key_of, rules_of
from gametheory.display import wants_progress
from gametheory.errors import GameError, LimitError, whole_number
from gametheory.jit.kernel import interpreted
from gametheory.jit.signals import uninterrupted
from gametheory.search.tables import DictTable, HashTable, hash_table

MAX_DEPTH = 10_000
TO_THE_END = MAX_DEPTH + 1  # a depth that is never counted down
DEFAULT_MEMORY = 1024  # megabytes

STOP = -1
# What a search says when it yields. It is first in the report, and the count of nodes is second.
PAUSED, DONE, TOO_DEEP, NOT_A_NUMBER, NOT_A_PLAYER, ASKING = range(6)

_SECONDS_A_SLICE = 0.001
_QUIET_SECONDS = 2.0
_STRIDE = 2  # on the way to a fixed depth, the passes only order the moves


class Features(NamedTuple):
    """Which of the optional methods a search should call."""

    rewards: bool
    chance: bool
    keys: bool


class OutOfBudgetError(Exception):
    """The limit on time or nodes has been reached."""

    def __init__(self, last_report: Any) -> None:
        self.last_report = last_report


class Budget:
    """The limits of one search, what it has spent, and its progress line."""

    def __init__(self, depth: int | None = None, nodes: int | None = None, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, numbers.Real) and seconds > 0):
            raise GameError(f"seconds must be a number above 0, not {seconds!r}")
        self.depth = TO_THE_END if depth is None else whole_number("depth", depth, 0, MAX_DEPTH)
        self.nodes = math.inf if nodes is None else whole_number("nodes", nodes, 1)
        self.seconds = math.inf if seconds is None else seconds
        self.is_open_ended = nodes is not None or seconds is not None
        self.spent, self.stage, self.slice = 0, "", 16
        self._started = self._shown = math.nan

    def depths(self, deepen: bool = False) -> range:
        """The depths to search in turn."""
        if self.is_open_ended:
            return range(min(1, self.depth), min(self.depth, MAX_DEPTH) + 1)
        if deepen and 0 < self.depth != TO_THE_END:
            return range(1 + (self.depth - 1) % _STRIDE, self.depth + 1, _STRIDE)
        return range(self.depth, self.depth + 1)

    def within(self, nodes: int | None) -> "Budget":
        """A budget for a side search, on the same clock."""
        inner = copy.copy(self)
        inner.spent, inner.nodes = 0, min(nodes or math.inf, self.nodes - self.spent)
        return inner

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
        if wants_progress():
            self._shown = elapsed
            print(f"\r{f'Searching{self.stage}: {self.spent:,} nodes in {elapsed:.0f} s':70}", end="", file=sys.stderr)

    def __enter__(self) -> "Budget":
        return self

    def __exit__(self, *_: object) -> None:
        if not math.isnan(self._shown):
            print(f"\r{'':70}\r", end="", file=sys.stderr)


class Runner:
    """How searches reach one game."""

    def __init__(self, position: Any, table: bool = True, memory: float = DEFAULT_MEMORY, plain: bool = False) -> None:
        if not (isinstance(memory, numbers.Real) and 0 < memory <= 2**20):
            raise GameError(f"memory is in megabytes, above 0 and at most {2**20:,}, not {memory!r}")
        rules = rules_of(position)
        self.is_compiled: bool = getattr(rules, "is_compiled", False) and not plain
        keys = bool(table) and (self.is_compiled or has_usable_key(key_of(rules)))
        self.features: Features = Features(hasattr(rules, "reward"), hasattr(rules, "chances"), keys)
        self.bound: float = float(rules.bound()) if hasattr(rules, "bound") else math.inf
        megabytes = memory if table else 0
        self.table: HashTable | DictTable = hash_table(megabytes) if self.is_compiled else DictTable(megabytes)

    def run(
        self,
        search: Callable[..., Iterator[Any]],
        position: Any,
        arguments: tuple[Any, ...],
        budget: Budget,
        *,
        must_finish: bool = False,
        answer: Callable[[Any], None] | None = None,
    ) -> Any:
        """The search's last report. `answer` deals with what it asks for along the way."""
        control: Any = np.zeros(1, np.int64) if self.is_compiled else [0]
        try:
            walk = (search if self.is_compiled else interpreted(search))(
                position, self.features, self.table, control, *arguments
            )
        except numba.core.errors.NumbaError as error:
            raise GameError(_why_not_compiled(position, error)) from None
        budget.start()
        nodes = 0
        try:
            while True:
                if control[0] <= nodes:
                    allowance = budget.slice if must_finish else min(budget.slice, budget.nodes - budget.spent)
                    control[0], began = nodes + max(1, allowance), time.perf_counter()
                report = uninterrupted(next, walk) if self.is_compiled else next(walk)
                budget.spent, nodes = budget.spent + report[1] - nodes, report[1]
                if report[0] == DONE:
                    return report
                if report[0] >= ASKING and answer is not None:
                    asked = time.perf_counter()
                    answer(report)
                    began += time.perf_counter() - asked
                elif report[0] != PAUSED:
                    raise _fault(report[0])
                else:
                    quick = time.perf_counter() - began < _SECONDS_A_SLICE / 2
                    budget.slice = min(2 * budget.slice, 8192) if quick else max(1, budget.slice * 3 // 4)
                    budget.show_progress()
                if not must_finish and budget.is_spent:
                    raise OutOfBudgetError(report)
        finally:
            # A compiled generator frees its memory only by running to its end.
            control[0] = STOP
            with contextlib.suppress(StopIteration):
                next(walk)


def _fault(status: int) -> GameError:
    if status == TOO_DEEP:
        return LimitError(f"a line of play went on for over {MAX_DEPTH:,} moves; give the search a depth")
    cause = (
        "score() or reward() gave NaN, or an infinity in a matrix game"
        if status == NOT_A_NUMBER
        else "player() must return 1 or 2"
    )
    return GameError(f"{cause}; gt.check_game will show where")


def _why_not_compiled(position: Any, error: Exception) -> str:
    """The innermost of Numba's nested complaints, which is the one about the user's code."""
    detail = str(error).rpartition("Failed in nopython mode pipeline")[2].partition("During:")[0]
    lines = [line.strip() for line in detail.splitlines()[1:] if line.strip()]
    name = type(rules_of(position)).__qualname__
    return f"{name} cannot be compiled; without @gt.compiled it runs as plain Python.\n" + "\n".join(lines[:8])
