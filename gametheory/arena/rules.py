"""What the arena needs to know about a kind of game. A game supplies it by subclassing `Rules`."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Generic, NamedTuple, TypeVar

from gametheory.core.policies import Answer
from gametheory.core.protocols import Move, MoveGenerator

State = TypeVar("State")
Choice = TypeVar("Choice")  # one player's move, once the rules have accepted it

Json = Any
"""Lists, dicts, numbers and text, as the store keeps them."""


class ForfeitError(Exception):
    """A player has lost the game by misbehaving. The message is the reason that is recorded."""


@dataclass(slots=True)
class Seat(Generic[State]):
    """What a player knows when it is to move. Its `random` and its `memory` are its own, and last for one game.

    `is_checked` says that whoever asks has checked the game's rules, so that a search need not.
    """

    position: State
    player: int
    random: random.Random
    memory: dict[str, Any]
    is_checked: bool = False


Player = Callable[[Seat[State]], Answer]


class BuiltInPlayer(NamedTuple):
    """A way of choosing moves, as a game's rules list it.

    Attributes:
        choose: `choose(seat, **settings)` answers. Its keyword-only parameters are not the user's to set.
        check: `check(start, **settings)` refuses a start that it cannot play from.
        parts: Which of `candidates`, `moves` and `evaluate` make the game that `choose` is shown.
        settings: The game's own settings for those, whose fields may be set by name.
        candidates: How many moves a side it is shown, unless it is given `candidates` or `moves`.
    """

    choose: Callable[..., Answer]
    check: Callable[..., None] | None = None
    uses_memory: bool = False
    parts: tuple[str, ...] = ()
    settings: Any = None
    candidates: int | None = None


class Transition(NamedTuple, Generic[State]):
    """What one step of a game led to. `record` is the step as a replay keeps it, and `reward` is player 1's."""

    position: State
    record: Json
    reward: float


class Rules(ABC, Generic[State, Choice]):
    """How a kind of game is refereed, replayed and stored, and which built-in players it has."""

    name: str
    may_be_endless: bool
    lists_moves = True

    @property
    @abstractmethod
    def players(self) -> Mapping[str, BuiltInPlayer]: ...

    @abstractmethod
    def covers(self, start: object) -> bool:
        """Whether `start` is a position of this kind of game."""

    def check(self, start: State) -> None:
        """Refuse a start that is covered but cannot be played."""

    def given(self, generators: Sequence[MoveGenerator], start: State) -> "Rules[State, Choice]":
        """The rules for a game between bots that bring these move generators."""
        return self

    def turns_before(self, start: State) -> int:
        """How many turns had been played at the start, if the game counts them."""
        return 0

    def needs_player(self, start: State) -> bool:
        """Whether a bot cannot tell from the position alone which player it is."""
        return False

    @abstractmethod
    def movers(self, position: State) -> tuple[int, ...]:
        """The players who move now. There are none once the game is over."""

    def roll(self, position: State, dice: random.Random) -> Transition[State] | None:
        """The step that chance takes, if it acts next."""
        return None

    def view(self, position: State, player: int) -> tuple[State, int]:
        """The position as `player` is shown it, and which player it is there."""
        return position, player

    def as_played(self, move: Move) -> Move:
        """`move` without any plans for later turns, which do not bind its player."""
        return move

    @abstractmethod
    def accept(self, position: State, player: int, move: Move) -> Choice:
        """`move` as `advance` takes it, or an IllegalMoveError that says what is wrong with it."""

    @abstractmethod
    def advance(self, position: State, choices: Sequence[Choice], dice: random.Random) -> Transition[State]:
        """The step in which each of the movers makes its choice. `dice` are for a game that throws its own."""

    @abstractmethod
    def lead(self, position: State) -> float:
        """Player 1's result, without rewards, if the game ends here. Its sign decides the winner."""

    @abstractmethod
    def moves_in(self, position: State, record: Json) -> dict[int, Move]:
        """Each mover's move in a recorded step. Chance's step has none."""

    @abstractmethod
    def follow(self, position: State, record: Json) -> State:
        """The position after a recorded step."""

    @abstractmethod
    def describe(self, position: State, move: Move) -> str: ...

    def to_json(self, start: State) -> dict[str, Json]:
        """`start` as the store keeps it. By default that is only how it prints."""
        return {"position": repr(start)}

    def to_stored(self, steps: list[Json]) -> Json:
        """A game's recorded steps as the store keeps them."""
        return steps

    def from_stored(self, stored: Json) -> list[Json]:
        return list(stored)

    @abstractmethod
    def to_playback(self, positions: Sequence[State], winner: int | None) -> str:
        """The game in the form that its community exchanges, or a GameError if there is none."""


AnyRules = Rules[Any, Any]


class HomeRules(Rules[State, Choice]):
    """The rules of the game that is played when no start is given."""

    @abstractmethod
    def random_start(self, seed: int) -> State: ...

    @abstractmethod
    def from_json(self, stored: dict[str, Json]) -> State | None:
        """The start that `to_json` wrote, or None if `stored` is another game's."""

    @abstractmethod
    def read_starts(self, path: str | PathLike[str]) -> list[State]:
        """The starts in a file or a folder."""
