"""Random streams, and picks among moves, that are the same compiled and in plain Python.

A stream costs nothing to restart. In compiled code, what `moves` returned may be a mask, from `gt.bits`.
"""

import math
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from gametheory._runtime.extensions import compile_methods, scramble
from gametheory._runtime.internals import trailing_zeros
from gametheory._runtime.kernel import nonallocating_kernel
from gametheory.core.compiled import Implementation
from gametheory.core.protocols import Move

Place: TypeAlias = list[int] | NDArray[np.int64]


class Source(Protocol):
    def random(self) -> float:
        """A number from 0 up to 1."""


@nonallocating_kernel
def _number_at(place: int) -> float:
    """SplitMix64, whose outputs can be had in any order."""
    return (np.uint64(scramble(place * -0x61C8864680B583EB)) >> np.uint64(11)) * 2.0**-53


class _Draws:
    """The methods of `random.Random` that a compiled policy may call. `place[0]` is how far the stream has got."""

    place: Place

    def random(self) -> float:
        self.place[0] += 1
        return _number_at(self.place[0])

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * math.sqrt(-2 * math.log(1 - self.random())) * math.cos(2 * math.pi * self.random())

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None:
            first, size = 0, start
        else:
            first, size = start, -((start - stop) // step)
        if size <= 0:
            raise ValueError("empty range for randrange()")
        return first + step * int(self.random() * size) if size > 1 else first

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1, 1)

    def choice(self, seq: Sequence[Move]) -> Move:
        return nth(seq, self.randrange(0, len(seq), 1))


class _Fields(NamedTuple):
    place: Place


@compile_methods
class CompiledStream(_Draws, _Fields):
    """The stream that kernels hold."""


class Stream(_Draws, random.Random):  # type: ignore[misc]
    """A whole `random.Random`, all of whose methods draw from this stream."""

    def __init__(self, place: int = 0) -> None:
        super().__init__(0)
        self.place = [place]

    def getrandbits(self, k: int) -> int:
        words = [self.randrange(2**32) << shift for shift in range(0, k, 32)]
        return sum(words) % 2**k


def count(moves: Sequence[Move]) -> int:
    return len(moves)


@overload(count, strict=False, jit_options={"forceinline": True})
def _count(moves: types.Type) -> Implementation:
    def of_mask(moves: int) -> int:
        total = 0
        while moves:
            moves &= moves - 1
            total += 1
        return total

    return of_mask if isinstance(moves, types.Integer) else lambda moves: len(moves)


def nth(moves: Sequence[Move], index: int) -> Move:
    return moves[index] if isinstance(moves, (list, range, tuple)) else list(moves)[index]


@overload(nth, strict=False, jit_options={"forceinline": True})
def _nth(moves: types.Type, index: types.Integer) -> Implementation:
    def of_mask(moves: int, index: int) -> int:
        # Stopping at a random index would be a branch that the processor cannot predict.
        rest = moves
        while moves:
            rest = moves if index == 0 else rest
            moves, index = moves & (moves - 1), index - 1
        return trailing_zeros(rest)

    if isinstance(moves, types.Integer):
        return of_mask
    if isinstance(moves, types.RangeType):
        return lambda moves, index: moves.start + moves.step * index
    if isinstance(moves, types.Set):
        return lambda moves, index: list(moves)[index]
    return lambda moves, index: moves[index]


def share_along(moves: Sequence[Move], share: float) -> Move:
    """The move that is this share of the way through `moves`, from 0 up to 1."""
    return (moves if isinstance(moves, (list, range, tuple)) else list(moves))[int(share * len(moves))]


@overload(share_along, strict=False, jit_options={"forceinline": True})
def _share_along(moves: types.Type, share: types.Float) -> Implementation:
    return lambda moves, share: nth(moves, int(share * count(moves)))


def unmasked(moves: Iterable[int]) -> Iterable[int]:
    """The moves as plain Python would see them."""
    return moves


@overload(unmasked, strict=False, jit_options={"forceinline": True})
def _unmasked(moves: types.Type) -> Implementation:
    if isinstance(moves, types.Integer):
        return lambda moves: [nth(moves, k) for k in range(count(moves))]
    return lambda moves: moves


def holds(moves: Sequence[int], move: int) -> bool:
    return move in moves


@overload(holds, strict=False, jit_options={"forceinline": True})
def _holds(moves: types.Type, move: types.Integer) -> Implementation:
    if isinstance(moves, types.Integer):
        return lambda moves, move: 0 <= move < 64 and moves >> move & 1 == 1
    return lambda moves, move: move in moves
