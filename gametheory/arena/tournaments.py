"""A round robin: the cross table, Elo ratings and Nash averaging."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gametheory import display
from gametheory.arena.matches import Match
from gametheory.arena.statistics import Z
from gametheory.matrix.optimal import max_entropy
from gametheory.matrix.solver import solve_many

_ELO_A_LOGIT = 400 / math.log(10)
_REDRAWS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Tournament:
    """`cross_table` has each row's score against each column, and `matches` has them by pair of names.

    In `standings`, `elo` fits all the results at once, about a mean of 0, with a 95% `elo_margin`. A field
    padded with copies of one bot can tilt that. It cannot tilt `nash_average`, the score against the
    maximum-entropy optimal mix of the field, which is `nash_weight`. Each has a 95% interval, in the columns that
    end in `_low` and `_high`.
    """

    matches: dict[tuple[str, str], Match]
    cross_table: pd.DataFrame
    standings: pd.DataFrame

    _repr_html_ = display.notebook_view

    @property
    def reused(self) -> int:
        """How many games came from the store, and were not played again."""
        return sum(match.reused for match in self.matches.values())

    @property
    def notes(self) -> list[str]:
        """How many games were reused, and why workers went unused."""
        notes = [f"{a} against {b}: {note}" for (a, b), match in self.matches.items() for note in match.notes]
        return [f"{self.reused} games were reused from the store", *notes] if self.reused else notes

    def to_pandas(self) -> pd.DataFrame:
        """A row for each match."""
        return pd.concat([match.to_pandas() for match in self.matches.values()], ignore_index=True)

    def __repr__(self) -> str:
        parts = [self.cross_table.round(2).to_string(na_rep=""), self.standings.round(3).to_string()]
        return "\n\n".join([*parts, *self.notes])


def rank(matches: dict[tuple[str, str], Match]) -> Tournament:
    names = list(dict.fromkeys(itertools.chain(*matches)))
    leads, pairs, noise, seconds = np.zeros((4, len(names), len(names)))
    for (a, b), match in matches.items():
        i, j, summary = names.index(a), names.index(b), match.to_dict()
        leads[i, j], leads[j, i] = match.score - 0.5, 0.5 - match.score
        pairs[i, j] = pairs[j, i] = sum(match.pairs)
        noise[i, j] = noise[j, i] = (summary["score_high"] - summary["score_low"]) / (2 * Z)
        seconds[i, j], seconds[j, i] = summary["a_seconds"], summary["b_seconds"]
    elo, margin = _fit_elo(leads, pairs, noise)
    weights, _ = max_entropy(leads)
    redrawn_weights, redrawn_averages = _redrawn(names, matches)
    others = len(names) - 1
    columns = {
        "score": 0.5 + leads.sum(axis=1) / others,
        "elo": elo,
        "elo_margin": margin,
        **_with_interval("nash_weight", weights, redrawn_weights),
        **_with_interval("nash_average", 0.5 + leads @ weights, redrawn_averages),
        "seconds_a_move": seconds.sum(axis=1) / others,
    }
    standings = pd.DataFrame(columns, names).sort_values("elo", ascending=False)
    table = pd.DataFrame(np.where(pairs > 0, 0.5 + leads, np.nan), names, names)
    return Tournament(matches, table.loc[standings.index, standings.index], standings)


def _redrawn(names: list[str], matches: dict[tuple[str, str], Match]) -> tuple[np.ndarray, np.ndarray]:
    """Nash weights and averages of fields like this one: a Bayesian bootstrap of each match's pairs.

    Half a pair more at each extreme leaves room for results that have not been seen.
    """
    random, leads = np.random.default_rng(0), np.zeros((_REDRAWS, len(names), len(names)))
    for (a, b), match in matches.items():
        i, j = names.index(a), names.index(b)
        shares = random.gamma(np.add(match.pairs, [0.5, 0, 0, 0, 0.5]), size=(_REDRAWS, 5))
        leads[:, i, j] = shares @ np.linspace(-0.5, 0.5, 5) / shares.sum(axis=1)
        leads[:, j, i] = -leads[:, i, j]
    # A redrawn field has only one optimal mix, so there is no need to look for the most even.
    weights = solve_many(leads).row
    return weights, 0.5 + np.einsum("kij,kj->ki", leads, weights)


def _with_interval(name: str, found: np.ndarray, redrawn: np.ndarray) -> dict[str, np.ndarray]:
    low, high = np.quantile(redrawn, [0.025, 0.975], axis=0)
    return {name: found, f"{name}_low": np.minimum(low, found), f"{name}_high": np.maximum(high, found)}


def _fit_elo(leads: np.ndarray, pairs: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Bradley-Terry fit, and its margins from each match's own. One drawn game more keeps a sweep finite."""
    from scipy.optimize import root
    from scipy.special import expit

    weights = pairs + 0.5 * (pairs > 0)

    def surprise(strengths: np.ndarray) -> np.ndarray:
        expected = expit(np.subtract.outer(strengths, strengths)) - 0.5
        return (pairs * leads - weights * expected).sum(axis=1) - strengths.sum()

    strengths = root(surprise, np.zeros(len(pairs))).x
    chances = expit(np.subtract.outer(strengths, strengths))
    slope, spread = (
        np.diag(links.sum(axis=1)) - links for links in (weights * chances * (1 - chances), (pairs * noise) ** 2)
    )
    inverse = np.linalg.pinv(slope, rcond=1e-10)
    return _ELO_A_LOGIT * strengths, _ELO_A_LOGIT * Z * np.sqrt(np.diag(inverse @ spread @ inverse))
