"""The one playout, for `playouts` and for `mcts`, and the kernel that plays out cells: compiled or as plain Python."""

import inspect
import random
from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias, cast

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from gametheory._runtime.extensions import compile_methods
from gametheory._runtime.kernel import allocating_helper, kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import Implementation
from gametheory.core.protocols import (
    Move,
    SimultaneousPosition,
    UsersPosition,
    after_moves,
    chances_of,
    has_ended,
    reward_of,
    unordered_moves_of,
)
from gametheory.core.streams import CompiledStream, Source, Stream, count, share_along
from gametheory.core.turns import AtOnce
from gametheory.matrix.types import Floats, Integers
from gametheory.search.budget import MAX_DEPTH, TO_THE_END
from gametheory.search.runner import BAD_CHANCES, DONE, NOT_A_NUMBER, TOO_DEEP, MoveCheck

_STREAM_LENGTH = 2**40

Sources: TypeAlias = tuple[Source, Source, Source]
"""Chance's, player 1's and player 2's."""

Chance: TypeAlias = bool | None
"""Whether to ask for `chances`. None, for a compiled game that has none, spares the compiler all the code for them."""

OwnDice: TypeAlias = Stream | CompiledStream | None
"""What a game that throws its own dice is given. In plain Python it is None for any other game."""


class Policies(Protocol):
    """Every way of playing that a matrix needs, by number."""

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move: ...


@compile_methods
class AtRandom(NamedTuple):
    """The `Policies` in which every legal move is equally likely."""

    always_draws: bool = False  # if not, a forced move draws nothing, so that its cells can be exact

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move:
        return share_along(legal, random.random()) if self.always_draws else any_move(legal, random)


@allocating_helper
def any_move(legal: Sequence[Move], random: Source) -> Move:
    return share_along(legal, random.random() if count(legal) > 1 else 0.0)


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


def stepped(position: SimultaneousPosition, one: Move, two: Move, dice: OwnDice) -> SimultaneousPosition:
    if dice is None:
        return position.step(one, two)
    if isinstance(position, AtOnce):
        move = one if position.game.player() == 1 else two
        return AtOnce(cast(UsersPosition, after_moves(position.game, (move,), cast(Stream, dice))))
    return cast(SimultaneousPosition, after_moves(position, (one, two), cast(Stream, dice)))


@overload(stepped, strict=False, jit_options={"forceinline": True})
def _compiled_stepped(
    position: types.BaseNamedTuple, one: types.Type, two: types.Type, dice: types.Type
) -> Implementation:
    in_turns = position.instance_class is AtOnce
    method = position[0].instance_class.play if in_turns else position.instance_class.step
    if "random" not in inspect.signature(method).parameters:
        return lambda position, one, two, dice: position.step(one, two)
    if in_turns:
        return lambda position, one, two, dice: AtOnce(
            position.game.play(one if position.game.player() == 1 else two, dice)
        )
    return lambda position, one, two, dice: position.step(one, two, dice)


@allocating_helper
def play_out(
    position: SimultaneousPosition,
    turns: int,
    chance: Chance,
    open_leaves: bool,
    check: MoveCheck,
    policies: Policies,
    numbers: tuple[int, int],
    sources: Sources,
    dice: OwnDice,
    discount: float,
) -> tuple[float, float, SimultaneousPosition, int]:
    """Up to `turns` turns by the policies with these `numbers`, each discounted once more than the one before.

    It gives their rewards, the weight of the last, the position after it, and DONE or a fault. Chance after the last
    turn is resolved only with `open_leaves`.
    """
    total, weight, must_end, throws, has_chance = 0.0, 1.0, turns == TO_THE_END, 0, chance
    (first, second), (chance_source, first_source, second_source) = numbers, sources
    while True:
        if chance is not None and has_chance and (turns or open_leaves):
            outcomes = chances_of(position)
            if len(outcomes):
                if not are_probabilities(outcomes, 0):
                    return total, weight, position, BAD_CHANCES
                if throws == MAX_DEPTH:
                    return total, weight, position, TOO_DEEP
                position, throws = outcomes[draw(outcomes, 0, len(outcomes), chance_source)][1], throws + 1
                continue
        if turns == 0:
            if must_end:
                return total, weight, position, TOO_DEEP
            break
        rows, cols = _choices(position)
        if has_ended(count(rows), count(cols)):
            break
        one = policies.move(first, position, 1, rows, first_source)
        two = policies.move(second, position, 2, cols, second_source)
        weight *= discount
        total += weight * reward_of(position, (one, two))
        after = stepped(position, one, two, dice)
        if check is not None and (after is position or type(after) is not type(position)):
            check(position, after)
            has_chance = True
        position, turns, throws = after, turns - 1, 0
    return total, weight, position, DONE


