"""Find the title, the labels and the payoffs in a grid of cells, or say why that cannot be done."""

import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.numerals import decimal_mark, is_numeral, parse_numeral
from gametheory.matrix.payoffs import check_shape

_NO_NAME = "", "Unnamed: 0"


class Line(NamedTuple):
    number: int
    cells: list[str]


def game_from_grid(
    lines: list[Line], suspect_marks: str, header: bool | None, index: bool | None, decimal: str | None
) -> MatrixGame:
    lines, margin = _trimmed(lines)
    title, head, body = _split_top(lines, header)
    if head is None and header is not False and _has_numbered_header(body, header):
        head, *body = body
    if not body:
        raise GameError("there are labels but no payoffs")
    width = max(len(line.cells) for line in body)
    if index is None:
        index = _has_row_labels(head, body, width)
    start = int(index)
    cols = head and _column_labels(head, width, start)
    width = start + len(cols) if cols else max(len(body[0].cells), _usual_width(body))
    check_shape((len(body), width - start))
    decimal = decimal or decimal_mark((cell for line in body for cell in line.cells[start:]), suspect_marks)
    payoffs = [_payoffs(line, start, width, margin, decimal) for line in body]
    rows = [line.cells[0] for line in body] if index else None
    return _without_margins(MatrixGame(payoffs, _labels(rows), _labels(cols), title=title))


def _without_margins(game: MatrixGame) -> MatrixGame:
    """Without a last row or column that is named as a summary of the others, and is one."""
    m, n = game.shape
    rows = m - _is_summary(game.rows[-1], game.payoffs[:, : max(1, n - 1)])
    cols = n - _is_summary(game.cols[-1], game.payoffs[:rows].T)
    return game if (rows, cols) == (m, n) else game.subgame(range(rows), range(cols))


def _is_summary(label: Any, payoffs: Any) -> bool:
    name = re.fullmatch(r"(?:grand |row |col\w* )?(total|sum|mean|average|min|max)(?:s|im\w+)?:?", str(label).lower())
    if not name or len(payoffs) < 3:
        return False
    summarise: Any = {"total": np.sum, "average": np.mean}.get(name[1]) or getattr(np, name[1])
    return np.allclose(summarise(payoffs[:-1].astype(float), axis=0), payoffs[-1].astype(float), rtol=1e-6, atol=0)


def as_text_cell(label: Any) -> str:
    """A label with an apostrophe in front if a spreadsheet would take it for a formula or a number."""
    text = str(label)
    return f"'{text}" if is_numeral(text.strip()) or not re.match(r"[^-=+@'#\s]", text) else text


def _labels(cells: list[str] | None) -> Sequence[Any] | None:
    return None if not cells or _is_count(cells, 0) else [cell.removeprefix("'") for cell in cells]


def _trimmed(lines: list[Line]) -> tuple[list[Line], int]:
    """Without stray spaces, empty rows and empty margins, and how many columns went on the left."""
    kept = []
    for number, cells in lines:
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            kept.append(Line(number, cells))
    wide = [line for line in kept if _filled(line) > 1] or kept
    margin = min((next(k for k, cell in enumerate(line.cells) if cell) for line in wide), default=0)
    return [Line(number, cells[margin:] if not any(cells[:margin]) else cells) for number, cells in kept], margin


def _filled(line: Line) -> int:
    return len(line.cells) - line.cells.count("")


def _is_text(cell: str) -> bool:
    return bool(cell) and not is_numeral(cell)


def _is_comment(line: Line) -> bool:
    """Whether it is behind a #. A row such as '# of ships,3,4' is not."""
    return line.cells[0].startswith("# ") and not (" " in line.cells[0][2:] and len(line.cells) > 1 and _is_data(line))


def _is_data(line: Line) -> bool:
    """Whether it is numbers, perhaps after a label."""
    return not any(map(_is_text, line.cells[1:])) and not (len(line.cells) == 1 and _is_text(line.cells[0]))


def _usual_width(lines: list[Line]) -> int:
    widths = [len(line.cells) for line in lines]
    return max(sorted(set(widths), reverse=True), key=widths.count)


