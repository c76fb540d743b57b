"""The name `gametheory` on PyPI is someone else's, and ours is not there, so nothing may send pip after either."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_extras_refer_only_to_this_distribution():
    requirements = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
    assert {each.partition("[")[0] for each in requirements if each.startswith("gametheory")} == {PROJECT["name"]}


def test_no_hint_installs_the_toolkit_by_name():
    by_name = re.compile(r"""\binstall (-\S+ )*[\\"'`]*gametheory(?![\w-]*(\[[\w,]+\])? @ |_toolkit-\d)""")
    assert by_name.search('pip install -U "gametheory[dask]"')
    patterns = "*.md", "docs/*.md", "notebooks/*.ipynb", "gametheory/**/*.py", "experiments/**/*.py"
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert [path for path in files if by_name.search(path.read_text("utf-8"))] == []


def test_the_citation_and_the_manual_name_this_version():
    lines = (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
    assert {f"title: {PROJECT['name']}", f"version: {PROJECT['version']}", f"license: {PROJECT['license']}"} <= {*lines}
    assert f"  version: {PROJECT['version']}" in lines
    citing = (ROOT / "docs/citing.md").read_text("utf-8")
    assert re.findall(r"\d+\.\d+\.\d+", citing) == [PROJECT["version"]] * 2
    wheels = re.findall(r"gametheory_toolkit-([\d.]+)-", (ROOT / "docs/install.md").read_text("utf-8"))
    assert set(wheels) == {PROJECT["version"]}
