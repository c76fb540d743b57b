"""`as_game`: a `MatrixGame` from a table, or from another library's game."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import as_array, check_shape, check_two_players, checked_payoffs, constant_sum
from gametheory.matrix.tables.matchups import check_not_a_list_of_pairs, filled, read_log
from gametheory.matrix.tables.numerals import is_compound, is_number, is_text, read_cells
from gametheory.matrix.tables.table import (
    BOTH_PLAYERS,
    NO_NAME,
    OptionNeededError,
    Options,
    Table,
    ambiguous,
    without_margins,
)
from gametheory.matrix.types import Number, Numbers, TableLike

if TYPE_CHECKING:
    import pandas as pd
    import pyspiel


class NashpyGame(Protocol):
    payoff_matrices: tuple[Numbers, Numbers]


class QuantEconGame(Protocol):
    payoff_profile_array: Numbers


class OpenSpielGame(Protocol):
    def num_players(self) -> int: ...


PayoffsByPair = Mapping[tuple[Hashable, Hashable], object]
GameLike = MatrixGame | TableLike | PayoffsByPair | NashpyGame | QuantEconGame | OpenSpielGame


def as_game(
    table: GameLike,
    *,
    index: bool | None = None,
    decimal: str | None = None,
    pairs: bool | None = None,
    margins: bool | None = None,
    fill: Number | str | None = None,
    constant: Number | str | None = None,
    columns: Sequence[str] | None = None,
) -> MatrixGame:
    """Make a game of a table, with whatever labels it has. An option is needed only where an error asks for it.

    Args:
        table: A list, array or DataFrame of the row player's payoffs or of both players' in pairs, a dict of them by
            (row, column), or a matrix game from nashpy, QuantEcon or OpenSpiel. An `ExtensiveGame` gives its matrix.
        index: Whether the first column holds the rows' labels.
        decimal: The decimal mark in text, "." or ",".
        pairs: Whether text such as "3,1" is both players' payoffs.
        margins: Whether rows and columns such as "Total" sum up the others, and are to be left out.
        fill: The payoff for each cell that has none.
        constant: What both players' payoffs add up to. In a match-up chart, it gives each cell from its reverse.
        columns: For one pair of strategies a line, the names of the columns with the row player's strategy, the
            column player's, and the payoff. A pair that comes several times gets its mean.

    Returns:
        The game. A `MatrixGame` is returned as it is.

    Example:
        >>> import gametheory as gt
        >>> gt.as_game([[(3, 1), (0, 4)], [(1, 3), (2, 2)]]).constant
        4
        >>> gt.as_game([[1, None], [0, 2]], fill=-1).payoffs.tolist()
        [[1, -1], [0, 2]]
    """
    if index is decimal is pairs is margins is fill is constant is columns is None:
        if isinstance(table, MatrixGame):
            return table
        if isinstance(table, (np.ndarray, list)):
            try:
                return MatrixGame(table)
            except GameError:
                pass  # it may yet be pairs or a match-up chart
    options = Options(None, index, decimal, pairs, margins, fill, constant, columns)
    if game := table if isinstance(table, MatrixGame) else _from_library(table):
        options.refuse("a game that is already made")
        return game
    try:
        if hasattr(table, "items") and not hasattr(table, "columns"):
            options.refuse("a dict", "index", "columns")
            return read_table(_keyed_table(table), replace(options, columns=("1", "2", "3"))).to_game()
        return read_table(as_table(table, options), options).to_game()
    except OptionNeededError as error:
        raise OptionNeededError(error.reason, f"{error.advice} (in gt.as_game)") from None


def read_table(table: Table, options: Options) -> Table:
    """The one way from cells to payoffs: read them, leave out the margins, and fill the gaps."""
    check_shape(table.cells.shape)
    if options.columns is None:
        table = without_margins(_compact(read_cells(table, options)), options.margins)
    else:
        table, _, options = read_log(table, options)
    return _compact(filled(table, options))


def _compact(table: Table) -> Table:
    """With machine numbers if they hold every cell, since Python's are slow to go through."""
    return replace(table, cells=as_array(table.cells.tolist())) if table.cells.dtype == object else table


