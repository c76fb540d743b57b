"""A list of students is read as it was meant, each gets problems of their own, and the marks are right."""

import ast
import csv
import json
import random
import re
import shutil
from fractions import Fraction

import numpy as np
import openpyxl
import pytest

import gametheory as gt
from gametheory import games, teaching
from gametheory.course import problems
from gametheory.course.homework import homework_files, read_record, set_homework
from gametheory.course.marking import mark_class
from gametheory.course.students import name_of, read_students
from tests.course import simulated


def students_in(folder, text, name="list.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_students(folder / name)


def drawn(drawer, count=2):
    draws = filter(None, (drawer(random.Random(seed)) for seed in range(10_000)))
    return [next(draws) for _ in range(count)]


def numbers(text):
    return [*map(Fraction, re.findall(r"-?\d+(?:/\d+)?", text))]


def answers(problem):
    return [Fraction(part.answer) for part in problem.parts]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Zoë A\n\n  Nan  B \n", ["Zoë A", "Nan B"]),
        ("\ufeffName\r\nA, Zoë\r\nB\r\n", ["A, Zoë", "B"]),
        ('Games 101\n\nID,Name,Grade\n007,"A, Zoë",3\n008,NA,\n,,\n', ["007 A, Zoë", "008 NA"]),
        ("sep=;\nFirst name;Surname;Group\nZoë;A, Jr;1\nNan;B;2\n", ["Zoë A, Jr", "Nan B"]),
        ("Students\n\tVorname\tNachname\n\tZoë\tA\n\tNan\tB\n", ["Zoë A", "Nan B"]),
        ('Student,SIS User ID,Quiz\n    Points Possible,,5\n"A, Zoë",1,4\n', ["A, Zoë 1"]),
        ("A,Zoë\nNo,Nan\n", ["A, Zoë", "No, Nan"]),
        ("1,Zoë\n2,Zoë\n", ["1, Zoë", "2, Zoë"]),
        ("```text\r\nZoë\r\nNan\r\n```\r\n", ["Zoë", "Nan"]),
        ("```csv\nID;Name\n1;Zoë\n```", ["1 Zoë"]),
        ("| ID | Name |\n|---|:--|\n| 1 | Zoë |\n", ["1 Zoë"]),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, text, names):
    assert [*map(name_of, students_in(tmp_path, text))] == names


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Class list"], [], ["Student number", "Name"], [2024001, "Zoë"]:
        book.active.append(row)
    book.save(tmp_path / "list.xlsx")
    assert read_students(tmp_path / "list.xlsx") == [{"Student number": "2024001", "Name": "Zoë"}]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Name\n", "no students"),
        ("A\nB\nA\n", "rows 1 and 3 are both 'A'"),
        ("ID,Name\n1,A, Zoë\n", "row 2 has more cells"),
        ("Zoë".encode("cp1252"), "not UTF-8"),
        ("\n".join(map(str, range(1001))), "limited to 1,000"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, text, why):
    with pytest.raises(gt.GameError, match=why):
        students_in(tmp_path, text)


def test_names_stay_text_and_a_late_student_changes_nobodys_numbers(tmp_path):
    names = ["=1+1", "../../CON", "../../con", "$x$ <b>"]
    before = homework_files(set_homework(tmp_path, [{"Name": name} for name in names[1:]]))
    copies = set_homework(tmp_path, [{"Name": name} for name in names], seed=1)
    files = homework_files(read_record(tmp_path))
    assert before.items() < files.items()
    assert {place.split("/")[0] for place in files} == {"001-CON", "002-con", "003-x-b", "004-1-1"}
    wordings = [problem.wording for copy in copies for problem in copy.problems]
    assert len(set(wordings)) == len(wordings)
    with (tmp_path / "lecturer/answers.csv").open(encoding="utf-8-sig") as file:
        assert {row["Name"] for row in csv.DictReader(file)} == {"'=1+1", *names[1:]}
    for copy in read_record(tmp_path):
        for part in copy.parts().values():
            assert getattr(teaching.check, part.check)(part.given, part.answer), part


@pytest.mark.parametrize(
    ("drawer", "method"),
    [
        (problems.by_dominance, "textbook"),
        (problems.by_graph, "textbook"),
        (problems.by_indifference, "textbook"),
        (problems.by_simplex, "simplex"),
        (problems.pruning, "textbook"),
    ],
)
def test_each_student_takes_the_same_steps(drawer, method):
    def effort(problem):
        given = problem.parts[0].given
        found = teaching.working(games.tree(given) if drawer is problems.pruning else given, method)
        return tuple(step.title for step in found.steps), len(re.findall("dominated by [rc]|so prune", str(found)))

    assert len({effort(problem) for problem in drawn(drawer, 5)}) == 1


