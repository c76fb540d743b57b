import itertools
import random
from dataclasses import dataclass

import pyspiel
import pytest

import gametheory as gt
from gametheory import games
from gametheory.games import duelling
from tests.search import toys


@pytest.mark.parametrize(
    "start",
    [
        games.duel(),
        games.duel(simultaneous=True),
        games.connect_four(),
        games.tic_tac_toe(),
        games.goofspiel(),
        games.goofspiel(4, "shuffled", scoring="win"),
        games.oshi_zumo(),
        games.soccer(ball=None, draw=0.1),
        games.pursuit(),
        games.random_tree(),
        games.tree([[1, 2], 3]),
        toys.TurnToy(3),
        toys.SimultaneousToy(3),
        gt.from_openspiel(pyspiel.load_game("markov_soccer(horizon=9)")),
    ],
    ids=lambda start: type(start).__name__,
)
def test_games_pass_the_checker(start):
    assert gt.check_game(start).problems == []


@dataclass(unsafe_hash=True)
class Countdown:
    left: int = 6

    def player(self):
        return 1 + self.left % 2

    def moves(self):
        return [1, 2][: self.left]

    def play(self, move):
        return type(self)(self.left - move)

    def score(self):
        return self.left


def in_place(self, move):
    self.left -= move
    return self


@pytest.mark.parametrize(
    ("method", "fault", "cause"),
    [
        ("player", lambda self: self.left % 2, "must return 1 or 2"),
        ("moves", lambda self: iter([1]), "list or a range"),
        ("moves", lambda self: [1, 1], "each move once"),
        ("moves", lambda self: [0], "had not ended"),
        ("play", in_place, "must return a new position"),
        ("play", lambda self, move: type(self)(random.randrange(self.left)), "drew random numbers"),
        ("score", lambda self: None, "finite number"),
        ("score", lambda self: 1 / self.left, "ZeroDivisionError"),
        ("key", lambda self: self.left % 2, "share a key"),
        ("bound", lambda self: 1, "bound"),
        ("chances", lambda self: [(0.5, Countdown(0))], "sum to 1"),
    ],
)
def test_the_checker_names_each_fault(method, fault, cause):
    report = gt.check_game(type("Broken", (Countdown,), {method: fault})(), games=5)
    assert not report
    assert cause in repr(report)


@pytest.mark.parametrize("seed", range(10))
def test_connect_four_agrees_with_openspiel(seed):
    ours, theirs, draw = (
        games.connect_four(),
        pyspiel.load_game("connect_four").new_initial_state(),
        random.Random(seed),
    )
    while not theirs.is_terminal():
        assert sorted(ours.moves()) == [action + 1 for action in theirs.legal_actions()]
        column = draw.choice(ours.moves())
        ours, theirs = ours.play(column), theirs.child(column - 1)
    assert (ours.moves(), ours.score()) == ([], theirs.returns()[0])


def fight(position, first, second):
    counts = []
    while moves := position.moves():
        counts.append(len(moves))
        position = position.play((first if position.player() == 1 else second)(position))
    return position.score(), counts


def test_a_typical_duel_position_has_six_actions():
    draw = random.Random(0)
    counts = [n for _ in range(50) for n in fight(games.duel(), *[lambda p: draw.choice(p.moves())] * 2)[1]]
    assert sum(count >= 6 for count in counts) > 0.75 * len(counts)


def test_no_short_routine_beats_the_bot():
    for routine in itertools.product(range(len(duelling.ACTIONS)), repeat=3):
        actions = itertools.cycle(routine)

        def follow(position, actions=actions):
            action = next(actions)
            return action if action in position.moves() else duelling.REST

        assert fight(games.duel(), follow, lambda position: gt.alphabeta(position, 5).move)[0] <= 0


def test_the_duels_evaluation_is_the_articles_formula():
    # Fighter 1 has got round once: it has 1 opening, 4 opportunities and mobile rank 4.
    # Fighter 2 has 2 openings, 3 opportunities, mobile rank 5 and 1 flank.
    flanked = games.duel(stances=("high", "middle")).play(duelling.FLANK)
    assert flanked.score() == (-1 + 4) * 4 - (-2 + 3) * 5 / 2
    hit = games.duel(stances=("low", "middle"), styles=(games.Style(strike=7), games.Style(struck=20)))
    strike_low = duelling.ACTIONS.index("strike low")
    assert hit.reward(strike_low) == duelling.HIT_POINTS
    assert hit.play(strike_low).score() == (-1 + 3 + 7) * 3 - (-1 + 2 - 20) * 5


def test_the_simultaneous_duel_is_fair_and_needs_mixing():
    assert gt.nash_search(games.duel(simultaneous=True), 5).value == pytest.approx(0, abs=1e-8)
    compared = gt.compare(games.duel(simultaneous=True, distance=1), depth=4)
    assert compared.maximin < compared.value < compared.minimax
