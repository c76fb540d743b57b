"""The one playout. It runs compiled or as plain Python, for `playouts` and for `mcts`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from numba import types
from numba.extending import overload

from gametheory._runtime.kernel import allocating_helper
from gametheory._runtime.methods import compile_methods
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import Implementation
from gametheory.core.protocols import (
    Move,
    SimultaneousPosition,
    UsersPosition,
    chances_of,
    reward_of,
    unordered_moves_of,
)
from gametheory.core.turns import AtOnce
from gametheory.search.budget import MAX_DEPTH, TO_THE_END
from gametheory.search.playouts.listing import count, share_along
from gametheory.search.playouts.streams import Source
from gametheory.search.runner import BAD_CHANCES, DONE, TOO_DEEP, MoveCheck

Sources: TypeAlias = tuple[Source, Source, Source]
"""Chance's, player 1's and player 2's."""


class Policies(Protocol):
    """Every way of playing that a matrix needs, by number."""

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move: ...


@compile_methods
class AtRandom(NamedTuple):
    """The `Policies` in which every legal move is equally likely."""

    size: int = 1  # Numba cannot call the methods of an empty tuple

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move:
        return share_along(legal, random.random())


@allocating_helper
def draw(outcomes: Sequence[tuple[float, object]], first: int, total: int, random: Source) -> int:
    """The index of one of the `total` outcomes from `first` on, by their probabilities."""
    left = random.random()
    for k in range(first, first + total - 1):
        left -= outcomes[k][0]
        if left < 0:
            return k
    return first + total - 1


def _choices(position: SimultaneousPosition) -> tuple[Sequence[Move], Sequence[Move]]:
    """Each player's moves, in any order. One who only waits is ignored, so the mover's list will do for both."""
    return (_of_the_mover if isinstance(position, AtOnce) else _of_both)(position)


@overload(_choices, strict=False, jit_options={"forceinline": True})
def _compiled_choices(position: types.BaseNamedTuple) -> Implementation:
    return _of_the_mover if position.instance_class is AtOnce else _of_both


def _of_the_mover(position: UsersPosition) -> tuple[Sequence[Move], Sequence[Move]]:
    moves = unordered_moves_of(position.game)
    return moves, moves


def _of_both(position: UsersPosition) -> tuple[Sequence[Move], Sequence[Move]]:
    return position.moves(1), position.moves(2)


@allocating_helper
def play_out(
    position: SimultaneousPosition,
    turns: int,
    has_chance: bool,
    open_leaves: bool,
    check: MoveCheck,
    policies: Policies,
    numbers: tuple[int, int],
    sources: Sources,
) -> tuple[float, int]:
    """The rewards and last score of up to `turns` turns by the policies with these `numbers`, and DONE or a fault.

    Chance after the last turn is resolved only with `open_leaves`.
    """
    total, must_end, throws = 0.0, turns == TO_THE_END, 0
    (first, second), (chance_source, first_source, second_source) = numbers, sources
    while True:
        if has_chance and (turns or open_leaves):
            outcomes = chances_of(position)
            if len(outcomes):
                if not are_probabilities(outcomes, 0):
                    return 0.0, BAD_CHANCES
                if throws == MAX_DEPTH:
                    return 0.0, TOO_DEEP
                position, throws = outcomes[draw(outcomes, 0, len(outcomes), chance_source)][1], throws + 1
                continue
        if turns == 0:
            if must_end:
                return 0.0, TOO_DEEP
            break
        rows, cols = _choices(position)
        if count(rows) == 0 or count(cols) == 0:
            break
        one = policies.move(first, position, 1, rows, first_source)
        two = policies.move(second, position, 2, cols, second_source)
        total += reward_of(position, (one, two))
        after = position.step(one, two)
        if check is not None and (after is position or type(after) is not type(position)):
            check(position, after)
            has_chance = True
        position, turns, throws = after, turns - 1, 0
    return total + position.score(), DONE
