"""Problems to set: seeded games and trees with tidy answers, and a sheet of problems with its key."""

import itertools
import math
import numbers
import random
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gametheory import display
from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position, TurnPosition
from gametheory.display.blocks import Block, Drawing, Step, Table
from gametheory.display.page import Page
from gametheory.errors import GameError, LimitError, whole_number
from gametheory.games.trees import Tree, tree
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.optimal import extreme_strategies, other_optima
from gametheory.teaching.plans import NormalForm
from gametheory.teaching.steps import Problem, say, vector
from gametheory.teaching.textbook import working
from gametheory.teaching.tree_search import Trace
from gametheory.teaching.trees import MAX_DRAWN_LEAVES, as_problem, leaves_by_name, tree_statement, written_out

KINDS = "saddle", "dominance", "mixed", "all played", "flat"
MAX_SIZE = 6

_LARGEST = 9  # payoff, either way
_DENOMINATOR = 12
_TRIES = 200

Whole = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Question:
    """A problem for a worksheet, as you would set it. Your words stay text, and a blank line starts a paragraph.

    Attributes:
        problem: A game or a tree, or None for a question in words alone.
        wording: What to ask, in place of the usual words.
        marks: What the question is worth.
        answer: What the keys say, for a question that asks for something other than the usual.

    Example:
        >>> from gametheory.teaching import Question, worksheet
        >>> worksheet([Question([[3, 1], [2, 0]], "Find the saddle point.", marks=2)])[-1].steps[0].title
        'Problem 1 (2 marks)'
    """

    problem: GameLike | Position | None
    wording: str = ""
    marks: float | None = None
    answer: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.wording, str):
            raise GameError(f"a question's wording is text, not {self.wording!r:.60}")
        if self.marks is not None and not (isinstance(self.marks, numbers.Real) and 0 <= self.marks < math.inf):
            raise GameError(f"marks must be a number of at least 0, not {self.marks!r}")
        if isinstance(self.problem, str) or (self.problem is None and not self.wording.strip()):
            raise GameError('a question with no game or tree is written Question(None, "the wording")')


@dataclass(frozen=True, eq=False, repr=False)
class Worksheet(Page):
    """A page of problems. `key` is a page with the working for each, and `answers` one with the answers alone."""

    key: Page
    answers: Page


def unsolved(problem: GameLike | Position) -> Page:
    """A game or a tree with nothing that gives its answer away.

    Args:
        problem: Anything that `solve` takes, or a small tree. One with hidden moves is shown as its matrix.

    Returns:
        A page with the bare table, or the tree with its leaves lettered.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.unsolved([[3, 1], [2, 0]])
        The row player maximises these payoffs, and the column player minimises them.
            C1  C2
        R1   3   1
        R2   2   0
    """
    if not isinstance(posed := as_problem(problem), MatrixGame):
        return Page("", [Step("", tree_statement(written_out(posed)))])
    shown = NormalForm(extensive_form(problem)) if is_tree(problem) else Problem.of(posed)
    return Page(posed.title, [Step("", shown.statement)])


def worksheet(
    problems: Iterable[Question | GameLike | Position], title: str = "Worksheet", instructions: str = ""
) -> Worksheet:
    """A sheet of games and trees to solve, and its keys. In print, no problem is split between two pages.

    Args:
        problems: Games and trees: your own, or from `tidy_game` and `tidy_tree`. Put one in a `Question` to give it
            your own wording and marks.
        title: The sheet's heading.
        instructions: Text to stand under the heading.

    Returns:
        The sheet. Its `key` has the textbook's working for each problem, and its `answers` only the results.

    Example:
        >>> from gametheory.teaching import tidy_game, tidy_tree, worksheet
        >>> sheet = worksheet([tidy_game(2, 4, seed=7), tidy_tree(seed=7)], "Week 2")
        >>> sheet.save("week2.tex")
        >>> sheet.key.save("week2-key.tex")
    """
    if not isinstance(problems, Iterable) or not (problems := list(problems)):
        raise GameError("a worksheet takes a list of games and trees, with at least one in it")
    questions = [each if isinstance(each, Question) else Question(each) for each in problems]
    top = _paragraphs(instructions)
    if marks := [question.marks for question in questions if question.marks is not None]:
        top.append(f"Total: {_marks(sum(marks))}.")
    sheet, key, answers = [Step("", top)] if top else [], [], []
    for number, question in enumerate(questions, 1):
        try:
            asked, worked, answered = _set(number, question)
        except GameError as error:
            raise type(error)(f"problem {number}: {error}") from None
        sheet.append(asked)
        key += worked
        answers.append(answered)
    return Worksheet(title, sheet, Page(f"{title}: key", key), Page(f"{title}: answers", answers))


