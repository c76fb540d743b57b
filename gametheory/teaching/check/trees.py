"""Checks on a game tree: its value, and what alpha-beta prunes."""

from gametheory import display
from gametheory.matrix.game import MatrixGame
from gametheory.teaching.answers import read_leaves, read_number
from gametheory.teaching.check.matrices import value
from gametheory.teaching.players import capital
from gametheory.teaching.tree_search import Trace
from gametheory.teaching.trees import Branch, TreeLike, leaves_by_name, tree_problem, written_out
from gametheory.teaching.verdict import Verdict, checks_an_answer, right, wrong

_ROLES = {"MAX": "takes the greatest", "MIN": "takes the least", "chance": "takes the weighted average"}


@checks_an_answer
def tree_value(tree: TreeLike, answer: object) -> Verdict:
    """Check a tree's minimax value to MAX, who is player 1.

    Args:
        tree: Nested lists or dicts, as `games.tree` takes, or any small position. One with hidden information
            or simultaneous moves has the value of its matrix.
        answer: The student's number.

    Example:
        >>> from gametheory.teaching import check
        >>> check.tree_value([[3, 5], [2, 9]], 9)
        Not right. 9 is too high. Play does not reach leaf d:
        the MIN node over leaves c to d takes the least of 2 and 9.
    """
    if isinstance(posed := tree_problem(tree), MatrixGame):
        return value(posed, answer)
    root = written_out(posed)
    typed, has_chance = read_number(answer, root.value), root.has_chance
    is_a_leaf = not has_chance and any(leaf.value == typed.value for leaf in root.leaves)
    if typed.value == root.value or (typed.stands_for(root.value) and not is_a_leaf):
        return right(f"The root {_choice(root)}." if root.children else "")
    why = "Work up from the leaves: MAX takes the greatest of its children's values, and MIN the least."
    for branch in root.walk():  # the last is the highest place at which the student's value is dropped
        for child in branch.children:
            if typed.stands_for(child.value) and child.value != branch.value and not has_chance:
                leaf = next(leaf for leaf in child.leaves if leaf.value == child.value)
                choice = _choice(branch) if branch is not root else f"{_ROLES[root.kind]} of its children's values"
                why = f"Play does not reach {leaf.name}: {branch.name} {choice}."
    return wrong(f"{typed.why_not(root.value)} {why}{' Chance takes the weighted average.' * has_chance}")


def _choice(branch: Branch) -> str:
    return f"{_ROLES[branch.kind]} of {display.listed(child.value for child in branch.children)}"


@checks_an_answer
def pruned(tree: TreeLike, answer: object, *, bounds: tuple[object, object] | None = None) -> Verdict:
    """Check which leaves alpha-beta never looks at. It goes from left to right, and cuts off when alpha >= beta.

    Args:
        tree: As for `tree_value`, with no hidden moves.
        answer: The leaves' letters, which run a, b, c from the left: "d f", ["d", "f"], or [] for none.
        bounds: The least and the most that a payoff can be. A tree with chance nodes needs them.

    Example:
        >>> from gametheory.teaching import check
        >>> check.pruned([[3, 5], [2, 9]], "d")
        Right. Leaf d: the MIN node over leaves c to d is worth at most 2,
        and MAX is already sure of alpha = 3 elsewhere.
    """
    trace = Trace(written_out(tree), bounds)
    leaves = {leaf.letter: leaf for leaf in trace.root.leaves}
    given = read_leaves(list(leaves), answer)
    cuts = list(trace.cut_offs())
    for letter, leaf in leaves.items():
        if letter in given and leaf in trace.values:
            return wrong(f"Leaf {letter} is looked at: {trace.why_seen(leaf)}.")
        if letter not in given and leaf not in trace.values:
            return wrong(f"You have missed a cut-off: {next(why for lost, why in cuts if leaf in lost)}.")
    facts = [f"{capital(leaves_by_name(lost))}: {why}." for lost, why in cuts]
    return right(" ".join(facts) or "Alpha stays below beta wherever a move is left to try.")
