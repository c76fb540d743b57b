"""From a claim to its verdict: how many maps it needs, and what their results say.

A claim is that some effect is above zero. Each map gives one measure of that effect, from -1 to 1, and a point is 0.01.
"""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy import stats

from experiments.lab.tables import Column

CLAIM_COLUMNS = {
    "claim": Column("Claim"),
    "maps": Column("Maps", "{:,}"),
    "effect": Column("Effect in points", "{:+z.1f}"),
    "verdict": Column("Verdict"),
}

_Z_95, _Z_POWER = stats.norm.ppf([0.975, 0.8])


def maps_for(effect: float, spread: float) -> int:
    """How many maps find `effect` four times in five, if one map's standard deviation is `spread`. Both are points."""
    return math.ceil(((_Z_95 + _Z_POWER) * spread / effect) ** 2)


def estimate(name: str, samples: ArrayLike, least: float = -1, most: float = 1) -> dict[str, float]:
    """The mean of `samples`, which lie from `least` to `most`, and its 95% interval, as three columns."""
    samples = np.asarray(samples, float)
    count, mean = len(samples), samples.mean()
    margin = stats.t.ppf(0.975, count - 1) * stats.sem(samples) if count > 1 else math.inf
    low, high = mean - margin, mean + margin
    if math.isfinite(most - least):
        # The variance says nothing of results too rare to have been seen, so leave room for those too.
        unseen = 1 - 0.025 ** (1 / count)
        low, high = min(low, mean - unseen * (mean - least)), max(high, mean + unseen * (most - mean))
    return {name: mean, f"{name}_low": max(low, least), f"{name}_high": min(high, most)}


def verdict(low: float, high: float) -> str:
    """What an effect's interval, in points, says of the claim that it is above zero."""
    if low > 0:
        return "confirmed"
    if high < 0:
        return "contradicted"
    return f"smaller than {math.floor(max(-low, high)) + 1} points"


def judged(claims: Mapping[str, ArrayLike], most: float = 1) -> pd.DataFrame:
    """A row for each claim, from each map's measure of its effect, which is at `most` so far from zero."""
    rows = []
    for claim, samples in claims.items():
        effect = {name: 100 * figure for name, figure in estimate("effect", samples, -most, most).items()}
        found = verdict(effect["effect_low"], effect["effect_high"])
        rows.append({"claim": claim, "maps": len(samples), **effect, "verdict": found})
    return pd.DataFrame(rows)


def draw_claims(table: pd.DataFrame, ax: Axes, measure: str) -> None:
    """Each claim's effect and interval, in its verdict's colour."""
    colours = table["verdict"].map({"confirmed": "C2", "contradicted": "C4"}).fillna("C6")
    ax.axvline(0, color="black", linewidth=0.8, linestyle=":")
    ax.hlines(table["claim"], table["effect_low"], table["effect_high"], colours, linewidth=2)
    ax.scatter(table["effect"], table["claim"], c=colours)
    ax.set(xlabel=f"{measure}\n(95% intervals; right of zero is as claimed)", ylim=(len(table) - 0.5, -0.5))
    verdicts = ax.secondary_yaxis("right")
    verdicts.set_ticks(range(len(table)), table["verdict"])
    verdicts.tick_params(length=0)
