"""V and the strategies, piece by piece, for a matrix whose payoffs depend on a parameter.

FLINT works with the polynomials and finds their roots, and SymPy only writes the answers.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sympy
from flint import ctx, fmpq, fmpq_poly

from gametheory.display.blocks import Block, Lines, Math, Part, Step
from gametheory.display.page import Page
from gametheory.errors import GameError, LimitError
from gametheory.matrix.equilibria import solve_fractions
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.optimal import other_optima
from gametheory.matrix.payoffs import as_array, check_shape
from gametheory.matrix.types import Exact, Labels, TableLike
from gametheory.teaching.expressions import as_math, read_ratio
from gametheory.teaching.players import Player
from gametheory.teaching.steps import Problem, in_order, maths, say, series

MAX_MOVES = 6

_BITS = 200


@dataclass(frozen=True, order=True)
class Point:
    """A value of the parameter. If it is irrational, it is near `near`, and is real root `index` of `polynomial`."""

    near: Fraction | float
    polynomial: fmpq_poly | None = field(default=None, compare=False)
    index: int = field(default=0, compare=False)

    @staticmethod
    def of(number: sympy.Expr) -> "Point":
        return Point(Fraction(number.p, number.q) if number.is_finite else float(number))

    @cached_property
    def exact(self) -> sympy.Expr:
        if self.polynomial is None:
            return sympy.sympify(self.near)
        return sympy.Poly(as_expression(self.polynomial, sympy.Symbol("t"))).real_roots()[self.index]


def between(low: Point, high: Point) -> Fraction:
    """A simple fraction strictly between two points."""
    start, end = low.near, high.near
    middle = (start + end) / 2 if -np.inf < start and end < np.inf else min(max(0, start + 1), end - 1)
    simpler = (Fraction(middle).limit_denominator(2**bits) for bits in itertools.count())
    return next(point for point in simpler if start < point < end)


def real_roots(polynomials: Iterable[fmpq_poly]) -> list[Point]:
    """In order. Taken from irreducible factors, equal roots are found alike."""
    factors = {str(factor): factor for each in polynomials for factor, _ in each.factor(monic=True)[1]}
    roots = []
    for factor in factors.values():
        if factor.degree() == 1:
            roots.append(Point(-_fraction(factor[0])))
            continue
        with ctx.workprec(_BITS):
            middles = [root.real.mid().man_exp() for root, _ in factor.complex_roots() if root.imag.is_zero()]
        nears = sorted(int(digits) * Fraction(2) ** int(power) for digits, power in middles)
        roots += [Point(near, factor, index) for index, near in enumerate(nears)]
    return sorted(roots)


def value_at(polynomial: fmpq_poly, point: Fraction) -> Fraction:
    return _fraction(polynomial(fmpq(point.numerator, point.denominator)))


def adjugate(square: Exact) -> tuple[Exact, fmpq_poly]:
    """The inverse as a matrix of polynomials and their one denominator, by Bareiss's elimination, which is exact."""
    size, pivot = len(square), fmpq_poly(1)
    both = np.frompyfunc(fmpq_poly, 1, 1)(np.hstack([square, np.eye(size, dtype=int).astype(object)]))
    for k in range(size):
        swap = [k, next(i for i in range(k, size) if both[i, k] != 0)]
        both[swap] = both[swap[::-1]]
        for i, j in itertools.product(range(size), reversed(range(k, 2 * size))):
            if i != k:
                both[i, j] = (both[i, j] * both[k, k] - both[i, k] * both[k, j]) // pivot
        pivot = both[k, k]
    return both[:, size:], pivot


def as_polynomial(expression: sympy.Expr, t: sympy.Symbol) -> fmpq_poly:
    return fmpq_poly([fmpq(each.p, each.q) for each in reversed(sympy.Poly(expression, t).all_coeffs())])


def as_expression(polynomial: fmpq_poly, t: sympy.Symbol) -> sympy.Expr:
    return sympy.Add(*(sympy.Rational(_fraction(each)) * t**power for power, each in enumerate(polynomial.coeffs())))


