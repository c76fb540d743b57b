"""Studies of games that can be listed, against known answers, a brute force and the arena's own bots."""

import numpy as np
import pytest
from scipy.optimize import linprog

import gametheory as gt
from gametheory import games
from gametheory.studies import rules
from tests.study.references import ROCK_PAPER_SCISSORS, SADDLE, Once, Race, Toll, brute_score, said, score

BEST = "best response"


def by_exploitability(start, bot, stake=1, **keywords):
    return 0.5 - sum(gt.exploitability(start, bot, player, **keywords) for player in (1, 2)) / (4 * stake)


def evenly(position, player):
    return dict.fromkeys(position.moves(player), 1 / len(position.moves(player)))


def lopsided(position, player):
    return {0: 0.2, 1 + position.left % 2: 0.8}


def static_gains(position, player):
    def worth(after):
        return sum(chance * outcome.score() for chance, outcome in after.chances())

    cells = np.array([[worth(position.step(i, j)) for j in range(3)] for i in range(3)])
    return cells if player == 1 else -cells.T


def static_maximin(position, player):
    return {int(static_gains(position, player).min(axis=1).round(9).argmax()): 1}


def earliest_optimum(gains):
    m, n = gains.shape
    limits = {"A_ub": np.c_[-gains.T, np.ones(n)], "b_ub": np.zeros(n), "A_eq": [[1] * m + [0]], "b_eq": [1]}
    value = -linprog([0] * m + [-1], bounds=[(0, 1)] * m + [(None, None)], **limits).fun
    return linprog([*range(m), 0], bounds=[(0, 1)] * m + [(value - 1e-10, None)], **limits).x[:m]


def test_every_score_is_that_of_a_brute_force():
    def static_nash(position, player):
        gains = static_gains(position, player)
        if gains.min(axis=1).max() > gains.max(axis=0).min() - 1e-9:
            return static_maximin(position, player)
        return dict(enumerate(earliest_optimum(gains)))

    found = gt.study(Race(), bots=[lopsided], population=["random", lopsided])
    policies = {"nash": static_nash, "maximin": static_maximin, "lopsided": lopsided}
    for row in found.table.query("evaluator == 'static'").itertuples():
        others = {"population": [evenly, lopsided], BEST: [None]}.get(row.opponent) or [policies[row.opponent]]
        expected = np.mean([brute_score(Race(), policies[row.bot], other) for other in others])
        assert row.low == row.score == row.high == pytest.approx(expected, abs=1e-6)
    assert score(found, "static", "lopsided", BEST) == pytest.approx(by_exploitability(Race(), lopsided))
    assert score(found, "exact", "nash", BEST) == 0.5


def middling(position, player):
    return sorted(position.moves(player), key=lambda bid: abs(bid - 2.2))


def wobbly(position):
    """It leaves no ties, so there is only one way to play each matrix."""
    return position.score() + np.sin(position.first + 3.1 * position.second + 7.7 * position.place) / 4


@pytest.mark.parametrize("parts", [{}, {"candidates": 2}, {"moves": middling, "candidates": 3}])
def test_the_bots_are_the_arenas(parts):
    start, evaluate = games.oshi_zumo(5, size=1), gt.each_position(wobbly)
    evaluators = {"mine": evaluate, "exact": None, "static": None}
    found = gt.study(start, evaluators=evaluators, bots=["greedy", "alphabeta"], **parts)
    for kind in "maximin", "greedy", "alphabeta":
        expected = by_exploitability(start, gt.bot(kind, evaluate=evaluate, **parts))
        assert score(found, "mine", kind, BEST) == pytest.approx(expected)


@pytest.mark.parametrize("parts", [{}, {"candidates": 2}, {"moves": lambda _, player: [2, 0, 1], "candidates": 2}])
def test_two_turns_deep_are_the_arenas_too(parts):
    evaluate = gt.each_position(lambda position: position.score() + np.sin(position.lead) / 50 * bool(position.left))
    found = gt.study(Race(0), evaluators={"mine": evaluate}, depths=2, population=[lopsided], **parts)
    for name, kind, limit in ("nash", "nash", {"depth": 2}), ("maximin", "alphabeta", {"plies": 4}):
        bot = gt.bot(kind, evaluate=evaluate, **limit, **parts)
        lead = gt.head_to_head(Race(0), bot, lopsided) - gt.head_to_head(Race(0), lopsided, bot)
        assert score(found, "mine", name, "population") == pytest.approx(0.5 + lead / 4)
        assert score(found, "mine", name, BEST) == pytest.approx(by_exploitability(Race(0), bot))


def test_rock_paper_scissors():
    found = gt.study(Once(ROCK_PAPER_SCISSORS))
    assert "Against the best response, Nash scores 50.0% and maximin 0.0%: Nash gains 50.0 points." in said(found)
    assert "maximin is below minimax in 100% of the positions" in said(found)
    assert found.gains.query("evaluator == 'exact'")["gain"].tolist() == [0.5, 0, 0]


