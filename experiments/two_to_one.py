"""Nash plays `greedy`, the winner's own kind of one-ply bot, in a full game on each map. The first effect is its score
less the two thirds that he reports. The others are scores less 50%. As controls, Nash and maximin each play a weaker
one-ply bot, naive, which lacks `greedy`'s cautious evaluation. The samples are sized to find 8 points, or 12 for the
controls, where a game's score has a standard deviation of 45.
"""

import gametheory as gt
from experiments.lab import planets
from experiments.lab.claims import CLAIM_COLUMNS, draw_claims, judged, maps_for
from gametheory.games import planetwars as pw

QUESTION = "Does Nash beat one ply 2 to 1?"
SIZES = {"maps": (maps_for(8, 45), 6, 1), "control_maps": (maps_for(12, 45), 2, 1), "turns": (200, 200, 3)}
COLUMNS = CLAIM_COLUMNS
INCHES = 8.5, 3

_WAITING = [[]]


def naive(state, player):
    """The candidate with the best cell in Nash's kind of matrix, if the opponent waits."""
    moves = pw.candidates(state, player)
    if player == 1:
        return moves[int(pw.payoff_matrix(state, moves, _WAITING).payoffs.argmax())]
    return moves[int(pw.payoff_matrix(state, _WAITING, moves).payoffs.argmin())]


def measure(lab):
    pairings = ("nash", "greedy", "maps"), ("nash", naive, "control_maps"), ("maximin", naive, "control_maps")
    played = {(a, gt.bot(b).name): planets.scores(lab, a, b, lab.size[size]) for a, b, size in pairings}
    leads = {
        "Nash beats greedy at least 2 to 1": played["nash", "greedy"] - 2 / 3,
        "Nash beats greedy": played["nash", "greedy"] - 0.5,
        "Control: Nash beats naive": played["nash", "naive"] - 0.5,
        "Control: so does maximin": played["maximin", "naive"] - 0.5,
    }
    return {"claims": judged(leads), "scores": planets.score_table(played)}


def draw(tables, ax):
    draw_claims(tables["claims"], ax, "points of score above what is claimed")
