"""Play cells of a matrix out: both moves in full, future orders included, with the fast policy doing the rest."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import any_lane, load, total, where
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans
from gametheory.planetwars.playouts.captures import claim
from gametheory.planetwars.playouts.observation import in_flight
from gametheory.planetwars.playouts.playout import Policy, Workspace, launch, look, odds_now, send, think
from gametheory.planetwars.playouts.timeline import FAR, WINDOW, Start, Timeline, play_turn, reset
from gametheory.planetwars.rules.arrays import Floats, Ints

_WIPED_OUT = -1  # in place of a number of ships, since a player with none lives on while it has a planet


class Cells(NamedTuple):
    """Playouts to be made, by [playout], and what comes of them."""

    moves: Ints  # by [playout, side]: the row and the column
    seeds: Ints
    odds: Floats  # the value network's mean over the judged turns: infinite if a player won, and 0 after a draw


@nonallocating_kernel
def play_cells(start: Start, work: Workspace, plans: tuple[Plans, Plans], policy: Policy, cells: Cells) -> None:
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
