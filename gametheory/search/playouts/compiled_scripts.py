"""A user's policies and scripts as one compiled `Policies`, so that a single kernel plays every pair of them."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from numba import types
from numba.extending import overload

from gametheory._runtime.kernel import allocating_helper
from gametheory._runtime.methods import add_method, methods_of
from gametheory.core.compiled import Implementation
from gametheory.core.protocols import SimultaneousPosition
from gametheory.errors import IllegalMoveError
from gametheory.search.playouts.listing import holds, share_along, unmasked
from gametheory.search.playouts.playout import Policies
from gametheory.search.playouts.scripts import Answer, Script, drawn_move, takes_random
from gametheory.search.playouts.streams import Source

Mover: TypeAlias = Callable[[Policies, int, SimultaneousPosition, int, Sequence[int], Source], int]

_serial_numbers = itertools.count(1)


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
    return share_along(legal, random.random())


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
