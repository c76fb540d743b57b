"""Games whose `step` or `play` names an argument `random`."""

import random as global_random
from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory.core.guard import check_rules, left_unchanged
from gametheory.core.positions import as_position

HITS = [[0.8, 0.3], [0.2, 0.6]]


class Shots(NamedTuple):
    """Player 1 shoots and player 2 dodges. A hit is likelier for one who is ahead."""

    left: int = 3
    lead: int = 0

    def moves(self, player):
        return [0, 1] if self.left else []

    def odds(self, first, second):
        return HITS[first][second] + 0.05 * self.lead

    def after(self, has_hit):
        return type(self)(self.left - 1, self.lead + (1 if has_hit else -1))

    def step(self, first, second, random):
        return self.after(random.random() < self.odds(first, second))

    def score(self):
        return self.lead


class WithDefault(Shots):
    def step(self, first, second, random=global_random):
        return super().step(first, second, random)


class ByKeyword(Shots):
    def step(self, first, second, *, random):
        return super().step(first, second, random)


class ByPlace(Shots):
    def step(self, first, second, random, /):
        return super().step(first, second, random)


class Race(NamedTuple):
    """In turns: take a sure step, or throw for 0 to 3."""

    left: int = 4
    lead: int = 0

    def player(self):
        return 1 + self.left % 2

    def moves(self):
        return ["sure", "throw"] if self.left else []

    def play(self, move, random):
        gain = 1 if move == "sure" else random.randrange(4)
        return Race(self.left - 1, self.lead + (gain if self.player() == 1 else -gain))

    def score(self):
        return self.lead

    def bound(self):
        return 100


@pytest.mark.parametrize("start", [Shots(), WithDefault(), ByKeyword(), ByPlace(), Race()])
def test_the_checks_take_it_and_exact_solvers_refuse_it(start):
    assert gt.check_game(start, 3)
    check_rules(start, 5)
    with left_unchanged(start):
        pass
    in_turns = start if isinstance(start, Race) else gt.in_turns(start)
    for solver, game in (gt.solve, start), (gt.solve_markov, start), (gt.nash_search, start), (gt.minimax, in_turns):
        with pytest.raises(gt.GameError, match="throws its own dice"):
            solver(game)


def test_the_checks_take_it_over_candidates():
    check_rules(as_position(Shots(), moves=lambda position, player: [0]), 5)


def test_a_draw_from_another_generator_is_reported():
    other = global_random.Random(0)

    class Careless(Shots):
        def step(self, first, second, random):
            return super().step(first, second, other)

    assert "draw only from that generator" in str(gt.check_game(Careless()))
