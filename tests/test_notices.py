"""Progress and notices reach a person, and neither a program's output nor a notebook's red boxes."""

import inspect
import json
import os
import signal
import subprocess
import sys

import nbclient
import nbformat
import pytest

import gametheory as gt
from tests import higher
from tests.arena.test_programs import wait_until

GAME = inspect.getsource(higher)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "higher.py").write_text(GAME)


def read_all(terminal):
    shown = b""
    with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
        while True:
            shown += os.read(terminal, 4096)
    return shown.decode()


def on_a_terminal(*arguments):
    """A Python process whose standard error is a terminal, and that terminal."""
    termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")
    terminal, far_end = os.openpty()
    termios.tcsetwinsize(far_end, (24, 120))
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=far_end, start_new_session=True
    )
    os.close(far_end)
    return process, terminal


def test_progress_stays_out_of_json(tmp_path):
    (tmp_path / "higher.py").write_text(GAME + "print('a stray line')")
    words = "match random random --game higher:Higher --games 4 --workers 1 --json"
    process, terminal = on_a_terminal("-m", "gametheory", *words.split())
    assert "0/4" in read_all(terminal)
    assert "score" in json.loads(process.communicate()[0])


def test_progress_shows_before_any_game_ends_and_ctrl_c_leaves_the_workers_quiet(tmp_path):
    (tmp_path / "hold").touch()
    match = "gt.match(higher.slow, 'random', 2, starts=higher.Higher(), workers=3)"
    code = f"import gametheory as gt, higher\ntry: {match}\nexcept KeyboardInterrupt: pass"
    process, terminal = on_a_terminal("-c", code)
    wait_until(lambda: list(tmp_path.glob("playing-*")))
    assert b"0/2" in os.read(terminal, 4096)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal or Jupyter does
    shown = read_all(terminal)
    assert process.communicate()[0] == b""
    assert "Stopped before any new game had finished" in shown
    assert "Traceback" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal masks")
def test_ctrl_c_reaches_the_caller_alone_even_while_the_workers_are_starting():
    code = """
import os, signal, time
from gametheory._runtime.workers import open_processes

with open_processes(2) as pool:
    job = pool.submit(abs, -3)
    try:
        os.killpg(0, signal.SIGINT)
        time.sleep(60)
    except KeyboardInterrupt:
        print(job.result())
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, start_new_session=True)
    assert (ran.stdout, ran.stderr) == ("3\n", "")


def stopped_on_call(number):
    calls = iter(range(1, number + 1))

    def bot(position, player):
        if next(calls) == number:
            raise KeyboardInterrupt
        return position.moves(1)[0]

    return gt.bot(make=lambda: bot)  # so that all the games share the count


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (
            {},
            "Stopped after 5 of 20 games, kept in matches.sqlite. "
            "Run it again with reuse=True, or --reuse, to go on from there.\n",
        ),
        ({"store": None}, "Stopped after 5 of 20 games. None is kept, because store=None.\n"),
    ],
)
def test_a_stopped_match_says_what_was_kept(capsys, options, said):
    game = {}
    exec(GAME, game)
    with pytest.raises(KeyboardInterrupt):
        gt.match(stopped_on_call(6), "random", 20, starts=game["Higher"](), workers=1, **options)
    assert capsys.readouterr() == ("", said)
    if not options:
        assert len(gt.stored_games("matches.sqlite")) == 5


def test_a_notebook_gets_no_red_boxes_but_the_interrupt(tmp_path):
    code = """
import gametheory as gt, higher
from gametheory._runtime.kernel import _announce_compiling

def compiling(position, player):
    _announce_compiling()
    return 1

def stopping(position, player):
    raise KeyboardInterrupt

for workers in 2, 1:
    gt.match(compiling, "random", 2, starts=higher.Higher(), workers=workers)
gt.match(stopping, "random", 2, starts=higher.Higher(), workers=1)
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.execute(notebook, cwd=tmp_path, allow_errors=True)
    *streams, error = notebook.cells[0].outputs
    assert {output.name for output in streams} == {"stdout"}
    said = "".join(output.text for output in streams)
    assert (said.count("is compiling"), "0/2" in said, "Stopped before" in said) == (1, True, True)
    assert error.traceback == ["KeyboardInterrupt"]


def test_a_bot_that_makes_a_progress_bar_in_a_worker_leaves_no_warning_at_exit():
    code = """
import gametheory as gt, higher, tqdm

def counting(position, player):
    return max(tqdm.tqdm(position.moves(player), disable=True))

print(len(gt.match(counting, "random", 2, starts=higher.Higher(), workers=2).games))
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("2\n", "")
