"""The rules that every game must keep, and the checks of them at one position."""

import math
import numbers
from collections import Counter
from collections.abc import Hashable, Sequence
from random import Random
from typing import NamedTuple, SupportsFloat, TypeGuard, cast

from gametheory._runtime.kernel import allocating_helper
from gametheory.core.compiled import is_same
from gametheory.core.protocols import (
    DICE_ADVICE,
    EVERYTHING,
    HIDDEN_INFORMATION,
    Move,
    Position,
    TurnPosition,
    after_moves,
    chances_of,
    has_usable_key,
    is_simultaneous,
    moves_by_mover,
    offers,
)
from gametheory.core.protocols import has_ended as has_ended
from gametheory.errors import GameError

CHANCES_RULE = "the probabilities from chances() must not be negative, and must sum to 1"
BOUND_RULE = "only a finished game may reach bound(), and no value may pass it"

ASKS_FOR_ORDER = 16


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
    return isinstance(pair, tuple | list) and len(pair) == 2 and is_number(pair[0])


def is_number(value: object) -> TypeGuard[SupportsFloat]:
    """Scalars and 0-d arrays of NumPy, JAX and the like count."""
    return isinstance(value, (float, int, numbers.Real)) or getattr(value, "ndim", None) == 0


def checked_number(method: str, value: object) -> float:
    if not is_number(value) or math.isnan(value):
        raise GameError(f"{method}() must return a finite number, and never NaN: it returned {value!r}")
    return float(value)


def information_of(position: object, *player: int) -> Hashable:
    """What the mover knows. Where both move at once, give the `player`."""
    if not offers(position, "information"):
        if isinstance(getattr(type(position), "information", None), property):
            raise GameError("information() must be a method, and not a property")
        return EVERYTHING
    known = position.information(*player)
    if known is not EVERYTHING and not has_usable_key(known):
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
    counts = [len(moves) for moves in moves_by_mover(position)]
    if has_ended(counts[0], counts[-1]):
        return Facts([], counts, 0, checked_number("score", position.score()))
    if offers(position, "is_over") and position.is_over():
        raise GameError("is_over() is true, but moves() still lists moves: it must return [] once the game is over")
    if len(counts) == 2:
        return Facts([], counts, 0, None)
    if (player := cast(TurnPosition, position).player()) not in (1, 2):
        raise GameError(f"player() must return 1 or 2: it returned {player!r}")
    return Facts([], counts, player, None)


def check_order(position: Position, asks: int) -> None:
    """Strategies and stored games name a move by its place in the list, so the list must not be shuffled."""
    if chances_of(position):
        return
    sides = [*map(list, moves_by_mover(position))]  # kept, so that no new move takes the address of an old one
    first = [*map(comparable, sides)]
    for _ in range(asks):
        if is_same(sides, again := [*map(list, moves_by_mover(position))]):
            continue
        for before, now in zip(first, map(comparable, again), strict=True):
            if before != now and Counter(before) == Counter(now):
                raise GameError(
                    "moves() must list the moves in the same order each time. To shuffle them, do so in your bot, "
                    "or in a function that you give as moves="
                )


def comparable(moves: Sequence[Move]) -> list[Hashable]:
    return [move if has_usable_key(move) else repr(move) for move in moves]


def check_is_new(position: object, after: object) -> None:
    """A position that compares by value may return itself, for a move that does nothing."""
    if after is None or (after is position and not has_usable_key(position)):
        raise not_new(position)


def not_new(position: object) -> GameError:
    method = "step" if is_simultaneous(position) else "play"
    return GameError(
        f"{method}() must return a new position: it must not return None, or change this position or anything "
        f"that it holds. Copy what the move changes, as with copy.deepcopy(self). Keep a count of calls outside "
        f"the position, and a cache in a dict. {DICE_ADVICE}"
    )


def checked_move(position: Position, moves: Sequence[Move], random: Random | None = None) -> Position:
    after = after_moves(position, moves, random)
    check_is_new(position, after)
    return after


def bound_of(position: object) -> float:
    """The game's `bound`, or infinity if it has none that a search can rely on."""
    # With rewards, a search that stopped at the bound could never see the move that passes it.
    if offers(position, "reward") or not offers(position, "bound"):
        return math.inf
    bound = checked_number("bound", position.bound())
    if bound < 0:
        raise GameError(f"bound() is a size, so it must not be negative: it is {bound:g}")
    return bound
