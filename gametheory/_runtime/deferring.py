"""Put off compiling a kernel while plain Python is the quicker way to a few small answers.

Which way a kernel runs depends on the disk cache and on the work done so far, so both must give the same bits.
"""

import functools
from collections.abc import Callable
from typing import cast

import numpy as np
from numba.extending import overload

from gametheory._runtime.internals import Dispatcher, before_compiling, is_on_disk
from gametheory._runtime.kernel import Function, compiler_options, dispatcher_for, guarded

_MOST_CELLS = 500  # in any one argument
_SECONDS_A_CELL = 12e-6  # about what plain Python takes; the work is counted, and never timed

_seconds_left = 0.5  # of plain Python in this process; compiling takes several times that


def deferred_kernel(function: Function) -> Function:
    """A `kernel` that runs as plain Python on its first small arguments, unless it has been compiled before."""
    return _deferred(function, dispatcher_for(function, allocates=True))


def deferred_helper(function: Function) -> Function:
    """A `deferred_kernel` that allocates nothing, and that costs other kernels no call."""
    return _deferred(function, dispatcher_for(function, allocates=False, inline=True))


def _deferred(function: Function, dispatcher: Dispatcher) -> Function:
    def in_plain_python(*arguments: object) -> object:
        global _seconds_left
        _seconds_left -= _SECONDS_A_CELL * _cells_in(arguments)
        with np.errstate(all="ignore"):  # compiled code does not warn
            return function(*arguments)

    def substitute(*arguments: object) -> Callable[..., object] | None:
        is_worth_deferring = _seconds_left > 0 and _cells_in(arguments) <= _MOST_CELLS
        return in_plain_python if is_worth_deferring and not is_on_disk(dispatcher, arguments) else None

    before_compiling(dispatcher, substitute)
    return cast(Function, guarded(dispatcher))


def stop_deferring() -> None:
    """Compile each kernel at its next call. A program that keeps to a clock calls this before it warms up."""
    global _seconds_left
    _seconds_left = 0


def compiled_form_of(plain: Callable[..., object]) -> Callable[[Function], Function]:
    """Mark a helper that kernels call in place of `plain`. It may use vectors, which Python does not have."""

    def register(function: Function) -> Function:
        options = {"forceinline": True, **compiler_options(allocates=False)}
        overload(plain, jit_options=options, strict=False)(lambda *_: function)
        return function

    return register


@functools.partial(np.vectorize, otypes=[float])
def multiply_add(a: float, b: float, c: float) -> float:
    """`a * b + c` with one rounding, as vectors work it out on a processor that has that instruction."""
    rounded_twice = a * b + c
    if not (a and b and c and abs(rounded_twice) < np.inf):
        return rounded_twice
    (a_top, a_bottom), (b_top, b_bottom), (c_top, c_bottom) = (x.as_integer_ratio() for x in (a, b, c))
    return (a_top * b_top * c_bottom + c_top * a_bottom * b_bottom) / (a_bottom * b_bottom * c_bottom)


def _cells_in(argument: object) -> int:
    return max(map(_cells_in, argument)) if isinstance(argument, tuple) else getattr(argument, "size", 1)
