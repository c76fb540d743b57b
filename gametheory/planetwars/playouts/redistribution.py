"""Move the ships that no step needs between the side's own planets."""

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import load_wide, store
from gametheory.planetwars.evaluation.plans import add_order
from gametheory.planetwars.playouts.features import ROUTE, ROUTE_SIZE, SOURCE_ROW, TARGET_ROW, Route, Transfer
from gametheory.planetwars.playouts.menus import (
    DECLINE,
    TRANSFER_FROM,
    TRANSFER_TO,
    Mover,
    Scratch,
    describe,
    note,
    open_menu,
    pick,
    rate,
    risks,
)
from gametheory.planetwars.playouts.network import feed_sparse, squashed
from gametheory.planetwars.playouts.observation import Neighbourhood
from gametheory.planetwars.playouts.safety import (
    CURRENT,
    TRIAL,
    Leads,
    Safety,
    accept_trial,
    assess,
    exposure,
    put_on_trial,
)
from gametheory.planetwars.playouts.timeline import FAR, LAST, WINDOW, Start, Timeline
from gametheory.planetwars.rules.arrays import Ints

_MOST_ROUTES = 8  # from each planet, to the nearest friends
_FEW_SHIPS = 10  # so few leave a safe planet without a trial


@nonallocating_kernel
def redistribute(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    leads: Leads,
    around: Neighbourhood,
    scratch: Scratch,
    safety: Safety,
    orders: Ints,
    count: int,
) -> int:
    """Draw a route for each planet's spare ships, and how many take it. Return the new count of orders."""
    side, planets = mover.side, len(start.nearest)
    shared = load_wide(scratch.overview_units, (ROUTE,))
    for p in range(planets):
        if timeline.likely_owner[LAST, p] == side + 1:
            store(scratch.planet_units, (p,), feed_sparse(shared, mover.weights, ROUTE, TARGET_ROW, mover.planets[p]))
    for source in range(planets):
        ships = int(np.int64(timeline.spare[side, source, FAR]))
        if ships <= 0:
            continue
        target = _choose_route(start, timeline, mover, leads, around, scratch, source, ships)
        if target == source:
            continue
        if ships > min(_FEW_SHIPS, leads.least[CURRENT, source]):
            ships, safety = _choose_size(start, timeline, mover, leads, around, scratch, safety, source, target, ships)
        count = add_order(orders, count, source, target, ships, 0)
    return count


@helper
def _choose_route(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    leads: Leads,
    around: Neighbourhood,
    scratch: Scratch,
    source: int,
    ships: int,
) -> int:
    """Where the spare ships go, which is the source itself if they stay."""
    side, menu, size = mover.side, scratch.menu, open_menu(scratch.menu, mover, ROUTE, source)
    nothing = load_wide(scratch.overview_units, (ROUTE,)) * 0
    from_here = feed_sparse(nothing, mover.weights, ROUTE, SOURCE_ROW, mover.planets[source])
    for k in range(start.nearest.shape[1]):
        p = start.nearest[source, k]
        trip = start.distance[source, p]
        if trip >= WINDOW or size > _MOST_ROUTES:
            break
        if timeline.likely_owner[trip, p] != side + 1 or timeline.likely_owner[LAST, p] != side + 1:
            continue
        nearer = around.nearest[1 - side, source] - around.nearest[1 - side, p]
        details = Route(
            trip=squashed(trip, 6),
            nearer_the_enemy=squashed(nearer, 3),
            detour=squashed(trip - nearer, 3),
            ships=squashed(ships, 20),
            source_lead=squashed(leads.least[CURRENT, source], 12),
            destination_lead=squashed(leads.least[CURRENT, p], 12),
            destination_is_target=squashed(min(scratch.landing[p], 1), 1),
        )
        bias = mover.bias[TRANSFER_TO, p] + mover.bias[TRANSFER_FROM, source]
        describe(menu[size], ROUTE, p, source, 0)
        rate(menu[size], mover, from_here + load_wide(scratch.planet_units, (p,)), details, bias)
        size += 1
    chosen = pick(menu, size)
    note(scratch.journal, menu, size, chosen, mover, False)
    return source if chosen == DECLINE else menu[chosen]["target"]


@helper
def _choose_size(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    leads: Leads,
    around: Neighbourhood,
    scratch: Scratch,
    safety: Safety,
    source: int,
    target: int,
    spare: int,
) -> tuple[int, Safety]:
    """Send all the spare ships, those whose leaving exposes nothing, or none. Return how many, and the safety after."""
    side, weights, trip = mover.side, mover.weights, start.distance[source, target]
    units = load_wide(scratch.overview_units, (ROUTE_SIZE,))
    units = feed_sparse(units, weights, ROUTE_SIZE, TARGET_ROW, mover.planets[target])
    units = feed_sparse(units, weights, ROUTE_SIZE, SOURCE_ROW, mover.planets[source])
    size, ships, after = open_menu(scratch.sizes, mover, ROUTE_SIZE, source), spare, safety
    while True:
        put_on_trial(start, leads, source, target, trip, ships, ships, 0)
        after, exposed = assess(start, timeline, side, leads, TRIAL, around.value), exposure(start, leads)
        details = Transfer(
            trip=squashed(trip, 6),
            ships=squashed(ships, 30),
            share_sent=squashed(ships / spare, 1),
            destination_lead=squashed(leads.least[CURRENT, target], 12),
        )
        describe(scratch.sizes[size], ROUTE_SIZE, target, source, size)
        bias = mover.bias[TRANSFER_TO, target] + mover.bias[TRANSFER_FROM, source]
        rate(scratch.sizes[size], mover, units, risks(safety, after, exposed, leads, source)[:] + details[:], bias)
        size += 1
        if ships < spare or not 0 < exposed < spare:
            break
        ships -= exposed
    chosen = pick(scratch.sizes, size)
    note(scratch.journal, scratch.sizes, size, chosen, mover, False)
    if chosen == DECLINE:
        return 0, safety
    if chosen < size - 1:  # the trial in hand is of the smaller amount
        ships = spare
        put_on_trial(start, leads, source, target, trip, ships, ships, 0)
        after = assess(start, timeline, side, leads, TRIAL, around.value)
    accept_trial(leads)
    return ships, after
