"""Generated exercises are of the kind asked for, and pages keep a user's text as text in every medium."""

import itertools
import re
import shutil
import subprocess

import numpy as np
import pytest
from typer.testing import CliRunner

import gametheory as gt
from gametheory import teaching
from gametheory.cli.app import app

SIZES = list(itertools.product(range(2, 7), repeat=2))
SHAPES = {
    "saddle": SIZES,
    "mixed": SIZES,
    "dominance": SIZES[1:],
    "all played": [(m, n) for m, n in SIZES if m == n],
    "flat": [shape for shape in SIZES if min(shape) == 2 < max(shape)],
}
AWKWARD = gt.MatrixGame(
    [[2, 3, 1, 5], [4, 1, 6, 0]],
    ["$5 & 10% #1_a", r"\end{x}^~<b>"],
    ["[a]--b", "*é ß ł", "グー", "a very long name for a move, which gets a code"],
    title="$x$ {",
)
needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext"
)


def printed(page, folder):
    page.save(folder / "all.tex")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    return subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=folder, encoding="utf-8")


@pytest.mark.parametrize("kind", SHAPES)
def test_a_tidy_game_is_of_the_size_and_kind_asked_for(kind):
    for seed, shape in enumerate(SHAPES[kind]):
        game = teaching.tidy_game(*shape, kind, seed)
        rows, cols = gt.extreme_strategies(game)
        assert game.shape == shape
        assert np.abs(game.payoffs).max() <= 9
        assert max(number.denominator for number in [gt.solve(game, exact=True).value, *rows[0], *cols[0]]) <= 12
        assert len(game.saddle_points()) == (kind == "saddle")
        assert len(rows) + len(cols) == 2 + (kind == "flat")
        if kind == "dominance":
            assert gt.iterated_dominance(game, mixed=False).game.shape == (2, 2)
        if kind == "mixed":
            assert gt.iterated_dominance(game, weak=True, mixed=False).steps == []
        if kind == "all played":
            assert min(*rows[0], *cols[0]) > 0
        if kind == "flat":
            assert "is flat" in str(teaching.working(game))


def test_a_seed_picks_the_exercise():
    for make in teaching.tidy_game, teaching.tidy_tree:
        shown = [str(teaching.unsolved(make(seed=seed))) for seed in (0, 1, 2, 3, 0)]
        assert shown[0] == shown[-1]
        assert len(set(shown)) == 4


@pytest.mark.parametrize(
    ("make", "arguments", "why"),
    [
        (teaching.tidy_game, (2, 3, "all played"), "as many rows as columns"),
        (teaching.tidy_game, (3, 3, "flat"), "two moves on one side"),
        (teaching.tidy_game, (2, 2, "dominance"), "more than two"),
        (teaching.tidy_game, (7, 2), "limited to 6"),
        (teaching.tidy_game, (2, 2, "easy"), "kind must be"),
        (teaching.tidy_tree, (3, 4), "limited to 64"),
        (teaching.Question, ([[1]], "Solve.", -1), "marks must be"),
        (teaching.Question, ([[1]], 5), "wording is text"),
        (teaching.Question, ("Prove it.",), r"Question\(None"),
        (teaching.worksheet, ([[[1]], np.eye(20)],), "problem 2"),
    ],
)
def test_an_impossible_request_is_refused(make, arguments, why):
    with pytest.raises(gt.GameError, match=why):
        make(*arguments)


def test_the_sheet_hides_what_the_key_shows():
    sheet = teaching.worksheet([[[3, 1], [2, 0]], gt.games.tree([[3, 12, 8], [2, 4, 6], [14, 5, 2]])])
    for shown in str(sheet), sheet.to_latex(), re.sub("base64,[^>]*", "", sheet._repr_html_()):
        assert not re.search("saddle|maximin|V =|pruned|dashed|fbox|≤", shown)
    assert "V = 1" in str(sheet.key)
    assert "looks at 7 of the 9 leaves, and prunes leaves e and f" in str(sheet.key)


