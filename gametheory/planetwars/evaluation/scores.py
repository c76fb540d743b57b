"""The score of a pair of moves: the sum over the planets' full attacks, and for rankings the positional term.

That term is a penalty for each enemy ship on each turn of each full attack, or else the slope of that penalty.
"""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, any_lane, load, spread, store, to_floats, where, width
from gametheory.planetwars.evaluation.attacks import UNWANTED, Attack, fight, first_capture, signed_ships
from gametheory.planetwars.evaluation.futures import Baseline, Board, Futures, last_growth, simulate
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.evaluation.reach import Muster, find_bends, find_reach, reach_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.battles import NEUTRAL

_ENEMY = np.array([2, 1]).reshape(2, 1, 1)  # by [side]


class Scoring(NamedTuple):
    """How `player` sees the futures. It leaves out the share `wariness` of what full attacks would win for it."""

    player: int
    wariness: float
    earliest_arrival: int
    sniping: bool
    flight_cost: float
    muster: Muster
    weights: Ints  # for the positional term's slope; empty if that is not wanted
    positional_unit: float


@helper
def _normal_score(board: Board, futures: Futures, p: int) -> Lanes:
    """Planet p's score with no full attack. If it stays neutral, that is the ships which were wasted on it."""
    settled = futures.settled[p]
    grown = board.growth[p] * (futures.owner.shape[1] - 1 - settled)
    score = signed_ships(load(futures.owner, (p, settled)), load(futures.ships, (p, settled)) + grown)
    score -= signed_ships(load(futures.owner, (p, 0)), load(futures.ships, (p, 0)))
    for t in range(settled + 1):
        if futures.any_land[p, t]:
            score += load(futures.arrivals, (1, p, t)) - load(futures.arrivals, (0, p, t))
        if futures.any_leave[p, t]:
            score += signed_ships(load(futures.owner, (p, t)), load(futures.leaving, (p, t)))
    return score


@helper
def _attacked_score(board: Board, futures: Futures, attack: Attack, scoring: Scoring, p: int) -> Lanes:
    """Planet p's score in its full attack. If it may be sniped, the timing that is worst for its taker counts."""
    captured, taker, quiet = first_capture(futures, p)
    timing = worst = spread(0, futures.owner)
    # At once, on the turn of the capture, and on the turn after.
    for k in range(3 if scoring.sniping and board.owner[p] == NEUTRAL else 1):
        earliest = where(taker == NEUTRAL, UNWANTED, max(timing, scoring.earliest_arrival))
        score = fight(board, futures, attack, p, earliest, quiet if k else 0, False)
        worst = score if k == 0 else where(taker == 1, min(worst, score), max(worst, score))
        timing = captured + k
    return worst


@helper
def _flying(board: Board, futures: Futures, p: int) -> Lanes:
    """The ship-turns that player 1 will spend on the way to attack planet p, less player 2's."""
    flying = to_floats(spread(0, futures.owner))
    for side in range(2):
        if board.owner[p] != side + 1:
            for t in range(futures.settled[p] + 1):
                if futures.any_land[p, t]:
                    flying += to_floats(load(futures.arrivals, (side, p, t))) * (t if side == 0 else -t)
    return flying


