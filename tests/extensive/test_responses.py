"""Exploitability with hidden information, against OpenSpiel's figures and each tree's own matrix."""

import random
from fractions import Fraction as F

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import best_response, expected_game_score

import gametheory as gt
from gametheory import games
from gametheory.games import knowing, tree


def random_table(game):
    table = policy.TabularPolicy(game)
    weights = np.random.default_rng(0).random(table.legal_actions_mask.shape) * table.legal_actions_mask
    table.action_probability_array = weights / weights.sum(axis=1, keepdims=True)
    return table


@pytest.mark.parametrize(("name", "theirs"), [("kuhn_poker", 11 / 24), ("leduc_poker", 2.373611111111)])
def test_random_play_loses_what_openspiel_says(name, theirs):
    game = pyspiel.load_game(name)
    assert np.mean([gt.exploitability(game, "random", seat) for seat in (1, 2)]) == pytest.approx(theirs)


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker(suit_isomorphism=True)"])
def test_an_openspiel_policy_gets_openspiels_best_response(name):
    game = pyspiel.load_game(name)
    table, start = random_table(game), game.new_initial_state()
    for player, sign in (1, 1), (2, -1):
        theirs = sign * best_response.BestResponsePolicy(game, player - 1, table).value(start)
        assert gt.best_response(start, table, player).value == pytest.approx(theirs)


def test_every_form_of_game_takes_every_form_of_policy():
    game = pyspiel.load_game("kuhn_poker")
    table, state = random_table(game), game.new_initial_state()
    theirs = expected_game_score.policy_value(state, [table, table])[0]

    def function(position, player):
        return dict(zip(position.moves(), table.policy_for_key(position.information()), strict=True))

    for start in game, state, gt.from_openspiel(state), gt.extensive_form(state):
        for each in table, policy.python_policy_to_pyspiel_policy(table), function, gt.bot(function):
            assert gt.head_to_head(start, each, table) == pytest.approx(theirs)
        assert gt.exploitability(start, gt.solve(state, exact=True), 2) == pytest.approx(0, abs=1e-12)


def test_hidden_moves_made_at_once():
    game = pyspiel.load_game("goofspiel(num_cards=3,imp_info=True,points_order=descending)")
    in_turns = pyspiel.convert_to_turn_based(game)
    theirs = best_response.BestResponsePolicy(in_turns, 1, policy.UniformRandomPolicy(in_turns))
    for each in "random", policy.UniformRandomPolicy(game), pyspiel.UniformPolicy():
        found = gt.best_response(game, each, 2)
        assert found.value == pytest.approx(-theirs.value(in_turns.new_initial_state()))
    assert gt.head_to_head(game, "random", gt.bot(found.policy)) == pytest.approx(found.value)


def bold(position, player):
    return position.moves()[-1]


def test_the_response_is_a_policy_that_gets_its_value():
    for game in games.kuhn(), gt.extensive_form(games.kuhn()):
        found = gt.best_response(game, bold, 2)
        assert found.solved
        assert found.policy["the jack after a bet"] == "fold"
        assert found.value == pytest.approx(-1 / 3) == gt.head_to_head(game, bold, found.policy)
        assert gt.exploitability(game, bold) == pytest.approx(1 / 3 - 1 / 18)
        with pytest.raises(gt.GameError, match="player 2's best response"):
            gt.head_to_head(game, found.policy, bold)
    assert found.policy(games.kuhn()._replace(hands=(0, 2), history=("bet",)), 2) == "call"


def test_a_policy_may_draw_its_move():
    def listed(position, player, random):
        return random.choice(position.moves())

    def sampled(position, player, random):
        return position.moves()[random.random() < 0.5]

    uniform = gt.exploitability(games.kuhn(), "random")
    assert gt.exploitability(games.kuhn(), listed) == pytest.approx(uniform)
    found = gt.exploitability(games.kuhn(), sampled, samples=400)
    assert found == pytest.approx(uniform, abs=0.1)
    assert "400 samples" in repr(found)


def test_a_strategy_may_leave_out_the_sets_that_it_avoids():
    always_bet = {f"the {card}": "bet" for card in ("jack", "queen", "king")}
    assert gt.best_response(games.kuhn(), always_bet, 2).value == pytest.approx(F(-1, 3))
    assert gt.exploitability(knowing("blind", {"a": 1, "b": 3}), {"blind": "a"}) == 2
    open_game = tree([[3, 5], [2, 9]])
    assert gt.head_to_head(open_game, gt.solve(open_game), "random") == 4


def test_a_tree_shows_a_policy_nothing_to_peek_at():
    with pytest.raises(gt.GameError, match=r"position\.hands"):
        gt.exploitability(gt.extensive_form(games.kuhn()), lambda position, player: position.hands)


def remembers(position, player, random, memory):
    memory["seen"] = True
    return position.moves()[0]


@pytest.mark.parametrize(
    ("bot", "keywords", "cause"),
    [
        (lambda at, _: at.moves()[at.hands[0] > at.hands[1]], {}, "peeks .* with the queen"),
        (lambda at, _: random.choice(at.moves()), {}, "dice of its own"),
        (lambda at, _: "raise", {}, "'raise', which is not legal"),
        (remembers, {}, "memory"),
        ("nash", {}, "nash cannot play a game with hidden information"),
        ({"the jack": "bet"}, {}, "does not say what player 1 does with the queen"),
        (pyspiel.UniformRandomPolicy(pyspiel.load_game("kuhn_poker")), {}, "needs OpenSpiel's states"),
        ("random", {"depth": 2}, "leave out depth"),
        ("random", {"discount": 0.5}, "leave out discount"),
        ("random", {"samples": 9}, "leave out samples"),
        ("random", {"candidates": 2}, "leave out candidates"),
    ],
)
def test_what_is_refused(bot, keywords, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.exploitability(games.kuhn(), bot, **keywords)
