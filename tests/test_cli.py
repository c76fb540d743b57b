import json
import subprocess
import sys

import pytest

import gametheory as gt
from gametheory.games import planetwars as pw


@pytest.fixture
def run(tmp_path):
    def run(*words, stdin=""):
        command = [sys.executable, "-m", "gametheory", *map(str, words)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)

    return run


def test_compare_prints_the_main_result(run):
    result, printed = gt.compare(pw.example()), run("compare").stdout
    assert result.headline() in printed
    assert "Payoff matrix, 12 x 12" in printed
    assert f"{result.row.max():.1%}" in printed
    assert f"{result.col.max():.1%}" in printed


def test_only_planet_wars_is_scored_in_ships(run, tmp_path):
    (tmp_path / "game.csv").write_text(",a,b\nup,0.4,-0.2\ndown,-0.3,0.1\n")
    assert "ships that player 1 gains" in run("compare").stdout
    for game in "game.csv", "goofspiel":
        assert ": payoffs to player 1" in run("compare", game).stdout


def test_a_text_file_with_no_planets_is_compared_as_a_table(run, tmp_path):
    (tmp_path / "game.txt").write_text("R 0 -1 1\nP 1 0 -1\nS -1 1 0\n")
    assert "V = 0 <= 1" in run("compare", "game.txt").stdout


def test_planet_wars_playouts_give_a_chance_of_winning(run):
    result = gt.compare(pw.example(), 4, evaluate=pw.playouts(200, seed=3))
    printed = " ".join(run("compare", "--candidates", 4, "--playouts", 200, "--seed", 3).stdout.split())
    assert result.headline() in printed
    assert f"chance of winning is about {(1 + result.value) / 2:.0%}" in printed
    assert "ships that player 1 gains" not in printed


def test_a_missing_argument_is_named(run):
    assert "Missing argument" in run("solve").stderr


