"""Bots with a batched evaluator or in a game with its own dice, and the exact measure of a batched Nash bot."""

from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from tests.search.test_guided_mcts import ListedSkirmish, Needle, PlainBet, PlainSkirmish

BOTS = "greedy", "maximin", "alphabeta", "nash", "nash:depth=2", "mcts:simulations=400", "uct:simulations=400"


def scores(positions):
    return [position.score() for position in positions]


def rough(positions):
    """No two values are alike, so that every matrix has only one solution."""
    return [np.sin(hash(position) % 1009) for position in positions]


class Climb(NamedTuple):
    """Only an evaluator can tell that steps of 2 are best, since the end is far off."""

    turn: int = 0
    height: int = 0

    def player(self):
        return 1 + self.turn % 2

    def moves(self):
        return range(3 if self.turn < 40 else 0)

    def play(self, move):
        return Climb(self.turn + 1, self.height + move * (3 - 2 * self.player()))

    def score(self):
        return self.height if self.turn == 40 else 0


@pytest.mark.parametrize("name", BOTS)
def test_a_batched_evaluator_guides_a_bot_in_turns(name):
    bot = gt.bot(name, evaluate=gt.batched(lambda positions: [position.height for position in positions]))
    assert gt.play_game(bot, bot, Climb(), turns=4).moves == [[2]] * 4


def test_a_challenger_takes_the_evaluator_of_a_bot_in_turns():
    heights = gt.batched(lambda positions: [position.height for position in positions])
    assert gt.play_game(gt.challenger("random", evaluate=heights), "random", Climb(), turns=1).moves == [[2]]
    assert gt.play_game(gt.challenger(gt.bot("nash", evaluate=heights)), "greedy", Climb(), turns=1).moves == [[2]]


@pytest.mark.parametrize("evaluate", [None, gt.batched(scores)])
@pytest.mark.parametrize("name", BOTS)
def test_every_bot_takes_a_game_with_its_own_dice(name, evaluate):
    class Lopsided(PlainSkirmish):
        def step(self, one, two, random):
            return Lopsided(self.turns - 1, self.lead + (random.random() < 0.5 + 0.4 * (one - two)) + one - two)

    bot = gt.bot(name, evaluate=evaluate)
    assert gt.play_game(bot, bot, Lopsided(3, 0), turns=1).moves[0][:2] == [1, 1]
    assert gt.play_game(bot, bot, PlainBet(1, -0.5))[-1].score() == 0.5


def always_bold(position, player):
    return 1


def alternating(position, player, random, memory):
    memory["turn"] = memory.get("turn", 0) + 1
    return memory["turn"] % 2


@pytest.mark.parametrize("options", [{}, {"depth": 1}, {"evaluate": gt.batched(scores, 0.9), "depth": 2}])
@pytest.mark.parametrize("target", [always_bold, alternating])
def test_a_challenger_answers_dice_as_it_does_listed_chances(target, options):
    challenger = gt.challenger(target, **options)
    listed = gt.play_game(challenger, target, ListedSkirmish(3, 0)).moves[::2]
    assert [step[:2] for step in gt.play_game(challenger, target, PlainSkirmish(3, 0)).moves] == listed


def test_a_challenger_in_turns_looks_past_the_dice():
    assert gt.play_game(gt.challenger("random"), "random", PlainBet(0, 0.0)).moves[0][0] == 1


def test_a_challenger_discounts_as_its_evaluator_does():
    class Harvest(NamedTuple):
        """Take 1 now, or 3 a turn later."""

        turn: int = 0

        def moves(self, player):
            return [] if self.turn == 2 else [0, 1] if (player, self.turn) == (1, 0) else [0]

        def step(self, one, two):
            return Harvest(1 if one else 2)

        def reward(self, one, two):
            return 3 if self.turn else 1 - one

        def score(self):
            return 0

    for discount, move in (0.3, 0), (0.4, 1):
        bot = gt.challenger("random", depth=2, evaluate=gt.batched(scores, discount))
        assert gt.play_game(bot, "random", Harvest()).moves[0][0] == move


def test_exact_measures_refuse_dice():
    start = PlainSkirmish(2, 0)
    for measure, last in (gt.exploitability, 1), (gt.best_response, 1), (gt.head_to_head, "random"):
        with pytest.raises(gt.GameError, match=r"own dice.*challenger"):
            measure(start, "random", last)


def test_the_bot_mcts_takes_its_settings():
    bot = gt.bot("mcts", simulations=100, priors=lambda position, player: 7, rule="exp3")
    assert gt.play_game(bot, "random", Needle()).winner == 1
    assert (
        len(
            gt.play_game(
                "mcts:simulations=5", gt.bot("mcts", evaluate=gt.batched(lambda each: [0] * len(each))), turns=2
            )
        )
        == 3
    )


@pytest.mark.parametrize(
    ("order", "settings", "discount"),
    [("descending", {}, 1), ("shuffled", {"depth": 2}, 1), ("descending", {"rationality": 3}, 0.8)],
)
def test_asking_about_all_positions_at_once_changes_no_measure(order, settings, discount):
    calls = []

    def counted(positions):
        calls.append(len(positions))
        return rough(positions)

    game = gt.games.goofspiel(3 if order == "shuffled" else 4, order)
    together = gt.bot("nash", evaluate=gt.batched(counted, 0.9), **settings)
    # A setting that changes nothing here makes it answer one position at a time.
    singly = gt.bot("nash", evaluate=gt.batched(rough, 0.9), candidates=9, **settings)

    def measures(bot):
        return [
            gt.exploitability(game, bot, 2, discount=discount),
            gt.best_response(game, bot, 2, discount=discount).value,
            gt.head_to_head(game, "random", bot, discount=discount),
        ]

    assert measures(together) == pytest.approx(measures(singly))
    assert len(calls) == 3
