"""Five choosers share their candidates and cells: naive, maximin, four plies of alpha-beta, Nash, and the Nash
response that half trusts its opponent to be naive. Each plays the others, a population with other
candidates, and a challenger that knows its strategy. Scores in Goofspiel, Oshi-Zumo, the duel and soccer are exact.
Planet Wars is played in games of 200 turns, and single positions are judged by fresh playouts. A point is 1% of the
score, and the gap is the difference between alpha-beta's values when it moves second and first.
"""

from experiments.lab import Column
from experiments.nash_against_minimax import design, summaries
from experiments.nash_against_minimax.design import SIZES
from experiments.nash_against_minimax.figure import INCHES, PANELS, draw

__all__ = ["COLUMNS", "INCHES", "PANELS", "QUESTION", "SIZES", "draw", "measure"]

QUESTION = "When does mixing pay, how much, and does the gap predict it?"
COLUMNS = {
    "candidates": Column("Candidates, if limited", "{:.0f}"),
    "noise": Column("Noise", "{:g}"),
    "playouts": Column("Playouts a cell"),
    "gap": Column("Gaps a game, head to head", "{:.0f}"),
    "gap_when_challenged": Column("Gaps a game, maximin challenged", "{:.0f}"),
    "head_to_head": Column("Nash's gain head to head", "{:+z.1f}"),
    "population": Column("Nash's gain against the population", "{:+z.1f}"),
    "challenger": Column("Nash's gain against challengers", "{:+z.1f}"),
    "a": Column("Chooser"),
    "with_gap": Column("Share with a gap", "{:.0%}"),
    "mean_gap": Column("Mean gap", "{:.1f}"),
    "against_challenger": Column("Gain on maximin, against a challenger", "{:+z.2f}"),
    "against_maximin": Column("Gain on maximin, against maximin", "{:+z.2f}"),
    "milliseconds": Column("CPU ms a move", "{:.1f}", timed=True),
}


def measure(lab):
    outcomes = [*design.solve_small_games(lab), *design.play(lab)]
    return {
        "mixing": summaries.mixing(outcomes),
        "scores": summaries.scores(outcomes),
        "positions": summaries.positions(design.judge_positions(lab)),
    }
