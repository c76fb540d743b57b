"""Where everything goes on a Planet Wars map, in pixels from the top left. Plots, notebooks and replays draw this."""

import collections
import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gametheory.display.blocks import OWNERS
from gametheory.matrix.types import Floats
from gametheory.planetwars.candidates.moves import Move, MoveLike, Order, checked_order
from gametheory.planetwars.rules.position import Position

FONT_SIZE = 11
KEY = "inside: ships; #: planet number; size: growth; dashed: leaves later"

HEAD = 10
SHORTEST = 26  # a trip with less room than this between its planets bows out until it has that much
_BOWS = 6, -6, 18, -18, 32, -32, 48, -48, 68, -68
_STEPS = np.linspace(0, 1, 81)[:, None]
_BEZIER = np.hstack([(1 - _STEPS) ** 3, 3 * (1 - _STEPS) ** 2 * _STEPS, 3 * (1 - _STEPS) * _STEPS**2, _STEPS**3])
_PADDING = 3
_COVERING = 25  # to cover a shape of weight 1 is as bad as to lie this much further off
_GRID = 7
_SPAN, _MARGIN, _NARROWEST = 380, 40, 60
_MOST_LABELLED = 60  # on a larger map, only the planets that the moves name


class Arrow(NamedTuple):
    """The points of a line, and the corners of its head with the tip first. A fleet is only a head."""

    shaft: Floats
    head: Floats
    colour: str
    is_dashed: bool = False


def arrowhead(tip: Floats, direction: Floats) -> Floats:
    ahead, aside = _axes(direction)
    return tip + HEAD * np.array([0 * ahead, 0.4 * aside - ahead, -0.4 * aside - ahead])


def paths(source: int, target: int, centres: Floats, radii: Floats, size: Floats) -> list[Floats]:
    """Curves from one planet's rim to another's. The first are the straightest that keep clear of other planets."""
    start, end = centres[source], centres[target]
    (ahead, aside), length = _axes(end - start), np.hypot(*(end - start))
    rated = []
    for bow in _BOWS:
        lead = ahead * min(length / 3, length / 2 - 0.7 * abs(bow))  # below zero, the curve opens into a loop
        curve = _BEZIER @ np.array([start, start + lead + bow * aside, end - lead + bow * aside, end])
        is_inside = np.linalg.norm(curve[:, None] - centres, axis=2) < radii + 1
        shown = ~is_inside[:, source] & ~is_inside[:, target]
        path = curve[shown]
        if np.hypot(*np.diff(path, axis=0).T).sum() >= SHORTEST and np.hypot(*(path - path[-1]).T).max() >= HEAD:
            is_lost = ((path < 4) | (path > size - 4)).any()
            rated.append((is_lost + is_inside[shown].any(axis=1).mean() + abs(bow) / 1000, path))
    return [path for _, path in sorted(rated, key=lambda pair: pair[0])]


def _axes(direction: Floats) -> tuple[Floats, Floats]:
    angle = np.arctan2(direction[1], direction[0])
    return np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])


class Label(NamedTuple):
    """A number in a box, which may have a `fill` and an `edge`. One that had to move has a `leader` to its place."""

    text: str
    at: Floats
    fill: str = "none"
    edge: str = "none"
    leader: Floats | None = None  # the two ends of a line

    @property
    def size(self) -> Floats:
        """Room for the text in DejaVu Sans, which is wider than the other usual fonts."""
        return np.array([FONT_SIZE * (0.64 * len(self.text) + 0.2 * self.text.count("#")) + _PADDING, FONT_SIZE + 1.5])

    @property
    def is_on_an_arrow(self) -> bool:
        """An order's count is drawn over the arrows, and a garrison's box under them."""
        return self.edge != "none"


