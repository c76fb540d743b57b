"""A position with one planet in each lane, its future, and what each side can bring to each planet."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper, nonallocating_kernel
from gametheory._runtime.lanes import VECTOR_BYTES, Lanes, aligned_zeros, any_lane, load, spread, store, where
from gametheory.errors import LimitError
from gametheory.planetwars.rules.arrays import Int16s, Ints
from gametheory.planetwars.rules.battles import NEUTRAL, OWNER, SHIPS, TARGET, TURNS_LEFT, battle
from gametheory.planetwars.rules.position import Position

LANES = VECTOR_BYTES // 2
WINDOW = 24  # how many turns the policy sees
LAST = WINDOW - 1
FAR = 32  # longer than any trip
UNLIMITED = 30_000  # more than any number of ships
_MAX_GROWTH = 20


class Start(NamedTuple):
    """What a playout starts from. Lanes past the last planet hold neutrals that are out of reach."""

    distance: Int16s
    proximity: Int16s  # falls from 16 with the distance
    nearest: Ints
    growth: Int16s
    owner: Int16s
    ships: Int16s
    arrivals: Int16s  # by [side, turn, planet]; a side is a player's number less 1
    turns_left: int


class Timeline(NamedTuple):
    """A game under way, by [turn from now, planet] or by [side, turn from now, planet].

    `owner` and `ships` are the future if nobody moves. In the likely future a planet stays with its
    owner, who sends any help that it needs, unless help cannot come in time.
    """

    owner: Int16s
    ships: Int16s
    likely_owner: Int16s
    likely_ships: Int16s  # negative while the planet needs help
    deficit: Int16s  # all the help that it has needed by that turn
    surplus: Int16s  # all that can have left by that turn, less the deficit
    arrivals: Int16s  # by the turn since the start
    reach: Int16s  # all the other planets' surplus that can have arrived by that turn
    reach_by_planet: Int16s  # one side's, by [planet, turn]
    spare: Int16s  # the surplus by [side, planet, FAR + turn], less what this turn's orders have claimed
    sources: Ints  # one side's planets


def fits(state: Position, turns: int) -> bool:
    """Whether the planets, the trips and the next `turns` turns' ships fit in the lanes."""
    if len(state.owner) > LANES or state.layout.growth.max() > _MAX_GROWTH:
        return False
    return _longest_trip(state) < FAR and _most_ships(state, turns) < UNLIMITED


def check_fit(state: Position, turns: int, refusal: str, advice: str) -> None:
    """Unless the position `fits`, raise a LimitError that gives the limits between `refusal` and `advice`."""
    if not fits(state, turns):
        raise LimitError(
            f"{refusal}. It handles up to {LANES} planets, trips of up to {FAR - 1} turns, growth of up to "
            f"{_MAX_GROWTH} and under {UNLIMITED:,} ships, counting the next {turns + WINDOW} turns' growth; here "
            f"there are {len(state.owner)} planets, trips of up to {_longest_trip(state)} turns, growth of up to "
            f"{state.layout.growth.max()} and {_most_ships(state, turns):,} such ships. {advice}"
        )


def _longest_trip(state: Position) -> int:
    return int(max(state.layout.distance.max(), state.flights[:, TURNS_LEFT].max(initial=0)))


def _most_ships(state: Position, turns: int) -> int:
    return int(state.ships.sum() + state.flights[:, SHIPS].sum() + state.layout.growth.sum() * (turns + WINDOW))


def start_of(state: Position) -> Start:
    count, flights, turns_left = len(state.owner), state.flights, state.last_turn - state.turn
    (distance, proximity), columns = aligned_zeros((2, LANES, LANES), np.int16), aligned_zeros((3, LANES), np.int16)
    distance[:] = FAR
    distance[:count, :count] = state.layout.distance
    columns[:, :count] = state.layout.growth, state.owner, state.ships
    proximity[:] = np.where(distance, np.rint(16 / (1 + (distance / 6) ** 2)), 0)
    arrivals = aligned_zeros((2, FAR, LANES), np.int16)
    np.add.at(arrivals, (flights[:, OWNER] - 1, flights[:, TURNS_LEFT], flights[:, TARGET]), flights[:, SHIPS])
    growth, owner, ships = columns
    return Start(distance, proximity, state.layout.nearest, growth, owner, ships, arrivals, turns_left)


def blank_timeline(turns: int) -> Timeline:
    """A timeline for playouts of up to `turns` turns."""
    by_turn = aligned_zeros((8, WINDOW, LANES), np.int16)
    arrivals, reach = aligned_zeros((2, turns + FAR + 1, LANES), np.int16), by_turn[6:]
    by_planet, spare = aligned_zeros((LANES, LANES), np.int16), aligned_zeros((2, LANES, FAR + LANES), np.int16)
    return Timeline._make([*by_turn[:6], arrivals, reach, by_planet, spare, np.zeros(LANES, np.int64)])


