"""Exact solutions, by the parametric self-dual simplex method over FLINT's rationals.

It starts from any basis, so it only has to confirm, or nudge, the one found in floating point.
"""

import random
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpz_mat

from gametheory.matrix.payoffs import as_whole_numbers
from gametheory.matrix.types import Exact, Numbers


class _Program:
    """One player's LP, as a maximiser. Its variables are its probabilities and then its slacks."""

    def __init__(self, payoffs: Exact, played: Sequence[int], tight: Sequence[int]) -> None:
        self.payoffs, self.matrix = payoffs, fmpz_mat(payoffs.tolist())
        self.m, self.n = payoffs.shape
        self.played, self.tight = list(played), list(tight)
        # Each variable may go down to -mu * perturbation. Random ones rule out ties, and so cycles.
        draw = random.Random(self.m)
        self.perturbation = {variable: draw.getrandbits(62) + 1 for variable in self.basic()}

    def basic(self) -> list[int]:
        tight = set(self.tight)
        return self.played + [self.m + j for j in range(self.n) if j not in tight]

    def solution(self, held: dict[int, int], mass: int) -> list[fmpq]:
        """All variables and then v, given the non-basic ones (`held`, or 0) and the probabilities' sum."""
        outside = {i: x for i, x in held.items() if i < self.m}
        equations = [[*self.payoffs[self.played, j], -1] for j in self.tight]
        equations.append([1] * len(self.played) + [0])
        sides = [held.get(self.m + j, 0) - sum(x * self.payoffs[i, j] for i, x in outside.items()) for j in self.tight]
        sides.append(mass - sum(outside.values()))
        solved = fmpq_mat(fmpz_mat(equations)).solve(fmpq_mat(len(sides), 1, sides), algorithm="dixon")
        numerators, denominator = solved.numer_denom()
        *inside, value = numerators.entries()
        weights = [outside.get(i, 0) * denominator for i in range(self.m)]
        for i, weight in zip(self.played, inside, strict=True):
            weights[i] = weight
        slacks = [payoff - value for payoff in (fmpz_mat([weights]) * self.matrix).entries()]
        return [fmpq(number, denominator) for number in (*weights, *slacks, value)]

    def slopes(self) -> list[fmpq]:
        """How fast each variable's distance from its lower limit grows with mu."""
        basic = set(self.basic())
        drift = self.solution({k: -a for k, a in self.perturbation.items() if k not in basic}, 0)
        return [number + self.perturbation.get(k, 0) for k, number in enumerate(drift)]

    def complement(self, variable: int) -> int:
        """The other player's variable that is zero whenever this one is not."""
        return self.n + variable if variable < self.m else variable - self.m

    def toggle(self, variable: int) -> None:
        members, member = (self.played, variable) if variable < self.m else (self.tight, variable - self.m)
        if member in members:
            members.remove(member)
        else:
            members.append(member)


def solve_rational(
    payoffs: Numbers, rows: Sequence[int], cols: Sequence[int]
) -> tuple[Fraction, list[Fraction], list[Fraction]]:
    """V and both strategies as Fractions, starting from the basis `rows` x `cols`."""
    whole, unit = as_whole_numbers(payoffs)
    try:
        first, second = _optimise(_Program(whole, rows, cols), _Program(-whole.T, cols, rows))
    except ZeroDivisionError:  # rounding hid that the basis is singular
        first, second = _optimise(_Program(whole, rows[:1], cols[:1]), _Program(-whole.T, cols[:1], rows[:1]))
    m, n = payoffs.shape
    return from_flint(first[-1]) / unit, [*map(from_flint, first[:m])], [*map(from_flint, second[:n])]


def _optimise(*sides: _Program) -> list[list[fmpq]]:
    """Lower mu to 0, pivoting whenever a variable of either player would pass its limit."""
    while True:
        values = [side.solution({}, 1) for side in sides]
        negative = [(s, k) for s in (0, 1) for k in sides[s].basic() if values[s][k] < 0]
        if not negative:
            return values
        slopes = [side.slopes() for side in sides]
        mu, s, blocked = max((-values[s][k] / slopes[s][k], s, k) for s, k in negative)
        other, entering = sides[1 - s], sides[s].complement(blocked)
        direction = other.solution({entering: 1}, 0)
        _, leaving = min(
            ((values[1 - s][k] + mu * slopes[1 - s][k]) / -direction[k], k) for k in other.basic() if direction[k] < 0
        )
        for variable in entering, leaving:
            other.toggle(variable)
            sides[s].toggle(other.complement(variable))


def from_flint(number: fmpq | int) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
