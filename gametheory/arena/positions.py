"""The rules of refereeing for any game that follows the protocols of `core`, whether or not it can list its moves."""

import dataclasses
import random
import sys
from collections.abc import Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import cast

import numpy as np

from gametheory._runtime.kernel import is_ours
from gametheory.arena.players import PLAYERS, legal_moves
from gametheory.arena.rules import BuiltInPlayer, Json, Rules, Transition
from gametheory.core.checks import (
    ASKS_FOR_ORDER,
    check_order,
    checked_chances,
    checked_move,
    checked_number,
    has_ended,
    refuse_to_peek,
)
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Move,
    MoveGenerator,
    Position,
    TurnPosition,
    chances_of,
    describe,
    has_method,
    is_simultaneous,
    moves_by_mover,
    offers,
    reward_of,
    throws_dice,
)
from gametheory.core.streams import Stream
from gametheory.errors import GameError, IllegalMoveError
from gametheory.matrix.types import index_of

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


class PositionRules(Rules[Position, Move]):
    """A step is recorded as the index of each mover's move among its moves, or of the outcome among the chances.

    If the game throws its own dice, the seed of the step's generator comes last.
    """

    name = "other games"
    may_be_endless = True

    def __init__(self, home: str) -> None:
        self._home = home

    @property
    def players(self) -> Mapping[str, BuiltInPlayer]:
        return PLAYERS

    def covers(self, start: object) -> bool:
        return True

    def check(self, start: Position) -> None:
        as_position(start)
        if not is_ours(type(start)):
            check_order(start, ASKS_FOR_ORDER)

    def needs_player(self, start: Position) -> bool:
        return is_simultaneous(start)

    def movers(self, position: Position) -> tuple[int, ...]:
        if chances_of(position):
            return _whose_turn(position)
        counts = [len(moves) for moves in moves_by_mover(position)]
        return () if has_ended(counts[0], counts[-1]) else _whose_turn(position)

    def roll(self, position: Position, dice: random.Random) -> Transition[Position] | None:
        chances = checked_chances(position)
        if not chances:
            return None
        [index] = dice.choices(range(len(chances)), [chance for chance, _ in chances])
        return Transition(chances[index][1], [index], 0.0)

    def accept(self, position: Position, player: int, move: Move) -> Move:
        index = index_of(legal_moves(position, player), move)
        if index is None:
            raise IllegalMoveError(f"{move!r} is not a legal move"[:300])
        if player == 1 and not is_ours(type(position)):  # which is often enough
            check_order(position, 1)
        return index

    def advance(self, position: Position, choices: Sequence[int], dice: random.Random) -> Transition[Position]:
        return self._step(position, [*choices, dice.getrandbits(53)] if throws_dice(position) else list(choices))

    def _step(self, position: Position, record: Sequence[Move]) -> Transition[Position]:
        refuse_to_peek(position)  # the start may have been of a class that hides nothing
        moves = tuple(self.chosen(position, record).values())
        reward = reward_of(position, moves)
        after = checked_move(position, moves, Stream(record[-1]) if len(record) > len(moves) else None)
        return Transition(after, record, reward)

    def chosen(self, position: Position, record: Sequence[Move]) -> dict[int, Move]:
        """Each mover's move, from what `accept` made of it."""
        movers = zip(_whose_turn(position), record, strict=False)
        return {player: legal_moves(position, player)[index] for player, index in movers}

    def lead(self, position: Position) -> float:
        return checked_number("score", position.score())

    def moves_in(self, position: Position, record: Sequence[int]) -> dict[int, Move]:
        return {} if chances_of(position) else self.chosen(position, record)

    def follow(self, position: Position, record: Sequence[int]) -> Position:
        if chances := chances_of(position):
            return chances[record[0]][1]
        return self._step(position, record).position

    def describe(self, position: Position, move: Move) -> str:
        return describe(position, move)

    def to_playback(self, positions: Sequence[Position], winner: int | None) -> str:
        raise GameError(f"a playback string holds only a {self._home} game")