def test_a_sheet_has_the_lecturers_words_and_marks_and_a_key_of_answers():
    questions = [
        teaching.Question([[2, -1], [-1, 1]], "Résolvez ce jeu.\n\nJustifiez.", marks=4),
        teaching.Question(gt.games.tree([[3, 12, 8], [2, 4, 6], [14, 5, 2]]), marks=2.5),
        teaching.Question(None, "State the theorem.", marks=1, answer="maximin = minimax"),
        teaching.Question([[3, 1], [2, 0]], "Which row is dominated?", answer="R2"),
        [[1, 1], [1, 1]],
    ]
    sheet = teaching.worksheet(questions, "Test", instructions="No calculators.")
    assert str(sheet[:2]).splitlines()[2:9] == [
        *("No calculators.", "Total: 7.5 marks.", ""),
        *("Problem 1 (4 marks)", "Résolvez ce jeu.", "Justifiez.", "        C1  C2"),
    ]
    assert [line for line in str(sheet.answers).splitlines() if line] == [
        "Test: answers",
        *("Problem 1 (4 marks)", "V = 1/5, with p = (2/5, 3/5) for the rows and q = (2/5, 3/5) for the columns."),
        *("Problem 2 (2.5 marks)", "The value is 3. Alpha-beta prunes leaves e and f."),
        *("Problem 3 (1 mark)", "maximin = minimax", "Problem 4", "R2", "Problem 5"),
        "V = 1, with p = (1, 0) for the rows and q = (1, 0) for the columns. Other strategies are optimal",
        "too.",
    ]
    assert "maximin = minimax" in str(sheet.key)
    assert "maximin = minimax" not in str(sheet)


def test_a_key_mixes_only_two_moves_in_halves_thirds_or_quarters():
    mixes = []
    for size, seed in itertools.product((3, 4), range(20)):
        key = " ".join(str(teaching.worksheet([teaching.tidy_game(size, 4, seed=seed)]).key).split())
        mixes += [re.findall(r"\d+/(\d+) of", by) for by in re.findall(r"dominated by (\d.*?):", key)]
    assert set(map(tuple, mixes)) == {("2", "2"), ("3", "3"), ("4", "4")}
    # The last row is dominated, but only by a mix with between 0.40 and 0.42 on the first.
    assert "Pivot 1" in str(teaching.working([[100, 0, 30], [0, 100, 60], [40, 58, 47]]))


def test_a_key_guesses_no_support_among_many_moves():
    upper = np.triu(np.random.default_rng(1).integers(-5, 6, (8, 8)), 1)
    assert "Guess that" in str(teaching.working(upper - upper.T, "symmetric"))
    assert "Guess that" not in str(teaching.working(upper - upper.T))


@needs_latex
def test_no_problem_is_split_between_pages(tmp_path):
    problems = [teaching.tidy_tree(2, 4, k) if k % 3 else teaching.tidy_game(6, 2, seed=k) for k in range(9)]
    questions = [teaching.Question(each, "Words. " * 25 * k + "Solve it.") for k, each in enumerate(problems)]
    pages = printed(teaching.worksheet(questions), tmp_path).split("\f")[:-1]
    assert len(pages) > 3
    for page in pages:
        assert page.count("Problem") == page.count("Solve") == page.count("R6") + page.count("MAX") > 0


@needs_latex
def test_a_long_trace_does_not_run_off_the_page(tmp_path):
    key = teaching.worksheet([teaching.tidy_tree(3, 3, seed=7)]).key
    assert printed(key, tmp_path).count("arrive") == str(key).count("arrive") > 10


def test_only_our_own_mathematics_reaches_mathjax():
    html = teaching.working(AWKWARD, "simplex")._repr_html_()
    formulas = re.findall(r'mathjax_process">(.*?)</span>', html)
    assert r"\(\displaystyle V = \frac{17}{7}\)" in formulas
    assert not any("end" in formula or "$" in formula for formula in formulas)
    assert "^~&lt;b&gt;" in html


@needs_latex
def test_every_kind_of_step_compiles_and_labels_stay_text(tmp_path):
    methods = "textbook", "dominance", "indifference", "lp", "simplex"
    pages = [teaching.working(AWKWARD, method) for method in methods] + [
        teaching.working([["1/2", "-1/3"], [-1, 2]]),
        teaching.working(gt.games.tree({"50%": [3, 5], "a_b": [2, 9]})),
        teaching.parametric([["t^3 - t", 1], [2, "t/2"]]),
        teaching.parametric([["\N{GREEK SMALL LETTER THETA}", 0]]),
    ]
    text = printed(teaching.Page(AWKWARD.title, [step for page in pages for step in page.steps]), tmp_path)
    for label in *AWKWARD.rows, "[a]--b", "[U+30B0 U+30FC]", AWKWARD.cols[3], AWKWARD.title, "50%":
        assert label in text


def test_the_command_shows_the_steps(tmp_path):
    (path := tmp_path / "game.csv").write_text("2,-1\n-1,1\n")

    def run(*options):
        return CliRunner().invoke(app, ["solve", str(path), *options])

    assert "Use the 2 x 2 formula" in run("--steps").output
    assert "Pivot 2" in run("--by", "simplex").output
    assert run("--latex").output.startswith(r"\documentclass")
    assert isinstance(run("--steps", "--json").exception, gt.GameError)
