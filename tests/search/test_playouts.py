"""Random playouts, against exact expectations."""

import _thread
import copy
import pickle
import random
import threading
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numba
import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory._runtime.threads import one_thread
from tests.search.playout_tools import assert_means, exact_cells, plainly, samples_of, simulator_of
from tests.search.toys import SimultaneousToy

STAKE = 1.0


@pytest.mark.parametrize("length", [None, 0, 2])
@pytest.mark.parametrize("seed", range(6))
def test_plain_games_with_rewards_and_chance(seed, length):
    toy = SimultaneousToy(seed)
    assert_means(samples_of(toy, each=200, length=length), exact_cells(toy, length=length))


@pytest.mark.parametrize("length", [None, 0, 1])
@pytest.mark.parametrize(
    "position", [games.goofspiel(4), games.goofspiel(4, "shuffled", prize=2), games.oshi_zumo(5, 1)]
)
def test_compiled_games_are_right_and_agree_with_plain_python(position, length):
    assert simulator_of(position).is_compiled
    assert_means(samples_of(position, each=5000, length=length), exact_cells(position, length=length))
    assert (samples_of(position, each=20, length=length) == samples_of(plainly(position), each=20, length=length)).all()


def test_an_openspiel_game():
    pyspiel = pytest.importorskip("pyspiel")
    position = gt.from_openspiel(pyspiel.load_game("oshi_zumo(coins=4,size=1,min_bid=1)"))
    assert_means(samples_of(position, each=200), exact_cells(position))


@dataclass(frozen=True)
class Race:
    """Its step throws dice of its own."""

    turns: int = 4
    lead: float = 0.0

    def moves(self, player):
        return [0, 1] if self.turns else []

    def step(self, one, two):
        return Race(self.turns - 1, self.lead + one - two + random.gauss(1, 1) + np.random.normal())  # noqa: NPY002

    def score(self):
        return self.lead


@gt.compiled
class CompiledRace(NamedTuple):
    turns: int
    lead: float

    def moves(self, player):
        return range(2 if self.turns else 0)

    def step(self, one, two):
        luck = random.gauss(1, 1) + np.random.normal()  # noqa: NPY002
        return CompiledRace(self.turns - 1, self.lead + one - two + luck)

    def score(self):
        return self.lead


@pytest.mark.parametrize("position", [Race(), CompiledRace(4, 0.0)])
def test_a_step_that_throws_its_own_dice(position):
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    samples = samples_of(position)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002
    assert_means(samples, [[4, 3], [5, 4]])
    assert samples.var(axis=0) == pytest.approx(np.full((2, 2), 4 * 2 + 3 * 0.5), rel=0.25)
    assert samples[:, 1, 0] - samples[:, 0, 0] == pytest.approx(np.ones(400))  # the luck is shared
    assert (samples == samples_of(position)).all()
    intervals = [gt.compare(position, evaluate=gt.playouts(400, seed)).interval for seed in range(20)]
    assert sum(low < 4 < high for low, high in intervals) >= 17


def test_a_step_whose_dice_decide_the_moves():
    class Erratic(Race):
        def moves(self, player):
            return range(max(0, self.turns))

        def step(self, one, two):
            return Erratic(self.turns - random.randint(1, 4), 1.0)

    for seed in range(10):
        assert gt.compare(Erratic(), evaluate=gt.playouts(100, seed)).value == 1


def test_numbas_own_generator_is_left_alone():
    seed, draw = numba.njit(lambda: random.seed(1)), numba.njit(lambda: random.random())
    seed()
    expected = draw()
    seed()
    samples_of(CompiledRace(4, 0.0))
    assert draw() == expected


def test_common_random_numbers_lower_the_variance_of_differences():
    position = games.goofspiel(8, "shuffled", prize=4)
    samples, others = (samples_of(position, each=4000, seed=seed) for seed in (0, 1))
    assert np.var(samples[:, 3, 2] - samples[:, 4, 2]) < 0.25 * np.var(samples[:, 3, 2] - others[:, 4, 2])


def test_calls_are_independent_and_the_order_within_one_does_not_matter():
    simulate, rng = simulator_of(games.goofspiel(8)), np.random.default_rng(0)
    zeros = np.zeros(4000, int)
    first, second = simulate(zeros, zeros, rng), simulate(zeros, zeros, rng)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.06
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.06
    mixed = np.random.default_rng(1).permutation(np.repeat([0, 1], 4000))
    assert (simulate(mixed, mixed, np.random.default_rng(0))[mixed == 0] == first).all()


