"""`gt.read_game` and `gt.write_game`, for matrices and for trees."""

import csv
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position
from gametheory.errors import GameError, LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.files import MAX_FILE_BYTES, read_matrix, write_matrix
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.tables.table import OptionNeededError, Options
from gametheory.matrix.types import Number

if TYPE_CHECKING:
    from gametheory.extensive.game import ExtensiveGame


def read_game(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    index: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    pairs: bool | None = None,
    margins: bool | None = None,
    fill: Number | str | None = None,
    constant: Number | str | None = None,
    columns: Sequence[str] | None = None,
) -> "MatrixGame | ExtensiveGame":
    """Read a game from a file. An option is needed only where an error asks for it.

    Args:
        path: A .csv, .tsv or .txt file in UTF-8, an .xlsx, .npy or .nfg file, or Gambit's .efg file of a tree.
        header: Whether the first row holds the columns' labels.
        sheet: The sheet of a workbook that has several tables.
        index, decimal, pairs, margins, fill, constant, columns: As in `as_game`.

    Returns:
        The matrix or the tree, with the file's labels and title.

    Example:
        >>> import gametheory as gt
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     gt.write_game(gt.games.matching_pennies(), f"{folder}/pennies.csv")
        ...     gt.read_game(f"{folder}/pennies.csv").rows
        ('heads', 'tails')
    """
    try:
        return _read(Path(path), sheet, Options(header, index, decimal, pairs, margins, fill, constant, columns))
    except UnicodeError:
        choices = "UTF-8" if Path(path).suffix.lower() in (".efg", ".nfg") else "CSV UTF-8 or as .xlsx"
        raise GameError(f"{path}: this is not UTF-8 text; save it as {choices}") from None
    except OptionNeededError as error:
        raise OptionNeededError(f"{path}: {error.reason}", error.advice) from None
    except (GameError, csv.Error) as error:
        raise (LimitError if isinstance(error, LimitError) else GameError)(f"{path}: {error}") from None


def write_game(game: GameLike | Position, path: str | PathLike[str]) -> None:
    """Save a game, with its labels.

    Args:
        game: Anything that `solve` takes.
        path: A .csv file, or an .nfg file for Gambit, which also keeps the title and the constant. A tree
            is written whole to Gambit's .efg, and as its matrix to the others.

    Example:
        >>> import gametheory as gt
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     gt.write_game([[1, -1], [-1, 1]], f"{folder}/pennies.nfg")
    """
    if is_tree(game):
        from gametheory.extensive.efg import format_efg

        game = extensive_form(game)
        if Path(path).suffix.lower() == ".efg":
            Path(path).write_bytes(format_efg(game).encode())
            return
    write_matrix(as_game(game), Path(path))  # type: ignore[arg-type]


def _read(path: Path, sheet: str | None, options: Options) -> "MatrixGame | ExtensiveGame":
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LimitError(f"a file is limited to {MAX_FILE_BYTES // 10**6} MB")
    with path.open("rb") as file:
        start = file.read(100).decode("utf-8-sig", errors="replace")
    if path.suffix.lower() != ".efg" and not start.lstrip().startswith("EFG 2 "):
        return read_matrix(path, sheet, options)
    from gametheory.extensive.efg import parse_efg

    if sheet is not None or options != Options():
        raise GameError("a tree takes none of the options for tables")
    return parse_efg(path.read_text(encoding="utf-8-sig"))
