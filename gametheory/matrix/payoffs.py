"""Turn what a user passes as payoffs into a checked array, without losing a digit."""

import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from gametheory import display
from gametheory.errors import GameError, LimitError
from gametheory.matrix.types import Exact, Floats, Number, Numbers, TableLike

MAX_CELLS = 100_000_000
MAX_EXPONENT = 1000
EXACT_IN_FLOAT = 2**53

_FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FIGURE DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{FRACTION SLASH}": "/", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {chr(ord(mark) + 0xFEE0): mark for mark in "0123456789.+-%"}  # the full-width forms
    # The spaces keep a fraction apart from the digits beside it.
    | {sign: f" {Fraction(unicodedata.numeric(sign)).limit_denominator(10)} " for sign in _FRACTION_SIGNS}
)
_TYPED = re.compile(r"([-+]?) *(?:(?:(\d+) +)?(\d+) */ *(\d+)|([\d.]+) *(%?))")
_EXPONENT = re.compile(r"[eE][-+]?([\d_]+)\s*$")
_NOT_A_TABLE = {
    0: "a single number or text. For a file, use gt.read_game",
    3: "of shape {}. For both players' payoffs in each cell, use gt.as_game",
}
_COINCIDENCE = 1e-5  # at most about this share of all floats is taken for a simple fraction
_LARGEST_DENOMINATOR = 10**9


def to_fraction(number: object) -> Fraction:
    """A number as it is written: 0.1 is 1/10, and so is "1/10". The float nearest to 1/3 is 1/3."""
    if isinstance(number, float | np.float32) and math.isfinite(number):
        return _simple_fraction(number) or Fraction(*Decimal(str(number)).as_integer_ratio())
    if isinstance(number, Fraction):
        return number
    if isinstance(number, numbers.Integral | np.bool_):
        return Fraction(int(number))
    if isinstance(number, numbers.Real | Decimal | str):
        text = str(number).translate(TYPOGRAPHY).strip()
        exponent = _EXPONENT.search(text)
        try:
            if not exponent or int(exponent[1]) <= MAX_EXPONENT:
                return _as_typed(text)
        except (ValueError, ZeroDivisionError):
            pass
        else:
            raise LimitError(f"{text} has an exponent beyond the limit of {MAX_EXPONENT}")
    if isinstance(number, np.ndarray) and not number.ndim:
        return to_fraction(number[()])
    shown = repr(str(number)[:40]) if isinstance(number, str) else str(number)
    raise GameError("the cell is empty" if number is None or shown == "''" else f"{shown} is not a finite number")


def _as_typed(text: str) -> Fraction:
    """Beside what `Fraction` takes: "1 / 3", "-2 1/2" and "60%"."""
    if not ((" " in text or "%" in text) and (found := _TYPED.fullmatch(text))):
        return Fraction(text)
    sign, whole, top, bottom, plain, percent = found.groups()
    size = Fraction(plain) / (100 if percent else 1) if plain else int(whole or 0) + Fraction(int(top), int(bottom))
    return -size if sign == "-" else size


