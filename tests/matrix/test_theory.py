import itertools
import math
from fractions import Fraction as F

import cvxpy as cp
import nashpy
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import entr

import gametheory as gt
from gametheory import games
from gametheory.matrix import optimal


def degenerate(seed, shape=(4, 5)):
    return np.random.default_rng(seed).integers(-1, 2, shape)


def test_pure_strategies():
    game = gt.MatrixGame([[2, 5, 2], [1, 0, -1], [2, 3, 2]], "abc", "xyz")
    assert (game.maximin, game.minimax) == (2, 2)
    assert game.saddle_points() == [("a", "x"), ("a", "z"), ("c", "x"), ("c", "z")]
    assert games.matching_pennies().saddle_points() == []
    assert gt.MatrixGame(np.array([[-128, 127], [0, 0]], np.int8)).best_cols(0) == ["C1"]


def test_payoffs_responses_and_exploitability():
    game = games.rock_paper_scissors()
    lazy = {"rock": "1/2", "paper": "1/2"}
    assert game.payoff("paper", lazy) == game.payoff([0, 1, 0], [0.5, 0.5, 0]) == F(1, 2)
    assert game.best_rows(lazy) == game.best_cols(lazy) == ["paper"]
    assert game.best_rows(gt.solve(game).col) == list(game.rows)
    assert (game.exploitability(lazy), game.exploitability(col="rock")) == (F(1, 2), 1)
    assert game.exploitability(lazy, "rock") == F(3, 2)
    for bad, cause in (("lizard", "no strategies called"), ([1, 0], "3 probabilities"), ([1, 1, -1], "negative")):
        with pytest.raises(gt.GameError, match=cause):
            game.guarantee(bad)


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (games.matching_pennies, 0),
        (games.morra, 0),
        (games.kuhn_poker, F(-1, 18)),
        (games.blotto, F(4, 9)),
        (games.penalty_kick, F(87, 110)),
    ],
)
def test_the_catalogue(game, value):
    assert gt.solve(game(), exact=True).value == value
    assert [problem.solve() for problem in gt.linear_programs(game())] == pytest.approx([value] * 2, abs=1e-6)


def test_conversions_keep_labels_and_the_constant():
    game = games.penalty_kick()
    assert gt.as_game(game.to_pandas()) == game
    assert gt.as_game(game.to_nashpy()) == game
    assert gt.as_game(game.to_nashpy()).title == game.title
    assert games.morra().to_nashpy().zero_sum
    with pytest.raises(gt.GameError, match=r"not constant-sum.*row 1, column 2"):
        gt.solve(nashpy.Game([[3, 0], [5, 1]], [[3, 5], [0, 1]]))


def test_dominance_by_a_mix_is_shown():
    game = gt.MatrixGame([[3, 0, 4], [0, 3, 4], [1, 1, 9]], ["up", "down", "hedge"], ["left", "right", "far"])
    assert [str(step) for step in gt.iterated_dominance(game).steps] == [
        "column far is strictly dominated by left",
        "row hedge is strictly dominated by 1/2 of up + 1/2 of down",
    ]
    assert gt.iterated_dominance(game, mixed=False).game.shape == (3, 2)


def test_weak_dominance_by_a_mix():
    payoffs = [[2, 0, 1], [0, 2, 1], [1, 1, 0]]
    assert not gt.iterated_dominance(payoffs).steps
    assert gt.iterated_dominance(payoffs, weak=True).steps[0] == (
        "row",
        "R3",
        [("R1", F(1, 2)), ("R2", F(1, 2))],
        False,
    )


@pytest.mark.parametrize("seed", range(25))
def test_weak_dominance_keeps_v_and_leaves_nothing_dominated(seed):
    left = gt.iterated_dominance(degenerate(seed, (7, 7)), weak=True).game
    assert gt.solve(left, exact=True).value == gt.solve(degenerate(seed, (7, 7)), exact=True).value
    for payoffs in np.asarray(left), -np.asarray(left).T:
        for row in payoffs:
            best = linprog(-payoffs.sum(axis=1), -payoffs.T, -row, [np.ones(len(payoffs))], [1])
            assert -best.fun == pytest.approx(row.sum())


