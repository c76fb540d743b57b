import dataclasses
import random

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from gametheory._runtime.threads import one_thread
from gametheory.games import planetwars as pw
from tests.planetwars import reference
from training import calibration

RESULTS = {1: 1, 0: 0, 2: -1}


@pytest.fixture(scope="module")
def middle_game():
    return gt.play_game("greedy", "reflex", seed=4)[12]


def cell(state, first=(), second=()):
    return pw.playouts(20)(state, [first], [second]).item()


@pytest.mark.parametrize("seed", range(40))
def test_the_last_turn_is_the_referees(seed):
    state, draw = reference.random_state(seed), random.Random(seed)
    state = dataclasses.replace(state, last_turn=state.turn + 1)
    rows, cols = ([reference.random_move(draw, state, player) for _ in range(3)] for player in (1, 2))

    def result(*moves):
        now = ([order[:3] for order in move if not order[3]] for move in moves)
        return RESULTS[(state if state.is_over else state.step(*now)).winner]

    assert pw.playouts(9)(state, rows, cols).tolist() == [[result(row, col) for col in cols] for row in rows]


def test_exact_cells_close_the_interval():
    assert gt.compare(pw.parse("P 0 0 1 41 5\nP 9 0 2 40 5", turn=199), evaluate=pw.playouts()).interval == (1, 1)


@pytest.mark.parametrize(
    ("text", "turn", "result"),
    [
        ("P 0 0 1 0 0\nP 9 0 0 50 5\nF 2 40 0 1 9 3", 0, 1),  # a planet with no ships outlives a doomed fleet
        ("P 0 0 0 50 5\nP 9 0 0 50 5\nF 1 5 1 0 9 4\nF 2 40 0 1 9 3", 0, 1),  # the first to be wiped out loses
        ("P 0 0 0 50 5\nP 9 0 0 50 5\nF 1 5 1 0 9 3\nF 2 40 0 1 9 3", 0, 0),
        ("P 0 0 1 5 1\nP 9 0 2 0 0\nF 2 90 1 0 9 2", 0, -1),
        ("P 0 0 1 41 5\nP 30 0 2 40 5", 175, 1),  # one ship is enough when nothing can arrive in time
        ("P 0 0 1 60 1\nP 30 0 2 40 2", 175, -1),
        ("P 0 0 1 60 1\nP 30 0 2 40 2", 180, 0),
        ("P 0 0 1 60 1\nP 30 0 2 40 9", 200, 1),
    ],
)
def test_games_that_end_get_their_result(text, turn, result):
    state = pw.parse(text, turn=turn)
    assert (cell(state), cell(state.swapped())) == (result, -result)


def test_future_orders_send_what_they_can():
    state = pw.parse("P 0 0 1 50 1\nP 30 0 2 40 1\nP 2 0 0 500 0\nP 0 3 1 0 1", turn=190)
    # Player 1 will end 20 ahead, less what it throws at the neutral.
    assert [cell(state, [(0, 2, ships, 3)]) for ships in (19, 20, 21, 10**12)] == [1, 0, -1, -1]
    assert cell(state, [(3, 2, 99, 3)]) == 1  # it has only 3 ships by then
    assert cell(state, [(1, 2, 40, 3), (0, 2, 50, 10**9)]) == 1
    assert cell(state.swapped(), [], [(0, 2, 21, 3)]) == 1


def test_the_policy_leaves_a_future_orders_ships_alone():
    state = pw.parse("P 0 0 1 50 0\nP 30 0 2 30 0\nP 0 2 0 500 0\nP 2 0 0 1 5", turn=185)
    assert cell(state) == 1
    assert cell(state, [(0, 2, 50, 6)]) == -1


def test_the_players_are_treated_alike(middle_game):
    rows, cols = (pw.candidates(middle_game, player, 3) for player in (1, 2))
    one = pw.playouts(900, seed=1).estimate(middle_game, rows, cols)
    other = pw.playouts(900, seed=2).estimate(middle_game.swapped(), cols, rows)
    noise = np.hypot(one.standard_errors, other.standard_errors.T)
    assert (abs(one.matrix.payoffs + other.matrix.payoffs.T) < 4 * noise).all()
    assert noise.max() < 0.15
    assert abs(gt.compare(pw.random_map(1), evaluate=pw.playouts()).value) < 0.1


def test_cells_share_their_luck(middle_game):
    simulate = pw.playouts().simulator(middle_game, [[], []], [[]])
    values = simulate(np.repeat([0, 1], 100), np.zeros(200, int), np.random.default_rng(0)).reshape(2, 100)
    assert values[0] == pytest.approx(values[1], abs=1e-5)
    assert values[0].std() > 0.01


