"""Marks the homework that was handed in. nbgrader runs each notebook, and scores the tests that are added to it."""

import itertools
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.preprocessors import Execute, LimitOutput
from nbgrader.utils import determine_grade

from gametheory._runtime.progress import progress_bar
from gametheory.course.homework import COPY_CODE, Copy, as_csv, places_of, read_record
from gametheory.course.notebooks import Cell, cells_in
from gametheory.course.problems import Part
from gametheory.errors import GameError

_MAX_BYTES = 50_000_000
_SECONDS_TO_LOAD = 300  # for the toolkit, which is not the student's doing
_KERNEL_OPTIONS = [
    "--IPKernelApp.exec_lines=from sys import exit, exit as quit"  # IPython's own would shut the kernel down
]
_SILENT = logging.Logger("marking", logging.CRITICAL)  # what nbgrader would log is in the notes
_TEST = """\
from builtins import globals, print  # the student may have used these names
from gametheory.teaching import check

verdict = check.{check}({given!r}, globals().get("answer_{label}"))
print("{label}:", verdict)
assert verdict"""

Row = dict[str, object]


class Marked(NamedTuple):
    """A student's notebook as it ran, the mark for each part, and what the lecturer should know."""

    notebook: NotebookNode
    marks: dict[str, int]
    notes: list[str]


def mark_class(folder: Path, handed_in: Path, seconds: int = 30) -> tuple[Path, list[Row]]:
    """Write the marks, and each notebook with its verdicts. Returns the table's path and its rows.

    There is a row for each file, and one for each student who lacks a homework that others handed in.
    """
    record = read_record(folder)
    copies = {copy.code: copy for copy in record}
    places = dict(zip(copies, places_of(record), strict=True))
    rows: dict[str, list[Row]] = {code: [] for code in copies}
    strays: list[Row] = []
    for path in progress_bar(iterable=_files_in(handed_in), unit="notebook"):
        name = path.relative_to(handed_in).as_posix()
        try:
            copy = _whose(path, copies)
        except GameError as error:
            strays.append({"File": name, "Notes": str(error)})
            continue
        try:
            cells = cells_in(path)
        except (ValueError, KeyError, TypeError):
            rows[copy.code].append({"File": name, "Notes": "Not marked: it is not a notebook, or is damaged."})
            continue
        marked = mark(copy, cells, seconds)
        marks = {"Mark": sum(marked.marks.values()), **marked.marks} if marked.marks else {}
        rows[copy.code].append({**marks, "File": name, "Notes": " ".join(marked.notes)})
        feedback = folder / "feedback" / places[copy.code]
        feedback.parent.mkdir(parents=True, exist_ok=True)
        count = len(rows[copy.code])
        nbformat.write(marked.notebook, feedback.with_stem(f"{feedback.stem}-{count}") if count > 1 else feedback)
    if not (lessons := sorted({copies[code].lesson for code in rows if rows[code]})):
        raise GameError(f"nothing in {handed_in} is homework that was set in {folder}")
    due = [copy for lesson in lessons for copy in record if copy.lesson == lesson]
    table = [row for copy in due for row in _rows_for(copy, rows[copy.code])] + strays
    labels = sorted({label for copy in due for label in copy.parts()})
    columns = [*record[0].student, "Homework", "Mark", "Out of", *labels, "File", "Notes"]
    # An earlier table may hold another week's marks, or the lecturer's corrections.
    names = itertools.chain(["marks.csv"], (f"marks-{number}.csv" for number in itertools.count(2)))
    path = next(path for name in names if not (path := folder / "lecturer" / name).exists())
    path.write_bytes(as_csv(table, columns))
    return path, table


def _files_in(folder: Path) -> list[Path]:
    """Without what Jupyter and the operating system leave lying about."""
    if not folder.is_dir():
        raise GameError(f"{folder} is not a folder; put the notebooks in one, and unpack any .zip file")
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [folder / name for name in names if not any(part.startswith(".") for part in name.parts)]