@pytest.mark.parametrize("weak", [False, True])
@pytest.mark.parametrize("kind", ["plane", "ties", "dome", "near ties"])
def test_dominance_among_many_moves(kind, weak):
    draw = np.random.default_rng(0)
    points = draw.random((60, 3))
    payoffs = {
        "plane": draw.multinomial(9, [1 / 3] * 3, 60) - (points > 0.9),
        "ties": draw.integers(0, 4, (60, 3)),
        "dome": (1 - points / np.linalg.norm(points, axis=1)[:, None]).round(2),
        "near ties": (draw.multinomial(9, [1 / 3] * 3, 60) * 10**15 - (points > 0.9)),
    }[kind]
    reduction, exact = gt.iterated_dominance(payoffs, weak=weak), np.vectorize(lambda x: F(str(x)))(payoffs)
    tables = {"row": exact, "column": -exact.T}
    left = {"row": list(range(60)), "column": [0, 1, 2]}
    for player, move, mix, strict in reduction.steps:
        left[player].remove(dropped := int(move[1:]) - 1)
        assert {int(other[1:]) - 1 for other, _ in mix} <= set(left[player])
        mixed = sum(weight * tables[player][int(other[1:]) - 1] for other, weight in mix)
        gains = (mixed - tables[player][dropped])[left["row" if player == "column" else "column"]]
        assert (gains.min() >= 0, gains.max() > 0, gains.min() > 0) == (True, True, strict)
        assert strict or weak
    rest = exact[np.ix_(*left.values())]
    assert rest.shape == reduction.game.shape
    assert all(gt.solve(rest - row, exact=True).value == 0 for row in rest)


def corners_by_brute_force(payoffs, value):
    m = len(payoffs)
    limits, found = np.hstack([np.eye(m), payoffs - value]).T, set()
    for tight in itertools.combinations(limits, m - 1):
        system = np.vstack([*tight, np.ones(m)])
        if abs(np.linalg.det(system)) > 1e-9 and (limits @ (x := np.linalg.inv(system)[:, -1])).min() > -1e-9:
            found.add(tuple(x.round(8)))
    return found


@pytest.mark.parametrize("seed", range(40))
def test_extreme_strategies(seed):
    payoffs = degenerate(seed, (5, 5))
    (rows, cols), value = gt.extreme_strategies(payoffs), gt.solve(payoffs).value
    for found, expected in (
        (rows, corners_by_brute_force(payoffs, value)),
        (cols, corners_by_brute_force(-payoffs.T, -value)),
    ):
        assert sorted(tuple(x.astype(float).round(8)) for x in found) == sorted(expected)


def test_morra_has_a_line_of_optimal_strategies():
    assert [list(x) for x in gt.extreme_strategies(games.morra())[0]] == [
        [0, F(3, 5), F(2, 5), 0],
        [0, F(4, 7), F(3, 7), 0],
    ]


@pytest.mark.parametrize("seed", range(30))
def test_max_entropy(seed):
    payoffs = degenerate(seed, (6, 4))
    row, col = gt.max_entropy(payoffs)
    assert gt.as_game(payoffs).exploitability(row, col) < 1e-12
    corners = np.array(gt.extreme_strategies(payoffs)[0], float)
    mix = cp.Variable(len(corners), nonneg=True)
    best = cp.Problem(cp.Maximize(cp.sum(cp.entr(mix @ corners[:, corners.any(axis=0)]))), [cp.sum(mix) == 1]).solve()
    assert entr(row).sum() == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("win", [1e3, 1e6, 1e9, 1e15])
