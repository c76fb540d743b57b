"""Full-attack futures, in which both players send all their surplus to one planet, and the score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory.games.planetwars.futures import Block, Board, Counts, foresee
from gametheory.games.planetwars.plans import Plans
from gametheory.games.planetwars.rules import NEUTRAL, Ints, battle
from gametheory.jit.kernel import helper, kernel, lean_kernel
from gametheory.jit.lanes import Lanes, any_lane, load, spread, store, to_floats, where, width

Floats = NDArray[np.float64]


class Attack(NamedTuple):
    """One planet's full-attack future, by [turn, lane] or [side, turn, lane], and its score by [lane]."""

    reach: Counts  # all the surplus that can have arrived by that turn
    earliest: Counts  # by [lane]: the turn until which it is held back
    owner: Counts
    ships: Counts
    score: Counts
    rows: Ints  # scratch for `gather`
    soonest: Ints


class Scoring(NamedTuple):
    """The settings that the kernels read. `pressure[side, planet, turn]` weighs the positional term."""

    earliest_arrival: int
    sniping: bool
    pressure: Floats
    pressure_unit: float


def blank_attack(block: Block) -> Attack:
    layers = np.empty((5, *block.owner.shape[1:]), block.owner.dtype)
    scratch = np.empty((2, len(block.owner)), np.int64)
    return Attack(layers[:2], layers[2, 0], layers[3], layers[4], layers[2, 1], scratch[0], scratch[1])


@lean_kernel
def gather(board: Board, block: Block, attack: Attack, p: int, departures: tuple[int, int]) -> None:
    """Add up the surplus that each side can bring to planet p."""
    planets, turns, _ = block.owner.shape
    rows, soonest = attack.rows, attack.soonest
    for side in range(2):
        count = 0
        for k in range(board.nearest.shape[1]):
            source = board.nearest[p, k]
            # As a row of the flattened surplus, where this source's ships are on turn 0 at p.
            rows[count] = (side * planets + source) * turns - board.distance[p, source]
            soonest[count] = departures[side] + board.distance[p, source]
            count += block.has_surplus[side, source]
        in_range = 0
        for t in range(turns):
            while in_range < count and soonest[in_range] <= t:
                in_range += 1
            ships = spread(0, block.surplus)
            for k in range(in_range):
                ships += load(block.flat_surplus, ((rows[k] + t) * width(block.surplus),))
            store(attack.reach, (side, t), ships)


@lean_kernel
def fight(board: Board, block: Block, attack: Attack, p: int) -> None:
    """Play out the gathered attack on planet p.

    Its score is the growth that player 1 collects there less player 2's, less the ships that each
    spends on neutrals. Fights between the players cancel, so that is the change in player 1's lead.
    """
    owner, ships = load(block.owner, (p, 0)), load(block.ships, (p, 0))
    earliest, growth = load(attack.earliest, (0,)), board.growth[p]
    brought, held_back = _lead(owner, ships), True
    for t in range(1, block.owner.shape[1]):
        store(attack.owner, (t - 1,), owner)
        store(attack.ships, (t - 1,), ships)
        if t <= block.busy_until[p]:
            planned = where(owner == load(block.owner, (p, t - 1)), load(block.leaving, (p, t - 1)), 0)
            brought -= _lead(owner, min(planned, ships))
            ships -= min(planned, ships)
        held_back = held_back and any_lane(earliest >= t)
        ones = load(block.arrivals, (0, p, t)) + _landing(attack, 0, t, earliest, held_back)
        twos = load(block.arrivals, (1, p, t)) + _landing(attack, 1, t, earliest, held_back)
        brought += ones - twos
        owner, ships = battle(owner, ships, growth, ones, twos)
    store(attack.owner, (len(attack.owner) - 1,), owner)
    store(attack.ships, (len(attack.owner) - 1,), ships)
    store(attack.score, (0,), _lead(owner, ships) - brought)


@helper
def _lead(owner: Lanes, ships: Lanes) -> Lanes:
    return where(owner == 1, ships, 0) - where(owner == 2, ships, 0)


@helper
def _landing(attack: Attack, side: int, t: int, earliest: Lanes, held_back: bool) -> Lanes:
    by_now, before = load(attack.reach, (side, t)), load(attack.reach, (side, t - 1))
    if held_back:
        return where(earliest <= t, by_now, 0) - where(earliest < t, before, 0)
    return by_now - before


