"""SIMD vectors for kernels: 64 bytes of numbers that behave like one number.

`load` reads a vector from the last axis of an array and `store` writes one. In between, `+ - *`,
comparisons, `&`, `min`, `max` and `where` act on every lane, and plain numbers are spread across
the lanes. Numba's own vectoriser widens 16-bit integers and gives up on short loops; these do not.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from gametheory._runtime.internals import BaseContext, DataModelManager, Signature, TypingContext, cgutils

VECTOR_BYTES = 64

Lanes = Any  # for annotations: vectors exist only inside kernels
Intrinsic = tuple[Signature, Callable[..., ir.Value]]
Typer = Callable[..., types.Type]
Number = TypeVar("Number", bound=np.generic)


def aligned_empty(shape: tuple[int, ...], dtype: type[Number]) -> NDArray[Number]:
    """As `np.empty`, but it starts on a multiple of VECTOR_BYTES, so that no vector straddles two cache lines."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + VECTOR_BYTES, np.uint8)
    # This is far quicker than memory.ctypes.data.
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))  # type: ignore[arg-type]
    return np.ndarray(shape, dtype, memory, -address % VECTOR_BYTES)


def aligned_zeros(shape: tuple[int, ...], dtype: type[Number]) -> NDArray[Number]:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


class _Vector(types.Type):
    def __init__(self, dtype: types.Type, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype} x {count})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _vector_of(array: types.Array) -> _Vector:
    return _Vector(array.dtype, 8 * VECTOR_BYTES // array.dtype.bitwidth)


def _spread(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type, vector: types.Type
) -> ir.Value:
    if isinstance(kind, _Vector) or not isinstance(vector, _Vector):
        return context.cast(builder, value, kind, vector)
    blank = ir.Constant(context.get_value_type(vector), None)
    first = builder.insert_element(blank, context.cast(builder, value, kind, vector.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None))


def _address(
    context: BaseContext, builder: ir.IRBuilder, kinds: tuple[types.Type, ...], values: list[ir.Value], vector: _Vector
) -> ir.Value:
    """Where `array[index]` starts; a last index that is left out is 0."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    given = zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [context.get_constant(types.intp, 0)] * (kinds[0].ndim - len(index))
    if context.enable_boundscheck:
        last = [*index[:-1], builder.add(index[-1], index[-1].type(vector.count - 1))]
        cgutils.get_item_pointer(context, builder, kinds[0], array, last, boundscheck=True)
    pointer = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


@intrinsic
def width(_: TypingContext, array: types.Array) -> Intrinsic:
    """How many of `array`'s numbers fill a vector."""
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, _vector_of(array).count)


@intrinsic
def largest(_: TypingContext, array: types.Array) -> Intrinsic:
    """The largest integer that `array` can hold."""
    return types.int64(array), lambda context, *_: context.get_constant(types.int64, array.dtype.maxval)


@intrinsic
def load(_: TypingContext, array: types.Array, index: types.BaseTuple) -> Intrinsic:
    """The vector that starts at `array[index]`, where `index` is a tuple."""
    return _vector_of(array)(array, index), _load


@intrinsic
def load_wide(_: TypingContext, array: types.Array, index: types.BaseTuple) -> Intrinsic:
    """As `load`, but a vector of four times the length."""
    return _Vector(array.dtype, 4 * _vector_of(array).count)(array, index), _load