def test_max_entropy_beside_huge_payoffs(win):
    draw = np.random.default_rng(8)
    for shape in draw.integers(2, 9, (15, 2)):
        payoffs = np.where(draw.random(shape) < 0.15, draw.choice([-win, win], shape), draw.integers(-1, 2, shape))
        found = gt.max_entropy(payoffs)
        assert gt.as_game(payoffs).exploitability(*found) < 1e-13 * win
        for strategy, corners in zip(found, gt.extreme_strategies(payoffs), strict=True):
            # Entropy is greatest where it rises towards no corner.
            slopes = -np.log(np.maximum(strategy, 1e-30))
            assert (np.array(corners, float) @ slopes).max() == pytest.approx(strategy @ slopes, abs=1e-6)


def league(size, draws):
    wins = np.triu(
        np.random.default_rng(0).choice([-1, 0, 1], (size, size), p=[0.5 - draws / 2, draws, 0.5 - draws / 2]), 1
    )
    return wins - wins.T


@pytest.mark.parametrize(
    "payoffs",
    [
        league(80, 0.97),
        league(60, 0.9) / 10 + 0.5,
        (league(60, 0.9) / 20 + 0.5) - 0.5,
        np.where(np.tri(60), league(60, 0.9) / 10 + 0.2 - 0.2, league(60, 0.9) / 10),
        np.repeat(np.random.default_rng(0).random((30, 30)), 2, axis=0),
        degenerate(0, (60, 3)) @ degenerate(1, (3, 50)),
        np.array(games.blotto(9, 9, 3)),
        np.zeros((4, 9)),
    ],
)
def test_max_entropy_of_large_games_with_ties_needs_only_floats(payoffs, monkeypatch):
    monkeypatch.delattr(optimal, "_solved_exactly")
    found, value = gt.max_entropy(payoffs), gt.solve(payoffs).value
    assert gt.as_game(payoffs).exploitability(*found) < 1e-12
    for strategy, excess in zip(found, (payoffs - value, value - payoffs.T), strict=True):
        x = cp.Variable(len(excess), nonneg=True)
        cp.Problem(cp.Maximize(cp.sum(cp.entr(x))), [x @ excess >= 0, cp.sum(x) == 1]).solve()
        assert strategy == pytest.approx(x.value, abs=1e-4)


def test_max_entropy_splits_a_copied_move_evenly():
    payoffs = games.rock_paper_scissors().payoffs[[0, 0, 1, 2]]
    assert gt.max_entropy(payoffs)[0] == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3], abs=1e-8)


@pytest.mark.parametrize(
    ("learn", "gap"), [(gt.fictitious_play, 0.1), (gt.regret_matching_plus, 0.001), (gt.multiplicative_weights, 0.1)]
)
def test_learners_close_in_on_v(learn, gap):
    game = games.blotto()
    run = learn(game, 5000, seed=1)
    assert run.lower.max() <= 4 / 9 + 1e-12
    assert run.upper.min() >= 4 / 9 - 1e-12
    assert run.upper[-1] - run.lower[-1] < gap
    assert run.lower[77] == pytest.approx(game.guarantee(run.row[77]))
    assert (learn(game, 5000, seed=1).row == run.row).all()
    assert (learn(game, 5000, seed=2).row != run.row).any()


@pytest.mark.parametrize("seed", range(10))
def test_learners_keep_the_textbook_bounds(seed):
    draw = np.random.default_rng(seed)
    for payoffs in np.array([[1, 0], [0, 0]]), draw.random((2, 40)), draw.integers(0, 2, (9, 5)):
        for run, regret in (
            (gt.multiplicative_weights(payoffs, 1000), lambda k: np.log(k) / 2),  # from equal weights
            (gt.regret_matching_plus(payoffs, 1000, seed=seed), lambda k: 4 * k),
        ):
            assert run.upper[-1] - run.lower[-1] <= sum(np.sqrt(regret(moves) / 1000) for moves in payoffs.shape)


