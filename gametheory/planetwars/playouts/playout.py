"""Play a position on, with the fast policy on both sides: it takes targets, and then moves the ships that are left."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import any_lane, load, store, total, where
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans
from gametheory.planetwars.playouts.captures import MOST_TRIALS, capture, claim
from gametheory.planetwars.playouts.features import NETWORKS
from gametheory.planetwars.playouts.menus import NO_BIAS, Mover, Scratch, blank_scratch
from gametheory.planetwars.playouts.network import Weights, begin, judge
from gametheory.planetwars.playouts.observation import (
    TALLY,
    Observation,
    Tallies,
    blank_observation,
    in_flight,
    is_decided,
    observe,
)
from gametheory.planetwars.playouts.redistribution import redistribute
from gametheory.planetwars.playouts.timeline import (
    FAR,
    LANES,
    WINDOW,
    Start,
    Timeline,
    blank_timeline,
    play_turn,
    project,
    reset,
)
from gametheory.planetwars.rules.arrays import Bools, Float32s, Floats, Ints

_MOST_ORDERS = (MOST_TRIALS * WINDOW + 2) * LANES
_NETWORKS = len(NETWORKS)

_WIPED_OUT = -1  # in place of a number of ships, since a player with none lives on while it has a planet


class Policy(NamedTuple):
    """The networks' weights, how their choices are drawn, and a bias that holds until turn `bias_turns`."""

    weights: Weights
    temperature: float = 0.0
    seed: int = 0
    bias: Float32s = NO_BIAS
    bias_turns: int = 0
    has_opening: bool = False
    opening: Ints = np.zeros((0, 4), np.int64)  # orders that replace the first turn's
    bias_from: int = 0


class Workspace(NamedTuple):
    """All the memory that a playout uses, so that it allocates none."""

    timeline: Timeline
    seen: Observation
    scratch: Scratch
    orders: Ints  # by [side, order, column]
    counts: Ints  # of orders, by [side]
    no_bias: Float32s  # a global array would be read-only in a kernel, which is another type
    value: Weights
    judged: Bools  # by [turn]: whether the value network looks. It always does where a playout stops.
    odds: Floats  # by [turn], as `judge` gives them
    tallies: Tallies  # by [turn, side]


def blank_workspace(value: Weights, turns: int = 0, journal: int = 0) -> Workspace:
    """A workspace for playouts of up to `turns` turns.

    With room for a `journal` of that many options, every turn is judged and its inputs are kept. Otherwise every
    second turn is judged in the last two thirds, since their mean is steadier than the last one's.
    """
    turn = np.arange(turns + 1)
    return Workspace(
        blank_timeline(turns),
        blank_observation(turns + 1 if journal else 1),
        blank_scratch(journal),
        orders=np.zeros((2, _MOST_ORDERS, 4), np.int64),
        counts=np.zeros(2, np.int64),
        no_bias=NO_BIAS,
        value=value,
        judged=(journal > 0) | ((3 * turn >= turns) & (turn % 2 == turns % 2)),
        odds=np.zeros(turns + 1),
        tallies=np.zeros((turns + 1, 2), TALLY),
    )


@nonallocating_kernel
def play_out(start: Start, work: Workspace, first: Policy, second: Policy) -> int:
    """Play until the tallies are full, the game ends or it is decided. Return the number of turns played."""
    timeline, last = work.timeline, min(start.turns_left, len(work.tallies) - 1)
    now = int(np.int64(0))  # not a literal, or the kernels would be compiled for it too
    reset(start, timeline)
    while True:
        if now > 0 or last == 0 or not (first.has_opening and second.has_opening):
            look(start, work, now)
            stops = now == last or (now > 0 and is_decided(work.tallies[now, 0], work.tallies[now, 1]))
            if stops or work.judged[now]:
                work.odds[now] = odds_now(start, work, now)
            if stops:
                return now
        for side in range(2):
            policy = first if side == 0 else second
            if now > 0 or not policy.has_opening:
                think(start, work, now, side, policy)
        for side in range(2):
            policy, orders, count = first if side == 0 else second, work.orders[side], work.counts[side]
            if now == 0 and policy.has_opening:
                orders, count = policy.opening, len(policy.opening)
            launch(start, timeline, now, side, orders, count)
        play_turn(start, timeline, now, 0, 0)
        now += 1


@helper
def look(start: Start, work: Workspace, now: int) -> None:
    project(start, work.timeline, now)
    observe(start, work.timeline, now, work.seen, work.tallies[now])


@helper
def odds_now(start: Start, work: Workspace, now: int) -> float:
    """The value network's verdict on what was last looked at."""
    slot = now % len(work.seen.planets)
    return judge(
        work.value, work.seen.overviews[slot], work.seen.planets[slot], len(start.nearest), work.scratch.planet_units
    )


