import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy

import gametheory as gt
from gametheory.matrix import equilibria, solver
from gametheory.matrix.rational import solve_rational

exactly = np.frompyfunc(Fraction, 1, 1)


def small(draw, shape):
    return draw.integers(-3, 4, shape)


FAMILIES = {
    "ordinary": lambda draw, shape: draw.normal(size=shape),
    "degenerate": lambda draw, shape: draw.integers(-1, 2, shape),
    "copies": lambda draw, shape: small(draw, (3, 3))[draw.integers(3, size=shape[0])][
        :, draw.integers(3, size=shape[1])
    ],
    "offset": lambda draw, shape: small(draw, shape) + draw.choice([1e9, -1e12, 1e15]),
    "integer offset": lambda draw, shape: small(draw, shape) + 2**62,
    "tiny": lambda draw, shape: small(draw, shape) * draw.choice([1e-12, 1e-300, 5e-324]),
    "huge": lambda draw, shape: small(draw, shape) * draw.choice([1e15, 1e300, 5e307]),
    "wins": lambda draw, shape: np.where(draw.random(shape) < 0.3, draw.choice([-1e9, 1e9], shape), small(draw, shape)),
    "tie-breaks": lambda draw, shape: (
        small(draw, (shape[0], 2)) @ small(draw, (2, shape[1])) + 1e-9 * small(draw, shape)
    ),
    "all scales": lambda draw, shape: draw.normal(size=shape) * 10.0 ** draw.integers(-12, 13, shape),
    "int8": lambda draw, shape: draw.integers(-128, 128, shape, np.int8),
    "uint64": lambda draw, shape: draw.integers(0, 2**64, shape, np.uint64),
    "float16": lambda draw, shape: (draw.normal(size=shape) * 9000).astype(np.float16),
    "bool": lambda draw, shape: draw.random(shape) < 0.5,
}


def check_proof(payoffs, value, row, col, lower, upper):
    """Recompute the bounds in exact arithmetic, and hold the answer to the promised tolerance."""
    payoffs = exactly(np.asarray(payoffs).astype(object))
    for weights in row, col:
        assert weights.min() >= 0
        assert abs(weights.sum() - 1) < 1e-14
    x, y = (exactly(weights) / exactly(weights).sum() for weights in (row, col))
    least, most = (x @ payoffs).min(), (payoffs @ y).max()
    spread = payoffs.max() - payoffs.min()
    allowed = Fraction(1e-9) * min(1, spread) + Fraction(1e-13) * spread
    assert most - least <= allowed
    assert lower <= value <= upper
    rounding = 2 * Fraction(np.spacing(abs(value)))
    assert abs(Fraction(lower) - least) <= allowed / 10 + rounding
    assert abs(Fraction(upper) - most) <= allowed / 10 + rounding


def check(payoffs, method="auto"):
    solution = gt.solve(payoffs, method)
    check_proof(payoffs, solution.value, solution.row, solution.col, solution.lower, solution.upper)
    return solution


def check_exact(payoffs, value, row, col):
    assert all(type(number) is Fraction for number in (value, *row, *col))
    assert min(row) >= 0 <= min(col)
    assert sum(row) == sum(col) == 1
    assert (np.array(row) @ payoffs).min() == value == (payoffs @ np.array(col)).max()


@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_of_hard_game(family):
    draw = np.random.default_rng(0)
    for shape in [*itertools.product([1, 2, 3, 5, 8, 13], repeat=2), (30, 30), (4, 90), (90, 4)]:
        check(FAMILIES[family](draw, shape))


@pytest.mark.parametrize("family", FAMILIES)
def test_stacks(family):
    draw = np.random.default_rng(1)
    stack = np.array([FAMILIES[family](draw, (6, 7)) for _ in range(25)])
    found = gt.solve_many(stack)
    for answer in zip(stack, found.value, found.row, found.col, found.lower, found.upper, strict=True):
        check_proof(*answer)


