"""Views in a browser 400 px wide, with long and non-Latin labels, in JupyterLab's light and dark themes."""

import functools
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gametheory as gt

THEMES = Path(sys.prefix, "share/jupyter/lab/themes/@jupyterlab")
LABELS = ["attack the northern bridge at dawn with all of the cavalry", "グー", "x" * 70, "<b>$5 or $6</b>"]
LABELS += ["日本語の非常に長い名前がここに続いていてなかなか終わらない"]
PAGE = """<meta charset="utf-8"><style>{theme}
body {{ background: var(--jp-layout-color0); color: var(--jp-content-font-color1); font: 14px sans-serif }}
td, th {{ padding: .4em; text-align: right }}</style>{view}"""

# What sticks out of the window must be inside something that scrolls by itself: a table or a picture.
CUT_OFF = """() => [...document.querySelectorAll('body, body > div, td, th')]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""
BROKEN_NUMBERS = """() => [...document.querySelectorAll('td')].filter(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return /^[▼▲★]?[\\u2212.\\d]+$/.test(cell.innerText) && range.getBoundingClientRect().height > 25;
}).map(cell => cell.innerText)"""
COLOURS = "() => [...document.querySelectorAll('td, th, small, b')].map(each => getComputedStyle(each).color)"


@functools.cache
def view(name):
    payoffs = [[1234.5 if i == j else -0.04 * j for j in range(5)] for i in range(5)]
    game = gt.MatrixGame(payoffs, LABELS, LABELS[::-1], title=LABELS[2])
    if name == "tree":
        return gt.alphabeta(gt.games.tree({label: [1234, 1231] for label in LABELS}), tree=True)._repr_html_()
    return {"matrix": gt.as_game, "solution": gt.solve, "comparison": gt.compare}[name](game)._repr_html_()


def test_a_working_with_long_labels_hides_no_column_and_no_leaf(page):
    game = gt.MatrixGame([[3, -1, 0], [-2, 4, 1], [0, 1, 2]], LABELS[::2], LABELS[::-2])
    tree = gt.games.tree({label: dict(zip(LABELS[::2], [3, 5, 4], strict=True)) for label in LABELS[:2]})
    typeset = re.sub(r"\\\(\\displaystyle|\\\)", "", gt.teaching.working(game)[:2]._repr_html_())
    page.set_viewport_size({"width": 700, "height": 800})
    page.set_content(typeset + gt.teaching.unsolved(tree)._repr_html_())
    assert page.evaluate("[...document.querySelectorAll('div')].every(e => e.scrollWidth <= e.clientWidth + 1)")
    assert page.locator("img").evaluate("image => image.naturalWidth") < 700


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("name", ["matrix", "solution", "comparison", "tree"])
def test_a_view_fits_a_narrow_window_and_hides_nothing(page, name, theme):
    page.set_viewport_size({"width": 400, "height": 800})
    page.set_content(PAGE.format(theme=(THEMES / f"theme-{theme}-extension/index.css").read_text(), view=view(name)))
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate(BROKEN_NUMBERS) == []
    for label in LABELS[:1] if name == "tree" else LABELS:
        expect(page.get_by_text(label, exact=name != "tree").last).to_be_visible()
    assert set(page.evaluate(COLOURS)) == {page.evaluate("getComputedStyle(document.body).color")}
    for picture in page.locator("img").all():
        assert picture.evaluate("image => image.width / image.naturalWidth") > 0.54