def beside(label: Label, radius: float) -> Floats:
    """The spots where a label just clears a circle about its place, from the top round."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    directions = np.column_stack([np.sin(angles), -np.cos(angles)])
    return label.at + directions * (radius + 1 + np.abs(directions) @ label.size / 2)[:, None]


class Sheet:
    """The room that is left. A label never overlaps another, and keeps off the shapes where it can."""

    def __init__(self, size: Floats) -> None:
        self._size = size
        self._centres, self._halves = np.empty((0, 2)), np.empty((0, 2))
        self._shapes, self._radii, self._weights = np.empty((0, 2)), np.empty(0), np.empty(0)

    def keep_off(self, centres: Floats, radii: Floats | float, weight: float = 1) -> None:
        """Add circles that labels should not cover. The more the `weight`, the more that matters."""
        self._weights = np.append(self._weights, np.full(len(centres), weight))
        self._shapes = np.vstack([self._shapes, centres])
        self._radii = np.append(self._radii, np.broadcast_to(radii, len(centres)))

    def add(self, label: Label) -> Label:
        self._centres, self._halves = np.vstack([self._centres, label.at]), np.vstack([self._halves, label.size / 2])
        return label

    def put(self, label: Label, spots: Floats) -> Label | None:
        """Add a label at the earliest of the free `spots` that cover the least, if one is free."""
        free = spots[self._are_free(label, spots)]
        return self.add(label._replace(at=free[self.covered(label, free).argmin()])) if len(free) else None

    def put_aside(self, label: Label, radius: float = 0) -> Label | None:
        """Add it at any free spot, with a line to the circle of `radius` where it belongs, unless the sheet is full."""
        grid = np.mgrid[0 : self._size[0] : _GRID, 0 : self._size[1] : _GRID].reshape(2, -1).T
        distances = np.hypot(*(grid - label.at).T)
        for reach in 60, np.inf:
            near = grid[distances < reach]
            if len(free := near[self._are_free(label, near)]):
                at = free[(np.hypot(*(free - label.at).T) + _COVERING * self.covered(label, free)).argmin()]
                rim = label.at + (at - label.at) * radius / max(np.hypot(*(at - label.at)), 1)
                edge = np.clip(rim, at - label.size / 2, at + label.size / 2)
                return self.add(label._replace(at=at, leader=np.array([rim, edge])))
        return None

    def _are_free(self, label: Label, spots: Floats) -> np.ndarray:
        half = label.size / 2
        are_apart = np.any(np.abs(spots[:, None] - self._centres) >= half + self._halves, axis=2)
        are_inside = (spots >= half) & (spots <= self._size - half)
        return np.all(are_apart, axis=1) & np.all(are_inside, axis=1)

    def covered(self, label: Label, spots: Floats) -> np.ndarray:
        gaps = np.maximum(np.abs(spots[:, None] - self._shapes) - label.size / 2, 0)
        return ((gaps**2).sum(axis=2) < self._radii**2) @ self._weights


class Layer(NamedTuple):
    arrows: list[Arrow]
    labels: list[Label]


class MapLayout:
    """No label covers another, whichever one of each player's moves is laid over the map.

    Attributes:
        size: The width and the height.
        centres, radii: The planets' discs.
        garrisons, numbers: The labels of the planets that have them, by planet.
        base: Those labels, and the fleets with as many of their counts as there is room for.
        moves: For each player, a layer for each of its moves.
    """

    def __init__(self, state: Position, first: Iterable[MoveLike] = (), second: Iterable[MoveLike] = ()) -> None:
        self._state = state
        self.size, self.centres, self.radii = _discs(state)
        self._sheet, self._paths = Sheet(self.size), dict[tuple[int, int], list[Floats]]()
        orders = [[_orders(state, player, move) for move in moves] for player, moves in ((1, first), (2, second))]
        named = {planet for moves in orders for move in moves for order in move for planet in order[:2]}
        planets = range(len(self.radii)) if len(self.radii) <= _MOST_LABELLED else sorted(named)
        arrows = [[self._arrows(player, move) for move in moves] for player, moves in enumerate(orders, 1)]
        fleets = self._fleets()

        self._sheet.keep_off(np.reshape([fleet.head.mean(axis=0) for fleet in fleets], (-1, 2)), HEAD / 3)
        for path, *_ in self._paths.values():
            self._sheet.keep_off(path[:: len(path) // 8 + 1], 3, weight=0.15)
            self._sheet.keep_off(path[-1:], HEAD * 0.7, weight=0.8)
        self.garrisons = self._garrisons(planets)
        self.numbers = {k: label for k in planets if (label := self._number(k))}
        self.moves = [self._layers(*side) for side in zip(orders, arrows, strict=True)]
        self.base = Layer(fleets, [*self.garrisons.values(), *self.numbers.values(), *self._fleet_counts(fleets)])

    def _garrisons(self, planets: Sequence[int]) -> dict[int, Label]:
        """Inside the planet if there is room, and otherwise beside it, in its colour."""
        ships, owner = self._state.ships, self._state.owner
        wanted = {k: Label(str(ships[k]), self.centres[k], OWNERS[owner[k]]) for k in planets}
        inside = {k: self._sheet.put(label, self.centres[[k]]) for k, label in wanted.items()}
        self._sheet.keep_off(self.centres, self.radii, weight=2)
        return {k: label for k in planets if (label := inside[k] or self._sheet.put_aside(wanted[k], self.radii[k]))}

    def _number(self, planet: int) -> Label | None:
        """With a line to the planet, unless it is plainly that planet's."""
        label, radius = Label(f"#{planet}", self.centres[planet]), self.radii[planet]
        spots = beside(label, radius)
        gaps = np.linalg.norm(spots[:, None] - self.centres, axis=2) - self.radii
        lead = np.delete(gaps, planet, axis=1).min(axis=1, initial=99) - gaps[:, planet]
        clearest = np.argsort(-lead, kind="stable")
        return self._sheet.put(label, spots[clearest[lead[clearest] > 3]]) or self._sheet.put_aside(label, radius)

    def _arrows(self, player: int, orders: list[Order]) -> list[Arrow]:
        """Orders along one route, now and later, each get a path of their own."""
        arrows, used = [], collections.Counter[tuple[int, int]]()
        for order in orders:
            route = order.source, order.target
            if route not in self._paths:
                self._paths[route] = paths(*route, self.centres, self.radii, self.size)
            path = self._paths[route][used[route] % len(self._paths[route])]
            shaft = path[: np.flatnonzero(np.hypot(*(path - path[-1]).T) >= 0.8 * HEAD)[-1] + 1]
            arrows.append(Arrow(shaft, arrowhead(path[-1], path[-1] - shaft[-1]), OWNERS[player], order.delay > 0))
            used[route] += 1
        return arrows

    def _layers(self, orders: list[list[Order]], arrows: list[list[Arrow]]) -> list[Layer]:
        """One player's moves show one at a time, so their counts may share room, but only with each other."""
        layers = [Layer(drawn, list(self._counts(move, drawn))) for move, drawn in zip(orders, arrows, strict=True)]
        for layer in layers:
            for label in layer.labels:
                self._sheet.add(label)
        return layers

    def _counts(self, orders: list[Order], arrows: list[Arrow]) -> Iterator[Label]:
        sheet = copy.copy(self._sheet)
        for arrow in arrows:
            sheet.keep_off(arrow.head, 2, weight=2)
        for order, arrow in zip(orders, arrows, strict=True):
            shaft = arrow.shaft
            label, placed = Label(str(order.ships), shaft[len(shaft) // 2], "white", arrow.colour), None
            if np.hypot(*(shaft[-1] - shaft[0])) > label.size[0] + 2 * HEAD:  # or the count would hide the arrow
                placed = sheet.put(label, shaft[np.argsort(np.hypot(*(shaft - label.at).T))[: 3 * len(shaft) // 4]])
            if not placed:
                sheet.keep_off(shaft[:: len(shaft) // 4 + 1], 3, weight=2)
            if placed := placed or sheet.put_aside(label):
                yield placed

    def _fleets(self) -> list[Arrow]:
        arrows = []
        for fleet in self._state.fleets:
            end, route = self.centres[fleet.target], self.centres[fleet.target] - self.centres[fleet.source]
            head = arrowhead(end - route * fleet.turns_left / fleet.total_turns, route)
            arrows.append(Arrow(np.empty((0, 2)), head + head[0] - head.mean(axis=0), OWNERS[fleet.owner]))
        return arrows

    def _fleet_counts(self, arrows: list[Arrow]) -> Iterator[Label]:
        fleets = self._state.fleets
        for k in sorted(range(len(fleets)), key=lambda k: -fleets[k].ships)[:_MOST_LABELLED]:
            label = Label(str(fleets[k].ships), arrows[k].head.mean(axis=0))
            spots = beside(label, HEAD / 2)
            if placed := self._sheet.put(label, spots[self._sheet.covered(label, spots) < 1]):
                yield placed


def _discs(state: Position) -> tuple[Floats, Floats, Floats]:
    """The map's size, and the planets' centres and radii. A disc shrinks to keep off its neighbour, within reason."""
    layout = state.layout
    extent = np.ptp(layout.places, axis=0)
    scale = _SPAN / (extent.max() or 1)
    size = np.ceil(np.maximum(extent * scale, _NARROWEST) + 2 * _MARGIN)
    centres = size / 2 + (layout.places - layout.places.min(axis=0) - extent / 2) * scale * [1, -1]
    nearest = np.where(layout.lengths > 0, layout.lengths * scale, _SPAN).min(axis=1)
    full = 10.5 + 7.5 * layout.growth / max(1, layout.growth.max())
    return size, centres, np.minimum(full, np.maximum(nearest / 2, 8 if len(full) <= _MOST_LABELLED else 2))


def _orders(state: Position, player: int, move: MoveLike) -> list[Order]:
    orders = move.orders if isinstance(move, Move) else (checked_order(state, player, fields) for fields in move)
    return [order for order in orders if order.ships and order.source != order.target]
