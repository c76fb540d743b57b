"""Run a search kernel on a game: compiled if the game is, within limits, and open to Ctrl-C.

Every kernel is a generator that pauses when its count of nodes reaches `control[0]`. Between pauses
Python holds the clock, shows progress and takes interrupts. `control[0] = STOP` makes it return.
"""

import math
import numbers
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import interpreted, is_ours, uninterrupted
from gametheory._runtime.snapshots import Snapshot, snapshot_for
from gametheory.core.candidates import Candidates
from gametheory.core.checks import BOUND_RULE, CHANCES_RULE, bound_of, check_is_new
from gametheory.core.compile_errors import explain_failure
from gametheory.core.compiled import is_compiled
from gametheory.core.guard import check_rules as check_rules
from gametheory.core.protocols import Position, has_usable_key, key_of, offers
from gametheory.core.turns import AtOnce, InTurns, PlainInTurns, unwrapped
from gametheory.errors import GameError, LimitError
from gametheory.search.budget import MAX_DEPTH, Budget
from gametheory.search.tables import DictTable, Table, hash_table

DEFAULT_MEMORY = 1024  # megabytes

STOP = -1
# A report's status. From ASKING up, the kernel wants something done before it goes on.
PAUSED, DONE, TOO_DEEP, NOT_A_NUMBER, NOT_A_PLAYER, BAD_CHANCES, PAST_BOUND, ASKING = range(8)

_BROKEN_RULES = {
    NOT_A_NUMBER: "score() or reward() gave NaN, or an infinity in a matrix game",
    NOT_A_PLAYER: "player() must return 1 or 2",
    BAD_CHANCES: CHANCES_RULE,
    PAST_BOUND: BOUND_RULE,
}
_SECONDS_A_SLICE = 0.001
_LONGEST_SLICE = 8192
_BUILT_IN_SLICE = 256  # our own compiled games are known to be quick, so they need not start with short slices
_COMPILED_ENTRY_BYTES, _PLAIN_ENTRY_BYTES = 32, 300

Control: TypeAlias = list[int] | NDArray[np.int64]
MoveCheck: TypeAlias = Callable[[object, object], None] | None
"""Called with a position and its child, if the child is the same object or of another class. None when compiled."""


class Features(NamedTuple):
    """Which of the optional methods a kernel should call.

    At the depth limit, `open_leaves` lets it ask for chances, unless an evaluator has scored the whole turn.
    `leaf_moves` lets it ask whether the game is over, unless that would run a caller's move generator.
    """

    rewards: bool
    chance: bool
    keys: bool
    open_leaves: bool
    leaf_moves: bool


class Report(Protocol):
    """What every kernel's report has."""

    @property
    def status(self) -> int: ...
    @property
    def nodes(self) -> int: ...


Reported = TypeVar("Reported", bound=Report)


class EndlessError(LimitError):
    """A line of play did not end, as happens in a game with loops."""


class OutOfBudgetError(Exception):
    """The limit on time or nodes has been reached."""


