"""A simultaneous game in which each player, for one turn, keeps only its first few moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gametheory.core.protocols import chances_of, describe, key_of, reward_of
from gametheory.errors import whole_number


@dataclass(frozen=True)
class Narrowed:
    whole: Any
    count: int | None

    def moves(self, player: int) -> Sequence[Any]:
        return list(self.whole.moves(player))[: self.count]

    def step(self, first: Any, second: Any) -> "Narrowed":
        return Narrowed(self.whole.step(first, second), None)

    def score(self) -> float:
        return self.whole.score()

    def reward(self, first: Any, second: Any) -> float:
        return reward_of(self.whole, (first, second))

    def chances(self) -> list[tuple[float, "Narrowed"]]:
        return [(chance, Narrowed(position, None)) for chance, position in chances_of(self.whole)]

    def key(self) -> Any:
        return key_of(self.whole), self.count

    def describe(self, move: Any) -> str:
        return describe(self.whole, move)


def narrowed(position: Any, count: int) -> Any:
    """`position` with at most `count` moves a side. If it has no more, it is left whole, and stays compiled."""
    whole_number("candidates", count, 1)
    return position if max(len(position.moves(1)), len(position.moves(2))) <= count else Narrowed(position, count)
