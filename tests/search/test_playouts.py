"""Playouts, against exact expectations."""

import _thread
import copy
import itertools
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
from gametheory.games import planetwars as pw
from gametheory.search.playouts import simulator
from gametheory.search.playouts.scripts import script_move
from tests.search.toys import SimultaneousToy

STAKE = 1.0


def uniform(position, player):
    moves = position.moves(player)
    return {move: 1 / len(moves) for move in moves}


def lowest(position, player):
    return min(position.moves(player))


def highest(position, player):
    return max(position.moves(player))


def either_end(position, player):
    low, high = min(position.moves(player)), max(position.moves(player))
    return {low: 1.0} if low == high else {low: 0.25, high: 0.75}


def either_end_drawn(position, player, random):
    return min(position.moves(player)) if random.random() < 0.25 else max(position.moves(player))


def any_move(position, player, random):
    return random.choice(position.moves(player))


def simulator_of(position, rows=None, cols=None, **options):
    return gt.playouts(**options).simulator(position, rows or list(position.moves(1)), cols or list(position.moves(2)))


def samples_of(position, rows=None, cols=None, each=400, seed=0, **options):
    """By playout, row and column."""
    shape = each, len(rows or position.moves(1)), len(cols or position.moves(2))
    _, i, j = np.indices(shape).reshape(3, -1)
    return simulator_of(position, rows, cols, **options)(i, j, np.random.default_rng(seed)).reshape(shape)


def exact_cells(position, first=uniform, second=uniform, length=None):
    def cell(one, two):
        reward = position.reward(one, two) if hasattr(position, "reward") else 0
        return reward + gt.head_to_head(position.step(one, two), first, second, length)

    return np.array([[cell(one, two) for two in position.moves(2)] for one in position.moves(1)])


def assert_means(samples, truth):
    errors = samples.std(axis=0) / np.sqrt(len(samples))
    assert (abs(samples.mean(axis=0) - truth) <= 4.5 * errors + 1e-9).all()


def plainly(position):
    """A subclass is not compiled."""
    return type("Plain", (type(position),), {})(*position)


@pytest.fixture
def compiling_at_once(monkeypatch):
    monkeypatch.setattr(simulator, "PLAIN_SECONDS", 0)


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


def test_the_interval_covers_the_value_and_the_budget_is_kept():
    position = games.oshi_zumo(5, 1)
    value = gt.solve(exact_cells(position)).value
    intervals = [gt.compare(position, evaluate=gt.playouts(3000, seed)).interval for seed in range(20)]
    assert sum(low <= value <= high for low, high in intervals) >= 18
    assert all(0 < high - low < 0.5 for low, high in intervals)
    assert gt.playouts(3000).estimate(position, position.moves(1), position.moves(2)).samples == 3000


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


@dataclass(frozen=True)
class Pursuit:
    """Any number is a move, so it lists none."""

    turns: int = 3
    gap: float = 0.0

    def step(self, one, two):
        return replace(self, turns=self.turns - 1, gap=self.gap + one - two)

    def reward(self, one, two):
        return 0.5

    def score(self):
        return self.gap


class EndingPursuit(Pursuit):
    def is_over(self):
        return self.turns == 0


def speeds(position, player):
    return [0.0, 0.25]


def test_a_game_without_moves():
    def cells(position, **options):
        return gt.compare(position, moves=speeds, evaluate=gt.playouts(1000, **options)).matrix.payoffs

    def until_the_end(position, player):
        return player if position.turns else None

    first_turn = np.array([[0.5, 0.25], [0.75, 0.5]])
    assert (cells(Pursuit(), length=0) == first_turn).all()
    assert (cells(Pursuit(), policy=until_the_end) == first_turn - 1).all()
    assert (cells(EndingPursuit(), policy=lambda position, player: player) == first_turn - 1).all()
    assert (cells(Pursuit(), policy=lambda position, player: player, length=6) == first_turn - 3).all()
    with pytest.raises(gt.GameError, match=r"no method moves.*policy="):
        gt.playouts(1000)(Pursuit(), [0.0], [0.0])
    with pytest.raises(gt.LimitError, match="length"):  # it picks among the caller's moves, and never ends
        cells(Pursuit())
    with pytest.raises(gt.LimitError, match=r"length.*returns None"):
        cells(Pursuit(), policy=lambda position, player: 1)


def test_none_as_a_candidate_is_only_a_move():
    class Passing(Pursuit):
        def step(self, one, two):
            return super().step(one or 0, two or 0)

    assert samples_of(Passing(), [None], [2], each=1, length=0).item() == 0.5 - 2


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
        return self.units[0].health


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


def planets():
    return pw.parse("P 0 0 1 40 5\nP 6 0 2 30 3\nP 3 2 0 10 4")


def test_planet_wars_is_scored_as_the_searches_score_it():
    state = planets()
    rows, cols = (pw.candidates(state, player)[:2] for player in (1, 2))
    assert (samples_of(state, rows, cols, each=1, length=0)[0] == gt.compare(state).matrix.payoffs[:2, :2]).all()


def test_planet_wars_at_random_to_the_end():
    state = replace(planets(), last_turn=3)

    def lead(state):
        return state.total_ships(1) - state.total_ships(2)

    def expected(state):
        if state.is_over:
            return lead(state)
        pairs = itertools.product(pw.candidates(state, 1), pw.candidates(state, 2))
        return np.mean([expected(state.step(*pair)) for pair in pairs])

    attack = [(0, 2, 11)]
    assert_means(samples_of(state, [attack], [[]], each=200), expected(state.step(attack, [])) - lead(state))


def test_planet_wars_by_scripts():
    def wait(state, player):
        return []

    def expand(state, player):
        return [(player - 1, 2, 11)] if state.turn == 0 else []

    found = gt.compare(replace(planets(), last_turn=10), moves=lambda *_: [wait, expand], evaluate=gt.playouts())
    # Growth differs by 2 for 10 turns. The neutral planet costs 10, and grows by 4 for the 6 turns after the trip.
    assert found.matrix.payoffs.tolist() == [[20, 20 - 14], [20 + 14, 20]]
    assert found.interval == (20, 20)
    with pytest.raises(gt.IllegalMoveError, match="returned None, but the game is not over"):
        gt.compare(planets(), evaluate=gt.playouts(policy=lambda state, player: None))


def test_a_wait_of_hours_is_refused():
    with pytest.raises(gt.LimitError, match=r"minutes.*length"):
        gt.compare(pw.random_map(0), evaluate=gt.playouts(10**7))
