import os
import random
import shutil
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.contest import processes
from tests.arena import contestant

SHORT = pw.parse(pw.random_map(1).to_text(), last_turn=6)


def scripted(folder, turn, seconds=2):
    return gt.program([sys.executable, contestant.__file__, turn.__name__], folder=folder, seconds=seconds)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def all_ended(folder):
    pids = (folder / "pids").read_text().split()
    assert pids
    states = {process.pid: process.info["status"] for process in psutil.process_iter(["status"])}
    return all(states.get(int(pid), psutil.STATUS_ZOMBIE) == psutil.STATUS_ZOMBIE for pid in pids)


@pytest.mark.parametrize(
    ("turn", "reason"),
    [
        (contestant.order_untidily, ""),
        (contestant.give_up, "exited with status 1, saying 'out of cheese'"),
        (contestant.hang, "took more than"),
        (contestant.flood_with_orders, "flooded"),
        (contestant.flood_one_line, "flooded"),
        (contestant.flood_the_log, "took more than"),
        (contestant.order_too_many, "only 100 ships"),
        (contestant.order_in_words, "malformed line, 'attack!'"),
        (contestant.order_in_bytes, "malformed"),
    ],
)
def test_programs_that_misbehave_forfeit_and_leave_nothing_running(tmp_path, turn, reason):
    replay = gt.play_game(scripted(tmp_path, turn, 0.5 if "took" in reason else 5), "turtle", SHORT)
    assert reason in replay.forfeit
    assert (replay.winner, len(replay)) == (2, 1) if reason else replay.moves[5][0] == [(1, 0, 1)]
    wait_until(lambda: all_ended(tmp_path))


def test_a_program_that_never_reads_cannot_block_the_referee():
    crowded = pw.parse(SHORT.to_text() + "F 1 1 1 0 9 9\n" * 20_000)
    sleeper = gt.program([sys.executable, "-c", "import time; time.sleep(600)"], seconds=0.1)
    assert "took more than" in gt.play_game(sleeper, "turtle", crowded).forfeit


def test_random_output_only_ever_forfeits(tmp_path):
    draw = random.Random(0)
    noisy = gt.program([sys.executable, "-Sc", "open(1, 'wb').write(open('noise', 'rb').read())"], folder=tmp_path)
    for _ in range(30):
        (tmp_path / "noise").write_bytes(
            b"".join(draw.choices([b"go\n", b"1 ", b"0 ", b"-", b"\n", b"\xff", b"9" * 30], k=12))
        )
        assert gt.play_game(noisy, "turtle", SHORT).winner == 2


def test_the_match_goes_on_after_a_forfeit(tmp_path):
    played = gt.match(scripted(tmp_path, contestant.crash), "turtle", 4, store=None, workers=1)
    assert (played.score, played.to_dict()["forfeits"]) == (0, 4)


def test_nothing_is_left_when_the_referee_is_killed(tmp_path):
    command = [sys.executable, contestant.__file__, "hang"]
    code = f"import gametheory as gt; gt.play_game(gt.program({command!r}, seconds=99), 'turtle')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as referee:
        wait_until((tmp_path / "asked").exists)
        referee.kill()
    wait_until(lambda: all_ended(tmp_path))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\bots\new.exe  --log logs\ ", [r"C:\bots\new.exe", "--log", "logs\\"]),
        (r'"C:\Program Files\java.exe" -cp "my bots\" Bot', [r"C:\Program Files\java.exe", "-cp", "my bots\\", "Bot"]),
        (r"python C:\Users\O'Neil\bot.py \\host\o'clock", ["python", r"C:\Users\O'Neil\bot.py", r"\\host\o'clock"]),
        (r"""bot --map="a b\c" 'my bots\#1' "" """, ["bot", r"--map=a b\c", r"my bots\#1", ""]),
    ],
)
def test_a_command_keeps_its_backslashes_on_windows(monkeypatch, command, words):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    assert processes.split_command(command) == words
    with pytest.raises(gt.GameError, match="No closing quotation"):
        gt.program(command + '"')


def test_a_command_is_found_from_its_folder(tmp_path):
    folder = tmp_path / "my bots"
    folder.mkdir()
    shutil.copy(contestant.__file__, tmp_path / "bot.py")
    script = folder / ("start.bat" if os.name == "nt" else "start")
    script.write_text(("@" if os.name == "nt" else "#!/bin/sh\n") + f'"{sys.executable}" bot.py order')
    script.chmod(0o755)
    bot = gt.program(f'"{script.relative_to(tmp_path)}"', folder=tmp_path, seconds=30)
    assert gt.play_game(bot, "turtle", SHORT).moves[5][0] == [(1, 0, 1)]
    wait_until(lambda: all_ended(tmp_path))


def test_no_thread_outlives_a_game(tmp_path):
    before = set(threading.enumerate())
    gt.play_game(scripted(tmp_path, contestant.hang, 0.1), "turtle", SHORT)
    wait_until(lambda: set(threading.enumerate()) <= before)
