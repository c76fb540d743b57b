"""`compare` and the searches with a user's own candidates and evaluator."""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw
from tests.search import toys


class Guess(NamedTuple):
    """Both pick a number from 0 to 1, and player 1 wins the square of the distance. V is 1/4."""

    miss: float = 0.0

    def step(self, first, second):
        return Guess(first - second)

    def score(self):
        return self.miss**2


def grid(position, player):
    return np.linspace(0, 1, 5 if player == 1 else 7)


def squares(position, rows, cols):
    return np.subtract.outer(rows, cols) ** 2


def test_a_continuous_game_with_and_without_an_evaluator():
    calls = []

    def counted(*arguments):
        calls.append(arguments)
        return squares(*arguments)

    for evaluate in None, counted, gt.each_position(Guess.score):
        result = gt.compare(Guess(), moves=grid, evaluate=evaluate)
        assert np.asarray(result.matrix) == pytest.approx(squares(None, grid(None, 1), grid(None, 2)))
        assert (result.maximin, result.value, result.minimax) == pytest.approx((1 / 144, 0.25, 0.25))
        assert result.interval == (result.value, result.value)
        assert not result.solved
    assert len(calls) == 1
    assert gt.compare(object(), moves=grid, evaluate=squares).value == pytest.approx(0.25)
    assert gt.nash_search(Guess(), 1, moves=grid, evaluate=squares).value == pytest.approx(0.25)
    assert gt.compare(Guess(), 2, moves=grid).matrix.shape == (2, 2)


def ends(position, player):
    moves = position.moves(player)
    return sorted({*moves[:1], *moves[-1:]})


@functools.cache
def recursion(position, depth, solve):
    """Over the first and last moves, with the spot as the estimate."""
    if position.chances():
        return sum(chance * recursion(after, depth, solve) for chance, after in position.chances())
    if depth == 0:
        return position.spot
    if not position.moves(1):
        return position.score()
    rows, cols = ends(position, 1), ends(position, 2)
    cells = [[position.reward(a, b) + recursion(position.step(a, b), depth - 1, solve) for b in cols] for a in rows]
    return solve(np.array(cells, float))


@pytest.mark.parametrize("depth", [1, 2, 5])
@pytest.mark.parametrize("seed", range(12))
def test_deeper_searches_match_the_recursion(seed, depth):
    start, parts = toys.SimultaneousToy(seed), {"moves": ends, "evaluate": gt.each_position(lambda at: at.spot)}
    result = gt.compare(start, depth=depth, **parts)
    expected = [recursion(start, depth, solve) for solve in (toys.maximin, toys.nash_value, toys.minimax_of)]
    assert [result.maximin, result.value, result.minimax] == pytest.approx(expected)
    for switches in {}, {"bounds": True}, {"bounds": True, "double_oracle": True}:
        assert gt.nash_search(start, depth, **parts, **switches).value == pytest.approx(expected[1])


def test_random_parts_give_one_game_to_both_searches():
    rng = np.random.default_rng(0)
    for _ in range(5):
        parts = {"moves": lambda *_: rng.random(3), "evaluate": lambda *_: rng.random((3, 3))}
        result = gt.compare(Guess(), depth=2, **parts)
        assert result.maximin - 1e-9 <= result.solution.value <= result.minimax + 1e-9


def test_planet_wars_takes_either_part():
    orders = {1: [[], [(1, 0, 10)]], 2: [[], [(2, 0, 10)], [(2, 1, 5)]]}
    state = pw.parse("P 5 5 0 5 3\nP 0 0 1 50 5\nP 10 10 2 50 5")
    own_moves = gt.compare(state, moves=lambda _, player: orders[player])
    assert np.array_equal(own_moves.matrix, pw.payoff_matrix(state, orders[1], orders[2]))
    assert gt.compare(state, depth=2, moves=lambda _, player: orders[player]).matrix.shape == (2, 3)
    own_cells = gt.compare(state, 3, evaluate=gt.each_position(lambda after: int(after.ships[1])))
    sent = [sum(ships for _, _, ships in move) for move in pw.candidates(state, 1, 3)]
    assert own_cells.matrix.payoffs[:, 0].tolist() == [55 - ships for ships in sent]


