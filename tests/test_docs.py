"""The README's and the manual's examples run, and print what they say."""

import contextlib
import doctest
import inspect
import re
import shutil
from pathlib import Path

import pytest

import gametheory as gt

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=shutil.ignore_patterns("results"))
    blocks = re.findall(r"```(pycon|python)\n(.*?)```", text, re.DOTALL)
    examples = "\n".join(code if kind == "pycon" else f">>> exec({code!r})\n" for kind, code in blocks)
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "__main__"}, page.name, str(page), 0)
    with contextlib.chdir(tmp_path):
        assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(test).failed == 0


def test_the_website_lists_each_page_once():
    listed = re.findall(r"^   (?:.*<)?(docs/[\w*]+)>?$", (ROOT / "index.rst").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(f"docs/{page.stem}" for page in ROOT.glob("docs/*.md"))


def test_the_reference_names_everything_public():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES if page.name in ("reference.md", "games.md"))
    names = [name for module in (gt, gt.games, gt.plot, gt.games.planetwars) for name in module.__all__]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []


PUBLIC = {
    f"{module.__name__.rpartition('.')[2]}.{name}": thing
    for module in (gt, gt.games, gt.plot, gt.widgets, gt.games.planetwars, gt.teaching, gt.teaching.check)
    for name in module.__all__
    if not inspect.ismodule(thing := getattr(module, name))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_docstring_is_whole_and_its_examples_run(name, tmp_path):
    thing = PUBLIC[name]
    if inspect.isfunction(thing):
        assert ">>>" in thing.__doc__
        assert [word for word in inspect.signature(thing).parameters if word not in thing.__doc__] == []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    with contextlib.chdir(tmp_path):
        for test in doctest.DocTestFinder().find(thing, name, globs={"__name__": "__main__"}):
            assert runner.run(test).failed == 0
