"""A class's homework: each student's own problems as notebooks, and the lecturer's record of who was set what."""

import csv
import hashlib
import io
import itertools
import json
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gametheory.course.notebooks import as_notebook, code, markdown
from gametheory.course.problems import HOMEWORK, Drawer, Part, Problem
from gametheory.course.students import Student, name_of
from gametheory.errors import GameError

RECORD = "lecturer/class.json"
COPY_CODE = re.compile(r"homework-\d+-[0-9a-f]{12}")

_LONGEST_NAME = 40  # in a folder's name
_TRIES = 100
_ADVICE = """\
Put each answer in place of the dots, and keep the name before it. Give fractions such as `2/7`, or three decimal \
places and at least three figures. A mix is a list, such as `[2/7, 0, 5/7]`. Each answer is worth one mark. In a \
matrix, the row player maximises and the column player minimises.

You may add cells for your working. When you have finished, hand in this notebook as an `.ipynb` file. It is run \
from the top when it is marked."""


class Copy(NamedTuple):
    """One student's homework for one lesson. `code` stands in the notebook, so the file's name does not matter."""

    code: str
    student: Student
    lesson: int
    problems: list[Problem]

    def parts(self) -> dict[str, Part]:
        """By their labels: 1a, 1b, 2a."""
        numbered = enumerate(self.problems, 1)
        return {label: part for number, problem in numbered for label, part in _labelled(number, problem)}


def _labelled(number: int, problem: Problem) -> Iterator[tuple[str, Part]]:
    return ((f"{number}{letter}", part) for letter, part in zip("abcdefgh", problem.parts, strict=False))


def read_record(folder: Path) -> list[Copy]:
    if not (folder / RECORD).is_file():
        raise GameError(f"{folder} has no {RECORD}; give the folder that `gametheory course --students` wrote")
    return [
        Copy(code, student, lesson, [Problem(words, [*itertools.starmap(Part, parts)]) for words, parts in problems])
        for code, student, lesson, problems in json.loads((folder / RECORD).read_bytes())
    ]


def set_homework(folder: Path, students: list[Student], seed: int = 0) -> list[Copy]:
    """Add the students to the folder's record, and return all of it. Those already in it keep their problems."""
    copies = read_record(folder) if (folder / RECORD).exists() else []
    if copies and copies[0].student.keys() != students[0].keys():
        before, now = (", ".join(student) for student in (copies[0].student, students[0]))
        raise GameError(f"the class in {folder} has the columns {before}, and this list {now}; make them agree")
    taken = {problem.wording for copy in copies for problem in copy.problems}
    known = [copy.student for copy in copies]
    for student, (lesson, drawers) in itertools.product(students, HOMEWORK.items()):
        if student not in known:
            draw = random.Random(f"{seed} {lesson} {name_of(student)}")
            problems = [_unlike(taken, drawer, draw) for drawer in drawers]
            digest = hashlib.sha256(json.dumps([student, problems]).encode()).hexdigest()
            copies.append(Copy(f"homework-{lesson}-{digest[:12]}", student, lesson, problems))
    (folder / RECORD).parent.mkdir(parents=True, exist_ok=True)
    (draft := (folder / RECORD).with_suffix(".new")).write_text(json.dumps(copies), "utf-8")
    draft.replace(folder / RECORD)  # marking depends on the record, so it is never left half written
    (folder / "lecturer/answers.csv").write_bytes(as_csv(_answers(copies)))
    return copies


def _unlike(taken: set[str], drawer: Drawer, draw: random.Random) -> Problem:
    """A problem that nobody else has, unless the class is so large that they have run out."""
    for problem in itertools.islice(filter(None, map(drawer, itertools.repeat(draw))), _TRIES):
        if problem.wording not in taken:
            break
    taken.add(problem.wording)
    return problem


def _answers(copies: list[Copy]) -> Iterator[dict[str, object]]:
    for copy in copies:
        for label, part in copy.parts().items():
            # A spreadsheet would make a date of 3/4.
            yield {**copy.student, "Homework": copy.lesson, "Part": label, "Answer": f"{label} = {part.answer}"}


def homework_files(copies: list[Copy]) -> dict[str, bytes]:
    """The notebooks, by their paths."""
    return {place: _notebook(copy).encode() for copy, place in zip(copies, places_of(copies), strict=True)}


def places_of(copies: list[Copy]) -> list[str]:
    """Each copy's path. A student's folder starts with a number, so that it differs on any file system."""
    places = []
    for number, (student, own) in enumerate(itertools.groupby(copies, lambda copy: copy.student), 1):
        words = re.findall(r"[^\s\x00-/:-@[-`{-\x9f\u2000-\u206f]+", name_of(student)[:_LONGEST_NAME])
        places += [f"{'-'.join([f'{number:03}', *words])}/homework-{copy.lesson:02}.ipynb" for copy in own]
    return places


def _notebook(copy: Copy) -> str:
    cells = [
        markdown("title", f"# Homework for lesson {copy.lesson}\n\n{_ADVICE}"),
        code("owner", f"# For {name_of(copy.student)!r}\n# Keep this line, which says whose copy this is: {copy.code}"),
    ]
    for number, problem in enumerate(copy.problems, 1):
        cells.append(markdown(f"problem-{number}", f"## Problem {number}\n\n{problem.wording}"))
        for label, part in _labelled(number, problem):
            cells.append(code(f"answer-{label}", f"# {part.question}\nanswer_{label} = ..."))
    return as_notebook(cells)


def as_csv(rows: Iterable[Mapping[str, object]], columns: Iterable[str] = ()) -> bytes:
    """For a spreadsheet: marked as UTF-8, and with an apostrophe before any text that would run as a formula."""

    def as_text(cell: object) -> object:
        return re.sub(r"^(?=[\s=+@-])", "'", cell) if isinstance(cell, str) else cell

    rows, text = list(rows), io.StringIO()
    columns = [*dict.fromkeys(itertools.chain(columns, *rows))]
    lines: list[Iterable[object]] = [columns, *([row.get(column, "") for column in columns] for row in rows)]
    csv.writer(text).writerows([*map(as_text, line)] for line in lines)
    return text.getvalue().encode("utf-8-sig")
