"""Draws are seen, and blamed on whoever made them, however late in a long search they come."""

import itertools
import pickle
import random
import threading
from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory.core.rng import global_generator, seeded, without_dice

PYTHONS, NUMPYS = global_generator("random"), global_generator("numpy")
DRAWS = [PYTHONS.random, PYTHONS.gauss, NUMPYS.random, NUMPYS.normal, lambda: NUMPYS.randint(2)]


class Pennies(NamedTuple):
    """Matching pennies for four turns. Player 1 wins a point for each match."""

    shown: tuple = ()

    def moves(self, player):
        return [0, 1] if len(self.shown) < 4 else []

    def step(self, first, second):
        return type(self)((*self.shown, (first, second)))

    def score(self):
        return sum(first == second for first, second in self.shown)


@pytest.fixture(autouse=True)
def with_a_normal_variate_held_over():
    with seeded(0):
        PYTHONS.gauss(), NUMPYS.normal()
        yield


def states():
    return pickle.dumps((PYTHONS, NUMPYS))


def evenly(position, player):
    return {0: 0.5, 1: 0.5}


@pytest.mark.parametrize("draw", [*DRAWS, "its own"])
@pytest.mark.parametrize("discount", [1, 0.5])
def test_a_single_late_draw_is_refused_and_put_back(draw, discount):
    own, asked, before = random.Random(0), {}, states()

    def deciding_once(position, player):
        if position not in asked and len(asked) == 12:
            own.random() if draw == "its own" else draw()
        return asked.setdefault(position, 0)

    with pytest.raises(gt.GameError, match="dice of its own"):
        gt.exploitability(Pennies(), deciding_once, discount=discount)
    assert (len(asked), states(), own.getstate()) == (13, before, random.Random(0).getstate())


@pytest.mark.parametrize("draw", [*DRAWS, lambda: None])
def test_stated_probabilities_are_believed_and_the_generators_are_left_as_they_were(draw):
    calls, before = itertools.count(), states()

    def solving(position, player):
        if next(calls) % 50 == 49:
            draw()
        return evenly(position, player)

    assert gt.best_response(Pennies(), solving, 1).value == gt.head_to_head(Pennies(), solving, evenly) == 2
    assert states() == before


@pytest.mark.parametrize("draw", DRAWS)
def test_a_late_draw_by_the_game_is_the_games(draw):
    class Gusty(Pennies):
        def step(self, first, second):
            if self.shown == ((1, 0),) * 3:
                draw()
            return super().step(first, second)

    with pytest.raises(gt.GameError, match="the game drew random numbers"):
        gt.best_response(Gusty(), lambda position, player: 0, 1)


def test_a_noisy_estimate_is_not_blamed_on_the_policy():
    class Vague(Pennies):
        def score(self):
            return super().score() + 1e-9 * NUMPYS.random() * (len(self.shown) < 4 and self.shown[:1] == ((1, 0),))

    assert gt.best_response(Vague(), lambda position, player: 1, 1, depth=3).value == 3


def test_a_search_on_another_thread_does_not_see_the_looks():
    began, may_end, outcomes = threading.Event(), threading.Event(), []

    def search():
        with without_dice():
            began.set()
            may_end.wait()
        outcomes.append("no draw")

    class Waiting(Pennies):
        def step(self, first, second):
            if self.shown == ((1, 1),) * 3:
                may_end.set()
                other.join()
            return super().step(first, second)

    (other := threading.Thread(target=search, daemon=True)).start()
    began.wait()
    assert gt.best_response(Waiting(), evenly, 1).value == 2
    assert outcomes == ["no draw"]