@pytest.mark.parametrize("seed", range(5))
def test_fictitious_play_sees_small_differences_beside_a_huge_loss(seed):
    run = gt.fictitious_play([[1], [2], [3], [-1e13]], 100, seed=seed)
    assert run.row[-1, 2] >= 0.99


def test_fictitious_play_answers_the_history():
    game = gt.as_game(np.random.default_rng(0).normal(size=(4, 5)))
    run = gt.fictitious_play(game, 50)
    played = np.diff(run.row * np.arange(1, 51)[:, None], axis=0).argmax(axis=1)
    assert [[game.rows[move]] for move in played] == [game.best_rows(col) for col in run.col[:-1]]


@pytest.mark.parametrize("seed", range(5))
def test_double_oracle_over_a_payoff_function(seed):
    payoffs = np.random.default_rng(seed).normal(size=(30, 40))
    value = gt.solve(payoffs).value
    oracle = gt.double_oracle(lambda i, j: payoffs[i, j], range(30), range(40), steps=3)
    assert not oracle.solved
    assert gt.as_game(payoffs).guarantee(oracle.row) == pytest.approx(oracle.lower)
    assert oracle.run().solved
    assert oracle.value == pytest.approx(value, abs=1e-9)
    assert all(lower - 1e-9 <= value <= upper + 1e-9 for lower, upper in oracle.history)


@pytest.mark.parametrize("wrap", [lambda k: [k, 0], lambda k: np.array([k, 0]), lambda k: [k, np.zeros(2)]])
@pytest.mark.parametrize("has_oracle", [False, True])
def test_double_oracle_over_strategies_that_cannot_be_hashed(wrap, has_oracle):
    payoffs = np.random.default_rng(0).normal(size=(6, 7))

    def best_row(mix):
        return wrap(sum(weight * payoffs[:, col[0]] for col, weight in mix.items()).argmax())

    rows, cols = [*map(wrap, range(1 if has_oracle else 6))], [*map(wrap, range(7))]
    oracle = gt.double_oracle(lambda a, b: payoffs[a[0], b[0]], rows, cols, best_row=best_row if has_oracle else None)
    assert [oracle.row.get(wrap(k), 0) for k in range(6)] == pytest.approx(gt.solve(payoffs).row)


def test_double_oracle_over_bots():
    bots = [gt.bot("nash", depth=depth) for depth in (1, 2, 3)]
    wins = [[0, -1, 2], [1, 0, -1], [-2, 1, 0]]
    oracle = gt.double_oracle(lambda a, b: wins[bots.index(a)][bots.index(b)], bots, bots)
    assert [oracle.col[bot] for bot in bots] == pytest.approx([0.25, 0.5, 0.25])
    assert "solved" in repr(oracle)
    assert "nash" in repr(oracle.game)


def test_a_false_best_response_is_caught():
    with pytest.raises(gt.GameError, match="best_row did not give a best response"):
        gt.double_oracle(lambda i, j: i - j, [0, 1], [0], best_row=lambda _: 0)


def test_blotto_with_a_million_strategies_a_side():
    assert games.large_blotto(6, 5, 3).run().value == pytest.approx(4 / 9)
    oracle = games.large_blotto().run()
    for army, mix, bound in (42, oracle.col, oracle.upper), (40, oracle.row, -oracle.lower):
        bars = np.fromiter(itertools.combinations(range(army + 5), 5), (np.int8, 5))
        deployments = np.diff(bars, prepend=-1, append=army + 5) - 1
        assert len(deployments) == math.comb(army + 5, 5) > 10**6
        gains = sum(weight * np.sign(np.arange(army + 1)[:, None] - other) for other, weight in mix.items())
        assert gains[deployments, range(6)].sum(axis=1).max() == pytest.approx(bound, abs=1e-9)
    assert oracle.upper - oracle.lower < 1e-9
