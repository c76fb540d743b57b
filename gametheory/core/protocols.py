"""What a position must offer. Nothing needs to inherit from these.

Players are 1 and 2. Player 1 maximises, and all scores and rewards are player 1's. A position never
changes: a move returns a new one. Either kind of position may also have these methods:

`reward(move)` or `reward(first, second)`: what player 1 collects for that move, on top of the score.
`chances()`: a list of (probability, position) if chance acts next, and an empty list if not.
`key()`: the same value for positions with the same future. By default, the position itself.
`bound()`: a size that no value exceeds and that only finished games reach. It lets searches stop early.
`describe(move)`: the move in words.

A class with `keeps_order = True` has its moves tried as listed, not led by one that was best in another position.
"""

import functools
from collections.abc import Sequence
from typing import Any, Protocol

from gametheory.errors import GameError


class TurnPosition(Protocol):
    """A position in which one player moves."""

    def player(self) -> int:
        """1 or 2. A player may move twice running."""

    def moves(self) -> Sequence[Any]:
        """The legal moves, the likeliest to be good first. None are left when the game is over."""

    def play(self, move: Any) -> "TurnPosition": ...

    def score(self) -> float:
        """The result if the game is over, and an estimate of it if not."""


class SimultaneousPosition(Protocol):
    """A position in which both players move at once."""

    def moves(self, player: int) -> Sequence[Any]:
        """`player`'s legal moves. None are left when the game is over."""

    def step(self, first: Any, second: Any) -> "SimultaneousPosition": ...

    def score(self) -> float:
        """The result if the game is over, and an estimate of it if not."""


@functools.singledispatch
def as_position(state: Any, candidates: int | None = None, settings: Any = None) -> Any:
    """The position that searches use for `state`.

    A game with too many moves to list registers a way to pick `candidates` of them.
    """
    if settings is not None:
        raise GameError(f"{type(state).__name__} takes no settings")
    required = ("moves", "step", "score") if is_simultaneous(state) else ("player", "moves", "play", "score")
    missing = [name for name in required if not callable(getattr(state, name, None))]
    if missing or isinstance(state, type):
        lack = f"it has no method {', '.join(missing)}" if missing else "it is a class, so call it to make one"
        raise GameError(
            f"{getattr(state, '__name__', type(state).__name__)} is not a position: {lack}. A turn-taking game "
            "needs player, moves, play and score, and a simultaneous one needs moves, step and score"
        )
    return state


def is_simultaneous(position: Any) -> bool:
    return hasattr(position, "step")


def rules_of(position: Any) -> Any:
    """The position that decides which optional methods there are: itself, unless it is a view of another."""
    return rules_of(position.viewed) if hasattr(position, "viewed") else position


def chances_of(position: Any) -> Sequence[tuple[float, Any]]:
    return position.chances() if hasattr(rules_of(position), "chances") else []


def reward_of(position: Any, moves: tuple[Any, ...]) -> float:
    return float(position.reward(*moves)) if hasattr(rules_of(position), "reward") else 0.0


def key_of(position: Any) -> Any:
    return position.key() if hasattr(position, "key") else position


def has_usable_key(key: Any) -> bool:
    """Whether `key` can be looked up by its value."""
    try:
        hash(key)
    except TypeError:
        return False
    return type(key).__eq__ is not object.__eq__


def is_over(position: Any) -> bool:
    if chances_of(position):
        return False
    if is_simultaneous(position):
        return not (len(position.moves(1)) and len(position.moves(2)))
    return not len(position.moves())


def describe(position: Any, move: Any) -> str:
    return position.describe(move) if hasattr(position, "describe") else str(move)
