"""`nash` with more and more candidates a side plays `greedy`, in games of 100 turns."""

import pandas as pd

import gametheory as gt

QUESTION = "Is Nash too slow, and does a larger matrix play better?"
SIZES = {"games": (60, 2)}


def measure(lab):
    sizes = 2, 4, 12, 32, 64
    return pd.concat(
        lab.match(gt.bot("nash", candidates=n, name=f"{n} x {n}"), "greedy", lab.size["games"]) for n in sizes
    )


def draw(table, ax):
    gt.plot.intervals(table.assign(a=table["a"] + table["a_seconds"].mul(1000).map(" ({:.1f} ms a turn)".format)), ax)
