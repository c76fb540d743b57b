"""UCT plays a full game on each map against one ply. It has 200 simulations a turn, and each plays random orders to
the end of the game. It picks among the generator's 6 best moves, and lower in its tree each side may wait or make one
of three random moves. One control is the same search with the post-mortem's evaluation in place of the playouts, and
the other picks one of the 6 at random. The sample is sized to find 25 points, where a game's score has a standard
deviation of 45.
"""

from functools import partial

import pandas as pd

from experiments.lab import planets
from experiments.lab.claims import CLAIM_COLUMNS, draw_claims, judged, maps_for
from experiments.random_playouts import uct

QUESTION = "Does UCT with random playouts fail at Planet Wars?"
SIZES = {"maps": (maps_for(25, 45), 2, 1), "simulations": (200, 25, 8), "turns": (200, 200, 3)}
SETTINGS = {"candidates": 6}
COLUMNS = CLAIM_COLUMNS
INCHES = 8.5, 2.6


def measure(lab):
    count = lab.size["candidates"]
    search = partial(uct.choose, candidates=count, simulations=lab.size["simulations"])
    bots = {
        "UCT with random playouts": partial(search, judge=uct.by_random_playout),
        "UCT with the evaluation": partial(search, judge=uct.by_evaluation),
        "a random candidate": partial(uct.any_candidate, candidates=count),
    }
    played = {
        (name, planets.ONE_PLY.name): planets.scores(lab, bot, planets.ONE_PLY, lab.size["maps"], stream=6)
        for name, bot in bots.items()
    }
    by_playouts, by_evaluation, at_random = played.values()
    claim = judged({"One ply beats UCT with random playouts": 0.5 - by_playouts}, most=0.5)
    controls = {
        "Control: UCT does better with the evaluation": by_evaluation - by_playouts,
        "Control: UCT does better than a random candidate": by_playouts - at_random,
    }
    return {"claims": pd.concat([claim, judged(controls)]), "scores": planets.score_table(played)}


def draw(tables, ax):
    draw_claims(tables["claims"], ax, "points of score")
