"""Lines of cells from text or from an Excel workbook, and CSV text from a game."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from gametheory.errors import GameError, LimitError
from gametheory.matrix.files.layout import Line
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.tables.margins import summaries_named
from gametheory.matrix.tables.numerals import is_gap, is_number, is_payoff, is_text, split_pair
from gametheory.matrix.tables.table import OptionNeededError, ambiguous

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell

_LINES_SAMPLED = 20
_QUOTED = r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"'
# A line such as "# of ships,3,4" is a row and no comment.
_COMMENT = re.compile(rf"({_QUOTED})|^# (?![^\W\d][^\r\n]*[,;\t]\S)[^\r\n]*", re.MULTILINE)
_BRACKETED_PAIR = re.compile(rf"{_QUOTED}|(?<![^\s,;|])([(\[][^\s,;()\"]+ ?[,;] ?[^\s,;()\"]+[)\]])")


def split_text(text: str, decimal: str | None) -> tuple[list[Line], str]:
    """The lines of cells, and the delimiter that parts them."""
    if "\0" in text:
        raise UnicodeError
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # Excel's hint
    text = re.sub(r"\A# (?![^\r\n]*\b\d)", "", text)  # numpy.savetxt puts the labels in a comment
    if "# " in text:
        text = _COMMENT.sub(r"\1", text)
    if "(" in text or "[" in text:
        text = _BRACKETED_PAIR.sub(lambda found: f'"{found[1]}"' if split_pair(found[1] or "") else found[0], text)
    if _is_one_column(text.splitlines(), decimal):
        return _split(text, ";"), ";"
    delimiter = "," if text.startswith(",") else _delimiter(text)
    return _split(text, delimiter), delimiter


def _is_one_column(lines: list[str], decimal: str | None) -> bool:
    """Decimal commas in one column look like delimiters. A line with no comma is reason enough to ask."""

    def fits(line: str) -> bool:
        return not line or (line.count(",") <= 1 and is_number(line))

    body = [*itertools.takewhile(fits, reversed(lines))][::-1]
    above = lines[-len(body) - 1] if len(body) < len(lines) else ""
    if decimal == "." or not any("," in line for line in body) or (body[0] and re.search("[,;\t]", above)):
        return False
    has_heading = bool(above and body[0])
    if decimal is None and (has_heading or not all("," in line for line in body if line)):
        raise ambiguous("it may be one column with decimal commas, or two columns", "decimal=',' or decimal='.'")
    return decimal == ","


def _delimiter(text: str) -> str:
    """A tab, semicolon or bar that parts most rows. Commas and spaces come last, since numbers have them too."""
    sample = "\n".join([line for line in text.splitlines() if any(map(str.isnumeric, line))][-_LINES_SAMPLED:])

    def rows(delimiter: str, enough: Callable[[Iterable[bool]], bool]) -> int:
        try:
            lines = [[*filter(None, map(str, line.cells[1:]))] for line in _split(sample, delimiter)]
        except csv.Error:  # the wrong delimiter leaves a wide row as one cell, which can be too long
            return 0
        lines = [[cell for cell in cells[:_LINES_SAMPLED] if not is_gap(cell)] for cells in lines]
        return sum(enough(map(is_payoff, cells)) for cells in lines if cells)

    parted = {delimiter: rows(delimiter, any) for delimiter in "\t;|, "}
    for delimiter in "\t;|":
        if 2 * parted[delimiter] > max(parted.values()):
            return delimiter
    return max(", ", key=lambda delimiter: (2 * parted[delimiter] > max(parted.values()), rows(delimiter, all)))


def _split(text: str, delimiter: str) -> list[Line]:
    if delimiter == " ":
        text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [Line(reader.line_num, [cell if cell[:1] == "'" else cell.strip() for cell in cells]) for cells in reader]


def sheet_lines(path: Path, name: str | None, max_bytes: int) -> list[Line]:
    """The sheet called `name`, or the only one with numbers in it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
                raise LimitError(f"a workbook is limited to {max_bytes // 10**6} MB unpacked")
            # Libraries that cannot calculate set this, and store nothing or 0 as each formula's result.
            uncalculated = (None, 0) if b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") else (None,)
        sheets = _load(path, results=False)
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError) as error:
        raise GameError(f"this is not an .xlsx workbook ({error})") from None
    tables = [title for title, rows in sheets.items() if any(_holds_payoff(cell) for row in rows for cell in row)]
    if name is None and len(tables) <= 1:
        name = next(iter(tables or sheets), None)
    if name not in sheets:
        raise OptionNeededError(f"the sheets are {', '.join(map(repr, tables or sheets))}", "Choose with sheet=NAME")
    rows = sheets[name]
    formulas = [cell for row in rows for cell in row if cell.data_type == "f"]
    if formulas:
        rows = _load(path, results=True)[name]
    for formula in formulas:
        result = rows[formula.row - 1][formula.column - 1]
        if result.value in uncalculated and result.data_type != "str":
            place = f"row {formula.row}, column {formula.column}"
            raise GameError(f"{place}: the formula has not been calculated; open and save the file in a spreadsheet")
    return [Line(number, [*(_content(cell.value) for cell in row), ""]) for number, row in enumerate(rows, 1)]


def _load(path: Path, results: bool) -> dict[str, list[tuple["ReadOnlyCell", ...]]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # they are about styles
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=results).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record them wrongly
        return {sheet.title: list(sheet.iter_rows()) for sheet in sheets}


def _holds_payoff(cell: "ReadOnlyCell") -> bool:
    return cell.data_type == "f" or is_payoff(_content(cell.value))


def _content(value: object) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return "" if value is None else str(value).strip()


def format_csv(game: MatrixGame) -> str:
    numbered = all(labels == range(len(labels)) for labels in (game.rows, game.cols))
    rows, cols = (labels if numbered else [*map(_label_cell, labels)] for labels in (game.rows, game.cols))
    text = io.StringIO()
    table = ([label, *map(str, payoffs)] for label, payoffs in zip(rows, game.payoffs, strict=True))
    csv.writer(text).writerows([["", *cols], *table])
    return text.getvalue()


def _label_cell(label: object) -> str:
    """With an apostrophe in front if it might be taken for a formula, a number or a margin, or be trimmed."""
    text = str(label)
    is_plain = is_text(text) and text == text.strip() and text[0] not in "-=+@'#" and not summaries_named(text)
    return text if is_plain else f"'{text}"
