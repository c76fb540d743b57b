"""Solve a tree, and return only what best responses have proved."""

from collections.abc import Callable, Sequence

import numpy as np

from gametheory.errors import LimitError, SolverError
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.program import basis_in_floats, plans_in_floats
from gametheory.extensive.sequences import SequenceForm, outline
from gametheory.extensive.solution import TreeSolution
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.types import Number, Numbers

MAX_EXACT_MOVES = 2_500
MAX_EXACT_NODES = 20_000


def solve_tree(game: ExtensiveGame, exact: bool) -> TreeSolution:
    if exact:
        return _solve_exactly(game, to_fraction)
    form = SequenceForm(game.nodes, exact=False)
    form.require_recall()
    payoffs, offset = _centred(form.payoffs)
    found = _proved(game, form, plans_in_floats(form, payoffs), payoffs)
    spread = float(payoffs.max() - payoffs.min())
    if found.upper - found.lower <= 1e-9 * min(1, spread) + 1e-13 * spread:
        return TreeSolution(game, form.sides, found.behaviours, found.lower + offset, found.upper + offset)
    if not _is_small(game, form):
        raise SolverError(
            f"floating point only shows that V is between {found.lower + offset} and {found.upper + offset}, and the "
            "tree is too large for exact arithmetic. Are its payoffs or probabilities of very different sizes?"
        )
    return _solve_exactly(game, float)


def _solve_exactly(game: ExtensiveGame, kind: Callable[[Number], Number]) -> TreeSolution:
    """`kind` is the type of number to answer in."""
    from gametheory.extensive.rational import solve_in_fractions  # FLINT is slow to import

    rough = outline(game.nodes)
    rough.require_recall()
    if not _is_small(game, rough):
        raise LimitError(
            f"exact arithmetic is limited to {MAX_EXACT_NODES:,} nodes and {MAX_EXACT_MOVES:,} moves over all "
            f"information sets, and this tree has {len(game.nodes):,} and {rough.moves:,}"
        )
    form = SequenceForm(game.nodes, exact=True)
    payoffs, _ = _centred(form.payoffs)
    start = basis_in_floats(rough, (payoffs / (np.abs(payoffs).max() or 1)).astype(float))
    found = _proved(game, form, solve_in_fractions(form, start), form.payoffs)
    if found.lower != found.upper:
        raise SolverError(f"the exact strategies only show that V is between {found.lower} and {found.upper}")
    behaviours = [[*map(kind, behaviour)] for behaviour in found.behaviours]
    return TreeSolution(game, form.sides, behaviours, kind(found.lower), kind(found.upper))


def _proved(
    game: ExtensiveGame, form: SequenceForm, plans: Sequence[Sequence[Number]], payoffs: Numbers
) -> TreeSolution:
    row, col = (side.behaviour(plan, form.one) for side, plan in zip(form.sides, plans, strict=True))
    # Only rounding can put the bounds out of order.
    lower, upper = sorted([form.security(1, row, payoffs), form.security(2, col, payoffs)])
    return TreeSolution(game, form.sides, [row, col], lower, upper)


def _centred(payoffs: Numbers) -> tuple[Numbers, Number]:
    """Payoffs that all have one sign are moved to 0, so that small differences between large ones survive."""
    offset = payoffs.item(np.abs(payoffs).argmin()) if payoffs.min() > 0 or payoffs.max() < 0 else 0
    return payoffs - offset, offset


def _is_small(game: ExtensiveGame, form: SequenceForm) -> bool:
    return len(game.nodes) <= MAX_EXACT_NODES and form.moves <= MAX_EXACT_MOVES
