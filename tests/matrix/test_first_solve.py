"""Before anything has been compiled, small games are solved in plain Python, to the same bits."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gametheory as gt
from gametheory._runtime import deferring

DATA = Path(__file__).parents[2] / "data/games"


def answers():
    draw = np.random.default_rng(0)
    for m, n in draw.integers(1, 13, (25, 2)):
        tied = draw.integers(-1, 2, (m, n))
        for payoffs in tied, (tied / 3).tolist(), draw.normal(size=(m, n)), tied * 1e308:
            yield gt.solve(payoffs).to_dict()
        yield gt.solve(tied, exact=True).to_dict()


def said_from_an_empty_cache(folder, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    done = subprocess.run([sys.executable, "-Werror", *arguments], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")  # compiling would say so
    assert not list(folder.rglob("*.nbc"))
    return done.stdout


def test_plain_python_gives_the_same_bits(tmp_path):
    deferring.stop_deferring()
    assert said_from_an_empty_cache(tmp_path, __file__) == f"{list(answers())}\n"


@pytest.mark.parametrize("options", [[], ["--exact"]])
def test_the_command_compiles_nothing_for_a_small_game(options, tmp_path):
    assert "V = " in said_from_an_empty_cache(tmp_path, "-m", "gametheory", "solve", DATA / "morra.nfg", *options)


def test_a_kernel_is_compiled_once_it_is_worth_it(monkeypatch):
    @deferring.deferred_kernel
    def first(numbers):
        return numbers[0]

    monkeypatch.setattr(deferring, "_seconds_left", 60)
    assert (first(np.ones(3)), first.signatures) == (1, [])
    assert (first(np.ones(1000, int)), len(first.signatures)) == (1, 1)
    monkeypatch.setattr(deferring, "_seconds_left", 0)
    assert (first(np.ones(3)), len(first.signatures)) == (1, 2)


@pytest.mark.parametrize("kind", [float, int])
def test_a_solution_keeps_its_own_copy_of_an_array(kind):
    payoffs = np.array([[3, 0, 5], [0, 1, 5]], kind, order="F")
    solution = gt.solve(payoffs)
    payoffs[:] = 0
    assert solution.game == gt.MatrixGame([[3, 0, 5], [0, 1, 5]])
    assert (solution.game.payoffs.dtype, solution.game.payoffs.flags.writeable) == (kind, False)


if __name__ == "__main__":
    deferring._seconds_left = np.inf
    print(list(answers()))
