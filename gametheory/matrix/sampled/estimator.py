"""`estimate`: check the arguments, and start from a simulator or from recorded samples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.confidence import Interval
from gametheory.matrix.sampled.recorded import recorded_evidence, recorded_samples
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints, Sampler, Sampling
from gametheory.matrix.sampled.simulator import Simulate, Simulator
from gametheory.matrix.sampled.tally import Evidence
from gametheory.matrix.types import Number

_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL = 10_000, 25


def estimate(
    simulate: Simulate | ArrayLike,
    shape: tuple[int, int] | None = None,
    samples: int | None = None,
    *,
    seconds: float | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    rows: Sequence[object] | None = None,
    cols: Sequence[object] | None = None,
    limits: Interval | None = None,
    adaptive: bool = True,
    batch: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    columns: Sequence[str] | None = None,
    constant: Number | str | None = None,
) -> Estimate:
    """Solve a matrix game whose payoffs can only be sampled, with a 95% interval on V.

    Sampling stops at `samples`, `seconds` or `tolerance`, whichever comes first. With none of them, the budget is 25
    samples a cell, and at least 10,000. After Ctrl-C or an error, the exception's `estimate` holds the work so far.

    Args:
        simulate: `simulate(i, j, rng)` returns one sampled payoff to the row player for each pair `(i[k], j[k])` of two
            integer arrays, and draws from the NumPy Generator `rng`. Within a call, the r-th occurrences of different
            cells may share their random numbers. Or recorded samples: an array of shape (m, n, k) with NaN for any that
            are missing, m rows of n lists, or a DataFrame with one game a line.
        shape: The numbers of rows and columns. It can be left out if `rows` and `cols` are given.
        samples: The most to spend. Each cell needs at least one.
        seconds: How long to sample for.
        tolerance: Stop once the interval is no wider than this.
        seed: Makes the result repeatable, unless the clock stops it.
        rows: Labels for the row player's moves.
        cols: Labels for the column player's moves.
        limits: The least and the greatest possible payoff, if they are known. The interval then allows for payoffs
            beyond any that have been seen, so it is never a point.
        adaptive: Whether to spend samples where they matter, or evenly.
        batch: The most samples in one call of the simulator. Make it small to keep many workers busy.
        workers: How many processes to run the simulator in. By default it runs in this one. The result is the same.
        scheduler: The address of a Dask scheduler, whose workers run the simulator.
        columns, constant: For a log with one game a line, as in `as_game`. A DataFrame of three columns needs no names.

    Returns:
        An `Estimate`: `value`, `row`, `col`, `interval`, `maximin_interval`, `minimax_interval`, `saddle_point`,
        `matrix`, `counts`, `standard_errors` and `samples`. Its `refine()` goes on sampling.

    Example:
        >>> import gametheory as gt
        >>> def pennies(i, j, rng):
        ...     return (i == j) + rng.normal(size=len(i))
        >>> e = gt.estimate(pennies, shape=(2, 2), samples=10_000, seed=0)
        >>> low, high = e.interval
        >>> 0.4 < low < 0.5 < high < 0.6, e.saddle_point
        (True, 'no')
    """
    sampling = Sampling(
        samples=samples,
        seconds=seconds,
        tolerance=tolerance,
        seed=seed,
        limits=limits,
        adaptive=adaptive,
        batch=batch,
        workers=workers,
        scheduler=scheduler,
    )
    if not callable(simulate):
        if sampling != Sampling(seed=seed, limits=limits):
            raise GameError(
                "samples, seconds, tolerance, adaptive, batch, workers and scheduler are for a simulator; recorded "
                "samples are all used"
            )
        table, rows, cols = recorded_samples(simulate, rows, cols, columns, constant)
        evidence = recorded_evidence(table, sampling.limits)
        found = evidence.whole.counts.shape
        if shape is not None and _checked_shape(shape) != found:
            raise GameError(f"shape is {shape}, but the samples are of a game of shape {found}")
        return Estimate(evidence, *_labels(found, rows, cols), sampling.limits)

    if columns is not None or constant is not None:
        raise GameError("columns and constant are for a log of games, and not for a simulator")
    if shape is None and rows is not None and cols is not None:
        shape = len(rows), len(cols)
    return sample_game(simulate, _checked_shape(shape), rows, cols, sampling, Hints())


def sample_game(
    simulate: Simulate,
    shape: tuple[int, int],
    rows: Sequence[object] | None,
    cols: Sequence[object] | None,
    sampling: Sampling,
    hints: Hints,
) -> Estimate:
    """`estimate` for a simulator, once the arguments are checked."""
    (m, n), evidence = shape, Evidence.empty(shape)
    samples = sampling.samples if sampling.has_stop else max(_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL * m * n)
    if samples is not None and samples < m * n:
        raise GameError(f"a {m} x {n} game needs at least {m * n:,} samples, one for each cell, not {samples:,}")
    rows, cols = _labels(shape, rows, cols)
    sampler = Sampler(Simulator(simulate, rows, cols, sampling.limits), evidence, sampling, hints)
    started = Estimate(sampler, rows, cols, sampling.limits)
    return started.refine(samples, seconds=sampling.seconds, tolerance=sampling.tolerance)


def _checked_shape(shape: object) -> tuple[int, int]:
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise GameError(f"shape must be (m, n), the numbers of rows and columns, not {shape!r}")
    return whole_number("the number of rows", shape[0], 1), whole_number("the number of columns", shape[1], 1)


def _labels(
    shape: tuple[int, ...], rows: Sequence[object] | None, cols: Sequence[object] | None
) -> tuple[Sequence[object], Sequence[object]]:
    blank = MatrixGame(np.zeros(shape), rows, cols)
    return blank.rows, blank.cols
