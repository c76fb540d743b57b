"""`gt.study` in six games. In four small ones every score is exact, and the exploiter is the best response. Their
matrices hold the game's own static estimate, a value learnt by self-play, or the true values. The true values are then
blurred by noise, or cut down to a few candidates. Goofspiel with 13 cards and light cycles are too large to solve, so
they are played, against a challenger that uses the learnt value.
"""

import functools

import pandas as pd

import gametheory as gt
from experiments.lab import Column
from experiments.nash_against_minimax import games
from experiments.nash_against_minimax.figures import FIGURES, INCHES, draw

__all__ = ["COLUMNS", "FIGURES", "INCHES", "QUESTION", "SIZES", "draw", "measure"]

QUESTION = "When does mixing pay?"
SIZES = {
    "small_size": (6, 4, 2),
    "small_training_games": (40_000, 0, 0),
    "large_size": (13, 9, 3),
    "large_training_games": (30_000, 0, 0),
    "match_games": (300, 20, 2),
    "noise": ((0.04, 0.2, 0.6), (0.2,), (0.2,)),  # where a win is worth 1
    "candidates": ((2, 3, 4, 8), (2,), (1,)),
}
COLUMNS = {
    "candidates": Column("Candidates, if limited", "{:.0f}"),
    "noise": Column("Noise", "{:g}"),
    "gain": Column("Nash's gain on maximin", "{:+z.1%}"),
}


def measure(lab):
    small, large = games.small(lab.size["small_size"]).items(), games.large(lab.size["large_size"]).items()
    studies = {
        "small": [(name, _small(lab, start)) for name, start in small],
        "sweeps": [(name, each) for name, start in small for each in _sweeps(lab, start)],
        "large": [(name, _large(lab, *game)) for name, game in large],
    }
    gains = _joined(studies["small"] + studies["large"], "gain").drop(columns=["candidates", "noise"])
    return {"gains": gains, **{part: _joined(found, "score") for part, found in studies.items()}}


def _small(lab, start):
    evaluators = _learnt(lab, start, lab.size["small_training_games"])
    return lab.once(lambda: gt.study(start, evaluators=evaluators))


def _sweeps(lab, start):
    study = functools.partial(gt.study, start, evaluators={"static": None}, bots=[], population=[], seed=lab.seed)
    narrow = lab.once(lambda: study(moves=games.best_first, candidates=lab.size["candidates"]))
    return [lab.once(lambda: study(noise=[narrow.stake * share for share in (0, *lab.size["noise"])])), narrow]


def _large(lab, start, challengers_depth):
    evaluators = _learnt(lab, start, lab.size["large_training_games"])
    challenger = {"evaluate": evaluators.get("learnt"), "depth": challengers_depth}
    design = {"evaluators": evaluators, "bots": [], "population": [], "challenger": challenger, "seed": lab.seed}
    where = {"store": lab.store, "workers": lab.workers, "scheduler": lab.scheduler}
    return lab.once(lambda: gt.study(start, limit=0, games=lab.size["match_games"], **design, **where))


def _learnt(lab, start, count):
    return {"learnt": lab.once(lambda: gt.learn(start, games=count, seed=lab.seed))} if count else {}


def _joined(studies, measured):
    """The scores or the gains of several studies in one table, with noise as a share of each game's stake."""
    tables = []
    for game, study in studies:
        table = (study.table if measured == "score" else study.gains).drop(columns="depth")
        table.insert(0, "game", game)
        table.loc[table["low"] == table["high"], ["low", "high"]] = None  # an exact figure has no interval
        tables.append(table.assign(noise=(table["noise"] / (study.stake or 1)).round(9)))
    return pd.concat(tables).rename(columns={"low": f"{measured}_low", "high": f"{measured}_high"})
