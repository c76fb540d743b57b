import itertools
import math
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from scipy import sparse

import gametheory as gt
from gametheory.markov import chains, equilibria
from tests.markov import references
from tests.markov.toys import Inspection, Mirrored, Race


def one_state(rewards, going_on):
    return gt.MarkovGame([rewards], np.array(going_on, float)[None, :, :, None])


def assert_proved(solution, value):
    assert solution.solved
    assert solution.lower <= value <= solution.upper
    assert solution.value == pytest.approx(value, abs=1e-9)


def test_the_known_values():
    assert_proved(gt.solve_markov(Race()), 1 / 7)
    assert_proved(gt.solve_markov(one_state([[1, 3], [1, 2]], [[0.6, 0.2], [0.8, 0.4]])), 5 * math.sqrt(2) / 2)
    for periods in 1, 2, 5, 500:
        assert_proved(gt.solve_markov(Inspection(periods)), (periods - 1) / periods)


@pytest.mark.parametrize(("states", "discount"), [(1, 0.5), (7, 0), (7, 0.95), (250, 0.8)])
def test_it_agrees_with_value_iteration(states, discount):
    rng = np.random.default_rng(states)
    rewards, transitions = rng.normal(size=(states, 3, 2)), rng.dirichlet(np.full(states, 0.02), (states, 3, 2))
    expected = references.value_iteration(rewards, transitions, discount, int(30 / (1 - discount)))
    rows = transitions.reshape(-1, states)
    for form in transitions, list(transitions), rows, sparse.coo_array(rows), sparse.csc_matrix(rows):
        found = gt.solve_markov(gt.MarkovGame(rewards, form), discount)
        assert found.values == pytest.approx(expected, abs=1e-9)
        assert (found.uppers - found.lowers).max() < 1e-8


def test_a_game_is_not_changed_by_later_edits_to_its_arrays():
    rewards, transitions = np.ones((1, 1, 1)), sparse.csr_array([[0.5]])
    game = gt.MarkovGame(rewards, transitions)
    rewards *= 3
    transitions.data *= 3
    assert_proved(gt.solve_markov(game), 2)


def test_a_policy_refuses_a_state_with_other_moves():
    policy = gt.solve_markov(one_state([[1, 2]], [[0.5, 0.5]])).policy
    with pytest.raises(gt.GameError, match="the game that was solved"):
        policy(one_state([[1, 2, 3]], [[0.5, 0.5, 0.5]]).position(), 2)


def test_the_safeguard_breaks_van_der_wals_cycle(monkeypatch):
    game = one_state([[3, 6], [2, 1]], [[1, 1 / 3], [1, 1]])
    assert_proved(gt.solve_markov(game, 0.75), 8)
    monkeypatch.setattr(equilibria, "_PLAIN_SWEEPS", 0)
    monkeypatch.setattr(equilibria, "_SHORT_STRIDE", 1)
    assert_proved(gt.solve_markov(game, 0.75), 8)
    monkeypatch.setattr(equilibria, "_SAFEGUARDS", 1)
    with pytest.warns(RuntimeWarning, match="did not close"):
        cut_short = gt.solve_markov(game, 0.75)
    assert cut_short.lower <= 8 <= cut_short.upper


@pytest.mark.filterwarnings("ignore:The bounds did not close")
@pytest.mark.parametrize("seed", range(25))
def test_no_response_passes_the_bounds_where_play_need_not_end(seed):
    rewards, transitions = references.recursive_game(np.random.default_rng(seed))
    found = gt.solve_markov(gt.MarkovGame(rewards, transitions))
    assert found.lowers == pytest.approx(references.best_response(rewards, transitions, 1, found.row, 1), abs=1e-4)
    assert found.uppers == pytest.approx(references.best_response(rewards, transitions, 1, found.col, 2), abs=1e-4)
    assert (found.lowers <= found.values).all()
    assert (found.values <= found.uppers).all()
    assert (found.uppers - found.lowers).max() < 1e-3


