"""A table in a text file or a workbook: split it into cells, and find its title, labels and payoffs or ask."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import multimode
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gametheory.errors import GameError, LimitError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import check_shape
from gametheory.matrix.tables.matchups import check_not_a_list_of_pairs
from gametheory.matrix.tables.numerals import (
    is_compound,
    is_gap,
    is_number,
    is_payoff,
    is_text,
    parse_numeral,
    split_pair,
)
from gametheory.matrix.tables.table import (
    BOTH_PLAYERS,
    NO_NAME,
    OptionNeededError,
    Options,
    Table,
    ambiguous,
    summaries_named,
)

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell

Cells = Sequence[str | float]

_LINES_SAMPLED = 20
_QUOTED = r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"'
# A line such as "# of ships,3,4" is a row and no comment.
_COMMENT = re.compile(rf"({_QUOTED})|^# (?![^\W\d][^\r\n]*[,;\t]\S)[^\r\n]*", re.MULTILINE)
_MARKDOWN = re.compile(r"(?<![^\r\n]) *+(?:(?:```|~~~)\w* *|(?=[-: ]*\|)(?=[-:| ]*---)[-:| ]+)(?![^\r\n])")
_BRACKETED_PAIR = re.compile(rf"{_QUOTED}|(?<![^\s,;|])([(\[][^\s,;()\"]+ ?[,;] ?[^\s,;()\"]+[)\]])")


class Line(NamedTuple):
    number: int
    cells: list[str | float]


def find_table(lines: list[Line], delimiter: str, options: Options) -> Table:
    has_several_cells = {line.number for line in lines if len(line.cells) > 1}
    lines, indent = _trimmed(lines)
    outline = _with_pairs_as_numbers(lines, first=1 if options.columns is None else 0)
    if not any(map(_has_number, outline)):
        advice = "Write each result as one number, such as 1 for a win, 0.5 for a draw and 0 for a loss"
        raise GameError(f"no row of numbers was found. {advice}" if lines else "the table is empty")
    top = _count_title_lines(outline, delimiter, options.header)
    title = " ".join(str(cell) for line in lines[:top] for cell in line.cells if cell != "")
    header, index = options.header, options.index
    if options.columns is not None:
        header, index = header is not False, False
    if header is None:
        header = _has_header(outline[top], outline[top + 1 :])
    above = lines[top].number - 1
    touches_title = top and lines[top - 1].number == above and above in has_several_cells
    if touches_title and not header and _filled(lines[top - 1]) == 1 and is_text(outline[top].cells[0]):
        raise GameError(f"row {above} has a label but no payoffs; if it is a title, leave a blank line under it")
    head, body = (lines[top].cells, lines[top + 1 :]) if header else ([], lines[top:])
    if not body:
        raise GameError("there are labels but no payoffs")
    if index is None:
        index = _has_index(head, outline[-len(body) :])
    table = replace(_labelled(head, body, int(index), indent), title=title, delimiter=delimiter)
    if table.cols and "" in table.cols and options.columns is None:
        raise GameError(f"column {indent + index + table.cols.index('') + 1} has no label; name it or delete it")
    return table


def _labelled(head: Cells, body: list[Line], start: int, indent: int) -> Table:
    """The table whose payoffs begin `start` cells into each line. A short row ends in gaps."""
    down = [str(line.cells[0]) for line in body]
    lacks_corner = head == down or (len(head) < _width(body) and head[:1] != [""])
    cols = [*map(str, head if lacks_corner else head[start:])]
    width = start + len(cols) if cols else max(len(body[0].cells), *multimode(len(line.cells) for line in body))
    check_shape((len(body), width - start))
    for line in body:
        if len(line.cells) > width:
            reason = f"row {line.number}, column {indent + width + 1}: the row is too long for {width - start} columns"
            if head and head[0]:
                raise OptionNeededError(reason, "If the line above the numbers is a title, give header=False")
            raise GameError(reason)
    cells = np.array([line.cells[start:] + [""] * (width - len(line.cells)) for line in body], object)

    def place(i: int, j: int) -> str:
        return f"row {body[i].number}, column {indent + start + j + 1}"

    if start and "" in down:  # merged cells, or totals with no name
        raise GameError(f"row {body[down.index('')].number} has no label; name it or delete it")
    return Table(cells, down if start else None, cols or None, place=place)


def labels_of(cells: Sequence[object] | None) -> Sequence[object] | None:
    """Without the apostrophe that keeps a label as text. A count from 0 stays numbers, as bids or ships would be."""
    if not cells:
        return None
    return range(len(cells)) if _counts_from(cells, 0) else [str(cell).removeprefix("'") for cell in cells]


def _trimmed(lines: list[Line]) -> tuple[list[Line], int]:
    """Without empty lines and empty edges, and how many columns went on the left."""
    for line in lines:
        while line.cells and line.cells[-1] == "":
            line.cells.pop()
    lines = [line for line in lines if line.cells]
    wide = [line for line in lines if _filled(line) > 1] or lines
    indent = min((next(k for k, cell in enumerate(line.cells) if cell != "") for line in wide), default=0)
    return [Line(n, cells[indent:] if cells[:indent] == [""] * indent else cells) for n, cells in lines], indent


def _with_pairs_as_numbers(lines: list[Line], first: int) -> list[Line]:
    """In a table of pairs, each counts as a number that equals no other. In any other, (2, 1) is a label.

    The cells of a line show which it is, from `first` on.
    """
    payoffs = (line.cells[first:] or line.cells for line in reversed(lines))
    last = next((cells for cells in payoffs if any(map(is_payoff, cells))), [])
    if not any(is_compound(str(cell)) and (is_text(cell) or "," in str(cell)) for cell in last):
        return lines
    distinct = {cell for line in lines for cell in line.cells}
    pairs = {cell for cell in distinct if is_text(cell) and is_compound(str(cell))}
    return [Line(n, [float("nan") if cell in pairs else cell for cell in cells]) for n, cells in lines]


def _filled(line: Line) -> int:
    return len(line.cells) - line.cells.count("")


def _has_number(line: Line) -> bool:
    return any(map(is_number, reversed(line.cells)))  # labels come first


def _width(lines: list[Line]) -> int:
    return max(len(line.cells) for line in lines)


def _count_title_lines(lines: list[Line], delimiter: str, header: bool | None) -> int:
    """How many lines at the top can be neither the columns' labels nor a row of the table."""
    numeric = [*filter(_has_number, lines)]
    width, labelled = _width(numeric[1:] or numeric), is_text(numeric[-1].cells[0])

    def is_title(line: Line, below: Line) -> bool:
        set_apart, size = below.number > line.number + 1, len(line.cells)
        if _has_number(line):  # as in "Seed,42"
            return is_text(line.cells[0]) and size != width and not (labelled and _has_number(below))
        if not any(map(is_text, line.cells)):
            return False
        if _filled(line) == 1:
            return size == 1 or width != 2
        labels_follow = not _has_number(below) and _filled(below) > 1
        is_above_labels = labels_follow and (set_apart or not below.cells[0] or _filled(below) > _filled(line) + 1)
        fits = size == width or line.cells[0] == "" or (size == width - 1 and (labelled or not set_apart))
        return header is False or is_above_labels or (not fits and (set_apart or delimiter == " "))

    return next((k for k, pair in enumerate(itertools.pairwise(lines)) if not is_title(*pair)), len(lines) - 1)


