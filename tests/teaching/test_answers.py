"""Right answers are right however they are typed or rounded, and what a verdict says is true."""

import random
import re
from fractions import Fraction as F
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import sympy

import gametheory as gt
from gametheory import games, teaching
from gametheory.teaching import check

GAME = gt.MatrixGame([[2, 0], [0, 1]], ["up", "down"], ["left", "right"])
ROWS = [[5, 0], [0, 5], [2, 2], [4, -1]]
SADDLES = [[3, 5, 3], [1, 6, 2], [2, 4, 2]]
DEEP = [[[6, 4], [7, 9]], [[2, 3], [8, 1]]]
TYPED = [
    (check.number, "100/27", [3.70, "3.70", "3,704", "V = 100/27", "3 19/27", "about 3.7", [F(100, 27)], "(100/27)"]),
    (check.number, "17/81", [0.210, "21%", "20.99 %", r"$\frac{17}{81}$", 0.2098765432, "2.099e-1", "17/81."]),
    (check.number, "-1/18", [-0.056, "\N{MINUS SIGN}1/18", "- 1 / 18", "-(1/18)", sympy.Rational(-1, 18)]),
    (check.value, GAME, ["V is 2/3", "The value is about 0.667.", "value: 2/3", "0.666...", "0.(6)"]),
    (check.value, GAME, ["2/3 = 0.667", "V = 2/3 \N{ALMOST EQUAL TO} 0.67", "2/3 (0.667)", "2/3 or 0.666..."]),
    (check.number, 0.666123, ["0.666..."]),
    (check.number, "-7/6", ["-1.1(6)", "-1.1666..."]),
    (check.number, 123456.7, [123000, "1.235e5", "123,500"]),
    (check.row_mix, GAME, ["p = 1/3, 1-p = 2/3", "<1/3, 2/3>", "(1/3, 2/3)^T", pd.Series([1 / 3, 2 / 3])]),
    (check.row_mix, GAME, [r"(\frac{1}{3}, \frac{2}{3})", "up with probability 1/3 and down with probability 2/3"]),
    (check.dominated_rows, ROWS, ["rows 3-4", "R3 to R4"]),
    (check.number, 0.1 + 0.2, ["3/10", 0.3]),
    (check.number, "1000/3", [333, 333.3, "333⅓", "333.333..."]),
    (check.number, 3516, ["3,516", "3 516", "3516 rounds", "N = 3516", 3516.0, np.array(3516)]),
    (check.number, 5 / 2**0.5, ["5*sqrt(2)/2", "5√2/2", "5/2^(1/2)", 3.54, 5 / sympy.sqrt(2)]),
    (check.number, "5/sqrt(2)", [5 / 2**0.5, "5 sqrt(2)/2", 3.536]),
    (check.formula, "5/sqrt(2)", ["5*sqrt(2)/2", 3.54]),
    (check.formula, "3t/(t + 3)", ["V = 3t/(t+3)", "V(t) = 3·t/[3+t]", "3T/(T+3)", r"\frac{3t}{t+3}", "1/(1/t + 1/3)"]),
    (check.formula, "a*b + 5/2", ["ab + 2 1/2", "b a + 2½", "ab + 2,5", "ab + 250%", "ab + 1¼/½"]),
    (check.formula, "t^2/1000", ["t²/1 000", "1e-3t^(2)", "10⁻³t**2"]),
    (check.choice, "regret matching+", ["regret_matching_plus", "Regret-matching plus", "'regret matching +'"]),
    (check.choice, "no", [False, "N", "No, it is only a bound."]),
    (check.row_mix, GAME, [[0.333, 2 / 3], [0.333, 0.666], [0.3333, 0.667], ["33.3%", "2/3"], "p = (1/3, 2/3)"]),
    (check.row_mix, GAME, ["0,333; 0,667", "down: 2/3, up: 1/3", "1/3 of row up and 2/3 down", "p2 = 2/3, p1 = 1/3"]),
    (check.row_mix, [[17, 0], [0, 64]], [[0.790, 0.210], "[0.79, 0.21]"]),
    (check.dominated_rows, ROWS, ["rows 3 and 4", "3 4", "R3 & R4", "row 3, and row 4.", "['R3', 'R4']"]),
    (check.dominated_rows, ROWS[:3], ["the third row", "3rd", "only row 3", 3.0]),
    (check.dominated_rows, ROWS[:2], ["none", "No rows.", "[]", set()]),
    (check.saddle_points, SADDLES, ["(1,1) and (1,3)", "[(1, 1), (1, 3)]", "(1, 1) (1, 3)", "R1C1, R1C3"]),
    (check.saddle_points, SADDLES, ["row 1 column 1; row 1, column 3", "[[1, 1], [1, 3]]", ["1,1", "1,3"]]),
    (check.pruned, DEEP, ["d, g, and h", "leaves D, G and H.", "dgh", "d, g-h", "d and g to h", "['d', 'g', 'h']"]),
]