@helper
def think(start: Start, work: Workspace, now: int, side: int, policy: Policy) -> None:
    """Write the side's orders, for now and later, on a position that was just looked at."""
    seen, scratch, slot, orders = work.seen, work.scratch, now % len(work.seen.planets), work.orders[side]
    bias = policy.bias if policy.bias_from <= now < policy.bias_turns else work.no_bias
    mover = Mover(
        side,
        now,
        policy.weights,
        bias,
        policy.temperature,
        policy.seed,
        seen.overviews[slot, side],
        seen.planets[slot, side],
    )
    for network in range(_NETWORKS):
        store(scratch.overview_units, (network,), begin(mover.weights, network, mover.overview))
    leads = seen.leads[side]
    count, safety = capture(start, work.timeline, mover, seen.targets[side], leads, seen.around, scratch, orders)
    work.counts[side] = redistribute(start, work.timeline, mover, leads, seen.around, scratch, safety, orders, count)


@helper
def launch(start: Start, timeline: Timeline, now: int, side: int, orders: Ints, count: int) -> None:
    """Carry out those of the first `count` orders that have no delay."""
    for k in range(count):
        if orders[k, DELAY] == 0:
            send(start, timeline, now, side, orders[k, FROM], orders[k, TO], orders[k, COUNT])


@helper
def send(start: Start, timeline: Timeline, now: int, side: int, source: int, target: int, ships: int) -> None:
    timeline.ships[0, source] -= ships
    timeline.arrivals[side, now + start.distance[source, target], target] += ships


def first_orders(start: Start, work: Workspace, side: int, policy: Policy) -> Ints:
    """What `policy` would order at the start, for now and later. The workspace's next use overwrites them."""
    _think_first(start, work, side, policy)
    return work.orders[side, : work.counts[side]]


@nonallocating_kernel
def _think_first(start: Start, work: Workspace, side: int, policy: Policy) -> None:
    now = int(np.int64(0))
    reset(start, work.timeline)
    look(start, work, now)
    think(start, work, now, side, policy)


class Cells(NamedTuple):
    """Playouts to be made, by [playout], and what comes of them."""

    moves: Ints  # by [playout, side]: the row and the column
    seeds: Ints
    odds: Floats  # the value network's mean over the judged turns: infinite if a player won, and 0 after a draw


@nonallocating_kernel
def play_cells(start: Start, work: Workspace, plans: tuple[Plans, Plans], policy: Policy, cells: Cells) -> None:
    """Play both moves of each cell in full, future orders included, with the fast policy doing the rest."""
    for k in range(len(cells.odds)):
        row, col = plans[0].spans[cells.moves[k, 0]], plans[1].spans[cells.moves[k, 1]]
        moves = plans[0].orders[row[BEGIN] : row[END]], plans[1].orders[col[BEGIN] : col[END]]
        seeded = Policy(policy.weights, policy.temperature, cells.seeds[k], policy.bias, 0, False, policy.opening, 0)
        cells.odds[k] = _play_cell(start, work, moves, seeded)


@helper
def _play_cell(start: Start, work: Workspace, moves: tuple[Ints, Ints], policy: Policy) -> float:
    """Play until the game ends, or until the tallies are full."""
    timeline, odds, looks = work.timeline, 0.0, 0
    reset(start, timeline)
    for now in range(len(work.tallies)):
        first, second = _ships(timeline, now, 0), _ships(timeline, now, 1)
        if now >= start.turns_left or min(first, second) == _WIPED_OUT:
            return 0.0 if first == second else (first - second) * np.inf
        if now > 0:
            look(start, work, now)
            if work.judged[now]:
                odds, looks = odds + odds_now(start, work, now), looks + 1
        for side in range(2):
            work.counts[side] = 0  # the first turn is the moves' alone
            if 0 < now < len(work.tallies) - 1:
                _keep_back(timeline, now, side, moves[side])
                think(start, work, now, side, policy)
        for side in range(2):
            launch(start, timeline, now, side, work.orders[side], work.counts[side])
            _send_what_is_due(start, timeline, now, side, moves[side])
        play_turn(start, timeline, now, 0, 0)
    return odds / looks


@helper
def _ships(timeline: Timeline, now: int, side: int) -> int:
    """All of the side's ships, or _WIPED_OUT."""
    held = load(timeline.owner, (0,)) == side + 1
    ships = total(where(held, load(timeline.ships, (0,)), 0) + in_flight(timeline, now, side))
    return ships if ships > 0 or any_lane(held) else _WIPED_OUT


@helper
def _keep_back(timeline: Timeline, now: int, side: int, orders: Ints) -> None:
    """Keep the policy from spending the ships that the move has yet to send."""
    spare = timeline.spare[side]
    for k in range(len(orders)):
        source, delay = orders[k, FROM], orders[k, DELAY] - now
        if 0 <= delay < WINDOW and spare[source, FAR + delay] > 0:
            claim(spare, source, min(orders[k, COUNT], spare[source, FAR + delay]), delay)


@helper
def _send_what_is_due(start: Start, timeline: Timeline, now: int, side: int, orders: Ints) -> None:
    """An order sends what it can: fewer ships if too few are left, and none from a planet that was lost."""
    for k in range(len(orders)):
        source = orders[k, FROM]
        if orders[k, DELAY] == now and timeline.owner[0, source] == side + 1:
            send(start, timeline, now, side, source, orders[k, TO], min(orders[k, COUNT], timeline.ships[0, source]))