def _has_header(first: Line, rest: list[Line]) -> bool:
    (corner, *across), down = first.cells, [line.cells[0] for line in rest]
    if is_text(corner) and len(across) > 1 and all(is_gap(str(cell)) for cell in across):  # a strategy never played
        return False
    if not rest or not _has_number(first) or any(map(is_text, across)):
        return any(map(is_text, first.cells)) and (corner == "" or not _has_number(first))
    lacks_corner = is_number(corner) and len(first.cells) == _width(rest) - 1
    reason = f"row {first.number} may hold the columns' labels, or payoffs"
    if any(map(is_text, down)) and (lacks_corner or not is_number(corner)):
        if corner in NO_NAME or not is_text(corner):  # blank, a dash or missing
            return True
        in_doubt = bool(BOTH_PLAYERS.search(str(corner))) or _could_be_labels(across)
    elif corner in NO_NAME or is_text(corner):
        is_one_list = across == down and len(set(down)) == len(down)
        # `write_game` once left labels such as ½ unmarked.
        are_signs = len(set(across)) == len(across) and not any(str(cell).isascii() for cell in across + down)
        if is_one_list or are_signs or (_counts_from(across, 0, 1) and _counts_from(down, 0, 1)):
            return True
        in_doubt, reason = True, f"row {first.number}, column 1 is {repr(corner) if corner else 'empty'}, so {reason}"
    elif lacks_corner and _counts_from(first.cells, 0) and _counts_from(down, 0):
        return True  # as pandas prints a table
    else:  # a bare grid
        # pandas heads columns with a count from 0. Only a game of two rows and two columns often starts like that.
        counts = _counts_from(first.cells, 0) and (len(across), len(rest)) != (1, 1)
        in_doubt = counts or (str(corner) == "0" and across == down and _could_be_labels(across))
    if in_doubt:
        raise ambiguous(reason, "header=True or header=False")
    return False


