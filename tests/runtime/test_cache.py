"""The disk cache never gives machine code for other sources. Each test edits a copy of the package."""

import ast
import os
import shutil
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import gametheory
from gametheory._runtime.sources import imported_names

KERNEL = """
from gametheory._runtime.kernel import kernel
{statement}

@kernel
def answer():
    return {expression}
"""
ASK = "from gametheory.room.top import answer; print(answer(), sum(answer.stats.cache_hits.values()))"
EDIT = "import pathlib; pathlib.Path('gametheory/room/low.py').write_text('NUMBER = 22')"


@pytest.fixture
def run(tmp_path):
    package, source = tmp_path / "gametheory", Path(gametheory.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "room").mkdir()
    (package / "room/__init__.py").write_text("from .low import NUMBER")
    (package / "room/low.py").write_text("NUMBER = 1")

    def run(code, statement="from .low import NUMBER", expression="NUMBER"):
        if not (package / "room/top.py").exists():
            (package / "room/top.py").write_text(KERNEL.format(statement=statement, expression=expression))
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, env=environment, text=True).split()

    return run


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("from .low import NUMBER", "NUMBER"),
        ("from . import low", "low.NUMBER"),
        ("from .. import (  # (a remark)\n    errors,\n    room as other,\n)", "other.NUMBER"),
        ("from gametheory.room import NUMBER", "NUMBER"),
        ("if True:\n    import gametheory.room.low as low", "low.NUMBER"),
    ],
)
def test_an_edit_is_seen_through_any_form_of_import(run, statement, expression):
    assert run(ASK, statement, expression) == ["1", "0"]
    assert run(EDIT) == []
    assert run(ASK) == ["22", "0"]


def test_unchanged_sources_are_not_compiled_again(run):
    assert [run(ASK), run(ASK)] == [["1", "0"], ["1", "1"]]


@pytest.mark.parametrize("loaded", ["top", "low"])
def test_an_edit_after_the_import_does_not_save_old_code_under_the_new_key(run, loaded):
    assert run(f"import gametheory.room.{loaded}; {EDIT}; {ASK}") == ["1", "0"]
    assert run(ASK) == ["22", "0"]


def test_the_quick_reading_of_imports_misses_none_that_python_sees():
    root = Path(gametheory.__file__).parents[1]
    for path in root.glob("gametheory/**/*.py"):
        text, package = path.read_text("utf-8"), ".".join(path.parent.relative_to(root).parts)
        found = set(imported_names(text, package))
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                assert {alias.name for alias in node.names} <= found, path
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                assert {source, *(f"{source}.{alias.name}" for alias in node.names if alias.name != "*")} <= found, path
