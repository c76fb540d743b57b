"""The worked steps reach right answers, and every line of arithmetic on the way is true."""

import itertools
import re
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import linprog

import gametheory as gt
from gametheory import teaching
from gametheory.display.blocks import Lines, Table


def assert_optimal(table, found):
    """By definition, with no solver: each mix holds the other to the same number."""
    table = np.array([[F(str(cell)) for cell in line] for line in table])
    for mix in found.row, found.col:
        assert sum(mix) == 1
        assert all(isinstance(weight, F) and weight >= 0 for weight in mix)
    assert (np.array(found.row) @ table).min() == found.value == (table @ np.array(found.col)).max()


def titles(page):
    return " / ".join(step.title for step in page.steps)


def words(page):
    return " ".join(str(page).split())


@pytest.mark.parametrize(
    ("table", "value", "row", "method"),
    [
        ([[4, 1, -3], [3, 2, 5], [0, 1, 6]], 2, "0 1 0", "saddle point / 3. The answer"),
        ([[-2, 3], [3, -4]], "1/12", "7/12 5/12", "2 x 2 formula"),  # odd or even
        ([[2, 0, 4], [1, 2, 3], [4, 1, 2]], "7/4", "0 3/4 1/4", "Remove dominated strategies / 4. Use the 2 x 2"),
        ([[2, 3, 1, 5], [4, 1, 6, 0]], "17/7", "5/7 2/7", "lower envelope"),
        ([[1, 5], [4, 4], [6, 2]], 4, "0 1 0", "upper envelope"),
        ([[1, 2, -1], [2, -1, 4], [-1, 4, -3]], 1, "1/4 1/2 1/4", "indifferent"),
        ([[2, -1, 6], [0, 1, -1], [-2, 2, 1]], "1/2", "1/4 3/4 0", "Pivot"),
        ([[0.1, "-1/3"], [-0.25, 0.5]], "-2/71", "45/71 26/71", "2 x 2 formula"),
    ],
)
def test_classic_problems_by_the_usual_method(table, value, row, method):
    found = teaching.working(table)
    assert (found.value, found.row) == (F(value), tuple(map(F, row.split())))
    assert method in titles(found)
    assert_optimal(table, found)


@pytest.mark.parametrize(
    ("method", "rows", "cols"),
    [
        ("textbook", (1, 6), (1, 6)),
        ("simplex", (1, 6), (1, 6)),
        ("formula", (2, 3), (2, 3)),
        ("graphical", (2, 3), (1, 7)),
        ("graphical", (1, 7), (2, 3)),
    ],
)
def test_each_method_solves_degenerate_games(degenerate_games, method, rows, cols):
    for table in degenerate_games(60, rows, cols):
        assert_optimal(table, teaching.working(table, method))


def evaluate(side, **letters):
    """One side of a printed equation, in text or in TeX, worked out by Python."""
    side = re.sub(r"\\left|\\right|_\{(\d+)\}", r"\1", side).replace(r"\cdot", "*")
    while "frac" in side:
        side = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", side)
    side = re.sub(r"(?<=[\d)a-z])(?=[a-z(])", "*", side)
    return eval(re.sub(r"(?<![a-z])(\d+)", r"F(\1)", side), {"F": F, **letters})


def equations(page):
    lines = (line for step in page.steps for block in step.blocks if isinstance(block, Lines) for line in block.lines)
    return [part for line in lines for part in line if not isinstance(part, str)]


def assert_true(page, **letters):
    assert equations(page)
    for equation in equations(page):
        sides = [*equation.text.split(" = "), *equation.tex.split(" = ")]
        assert len({evaluate(side, **letters) for side in sides}) == 1, equation