def test_everetts_game_has_no_optimal_policy_and_says_so():
    with pytest.warns(RuntimeWarning, match="did not close.*need not end"):
        found = gt.solve_markov(one_state([[0, 1], [1, 0]], [[1, 0], [0, 0]]))
    assert not found.solved
    assert 0.9999 < found.lower < 1 <= found.upper
    assert "V is about" in repr(found)


@pytest.mark.parametrize("loss", [0, -1])
def test_the_big_match_needs_a_discount(loss):
    rewards = [[[1, loss], [loss, 1]], [[loss]], [[1]]]
    game = gt.MarkovGame(rewards, np.eye(3)[[0, 0, 1, 2, 1, 2]])
    assert_proved(gt.solve_markov(game, 0.99), (1 + loss) / 2 / (1 - 0.99))
    with pytest.raises(gt.GameError, match=r"cannot close.*discount"):
        gt.solve_markov(game)


def test_a_move_that_keeps_the_value_but_never_collects_it_is_not_chosen():
    states = 3000
    rewards = np.zeros((states, 2, 1))
    rewards[-1, 1] = 1
    wait_or_go = sparse.kron(sparse.eye_array(states), [[1], [0]]) + sparse.kron(
        sparse.eye_array(states, k=1), [[0], [1]]
    )
    found = gt.solve_markov(gt.MarkovGame(rewards, wait_or_go))
    assert_proved(found, 1)
    assert found.row[:, 1].all()


@pytest.mark.parametrize("prize", [100, 1e5, 1e8])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_rare_move_that_is_needed_is_kept_where_play_need_not_end(prize, sign):
    # The second state never ends. In the first, the prize is guarded by a move of probability 1 / (prize + 1).
    game = gt.MarkovGame([sign * np.diag([prize, 1]), [[0]]], [[0, 0]] * 4 + [[0, 1]])
    solution = gt.solve_markov(game)
    assert solution.solved
    assert [solution.lower, solution.upper] == pytest.approx([sign * prize / (prize + 1)] * 2, abs=1e-6)


def test_endless_play_is_worth_its_rewards():
    assert_proved(gt.solve_markov(one_state([[0], [-1]], [[1], [0]])), 0)
    assert_proved(gt.solve_markov(one_state([[1, -1], [-1, 1]], [[1, 1], [1, 1]])), 0)
    assert_proved(gt.solve_markov(one_state([[-1], [-5]], [[1], [0]])), -5)
    for rewards in [[[1]], [[-1]]], [[[1]], [[1]]]:
        with pytest.raises(gt.GameError, match="cannot close"):
            gt.solve_markov(gt.MarkovGame(rewards, [[0, 1], [1, 0]]))


def test_a_loop_with_a_gain_in_it_may_still_lose():
    game = gt.MarkovGame([[[1, 0]], [[-3]]], [[0, 1], [0, 0], [1, 0]])
    with pytest.raises(gt.GameError, match="-inf and -inf"):
        gt.solve_markov(game)
    assert_proved(gt.solve_markov(gt.MarkovGame([[[1], [0]], [[-3]]], [[0, 1], [0, 0], [1, 0]])), 0)


def test_a_long_random_walk():
    states = 999
    steps = sparse.diags_array([0.5, 0.5], offsets=[-1, 1], shape=(states, states))
    found = gt.solve_markov(gt.MarkovGame(np.ones((states, 1, 1)), steps))
    places = np.arange(1, states + 1)
    assert found.values == pytest.approx(places * (states + 1 - places))
    assert found.solved


def test_games_without_loops_agree_with_the_searches():
    for game in gt.games.oshi_zumo(8).step(1, 2), gt.games.goofspiel(3, "shuffled", prize=2).step(1, 3):
        assert gt.solve_markov(game).value == pytest.approx(gt.nash_search(game).value, abs=1e-9)


