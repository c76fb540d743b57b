"""`gt.read_game` and `gt.write_game`, for matrices and for trees."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING

import numpy as np

from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position
from gametheory.errors import GameError, LimitError
from gametheory.matrix.conversion import GameLike, as_game, as_table, read_table
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.nfg import format_nfg, parse_nfg
from gametheory.matrix.tables.files import find_table, format_csv, labels_of, sheet_lines, split_text
from gametheory.matrix.tables.table import OptionNeededError, Options
from gametheory.matrix.types import Number

if TYPE_CHECKING:
    from gametheory.extensive.game import ExtensiveGame

MAX_FILE_BYTES = 200_000_000
_WORKBOOKS = ".xlsx", ".xlsm"
_FORMATS = ".csv", ".tsv", ".txt", *_WORKBOOKS, ".npy", ".nfg", ".efg"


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
        return _read(Path(path), Options(header, index, decimal, pairs, margins, fill, constant, columns, sheet))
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
    suffix = Path(path).suffix.lower()
    tree = extensive_form(game) if is_tree(game) else None
    if tree is not None and suffix == ".efg":
        from gametheory.extensive.efg import format_efg

        text = format_efg(tree)
    elif suffix in (".csv", ".nfg"):
        text = (format_nfg if suffix == ".nfg" else format_csv)(as_game(game if tree is None else tree))  # type: ignore[arg-type]
    else:
        raise GameError(f"a matrix can be written as .csv or .nfg, not as {suffix or 'a file with no ending'}")
    Path(path).write_bytes(text.encode())


def _read(path: Path, options: Options) -> "MatrixGame | ExtensiveGame":
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LimitError(f"a file is limited to {MAX_FILE_BYTES // 10**6} MB")
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(100).decode("utf-8-sig", errors="replace").lstrip()
    if suffix == ".efg" or start.startswith("EFG 2 "):
        from gametheory.extensive.efg import parse_efg

        options.refuse("a tree")
        return parse_efg(path.read_text(encoding="utf-8-sig"))
    if suffix not in _FORMATS:
        raise GameError(f"the format {suffix or 'of a file with no ending'} is not one of {', '.join(_FORMATS)}")
    if suffix == ".npy":
        options.refuse("an .npy file", "header", "sheet")
        try:
            array = np.array(np.lib.format.open_memmap(path, mode="r"))  # this never unpickles
        except (ValueError, SyntaxError, TokenError) as error:
            raise GameError(f"this is not an .npy table of numbers: {error}") from None
        if array.dtype.kind != "U":
            options.refuse("an .npy file of numbers", "decimal")
        return read_table(as_table(array, options), options).to_game()
    if suffix in _WORKBOOKS:
        lines, delimiter, may_be_ours = sheet_lines(path, options.sheet, MAX_FILE_BYTES), "\t", False
    else:
        text = path.read_bytes().decode("utf-8-sig")
        if suffix == ".nfg" or start.startswith("NFG 1 "):
            options.refuse("an .nfg file")
            return parse_nfg(text)
        options.refuse("a text file", "sheet")
        lines, delimiter = split_text(text, options.decimal)
        may_be_ours = text.startswith(",") and text.endswith("\r\n")
    table = replace(find_table(lines, delimiter, options), may_hide_margins=not may_be_ours)
    table = read_table(table, options)
    return replace(table, rows=labels_of(table.rows), cols=labels_of(table.cols)).to_game()
