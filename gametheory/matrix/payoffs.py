"""Turn what a user passes as payoffs into a checked array, without losing a digit."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gametheory.errors import GameError, LimitError

MAX_CELLS = 100_000_000
MAX_EXPONENT = 1000

_EXACT_IN_FLOAT = 2**53
_EXPONENT = re.compile(r"[eE][-+]?([\d_]+)\s*$")


def to_fraction(number: object) -> Fraction:
    """A number as it is written: 0.1 is 1/10, and so is "1/10"."""
    if isinstance(number, Fraction):
        return number
    if isinstance(number, numbers.Integral | np.bool_):
        return Fraction(int(number))
    if isinstance(number, numbers.Real | Decimal | str):
        text = str(number).replace("\N{MINUS SIGN}", "-")
        exponent = _EXPONENT.search(text)
        try:
            if not exponent or int(exponent[1]) <= MAX_EXPONENT:
                return Fraction(text)
        except (ValueError, ZeroDivisionError):
            pass
        else:
            raise LimitError(f"{text} has an exponent beyond the limit of {MAX_EXPONENT}")
    shown = repr(str(number)[:40]) if isinstance(number, str) else number
    raise GameError("the cell is empty" if number is None or shown == "''" else f"{shown} is not a finite number")


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise GameError(f"payoffs must be a table with at least one row and one column, not of shape {shape}")
    if shape[0] * shape[1] > MAX_CELLS:
        raise LimitError(f"a table is limited to {MAX_CELLS:,} cells, not {shape[0]:,} x {shape[1]:,}")


def checked_payoffs(table: Any) -> NDArray[Any]:
    """A read-only copy of `table`: machine numbers if they hold it exactly, and Fractions if not."""
    array = _as_array(table)
    check_shape(array.shape)
    kind = array.dtype.kind
    if kind in "iu" or (kind == "f" and array.itemsize <= 8 and np.isfinite(array).all()):
        payoffs = np.array(array, order="C")
    elif kind == "b":
        payoffs = array.astype(np.int8, order="C")
    else:
        payoffs = _fractions(array)
    payoffs.setflags(write=False)
    return payoffs


def _as_array(table: Any) -> NDArray[Any]:
    if type(table) is np.ndarray:
        return table
    if hasattr(table, "mask") and isinstance(table, np.ma.MaskedArray):
        return np.where(table.mask, np.array(None), table.data) if table.mask.any() else table.data
    try:
        array = np.asarray(table)
    except ValueError:
        raise GameError(_why_ragged(table)) from None
    if isinstance(table, list | tuple) and array.size:
        # Beside a string, NumPy turns True into text; beside a float, it rounds a large integer.
        if array.dtype.kind == "U":
            return np.array(table, dtype=object)
        if array.dtype.kind == "f" and np.abs(array).max() >= _EXACT_IN_FLOAT:
            objects = np.array(table, dtype=object)
            return array if all(isinstance(cell, float) for cell in objects.flat) else objects
    return array


def _why_ragged(table: Any) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in table]
    for i, length in enumerate(lengths):
        if length != lengths[0]:
            column = min(length, lengths[0]) + 1
            return f"row {i + 1}, column {column}: this row has {length} payoffs, and row 1 has {lengths[0]}"
    return "payoffs must be a table with one number in each cell"


def _fractions(array: NDArray[Any]) -> NDArray[np.object_]:
    exact = np.empty(array.shape, object)
    # Floats here are only being searched for the cell that is not finite.
    suspects = array.dtype.kind == "f" and not np.isfinite(array).all()
    for i, j in np.argwhere(~np.isfinite(array)) if suspects else np.ndindex(array.shape):
        try:
            exact[i, j] = to_fraction(array[i, j])
        except GameError as error:
            raise type(error)(f"row {i + 1}, column {j + 1}: {error}") from None
    return exact


def as_fractions(payoffs: NDArray[Any]) -> NDArray[Any]:
    return payoffs if payoffs.dtype == object else _fractions(payoffs)


def as_whole_numbers(payoffs: NDArray[Any]) -> tuple[NDArray[np.object_], int]:
    """Python ints, and the common denominator that they are to be divided by."""
    if payoffs.dtype.kind in "iu":
        return payoffs.astype(object), 1
    exact: Any = as_fractions(payoffs)
    unit = math.lcm(*{payoff.denominator for payoff in exact.flat})
    return np.frompyfunc(lambda payoff: payoff.numerator * (unit // payoff.denominator), 1, 1)(exact), unit


def fits_floats(payoffs: NDArray[Any]) -> bool:
    """Whether 64-bit floats hold every one of these numbers exactly."""
    kind, size = payoffs.dtype.kind, payoffs.itemsize
    if kind in "iu" and size == 8 and payoffs.size:
        return int(payoffs.min()) >= -_EXACT_IN_FLOAT and int(payoffs.max()) <= _EXACT_IN_FLOAT
    return kind in "biuf" and size <= 8


def as_floats(payoffs: NDArray[Any]) -> tuple[NDArray[np.float64], float]:
    """Floats, and an offset to add to them. The offset comes off first, so small differences survive."""
    if fits_floats(payoffs):
        return payoffs.astype(np.float64), 0.0
    exact = payoffs.astype(object)
    try:
        # Any offset within the range will do, and with payoffs of both signs, 0 cannot overflow.
        offset = 0.0 if exact.min() <= 0 <= exact.max() else float(exact.min(axis=1).max())
        return (exact - Fraction(offset)).astype(np.float64), offset
    except OverflowError:
        raise GameError("these payoffs are too large for floating point; solve with exact=True") from None
