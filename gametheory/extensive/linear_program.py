"""The sequence-form linear program, and its solution: in floating point by HiGHS, or in fractions.

The variables are player 1's plan x, and then a value q for the whole game and for each of player 2's information sets.
The constraints say first that none of player 2's sequences gives away less than q, and then that x is a plan. The
game's q is maximised, and the duals of the first constraints are player 2's plan.

In fractions it is solved by the parametric self-dual simplex method on a sparse tableau. That starts from any basis,
so it only has to confirm, or nudge, the one found in floating point.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from concurrent import futures
from fractions import Fraction
from typing import NamedTuple

import highspy
import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy import sparse
from tqdm import tqdm

from gametheory._runtime.progress import progress_bar
from gametheory.extensive.sequence_form import SequenceForm, Sequences
from gametheory.matrix.rational import from_flint
from gametheory.matrix.types import Numbers

_SLIP = 1e-4
_MOST_MOVES_WITH_SLIPS = 10_000  # beyond this they slow the solver by half
_TINY = 300  # entries; so small a program is solved sooner than it is folded
_ROUNDING = 1e-14
_TOLERANCE = 1e-10  # the least that HiGHS allows
_WIDEST_RANGE = 1e9

_Floats = NDArray[np.float64]

# The tableau's rows and columns that belong to no variable. The perturbations are multiples of a parameter, mu.
_OBJECTIVE, _OBJECTIVE_PERTURBATION, _CONSTANT, _PERTURBATION = -1, -2, -3, -4


class _Entries(NamedTuple):
    """A sparse matrix, in which entries at the same place add up."""

    values: Numbers
    constraints: NDArray[np.intp]
    variables: NDArray[np.intp]


def _entries_of(form: SequenceForm, weights: Numbers) -> _Entries:
    """The constraints' coefficients, where each leaf is worth so many `weights`."""
    first, second = form.sides
    own_signs, own_sets, own_sequences = _flows(first)
    signs, sets, sequences = _flows(second)
    return _Entries(
        np.concatenate([-weights, signs, own_signs]),
        np.concatenate([form.cols, sequences, second.size + own_sets]),
        np.concatenate([form.rows, first.size + sets, own_sequences]),
    )


def _flows(side: Sequences) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Signs, sets and sequences: each set's moves less the sequence that leads to it. Set 0 holds the empty one."""
    parents = [span.parent for span in side.spans.values()]
    widths = [1, *(len(node.moves) for node in side.spans)]
    sets = np.arange(len(widths))
    return (
        np.repeat([1, -1], [side.size, len(parents)]),
        np.concatenate([sets.repeat(widths), sets[1:]]),
        np.concatenate([np.arange(side.size), np.array(parents, np.intp)]),
    )


class _Program(NamedTuple):
    """Maximise costs @ z, with floors <= matrix @ z <= ceilings and z >= lowest. Slips add to costs and ceilings."""

    matrix: sparse.csc_array
    costs: _Floats
    lowest: _Floats
    floors: _Floats
    ceilings: _Floats
    cost_slips: _Floats
    ceiling_slips: _Floats


def plans_in_floats(form: SequenceForm, payoffs: _Floats) -> list[list[float]]:
    """Both plans where HiGHS stops. Nothing is claimed for them until the caller has proved them."""
    first, second = form.sides
    whole = _program(form, payoffs)
    if whole.matrix.nnz <= _TINY:
        solution = _solved(whole).getSolution()
        variables, duals = np.array(solution.col_value), np.array(solution.row_dual)
    else:
        # At first there are three kinds of each: those before the special one, that one, and those after it.
        kinds = np.sign(np.arange(len(whole.floors)) - second.size), np.sign(np.arange(len(whole.costs)) - first.size)
        groups = _groups(whole.matrix, *kinds)
        rows, cols = (sparse.csc_array((np.ones(len(k)), (k, np.arange(len(k))))) for k in groups)
        solution = _solved(_folded(whole, rows, cols)).getSolution()
        variables, duals = cols.T @ solution.col_value, rows.T @ solution.row_dual
    plans = variables[: first.size], duals[: second.size]
    return [np.where(plan > _ROUNDING, plan, 0.0).tolist() for plan in plans]