def test_the_first_turn_counts_in_full_and_chance_is_no_turn():
    tree, chance = gt.games.tree, gt.games.chance
    assert gt.solve_markov(tree([8, 4]), 0.5).value == 8
    assert gt.solve_markov(tree([[8, 9], 3]), 0.5).value == 4
    assert gt.solve_markov(tree(chance((0.5, [8]), (0.5, chance((0.5, 4), (0.5, [[16]]))))), 0.5).value == 7
    assert gt.solve_markov(gt.games.tic_tac_toe("14253"), 0.5).value == 1


def test_chance_may_repeat_itself():
    class Reroll(NamedTuple):
        face: int = 0

        def chances(self):
            return [] if self.face else [(1 / 3, Reroll(face)) for face in range(3)]

        def moves(self, player):
            return []

        def step(self, first, second):
            raise AssertionError

        def score(self):
            return self.face

    assert gt.solve_markov(Reroll()).value == pytest.approx(1.5)


def test_a_policy_tells_mirror_images_apart():
    policy = gt.solve_markov(Mirrored(0)).policy
    assert policy(Mirrored(2), 1) == {-1: 0, 1: 1}
    assert policy(Mirrored(-2), 1) == {-1: 1, 1: 0}
    with pytest.raises(gt.GameError, match="not a position with a move"):
        policy(Mirrored(3), 1)


