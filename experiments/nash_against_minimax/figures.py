"""The figures. Each answers one question."""

import functools

import pandas as pd

import gametheory as gt

INCHES = 8.5, 7


def _scores(parts, opponent, tables, ax):
    """A line for each game and evaluator."""
    rows = pd.concat([_as_a_study(tables[part]) for part in parts]).query("bot in ('nash', 'maximin')")
    gt.plot.study(rows.assign(evaluator=rows["game"] + ", " + rows["evaluator"]), ax, opponent=opponent)
    ax.set_ylabel(
        "the game, and what scores the matrix: exact values,\nthe game's own static estimate, or a learnt value"
    )


def _sweep(by, tables, ax):
    """A line for each game."""
    rows = _as_a_study(tables["sweeps"])
    gt.plot.study(rows.assign(evaluator=rows["game"]), ax, by=by)
    ax.get_legend().set_title("game, with exact values\nand a win worth 1")


def _as_a_study(table):
    return table.assign(depth=1, **{end: table[f"score_{end}"].fillna(table["score"]) for end in ("low", "high")})


draw = functools.partial(_scores, ["small"], "best response")
FIGURES = {
    "head_to_head": (functools.partial(_scores, ["small", "large"], "maximin"), (8.5, 7)),
    "large": (functools.partial(_scores, ["large"], "challenger"), (8.5, 5.5)),
    "noise": (functools.partial(_sweep, "noise"), (8.5, 4.5)),
    "candidates": (functools.partial(_sweep, "candidates"), (8.5, 4.5)),
}