def _groups(
    matrix: sparse.csc_array, constraints: NDArray, variables: NDArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A number for each constraint's group and for each variable's, given which differ from the start.

    They get colours, which are refined until alike ones meet each other colour in the same way, as the suits of a card
    game do. Averaging a solution within each colour then keeps it optimal, so one variable a colour is enough.
    """
    # Colours are hashes, and sums of them wrap around. A collision could only make the proof fail.
    weights = sparse.csc_array((_stirred(matrix.data.view(np.uint64)), matrix.indices, matrix.indptr), matrix.shape)
    rows, cols, before = _stirred(constraints), _stirred(variables), 0
    while (count := len(np.unique(rows))) > before:
        before = count
        cols = _stirred(cols + weights.T @ rows)
        rows = _stirred(rows + weights @ cols)
    return _numbered(rows), _numbered(cols)


def _numbered(colours: NDArray[np.uint64]) -> NDArray[np.intp]:
    """In order of appearance, since the solver is quicker when neighbours in the tree stay together."""
    _, firsts, places = np.unique(colours, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[places]


def _stirred(numbers: NDArray) -> NDArray[np.uint64]:
    hashes = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return hashes ^ hashes >> np.uint64(32)


def _folded(whole: _Program, rows: sparse.csc_array, cols: sparse.csc_array) -> _Program:
    """`rows` adds up each group of constraints, and `cols` each group of variables."""
    return _Program(
        matrix=sparse.csc_array(rows @ whole.matrix @ cols.T),
        costs=cols @ whole.costs,
        lowest=cols @ whole.lowest,
        floors=rows @ whole.floors,
        ceilings=rows @ whole.ceilings,
        cost_slips=cols @ whole.cost_slips,
        ceiling_slips=rows @ whole.ceiling_slips,
    )


def basis_in_floats(form: SequenceForm, payoffs: _Floats) -> set[int]:
    """The basis at which HiGHS stops. The constraints' slacks are numbered after the variables."""
    basis = _solved(_program(form, payoffs)).getBasis()
    statuses = enumerate(basis.col_status + basis.row_status)
    return {k for k, status in statuses if status == highspy.HighsBasisStatus.kBasic}


def _program(form: SequenceForm, payoffs: _Floats) -> _Program:
    first, second = form.sides
    sizes = np.abs(form.chances * payoffs)
    # Scaling by the typical size keeps one huge penalty from hiding the payoffs that matter.
    payoffs = payoffs / (max(np.median(sizes[sizes > 0]), sizes.max() / _WIDEST_RANGE) if sizes.any() else 1)
    height, width = second.size + len(first.spans) + 1, first.size + len(second.spans) + 1
    values, *places = _entries_of(form, form.chances * payoffs)
    matrix = sparse.csc_array((values, places), (height, width))
    matrix.eliminate_zeros()
    costs, lowest, cost_slips = np.zeros((3, width))
    floors, ceilings, ceiling_slips = np.zeros((3, height))
    costs[first.size], lowest[first.size :] = 1, -np.inf
    floors[: second.size], floors[second.size], ceilings[second.size] = -np.inf, 1, 1
    if form.moves <= _MOST_MOVES_WITH_SLIPS:
        at_random = [side.plan(side.behaviour([0.0] * side.size, 1.0)) for side in form.sides]
        cost_slips[: first.size] = _SLIP * form.gains(1, at_random[1], payoffs)
        ceiling_slips[: second.size] = _SLIP * form.gains(2, at_random[0], payoffs)
    return _Program(matrix, costs, lowest, floors, ceilings, cost_slips, ceiling_slips)


def _solved(program: _Program) -> highspy.Highs:
    """Each player first expects the other to slip now and then, and move at random.

    That picks, among the optimal strategies, ones that punish mistakes. Without the slips the same basis is optimal,
    or nearly so, and a second run confirms it.
    """
    matrix, (height, width) = program.matrix, program.matrix.shape
    highs = highspy.Highs()
    highs.silent()
    highs.HandleUserInterrupt = True
    highs.setOptionValue("threads", 1)  # its simplex uses only one, and its pool can hang on Windows
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.passModel(
        *(width, height, matrix.nnz, int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0),
        *(program.costs + program.cost_slips, program.lowest, np.full(width, np.inf)),
        *(program.floors, program.ceilings + program.ceiling_slips),
        *(matrix.indptr, matrix.indices, matrix.data, np.zeros(width, np.int32)),
    )
    _run(highs)
    highs.changeColsCost(width, np.arange(width), program.costs)
    for constraint in np.flatnonzero(program.ceiling_slips).tolist():
        highs.changeRowBounds(constraint, -np.inf, 0.0)
    for side in "primal", "dual":
        highs.setOptionValue(f"{side}_feasibility_tolerance", _TOLERANCE)
    _run(highs)
    return highs


def _run(highs: highspy.Highs) -> None:
    """HiGHS works in another thread, so that this one can show the time and take Ctrl-C."""
    with (
        progress_bar(bar_format="Solving the linear program: {elapsed}") as clock,
        futures.ThreadPoolExecutor(1) as pool,
    ):
        try:
            running = pool.submit(highs.run)
            while futures.wait([running], timeout=0.1).not_done:
                clock.update()
        except BaseException:
            highs.cancelSolve()
            raise
    running.result()


class _Tableau:
    """Each basic variable as a sum of the others. A constraint's slack is numbered after all the variables."""

    def __init__(self, rows: dict[int, dict[int, fmpq]], bar: tqdm) -> None:
        self.rows, self._bar = rows, bar

    def pivot(self, entering: int, leaving: int) -> None:
        old = self.rows.pop(leaving)
        scale = -1 / old.pop(entering)
        new = {k: a * scale for k, a in old.items()} | {leaving: -scale}
        for row in self.rows.values():
            if factor := row.pop(entering, None):
                for k, a in new.items():
                    if total := row.get(k, 0) + factor * a:
                        row[k] = total
                    else:
                        del row[k]
        self.rows[entering] = new
        self._bar.update()

    def shortest_row(self, variable: int, among: Iterable[int]) -> int | None:
        """Pivoting on short rows keeps the tableau sparse."""
        rows = self.rows
        return min((k for k in among if variable in rows.get(k, ())), key=lambda k: len(rows[k]), default=None)

    def optimise(self) -> None:
        """Lower mu to 0, pivoting whenever a variable or a reduced cost would change its sign."""
        rows, draw = self.rows, random.Random(0)
        # Random perturbations rule out ties, and so cycles.
        costs, outside = rows[_OBJECTIVE], sorted({k for row in rows.values() for k in row if k >= 0})
        for k in self._basic():
            rows[k][_PERTURBATION] = fmpq(draw.getrandbits(62) + 1)
        slopes = rows[_OBJECTIVE_PERTURBATION] = {k: fmpq(-draw.getrandbits(62) - 1) for k in outside}
        while True:
            negative = [k for k in self._basic() if rows[k].get(_CONSTANT, 0) < 0]
            blocked = [(-rows[k][_CONSTANT] / rows[k][_PERTURBATION], k) for k in negative]
            blocked += [(-cost / slopes[k], k) for k, cost in costs.items() if k >= 0 and cost > 0]
            if not blocked:
                return
            mu, variable = max(blocked)
            if variable in rows:
                rising = [(k, a) for k, a in rows[variable].items() if k >= 0 and a > 0]
                _, entering = max(((costs.get(k, 0) + mu * slopes.get(k, 0)) / a, k) for k, a in rising)
                self.pivot(entering, variable)
            else:
                falling = [(k, rows[k]) for k in self._basic() if rows[k].get(variable, 0) < 0]
                _, leaving = max(
                    ((row.get(_CONSTANT, 0) + mu * row.get(_PERTURBATION, 0)) / row[variable], k) for k, row in falling
                )
                self.pivot(variable, leaving)

    def _basic(self) -> list[int]:
        return [k for k in self.rows if k >= 0]


def solve_in_fractions(form: SequenceForm, basis: set[int]) -> tuple[list[Fraction], list[Fraction]]:
    """Both players' optimal plans, starting from the variables and slacks in `basis`."""
    first, second = form.sides
    offset = first.size + len(second.spans) + 1  # the first slack's number
    slacks = range(offset, offset + second.size)
    with progress_bar(desc="Solving exactly", unit=" pivots") as bar:
        tableau = _Tableau(_slack_rows(form, offset), bar)
        _move_to(tableau, form, slacks, basis)
        tableau.optimise()
    rows = tableau.rows
    return (
        [from_flint(rows.get(k, {}).get(_CONSTANT, 0)) for k in range(first.size)],
        [-from_flint(rows[_OBJECTIVE].get(k, 0)) for k in slacks],
    )


def _slack_rows(form: SequenceForm, offset: int) -> dict[int, dict[int, fmpq]]:
    rows: dict[int, dict[int, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
    entries = _entries_of(form, form.chances * form.payoffs)
    for value, constraint, variable in zip(*(each.tolist() for each in entries), strict=True):
        rows[offset + constraint][variable] -= fmpq(value.numerator, value.denominator)
    rows[offset + form.sides[1].size][_CONSTANT] = rows[_OBJECTIVE][form.sides[0].size] = fmpq(1)
    return {basic: {k: a for k, a in row.items() if a} for basic, row in rows.items()}


def _move_to(tableau: _Tableau, form: SequenceForm, slacks: range, basic: set[int]) -> None:
    """Come as near to this basis as can be, leaving only variables that must not be negative."""
    first, second = form.sides
    rows = tableau.rows
    # An equation is solved for one of its set's moves, and its slack, which is always 0, is dropped.
    for equation, (_, start, stop) in enumerate([(0, 0, 1), *first.spans.values()], slacks.stop):
        tableau.pivot(max(range(start, stop), key=basic.__contains__), equation)
        for row in rows.values():
            row.pop(equation, None)
    # A value q may have either sign, so it enters for one of its set's moves, and its row is dropped.
    for value, (_, start, stop) in reversed([*enumerate([(0, 0, 1), *second.spans.values()], first.size)]):
        tableau.pivot(value, max(slacks[start:stop], key=lambda slack: slack not in basic))
        del rows[value]
    unwanted = rows.keys() - basic - {_OBJECTIVE}
    for variable in [*reversed(range(first.size)), *slacks]:
        if variable in basic and variable not in rows:
            leaving = tableau.shortest_row(variable, unwanted)
            if leaving is not None:
                tableau.pivot(variable, leaving)
