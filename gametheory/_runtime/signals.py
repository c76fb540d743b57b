"""Keep Ctrl-C out of Numba.

Numba runs Python code to hand back an array or a named tuple, and does not expect that code to raise.
A KeyboardInterrupt there crashes the process.
"""

# The module `signal` wraps these same calls in enums, which takes longer than a small search.
import _signal as signal  # type: ignore[import-not-found]
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

Result = TypeVar("Result")


def uninterrupted(call: Callable[..., Result], *arguments: object) -> Result:
    """`call(*arguments)`, which must be brief. Ctrl-C takes effect when it returns."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        return call(*arguments)
    interrupted: list[FrameType | None] = []
    signal.signal(signal.SIGINT, lambda _, frame: interrupted.append(frame))
    try:
        return call(*arguments)
    finally:
        signal.signal(signal.SIGINT, usual)
        if interrupted:
            usual(signal.SIGINT, interrupted[0])