class Side(NamedTuple):
    """A player's candidates. Each opens with its move, unless it is a script, and goes on by its numbered policy."""

    moves: Sequence[Move] | Integers
    is_script: Sequence[bool] | NDArray[np.bool_]
    numbers: Sequence[int] | Integers


class Plan(NamedTuple):
    rows: Side
    cols: Side
    turns: int  # after the first
    has_chance: bool


class Requests(NamedTuple):
    """The playout k is of the cell (i[k], j[k]), from seeds[k]. Its result goes into payoffs[k]."""

    i: Integers
    j: Integers
    seeds: Integers
    payoffs: Floats

    def part(self, which: slice) -> "Requests":
        return Requests(self.i[which], self.j[which], self.seeds[which], self.payoffs[which])


@kernel
def occurrences(cells: Integers, size: int) -> Integers:
    """For each item, how often its cell has come before."""
    seen, before = np.zeros(size, np.int64), np.empty(len(cells), np.int64)
    for k, cell in enumerate(cells):
        before[k] = seen[cell]
        seen[cell] += 1
    return before


@allocating_helper
def play_cell(
    root: SimultaneousPosition,
    plan: Plan,
    check: MoveCheck,
    policies: Policies,
    streams: tuple[Stream, Stream, Stream] | tuple[CompiledStream, CompiledStream, CompiledStream],
    dice: OwnDice,
    i: int,
    j: int,
    seed: int,
) -> tuple[float, int, bool]:
    """One playout's result, DONE or a fault, and whether it drew from the streams."""
    for k in range(3):
        streams[k].place[0] = seed + k * _STREAM_LENGTH
    one = _opening(root, 1, plan.rows, i, policies, streams[1])
    two = _opening(root, 2, plan.cols, j, policies, streams[2])
    reward, after = reward_of(root, (one, two)), stepped(root, one, two, dice)
    if check is not None:
        check(root, after)
    numbers = plan.rows.numbers[i], plan.cols.numbers[j]
    rest, _, last, status = play_out(
        after, plan.turns, plan.has_chance, True, check, policies, numbers, streams, dice, 1.0
    )
    if status == DONE:
        rest += last.score()
    if not abs(reward + rest) < np.inf:
        status = NOT_A_NUMBER
    drew = False
    for k in range(3):
        drew |= streams[k].place[0] != seed + k * _STREAM_LENGTH
    return reward + rest, status, drew


@allocating_helper
def _opening(root: SimultaneousPosition, player: int, side: Side, k: int, policies: Policies, random: Source) -> Move:
    if side.is_script[k]:
        return policies.move(side.numbers[k], root, player, root.moves(player), random)
    return side.moves[k]


@kernel
def play_cells(
    root: SimultaneousPosition, plan: Plan, policies: Policies, requests: Requests, seeds_numba: bool
) -> tuple[int, bool]:
    """DONE or the first fault, and whether anything was drawn. Numba's generators stand in for the global ones."""
    places = np.zeros(3, np.int64)
    streams, drew = (CompiledStream(places[:1]), CompiledStream(places[1:2]), CompiledStream(places[2:])), seeds_numba
    for k, seed in enumerate(requests.seeds):
        if seeds_numba:
            np.random.seed(seed % 2**32)  # noqa: NPY002
            random.seed(seed >> 30)
        i, j = requests.i[k], requests.j[k]
        payoff, status, drew_now = play_cell(root, plan, None, policies, streams, streams[0], i, j, seed)
        if status != DONE:
            return status, drew
        requests.payoffs[k], drew = payoff, drew or drew_now
    return DONE, drew
