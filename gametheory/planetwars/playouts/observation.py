"""What both sides see on one turn of a playout, and the networks' inputs that follow from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import Lanes, aligned_zeros, load, spread, store, total, where
from gametheory.planetwars.playouts.features import OVERVIEW_INPUTS, PLANET_INPUTS, Overview, Site, Stake
from gametheory.planetwars.playouts.network import squashed
from gametheory.planetwars.playouts.safety import CURRENT, Leads, assess, blank_leads, find_leads
from gametheory.planetwars.playouts.targets import SAFEST, SOONEST, Targets, blank_targets, find_targets
from gametheory.planetwars.playouts.timeline import FAR, LANES, LAST, UNLIMITED, Start, Timeline
from gametheory.planetwars.rules.arrays import Float32s, Floats, Int16s, Ints
from gametheory.planetwars.rules.battles import NEUTRAL
from gametheory.planetwars.rules.position import GAME_LENGTH

# One side's totals. "Soon" and "later" are in the likely future.
_TOTALS = "ships", "growth", "growth_soon", "ships_later", "growth_later", "danger"
TALLY = np.dtype([(name, np.int64) for name in _TOTALS])
Tallies = NDArray[np.void]  # of TALLY records, by [..., side]

MATERIAL_WEIGHT = 0.05  # of `material` beside a result: it keeps a side that is far ahead or behind trying

_SOON = 7
_STAKE = len(Stake._fields)
_TYPICAL_STAKE = Stake(
    holds_now=1,
    holds_later=1,
    garrison=40,
    garrison_soon=60,
    surplus=20,
    incoming=30,
    reach_soon=60,
    lead_on_turn_4=30,
    lead_on_turn_8=40,
    lead_on_turn_13=60,
    lead_on_turn_20=100,
    least_lead=12,
    control=96,
    nearest_planet=8,
    growth_around=80,
    capture_worth=400,
    safe_capture_worth=400,
    capture_turn=10,
)
_TYPICAL_SITE = Site(growth=5, neutral_ships=50, neutral_value=5, neutral_value_around=80)
_TYPICAL = np.array([*_TYPICAL_STAKE, *_TYPICAL_STAKE, *_TYPICAL_SITE], np.float32)


class Neighbourhood(NamedTuple):
    """By [side, planet] or [planet], over the planets' likely owners at the end of the window."""

    nearest: Int16s  # the trip from the side's nearest other planet
    growth: Int16s  # the side's, weighed by proximity
    value: Int16s  # of the planet itself, if it is neutral: in proportion to its profit after 45 turns
    value_around: Int16s


class Observation(NamedTuple):
    """The inputs of turn t are in slot t modulo the number of slots. Only training needs more than one."""

    targets: tuple[Targets, Targets]
    leads: tuple[Leads, Leads]
    around: Neighbourhood
    counts: Int16s  # by [input, planet], as player 1 sees them
    squashed_counts: Float32s
    overviews: Float32s  # by [slot, side, input]
    planets: Float32s  # by [slot, side, planet, input]


def blank_observation(slots: int) -> Observation:
    return Observation(
        (blank_targets(), blank_targets()),
        (blank_leads(), blank_leads()),
        Neighbourhood(*aligned_zeros((2, 2, LANES), np.int16), *aligned_zeros((2, LANES), np.int16)),
        counts=aligned_zeros((PLANET_INPUTS, LANES), np.int16),
        squashed_counts=aligned_zeros((PLANET_INPUTS, LANES), np.float32),
        overviews=np.zeros((slots, 2, OVERVIEW_INPUTS), np.float32),
        planets=np.zeros((slots, 2, LANES, PLANET_INPUTS), np.float32),
    )


