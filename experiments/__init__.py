"""Seeded experiments, to rerun or to vary. docs/experiments.md gives their findings.

    import experiments
    experiments.run("self_play", "quick", seed=1, folder="mine", maps=40)
    experiments.run("self_play", "quick", sweep={"turns": [50, 100, 200]})
    experiments.load("self_play").table

To add one, put a module or a package here. Its docstring is its method, and it defines:

QUESTION
    One line, which heads its figure.
SIZES
    For each sample size, three values: `{"games": (full, quick, tiny)}`. The full run is the published one, a quick run
    takes a few seconds, and a tiny one, which the tests run twice, about half a second.
measure(lab)
    Returns a DataFrame, or a dict of them by name with the main one first. It takes its sizes, its seeds, its matches
    and its workers from `lab`, an `experiments.lab.Lab`, and uses only the public names of `gametheory`.
draw(table, ax)
    Draws what `measure` returned. The colours "C0", "C1" and so on are those of `experiments.lab.SERIES`.

It may also define:

SETTINGS
    Other things that a user may set or sweep, with their defaults: `{"candidates": 12}`.
COLUMNS
    A `Column` for each column that is not one of a match's: `{"loss": Column("Ships lost", "{:.1f}")}`. The columns
    `loss_low` and `loss_high` are then its interval.
PANELS
    The rows and columns of panels, such as (1, 2). `draw` then gets an array of axes.
INCHES
    The figure's width and height.
FIGURES
    Further figures of one panel, each with a function like `draw` and its inches: `{"noise": (draw_noise, (8, 4))}`.
"""

from experiments.lab.results import Result, load
from experiments.lab.running import NAMES, run

__all__ = ["NAMES", "Result", "load", "run"]
