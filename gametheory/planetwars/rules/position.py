"""A Planet Wars position under the rules alone. The public `State` adds the means to look ahead."""

import dataclasses
import operator
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gametheory import display
from gametheory.errors import IllegalMoveError
from gametheory.planetwars.rules.arrays import Ints
from gametheory.planetwars.rules.battles import NEUTRAL, OWNER, SHIPS, advance

GAME_LENGTH = 200
MAX_SHIPS = 10**15  # in all, with every turn's growth: sums stay exact in floats

Orders = Iterable[tuple[int, int, int]]
Plan = tuple[tuple[int, int, int, int], ...]  # each order's source, target, ships and delay
_Number = TypeVar("_Number", bound=np.generic)
_SWAPPED_OWNER = np.array([NEUTRAL, 2, 1], np.int64)


class Planet(NamedTuple):
    x: float
    y: float
    owner: int
    ships: int
    growth: int


class Fleet(NamedTuple):
    owner: int
    ships: int
    source: int
    target: int
    total_turns: int
    turns_left: int


def plan_after(move: object) -> Plan:
    """What `move` keeps for the next position. A plain list of orders keeps nothing."""
    return getattr(move, "kept", ())


def _frozen(array: NDArray[_Number]) -> NDArray[_Number]:
    array.setflags(write=False)
    return array


