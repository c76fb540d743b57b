"""Draw the pictures in the README and the manual: python docs/draw_compare.py"""

import doctest
import textwrap
from pathlib import Path

from matplotlib.figure import Figure

import gametheory as gt

DOCS = Path(__file__).parent


def save(figure, name):
    figure.savefig(DOCS / name, dpi=85, metadata={"Software": None})


def draw_the_readmes_game():
    """It runs the README's own example, so that the picture is of that game."""
    names = {"__name__": "__main__"}
    first_screen = (DOCS.parent / "README.md").read_text("utf-8").partition("\n## ")[0]
    for example in doctest.DocTestParser().get_examples(first_screen):
        exec(example.source, names)
    figure = Figure(figsize=(10.5, 2.9), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[5, 7])
    gt.plot.heat_map(names["result"], left.add_subplot())
    gt.plot.bracket(names["result"], right.add_subplot(right.add_gridspec(4)[1:3]))
    save(figure, "compare.png")


def draw_planet_wars():
    state = gt.games.planetwars.example()
    result = gt.compare(state)
    row, col = result.alphabeta_cell
    moves = result.matrix.rows[row], result.matrix.cols[col]
    names = f"Alpha-beta's move, R{row + 1}", f"The best response, C{col + 1}"
    words = (textwrap.fill(f"{name}: {move}", 76) for name, move in zip(names, moves, strict=True))

    figure = Figure(figsize=(12, 7), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=[4.3, 1])
    left, right = top.subfigures(1, 2, width_ratios=[5, 6])
    gt.plot.position(state, *moves, left.add_subplot()).set_title("\n".join(words), size=10)
    gt.plot.heat_map(gt.solve(result.matrix.payoffs), right.add_subplot())  # without the moves' long labels
    gt.plot.bracket(result, bottom.add_subplot())
    save(figure, "planetwars.png")


def draw_the_bluff():
    ax = gt.plot.game_tree(gt.solve(gt.read_game(DOCS.parent / "data/games/bluff.efg"), exact=True))
    save(ax.figure, "bluff.png")


draw_the_readmes_game()
draw_the_bluff()
draw_planet_wars()
