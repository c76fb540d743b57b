"""What a search checks of a user's game before and after it runs. `check_game` goes deeper.

It plays two short random lines, and then plays them again. A position must give the same answers afterwards, and a
move the same result. A cache changes no answer, is filled only once, and is a dict or a new field, so it passes.
"""

import contextlib
import functools
import io
import math
import pickle
import random
import traceback
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from gametheory._runtime.kernel import is_ours
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.checks import (
    ASKS_FOR_ORDER,
    BOUND_RULE,
    Facts,
    bound_of,
    check_is_new,
    check_order,
    checked_chances,
    facts_of,
    is_number,
    not_new,
    refuse_to_peek,
)
from gametheory.core.compile_errors import check_fits
from gametheory.core.compiled import is_compiled
from gametheory.core.evaluators import EachPosition
from gametheory.core.probe import Step, random_line
from gametheory.core.protocols import (
    DICE_ADVICE,
    OWN_DICE,
    Move,
    Position,
    UsersPosition,
    after_moves,
    chances_of,
    has_method,
    has_usable_key,
    is_script,
    key_of,
    moves_by_mover,
    offers,
    reward_of,
    takes_turns,
    throws_dice,
)
from gametheory.core.rng import GENERATOR_CLASSES, Generator, generators_among, have_same_states, seeded, without_dice
from gametheory.core.turns import unwrapped
from gametheory.errors import GameError

if TYPE_CHECKING:
    from typing_extensions import Buffer

Result = TypeVar("Result")

_TURNS_TRIED = 8, 2  # in each line
_LINES_TO_BLAME, _TURNS_TO_BLAME = 8, 16
_ASKS_FOR_NOISE = 30
_MOST_BYTES = 2**17


def exactly(
    solve: Callable[[], Result], position: Position, turns: int, *, may_hide: bool = False, may_shuffle: bool = False
) -> Result:
    """`solve()`, an exact method that looks so many `turns` ahead of `position`, unless the game breaks a rule."""
    game = unwrapped(position)
    if throws_dice(game) and _turns_played(game, turns):
        raise GameError(OWN_DICE)
    return guarded(solve, game, turns, may_hide=may_hide, may_shuffle=may_shuffle)


def guarded(
    solve: Callable[[], Result], position: Position, turns: int, *, may_hide: bool = False, may_shuffle: bool = False
) -> Result:
    """As `exactly`, for a method that hands a generator to a game which asks for one."""
    game = unwrapped(position)
    if is_ours(type(own_position(game))):
        return solve()
    if not (turns := _turns_played(game, turns)):
        with left_unchanged(game, 1):
            return solve()

    def attempt() -> Result:
        with (trial := Trial(game, may_hide=may_hide)).watching(turns):
            if not may_shuffle:
                trial.check_orders()
            return solve()

    # An import or another thread may have drawn too, but is unlikely to do so twice.
    for _ in range(2):
        result, refusal = _watched(attempt, game)
        if not refusal or _draws_harmlessly(game, turns):
            return result
    assert refusal
    raise refusal


def check_rules(position: Position, turns: int) -> None:
    """Only the checks that `exactly` makes on entry, for a method that throws dice of its own."""
    guarded(lambda: None, position, turns)


def left_unchanged(position: UsersPosition, turns: int = _TURNS_TRIED[0]) -> contextlib.AbstractContextManager[None]:
    """For a method in which the game may throw dice: it refuses only moves that change the position."""
    game = unwrapped(position)
    if is_ours(type(own_position(game))):
        return contextlib.nullcontext()
    return Trial(game, may_throw_dice=True).watching(turns)


def _turns_played(position: Position, turns: int) -> int:
    """The last turn is the evaluator's, which may do as it likes with dice."""
    evaluate = Candidates.of(position).evaluate
    return turns if evaluate is None or isinstance(evaluate, EachPosition | Batched) else max(0, turns - 1)


