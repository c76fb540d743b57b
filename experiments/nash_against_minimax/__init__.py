"""`gt.study` in seven games. In four small ones every score is exact, and the exploiter is the best response. Their
matrices hold true values, the game's own static estimate, or a value learnt by self-play. The true values are then
blurred by noise, or cut down to a few candidates. Goofspiel with 13 cards and light cycles are too large to solve, so
they are played, against a challenger that uses the learnt value. Planet Wars is played on static 12 x 12 matrices.
"""

import functools

import pandas as pd

import gametheory as gt
from experiments.lab import Column
from experiments.lab.planets import short_game
from experiments.nash_against_minimax import games
from experiments.nash_against_minimax.figures import FIGURES, INCHES, draw

__all__ = ["COLUMNS", "FIGURES", "INCHES", "QUESTION", "SIZES", "draw", "measure"]

QUESTION = "When does mixing pay?"
SIZES = {
    "small_game_size": (6, 4, 2),
    "small_learning_seconds": (15, 0, 0),
    "large_game_size": (13, 9, 3),
    "large_learning_seconds": (70, 0, 0),
    "large_precision": (0.07, 0.3, 1.0),
    "planet_wars_precision": (0.13, 1.0, 1.0),
    "turns": (200, 12, 1),
    "noise": ((0.04, 0.2, 0.6), (0.2,), (0.2,)),  # where a win is worth 1
    "candidates": ((2, 3, 4, 8), (2,), (1,)),
}
COLUMNS = {
    "candidates": Column("Candidates, if limited", "{:.0f}"),
    "noise": Column("Noise", "{:g}"),
    "gain": Column("Nash's gain on maximin", "{:+z.1%}"),
}


def measure(lab):
    small, large = games.small(lab.size["small_game_size"]).items(), games.large(lab.size["large_game_size"]).items()
    studies = {
        "small": [(name, _small(lab, start)) for name, start in small],
        "sweeps": [(name, each) for name, start in small for each in _sweeps(lab, start)],
        "large": [*((name, _large(lab, *each)) for name, each in large), ("Planet Wars", _planet_wars(lab))],
    }
    gains = _joined(studies["small"] + studies["large"], "gain").drop(columns=["candidates", "noise"])
    return {"gains": gains, **{part: _joined(found, "score") for part, found in studies.items()}}


def _small(lab, start):
    evaluators = _learnt(lab, start, lab.size["small_learning_seconds"])
    return lab.once(lambda: gt.study(start, evaluators=evaluators))


def _sweeps(lab, start):
    study = functools.partial(gt.study, start, evaluators={"static": None}, bots=[], seed=lab.seed)
    narrow = lab.once(lambda: study(moves=games.best_first, candidates=lab.size["candidates"]))
    return [lab.once(lambda: study(noise=[narrow.stake * share for share in (0, *lab.size["noise"])])), narrow]


def _large(lab, start, challengers_depth):
    evaluators = _learnt(lab, start, lab.size["large_learning_seconds"])
    challenger = {"evaluate": evaluators.get("learnt"), "depth": challengers_depth}
    return _played(lab, start, lab.size["large_precision"], evaluators=evaluators, bots=[], challenger=challenger)


def _planet_wars(lab):
    start = functools.partial(short_game, lab.size["turns"])
    return _played(lab, start, lab.size["planet_wars_precision"], population=["reflex", "expander"])


def _learnt(lab, start, seconds):
    return {"learnt": lab.once(lambda: gt.learn(start, seconds=seconds, seed=lab.seed))} if seconds else {}


def _played(lab, start, precision, **design):
    where = {"store": lab.store, "workers": lab.workers, "scheduler": lab.scheduler}
    return lab.once(lambda: gt.study(start, limit=0, precision=precision, seed=lab.seed, **design, **where))


def _joined(studies, measured):
    """The scores or the gains of several studies in one table, with noise as a share of each game's stake."""
    tables = []
    for game, study in studies:
        table = (study.table if measured == "score" else study.gains).drop(columns="depth")
        table.insert(0, "game", game)
        table.loc[table["low"] == table["high"], ["low", "high"]] = None  # an exact figure has no interval
        tables.append(table.assign(noise=(table["noise"] / (study.stake or 1)).round(9)))
    return pd.concat(tables).rename(columns={"low": f"{measured}_low", "high": f"{measured}_high"})
