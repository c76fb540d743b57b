"""The check on an alpha-beta that a student has written. It runs on small trees, the simplest first."""

import inspect
import math
import numbers
import random
from collections.abc import Callable, Iterator
from typing import TypeAlias

from gametheory.teaching.tree_search import Trace
from gametheory.teaching.trees import Branch, leaves_by_name, written_out
from gametheory.teaching.verdict import UnreadableError, Verdict, checks_an_answer, right, wrong

Lists: TypeAlias = int | list["Lists"]

_RANDOM_TREES = 100
_TELLING_TREES: list[Lists] = [
    [3, 5],
    [-5, -3],
    [[3, 5], [4, 6]],
    [[3, 5], [2, 9]],  # a cut-off at MIN
    [[[3, 5], [7, 1]]],  # and at MAX
    [[3, 5], [3, 9]],  # the same on a tie
    [[[3, 5], [5, 1]]],
    [5, [[[2, 9], 7], 8]],  # by an alpha from three plies up
    [[5, [[[8, 1], 3], 2]]],
]


class _Position:
    """A node as the student's search meets it. It notes in `seen` each leaf that is scored."""

    def __init__(self, node: Branch, seen: list[Branch], mover: int = 1) -> None:
        self._node, self._seen, self._mover = node, seen, mover

    def player(self) -> int:
        return self._mover

    def moves(self) -> list[int]:
        return list(range(len(self._node.children)))

    def play(self, move: int) -> "_Position":
        return _Position(self._node.children[move], self._seen, 3 - self._mover)

    def score(self) -> int:
        if self._node.children:
            return 0
        self._seen.append(self._node)
        return int(self._node.value)


@checks_an_answer
def alphabeta(answer: Callable[..., object]) -> Verdict:
    """Check a student's own alpha-beta: that it finds each tree's value, and scores just the leaves that it should.

    Args:
        answer: A function of (position, alpha, beta), or of the position alone, that returns MAX's value. A position
            has `player()`, which is 1 for MAX, `moves()`, `play(move)` and `score()`. MAX moves at the root.

    Example:
        >>> from gametheory.teaching import check
        >>> check.alphabeta(lambda position, alpha, beta: 3)
        Not right. On the tree [3, 5] it returns 3, and the value is 5.
    """
    window, trees = _window_for(answer), [*_TELLING_TREES, *_random_trees()]
    faults_in_pruning = []
    for tree in trees:
        root, seen = written_out(tree), list[Branch]()
        try:
            value = answer(_Position(root, seen), *window)
        except Exception as error:  # it is the student's own code
            return wrong(f"On the tree {tree} it raises {type(error).__name__}: {error}")
        if not isinstance(value, numbers.Real):
            return wrong(f"On the tree {tree} it returns {value!r:.60}. It should return the value, a number.")
        if value != root.value:
            return wrong(f"On the tree {tree} it returns {value}, and the value is {root.value}.")
        if fault := _fault_in_pruning(Trace(root), seen):
            faults_in_pruning.append(f"But on the tree {tree}, with its leaves lettered from the left, {fault}.")
    if faults_in_pruning:
        return wrong(f"Its values are right. {faults_in_pruning[0]}")
    return right(f"On {len(trees)} trees it finds the value, and scores just the leaves that alpha-beta must.")


def _window_for(search: object) -> tuple[float, ...]:
    for window in ((-math.inf, math.inf), ()) if callable(search) else ():
        try:
            inspect.signature(search).bind("position", *window)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            continue
        return window
    raise UnreadableError("Give a function of (position, alpha, beta), by its name alone: answer = alphabeta.")


def _fault_in_pruning(trace: Trace, seen: list[Branch]) -> str | None:
    scored = list(dict.fromkeys(seen))
    if scored != [leaf for leaf in trace.root.leaves if leaf in scored]:
        return f"it scores {leaves_by_name(scored)} in that order. Try the moves in the order of moves()"
    for leaf in trace.root.leaves:
        if leaf in scored and leaf not in trace.values:
            why = next(why for lost, why in trace.cut_offs() if leaf in lost)
            return f"it scores {leaf.name}, which should be pruned: {why}"
        if leaf not in scored and leaf in trace.values:
            return f"it skips {leaf.name}, which could have changed the value: {trace.why_seen(leaf)}"
    return None


def _random_trees() -> Iterator[Lists]:
    """With ties, and with leaves at every depth."""
    dice = random.Random(0)

    def grown(depth: int) -> Lists:
        if not depth:
            return dice.randint(-9, 9)
        return [grown(depth - 1 if dice.random() < 0.8 else 0) for _ in range(dice.randint(2, 3 if depth < 4 else 2))]

    return (grown(2 + 4 * k // _RANDOM_TREES) for k in range(_RANDOM_TREES))
