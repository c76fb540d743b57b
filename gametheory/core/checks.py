"""The rules that every game must keep, and the quick checks of them that searches make."""

import itertools
import marshal
import math
import numbers
from collections.abc import Hashable, Iterator, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import allocating_helper, is_ours
from gametheory.core.protocols import (
    EVERYTHING,
    HIDDEN_INFORMATION,
    Move,
    Position,
    after_moves,
    chances_of,
    has_usable_key,
    is_simultaneous,
    key_of,
    moves_by_mover,
    offers,
    takes_turns,
)
from gametheory.errors import GameError

CHANCES_RULE = "the probabilities from chances() must not be negative, and must sum to 1"
BOUND_RULE = "only a finished game may reach bound(), and no value may pass it"
BOTH_MOVE_RULE = (
    "only one player has moves. The game is over when neither has any, so give a player who waits one move, "
    "such as [None]"
)

_TURNS_TRIED = 4
_REPEATS = 2
_MOST_PARTS_WATCHED, _MOST_ITEMS_WATCHED = 100, 10_000


class Facts(NamedTuple):
    """What a search learns from a position. `result` is None unless the game is over, and `player` is 0 for none."""

    probabilities: list[float]
    move_counts: list[int]
    player: int
    result: float | None


@allocating_helper
def are_probabilities(outcomes: Sequence[tuple[float, object]], first: int) -> bool:
    """Whether the chances of outcomes[first:] are not negative, and sum to 1."""
    total = 0.0
    for k in range(first, len(outcomes)):
        if outcomes[k][0] < 0:
            return False
        total += outcomes[k][0]
    return abs(total - 1) < 1e-7


@allocating_helper
def has_ended(rows: int, cols: int) -> bool:
    """Whether a simultaneous game is over, from each player's number of moves."""
    if (rows == 0) != (cols == 0):
        raise GameError(BOTH_MOVE_RULE)
    return rows == 0


def checked_chances(position: object) -> Sequence[tuple[float, Position]]:
    outcomes = chances_of(position)
    if isinstance(outcomes, list) and not outcomes:
        return outcomes
    if not isinstance(outcomes, Sequence) or not all(map(is_outcome, outcomes)):
        raise GameError(f"chances() must return a list of (probability, position): it returned {outcomes!r:.200}")
    if outcomes and not are_probabilities(outcomes, 0):
        raise GameError(f"{CHANCES_RULE}: they are {[chance for chance, _ in outcomes]}")
    return outcomes


def is_outcome(pair: object) -> bool:
    return isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], numbers.Real)


def checked_number(method: str, value: object) -> float:
    if not isinstance(value, numbers.Real | np.bool_) or math.isnan(value):
        raise GameError(f"{method}() must return a finite number, and never NaN: it returned {value!r}")
    return float(value)


def information_of(position: object, *player: int) -> Hashable:
    """What the mover knows. Where both move at once, give the `player`."""
    if not offers(position, "information"):
        if isinstance(getattr(type(position), "information", None), property):
            raise GameError("information() must be a method, and not a property")
        return EVERYTHING
    known = position.information(*player)
    if known is not EVERYTHING and (known is None or not has_usable_key(known)):
        raise GameError(
            f"information() must return text, a tuple or another value that can key a dict: it returned {known!r:.200}"
        )
    return known


def refuse_to_peek(position: object) -> None:
    if offers(position, "information"):
        raise GameError(HIDDEN_INFORMATION)


def facts_of(position: Position) -> Facts:
    """It asks only what any search may: no moves where chance acts, and no score before the end."""
    if outcomes := checked_chances(position):
        return Facts([chance for chance, _ in outcomes], [], 0, None)
    sides = moves_by_mover(position)
    for moves in sides:
        if not hasattr(moves, "__len__"):
            raise GameError(f"moves() must return a list or a range: it returned a {type(moves).__name__}")
    counts = [len(moves) for moves in sides]
    if not all(counts):
        return Facts([], counts, 0, checked_number("score", position.score()))
    if not takes_turns(position):
        return Facts([], counts, 0, None)
    if position.player() not in (1, 2):
        raise GameError(f"player() must return 1 or 2: it returned {position.player()!r}")
    return Facts([], counts, position.player(), None)


def check_is_new(position: object, after: object) -> None:
    """A position that compares by value may return itself, for a move that does nothing."""
    if after is None or (after is position and not has_usable_key(position)):
        raise _not_new(position)