@nonallocating_kernel
def observe(start: Start, timeline: Timeline, now: int, seen: Observation, tallies: Tallies) -> None:
    """From a projected timeline, fill in the observation and both sides' tallies."""
    around, slot, turns_left = seen.around, now % len(seen.planets), start.turns_left - now
    _find_neighbourhood(start, timeline, around)
    for side in range(2):
        targets, leads, tally = seen.targets[side], seen.leads[side], tallies[side]
        find_targets(start, timeline, now, side, targets)
        find_leads(timeline, side, leads)
        tally["danger"] = assess(start, timeline, side, leads, CURRENT, around.value).deep_danger
        flying = in_flight(timeline, now, side)
        ships, tally["growth"] = _holdings(start, timeline, side, 0)
        tally["ships"] = ships + total(flying)
        _, tally["growth_soon"] = _holdings(start, timeline, side, min(_SOON, turns_left))
        tally["ships_later"], tally["growth_later"] = _holdings(start, timeline, side, min(LAST, turns_left))
        _store_all(seen.counts, side * _STAKE, _stake(timeline, side, flying, targets, leads, around))
    site = Site(
        growth=load(start.growth, (0,)),
        neutral_ships=where(load(timeline.likely_owner, (LAST,)) == NEUTRAL, load(timeline.likely_ships, (LAST,)), 0),
        neutral_value=load(around.value, (0,)),
        neutral_value_around=load(around.value_around, (0,)),
    )
    _store_all(seen.counts, 2 * _STAKE, site)
    _planet_inputs(seen.counts, seen.squashed_counts, seen.planets[slot], len(start.nearest))
    for side in range(2):
        overview = _overview(tallies[side], tallies[1 - side], turns_left)
        for k in range(len(overview)):
            seen.overviews[slot, side, k] = overview[k]


@helper
def in_flight(timeline: Timeline, now: int, side: int) -> Lanes:
    """The side's ships on their way to each planet."""
    flying = spread(0, timeline.ships)
    for t in range(1, FAR):
        flying += load(timeline.arrivals, (side, now + t))
    return flying


@helper
def _holdings(start: Start, timeline: Timeline, side: int, t: int) -> tuple[int, int]:
    """The ships on the side's planets on turn t of the likely future, and their growth."""
    held = load(timeline.likely_owner, (t,)) == side + 1
    return total(where(held, load(timeline.likely_ships, (t,)), 0)), total(where(held, load(start.growth, (0,)), 0))


@helper
def _find_neighbourhood(start: Start, timeline: Timeline, around: Neighbourhood) -> None:
    value_around = spread(0, timeline.ships)
    for side in range(2):
        store(around.nearest, (side,), FAR)
        store(around.growth, (side,), 0)
    for p in range(len(start.nearest)):
        side, proximity = timeline.likely_owner[LAST, p] - 1, load(start.proximity, (p,))
        around.value[p] = 0
        if side < 0:
            around.value[p] = max(0, 45 * start.growth[p] - timeline.ships[LAST, p]) // 24
            value_around += proximity * around.value[p]
        else:
            trips = load(start.distance, (p,))
            store(around.nearest, (side,), min(load(around.nearest, (side,)), where(trips == 0, FAR, trips)))
            store(around.growth, (side,), load(around.growth, (side,)) + proximity * start.growth[p])
    store(around.value_around, (0,), value_around)


@helper
def _stake(
    timeline: Timeline, side: int, flying: Lanes, targets: Targets, leads: Leads, around: Neighbourhood
) -> Stake:
    now, soon = load(timeline.owner, (0,)) == side + 1, load(timeline.likely_owner, (_SOON,)) == side + 1
    one, least, soonest = spread(1, timeline.ships), load(leads.least, (CURRENT,)), load(targets.landing, (SOONEST,))
    return Stake(
        holds_now=where(now, one, 0),
        holds_later=where(load(timeline.likely_owner, (LAST,)) == side + 1, one, 0),
        garrison=where(now, load(timeline.ships, (0,)), 0),
        garrison_soon=where(soon, load(timeline.likely_ships, (_SOON,)), 0),
        surplus=where(now, load(timeline.surplus, (0,)), 0),
        incoming=flying,
        reach_soon=load(timeline.reach, (side, _SOON)),
        lead_on_turn_4=load(leads.by_turn, (CURRENT, 4)),
        lead_on_turn_8=load(leads.by_turn, (CURRENT, 8)),
        lead_on_turn_13=load(leads.by_turn, (CURRENT, 13)),
        lead_on_turn_20=load(leads.by_turn, (CURRENT, 20)),
        least_lead=where(least == UNLIMITED, 0, least),
        control=load(leads.control, (CURRENT,)),
        nearest_planet=load(around.nearest, (side,)),
        growth_around=load(around.growth, (side,)),
        capture_worth=load(targets.best_worth, (SOONEST,)),
        safe_capture_worth=load(targets.best_worth, (SAFEST,)),
        capture_turn=where(soonest > 0, soonest, load(targets.landing, (SAFEST,))),
    )