class _Answers(NamedTuple):
    """The `estimate` is the score of any position, which is allowed to be noisy until the game is over."""

    facts: Facts
    key: object
    estimate: object


class Trial:
    """Random lines of play from `start`, and what each position along them answered before it was moved from."""

    def __init__(self, start: Position, *, may_throw_dice: bool = False, may_hide: bool = False) -> None:
        self._start, self._may_throw_dice, self._may_hide = start, may_throw_dice, may_hide
        self._root, self._seed = own_position(start), 0
        self._lists_moves = Candidates.of(start).moves is None and has_method(self._root, "moves")
        self._asked: list[tuple[UsersPosition, _Answers]] = []
        self._moves: list[tuple[UsersPosition, Sequence[Move], UsersPosition, _Answers]] = []
        self._at_first = self._pickled(self._root)

    @contextlib.contextmanager
    def watching(self, turns: int) -> Iterator[None]:
        """A changed position is the likeliest cause of any other error, so it is reported first."""
        try:
            # The compiler explains these errors better.
            with contextlib.suppress(*(AttributeError, NameError) if is_compiled(self._root) else ()):
                self._play(turns)
                self._repeat()
            yield
        except Exception as error:
            self._ask_again()
            self._check_estimates(error)
            raise
        self._ask_again()

    def tried(self, moves: Sequence[Move], draw: random.Random) -> Position:
        """The position after one turn of these `moves`, if they keep the rules."""
        self._ask(self._root, math.inf)
        with without_dice(_shared_generators(self._start)):
            after = self._move(self._start, moves, draw)
        self._add(Step(self._start, (), tuple(moves), after), math.inf)
        self._repeat()
        return after

    def check_orders(self) -> None:
        """Candidates are listed only once at each position, so they may come in any order."""
        if self._start is self._root and self._lists_moves:
            for position, _ in self._asked:
                check_order(position, ASKS_FOR_ORDER if position is self._root else 1)

    def _check_estimates(self, error: Exception) -> None:
        """Only a search that stops before the end needs them, so they are blamed once our own arithmetic has failed."""
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if isinstance(error, TypeError) and frame.f_globals.get("__name__", "").startswith("gametheory.search"):
            for position, _ in self._asked[1:]:
                if has_method(position, "score") and not is_number(score := position.score()):
                    raise GameError(
                        f"score() must return one number, player 1's payoff: it returned {score!r:.100}. "
                        "An unfinished position needs one too, so return 0 if you have no estimate"
                    ) from None

    def _play(self, most_turns: int) -> None:
        draw, bound = random.Random(0), bound_of(self._start)
        self._ask(self._root, bound)
        has_moves = self._lists_moves or self._start is not self._root
        can_move = has_method(self._root, "step") or has_method(self._root, "play")
        # A search of one turn costs no more than a second line would.
        for turns in _TURNS_TRIED[:most_turns] if has_moves and can_move else ():
            for step in random_line(self._start, draw, min(turns, most_turns), self._move):
                if self._has_script(step.moves):
                    break
                self._add(step, bound)
        # Alpha-beta stops at the first move that reaches the bound, and would never see a later one pass it.
        if bound < math.inf and most_turns and takes_turns(self._start) and not chances_of(self._start):
            for move in self._start.moves():
                _check_result(facts_of(after_moves(self._start, (move,), draw)), bound)

    def _has_script(self, moves: Sequence[Move]) -> bool:
        """Only a playout can play one."""
        return self._may_throw_dice and any(map(is_script, moves))

    def _move(self, position: Position, moves: Sequence[Move], draw: random.Random) -> Position:
        """A write to a shared board may show in no answer until the game ends, and a repeat of it adds nothing."""
        if self._has_script(moves):
            return position
        boards = _boards(own_position(position)) if self._at_first else []
        before = _copied(boards)
        if not self._moves and throws_dice(position):
            self._seed = draw.getrandbits(32)
        after = after_moves(position, moves, self._dice(position, len(self._moves)))
        own_position(after)  # over candidates, the move is made only now
        if _copied(boards) != before:
            raise not_new(self._root)
        if not (self._may_throw_dice or throws_dice(position)):
            _refuse_copied_dice(own_position(position), moves, own_position(after))
        return after

    def _dice(self, position: Position, number: int) -> random.Random | None:
        """The same for a move and for its repeat."""
        return random.Random(self._seed + number) if throws_dice(position) else None

    def _add(self, step: Step, bound: float) -> None:
        before, after = own_position(step.position), own_position(step.after)
        if step.moves:
            check_is_new(before, after)
        answers = self._ask(after, bound)
        if step.moves:
            self._moves.append((before, step.moves, after, answers))

    def _ask(self, position: UsersPosition, bound: float) -> _Answers:
        if not self._may_hide:
            refuse_to_peek(position)
        if is_compiled(position):
            check_fits(position)
        answers = self._answers(position)
        _check_result(answers.facts, bound)
        self._asked.append((position, answers))
        return answers

    def _answers(self, position: UsersPosition) -> _Answers:
        if self._lists_moves:
            facts = facts_of(position)
        else:
            facts = Facts([chance for chance, _ in checked_chances(position)], [], 0, None)
        # Only a key of the game's own: the position itself may hold fields that compare by identity.
        key = key_of(position) if offers(position, "key") else None
        return _Answers(facts, key if has_usable_key(key) else None, _estimate(position))

    def _repeat(self) -> None:
        """Make every move again."""
        before = self._ask_again()
        repeats = [after_moves(start, moves, self._dice(start, k)) for k, (start, moves, *_) in enumerate(self._moves)]
        if repeats and self._pickled(self._root) != before:
            raise not_new(self._root)
        for again, (_, moves, after, answers) in zip(repeats, self._moves, strict=True):
            if not self._may_throw_dice and self._differs(again, answers, after):
                raise GameError(
                    f"{'step' if len(moves) == 2 else 'play'}() gave two different results: it must return a new "
                    f"position, the same one each time. {DICE_ADVICE}"
                )

    def _ask_again(self) -> bytes | None:
        """Refuse a change to any answer, and return what the start now holds."""
        if (held := self._pickled(self._root)) is not None and held == self._at_first:
            return held
        try:
            has_changed = any(self._differs(position, answers) for position, answers in self._asked)
        except Exception:  # it answered before
            has_changed = True
        if has_changed:
            raise not_new(self._root)
        return self._pickled(self._root)

    def _differs(self, position: UsersPosition, earlier: _Answers, twin: UsersPosition = None) -> bool:
        """A new estimate is only noise if it varies again, or if the `twin` that gave the old one holds the same."""
        now = self._answers(position)
        if (now.facts, now.key) != (earlier.facts, earlier.key):
            return True
        if now.estimate == earlier.estimate:
            return False
        if twin is not None and (held := self._pickled(twin)) and held == self._pickled(position):
            return False
        return all(_estimate(position) == now.estimate for _ in range(_ASKS_FOR_NOISE))

    def _pickled(self, position: UsersPosition) -> bytes | None:
        """What the position holds, only to be compared, or None if that is too much or cannot be pickled."""
        file = _SmallFile()
        try:
            _DataPickler(file, GENERATOR_CLASSES if self._may_throw_dice else ()).dump(position)
        except Exception:  # an object may refuse in any way
            return None
        return file.getvalue()


