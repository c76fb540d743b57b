"""`mcts` with a value function in batches, with priors, and in games that throw their own dice, as playouts too."""

from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from tests.search.playout_tools import assert_means, exact_cells, lowest, samples_of

RULES = "uct", "regret", "exp3"


@gt.compiled
class Skirmish(NamedTuple):
    """A bolder attack wins more and hits less often, and equal choices favour player 2."""

    turns: int
    lead: int

    def moves(self, player):
        return range(2 if self.turns else 0)

    def step(self, one, two, random):
        hits = random.random() < (0.3 if one == two else 0.8 - 0.2 * one)
        return Skirmish(self.turns - 1, self.lead + (1 + one if hits else -1))

    def score(self):
        return self.lead


class ListedSkirmish(NamedTuple):
    turns: int
    lead: int
    attack: tuple = ()

    moves, score = Skirmish.moves, Skirmish.score

    def step(self, one, two):
        return ListedSkirmish(self.turns, self.lead, (one, two))

    def chances(self):
        if not self.attack:
            return []
        one, two = self.attack
        hit = 0.3 if one == two else 0.8 - 0.2 * one
        return [(p, ListedSkirmish(self.turns - 1, self.lead + gain)) for p, gain in [(hit, 1 + one), (1 - hit, -1)]]


@gt.compiled
class Bet(NamedTuple):
    """Take 0.2 now, or see a number from -1 to 1 and then choose its sign, which is worth 0.5."""

    stage: int
    number: float

    def player(self):
        return 1

    def moves(self):
        return range(2 if self.stage < 2 else 0)

    def play(self, move, random):
        if self.stage:
            return Bet(2, self.number if move else -self.number)
        return Bet(1, random.uniform(-1.0, 1.0)) if move else Bet(2, 0.2)

    def score(self):
        return self.number


class PlainBet(Bet):
    def play(self, move, *, random):
        return PlainBet(*super().play(move, random))


class PlainSkirmish(Skirmish):
    def step(self, one, two, random):
        return PlainSkirmish(*super().step(one, two, random))


def scores(positions):
    assert type(positions[0]) in (Skirmish, PlainSkirmish, PlainBet, type(gt.games.tic_tac_toe()))
    return [position.score() for position in positions]


def test_playouts_of_dice_have_the_means_of_listed_chances():
    compiled, plain = (samples_of(game(3, 0), each=1500) for game in (Skirmish, PlainSkirmish))
    assert (compiled == plain).all()
    assert_means(plain, exact_cells(ListedSkirmish(3, 0)))
    assert (plain[:, 0, 0] <= plain[:, 0, 1]).all()  # the same dice, and a better chance
    scripted = samples_of(PlainSkirmish(3, 0), policy=lowest)
    assert_means(scripted, exact_cells(ListedSkirmish(3, 0), lowest, lowest))


def test_playouts_hand_dice_to_a_game_that_lists_no_moves():
    class Unlisted(NamedTuple):
        game: Skirmish

        def step(self, one, two, random):
            return Unlisted(self.game.step(one, two, random))

        def score(self):
            return self.game.lead

    found = gt.compare(Unlisted(Skirmish(2, 0)), moves=lambda p, _: p.game.moves(1), evaluate=gt.playouts(4000))
    assert found.interval[0] < gt.solve(exact_cells(ListedSkirmish(2, 0))).value < found.interval[1]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (PlainSkirmish, {}),
        (PlainSkirmish, {"rule": "exp3"}),
        (Skirmish, {"evaluate": gt.batched(scores)}),
        (PlainSkirmish, {"moves": lambda position, player: position.moves(player)}),
    ],
)
def test_a_search_of_dice_finds_the_solution_of_listed_chances(game, options):
    exact, found = gt.nash_search(ListedSkirmish(2, 0)), gt.mcts(game(2, 0), 8000, **options)
    assert found.value == pytest.approx(exact.value, abs=0.15)
    assert found.row == pytest.approx(exact.row, abs=0.1)


@pytest.mark.parametrize("game", [Bet, PlainBet])
def test_the_tree_answers_outcomes_that_never_recur(game):
    found = gt.mcts(game(0, 0.0), 6000)
    assert found.move == 1
    assert 0.3 < found.value < 0.55


