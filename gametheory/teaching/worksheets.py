"""A game or a tree shown unsolved, and a sheet of them with its key."""

from collections.abc import Iterable
from dataclasses import dataclass

from gametheory import display
from gametheory.core.protocols import TurnPosition
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike
from gametheory.teaching.methods.alphabeta import tree_statement
from gametheory.teaching.methods.frame import Problem
from gametheory.teaching.pages.blocks import Step
from gametheory.teaching.pages.notation import say
from gametheory.teaching.pages.page import Page
from gametheory.teaching.textbook import working
from gametheory.teaching.trees import is_tree, written_out


@dataclass(frozen=True, eq=False, repr=False)
class Worksheet(Page):
    """A page of problems. `key` is a page with the working for each."""

    key: Page


def unsolved(problem: GameLike | TurnPosition) -> Page:
    """A game or a tree with nothing that gives its answer away.

    Args:
        problem: Anything that `solve` takes, or a tree from `games.tree`.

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
    if is_tree(problem):
        return Page("", [Step("", tree_statement(written_out(problem)))])
    row, statement = Problem.of(problem)
    return Page(row.game.title, [Step("", statement)])


def worksheet(problems: Iterable[GameLike | TurnPosition], title: str = "Worksheet") -> Worksheet:
    """A sheet of games and trees to solve, and its key.

    Args:
        problems: Games and trees: your own, or from `tidy_game` and `tidy_tree`.
        title: The sheet's heading.

    Returns:
        The sheet. Its `key` has the textbook's working for each problem.

    Example:
        >>> from gametheory.teaching import tidy_game, tidy_tree, worksheet
        >>> sheet = worksheet([tidy_game(2, 4, seed=7), tidy_tree(seed=7)], "Week 2")
        >>> sheet.save("week2.tex")
        >>> sheet.key.save("week2-key.tex")
    """
    if not isinstance(problems, Iterable) or not (problems := list(problems)):
        raise GameError("a worksheet takes a list of games and trees, with at least one in it")
    questions, answers = [], []
    for number, problem in enumerate(problems, 1):
        try:
            page, solution = unsolved(problem), working(problem)
        except GameError as error:
            raise type(error)(f"problem {number}: {error}") from None
        heading = f"Problem {number}" + (f": {display.one_line(page.title)}" if page.title else "")
        questions.append(Step(heading, [say(_task(problem)), *page.steps[0].blocks]))
        answers.append(Step(heading, solution.steps[0].blocks))
        answers += [Step(f"{number}.{step.title}", step.blocks) for step in solution.steps[1:]]
    return Worksheet(title, questions, Page(f"{title}: key", answers))


def _task(problem: GameLike | TurnPosition) -> str:
    if not is_tree(problem):
        return "Find the value of this game, and an optimal strategy for each player."
    if written_out(problem).has_chance:
        return "Find the value of this tree."
    return "Find the value of this tree. Which leaves does alpha-beta prune, going from left to right?"
