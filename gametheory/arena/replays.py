"""A game that has been played, turn by turn."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Generic

from gametheory import display
from gametheory._runtime import hooks
from gametheory.arena.rules import AnyRules, Json, State


@dataclass(eq=False, repr=False)
class Replay(Generic[State]):
    """`replay[t]` is the position after t steps, ready for `gt.compare` or any search.

    Attributes:
        moves: In Planet Wars, both players' orders on each turn. In other games, the index of each mover's
            choice among its moves, or of the outcome among the chances. If the game lists no moves, the moves.
            If it throws its own dice, their seed follows.
        winner: 1 or 2, 0 for a draw, or None if the game is unfinished.
        forfeit: The reason, if the game ended that way.
        seconds: Each player's time for each of its moves.
        used_chance: Whether the game or a player drew a random number.
        stopped: How the referee stopped the game, if it did: "by the judge", "at the limit on turns" or "in a loop".
    """

    rules: AnyRules
    start: State
    moves: list[Json]
    names: tuple[str, str] = ("player 1", "player 2")
    winner: int | None = None
    forfeit: str = ""
    seconds: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))
    used_chance: bool = False
    stopped: str = ""

    _repr_html_ = display.notebook_view

    @cached_property
    def positions(self) -> list[State]:
        positions = [self.start]
        for record in self.moves:
            positions.append(self.rules.follow(positions[-1], record))
        return positions

    @property
    def first_turn(self) -> int:
        """The turn of `replay[0]`. It is above 0 for a Planet Wars game that starts part of the way through."""
        return self.rules.turns_before(self.start)

    @property
    def sides(self) -> tuple[str, str]:
        """The names, each with its side if they are the same."""
        first, second = self.names
        return (f"{first} (player 1)", f"{second} (player 2)") if first == second else self.names

    def __len__(self) -> int:
        return len(self.moves) + 1

    def __getitem__(self, step: int) -> State:
        return self.positions[step]

    def __iter__(self) -> Iterator[State]:
        return iter(self.positions)

    def describe(self, step: int) -> str:
        """What was played from position number `step`."""
        position = self.positions[step]
        moves = self.rules.moves_in(position, self.moves[step])
        said = [f"{self.sides[player - 1]}: {self.rules.describe(position, move)}" for player, move in moves.items()]
        return "; ".join(said) or "chance"

    def to_html(self, path: str | PathLike[str]) -> None:
        """Save the game as one page that steps through it, and needs no network."""
        Path(path).write_text(hooks.replay_page(self), encoding="utf-8")

    def to_playback(self) -> str:
        """A Planet Wars game as the contest's playback string, which `gt.read_playback` reads."""
        return self.rules.to_playback(self.positions, self.winner)

    def __repr__(self) -> str:
        result = {None: "unfinished", 0: "a draw", 1: f"{self.sides[0]} won", 2: f"{self.sides[1]} won"}[self.winner]
        length = f"{len(self.moves)} turns"
        if self.first_turn:
            length += f", from turn {self.first_turn} to turn {self.first_turn + len(self.moves)}"
        reason = f" ({self.forfeit})" if self.forfeit else f" (stopped {self.stopped})" * bool(self.stopped)
        return f"{' v '.join(self.names)}: {result} after {length}{reason}"
