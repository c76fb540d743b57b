import contextlib
import gc
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor

import psutil
import pytest
from distributed import LocalCluster

import gametheory as gt
from gametheory import games
from gametheory._runtime import workers
from gametheory.api.bots import REGISTRY
from gametheory.arena import schedule, store
from gametheory.arena.matches import play_matches
from gametheory.games import planetwars as pw
from tests.arena.test_programs import wait_until

RESULTS = ["pair", "seat", "score", "turns", "key"]

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")


def stored():
    return len(gt.stored_games("matches.sqlite"))


def test_each_map_is_played_from_both_seats():
    played = gt.match("expander", "rusher", 6, workers=1)
    assert played.games["seat"].tolist() == [1, 2] * 3
    assert played.replay(2).start == played.replay(3).start != played.replay(0).start
    assert played.replay(3).names == ("rusher", "expander")
    for row, game in played.games.iterrows():
        assert played.replay(row)[-1].winner == {1: game.seat, 0.5: 0, 0: 3 - game.seat}[game.score]


def test_repeats_are_not_new_samples():
    played = gt.match("expander", "rusher", 20, starts=[pw.random_map(1), pw.random_map(2)], workers=1)
    assert (len(played.games), played.repeats, sum(played.pairs)) == (4, 16, 2)


def test_games_that_are_alike_by_chance_do_count():
    played = gt.match("random", "random", 100, starts=games.tree([1, -1]), workers=1)
    assert (len(played.games), played.repeats) == (100, 0)
    assert played.pairs[0] > 0 < played.pairs[4]


def test_a_stored_game_is_not_played_again(monkeypatch):
    first = gt.match("expander", "sniper", 4, workers=1)
    gt.match("expander", "sniper", 6, workers=1)
    assert stored() == 6
    monkeypatch.setattr(schedule, "referee_game", None)
    again = gt.match("expander", "sniper", 4, workers=1)
    assert again.games.equals(first.games)
    assert (first.reused, again.reused) == (0, 4)


def test_other_settings_seeds_or_code_are_never_mixed_in(monkeypatch):
    def play(bot, **options):
        return set(gt.match(bot, "random", 2, starts=games.duel(), workers=1, **options).games["key"])

    keys = [play("alphabeta:plies=2"), play("alphabeta:plies=3"), play("alphabeta:plies=2", seed=1)]
    monkeypatch.setattr(store, "our_code", lambda: "edited")
    assert len(play("alphabeta:plies=2").union(*keys)) == stored() == 8


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_killed_match_leaves_no_workers_and_resumes():
    command = [sys.executable, "-m", "gametheory", "match", "expander", "turtle", "--games", "60", "--json"]
    command.append("--workers=2")

    def some_are_stored():
        with contextlib.suppress(gt.GameError):
            return stored() >= 4

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(some_are_stored)
        children = psutil.Process(process.pid).children()
        process.kill()
    wait_until(lambda: not any(map(is_alive, children)))
    before = gt.stored_games("matches.sqlite")
    assert json.loads(subprocess.check_output(command))["games"] == stored() == 60 > len(before)
    assert gt.stored_games("matches.sqlite").head(len(before)).equals(before)


def test_workers_play_the_same_games_with_a_bot_from_a_cell():
    def leftmost(position):
        return min(position.moves())

    here, there = (gt.match(leftmost, "random", 10, starts=games.connect_four(), store=None, workers=n) for n in (1, 2))
    assert here.games[RESULTS].equals(there.games[RESULTS])


def test_a_dask_cluster_survives_a_killed_worker(tmp_path):
    marker = str(tmp_path / "killed")

    def saboteur(state):
        with contextlib.suppress(FileExistsError), open(marker, "x"):
            psutil.Process().kill()
        return []

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        there = gt.match(saboteur, "expander", 6, scheduler=cluster.scheduler_address, store=None)
    assert os.path.exists(marker)
    assert there.games[RESULTS].equals(gt.match(saboteur, "expander", 6, workers=1).games[RESULTS])


def test_dask_workers_that_join_late_find_games_waiting():
    options = {"starts": games.tic_tac_toe(), "store": None}
    cluster = LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with ThreadPoolExecutor(1) as thread, cluster:
        there = thread.submit(gt.match, "random", "random", 40, scheduler=cluster.scheduler_address, **options)
        wait_until(lambda: len(cluster.scheduler.tasks) >= 40)
        cluster.scale(1)
        assert there.result(60).games[RESULTS].equals(gt.match("random", "random", 40, **options).games[RESULTS])


