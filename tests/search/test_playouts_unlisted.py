"""Playouts of games that do not list their moves."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from tests.search.playout_tools import assert_means, samples_of


@dataclass(frozen=True)
class Pursuit:
    """Any number is a move, so it lists none."""

    turns: int = 3
    gap: float = 0.0

    def step(self, one, two):
        return replace(self, turns=self.turns - 1, gap=self.gap + one - two)

    def reward(self, one, two):
        return 0.5

    def score(self):
        return self.gap


class EndingPursuit(Pursuit):
    def is_over(self):
        return self.turns == 0


def speeds(position, player):
    return [0.0, 0.25]


def test_a_game_without_moves():
    def cells(position, **options):
        return gt.compare(position, moves=speeds, evaluate=gt.playouts(1000, **options)).matrix.payoffs

    def until_the_end(position, player):
        return player if position.turns else None

    first_turn = np.array([[0.5, 0.25], [0.75, 0.5]])
    assert (cells(Pursuit(), length=0) == first_turn).all()
    assert (cells(Pursuit(), policy=until_the_end) == first_turn - 1).all()
    assert (cells(EndingPursuit(), policy=lambda position, player: player) == first_turn - 1).all()
    assert (cells(Pursuit(), policy=lambda position, player: player, length=6) == first_turn - 3).all()
    with pytest.raises(gt.GameError, match=r"no method moves.*policy="):
        gt.playouts(1000)(Pursuit(), [0.0], [0.0])
    with pytest.raises(gt.LimitError, match="length"):  # it picks among the caller's moves, and never ends
        cells(Pursuit())
    with pytest.raises(gt.LimitError, match=r"length.*returns None"):
        cells(Pursuit(), policy=lambda position, player: 1)


def test_none_as_a_candidate_is_only_a_move():
    class Passing(Pursuit):
        def step(self, one, two):
            return super().step(one or 0, two or 0)

    assert samples_of(Passing(), [None], [2], each=1, length=0).item() == 0.5 - 2


def test_candidates_for_only_one_player_do_not_end_the_game():
    def running_out(position, player):
        return [0.0] if position.turns > player else []

    with pytest.raises(gt.GameError, match="only one player has moves"):
        gt.compare(Pursuit(), moves=running_out, evaluate=gt.playouts(100))


def planets():
    return pw.parse("P 0 0 1 40 5\nP 6 0 2 30 3\nP 3 2 0 10 4")


def test_planet_wars_is_scored_as_the_searches_score_it():
    state = planets()
    rows, cols = (pw.candidates(state, player)[:2] for player in (1, 2))
    assert (samples_of(state, rows, cols, each=1, length=0)[0] == gt.compare(state).matrix.payoffs[:2, :2]).all()


def test_planet_wars_at_random_to_the_end():
    state = replace(planets(), last_turn=3)

    def lead(state):
        return state.total_ships(1) - state.total_ships(2)

    def expected(state):
        if state.is_over:
            return lead(state)
        pairs = itertools.product(pw.candidates(state, 1), pw.candidates(state, 2))
        return np.mean([expected(state.step(*pair)) for pair in pairs])

    attack = [(0, 2, 11)]
    assert_means(samples_of(state, [attack], [[]], each=200), expected(state.step(attack, [])) - lead(state))


def test_planet_wars_by_scripts():
    def wait(state, player):
        return []

    def expand(state, player):
        return [(player - 1, 2, 11)] if state.turn == 0 else []

    found = gt.compare(replace(planets(), last_turn=10), moves=lambda *_: [wait, expand], evaluate=gt.playouts())
    # Growth differs by 2 for 10 turns. The neutral planet costs 10, and grows by 4 for the 6 turns after the trip.
    assert found.matrix.payoffs.tolist() == [[20, 20 - 14], [20 + 14, 20]]
    assert found.interval == (20, 20)
    with pytest.raises(gt.IllegalMoveError, match="returned None, but the game is not over"):
        gt.compare(planets(), evaluate=gt.playouts(policy=lambda state, player: None))


def test_a_wait_of_hours_is_refused():
    with pytest.raises(gt.LimitError, match=r"minutes.*length"):
        gt.compare(pw.random_map(0), evaluate=gt.playouts(10**7))
