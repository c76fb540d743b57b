"""`best` plays each contest bot, on maps that no tuning has seen, or `postmortem` if none is named. The first gets the
most games. Every game is played to its end. On every third turn of ten games, `best` thinks again, to find its CPU time
and whether it foresaw the move.
"""

import time
from collections import Counter
from functools import partial

import pandas as pd

import gametheory as gt
from experiments.lab import Column
from experiments.lab.planets import short_game
from gametheory.games import planetwars as pw

QUESTION = "How strong is the bot that fills its matrix by playouts?"
SIZES = {"first_program": (400, 2, 2), "other_programs": (100, 2, 2), "turns": (200, 60, 2)}
COLUMNS = {
    "cpu_seconds": Column("CPU seconds a turn", "{:.3f}", timed=True),
    "foresaw_move": Column("Move foreseen", "{:.0%}"),
    "foresaw_targets": Column("Targets foreseen", "{:.0%}"),
}

UNSEEN = 2028  # the seed of these maps


def thought_again(match):
    """How often the opponent's move is among the columns: ship for ship, and by the planets that it attacks."""
    found = []
    for row in range(0, min(20, len(match.games)), 2):  # the games in which `best` is player 1
        replay = match.replay(row)
        for state, (_, real) in list(zip(replay, replay.moves, strict=False))[::3]:
            began = time.process_time()
            cols = pw.decide(state).cols
            seconds = time.process_time() - began
            attacks = [{target for _, target, _ in move if state.owner[target] != 2} for move in (real, *cols)]
            found.append((seconds, routes(real) in map(routes, cols), attacks[0] in attacks[1:]))
    return pd.DataFrame(found, columns=["cpu_seconds", "foresaw_move", "foresaw_targets"]).mean()


def routes(move):
    return sum((Counter({(source, target): ships}) for source, target, ships in move), Counter())


def against(lab, opponent, games):
    starts = partial(short_game, lab.size["turns"]) if lab.size["turns"] < 200 else None
    match = lab.play("best", opponent, games, seed=UNSEEN, starts=starts, reuse=True)
    summary = match.to_pandas().loc[:, :"forfeits"].drop(columns=["a_seconds", "b_seconds", "a_slowest", "b_slowest"])
    return summary.assign(**thought_again(match))


def measure(lab):
    opponents = lab.programs() or ["postmortem"]
    sizes = [lab.size["first_program"], *[lab.size["other_programs"]] * (len(opponents) - 1)]
    return pd.concat(lab.once(against, lab, opponent, games) for opponent, games in zip(opponents, sizes, strict=True))


draw = gt.plot.intervals