@helper
def reset(start: Start, timeline: Timeline) -> None:
    store(timeline.owner, (0,), load(start.owner, (0,)))
    store(timeline.ships, (0,), load(start.ships, (0,)))
    for side in range(2):
        for t in range(timeline.arrivals.shape[1]):
            # Nothing arrives on turn 0, so that row serves for the turns past the longest trip.
            store(timeline.arrivals, (side, t), load(start.arrivals, (side, t if t < FAR else 0)))


@helper
def play_turn(start: Start, timeline: Timeline, now: int, t: int, into: int) -> None:
    """Work out the turn that follows row t, and put it in row `into`."""
    ones, twos = load(timeline.arrivals, (0, now + t + 1)), load(timeline.arrivals, (1, now + t + 1))
    owner, ships = battle(load(timeline.owner, (t,)), load(timeline.ships, (t,)), load(start.growth, (0,)), ones, twos)
    store(timeline.owner, (into,), owner)
    store(timeline.ships, (into,), ships)


@helper
def signed(owner: Lanes, amount: Lanes, player: int) -> Lanes:
    """`amount` for `player`'s planets, its negative for the enemy's, and 0 for neutrals."""
    return where(owner == player, amount, where(owner == NEUTRAL, 0, 0 - amount))


@nonallocating_kernel
def project(start: Start, timeline: Timeline, now: int) -> None:
    """From row 0, fill in the future, the likely future, the surplus and the reach."""
    growth, owner, ships = load(start.growth, (0,)), load(timeline.owner, (0,)), load(timeline.ships, (0,))
    deficit = spread(0, timeline.ships)
    for t in range(WINDOW):
        if t > 0:
            play_turn(start, timeline, now, t - 1, t)
            landing = load(timeline.arrivals, (0, now + t)) - load(timeline.arrivals, (1, now + t))
            ships = where(owner == NEUTRAL, load(timeline.ships, (t,)), ships + growth + signed(owner, landing, 1))
            owner = where(owner == NEUTRAL, load(timeline.owner, (t,)), owner)
            deficit = max(deficit, 0 - ships)
        store(timeline.likely_owner, (t,), owner)
        store(timeline.likely_ships, (t,), ships)
        store(timeline.deficit, (t,), deficit)
    _find_reach(start, timeline)
    if any_lane(deficit > 0) and _give_up_lost_planets(timeline):
        _find_reach(start, timeline)


@helper
def _give_up_lost_planets(timeline: Timeline) -> bool:
    """Where help cannot come in time, the likely future is the plain one. Return whether that is so anywhere."""
    owner, worst = load(timeline.likely_owner, (LAST,)), spread(0, timeline.ships)
    for t in range(WINDOW):
        relief = where(owner == 1, load(timeline.reach, (0, t)), load(timeline.reach, (1, t)))
        worst = min(worst, load(timeline.likely_ships, (t,)) + max(relief, 0))
    lost = worst < 0
    if not any_lane(lost):
        return False
    for t in range(WINDOW):
        store(timeline.likely_owner, (t,), where(lost, load(timeline.owner, (t,)), load(timeline.likely_owner, (t,))))
        store(timeline.likely_ships, (t,), where(lost, load(timeline.ships, (t,)), load(timeline.likely_ships, (t,))))
        store(timeline.deficit, (t,), where(lost, 0, load(timeline.deficit, (t,))))
    return True


@nonallocating_kernel
def _find_reach(start: Start, timeline: Timeline) -> None:
    """A deficit counts as a negative surplus, since other planets must send that much."""
    planets, last_owner = len(start.nearest), load(timeline.likely_owner, (LAST,))
    fewest = spread(UNLIMITED, timeline.ships)
    for t in range(LAST, -1, -1):
        deficit, held = load(timeline.deficit, (t,)), load(timeline.likely_owner, (t,)) == last_owner
        fewest = min(fewest, where(held, load(timeline.likely_ships, (t,)) + deficit, 0))
        store(timeline.surplus, (t,), fewest - deficit)
    # The lanes now hold turns, so that a trip's delay is a shift along the row.
    for side in range(2):
        count = 0
        for p in range(planets):
            store(timeline.spare, (side, p, FAR), 0)
            if timeline.likely_owner[LAST, p] == side + 1:
                for t in range(WINDOW):
                    timeline.spare[side, p, FAR + t] = timeline.surplus[t, p]
                timeline.sources[count] = p
                count += 1
        for p in range(planets):
            ships = spread(0, timeline.ships)
            for k in range(count):
                source = np.uint64(timeline.sources[k])  # unsigned, to spare the check for a negative index
                trip = start.distance[p, source]
                if trip > 0:
                    ships += load(timeline.spare, (side, source, np.uint64(FAR - trip)))
            store(timeline.reach_by_planet, (p,), ships)
        for p in range(planets):
            for t in range(WINDOW):
                timeline.reach[side, t, p] = timeline.reach_by_planet[p, t]
