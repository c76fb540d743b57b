"""A user's policies and scripts as one `Policies`: asked in plain Python, or compiled for a single kernel."""

import collections
import functools
import inspect
import itertools
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from numba import types
from numba.extending import overload

from gametheory._runtime.extensions import add_method, methods_of
from gametheory._runtime.kernel import allocating_helper
from gametheory.core.compiled import Implementation
from gametheory.core.policies import ARGUMENTS, Answer, argument_count
from gametheory.core.protocols import Move, SimultaneousPosition, UsersPosition, name_of
from gametheory.core.streams import Source, holds, nth, unmasked
from gametheory.errors import GameError, IllegalMoveError
from gametheory.matrix.types import index_of
from gametheory.search.playouts.playout import Policies, any_move, draw
from gametheory.search.playouts.unlisted import Unlisted

Script: TypeAlias = Callable[..., Answer]
"""(position, player) or (position, player, random) -> a move, or a dict of probabilities by move."""
Mover: TypeAlias = Callable[[Policies, int, SimultaneousPosition, int, Sequence[int], Source], int]

_serial_numbers = itertools.count(1)


def script_move(script: Script, position: UsersPosition, player: int, random: random.Random) -> Answer:
    """What `script` plays this turn: a move, or probabilities by move."""
    return script(position, player, random) if takes_random(script) else script(position, player)


def takes_random(script: Script) -> bool:
    """By the rule for a bot, but a script has no memory."""
    arguments, signature = ARGUMENTS[: argument_count(script, least=2)][:3], inspect.signature(script)
    try:
        signature.bind("position", "player", *arguments[2:])
    except TypeError:
        raise GameError(
            "a policy or a script takes (position, player) or (position, player, random), "
            f"not {name_of(script)}{signature}"
        ) from None
    return "random" in arguments


@allocating_helper
def drawn_move(strategy: Mapping[Move, float], random: Source) -> Move:
    """A move by these probabilities. A pure strategy draws nothing, so that its cells can be exact."""
    outcomes = [(weight, move) for move, weight in strategy.items() if weight != 0]
    total, is_sound = 0.0, True
    for weight, _ in outcomes:
        total, is_sound = total + weight, is_sound and weight > 0
    if not (is_sound and abs(total - 1) < 1e-6):
        raise GameError("probabilities that are negative or do not sum to 1")
    return outcomes[draw(outcomes, 0, len(outcomes), random) if len(outcomes) > 1 else 0][1]


class PlainPolicies:
    """The `Policies` that are these scripts. None stands for random play."""

    def __init__(self, scripts: Sequence[Script | None]) -> None:
        self._scripts = [(script, script is not None and takes_random(script)) for script in scripts]

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move:
        script, wants_random = self._scripts[number]
        unlisted = position if type(position) is Unlisted else None
        if script is None:
            return any_move(unlisted.candidates(player) if unlisted else legal, random)
        shown = unlisted.game if unlisted else position
        move = script(shown, player, random) if wants_random else script(shown, player)
        # A game may list moves that are themselves dicts.
        if type(move) is not int and isinstance(move, Mapping) and (unlisted or index_of(legal, move) is None):
            try:
                move = drawn_move(move, random)
            except (GameError, TypeError):
                raise GameError(
                    f"{name_of(script)} gave player {player} probabilities that are negative, are not numbers or do "
                    f"not sum to 1: {move!r:.200}"
                ) from None
        if unlisted:
            return unlisted.ending(script) if move is None else move
        if type(move) is int and type(legal) is range and move in legal:
            return move
        if (index := index_of(legal, move)) is None:
            raise IllegalMoveError(
                f"{name_of(script)} gave player {player} the move {move!r:.100}, but the legal moves are "
                f"{legal!r:.200}. The position was:\n{shown!r:.1000}"
            )
        return nth(legal, index)


@functools.cache
def compiled_policies(game: type, scripts: tuple[Script | None, ...]) -> Policies:
    """The class and the scripts are a snapshot's copies. None stands for random play."""
    move: Mover = _at_random
    shown_as = _with_listed_moves(game)
    for number, script in enumerate(scripts):
        if script is not None:
            move = _with_script(move, number, script, shown_as)
    policies = _new_class("Policies", ["size"])
    add_method(policies, "move", move)
    return policies(len(scripts))


def _new_class(name: str, fields: Iterable[str]) -> type:
    # Numba knows a class by its name. It is not of this package, so code that holds it is not kept on disk.
    return collections.namedtuple(f"{name}_made_{next(_serial_numbers)}", fields, module="scripts")


@functools.cache
def _with_listed_moves(game: type) -> type:
    """The game as scripts see it. Its `moves` gives a list where a kernel would get a mask."""
    view, methods = _new_class(game.__name__, getattr(game, "_fields", ())), methods_of(game)
    own_moves = methods["moves"]

    @allocating_helper
    def moves(self: SimultaneousPosition, player: int) -> Iterable[int]:
        return unmasked(own_moves(self, player))  # type: ignore[arg-type]

    for name, method in (methods | {"moves": moves}).items():
        add_method(view, name, method)
    return view


@allocating_helper
def _at_random(
    self: Policies, number: int, position: SimultaneousPosition, player: int, legal: Sequence[int], random: Source
) -> int:
    return any_move(legal, random)


def _with_script(others: Mover, its_number: int, script: Script, shown_as: type) -> Mover:
    ask = script if takes_random(script) else allocating_helper(lambda position, player, _: script(position, player))

    @allocating_helper
    def move(
        self: Policies, number: int, position: SimultaneousPosition, player: int, legal: Sequence[int], random: Source
    ) -> int:
        if number != its_number:
            return others(self, number, position, player, legal, random)
        chosen = _move_in(ask(shown_as(*position), player, random), random)  # type: ignore[misc]
        if not holds(legal, chosen):
            raise IllegalMoveError("a policy chose an illegal move")
        return chosen

    return move


def _move_in(answer: Answer, random: Source) -> int:
    raise NotImplementedError("only kernels can call this")


@overload(_move_in, strict=False, jit_options={"forceinline": True})
def _compiled_move_in(answer: types.Type, random: types.Type) -> Implementation | None:
    if isinstance(answer, types.DictType) and isinstance(answer.key_type, types.Integer):
        return lambda answer, random: drawn_move(answer, random)
    # A policy that can fall off its end without a move raises a TypeError when it does.
    if isinstance(answer.type if isinstance(answer, types.Optional) else answer, types.Integer | types.Boolean):
        return lambda answer, random: answer + 0
    return None
