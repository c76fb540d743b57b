"""Hashing inside kernels."""

from collections.abc import Callable, Hashable

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from gametheory._runtime.internals import BaseContext, Signature, TypingContext, cgutils
from gametheory._runtime.kernel import helper


@helper
def scramble(number: int) -> int:
    """A one-to-one mix of a 64-bit integer, with the constants of SplitMix64."""
    bits = np.uint64(number)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


def fingerprint(key: Hashable) -> int:
    """A 64-bit hash of an integer, or of nested tuples of numbers. Different integers never collide."""
    raise NotImplementedError("only kernels can call this")


@type_callable(fingerprint)
def _type_fingerprint(_: TypingContext) -> Callable[[types.Type], types.Type]:
    return lambda key: types.int64


@lower_builtin(fingerprint, types.Any)
def _lower_fingerprint(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
) -> ir.Value:
    def absorb(result: ir.Value, value: ir.Value, kind: types.Type) -> ir.Value:
        if isinstance(kind, types.BaseTuple):
            for member, member_kind in zip(cgutils.unpack_tuple(builder, value), kind, strict=True):
                result = absorb(result, member, member_kind)
            return result
        if isinstance(kind, types.Float):
            word = builder.bitcast(context.cast(builder, value, kind, types.float64), result.type)
        else:
            word = context.cast(builder, value, kind, types.int64)
        return context.compile_internal(builder, _absorb, types.int64(types.int64, types.int64), [result, word])

    return absorb(context.get_constant(types.int64, 0), values[0], signature.args[0])


def _absorb(result: int, word: int) -> int:
    return scramble((result ^ word) + 0x1E3779B97F4A7C15)
