"""A simulated class hands in homework 2, and is marked: python -m tests.course.simulated [STUDENTS]

The students read their games from their notebooks and solve them with SciPy, so they owe nothing to the key.
"""

import csv
import json
import re
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

from gametheory.cli.courses import mark_homework, write_course

SECONDS = 5

# What each does to the cell of answer 1a, with RIGHT for the right line; the marks out of 9; and a part of the note.
HABITS = {
    "right": ("RIGHT", 9, ""),
    "rounds": ("RIGHT", 9, ""),
    "wrong value": ("RIGHT + 1", 8, ""),
    "blank": ("answer_1a = ...", 8, ""),
    "words": ("answer_1a = 'no idea'", 8, "1a could not be read"),
    "syntax error": ("RIGHT)", 8, "raised SyntaxError"),
    "division by zero": ("answer_1a = 1 / 0", 8, "raised ZeroDivisionError"),
    "asks for input": ("answer_1a = input()", 8, "raised StdinNotImplementedError"),
    "reuses names": ("RIGHT\nprint = check = globals = 3", 9, ""),
    "exits": ("RIGHT\nexit()", 9, "raised SystemExit"),
    "endless loop": ("while True:\n    pass\nRIGHT", 8, "was stopped"),
    "endless printing": ("RIGHT\nwhile True:\n    print(sum(range(1000)))", 9, "was stopped"),
    "unstoppable loop": (
        "import time\nwhile True:\n    try:\n        time.sleep(1)\n    except BaseException:\n        pass",
        8,
        "was left out",
    ),
    "crashes": ("import os\nos._exit(1)", 8, "was left out"),
    "damaged file": ("RIGHT", None, "is damaged"),
    "absent": ("RIGHT", None, "Not handed in"),
}


def matrices_in(text):
    found = re.findall(r"\\begin{pmatrix}(.*?)\\end{pmatrix}", text)
    return [[line.replace("&", " ").split() for line in each.split(r"\\")] for each in found]


def solved(table):
    """V, and the mixes of the rows and of the columns."""
    table = np.array(table, float)
    m, n = table.shape
    bounds = [(0, None)] * m + [(None, None)]
    found = linprog([0] * m + [-1], np.c_[-table.T, np.ones(n)], np.zeros(n), [[1] * m + [0]], [1], bounds)
    return -found.fun, found.x[:m], -found.ineqlin.marginals


def typed(numbers, habit):
    if np.ndim(numbers):
        return f"[{', '.join(typed(number, habit) for number in numbers)}]"
    return f"{numbers + 0:.4f}" if habit == "rounds" else str(Fraction(numbers).limit_denominator(100))


def hand_in(homework, habit, path):
    notebook, answers = json.loads(homework.read_bytes()), []
    for cell in notebook["cells"]:
        for table in matrices_in(cell["source"]):
            answers = list(solved(table))
        if blank := re.search(r"(answer_\w+) = \.\.\.", cell["source"]):
            line = f"{blank[1]} = {typed(answers.pop(0), habit)}"
            cell["source"] = HABITS[habit][0].replace("RIGHT", line) if blank[1] == "answer_1a" else line
    if habit != "absent":
        text = json.dumps(notebook)
        path.write_text(text[:-500] if habit == "damaged file" else text)


def simulate(folder, habits):
    """Each student's habit, with their row of the marks."""
    (folder / "names.txt").write_text("".join(f"Learner {number}\n" for number in range(len(habits))))
    write_course(folder / "class", folder / "names.txt", seed=0, slides=False, wheel_url=None)
    (folder / "in").mkdir()
    for number, homework in enumerate(sorted(folder.glob("class/homework/*/homework-02.ipynb"))):
        hand_in(homework, habits[number], folder / f"in/upload ({number}).ipynb")
    mark_homework(folder / "class", folder / "in", SECONDS)
    with (folder / "class/lecturer/marks.csv").open(encoding="utf-8-sig") as file:
        rows = {row["Student"]: row for row in csv.DictReader(file)}
    return [(habit, rows[f"Learner {number}"]) for number, habit in enumerate(habits)]


def is_as_expected(habit, row):
    _, mark, note = HABITS[habit]
    return row["Mark"] == str(mark or "") and note in row["Notes"] and bool(note) == bool(row["Notes"])


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 80
    with tempfile.TemporaryDirectory() as scratch:
        results = simulate(Path(scratch), [[*HABITS][number % len(HABITS)] for number in range(count)])
    for (habit, mark, notes), times in Counter((habit, row["Mark"], row["Notes"]) for habit, row in results).items():
        print(f"{times:3} x {habit:17} {mark:2} {notes}")
    print(f"As expected: {sum(is_as_expected(*result) for result in results)} of {count}")
