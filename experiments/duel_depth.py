"""Alpha-beta at each depth plays alpha-beta one ply shallower, in full duels. Each pair of games has its own random
stances, mobility, distance and styles, with each weight from half to twice the article's. Odd depths give the bot the
last word, so as a control each odd depth also plays the one before. Each depth also plays an opponent who only rests,
and the control for that is a search that knows it.
"""

import random

import pandas as pd

import gametheory as gt
from experiments.lab import Column

QUESTION = "Does the duel bot's strength jump at 4 to 5 plies?"
# A jump is a step to 4 or 5 plies that scores 5 points more than any other step. 400 games fix each to about 3 points.
SIZES = {"games": (400, 20, 2), "resting_games": (60, 10, 2), "deepest": (8, 5, 2)}
COLUMNS = {"knockouts": Column("Won before the bell", "{:.0%}")}

_ACTIONS_TO_THE_BELL = 80


def varied_start(seed):
    draw = random.Random(seed)
    return gt.games.duel(
        distance=draw.randint(2, 4),
        stances=draw.choices(["high", "middle", "low"], k=2),
        mobility=draw.choices(range(2, 6), k=2),
        styles=[gt.games.Style(*(weight * 2 ** draw.uniform(-1, 1) for weight in gt.games.Style())) for _ in range(2)],
    )


def resting(position):
    return next(action for action in position.moves() if position.describe(action) == "rest")


def against_resting(lab, bot):
    match = lab.play(bot, resting, lab.size["resting_games"], starts=varied_start)
    is_knockout = (match.games["score"] == 1) & (match.games["turns"] < _ACTIONS_TO_THE_BELL)
    return match.to_pandas().loc[:, :"score_high"].assign(knockouts=is_knockout.mean())


def measure(lab):
    depths = range(1, lab.size["deepest"] + 1)
    bots = {depth: gt.bot("alphabeta", plies=depth, name=f"depth {depth}") for depth in depths}
    steps = [(depth, depth - 1) for depth in depths[1:]] + [(depth, depth - 2) for depth in depths[2::2]]
    ladder = pd.concat(lab.match(bots[a], bots[b], lab.size["games"], starts=varied_start) for a, b in steps)
    knowing = gt.challenger(resting, depth=min(4, depths[-1]), name="its challenger")
    rested = pd.concat(lab.once(against_resting, lab, bot) for bot in [*bots.values(), knowing])
    return {"ladder": ladder.loc[:, "a":"elo_high"], "resting": rested}


def draw(tables, ax):
    gt.plot.intervals(tables["ladder"], ax)