def test_games_of_different_shapes():
    draw = np.random.default_rng(1)
    games = [make(draw, tuple(draw.integers(3, 9, 2))) for make in FAMILIES.values() for _ in range(3)]
    games.append(draw.normal(size=(2, 16_000)))  # too large for the quick method
    found = gt.solve_many(games)
    for answer in zip(games, found.value, found.row, found.col, found.lower, found.upper, strict=True):
        check_proof(*answer)
    assert gt.solve_many([[[7]], np.add([[3, 0], [0, 1]], 2**60)]).row[1].tolist() == pytest.approx([0.25, 0.75])
    with pytest.raises(gt.GameError, match=r"stack\[1\]: row 1, column 2"):
        gt.solve_many([[[1]], [[1, np.nan]]])


@pytest.mark.parametrize("family", ["ordinary", "degenerate", "copies", "wins", "tie-breaks"])
def test_large_games(family):
    check(FAMILIES[family](np.random.default_rng(2), (210, 220)))


@pytest.mark.parametrize("family", FAMILIES)
def test_exact_answers(family):
    draw = np.random.default_rng(3)
    for shape in (1, 4), (4, 1), (3, 3), (7, 6), (12, 12):
        payoffs = FAMILIES[family](draw, shape)
        written = np.array([[Fraction(str(cell * 1)) for cell in row] for row in payoffs])
        solution = gt.solve(payoffs, exact=True)
        check_exact(written, solution.value, solution.row, solution.col)
        assert solution.lower == solution.upper == solution.value


@pytest.mark.parametrize("seed", range(30))
def test_the_exact_method_recovers_from_any_basis(seed):
    draw = np.random.default_rng(seed)
    payoffs, size = draw.integers(-1, 2, (7, 9)).astype(object), draw.integers(1, 7)
    check_exact(payoffs, *solve_rational(payoffs, [*draw.permutation(7)[:size]], [*draw.permutation(9)[:size]]))


def test_floats_fall_back_on_exact_arithmetic(monkeypatch):
    monkeypatch.setattr(equilibria, "_PLANS", ())
    payoffs = FAMILIES["wins"](np.random.default_rng(4), (9, 9))
    row, col, lower, upper = equilibria.solve_with_refinement(payoffs)
    check_proof(payoffs, lower, row, col, lower, upper)


def test_the_hard_matrices(shared):
    for case in json.loads((shared / "matrices/hard.json").read_text()):
        assert gt.solve(case["matrix"], exact=True).value == Fraction(case["value"])
        floats = exactly(np.array(case["matrix"], object)).astype(case.get("dtype", float))
        spread, value = np.ptp(floats.astype(float)), float(Fraction(case["value"]))
        assert abs(check(floats).value - value) <= 1e-9 * min(1, spread) + 1e-13 * spread + np.spacing(abs(value))


def test_pennies_beside_a_huge_loss():
    assert check([[2, -1, 1e9], [-1, 1, 1e9], [-1e9, -1e9, 0]]).value == pytest.approx(0.2, abs=1e-12)


def test_a_float_stands_for_the_simple_fraction_that_rounds_to_it():
    assert gt.solve([[1 / 3, 0], [0, 1]], exact=True).value == Fraction(1, 4)
    assert gt.solve(np.array([[1 / 3, 0], [0, 0.1]], np.float32), exact=True).value == Fraction(1, 13)
    for top, bottom in itertools.product([-22, 1, 355, 10**6 + 1], [3, 7, 113, 997]):
        assert gt.solve([[top / bottom]], exact=True).value == Fraction(top, bottom)
    for text in (
        "0.1",
        "0.333",
        "0.333333333333333",
        "0.30000000000000004",
        "3.141592653589793",
        "1.000000001",
        "3e-300",
    ):
        assert gt.solve([[float(text)]], exact=True).value == Fraction(text)


def test_numbers_mean_what_is_written():
    assert gt.solve([[0.1, "1/3"], [Fraction(1, 2), 0]], exact=True).value == Fraction(5, 22)
    assert gt.solve([[2**60 + 1, 0.5], [2**60 + 3, 2**60 + 2]], exact=True).value == 2**60 + 2
    assert gt.solve(pd.DataFrame({"a": [2**60 + 1], "b": [1e30]}), exact=True).value == 2**60 + 1
    assert gt.solve([[10**400, 0], [0, 10**400]], exact=True).value == 10**400 // 2
    assert gt.solve([[10**30 + 3, 10**30], [10**30, 10**30 + 1]]).row.tolist() == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("method", ["scipy", "cvxpy", "nashpy"])
