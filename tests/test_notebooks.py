import contextlib
import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import gametheory as gt
import run
from notebooks import save
from tests.arena.test_programs import wait_until

ROOT = Path(__file__).parents[1]
each_lesson = pytest.mark.parametrize("path", save.LESSONS, ids=lambda path: path.stem)


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def attempt(exercise, answer):
    """The exercise's cell, with code in place of its blank."""
    assert exercise.source.count("answer = ...") == 1
    return nbformat.v4.new_code_cell(exercise.source.replace("answer = ...", answer))


def said(cell):
    return cell.outputs[-1].data["text/plain"]


def links(text):
    return re.findall(r"\]\((?!http)([^)]+)\)", text)


def prose(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")


@each_lesson
def test_a_lesson_runs_and_its_checks_tell_right_from_wrong(path):
    notebook, exercises = nbformat.read(path, 4), []
    for blank, folded in list(itertools.pairwise(notebook.cells)):
        if is_exercise(blank):
            assert folded.source.startswith("<details>")
            [solution] = re.findall(r"```python\n(.*?)\n```", folded.source, re.DOTALL)
            exercises.append((blank, attempt(blank, blank.metadata.wrong_answer), attempt(blank, solution)))
            notebook.cells += exercises[-1][1:]
    save.execute(notebook, path.parent)
    assert exercises
    for blank, wrong, right in exercises:
        assert said(blank).startswith("Not attempted yet.")
        assert re.match(r"Not right\. \S", said(wrong)), wrong.source
        assert re.match(r"Right\. \S", said(right)), right.source


@each_lesson
def test_a_lesson_is_saved_from_one_clean_run(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not re.search(rf"is compiling|site-packages|{re.escape(str(ROOT))}/", path.read_text("utf-8"))
    for cell in cells:
        if "gt.widgets." in cell.source:
            assert "<img" in cell.outputs[0].data["text/html"]


@each_lesson
def test_a_lesson_is_in_the_plan_and_links_to_files_that_jupyterlab_serves(path):
    plan = save.LESSONS[0]
    assert path == plan or path.name in links(prose(plan))
    for link in links(prose(path)):
        assert (path.parent / link).is_file(), link
        assert (path.parent / link).resolve().is_relative_to(ROOT.resolve()), link


def test_fictitious_play_is_shown_from_its_first_move():
    cells = nbformat.read(ROOT / "notebooks/05-learning.ipynb", 4).cells
    [shown] = [cell.outputs[0].text.strip() for cell in cells if '"RPS"' in cell.source]
    played = gt.fictitious_play([[0, -1, 2], [1, 0, -1], [-2, 1, 0]], steps=60, seed=1)
    assert len(shown) == 60
    for step, average in enumerate(played.row, 1):
        assert [shown[:step].count(move) / step for move in "RPS"] == pytest.approx(average)


def test_the_results_lesson_shows_every_experiment_with_the_manuals_verdict():
    manual = (ROOT / "docs/experiments.md").read_text("utf-8")
    shown = set()
    for words, cell in itertools.pairwise(nbformat.read(ROOT / "notebooks/14-results.ipynb", 4).cells):
        for name in re.findall(r'^show\("(\w+)"', cell.source):
            shown.add(name)
            verdicts = re.findall(rf"\| `{name}` \|.*\| (\w+)[^|]*\|$", manual, re.MULTILINE)
            assert not verdicts or re.findall(r"Verdict: (\w+)", words.source)[0] in verdicts, name
    assert shown == {path.stem for path in ROOT.glob("data/results/*.json")}


@contextlib.contextmanager
def jupyter_lab(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    options = [
        *run.LAB_OPTIONS,
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ] + ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    private = {f"JUPYTER{name}_DIR": str(folder / name) for name in ("_CONFIG", "_RUNTIME", "LAB_WORKSPACES")}

    def answers():
        with contextlib.suppress(OSError), urllib.request.urlopen(f"{address}/api"):
            return True

    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=os.environ | private
    ) as server:
        try:
            wait_until(answers)
            yield address
        finally:
            server.terminate()


def test_a_saved_comparison_and_a_widget_respond_in_jupyterlab(page, tmp_path, monkeypatch):
    code = "import gametheory as gt\ngt.widgets.drag_strategy(gt.games.penalty_kick())"
    kernel = {"name": "python3", "display_name": "Python 3"}
    view = {"text/html": gt.compare(gt.games.planetwars.example())._repr_html_()}
    saved = nbformat.v4.new_code_cell("", outputs=[nbformat.v4.new_output("display_data", view)])
    bundles = []
    monkeypatch.setattr("gametheory.widgets.publish_display_data", bundles.append)
    gt.widgets.drag_strategy(gt.games.penalty_kick())._ipython_display_()
    widget = nbformat.v4.new_code_cell(code, outputs=[nbformat.v4.new_output("display_data", each) for each in bundles])
    notebook = nbformat.v4.new_notebook(cells=[widget, saved], metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    with jupyter_lab(tmp_path) as address:
        page.goto(f"{address}/lab/tree/lesson.ipynb?token=test")
        page.get_by_text("| Idle").wait_for(timeout=120_000)
        picture = page.get_by_alt_text("The lower envelope").locator("visible=true")
        expect(picture).to_have_count(1)
        expect(page.get_by_text("Run this cell to use the controls.")).to_be_visible()
        # The notebook is not trusted, so the view has lost its script and its style sheet.
        expect(page.get_by_text("Open a move to draw it")).to_be_visible()
        move = page.locator(".gt-list details:not([open])").first.element_handle()
        move.query_selector("summary").click()
        assert move.query_selector("img").bounding_box() == page.get_by_alt_text("Planet Wars, turn 0").bounding_box()

        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        output = page.locator(".widget-vbox")
        expect(output).to_contain_text("best response is dive left, which holds you to 0.75;", timeout=120_000)
        expect(picture).to_have_count(1)  # the still picture gives way to the live one
        slider = page.locator(".noUi-handle, .ui-slider-handle")  # in ipywidgets 8, and in 7
        slider.drag_to(page.get_by_text("kick left", exact=True))
        expect(output).to_contain_text("best response is dive right, which holds you to 0.7;", timeout=60_000)


def test_the_lab_opens_on_the_plan_and_follows_links_to_the_manual_and_back(page, tmp_path):
    for folder in "docs", "notebooks":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with jupyter_lab(tmp_path) as address:
        page.goto(f"{address}/?token=test")
        for link, heading in ("theory page", "Reading list"), ("9. Poker", "The smallest poker"):
            page.get_by_role("link", name=link, exact=True).click(timeout=120_000)
            expect(page.get_by_role("heading", name=heading)).to_be_visible(timeout=60_000)
