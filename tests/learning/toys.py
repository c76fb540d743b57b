"""Small games in plain Python, as a user would write them."""

from dataclasses import dataclass
from typing import NamedTuple


def sign(number):
    return (number > 0) - (number < 0)


@dataclass(frozen=True)
class Cards:
    """Goofspiel for the win, with hands as tuples and no features."""

    one: tuple = (1, 2, 3, 4)
    two: tuple = (1, 2, 3, 4)
    prizes: tuple = (2, 4, 1, 3)
    lead: int = 0

    def moves(self, player):
        return self.one if player == 1 else self.two

    def step(self, first, second):
        one, two = tuple(c for c in self.one if c != first), tuple(c for c in self.two if c != second)
        return Cards(one, two, self.prizes[1:], self.lead + self.prizes[0] * sign(first - second))

    def score(self):
        return sign(self.lead)


class Volley(NamedTuple):
    """A shot scores with probability 0.8, or 0.3 if it was guessed. This version throws its own dice."""

    shots: int = 3
    goals: int = 0

    def moves(self, player):
        return ["left", "right"] if self.shots else []

    def step(self, shot, guess, random):
        return Volley(self.shots - 1, self.goals + (random.random() < (0.3 if shot == guess else 0.8)))

    def score(self):
        return 1 if self.goals >= 2 else -1


class Wide(NamedTuple):
    """Too many moves to list: the closer guess to 10 wins each round."""

    rounds: int = 2
    lead: int = 0

    def is_over(self):
        return not self.rounds

    def step(self, first, second):
        return Wide(self.rounds - 1, self.lead + sign(abs(second - 10) - abs(first - 10)))

    def score(self):
        return self.lead
