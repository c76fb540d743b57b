"""Searches, responses, matches, views and commands, on games with loops."""

import json

import numpy as np
import pytest
from scipy import sparse
from typer.testing import CliRunner

import gametheory as gt
from gametheory.cli.app import app
from tests.markov import references
from tests.markov.toys import Race


@pytest.fixture(scope="module")
def arrays():
    rng = np.random.default_rng(1)
    return rng.normal(size=(4, 2, 3)), 0.9 * rng.dirichlet(np.ones(4), (4, 2, 3))


@pytest.fixture
def short_lines(monkeypatch):
    """Searches give up sooner. It is for plain games only, since a kernel compiled now would keep the limit."""
    for module in "alphabeta.negamax", "nash.induction":
        monkeypatch.setattr(f"gametheory.search.{module}.MAX_DEPTH", 200)


def test_a_search_with_no_depth_points_to_solve_markov(arrays, short_lines):
    for run in gt.alphabeta, gt.minimax, gt.nash_search:
        with pytest.raises(gt.LimitError, match=r"gt\.solve_markov"):
            run(Race())
    with pytest.raises(gt.LimitError, match=r"gt\.solve_markov"):
        gt.nash_search(gt.MarkovGame(*arrays).position())


def test_nodes_grow_in_line_with_depth():
    shallow, deep = gt.alphabeta(Race(), 40), gt.alphabeta(Race(), 400)
    assert deep.nodes < 12 * shallow.nodes
    assert deep.value == pytest.approx(1 / 7)
    for depth in range(1, 9):
        assert gt.alphabeta(Race(), depth).value == gt.minimax(Race(), depth).value


def test_a_depth_limited_value_is_that_of_value_iteration(arrays):
    found = gt.nash_search(gt.MarkovGame(*arrays).position(), 30)
    assert found.value == pytest.approx(references.value_iteration(*arrays, 1, 30)[0], abs=1e-9)
    assert found.nodes < 30 * 4 * 6 * 10


def test_the_compiled_table_keeps_each_depth_too():
    game = gt.games.oshi_zumo(6, min_bid=0).step(1, 2)
    shallow, deep = (gt.nash_search(game, depth, bounds=False) for depth in (20, 200))
    assert deep.nodes < 15 * shallow.nodes
    assert gt.nash_search(game, 5).value == pytest.approx(gt.nash_search(game, 5, table=False).value)


@pytest.mark.parametrize("discount", [1, 0.8])
def test_responses_agree_with_trying_every_answer(arrays, discount, short_lines):
    game, mix = gt.MarkovGame(*arrays), np.random.default_rng(2).dirichlet(np.ones(2), 4)
    start, found = game.position(), gt.solve_markov(game, discount)

    def policy(position, player):
        return dict(enumerate(mix[position.state]))

    expected = references.best_response(*arrays, discount, mix, 1)[0]
    response = gt.best_response(start, policy, 2, discount=discount)
    assert response.solved
    assert response.value == pytest.approx(expected)
    assert gt.head_to_head(start, policy, response.policy, discount=discount) == pytest.approx(expected)
    assert gt.exploitability(start, policy, discount=discount) == pytest.approx(found.value - expected)
    assert gt.exploitability(start, found.policy, 2, discount=discount) < 1e-9
    challenger = gt.challenger(policy, discount=None if discount == 1 else discount)
    assert gt.head_to_head(start, policy, challenger, discount=discount) == pytest.approx(expected)


@pytest.mark.parametrize("discount", [1, 0.8])
def test_a_response_answers_for_the_seat_that_it_is_in(arrays, discount, short_lines):
    start, mix = gt.MarkovGame(*arrays).position(), np.full((4, 3), 1 / 3)
    policy = gt.best_response(start, "random", 2, discount=discount).policy
    expected = references.best_response(*arrays, discount, mix, 2)[0]
    assert gt.head_to_head(start, policy, "random", discount=discount) == pytest.approx(expected)


def test_solve_points_to_solve_markov(arrays):
    with pytest.raises(gt.GameError, match="solve_markov"):
        gt.solve(gt.MarkovGame(*arrays))


def test_responses_in_turns():
    assert gt.exploitability(Race(), gt.solve_markov(Race()).policy) < 1e-9
    assert gt.best_response(Race(), gt.solve_markov(Race()).policy, 1).value == pytest.approx(1 / 7)
    with pytest.raises(gt.GameError, match="no depth"):
        gt.best_response(Race(), "random", 1, depth=3, discount=0.9)


@pytest.mark.parametrize(("depth", "discount"), [(None, 1), (1, 0.8)])
def test_compare_sets_v_beside_pure_play(arrays, depth, discount, short_lines):
    rewards, transitions = arrays
    low = high = np.zeros(4)
    for _ in range(300):
        low = (rewards + discount * transitions @ low).min(axis=2).max(axis=1)
        high = (rewards + discount * transitions @ high).max(axis=1).min(axis=1)
    found = gt.compare(gt.MarkovGame(*arrays), depth=depth, discount=discount)
    value = references.value_iteration(*arrays, discount, 300)[0]
    assert (found.maximin, found.value, found.minimax) == pytest.approx((low[0], value, high[0]))
    assert found.solved
    assert "pure play" in repr(found)


def test_a_challenger_wins_from_both_seats_and_an_endless_game_is_a_draw():
    def stand(position, player):
        return 4

    soccer = gt.games.soccer(3, 2)
    assert gt.play_game(stand, stand, soccer).winner == 0
    challenger = gt.challenger(stand)
    assert gt.play_game(challenger, stand, soccer).winner == 1
    assert gt.play_game(stand, challenger, soccer._replace(ball=2)).winner == 2
    played = gt.match(gt.challenger("random"), "random", 20, starts=gt.games.soccer(3, 2, draw=0.1), workers=1)
    assert played.score > 0.6


def test_the_policy_is_drawn_on_the_board():
    found = gt.solve_markov(gt.games.pursuit(3, 2), 0.9)
    shades = gt.plot.policy(found).images[0].get_array()
    assert shades[0, 0] == found.value
    assert shades.mask.tolist() == [[False] * 3, [False, False, True]]
    assert found._repr_html_().count("<img") == 2
    with pytest.raises(gt.GameError, match="only soccer and the pursuit"):
        gt.plot.policy(gt.solve_markov(Race()))


def test_the_command_reads_dense_and_sparse_arrays(arrays, tmp_path):
    rewards, transitions = arrays
    rows, path = sparse.csr_array(transitions.reshape(-1, 4)), tmp_path / "game.npz"

    def run(*options, **saved):
        np.savez(path, **saved)
        return CliRunner().invoke(app, ["solve", str(path), *options], catch_exceptions=False).stdout

    for saved in {"transitions": transitions}, {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}:
        found = json.loads(run("--discount", "0.5", "--json", rewards=rewards, **saved))
        assert found["values"] == pytest.approx(references.value_iteration(*arrays, 0.5, 60))
    with pytest.raises(gt.GameError, match=r"needs the arrays rewards and transitions.*it has R, P"):
        run(R=rewards, P=transitions)
    with pytest.raises(gt.GameError, match="data, indices and indptr"):
        run(rewards=rewards, transitions=rows)
    # V = 1 + V / 2 in the one cell
    assert "V = 2" in run("--steps", "--discount", "0.5", rewards=[[[1]]], transitions=[[[[1]]]])
    assert r"\end{document}" in run("--latex", "--discount", "0.5", rewards=rewards, transitions=transitions)
    with pytest.raises(gt.GameError, match="--exact"):
        run("--exact", rewards=rewards, transitions=transitions)
