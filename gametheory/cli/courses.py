"""The commands `course` and `mark`: which files go where, and what the lecturer is told."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from gametheory.course.lessons import LESSONS, WHEEL, course_files, write_missing
from gametheory.errors import GameError


@contextlib.contextmanager
def _the_lecturers_extra(task: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise GameError(f'{task} the extra `lecturer`, as in: pip install "{WHEEL}[lecturer]" ({error})') from None


def write_course(folder: Path, students: Path | None, seed: int, slides: bool, wheel_url: str | None) -> None:
    lessons = course_files(solutions=students is None, wheel_url=wheel_url)
    if slides:
        with _the_lecturers_extra("slides need"):
            from gametheory.course.slides import slide_files

            pages = slide_files()
    if students is None:
        _write(folder, lessons, f"the lessons and the manual; open {LESSONS[0].name} in Jupyter")
    else:
        _set_homework(folder, students, seed)
        _write(folder / "lessons", lessons, "the lessons without their solutions, for everyone")
    if slides:
        _write(folder / ("lecturer/slides" if students else "slides"), pages, "slides, to open in a browser")


def _set_homework(folder: Path, list_of_students: Path, seed: int) -> None:
    from gametheory.course.homework import homework_files, set_homework
    from gametheory.course.students import name_of, read_students

    students = read_students(list_of_students)
    print(f"Students: {len(students)}, from {name_of(students[0])!r} to {name_of(students[-1])!r}")
    _write(folder / "homework", homework_files(set_homework(folder, students, seed)), "a folder for each student")
    print(f"{folder / 'lecturer'}: the answers, and the record that marking needs; keep it to yourself")


def _write(folder: Path, files: dict[str, bytes], what: str) -> None:
    differing = write_missing(folder, files)
    print(f"{folder}: {what}")
    if differing:
        print(f"  Files that were there already and differ, and were kept: {differing}. Delete one to get it afresh.")


def mark_homework(folder: Path, handed_in: Path, seconds: int) -> None:
    with _the_lecturers_extra("marking needs"):
        from gametheory.course.marking import mark_class

    table, rows = mark_class(folder, handed_in, seconds)
    marked, missing = sum("Mark" in row for row in rows), sum("File" not in row for row in rows)
    print(f"Marked: {marked}. Not handed in: {missing}. Files not marked: {len(rows) - marked - missing}.")
    print(f"{table}: the marks; read its column of notes")
    print(f"{folder / 'feedback'}: each notebook with its verdicts, to hand back")