class _SmallFile(io.BytesIO):
    def write(self, data: "Buffer") -> int:
        if self.tell() + memoryview(data).nbytes > _MOST_BYTES:
            raise OverflowError
        return super().write(data)


class _DataPickler(pickle.Pickler):
    """Leaves out classes and functions, which need not be importable, and things of the `skipped` classes."""

    def __init__(self, file: io.BytesIO, skipped: tuple[type, ...]) -> None:
        super().__init__(file, protocol=5)
        self._skipped = ModuleType, *skipped

    def reducer_override(self, thing: object) -> tuple[type, tuple[()]]:
        is_skipped = thing is not tuple and (callable(thing) or isinstance(thing, self._skipped))
        return (tuple, ()) if is_skipped else NotImplemented


def _fields(position: UsersPosition) -> list[object]:
    names = getattr(position, "_fields", None) or getattr(position, "__dict__", getattr(position, "__slots__", ()))
    return [getattr(position, name, None) for name in names]


def _boards(position: UsersPosition) -> list[object]:
    """The lists, sets and arrays in its fields."""
    return [field for field in _fields(position) if isinstance(field, (list, set, bytearray, np.ndarray))]


def _shared_generators(game: Position) -> list[Generator]:
    """Those of its class and its module, such as a notebook's `rng`, from which a rare draw shows in no repeat."""
    kind = type(own_position(game))
    module = getattr(getattr(kind, "step", None) or getattr(kind, "play", None), "__globals__", {})
    return generators_among([*vars(kind).values(), *module.values()])


