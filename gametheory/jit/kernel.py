"""The decorator for compiled functions, and their disk cache.

Numba's own cache watches only the file that a function is in, so it misses edits to callees, and
two processes that save different signatures at once can overwrite each other's code. Here each
signature has its own file, named after every source that it can reach.
"""

import functools
import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (gametheory\.[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, without the GIL, and keep the result on disk."""
    return _compile(function, _nrt=True)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so need not count references."""
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", **options)
    dispatcher._cache = _SourceCache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Let kernels call `function`, which must not allocate. Called from Python, it is plain Python.

    It counts no references, because in a hot loop those atomic updates cost more than the work.
    """
    return cast(Function, register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function))


def allocating_helper(function: Function) -> Function:
    """A `helper` that may make arrays and lists."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True, _nrt=True)(function))


def interpreted(function: Function) -> Function:
    """The plain-Python function behind a kernel."""
    return cast(Function, cast(Any, function).py_func)


def is_ours(cls: type) -> bool:
    """Whether `cls` is defined in this package."""
    return cls.__module__.startswith("gametheory.")


class _SourceCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all of its compiler, and SciPy. Loading needs only the allocator.
        rtsys.initialize(context)
        loaded = self._load_overload(signature, context) if self._select(signature) else None
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._select(signature):
            super().save_overload(signature, compiled)

    def _select(self, signature: Any) -> bool:
        """Point at this signature's file. Users' classes can change unseen, so they get none."""
        classes = list(_classes_in(signature))
        if not all(map(is_ours, classes)):
            return False
        modules = {self._py_func.__module__, *(cls.__module__ for cls in classes)}
        sources = sorted({source for module in modules for source in _sources(module)})
        identity = repr((sources, str(signature), numba.config.BOUNDSCHECK))
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._cache_file = IndexDataCacheFile(self._cache_path, f"{self._impl.filename_base}-{digest}", digest)
        return True


def _classes_in(types: Any) -> Iterator[type]:
    for member in types:
        if isinstance(member, numba.types.BaseNamedTuple):
            yield member.instance_class
        if isinstance(member, numba.types.BaseTuple):
            yield from _classes_in(member)


@functools.cache
def _sources(module: str) -> frozenset[str]:
    """The text of `module` and of all the modules of ours that it imports, directly or not."""
    path = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    text = path.read_text(encoding="utf-8")
    return frozenset([text]).union(*map(_sources, _IMPORT.findall(text)))


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("gametheory").warning("gametheory is compiling for this machine; later runs reuse the result.")