def _has_index(head: Cells, body: list[Line]) -> bool:
    down, width = [line.cells[0] for line in body], _width(body)
    if head and head[0] in NO_NAME:
        return True
    if head and width > 2 and all(len(line.cells) > 1 and not is_text(line.cells[1]) for line in body):
        check_not_a_list_of_pairs(down, [line.cells[1] for line in body])
    if any(map(is_text, down)) or width == 1:
        return width > 1 and not any(map(is_number, down))
    if not head or (_counts_from(head, 0) and len(head) == width):
        in_doubt = (len(down) > 2 and _counts_from(down, 0)) or (len(down) > 3 and _counts_from(down, 1))
    elif len(head) == width - 1:
        if _counts_from(down, 0, 1):
            return True
        raise ambiguous("the top line may be labels with no corner, or a title", "index=True or header=False")
    elif (not is_number(head[0]) and all(map(is_number, head[1:]))) or head[1:] == down:
        return True
    else:
        in_doubt = bool(BOTH_PLAYERS.search(str(head[0]))) or _could_be_labels(down)
    if in_doubt:
        raise ambiguous("the first column may hold the rows' labels, or payoffs", "index=True or index=False")
    return False


def _counts_from(cells: Sequence[object], *starts: int) -> bool:
    return any(all(str(cell) == str(start + k) for k, cell in enumerate(cells)) for start in starts)


def _could_be_labels(cells: Cells) -> bool:
    """Whether these numbers all differ, and either none is negative or they are in order."""
    texts = [*map(str, cells)]
    if len(texts) < 2 or len(set(texts)) < len(texts) or not all(map(is_number, texts)):
        return False
    try:
        values = [parse_numeral(text.replace(",", "."), ".") for text in texts]
    except GameError:  # they have thousands marks
        return True
    return min(values) >= 0 or values == sorted(values) or (len(values) > 2 and values[::-1] == sorted(values))


def without_markup(text: str) -> str:
    """Blank Excel's hint of the delimiter, and Markdown's fences and its rule under the headings."""
    if "\0" in text:
        raise UnicodeError
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    return _MARKDOWN.sub("", text) if "```" in text or "~~~" in text or "---" in text else text


def split_text(text: str, decimal: str | None) -> tuple[list[Line], str]:
    """The lines of cells, and the delimiter that parts them."""
    text = without_markup(text)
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