def test_numba_switched_off_is_named(run, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    [line] = run("compare").stderr.splitlines()
    assert "unset NUMBA_DISABLE_JIT" in line


def test_compare_as_json(run, tmp_path):
    pw.write_map(pw.example().swapped(), tmp_path / "map.txt")
    printed = json.loads(
        run("compare", "map.txt", "--json", "--candidates", 5, "--set", "earliest_departure=2,0").stdout
    )
    result = gt.compare(pw.example().swapped(), 5, settings=pw.Settings(earliest_departure=(2, 0)))
    assert printed == result.to_dict()
    assert printed["maximin"] <= printed["value"] <= printed["minimax"]
    assert printed["value"] != gt.compare(pw.example().swapped(), 5).value


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"P 0 0 1 5 5\nP 1 x 2 5 5", [], "line 2"),
        (b"P 0 0 1 5 5", [], "game is over"),
        (b"", [], "no planets"),
        (bytes(range(256)), [], "line 1"),
        (None, [], "No such file"),
        (b"P 0 0 1 5 5\nP 4 0 2 5 5", ["--set", "horizn=3"], "no setting called 'horizn'"),
    ],
    ids=range(6),
)
def test_bad_input_gets_one_clear_line(run, tmp_path, content, options, cause):
    if content is not None:
        (tmp_path / "map.txt").write_bytes(content)
    result = run("compare", "map.txt", *options)
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compare --seed 3", "--seed is for --playouts"),
        ("solve game.npz --fill 0", "for tables"),
        ("compare game.csv --depth 3", "one turn"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(run, tmp_path, words, cause):
    (tmp_path / "game.csv").write_text("2,-1\n-1,1\n")
    assert cause in run(*words.split()).stderr


def test_importing_the_package_and_its_commands_is_light():
    code = "import sys, gametheory.cli.app; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_solve(run, tmp_path):
    (tmp_path / "game.csv").write_text(",[red]a,b\nup,2,-1\ndown,-1,1\n")
    assert json.loads(run("solve", "game.csv", "--json").stdout)["value"] == pytest.approx(0.2)
    exact = json.loads(run("solve", "game.csv", "--json", "--exact").stdout)
    assert (exact["value"], exact["row"], exact["col"]) == ("1/5", ["2/5", "3/5"], ["2/5", "3/5"])
    assert "40.0%  [red]a" in run("solve", "game.csv").stdout


def test_solve_names_its_own_options(run, tmp_path):
    (tmp_path / "lines.csv").write_text("us,them,wins\nfoil,sabre,8\nsabre,epee,8\nepee,foil,8\nbow,foil,5\n")
    words = ["solve", "lines.csv", "--json"]
    for hint, option in (
        ("--columns ROW COLUMN PAYOFF", ["--columns", "us", "them", "wins"]),
        ("--constant NUMBER", ["--constant", 10]),
        ("--fill NUMBER", ["--fill", 5]),
    ):
        assert hint in run(*words).stderr
        words += option
    assert json.loads(run(*words).stdout)["value"] == pytest.approx(5)
    (tmp_path / "pairs.csv").write_text('"2,1","0,3"\n"1,2","2,1"\n')
    assert "--pairs or --no-pairs" in run("solve", "pairs.csv").stderr
    assert "V = 4/3" in run("solve", "pairs.csv", "--pairs", "--exact").stdout


def test_play_shows_what_the_bot_foresaw(run):
    printed = run("play", "--depth", 4, stdin="dance\n" + "rest\n" * 40).stdout
    assert "'dance' is not one of your moves" in printed
    assert "It looked 4 moves ahead" in printed
    assert "you: " in printed
    assert "strike lands: fighter 1's health falls to 2." in printed
    assert printed.endswith("Fighter 2 wins: time ran out, with health 3 against 2.\nThe bot wins.\n")


def test_play_a_simultaneous_game_and_leave(run):
    printed = run("play", "goofspiel", "--depth", 2, stdin="7\n").stdout
    assert "The bot plays: bid" in printed
    assert printed.endswith("You leave the game.\n")


USERS_GAME = """
print("a stray line")

class Guess:
    def __init__(self, miss=0.0):
        self.miss = miss
    def step(self, first, second):
        return Guess(first - second)
    def score(self):
        return self.miss**2

start = Guess()

def grid(position, player):
    return [0, 0.5, 1]

def doubled(position, rows, cols):
    return [[2 * (row - col) ** 2 for col in cols] for row in rows]
"""


@pytest.mark.parametrize(
    ("words", "value"),
    [
        (["guess:Guess", "--moves", "guess:grid"], 0.25),
        (["guess.py:start", "--moves", "guess:grid", "--evaluate", "guess:doubled"], 0.5),
        (["gametheory.games:goofspiel", "--depth", "end"], 0),
        (["table.csv"], 0.2),
    ],
)
def test_compare_takes_a_users_game_or_a_table(run, tmp_path, words, value):
    (tmp_path / "guess.py").write_text(USERS_GAME)
    (tmp_path / "table.csv").write_text("2,-1\n-1,1\n")
    assert json.loads(run("compare", *words, "--json").stdout)["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("name", "cause"), [("nowhere:start", "cannot import 'nowhere'"), ("json:start", "nothing called 'start'")]
)
def test_compare_names_what_it_cannot_find(run, name, cause):
    [line] = run("compare", name).stderr.splitlines()
    assert cause in line


def test_what_a_library_writes_stays_out_of_the_json(run, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os, gametheory as gt\nos.write(1, b'a banner')\nstart = gt.MatrixGame([[2, -1], [-1, 1]])"
    )
    ran = run("compare", "noisy:start", "--json", "--method", "cvxpy")
    assert json.loads(ran.stdout)["value"] == pytest.approx(0.2)
    assert "a banner" in ran.stderr
    assert "HiGHS" not in ran.stderr


def test_labels_survive_the_code_page_of_a_windows_pipe(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    (tmp_path / "game.csv").write_text(",Łódź,b\nup,2,-1\ndown,-1,1\n", "utf-8")
    command = [sys.executable, "-m", "gametheory", "solve", tmp_path / "game.csv"]
    assert "\\u0141ód\\u017a" in subprocess.check_output(command).decode("cp1252")
    assert "Łódź" in subprocess.check_output([*command, "--latex"]).decode("utf-8")