@nonallocating_kernel
def score_cells(
    board: Board,
    futures: Futures,
    attack: Attack,
    scoring: Scoring,
    first: Plans,
    second: Plans,
    start: int,
    stop: int,
    scores: Floats,
) -> None:
    """Score the cells numbered from `start` to `stop` into the matrix `scores`, for player 1."""
    lanes = width(futures.owner)
    for cell in range(start, stop, lanes):
        simulate(board, futures, first, second, cell)
        bends = find_bends(board, futures, scoring.muster, attack.reach)
        ships = positional = flying = to_floats(spread(0, futures.owner))
        for p in range(len(board.growth)):
            if board.owner[p] == NEUTRAL and futures.settled[p] == 0:
                continue
            if len(scoring.weights):
                positional += pressure(board, futures, scoring.weights, p)
            if scoring.flight_cost:
                flying += _flying(board, futures, p)
            last_owner = load(futures.owner, (p, futures.settled[p]))
            taken = last_owner != NEUTRAL
            score = normal = spread(0, futures.owner)
            if scoring.wariness or any_lane(last_owner == NEUTRAL):
                score = normal = _normal_score(board, futures, p)
            if any_lane(taken):
                find_reach(board, scoring.muster, attack.reach, bends, p)
                score = where(taken, _attacked_score(board, futures, attack, scoring, p), normal)
            if scoring.wariness:
                sure = min(score, normal) if scoring.player == 1 else max(score, normal)
                ships += to_floats(score) + (to_floats(sure) - to_floats(score)) * scoring.wariness
            else:
                ships += to_floats(score)
        store(attack.result, (0,), ships - flying * scoring.flight_cost + positional * scoring.positional_unit)
        for lane in range(min(lanes, stop - cell)):
            scores[futures.move[0, lane], futures.move[1, lane]] = attack.result[lane]


def pressure_weights(board: Board, baseline: Baseline, departure: int) -> Ints:
    """By [side, planet, turn], the hostile ship-turns that a spare ship there can cancel.

    This is the term's slope if nobody moves: a ship counts on every turn on which it could be at a planet where the
    enemy prevails.
    """
    defenders = np.where(baseline.owner == _ENEMY, -baseline.ships, baseline.ships)
    defenders[..., departure:] += baseline.reach[..., : -departure or None]
    prevails = baseline.reach[::-1] > defenders
    # Where a ship could be later is reach with time running backwards.
    weights = reach_of(board.distance, prevails[..., ::-1].astype(np.int64, order="C"))[..., ::-1].copy()
    weights[..., :departure] = 0
    return weights


@helper
def pressure(board: Board, futures: Futures, weights: Ints, p: int) -> Lanes:
    """Player 1's surplus on planet p less player 2's, by these weights."""
    total, settled = to_floats(spread(0, futures.owner)), futures.settled[p]
    for side in range(2):
        if futures.has_surplus[side, p]:
            sign, at_rest, growing = 1 - 2 * side, 0, 0
            for t in range(settled):
                if weights[side, p, t]:
                    total += to_floats(load(futures.surplus, (side, p, t))) * (sign * weights[side, p, t])
            for t in range(settled, weights.shape[2]):
                at_rest += weights[side, p, t]
                growing += weights[side, p, t] * (t - settled)
            total += to_floats(load(futures.surplus, (side, p, settled))) * (sign * at_rest)
            total += to_floats(last_growth(board, futures, side, p)) * (sign * growing)
    return total


@nonallocating_kernel
def find_presence(
    board: Board,
    futures: Futures,
    attack: Attack,
    muster: Muster,
    player: int,
    first: Plans,
    second: Plans,
    presence: Floats,
) -> None:
    """By cell, for player 1, the ship-turns that `player`'s enemy holds in the full attacks. Early ones count most."""
    sign, (turns, lanes) = -1 if player == 1 else 1, attack.owner.shape
    for cell in range(0, presence.size, lanes):
        simulate(board, futures, first, second, cell)
        bends = find_bends(board, futures, muster, attack.reach)
        total = nothing = to_floats(spread(0, futures.owner))
        for p in range(len(board.growth)):
            find_reach(board, muster, attack.reach, bends, p)
            fight(board, futures, attack, p, spread(0, futures.owner), 0, True)
            here = nothing
            for t in range(turns):
                held = where(load(attack.owner, (t,)) == 3 - player, load(attack.ships, (t,)), 0)
                here += to_floats(held) * (sign * (turns - t) / turns)
            total += here
        store(attack.result, (0,), total)
        for lane in range(min(lanes, presence.size - cell)):
            presence[futures.move[0, lane], futures.move[1, lane]] = attack.result[lane]
