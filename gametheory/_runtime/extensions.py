"""What kernels can do with tuples beyond Numba's own: call a NamedTuple's methods, and hash one into 64 bits.

With methods, one source runs both compiled and as Python.
"""

import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import infer_getattr, lower_builtin, type_callable

from gametheory._runtime.internals import (
    AbstractTemplate,
    AttributeTemplate,
    BaseContext,
    Signature,
    TypingContext,
    cgutils,
)
from gametheory._runtime.kernel import allocating_helper, helper

Class = TypeVar("Class", bound=type)

_METHODS: dict[tuple[type, str], Callable[..., object]] = {}


def compile_methods(cls: Class) -> Class:
    """Make each method of the NamedTuple `cls` callable from kernels. It is compiled only if it is called."""
    for name, method in methods_of(cls).items():
        add_method(cls, name, allocating_helper(method))
    return cls


def methods_of(cls: type) -> dict[str, Callable[..., object]]:
    """The plain methods that were written for the NamedTuple `cls` or for a class that it extends."""
    members = {name: member for base in reversed(cls.__mro__[:-2]) for name, member in vars(base).items()}
    return {
        name: member
        for name, member in members.items()
        if inspect.isfunction(member) and not name.startswith(("__", "_repr", "_replace", "_asdict"))
    }


def add_method(cls: type, name: str, helper: Callable[..., object]) -> None:
    _METHODS[cls, name] = helper
    _lower_calls_to(name)


def can_call(kind: types.BaseNamedTuple, name: str) -> bool:
    """Whether kernels can call `name` on a NamedTuple of this Numba type."""
    return (kind.instance_class, name) in _METHODS


# Numba's overload_method would claim the name on every NamedTuple, hide fields of that name, and
# allow it only one number of arguments.
@infer_getattr
class _Methods(AttributeTemplate):
    key = types.BaseNamedTuple

    def generic_resolve(self, kind: types.BaseNamedTuple, name: str) -> types.BoundFunction | None:
        if not can_call(kind, name):
            return None

        class Call(AbstractTemplate):
            key = _Methods, name

            def generic(self, arguments: Sequence[types.Type], keywords: dict[str, types.Type]) -> Signature:
                function = self.context.resolve_value_type(_METHODS[kind.instance_class, name])
                return function.get_call_type(self.context, (kind, *arguments), keywords).as_method()

        return types.BoundFunction(Call, kind)


@functools.cache
def _lower_calls_to(name: str) -> None:
    @lower_builtin((_Methods, name), types.BaseNamedTuple, types.VarArg(types.Any))
    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        function = context.typing_context.resolve_value_type(_METHODS[signature.args[0].instance_class, name])
        call = context.get_function(function, function.get_call_type(context.typing_context, signature.args, {}))
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, values)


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
