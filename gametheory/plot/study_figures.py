"""The figures of a study. Each answers one question."""

import itertools
import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gametheory.display import listed
from gametheory.display.blocks import NEUTRAL, SERIES
from gametheory.errors import GameError
from gametheory.plot.style import axes, finished, plain
from gametheory.studies import findings
from gametheory.studies.design import BEST_RESPONSE, CHALLENGER, MAXIMIN, NASH, POPULATION, Setting
from gametheory.studies.result import Study

_TERMS = {
    NASH: "nash: mixes its moves,\nas in the equilibrium",
    MAXIMIN: "maximin: takes the\nbest worst case",
    "greedy": "greedy: ignores\nthe opponent",
    "exact": "exact: true values",
    "static": "static: the game's\nown estimate",
}
_SWEEPS = {
    "candidates": ("the number of candidates", "candidates: the most moves a side in each matrix"),
    "depth": ("the depth of search", "depth: how many turns the bots look ahead"),
    "noise": ("errors in the matrix", "noise: the standard deviation of the error in each cell, in payoffs"),
}
_MARKERS = "osD^vP*"


def study(
    result: Study | pd.DataFrame, ax: Axes | None = None, *, opponent: str | None = None, by: str = "evaluator"
) -> Axes:
    """How each bot scores against one opponent, or how a sweep changes Nash's gain on maximin.

    Args:
        result: What `gt.study` returned, or its `table`.
        ax: The axes to draw on. By default, new ones.
        opponent: One of the table's. By default, the best response or the challenger.
        by: "evaluator" for the scores, or "candidates", "depth" or "noise" for the gain along that sweep. The other
            settings keep their first values.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.study(gt.study(gt.games.goofspiel(3), noise=[0, 1]), by="noise")
    """
    table = result.table if isinstance(result, Study) else result
    opponent = findings.opponents_in(table)[0] if opponent is None else opponent
    if by not in findings.SETTING:
        raise GameError(f"by is one of {listed(map(repr, findings.SETTING))}, not {by!r}")
    opponents = (
        table["opponent"].unique() if by == "evaluator" else table.query(f"bot == '{NASH}'")["opponent"].unique()
    )
    if opponent not in opponents:
        raise GameError(f"the opponent is one of {listed(map(repr, opponents))}, not {opponent!r}")
    groups = dict(findings.by_setting(table))
    first, kept = next(iter(groups)), [sweep for sweep in findings.SWEEPS if sweep != by]
    shown = {each: rows for each, rows in groups.items() if all(getattr(each, k) == getattr(first, k) for k in kept)}
    ax = axes(ax, size_of(table, by))
    question, notes = _scores(ax, shown, opponent) if by == "evaluator" else _gains(ax, shown, opponent, by)
    if fixed := [findings.phrase(first, k) for k in kept if getattr(first, k) != Setting._field_defaults[k]]:
        notes.append(f"All are with {listed(fixed)}.")
    if opponent == CHALLENGER and any(
        findings.beats_its_challenger(findings.scores_in(each)) for each in shown.values()
    ):
        notes.append("A score above 50% shows only that the challenger is too weak.")
    if not pd.concat(shown.values()).query("opponent == @opponent and high > low").empty:
        notes.append("Bars are 95% intervals.")
    ax.set_title(plain(question, 64), size=11)
    note = textwrap.fill(" ".join([findings.MEANINGS.get(opponent, ""), *notes]).strip(), 85)
    ax.annotate(note, (0.5, 0), (0, -6), ax.xaxis.label, "offset points", ha="center", va="top", size=8)
    title = "bot" if by == "evaluator" else "what scores the matrix"
    ax.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, alignment="left")
    return finished(ax)


def size_of(table: pd.DataFrame, by: str) -> tuple[float, float]:
    """In inches."""
    evaluators, bots = table["evaluator"].nunique(), table["bot"].nunique()
    if by != "evaluator":
        return 8.5, max(4.2, 1.5 + 0.4 * evaluators)
    return 8.5, 1.9 + max(0.45 * bots, evaluators * (0.3 + 0.16 * bots))


