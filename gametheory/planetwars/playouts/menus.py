"""The policy as a series of choices. A network gives each option on a menu its logit, and a softmax draws one.

The draw takes the highest logit after Gumbel noise. That noise depends only on the seed, the turn and what the option
is, so playouts that differ in one move still share their luck.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import helper
from gametheory._runtime.lanes import Lanes, aligned_zeros
from gametheory.planetwars.playouts.features import DETAILS_ROW, MOST_DETAILS, NETWORKS, UNITS, Risks
from gametheory.planetwars.playouts.network import Weights, feed, output, squashed
from gametheory.planetwars.playouts.safety import TRIAL, Leads, Safety
from gametheory.planetwars.playouts.timeline import LANES
from gametheory.planetwars.rules.arrays import Float32s, Ints

_WHOLE = "network", "target", "source", "variant", "turn", "side", "choice", "chosen", "in_vain"
OPTION = np.dtype(
    [*((name, np.int32) for name in _WHOLE), ("logit", "f4"), ("drawn", "f4"), ("details", "f4", MOST_DETAILS)]
)
Menu = NDArray[np.void]  # of OPTION records

DECLINE = 0  # each menu's first option is to do nothing, with a logit of 0
NO_NETWORK = len(NETWORKS)
_UNLIKELY = 6  # an option whose logit is this far below the highest is left out of the journal
_NOISE_BITS = 13
_NOISE = np.random.default_rng(0).gumbel(size=2**_NOISE_BITS).astype(np.float32)

# A bias is added to the logits, by [row, planet], to make the policy play another move. Rows SOONEST and SAFEST
# favour landing on the planet at that time. The others favour sending it more, and routes to it and from it.
SEND_MORE, TRANSFER_TO, TRANSFER_FROM = 2, 3, 4
NO_BIAS = np.zeros((TRANSFER_FROM + 1, LANES), np.float32)


class Mover(NamedTuple):
    """The side that is to move on turn `now` of a playout, with its policy and its inputs."""

    side: int
    now: int
    weights: Weights
    bias: Float32s
    temperature: float
    seed: int
    overview: Float32s
    planets: Float32s


class Journal(NamedTuple):
    """For training: the options of each choice that was not a foregone one. It records nothing once it is full."""

    options: Menu
    size: Ints  # one number


def blank_journal(room: int) -> Journal:
    return Journal(np.zeros(room, OPTION), np.zeros(1, np.int64))


@helper
def open_menu(menu: Menu, mover: Mover, network: int, planet: int) -> int:
    """Start a menu about `planet` with the option to decline, and return its size."""
    decline = menu[DECLINE]
    decline["network"], decline["logit"] = NO_NETWORK, 0
    decline["drawn"] = _noise(mover, network, planet, planet, -1)
    return 1


@helper
def describe(option: np.void, network: int, target: int, source: int, variant: int) -> None:
    option["network"], option["target"], option["source"], option["variant"] = network, target, source, variant


@helper
def rate(option: np.void, mover: Mover, units: Lanes, details: tuple[float, ...], bias: float) -> None:
    """Finish an option that has been described. `units` have seen the overview and its planets."""
    network = option["network"]
    for k in range(len(details)):
        option["details"][k] = details[k]
    option["logit"] = output(feed(units, mover.weights, network, DETAILS_ROW, details), mover.weights, network)
    option["drawn"] = (
        option["logit"] + bias + _noise(mover, network, option["target"], option["source"], option["variant"])
    )


@helper
def withdraw(option: np.void) -> None:
    option["logit"] = option["drawn"] = -np.inf


@helper
def _noise(mover: Mover, network: int, target: int, source: int, variant: int) -> float:
    key = ((((mover.seed * 256 + mover.now) * 2 + mover.side) * 8 + network) * LANES + target) * LANES + source
    mixed = np.uint64(4 * key + variant + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return mover.temperature * _NOISE[mixed >> np.uint64(64 - _NOISE_BITS)]


@helper
def pick(menu: Menu, size: int) -> int:
    """Which of the first `size` options is drawn."""
    chosen = DECLINE
    for k in range(1, size):
        if menu[k]["drawn"] > menu[chosen]["drawn"]:
            chosen = k
    return chosen


@helper
def note(journal: Journal, menu: Menu, size: int, chosen: int, mover: Mover, in_vain: bool) -> None:
    """Record a choice. It was `in_vain` if a later one undid it."""
    first = end = journal.size[0]
    if first + size > len(journal.options):
        return
    highest = 0.0
    for k in range(size):
        highest = max(highest, menu[k]["logit"])
    for k in range(size):
        if k == chosen or menu[k]["logit"] > highest - _UNLIKELY:
            journal.options[end] = menu[k]
            entry = journal.options[end]
            entry["turn"], entry["side"], entry["choice"] = mover.now, mover.side, first
            entry["chosen"], entry["in_vain"] = k == chosen, in_vain
            end += 1
    if end > first + 1:
        journal.size[0] = end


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
        overview_units=aligned_zeros((len(NETWORKS), UNITS), np.float32),
        planet_units=aligned_zeros((LANES, UNITS), np.float32),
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