@pytest.mark.parametrize(
    ("rewards", "transitions", "message"),
    [
        (np.ones((2, 2)), np.ones((4, 2)), r"shape \(S, m, n\)"),
        (np.ones((2, 1, 2)), np.zeros((2, 2, 1, 2)), r"\(2, 1, 2, 2\) or \(4, 2\), not \(2, 2, 1, 2\)"),
        (np.ones((2, 1, 2)), sparse.csr_array((2, 4)), r"\(4, 2\), not \(2, 4\)"),
        (np.ones((0, 1, 1)), np.ones((0, 0)), "at least one state"),
        ([[[1, np.nan]]], [[0], [0]], "state 0, row 0, column 1 is nan"),
        ([[["a"]]], [[0]], "real numbers"),
        ([[[1, 2], [3]]], [[0]], "equal length"),
        (np.ones((1, 1, 2)), [[0.5], [1.01]], "row 0, column 1 sum to 1.01"),
        (np.ones((1, 2, 1)), [[0.5], [-0.1]], "row 1, column 0 leads on with the probability -0.1"),
        (np.ones((1, 1, 1)), [[np.nan]], "probability nan"),
        (np.ones((1, 1, 1)), sparse.csr_array(([1.0], [5], [0, 1]), (1, 1)), "not a valid sparse"),
        (np.broadcast_to(0.0, (10**7, 5, 5)), None, "limited to 100,000,000 cells"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(rewards, transitions, message):
    with pytest.raises(gt.GameError, match=message):
        gt.MarkovGame(rewards, transitions)


def test_rows_of_short_floats_are_taken_and_left_as_they_were():
    rows = sparse.csr_array(np.full((3, 3), 1 / 3, np.float32).astype(float))
    before = rows.data.copy()
    assert_proved(gt.solve_markov(gt.MarkovGame(np.ones((3, 1, 1)), rows), 0.5), 2)
    assert (rows.data == before).all()


def test_bad_settings_and_games_are_refused():
    endless = {"player": lambda: 1, "moves": lambda: [0], "play": lambda _: SimpleNamespace(**endless), "score": int}
    for discount in -0.1, 1.1, math.nan, "0.9", None:
        with pytest.raises(gt.GameError, match="discount must be"):
            gt.solve_markov(Race(), discount)
    with pytest.raises(gt.LimitError, match="over 1,000 positions"):
        gt.solve_markov(gt.games.connect_four(), limit=1000)
    with pytest.raises(gt.LimitError, match="too many moves"):
        gt.solve_markov(gt.games.planetwars.example())
    with pytest.raises(gt.GameError, match="hidden"):
        gt.solve_markov(gt.games.kuhn())
    with pytest.raises(gt.GameError, match="cannot be recognised"):
        gt.solve_markov(SimpleNamespace(**endless), limit=1000)


def test_soccer_follows_littmans_rules():
    soccer = gt.games.soccer
    north, _, east, west, stand = range(5)
    assert soccer(first=(1, 0)).step(west, stand).score() == 1
    assert soccer(first=(0, 0)).step(west, stand) == soccer(first=(0, 0))
    assert soccer(ball=2, second=(2, 4)).step(north, east).score() == -1
    assert soccer(second=(1, 2)).step(west, stand) == soccer(second=(1, 2), ball=2)
    into_one_square = soccer(second=(1, 1), ball=2).step(west, east).chances()
    assert into_one_square == [(0.5, soccer(first=(1, 2), second=(1, 1))), (0.5, soccer(second=(1, 2), ball=2))]


def test_soccer_is_symmetric_and_its_draws_are_a_discount():
    found = gt.solve_markov(gt.games.soccer(), 0.9)
    assert len(found.values) == 760
    for position, value in zip(found.positions, found.values, strict=True):
        turned = position._replace(first=19 - position.second, second=19 - position.first, ball=3 - position.ball)
        assert found.values[found.state_of(turned)] == pytest.approx(-value, abs=1e-9)
    assert gt.solve_markov(gt.games.soccer(draw=0.1)).value == pytest.approx(found.value)
    assert gt.solve(found.matrix()).value == pytest.approx(found.value)


def test_the_pursuer_catches_in_the_end():
    assert_proved(gt.solve_markov(gt.games.pursuit(3, 3)), 1)
    # On 2 x 2, each of the evader's three squares can be guessed, and a step onto its square also stops a crossing.
    assert gt.solve_markov(gt.games.pursuit(2, 2), 0).value == pytest.approx(1 / 3)
    for first, second in itertools.product([(0, 0), (9, 0), 3], [(0, 0)]):
        with pytest.raises(gt.GameError, match=r"square|both stand"):
            gt.games.pursuit(first=first, second=second)


def test_openspiels_pig_agrees_with_its_value_iteration():
    pyspiel = pytest.importorskip("pyspiel")
    module = pytest.importorskip("open_spiel.python.algorithms.value_iteration")
    game = pyspiel.load_game("pig(winscore=6)")
    theirs = module.value_iteration(game, -1, 1e-10, cyclic_game=True)[str(game.new_initial_state())]
    assert gt.solve_markov(gt.from_openspiel(game, loops=True)).value == pytest.approx(theirs, abs=1e-8)


def test_a_chain_is_factorised_by_its_components():
    """Small loops lie before, between and after two large ones, and the states are in no order."""
    rng, sizes = np.random.default_rng(0), [3, 1, 150, 1, 2, 8, 120, 5]
    components = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    chain = rng.random((len(components),) * 2) * (components[:, None] >= components)
    chain *= 0.999 / chain.sum(axis=1, keepdims=True)
    rewards = rng.normal(size=len(chain))
    expected = np.linalg.solve(np.eye(len(chain)) - chain, rewards)
    assert chains._factorised(sparse.csr_array(chain), rewards) == pytest.approx(expected)


def test_a_chain_whose_rows_name_a_state_twice_is_factorised():
    rng, states, entries = np.random.default_rng(0), 50, 4
    targets = np.repeat(rng.integers(states, size=states * entries // 2), 2)
    firsts = np.arange(0, len(targets) + 1, entries)
    steps = sparse.csr_array((np.full(len(targets), 0.2), targets, firsts), (states, states))
    rewards = rng.normal(size=states)
    expected = np.linalg.solve(np.eye(states) - steps.toarray(), rewards)
    assert chains._factorised(steps, rewards) == pytest.approx(expected)
