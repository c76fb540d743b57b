"""The restricted Nash response and the quantal response equilibrium, against independent formulations."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.optimize import brentq, linprog
from scipy.special import expit, softmax

import gametheory as gt

ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
KINDS = {
    "dense": lambda rng, m, n: rng.normal(size=(m, n)),
    "ties": lambda rng, m, n: rng.integers(-1, 2, (m, n)),
    "rank one": lambda rng, m, n: np.outer(rng.normal(size=m), rng.normal(size=n)),
}


def cases(kind, count=8):
    rng = np.random.default_rng(0)
    for m, n in rng.integers(1, 12, (count, 2)):
        yield KINDS[kind](rng, m, n), rng.dirichlet(np.ones(n))


def best_objective(payoffs, model, weight, floor=None):
    """The most of weight * (payoff against the model) + (1 - weight) * guarantee, with a floor under the guarantee."""
    m, n = payoffs.shape
    costs = -np.append(weight * payoffs @ model, 1 - weight)
    limits = np.column_stack([-payoffs.T, np.ones(n)]), np.zeros(n)
    return -linprog(costs, *limits, [[1] * m + [0]], [1], [(0, None)] * m + [(floor, None)]).fun


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("trust", [0, 0.3, 0.8, 1])
def test_the_restricted_response_solves_its_linear_program(kind, trust):
    for payoffs, model in cases(kind):
        r, value = gt.restricted_nash(payoffs, model, trust), gt.solve(payoffs).value
        assert r.against_model == pytest.approx(r.strategy @ payoffs @ model)
        assert r.guarantee == pytest.approx((r.strategy @ payoffs).min())
        assert (r.gain, r.risk) == pytest.approx((r.against_model - value, value - r.guarantee), abs=1e-9)
        objective = trust * r.against_model + (1 - trust) * r.guarantee
        assert objective == pytest.approx(best_objective(payoffs, model, trust), abs=1e-7)
        mirrored = gt.restricted_nash(5 - payoffs.T, model, trust, player=2)
        assert 5 - trust * mirrored.against_model - (1 - trust) * mirrored.guarantee == pytest.approx(objective)


def test_full_trust_takes_the_safest_of_the_best_responses():
    table = pd.DataFrame([[1, -4, 0], [1, 0, -4], [0, 0, 0]], columns=["a", "b", "c"])
    r = gt.restricted_nash(table, "a", 1)
    assert (r.strategy.tolist(), r.gain, r.risk) == ([0.5, 0.5, 0], 1, 2)
    assert gt.restricted_nash(ROCK_PAPER_SCISSORS + 1e12, [1 / 3] * 3, 1).risk == 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_curve_is_the_most_that_can_be_gained_at_each_risk(kind):
    for payoffs, model in cases(kind):
        curve = gt.gain_against_risk(payoffs, model)
        risks, gains, value = [point.risk for point in curve], [point.gain for point in curve], curve[0].value
        assert [point.trust for point in curve] == sorted(point.trust for point in curve)
        for risk in np.linspace(1e-9, risks[-1] + 1e-9, 7):
            most = best_objective(payoffs, model, 1, floor=value - risk) - value
            assert np.interp(risk, risks, gains) == pytest.approx(most, abs=1e-5)


def test_both_responses_show_their_moves_as_text():
    game = gt.MatrixGame([[1, 0], [0, 1]], ["<up>", "down"], ["<left>", "right"])
    for response in gt.restricted_nash(game, "down", 0.2, player=2), gt.quantal_response(game, 1):
        assert "<left>" in repr(response)
        assert "&lt;left&gt;" in response._repr_html_()


def test_the_plot_draws_the_curve():
    ax = Figure().add_subplot()
    assert gt.plot.gain_against_risk(ROCK_PAPER_SCISSORS, [0.6, 0.2, 0.2], ax=ax) is ax
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[0, 0], [1 / 3, 4 / 15], [1, 0.4]]))


@pytest.mark.parametrize("rationality", [0.5, 5])
def test_the_quantal_response_solves_the_game_with_entropy_bonuses(rationality):
    for payoffs, _ in cases("dense", 4):
        row = cp.Variable(len(payoffs), nonneg=True)
        objective = cp.sum(cp.entr(row)) - cp.log_sum_exp(-rationality * payoffs.T @ row)
        cp.Problem(cp.Maximize(objective), [cp.sum(row) == 1]).solve(solver=cp.CLARABEL)
        assert gt.quantal_response(payoffs, rationality).row == pytest.approx(row.value, abs=1e-3)


@pytest.mark.parametrize("rationality", [0, 1, 30, 1e4])
def test_a_two_by_two_quantal_response_matches_a_root_finder(rationality):
    def reply(p):
        return expit(-rationality * (7 * p - 3))

    p = brentq(lambda p: expit(rationality * (7 * reply(p) - 2)) - p, 0, 1, xtol=1e-15)
    q = gt.quantal_response([[3, -1], [-2, 1]], rationality)
    assert (q.row[0], q.col[0]) == pytest.approx((p, reply(p)), abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rationality", [0.1, 10, 1e4, 1e8, 1e14, np.inf])
def test_the_quantal_response_meets_its_definition_and_nears_nash(kind, rationality):
    for payoffs, _ in cases(kind):
        q = gt.quantal_response(payoffs, rationality)
        assert q.lower - 1e-12 <= gt.solve(payoffs).value <= q.upper + 1e-12
        assert q.upper - q.lower <= np.log(payoffs.size) / rationality + 1e-8
        if rationality <= 1e4:
            assert q.row == pytest.approx(softmax(rationality * payoffs @ q.col), abs=1e-8)
            assert q.col == pytest.approx(softmax(-rationality * q.row @ payoffs), abs=1e-8)


@pytest.mark.parametrize("rationality", [0, 5, 300, 1e6])
def test_many_quantal_responses_meet_the_definition(rationality):
    games = [payoffs + 3 for kind in KINDS for payoffs, _ in cases(kind, 2 if rationality > 1e4 else 40)]
    found = gt.quantal_response(games, rationality)
    for k, payoffs in enumerate(games):
        row, col = found.row[k], found.col[k]
        assert row == pytest.approx(softmax(rationality * payoffs @ col), abs=1e-9 + 1e-11 * rationality)
        assert col == pytest.approx(softmax(-rationality * row @ payoffs), abs=1e-9 + 1e-11 * rationality)
        bounds = row @ payoffs @ col, min(row @ payoffs), max(payoffs @ col)
        assert (found.payoff[k], found.lower[k], found.upper[k]) == pytest.approx(bounds)


def test_three_axes_are_a_stack_unless_the_cells_are_tuples():
    pennies = [[1, -1], [-1, 1]]
    for stack in [pennies] * 3, np.array([pennies] * 3), [gt.MatrixGame(pennies)] * 3:
        assert gt.quantal_response(stack, 5).row.tolist() == [[0.5, 0.5]] * 3
    assert gt.quantal_response([[(1, -1), (1, -1)]], 5).row.tolist() == [1]
    with pytest.raises(gt.GameError, match=r"stack\[1\]: row 2, column 1"):
        gt.quantal_response(np.array([pennies, [[0, 0], [np.nan, 0]]]), 5)


def test_an_offset_or_a_unit_leaves_the_quantal_response_alone():
    payoffs = np.array([[3, -1, 0], [-2, 1, 4]])
    for rationality in 2, np.inf:
        expected = gt.quantal_response(payoffs, rationality).row
        assert gt.quantal_response(payoffs + 1e13, rationality).row == pytest.approx(expected)
        assert gt.quantal_response(payoffs * 1e-30, rationality * 1e30).row == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (gt.restricted_nash, ([1, 0, 0], 1.5), "trust must be"),
        (gt.restricted_nash, ([1, 0, 0], np.nan), "trust must be"),
        (gt.restricted_nash, ([1, 0], 0.5), "needs 3 probabilities"),
        (gt.restricted_nash, ([1, 1, 0], 0.5), "sum to 1"),
        (gt.restricted_nash, ([1, 0, 0], 0.5, 0), "a player is 1 or 2"),
        (gt.quantal_response, (-1,), "rationality must be"),
        (gt.quantal_response, (np.nan,), "rationality must be"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(gt.GameError, match=message):
        function(ROCK_PAPER_SCISSORS, *arguments)


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_games_curve_has_the_corners_that_fresh_solves_give(kind):
    rng = np.random.default_rng(1)
    payoffs, model = KINDS[kind](rng, 70, 60), rng.dirichlet(np.ones(60))
    curve = gt.gain_against_risk(payoffs, model)
    for trust in np.linspace(0, 1, 40):
        fresh = gt.restricted_nash(payoffs, model, trust)
        best = max(trust * point.gain - (1 - trust) * point.risk for point in curve)
        assert best == pytest.approx(trust * fresh.gain - (1 - trust) * fresh.risk, abs=1e-6)


@pytest.mark.parametrize("shape", [(3, 1500), (1500, 3)])
def test_a_thin_games_quantal_response(shape):
    payoffs = np.random.default_rng(0).normal(size=shape)
    for rationality in 3, 1e5:
        q = gt.quantal_response(payoffs, rationality)
        assert q.row == pytest.approx(softmax(rationality * payoffs @ q.col), abs=1e-7)
        assert q.col == pytest.approx(softmax(-rationality * q.row @ payoffs), abs=1e-7)
