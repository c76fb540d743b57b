"""The working for a poker tree, a symmetric game and a recursive game."""

import re
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import gametheory as gt
from gametheory import games, teaching
from tests.teaching.test_working import assert_optimal, assert_true, titles, words


def behaviours(page):
    """Each player's strategy, read from the sentences of the last step."""
    for lines in page.steps[-1].blocks[2::2]:
        strategy = {}
        for line in lines.lines:
            knows, does = re.fullmatch(r"With (.*), (.*)\.", "".join(getattr(p, "text", p) for p in line)).groups()
            mix = {move: F(share) for move, share in re.findall(r"(\w+) with probability (\S+)", does)}
            strategy[knows] = mix or does.removeprefix("always ")
        yield strategy


def holding(card, sign):
    return games.knowing(card, {"check": sign, "bet": games.knowing("a bet", {"fold": 1, "call": 2 * sign})})


@pytest.mark.parametrize(
    ("game", "value"),
    [(games.chance((0.25, holding("high", 1)), (0.75, holding("low", -1))), F(-1, 3)), (games.kuhn(), F(-1, 18))],
)
def test_a_poker_tree_ends_in_strategies_that_can_be_read_and_played(game, value):
    page, tree = teaching.working(game), gt.extensive_form(game)
    first, second = behaviours(page)
    assert tree.guarantee(first) == tree.concession(second) == page.value == value
    assert_true(page[1])
    assert "…" not in str(page)
    assert max(map(len, str(page[0]).splitlines())) <= 100


def test_each_worked_cell_is_the_matrixs():
    deal = games.chance((0.25, holding("high", 1)), (0.75, holding("low", -1)))
    cells = re.findall(r"against \w+: .* = (\S+)", str(teaching.working(deal)[1]))
    assert [*map(F, cells)] == [*gt.extensive_form(deal).to_matrix().payoffs.flat]
    assert "bet-bet against call: (1/4)(2) + (3/4)(-2) = -1" in str(teaching.working(deal))


def test_a_player_who_forgets_is_given_whole_plans():
    def again(left, right):
        return games.knowing("nothing", {"left": left, "right": right}, player=1)

    def guessed(left, right):
        return games.knowing("no clue", {"left": left, "right": right}, player=2)

    page = teaching.working(games.tree({"left": again(guessed(0, 2), -9), "right": again(-9, guessed(2, 0))}))
    assert page.value == 1
    assert "Player 1 forgets" in str(page)


def test_a_symmetric_game_is_solved_once_for_both(degenerate_games):
    for k, table in enumerate(degenerate_games(60, (6, 7), (6, 7))):
        upper = np.triu(table[: 2 + k % 5, : 2 + k % 5], 1)
        table = upper - upper.T + k % 2
        page = teaching.working(table, "symmetric")
        assert_optimal(table, page)
        assert page.row == page.col
    assert "Use the symmetry" in titles(teaching.working(games.rock_paper_scissors()))
    with pytest.raises(gt.GameError, match="mirror image"):
        teaching.working([[0, 1], [1, 0]], "symmetric")


def test_mendelsohns_game_shrinks_to_three_numbers():
    """The higher number wins 1 if it is higher by just one, and otherwise loses 2."""
    lead = np.subtract.outer(range(8), range(8))
    page = teaching.working(np.where(abs(lead) == 1, lead, -2 * np.sign(lead)))
    assert page.row == (F(1, 4), F(1, 2), F(1, 4), 0, 0, 0, 0, 0)
    assert "p2 - 2p3 = 0, against column C1 -p1 + p3 = 0, against column C2" in words(page)


@pytest.mark.parametrize(
    ("table", "discount", "value", "said"),
    [
        ([[5, "G"], ["G", 8]], 0.5, 4, "3V^2 - 52V + 160 = 0, so V = 4 or V = 40/3"),
        ([[5, "G"], ["G", 8]], 1, 5, "nearest to 0: 5"),
        ([["G", 1], [1, 0]], 1, 1, "The row player must see that play ends"),
        ([["G", -1], [-1, 0]], 1, -1, "The column player must see that play ends"),
        ([["G", 1], [-1, "G"]], 1, 0, "V = 0"),
        ([["1 + 0.6G", "3 + 0.2G"], ["1 + 0.8G", "2 + 0.4G"]], 1, 5 * sympy.sqrt(2) / 2, "about 3.5355"),
    ],
)
def test_one_recursive_game_is_solved_exactly(table, discount, value, said):
    page = teaching.shapley(table, discount)
    assert page.value == value
    assert said in words(page)


def test_the_exact_value_solves_shapleys_equation():
    rng = np.random.default_rng(0)
    for _ in range(12):
        shape = rng.integers(1, 4, 2)
        rewards, weights = rng.integers(-3, 4, shape), rng.integers(0, 4, shape) / 4
        page = teaching.shapley(gt.MarkovGame([rewards], [weights[..., None]]), rounds=3)
        value = float(page.value)
        assert gt.solve(rewards + weights * value).value == pytest.approx(value, abs=1e-9)
        if within := re.search(r"is within (\S+)", words(page)):
            assert abs(page.guesses[-1][0] - value) <= float(within[1]) + 1e-7


def test_games_that_lead_to_each_other():
    first = [["4 + 0.3 G1", "0.4 G2"], ["1 + 0.4 G2", "3 + 0.5 G1"]]
    page = teaching.shapley({"G1": first, "G2": [["0.5 G1", -5], [-4, "1 + 0.5 G2"]]})
    assert page.guesses[1:3] == [(2, -2), (F(232, 115), -2)]
    assert [*page.values.values()] == pytest.approx([*map(float, page.guesses[-1])], abs=1e-4)
    # An inspector who may come on one of n days catches the cheat with probability 1/n.
    days = teaching.shapley({"G3": [[1, 0], [0, "G2"]], "G2": [[1, 0], [0, "G1"]], "G1": [[1]]})
    assert days.guesses[-1] == (F(1, 3), F(1, 2), 1)
    assert "Play ends whatever" in words(days)


@pytest.mark.parametrize(
    ("game", "why"),
    [
        ([["2G", 1]], "more than 1"),
        ([["G^2", 1]], "not a payoff plus games"),
        ([["1 - G/2", 1]], "may not be negative"),
        ([["G", "H"]], "no game is named H"),
        ([["1 + G"]], "give a discount"),
        (np.zeros((7, 7)), "at most 8 games of 6 moves"),
        (games.soccer(), "solve_markov"),
    ],
)
def test_what_is_no_recursive_game_is_refused(game, why):
    with pytest.raises(gt.GameError, match=why):
        teaching.shapley(game)
