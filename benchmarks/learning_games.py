"""Games in plain Python, with no `features()`, on which no setting of `gt.learn` was chosen. A win is 1."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple


def sign(number):
    return (number > 0) - (number < 0)


class Auction(NamedTuple):
    """Lots go by sealed bids. The winner pays its bid to the loser, and a tie sells nothing. Most points win."""

    lots: tuple = (2, 4, 1, 3, 5, 2, 3)
    purses: tuple = (12, 12)
    points: tuple = (0, 0)

    def moves(self, player):
        return range(self.purses[player - 1] + 1 if self.lots else 0)

    def step(self, one, two):
        paid = one if one > two else -two if two > one else 0
        points = self.points[0] + self.lots[0] * (one > two), self.points[1] + self.lots[0] * (two > one)
        return Auction(self.lots[1:], (self.purses[0] - paid, self.purses[1] + paid), points)

    def score(self):
        lead = self.points[0] - self.points[1]
        return lead / (1 + abs(lead) + sum(self.lots)) if self.lots else sign(lead)


STEPS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}


@dataclass(frozen=True)
class Orchard:
    """Two pickers walk a 4 x 4 grid for 12 turns. An apple that both reach at once is lost. Most apples win."""

    apples: frozenset = frozenset({(0, 2), (0, 3), (1, 2), (1, 3), (2, 0), (2, 1), (3, 0), (3, 1)})
    first: tuple = (0, 0)
    second: tuple = (3, 3)
    lead: int = 0
    turns: int = 12

    def moves(self, player):
        x, y = self.first if player == 1 else self.second
        ways = STEPS.items() if self.turns and self.apples else ()
        return [way for way, (right, up) in ways if 0 <= x + right < 4 and 0 <= y + up < 4]

    def step(self, one, two):
        first = self.first[0] + STEPS[one][0], self.first[1] + STEPS[one][1]
        second = self.second[0] + STEPS[two][0], self.second[1] + STEPS[two][1]
        lead = self.lead + (first in self.apples) - (second in self.apples)
        return Orchard(self.apples - {first, second}, first, second, lead, self.turns - 1)

    def score(self):
        return self.lead / (1 + len(self.apples)) if self.moves(1) else sign(self.lead)


class Brawl(NamedTuple):
    """For 10 rounds, each fighter stakes up to 3 of its energy. The higher stake plus a die of 4 sides does damage."""

    health: tuple = (8, 8)
    energy: tuple = (4, 4)
    rounds: int = 10
    stakes: tuple | None = None

    def moves(self, player):
        return range(min(3, self.energy[player - 1]) + 1 if self.rounds and min(self.health) > 0 else 0)

    def step(self, one, two):
        return self._replace(stakes=(one, two))

    def chances(self):
        throws = itertools.product(range(4), repeat=2) if self.stakes else ()
        return [(1 / 16, self.after(self.stakes, throw)) for throw in throws]

    def after(self, stakes, throw):
        lead = 2 * (stakes[0] - stakes[1]) + throw[0] - throw[1]
        health = max(0, self.health[0] - min(3, max(0, -lead))), max(0, self.health[1] - min(3, max(0, lead)))
        energy = tuple(min(6, held - stake + 1) for held, stake in zip(self.energy, stakes, strict=True))
        return type(self)(health, energy, self.rounds - 1)

    def score(self):
        lead = self.health[0] - self.health[1]
        return lead / 9 if self.moves(1) else sign(lead)


class ThrownBrawl(Brawl):
    """The same game, which throws its own dice and cannot list them."""

    def step(self, one, two, random):
        return self.after((one, two), (random.randrange(4), random.randrange(4)))
