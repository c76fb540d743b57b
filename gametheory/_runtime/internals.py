"""Every use of a name that Numba does not promise to keep. Nothing here changes Numba for anyone else's code.

tests/runtime/test_internals.py checks what they are for, and pyproject.toml caps Numba at the newest that passed.
"""

import os
from collections.abc import Callable

import numba
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler import CompileResult
from numba.core.datamodel import DataModelManager
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.cpython.unsafe.numbers import trailing_zeros

__all__ = [
    "AbstractTemplate",
    "AttributeTemplate",
    "BaseContext",
    "DataModelManager",
    "Dispatcher",
    "Signature",
    "TypingContext",
    "before_compiling",
    "cgutils",
    "is_on_disk",
    "keep_on_disk",
    "reference_counting",
    "trailing_zeros",
]

ArgumentTypes = tuple[types.Type, ...]


def reference_counting(enabled: bool) -> dict[str, bool]:
    """The compiler option that turns it on or off. Without it a function cannot allocate."""
    return {"_nrt": enabled}


def keep_on_disk(
    dispatcher: Dispatcher, digest_of: Callable[[ArgumentTypes], str | None], on_miss: Callable[[], None]
) -> None:
    """Keep the machine code for each signature in a file named by `digest_of`, or nowhere if that gives None."""
    dispatcher._cache = _DigestCache(dispatcher.py_func, digest_of, on_miss)


def is_on_disk(dispatcher: Dispatcher, arguments: tuple[object, ...]) -> bool:
    """Whether `keep_on_disk` has kept the machine code for these arguments."""
    cache = dispatcher._cache
    return cache._select_file(tuple(map(numba.typeof, arguments))) and os.path.exists(cache._cache_file._index_path)


def before_compiling(dispatcher: Dispatcher, substitute: Callable[..., Callable[..., object] | None]) -> None:
    """Where a call from Python finds no machine code, run what `substitute(*arguments)` gives, unless that is None."""
    compile_for = dispatcher._compile_for_args
    dispatcher._compile_for_args = lambda *arguments: substitute(*arguments) or compile_for(*arguments)


class _DigestCache(FunctionCache):
    def __init__(
        self,
        function: Callable[..., object],
        digest_of: Callable[[ArgumentTypes], str | None],
        on_miss: Callable[[], None],
    ) -> None:
        super().__init__(function)
        self._digest_of, self._on_miss = digest_of, on_miss

    def load_overload(self, signature: ArgumentTypes, context: BaseContext) -> CompileResult | None:
        # Numba would first import all of its compiler, and SciPy. Loading needs only the allocator.
        rtsys.initialize(context)
        if not self._select_file(signature):
            return None
        loaded = None
        with self._guard_against_spurious_io_errors():  # Windows locks a file that another process is replacing
            loaded = self._load_overload(signature, context)
        if loaded is None:
            self._on_miss()
        return loaded

    def save_overload(self, signature: ArgumentTypes, compiled: CompileResult) -> None:
        if self._select_file(signature):
            super().save_overload(signature, compiled)

    def _select_file(self, signature: ArgumentTypes) -> bool:
        digest = self._digest_of(signature)
        if digest is not None:
            self._cache_file = IndexDataCacheFile(self._cache_path, f"{self._impl.filename_base}-{digest}", digest)
        return digest is not None