class UnlistedRules(PositionRules):
    """For a simultaneous game with no `moves`. Any move is accepted, and a step is recorded as the moves themselves.

    The game is over when its `is_over()` says so or, if it has none, when one of the bots' `generators` gives no moves.
    """

    lists_moves = False

    def __init__(self, home: str, generators: Sequence[MoveGenerator] = ()) -> None:
        super().__init__(home)
        self._generators = generators

    def covers(self, start: object) -> bool:
        return is_simultaneous(start) and not has_method(start, "moves") and has_method(start, "score")

    def check(self, start: Position) -> None:
        if isinstance(start, type):
            super().check(start)

    def given(self, generators: Sequence[MoveGenerator], start: Position) -> "UnlistedRules":
        if not generators and not offers(start, "is_over"):
            raise GameError(
                f"{type(start).__name__} has no method moves, so nothing says when a game is over. Give it a method "
                "is_over(), or give a bot a function as moves= that returns no moves at the end"
            )
        return UnlistedRules(self._home, generators)

    def movers(self, position: Position) -> tuple[int, ...]:
        if chances_of(position):
            return (1, 2)
        if offers(position, "is_over"):
            return () if position.is_over() else (1, 2)
        for generate in self._generators:
            rows, cols = (int(not _is_empty(generate(position, player))) for player in (1, 2))
            if has_ended(rows, cols):
                return ()
        return (1, 2)

    def accept(self, position: Position, player: int, move: Move) -> Move:
        return move.copy() if isinstance(move, list | np.ndarray) else move  # a bot may use its buffer again

    def chosen(self, position: Position, record: Sequence[Move]) -> dict[int, Move]:
        return dict(enumerate(record[:2], 1))

    def to_stored(self, steps: list[Json]) -> Json:
        return _to_json(steps)

    def from_stored(self, stored: Json) -> list[Json]:
        return list(_from_json(stored))


def _whose_turn(position: Position) -> tuple[int, ...]:
    return (1, 2) if is_simultaneous(position) else (cast(TurnPosition, position).player(),)


def _is_empty(moves: Sequence[Move]) -> bool:
    """What is no collection at all is left for the bot's own search to report."""
    return hasattr(moves, "__iter__") and not any(True for _ in moves)


def _to_json(move: Move) -> Json:
    """Numbers, text and lists stay as they are. Anything else becomes a dict that says what it was."""
    kind = type(move)
    if move is None or kind in (bool, int, float, str):
        return move
    if kind is list:
        return list(map(_to_json, move))
    if isinstance(move, np.ndarray | np.generic) and move.dtype.kind in "biufU":
        return {"kind": "array", "dtype": move.dtype.str, "items": move.tolist()}
    if kind in _COLLECTIONS.values():
        items = list(map(_to_json, move))
        return {"kind": kind.__name__, "items": items if kind is tuple else sorted(items, key=repr)}
    if kind is dict:
        return {"kind": "dict", "items": [_to_json(list(pair)) for pair in move.items()]}
    if kind is Fraction:
        return {"kind": "fraction", "items": [move.numerator, move.denominator]}
    if _is_record(kind) and "." not in kind.__qualname__:
        return {"kind": "class", "module": kind.__module__, "name": kind.__name__, "items": _to_json(_fields(move))}
    raise GameError(
        f"the move {move!r:.100} cannot be stored. Make moves of numbers, text, tuples, lists, sets, dicts and arrays, "
        "or of a NamedTuple, dataclass or Enum that is defined at the top of a module"
    )


def _from_json(stored: Json) -> Move:
    if not isinstance(stored, dict):
        return list(map(_from_json, stored)) if isinstance(stored, list) else stored
    kind, items = stored["kind"], _from_json(stored["items"])
    if kind == "array":
        return np.array(items, stored["dtype"])[()]
    if kind == "fraction":
        return Fraction(*items)
    if kind != "class":
        return dict(items) if kind == "dict" else _COLLECTIONS[kind](items)
    # Nothing is imported, so that opening a store runs no code that the user has not loaded.
    made = getattr(sys.modules.get(stored["module"]), stored["name"], None)
    if not (isinstance(made, type) and _is_record(made)):
        raise GameError(f"this game's moves are of the class {stored['module']}.{stored['name']}: define or import it")
    return made(**items)


def _is_record(kind: type) -> bool:
    return issubclass(kind, Enum) or dataclasses.is_dataclass(kind) or hasattr(kind, "_asdict")


def _fields(move: Move) -> dict[str, object]:
    """The keywords that make `move` again."""
    if isinstance(move, Enum):
        return {"value": move.value}
    if dataclasses.is_dataclass(move):
        return {field.name: getattr(move, field.name) for field in dataclasses.fields(move) if field.init}
    return dict(move._asdict())
