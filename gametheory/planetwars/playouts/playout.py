"""Play a position on, with the fast policy on both sides: it takes targets, and then moves the ships that are left."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import aligned_zeros, any_lane, load, store
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans
from gametheory.planetwars.playouts.captures import MOST_TRIALS, capture, claim
from gametheory.planetwars.playouts.features import NETWORKS, UNITS
from gametheory.planetwars.playouts.menus import NO_BIAS, Mover, Scratch, blank_scratch
from gametheory.planetwars.playouts.network import Weights, begin, judge
from gametheory.planetwars.playouts.observation import (
    TALLY,
    Observation,
    Tallies,
    blank_observation,
    is_decided,
    material,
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

TO_THE_END = 30  # with no more turns left than this, no lead is taken to decide the game
_WIPED_OUT = -1  # in place of a number of ships, since a player with none lives on while it has a planet


class Policy(NamedTuple):
    """The networks' weights, how their choices are drawn, and a bias that holds until turn `bias_turns`."""

    weights: Weights
    temperature: float = 0.0
    seed: int = 0
    bias: Float32s = NO_BIAS
    bias_turns: int = 0
    has_opening: bool = False
    opening: Ints = np.zeros((0, 4), np.int64)  # a move that replaces the first turn's, future orders included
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
    hidden: Float32s  # the value network's units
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
        hidden=aligned_zeros((LANES + 1, UNITS), np.float32),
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
            stops = now >= last or (now > 0 and _is_as_good_as_over(start, work, now))
            if stops or work.judged[now]:
                work.odds[now] = odds_now(start, work, now)
            if stops:
                return now
        for side in range(2):
            policy, work.counts[side] = first if side == 0 else second, 0
            if now > 0 or not policy.has_opening:
                _keep_back(timeline, now, side, policy.opening)
                think(start, work, now, side, policy)
        for side in range(2):
            _send_what_is_due(start, timeline, now, side, work.orders[side, : work.counts[side]], 0)
            _send_what_is_due(start, timeline, now, side, (first if side == 0 else second).opening, now)
        play_turn(start, timeline, now, 0, 0)
        now += 1


@helper
def _is_as_good_as_over(start: Start, work: Workspace, now: int) -> bool:
    if min(_ships(work, now, 0), _ships(work, now, 1)) == _WIPED_OUT:
        return True
    return start.turns_left - now > TO_THE_END and is_decided(work.tallies[now, 0], work.tallies[now, 1])


@helper
def look(start: Start, work: Workspace, now: int) -> None:
    project(start, work.timeline, now)
    observe(start, work.timeline, now, work.seen, work.tallies[now])


@helper
def odds_now(start: Start, work: Workspace, now: int) -> float:
    """The value network's verdict on what was last looked at."""
    slot = now % len(work.seen.planets)
    return judge(work.value, work.seen.overviews[slot], work.seen.planets[slot], len(start.nearest), work.hidden)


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
    """Playouts to be made, by [playout], and what comes of them. Each figure is a mean over the judged turns."""

    moves: Ints  # by [playout, side]: the row and the column
    seeds: Ints
    odds: Floats  # by the value network: infinite if a player won, and 0 after a draw
    material: Floats


class Sequel(NamedTuple):
    """How both sides play on after a cell's moves."""

    policy: Policy
    opponents: Weights  # by [opponent]: the policies that take turns to play for player 2
    replies: int  # player 2 takes the best of this many draws, each judged by a playout in the workspace `glance`
    glance: Workspace


@nonallocating_kernel
def play_cells(start: Start, work: Workspace, plans: tuple[Plans, Plans], sequel: Sequel, cells: Cells) -> None:
    for k in range(len(cells.odds)):
        seed, opponent = cells.seeds[k], sequel.opponents[cells.seeds[k] % len(sequel.opponents)]
        first = _opening_with(plans[0], cells.moves[k, 0], sequel.policy, sequel.policy.weights, seed)
        second, least = _opening_with(plans[1], cells.moves[k, 1], sequel.policy, opponent, seed), np.inf
        for draw in range(sequel.replies if sequel.replies > 1 else 0):
            reply = _opening_with(plans[1], cells.moves[k, 1], sequel.policy, opponent, seed + (draw << 32))
            odds = sequel.glance.odds[play_out(start, sequel.glance, first, reply)]
            if odds < least:
                second, least = reply, odds
        cells.odds[k], cells.material[k] = _verdict(start, work, play_out(start, work, first, second))


@helper
def _opening_with(plans: Plans, move: int, policy: Policy, weights: Weights, seed: int) -> Policy:
    orders = plans.orders[plans.spans[move, BEGIN] : plans.spans[move, END]]
    return Policy(weights, policy.temperature, seed, policy.bias, policy.bias_turns, True, orders, policy.bias_from)


@helper
def _verdict(start: Start, work: Workspace, last: int) -> tuple[float, float]:
    """The odds and the material of a playout. One that stopped early keeps those of its `last` turn."""
    odds = ahead = looks = 0.0
    for judged in range(len(work.judged)):
        if work.judged[judged]:
            turn = min(judged, last)
            odds, looks = odds + work.odds[turn], looks + 1
            ahead += float(material(work.tallies[turn, 0], work.tallies[turn, 1], start.turns_left - turn))
    first, second = _ships(work, last, 0), _ships(work, last, 1)
    if last >= start.turns_left or min(first, second) == _WIPED_OUT:
        odds = 0.0 if first == second else (first - second) * np.inf
    return odds / looks, ahead / looks


@helper
def _ships(work: Workspace, now: int, side: int) -> int:
    """All of the side's ships on the turn that was last looked at, or _WIPED_OUT."""
    ships = work.tallies[now, side]["ships"]
    return ships if ships > 0 or any_lane(load(work.timeline.owner, (0,)) == side + 1) else _WIPED_OUT


@helper
def _keep_back(timeline: Timeline, now: int, side: int, orders: Ints) -> None:
    """Keep the policy from spending the ships that the move has yet to send."""
    spare = timeline.spare[side]
    for k in range(len(orders)):
        source, delay = orders[k, FROM], orders[k, DELAY] - now
        if 0 <= delay < WINDOW and spare[source, FAR + delay] > 0:
            claim(spare, source, min(orders[k, COUNT], spare[source, FAR + delay]), delay)


@helper
def _send_what_is_due(start: Start, timeline: Timeline, now: int, side: int, orders: Ints, delay: int) -> None:
    """An order sends what it can: fewer ships if too few are left, and none from a planet that was lost."""
    for k in range(len(orders)):
        source, target = orders[k, FROM], orders[k, TO]
        if orders[k, DELAY] == delay and timeline.owner[0, source] == side + 1:
            ships = min(orders[k, COUNT], timeline.ships[0, source])
            timeline.ships[0, source] -= ships
            timeline.arrivals[side, now + start.distance[source, target], target] += ships
