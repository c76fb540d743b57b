"""Small games with known answers, and a brute force that shares no code with the study."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

ROCK_PAPER_SCISSORS = (0, -1, 1), (1, 0, -1), (-1, 1, 0)
SADDLE = (0, 1), (-1, 0)


class Once(NamedTuple):
    """One turn of a matrix game."""

    payoffs: tuple
    result: float | None = None

    def moves(self, player):
        return [] if self.result is not None else range(len(self.payoffs if player == 1 else self.payoffs[0]))

    def step(self, row, column):
        return self._replace(result=self.payoffs[row][column])

    def score(self):
        return self.result or 0


class Race(NamedTuple):
    """Each turn's cell is the chance that player 1 moves ahead, and not back. The lead is dealt at the start."""

    lead: int | None = None
    left: int = 3
    chance: float | None = None

    def moves(self, player):
        return [0, 1, 2] if self.left else []

    def step(self, row, column):
        odds = (0.31, 0.83, 0.47), (0.72, 0.19, 0.58), (0.44, 0.61, 0.27 + 0.11 * self.left)
        return self._replace(chance=odds[row][column])

    def chances(self):
        if self.lead is None:
            return [(0.25, self._replace(lead=-1)), (0.75, self._replace(lead=0))]
        if self.chance is None:
            return []
        return [
            (self.chance, Race(self.lead + 1, self.left - 1)),
            (1 - self.chance, Race(self.lead - 1, self.left - 1)),
        ]

    def score(self):
        return (self.lead**3 + self.lead) / 100 if self.left else float(np.sign(self.lead))


class Toll(NamedTuple):
    """Matching pennies for ever, with a reward each turn."""

    def moves(self, player):
        return [0, 1]

    def step(self, row, column):
        return Toll()

    def reward(self, row, column):
        return 1 if row == column else -1

    def score(self):
        return 0


class Thrown(NamedTuple):
    """Three turns of rock, paper and scissors, in which a win counts four times in five."""

    lead: int = 0
    left: int = 3

    def moves(self, player):
        return [0, 1, 2] if self.left else []

    def step(self, row, column, random):
        return Thrown(self.lead + ROCK_PAPER_SCISSORS[row][column] * (random.random() < 0.8), self.left - 1)

    def score(self):
        return self.lead


def brute_score(start, policy, other=None):
    """`policy`'s score against `other`, or the best response, in a game that ends in -1, 0 or 1."""

    @functools.cache
    def gets(position, seat):
        if outcomes := getattr(position, "chances", list)():
            return sum(chance * gets(after, seat) for chance, after in outcomes)
        if not len(position.moves(1)):
            return position.score() * (1 if seat == 1 else -1)
        against = dict.fromkeys(position.moves(3 - seat), 0)
        for (move, chance), reply in itertools.product(policy(position, seat).items(), against):
            against[reply] += chance * gets(position.step(*(move, reply)[:: 1 if seat == 1 else -1]), seat)
        if other is None:
            return min(against.values())
        return sum(chance * against[reply] for reply, chance in other(position, 3 - seat).items())

    return 0.5 + (gets(start, 1) + gets(start, 2)) / 4


def score(study, evaluator, bot, opponent):
    return study.table.set_index(["evaluator", "bot", "opponent"])["score"][evaluator, bot, opponent]


def said(study):
    return " ".join(repr(study).split())
