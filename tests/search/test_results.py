"""What the results of searches say, and the memory that they take."""

import tracemalloc
from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory import games
from tests.search.toys import first_move


def test_results_say_what_they_rest_on_and_whose_they_are():
    game = games.oshi_zumo(12).step(2, 3)
    assert "player 1's. They look 1 turn ahead" in repr(gt.compare(game))
    assert (gt.compare(game).solved, gt.compare(game, depth=None).solved, gt.compare(games.goofspiel(1)).solved) == (
        0,
        1,
        1,
    )
    assert "cover only the candidate moves" in repr(gt.compare(game, 3, None))
    assert not gt.nash_search(game, candidates=3).solved
    for result in gt.nash_search(game, 2), gt.mcts(game, 100, depth=2), gt.best_response(game, first_move, 1, 2):
        assert "player 1" in repr(result)
        assert "an estimate from the depth limit of 2" in repr(result)
    assert "for player 2, best move 4, an estimate" in repr(gt.alphabeta(games.connect_four("4"), 1))
    assert "saddle point; mixing gains nothing on this turn, and 2 on later turns" in repr(
        gt.compare(games.goofspiel(4), depth=None)
    )


class Wide(NamedTuple):
    board: tuple = (0,) * 2000
    count: int = 0

    def player(self):
        return 1 + self.count % 2

    def moves(self):
        return [0, 1, 2] if self.count < 40 else []

    def play(self, move):
        return Wide((move, *self.board[:-1]), self.count + 1)

    def score(self):
        return hash(self.board[:40]) % 1000


@pytest.mark.parametrize(
    "search", [lambda: gt.alphabeta(Wide(), nodes=8000, memory=4), lambda: gt.mcts(Wide(), 1000, playout=1, memory=4)]
)
def test_memory_is_a_real_cap(search):
    gt.mcts(Wide(), 2)
    tracemalloc.start()
    try:
        search()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 2 < peak / 2**20 < 5


class Wash(NamedTuple):
    """Its rewards sum to 0, but not in floats."""

    turn: int = 0

    def moves(self, player):
        return [0, 1] if self.turn < 3 else []

    def step(self, first, second):
        return Wash(self.turn + 1)

    def reward(self, first, second):
        return [-0.3, 0.1, 0.2][self.turn]

    def score(self):
        return 0


def test_rounding_from_deep_in_the_search_is_not_shown():
    assert repr(gt.nash_search(Wash())).startswith("V = 0 ")
    assert repr(gt.alphabeta(gt.in_turns(Wash()))).startswith("value 0 ")
    assert gt.compare(Wash(), depth=None).headline() == "0 (alpha-beta moving first) <= V = 0 <= 0 (moving second)"
    fair = games.tree([games.chance((0.1, 3), (0.3, -1), (0.6, 0))])
    assert repr(gt.alphabeta(fair)).startswith("value 0 ")
    assert gt.alphabeta(games.tree([1e-20, -1])).value == 1e-20
