import functools
import json
import random
from pathlib import Path

import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.bots.roster import PLAYERS
from gametheory.planetwars.candidates.generation import one_ply_scores
from tests.planetwars import reference

CHAMPIONS_POSITIONS = Path(__file__).parents[3] / "shared/planetwars/positions.json"

# Planet 2 is neutral, 3 is about to fall, the enemy is about to take 4, and 5 is nearer the front than 0.
EVERY_IDEA = pw.parse(
    "P 0 0 1 120 5\nP 14 0 2 20 5\nP 0 3 0 10 4\nP 3 -3 1 5 3\nP 4 3 0 30 5\nP 5 0 1 10 1\n"
    "F 2 40 1 3 12 6\nF 2 33 1 4 11 5"
)


@functools.cache
def middle_games():
    starts = [pw.parse(pw.random_map(seed).to_text(), last_turn=41) for seed in range(40, 48)]
    replays = [gt.play_game("greedy", "sniper" if k % 2 else "postmortem", start) for k, start in enumerate(starts)]
    return [pw.parse(replay[turn].to_text()) for replay in replays for turn in range(5, len(replay) - 1, 7)]


def rows_apart(payoffs):
    """How many rows differ by a ship or more from every other."""
    gaps = np.abs(payoffs[:, None] - payoffs).max(axis=2)
    return int(((gaps < 1).sum(axis=1) == 1).sum())


def steps_in(move):
    """Each step's verb and planet."""
    return [
        (step.split()[0], int(step.split(" with ")[0].split()[-1])) for step in str(move).split("; ") if step != "wait"
    ]


def described(state, orders):
    return str(pw.payoff_matrix(state, [orders], [[]]).rows[0])


@pytest.mark.parametrize("count", [2, 3, 12, 40])
def test_no_two_moves_come_to_the_same_thing_unless_one_is_waiting(count):
    for state in middle_games()[::2] + [reference.random_state(seed) for seed in range(30)]:
        matrix = gt.compare(state, count).matrix
        payoffs = np.asarray(matrix)
        np.testing.assert_array_equal(payoffs, pw.payoff_matrix(state, list(matrix.rows), list(matrix.cols)))
        for player, moves, lines in (1, matrix.rows, payoffs), (2, matrix.cols, payoffs.T):
            waiting = [str(move) for move in moves].index("wait")
            assert len(moves) <= count
            assert (np.diff(one_ply_scores(moves.forecast, player, moves.plans)) <= 0).all()
            for left_out in 0, waiting:
                assert rows_apart(np.delete(lines, left_out, axis=0)) == len(moves) - 1


def test_moves_that_differ_by_less_than_a_ship_count_once():
    for state in middle_games()[::4]:
        payoffs = np.asarray(gt.compare(state, settings=pw.Settings(flight_cost=0.001)).matrix)
        assert rows_apart(payoffs[1:]) == len(payoffs) - 1


def test_a_typical_middle_game_has_nine_real_choices():
    assert np.mean([rows_apart(np.asarray(gt.compare(state).matrix)) >= 9 for state in middle_games()]) >= 0.75


@pytest.mark.skipif(not CHAMPIONS_POSITIONS.exists(), reason="the champion's positions are not beside the checkout")
def test_so_do_the_champions_games_and_large_matrices_stay_full():
    states = [pw.parse(text) for text in json.loads(CHAMPIONS_POSITIONS.read_text())]
    assert np.mean([rows_apart(np.asarray(gt.compare(state).matrix)) >= 9 for state in states]) >= 0.75
    assert np.median([len(gt.compare(state, 64).row) for state in states]) == 64


def test_the_matrix_is_small_where_nothing_matters():
    settled = pw.parse("P 0 0 1 50 1\nP 2 0 1 50 1\nP 0 2 1 50 1\nP 20 0 2 50 1\nP 20 2 2 50 1", turn=195)
    assert max(gt.compare(settled, 64).matrix.shape) <= 2


def test_the_list_covers_every_idea():
    for player, state in (1, EVERY_IDEA), (2, EVERY_IDEA.swapped()):
        moves = pw.candidates(state, player)
        steps = {step for move in moves for step in steps_in(move)}
        assert {("take", 2), ("take", 1), ("defend", 3), ("snipe", 4)} <= steps
        assert "reinforce" in {verb for verb, _ in steps}
        assert "wait" in map(str, moves)


