"""The steps from a table's cells to its payoffs, and the tables in lists, arrays and DataFrames."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.payoffs import as_array, check_shape, checked_payoffs, constant_sum
from gametheory.matrix.tables.margins import without_margins
from gametheory.matrix.tables.matchups import check_not_a_list_of_pairs, filled, from_lines
from gametheory.matrix.tables.numerals import is_number, is_text
from gametheory.matrix.tables.pairs import read_cells, split_pair
from gametheory.matrix.tables.table import BOTH_PLAYERS, NO_NAME, Options, Table, ambiguous

if TYPE_CHECKING:
    import pandas as pd


def read_table(table: Table, options: Options) -> Table:
    """`table` with the row player's payoff in every cell, or an error that says what stands in the way."""
    check_shape(table.cells.shape)
    if options.columns is None:
        table = without_margins(_compact(read_cells(table, options)), options.margins)
    else:
        table, options = from_lines(table, options)
    return _compact(filled(table, options))


def _compact(table: Table) -> Table:
    """With machine numbers if they hold every cell, since Python's are slow to go through."""
    return replace(table, cells=as_array(table.cells.tolist())) if table.cells.dtype == object else table


def array_table(payoffs: object) -> Table:
    """A list or an array, whose last axis may hold both players' payoffs."""
    cells = as_array(payoffs)
    if cells.dtype.kind == "U":
        cells = cells.astype(object)
    if cells.ndim != 3 or cells.shape[2] != 2:
        return Table(cells)
    check_shape(cells.shape[:2])
    try:
        first, second = checked_payoffs(cells[..., 0]), checked_payoffs(cells[..., 1])
    except GameError:  # gaps or text, which are read cell by cell
        return Table(np.array([np.fromiter(row, object) for row in cells.tolist()]))
    return Table(first, constant=constant_sum(first, second, Table(first).place))


def frame_table(frame: "pd.DataFrame", options: Options) -> Table:
    """A DataFrame with its labels. If it has no index of its own, its first column may be one."""
    if options.columns is None and (options.index or (options.index is None and _starts_with_labels(frame))):
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0])
    cells = frame.to_numpy()
    if frame.dtypes.nunique() > 1 or cells.dtype.kind in "OmM" or not isinstance(frame.dtypes.iloc[0], np.dtype):
        # Columns of different types would be rounded to a common one.
        cells = np.where(frame.isna().to_numpy(), np.array(None), frame.astype(object).to_numpy())
    title, constant = frame.attrs.get("title", ""), frame.attrs.get("constant", 0)
    return Table(cells, _axis_labels(frame.index), _axis_labels(frame.columns), title, constant)


def _axis_labels(axis: "pd.Index") -> list[object] | None:
    """The count from 0 that pandas supplies by itself is no labels at all."""
    import pandas as pd

    return None if isinstance(axis, pd.RangeIndex) and axis.equals(pd.RangeIndex(len(axis))) else list(axis)


def _starts_with_labels(frame: "pd.DataFrame") -> bool:
    check_shape(frame.shape)
    corner, *across = frame.columns
    if not across or not isinstance(corner, str) or list(frame.index) != list(range(len(frame))):
        return False
    down = frame.iloc[:, 0].tolist()
    if corner in NO_NAME or all(isinstance(cell, str) and is_text(cell) and not split_pair(cell) for cell in down):
        return True
    names = [*map(str, across)]
    is_only_word = is_text(corner) and all(map(is_number, names))
    if is_only_word or BOTH_PLAYERS.search(corner) or [*map(str, down)] == names:
        raise ambiguous(f"the column {corner!r} may hold the rows' labels, or payoffs", "index=True or index=False")
    if len(across) > 1 and not any(isinstance(cell, list | np.ndarray) for cell in down):
        check_not_a_list_of_pairs(down, frame.iloc[:, 1].tolist())
    return False
