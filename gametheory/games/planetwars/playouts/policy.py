"""The fast policy: take the chances that its networks like, then move what is left toward the front."""

from typing import NamedTuple

import numpy as np

from gametheory.games.planetwars.plans import COUNT, DELAY, FROM, TO
from gametheory.games.planetwars.playouts.balance import (
    STANDING,
    TRIAL,
    Balance,
    Safety,
    accept_step,
    blank_balance,
    exposure,
    safety,
    try_step,
    weigh,
)
from gametheory.games.planetwars.playouts.chances import Chances, Outlines, blank_chances, find_chances, outline
from gametheory.games.planetwars.playouts.network import (
    ATTACK,
    DEFEND,
    EXPAND,
    RALLY,
    UNITS,
    Weights,
    feed,
    output,
    scaled,
)
from gametheory.games.planetwars.playouts.world import LANES, PLENTY, WINDOW, Start, World, signed
from gametheory.games.planetwars.rules import NEUTRAL, Ints
from gametheory.jit.kernel import helper, lean_kernel
from gametheory.jit.lanes import Lanes, load, store, total, where

# A lean nudges the policy, by [row, planet]. Its first two rows are for the SOONEST and the SAFEST chance.
OVERKILL, PULL, DARING = 2, 3, 4
LEAN_ROWS = 5

_MOST_TRIALS = 6
MOST_ORDERS = (_MOST_TRIALS * WINDOW + 2) * LANES
_TRICKLE = 10  # so few ships leave a safe planet without a trial
_MOOD_ROW, _PLACE_ROW, _PLANET_ROW, _RISK_ROW, _STEP_ROW = 1, 8, 13, 32, 38  # where groups of inputs start
_TURNS = np.arange(LANES, dtype=np.int16)
_RANK, _VERDICT, _AGAINST_REACH, _OF_THE_REST = range(4)  # the outputs for a chance
_HEIGHT, _, _LEAST_RISE, _SLACK = range(4)  # and for a planet of one's own


class Mind(NamedTuple):
    """Room for one side's thinking."""

    chances: Chances
    outlines: Outlines
    balance: Balance
    moods: Weights  # by [network]: its units, fed with what is true of the whole position
    units: Weights  # by [planet]
    ranks: Weights
    kinds: Ints
    step: Ints
    taken: Ints  # by [planet]: the landing turn of the step that was chosen, or 0
    noted: Ints  # its Safety before any step


def blank_mind() -> Mind:
    floats = (np.zeros(shape, np.float32) for shape in ((4, UNITS), (LANES, UNITS), LANES))
    ints = (np.zeros(shape, np.int64) for shape in (LANES, (LANES, 4), LANES, 5))
    return Mind(*blank_chances(), blank_balance(), *floats, *ints)


@lean_kernel
def decide(
    start: Start, world: World, now: int, side: int, weights: Weights, lean: Weights, mind: Mind, orders: Ints
) -> int:
    """Write the orders, for now and later, for a surveyed world, and return how many there are."""
    find_chances(start, world, now, side, mind.chances)
    outline(start, world, side, mind.outlines)
    weigh(world, side, mind.balance)
    standing = safety(start, world, side, mind.balance, STANDING, mind.outlines.appeal)
    _set_moods(start, world, now, side, weights, mind, standing)
    for k in range(len(standing)):
        mind.noted[k] = standing[k]
    _rank_chances(start, world, now, side, weights, lean, mind)
    count = 0
    for _ in range(_MOST_TRIALS):
        target = 0
        for p in range(len(start.nearest)):
            target = p if mind.ranks[p] > mind.ranks[target] else target
        if mind.ranks[target] <= 0:
            break
        mind.ranks[target] = 0
        count, standing = _consider(start, world, now, side, weights, lean, mind, target, standing, orders, count)
    return _rally(start, world, side, weights, lean, mind, standing, orders, count)


