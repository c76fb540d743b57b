"""Games with a parameter: each piece's strategies must prove its value, at many points."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy

import gametheory as gt
from gametheory import teaching

t = sympy.Symbol("t")


def test_three_pieces():
    found = teaching.parametric([[0, 2], ["t", 1]])
    assert [piece[:3] for piece in found.pieces] == [(-sympy.oo, 0, 0), (0, 1, t), (1, sympy.oo, 2 * t / (t + 1))]
    assert found.pieces[2].row == ((t - 1) / (t + 1), 2 / (t + 1))
    assert found.pieces[2].col == (1 / (t + 1), t / (t + 1))
    assert "V = 2t/(t + 1) for t >= 1" in str(found)
    assert "row player's optimal strategy is not always unique: there are others at t = 0." in str(found)


def test_a_frames_labels_are_used():
    frame = pd.DataFrame([[0, 2], ["t", 1]], ["up", "down"], ["left", "right"])
    assert "row up and column left make a saddle point" in str(teaching.parametric(frame))


def families():
    yield [[t**2, 0], [0, 2]], {}
    yield [[t, 1, 0], [0, t, 2], [1, 0, t**2 - 2]], {}
    yield [[t**3 - t, 1], [2, 0]], {}
    yield [[1 / t, 0], [0, 1]], {"low": 0}
    yield [[t, t], [t, t]], {"low": -1, "high": "5/2"}
    rng = np.random.default_rng(0)
    for _ in range(10):
        shape = rng.integers(2, 4, 2)
        slopes = rng.integers(-1, 2, shape) * (rng.random(shape) < 0.3)
        slopes[0, 0] = 1
        yield (sympy.Matrix(rng.integers(-2, 3, shape)) + t * sympy.Matrix(slopes)).tolist(), {}


@pytest.mark.parametrize(("table", "ends"), list(families()))
def test_the_pieces_cover_the_range_and_are_optimal_throughout(table, ends):
    found = teaching.parametric(table, **ends)
    assert [piece.high for piece in found.pieces[:-1]] == [piece.low for piece in found.pieces[1:]]
    for piece in found.pieces:
        low, high = max(float(piece.low), -50), min(float(piece.high), 50)
        points = [
            sympy.Rational(F(low + (high - low) * share).limit_denominator(10**9)) for share in (1e-4, 0.4, 0.9999)
        ]
        for point in points + [end for end in piece[:2] if end.is_Rational and not ends]:
            game, p, q = (sympy.Matrix(each).subs(t, point) for each in (table, piece.row, piece.col))
            assert min(*p, *q) >= 0
            assert sum(p) == sum(q) == 1
            assert min(p.T * game) == max(game * q) == piece.value.subs(t, point) == found.value.subs(t, point)


def test_irrational_ends_are_exact():
    found = teaching.parametric([["a^2", 3], [2, 4]])
    assert {-sympy.sqrt(2), sympy.sqrt(2)} <= {piece.high for piece in found.pieces}
    assert "others at a = -sqrt(2) and a = sqrt(2)" in " ".join(str(found).split())


@pytest.mark.parametrize("text", ["2t - 1/2", "2*t-0.5", "(4t \N{MINUS SIGN} 1)/2", "t(1 + 1) - 2^-1", "t**1 + t - .5"])
def test_a_payoff_is_read_as_it_is_typed(text):
    assert sympy.expand(teaching.parametric([[text]]).value) == 2 * t - sympy.Rational(1, 2)


@pytest.mark.parametrize(
    ("cell", "why"),
    [
        (1, "have none"),
        ("a + b", "have a, b"),
        ("1/t", "divides by zero at t = 0"),
        ("t +", "cannot be read"),
        ("(t", "cannot be read"),
        ("t.real", "cannot be read"),
        ("t^99", "powers are limited"),
        ("t/0", "not a polynomial"),
        (sympy.sqrt(t), "not a polynomial"),
    ],
)
def test_a_payoff_that_cannot_be_used_is_refused(cell, why):
    with pytest.raises(gt.GameError, match=why):
        teaching.parametric([[cell, 0], [0, 1]])
