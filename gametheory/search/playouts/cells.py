"""The kernel that plays out a list of cells."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.kernel import allocating_helper, kernel
from gametheory.core.protocols import Move, SimultaneousPosition, reward_of
from gametheory.matrix.types import Floats
from gametheory.search.playouts.playout import Policies, play_out
from gametheory.search.playouts.streams import CompiledStream, Source, Stream
from gametheory.search.runner import DONE, NOT_A_NUMBER, MoveCheck

Integers = NDArray[np.int64]

SEEDS = 2**62
_STREAM_LENGTH = 2**40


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
    i: int,
    j: int,
    seed: int,
) -> tuple[float, int, bool]:
    """One playout's result, DONE or a fault, and whether it drew from the streams."""
    for k in range(3):
        streams[k].place[0] = seed + k * _STREAM_LENGTH
    one = _opening(root, 1, plan.rows, i, policies, streams[1])
    two = _opening(root, 2, plan.cols, j, policies, streams[2])
    reward, after = reward_of(root, (one, two)), root.step(one, two)
    if check is not None:
        check(root, after)
    numbers = plan.rows.numbers[i], plan.cols.numbers[j]
    rest, status = play_out(after, plan.turns, plan.has_chance, True, check, policies, numbers, streams)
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
        payoff, status, drew_now = play_cell(root, plan, None, policies, streams, requests.i[k], requests.j[k], seed)
        if status != DONE:
            return status, drew
        requests.payoffs[k], drew = payoff, drew or drew_now
    return DONE, drew
