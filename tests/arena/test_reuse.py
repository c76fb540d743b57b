"""Which stored games a match may use."""

import json
import random
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw
from tests.arena.toys import Higher, middle

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")


class Reader:
    """Plays the number in a file. It is interrupted once it has been called `calls` times, as another file counts."""

    def __init__(self, move=None, calls=1000):
        Path("calls").write_text(str(calls))
        if move is not None:
            Path("move").write_text(str(move))

    def __call__(self, position):
        if not (calls := int(Path("calls").read_text())):
            raise KeyboardInterrupt
        Path("calls").write_text(str(calls - 1))
        return int(Path("move").read_text())


def play(bot, other="random", count=20, starts=None, **options):
    return gt.match(bot, other, count, starts=starts or Higher(), workers=1, **options)


def interrupt(*arguments, **options):
    with pytest.raises(KeyboardInterrupt):
        play(*arguments, **options)


def stored():
    return len(gt.stored_games("matches.sqlite"))


def test_a_finished_match_is_played_afresh_and_its_games_are_kept():
    before, after = play(Reader(0), middle, 2), play(Reader(2), middle, 2)
    assert (before.score, after.score, after.reused, stored()) == (0, 1, 0, 4)
    assert (before.replay(0)[-1].named, after.replay(0)[-1].named) == ((0, 1), (2, 1))


def test_the_user_may_ask_for_the_latest_stored_games():
    play(Reader(0), middle, 2)
    play(Reader(2), middle, 2)
    asked = play(Reader(calls=0), middle, 2, reuse=True)
    assert (asked.score, asked.reused) == (1, 2)
    assert "2 games were reused" in repr(asked)


def test_built_in_games_can_be_played_afresh():
    options = {"count": 4, "starts": games.tic_tac_toe()}
    assert [play("greedy", reuse=reuse, **options).reused for reuse in (None, None, False)] == [0, 4, 0]
    assert play("random", "greedy", reuse=False, **options).reused == 0


def test_a_users_game_may_have_been_edited():
    class Edited(Higher):
        def score(self):
            return int(Path("score").read_text())

    for score in 1, -1:
        Path("score").write_text(str(score))
        assert play("random", count=2, starts=Edited()).games["score"][0] == (score > 0)


def test_a_program_may_have_been_edited():
    start = pw.parse("P 0 0 1 40 0\nP 4 0 2 40 0\nP 1 0 0 1 20", last_turn=5)
    for orders, score in ("", 0.5), ("0 2 5\n", 1):
        Path("answers").write_text(orders + "go\n" * 5)
        bot = gt.program(
            [sys.executable, "-c", "print(open('answers').read(), flush=True); open(0).read()"], seconds=30
        )
        assert play(bot, lambda position: [], 2, start).games["score"][0] == score


def test_an_unfinished_match_goes_on_when_asked(capsys):
    interrupt(Reader(2, calls=13))
    assert "reuse=True" in capsys.readouterr().err
    resumed = play(Reader(calls=7), reuse=True)
    assert (resumed.reused, stored()) == (13, 20)
    assert resumed.games["score"].equals(play(Reader(), store=None).games["score"])


def test_an_unfinished_match_is_not_taken_for_another_bots():
    interrupt(Reader(0, calls=13), middle)
    again = play(Reader(2), middle)
    assert (again.score, again.reused, stored()) == (1, 0, 33)


def test_a_bot_with_an_unseeded_generator_goes_on():
    def bot(calls):
        reader, generator = Reader(2, calls), random.Random()
        return lambda position: generator.randint(0, reader(position))

    interrupt(bot(12))
    assert play(bot(8), reuse=True).reused == 12


def test_bots_that_differ_only_in_name_keep_their_own_games():
    field = [gt.bot(lambda position, move=move: move, name=f"plays {move}") for move in range(3)]
    first, again = (gt.round_robin(field, 2, starts=Higher(), workers=1, reuse=reuse) for reuse in (None, True))
    assert (again.reused, again.cross_table.equals(first.cross_table)) == (6, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reuse": True, "store": None}, "needs a store"),
        ({"sprt": 20}, "two Elo leads"),
        ({"scheduler": "unused"}, "not both"),
    ],
)
def test_arguments_that_cannot_take_effect_are_refused(options, cause):
    with pytest.raises(gt.GameError, match=cause):
        play(middle, **options)


@pytest.mark.parametrize("reuse", [None, True])
def test_a_forfeit_is_never_reused(reuse):
    interrupt(Reader("not a number", calls=3), middle, 4)
    mended = play(Reader(2), middle, 4, reuse=reuse)
    assert (mended.score, mended.reused, stored()) == (1, 0, 7)


def test_a_round_robin_goes_on_as_a_whole_and_takes_nothing_from_an_earlier_one():
    def tournament(bot, reuse=None):
        return gt.round_robin([bot, "random", middle], 10, starts=Higher(), workers=1, reuse=reuse)

    tournament(Reader(0))
    with pytest.raises(KeyboardInterrupt):
        tournament(Reader(2, calls=14))
    assert "14 games were reused" in repr(tournament(Reader(), reuse=True))
    assert tournament(Reader(0)).cross_table.loc["Reader", "middle"] == 0


def test_the_command_plays_a_program_afresh_unless_asked():
    idle = f""""{sys.executable}" -c "while True: input() == 'go' and print('go', flush=True)" """
    command = [sys.executable, "-m", "gametheory", "match", idle, "rusher", "--games=2", "--workers=1", "--json"]
    reused = [json.loads(subprocess.check_output(command + extra))["reused"] for extra in ([], [], ["--reuse"])]
    assert reused == [0, 0, 2]


def test_a_store_from_the_first_release_opens_whole():
    columns = (
        "key PRIMARY KEY, code, first, second, settings, seed, start, winner, forfeit, turns, used_chance, "
        "first_seconds, second_seconds, first_slowest, second_slowest, moves_digest, moves"
    )
    old_games = {
        "a-1": ({"map": "P 0.0 0.0 1 9 1\nP 1.0 0.0 2 1 0\n", "turn": 3, "last_turn": 50}, [[[[0, 1, 5]], []]]),
        "b-2": ({"position": "Higher(named=(), table=0)"}, [[2], [0]]),
    }
    with closing(sqlite3.connect("matches.sqlite", isolation_level=None)) as old:
        old.executescript(f"CREATE TABLE games ({columns}); PRAGMA application_id=1735682169; PRAGMA user_version=1")
        old.executescript("CREATE TABLE runs (match, number, code, salt, finished)")
        old.execute("INSERT INTO runs VALUES ('match', 1, 'code', 7, 0)")
        for key, (start, moves) in old_games.items():
            packed = zlib.compress(json.dumps(moves).encode())
            row = (
                key,
                "code",
                "x",
                "y",
                "[]",
                0,
                json.dumps(start),
                1,
                "",
                len(moves),
                0,
                0.1,
                0.1,
                0.1,
                0.1,
                "",
                packed,
            )
            old.execute(f"INSERT INTO games VALUES ({', '.join('?' * len(row))})", row)
    before = gt.stored_games("matches.sqlite")
    play(middle, count=2)
    assert gt.stored_games("matches.sqlite").head(2).equals(before)
    end = gt.stored_replay("matches.sqlite", "a-1")[-1]
    assert (end.winner, end.turn, end.last_turn) == (1, 4, 50)
    assert gt.stored_replay("matches.sqlite", "b-2", Higher())[-1].named == (2, 0)