class Runner:
    """How kernels reach one game. It holds their transposition table, with `room` for about so many positions."""

    def __init__(
        self, position: Position, table: bool = True, memory: float = DEFAULT_MEMORY, plain: bool = False
    ) -> None:
        game = unwrapped(position)
        self._game: Position = game
        self.is_compiled: bool = is_compiled(game) and not plain
        self._snapshot: Snapshot | None = None
        if self.is_compiled and not is_ours(type(game)):
            self._snapshot = snapshot_for(game)
        # Inside an `AtOnce`, a kernel cannot see a user's game change to a class with more methods.
        unseen = isinstance(position, AtOnce) and not self.is_compiled and not is_ours(type(game))
        candidates = Candidates.of(game)
        self.features: Features = Features(
            rewards=unseen or offers(game, "reward"),
            chance=unseen or offers(game, "chances"),
            keys=bool(table) and (self.is_compiled or has_usable_key(key_of(game))),
            open_leaves=candidates.evaluate is None,
            leaf_moves=candidates.evaluate is None and candidates.moves is None,
        )
        self.bound: float = bound_of(game)
        memory = checked_memory(memory)
        megabytes = memory if table else 0
        self.table: Table = hash_table(megabytes) if self.is_compiled else DictTable(megabytes)
        entry_bytes = _COMPILED_ENTRY_BYTES if self.is_compiled else _PLAIN_ENTRY_BYTES
        self.room: int = int(memory * 2**20 / entry_bytes) if self.features.keys else 0

    def run(
        self,
        search: Callable[..., Iterator[Reported]],
        position: Position,
        arguments: tuple[object, ...],
        budget: Budget,
        *,
        must_finish: bool = False,
        any_time: bool = False,
        answer: Callable[[Reported], None] | None = None,
    ) -> Reported:
        """The kernel's last report. `answer` deals with what it asks for along the way.

        When the budget is spent it raises OutOfBudgetError, unless the kernel `must_finish` or can stop at `any_time`.
        """
        control: Control = np.zeros(1, np.int64) if self.is_compiled else [0]
        walk = self._begin(search, position, control, arguments)
        budget.start()
        if self.is_compiled and self._snapshot is None:
            budget.slice = max(budget.slice, _BUILT_IN_SLICE)
        nodes, resumable = 0, True
        try:
            while True:
                if control[0] <= nodes:
                    allowance = budget.slice if must_finish else min(budget.slice, budget.nodes - budget.spent)
                    allowance = min(allowance, budget.checkpoint - budget.spent)
                    control[0], began = nodes + max(1, int(allowance)), time.perf_counter()
                try:
                    report = uninterrupted(next, walk) if self.is_compiled else next(walk)
                except Exception:
                    resumable = False
                    raise
                budget.spent, nodes = budget.spent + report.nodes - nodes, report.nodes
                if report.status == DONE:
                    return report
                if budget.spent >= budget.checkpoint:
                    budget.checkpoint = math.inf
                    budget.at_checkpoint()
                if report.status >= ASKING and answer is not None:
                    asked = time.perf_counter()
                    answer(report)
                    began += time.perf_counter() - asked
                elif report.status != PAUSED:
                    raise fault_error(report.status)
                else:
                    _pace(budget, time.perf_counter() - began)
                if not must_finish and budget.is_spent:
                    if any_time:
                        return report
                    raise OutOfBudgetError
        finally:
            if resumable:
                # A compiled generator frees its memory only by running to its end.
                control[0] = STOP
                next(walk, None)

    def _begin(
        self,
        search: Callable[..., Iterator[Reported]],
        position: Position,
        control: Control,
        arguments: tuple[object, ...],
    ) -> Iterator[Reported]:
        """Call the kernel, compiling it first if need be."""
        if not self.is_compiled:
            features = self.features
            if type(unwrapped(position)) is not type(self._game):
                features = features._replace(rewards=True, chance=True)
            if type(position) is InTurns:
                position = PlainInTurns(*position)
            return interpreted(search)(position, features, self.table, control, check_is_new, *arguments)
        if self._snapshot is None:
            return search(position, self.features, self.table, control, None, *arguments)
        try:
            return search(self._snapshot.copy_of(position), self.features, self.table, control, None, *arguments)
        except Exception as error:  # the compiler raises errors of many kinds
            raise explain_failure(self._game, error, self._snapshot.files) from None


def checked_memory(memory: float) -> float:
    if not (isinstance(memory, (int, numbers.Real)) and 0 < memory <= 2**20):
        raise GameError(f"memory is in megabytes, above 0 and at most {2**20:,}, not {memory!r}")
    return memory


def _pace(budget: Budget, seconds: float) -> None:
    """Size the next slice so that pauses come about every millisecond."""
    if seconds < _SECONDS_A_SLICE / 2:
        budget.slice = min(2 * budget.slice, _LONGEST_SLICE)
    else:
        budget.slice = max(1, budget.slice * 3 // 4)
    budget.show_progress()


def fault_error(status: int) -> GameError:
    if status == TOO_DEEP:
        return EndlessError(
            f"a line of play went on for over {MAX_DEPTH:,} moves. If positions can recur, gt.solve_markov solves "
            "the game; otherwise give the search a depth"
        )
    return GameError(f"{_BROKEN_RULES[status]}; gt.check_game will show where")