@pytest.mark.parametrize(("checker", "question", "answers"), TYPED)
def test_a_right_answer_is_right_however_it_is_typed(checker, question, answers):
    verdicts = {repr(answer): checker(question, answer) for answer in answers}
    assert not {answer: verdict for answer, verdict in verdicts.items() if not verdict}


@pytest.mark.parametrize(
    ("checker", "question", "answer"),
    [
        (check.number, "100/27", 3.71),
        (check.number, "15/4", 3.7),
        (check.number, 3516, 3520),
        (check.number, 1234.5, 1200),
        (check.number, 1236.5, 1230),
        (check.number, 3516, "3.516"),
        (check.number, "4.001", 4),
        (check.number, -5, "(5)"),
        (check.formula, "1", "2 1/2"),
        (check.formula, "t", "sqrt(t)"),
        (check.choice, "-1", "1"),
        (check.row_mix, [[3, 0], [0, 2]], [0.399, 0.599]),
        (check.row_mix, GAME, [0.3331, 0.667]),
        (check.maximin, [[0.5831, 0.9], [0.583, 1]], 0.583),
        (check.tree_value, [0.5831, 0.583], 0.583),
    ],
)
def test_a_near_miss_is_wrong(checker, question, answer):
    assert checker(question, answer).is_right is False


@pytest.mark.parametrize(
    "text",
    ["(((9^99)^99)^99)^99", "9^9^9^9", "(((t+1)^12+1)^12+1)^12", "2^(1/10^99)", "(" * 999, "2 3", "1,000t", "t/0"],
)
def test_a_formula_that_is_vast_or_ambiguous_is_not_marked(text):
    assert not check.formula("t", text).is_readable
    assert not check.number(1, text).is_readable
    with pytest.raises(gt.GameError):
        teaching.parametric([[text, "t"]])


def test_two_numbers_or_a_ratio_are_not_marked():
    assert not check.value(GAME, "2/3 or 0.5").is_readable
    assert not check.row_mix([[2, 0], [0, 1]], "1:2").is_readable


def test_a_fault_in_the_exercise_is_an_error():
    for expected, within in ("one", 0), ("3,516", 0), (1, -1):
        with pytest.raises(gt.GameError):
            check.number(expected, 1, within=within)


def test_each_entry_may_be_rounded_to_its_own_places():
    rng = np.random.default_rng(0)
    for _ in range(30):
        table = rng.integers(-50, 50, rng.integers(2, 5, 2))
        solved = gt.solve(table, "scipy")
        assert check.value(table, float(f"{solved.value:.{rng.integers(3, 12)}g}"))
        assert check.col_mix(table, [round(float(weight), int(rng.integers(3, 9))) for weight in solved.col])