def _simple_fraction(number: float | np.float32) -> Fraction | None:
    """A fraction that rounds to `number` and is too simple to do so by chance, found by continued fractions."""
    spacing = math.ulp(number) if isinstance(number, float) else abs(float(np.spacing(number)))
    limit = min(math.sqrt(_COINCIDENCE / spacing), _LARGEST_DENOMINATOR)
    remainder, divisor = number.as_integer_ratio()
    remainder, denominator, previous = remainder % divisor, 1, 0
    while remainder and (following := divisor // remainder * denominator + previous) <= limit:
        denominator, previous = following, denominator
        divisor, remainder = remainder, divisor % remainder
    numerator = round(float(number) * denominator)
    return Fraction(numerator, denominator) if limit >= 1 and numerator / denominator == number else None


def cell_name(i: int, j: int) -> str:
    return f"row {i + 1}, column {j + 1}"


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        rule = "payoffs must be a table with at least one row and one column, such as [[2, -1], [-1, 1]]"
        raise GameError(f"{rule}, not {_NOT_A_TABLE.get(len(shape), 'of shape {}').format(shape)}")
    if shape[0] * shape[1] > MAX_CELLS:
        raise LimitError(f"a table is limited to {MAX_CELLS:,} cells, not {shape[0]:,} x {shape[1]:,}")


def check_two_players(count: int) -> None:
    if count != 2:
        raise GameError(f"only two-player games are handled, and this one has {count} players")


def checked_payoffs(table: TableLike) -> Numbers:
    """A read-only copy of `table`: machine numbers if they hold it exactly, and Fractions if not."""
    array = as_array(table)
    check_shape(array.shape)
    kind = array.dtype.kind
    # On a small table, counting is much quicker than `all`.
    if kind in "iu" or (kind == "f" and array.itemsize <= 8 and np.count_nonzero(np.isfinite(array)) == array.size):
        payoffs = np.array(array, order="C")
    elif kind == "b":
        payoffs = array.astype(np.int8, order="C")
    else:
        payoffs = _fractions(array)
    payoffs.setflags(write=False)
    return payoffs


def as_array(table: object) -> Numbers:
    """`table` as an array of any shape, unchecked but with no number rounded."""
    if type(table) is np.ndarray:
        return table
    if hasattr(table, "mask") and isinstance(table, np.ma.MaskedArray):
        return np.where(table.mask, np.array(None), table.data) if table.mask.any() else table.data
    try:
        array = np.asarray(table)
    except ValueError:
        return _as_objects(table if isinstance(table, Sequence) else [])
    if isinstance(table, list | tuple) and array.size:
        # Beside a string, NumPy turns True into text; beside a float, it rounds a large integer.
        if array.dtype.kind == "U":
            return np.array(table, dtype=object)
        if array.dtype.kind == "f" and np.abs(array).max() >= EXACT_IN_FLOAT:
            objects = np.array(table, dtype=object)
            return array if all(isinstance(cell, float) for cell in objects.flat) else objects
    return array


def _as_objects(table: Sequence[object]) -> Exact:
    """A table whose cells differ in shape, as pairs do from gaps. A ragged one is refused."""
    rows = [list(row) if isinstance(row, Sequence | np.ndarray) else [row] for row in table]
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            place = cell_name(i, min(len(row), len(rows[0])))
            raise GameError(f"{place}: this row has {len(row)} payoffs, and row 1 has {len(rows[0])}")
    return np.array([np.fromiter(row, object) for row in rows])


def constant_sum(first: Numbers, second: Numbers, place: Callable[[int, int], str] = cell_name) -> Number:
    """What two players' checked payoffs add up to in every cell. `place` names a cell where they do not."""
    if first.shape != second.shape:
        raise GameError(f"the players' tables have different shapes, {first.shape} and {second.shape}")
    precisions = [np.finfo(table.dtype.name).eps for table in (first, second) if table.dtype.kind == "f"]
    if precisions:
        # Floats computed as `constant - payoff` are off by their rounding, and no more.
        sums = first.astype(float) + second.astype(float)
        sizes = np.abs(first.astype(float)) + np.abs(second.astype(float))
        surest = divmod(int(sizes.argmin()), sizes.shape[1])
        differs = np.abs(sums - sums[surest]) > max(precisions) * (sizes + sizes[surest])
    else:
        sums, surest = first.astype(object) + second.astype(object), (0, 0)
        differs = sums != sums[surest]
    if differs.any():
        i, j = np.argwhere(differs)[0]
        raise GameError(
            f"the game is not constant-sum: the payoffs add up to {display.number(sums[surest])} in "
            f"{place(*surest)}, but to {display.number(sums[i, j])} in {place(i, j)}"
        )
    return sums.item(*surest)


def _fractions(array: Numbers) -> Exact:
    if array.dtype.kind == "f" and np.isfinite(array).all():
        distinct, places = np.unique(array, return_inverse=True)
        return np.fromiter(map(to_fraction, distinct), object)[places].reshape(array.shape)
    if array.dtype == object and set(map(type, array.flat)) == {Fraction}:
        return np.array(array, order="C")
    exact = np.empty(array.shape, object)
    # Floats here are only being searched for the cell that is not finite.
    for i, j in np.argwhere(~np.isfinite(array)) if array.dtype.kind == "f" else np.ndindex(array.shape):
        try:
            exact[i, j] = to_fraction(array[i, j])
        except GameError as error:
            raise type(error)(f"{cell_name(i, j)}: {error}") from None
    return exact


def as_fractions(payoffs: Numbers) -> Numbers:
    return payoffs if payoffs.dtype == object else _fractions(payoffs)


def as_whole_numbers(payoffs: Numbers) -> tuple[Exact, int]:
    """Python ints, and the common denominator that they are to be divided by."""
    if payoffs.dtype.kind in "iu":
        return payoffs.astype(object), 1
    exact = as_fractions(payoffs)
    unit = math.lcm(*{payoff.denominator for payoff in exact.flat})
    return np.frompyfunc(lambda payoff: payoff.numerator * (unit // payoff.denominator), 1, 1)(exact), unit


def fits_floats(payoffs: Numbers) -> bool:
    """Whether 64-bit floats hold every one of these numbers exactly."""
    kind, size = payoffs.dtype.kind, payoffs.itemsize
    if kind in "iu" and size == 8 and payoffs.size:
        return int(payoffs.min()) >= -EXACT_IN_FLOAT and int(payoffs.max()) <= EXACT_IN_FLOAT
    return kind in "biuf" and size <= 8


def as_floats(payoffs: Numbers) -> tuple[Floats, float]:
    """Floats, and an offset to add to them. The offset comes off first, so small differences survive."""
    if fits_floats(payoffs):
        return payoffs.astype(np.float64), 0.0
    ratios = [payoff.as_integer_ratio() for payoff in payoffs.ravel().tolist()]  # far quicker than Fractions

    def less(offset: float) -> Floats:
        top, bottom = offset.as_integer_ratio()
        return np.reshape([(p * bottom - top * q) / (q * bottom) for p, q in ratios], payoffs.shape)

    try:
        rough = less(0.0)
        # Any offset within the range will do, and with payoffs of both signs, 0 cannot overflow.
        offset = 0.0 if rough.min() <= 0 <= rough.max() else float(rough.min(axis=1).max())
        return less(offset) if offset else rough, offset
    except OverflowError:
        raise GameError("these payoffs are too large for floating point; solve with exact=True") from None
