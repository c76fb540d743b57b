"""A match's games are independent samples, whatever a bot keeps inside it and however many workers there are."""

import contextlib
import itertools
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory._runtime.workers import THIS_PROCESS, open_pool
from gametheory.api import matches as competing
from tests.arena.toys import Higher, from_a_cell, middle, write_module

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


OWN_DICE = {
    "global": "rng = np.random.default_rng(0)\ndef bot(p): return int(rng.integers(3))",
    "closure": "bot = (lambda rng: lambda p: rng.randrange(3))(random.Random(0))",
    "default": "def bot(p, rng=np.random.RandomState(0)): return int(rng.normal() * 1e6) % 3",
    "attribute": "class B:\n def __call__(s, p): return s.rng[0].randrange(3)\nbot = B()\nbot.rng = [random.Random(0)]",
    "class": "class B:\n rng = np.random.default_rng(0)\n def f(s, p): return s.rng.integers(3)\nbot = B().f",
    "method": "from random import choice\ndef bot(p): return choice(p.moves())",
    "partial": "bot = functools.partial(lambda rng, p: rng.randrange(3), random.Random(0))",
    "library": "from scipy.stats import randint\ndie = randint(0, 3)\ndef bot(p): return die.rvs()",
    "module": "import cup\ndef bot(p): return cup.throw()",
    "from a module": "from cup import throw\ndef bot(p): return throw()",
}


@pytest.mark.parametrize("source", OWN_DICE.values(), ids=OWN_DICE)
def test_a_bot_with_its_own_generator_plays_the_same_fair_games_on_any_workers(source):
    write_module("die", "import random\nrng = random.Random(0)")
    write_module("cup", "import die\ndef throw(): return die.rng.randrange(3)")
    bot = from_a_cell(source)["bot"]
    here, there = play(bot, 1), play(bot, 2)
    assert there.score == pytest.approx(0.5, abs=0.1)
    assert there.games[RESULTS].equals(here.games[RESULTS])
    assert (len(there.games), there.notes) == (200, [])


def test_a_bots_own_seed_still_matters():
    def scores(seed):
        rng = random.Random(seed)
        return play(lambda position: rng.randrange(3), 1, 40, middle).games["score"].tolist()

    assert scores(0) == scores(0) != scores(1)


def test_a_match_leaves_a_bots_generator_as_it_was():
    rng = np.random.default_rng(0)
    play(lambda position: rng.integers(3), 1, 4)
    assert rng.random() == np.random.default_rng(0).random()


@pytest.mark.parametrize(
    "source",
    [
        "def bot(p):\n from die import rng\n return rng.randrange(3)",
        "draws = (random.Random(k).randrange(3) for k in itertools.count())\ndef bot(p): return next(draws)",
        "log = open(os.devnull, 'w')\ndef bot(p): return print(p, file=log) or random.randrange(3)",
        "class B:\n rng = functools.cached_property(lambda s: random.Random(0))\n"
        " def __call__(s, p): return s.rng.randrange(3)\nbot = B()",
    ],
    ids=["imports as it runs", "generator object", "open file", "generator made on first use"],
)
def test_a_bot_that_cannot_be_copied_plays_in_this_process(source):
    write_module("die", "import random\nrng = random.Random(0)")
    played = play(from_a_cell(source)["bot"], 2)
    assert played.score == pytest.approx(0.5, abs=0.1)
    assert "played in one process" in repr(played)


def test_workers_see_a_module_as_it_is_now():
    write_module("config", "MOVE = 0")
    cell = from_a_cell("import config\nconfig.MOVE = 2\ndef bot(p): return config.MOVE")
    played = play(cell["bot"], 2, 2, middle)
    assert (played.score, played.notes) == (1, [])


