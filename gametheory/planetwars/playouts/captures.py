"""Choose planets to take or save, and how many ships to send to each."""

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import load, load_wide, store, where
from gametheory.planetwars.evaluation.plans import COUNT, DELAY, FROM, TO, add_order
from gametheory.planetwars.playouts.features import (
    ATTACK,
    DEFEND,
    EXPAND,
    EXPAND_SIZE,
    SOURCE_ROW,
    TARGET_ROW,
    Target,
    TrialStep,
)
from gametheory.planetwars.playouts.menus import (
    DECLINE,
    SEND_MORE,
    Mover,
    Scratch,
    describe,
    note,
    open_menu,
    pick,
    rate,
    risks,
    withdraw,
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
from gametheory.planetwars.playouts.targets import Targets
from gametheory.planetwars.playouts.timeline import FAR, LANES, LAST, UNLIMITED, WINDOW, Start, Timeline
from gametheory.planetwars.rules.arrays import Int16s, Ints
from gametheory.planetwars.rules.battles import NEUTRAL

MOST_TRIALS = 6
_TURNS = np.arange(LANES, dtype=np.int16)


@nonallocating_kernel
def capture(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    targets: Targets,
    leads: Leads,
    around: Neighbourhood,
    scratch: Scratch,
    orders: Ints,
) -> tuple[int, Safety]:
    """Draw targets until the draw is to stop, and write their orders. Return the count, and the safety after."""
    menu, side, count = scratch.menu, mover.side, 0
    size = _offer_targets(start, timeline, mover, targets, around, scratch)
    safety = assess(start, timeline, side, leads, CURRENT, around.value)
    for _ in range(MOST_TRIALS):
        chosen = pick(menu, size)
        if chosen == DECLINE:
            note(scratch.journal, menu, size, chosen, mover, False)
            break
        option = menu[chosen]
        ships = _choose_size(start, timeline, mover, targets, leads, around, scratch, option, safety, count)
        note(scratch.journal, menu, size, chosen, mover, ships == 0)
        withdraw(option)
        if ships == 0:
            continue
        p, t = option["target"], targets.landing[option["variant"], option["target"]]
        sources, _ = _gather(start, timeline.spare[side], p, t, ships, scratch.step)
        safety = _try_step(start, timeline, side, targets, leads, around, option, scratch.step, sources, ships)
        accept_trial(leads)
        count = _commit(timeline.spare[side], scratch.step, sources, orders, count)
        count = _hold(start, timeline, mover, targets, option, ships, scratch.step, orders, count)
        scratch.landing[p] = t
        for k in range(1, size):
            if menu[k]["target"] == p or not _can_afford(start, timeline.spare[side], targets, menu[k], scratch.step):
                withdraw(menu[k])
    return count, safety


@helper
def _offer_targets(
    start: Start, timeline: Timeline, mover: Mover, targets: Targets, around: Neighbourhood, scratch: Scratch
) -> int:
    """Put each planet's two timings on the menu, and return its size."""
    side, size = mover.side, open_menu(scratch.menu, mover, EXPAND, 0)
    for p in range(len(start.nearest)):
        scratch.landing[p] = 0
        for timing in range(2):
            t = targets.landing[timing, p]
            option = scratch.menu[size]
            describe(option, _network_for(timeline.likely_owner[t - 1, p], side), p, p, timing)
            if t == 0 or not _can_afford(start, timeline.spare[side], targets, option, scratch.step):
                continue
            need, reach = targets.need[t, p], timeline.reach[side, t, p]
            details = Target(
                landing=squashed(t, 10),
                worth=squashed(targets.worth[t, p], 400),
                cost=squashed(targets.cost[t, p], 40),
                payback=squashed(targets.cost[t, p] / max(1, start.growth[p]), 12),
                need=squashed(need, 40),
                share_of_reach=squashed(max(need, 0) / reach, 1),
                cautious_lead_fine=squashed(targets.cautious_lead[t, p], 3),
                cautious_lead=squashed(targets.cautious_lead[t, p], 40),
                bold_lead_fine=squashed(targets.bold_lead[t, p], 3),
                bold_lead=squashed(targets.bold_lead[t, p], 40),
                short_of_holding=squashed(max(0, need + targets.need_later[t, p] - reach), 5),
                enemy_reach=squashed(timeline.reach[1 - side, t - 1, p], 20),
                own_arrivals=squashed(timeline.arrivals[side, mover.now + t, p], 5),
                wait=squashed(t - around.nearest[side, p], 4),
                head_start=squashed(around.nearest[1 - side, p] - t, 3),
                is_safest=squashed(timing, 1),
            )
            network = option["network"]
            units = feed_sparse(
                load_wide(scratch.overview_units, (network,)), mover.weights, network, TARGET_ROW, mover.planets[p]
            )
            rate(option, mover, units, details, mover.bias[timing, p])
            size += 1
    return size


@helper
def _can_afford(start: Start, spare: Int16s, targets: Targets, target: np.void, step: Ints) -> bool:
    p = target["target"]
    t = targets.landing[target["variant"], p]
    need = max(targets.need[t, p], 1)
    return _gather(start, spare, p, t, need, step)[1] == need


@helper
def _network_for(owner: int, side: int) -> int:
    if owner == NEUTRAL:
        return EXPAND
    return DEFEND if owner == side + 1 else ATTACK


@helper
def _choose_size(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    targets: Targets,
    leads: Leads,
    around: Neighbourhood,
    scratch: Scratch,
    target: np.void,
    safety: Safety,
    earlier: int,
) -> int:
    """How many ships to send to a target, having seen what each amount would risk. It may be none."""
    side, weights, step, spare = mover.side, mover.weights, scratch.step, timeline.spare[mover.side]
    p, timing, network = target["target"], target["variant"], EXPAND_SIZE + target["network"]
    t = targets.landing[timing, p]
    need = int(np.int64(targets.need[t, p]))
    _, supply = _gather(start, spare, p, t, UNLIMITED, step)
    threat = timeline.reach[1 - side, t - 1, p]
    if target["network"] == EXPAND:  # a neutral is sniped on the turn after
        threat = timeline.reach[1 - side, t + 1, p] - start.growth[p]
    cover = min(need + max(0, threat), supply)
    # The least that can do, enough whatever the enemy sends, and all that can come.
    amounts, size = (need, cover, supply), open_menu(scratch.sizes, mover, network, p)
    shared = feed_sparse(load_wide(scratch.overview_units, (network,)), weights, network, TARGET_ROW, mover.planets[p])
    for variant in range(len(amounts)):
        ships = amounts[variant]
        if ships <= 0 or (variant > 0 and ships == amounts[variant - 1]):
            continue
        sources, _ = _gather(start, spare, p, t, ships, step)
        after = _try_step(start, timeline, side, targets, leads, around, target, step, sources, ships)
        main, leaving_now = _main_order(step, sources)
        source = step[main, FROM]
        details = TrialStep(
            ships=squashed(ships, 60),
            beyond_the_need=squashed(ships - need, 20),
            beyond_the_cover=squashed(ships - need - max(0, threat), 5),
            share_of_supply=squashed(ships / supply, 1),
            share_leaving_now=squashed(leaving_now / ships, 1),
            any_leaving_now=squashed(min(leaving_now, 1), 1),
            sources=squashed(sources - 1, 2),
            main_trip=squashed(t - step[main, DELAY], 8),
            landing=squashed(t, 10),
            worth=squashed(targets.worth[t, p], 400),
            payback=squashed(targets.cost[t, p] / max(1, start.growth[p]), 12),
            cautious_lead=squashed(targets.cautious_lead[t, p], 12),
            bold_lead=squashed(targets.bold_lead[t, p], 12),
            earlier_orders=squashed(earlier, 2),
        )
        bias = mover.bias[timing, p] + (mover.bias[SEND_MORE, p] if ships == supply else 0)
        units = feed_sparse(shared, weights, network, SOURCE_ROW, mover.planets[source])
        describe(scratch.sizes[size], network, p, source, variant)
        rate(
            scratch.sizes[size],
            mover,
            units,
            risks(safety, after, exposure(start, leads), leads, source)[:] + details[:],
            bias,
        )
        size += 1
    chosen = pick(scratch.sizes, size)
    note(scratch.journal, scratch.sizes, size, chosen, mover, False)
    return 0 if chosen == DECLINE else amounts[scratch.sizes[chosen]["variant"]]


@helper
def _try_step(
    start: Start,
    timeline: Timeline,
    side: int,
    targets: Targets,
    leads: Leads,
    around: Neighbourhood,
    target: np.void,
    step: Ints,
    sources: int,
    ships: int,
) -> Safety:
    """Put a step on trial, as if all its ships came from the main source."""
    p = target["target"]
    t, main = targets.landing[target["variant"], p], _main_order(step, sources)[0]
    sent = 0 if target["network"] == DEFEND else ships  # the likely future already counts a defence
    growth_won = _growth_won(timeline.likely_owner[LAST, p], side, start.growth[p])
    put_on_trial(start, leads, step[main, FROM], p, t, sent, sent - targets.cost[t, p], growth_won)
    return assess(start, timeline, side, leads, TRIAL, around.value)


@helper
def _hold(
    start: Start,
    timeline: Timeline,
    mover: Mover,
    targets: Targets,
    target: np.void,
    ships: int,
    step: Ints,
    orders: Ints,
    count: int,
) -> int:
    """Add the orders that keep a target against the fleets that land after the step, and return the new count."""
    side, p = mover.side, target["target"]
    t = targets.landing[target["variant"], p]
    if targets.need_later[t, p] == 0:
        return count
    garrison = ships - targets.need[t, p] + (target["network"] != DEFEND)  # a capture's need leaves one ship over
    for later in range(t + 1, WINDOW):
        turn = mover.now + later
        garrison += start.growth[p] + timeline.arrivals[side, turn, p] - timeline.arrivals[1 - side, turn, p]
        if garrison < 0:
            sources, _ = _gather(start, timeline.spare[side], p, later, -garrison, step)
            count, garrison = _commit(timeline.spare[side], step, sources, orders, count), 0
    return count


@helper
def _growth_won(owner: int, side: int, growth: int) -> int:
    """What taking a planet from `owner` adds to the side's lead in growth."""
    if owner == side + 1:
        return 0
    return growth if owner == NEUTRAL else 2 * growth


@helper
def _main_order(step: Ints, size: int) -> tuple[int, int]:
    """Which of the step's orders is the largest, and how many of its ships in all leave now."""
    main = leaving_now = 0
    for k in range(size):
        if step[k, COUNT] > step[main, COUNT]:
            main = k
        if step[k, DELAY] == 0:
            leaving_now += step[k, COUNT]
    return main, leaving_now


@helper
def _gather(start: Start, spare: Int16s, p: int, landing: int, ships: int, step: Ints) -> tuple[int, int]:
    """Find up to `ships` to land on that turn, from the nearest planets. Return how many orders, and ships."""
    size = found = 0
    for k in range(start.nearest.shape[1]):
        source = start.nearest[p, k]
        delay = landing - start.distance[p, source]
        if delay < 0 or found == ships:
            break
        sent = max(0, min(ships - found, spare[source, FAR + delay]))
        size, found = add_order(step, size, source, p, sent, delay), found + sent
    return size, found


@helper
def _commit(spare: Int16s, step: Ints, size: int, orders: Ints, count: int) -> int:
    """Add the step to the orders, and claim its ships."""
    for k in range(size):
        source, ships, delay = step[k, FROM], step[k, COUNT], step[k, DELAY]
        claim(spare, source, ships, delay)
        count = add_order(orders, count, source, step[k, TO], ships, delay)
    return count


@helper
def claim(spare: Int16s, source: int, ships: int, delay: int) -> None:
    """Take ships that are to leave after `delay` turns out of the spare ones, on earlier turns too."""
    by_turn, left = load(spare, (source, FAR)), spare[source, FAR + delay] - ships
    store(spare, (source, FAR), where(load(_TURNS, (0,)) < delay, min(by_turn, left), by_turn - ships))
