"""Look into what `moves` returned without copying it. In compiled code that may be a mask, from `gt.bits`."""

from collections.abc import Iterable, Sequence

from numba import types
from numba.extending import overload

from gametheory._runtime.internals import trailing_zeros
from gametheory.core.compiled import Implementation
from gametheory.core.protocols import Move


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
