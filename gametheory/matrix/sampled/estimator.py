"""`estimate`: check the arguments, and start from a simulator or from samples that the user already has."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gametheory.errors import GameError, whole_number
from gametheory.matrix.conversion import as_table
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.confidence import Evidence, Interval, Samples
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints, Sampler, Sampling
from gametheory.matrix.sampled.simulator import Simulate, Simulator, first_fault, real_numbers
from gametheory.matrix.tables.matchups import filled, read_log
from gametheory.matrix.tables.table import OptionNeededError, Options
from gametheory.matrix.types import Floats, Labels, Number

_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL = 10_000, 25

_FORMS = (
    "give a simulator, an array of samples of shape (m, n, k), m rows of n lists of samples, or a log with columns="
)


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
        evidence = _recorded_evidence(table, sampling.limits)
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


def recorded_samples(
    source: object,
    rows: Labels | None,
    cols: Labels | None,
    columns: Sequence[str] | None,
    constant: Number | str | None,
) -> tuple[object, Labels | None, Labels | None]:
    """The samples by cell, with their labels. A log with one game a line is sorted into cells."""
    if columns is None and _is_plain_log(source):
        columns = list(source.columns)  # type: ignore[attr-defined]
    options = Options(constant=constant, columns=columns)
    if columns is None:
        options.refuse("a table of samples")
        return source, rows, cols
    if rows is not None or cols is not None:
        raise GameError("a log names its own strategies, so leave out rows and cols")
    log = read_log(as_table(source, options), options)
    try:
        table = filled(log.table, log.options)
    except OptionNeededError as error:
        advice = ". If a game of A against B counts for B against A too, give constant=, what both payoffs add up to"
        raise GameError(f"{error.reason}, and every cell needs a game{advice if constant is None else ''}") from None

    def samples(i: int, j: int) -> list[float]:
        if (i, j) in log.payoffs:
            return [*map(float, log.payoffs[i, j])]
        if i == j:  # a mirror match is even, so it is known at least as well as any other cell
            return [float(table.cells[i, i])] * max(map(len, log.payoffs.values()))
        return [float((table.constant or 0) - payoff) for payoff in log.payoffs[j, i]]

    m, n = table.cells.shape
    return [[samples(i, j) for j in range(n)] for i in range(m)], table.rows, table.cols


def _is_plain_log(source: object) -> bool:
    """Whether it is a DataFrame of three columns that starts with a name, and not with a list of samples."""
    is_frame = hasattr(source, "iat") and len(getattr(source, "columns", ())) == 3
    return is_frame and not source.empty and np.isscalar(source.iat[0, 0])  # type: ignore[attr-defined]


def _recorded_evidence(table: object, limits: tuple[float, float] | None) -> Evidence:
    """NaN marks a missing sample. The k-th samples of different cells may be correlated, so they form a layer."""
    rows = [_parts(row, f"row {i}") for i, row in enumerate(_parts(table, "the first argument"))]
    m, n = len(rows), len(rows[0])
    for i, row in enumerate(rows):
        if len(row) != n:
            raise GameError(f"row {i} has {len(row)} cells, but row 0 has {n}")
    evidence = Evidence.empty((m, n))
    lists = [
        _cell_samples(cell, f"cell ({i}, {j})", limits) for i, row in enumerate(rows) for j, cell in enumerate(row)
    ]
    payoffs = np.concatenate(lists)
    cells = np.repeat(np.arange(m * n), [len(samples) for samples in lists])
    positions = np.concatenate([np.arange(len(samples)) for samples in lists])
    present = ~np.isnan(payoffs)
    layers, parities = np.divmod(positions[present], 2)
    return evidence.including(Samples(cells[present], layers, payoffs[present], parities == 1))


def _parts(table: object, what: str) -> list[object]:
    if hasattr(table, "__array__"):
        array = np.asanyarray(table)
        table = list(array) if array.ndim else array.item()
    if isinstance(table, str) or not isinstance(table, Sequence):
        raise GameError(f"{_FORMS}; {what} is of type {type(table).__name__}")
    if len(table) == 0:
        raise GameError(f"{_FORMS}; {what} is empty")
    return list(table)


def _cell_samples(cell: object, name: str, limits: tuple[float, float] | None) -> Floats:
    samples = real_numbers(cell, name)
    if samples.ndim == 0:
        raise GameError(
            f"{name} is one number, which could be a sample or an exact payoff: {_FORMS}. Exact payoffs go to gt.solve"
        )
    if samples.ndim > 1:
        raise GameError(f"{_FORMS}; {name} has shape {samples.shape}")
    present = samples[~np.isnan(samples)]
    if len(present) == 0:
        raise GameError(f"{name} has no samples")
    if fault := first_fault(present, limits):
        index, reason = fault
        raise GameError(f"{name} has the sample {present[index]}, {reason}")
    return samples