def _scores(ax: Axes, shown: dict[Setting, pd.DataFrame], opponent: str) -> tuple[str, list[str]]:
    rows = pd.concat(shown.values()).query("opponent == @opponent")
    bots, places = rows.groupby("bot", sort=False), np.arange(len(shown))
    styles = dict(zip(pd.concat(shown.values())["bot"].unique(), _styles(), strict=False))
    offsets = (np.arange(len(bots)) - (len(bots) - 1) / 2) * 0.75 / len(bots)
    for (bot, own), offset in zip(bots, offsets, strict=True):
        colour, marker = styles[bot]
        score, low, high = (100 * own[column].to_numpy() for column in ("score", "low", "high"))
        ax.hlines(places + offset, low, high, color=colour)
        ax.plot(score, places + offset, marker, color=colour, label=_term(bot), clip_on=False)
        for number, end, place in zip(score, high, places + offset, strict=True):
            ax.annotate(f"{number:.1f}", (end, place), (7, 0), textcoords="offset points", va="center", size=8)
    for place in places[1:]:
        ax.axhline(place - 0.5, color=NEUTRAL, linewidth=0.4)
    ax.axvline(50, color=NEUTRAL, linestyle=":")
    failed = [findings.gain(findings.scores_in(each), opponent) is None for each in shown.values() if opponent != NASH]
    marks = failed or [False] * len(shown)
    ax.set_yticks(places, [_term(each.evaluator) + " *" * mark for each, mark in zip(shown, marks, strict=True)])
    ax.set(
        xlim=(0, 56 if opponent == BEST_RESPONSE else 108),
        ylim=(len(shown) - 0.5, -0.5),
        ylabel="what scores the matrix",
    )
    ax.set_xlabel(f"score over both seats, %: 50 is even{', and the most possible' * (opponent == BEST_RESPONSE)}")
    notes = ["* It did not clearly beat maximin, so it failed its control, and shows no gain."] * any(marks)
    return f"How does each bot score against {_called(opponent)}?", notes


def _gains(ax: Axes, shown: dict[Setting, pd.DataFrame], opponent: str, by: str) -> tuple[str, list[str]]:
    values = sorted({getattr(each, by) for each in shown}, key=lambda value: np.inf if value is None else value)
    places = np.array(values if by == "noise" else range(len(values)))
    gains = {
        (each.evaluator, getattr(each, by)): findings.gain(findings.scores_in(shown[each]), opponent) for each in shown
    }
    evaluators = dict.fromkeys(each.evaluator for each in shown)
    # Side by side, since a good estimate would hide the true values.
    offsets = (np.arange(len(evaluators)) - (len(evaluators) - 1) / 2) * np.ptp(places) / 80
    for evaluator, offset, (colour, marker) in zip(evaluators, offsets, _styles(), strict=False):
        found = [gains.get((evaluator, value)) or (np.nan,) * 4 for value in values]
        gain, low, high, _ = 100 * np.array(found).T
        ax.vlines(places + offset, low, high, color=colour)
        ax.plot(places + offset, gain, marker=marker, color=colour, label=_term(evaluator))
    ax.axhline(0, color=NEUTRAL, linestyle=":")
    if by != "noise":
        unlimited = "all" if BEST_RESPONSE in findings.opponents_in(next(iter(shown.values()))) else "default"
        ax.set_xticks(places, [unlimited if value is None else str(value) for value in values])
    ax.set_xlabel(_SWEEPS[by][1])
    ax.set_ylabel("Nash's gain, percentage points")
    less = "50%" if opponent == MAXIMIN else "maximin's"
    notes = [f"Nash mixes its moves, and maximin takes the best worst case. The gain is Nash's score less {less}."]
    notes += ["Points are left out where the challenger did not clearly beat maximin."] * (None in gains.values())
    return f"Against {_called(opponent)}, how does the gain from mixing change with {_SWEEPS[by][0]}?", notes


def _styles() -> Iterator[tuple[str, str]]:
    return zip(itertools.cycle(SERIES), itertools.cycle(_MARKERS), strict=False)


def _term(name: object) -> str:
    """Matplotlib leaves out of a legend any label that begins with an underscore."""
    return _TERMS.get(str(name)) or plain(name, 24).replace("_", " _", str(name).startswith("_"))


def _called(opponent: str) -> str:
    return f"the {opponent}" if opponent in (BEST_RESPONSE, CHALLENGER, POPULATION) else opponent