def test_cancelled_games_are_reported_and_finished_ones_are_kept(tmp_path):
    submitted = []

    def submit(job, *arguments):
        submitted.append(future := Future())
        if len(submitted) % 2:  # as Dask's executor does when the scheduler goes
            future.cancel()
            future.set_running_or_notify_cancel()
        else:
            future.set_result(job(*arguments))
        return future

    path, player = tmp_path / "games.sqlite", gt.bot("random")
    pairing = schedule.Pairing(player, player, schedule.Starts(REGISTRY, games.tic_tac_toe(), 8, 0), schedule.Ending())
    with pytest.raises(ConnectionError, match="run the match again"):
        play_matches([pairing], workers.Pool(submit, 4), path)
    assert len(gt.stored_games(path)) == 4


def test_games_on_threads_keep_their_own_global_seeds():
    def dice(position):
        time.sleep(0.001)
        return random.choice(list(position.moves()))

    def play(seed):
        return gt.play_game(dice, "random", games.connect_four(), seed=seed).moves

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(play, range(8)))
    assert together == list(map(play, range(8)))


def test_a_function_plays_the_same_games_on_a_threaded_dask_worker():
    held, turns = random.Random(0), []

    def dice(position, player, generator):
        time.sleep(0.001)
        turns.append(position)
        draws = sum(each.randrange(7) for each in (generator, held, random))
        return list(position.moves())[(draws + len(turns)) % len(position.moves())]

    options = {"starts": games.connect_four(), "store": None}
    with LocalCluster(n_workers=1, threads_per_worker=4, host="127.0.0.1", dashboard_address=None) as cluster:
        there = gt.match(dice, "random", 12, scheduler=cluster.scheduler_address, **options)
    assert there.games[RESULTS].equals(gt.match(dice, "random", 12, workers=1, **options).games[RESULTS])


def test_the_sequential_test_stops_early():
    options = {"starts": games.connect_four(), "sprt": (0, 100), "workers": 1}
    stronger, weaker = (gt.match("maximin", "random", 1000, **options), gt.match("random", "maximin", 1000, **options))
    assert (stronger.accepted, weaker.accepted) == (100, 0)
    assert stored() < 100


def test_nash_averaging_ignores_copies():
    def always(name, hand):
        return gt.bot(lambda position, player: hand, name=name)

    class Hands:
        def __init__(self, result=None):
            self.result = result

        def moves(self, player):
            return range(3 * (self.result is None))

        def step(self, one, two):
            return Hands((one - two + 1) % 3 - 1)

        def score(self):
            return self.result or 0

    field = [always("rock", 0), always("stone", 0), always("paper", 1), always("scissors", 2)]
    played = gt.round_robin(field, 2, starts=Hands(), workers=1)
    assert played.cross_table.loc["paper", "rock"] == 1
    assert played.standings.index[0] == "paper"
    assert played.standings["nash_average"].tolist() == pytest.approx([0.5] * 4)
    assert played.standings["nash_weight"][["rock", "paper"]].tolist() == pytest.approx([1 / 6, 1 / 3])


def test_two_bots_elo_agrees_with_their_match():
    played = gt.round_robin(["greedy", "random"], 400, starts=games.tic_tac_toe(), workers=1)
    rating, standings = played.matches["greedy", "random"].rating, played.standings
    assert 2 * standings["elo"]["greedy"] == pytest.approx(rating.elo, rel=0.02)
    assert 2 * standings["elo_margin"]["greedy"] == pytest.approx(rating.elo_margin, rel=0.05)


@pytest.mark.parametrize(
    ("damage", "cause"), [("PRAGMA user_version = 2", "format 2"), ("PRAGMA application_id = 1", "other program")]
)
def test_other_databases_are_left_alone(damage, cause):
    gt.match("rusher", "rusher", 2, workers=1)
    with contextlib.closing(sqlite3.connect("matches.sqlite")) as connection:
        connection.execute(damage)
    with pytest.raises(gt.GameError, match=cause):
        gt.match("rusher", "turtle", 2, workers=1)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("my notes " * 100)
    with pytest.raises(gt.GameError, match="not a database"):
        gt.match("rusher", "turtle", 2, workers=1, store="notes")
    assert (tmp_path / "notes").read_text() == "my notes " * 100


def test_with_no_store_the_games_last_as_long_as_the_result(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    played = gt.match("expander", "rusher", 2, store=None, workers=1)
    [scratch] = tmp_path.rglob("*.sqlite")
    assert str(scratch) not in [file.path for file in psutil.Process().open_files()]  # Windows would lock it
    assert len(played.replay(1).moves) == played.games["turns"][1]
    del played
    gc.collect()
    assert list(tmp_path.iterdir()) == []
