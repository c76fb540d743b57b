"""Moves as people see them: orders, now and later, and a description in words."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, overload

from gametheory import display
from gametheory.errors import IllegalMoveError
from gametheory.planetwars.candidates import effects
from gametheory.planetwars.candidates.effects import Effects, effects_of
from gametheory.planetwars.evaluation.forecast import Forecast
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.evaluation.settings import KEPT
from gametheory.planetwars.rules.position import MAX_SHIPS, Plan, Position

MoveLike = Iterable[Sequence[int]]  # a Move, or a list of (source, target, ships[, delay])

_VERBS = {
    effects.EXPAND: "take",
    effects.ATTACK: "take",
    effects.SNIPE: "snipe",
    effects.DEFEND: "defend",
    effects.REGROUP: "reinforce",
    effects.WEAKEN: "weaken",
    effects.UNKNOWN: "head for",
}


class Order(NamedTuple):
    """One order of a move, for now or for later.

    Args:
        source: The planet that the ships leave.
        target: The planet that they go to.
        ships: How many go.
        delay: The turns until they leave.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> pw.Order(0, 2, 11)
        Order(source=0, target=2, ships=11, delay=0)
    """

    source: int
    target: int
    ships: int
    delay: int = 0


class Move:
    """One of a player's moves, as made by `candidates`.

    Iterating gives this turn's (source, target, ships), so `state.step(first, second)` takes moves as they are.
    Its text says what it does to each planet if the opponent waits, so ships that do not win one only "weaken" it.

    Attributes:
        orders: Each `Order`, the future ones included.
        player: Whose move it is.
        state: The position in which it is made.
        index: Its place among the candidates.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> list(pw.candidates(state, 1)[0])
        [(0, 2, 11), (0, 1, 29)]
    """

    __slots__ = ("_moves", "index")

    _repr_html_ = display.notebook_view

    def __init__(self, moves: "Moves", index: int) -> None:
        self._moves, self.index = moves, index

    @property
    def player(self) -> int:
        return self._moves.player

    @property
    def state(self) -> Position:
        return self._moves.forecast.state

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(itertools.starmap(Order, self._moves.plans.orders_of(self.index).tolist()))

    @property
    def kept(self) -> Plan:
        """With `plans="kept"`, its later orders as they will stand next turn. Otherwise there are none."""
        if self._moves.forecast.settings.plans != KEPT:
            return ()
        return tuple((source, target, ships, delay - 1) for source, target, ships, delay in self.orders if delay)

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        return (order[:3] for order in self.orders if order.delay == 0)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Move) and other._moves is self._moves:
            return self.index == other.index
        return isinstance(other, Move) and sorted(self.orders) == sorted(other.orders)

    def __hash__(self) -> int:
        return hash(frozenset(self.orders))

    def __repr__(self) -> str:
        targets: dict[int, list[Order]] = {}
        for order in self.orders:
            targets.setdefault(order.target, []).append(order)
        return "; ".join(_in_words(self._moves, self.index, step) for step in targets.values()) or "wait"


class Moves(Sequence[Move]):
    """A player's moves in one position. They are put into words only when that is asked for."""

    def __init__(self, forecast: Forecast, player: int, plans: Plans) -> None:
        self.forecast, self.player, self.plans = forecast, player, plans

    @cached_property
    def effects(self) -> Effects:
        found = effects_of(self.forecast, self.player, self.plans)
        self.forecast.release()
        return found

    def __len__(self) -> int:
        return self.plans.size

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        chosen = range(len(self))[index]
        return [Move(self, k) for k in chosen] if isinstance(chosen, range) else Move(self, chosen)

    def __repr__(self) -> str:
        lines = [f"{move.index:3}  {move}" for move in self[:20]]
        if len(self) > 20:
            lines.append(f"     and {len(self) - 20} more")
        return "\n".join(lines)


def checked_plans(state: Position, player: int, moves: Iterable[MoveLike]) -> Plans:
    """Moves, or lists of (source, target, ships[, delay]), with this turn's orders held to the rules."""
    if isinstance(moves, Moves) and moves.forecast.state is state and moves.player == player:
        return moves.plans
    checked = []
    for move in moves:
        orders = [checked_order(state, player, order) for order in getattr(move, "orders", move)]
        state.fleets_for(player, [order[:3] for order in orders if order.delay == 0])
        checked.append([order for order in orders if order.ships and order.source != order.target])
    return Plans.of(checked)


def checked_order(state: Position, player: int, fields: Sequence[int]) -> Order:
    try:
        order = Order(*map(operator.index, fields))
    except TypeError:
        fault = "an order is whole numbers: source, target, ships and, if it is for later, a delay"
    else:
        if min(order) >= 0 and max(order[:2]) < len(state.owner) and max(order) <= MAX_SHIPS:
            return order
        fault = f"its numbers go from 0 up, and the planets to {len(state.owner) - 1}"
    raise IllegalMoveError(f"player {player}'s order {fields!r} is illegal: {fault}")


def _in_words(moves: Moves, index: int, step: list[Order]) -> str:
    """Such as "take 7 with 31 ships from 1 and 4, arriving on turn 6"."""
    target, now = step[0].target, moves.forecast.state.turn
    arrivals = sorted({order.delay + int(moves.forecast.board.distance[order.source, target]) for order in step})
    verb, lost = _VERBS[moves.effects.kind[index, target]], int(moves.effects.lost[index, target])
    ships = sum(order.ships for order in step)
    sources = display.listed(sorted({order.source for order in step}))
    fleet = "1 ship" if ships == 1 else f"{ships} ships"
    turns = f"{'turn' if len(arrivals) == 1 else 'turns'} {display.listed(now + turn for turn in arrivals)}"
    at_once = sum(order.ships for order in step if order.delay == 0)
    timing = "" if at_once == ships else f" ({at_once or 'none'} leaving now)"
    ending = f", but lose it on turn {now + lost}" if lost else ""
    return f"{verb} {target} with {fleet} from {sources}, arriving on {turns}{timing}{ending}"
