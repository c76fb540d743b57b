"""Games whose methods compile, and the few calls that differ between them and plain-Python games."""

import functools
from collections.abc import Callable, Iterable, Sequence

from numba import TypingError, types
from numba.extending import overload

from gametheory._runtime.extensions import Class, can_call, compile_methods, fingerprint
from gametheory._runtime.internals import trailing_zeros
from gametheory._runtime.kernel import is_ours
from gametheory.core.protocols import (
    Move,
    OptionalMethods,
    chances_of,
    key_of,
    reward_of,
    unordered_moves_of,
    value_key_of,
)
from gametheory.errors import GameError

Implementation = Callable[..., object]

WHOLE_MOVES = "moves() must return integers"


def compiled(cls: Class) -> Class:
    """Search this game at compiled speed. Its methods stay ordinary methods too.

    It is compiled at its first search, and again if a global that it uses has changed. Indices are checked.
    Integers have 64 bits.

    Args:
        cls: A NamedTuple of numbers, or of tuples of them. Its moves are integers, and its methods keep to
            what Numba can compile.

    Returns:
        The same class.

    Example:
        >>> import gametheory as gt
        >>> from typing import NamedTuple
        >>> @gt.compiled
        ... class Guess(NamedTuple):
        ...     guess: int
        ...     def player(self): return 1
        ...     def moves(self): return range(1, 1 if self.guess else 10)
        ...     def play(self, move): return Guess(move)
        ...     def score(self): return -abs(self.guess - 7)
        >>> gt.alphabeta(Guess(0)).move
        7
    """
    if not (isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise GameError(f"only a NamedTuple can be compiled, and {getattr(cls, '__name__', cls)} is not one")
    cls._is_compiled = True  # type: ignore[attr-defined]
    return compile_methods(cls) if is_ours(cls) else cls


def is_compiled(position: object) -> bool:
    return is_compiled_class(type(position))


def is_compiled_class(cls: type) -> bool:
    """A subclass has rules of its own, so it is compiled only if it asks to be."""
    return "_is_compiled" in vars(cls)


def bits(mask: int) -> list[int]:
    """The numbers of the bits that are set. As the result of a compiled `moves`, it needs no memory.

    Args:
        mask: A whole number that is not negative.

    Returns:
        The bits' numbers, from the lowest, which is 0. Compiled code can only return them, not loop over them.

    Example:
        >>> import gametheory as gt
        >>> gt.bits(0b10110)
        [1, 2, 4]
    """
    return list(_bits_of(mask))


@functools.lru_cache(2**15)  # a search in plain Python meets the same hands again and again
def _bits_of(mask: int) -> tuple[int, ...]:
    return tuple([bit for bit in range(mask.bit_length()) if mask >> bit & 1])


@overload(bits, strict=False, inline="always")
def _bits(mask: types.Integer) -> Implementation:
    return lambda mask: mask


def enqueue(queue: list[Move], start: int, moves: Iterable[Move]) -> int:
    """Write `moves` into `queue` from `start` on, and return where they end."""
    queue[start:] = moves
    return len(queue)


@overload(enqueue, strict=False, jit_options={"forceinline": True})
def _enqueue(queue: types.List, start: types.Integer, moves: types.Type) -> Implementation:
    def from_mask(queue: list[int], start: int, moves: int) -> int:
        while len(queue) < start + 64:
            queue.append(0)
        while moves:
            queue[start] = trailing_zeros(moves)
            moves &= moves - 1
            start += 1
        return start

    def from_sequence(queue: list[int], start: int, moves: Sequence[int]) -> int:
        while len(queue) < start + len(moves):
            queue.append(0)
        for move in moves:
            queue[start] = move
            start += 1
        return start

    if isinstance(moves, types.Integer):
        return from_mask
    move = moves.iterator_type.yield_type if isinstance(moves, types.IterableType) else moves
    if not isinstance(move, types.Integer | types.Boolean):
        raise TypingError(f"{WHOLE_MOVES}, not {move}")
    return from_sequence


def promote(queue: list[Move], first: int, last: int, move: Move) -> None:
    """Bring `move` to the front of queue[first:last], if it is there."""
    try:
        if move in queue[first + 1 : last]:
            queue.insert(first, queue.pop(queue.index(move, first)))
    except ValueError:  # moves that are arrays cannot be compared
        pass


@overload(promote, strict=False, jit_options={"forceinline": True})
def _promote(queue: types.List, first: types.Integer, last: types.Integer, move: types.Integer) -> Implementation:
    def shift(queue: list[int], first: int, last: int, move: int) -> None:
        for at in range(first, last):
            if queue[at] == move:
                for later in range(at, first, -1):
                    queue[later] = queue[later - 1]
                queue[first] = move
                return

    return shift


def is_same(move: Move, other: Move) -> bool:
    """Whether two moves are equal. Arrays, which cannot be promoted either, never are."""
    try:
        return bool(move == other)
    except ValueError:
        return False


@overload(is_same, strict=False, jit_options={"forceinline": True})
def _is_same(move: types.Integer, other: types.Integer) -> Implementation:
    return lambda move, other: move == other


def only_first(moves: Sequence[Move]) -> Sequence[Move]:
    """The first of `moves`, if there is one, as the same kind of collection."""
    return list(moves)[:1]


@overload(only_first, strict=False)
def _only_first(moves: types.Type) -> Implementation:
    if isinstance(moves, types.Integer):
        return lambda moves: moves & -moves
    if isinstance(moves, types.RangeType):
        return lambda moves: range(moves.start, moves.start + moves.step * min(1, len(moves)), moves.step)
    return lambda moves: moves[:1]


@overload(key_of, strict=False, jit_options={"forceinline": True})
def _key_of(position: types.BaseNamedTuple) -> Implementation:
    if can_call(position, "key"):
        return lambda position: position.key()
    return lambda position: position


@overload(value_key_of, strict=False, jit_options={"forceinline": True})
def _value_key_of(position: types.BaseNamedTuple, to_the_end: types.Boolean) -> Implementation:
    def of_either_type(position: OptionalMethods, to_the_end: bool) -> int:
        return fingerprint(position.canonical_key()) if to_the_end else fingerprint(key_of(position))

    return of_either_type if can_call(position, "canonical_key") else lambda position, to_the_end: key_of(position)


@overload(unordered_moves_of, strict=False, jit_options={"forceinline": True})
def _unordered_moves_of(position: types.BaseNamedTuple) -> Implementation:
    if can_call(position, "unordered_moves"):
        return lambda position: position.unordered_moves()
    return lambda position: position.moves()


@overload(reward_of, strict=False, jit_options={"forceinline": True})
def _reward_of(position: types.BaseNamedTuple, moves: types.BaseTuple) -> Implementation:
    if can_call(position, "reward"):
        return lambda position, moves: float(position.reward(*moves))
    return lambda position, moves: 0.0


@overload(chances_of, strict=False)
def _chances_of(position: types.BaseNamedTuple) -> Implementation:
    if can_call(position, "chances"):
        return lambda position: position.chances()
    return lambda position: [(1.0, position)][:0]