def test_the_positional_term_makes_no_verdict():
    results = [gt.compare(state) for state in middle_games()]
    assert {result.has_saddle_point for result in results} == {True, False}
    for result in results:
        matrix, no_term = result.matrix, pw.Settings(positional_weight=0)
        np.testing.assert_array_equal(matrix, pw.payoff_matrix(result.position, matrix.rows, matrix.cols, no_term))
        assert result.has_saddle_point or result.minimax - result.maximin >= 1


@pytest.mark.parametrize("bot", ["nash", "maximin", "alphabeta:plies=2"])
def test_the_positional_term_breaks_ties(bot):
    state = pw.parse("P 0 0 1 50 0\nP 6 0 1 0 0\nP 20 0 2 50 0\nP -6 0 1 0 0", last_turn=40)
    assert pw.evaluate(state, [(0, 1, 50)]) == pw.evaluate(state)
    after = gt.play_game(bot, lambda position, player: [], state)[1]
    assert [(fleet.source, fleet.target, fleet.ships) for fleet in after.fleets] == [(0, 1, 50)]


@pytest.mark.parametrize(
    ("orders", "text"),
    [
        ([(0, 2, 10)], "weaken 2 with 10 ships from 0, arriving on turn 3"),
        ([(0, 2, 11)], "take 2 with 11 ships from 0, arriving on turn 3"),
        ([(0, 1, 90)], "weaken 1 with 90 ships from 0, arriving on turn 14"),
        ([(0, 1, 91)], "take 1 with 91 ships from 0, arriving on turn 14"),
        ([(0, 2, 5), (5, 2, 6)], "take 2 with 11 ships from 0 and 5, arriving on turns 3 and 6"),
        ([(3, 2, 99, 1)], "weaken 2 with 99 ships from 3, arriving on turn 8 (none leaving now)"),
        ([(0, 3, 17)], "defend 3 with 17 ships from 0, arriving on turn 5"),
        ([(0, 3, 16)], "reinforce 3 with 16 ships from 0, arriving on turn 5, but lose it on turn 6"),
        ([(0, 4, 9, 1)], "snipe 4 with 9 ships from 0, arriving on turn 6 (none leaving now)"),
        ([(0, 4, 8, 1)], "weaken 4 with 8 ships from 0, arriving on turn 6 (none leaving now)"),
        ([(0, 2, 11, 90)], "head for 2 with 11 ships from 0, arriving on turn 93 (none leaving now)"),
    ],
)
def test_a_move_is_described_by_what_it_does(orders, text):
    assert described(EVERY_IDEA, orders) == text


@pytest.mark.parametrize("seed", range(40))
def test_only_ships_that_win_a_planet_take_it(seed):
    state, draw = reference.random_state(seed), random.Random(seed)
    given = pw.payoff_matrix(state, [[]], [reference.random_move(draw, state, 2) for _ in range(40)]).cols
    horizon = pw.horizon(state)
    for move in [*given, *pw.candidates(state, 2)]:
        held = reference.Future(state, ((), move.orders), horizon).held
        for verb, planet in steps_in(move):
            turns = [
                o.delay + reference.trip(state.planets, o.source, planet) for o in move.orders if o.target == planet
            ]
            owners = [(held[planet][t - 1][0], held[planet][t][0]) for t in turns if t <= horizon]
            if verb in ("take", "snipe"):
                assert any(before != 2 == after for before, after in owners)
            assert (verb in ("weaken", "head")) == all(after != 2 for _, after in owners)


@pytest.mark.parametrize("name", ["nash", "maximin", "alphabeta", "mcts", "uct"])
def test_the_bots_score_one_matrix_that_treats_the_players_alike(name):
    settings = PLAYERS[name].settings
    for state in middle_games()[::5]:
        here, there = (np.asarray(gt.compare(seen, settings=settings).matrix) for seen in (state, state.swapped()))
        np.testing.assert_array_equal(here, -there.T)
        np.testing.assert_array_equal(here, gt.compare(state).matrix)