@helper
def _capture(block: Block, p: int) -> tuple[Lanes, Lanes]:
    """The turn on which planet p stops being neutral, and who takes it."""
    turn, taker = spread(0, block.owner), load(block.owner, (p, 0))
    for t in range(1, block.owner.shape[1] if block.owner[p, 0, 0] == NEUTRAL else 0):
        turn = where(taker == NEUTRAL, t, turn)
        taker = where(taker == NEUTRAL, load(block.owner, (p, t)), taker)
    return turn, taker


@helper
def _normal_score(block: Block, p: int) -> Lanes:
    """Planet p's score with no full attack. If it stays neutral, that is the ships which were wasted on it."""
    last = block.owner.shape[1] - 1
    score = _lead(load(block.owner, (p, last)), load(block.ships, (p, last)))
    score -= _lead(load(block.owner, (p, 0)), load(block.ships, (p, 0)))
    for t in range(last + 1):
        score += load(block.arrivals, (1, p, t)) - load(block.arrivals, (0, p, t))
    for t in range(block.busy_until[p]):
        score += _lead(load(block.owner, (p, t)), load(block.leaving, (p, t)))
    return score


@kernel
def score_cells(
    board: Board,
    block: Block,
    attack: Attack,
    scoring: Scoring,
    departures: tuple[int, int],
    wary: int,
    first: Plans,
    second: Plans,
    start: int,
    scores: Floats,
) -> None:
    """Score the cells from number `start` on into `scores`, for player 1.

    Player `wary`, unless that is 0, counts no planet as better than in the normal future.
    """
    lanes = width(block.owner)
    totals = np.empty(lanes)
    for done in range(0, len(scores), lanes):
        foresee(board, block, first, second, start + done)
        ships = pressure = to_floats(spread(0, block.owner))
        for p in range(len(board.growth)):
            untaken = load(block.owner, (p, block.owner.shape[1] - 1)) == NEUTRAL
            normal = _normal_score(block, p)
            ships += to_floats(where(untaken, normal, 0))
            if not any_lane(load(block.owner, (p, block.owner.shape[1] - 1)) != NEUTRAL):
                continue
            captured, taker = _capture(block, p)
            gather(board, block, attack, p, departures)
            worst = spread(0, block.owner)
            for case in range(3 if scoring.sniping and board.owner[p] == NEUTRAL else 1):
                earliest = captured + (case - 1) if case else spread(0, block.owner)
                store(attack.earliest, (0,), max(earliest, scoring.earliest_arrival))
                fight(board, block, attack, p)
                score = load(attack.score, (0,))
                worst = where(taker == 1, min(worst, score), max(worst, score)) if case else score
            if wary:
                worst = min(worst, normal) if wary == 1 else max(worst, normal)
            ships += to_floats(where(taker == NEUTRAL, 0, worst))
            for side in range(2):
                if block.has_surplus[side, p]:
                    for t in range(block.owner.shape[1]):
                        if scoring.pressure[side, p, t]:
                            pressure += to_floats(load(block.surplus, (side, p, t))) * scoring.pressure[side, p, t]
        store(totals, (0,), ships + pressure * scoring.pressure_unit)
        for lane in range(min(lanes, len(scores) - done)):
            scores[done + lane] = totals[lane]


@lean_kernel
def first_losses(
    board: Board, block: Block, attack: Attack, departures: tuple[int, int], side: int, turns: Ints
) -> None:
    """For each lane, the first turn on which a full attack takes a planet that `side` would have held."""
    lost = spread(block.owner.shape[1], block.owner)
    for p in range(len(board.growth)):
        if block.has_surplus[side, p] or board.owner[p] == side + 1:
            gather(board, block, attack, p, departures)
            store(attack.earliest, (0,), _capture(block, p)[0])
            fight(board, block, attack, p)
            for t in range(block.owner.shape[1]):
                falls = (load(block.owner, (p, t)) == side + 1) & (load(attack.owner, (t,)) == 2 - side)
                lost = where(falls, min(lost, t), lost)
    store(attack.score, (0,), lost)
    for lane in range(len(turns)):
        turns[lane] = attack.score[lane]
