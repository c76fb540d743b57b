"""The decorators for compiled functions, the keys of their disk cache, and their guard against Ctrl-C.

Numba's own cache watches only the file that a function is in, so it misses edits to callees, and
two processes that save different signatures at once can overwrite each other's code. Here each
signature has its own file, named after every source that it can reach.
"""

# The module `signal` wraps these same calls in enums, which takes longer than a small search.
import _signal as signal  # type: ignore[import-not-found]
import functools
import hashlib
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import TypeVar, cast, get_args, get_origin

import numba
from numba import types
from numba.extending import register_jitable, typeof_impl

from gametheory._runtime import progress
from gametheory._runtime.internals import Dispatcher, keep_on_disk, reference_counting
from gametheory._runtime.sources import EditedError, reachable_sources
from gametheory.errors import GameError

if numba.config.DISABLE_JIT:
    raise GameError("gametheory's kernels run only when compiled, so unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., object])
Result = TypeVar("Result")

COMPILING = threading.Event()
"""Set whenever a kernel is not found on disk. Whoever watches it clears it."""


def kernel(function: Function) -> Function:
    """Compile `function` on first use, without the GIL, and keep the result on disk.

    Python gets numbers and plain tuples of them soonest. For any other result it calls `uninterrupted`.
    """
    return cast(Function, guarded(dispatcher_for(function, allocates=True)))


def nonallocating_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so need not count references."""
    return cast(Function, guarded(dispatcher_for(function, allocates=False)))


def dispatcher_for(function: Callable[..., object], allocates: bool, inline: bool = False, **more: bool) -> Dispatcher:
    dispatcher = numba.njit(function, nogil=True, forceinline=inline, **compiler_options(allocates), **more)
    keep_on_disk(dispatcher, functools.partial(_digest, function.__module__), _note_compiling)
    return dispatcher


def helper(function: Function) -> Function:
    """Let kernels call `function`, which must not allocate. Called from Python, it is plain Python.

    It counts no references, because in a hot loop those atomic updates cost more than the work.
    """
    return register_jitable(forceinline=True, **compiler_options(allocates=False))(function)


def allocating_helper(function: Function) -> Function:
    """A `helper` that may make arrays and lists."""
    return register_jitable(forceinline=True, **compiler_options(allocates=True))(function)


def kept_helper(*, allocates: bool) -> Callable[[Function], Function]:
    """A large `helper` whose arguments hold no position. It is kept on disk, so a user's game need not compile it."""

    def keep(function: Function) -> Function:
        dispatcher = dispatcher_for(function, allocates, inline=True, no_cpython_wrapper=True)
        return cast(Function, _standing_for(dispatcher, function))

    return keep


def checked_helper(function: Function) -> Function:
    """A `helper` for a user's code. As in Python, a bad index or a division by zero raises an error."""
    options = compiler_options(allocates=True, errors="python")
    return register_jitable(forceinline=True, boundscheck=True, **options)(function)


def compiler_options(allocates: bool, errors: str = "numpy") -> dict[str, object]:
    return {"error_model": errors, "no_cfunc_wrapper": True, **reference_counting(allocates)}


def interpreted(function: Function) -> Function:
    """The plain-Python function behind a kernel."""
    return inspect.unwrap(function)


def is_ours(definition: object) -> bool:
    """Whether a class or a function is defined in this package."""
    return definition.__module__.startswith("gametheory.")


def uninterrupted(call: Callable[..., Result], *arguments: object) -> Result:
    """`call(*arguments)`, which must be brief. Ctrl-C takes effect when it returns.

    Numba runs Python code to hand back an array or a named tuple, and does not expect that code to raise.
    A KeyboardInterrupt there becomes a SystemError, or crashes the process.
    """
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


def guarded(dispatcher: Dispatcher) -> Callable[..., object]:
    """What Python should call, going by the annotation of the kernel's result."""
    if _is_returned_without_python(dispatcher.py_func.__annotations__.get("return")):
        return dispatcher
    return _standing_for(dispatcher, uninterrupted, dispatcher)


def _is_returned_without_python(result: object) -> bool:
    """A generator is. Whoever runs it guards each of its steps."""
    if get_origin(result) is tuple:
        return all(map(_is_returned_without_python, get_args(result)))
    return result in (None, bool, int, float) or get_origin(result) is Iterator


class _StandIn(functools.partial[object]):
    """What Python calls. Other kernels see only the dispatcher that it stands for."""

    __wrapped__: Dispatcher


def _standing_for(dispatcher: Dispatcher, call: Callable[..., object], *arguments: object) -> Callable[..., object]:
    return functools.update_wrapper(_StandIn(call, *arguments), dispatcher, updated=())


@typeof_impl.register(_StandIn)
def _type_of_stand_in(stand_in: _StandIn, _: object) -> types.Type:
    return numba.typeof(stand_in.__wrapped__)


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
