"""Games whose methods compile, and the few calls that differ between them and plain-Python games."""

from collections.abc import Iterable
from typing import Any

from numba import types
from numba.extending import overload

from gametheory.core.protocols import chances_of, key_of, reward_of
from gametheory.errors import GameError
from gametheory.jit.methods import Class, compile_methods


def compiled(cls: Class) -> Class:
    """Search this game at compiled speed.

    `cls` is a NamedTuple of 64-bit integers (or floats, or tuples of them), its moves are integers,
    and its methods keep to what Numba can compile. They stay ordinary methods too.
    """
    if not (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise GameError(f"only a NamedTuple can be compiled, and {cls.__name__} is not one")
    cls.is_compiled = True  # type: ignore[attr-defined]
    return compile_methods(cls)


def bits(mask: int) -> list[int]:
    """The numbers of the bits that are set. As the result of a compiled `moves`, it needs no memory."""
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


@overload(bits, strict=False, inline="always")
def _bits(mask: Any) -> Any:
    return lambda mask: mask


def enqueue(queue: list[Any], start: int, moves: Iterable[Any]) -> int:
    """Write `moves` into `queue` from `start` on, and return where they end."""
    queue[start:] = moves
    return len(queue)


@overload(enqueue, strict=False, jit_options={"forceinline": True})
def _enqueue(queue: Any, start: Any, moves: Any) -> Any:
    from numba.cpython.unsafe.numbers import trailing_zeros

    def from_mask(queue: Any, start: int, moves: Any) -> int:
        while len(queue) < start + 64:
            queue.append(0)
        while moves:
            queue[start] = trailing_zeros(moves)
            moves &= moves - 1
            start += 1
        return start

    def from_sequence(queue: Any, start: int, moves: Any) -> int:
        while len(queue) < start + len(moves):
            queue.append(0)
        for move in moves:
            queue[start] = move
            start += 1
        return start

    return from_mask if isinstance(moves, types.Integer) else from_sequence


def only_first(moves: Any) -> Any:
    """The first of `moves`, if there is one, as the same kind of collection."""
    return list(moves)[:1]


@overload(only_first, strict=False)
def _only_first(moves: Any) -> Any:
    if isinstance(moves, types.Integer):
        return lambda moves: moves & -moves
    if isinstance(moves, types.RangeType):
        return lambda moves: range(moves.start, moves.start + moves.step * min(1, len(moves)), moves.step)
    return lambda moves: moves[:1]


@overload(key_of, strict=False, jit_options={"forceinline": True})
def _key_of(position: Any) -> Any:
    if hasattr(position.instance_class, "key"):
        return lambda position: position.key()
    return lambda position: position


@overload(reward_of, strict=False, jit_options={"forceinline": True})
def _reward_of(position: Any, moves: Any) -> Any:
    if hasattr(position.instance_class, "reward"):
        return lambda position, moves: float(position.reward(*moves))
    return lambda position, moves: 0.0


@overload(chances_of, strict=False)
def _chances_of(position: Any) -> Any:
    if hasattr(position.instance_class, "chances"):
        return lambda position: position.chances()
    return lambda position: [(1.0, position)][:0]