def _load(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
    return builder.load(_address(context, builder, signature.args, values, signature.return_type), align=1)


@intrinsic
def store(_: TypingContext, array: types.Array, index: types.BaseTuple, value: types.Type) -> Intrinsic:
    """Write a vector, or a number in every lane, from `array[index]` on."""
    vector = _Vector(array.dtype, value.count) if isinstance(value, _Vector) else _vector_of(array)

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> None:
        address = _address(context, builder, signature.args, values, vector)
        builder.store(_spread(context, builder, values[2], value, vector), address, align=1)

    return types.none(array, index, value), generate


@intrinsic
def spread(_: TypingContext, value: types.Type, array: types.Array) -> Intrinsic:
    """`value` in every lane of the kind of vector that `array` holds."""
    vector = _vector_of(array)
    return vector(value, array), lambda context, builder, _, values: _spread(context, builder, values[0], value, vector)


@intrinsic
def to_floats(_: TypingContext, vector: _Vector) -> Intrinsic:
    """A vector of integers as 64-bit floats, with as many lanes, for sums that would not fit."""
    wide = _Vector(types.float64, vector.count)
    return wide(vector), lambda context, builder, _, values: builder.sitofp(values[0], context.get_value_type(wide))


@intrinsic
def any_lane(_: TypingContext, mask: _Vector) -> Intrinsic:
    """Whether a comparison holds in any lane."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        bits = ir.IntType(mask.count)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], bits), bits(0))

    return types.boolean(mask), generate


@intrinsic
def lowest_bit(_: TypingContext, bits: types.Integer) -> Intrinsic:
    """The place of the lowest bit that is set. One must be."""
    return types.uint64(bits), lambda context, builder, _, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def total(_: TypingContext, vector: _Vector) -> Intrinsic:
    """The sum of a vector's lanes."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        value, count = values[0], vector.count
        while count := count // 2:
            picks = ir.VectorType(ir.IntType(32), count)
            halves = (builder.shuffle_vector(value, value, picks(list(range(at, at + count)))) for at in (0, count))
            value = _arithmetic("add")(builder, vector, *halves)
        return builder.extract_element(value, ir.IntType(32)(0))

    return vector.dtype(vector), generate


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """`chosen if condition else otherwise`, lane by lane."""
    return chosen if condition else otherwise


@type_callable(where)
def _type_where(context: TypingContext) -> Typer:
    def typer(condition: types.Type, chosen: types.Type, otherwise: types.Type) -> types.Type:
        vectors = [kind for kind in (chosen, otherwise) if isinstance(kind, _Vector)]
        return vectors[0] if vectors else context.unify_types(types.unliteral(chosen), types.unliteral(otherwise))

    return typer


@lower_builtin(where, types.Any, types.Any, types.Any)
def _lower_where(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
    choices = (_spread(context, builder, values[at], signature.args[at], signature.return_type) for at in (1, 2))
    return builder.select(values[0], *choices)


Emit = Callable[[ir.IRBuilder, _Vector, ir.Value, ir.Value], ir.Value]


def _arithmetic(name: str) -> Emit:
    def emit(builder: ir.IRBuilder, vector: _Vector, left: ir.Value, right: ir.Value) -> ir.Value:
        if isinstance(vector.dtype, types.Float):
            return getattr(builder, "f" + name)(left, right, flags=["contract"])
        return getattr(builder, name)(left, right)

    return emit


def _comparison(symbol: str) -> Emit:
    def emit(builder: ir.IRBuilder, vector: _Vector, left: ir.Value, right: ir.Value) -> ir.Value:
        compare = builder.fcmp_ordered if isinstance(vector.dtype, types.Float) else builder.icmp_signed
        return compare(symbol, left, right)

    return emit


def _extreme(symbol: str) -> Emit:
    return lambda builder, vector, a, b: builder.select(_comparison(symbol)(builder, vector, a, b), a, b)


def _define(operation: Callable[..., object], emit: Emit, gives_mask: bool = False) -> None:
    # Typed and lowered directly: an overload would compile a function for each use.
    @type_callable(operation)
    def _type(_: TypingContext) -> Typer:
        def typer(left: types.Type, right: types.Type) -> types.Type | None:
            vector = left if isinstance(left, _Vector) else right
            if not isinstance(vector, _Vector):
                return None
            return _Vector(types.boolean, vector.count) if gives_mask else vector

        return typer

    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        vector = next(kind for kind in signature.args if isinstance(kind, _Vector))
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, vector, *(_spread(context, builder, value, kind, vector) for value, kind in pairs))

    for kinds in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(operation, *kinds)(lower)


for _name in "add", "sub", "mul":
    _define(getattr(operator, _name), _arithmetic(_name))
    _define(getattr(operator, "i" + _name), _arithmetic(_name))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define(operator.and_, _arithmetic("and_"))
_define(min, _extreme("<"))
_define(max, _extreme(">"))