def test_the_answers_fit_the_words_of_the_problems():
    for problem in drawn(problems.guarantee):
        share, table = numbers(problem.wording)[0], np.array(simulated.matrices_in(problem.wording)[0], int)
        assert answers(problem) == [min([share, 1 - share] @ table)]
    for problem in drawn(problems.bounds_on_the_value):
        p, q = np.reshape(numbers(problem.wording)[:6], (2, 3))
        table = np.array(simulated.matrices_in(problem.wording)[0], int)
        assert answers(problem) == [min(p @ table), max(table @ q)]
    for problem in drawn(problems.regrets):
        rows, cols = np.array(numbers(problem.wording)[:10], int).reshape(2, 5) - 1
        table = np.array(simulated.matrices_in(problem.wording)[0], int)
        got = table[rows, cols].mean()
        expected = [table[:, cols].mean(axis=1).max() - got, got - table[rows].mean(axis=0).min()]
        assert answers(problem) == pytest.approx(expected)
    for problem in drawn(problems.pruning):
        tree = games.tree(ast.literal_eval(problem.wording.split("`")[1]))
        assert gt.alphabeta(tree, ordering=False, table=False).leaves == 12 - len(problem.parts[1].answer.split()) == 9
    for problem in drawn(problems.expectiminimax):
        moves = np.reshape(numbers(problem.wording), (2, 5))
        trees = [games.tree(games.chance((p, [a, b]), (1 - p, [c, d])), first=2) for a, b, p, c, d in moves]
        assert answers(problem) == pytest.approx([gt.alphabeta(tree).value for tree in trees])
    for problem in drawn(problems.two_turns):
        ((a, b), (c, _)), later = simulated.matrices_in(problem.wording)
        shown_first = games.tree([[int(a), int(b)], [int(c), np.array(later, int).tolist()]])
        value = simulated.solved([[a, b], [c, simulated.solved(later)[0]]])[0]
        assert answers(problem) == pytest.approx([value, gt.alphabeta(shown_first).value])
    for problem in drawn(problems.shapley_steps):
        road, river, discount, guess = numbers(problem.wording)
        for answer in answers(problem):
            guess = simulated.solved([[road, discount * guess], [discount * guess, river]])[0]
            assert answer == pytest.approx(guess)


def test_the_poker_answers_are_those_of_the_whole_tree():
    def holding(card, showdown, ante, bet):
        facing = games.knowing("a bet", {"fold": ante, "call": showdown * (ante + bet)})
        return games.knowing(card, {"check": showdown * ante, "bet": facing})

    for problem in drawn(problems.bluffing):
        ante, _, cards, high, _, bet = numbers(problem.wording)[:6]
        deal = (high / cards, holding("high", 1, ante, bet)), (1 - high / cards, holding("low", -1, ante, bet))
        poker = gt.extensive_form(games.tree(games.chance(*deal)))
        bluff, call = answers(problem)
        opener = {"high": "bet", "low": {"bet": bluff, "check": 1 - bluff}}
        assert poker.guarantee(opener) == poker.concession({"a bet": {"call": call, "fold": 1 - call}})


def test_a_fault_costs_only_its_own_answer_and_every_file_is_accounted_for(tmp_path, monkeypatch):
    monkeypatch.setattr(simulated, "SECONDS", 3)
    monkeypatch.setitem(simulated.HABITS, "stalls", ("import time\ntime.sleep(99)\nRIGHT", 8, "was stopped"))
    for habit, row in simulated.simulate(tmp_path, ["stalls", "crashes", "damaged file"]):
        assert simulated.is_as_expected(habit, row), row
    feedback = json.loads((tmp_path / "class/feedback/001-Learner-0/homework-02.ipynb").read_bytes())
    assert feedback["cells"][-1]["outputs"][0]["text"][0].startswith("3c: Right.")


def test_a_copy_handed_in_twice_has_two_rows_and_earlier_marks_are_kept(tmp_path):
    files = homework_files(set_homework(tmp_path, [{"Name": "=A"}]))
    (tmp_path / "in/.ipynb_checkpoints").mkdir(parents=True)
    (tmp_path / "in/a.ipynb").write_bytes(files["001-A/homework-07.ipynb"])
    for name in "b.txt", ".ipynb_checkpoints/a.ipynb":
        shutil.copy(tmp_path / "in/a.ipynb", tmp_path / "in" / name)
    (tmp_path / "in/-scan.pdf").write_bytes(b"\xff")
    (tmp_path / "lecturer/marks.csv").write_text("corrected by hand")
    table, _ = mark_class(tmp_path, tmp_path / "in")
    assert (tmp_path / "lecturer/marks.csv").read_text() == "corrected by hand"
    assert table.read_text("utf-8-sig").splitlines() == [
        "Name,Homework,Mark,Out of,1a,1b,File,Notes",
        "'=A,7,0,2,0,0,a.ipynb,This copy was handed in 2 times.",
        "'=A,7,0,2,0,0,b.txt,This copy was handed in 2 times.",
        ",,,,,,'-scan.pdf,Not marked: it has no code of this class.",
    ]
