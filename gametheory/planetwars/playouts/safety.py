"""One side's lead in a full attack on each planet, and what more orders would do to it."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper
from gametheory._runtime.lanes import Lanes, aligned_zeros, load, spread, store, to_floats, total, where
from gametheory.planetwars.playouts.timeline import LANES, LAST, UNLIMITED, WINDOW, Start, Timeline, signed
from gametheory.planetwars.rules.arrays import Int16s
from gametheory.planetwars.rules.battles import NEUTRAL

CURRENT, TRIAL = range(2)
_FIRM_LEAD = 16  # a larger lead adds nothing to control


class Leads(NamedTuple):
    """As things stand, and with the orders on trial. The enemy is taken to be a turn ahead."""

    by_turn: Int16s  # by [CURRENT or TRIAL, turn, planet]
    least: Int16s  # by [CURRENT or TRIAL, planet]: over the turns on which the side holds it
    control: Int16s  # likewise: the sum of the capped lead over every fourth turn


class Safety(NamedTuple):
    """A side's leads, summed over the planets. Each planet counts by its growth, or a neutral by its value."""

    slight_danger: int  # the ships that its planets are short of in a full attack, up to 4 each
    deep_danger: int  # and up to 40 each
    own_control: int
    enemy_control: int  # its control of the enemy's planets
    neutral_control: int


def blank_leads() -> Leads:
    return Leads(aligned_zeros((2, WINDOW, LANES), np.int16), *aligned_zeros((2, 2, LANES), np.int16))


@helper
def find_leads(timeline: Timeline, side: int, leads: Leads) -> None:
    for t in range(1, WINDOW):
        garrison = signed(load(timeline.likely_owner, (t,)), load(timeline.likely_ships, (t,)), side + 1)
        lead = garrison + load(timeline.reach, (side, t - 1)) - load(timeline.reach, (1 - side, t))
        store(leads.by_turn, (CURRENT, t), lead)


@helper
def put_on_trial(
    start: Start, leads: Leads, source: int, target: int, landing: int, sent: int, survivors: int, growth_won: int
) -> None:
    """The leads if `sent` ships leave `source`, and `survivors` can go on from `target` once they have landed."""
    away = load(start.distance, (source,))
    back = load(start.distance, (target,)) + landing
    for t in range(1, WINDOW):
        missing = where(away < t, sent, spread(0, leads.by_turn))
        regained = where(back < t, (t - back) * growth_won + survivors, 0)
        store(leads.by_turn, (TRIAL, t), load(leads.by_turn, (CURRENT, t)) - missing + regained)


@helper
def accept_trial(leads: Leads) -> None:
    for t in range(1, WINDOW):
        store(leads.by_turn, (CURRENT, t), load(leads.by_turn, (TRIAL, t)))
    store(leads.least, (CURRENT,), load(leads.least, (TRIAL,)))
    store(leads.control, (CURRENT,), load(leads.control, (TRIAL,)))


@helper
def exposure(start: Start, leads: Leads) -> int:
    """The most that the orders on trial add to any planet's shortfall."""
    most = 0
    for p in range(len(start.nearest)):
        most = max(most, min(leads.least[CURRENT, p], 0) - leads.least[TRIAL, p])
    return most


@helper
def assess(start: Start, timeline: Timeline, side: int, leads: Leads, which: int, neutral_value: Int16s) -> Safety:
    """Fill in the CURRENT or TRIAL least leads and control, and sum them up."""
    least, control = spread(UNLIMITED, timeline.ships), spread(0, timeline.ships)
    for t in range(1, WINDOW):
        lead = load(leads.by_turn, (which, t))
        least = where(load(timeline.likely_owner, (t,)) == side + 1, min(least, lead), least)
        if t % 4 == 2:
            control += max(min(lead, _FIRM_LEAD), -_FIRM_LEAD)
    store(leads.least, (which,), least)
    store(leads.control, (which,), control)
    growth, owner = load(start.growth, (0,)), load(timeline.likely_owner, (LAST,))
    return Safety(
        slight_danger=total(growth * max(min(0 - least, 4), 0)),
        deep_danger=total(growth * max(min(0 - least, 40), 0)),
        own_control=_wide_total(where(owner == side + 1, control * growth, 0)),
        enemy_control=_wide_total(where(owner == 2 - side, control * growth, 0)),
        neutral_control=_wide_total(where(owner == NEUTRAL, control * load(neutral_value, (0,)), 0)),
    )


@helper
def _wide_total(lanes: Lanes) -> int:
    """One planet's control fits in 16 bits, but with high growth all of theirs together do not."""
    return int(total(to_floats(lanes)))
