"""The decorators for compiled functions, and the keys of their disk cache.

Numba's own cache watches only the file that a function is in, so it misses edits to callees, and
two processes that save different signatures at once can overwrite each other's code. Here each
signature has its own file, named after every source that it can reach.
"""

import functools
import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar, cast

import numba
from numba import types
from numba.extending import register_jitable

from gametheory._runtime import progress
from gametheory._runtime.internals import (
    Dispatcher,
    ThriftyCompiler,
    inline_in_callers,
    keep_on_disk,
    reference_counting,
)
from gametheory._runtime.sources import EditedError, reachable_sources
from gametheory.errors import GameError

if numba.config.DISABLE_JIT:
    raise GameError("gametheory's kernels run only when compiled, so unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., object])

COMPILING = threading.Event()
"""Set whenever a kernel is not found on disk. Whoever watches it clears it."""


def kernel(function: Function) -> Function:
    """Compile `function` on first use, without the GIL, and keep the result on disk."""
    return _compile(function, allocates=True)


def nonallocating_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so need not count references."""
    return _compile(function, allocates=False)


def _compile(function: Function, allocates: bool) -> Function:
    dispatcher = numba.njit(function, nogil=True, pipeline_class=ThriftyCompiler, **_options(allocates))
    keep_on_disk(dispatcher, functools.partial(_digest, function.__module__), _note_compiling)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Let kernels call `function`, which must not allocate. Called from Python, it is plain Python.

    It counts no references, because in a hot loop those atomic updates cost more than the work.
    """
    inline_in_callers(function, _options(allocates=False))
    return function


def allocating_helper(function: Function) -> Function:
    """A `helper` that may make arrays and lists."""
    inline_in_callers(function, _options(allocates=True))
    return function


def checked_helper(function: Function) -> Function:
    """A `helper` for a user's code. As in Python, a bad index or a division by zero raises an error."""
    return register_jitable(forceinline=True, boundscheck=True, **_options(allocates=True, errors="python"))(function)


def _options(allocates: bool, errors: str = "numpy") -> dict[str, object]:
    return {"error_model": errors, "no_cfunc_wrapper": True, **reference_counting(allocates)}


def interpreted(function: Function) -> Function:
    """The plain-Python function behind a kernel."""
    return cast(Dispatcher, function).py_func


def is_ours(cls: type) -> bool:
    """Whether `cls` is defined in this package."""
    return cls.__module__.startswith("gametheory.")


def _digest(module: str, signature: tuple[types.Type, ...]) -> str | None:
    """None if the code cannot be vouched for: it has a user's class in it, or a source has been edited."""
    classes = list(_classes_in(signature))
    if not all(map(is_ours, classes)):
        return None
    try:
        sources = reachable_sources({module, *(cls.__module__ for cls in classes)})
    except EditedError:
        return None
    options = f"{signature} {numba.config.BOUNDSCHECK}".encode()
    return hashlib.sha256(b"\0".join([*sources, options])).hexdigest()[:16]


def _classes_in(kinds: Iterable[types.Type]) -> Iterator[type]:
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class
        if isinstance(kind, types.BaseTuple):
            yield from _classes_in(kind)


def _note_compiling() -> None:
    COMPILING.set()
    _announce_compiling()


@functools.cache
def _announce_compiling() -> None:
    progress.say("gametheory is compiling for this machine; later runs reuse the result.")