def _refuse_copied_dice(before: UsersPosition, moves: Sequence[Move], after: UsersPosition) -> None:
    """A generator that is copied with its position gives every repeat the same draw, which a search would foresee."""
    held = generators_among(_fields(before))
    if not held or have_same_states(held, passed_on := generators_among(_fields(after))):
        return
    # A copy follows the state of its original. A generator that is made anew does not.
    repeated = generators_among(_fields(after_moves(before, moves)))
    with seeded(0, held):
        reseeded = generators_among(_fields(after_moves(before, moves)))
        follows = have_same_states(passed_on, repeated) and not have_same_states(passed_on, reseeded)
    if follows:
        raise GameError(f"a move drew random numbers from a generator that the position holds. {DICE_ADVICE}")


def _copied(board: object) -> object:
    if isinstance(board, list):
        return [*map(_copied, board)]
    if isinstance(board, np.ndarray | bytearray):
        return np.asarray(board).tobytes()
    return frozenset(board) if isinstance(board, set) else board


def _estimate(position: UsersPosition) -> object:
    """A game that is searched to its end need not have one."""
    try:
        return repr(float(position.score()))
    except Exception:
        return None


def _check_result(facts: Facts, bound: float) -> None:
    if facts.result is not None and abs(facts.result) > bound:
        raise GameError(f"{BOUND_RULE}: a game ends with the score {facts.result:g}")


def _watched(call: Callable[[], Result], game: Position) -> tuple[Result, GameError | None]:
    """`call()`, and the refusal if it drew from the global generators, or from those that `game` shares."""
    with contextlib.ExitStack() as watch:
        watch.enter_context(without_dice(_shared_generators(game)))
        result = call()
        try:
            watch.close()
        except GameError as refusal:
            return result, refusal
    return result, None


def _draws_harmlessly(start: Position, turns: int) -> bool:
    """Whether random play shows that the order of the moves, the candidates or the estimates draw, and no rule does."""
    draw, candidates = random.Random(1), Candidates.of(start)
    steps = [step for _ in range(_LINES_TO_BLAME) for step in random_line(start, draw, min(turns, _TURNS_TO_BLAME))]
    lists_moves = candidates.moves is None
    positions = [own_position(start), *(own_position(step.after) for step in steps)]
    ends = [position for position in positions if lists_moves and facts_of(position).result is not None]
    with without_dice(_shared_generators(start)):
        for step in steps:
            chances_of(before := own_position(step.position))
            if step.moves:
                after_moves(before, step.moves, draw)
                reward_of(before, step.moves)
        for end in ends:
            end.score()

    def consider(position: UsersPosition) -> None:
        _estimate(position)
        if chances_of(position):
            return
        sides = moves_by_mover(position) if lists_moves else [candidates.moves_at(position, side) for side in (1, 2)]
        if isinstance(candidates.evaluate, Batched):
            candidates.evaluate.values([position])
        elif candidates.evaluate and len(sides[0]):
            candidates.payoffs(position, *sides)

    return any(_watched(functools.partial(consider, position), start)[1] for position in positions)