def _split_top(lines: list[Line], header: bool | None) -> tuple[str, Line | None, list[Line]]:
    """The title, a header of words if there is one, and the rest."""
    # numpy.savetxt puts its header behind a #, and its footer too.
    leading = len(list(itertools.takewhile(_is_comment, lines)))
    lines = lines[:leading] + [line for line in lines[leading:] if not _is_comment(line)]
    uncommented = lines[leading:]
    data = [*filter(_is_data, uncommented)] or [line for line in uncommented if any(map(is_numeral, line.cells))]
    if not data:
        raise GameError("no row of numbers was found" if lines else "the table is empty")
    width, labelled = _usual_width(data), _is_text(data[-1].cells[0])

    def is_above(line: Line) -> bool:
        if _is_comment(line) or not any(map(is_numeral, line.cells)):
            return True
        if not line.cells[0]:  # labels, of which only some are numbers, or a row with a mistake in it
            return labelled and not _is_data(line)
        return _is_text(line.cells[0]) and not (labelled and _is_data(line)) and len(line.cells) != width

    top = list(itertools.takewhile(is_above, lines))
    top = [Line(number, re.sub("^# ", "", "\0".join(cells)).split("\0")) for number, cells in top]

    def is_header(line: Line) -> bool:
        if len(line.cells) == width - 1:  # it may lack the corner; above plain numbers, it may be a title
            words = all(_is_text(cell) and " " not in cell for cell in line.cells)
            return labelled or (words and width > 2 and line.number + 1 == data[0].number)
        return width <= len(line.cells) <= width + 1 and _filled(line) >= width - 1

    fits = [k for k, line in enumerate(top) if is_header(line)]
    if not fits or header is False:
        return _title(top), None, lines[len(top) :]
    # A row of words right under a full header is a row of bad payoffs.
    at = fits[-1]
    while at - 1 in fits and len(top[at - 1].cells) == width and top[at - 1].number + 1 == top[at].number and width > 1:
        at -= 1
    return _title(top[:at]), top[at], lines[at + 1 :]


def _title(lines: list[Line]) -> str:
    return " ".join(cell for line in lines for cell in line.cells if cell)


def _is_count(cells: Sequence[str], *starts: int) -> bool:
    return any(list(cells) == [str(start + k) for k in range(len(cells))] for start in starts)


def _has_numbered_header(body: list[Line], header: bool | None) -> bool:
    """Whether a first row of numbers holds labels."""
    if header or len(body) < 2:
        return bool(header)
    (number, (corner, *across)), down = body[0], [line.cells[0] for line in body[1:]]
    if corner in _NO_NAME or (_is_text(corner) and not any(map(_is_text, down))):
        if all(map(_is_text, down)) or (_is_count(across, 0, 1) and _is_count(down, 0, 1)):
            return True
        fault = "is empty" if not corner else f"holds {corner!r}"
        reason = f"row {number}, column 1 {fault}: it may be the corner of numbers that are labels, or a bad payoff"
    elif _is_count([corner, *across], 0) and (len(across) > 1 or (len(body) > 2 and across)):
        if len(body[1].cells) == len(across) + 2 and _is_count(down, 0):
            return True
        reason = f"row {number} counts 0, 1, ...: it may be pandas's column numbers, or payoffs"
    elif _is_text(corner) and len(across) > 2 and _is_count(across, 0, 1):
        reason = f"row {number} counts up from {across[0]}: it may be the columns' labels, or payoffs"
    else:
        return False
    raise GameError(f"the table is ambiguous: {reason}. Say which with header=True or False (--header, --no-header)")


def _has_row_labels(head: Line | None, body: list[Line], width: int) -> bool:
    down = [line.cells[0] for line in body]
    if all(map(_is_text, down)) or (head and head.cells[0] in _NO_NAME):
        return True
    if head and _is_text(head.cells[0]) and not any(map(_is_text, head.cells[1:])) and len(head.cells) == width > 1:
        return True
    if width > 1 and head and len(head.cells) == width - 1 and _is_count(down, 0, 1):
        return True
    if width > 1 and len(down) > 2 and _is_count(down, *((0, 1) if head else (0,))):
        raise GameError(
            f"the table is ambiguous: column 1 counts up from {down[0]}, so it may be the rows' labels, or payoffs. "
            "Say which with index=True or False (--index, --no-index)"
        )
    return False


def _column_labels(head: Line, width: int, start: int) -> list[str]:
    has_corner = start and (len(head.cells) >= width or not head.cells[0])
    return head.cells[1:] if has_corner else head.cells


def _payoffs(line: Line, start: int, width: int, margin: int, decimal: str) -> list[Any]:
    payoffs = []
    try:
        for cell in line.cells[start:width]:
            payoffs.append(parse_numeral(cell, decimal))
        if len(line.cells) != width:
            fault = "the cell is empty, or the row is too short" if len(line.cells) < width else "the row is too long"
            raise GameError(f"{fault}: the table has {width - start} columns of payoffs")
    except GameError as error:
        raise type(error)(f"row {line.number}, column {margin + start + len(payoffs) + 1}: {error}") from None
    return payoffs