def _whose(path: Path, copies: dict[str, Copy]) -> Copy:
    if path.stat().st_size > _MAX_BYTES:
        raise GameError(f"Not marked: it is over {_MAX_BYTES // 10**6} MB.")
    codes = copies.keys() & COPY_CODE.findall(path.read_text("ascii", errors="replace"))
    if len(codes) != 1:
        raise GameError(f"Not marked: it has {'the codes of several copies' if codes else 'no code of this class'}.")
    return copies[codes.pop()]


def _rows_for(copy: Copy, rows: list[Row]) -> Iterator[Row]:
    who = {**copy.student, "Homework": copy.lesson, "Out of": len(copy.parts())}
    for row in rows or [{"Notes": "Not handed in."}]:
        repeated = f"This copy was handed in {len(rows)} times. " if len(rows) > 1 else ""
        yield who | row | {"Notes": f"{repeated}{row['Notes']}".strip()}


def mark(copy: Copy, cells: list[Cell], seconds: int) -> Marked:
    """Run the student's cells, and then a test of each answer. A cell that fails costs only what depends on it."""
    own = [(new_code_cell if cell.get("cell_type") == "code" else new_markdown_cell)(cell["source"]) for cell in cells]
    tests = {label: _test_cell(label, part) for label, part in copy.parts().items()}
    notebook = new_notebook(cells=[*own, new_markdown_cell("## Marks"), *tests.values()])
    notes: list[str] = []
    while (fatal := _run(notebook, seconds)) is not None:
        if fatal >= len(own):
            return Marked(notebook, {}, [*notes, "Not marked: its code stopped the tests from running."])
        notes.append(f"Cell {fatal + 1} was left out, since it could not be stopped or it crashed Python.")
        notebook.cells[fatal] = new_raw_cell(own[fatal].source)
    for number, cell in enumerate(notebook.cells[: len(own)], 1):
        if errors := [output.ename for output in cell.get("outputs", []) if output.output_type == "error"]:
            fault = f"was stopped after {seconds} seconds" if "CellTimeoutError" in errors else f"raised {errors[0]}"
            notes.append(f"Cell {number} {fault}.")
    marks = {}
    for label, cell in tests.items():
        # nbgrader would count a library's warning against the student.
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        marks[label] = int(determine_grade(cell)[0])
        cell.outputs = [output for output in cell.outputs if output.output_type == "stream"]
        if not cell.outputs or "Could not read" in cell.outputs[0].text:
            notes.append(f"Answer {label} could not be read.")
    LimitOutput().preprocess(notebook, {})
    return Marked(notebook, marks, notes)


def _test_cell(label: str, part: Part) -> NotebookNode:
    settings = {"grade": True, "grade_id": label, "points": 1, "solution": False, "locked": True, "schema_version": 3}
    source = _TEST.format(check=part.check, given=part.given, label=label)
    return new_code_cell(source, metadata={"nbgrader": settings})


class _ThisPython(AsyncKernelManager):
    """The lecturer's "python3" kernel may be of another environment, which lacks the toolkit."""

    kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    transport_encryption = "auto"  # without it, each kernel prints a warning


def _run(notebook: NotebookNode, seconds: int) -> int | None:
    """Run it in an empty folder. Returns the index of the cell that took the kernel down, if one did."""
    started: list[int] = []
    executor = Execute(
        kernel_name="python3",
        kernel_manager_class=_ThisPython,
        extra_arguments=_KERNEL_OPTIONS,
        timeout_func=lambda cell: _SECONDS_TO_LOAD if "nbgrader" in cell.metadata else seconds,
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
        iopub_timeout=max(seconds, 10),
        coalesce_streams=True,
        log=_SILENT,
        shutdown_kernel="immediate",
        record_timing=False,
    )
    with tempfile.TemporaryDirectory() as scratch:
        try:
            executor.preprocess(notebook, {"metadata": {"path": scratch}})
        except (DeadKernelError, TimeoutError):
            return started[-1]
    return None
