"""Read and write matrix games."""

from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.files.delimited import format_csv, split_text
from gametheory.matrix.files.layout import find_table, labels_of
from gametheory.matrix.files.nfg import format_nfg, parse_nfg
from gametheory.matrix.files.workbook import sheet_lines
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.tables.reader import array_table, read_table
from gametheory.matrix.tables.table import Options

MAX_FILE_BYTES = 200_000_000
FORMATS = ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".npy", ".nfg"


def write_matrix(game: MatrixGame, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".nfg"):
        raise GameError(f"a matrix can be written as .csv or .nfg, not as {suffix or 'a file with no ending'}")
    path.write_bytes((format_nfg(game) if suffix == ".nfg" else format_csv(game)).encode())


def read_matrix(path: Path, sheet: str | None, options: Options) -> MatrixGame:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise GameError(
            f"the format {suffix or 'of a file with no ending'} is not one of {', '.join(FORMATS)}, or .efg for a tree"
        )
    if suffix == ".npy":
        try:
            table = array_table(np.array(np.lib.format.open_memmap(path, mode="r")))  # this never unpickles
        except (ValueError, SyntaxError, TokenError) as error:
            raise GameError(f"this is not an .npy table of numbers: {error}") from None
    elif suffix in (".xlsx", ".xlsm"):
        table = replace(find_table(sheet_lines(path, sheet, MAX_FILE_BYTES), "\t", options), may_hide_margins=True)
    else:
        text = path.read_bytes().decode("utf-8-sig")
        if suffix == ".nfg" or text.lstrip().startswith("NFG 1 "):
            return parse_nfg(text)
        may_be_ours = text.startswith(",") and text.endswith("\r\n")
        table = replace(find_table(*split_text(text), options), may_hide_margins=not may_be_ours)
    table = read_table(table, options)
    rows, cols = labels_of(table.rows), labels_of(table.cols)
    return MatrixGame(table.cells, rows, cols, title=table.title, constant=table.constant)
