"""Keep Ctrl-C out of Numba.

Numba runs Python code to hand back an array or a named tuple, and does not expect that code to raise.
A KeyboardInterrupt there crashes the process.
"""

import signal
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


def uninterrupted(call: Callable[..., Result], *arguments: Any) -> Result:
    """`call(*arguments)`, which must be brief. Ctrl-C takes effect when it returns."""
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        return call(*arguments)
    pending: list[Any] = []
    usual: Any = signal.signal(signal.SIGINT, lambda *received: pending.append(received))
    try:
        return call(*arguments)
    finally:
        signal.signal(signal.SIGINT, usual)
        if pending:
            usual(*pending[0])
