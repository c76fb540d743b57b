"""Samples that the user already has: an array of shape (m, n, k), a list for each cell, or a log of games."""

from collections.abc import Sequence

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.conversion import as_table
from gametheory.matrix.sampled.simulator import first_fault, real_numbers
from gametheory.matrix.sampled.tally import Evidence, Samples
from gametheory.matrix.tables.matchups import filled, read_log
from gametheory.matrix.tables.table import OptionNeededError, Options
from gametheory.matrix.types import Floats, Labels, Number

_FORMS = (
    "give a simulator, an array of samples of shape (m, n, k), m rows of n lists of samples, or a log with columns="
)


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


def recorded_evidence(table: object, limits: tuple[float, float] | None) -> Evidence:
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