class Layout:
    """What never changes in a game: where the planets are, and how fast they grow.

    By [planet, planet], `lengths` are exact, and `distance` is the turns that a trip takes.
    """

    def __init__(self, places: ArrayLike, growth: ArrayLike) -> None:
        self.places = _frozen(np.array(places, float))
        self.growth = _frozen(np.array(growth, np.int64))
        self.lengths = _frozen(np.sqrt(((self.places[:, None] - self.places) ** 2).sum(axis=2)))
        self.distance = _frozen(np.ceil(self.lengths).astype(np.int64))

    @cached_property
    def nearest(self) -> Ints:
        """For each planet, the others from near to far. Rounding lets mirror images sort alike."""
        lengths = self.distance + np.round(self.lengths, 6)
        return _frozen(np.argsort(lengths, axis=1, kind="stable")[:, 1:].copy())

    @cached_property
    def line_formats(self) -> str:
        """The planets' lines with the owners and ships left open, because printing floats is slow."""
        planets = zip(self.places.tolist(), self.growth.tolist(), strict=True)
        return "".join(f"P {x!r} {y!r} %d %d {growth}\n" for (x, y), growth in planets)

    def __reduce__(self) -> tuple[object, ...]:
        return Layout, (self.places, self.growth)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Position:
    """An immutable position.

    Players are 1 and 2, and 0 is neutral. `owner` and `ships` have an entry for each planet, and
    `flights` a row for each fleet. `turn` counts the turns played, out of `last_turn`.
    `plans` has the later orders that each player has said it will keep. The rules do not send them.
    """

    layout: Layout
    owner: Ints
    ships: Ints
    flights: Ints
    turn: int = 0
    last_turn: int = GAME_LENGTH
    plans: tuple[Plan, Plan] = (), ()

    _repr_html_ = display.notebook_view

    def __post_init__(self) -> None:
        for array in self.owner, self.ships, self.flights:
            _frozen(array)

    @property
    def planets(self) -> list[Planet]:
        columns = *self.layout.places.T, self.owner, self.ships, self.layout.growth
        return [Planet(*fields) for fields in zip(*(column.tolist() for column in columns), strict=True)]

    @property
    def fleets(self) -> list[Fleet]:
        return [Fleet(*fields) for fields in self.flights.tolist()]

    def step(self, first: Orders, second: Orders) -> Self:
        """The position after a turn in which each player gives these (source, target, ships) orders."""
        fleets = self.fleets_for(1, first) + self.fleets_for(2, second)
        return self.launch(fleets, (plan_after(first), plan_after(second)))

    def fleets_for(self, player: int, orders: Orders) -> list[Fleet]:
        """The fleets that `player`'s orders would launch, or an IllegalMoveError that names the order."""
        owner, left = self.owner.tolist(), self.ships.tolist()
        routes: dict[tuple[int, int], int] = {}
        for order in orders:
            try:
                source, target, ships = map(operator.index, order)
            except (TypeError, ValueError):
                fault = "an order is three whole numbers: source, target and ships"
            else:
                if not (0 <= source < len(owner) and 0 <= target < len(owner)):
                    fault = f"the planets are numbered from 0 to {len(owner) - 1}"
                elif owner[source] != player:
                    fault = f"it does not own planet {source}"
                elif ships < 0:
                    fault = "the number of ships is negative"
                elif ships > left[source]:
                    fault = f"planet {source} has only {left[source]} ships left"
                else:
                    if ships and source != target:
                        left[source] -= ships
                        routes[source, target] = routes.get((source, target), 0) + ships
                    continue
            raise IllegalMoveError(f"player {player}'s order {order!r} is illegal: {fault}")
        trip = self.layout.distance.item
        return [Fleet(player, ships, *route, trip(route), trip(route)) for route, ships in routes.items()]

    def launch(self, fleets: list[Fleet], plans: tuple[Plan, Plan] = ((), ())) -> Self:
        """The position after a turn in which `fleets`, as checked by `fleets_for`, leave."""
        launched = np.array([number for fleet in fleets for number in fleet], np.int64).reshape(-1, 6)
        owner, ships, flights = advance(self.layout.growth, self.owner, self.ships, self.flights, launched)
        return type(self)(self.layout, owner, ships, flights, self.turn + 1, self.last_turn, plans)

    def total_ships(self, player: int) -> int:
        """`player`'s ships, on planets and in flight."""
        flying = self.flights[self.flights[:, OWNER] == player, SHIPS]
        return int(self.ships[self.owner == player].sum() + flying.sum())

    def is_alive(self, player: int) -> bool:
        """Whether `player` has a planet or a fleet."""
        return player in self.owner.tolist() or player in self.flights[:, OWNER].tolist()

    @property
    def is_over(self) -> bool:
        return self.turn >= self.last_turn or not (self.is_alive(1) and self.is_alive(2))

    @property
    def winner(self) -> int | None:
        """1 or 2, 0 for a draw, or None while the game goes on."""
        if not self.is_over:
            return None
        first, second = ((self.is_alive(player), self.total_ships(player)) for player in (1, 2))
        if first == second:
            return 0
        return 1 if first > second else 2

    def swapped(self) -> Self:
        """The same position with the seats exchanged."""
        flights = self.flights.copy()
        flights[:, OWNER] = 3 - flights[:, OWNER]
        owner, (first, second) = _SWAPPED_OWNER[self.owner], self.plans
        return type(self)(self.layout, owner, self.ships, flights, self.turn, self.last_turn, (second, first))

    def to_text(self) -> str:
        """The contest's P and F lines. They do not hold the turn."""
        garrisons = np.column_stack([self.owner, self.ships]).ravel().tolist()
        fleets = "F %d %d %d %d %d %d\n" * len(self.flights) % tuple(self.flights.ravel().tolist())
        return self.layout.line_formats % tuple(garrisons) + fleets

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash((self.turn, self.ships.tobytes(), *self.flights.sum(axis=0).tolist()))

    @property
    def _identity(self) -> tuple[object, ...]:
        return tuple(self.planets), tuple(sorted(self.fleets)), self.turn, self.last_turn, self.plans

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.layout, self.owner, self.ships, self.flights, self.turn, self.last_turn, self.plans)

    def __repr__(self) -> str:
        sides = (
            f"player {player} has {self.total_ships(player)} ships (+{self.layout.growth[self.owner == player].sum()})"
            for player in (1, 2)
        )
        return f"Planet Wars, turn {self.turn}: {', '.join(sides)}"
