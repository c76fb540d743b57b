"""The kinds of number and array in a matrix game, and how to find a move that may be an array."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Number = float | Fraction
Floats = NDArray[np.floating]
Indices = NDArray[np.intp]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Exact = NDArray[np.object_]  # of Fractions or Python ints
Numbers = NDArray[Any]  # floats, integers or exact: which one is known only at run time
TableLike = ArrayLike | Sequence[Sequence[object]]
Labels = Sequence[object]


def index_of(moves: Sequence[object], move: object) -> int | None:
    """Where `move` stands among `moves`. Unlike `list.index`, it takes moves that are or hold arrays."""
    try:
        return list(moves).index(move)
    except ValueError:
        return next((k for k, listed in enumerate(moves) if _are_equal(listed, move)), None)


def _are_equal(first: object, second: object) -> bool:
    """Arrays are compared whole. An object that cannot say, as when it holds arrays, equals only itself."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)  # type: ignore[arg-type]
    try:
        return first is second or bool(first == second)
    except ValueError:
        are_alike = isinstance(first, list | tuple) and isinstance(second, type(first)) and len(first) == len(second)
        return are_alike and all(map(_are_equal, first, second))  # type: ignore[call-overload]
