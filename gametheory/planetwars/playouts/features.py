"""The table of the networks' inputs. The rows of their weights, and the model file's names, follow from it.

Each input is squashed to lie from -2 to 2. One that ends in `_fine` repeats another over a narrower range.
"Soon" and "later" are in the likely future, and a lead is a side's margin in a full attack on a planet.
"""

from typing import NamedTuple

from gametheory._runtime.lanes import Lanes


class Overview(NamedTuple):
    """The whole position, as one side sees it."""

    constant: float
    ship_lead: float
    ship_lead_as_share: float
    growth_lead: float
    growth_lead_soon: float
    growth_lead_later: float
    lead_before_growth: float  # in ships, once the fleets in flight have landed
    lead_in_40_turns: float
    lead_at_the_end: float
    lead_for_each_turn_left: float
    ships: float  # both sides'
    growth: float
    own_danger: float
    enemy_danger: float
    turns_left: float
    turns_left_fine: float


class Stake(NamedTuple):
    """What one side has in a planet."""

    holds_now: Lanes
    holds_later: Lanes
    garrison: Lanes
    garrison_soon: Lanes
    surplus: Lanes
    incoming: Lanes
    reach_soon: Lanes
    lead_on_turn_4: Lanes
    lead_on_turn_8: Lanes
    lead_on_turn_13: Lanes
    lead_on_turn_20: Lanes
    least_lead: Lanes
    control: Lanes
    nearest_planet: Lanes
    growth_around: Lanes
    capture_worth: Lanes
    safe_capture_worth: Lanes
    capture_turn: Lanes


class Site(NamedTuple):
    """What a planet is to both sides."""

    growth: Lanes
    neutral_ships: Lanes
    neutral_value: Lanes
    neutral_value_around: Lanes


class Target(NamedTuple):
    """A planet to take or save, on the turn of landing. Most are its entries in `Targets`."""

    landing: float
    worth: float
    cost: float
    payback: float  # the turns that its growth takes to repay the cost
    need: float
    share_of_reach: float  # that the need takes
    cautious_lead_fine: float
    cautious_lead: float
    bold_lead_fine: float
    bold_lead: float
    short_of_holding: float
    enemy_reach: float
    own_arrivals: float
    wait: float  # how much later the landing is than the shortest trip from a friend
    head_start: float  # over the nearest enemy
    is_safest: float


class Route(NamedTuple):
    """A way for spare ships to go from one own planet to another."""

    trip: float
    nearer_the_enemy: float
    detour: float  # on the way to the enemy
    ships: float
    source_lead: float
    destination_lead: float
    destination_is_target: float  # of one of this turn's steps


class Risks(NamedTuple):
    """What the orders on trial would change in the side's `Safety`, and their `exposure`."""

    slight_danger: float
    deep_danger: float
    own_control: float
    enemy_control: float
    neutral_control: float
    exposure: float
    source_lead: float


class TrialStep(NamedTuple):
    """The orders on trial for a target. The main source is the one that sends most."""

    ships: float
    beyond_the_need: float
    beyond_the_cover: float  # which is enough whatever the enemy sends
    share_of_supply: float
    share_leaving_now: float
    any_leaving_now: float
    sources: float
    main_trip: float
    landing: float
    worth: float
    payback: float
    cautious_lead: float
    bold_lead: float
    earlier_orders: float


class Transfer(NamedTuple):
    """The order on trial along a route."""

    trip: float
    ships: float
    share_sent: float
    destination_lead: float


def _names(prefix: str, *groups: type[tuple]) -> list[str]:
    return [f"{prefix}.{field}" for group in groups for field in group._fields]  # type: ignore[attr-defined]


def _planet(role: str) -> list[str]:
    return [*_names(f"{role}.own", Stake), *_names(f"{role}.enemy", Stake), *_names(role, Site)]


UNITS = 64  # in a wide vector, and so in each layer
OVERVIEW_INPUTS, PLANET_INPUTS = len(Overview._fields), len(_planet(""))

# The policy has a network for each kind of option. It sees the overview, a planet or two, and the option's details.
_KINDS = "expand", "attack", "defend"
_DETAILS = {
    **{kind: _names("landing", Target) for kind in _KINDS},
    **{f"{kind}_size": _names("risks", Risks) + _names("step", TrialStep) for kind in _KINDS},
    "route": _names("route", Route),
    "route_size": _names("risks", Risks) + _names("transfer", Transfer),
}
NETWORKS = list(_DETAILS)
EXPAND, ATTACK, DEFEND, EXPAND_SIZE, ATTACK_SIZE, DEFEND_SIZE, ROUTE, ROUTE_SIZE = range(len(NETWORKS))
MOST_DETAILS = max(map(len, _DETAILS.values()))
TARGET_ROW = OVERVIEW_INPUTS
SOURCE_ROW = TARGET_ROW + PLANET_INPUTS
DETAILS_ROW = SOURCE_ROW + PLANET_INPUTS
OUTPUT_ROW = DETAILS_ROW + MOST_DETAILS

# The value network has two layers that each planet goes through, and a head that sees their sum.
PLANET_LAYER, DEEPER_LAYER, HEAD = range(3)


def _policy_rows() -> dict[str, tuple[int, int]]:
    rows: dict[str, tuple[int, int]] = {}
    for network, (kind, details) in enumerate(_DETAILS.items()):
        groups = {
            0: _names("overview", Overview),
            TARGET_ROW: _planet("target"),
            SOURCE_ROW: [] if kind in _KINDS else _planet("source"),
            DETAILS_ROW: details,
            OUTPUT_ROW: ["output"],
        }
        for first, names in groups.items():
            rows |= {f"{kind}.{name}": (network, row) for row, name in enumerate(names, first)}
    return rows


def value_rows(width: int = UNITS) -> dict[str, tuple[int, int]]:
    rows: dict[str, tuple[int, int]] = {}
    units = [f"unit_{k}" for k in range(width)]
    for layer, (kind, inputs) in enumerate({"first": _planet("planet"), "second": units, "head": units}.items()):
        rows |= {f"{kind}.{name}": (layer, row) for row, name in enumerate(_names("overview", Overview) + inputs)}
    return rows | {"head.output": (HEAD, -1)}


# The place of each name, such as "attack.target.own.garrison", in an array of weights by [network or layer, row, unit].
POLICY_ROWS, POLICY_SHAPE = _policy_rows(), (len(NETWORKS), OUTPUT_ROW + 1, UNITS)
VALUE_SHAPE = HEAD + 1, OVERVIEW_INPUTS + max(PLANET_INPUTS, UNITS) + 1, UNITS
