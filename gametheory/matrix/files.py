"""Read and write matrix games."""

import csv
import io
import re
import warnings
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

from gametheory.errors import GameError, LimitError
from gametheory.matrix.game import MatrixGame, as_game
from gametheory.matrix.layout import Line, as_text_cell, game_from_grid
from gametheory.matrix.nfg import format_nfg, parse_nfg
from gametheory.matrix.numerals import is_numeral

MAX_FILE_BYTES = 200_000_000

_SPACES = " "
_LINES_SAMPLED = 20


def read_game(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    index: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> MatrixGame:
    """The game in a .csv, .tsv, .txt, .xlsx or .nfg file. Text is UTF-8.

    The options are needed only where an error asks for them: whether there is a `header` of column
    labels, whether the first column is an `index` of row labels, the `decimal` mark, and which `sheet`.
    """
    path, suffix = Path(path), Path(path).suffix.lower()
    try:
        if decimal not in (None, ".", ","):
            raise GameError(f"decimal must be '.' or ',', not {decimal!r}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"a file is limited to {MAX_FILE_BYTES // 10**6} MB")
        if suffix in (".xlsx", ".xlsm"):
            return game_from_grid(_sheet_lines(path, sheet), ",", header, index, decimal)
        text = path.read_text(encoding="utf-8-sig")
        if suffix == ".nfg":
            return parse_nfg(text)
        delimiter, lines = _text_lines(text, prefer_marks=suffix == ".csv")
        return game_from_grid(lines, ".," if delimiter == ";" else ",", header, index, decimal)
    except UnicodeDecodeError:
        raise GameError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8 or as .xlsx") from None
    except (GameError, csv.Error) as error:
        raise (LimitError if isinstance(error, LimitError) else GameError)(f"{path}: {error}") from None


def write_game(game: Any, path: str | PathLike[str]) -> None:
    """Save a game as .csv, with its labels, or as .nfg, which also keeps its title and constant."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".nfg"):
        raise GameError(f"a game can be written as .csv or .nfg, not as {suffix or 'a file with no ending'}")
    text = format_nfg(as_game(game)) if suffix == ".nfg" else _format_csv(as_game(game))
    Path(path).write_bytes(text.encode())


def _format_csv(game: MatrixGame) -> str:
    numbered = all(labels == range(len(labels)) for labels in (game.rows, game.cols))
    rows, cols = (labels if numbered else [*map(as_text_cell, labels)] for labels in (game.rows, game.cols))
    text = io.StringIO()
    table = ([label, *map(str, payoffs)] for label, payoffs in zip(rows, game.payoffs, strict=True))
    csv.writer(text).writerows([["", *cols], *table])
    return text.getvalue()


def _text_lines(text: str, prefer_marks: bool) -> tuple[str, list[Line]]:
    """The delimiter that leaves the most digits inside whole numbers, and the cells that it gives."""
    if "\0" in text:
        raise GameError("this is not UTF-8 text; save it as CSV UTF-8 or as .xlsx")
    text = re.sub(r"\Asep=.$", "", text, flags=re.MULTILINE)  # Excel's hint
    sample = "\n".join([line for line in text.split("\n") if re.search(r"\d", line)][-_LINES_SAMPLED:])

    def digits(delimiter: str) -> int:
        try:
            rows = [[cell.strip() for cell in line.cells] for line in _split(sample, delimiter)]
        except csv.Error:  # the wrong delimiter leaves a wide row as one cell, which can be too long
            return 0
        return sum(len(cell.replace(" ", "")) for row in rows if len(row) > 1 for cell in row if is_numeral(cell))

    scores = {delimiter: digits(delimiter) for delimiter in ("\t", ";", ",", "|", _SPACES)}
    if prefer_marks and (scores[","] or scores[";"]):
        del scores[_SPACES]
    delimiter = max(scores, key=scores.__getitem__) if any(scores.values()) else ","
    return delimiter, _split(text, delimiter)


def _split(text: str, delimiter: str) -> list[Line]:
    if delimiter == _SPACES:
        text = re.sub(r"(?m)^ +| +$", "", re.sub(r"[^\S\n]", " ", text))
        text = re.sub(r"(?m)^# +", "#\0", text)  # keep a comment's mark with its first word
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [Line(reader.line_num, [cells[0].replace("#\0", "# "), *cells[1:]]) for cells in reader if cells]


def _sheet_lines(path: Path, name: str | None) -> list[Line]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise LimitError(f"a workbook is limited to {MAX_FILE_BYTES // 10**6} MB unpacked")
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # they are about styles
            sheets = {}
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                sheets[sheet.title] = [
                    Line(k, [*map(_cell_text, row)]) for k, row in rows if any(c is not None for c in row)
                ]
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError) as error:
        raise GameError(f"this is not an .xlsx workbook ({error})") from None
    tables = [title for title, lines in sheets.items() if any(is_numeral(c) for line in lines for c in line.cells)]
    if name is None and len(tables) <= 1:
        return sheets[tables[0]] if tables else []
    if name not in sheets:
        raise GameError(f"choose one of the sheets {', '.join(map(repr, tables))} with sheet=NAME (--sheet)")
    return sheets[name]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.18e}"  # a form that no decimal mark can be mistaken in
    return "" if value is None else str(value)
