"""A match's games are independent samples, whatever a bot keeps inside it and however many workers there are."""

import contextlib
import enum
import os
import pickle
import random
import sys
import threading
import tracemalloc
import types
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory._runtime.workers import THIS_PROCESS, open_pool
from gametheory.api import matches as competing
from tests.arena import cup, keepers
from tests.arena.toys import Higher, as_a_cell, middle

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")

RESULTS = ["pair", "seat", "score", "turns"]


@pytest.fixture(scope="module")
def two_workers():
    with open_pool(2, None) as pool:
        yield pool


@pytest.fixture(autouse=True)
def one_pool_for_all(two_workers, monkeypatch):
    """Starting workers takes longer than these matches do."""
    pools = {1: THIS_PROCESS, 2: two_workers}
    monkeypatch.setattr(competing, "open_pool", lambda workers, scheduler: contextlib.nullcontext(pools[workers]))


def play(bot, workers, count=200, other="random", starts=None):
    return gt.match(bot, other, count, starts=starts or Higher(), store=None, workers=workers)


PLACES = {"module": vars(keepers), "cell": as_a_cell(keepers)}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", keepers.THROWERS)
def test_a_bot_with_its_own_generator_plays_the_same_fair_games_on_any_workers(name, place):
    bot = PLACES[place]["THROWERS"][name]
    here, there = play(bot, 1, 60, middle), play(bot, 2, 60, middle)
    assert there.games["score"].value_counts().reindex([0, 0.5, 1]).between(9, 31).all()  # 20, within 3 deviations
    assert there.games[RESULTS].equals(here.games[RESULTS])
    assert (len(there.games), there.notes) == (60, [])


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", keepers.COUNTERS)
def test_each_game_and_each_seat_has_a_fresh_copy(name, place, workers):
    bot, starts = PLACES[place]["COUNTERS"][name], lambda seed: Higher(table=seed)
    assert play(bot, workers, 8, middle, starts).score == 1
    assert play(bot, workers, 2, bot).replay(0)[-1].named == (2, 2)
    assert (PLACES[place]["calls"], PLACES[place]["Counter"].calls, cup.calls) == (0, 0, 0)


def test_a_bot_draws_differently_from_each_seat():
    bot = keepers.THROWERS["closure"]
    assert set(play(bot, 1, 40, bot).games["score"]) == {0, 0.5, 1}


def test_a_game_with_a_generator_of_its_own_plays_alike_on_any_workers():
    generator = random.Random(0)

    class Lottery(Higher):
        def play(self, move):
            return Lottery((*self.named, generator.randrange(3)))

    here, there = (play("random", workers, 20, starts=Lottery()) for workers in (1, 2))
    assert there.games[RESULTS].equals(here.games[RESULTS])
    assert set(here.games["score"]) == {0, 0.5, 1}


def test_an_installed_bots_generator_is_seeded(monkeypatch):
    library = types.ModuleType("library")
    library.__file__ = str(Path(np.__file__).parent.with_name("library.py"))
    library.generator = np.random.default_rng(0)
    library.bot = types.FunctionType(keepers.in_a_global.__code__, vars(library))
    library.rng, library.in_a_global = library.generator, library.bot
    monkeypatch.setitem(sys.modules, "library", library)
    first, again = (play(library.bot, 1, 20, middle).games["score"].tolist() for _ in range(2))
    assert (first, len(first), set(first)) == (again, 20, {0, 0.5, 1})


def test_large_arrays_are_not_copied_for_each_game():
    weights = np.ones(1_000_000)
    tracemalloc.start()
    played = play(lambda position: int(2 * weights[-1]), 1, 4, middle)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert played.score == 1
    assert peak < weights.nbytes / 2


@pytest.mark.parametrize("workers", [1, 2])
def test_a_copys_moves_are_still_the_games(workers):
    class Hand(enum.Enum):
        LOW, HIGH = range(2)

    resign = object()

    class Show(NamedTuple):
        shown: tuple = ()

        def player(self):
            return len(self.shown) + 1

        def moves(self):
            return [*Hand, resign] if len(self.shown) < 2 else []

        def play(self, move):
            return Show((*self.shown, move))

        def score(self):
            return 1 if self.shown[0] is Hand.HIGH else -1

    def high(position):
        return Hand.HIGH if isinstance(position, Show) else None

    played = play(high, workers, 2, lambda position: resign, lambda seed: Show())
    assert (played.score, played.to_dict()["forfeits"], played.notes) == (1, 0, [])


def test_a_bots_own_seed_still_matters():
    def scores(seed):
        rng = random.Random(seed)
        return play(lambda position: rng.randrange(3), 1, 40, middle).games["score"].tolist()

    assert scores(0) == scores(0) != scores(1)


def test_a_match_leaves_a_bots_generator_as_it_was():
    rng = np.random.default_rng(0)
    play(lambda position: rng.integers(3), 1, 4)
    assert rng.random() == np.random.default_rng(0).random()


class Locked:
    """It cannot be pickled. It plays 0 on any call but its first."""

    def __init__(self, seed=0):
        self.lock, self.generator, self.calls = threading.Lock(), random.Random(seed), 0

    def __call__(self, position):
        self.calls += 1
        return self.generator.randrange(1, 3) if self.calls == 1 else 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_cannot_be_copied_is_told_how_to_be_made(workers):
    with pytest.raises(gt.GameError, match=r"Locked cannot be copied.*lock.*gt\.bot\(make="):
        play(Locked(), workers)
    assert gt.play_game(Locked(), middle, Higher()).forfeit == ""


