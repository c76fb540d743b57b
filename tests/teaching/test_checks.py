"""The checks accept every right answer and no wrong one, and say why."""

import itertools
import math
import re
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import linprog

import gametheory as gt
from gametheory.teaching import check

GAME = gt.MatrixGame([[2, 0], [0, 1]], ["up", "down"], ["left", "right"])  # V = 2/3, at (1/3, 2/3) for both
TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
QUESTIONS = {name: [GAME] for name in check.__all__} | {
    "best_rows": [GAME, "left"],
    "best_cols": [GAME, "up"],
    "tree_value": [TREE],
    "pruned": [TREE],
    "alphabeta": [],
    "number": [1],
    "choice": ["yes"],
    "formula": ["2t"],
    "that": [lambda answer: None if answer + 1 == 2 else "It is not 1."],
}
NONSENSE = "<b>?", math.nan, math.inf, "1/0", object(), [[1, [2]], 3], {"x": "y"}, np.eye(3), 1j, len, "1e9999"


@pytest.mark.parametrize("name", check.__all__)
def test_no_attempt_and_nonsense_get_a_verdict_and_no_error(name):
    for blank in ..., None, "", [..., ...], {"up": ...}:
        verdict = getattr(check, name)(*QUESTIONS[name], blank)
        assert (verdict.is_right, bool(verdict)) == (None, False)
    for nonsense in NONSENSE:
        verdict = getattr(check, name)(*QUESTIONS[name], answer=nonsense)
        assert not verdict
        assert verdict.is_right is None or name == "that" or (name == "alphabeta" and nonsense is len)
        assert verdict.is_right is False or repr(verdict).startswith("Could not read")
        assert verdict.reason
        assert "<b>?" not in verdict._repr_html_()


@pytest.mark.parametrize("answer", [2 / 3, "2/3", " 2 / 3 ", F(2, 3), 0.667, "66.7%", np.float32(2 / 3), 1 - 1 / 3])
def test_a_value_is_right_however_it_is_typed(answer):
    assert check.value(GAME, answer)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (0.67, "rounded too far"),
        (0.666, "too low"),
        ("667/1000", "too high"),
        (-2 / 3, "Check the sign"),
        (0, "That is the maximin"),
        (1, "That is the minimax"),
        (5, "Column right alone keeps the payoff at 1 or less"),
    ],
)
def test_a_wrong_value_says_why(answer, why):
    verdict = check.value(GAME, answer)
    assert not verdict
    assert why in verdict.reason


@pytest.mark.parametrize(
    "answer", [[1 / 3, 2 / 3], "1/3, 2/3", "(1/3, 2/3)", "1/3 2/3", [0.333, 0.667], {"Down": "2/3", "row up": "1/3"}]
)
def test_a_mix_is_right_however_it_is_typed(answer):
    assert check.row_mix(GAME, answer)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (["2/3", "1/3"], "Column right holds your mix to 1/3"),
        ("up", "Column right holds your mix to 0"),
        ([0.335, 0.665], "Column right holds your mix to 133/200"),
        ([0.33, 0.67], "rounded too far"),
        ([1, 2], "add up to 3"),
        ([-1, 2], "negative"),
        ([0.5, 0.25, 0.25], "each of the 2 rows"),
        ({"left": 1}, "The rows are up and down"),
    ],
)
def test_a_wrong_mix_says_why(answer, why):
    verdict = check.row_mix(GAME, answer)
    assert not verdict
    assert why in verdict.reason


def test_mixes_and_values_on_degenerate_games(degenerate_games):
    rng = np.random.default_rng(0)
    for table in degenerate_games(40):
        floats = gt.solve(table, "scipy")
        assert check.value(table, floats.value)
        assert not check.value(table, floats.value + 1e-2 * math.pi)
        sides = (check.row_mix, table, 1, floats.row), (check.col_mix, -table.T, -1, floats.col)
        for (checker, gains, sign, solved), extremes in zip(sides, gt.extreme_strategies(table), strict=True):
            assert checker(table, solved)
            assert checker(table, sum(extremes) / len(extremes))
            counts = rng.multinomial(6, np.ones(len(gains)) / len(gains))
            is_optimal = (counts @ gains).min() / 6 > sign * floats.value - 1e-9
            assert checker(table, [F(int(count), 6) for count in counts]).is_right == is_optimal


def is_dominated(gains, k, weak):
    """By HiGHS: the most by which a mix of the other rows can lead in every column, or in all columns together."""
    leads = np.delete(gains, k, axis=0) - gains[k]
    if not len(leads):
        return False
    if weak:
        best = linprog(-leads.sum(axis=1), -leads.T, np.zeros(leads.shape[1]), [np.ones(len(leads))], [1])
        return best.success and best.fun < -1e-9
    return gt.solve(leads, "scipy").value > 1e-9


def test_lists_are_right_only_if_nothing_is_missing_or_extra(degenerate_games):
    for table in degenerate_games(20, (1, 5), (1, 4), seed=1):
        places = range(1, len(table) + 1)
        cells = set(itertools.product(places, range(1, table.shape[1] + 1)))
        saddles = {(i, j) for i, j in cells if table[i - 1].min() == table[:, j - 1].max()}
        assert check.saddle_points(table, saddles)
        assert not any(check.saddle_points(table, saddles ^ {cell}) for cell in cells)
        assert check.maximin(table, table.min(axis=1).max())
        assert not check.minimax(table, table.max(axis=0).min() + 1)
        best = {i for i in places if table[i - 1].sum() == table.sum(axis=1).max()}
        even = [F(1, table.shape[1])] * table.shape[1]
        assert check.best_rows(table, even, best)
        assert not any(check.best_cols(-table.T, even, best ^ {i}) for i in places)
        for weak in False, True:
            dominated = {i for i in places if is_dominated(table, i - 1, weak)}
            assert check.dominated_rows(table, dominated, weak=weak)
            assert not any(check.dominated_cols(-table.T, dominated ^ {i}, weak=weak) for i in places)