@helper
def _set_moods(start: Start, world: World, now: int, side: int, weights: Weights, mind: Mind, safe: Safety) -> None:
    growth, owner = load(start.growth, (0,)), load(world.holder, (WINDOW - 1,))
    growth_lead = total(signed(owner, growth, side + 1))
    lead = total(signed(owner, load(world.margin, (WINDOW - 1,)), side + 1))
    inputs = (
        scaled(growth_lead, 8),
        scaled(lead, 150),
        scaled(lead - WINDOW * growth_lead, 100),
        scaled(total(where(owner == side + 1, growth, 0)), 40),
        scaled(max(0, 50 - start.turns_left + now), 50),
        scaled(safe[1], 400),
        scaled(max(0, 200 - start.turns_left + now), 60),
    )
    for network in range(RALLY + 1):
        store(mind.moods, (network,), feed(load(weights, (network, 0)), weights, network, _MOOD_ROW, inputs))


@helper
def _network_for(world: World, side: int, p: int, landing: int) -> int:
    before = world.holder[landing - 1, p]
    return EXPAND if before == NEUTRAL else DEFEND if before == side + 1 else ATTACK


@helper
def _place(outlines: Outlines, p: int) -> tuple[float, ...]:
    return (
        scaled(outlines.to_enemy[p], 20),
        scaled(outlines.to_friend[p], 20),
        scaled(outlines.enemies[p], 250),
        scaled(outlines.friends[p], 250),
        scaled(outlines.bargains[p], 250),
    )


