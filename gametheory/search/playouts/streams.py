"""Random streams that cost nothing to restart, and give the same draws compiled and in plain Python."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.hashing import scramble
from gametheory._runtime.kernel import nonallocating_kernel
from gametheory._runtime.methods import compile_methods
from gametheory.core.protocols import Move
from gametheory.search.playouts.listing import nth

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
            first, count = 0, start
        else:
            first, count = start, -((start - stop) // step)
        if count <= 0:
            raise ValueError("empty range for randrange()")
        return first + step * int(self.random() * count)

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

    def __init__(self) -> None:
        super().__init__(0)
        self.place = [0]

    def getrandbits(self, k: int) -> int:
        words = [self.randrange(2**32) << shift for shift in range(0, k, 32)]
        return sum(words) % 2**k
