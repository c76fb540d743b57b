"""Every use of a name that Numba does not promise to keep.

tests/runtime/test_internals.py checks each of them, and pyproject.toml caps Numba at the newest that passed.
"""

import contextlib
import functools
import gc
import os
from collections.abc import Callable, Iterator

import numba.core.serialize
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler import Compiler, CompileResult
from numba.core.datamodel import DataModelManager
from numba.core.dispatcher import Dispatcher
from numba.core.errors import TypingError
from numba.core.runtime import rtsys
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.cpython.unsafe.numbers import trailing_zeros

__all__ = [
    "AbstractTemplate",
    "AttributeTemplate",
    "BaseContext",
    "DataModelManager",
    "Dispatcher",
    "Signature",
    "ThriftyCompiler",
    "TypingContext",
    "TypingError",
    "before_compiling",
    "cgutils",
    "infer_getattr",
    "inline_in_callers",
    "is_on_disk",
    "keep_on_disk",
    "reference_counting",
    "trailing_zeros",
]

ArgumentTypes = tuple[types.Type, ...]

# Numba calls this Python function for each array that a kernel returns, and Ctrl-C inside it becomes a SystemError.
# Behind a cache that is written in C, no Python runs there, so the interrupt waits until the kernel has returned.
numba.core.serialize._numba_unpickle = functools.cache(numba.core.serialize._numba_unpickle)


def reference_counting(enabled: bool) -> dict[str, bool]:
    """The compiler option that turns it on or off. Without it a function cannot allocate."""
    return {"_nrt": enabled}


def inline_in_callers(function: Callable[..., object], options: dict[str, object]) -> None:
    """As Numba's `register_jitable`, which would compile `function` again for each caller with other options."""

    @functools.cache
    def compiled() -> Dispatcher:
        return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **options)

    class Call(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: ArgumentTypes, keywords: dict[str, types.Type]) -> Signature:
            return types.Dispatcher(compiled()).get_call_type(self.context, arguments, keywords)

        def get_impl_key(self, signature: Signature) -> object:
            return types.Dispatcher(compiled()).get_overload(signature)

    infer_global(function, types.Function(Call))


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


class _QuickToLoad(CompileResultCacheImpl):
    def reduce(self, compiled: CompileResult) -> tuple[object, ...]:
        """Loading imports the module of each callee's environment. This one's go unused, and it imports LAPACK."""
        *code, environments = super().reduce(compiled)
        return *code, tuple(each for each in environments if not each.globals["__name__"].endswith("arraymath"))


class _DigestCache(FunctionCache):
    _impl_class = _QuickToLoad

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


class ThriftyCompiler(Compiler):
    """Numba's compiler, with machine code made only for what Python can call.

    Numba optimises every callee and makes its machine code, and then does both again in each caller up the chain.
    """

    def compile_extra(self, function: Callable[..., object]) -> CompileResult:
        with _lazy_libraries(self.state.targetctx.codegen()):
            return super().compile_extra(function)


@contextlib.contextmanager
def _lazy_libraries(codegen: JITCPUCodegen) -> Iterator[None]:
    """Numba holds its compiler's lock all the while, so no other thread compiles with these settings."""
    if codegen._library_class is _LazyLibrary:
        yield
        return

    def set_environment(name: str, environment: object) -> None:
        if codegen._engine.is_symbol_defined(name):
            JITCPUCodegen.set_env(codegen, name, environment)

    collecting = gc.isenabled()
    codegen._library_class, codegen.set_env = _LazyLibrary, set_environment
    gc.disable()  # the compiler keeps most of what it makes, so collecting only costs time
    try:
        yield
    finally:
        del codegen._library_class, codegen.set_env
        if collecting:
            gc.enable()


class _LazyLibrary(JITCodeLibrary):
    """One function's code, which stays as LLVM's until an address in it is wanted.

    Code that reaches Python objects, as a wrapper or a `print` does, finds them through an address, its environment.
    """

    _is_new = _is_wanted = False  # one that is loaded from the disk is not new, and has its machine code

    def add_ir_module(self, module: ir.Module) -> None:
        self._is_new = True
        self._is_wanted |= str(module).count("NumbaEnv") > 1  # once declares the environment, and more use it
        super().add_ir_module(module)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        if self._waits and any(function.name == name for function in self.get_defined_functions()):
            self._is_wanted = True
            self._optimize_final_module()
            self._finalize_final_module()
        return super().get_pointer_to_function(name)

    @property
    def _waits(self) -> bool:
        return self._is_new and not self._is_wanted

    def _optimize_final_module(self) -> None:
        if not self._waits:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if not self._waits:
            super()._finalize_final_module()
        self._finalized = True
