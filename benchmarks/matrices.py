"""Matrix games beside QuantEcon, SciPy's HiGHS, CVXPY and nashpy. Only our times include a check of the answer."""

import functools
import math
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import cvxpy as cp
import nashpy
import numba
import numpy as np
from quantecon.game_theory import Player
from quantecon.optimize import minmax
from scipy.optimize import linprog

import gametheory as gt
from benchmarks.noisy_games import normal, uniform
from benchmarks.timing import heading, row, seconds, shown, warm_seconds
from gametheory._runtime.deferring import stop_deferring
from gametheory.games import planetwars as pw


def highs(payoffs, method):
    m, n = payoffs.shape
    limits = [(0, None)] * m + [(None, None)]
    return linprog(
        [0] * m + [-1], np.c_[-payoffs.T, np.ones(n)], np.zeros(n), [[1] * m + [0]], [1], limits, method=method
    )


def cvxpy(payoffs):
    x, v = cp.Variable(len(payoffs), nonneg=True), cp.Variable()
    return cp.Problem(cp.Maximize(v), [payoffs.T @ x >= v, cp.sum(x) == 1]).solve()


@numba.njit
def quantecon_many(stack):
    return [minmax(payoffs)[0] for payoffs in stack]


PEERS = {
    "QuantEcon": minmax,
    "HiGHS simplex": functools.partial(highs, method="highs-ds"),
    "HiGHS interior": functools.partial(highs, method="highs-ipm"),
    "CVXPY": cvxpy,
    "nashpy": lambda payoffs: nashpy.Game(payoffs).linear_program(),
}


def cvxpy_entropy(payoffs):
    """Both players' strategies. It is told V."""
    for excess in (payoffs - (value := gt.solve(payoffs).value)), value - payoffs.T:
        x = cp.Variable(len(excess), nonneg=True)
        cp.Problem(cp.Maximize(cp.sum(cp.entr(x))), [x @ excess >= 0, cp.sum(x) == 1]).solve()


def quantecon_dominance(payoffs):
    """One round, which tests each of the column player's moves with a linear program."""
    return Player(-payoffs.T).dominated_actions()


def league(draw, size, draws):
    wins = np.triu(draw.choice([-1, 0, 1], (size, size), p=[(1 - draws) / 2, draws, (1 - draws) / 2]), 1)
    return wins - wins.T


def analyses(draw):
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    heading("`max_entropy`", "ours", "CVXPY", "lead")
    for name, payoffs in {
        "a league of 10, mostly draws": league(draw, 10, 0.8),
        "a league of 160, nearly all draws": league(draw, 160, 0.98),
        "100 x 100, with each row twice": np.repeat(draw.random((100, 100)), 2, axis=0),
        "rank 3, 200 x 200": draw.normal(size=(200, 3)) @ draw.normal(size=(3, 200)),
        "Blotto, 91 x 91": np.array(gt.games.blotto(12, 12, 3)),
    }.items():
        ours, theirs = (warm_seconds(functools.partial(find, payoffs), 0.1) for find in (gt.max_entropy, cvxpy_entropy))
        row(name, shown(ours), shown(theirs), f"{theirs / ours:.1f}x")

    heading("`iterated_dominance`", "ours", "QuantEcon, one round of one player", "lead")
    for m, n in (100, 100), (3, 300), (3, 3000), (3, 30_000):
        payoffs = draw.normal(size=(m, n))
        ours = warm_seconds(functools.partial(gt.iterated_dominance, payoffs), 0.1)
        if n > 300:  # the peer would take minutes
            row(f"{m} x {n:,}", shown(ours), "not run", "")
        else:
            quantecon_dominance(payoffs[:, :3])
            theirs = seconds(functools.partial(quantecon_dominance, payoffs), 0.1)
            row(f"{m} x {n:,}", shown(ours), shown(theirs), f"{theirs / ours:.1f}x")


