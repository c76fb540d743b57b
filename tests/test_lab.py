"""The experiments' machinery, on a toy experiment."""

import runpy
import shutil
import subprocess
import sys
from types import ModuleType

import pandas as pd
import pytest

import experiments
import gametheory as gt
from experiments.lab import Column, running

AWKWARD = r"[50% & $1_a^b] \ #{<~>}"


@pytest.fixture
def toy(monkeypatch, tmp_path):
    def measure(lab):
        seeds = lab.seeds(lab.size["count"])
        rests = lab.each(module.work, [(seed, lab.size["divisor"]) for seed in seeds])
        table = pd.DataFrame({"label": AWKWARD, "rest": rests, "rest_low": 0, "rest_high": lab.size["divisor"]})
        return {"rests": table, "seeds": pd.DataFrame({"first_seed": seeds[:1]})}

    module = ModuleType("experiments.toy", "Takes\nremainders.")
    vars(module).update(
        QUESTION="What is left?",
        SIZES={"count": (5, 3, 2)},
        SETTINGS={"divisor": 1000},
        COLUMNS={"rest": Column("What is left", "{:.1f}")},
        work=int.__mod__,
        measure=measure,
        draw=lambda tables, ax: ax.plot(tables["rests"]["rest"]),
    )
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for home in running, experiments:
        monkeypatch.setattr(home, "NAMES", ["toy"])
    monkeypatch.setattr(running, "RESULTS", tmp_path)
    return module


@pytest.fixture
def unsaved(monkeypatch):
    monkeypatch.setattr(experiments.Result, "save", lambda _: None)


def test_a_run_writes_readable_files_that_load_again(toy, tmp_path):
    toy.FIGURES = {"seeds": (lambda tables, ax: ax.plot(tables["seeds"]), (2, 1))}
    result = experiments.run("toy", workers=1)
    assert (tmp_path / "toy-seeds.png").read_bytes() != (tmp_path / "toy.png").read_bytes()
    heading = (tmp_path / "toy-rests.csv").read_text().splitlines()[0]
    assert heading == 'Label,What is left,"What is left, low end","What is left, high end"'
    assert (tmp_path / "toy.pdf").read_bytes().startswith(b"%PDF")
    again = experiments.load("toy", tmp_path)
    assert again.facts == result.facts
    assert list(again.tables) == ["rests", "seeds"]
    pd.testing.assert_frame_equal(again.table, result.table)
    assert again.readable()["What is left"][0] == f"{result.table['rest'][0]}.0 (0.0 to 1000.0)"
    assert "&amp;" in again._repr_html_()
    if shutil.which("pdflatex"):
        paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{toy-rests}\end{document}"
        subprocess.run(["pdflatex", "-halt-on-error", paper], cwd=tmp_path, check=True, capture_output=True)


def test_the_record_names_the_commit_and_whether_the_code_differed(toy, unsaved, tmp_path, monkeypatch):
    def git(*words):
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        return subprocess.check_output(["git", *author, *words], cwd=tmp_path, text=True).strip()

    def recorded():
        facts = experiments.run("toy", workers=1).facts
        return facts["commit"], facts["dirty"]

    source = tmp_path / "experiments/toy.py"
    source.parent.mkdir()
    source.write_text("1")
    monkeypatch.setattr(running, "_HOME", source.parent)
    assert recorded() == (None, None)
    for words in ["init", "-q"], ["add", "experiments"], ["commit", "-qm", "Add a toy"]:
        git(*words)
    assert recorded() == (git("rev-parse", "HEAD"), False)
    source.write_text("2")
    assert recorded() == (git("rev-parse", "HEAD"), True)


def test_runs_of_different_designs_replace_no_other(toy, unsaved, tmp_path):
    designs = [{}, {"scale": "quick"}, {"seed": 1}, {"seed": 2}, {"count": 4}, {"divisor": 7}, {"divisor": 8}]
    results = [experiments.run("toy", workers=1, **design) for design in designs]
    assert results[0].folder == tmp_path
    assert len({result.folder for result in results}) == len(designs)
    assert len({tuple(result.table["rest"]) for result in results}) == len(designs)


def test_a_sweep_from_the_command_is_each_value_run_alone(toy, tmp_path, monkeypatch):
    words = ["toy", "--quick", "--seed=3", "--set=count=4", "--sweep=divisor=7,9", "--workers=1"]
    monkeypatch.setattr(sys, "argv", ["experiments", *words, f"--folder={tmp_path}"])
    runpy.run_module("experiments")
    swept = experiments.load("toy-by-divisor", tmp_path)
    assert len(swept.figure().axes) == 2
    monkeypatch.setattr(experiments.Result, "save", lambda _: None)
    for divisor in 7, 9:
        alone = experiments.run("toy", seed=3, count=4, divisor=divisor, workers=1).table
        assert swept.table.query("swept_divisor == @divisor")["rest"].tolist() == alone["rest"].tolist()


def test_a_stopped_run_goes_on_and_a_finished_one_starts_afresh(toy, unsaved):
    done = []

    def work(seed, divisor):
        done.append(seed)
        if len(done) == 3:
            raise KeyboardInterrupt
        return seed % divisor

    toy.work = work
    with pytest.raises(KeyboardInterrupt):
        experiments.run("toy", workers=1)
    resumed = experiments.run("toy", workers=1)
    assert len(done) == 3 + 3
    pd.testing.assert_frame_equal(resumed.table, experiments.run("toy", workers=1).table)
    assert len(done) == 3 + 3 + 5


def test_workers_and_a_cluster_give_what_one_process_does(toy, unsaved):
    distributed = pytest.importorskip("distributed")
    alone = experiments.run("toy", workers=1).table
    pd.testing.assert_frame_equal(experiments.run("toy", workers=2).table, alone)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        pd.testing.assert_frame_equal(experiments.run("toy", scheduler=cluster.scheduler_address).table, alone)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "yoyo"}, "there are toy"),
        ({"scale": "huge"}, "full, quick, tiny"),
        ({"cuont": 3}, "it has count, divisor"),
        ({"count": 0}, "count is a count"),
        ({"count": "ten"}, "count is a count"),
        ({"seed": -1}, "a seed is"),
        ({"workers": 0}, "workers is"),
        ({"sweep": {"count": 3}}, "a sweep is"),
        ({"sweep": {"count": [1], "divisor": [2]}}, "a sweep is"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(toy, tmp_path, options, message):
    with pytest.raises(gt.GameError, match=message):
        experiments.run(**{"name": "toy"} | options)
    assert not any(tmp_path.iterdir())
