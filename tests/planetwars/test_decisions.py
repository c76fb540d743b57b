import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw

START = pw.random_map(3)
SHORT = pw.parse(START.to_text(), last_turn=25)


@pytest.mark.parametrize("player", [1, 2])
def test_a_games_moves_come_from_the_matrices_that_are_shown(player):
    bots = [gt.bot("best", candidates=8, pessimism=0), "greedy"]
    replay = gt.play_game(*(bots if player == 1 else bots[::-1]), SHORT, seed=5)
    decisions = pw.decisions(replay, player, seed=5, candidates=8, pessimism=0)
    assert len(decisions) == len(replay.moves)
    for turn, decision in enumerate(decisions):
        played = replay.moves[turn][player - 1]
        assert decision.position.step(decision.move, []) == decision.position.step(played, [])
        assert decision.strategy[list(decision.matrix.rows).index(decision.move)] > 0
        most_tried = decision.playouts == decision.playouts.max()
        assert decision.means[list(decision.rows).index(decision.move)] == decision.means[most_tried].max()
    assert any(list(decision.move) for decision in decisions)


def test_a_matchs_game_is_explained_by_its_seed():
    match = gt.match("best", "greedy", 2, starts=SHORT, store=None, workers=1)
    assert len(pw.decisions(match.replay(1), 2, match.games["seed"][1])) == 25


def test_another_players_moves_are_not_explained():
    with pytest.raises(gt.GameError, match=r"\(rusher\) did not move as best"):
        pw.decisions(gt.play_game("rusher", "greedy", SHORT))


def test_the_rounds_set_who_gets_the_playouts():
    decision = pw.decide(START, rounds=[(2, 4), (3, 2)])
    assert sorted(decision.playouts) == [2] * (len(decision.rows) - 4) + [5] * 4
    assert decision.matrix.shape == (2, min(3, len(decision.cols)))  # each round begins at the leading column


def test_the_prior_is_a_head_start_for_the_policys_move_alone():
    with_prior, without = (pw.decide(START, rounds=[(4, 4)], prior=prior).means for prior in (0.25, 0))
    assert with_prior - without == pytest.approx([0.25] + [0] * (len(without) - 1), abs=1e-6)


def test_the_first_of_a_users_moves_has_no_head_start():
    def means(rows):
        return pw.decide(START, moves=lambda _, player: rows if player == 1 else [[]], variety=0).means

    rows = [[(1, 0, 30)], []]
    assert means(rows) == pytest.approx(means(rows[::-1])[::-1])


def test_best_takes_a_users_candidates_and_evaluator():
    state = pw.parse("P 0 0 1 40 5\nP 12 0 2 40 5\nP 3 0 0 10 4", last_turn=1)

    def moves(state, player):
        return [[], [(player - 1, 2, 11)]]

    def pennies(state, rows, cols):
        return [[float(bool(list(row)) == bool(list(col))) for col in cols] for row in rows]

    decision = pw.decide(state, moves=moves, evaluate=pennies, solve=gt.solve)
    assert decision.matrix.payoffs.tolist() == np.eye(2).tolist()
    assert decision.strategy == pytest.approx([0.5, 0.5])
    bot = gt.bot("best", moves=moves, evaluate=pennies, solve=gt.solve)
    assert {len(gt.play_game(bot, "turtle", state, seed=seed).moves[0][0]) for seed in range(10)} == {0, 1}


@pytest.mark.parametrize(("pessimism", "row"), [(0, 0), (0.5, 1), (1, 2)])
def test_pessimism_weighs_a_rows_worst_column_with_its_mean(pessimism, row):
    def moves(state, player):
        return [[(player, 0, ships)] for ships in range(1, 5 - player)]

    decision = pw.decide(START, moves=moves, evaluate=lambda *_: [[-4, 12], [1, 5], [1.5, 1.5]], pessimism=pessimism)
    assert decision.move == decision.rows[row]
    with pytest.raises(gt.GameError, match="pessimism would have no effect with your own solve"):
        pw.decide(START, solve=gt.solve, pessimism=0.123)


def test_bests_cells_are_those_of_the_public_evaluator_for_this_turns_orders():
    def moves(state, player):
        return [[(player, 0, 30), (player, 0, 60, 1)], []] if player == 1 else [[]]

    decision = pw.decide(START, moves=moves, rounds=[(4, 2)], turns=9, variety=0, static=0, replies=1)
    public = pw.playouts(2, turns=9, variety=0)(START, [[(1, 0, 30)], []], [[]])
    assert decision.means == pytest.approx(public.ravel(), abs=0.08)  # it adds a little for ships


def test_best_can_score_its_own_candidates_by_expected_results():
    decision = pw.decide(START, evaluate=pw.playouts(600))
    assert decision.matrix.shape == (len(decision.rows), len(decision.cols))
    assert abs(decision.matrix.payoffs).max() <= 1


def test_best_can_play_the_equilibrium_of_its_own_matrix():
    decision = pw.decide(START, solve=gt.solve)
    assert (decision.strategy @ decision.matrix.payoffs).min() == pytest.approx(gt.solve(decision.matrix).value)


def test_a_solver_that_gives_no_strategy_is_named():
    def signs(payoffs):
        return np.array([2, -1, 0, 0])

    with pytest.raises(gt.GameError, match=r"solve=.*signs gave no strategy"):
        pw.decide(START, solve=signs)


def test_bests_candidates_are_a_part_that_the_main_job_takes():
    found = gt.compare(START, moves=pw.proposals, evaluate=pw.playouts(1000))
    assert min(found.matrix.shape) > 5
    assert found.interval[0] <= 0 <= found.interval[1]  # the start is symmetric
    played = gt.play_game("reflex", "turtle", SHORT).moves[0][0]
    assert START.step(found.matrix.rows[0], []) == START.step(played, [])


def test_a_settled_position_gets_one_look_unless_that_is_turned_off():
    far_ahead = pw.parse("P 0 0 1 400 5\nP 12 0 2 20 2\nP 3 0 0 10 4\nP 5 4 1 90 5\nP 9 5 0 10 4")
    assert pw.decide(far_ahead).playouts.max() == 1
    assert pw.decide(far_ahead, settled=1, rounds=[(5, 2)]).playouts.min() == 5