def test_an_opponent_that_searches_for_its_replies_does_better(middle_game):
    plain, searched = (pw.playouts(150, turns=3, replies=n)(middle_game, [[]], [[]]).item() for n in (1, 4))
    assert searched < plain


@pytest.mark.parametrize("bad", [{"turns": 0}, {"variety": "high"}, {"replies": 1.5}])
def test_bad_settings_of_playouts_are_named(bad):
    with pytest.raises(gt.GameError, match=next(iter(bad))):
        pw.playouts(**bad)


def test_a_seed_gives_one_result_on_any_number_of_cores(middle_game):
    def payoffs(seed, **options):
        return gt.compare(middle_game, 4, evaluate=pw.playouts(500, seed, **options)).matrix.payoffs.tolist()

    with one_thread():
        alone = payoffs(1)
    assert alone == payoffs(1) == payoffs(1, workers=2) != payoffs(2)


def test_a_very_long_game_is_judged_as_a_usual_one():
    text = "P 0 0 1 50 5\nP 12 0 2 40 5\nP 3 0 0 10 4\nP 9 0 0 10 4"
    assert cell(pw.parse(text, last_turn=10**6)) == cell(pw.parse(text, last_turn=300))


def test_searches_and_bots_take_it():
    ahead, evaluate = pw.parse("P 0 0 1 90 5\nP 12 0 2 40 3\nP 3 0 0 10 4"), pw.playouts(50)
    assert 0.5 < gt.nash_search(ahead, depth=2, candidates=2, evaluate=evaluate).value <= 1
    short = dataclasses.replace(ahead, last_turn=4)
    for name in "greedy", "maximin", "nash":
        assert gt.play_game(gt.bot(name, candidates=3, evaluate=evaluate), "turtle", short).winner == 1


def test_what_it_cannot_score_is_named():
    with pytest.raises(gt.GameError, match=r"is for Planet Wars.*gt\.playouts"):
        gt.compare(gt.games.goofspiel(3), evaluate=pw.playouts())
    with pytest.raises(gt.GameError, match="for scripts"):
        gt.compare(pw.example(), moves=lambda state, player: [lambda state, player: []], evaluate=pw.playouts())
    with pytest.raises(gt.IllegalMoveError, match="has only"):
        cell(pw.example(), [(1, 0, 10**6)])


def test_the_fit_recovers_a_known_trust():
    odds = np.repeat([-2.0, 2.0], 10)  # the side that is ahead wins nine games in ten
    results = np.sign(odds) * np.tile([-1] + [1] * 9, 2)
    trust = calibration.fit_trust(list(odds.reshape(-1, 1, 1, 1)), results)
    assert np.tanh(2 * trust) == pytest.approx(0.8, abs=0.01)


def test_more_positions_of_the_same_games_do_not_narrow_an_interval():
    once = pd.DataFrame({"game": range(50), "won": [0, 1] * 25})
    often = pd.concat([once] * 9, ignore_index=True)
    assert {calibration.ratio(table, table.won, 1, "{:.1f}".format) for table in (once, often)} == {"0.5 (0.4 to 0.6)"}


def test_the_networks_cells_are_its_values_a_turn_later(middle_game):
    rows, cols = (pw.candidates(middle_game, player, 4) for player in (1, 2))
    later = pw.network().values(middle_game.step(row, col) for row in rows for col in cols)
    assert pw.network()(middle_game, rows, cols).ravel() == pytest.approx(later)
    batched = gt.compare(middle_game, 4, evaluate=gt.batched(pw.network().values))
    assert gt.compare(middle_game, 4, evaluate=pw.network()).value == pytest.approx(batched.value)


def test_the_network_counts_a_finished_game_as_its_result():
    last = pw.parse("P 0 0 1 41 5\nP 9 0 2 40 5\nP 1 0 0 9 0", turn=199)
    assert pw.network()(last, [[], [(0, 2, 1)], [(0, 2, 2)]], [[]]).tolist() == [[1], [0], [-1]]
    assert pw.network().values([last.step([], []), last.step([(0, 2, 2)], [])]).tolist() == [1, -1]


def test_the_judge_ends_games_early_with_the_same_winners():
    for seed in range(3):
        whole, judged = (gt.play_game("reflex", "expander", seed=seed, judge=judge) for judge in (None, pw.judge()))
        assert judged.winner == whole.winner
        assert len(judged) < len(whole)
    assert pw.judge()(pw.random_map(0)) is pw.judge()(pw.random_map(0, planets=40)) is None
    with pytest.raises(gt.GameError, match=r"judge=pw\.judge\(0\.99\)"):
        gt.play_game("reflex", "turtle", judge=pw.judge)
