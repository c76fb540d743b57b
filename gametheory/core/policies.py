"""What a policy is: a function of (position, player) that returns a move, or probabilities by move.

A bot or a script is a policy that may also ask for `random`, and a bot for `memory`.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from gametheory.core.protocols import Move, UsersPosition
from gametheory.errors import GameError
from gametheory.matrix.types import index_of

Answer: TypeAlias = Move | Mapping[Move, float]
Policy: TypeAlias = Callable[[UsersPosition, int], Answer]

ARGUMENTS = "position", "player", "random", "memory"


class Mixed(Mapping[Move, float]):
    """Probabilities by move. Unlike a dict, it takes moves that are lists or arrays.

    If they `are_scripts`, the player makes the move that the chosen script makes now.
    """

    def __init__(self, pairs: Iterable[tuple[Move, float]], are_scripts: bool = False) -> None:
        self._pairs, self.are_scripts = list(pairs), are_scripts

    @property
    def moves(self) -> list[Move]:
        return [move for move, _ in self._pairs]

    @property
    def weights(self) -> list[float]:
        return [weight for _, weight in self._pairs]

    def __getitem__(self, move: Move) -> float:
        if (index := index_of(self.moves, move)) is None:
            raise KeyError(move)
        return self._pairs[index][1]

    def __iter__(self) -> Iterator[Move]:
        return iter(self.moves)

    def __len__(self) -> int:
        return len(self._pairs)

    def items(self) -> list[tuple[Move, float]]:  # type: ignore[override]  # with no search for each move
        return self._pairs

    def as_dict(self) -> Mapping[Move, float]:
        """A plain dict, unless the moves are lists or arrays."""
        try:
            return dict(self._pairs)
        except TypeError:
            return self

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{move!r}: {weight!r}" for move, weight in self._pairs) + "}"


class TrustedPolicy(ABC):
    """A policy that throws no dice, so it need be asked only once about a position."""

    follows_key = True
    """Whether it treats positions with the same `key()` alike, so that they can be merged."""

    @abstractmethod
    def __call__(self, position: UsersPosition, player: int) -> Answer: ...


def strategy_in(answer: Answer) -> Mixed:
    """The moves that a policy's answer gives a chance to."""
    if not isinstance(answer, (dict, Mapping)):  # the first test is much the quicker
        return Mixed([(answer, 1.0)])
    played = [pair for pair in answer.items() if pair[1]]
    weights = [weight for _, weight in played]
    try:
        total = sum(weights)
        is_valid = abs(total - 1) < 1e-6 and min(weights) > 0
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise GameError(f"its probabilities are negative or do not sum to 1: {answer!r:.200}")
    return Mixed([(move, float(weight / total)) for move, weight in played])


def argument_count(policy: Callable[..., Answer], least: int = 1) -> int:
    """How many of `ARGUMENTS` it is given: those that it requires or names, and at `least` so many if it takes them."""
    parameters = inspect.signature(policy).parameters.values()
    required = [each for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
    placed = [each for each in parameters if each.kind <= each.VAR_POSITIONAL]
    named = [count for count, (each, name) in enumerate(zip(placed, ARGUMENTS, strict=False), 1) if each.name == name]
    takes_any = any(each.kind is each.VAR_POSITIONAL for each in placed)
    return max(1, len(required), least if takes_any else min(least, len(placed)), *named)
