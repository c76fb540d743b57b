"""Play a game at random and report what a search would trip over."""

import copy
import math
import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from gametheory._runtime.kernel import is_ours
from gametheory.core.candidates import own_position
from gametheory.core.checks import BOUND_RULE, Facts, checked_number, comparable, facts_of, information_of
from gametheory.core.compiled import is_compiled
from gametheory.core.guard import Trial
from gametheory.core.positions import as_position, check_methods
from gametheory.core.probe import random_line
from gametheory.core.protocols import (
    Move,
    Position,
    UsersPosition,
    after_moves,
    chances_of,
    has_method,
    has_usable_key,
    is_over,
    is_simultaneous,
    key_of,
    moves_by_mover,
    offers,
    reward_of,
    takes_turns,
    throws_dice,
    unordered_moves_of,
    value_key_of,
)
from gametheory.core.turns import InTurns, unwrapped
from gametheory.errors import GameError, whole_number
from gametheory.matrix.types import index_of
from gametheory.search.alphabeta.search import alphabeta
from gametheory.search.budget import MAX_DEPTH


@dataclass(frozen=True, repr=False)
class Report:
    """True if no `problems` were found in the `positions` that were looked at."""

    problems: list[str]
    positions: int

    def __bool__(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        return "\n".join(self.problems) or f"No problems in {self.positions:,} positions."


def check_game(state: UsersPosition, games: int = 20, *, seed: int = 0) -> Report:
    """Play random games, and report the first place where each rule is broken.

    Searches check the cheap rules themselves. This checks them all, and says after which moves.

    Args:
        state: The position to start from.
        games: How many games to play.
        seed: For the random moves.

    Returns:
        A report, which is true if there are no `problems`.

    Example:
        >>> import gametheory as gt
        >>> gt.check_game(gt.games.goofspiel(4))
        No problems in 100 positions.
    """
    checker, problems = _Checker(seed), dict[str, str]()
    for _ in range(whole_number("games", games, 1)):
        history: list[Move] = []
        try:
            checker.play(_start(copy.deepcopy(state)), history)
        except Exception as error:
            problem = str(error) if isinstance(error, GameError) else f"{_culprit(error)}() failed: {error!r}"
            where = f"After the moves {history[-12:]}" if history else "At the start"
            problems.setdefault(problem.partition(":")[0], f"{where}, {problem}.")
            if len(history) >= MAX_DEPTH:  # another endless game would take as long, and show no more
                break
    if not problems and is_compiled(unwrapped(state)) and not (offers(state, "information") or throws_dice(state)):
        return Report(list(_compiled_problems(state)), checker.positions)
    return Report(list(problems.values()), checker.positions)


def _start(state: UsersPosition) -> Position:
    """Checking plays no strategy, so it may see what is hidden."""
    if isinstance(state, type) or not has_method(state, "information"):
        return as_position(state)
    check_methods(state)
    return state


def _checked_move(position: Position, moves: Sequence[Move], draw: random.Random) -> Position:
    """What searches check of their first moves, for any move."""
    if is_ours(type(own_position(position))):
        return after_moves(position, moves, draw)
    return Trial(position, may_hide=True).tried(moves, draw)


def _culprit(error: Exception) -> str:
    """The name of the user's function that this package called, and that led to `error`."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals.get("__name__", "").startswith("gametheory."):
        trace = trace.tb_next
    return trace.tb_frame.f_code.co_name if trace else "a call to the game"


class _Checker:
    def __init__(self, seed: int) -> None:
        self.positions, self._random, self._seen = 0, random.Random(seed), dict[Hashable, object]()
        self._canonical: dict[Hashable, Facts] = {}

    def play(self, position: Position, history: list[Move]) -> None:
        """Check one random game. `history` is filled with its moves."""
        bound = checked_number("bound", position.bound()) if offers(position, "bound") else math.inf
        rewards = []
        self._check(position, bound)
        for step in random_line(position, self._random, MAX_DEPTH, _checked_move):
            if step.moves:
                rewards.append(checked_number("reward", reward_of(step.position, step.moves)))
            history.append(step.moves[0] if len(step.moves) == 1 else step.moves or "chance")
            self._check(position := step.after, bound)
        if not is_over(position):
            raise GameError(f"the game had not ended: moves() must come back empty within {MAX_DEPTH:,} moves")
        if abs(total := sum(rewards) + position.score()) > bound:
            raise GameError(f"{BOUND_RULE}: with its rewards, this game is worth {total:g}")

    def _check(self, position: Position, bound: float) -> None:
        self.positions += 1
        answers = _answers(position)
        if answers != _answers(position):
            raise GameError("the position gave two different answers: its methods must not be random or change it")
        key = key_of(position)
        if has_usable_key(key) and self._seen.setdefault(key, answers) != answers:
            raise GameError(f"two different positions are equal or share a key(): {self._seen[key]} and {answers}")
        self._check_canonical_key(position)
        if chances_of(position):
            return
        if takes_turns(position) and has_method(position, "unordered_moves"):
            _check_unordered(unordered_moves_of(position), position.moves())
        sides, score = moves_by_mover(position), position.score()
        for moves in sides:
            if _has_repeats(moves) or (len(moves) > 1 and any(move is None for move in moves)):
                raise GameError(f"moves() must list each move once, and None is not a move: it returned {moves}")
        for player, moves in enumerate(sides, 1):
            if len(moves):
                information_of(position, *([player] if len(sides) == 2 else []))
        if abs(score) > bound or (abs(score) == bound and all(map(len, sides))):
            raise GameError(f"{BOUND_RULE}: the score is {score}")

    def _check_canonical_key(self, position: Position) -> None:
        if not has_method(position, "canonical_key"):
            return
        key, facts = value_key_of(position, to_the_end=True), facts_of(position)
        facts = facts._replace(probabilities=sorted(facts.probabilities))
        if not has_usable_key(key):
            raise GameError(f"canonical_key() must return a value that can key a dict: it returned {key!r:.200}")
        if (other := self._canonical.setdefault(key, facts)) != facts:
            raise GameError(f"two different games share a canonical_key(): {other} and {facts}")


def _check_unordered(unordered: Sequence[Move], moves: Sequence[Move]) -> None:
    if len(unordered) != len(moves) or any(index_of(unordered, move) is None for move in moves):
        raise GameError(f"unordered_moves() must list the same moves as moves(): it gave {unordered}, not {moves}")


def _answers(position: Position) -> object:
    """All that a search can learn from `position`, in a form that can be compared."""
    facts, score = facts_of(position), checked_number("score", position.score())
    if math.isinf(score):
        raise GameError(f"score() must always return a finite number: it returned {score}")
    sides = [] if facts.probabilities else moves_by_mover(position)
    return facts.player, facts.probabilities, [*map(comparable, sides)], score


def _has_repeats(moves: Sequence[Move]) -> bool:
    try:
        return len(set(moves)) < len(moves)
    except TypeError:
        return any(index_of(moves[:k], move) is not None for k, move in enumerate(moves))


def _compiled_problems(state: UsersPosition) -> Iterator[str]:
    position = InTurns(state, 1) if is_simultaneous(state) else state
    try:
        plain = alphabeta(position, nodes=5000, tree=True)
        fast = alphabeta(position, plain.depth)
    except (GameError, IndexError, ZeroDivisionError) as error:
        yield str(error)
    else:
        if not math.isclose(fast.value, plain.value, abs_tol=1e-9):
            yield (
                f"At depth {plain.depth}, the value is {fast.value} compiled but {plain.value} in plain Python: "
                "does an integer overflow 64 bits, or does key() leave something out?"
            )
