"""The sequence-form program in exact arithmetic, by the parametric self-dual simplex method on a sparse tableau.

It starts from any basis, so it only has to confirm, or nudge, the one found in floating point.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq
from tqdm import tqdm

from gametheory._runtime.progress import progress_bar
from gametheory.extensive.linear_program import entries_of
from gametheory.extensive.sequence_form import SequenceForm

# The rows and columns that belong to no variable. The perturbations are multiples of a parameter, mu.
_OBJECTIVE, _OBJECTIVE_PERTURBATION, _CONSTANT, _PERTURBATION = -1, -2, -3, -4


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
        [_fraction(rows.get(k, {}).get(_CONSTANT, 0)) for k in range(first.size)],
        [-_fraction(rows[_OBJECTIVE].get(k, 0)) for k in slacks],
    )


def _slack_rows(form: SequenceForm, offset: int) -> dict[int, dict[int, fmpq]]:
    rows: dict[int, dict[int, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
    entries = entries_of(form, form.chances * form.payoffs)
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


def _fraction(number: fmpq | int) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
