"""The figures. Each answers one question."""

import functools

import pandas as pd

import gametheory as gt

INCHES = 8.5, 7

_EVALUATORS = ["static", "learnt", "exact"]  # from the least accurate to the most
_TERMS = "static: the game's own estimate; learnt: by self-play; exact: the true values"


def _scores(parts, opponent, question, tables, ax):
    """A line for each game and evaluator."""
    rows = pd.concat([_as_a_study(tables[part]) for part in parts]).query("bot in ('nash', 'maximin')")
    places = {"game_place": rows["game"].factorize()[0], "place": rows["evaluator"].map(_EVALUATORS.index)}
    rows = rows.assign(**places).sort_values(list(places), kind="stable")
    gt.plot.study(rows.assign(evaluator=rows["game"] + ", " + rows["evaluator"]), ax, opponent=opponent)
    ax.set_title(question, size=11)
    ax.set_ylabel(f"the game, and what scores its matrices\n{_TERMS}", size=8)


def _sweep(by, legend, tables, ax):
    """A line for each game."""
    rows = _as_a_study(tables["sweeps"])
    gt.plot.study(rows.assign(evaluator=rows["game"]), ax, by=by)
    ax.get_legend().set_title(legend)


def _as_a_study(table):
    return table.assign(depth=1, **{end: table[f"score_{end}"].fillna(table["score"]) for end in ("low", "high")})


draw = functools.partial(_scores, ["small"], "best response", "What does each bot score if its strategy is known?")
_large = functools.partial(_scores, ["large"], "challenger", "Does a learnt value help in games too large to solve?")
_head_to_head = functools.partial(
    _scores, ["small", "large"], "maximin", "Head to head, does Nash beat maximin,\nwhich takes the best worst case?"
)
FIGURES = {
    "large": (_large, (8.5, 5.2)),
    "head_to_head": (_head_to_head, (8.5, 7)),
    "noise": (functools.partial(_sweep, "noise", "game, with true values\nand a win worth 1"), (8.5, 4.5)),
    "candidates": (functools.partial(_sweep, "candidates", "game, with true values"), (8.5, 4.5)),
}