def _set(number: int, question: Question) -> tuple[Step, list[Step], Step]:
    """The question as it stands on the sheet, in the key, and among the answers."""
    wording, own_answer = _paragraphs(question.wording), _paragraphs(str(question.answer))
    worth = "" if question.marks is None else f" ({_marks(question.marks)})"
    if question.problem is None:
        heading = f"Problem {number}{worth}"
        return Step(heading, wording), [Step(heading, wording + own_answer)], Step(heading, own_answer)
    page, solution, posed = unsolved(question.problem), working(question.problem), as_problem(question.problem)
    heading = f"Problem {number}" + (f": {display.one_line(page.title)}" if page.title else "") + worth
    statement = page.steps[0].blocks
    if wording:
        # Our sentence on who maximises stands just above the table or the tree.
        figure = max(place for place, block in enumerate(statement) if isinstance(block, Table | Drawing))
        statement = [*wording, *statement[: figure - 1], *statement[figure:]]
    steps = [Step(f"{number}.{step.title}", step.blocks) for step in solution.steps[1:]]
    return (
        Step(heading, statement if wording else [_task(posed), *statement]),
        [Step(heading, statement), *steps, *([Step(f"{number}. Answer", own_answer)] if own_answer else [])],
        Step(heading, own_answer or _result(question.problem)),
    )


def _paragraphs(text: str) -> list[Block]:
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _marks(count: float) -> str:
    return f"{float(count):g} {'mark' if count == 1 else 'marks'}"


def _result(problem: GameLike | Position) -> list[Block]:
    if isinstance(posed := as_problem(problem), MatrixGame):
        row = (NormalForm(extensive_form(problem)).problem if is_tree(problem) else Problem.of(posed)).row
        found = working(row.game)
        assert found.row
        assert found.col
        is_unique = all(other is None for other in other_optima(row.payoffs, found.row, found.col))
        template = "$V = {}$, with $p = {}$ for the rows and $q = {}$ for the columns."
        remark = "" if is_unique else " Other strategies are optimal too."
        return [say(template + remark, found.value, vector(found.row), vector(found.col))]
    root = written_out(posed)
    value = say("The value is {}.", root.value)
    if root.has_chance:
        return [value]
    pruned = [leaf for lost, _ in Trace(root).cut_offs() for leaf in lost]
    return [say("{} Alpha-beta prunes {}.", value, leaves_by_name(pruned) if pruned else "nothing")]


def _task(problem: MatrixGame | TurnPosition) -> str:
    if isinstance(problem, MatrixGame):
        return "Find the value of this game, and an optimal strategy for each player."
    if written_out(problem).has_chance:
        return "Find the value of this tree."
    return "Find the value of this tree. Which leaves does alpha-beta prune, going from left to right?"


class _DeadEndError(Exception):
    """What was drawn so far cannot be completed, so the game is begun again."""


def tidy_game(rows: int = 3, cols: int = 3, kind: str = "mixed", seed: int = 0) -> MatrixGame:
    """A game to solve by hand. Payoffs are whole, from -9 to 9, and no answer has a denominator above 12.

    Args:
        rows, cols: The size, from 2 to 6 a side.
        kind: "saddle" has one saddle point. "dominance" shrinks to 2 x 2 by strict dominance. "mixed" has no saddle
            point, and no move that another dominates. "all played" is square, and every move is played. In each of
            these, both optimal strategies are unique. "flat" has two rows or two columns, and a flat peak.
        seed: Picks the game.

    Returns:
        The game.

    Example:
        >>> import gametheory as gt
        >>> len(gt.teaching.tidy_game(3, 4, "saddle", seed=1).saddle_points())
        1
    """
    shape = whole_number("rows", rows, 2, MAX_SIZE), whole_number("cols", cols, 2, MAX_SIZE)
    _check_kind(kind, shape)
    draw = random.Random(f"{kind} {shape} {whole_number('seed', seed, 0)}")
    while True:
        try:
            table = _flat(draw, shape) if kind == "flat" else _built_around_its_answer(draw, shape, kind)
        except _DeadEndError:
            continue
        table = table[np.ix_(*(draw.sample(range(count), count) for count in shape))]
        optima = list(itertools.chain(*extreme_strategies(table)))
        is_tidy = all(math.lcm(*(weight.denominator for weight in mix)) <= _DENOMINATOR for mix in optima)
        if is_tidy and len(optima) == (3 if kind == "flat" else 2):
            return MatrixGame(table)


def _check_kind(kind: str, shape: tuple[int, int]) -> None:
    if kind not in KINDS:
        raise GameError(f"kind must be one of {', '.join(map(repr, KINDS))}, not {kind!r}")
    needs = {
        "dominance": (max(shape) > 2, "more than two rows or columns"),
        "all played": (shape[0] == shape[1], "as many rows as columns"),
        "flat": (min(shape) == 2 < max(shape), "two moves on one side, and more on the other"),
    }
    is_possible, need = needs.get(kind, (True, ""))
    if not is_possible:
        raise GameError(f"the kind {kind!r} needs {need}, not {shape[0]} x {shape[1]}")