def test_moves_are_named_as_students_name_them():
    table = [[3, 1], [2, 0]]
    for answer in [("R1", "C2")], (1, 2), "r1, c2", "(1, 2)", [["row 1", "column 2"]]:
        assert check.saddle_points(table, answer)
    assert "not the least in its row: column C2 has 1" in check.saddle_points(table, (1, 1)).reason
    bids = gt.MatrixGame(table, rows=[1, 0])
    assert check.row_mix(bids, 1)
    assert check.dominated_rows(bids, 0)
    assert not check.dominated_rows(bids, 2)
    pairs = gt.MatrixGame(table, rows=[(2, 0), (1, 1)], cols=[(1, 0), (0, 1)])
    assert check.saddle_points(pairs, pairs.saddle_points())
    assert check.dominated_rows(pairs, (1, 1))


def test_why_a_move_is_not_dominated():
    table = [[4, 0], [0, 4], [3, 3], [4, -1]]
    assert "best response to column C1" in check.dominated_rows(table, 1).reason
    assert "best response to 1/2 of column C1 and 1/2 of column C2" in check.dominated_rows(table, 3).reason
    assert "only weakly" in check.dominated_rows([[4, 0], [0, 4], [4, -1]], 3).reason
    assert "by a mix, but by no one row" in check.dominated_rows([[4, 0], [0, 4], [1, 0]], 3, mixed=False).reason


def test_what_is_said_of_a_move_that_is_not_dominated_is_true(degenerate_games):
    for table in degenerate_games(25, (3, 5), (2, 4), seed=3):
        strictly, weakly = is_dominated(table, 0, False), is_dominated(table, 0, True)
        for weak, mixed in (False, False), (False, True), (True, False), (True, True):
            reason = check.dominated_rows(table, 1, weak=weak, mixed=mixed).reason
            leads = table[1:] - table[0]
            by_one = ((leads.min(1) >= 0) & (leads.max(1) > 0) if weak else leads.min(1) > 0).any()
            facts = {
                "R1 is only weakly": weakly and not strictly,
                "R1 is not dominated": not weakly,
                "R1 is (strictly )?dominated by a mix": (weakly if weak else strictly) and not by_one,
            }
            facts |= {f"reply to column C{j}\\.": lead <= 0 for j, lead in enumerate(leads.max(0), 1)}
            assert all(is_true for words, is_true in facts.items() if re.search(words, reason))


def textbook_alphabeta(tree, seen, alpha=-math.inf, beta=math.inf, is_max=True):
    """Leaves are (letter, payoff). Notes each one that is looked at."""
    if isinstance(tree, tuple):
        seen.add(tree[0])
        return tree[1]
    for child in tree:
        value = textbook_alphabeta(child, seen, alpha, beta, not is_max)
        alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
        if alpha >= beta:
            break
    return alpha if is_max else beta


def test_trees_with_ties_and_uneven_depths():
    rng = np.random.default_rng(0)

    def grow(depth, letters):
        if depth == 0 or (depth < 3 and rng.random() < 0.15):
            letters.append(chr(ord("a") + len(letters)))
            payoff = int(rng.integers(-2, 3))
            return payoff, (letters[-1], payoff)
        children = [grow(depth - 1, letters) for _ in range(rng.integers(1, 4 if depth == 1 else 3))]
        return [plain for plain, _ in children], [lettered for _, lettered in children]

    for _ in range(40):
        letters, seen = [], set()
        tree, lettered = grow(4, letters)
        value, pruned = textbook_alphabeta(lettered, seen), set(letters) - seen
        assert check.tree_value(tree, value)
        assert not check.tree_value(tree, value + 1)
        assert check.pruned(tree, pruned)
        assert not check.pruned(tree, pruned ^ {str(rng.choice(letters))})


def test_a_trees_checks_say_why():
    assert check.pruned(TREE, "E and f")
    assert "alpha = 3 is still below beta = 5" in check.pruned(TREE, "e f i").reason
    assert "worth at most 2" in check.pruned(TREE, "e").reason
    assert check.tree_value(gt.games.tic_tac_toe("1243"), 1)
    assert check.tree_value({"keep": 4, "risk": gt.games.chance((1 / 3, 2), (2 / 3, 6))}, "14/3")


def test_free_answers():
    assert check.number(100, 104, within=5)
    assert check.number(100, 106, within=5, hint="Count again.").reason == "106 is too high. Count again."
    assert not check.number(1e-15, 2e-15)
    assert not check.number(10**12, 10**12 + 1)
    assert check.choice("Paper", " paper.")
    assert check.formula("2t/(t + 1)", "2 - 2/(1+t)")
    assert check.formula("2t/(t + 1)", "t(t+1)/2").reason == "At t = 2 yours gives 3, which is too high."
    with pytest.raises(gt.GameError, match="against"):
        check.best_rows(GAME, [1, 1], "up")
