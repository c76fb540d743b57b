"""The positional term: a penalty for each enemy ship on each turn of each full attack, or else that term's slope."""

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, load, spread, store, to_floats, where
from gametheory.planetwars.evaluation.attacks import Attack, fight
from gametheory.planetwars.evaluation.futures import Baseline, Board, Futures, last_growth, simulate
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.evaluation.reach import Muster, find_bends, find_reach, reach_of
from gametheory.planetwars.rules.arrays import Floats, Ints

_ENEMY = np.array([2, 1]).reshape(2, 1, 1)  # by [side]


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
            fight(board, futures, attack, p, spread(0, futures.owner), True)
            here = nothing
            for t in range(turns):
                held = where(load(attack.owner, (t,)) == 3 - player, load(attack.ships, (t,)), 0)
                here += to_floats(held) * (sign * (turns - t) / turns)
            total += here
        store(attack.result, (0,), total)
        for lane in range(min(lanes, presence.size - cell)):
            presence[futures.move[0, lane], futures.move[1, lane]] = attack.result[lane]