def _built_around_its_answer(draw: random.Random, shape: tuple[int, int], kind: str) -> Whole:
    """The answer is drawn first, then the part of the table that is played, and last the moves that are not."""
    sizes = {"saddle": 1, "dominance": 2, "all played": shape[0]}
    size = sizes.get(kind) or draw.randint(2, min(shape))
    total = 1 if size == 1 else draw.randint(size + 1, _DENOMINATOR)
    x, y = _weights(draw, size, total), _weights(draw, size, total)
    worth = draw.randint(-3 * total, 3 * total)  # V is worth / total, and the mixes are x / total and y / total
    table = _played_part(draw, x, y, worth)
    extras = [True] * (shape[0] - size) + [False] * (shape[1] - size)
    for is_row in draw.sample(extras, len(extras)):
        table = (
            _with_unplayed_row(draw, table, y, worth, kind)
            if is_row
            else -_with_unplayed_row(draw, -table.T, x, -worth, kind).T
        )
    return table


def _weights(draw: random.Random, size: int, total: int) -> Whole:
    """Whole numbers that add up to `total`, the least of them last."""
    cuts = [0, *sorted(draw.sample(range(1, total), size - 1)), total]
    return np.sort(np.diff(cuts))[::-1]


def _first_that(is_fit: Callable[[Whole], object], make: Callable[[], Whole]) -> Whole:
    for _ in range(_TRIES):
        if np.abs(made := make()).max() <= _LARGEST and is_fit(made):
            return made
    raise _DeadEndError


def _entries(draw: random.Random, count: int, largest: int = _LARGEST) -> Whole:
    return np.array([draw.randint(-largest, largest) for _ in range(count)], np.int64)


def _played_part(draw: random.Random, x: Whole, y: Whole, worth: int) -> Whole:
    """A square table in which each row is `worth` against y, and each column against x."""

    def row() -> Whole:
        start = _entries(draw, len(y) - 1, 6)
        return np.append(start, (worth - start @ y[:-1]) // y[-1])

    rows = [_first_that(lambda made: made @ y == worth, row) for _ in x[:-1]]

    def table() -> Whole:
        if rows:
            rows[draw.randrange(len(rows))] = _first_that(lambda made: made @ y == worth, row)
        upper = np.array(rows, np.int64).reshape(-1, len(y))
        return np.vstack([upper, (worth - x[:-1] @ upper) // x[-1]])

    return _first_that(lambda made: (x @ made == worth).all(), table)


def _with_unplayed_row(draw: random.Random, table: Whole, y: Whole, worth: int, kind: str) -> Whole:
    def dominated() -> Whole:
        return table[draw.randrange(len(table))] - [draw.randint(1, 4) for _ in table.T]

    def is_fit(row: Whole) -> bool:
        is_apart = (row > table).any(axis=1).all() and (row < table).any(axis=1).all()
        return bool(row[: len(y)] @ y < worth and (is_apart or kind != "mixed"))

    return np.vstack(
        [table, _first_that(is_fit, dominated if kind == "dominance" else lambda: _entries(draw, len(table.T)))]
    )


def _flat(draw: random.Random, shape: tuple[int, int]) -> Whole:
    """A mixed game with two rows, whose peak is cut off by a column with equal entries."""
    table = _built_around_its_answer(draw, (2, max(shape) - 1), "mixed")
    level = table.min(axis=1).max() + draw.randint(1, 3)
    table = np.column_stack([table, [level, level]])
    if len(extreme_strategies(table)[0]) != 2:
        raise _DeadEndError
    return table if shape[0] == 2 else -table.T


def tidy_tree(branching: int = 3, depth: int = 2, seed: int = 0) -> Tree:
    """A tree to search by hand. Its leaves are different whole numbers, and alpha-beta prunes at least one.

    Args:
        branching: The moves at each node.
        depth: The plies from the root to each leaf. There may be 64 leaves at most.
        seed: Picks the tree.

    Returns:
        The position at the root, where MAX moves.

    Example:
        >>> import gametheory as gt
        >>> gt.alphabeta(gt.teaching.tidy_tree(3, 2), ordering=False, tree=True).leaves < 9
        True
    """
    shape = [whole_number("branching", branching, 2, 8)] * whole_number("depth", depth, 2, 6)
    if (count := math.prod(shape)) > MAX_DRAWN_LEAVES:
        raise LimitError(f"a tidy tree is limited to {MAX_DRAWN_LEAVES} leaves, and this would have {count:,}")
    draw = random.Random(f"{shape} {whole_number('seed', seed, 0)}")
    while True:
        root = tree(np.reshape(draw.sample(range(1, count + 10), count), shape).tolist())
        if any(Trace(written_out(root)).cut_offs()):
            return root