@helper
def _store_all(counts: Int16s, first: int, rows: tuple[Lanes, ...]) -> None:
    for k in range(len(rows)):
        store(counts, (first + k,), rows[k])


@helper
def _planet_inputs(counts: Int16s, inputs: Float32s, by_side: Float32s, planets: int) -> None:
    """Squash the counts, and give each side a copy with its own stake first."""
    for k in range(PLANET_INPUTS):
        for p in range(LANES):
            inputs[k, p] = squashed(counts[k, p], _TYPICAL[k])
    for p in range(planets):
        for k in range(_STAKE):
            by_side[0, p, k] = by_side[1, p, _STAKE + k] = inputs[k, p]
            by_side[1, p, k] = by_side[0, p, _STAKE + k] = inputs[_STAKE + k, p]
        for k in range(2 * _STAKE, PLANET_INPUTS):
            by_side[0, p, k] = by_side[1, p, k] = inputs[k, p]


@helper
def _overview(own: np.void, enemy: np.void, turns_left: int) -> Overview:
    left = min(turns_left, GAME_LENGTH)  # the networks have seen no longer game
    ships, growth = own["ships"] - enemy["ships"], own["growth_later"] - enemy["growth_later"]
    before_growth = own["ships_later"] - enemy["ships_later"] - min(left, LAST) * growth
    return Overview(
        constant=squashed(1, 1),
        ship_lead=squashed(ships, 80),
        ship_lead_as_share=squashed(ships / (own["ships"] + enemy["ships"] + 1), 0.2),
        growth_lead=squashed(own["growth"] - enemy["growth"], 6),
        growth_lead_soon=squashed(own["growth_soon"] - enemy["growth_soon"], 6),
        growth_lead_later=squashed(growth, 6),
        lead_before_growth=squashed(before_growth, 80),
        lead_in_40_turns=squashed(before_growth + min(left, 40) * growth, 150),
        lead_at_the_end=squashed(before_growth + left * growth, 400),
        lead_for_each_turn_left=squashed((before_growth + left * growth) / (left + 1), 3),
        ships=squashed(own["ships"] + enemy["ships"], 800),
        growth=squashed(own["growth"] + enemy["growth"], 50),
        own_danger=squashed(own["danger"], 200),
        enemy_danger=squashed(enemy["danger"], 200),
        turns_left=squashed(left, 150),
        turns_left_fine=squashed(max(0, 40 - left), 30),
    )


@helper
def material(first: Tallies, second: Tallies, turns_left: int | Ints) -> Floats:
    """Player 1's lead in ships and growth, on about the scale of the odds. Unlike a chance, it never levels off."""
    growth = first["growth_later"] - second["growth_later"]
    return np.arcsinh((first["ships"] - second["ships"] + np.minimum(turns_left, 30) * growth) / 100)


@helper
def is_decided(first: np.void, second: np.void) -> bool:
    """Whether one side is too far ahead to be caught."""
    ahead, behind = (second, first) if second["ships"] > first["ships"] else (first, second)
    growth_lead = min(ahead["growth"] - behind["growth"], ahead["growth_later"] - behind["growth_later"])
    return growth_lead > 3 and 3 * ahead["ships"] > 240 + 5 * behind["ships"]