def test_what_is_said_of_a_wrong_value_or_mix_is_true(degenerate_games):
    rng = np.random.default_rng(0)
    for table in degenerate_games(30, (2, 5), (2, 5), seed=2):
        solved, guess = gt.solve(table, "scipy"), int(rng.integers(-3, 4))
        low, high = table.min(axis=1), table.max(axis=0)
        facts = {
            "too high|pays less": guess > solved.value,
            "too low|pays more": guess < solved.value,
            "Check the sign": abs(guess + solved.value) < 1e-9,
            "is the maximin": guess == low.max() < solved.value,
            "is the minimax": guess == high.min() > solved.value,
        }
        facts |= {
            f"Row R{i} alone keeps the payoff at {least} or more": least > guess for i, least in enumerate(low, 1)
        }
        facts |= {f"C{j} alone keeps the payoff at {most} or less": most < guess for j, most in enumerate(high, 1)}
        if not (verdict := check.value(table, guess)):
            said = [is_true for words, is_true in facts.items() if re.search(words, verdict.reason)]
            assert said
            assert all(said)
        for noise in 0.001, 0.1:
            typed = np.abs(solved.row + rng.normal(0, noise, len(table)))
            typed = np.round(typed / typed.sum(), 3)
            reason, results = check.row_mix(table, typed).reason, typed @ table / typed.sum()
            if found := re.match(r"Column C(\d) holds your mix to (?:about )?(\S+), and another", reason):
                assert float(F(found[2])) == pytest.approx(results[int(found[1]) - 1], rel=1e-5, abs=1e-12)
                assert results[int(found[1]) - 1] < solved.value - 1e-9
            elif "add up" in reason:
                assert abs(typed.sum() - 1) > 1e-9
            else:
                assert (
                    results.min()
                    > solved.value - (0.005 if "too far" in reason else 0.001) * np.abs(table).sum(0).max()
                )


def holding(card, sign):
    return games.knowing(card, {"check": sign, "bet": games.knowing("a bet", {"fold": 1, "call": 2 * sign})})


class Guess(NamedTuple):
    """Both choose a side at once. The matrix is [[2, -1], [-1, 1]]."""

    payoff: int = 0

    def moves(self, player):
        return [] if self.payoff else [0, 1]

    def step(self, first, second):
        return Guess([[2, -1], [-1, 1]][first][second])

    def score(self):
        return self.payoff


DEAL = games.chance((0.5, holding("high", 1)), (0.5, holding("low", -1)))


@pytest.mark.parametrize(
    ("game", "worth"),
    [(DEAL, F(1, 3)), (games.tree(DEAL), F(1, 3)), (gt.extensive_form(DEAL), F(1, 3)), (Guess(), F(1, 5))],
)
def test_what_a_player_cannot_see_is_never_ignored(game, worth):
    assert teaching.working(game).value == teaching.working(game, "simplex").value == worth
    assert check.tree_value(game, worth)
    assert check.value(game, worth)
    assert check.tree_value(game, 0).is_right is False
    sheet = teaching.worksheet([game])
    assert f"V = {worth}" in str(sheet.key)
    assert "prune" not in str(sheet)
    with pytest.raises(gt.GameError, match="without seeing"):
        check.pruned(game, [])


def test_kuhn_poker_is_marked_and_worked_by_its_matrix():
    assert check.tree_value(games.kuhn(), "-1/18")
    steps, matrix = teaching.working(games.kuhn()), gt.extensive_form(games.kuhn()).to_matrix()
    assert min(steps.row @ matrix.payoffs) == max(matrix.payoffs @ steps.col) == steps.value == F(-1, 18)


class Dice(NamedTuple):
    roll: float = 0

    def player(self):
        return 1

    def moves(self):
        return [] if self.roll else ["left", "right"]

    def play(self, move):
        return Dice(1 + random.random())

    def score(self):
        return self.roll


def test_dice_that_are_not_listed_are_refused():
    with pytest.raises(gt.GameError):
        teaching.working(Dice())