def test_the_policy_of_a_tree_knows_each_outcome():
    class Coin(PlainBet):
        def play(self, move, random):
            return Coin(1, random.choice([-1, 1])) if move and not self.stage else Coin(*Bet.play(self, move, random))

    policy = gt.mcts(Coin(0, 0), 500).policy
    assert policy(Coin(1, 1), 1)[1] > 0.9
    assert policy(Coin(1, -1), 1)[0] > 0.9


def test_dice_repeat_from_a_seed_and_outlast_a_full_tree():
    values = [gt.mcts(PlainSkirmish(6, 0), 300, seed=seed, memory=0.02).value for seed in (0, 0, 1)]
    assert values[0] == values[1] != values[2]


@pytest.mark.parametrize("rule", RULES)
def test_leaves_are_scored_in_batches(rule):
    sizes = []

    def sevens(positions):
        sizes.append(len(positions))
        return np.full(len(positions), 7.0)

    found = gt.mcts(gt.games.goofspiel(13), 2000, rule=rule, evaluate=gt.batched(sevens), batch=32)
    assert (max(sizes), found.simulations) == (32, 2000)
    assert len(sizes) < 200
    assert found.value > 0


def test_batches_keep_the_strategies_sound():
    game = gt.games.goofspiel(4).step(1, 2)
    found = gt.mcts(game, 8000, evaluate=gt.batched(lambda positions: np.zeros(len(positions))))
    assert gt.compare(game, depth=None).matrix.exploitability(found.row, found.col) < 0.4
    assert gt.mcts(gt.games.tic_tac_toe("152"), 600, evaluate=gt.batched(scores)).move == 3


class Annuity(NamedTuple):
    """It pays 1 a turn, and 8 at the end."""

    turns: int

    def moves(self, player):
        return [0] if self.turns else []

    def step(self, one, two):
        return Annuity(self.turns - 1)

    def reward(self, one, two):
        return 1

    def score(self):
        return 8


@pytest.mark.parametrize("options", [{}, {"playout": 2}, {"playout": 50}, {"depth": 3}, {"batch": 1}])
def test_a_discount_applies_to_each_later_turn(options):
    def worth(positions):
        return [2 + 6 * 0.5 ** (turns - 1) + 0.5 ** (turns - 1) for (turns,) in positions]

    found = gt.mcts(Annuity(5), 50, evaluate=gt.batched(worth, 0.5), **options)
    assert found.value == pytest.approx(1 + 0.5 + 0.25 + 0.125 + 9 * 0.0625)


class Needle(NamedTuple):
    """Only three 7s running win."""

    played: tuple = ()

    def player(self):
        return 1

    def moves(self):
        return range(30 if len(self.played) < 3 else 0)

    def play(self, move):
        return Needle((*self.played, move))

    def score(self):
        return self.played == (7, 7, 7)


@pytest.mark.parametrize("rule", RULES)
def test_good_priors_find_what_the_search_alone_does_not(rule):
    assert gt.mcts(Needle(), 100, rule=rule).value == 0
    assert gt.mcts(Needle(), 100, rule=rule, priors=lambda position, player: {7: 0.6, 3: 0.4}).move == 7


@pytest.mark.parametrize("rule", RULES)
def test_wrong_priors_are_overcome(rule):
    assert gt.mcts(Needle((7, 7)), 3000, rule=rule, priors=lambda position, player: 3).value > 0.5


def test_priors_leave_the_equilibrium_where_it_is():
    payoffs = np.array([[3.0, -1.0], [-2.0, 1.0]])
    found = gt.mcts(gt.games.goofspiel(2), depth=1, evaluate=lambda *_: payoffs, priors=lambda *_: {1: 0.9, 2: 0.1})
    assert found.row == pytest.approx([3 / 7, 4 / 7], abs=0.07)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 8}, "batch= is for"),
        ({"priors": [0.5, 0.5]}, "must be a function"),
        ({"priors": lambda *_: {1: 2.0}}, "do not sum to 1"),
        ({"priors": lambda *_: [0.5, 0.5]}, "by legal move"),
        ({"evaluate": gt.batched(lambda positions: [np.nan] * len(positions))}, "NaN|nan"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(gt.GameError, match=message):
        gt.mcts(Needle(), 50, **options)
