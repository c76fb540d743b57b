"""Play a game at random and report what a search would trip over."""

import contextlib
import copy
import math
import numbers
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gametheory.core.protocols import (
    as_position,
    chances_of,
    has_usable_key,
    is_simultaneous,
    key_of,
    reward_of,
    rules_of,
)
from gametheory.core.turns import InTurns
from gametheory.errors import GameError, whole_number
from gametheory.search.running import MAX_DEPTH
from gametheory.search.turn_taking import alphabeta


@dataclass(frozen=True, repr=False)
class Report:
    """True if no `problems` were found in the `positions` that were looked at."""

    problems: list[str]
    positions: int

    def __bool__(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        return "\n".join(self.problems) or f"No problems in {self.positions:,} positions."


def check_game(state: Any, games: int = 20, *, seed: int = 0) -> Report:
    """Play `games` random games from `state`, and report the first place where each rule is broken."""
    draw, problems, count = random.Random(seed), dict[str, str](), 0
    seen: dict[Any, Any] = {}
    for _ in range(whole_number("games", games, 1)):
        history: list[Any] = []
        try:
            position = as_position(copy.deepcopy(state))
            while position is not None:
                count += 1
                position = _advance(position, history, seen, draw)
        except GameError as error:
            where = f"After the moves {history[-12:]}" if history else "At the start"
            problems.setdefault(str(error).partition(":")[0], f"{where}, {error}.")
    if not problems and getattr(rules_of(state), "is_compiled", False):
        problems = {problem: problem for problem in _compiled_problems(state)}
    return Report(list(problems.values()), count)


def _advance(position: Any, history: list[Any], seen: dict[Any, Any], draw: random.Random) -> Any:
    """Check `position` and return a random successor, or None at the end of the game."""
    if len(history) > MAX_DEPTH:
        raise GameError(f"the game had not ended: moves() must come back empty within {MAX_DEPTH:,} moves")
    facts = _facts(position)
    if facts != _facts(position):
        raise GameError("the position gave two different answers: its methods must not be random or change it")
    with _calling("key"):
        key = key_of(position)
    if has_usable_key(key) and seen.setdefault(key, facts) != facts:
        raise GameError(f"two different positions are equal or share a key(): {seen[key]} and {facts}")
    _, chances, sides, _ = facts
    if chances:
        history.append("chance")
        return draw.choices([after for _, after in chances_of(position)], chances)[0]
    if not all(sides):
        return None
    moves, name = tuple(map(draw.choice, sides)), "step" if is_simultaneous(position) else "play"
    with _calling("reward"):
        _check_number("reward", reward_of(position, moves))
    with _calling(name):
        after, again = (getattr(position, name)(*moves) for _ in range(2))
    if after is None or _facts(position) != facts or (after is position and not has_usable_key(key)):
        raise GameError(f"{name}() must return a new position: it must not change this one or return None")
    history.append(moves if len(moves) > 1 else moves[0])
    if _facts(after) != _facts(again):
        raise GameError(f"{name}() gave two different results: leave what is random to chances()")
    return after


def _facts(position: Any) -> tuple[int, list[float], list[list[Any]], float]:
    """Who moves, the probabilities, each mover's moves, and the score."""
    with _calling("score"):
        score = _check_number("score", position.score())
    with _calling("chances"):
        chances = [chance for chance, _ in chances_of(position)]
        if chances and not (min(chances) > 0 and math.isclose(sum(chances), 1)):
            raise GameError(f"the probabilities from chances() must be above 0 and sum to 1: they are {chances}")
    if chances:
        return 0, chances, [], score
    with _calling("moves"):
        sides = [position.moves(1), position.moves(2)] if is_simultaneous(position) else [position.moves()]
        for moves in sides:
            if not (hasattr(moves, "__len__") and hasattr(moves, "__getitem__")):
                raise GameError(f"moves() must return a list or a range: it returned a {type(moves).__name__}")
            if len(set(moves)) < len(moves) or (None in moves and len(moves) > 1):
                raise GameError(f"moves() must list each move once, and None is not a move: it returned {moves}")
    sides = [list(moves) for moves in sides]
    if any(sides) and not all(sides):
        raise GameError("only one player has moves: give the other a move that does nothing")
    with _calling("player"):
        player = 0 if is_simultaneous(position) else position.player()
    if not is_simultaneous(position) and player not in (1, 2):
        raise GameError(f"player() must return 1 or 2: it returned {player!r}")
    bound = position.bound() if hasattr(position, "bound") else math.inf
    if abs(score) > bound or (abs(score) == bound and all(sides)):
        raise GameError(f"only a finished game may reach bound(), and none may pass it: the score is {score}")
    return player, [], sides, score


def _check_number(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise GameError(f"{name}() must always return a finite number: it returned {value!r}")
    return float(value)


@contextlib.contextmanager
def _calling(name: str) -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except Exception as error:
        raise GameError(f"{name}() failed: {error!r}") from error


def _compiled_problems(state: Any) -> Iterator[str]:
    position = InTurns(state, 1) if is_simultaneous(state) else state
    try:
        plain = alphabeta(position, nodes=5000, tree=True)
        fast = alphabeta(position, plain.depth)
    except GameError as error:
        yield str(error)
    else:
        if not math.isclose(fast.value, plain.value, abs_tol=1e-9):
            yield (
                f"At depth {plain.depth}, the value is {fast.value} compiled but {plain.value} in plain Python: "
                "does an integer overflow 64 bits, or does key() leave something out?"
            )