def as_table(source: object, options: Options) -> Table:
    """A DataFrame, a list or an array. The last axis may hold both players' payoffs."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _frame_table(source, options)
    cells = as_array(source)
    if cells.dtype.kind == "U":
        cells = cells.astype(object)
    if cells.ndim == 3 and cells.shape[2] == 2:
        check_shape(cells.shape[:2])
        options.refuse("an array of pairs", "index", "columns")
        try:
            first, second = checked_payoffs(cells[..., 0]), checked_payoffs(cells[..., 1])
        except GameError:  # gaps or text, which are read cell by cell
            return Table(np.array([np.fromiter(row, object) for row in cells.tolist()]))
        return Table(first, constant=constant_sum(first, second))
    check_shape(cells.shape)
    m, n = cells.shape
    return Table(cells, cells[:, 0].tolist()).part(range(m), range(1, n)) if options.index else Table(cells)


def _keyed_table(payoffs: "PayoffsByPair | pd.Series") -> Table:
    """A line for each entry of a dict, or of a Series such as `groupby` gives."""
    lines = []
    for key, payoff in payoffs.items():
        if not (isinstance(key, tuple) and len(key) == 2):
            raise GameError(
                f"a dict of payoffs must have (row, column) pairs as its keys, not {key!r:.40}. For a dict of dicts "
                'by row, pass pd.DataFrame.from_dict(payoffs, orient="index"), and for a tree, games.tree(payoffs)'
            )
        lines.append(np.fromiter([*key, payoff], object))
    return Table(np.array(lines), place=lambda k, _: f"{lines[k][0]} against {lines[k][1]}")


def _frame_table(frame: "pd.DataFrame", options: Options) -> Table:
    """A DataFrame with its labels. If it has no index of its own, its first column may be one."""
    if options.columns is None and (options.index or (options.index is None and _starts_with_labels(frame))):
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0])
    cells = frame.to_numpy()
    if frame.dtypes.nunique() > 1 or cells.dtype.kind in "OmM" or not isinstance(frame.dtypes.iloc[0], np.dtype):
        # Columns of different types would be rounded to a common one.
        cells = np.where(frame.isna().to_numpy(), np.array(None), frame.astype(object).to_numpy())
    title, constant = frame.attrs.get("title", ""), frame.attrs.get("constant") or None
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
    if corner in NO_NAME or all(isinstance(cell, str) and is_text(cell) and not is_compound(cell) for cell in down):
        return True
    names = [*map(str, across)]
    is_only_word = is_text(corner) and all(map(is_number, names))
    if is_only_word or BOTH_PLAYERS.search(corner) or [*map(str, down)] == names:
        raise ambiguous(f"the column {corner!r} may hold the rows' labels, or payoffs", "index=True or index=False")
    if len(across) > 1 and not any(isinstance(cell, list | np.ndarray) for cell in down):
        check_not_a_list_of_pairs(down, frame.iloc[:, 1].tolist())
    return False


def _from_library(game: object) -> MatrixGame | None:
    """Another library's game, known by its attributes so that the library need not be installed."""
    if hasattr(game, "information_sets") and hasattr(game, "to_matrix"):
        return game.to_matrix()
    if callable(getattr(game, "moves", None)):
        raise GameError("this is a position, and not a matrix; gt.extensive_form(position).to_matrix() makes one")
    if hasattr(game, "payoff_matrices"):
        first, second = game.payoff_matrices
        return MatrixGame.from_players(first, second, *getattr(game, "labels", ()), title=getattr(game, "title", ""))
    if hasattr(game, "payoff_profile_array"):
        both = game.payoff_profile_array
        check_two_players(both.shape[-1])
        return MatrixGame.from_players(both[..., 0], both[..., 1])
    return _from_openspiel(game) if hasattr(game, "new_initial_state") else None


def _from_openspiel(game: "pyspiel.Game") -> MatrixGame:
    check_two_players(game.num_players())
    if hasattr(game, "as_matrix_game"):
        game = game.as_matrix_game()
    elif not hasattr(game, "row_utilities"):
        raise GameError(
            f"{game} is not one of OpenSpiel's matrix games. Load it with pyspiel.load_matrix_game if it has one turn, "
            "or give its positions to a search or to gt.solve with gt.from_openspiel"
        )
    rows = [game.row_action_name(i) for i in range(game.num_rows())]
    cols = [game.col_action_name(j) for j in range(game.num_cols())]
    return MatrixGame.from_players(game.row_utilities(), game.col_utilities(), rows, cols)