@pytest.mark.parametrize("position", [games.goofspiel(10), CompiledRace(4, 0.0)])
def test_threads_do_not_change_the_result(position):
    with one_thread():
        alone = samples_of(position, each=2000)
    assert (samples_of(position, each=2000) == alone).all()


def test_workers_do_not_change_the_result():
    here, there = (gt.compare(games.goofspiel(4), evaluate=gt.playouts(1000, workers=count)) for count in (None, 2))
    assert here.interval == there.interval


@gt.compiled
class Wager(NamedTuple):
    turns: int

    def moves(self, player):
        return [1, 2] if self.turns else [0][:0]

    def step(self, one, two):
        return Wager(self.turns - 1)

    def reward(self, one, two):
        return STAKE * one

    def score(self):
        return 0.0


def test_a_users_compiled_game_follows_its_globals(monkeypatch):
    assert simulator_of(Wager(3)).is_compiled
    assert_means(samples_of(Wager(3)), [[4, 4], [5, 5]])
    monkeypatch.setitem(globals(), "STAKE", 10.0)
    assert_means(samples_of(Wager(3)), [[40, 40], [50, 50]])
    with pytest.raises(gt.LimitError, match="length"):
        samples_of(Wager(-1))
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        samples_of(Wager(9999), each=1_000_000)


def test_a_game_that_cannot_compile_says_why():
    @gt.compiled
    class Replacing(Wager):
        def step(self, one, two):
            return self._replace(turns=self.turns - 1)

    with pytest.raises(gt.GameError, match=r"(?s)cannot be compiled.*In place of _replace"):
        gt.compare(Replacing(2), evaluate=gt.playouts())


def test_play_goes_on_over_the_games_own_moves():
    position = games.goofspiel(4)
    assert_means(samples_of(position, [4, 2], [1]), exact_cells(position)[[3, 1], :1])


@dataclass
class Unit:
    health: int = 3


@dataclass
class Careless:
    """It changes what it shares with earlier positions, but only on its last turn."""

    spoil: object
    turns: int = 7
    units: list = field(default_factory=lambda: [Unit()])
    seen: dict = field(default_factory=dict)
    board: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def moves(self, player):
        return [0, 1] if self.turns else []

    def step(self, one, two):
        after = copy.copy(self)
        after.turns -= 1
        return (after.turns == 0 and self.spoil(self)) or after

    def score(self):
        return self.units[0].health + len(self.seen) + self.board.sum()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda game: game,
        lambda game: game.units.clear(),
        lambda game: setattr(game.units[0], "health", 2),
        lambda game: game.seen.update(end=1),
        lambda game: game.board.fill(1),
    ],
)
def test_a_step_that_changes_its_position_is_refused(spoil):
    with pytest.raises(gt.GameError, match=r"step\(\) must return a new position"):
        gt.compare(Careless(spoil), evaluate=gt.playouts(100))


@pytest.mark.parametrize(
    ("method", "complaint"),
    [
        ({"chances": lambda self: [(0.3, Race(0))] if self.turns == 1 else []}, "sum to 1"),
        ({"chances": lambda self: [(1, self)] if self.turns == 1 else []}, "over 10,000"),
        ({"score": lambda self: float("nan")}, "NaN"),
    ],
)
def test_broken_games(method, complaint):
    broken = type("Broken", (Race,), {"step": lambda self, one, two: replace(self, turns=self.turns - 1), **method})
    with pytest.raises(gt.GameError, match=complaint):
        samples_of(broken())


class Bout(NamedTuple):
    """On the second turn, only the player `chooser` has moves."""

    chooser: int
    turn: int

    def moves(self, player):
        return range(2 if self.turn == 0 or (self.turn == 1 and player == self.chooser) else 0)

    def step(self, one, two):
        return self.next_turn()

    def next_turn(self):
        return Bout(self.chooser, self.turn + 1)

    def score(self):
        return 1.0 * self.turn


@gt.compiled
class CompiledBout(Bout):
    def next_turn(self):
        return CompiledBout(self.chooser, self.turn + 1)


@pytest.mark.parametrize("game", [Bout, CompiledBout])
@pytest.mark.parametrize("chooser", [1, 2])
def test_a_turn_for_one_player_is_not_the_end(game, chooser):
    with pytest.raises(gt.GameError, match="only one player has moves"):
        samples_of(game(chooser, 0))
