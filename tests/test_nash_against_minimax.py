"""The central experiment's own machinery, against the library's bots and best responses."""

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from experiments.nash_against_minimax import choosers, design, exact, matches, positions, summaries
from experiments.nash_against_minimax.choosers import CHALLENGER, DEEP, MAXIMIN, NAIVE, NASH, RESTRICTED
from experiments.nash_against_minimax.records import Outcome, Saving, Setting
from experiments.nash_against_minimax.turns import Turn
from gametheory.games import planetwars as pw

PUSHING = gt.games.oshi_zumo(7, size=1)


def tabulated(start, **setting):
    graph = exact.Graph(start)
    return graph, exact.tabulate(graph, Setting("a game", **setting), graph.static_ranking(), [0]).policies


def as_bot(graph, policy):
    states = {position: state for state, position in enumerate(graph.positions)}

    def bot(position, player):
        chances = policy[player][graph.game.move_starts[player - 1][states[position]] :]
        return dict(zip(position.moves(player), chances.tolist(), strict=False))

    return bot


def test_the_restricted_response_is_the_librarys():
    gains = np.random.default_rng(0).normal(size=(30, 4, 5))
    habits = np.full((30, 4), 1 / 4), np.full((30, 5), 1 / 5)
    for matrix, found in zip(gains, choosers.strategies(RESTRICTED, choosers.Matrices(gains, *habits)), strict=True):
        model = np.eye(5)[matrix.mean(axis=0).argmin()]
        assert found == pytest.approx(gt.restricted_nash(matrix, model, choosers.TRUST).strategy, abs=1e-6)


def test_exact_scores_are_those_of_the_librarys_tree_searches():
    graph, policies = tabulated(PUSHING, cells="exact", candidates=4, noise=10)
    nash, maximin = (as_bot(graph, policies[name]) for name in (NASH, MAXIMIN))
    lead = gt.head_to_head(PUSHING, nash, maximin) - gt.head_to_head(PUSHING, maximin, nash)
    assert graph.score(policies[NASH], policies[MAXIMIN]) == pytest.approx(0.5 + lead / 4)
    lead = gt.best_response(PUSHING, nash, player=2).value - gt.best_response(PUSHING, nash, player=1).value
    assert 0 < graph.score(policies[NASH], graph.best_response(policies[NASH])) == pytest.approx(0.5 + lead / 4)


def test_on_exact_cells_only_nash_holds_its_challenger():
    graph, policies = tabulated(PUSHING, cells="exact")
    challenged = {name: graph.score(policy, graph.best_response(policy)) for name, policy in policies.items()}
    assert (challenged[NASH], challenged[MAXIMIN]) == (0.5, 0)


@pytest.mark.parametrize(("chooser", "plies"), [(MAXIMIN, 2), (DEEP, 4)])
def test_the_tables_hold_moves_that_alpha_beta_finds_best(chooser, plies):
    graph, policies = tabulated(PUSHING, cells="static")
    bot = as_bot(graph, policies[chooser])
    for position in graph.positions[::9]:
        for player in 1, 2:
            chances, shown = bot(position, player), gt.in_turns(position, player)
            found = gt.alphabeta(shown.play(max(chances, key=chances.get)), plies - 1)
            assert found.first_players_value == pytest.approx(gt.alphabeta(shown, plies).first_players_value)


def test_in_planet_wars_the_best_reply_holds_each_chooser_to_its_bound():
    state = pw.example()
    turn, known = Turn(state, design.STATIC, 0), gt.compare(state)
    assert turn.gap(1) == turn.gap(2) == known.minimax - known.maximin > 0

    def challenged(chooser, player):
        own = turn.strategy(chooser, player)
        return own @ turn.matrices(player).gains[0] @ turn.challenge(own, player, trusts_plans=True)

    assert (challenged(MAXIMIN, 1), -challenged(MAXIMIN, 2)) == (known.maximin, known.minimax)
    assert (challenged(NASH, 1), -challenged(NASH, 2)) == pytest.approx((known.value, known.value), abs=1e-6)
    assert challenged(NAIVE, 1) <= known.maximin


@pytest.mark.parametrize("player", [1, 2])
def test_the_challenger_answers_this_turns_orders(player):
    state = pw.random_map(0)
    turn, replies = Turn(state, design.STATIC, 0), pw.candidates(state, 3 - player)
    assert any(order.delay for move in turn.moves[player] for order in move.orders)
    for move, strategy in zip(turn.moves[player], np.eye(len(turn.moves[player])), strict=True):
        sides = ([list(move)], replies) if player == 1 else (replies, [list(move)])
        gains = np.ravel(pw.payoff_matrix(state, *sides)) * (1 if player == 1 else -1)
        assert turn.challenge(strategy, player).argmax() == gains.argmin()


def test_a_game_on_shared_matrices_is_the_arenas_game():
    def playing(chooser, seat):
        def bot(state):
            turn = Turn(state if seat == 1 else state.swapped(), design.NOISY, 3)
            return turn.draw(turn.strategy(chooser, seat), seat)

        return bot

    start = pw.parse(pw.random_map(3).to_text(), last_turn=25)
    replay = gt.play_game(playing(MAXIMIN, 1), playing(NAIVE, 2), start)
    [first] = matches.outcomes(design.NOISY, [(MAXIMIN, NAIVE)], 0, 3, 25)
    [second] = matches.outcomes(design.NOISY, [(NAIVE, MAXIMIN)], 1, 3, 25)
    assert not replay.forfeit
    assert first.score == 1 - second.score == {1: 1, 2: 0}[replay.winner]


def test_both_seats_see_the_same_playouts():
    turn = Turn(pw.example(), design.PLAYOUTS, 0)
    first, second = turn.played_out(1, turn.moves[1], 2, 0), turn.played_out(2, turn.moves[2][::-2], 2, 0)
    assert first.std() > 0
    assert np.array_equal(-second, first.swapaxes(1, 2)[:, [3, 1]])


def test_noise_in_the_judge_does_not_favour_mixing():
    noise = np.random.default_rng(0).normal(size=(2000, 4, 2, 6))
    for strategy in [1, 0], [0.5, 0.5]:
        assert abs(np.mean([positions.against_best_reply(np.array(strategy), each) for each in noise])) < 0.04


def test_gains_are_compared_map_by_map():
    results = {(NASH, MAXIMIN): [1, 0, 1, 1], (NASH, CHALLENGER): [1, 0.5, 1], (MAXIMIN, CHALLENGER): [0.5, 0, 0.5, 1]}
    outcomes = [
        Outcome(design.STATIC, *pairing, sample, score, 0)
        for pairing, scores in results.items()
        for sample, score in enumerate(scores)
    ]
    row = summaries.mixing(outcomes).iloc[0]
    assert (row["head_to_head"], row["challenger"]) == (25, 50)


def test_copies_of_a_games_positions_do_not_narrow_the_interval():
    savings = [Saving(design.STATIC, NAIVE, game, 1, gain, 0, 1) for game, gain in enumerate([1, 2, 6])]
    once, often = (summaries.positions(savings * copies).filter(like="against") for copies in (1, 5))
    pd.testing.assert_frame_equal(once, often)
    assert once["against_challenger_high"].item() == pytest.approx(3 + 4.3027 * (7 / 3) ** 0.5, abs=1e-3)