def test_candidates_grow_by_double_oracle():
    payoffs = np.random.default_rng(0).normal(size=(300, 4)) @ np.random.default_rng(1).normal(size=(4, 300))

    def respond(position, player, moves, weights):
        return (payoffs[:, moves] @ weights).argmax() if player == 1 else (weights @ payoffs[moves]).argmin()

    moves = gt.grown_moves(respond, start=lambda *_: [0])
    result = gt.compare(object(), moves=moves, evaluate=lambda _, rows, cols: payoffs[np.ix_(rows, cols)])
    assert result.value == pytest.approx(gt.solve(payoffs).value)
    assert max(result.matrix.shape) < 40


def test_grown_candidates_start_from_the_games_own():
    game = games.goofspiel(5).step(1, 2)
    matrix = gt.compare(game).matrix.payoffs

    def respond(position, player, moves, weights):
        places = [position.moves(3 - player).index(move) for move in moves]
        gains = matrix[:, places] @ weights if player == 1 else -weights @ matrix[places]
        return position.moves(player)[gains.argmax()]

    assert gt.nash_search(game, 1, moves=gt.grown_moves(respond)).value == pytest.approx(gt.solve(matrix).value)


def holed(position, rows, cols):
    payoffs = squares(position, rows, cols)
    payoffs[1, 3] = np.nan
    return payoffs


@pytest.mark.parametrize("search", [gt.compare, functools.partial(gt.nash_search, depth=1)])
@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"evaluate": holed}, r"holed gave NaN for the cell \(1, 3\), where 0.25 meets 0.5"),
        ({"evaluate": lambda _, rows, cols: squares(_, cols, rows)}, r"shape \(7, 5\).*shape \(5, 7\)"),
        ({"evaluate": lambda *_: 1.0}, "returned 1.0"),
        ({"evaluate": lambda *_: [[1], [1, 2]]}, "different lengths"),
        ({"evaluate": lambda *_: np.full((5, 7), np.inf)}, r"inf for the cell \(0, 0\)"),
        ({"evaluate": Guess.score}, r"gt.each_position\(score\)"),
        ({"evaluate": gt.each_position(lambda at: at.miss or None)}, r"None for the cell \(0, 0\)"),
        ({"evaluate": np.zeros((5, 7))}, "must be a function"),
        ({"moves": lambda *_: None}, "must return a list"),
        ({"moves": None}, "no method moves"),
    ],
)
def test_a_faulty_part_is_named(search, parts, cause):
    with pytest.raises(gt.GameError, match=cause):
        search(Guess(), **{"moves": grid} | parts)


def test_a_built_in_game_refuses_an_illegal_candidate():
    with pytest.raises(gt.IllegalMoveError, match="the move 9"):
        gt.compare(games.goofspiel(4), moves=lambda *_: [1, 9])


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame, gt.MatrixGame])
def test_a_plain_matrix(kind):
    result = gt.compare(kind([[2, -1], [-1, 1]]))
    assert (result.maximin, result.value, result.minimax, result.solved) == (-1, pytest.approx(0.2), 1, True)
    assert "no saddle point; mixing gains 1.2" in repr(result)


def test_sampled_cells_get_an_interval_and_no_verdict_from_noise():
    def noisy(position, first, second, rng):
        return (first - second) ** 2 + rng.normal(size=len(first))

    result = gt.compare(Guess(), moves=grid, evaluate=gt.sampled(noisy, 50_000))
    low, high = result.interval
    assert 0.15 < low < 0.25 < high < 0.35
    assert (result.to_dict()["lower"], result.to_dict()["upper"], result.estimate.samples) == (low, high, 50_000)
    flat = gt.compare(Guess(), moves=grid, evaluate=gt.sampled(lambda _, first, __, rng: rng.random(len(first)), 9000))
    assert flat.maximin < flat.minimax
    assert flat.has_saddle_point is None
    assert "no saddle point" not in repr(flat)
    with pytest.raises(gt.GameError, match="depth=1"):
        gt.compare(Guess(), depth=2, moves=grid, evaluate=gt.sampled(noisy))


def test_playouts_pick_among_the_candidates_where_a_game_lists_no_moves():
    class Tug(NamedTuple):
        place: float = 0.0
        turns: int = 3

        def step(self, first, second):
            return Tug(self.place + first - second, self.turns - 1)

        def score(self):
            return self.place

    def pulls(position, player):
        return ([0, 1] if player == 1 else [0, 0.5]) if position.turns else []

    low, high = gt.compare(Tug(), moves=pulls, evaluate=gt.playouts(4000)).interval
    assert 0.85 < low < (1 - 0.5) + 2 * (0.5 - 0.25) < high < 1.15
