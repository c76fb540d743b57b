"""A list of students, as it is typed or as a spreadsheet or a learning platform saves it."""

import csv
import io
import itertools
import re
import unicodedata
from pathlib import Path
from typing import TypeAlias

from gametheory.errors import GameError, LimitError
from gametheory.matrix.tables.files import sheet_lines, without_markup

Student: TypeAlias = dict[str, str]  # the cells that say who it is, by their headings
Row: TypeAlias = tuple[int, list[str]]  # with its number in the file

MAX_STUDENTS = 1000
_MAX_BYTES = 5_000_000
_LINES_OF_TITLE = 10

_WHO = (
    "(names?|surname|forename|students?|candidate|ids?|number|e ?mail|user|login|matri[ck][a-z]*"
    "|nom|prénom|nombre|apellidos?)"
)
_WHICH = "(first|last|given|family|middle|full|preferred|address|sis|net|org ?defined|vor|nach|of|no|s)"
_HEADING = re.compile(f"({_WHICH} ?)*{_WHO}( ?({_WHO}|{_WHICH}))*")


def read_students(path: Path) -> list[Student]:
    """One student a row. Under a row of headings, only the columns of names, numbers and addresses are kept."""
    try:
        return _students([(number, cells) for number, cells in _rows(path) if _has_words(cells)])
    except UnicodeError:
        raise GameError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8 or as .xlsx") from None
    except (GameError, csv.Error) as error:
        raise (LimitError if isinstance(error, LimitError) else GameError)(f"{path}: {error}") from None


def name_of(student: Student) -> str:
    return " ".join(filter(None, student.values()))


def _rows(path: Path) -> list[Row]:
    if path.stat().st_size > _MAX_BYTES:
        raise LimitError(f"a list of students is limited to {_MAX_BYTES // 10**6} MB")
    if path.suffix.lower() == ".xlsx":
        return [(number, [*map(_cleaned, cells)]) for number, cells in sheet_lines(path, None, 10 * _MAX_BYTES)]
    text = without_markup(path.read_bytes().decode("utf-8-sig"))
    lines = [line for line in text.splitlines() if line.strip()]
    # Commas come last, since names have them too.
    delimiter = next((mark for mark in "\t;|" if 2 * sum(mark in line for line in lines) > len(lines)), ",")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    return [(reader.line_num, [*map(_cleaned, cells)]) for cells in reader]


def _cleaned(cell: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def _has_words(cells: list[str]) -> bool:
    """An empty row has none, and nor has a rule under the headings."""
    return any(map(str.isalnum, "".join(cells)))


def _is_heading(cell: str) -> bool:
    return bool(_HEADING.fullmatch(" ".join(re.findall(r"[^\W_]+", cell[:60].lower()))))


def _students(rows: list[Row]) -> list[Student]:
    counts = [sum(map(_is_heading, cells)) for _, cells in rows[:_LINES_OF_TITLE]]
    headings: list[str] = []
    if any(counts):
        top = max(range(len(counts)), key=lambda place: (counts[place], place))
        headings, rows = rows[top][1], rows[top + 1 :]
    rows = [(number, cells) for number, cells in rows if cells[0] != "Points Possible"]  # Canvas adds this row
    if not rows:
        raise GameError("there are no students in it")
    if len(rows) > MAX_STUDENTS:
        raise LimitError(f"a class is limited to {MAX_STUDENTS:,} students, and this has {len(rows):,}")
    students: dict[int, Student] = {}
    for number, cells in rows:
        student = _student(number, cells, headings)
        if twin := next((earlier for earlier, other in students.items() if other == student), None):
            raise GameError(
                f"rows {twin} and {number} are both {name_of(student)!r}; "
                "remove one, or tell them apart in a column headed ID"
            )
        students[number] = student
    return list(students.values())


def _student(number: int, cells: list[str], headings: list[str]) -> Student:
    named = [*filter(None, headings)]
    if len(named) <= 1:  # the whole row is a name, such as "Lovelace, Ada"
        return {named[0] if named else "Student": ", ".join(filter(None, cells))}
    if any(cells[len(headings) :]):
        raise GameError(f"row {number} has more cells than there are headings; put a name with a comma in quotes")
    filled = itertools.zip_longest(headings, cells, fillvalue="")
    student = {heading: cell for heading, cell in filled if _is_heading(heading)}
    if not name_of(student):
        raise GameError(f"row {number} has nothing under {' or '.join(student)}; fill it in or remove it")
    return student
