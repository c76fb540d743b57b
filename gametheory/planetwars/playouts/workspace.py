"""What the two halves of the fast policy share: biases, scratch arrays, and the risks of orders."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper
from gametheory.planetwars.playouts.features import NETWORKS, UNITS, Risks
from gametheory.planetwars.playouts.menus import OPTION, Journal, Menu, blank_journal
from gametheory.planetwars.playouts.network import squashed
from gametheory.planetwars.playouts.safety import TRIAL, Leads, Safety
from gametheory.planetwars.playouts.timeline import LANES
from gametheory.planetwars.rules.arrays import Float32s, Ints

# A bias is added to the logits, by [row, planet], to make the policy play another move. Rows SOONEST and SAFEST
# favour landing on the planet at that time. The others favour sending it more, and routes to it and from it.
SEND_MORE, TRANSFER_TO, TRANSFER_FROM = 2, 3, 4
NO_BIAS = np.zeros((TRANSFER_FROM + 1, LANES), np.float32)


class Scratch(NamedTuple):
    """The arrays that a mover works in. Units are sums of the inputs so far."""

    menu: Menu  # of targets or routes
    sizes: Menu
    journal: Journal
    overview_units: Float32s  # by [network]
    planet_units: Float32s  # by [planet]
    landing: Ints  # by [planet]: the turn on which the step that was chosen lands, or 0
    step: Ints  # the orders on trial


def blank_scratch(journal: int) -> Scratch:
    return Scratch(
        menu=np.zeros(2 * LANES + 1, OPTION),
        sizes=np.zeros(4, OPTION),
        journal=blank_journal(journal),
        overview_units=np.zeros((len(NETWORKS), UNITS), np.float32),
        planet_units=np.zeros((LANES, UNITS), np.float32),
        landing=np.zeros(LANES, np.int64),
        step=np.zeros((LANES, 4), np.int64),
    )


@helper
def risks(before: Safety, after: Safety, exposed: int, leads: Leads, source: int) -> Risks:
    return Risks(
        slight_danger=squashed(after.slight_danger - before.slight_danger, 20),
        deep_danger=squashed(after.deep_danger - before.deep_danger, 150),
        own_control=squashed(after.own_control - before.own_control, 300),
        enemy_control=squashed(after.enemy_control - before.enemy_control, 200),
        neutral_control=squashed(after.neutral_control - before.neutral_control, 300),
        exposure=squashed(exposed, 30),
        source_lead=squashed(leads.least[TRIAL, source], 12),
    )