def factored(top: fmpq_poly, bottom: fmpq_poly, t: sympy.Symbol) -> sympy.Expr:
    common = top.gcd(bottom)
    return sympy.factor(as_expression(top // common, t) / as_expression(bottom // common, t))


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


class Piece(NamedTuple):
    """V and an optimal strategy for each player, as SymPy expressions that hold from `low` to `high`."""

    low: sympy.Expr
    high: sympy.Expr
    value: sympy.Expr
    row: tuple[sympy.Expr, ...]
    col: tuple[sympy.Expr, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Parametric(Page):
    """What `parametric` finds, with its working.

    Attributes:
        parameter: The SymPy symbol.
        value: V, as a SymPy `Piecewise`.
        pieces: From left to right, each with `low`, `high`, `value`, `row` and `col`.
    """

    parameter: sympy.Symbol
    value: sympy.Expr
    pieces: list[Piece]


def parametric(
    table: TableLike, rows: Labels | None = None, cols: Labels | None = None, *, low: object = None, high: object = None
) -> Parametric:
    """Solve a game for every value of one parameter, exactly.

    Args:
        table: The payoffs, at most 6 x 6: numbers, and polynomials or ratios of them, as text such as "2t - 1" or as
            SymPy expressions.
        rows, cols: The labels.
        low, high: The parameter's range. By default it has no ends.

    Returns:
        The working, with V as a function of the parameter, and the strategies on each piece.

    Example:
        >>> import gametheory as gt
        >>> [piece.value for piece in gt.teaching.parametric([[0, 2], ["t", 1]]).pieces]
        [0, t, 2*t/(t + 1)]
    """
    family = _Family.of(table)
    if hasattr(table, "axes"):  # a DataFrame has labels of its own
        own_rows, own_cols = map(list, table.axes)
        rows, cols = own_rows if rows is None else rows, own_cols if cols is None else cols
    start = -sympy.oo if low is None or low == -np.inf else read_ratio(low)
    end = sympy.oo if high is None or high == np.inf else read_ratio(high)
    if start.free_symbols or end.free_symbols or start >= end:
        raise GameError(f"low and high must be numbers, with low the less, not {low!r} and {high!r}")
    first, last = Point.of(start), Point.of(end)
    if inside := [pole.exact for pole in family.poles if first < pole < last]:
        raise GameError(f"a payoff divides by zero at {family.t} = {inside[0]}; give low= or high= to keep to one side")
    problem = Problem.of(MatrixGame(np.zeros(family.table.shape), rows, cols), lambda i, j: as_math(family.table[i, j]))
    stretches = [family.stretch_from(first, last)]
    while stretches[-1].high != last:
        stretches.append(family.stretch_from(stretches[-1].high, last))
    pieces = [family.piece(stretch) for stretch in stretches]

    runs = [list(run) for _, run in itertools.groupby(pieces, key=lambda piece: piece.value)]
    cases = [(run[0].value, (run[0].low, run[-1].high)) for run in runs]
    value = sympy.Piecewise(*((formula, family.within(*where)) for formula, where in cases))
    summary = Lines([say("$V =$ {} for {}", as_math(formula), family.written(*where)) for formula, where in cases])
    steps = [Step("The game", problem.statement), *(_explain(family, problem.row, piece) for piece in pieces)]
    steps.append(Step("The value", [summary, *_ties(family, stretches)]))
    return Parametric("", in_order(steps), family.t, value, pieces)


class _Stretch(NamedTuple):
    """A `Piece` in polynomials: each probability is over `total`, and V is over that and the payoffs' denominator."""

    low: Point
    high: Point
    value: fmpq_poly
    row: Exact
    col: Exact
    total: fmpq_poly


class _Family(NamedTuple):
    """A game for each value of `t`. Its payoffs are `numerators` over one `denominator`."""

    table: sympy.Matrix
    t: sympy.Symbol
    numerators: Exact
    denominator: fmpq_poly
    poles: list[Point]

    @staticmethod
    def of(table: TableLike) -> "_Family":
        cells = as_array(table.tolist() if isinstance(table, sympy.MatrixBase) else table)
        check_shape(cells.shape)
        if max(cells.shape) > MAX_MOVES:
            raise LimitError(f"a game with a parameter is limited to {MAX_MOVES} moves a side, not {max(cells.shape)}")
        matrix = sympy.Matrix([[read_ratio(cell) for cell in line] for line in cells])
        if len(names := sorted(map(str, matrix.free_symbols))) != 1:
            raise GameError(f"the payoffs need exactly one parameter, and these have {', '.join(names) or 'none'}")
        [t] = matrix.free_symbols
        ratios = [[as_polynomial(part, t) for part in sympy.fraction(sympy.cancel(entry))] for entry in matrix]
        denominator = functools.reduce(lambda a, b: a * b // a.gcd(b), (bottom for _, bottom in ratios))
        numerators = np.fromiter((top * denominator // bottom for top, bottom in ratios), object).reshape(matrix.shape)
        return _Family(matrix, t, numerators, denominator, real_roots([denominator]))

    def at(self, point: Fraction) -> Exact:
        return np.frompyfunc(value_at, 2, 1)(self.numerators, point) / value_at(self.denominator, point)

    def stretch_from(self, start: Point, end: Point) -> _Stretch:
        """A solution that holds just above `start`, taken as far towards `end` as it goes."""
        limit = end
        while True:
            sample = between(start, limit)
            found = self._solved_near(sample)
            conditions = self._conditions(found)
            turns = [root for root in real_roots(conditions) if start < root < end]
            if not turns or turns[0].near > sample:
                break
            limit = turns[0]
        for turn, following in itertools.pairwise([*turns, end]):
            beyond = between(turn, following)
            if any(value_at(condition, beyond) < 0 for condition in conditions):
                return found._replace(low=start, high=turn)
        return found._replace(low=start, high=end)

    def _solved_near(self, sample: Fraction) -> _Stretch:
        """The indifference equations, solved in `t`, of a square part that gives the solution at `sample`."""
        payoffs = self.at(sample)
        value, p, q = solve_fractions(payoffs)
        for size in range(1, min(payoffs.shape) + 1):
            for rows, cols in itertools.product(
                _supports(p, payoffs @ q == value, size), _supports(q, p @ payoffs == value, size)
            ):
                if sympy.Matrix(_bordered(payoffs, rows, cols)).to_DM().det():
                    inverse, total = adjugate(_bordered(self.numerators, rows, cols))
                    row, col = (np.fromiter(map(fmpq_poly, [0] * len(mix)), object) for mix in (p, q))
                    row[rows], col[cols] = -inverse[-1, :-1], inverse[:-1, -1]
                    return _Stretch(Point(sample), Point(sample), inverse[-1, -1], row, col, total)
        raise AssertionError("every extreme solution comes from a square part (Shapley and Snow)")

    def _conditions(self, found: _Stretch) -> list[fmpq_poly]:
        """The strategies are optimal exactly where none of these is negative. A product has the sign of the ratio."""
        margins = [each - found.value for each in found.row @ self.numerators]
        margins += [found.value - each for each in self.numerators @ found.col]
        ratios = [(weight, found.total) for weight in (*found.row, *found.col)]
        ratios += [(margin, found.total * self.denominator) for margin in margins]
        return [top * bottom // top.gcd(bottom) ** 2 for top, bottom in ratios if top != 0]

    def piece(self, stretch: _Stretch) -> Piece:
        low, high, value, *mixes, total = stretch
        row, col = (tuple(factored(weight, total, self.t) for weight in mix) for mix in mixes)
        return Piece(low.exact, high.exact, factored(value, total * self.denominator, self.t), row, col)

    def ends(self, low: sympy.Expr, high: sympy.Expr) -> list[tuple[str, sympy.Expr]]:
        """How `t` stands to each finite end of a range, which does not include a pole."""
        poles = [pole.exact for pole in self.poles]
        return [(sign if end in poles else f"{sign}=", end) for sign, end in ((">", low), ("<", high)) if end.is_finite]

    def within(self, low: sympy.Expr, high: sympy.Expr) -> sympy.Basic:
        return sympy.And(*(sympy.Rel(self.t, end, sign) for sign, end in self.ends(low, high)))

    def written(self, low: sympy.Expr, high: sympy.Expr) -> list[Part]:
        match self.ends(low, high):
            case [(sign, end)]:
                return [_relation(self.t, sign, end)]
            case [(above, _), (below, _)]:
                return [_relation(low, above.replace(">", "<"), self.t, below, high)]
        return ["every ", as_math(self.t)]


def _supports(mix: Exact, is_best: Exact, size: int) -> Iterator[list[int]]:
    """Each set of `size` best responses that has all the moves that `mix` plays."""
    for moves in itertools.combinations(np.flatnonzero(is_best).tolist(), size):
        if sum(mix[list(moves)]) == 1:
            yield list(moves)


def _bordered(payoffs: Exact, rows: list[int], cols: list[int]) -> Exact:
    """The equations in the column player's probabilities and V."""
    system = np.ones((len(rows) + 1, len(cols) + 1), object)
    system[:-1, :-1], system[:-1, -1], system[-1, -1] = payoffs[np.ix_(rows, cols)], -1, 0
    return system


def _point(point: sympy.Expr) -> Math:
    """A root with no short form is given in decimals, marked as cut short."""
    if not point.has(sympy.CRootOf):
        return as_math(point)
    digits = f"{int(point.evalf(15) * 10**6) / 10**6:.6f}"
    return Math(f"{digits}...", rf"{digits}\ldots")


def _relation(*terms: sympy.Expr | str) -> Math:
    """Points with signs such as "<=" between them, as one formula."""
    texts, texs = zip(*(maths(term) if isinstance(term, str) else _point(term) for term in terms), strict=True)
    return Math(" ".join(texts), " ".join(texs))


def _explain(family: _Family, row: Player, piece: Piece) -> Step:
    rows, cols = ([move for move, weight in enumerate(mix) if weight != 0] for mix in (piece.row, piece.col))
    where = family.written(piece.low, piece.high)
    if len(rows) == len(cols) == 1:
        title, how = "A saddle point", say("{} and {} make a saddle point.", row.names(rows), row.opponent.names(cols))
    else:
        template = (
            "the players use {}, and {}. The indifference equations give these mixes, and no other move does better."
        )
        title, how = "Mixed strategies", say(template, row.names(rows), row.opponent.names(cols))
    # The parameter may itself be called p or q, so the mixes go by the players' names.
    lines = [
        say("$V =$ {}", as_math(piece.value)),
        say("the row player's mix is {}", as_math(piece.row)),
        say("the column player's mix is {}", as_math(piece.col)),
    ]
    return Step(title, [say("For {}, {}", where, how), Lines(lines)])


def _ties(family: _Family, stretches: list[_Stretch]) -> list[Block]:
    """Where a strategy is seen not to be unique: at one point inside each piece, and where two pieces meet."""
    found: tuple[list[sympy.Expr], list[sympy.Expr]] = [], []
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=True):
        for point in [Point(between(stretch.low, stretch.high))] + [stretch.high] * bool(following):
            if point.polynomial is None:
                payoffs = family.at(Fraction(point.near))
                is_tied = [other is not None for other in other_optima(payoffs, *solve_fractions(payoffs)[1:])]
            elif following:  # both pieces' strategies are optimal here, so it is enough that they differ
                totals = stretch.total, following.total
                pairs = zip(stretch.row, following.row, strict=True), zip(stretch.col, following.col, strict=True)
                is_tied = [not all(_agree(point, tops, totals) for tops in side) for side in pairs]
            for points in itertools.compress(found, is_tied):
                points.append(point.exact)
    template = "The {} player's optimal strategy is not always unique: there are others at {}."
    return [
        say(template, noun, series([[_relation(family.t, "=", point)] for point in points]))
        for noun, points in zip(("row", "column"), found, strict=True)
        if points
    ]


def _agree(point: Point, tops: tuple[fmpq_poly, fmpq_poly], bottoms: tuple[fmpq_poly, fmpq_poly]) -> bool:
    """Whether two ratios are equal at an irrational point."""
    gap = tops[0] * bottoms[1] - tops[1] * bottoms[0]
    return gap // gap.gcd(bottoms[0] * bottoms[1]) % point.polynomial == 0