def main() -> None:
    stop_deferring()
    draw = np.random.default_rng(2010)
    games = {f"{n} x {n}": draw.normal(size=(n, n)) for n in (3, 10, 30, 100, 300, 1000)} | {
        "thin, 10 x 100,000": draw.normal(size=(10, 100_000)),
        "degenerate, 200 x 200": draw.integers(0, 2, (200, 200)).astype(float),
        "rank 3, 300 x 300": draw.normal(size=(300, 3)) @ draw.normal(size=(3, 300)),
        "Planet Wars, 64 x 64": np.array(gt.compare(pw.example(), 64).matrix),
        "Planet Wars, 512 x 512": np.array(gt.compare(pw.example(), 512).matrix),
    }
    for solve in gt.solve, *PEERS.values():
        solve(games["10 x 10"])
    gt.solve(games["300 x 300"])
    heading("`solve`", "ours", *PEERS, "lead over the fastest")
    for name, payoffs in games.items():
        # The peers that are slowest at 300 would take minutes on the two largest.
        left_out = ("HiGHS simplex", "CVXPY", "nashpy") if payoffs.size >= 10**6 else ()
        ours = seconds(functools.partial(gt.solve, payoffs))
        theirs = [
            math.inf if peer in left_out else seconds(functools.partial(PEERS[peer], payoffs), 0.15) for peer in PEERS
        ]
        row(
            name,
            shown(ours),
            *(shown(time) if time < math.inf else "not run" for time in theirs),
            f"{min(theirs) / ours:.1f}x",
        )

    heading("`solve_many`, a game", "ours", "ours on one core", "QuantEcon in a compiled loop", "lead", "on one core")
    quantecon_many(np.ones((1, 2, 2)))
    for n in 3, 10, 30:
        stack = draw.normal(size=(2_000_000 // n**2, n, n))
        solvers = gt.solve_many, functools.partial(gt.solve_many, threads=1), quantecon_many
        ours, alone, theirs = (seconds(functools.partial(solve, stack)) / len(stack) for solve in solvers)
        row(f"{n} x {n}", *map(shown, (ours, alone, theirs)), f"{theirs / ours:.1f}x", f"{theirs / alone:.1f}x")

    analyses(np.random.default_rng(1))

    heading("job", "time")
    whole = draw.integers(-9, 10, (70, 70))
    row("exact, 70 x 70 integers", shown(seconds(lambda: gt.solve(whole, exact=True))))
    row("exact, 70 x 70 decimals", shown(seconds(lambda: gt.solve(whole / 10, exact=True))))
    row(
        "double oracle, Blotto with over a million strategies a side",
        shown(seconds(lambda: gt.games.large_blotto().run())),
    )
    noisy = normal(1)(uniform(400)(np.random.default_rng(0)))
    row("`estimate`, 400 x 400, 4 million samples", shown(seconds(lambda: gt.estimate(noisy, (400, 400), seed=0))))
    large = draw.normal(size=(1000, 1000))
    with tempfile.TemporaryDirectory() as folder:
        gt.write_game(large.round(3), path := f"{folder}/game.csv")
        jobs = {
            "`regret_matching_plus`, 1,000 steps on 1000 x 1000": lambda: gt.regret_matching_plus(large),
            "`read_game`, a CSV file of 1000 x 1000": lambda: gt.read_game(path),
        }
        for job, work in jobs.items():
            row(job, shown(seconds(work, 2)))
        Path(path).write_text("3,-1\n-2,1\n")
        first_runs = {
            "`gt.solve`": ["-c", "import gametheory as gt; gt.solve([[3, -1], [-2, 1]])"],
            "`gametheory solve`": ["-m", "gametheory", "solve", path],
        }
        for name, arguments in first_runs.items():
            empty_cache = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}
            run = functools.partial(subprocess.check_output, [sys.executable, *arguments], env=empty_cache)
            row(f"a first 2 x 2 by {name}, with starting Python and an empty cache", shown(seconds(run)))