def test_a_made_bot_is_new_and_seeded_in_each_game():
    here, there = (play(gt.bot(make=Locked, seed=3), workers, 40, middle) for workers in (1, 2))
    assert (there.a, len(there.games), set(there.games["score"]), there.notes) == ("Locked", 40, {0.5, 1}, [])
    assert there.games[RESULTS].equals(here.games[RESULTS])
    assert gt.play_game(gt.bot(make=Locked), lambda position: 0, Higher()).winner == 1


def test_a_maker_that_cannot_be_sent_plays_the_same_games_here():
    lock, generator = threading.Lock(), random.Random(0)
    bot = gt.bot(make=lambda: lambda position: lock and generator.randrange(3))
    here, there = play(bot, 1, 20), play(bot, 2, 20)
    assert there.games[RESULTS].equals(here.games[RESULTS])
    assert "played in one process" in repr(there)


@pytest.mark.parametrize(("make", "cause"), [(lambda: 1 / 0, "ZeroDivisionError"), (list, "must return a function")])
def test_a_faulty_maker_stops_the_match(make, cause):
    with pytest.raises(gt.GameError, match=cause):
        play(gt.bot(make=make), 1)


def test_workers_see_a_module_as_it_is_now(monkeypatch):
    monkeypatch.setattr(cup, "calls", 2)
    played = play(lambda position: cup.calls, 2, 2, middle)
    assert (played.score, played.notes) == (1, [])


def test_memory_lasts_for_one_game():
    def counting(position, player, generator, memory):
        memory["turns"] = memory.get("turns", 0) + 1
        assert memory["turns"] == (9 - len(position.moves())) // 2 + 1
        return generator.choice(position.moves())

    assert play(counting, 1, 6, starts=games.tic_tac_toe()).to_dict()["forfeits"] == 0


def test_a_start_that_cannot_be_pickled_is_played_here():
    class Logged(Higher):
        def __reduce__(self):
            raise TypeError("not this")

    played = play(lambda position: 2, 2, 2, middle, Logged())
    assert (played.score, played.replay(0)[-1].named) == (1, (2, 1))
    assert "played in one process" in repr(played)


@pytest.mark.parametrize("draw", [random.random, np.random.random, random.Random(0).random])
def test_pairs_of_a_bot_that_seldom_strays_all_count(draw):
    assert [play(lambda position: 2 * (draw() > 1e-9), workers, 20, middle).repeats for workers in (1, 2)] == [0, 0]


def test_pairs_of_a_bot_with_unseen_dice_all_count():
    starts = [Higher(table=number) for number in range(40)]
    assert play(lambda position: random.SystemRandom().randrange(3), 1, 160, middle, starts).repeats == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_holds_dice_but_never_throws_them_counts_once(workers):
    rng = random.Random(0)
    played = play(lambda position: rng and 2, workers, 20, middle, lambda seed: Higher())
    assert (len(played.games), played.repeats) == (2, 18)


def test_an_openspiel_start_made_from_a_string():
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("dots_and_boxes")
    start = gt.from_openspiel(game.new_initial_state("111111111100"))
    assert play("random", 2, 4, starts=start).games["turns"].tolist() == [2] * 4
    with pytest.raises(pickle.PicklingError):
        pickle.dumps(start)
    usual = play("random", 2, 4, starts=gt.from_openspiel(game).play(3))
    assert (usual.games["turns"].tolist(), usual.notes) == ([11] * 4, [])


def test_a_worker_keeps_a_compiled_games_methods_from_game_to_game():
    @gt.compiled
    class Once(NamedTuple):
        left: int

        def player(self):
            return 1

        def moves(self):
            return range(self.left)

        def play(self, move):
            return Once(0)

        def score(self):
            return 0

    path = os.path.abspath("new")

    def bot(position):
        method = type(position).play
        if not hasattr(method, "seen"):
            with open(path, "a") as file:
                file.write("x")
        method.seen = True
        return 0

    assert play(bot, 2, 20, starts=Once(1)).notes == []
    assert len(Path("new").read_text()) <= 2


def test_a_game_that_changes_its_start_is_refused():
    class Pile:
        left = 4

        def player(self):
            return 1 + self.left % 2

        def moves(self):
            return [1] if self.left else []

        def play(self, move):
            self.left -= move
            return self

        def score(self):
            return 1

    with pytest.raises(gt.GameError, match="must return a new position"):
        play("random", 1, 4, starts=Pile())


class Ambush(Higher):
    """After the first turn, player 2 is left with no moves."""

    def moves(self, player):
        return [] if self.named and player == 2 else [0, 1]

    def step(self, first, second):
        return Ambush((first, second))


@pytest.mark.parametrize("bot", ["random", lambda position, player: 0, "challenger:random"])
def test_a_turn_for_only_one_player_is_the_games_fault(bot):
    with pytest.raises(gt.GameError, match="only one player has moves"):
        play(bot, 1, 2, bot, Ambush())


def test_the_pool_runs_any_job(two_workers):
    assert two_workers.submit(divmod, 7, 2).result() == THIS_PROCESS.submit(divmod, 7, 2).result() == (3, 1)


def test_a_maker_may_give_a_built_in_bot_and_be_challenged():
    lock = threading.Lock()

    def make():
        return gt.bot("maximin", evaluate=gt.each_position(lambda position: lock and position.score()))

    bot = gt.bot(make=make)
    assert play(gt.challenger(bot), 1, 2, bot, games.goofspiel(4)).score == 1


def test_a_challenger_of_a_counter_plays_the_same_games_on_any_workers():
    bot, starts = keepers.COUNTERS["class"], [Higher(), Higher(table=1)]
    here, there = (play(gt.challenger(bot, samples=3), workers, 12, "random", starts) for workers in (1, 2))
    assert there.games[RESULTS].equals(here.games[RESULTS])