def _not_new(position: object) -> GameError:
    method = "step" if is_simultaneous(position) else "play"
    return GameError(
        f"{method}() must return a new position: it must not return None, or change this position or anything "
        "that it holds. Copy what the move changes, as with copy.deepcopy(self)"
    )


def checked_move(position: Position, moves: Sequence[Move]) -> Position:
    """The position after `moves`, if making them left this one as it was."""
    if is_ours(type(position)):
        return after_moves(position, moves)
    held = _contents(position)
    after = after_moves(position, moves)
    check_is_new(position, after)
    # What has only been added may be a cache.
    if any(held.get(path, data) != data for path, data in _contents(position).items()):
        raise _not_new(position)
    return after


def _contents(position: object) -> dict[tuple[Hashable, ...], bytes]:
    """The plain data that a position holds, by the path to it. Private fields may be caches, so they are left out."""
    contents: dict[tuple[Hashable, ...], bytes] = {}
    waiting: list[tuple[tuple[Hashable, ...], object]] = [((), position)]
    for path, value in itertools.islice(waiting, _MOST_PARTS_WATCHED):
        if value is None or isinstance(value, type | ModuleType) or callable(value):
            continue
        if isinstance(value, np.ndarray):
            contents[path] = value.flat[:_MOST_ITEMS_WATCHED].tobytes()
        elif isinstance(value, dict):
            waiting += [((*path, key), item) for key, item in itertools.islice(value.items(), _MOST_PARTS_WATCHED)]
        elif hasattr(value, "__dict__") or hasattr(value, "__slots__"):
            names = (
                getattr(value, "_fields", None) or getattr(value, "__dict__", None) or getattr(value, "__slots__", ())
            )
            waiting += [((*path, name), getattr(value, name, None)) for name in names if not name.startswith("_")]
        else:
            items = value[:_MOST_ITEMS_WATCHED] if isinstance(value, list | tuple) else value
            try:
                contents[path] = marshal.dumps(items, 2)  # type: ignore[arg-type]
            except ValueError:  # it is not plain data
                if isinstance(items, list | tuple):
                    waiting += [((*path, k), item) for k, item in enumerate(items[:_MOST_PARTS_WATCHED])]
    return contents


def repeatable_move(position: Position, moves: Sequence[Move]) -> Position:
    """As `checked_move`, if making the moves again also gives the same result."""
    facts = facts_of(position)
    after = checked_move(position, moves)
    if facts_of(position) != facts:
        raise _not_new(position)
    seen = facts_of(after), _usable_key(after)
    for _ in range(_REPEATS):
        again = after_moves(position, moves)
        if (facts_of(again), _usable_key(again)) != seen:
            method = "step" if is_simultaneous(position) else "play"
            raise GameError(
                f"{method}() gave two different results: it must return a new position, the same one each time. "
                "List what is random in chances(), or sample it with evaluate=gt.playouts()"
            )
    return after


def _usable_key(position: object) -> object:
    # Only a key of the game's own: the position itself may hold fields that compare by identity.
    return key if offers(position, "key") and has_usable_key(key := key_of(position)) else None


def spot_check(start: Position, turns: int) -> Iterator[Position]:
    """Play the first and the last listed moves for a few `turns`, giving each position, until a rule is broken."""
    bound = bound_of(start)
    for pick in 0, -1:
        position, turns_left = start, min(turns, _TURNS_TRIED)
        for _ in range(8 * _TURNS_TRIED):
            yield position
            facts = facts_of(position)
            if facts.probabilities:
                position = chances_of(position)[pick][1]
            elif facts.result is None and turns_left:
                moves = [list(side)[pick] for side in moves_by_mover(position)]
                position, turns_left = repeatable_move(position, moves), turns_left - 1
            else:
                _check_result(facts, bound)
                break
    # Alpha-beta stops at the first move that reaches the bound, and would never see a later one pass it.
    if bound < math.inf and turns and takes_turns(start) and not chances_of(start):
        for move in start.moves():
            _check_result(facts_of(start.play(move)), bound)


def _check_result(facts: Facts, bound: float) -> None:
    if facts.result is not None and abs(facts.result) > bound:
        raise GameError(f"{BOUND_RULE}: a game ends with the score {facts.result:g}")


def bound_of(position: object) -> float:
    """The game's `bound`, or infinity if it has none that a search can rely on."""
    # With rewards, a search that stopped at the bound could never see the move that passes it.
    if offers(position, "reward") or not offers(position, "bound"):
        return math.inf
    bound = checked_number("bound", position.bound())
    if bound < 0:
        raise GameError(f"bound() is a size, so it must not be negative: it is {bound:g}")
    return bound
