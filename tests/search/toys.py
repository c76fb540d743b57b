"""Random plain-Python games with every feature, and the textbook recursions that solve them."""

import functools
import random
from dataclasses import dataclass, replace

import numpy as np

import gametheory as gt


@functools.cache
def roll(*salt):
    return random.Random(repr(salt)).random()


@dataclass(frozen=True)
class Toy:
    """A walk over a few spots, so that transpositions at different depths are common."""

    seed: int
    spot: int = 0

    def pick(self, options, *salt):
        return options[int(roll(self.seed, self.spot, *salt) * len(options))]

    def after(self, *move):
        return replace(self, spot=self.spot + self.pick([1, 1, 2, 3], move))

    def options(self, *salt):
        return range(self.pick([1, 2, 3, 4], "width", salt) if self.spot < 9 else 0)

    def score(self):
        return self.pick([-2, -1, 0, 0.1, 1, 2], "score")

    def reward(self, *move):
        return self.pick([0, 0, 0.1, -0.3, 1], "reward", move) * (self.seed % 2)

    def chances(self):
        acts = self.seed % 3 == 0 and 0 < self.spot < 9 and self.pick([0, 0, 1], "chance")
        return [(0.25, self.after("heads")), (0.75, self.after("tails"))] if acts else []


class TurnToy(Toy):
    play = Toy.after

    def player(self):
        return self.pick([1, 2], "player")

    def moves(self):
        return self.options()


class SimultaneousToy(Toy):
    step = Toy.after

    def moves(self, player):
        return self.options(player)


@functools.cache
def minimax(position, depth):
    if position.chances():
        return sum(chance * minimax(after, depth) for chance, after in position.chances())
    if not depth or not position.moves():
        return position.score()
    values = [position.reward(move) + minimax(position.play(move), depth - 1) for move in position.moves()]
    return max(values) if position.player() == 1 else min(values)


def nash_value(payoffs):
    return float(gt.solve(payoffs, exact=True).value)


def maximin(payoffs):
    return payoffs.min(axis=1).max()


def minimax_of(payoffs):
    return payoffs.max(axis=0).min()


@functools.cache
def induction(position, depth, solve=nash_value):
    if position.chances():
        return sum(chance * induction(after, depth, solve) for chance, after in position.chances())
    if not depth or not position.moves(1):
        return position.score()
    cells = [
        [position.reward(a, b) + induction(position.step(a, b), depth - 1, solve) for b in position.moves(2)]
        for a in position.moves(1)
    ]
    return solve(np.array(cells, float))


def first_move(position, player):
    return position.moves(player)[0]