@pytest.mark.parametrize("family", ["ordinary", "degenerate", "offset", "tiny", "huge", "int8", "bool"])
def test_the_libraries(method, family):
    for shape in (1, 3), (6, 5):
        check(FAMILIES[family](np.random.default_rng(5), shape), method)


@pytest.mark.skipif(sys.platform == "win32", reason="the caller's pool can hang there")
@pytest.mark.parametrize("method", ["scipy", "cvxpy"])
def test_highs_gets_one_thread_and_the_callers_own_pool_still_works(method, monkeypatch):
    asked, linprog = [], scipy.optimize.linprog

    def spy(*arguments, options, **keywords):
        asked.append(options["threads"])
        return linprog(*arguments, options=options, **keywords)

    def between_calls_on_two_threads():
        for _ in range(2):
            with pytest.warns(scipy.optimize.OptimizeWarning):
                assert linprog([1], options={"threads": 2}).success
            assert gt.solve([[3, 0], [0, 1]], method).value == pytest.approx(0.75)

    monkeypatch.setattr(scipy.optimize, "linprog", spy)
    with ThreadPoolExecutor(1) as caller:
        caller.submit(between_calls_on_two_threads).result()
    assert asked == [1, 1]


def test_a_librarys_miss_is_an_error(monkeypatch):
    monkeypatch.setitem(solver.LIBRARIES, "nashpy", lambda _: ([0.5001, 0.4999], [0.5, 0.5]))
    with pytest.raises(gt.SolverError, match="nashpy missed"):
        gt.solve([[1, -1], [-1, 1]], "nashpy")


@pytest.mark.parametrize(
    ("payoffs", "cause"),
    [
        ([[1, 2], [3, np.nan]], "row 2, column 2: nan"),
        (np.array([[1, -np.inf]]), "row 1, column 2: -inf"),
        ([[1, None]], "row 1, column 2: the cell is empty"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), "row 1, column 2: the cell is empty"),
        (pd.DataFrame({"a": [1, None]}, dtype="Int64"), "row 2, column 1"),
        ([[1, pd.NA]], "row 1, column 2: <NA>"),
        ([[None, np.inf], [1, None]], "row 1, column 2: inf"),
        ([[None, 10**400], [1, None]], "row 1, column 1: the cell is empty"),
        (np.zeros((1, 1), "i4,i4"), "not a finite number"),
        ([[1, 2], [3]], "row 2, column 2"),
        ([[1, "x"]], "'x' is not"),
        ([["1/0"]], "'1/0' is not"),
        ([["1e999999999"]], "exponent"),
        ([[1j]], "not a finite number"),
        ([], "at least one row"),
        ([1, 2], "table"),
        (np.broadcast_to(0.0, (20_000, 20_000)), "limited to"),
    ],
)
def test_bad_payoffs_are_named(payoffs, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.solve(payoffs)


def test_a_bad_game_in_a_stack_is_named():
    stack = np.zeros((5, 2, 2))
    stack[3, 1, 0] = np.nan
    with pytest.raises(gt.GameError, match=r"stack\[3\]: row 2, column 1"):
        gt.solve_many(stack)
    assert len(gt.solve_many(np.zeros((0, 2, 2)))) == 0


@pytest.mark.parametrize("seed", range(6))
def test_thin_games_are_proved_on_every_column(seed):
    draw = np.random.default_rng(seed)
    payoffs = draw.normal(size=(6, 20_000)) if seed % 2 else draw.integers(-3, 9, (6, 20_000))
    for game in payoffs, payoffs.T:
        solution = gt.solve(game)
        assert min(solution.row.min(), solution.col.min()) >= 0
        assert (solution.row.sum(), solution.col.sum()) == pytest.approx((1, 1))
        assert (game @ solution.col).max() - (solution.row @ game).min() < 1e-9
