"""With no network at all, self-play's backed-up values close in on the truth."""

from typing import NamedTuple

import numpy as np
import pyspiel
import pytest

import gametheory as gt
from gametheory.core.positions import candidates_for
from gametheory.learning import self_play
from gametheory.learning.game import Game, random_play
from gametheory.learning.inputs import Features
from gametheory.learning.network import Network
from gametheory.learning.self_play import SelfPlay
from tests.learning.toys import Cards, Volley, Wide


def played(start, discount=1.0, moves=None, rounds=6, games=400):
    game, random = Game(lambda seed: start, candidates_for(start, moves=moves), discount), np.random.default_rng(0)
    sample = random_play(game, random)
    network = Network(Features.fit(sample.positions), None, sample.scale())
    games_in_play = SelfPlay(game, network, random)
    for _ in range(rounds):
        games_in_play.play(network, games=games)
    return network, games_in_play


def targets(start, *settings, **named):
    """The network's target for a position, after some self-play."""
    network, games_in_play = played(start, *settings, **named)
    examples = games_in_play.examples()
    by_features = dict(zip(map(bytes, examples.features), examples.values, strict=True))
    return lambda position: by_features.get(bytes(network.features.read([position])[0]))


GAMES = {
    "at once": (Cards().step(1, 2), 1),
    "in turns": (gt.games.tic_tac_toe().play(5).play(2), 1),
    "rewards and chance": (gt.games.goofspiel(4, "shuffled", prize=2).step(4, 1).turn_up(4), 1),
    "loops and a discount": (gt.games.soccer(3, 2), 0.8),
    "OpenSpiel": (gt.from_openspiel(pyspiel.load_game("oshi_zumo(coins=5,size=1,min_bid=1)")).step(2, 1), 0.9),
}


@pytest.mark.parametrize("name", GAMES)
def test_targets_equal_the_exact_solvers_values(name):
    start, discount = GAMES[name]
    assert targets(start, discount)(start) == pytest.approx(gt.solve_markov(start, discount).value, abs=1e-6)


PENNIES = [[[1, -2], [-2, 1]]]


@pytest.mark.parametrize(
    ("start", "discount", "limits"),
    [
        (gt.games.goofspiel(3, scoring="win"), 1, (-1, 1)),
        (gt.MarkovGame(PENNIES, np.zeros((1, 2, 2, 1))).position(0), 1, (-2, 1)),
        (gt.MarkovGame(PENNIES, np.full((1, 2, 2, 1), 0.5)).position(0), 0.5, (-2 / 0.75, 1 / 0.75)),
        (gt.games.goofspiel(3), 1, (-np.inf, np.inf)),
    ],
    ids=["rewards of 0", "a reward at the end", "discounted rewards", "rewards on the way"],
)
def test_values_are_held_to_what_rewards_can_add_up_to(start, discount, limits):
    assert played(start, discount, rounds=1, games=50)[1].scale()[2:] == pytest.approx(limits)


def test_a_games_own_dice_are_sampled_more_where_play_goes():
    goal = 0.55  # each shot is matching pennies
    assert targets(Volley())(Volley()) == pytest.approx(2 * (goal**3 + 3 * goal**2 * (1 - goal)) - 1, abs=0.05)


def test_only_the_candidates_are_played():
    assert targets(Wide(), moves=lambda position, player: [9, 12] if player == 1 else [8, 14])(Wide()) == 2


def test_a_full_graph_is_replaced_and_its_examples_are_kept(monkeypatch):
    for style in "_THOROUGH", "_BRISK":
        monkeypatch.setattr(self_play, style, getattr(self_play, style)._replace(most_states=30))
    monkeypatch.setattr(self_play, "_FADING_WHEN_FULL", 1)
    truth, target = gt.solve_markov(Cards()), targets(Cards(), rounds=3)
    last_turns = {each: value for each, value in zip(truth.positions, truth.values, strict=True) if len(each.one) == 1}
    met = {position: target(position) for position in last_turns if target(position) is not None}
    assert len(met) > len(last_turns) / 2
    assert met == {position: last_turns[position] for position in met}


def test_random_play_gives_each_position_the_discounted_rewards_after_it():
    class Countdown(NamedTuple):
        left: int = 3

        def moves(self, player):
            return [0] if self.left else []

        def step(self, one, two):
            return Countdown(self.left - 1)

        def reward(self, one, two):
            return self.left

        def score(self):
            return 0

    sample = random_play(Game(lambda seed: Countdown(), candidates_for(Countdown()), 0.5), np.random.default_rng(0))
    assert dict(zip(sample.positions, sample.returns, strict=True)) == {(3,): 3 + 1 + 0.25, (2,): 2.5, (1,): 1}
