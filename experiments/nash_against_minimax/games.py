"""The games, and a ranking of their moves."""

import functools
import random
from typing import NamedTuple

import numpy as np

import gametheory as gt

_STEPS = -8, 1, 8, -1
_STATIC = gt.each_position(lambda position: position.score())


def small(size: int) -> dict[str, object]:
    return {
        "Goofspiel": gt.games.goofspiel(size, scoring="win"),
        "Oshi-Zumo": gt.games.oshi_zumo(3 * size, size=2),
        "duel": gt.games.duel(simultaneous=True, health=1, distance=1, turns=max(size - 2, 1)),
        "soccer": gt.games.soccer(max(size - 1, 2), max(size - 2, 1), ball=None, draw=0.1),
    }


def large(size: int) -> dict[str, tuple[object, int]]:
    """Each game's start, and how many turns its challenger looks ahead."""
    return {
        f"{size}-card Goofspiel": (gt.games.goofspiel(size, scoring="win"), 1),
        "light cycles": (functools.partial(_riders, min(size // 2 + 1, 7)), 2),
    }


def best_first(position, player: int) -> list:
    """By each move's mean static payoff."""
    payoffs = np.array(_STATIC(position, position.moves(1), position.moves(2)))
    losses = -payoffs.mean(axis=1) if player == 1 else payoffs.mean(axis=0)
    return [position.moves(player)[k] for k in losses.round(9).argsort(kind="stable")]


class Cycles(NamedTuple):
    """The light cycles of docs/examples.md. Each field has a bit for each square, eight to a row."""

    free: int
    first: int  # each rider's square, or 0 after a crash
    second: int

    def moves(self, player):
        if not (self.first and self.second):
            return []
        rider = self.first if player == 1 else self.second
        return [way for way in range(4) if _moved(rider, way) & self.free] or [0]

    def step(self, one, two):
        first, second = _moved(self.first, one) & self.free, _moved(self.second, two) & self.free
        return Cycles(self.free & ~(first | second), first & ~second, second & ~first)

    def score(self):
        """Until a crash, the share of a 7 x 7 floor that player 1 reaches first, less player 2's."""
        free, first, second = self
        if not (first and second):
            return bool(first) - bool(second)
        while (own := _beside(first) & free) | (other := _beside(second) & free):
            free, first, second = free & ~(own | other), first | own & ~other, second | other & ~own
        return (first.bit_count() - second.bit_count()) / 49


def _riders(width: int, seed: int) -> Cycles:
    squares = [1 << 8 * row + column for row in range(width) for column in range(width)]
    first, second = random.Random(seed).sample(squares, 2)
    return Cycles(sum(squares) - first - second, first, second)


def _moved(rider: int, way: int) -> int:
    return rider << _STEPS[way] if _STEPS[way] > 0 else rider >> -_STEPS[way]


def _beside(squares: int) -> int:
    return squares << 1 | squares >> 1 | squares << 8 | squares >> 8