def test_the_printed_equations_hold_at_the_answer(degenerate_games):
    for table in degenerate_games(40, (2, 3), (2, 6), seed=1):
        found = teaching.working(table / 2, "graphical")
        assert_true(found[1:-1], p=found.row[0], q=next(weight for weight in found.col if weight), V=found.value)
    for seed in range(5):
        table = teaching.tidy_game(2, 2, seed=seed).payoffs * F(1, 3)
        found, (a, b, c, d) = teaching.working(table, "formula"), table.flat
        assert_true(found[2], a=a, b=b, c=c, d=d, D=a - b - c + d, p=found.row[0], q=found.col[0], V=found.value)
        found = teaching.working(table, "indifference")
        assert_true(
            found[2:4], **dict(zip(["p1", "p2", "q1", "q2"], found.row + found.col, strict=True)), V=found.value
        )


def test_the_formula_is_not_used_on_a_saddle_point():
    assert "does not apply" in titles(teaching.working([[1, 2], [3, 4]], "formula"))


def test_flat_and_end_peaks_are_named():
    flat = words(teaching.working([[0, 4, 1], [4, 0, 1]], "graphical"))
    assert "every p with 1/4 <= p <= 3/4 is optimal" in flat
    assert "row player's optimal strategy is not unique" in flat
    assert "column player has no other" in flat
    assert "at the end, p = 1, where V = 2" in words(teaching.working([[2, 5], [1, 0]], "graphical"))
    assert "3 lines meet there" in words(teaching.working([[0, 4, 1], [4, 0, 3]], "graphical"))


def test_dominance_shows_each_comparison_on_what_is_left():
    shown = words(teaching.dominance([[4, 0, 9], [0, 4, 9], [1, 1, 20]]))
    assert "Column C3 is strictly dominated by column C1: 9 > 4, 9 > 0 and 20 > 1." in shown
    assert "Row R3 is strictly dominated by 1/2 of row R1 and 1/2 of row R2: 1 < 2 and 1 < 2." in shown
    assert "may lose some optimal strategies" in words(teaching.dominance([[3, 1], [3, 0]], weak=True))


@pytest.mark.parametrize(
    ("table", "rows", "cols", "why"),
    [
        ([[3, 1], [4, 3]], None, None, "p1 = -1 is negative"),
        ([[1, 2], [3, 4]], None, None, "they have no solution"),
        ([[4, 0, 1], [0, 4, 1]], None, [1, 2], "Column C3 was left out, but against this mix it pays 1, not 2"),
        ([[4, 0], [0, 4], [3, 3]], ["R1", "R2"], None, "Row R3 was left out, but against this mix it pays 3, not 2"),
        ([[2, 2, 1], [3, 3, 1]], None, [1, 2], "Each has a negative probability, or lets another column do better"),
    ],
)
def test_a_wrong_guess_at_the_supports_fails_and_says_why(table, rows, cols, why):
    found = teaching.indifference(table, rows, cols)
    assert found.value is None
    assert why in words(found)


def fits(table, used, replies):
    """By HiGHS: whether some mix of the rows `used` makes all of `replies` best for the column player."""
    gaps = (table[used][:, replies[:1]] - table[used]).T
    equal = np.vstack([gaps[replies], np.ones(len(used))])
    return linprog(np.zeros(len(used)), gaps, np.zeros(len(gaps)), equal, [0] * len(replies) + [1]).success


def test_a_guess_succeeds_exactly_when_an_equilibrium_fits_it(degenerate_games):
    rng, outcomes = np.random.default_rng(0), set()
    for table in degenerate_games(120, (1, 4), (1, 4)):
        rows, cols = (sorted(set(rng.integers(count, size=3).tolist())) for count in table.shape)
        found = teaching.indifference(table, [i + 1 for i in rows], [j + 1 for j in cols])
        assert (found.value is not None) == (fits(table, rows, cols) and fits(-table.T, cols, rows))
        outcomes.add((found.value is None, "many solutions" in words(found)))
        if found.value is not None:
            assert_optimal(table, found)
    assert len(outcomes) == 4


def test_the_linear_programs_are_written_out():
    assert [each.text for each in equations(teaching.working([[2, "-1/2"], [-1, 0]], "lp"))] == [
        *("2p1 - p2 >= v", "-(1/2)p1 >= v", "p1 + p2 = 1", "p1, p2 >= 0", "v"),
        *("2q1 - (1/2)q2 <= w", "-q1 <= w", "q1 + q2 = 1", "q1, q2 >= 0", "w"),
    ]


