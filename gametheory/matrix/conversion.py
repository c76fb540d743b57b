"""`as_game`: a `MatrixGame` from a table, or from another library's game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.tables.reader import array_table, frame_table, read_table
from gametheory.matrix.tables.table import OptionNeededError, Options
from gametheory.matrix.types import Number, Numbers, TableLike

if TYPE_CHECKING:
    import pyspiel


class NashpyGame(Protocol):
    payoff_matrices: tuple[Numbers, Numbers]


class QuantEconGame(Protocol):
    payoff_profile_array: Numbers


class OpenSpielGame(Protocol):
    def num_players(self) -> int: ...


GameLike = MatrixGame | TableLike | NashpyGame | QuantEconGame | OpenSpielGame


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
        table: A list, array or DataFrame of the row player's payoffs or of both players' in pairs, or a
            matrix game from nashpy, QuantEcon or OpenSpiel. An `ExtensiveGame` gives its matrix.
        index: Whether the first column holds the rows' labels.
        decimal: The decimal mark in text, "." or ",".
        pairs: Whether text such as "3,1" is both players' payoffs.
        margins: Whether rows and columns such as "Total" sum up the others, and are to be left out.
        fill: The payoff for each cell that has none.
        constant: What both players' payoffs add up to. In a match-up chart, it gives each cell from its reverse.
        columns: For one pair of strategies a line, the names of the columns with the row player's strategy, the
            column player's, and the payoff.

    Returns:
        The game. A `MatrixGame` is returned as it is.

    Example:
        >>> import gametheory as gt
        >>> gt.as_game([[(3, 1), (0, 4)], [(1, 3), (2, 2)]]).constant
        4
        >>> gt.as_game([[1, None], [0, 2]], fill=-1).payoffs.tolist()
        [[1, -1], [0, 2]]
    """
    if isinstance(table, MatrixGame):
        return table
    has_no_options = index is decimal is pairs is margins is fill is constant is columns is None
    if has_no_options and isinstance(table, (np.ndarray, list)):
        try:
            return MatrixGame(table)
        except GameError:
            pass  # it may yet be pairs or a match-up chart
    elif game := _from_library(table):
        return game
    options = Options(None, index, decimal, pairs, margins, fill, constant, columns)
    try:
        found = (
            frame_table(table, options) if hasattr(table, "iloc") and hasattr(table, "columns") else array_table(table)
        )
        found = read_table(found, options)
    except OptionNeededError as error:
        raise OptionNeededError(error.reason, f"{error.advice} (in gt.as_game)") from None
    return MatrixGame(found.cells, found.rows, found.cols, title=found.title, constant=found.constant)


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
        _check_two_players(both.shape[-1])
        return MatrixGame.from_players(both[..., 0], both[..., 1])
    return _from_openspiel(game) if hasattr(game, "new_initial_state") else None


def _from_openspiel(game: "pyspiel.Game") -> MatrixGame:
    _check_two_players(game.num_players())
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


def _check_two_players(count: int) -> None:
    if count != 2:
        raise GameError(f"only two-player games are handled, and this one has {count} players")
