import ast
import importlib
import re
from pathlib import Path

import pandas as pd
import pytest

import experiments
import gametheory as gt

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "experiments").rglob("*.py"))
PUBLIC_MODULES = "gametheory", "gametheory.games", "gametheory.games.planetwars", "gametheory.plot"


def untimed(result, name):
    return result.tables[name][[short for short, column in result.columns(name).items() if not column.timed]]


@pytest.mark.parametrize("name", experiments.NAMES)
def test_two_fresh_runs_agree(name, tmp_path, monkeypatch):
    monkeypatch.setattr(experiments.Result, "save", lambda *_: None)  # drawing is slow, and is tested on its own
    first, again = (experiments.run(name, "tiny", folder=tmp_path / run, workers=1) for run in ("first", "again"))
    assert list(first.tables) == list(again.tables)
    for table in first.tables:
        assert not untimed(first, table).empty
        pd.testing.assert_frame_equal(untimed(first, table), untimed(again, table), check_exact=True)


@pytest.mark.parametrize("name", experiments.NAMES)
def test_every_experiment_is_published_at_its_full_size(name):
    experiment, result = importlib.import_module(f"experiments.{name}"), experiments.load(name)
    design = {key: full for key, (full, _, _) in experiment.SIZES.items()} | getattr(experiment, "SETTINGS", {})
    assert pd.Series(result.facts["sizes"]).to_json() == pd.Series(design).to_json()
    assert not result.facts["dirty"]
    assert all(ax.has_data() for ax in result.figure().axes)


def test_no_published_file_is_left_over():
    expected = set()
    for name in experiments.NAMES:
        result = experiments.load(name)
        tables = [f"{name}-{table}" if table else name for table in result.tables]
        expected |= {f"{name}-{figure}.{kind}" for figure in result.further_figures for kind in ("pdf", "png")}
        expected |= {f"{name}.{kind}" for kind in ("html", "json", "pdf", "png")}
        expected |= {f"{table}.{kind}" for table in tables for kind in ("csv", "tex")}
    assert {path.name for path in ROOT.glob("data/results/*.*")} == expected


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_experiments_use_only_public_names(path):
    text = path.read_text("utf-8")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            assert all(each.name in PUBLIC_MODULES for each in node.names if each.name.startswith("gametheory"))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("gametheory"):
            assert node.module in PUBLIC_MODULES
            public = {"planetwars", *importlib.import_module(node.module).__all__}
            assert {each.name for each in node.names} <= public
        elif isinstance(node, ast.Attribute) and re.fullmatch(r"_[a-z]\w*", node.attr):
            assert ast.unparse(node.value) == "self" or node.attr in ("_asdict", "_replace", "_fields", "_make")
    assert set(re.findall(r"\bgt\.([a-zA-Z]\w*)", text)) <= set(gt.__all__)
