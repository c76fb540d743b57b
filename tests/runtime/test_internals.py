"""Numba's private names. If one of these fails, a new Numba has changed them: mend gametheory/_runtime/internals.py."""

import gc
import importlib
import inspect
import re
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event
from numba.extending import register_jitable

import gametheory

USED = {
    "numba.core.serialize": {"_numba_unpickle": ["address", "bytedata", "hashed"]},
    "numba.core.caching": {
        "CompileResultCacheImpl.reduce": ["self", "cres"],
        "FunctionCache._impl_class": ["py_func"],
        "FunctionCache.load_overload": ["self", "sig", "target_context"],
        "FunctionCache._load_overload": ["self", "sig", "target_context"],
        "FunctionCache._guard_against_spurious_io_errors": ["self"],
        "FunctionCache.save_overload": ["self", "sig", "data"],
        "IndexDataCacheFile": ["cache_path", "filename_base", "source_stamp"],
    },
    "numba.core.dispatcher": {"Dispatcher._compile_for_args": ["self", "args", "kws"]},
    "numba.core.codegen": {
        "JITCPUCodegen._library_class": ["codegen", "name"],
        "JITCPUCodegen.set_env": ["self", "env_name", "env"],
        "JITCodeLibrary._optimize_final_module": ["self"],
        "JITCodeLibrary._finalize_final_module": ["self"],
        "JitEngine.is_symbol_defined": ["self", "name"],
    },
    "numba.core.runtime": {"rtsys.initialize": ["ctx"]},
    "numba.core.cgutils": {"unpack_tuple": ["builder", "tup"], "get_item_pointer": ["context", "builder", "aryty"]},
    "numba.core.typing.templates": {
        "infer_getattr": [],
        "infer_global": ["val", "typ"],
        "AttributeTemplate.resolve": ["self", "value", "attr"],
    },
    "numba.cpython.unsafe.numbers": {"trailing_zeros": []},
}
CHANGED = f"Numba {numba.__version__} has changed a private name that gametheory/_runtime/internals.py uses"


@pytest.mark.parametrize(("module", "name"), [(module, name) for module in USED for name in USED[module]])
def test_each_name_takes_the_arguments_that_it_is_given(module, name):
    thing = importlib.import_module(module)
    for part in name.split("."):
        assert hasattr(thing, part), f"{CHANGED}: {module}.{name} is gone"
        thing = getattr(thing, part)
    expected = USED[module][name]
    assert list(inspect.signature(thing).parameters)[: len(expected)] == expected, f"{CHANGED}: {module}.{name}"


def test_a_dispatchers_cache_has_the_fields_that_are_replaced():
    cache = numba.njit(cache=True)(lambda: 0)._cache
    assert {"_cache_file", "_cache_path", "_impl"} <= set(vars(cache)), CHANGED
    assert hasattr(cache._impl, "filename_base"), CHANGED
    assert hasattr(cache._cache_file, "_index_path"), CHANGED


def test_reference_counting_can_be_turned_off():
    from gametheory._runtime.internals import reference_counting

    with pytest.raises(Exception, match="NRT"):
        numba.njit(lambda: np.zeros(3), **reference_counting(False))()


def test_callees_that_got_no_machine_code_serve_every_later_caller(capsys):
    from gametheory._runtime.internals import ThriftyCompiler

    @register_jitable
    def triple(number):
        return 3 * number

    @register_jitable
    def announce(number):
        print("now", np.arange(number))

    def job(number):
        announce(number)
        return triple(number)

    thrifty = numba.njit(job, pipeline_class=ThriftyCompiler)
    assert thrifty(2) == 6
    callees = {
        library.name.rpartition(".")[2]: library
        for library in thrifty.overloads[(numba.int64,)].library._linking_libraries
    }
    assert (callees["triple"]._waits, callees["announce"]._waits) == (True, False), CHANGED
    assert numba.njit(job)(3) == 9
    assert capsys.readouterr().out == "now [0 1]\nnow [0 1 2]\n"
    assert gc.isenabled()


def test_a_helper_is_compiled_once_for_callers_with_different_options():
    from gametheory._runtime.kernel import helper

    @helper
    def triple(number):
        return 3 * number

    with event.install_recorder("numba:compile") as compiles:
        assert [numba.njit(lambda number: triple(number), nogil=nogil)(2) for nogil in (False, True)] == [6, 6]
    assert sum(noted.is_start and noted.data["dispatcher"].py_func is triple for _, noted in compiles.buffer) == 1


def test_no_other_file_uses_them():
    package = Path(gametheory.__file__).parent
    private = re.compile(r"numba\.(core|cpython|np)\b|\b_nrt\b|\._cache\b")
    users = [path.name for path in package.rglob("*.py") if private.search(path.read_text(encoding="utf-8"))]
    assert users == ["internals.py"]
