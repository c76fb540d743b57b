"""Matrix games beside QuantEcon, SciPy's HiGHS, CVXPY and nashpy. Only our times include a check of the answer."""

import functools
import math
import tempfile

import cvxpy as cp
import nashpy
import numba
import numpy as np
from quantecon.optimize import minmax
from scipy.optimize import linprog

import gametheory as gt
from benchmarks.timing import heading, row, seconds, shown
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


def main() -> None:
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

    heading("job", "time")
    whole = draw.integers(-9, 10, (70, 70))
    row("exact, 70 x 70 integers", shown(seconds(lambda: gt.solve(whole, exact=True))))
    row("exact, 70 x 70 decimals", shown(seconds(lambda: gt.solve(whole / 10, exact=True))))
    row(
        "double oracle, Blotto with over a million strategies a side",
        shown(seconds(lambda: gt.games.large_blotto().run())),
    )
    small, large = draw.normal(size=(100, 100)), draw.normal(size=(1000, 1000))
    with tempfile.TemporaryDirectory() as folder:
        gt.write_game(large.round(3), path := f"{folder}/game.csv")
        jobs = {
            "`iterated_dominance`, 100 x 100": lambda: gt.iterated_dominance(small),
            "`max_entropy`, 100 x 100": lambda: gt.max_entropy(small),
            "`regret_matching_plus`, 1,000 steps on 1000 x 1000": lambda: gt.regret_matching_plus(large),
            "`read_game`, a CSV file of 1000 x 1000": lambda: gt.read_game(path),
        }
        for job, work in jobs.items():
            row(job, shown(seconds(work, 2)))
