"""Playouts by policies and scripts."""

import random

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory.search.playouts import simulator
from gametheory.search.playouts.scripts import script_move
from tests.search.playout_tools import (
    any_move,
    assert_means,
    either_end,
    either_end_drawn,
    exact_cells,
    highest,
    lowest,
    plainly,
    samples_of,
    simulator_of,
    uniform,
)


@pytest.fixture
def compiling_at_once(monkeypatch):
    monkeypatch.setattr(simulator, "PLAIN_PLAYOUTS", 0)


@pytest.mark.parametrize(
    ("policy", "truth"),
    [
        (either_end, (either_end, either_end)),
        (either_end_drawn, (either_end, either_end)),
        ((highest, None), (highest, uniform)),
        ((any_move, lowest), (uniform, lowest)),
    ],
)
def test_policies(policy, truth):
    position = plainly(games.goofspiel(4, "shuffled", prize=2))
    assert_means(samples_of(position, policy=policy), exact_cells(position, *truth))


def test_a_policy_gets_a_whole_generator():
    def shuffler(position, player, random):
        moves = position.moves(player)
        random.shuffle(moves)
        return random.choices(random.sample(moves, len(moves)))[0]

    position = plainly(games.goofspiel(4))
    assert_means(samples_of(position, policy=shuffler), exact_cells(position))


def test_a_policy_that_names_random_is_given_it_as_a_bot_is():
    def first_or_drawn(position, player, random=None):
        return random.choice(position.moves(player)) if random else position.moves(player)[0]

    position = plainly(games.goofspiel(4))
    assert_means(samples_of(position, policy=first_or_drawn), exact_cells(position))


def test_scripts_compile_and_give_the_same_results(compiling_at_once):
    def fidgety(position, player, random):
        moves = position.moves(player)
        if random.gauss(0, 1) > random.uniform(-1, 1):
            return moves[random.randrange(len(moves))]
        return moves[random.randint(0, len(moves) - 1)]

    position, rows, cols = games.goofspiel(5, "shuffled", prize=2), [highest, uniform, fidgety, 3], [any_move, 1]
    simulate = simulator_of(position, rows, cols)
    simulate([0], [0], np.random.default_rng(0))
    assert simulate.is_compiled
    assert (samples_of(position, rows, cols, each=50) == samples_of(plainly(position), rows, cols, each=50)).all()


def test_a_policy_that_cannot_compile_still_plays(compiling_at_once):
    table = {1: lowest, 2: highest}
    position = games.goofspiel(4)
    samples = samples_of(position, each=2, policy=lambda position, player: table[player](position, player))
    assert (samples == exact_cells(position, lowest, highest)).all()


def test_an_illegal_move_by_a_compiled_policy_is_named(compiling_at_once):
    def stubborn(position, player):
        return 1

    with pytest.raises(gt.IllegalMoveError, match=r"stubborn gave player 1 the move 1, but the legal moves are \[2, 3"):
        samples_of(games.goofspiel(4), policy=stubborn)


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        (lambda position, player: 99, "the move 99"),
        (lambda position, player: None, "the move None"),
        (lambda position, player: {99: 1}, "the move 99"),
        (lambda position, player: {2: 0.4}, "sum to 1"),
        (lambda position, player: {2: 1.5, 3: -0.5}, "negative"),
        (lambda position, player: {2: "1"}, "not numbers"),
        (lambda position: 1, r"takes \(position, player\)"),
        ("random", "must be a function"),
        ([lowest] * 3, "or a pair"),
    ],
)
def test_bad_policies(policy, complaint):
    with pytest.raises(gt.GameError, match=complaint):
        gt.compare(games.goofspiel(3), evaluate=gt.playouts(policy=policy))


def test_scripts_against_each_other():
    position, scripts = games.goofspiel(4, "shuffled", prize=2), [lowest, highest, either_end]
    truth = [[gt.head_to_head(position, first, second) for second in scripts] for first in scripts]
    assert_means(samples_of(position, scripts, scripts), truth)


def test_deterministic_scripts_are_exact_and_cheap():
    position, scripts = games.oshi_zumo(8), [lowest, highest]
    found = gt.compare(position, moves=lambda position, player: scripts, evaluate=gt.playouts())
    assert list(found.matrix.rows) == ["lowest", "highest"]
    assert found.matrix.payoffs.tolist() == [[gt.head_to_head(position, a, b) for b in scripts] for a in scripts]
    assert found.interval == (found.value, found.value)
    assert gt.playouts().estimate(position, scripts, scripts).samples < 1000


def test_a_script_with_hidden_dice_is_not_taken_for_exact():
    own = random.Random(0)

    def secretive(position, player):
        return own.choice(position.moves(player))

    found = gt.playouts(2000).estimate(games.goofspiel(4), [secretive], [secretive, lowest])
    assert found.samples == 2000
    assert found.interval[0] < found.interval[1]


def test_a_scripts_move_for_this_turn():
    position = games.goofspiel(4)
    assert script_move(either_end, position, 1, random.Random(0)) == {1: 0.25, 4: 0.75}
    assert script_move(either_end_drawn, position, 1, random.Random(1)) == 1


def test_a_script_is_compiled_by_its_count_of_playouts(monkeypatch):
    compiled = []
    monkeypatch.setattr(simulator, "PLAIN_PLAYOUTS", 100)
    monkeypatch.setattr(simulator.PlayoutSimulator, "_compile", lambda self, scripts: compiled.append(scripts))

    def first(position, player):
        return position.moves(player)[0]

    samples_of(games.goofspiel(2), each=25, policy=first)
    assert not compiled
    samples_of(games.goofspiel(2), each=1, policy=first)
    assert compiled == [[first]]