@helper
def _rank_chances(start: Start, world: World, now: int, side: int, weights: Weights, lean: Weights, mind: Mind) -> None:
    """Keep the better of each planet's two chances."""
    chances = mind.chances
    for p in range(len(start.nearest)):
        mind.ranks[p] = mind.taken[p] = 0
        for kind in range(2):
            t = chances.landing[kind, p]
            if t == 0:
                continue
            need, reach, network = chances.need[t, p], world.reach[side, t, p], _network_for(world, side, p, t)
            payback = 8 * chances.cost[t, p] // max(1, start.growth[p])  # in eighths of a turn
            inputs = (
                scaled(t, 20),
                scaled(start.growth[p], 5),
                scaled(chances.worth[t, p], 1200),
                scaled(chances.cost[t, p], 100),
                scaled(payback, 8 * 24),
                scaled(need, 100),
                scaled(64 * max(need, 0) // reach, 64),
                scaled(chances.wary[t, p], 8),
                scaled(chances.wary[t, p], 60),
                scaled(chances.bold[t, p], 8),
                scaled(chances.bold[t, p], 60),
                scaled(max(0, need + chances.hold[t, p] - reach), 10),
                scaled(world.reach[1 - side, t - 1, p], 40),
                scaled(world.arrivals[side, now + t, p], 10),
                scaled(int(world.owner[0, p] == NEUTRAL), 1),
                scaled(int(world.holder[WINDOW - 1, p] == side + 1), 1),
                scaled(t - mind.outlines.to_friend[p], 10),
                scaled(payback, 8 * 100),
                scaled(mind.outlines.to_enemy[p] - t, 5),
            )
            units = feed(load(mind.moods, (network,)), weights, network, _PLACE_ROW, _place(mind.outlines, p))
            units = feed(units, weights, network, _PLANET_ROW, inputs)
            rank = output(units, weights, network, _RANK) + lean[kind, p]
            if rank > mind.ranks[p]:
                mind.ranks[p], mind.kinds[p] = rank, kind
                store(mind.units, (p,), units)


@helper
def _consider(
    start: Start,
    world: World,
    now: int,
    side: int,
    weights: Weights,
    lean: Weights,
    mind: Mind,
    p: int,
    standing: Safety,
    orders: Ints,
    count: int,
) -> tuple[int, Safety]:
    """Plan a step for planet p, and carry it out if the network still likes it once it sees the risks."""
    chances, step, kind = mind.chances, mind.step, mind.kinds[p]
    t = chances.landing[kind, p]
    network, units = _network_for(world, side, p, t), load(mind.units, (p,))
    need, supply = chances.need[t, p], _draw(start, world, side, p, t, PLENTY, step)[1]
    ships = need + int(
        _share(output(units, weights, network, _AGAINST_REACH)) * max(0, world.reach[1 - side, t - 1, p])
    )
    ships += int(_share(output(units, weights, network, _OF_THE_REST) + lean[OVERKILL, p]) * max(0, supply - ships))
    size, ships = _draw(start, world, side, p, t, max(ships, 0), step)
    if ships < max(need, 1):
        return count, standing
    chief = at_once = 0
    for k in range(size):
        chief = k if step[k, COUNT] > step[chief, COUNT] else chief
        at_once += step[k, COUNT] * (step[k, DELAY] == 0)
    last_owner = world.holder[WINDOW - 1, p]
    growth = start.growth[p] * (1 if last_owner == NEUTRAL else 0 if last_owner == side + 1 else 2)
    sent = 0 if network == DEFEND else ships  # the likely future already counts a defence
    try_step(start, mind.balance, step[chief, FROM], p, t, (sent, sent - chances.cost[t, p], growth))
    after = safety(start, world, side, mind.balance, TRIAL, mind.outlines.appeal)
    inputs = (
        scaled(mind.balance.lowest[TRIAL, step[chief, FROM]], 20),
        scaled(64 * at_once // ships, 64),
        scaled(at_once, 1),
        scaled(size, 5),
        scaled(ships, 150),
        scaled(t - step[chief, DELAY], 20),
    )
    units = feed(units, weights, network, _RISK_ROW, _risks(standing, after, exposure(start, mind.balance)))
    if output(feed(units, weights, network, _STEP_ROW, inputs), weights, network, _VERDICT) + lean[kind, p] <= 0:
        return count, standing
    accept_step(mind.balance)
    mind.taken[p] = t
    count, left = _commit(world, side, p, step, size, orders, count), ships - need + (network != DEFEND)
    for later in range(t + 1, WINDOW if chances.hold[t, p] else 0):
        left += start.growth[p] + world.arrivals[side, now + later, p] - world.arrivals[1 - side, now + later, p]
        if left < 0:
            size, left = _draw(start, world, side, p, later, -left, step)[0], 0
            count = _commit(world, side, p, step, size, orders, count)
    return count, after


@helper
def _risks(standing: Safety, after: Safety, exposed: int) -> tuple[float, ...]:
    return (
        scaled(after[0] - standing[0], 40),
        scaled(after[1] - standing[1], 300),
        scaled(after[2] - standing[2], 600),
        scaled(after[3] - standing[3], 400),
        scaled(after[4] - standing[4], 600),
        scaled(exposed, 100),
    )


@helper
def _commit(world: World, side: int, p: int, step: Ints, size: int, orders: Ints, count: int) -> int:
    for k in range(size):
        _claim(world, side, step[k, FROM], step[k, COUNT], step[k, DELAY])
        count = _order(orders, count, step[k, FROM], p, step[k, COUNT], step[k, DELAY])
    return count


@helper
def _share(number: float) -> float:
    return min(max(number, 0.0), 1.0)


@helper
def _draw(start: Start, world: World, side: int, p: int, landing: int, ships: int, step: Ints) -> tuple[int, int]:
    """Find up to `ships` to land on that turn, from the nearest planets. Return how many orders, and ships."""
    size = found = 0
    for k in range(start.nearest.shape[1]):
        source = start.nearest[p, k]
        delay = landing - start.distance[p, source]
        if delay < 0 or found == ships:
            break
        sent = max(0, min(ships - found, world.spare[side, source, LANES + delay]))
        step[size, FROM], step[size, COUNT], step[size, DELAY] = source, sent, delay
        size, found = size + (sent > 0), found + sent
    return size, found


@helper
def _claim(world: World, side: int, source: int, ships: int, delay: int) -> None:
    spare, left = load(world.spare, (side, source, LANES)), world.spare[side, source, LANES + delay] - ships
    store(world.spare, (side, source, LANES), where(load(_TURNS, (0,)) < delay, min(spare, left), spare - ships))


@helper
def _order(orders: Ints, count: int, source: int, target: int, ships: int, delay: int) -> int:
    orders[count, FROM], orders[count, TO], orders[count, COUNT], orders[count, DELAY] = source, target, ships, delay
    return count + (ships > 0)


@helper
def _rally(
    start: Start,
    world: World,
    side: int,
    weights: Weights,
    lean: Weights,
    mind: Mind,
    standing: Safety,
    orders: Ints,
    count: int,
) -> int:
    """Give each friendly planet a height, and send spare ships up the steepest slope."""
    heights, friends, known = mind.ranks, mind.kinds, 0
    for p in range(len(start.nearest)):
        if world.holder[WINDOW - 1, p] == side + 1:
            units = _own_planet(start, world, side, weights, mind, p)
            store(mind.units, (p,), units)
            heights[p], friends[known] = output(units, weights, RALLY, _HEIGHT) + lean[PULL, p], p
            known += 1
    for k in range(known):
        source = friends[k]
        spare = world.spare[side, source, LANES]
        if spare <= 0:
            continue
        units, target, rise, run = load(mind.units, (source,)), source, 0.0, 1.0
        least, slack = output(units, weights, RALLY, _LEAST_RISE), 4 * output(units, weights, RALLY, _SLACK)
        for j in range(known):
            trip = start.distance[source, friends[j]]
            climb, length = heights[friends[j]] - heights[source] - least * trip / 16, max(0.5, trip + slack)
            if climb * run > rise * length and trip < WINDOW and world.holder[trip, friends[j]] == side + 1:
                target, rise, run = friends[j], climb, length
        if target == source:
            continue
        if spare > min(_TRICKLE, mind.balance.lowest[STANDING, source]):
            try_step(start, mind.balance, source, target, start.distance[source, target], (spare, spare, 0))
            after = safety(start, world, side, mind.balance, TRIAL, mind.outlines.appeal)
            exposed = exposure(start, mind.balance)
            units = feed(units, weights, RALLY, _RISK_ROW, _risks(standing, after, exposed))
            inputs = (
                scaled(start.distance[source, target], 12),
                scaled(int(64 * rise), 128),
                scaled(mind.balance.lowest[STANDING, target], 40),
                scaled(64 * exposed // spare, 64),
            )
            if (
                output(feed(units, weights, RALLY, _STEP_ROW, inputs), weights, RALLY, _VERDICT) + lean[DARING, source]
                > 0
            ):
                accept_step(mind.balance)
                standing = after
            else:
                spare -= exposed
        count = _order(orders, count, source, target, spare, 0)
    return count


@helper
def _own_planet(start: Start, world: World, side: int, weights: Weights, mind: Mind, p: int) -> Lanes:
    lowest, contact = mind.balance.lowest[STANDING, p], min(mind.outlines.to_enemy[p], WINDOW - 3)
    inputs = (
        scaled(mind.outlines.to_enemy[p], 8),
        scaled(mind.outlines.to_enemy[p], LANES),
        scaled(start.growth[p], 5),
        scaled(lowest, 10),
        scaled(lowest, 80),
        scaled(mind.balance.grip[STANDING, p], 96),
        scaled(mind.balance.lead[STANDING, contact + 2, p], 100),
        scaled(world.spare[side, p, LANES], 100),
        scaled(world.spare[side, p, LANES + contact], 200),
        scaled(world.reach[1 - side, contact + 2, p], 200),
        scaled(int(world.owner[0, p] != side + 1), 1),
        scaled(mind.taken[p], 1),
    )
    units = feed(load(mind.moods, (RALLY,)), weights, RALLY, _PLACE_ROW, _place(mind.outlines, p))
    return feed(units, weights, RALLY, _PLANET_ROW, inputs)