def test_each_tableau_is_the_one_found_by_hand():
    steps = teaching.working([[2, 0], [0, 1]], "simplex").steps
    tables = [block for step in steps[1:] for block in step.blocks if isinstance(block, Table)]
    texts = [[" ".join(cell.text for cell in line if cell) for line in each.cells[1:]] for each in tables]
    assert texts == [
        ["s1 3 1 1 0 1 1/3", "s2 1 2 0 1 1 1", "z -1 -1 0 0 0"],
        ["y1 1 1/3 1/3 0 1/3 1", "s2 0 5/3 -1/3 1 2/3 2/5", "z 0 -2/3 1/3 0 1/3"],
        ["y1 1 0 2/5 -1/5 1/5", "y2 0 1 -1/5 3/5 2/5", "z 0 0 1/5 2/5 3/5"],
    ]
    assert [list(table.marked) for table in tables] == [[(0, 0)], [(1, 1)], []]


def test_any_run_of_a_students_pivots_ends_at_the_answer(degenerate_games):
    rng = np.random.default_rng(0)
    for table in degenerate_games(40, (2, 6), (2, 6), seed=2):
        tableau = teaching.tableau(table)
        for _ in range(3):
            if tableau.choices:
                tableau = tableau.pivot(*tableau.choices[rng.integers(len(tableau.choices))])
                assert tableau.cells[:-1, -1].min() >= 0
        assert_optimal(table, tableau.finish())


@pytest.mark.parametrize(
    ("pivots", "why"),
    [
        ([("y1", "s2")], "would make s1 negative"),
        ([("s1",)], "in the basis already"),
        ([("y7",)], "one of y1, y2, s1, s2"),
        ([("y1", "y2")], "one of s1, s2"),
        ([("y1",), ("s1",)], "would lower z"),
        ([(), (), ()], "is optimal"),
    ],
)
def test_a_pivot_that_is_not_allowed_says_why(pivots, why):
    tableau = teaching.tableau([[3, 1], [1, 2]])
    for pivot in pivots[:-1]:
        tableau = tableau.pivot(*pivot)
    with pytest.raises(gt.GameError, match=why):
        tableau.pivot(*pivots[-1])


def test_the_working_and_a_solution_say_whose_strategy_is_not_unique(degenerate_games):
    seen = set()
    for table in degenerate_games(80, seed=3):
        several = tuple(len(extremes) > 1 for extremes in gt.extreme_strategies(table))
        seen.add(several)
        for shown in teaching.working(table), gt.solve(table), gt.solve(table / 8 + 1e6), gt.solve(table, exact=True):
            said = words(shown)
            is_said = (f"{whose} player's optimal strategy is not unique" in said for whose in ("row", "column"))
            assert tuple(each or "Neither player's optimal" in said for each in is_said) == several, table
    assert seen == set(itertools.product([False, True], repeat=2))


def test_a_large_solution_mentions_other_optima_only_if_there_may_be_some():
    table = np.random.default_rng(0).normal(size=(80, 80))
    assert "optimal" not in str(gt.solve(table))
    assert "may be optimal too" in gt.solve(np.vstack([table, table]))._repr_html_()


def test_a_game_offers_its_own_working():
    assert gt.games.rock_paper_scissors().working("simplex").row == (F(1, 3),) * 3


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ((np.eye(3), "formula"), "2 x 2 game, and this is 3 x 3"),
        ((np.eye(3), "graphical"), "two rows or two columns"),
        ((np.eye(3), "guess"), "method must be one of"),
        ((np.eye(500),), "at most 16 moves"),
        ((gt.games.tic_tac_toe(),), "limited to 256 leaves"),
    ],
)
def test_what_cannot_be_worked_is_refused(arguments, why):
    with pytest.raises(gt.GameError, match=why):
        teaching.working(*arguments)


def test_a_tableau_takes_a_position():
    assert teaching.tableau(gt.games.tree([[3, 5], [2, 9]])).finish().value == 3
