"""What Numba's private names are for. If one of these fails on a new Numba, mend gametheory/_runtime/internals.py."""

import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

import gametheory
from gametheory._runtime import deferring
from gametheory._runtime.kernel import kernel, nonallocating_kernel
from gametheory._runtime.lanes import VECTOR_BYTES, aligned_zeros
from gametheory.core.rng import global_generator, seeded, watched
from gametheory.matrix.simplex import blank_tableau

OWN_CODE_ONLY = """
import numba, sys

def members():
    modules = [module for name, module in sys.modules.items() if name.startswith("numba")]
    return {(module, name): member for module in modules for name, member in vars(module).items() if callable(member)}

before = members()
import gametheory.search.runner, gametheory.games.planetwars
after = members()
assert [key for key in before if after[key] is not before[key]] == []
"""


class Pair(NamedTuple):
    first: int
    second: int


def test_nothing_in_numba_is_replaced():
    subprocess.run([sys.executable, "-c", OWN_CODE_ONLY], check=True)


def test_reference_counting_can_be_turned_off():
    with pytest.raises(Exception, match="NRT"):
        nonallocating_kernel(lambda: np.zeros(3))()


def test_ctrl_c_waits_while_numba_builds_a_result(monkeypatch):
    @kernel
    def pair(number: int) -> Pair:
        return Pair(number, 2 * number)

    assert pair(1) == numba.njit(lambda: pair(1))() == (1, 2)
    build, finished = Pair.__new__, []

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        finished.append(True)
        return build(*arguments)

    monkeypatch.setattr(Pair, "__new__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pair(1)
    assert finished


def test_plain_python_stops_after_a_count_of_cells(monkeypatch):
    @deferring.deferred_kernel
    def first(numbers):
        return numbers[0]

    monkeypatch.setattr(deferring, "_seconds_left", 250 * deferring._SECONDS_A_CELL)
    assert [(first(np.ones(100)), len(first.signatures)) for _ in range(4)] == [(1, 0), (1, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.int64])
def test_arrays_for_vectors_start_on_a_cache_line(dtype):
    for array in [aligned_zeros((rows, 32), dtype) for rows in range(1, 20)]:
        assert (array.ctypes.data % VECTOR_BYTES, array.dtype, array.any()) == (0, dtype, False)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_row_of_a_tableau_starts_on_a_cache_line(dtype):
    for tableau in [blank_tableau(size, size, dtype) for size in range(1, 20)]:
        assert not any(row.ctypes.data % VECTOR_BYTES for row in tableau.cells)


def test_every_draw_from_numpys_global_generator_is_seen_and_put_back():
    generator = global_generator("numpy")
    with seeded(0):
        for draw in [generator.normal, generator.random, generator.normal] * 200:  # past a refill of its words
            before = pickle.dumps(generator)
            with watched() as quiet:
                pass
            with watched() as thrown:
                draw()
            assert (quiet.was_put_back, thrown.was_put_back, pickle.dumps(generator)) == (False, True, before)
            draw()


def test_no_other_file_uses_them():
    package = Path(gametheory.__file__).parent
    private = re.compile(r"numba\.(core|cpython|np)\b|\b_nrt\b|\._cache\b")
    users = [path.name for path in package.rglob("*.py") if private.search(path.read_text(encoding="utf-8"))]
    assert users == ["internals.py"]