def test_with_no_gap_mixing_gains_nothing():
    found = gt.study(Once(SADDLE))
    assert "no matrix has a gap" in said(found)
    assert "Nash scores 50.0% and maximin 50.0%: no difference" in said(found)
    assert "Nash gains" not in said(found)


def test_an_evaluator_that_misleads_can_make_mixing_lose():
    found = gt.study(Once(SADDLE), evaluators={"wrong": lambda position, rows, cols: np.eye(2)})
    assert "Nash scores 25.0% and maximin 50.0%: Nash loses 25.0 points" in said(found)


def test_ties_go_to_the_earliest_moves_with_a_gap_or_without():
    gains = np.random.default_rng(0).integers(-1, 2, (150, 4, 3)).astype(float)
    assert 30 < rules.has_gap(gains).sum() < 120
    for matrix, mix, pure, has_gap in zip(
        gains, rules.nash(gains), rules.maximin(gains), rules.has_gap(gains), strict=True
    ):
        assert pure.argmax() == matrix.min(axis=1).argmax()
        expected = earliest_optimum(matrix) if has_gap else pure
        assert (mix @ range(4), (mix @ matrix).min()) == pytest.approx(
            (expected @ range(4), (expected @ matrix).min()), abs=1e-6
        )


def test_every_bot_gets_the_same_noise():
    """Noise never opens a gap here, but it does change the move."""
    twin = gt.bot("alphabeta", plies=2, name="twin")
    table = gt.study(Once(((1,), (-1,), (0,))), noise=2, bots=[twin], evaluators={"static": None}).table
    against = table.query("opponent == 'best response'")
    assert against["score"].nunique() == 1
    assert (against["low"] < against["score"]).all()
    assert (against["score"] < 0.5).all()


def test_payoffs_are_scaled_by_the_most_that_can_be_won():
    found = gt.study(Toll(), discount=0.75)
    assert found.stake == pytest.approx(4)
    assert [score(found, "static", bot, BEST) for bot in ("nash", "maximin")] == [0.5, 0]
    points = gt.study(games.goofspiel(3, order="shuffled"), bots=["random"])
    expected = by_exploitability(games.goofspiel(3, order="shuffled"), "random", points.stake)
    assert score(points, "exact", "random", BEST) == pytest.approx(expected)
    with pytest.raises(gt.GameError, match="give a discount"):
        gt.study(Toll())


@pytest.mark.parametrize("discount", [0.9, 1])
def test_in_a_game_with_loops_perfect_play_scores_a_half(discount):
    start = games.soccer(3, 2, ball=None)
    found = gt.study(start, discount=discount)
    assert score(found, "exact", "nash", BEST) == pytest.approx(0.5, abs=1e-6)
    if discount < 1:
        expected = by_exploitability(start, "maximin", discount=discount)
        assert score(found, "static", "maximin", BEST) == pytest.approx(expected)


def test_several_starts_count_equally():
    alone = [gt.study(Race(lead)).table["score"] for lead in (-1, 0)]
    assert gt.study([Race(-1), Race(0)]).table["score"].tolist() == pytest.approx(np.mean(alone, axis=0))
    assert gt.study(lambda seed: Race(-(seed % 2))).table["score"].tolist() == pytest.approx(np.mean(alone, axis=0))


def test_a_batched_value_scores_as_the_same_value_cell_by_cell():
    evaluators = {"batched": gt.batched(lambda positions: [each.score() for each in positions])}
    table = gt.study(Race(), evaluators=evaluators | {"each": gt.each_position(Race.score)}, depths=[1, 2]).table
    static, batched, each = (
        table.query("evaluator == @name")["score"].tolist() for name in ("static", "batched", "each")
    )
    assert static == pytest.approx(batched)
    assert static == pytest.approx(each)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"evaluators": [abs]}, "a dict by name"),
        ({"evaluators": {"exact": abs}}, "another name"),
        ({"evaluators": {"mine": 3}}, "a function"),
        ({"evaluators": {"exact": None, "static": None}}, "at least one evaluator"),
        ({"bots": [gt.bot(evenly, name="nash")]}, "is taken"),
        ({"bots": [lambda position, player: 7]}, "legal moves are"),
        ({"bots": ["reflex"]}, "plays only Planet Wars"),
        ({"moves": lambda position, player: [7]}, "legal moves are"),
        ({"games": 0}, "games"),
        ({"noise": -1}, "from 0 up"),
        ({"depths": []}, "at least one value"),
        ({"candidates": 0}, "candidates"),
        ({"precision": 0}, "above 0"),
        ({"start": games.tic_tac_toe()}, "both move at once"),
        ({"start": Once(SADDLE, 1)}, "over at its start"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(gt.GameError, match=message):
        gt.study(**{"start": Once(SADDLE)} | keywords)


def test_a_class_is_a_function_of_a_seed_only_if_it_asks_for_one():
    class Seeded(Race):
        def __new__(cls, seed):
            return Race(-(seed % 2))

    assert gt.study(Seeded).table.equals(gt.study([Race(0), Race(-1)]).table)
    for call in gt.study, gt.learn, lambda start: gt.match("nash", "random", starts=start, store=None):
        with pytest.raises(gt.GameError, match="it is a class, so call it"):
            call(Race)
