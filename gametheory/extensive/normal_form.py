"""A tree's matrix. A player's pure strategies are an array with a move's index for each strategy and set."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gametheory.errors import LimitError
from gametheory.extensive.nodes import CHANCE, InformationSet, Node
from gametheory.extensive.sequence_form import SequenceForm, Sequences, outline
from gametheory.matrix.types import Numbers

MAX_STRATEGIES = 10_000
MAX_CELLS = 1_000_000

_NOT_REACHED = -1
_TOO_LARGE = (
    f"a tree's matrix is limited to {MAX_STRATEGIES:,} strategies a side and {MAX_CELLS:,} cells, and this one has "
    "more. gt.solve needs no matrix"
)

_Strategies = dict[InformationSet, NDArray[np.intp]]


def normal_form(nodes: Sequence[Node]) -> tuple[Numbers, list[str], list[str]]:
    """The payoffs, and the labels of the rows and of the columns."""
    first, second = map(_pure_strategies, outline(nodes).sides)
    rows, cols = _labels(first), _labels(second)
    if len(rows) * len(cols) > MAX_CELLS:
        raise LimitError(_TOO_LARGE)
    form = SequenceForm(nodes, exact=True)
    weights = form.chances * form.payoffs
    unit = math.lcm(*{weight.denominator for weight in weights})
    leaves = (int(weight * unit) for weight in weights)
    cells: Numbers = np.zeros((len(rows), len(cols)), object)
    waiting = [(np.arange(len(rows)), np.arange(len(cols)))]  # the strategies that allow each node to be reached
    for node in nodes:
        i, j = waiting.pop()
        if not isinstance(node, InformationSet):
            cells[np.ix_(i, j)] += next(leaves)
            continue
        for move in reversed(range(len(node.moves))):
            if node.player == CHANCE:
                waiting.append((i, j))
            else:
                waiting.append((i[first[node][i] == move], j) if node.player == 1 else (i, j[second[node][j] == move]))
    return cells * Fraction(1, unit), rows, cols


def _pure_strategies(side: Sequences) -> _Strategies:
    """Each set in turn splits the strategies that lead to it. Without perfect recall, it splits them all."""
    strategies: _Strategies = {}
    last_moves = {span.start + k: (node, k) for node, span in side.spans.items() for k in range(len(node.moves))}
    count = 1
    for node, span in side.spans.items():
        reached = np.ones(count, bool)
        if span.parent and not side.forgets_at:
            earlier, move = last_moves[span.parent]
            reached = strategies[earlier] == move
        copies = np.where(reached, len(node.moves), 1)
        if copies.sum() > MAX_STRATEGIES:
            raise LimitError(_TOO_LARGE)
        if copies.sum() > count:
            strategies, count = {each: moves.repeat(copies) for each, moves in strategies.items()}, copies.sum()
        strategies[node] = np.full(count, _NOT_REACHED)
        strategies[node][reached.repeat(copies)] = np.tile(np.arange(len(node.moves)), reached.sum())
    return strategies


def _labels(strategies: _Strategies) -> list[str]:
    said = [
        ["" if move == _NOT_REACHED else f"{node.action(move)} {node.phrase}" for move in moves.tolist()]
        for node, moves in strategies.items()
        if len(node.moves) > 1
    ]
    return ["; ".join(filter(None, parts)) for parts in zip(*said, strict=True)] or ["no choice"]