@pytest.mark.parametrize(
    "source",
    [
        "turns = itertools.count()\ndef bot(p): return next(turns) % 3",
        "x = 1\ndef bot(p):\n global x\n x = x * 48271 % (2**31 - 1)\n return x % 3",
        "class B:\n seen = 0\n def __call__(s, p):\n  B.seen += 1\n  return 2 if B.seen > 5 else 0\nbot = B()",
        "import counter\ndef bot(p): return counter.step()",
    ],
    ids=["counter", "home-made generator", "learner", "module"],
)
def test_workers_refuse_a_bot_whose_memory_changes_its_play(source):
    write_module("counter", "calls = []\ndef step():\n calls.append(0)\n return len(calls) % 3")
    with pytest.raises(gt.GameError, match=r"remembers earlier games.*\(position, player, random, memory\)"):
        gt.match(from_a_cell(source)["bot"], "random", 20, starts=Higher(), workers=2)
    assert gt.stored_games("matches.sqlite").empty


def test_one_process_refuses_a_bot_that_learns_as_the_match_goes_on():
    calls = itertools.count()
    with pytest.raises(gt.GameError, match="results drift"):
        play(lambda position: 0 if next(calls) < 100 else 2, 1)


@pytest.mark.parametrize(
    "source",
    [
        "seen = {}\ndef bot(p): return seen.setdefault(p, 2)",
        "@functools.cache\ndef top(n): return n and 1 + top(n - 1)\ndef bot(p): return top(2)",
        "log = []\ndef bot(p): return log.append(p) or 2",
        "class B:\n top = functools.cached_property(lambda s: 2)\n def __call__(s, p): return s.top\nbot = B()",
    ],
    ids=["dict", "functools", "log", "property"],
)
def test_a_cache_or_a_log_is_harmless(source):
    played = play(from_a_cell(source)["bot"], 2, 4, middle)
    assert (played.score, played.notes) == (1, [])


def test_memory_lasts_for_one_game():
    def counting(position, player, generator, memory):
        memory["turns"] = memory.get("turns", 0) + 1
        assert memory["turns"] == (9 - len(position.moves())) // 2 + 1
        return generator.choice(position.moves())

    assert play(counting, 1, 6, starts=games.tic_tac_toe()).to_dict()["forfeits"] == 0


def test_one_worker_pickles_nothing():
    class Logged(Higher):
        def __reduce__(self):
            raise TypeError("not this")

    with open(os.devnull, "w") as log:
        ring = [log]
        ring.append(ring)
        played = play(gt.bot(lambda position, extra: len(extra), extra=ring), 1, 2, middle, Logged())
    assert (played.score, played.replay(0)[-1].named) == (1, (2, 1))


@pytest.mark.parametrize("draw", ["random.random()", "np.random.random()", "rng.random()"])
def test_pairs_of_a_bot_that_seldom_strays_all_count(draw):
    bot = from_a_cell(f"rng = random.Random(0)\ndef bot(p): return 0 if {draw} < 1e-9 else 2")["bot"]
    assert [play(bot, workers, 20, middle).repeats for workers in (1, 2)] == [0, 0]


def test_pairs_of_a_bot_with_unseen_dice_all_count():
    starts = [Higher(table=number) for number in range(40)]
    assert play(lambda position: random.SystemRandom().randrange(3), 1, 160, middle, starts).repeats == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_holds_dice_but_never_throws_them_counts_once(workers):
    rng = random.Random(0)
    played = play(lambda position: rng and 2, workers, 20, middle, lambda seed: Higher())
    assert (len(played.games), played.repeats) == (2, 18)


def test_a_start_that_pickling_changes_is_played_here():
    class Forgetful(Higher):
        def __reduce__(self):
            return Higher, ()

    assert play("random", 2, 4, starts=Forgetful((1,))).games["turns"].tolist() == [1] * 4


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
    cell = from_a_cell(
        "import gametheory as gt, typing\n@gt.compiled\nclass Once(typing.NamedTuple):\n left: int\n"
        " def player(s): return 1\n def moves(s): return range(s.left)\n"
        " def play(s, move): return Once(0)\n def score(s): return 0\n"
        "def bot(p):\n method = type(p).play\n if not hasattr(method, 'seen'): open(NEW, 'a').write('x')\n"
        " method.seen = True\n return 0"
    )
    cell["NEW"] = os.path.abspath("new")
    assert play(cell["bot"], 2, 20, starts=cell["Once"](1)).notes == []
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


def test_the_pool_runs_any_job(two_workers):
    assert two_workers.submit(divmod, 7, 2).result() == THIS_PROCESS.submit(divmod, 7, 2).result() == (3, 1)
