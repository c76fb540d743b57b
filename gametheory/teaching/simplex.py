"""The players' linear programs, and the simplex method on a full tableau, a pivot at a time, as it is done by hand."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gametheory.core.protocols import Position
from gametheory.display.blocks import Block, Lines, Part, Step, Table
from gametheory.display.page import Page
from gametheory.errors import GameError
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.types import Exact
from gametheory.teaching.players import Player, as_matrix
from gametheory.teaching.steps import Found, Problem, Working, combination, maths, numbered, say, series, vector


def linear_programs(row: Player) -> Found:
    duality = say("Each program is the dual of the other, so they have the same optimum: $v = w = V$.")
    first, second = _program(row), _program(row.opponent)
    return Found(
        [Step("The row player's linear program", first), Step("The column player's linear program", [*second, duality])]
    )


def _program(player: Player) -> list[Block]:
    other, names = player.opponent, numbered(player.letter, player.moves)
    aim, bound, relation = ("Maximise", "v", ">=") if player.is_row else ("Minimise", "w", "<=")
    lines = [
        say("${} {} {}$, against {}", combination(player.payoffs[:, reply], names), relation, bound, other.name(reply))
        for reply in other.moves
    ]
    lines += [say("${} = 1$", " + ".join(names)), say("${} >= 0$, with ${}$ of either sign", ", ".join(names), bound)]
    meaning = "guarantees" if player.is_row else "concedes at most"
    template = "{} ${}$, which the mix ${}$ {}, subject to:"
    return [say(template, aim, bound, player.letter, meaning), Lines(lines)]


@dataclass(frozen=True, eq=False, repr=False)
class Tableau:
    """A simplex tableau, in Fractions. `pivot` gives the next one, and leaves this one as it is.

    Attributes:
        cells: A line for each basic variable and then the objective's, with the right-hand sides last.
        basis: The column of each line's basic variable.
        shift: What was added to every payoff to make them all positive.
    """

    problem: Problem
    cells: Exact
    basis: tuple[int, ...]
    shift: int
    history: tuple[Step, ...]

    @property
    def variables(self) -> list[str]:
        return numbered("y", self.problem.row.opponent.moves) + numbered("s", self.problem.row.moves)

    @property
    def is_optimal(self) -> bool:
        return bool(self.cells[-1].min() >= 0)

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Each pivot that makes progress, as the variable that enters and the one that leaves."""
        names = self.variables
        return [(names[j], names[self.basis[i]]) for j in self._improving() for i in self._tightest(j)]

    def pivot(self, entering: str | None = None, leaving: str | None = None) -> "Tableau":
        """The next tableau. A pivot that the method does not allow raises a GameError that says why.

        Args:
            entering: The variable of the pivot's column, such as "y2". By default, the most negative in the last line.
            leaving: The variable of the pivot's line, such as "s1". By default, the ratio test picks it.
        """
        j, reason = self._usual_column() if entering is None else self._chosen_column(entering)
        i = self._tightest(j)[0] if leaving is None else self._chosen_line(leaving, j)
        line = self.cells[i] / self.cells[i, j]
        cells = self.cells - np.outer(self.cells[:, j], line)
        cells[i] = line
        basis = (*self.basis[:i], j, *self.basis[i + 1 :])
        return replace(self, cells=cells, basis=basis, history=(*self.history, self._pivot_step(i, j, reason)))

    def finish(self) -> Working:
        """The whole working: the pivots made so far, and then the usual ones to the end."""
        return self.problem.worked(self.found())

    def found(self) -> Found:
        last = self
        while not last.is_optimal:
            last = last.pivot()
        return last._read_off()

    def page(self) -> Page:
        """This tableau, after the step that led to it, with the pivots that are open."""
        if self.is_optimal:
            advice = say("No entry of the last line is negative, so this is optimal. Call finish() for the answer.")
        else:
            columns = series([say("${}$", self.variables[j]) for j in self._improving()])
            advice = say("The last line is negative under {}. Choose a variable to enter from those.", columns)
        return Page("", [self.history[-1], Step("The tableau now", [self._table(), advice])])

    def __repr__(self) -> str:
        return repr(self.page())

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def _improving(self) -> list[int]:
        return np.flatnonzero(self.cells[-1] < 0).tolist()

    def _ratios(self, j: int) -> dict[int, Fraction]:
        return {i: line[-1] / line[j] for i, line in enumerate(self.cells[:-1]) if line[j] > 0}

    def _tightest(self, j: int) -> list[int]:
        """The lines that win the ratio test, the earliest variable first."""
        ratios = self._ratios(j)
        return sorted((i for i in ratios if ratios[i] == min(ratios.values())), key=self.basis.__getitem__)

    def _usual_column(self) -> tuple[int, str]:
        if self.is_optimal:
            raise GameError("no entry of the last line is negative, so this tableau is optimal; call finish()")
        steepest, first = int(self.cells[-1].argmin()), self._improving()[0]
        if steepest == first or min(self._ratios(steepest).values()) > 0:
            return steepest, "its entry in the last line is the most negative"
        return first, "the most negative column would gain nothing, and taking the first cannot cycle (Bland's rule)"

    def _chosen_column(self, name: str) -> tuple[int, str]:
        if name not in self.variables:
            raise GameError(f"the variable to enter is one of {', '.join(self.variables)}, not {name!r}")
        j = self.variables.index(name)
        if j in self.basis:
            raise GameError(f"{name} cannot enter, because it is in the basis already")
        if self.cells[-1, j] > 0:
            raise GameError(f"{name} has {self.cells[-1, j]} in the last line, so raising it would lower z")
        return j, "you chose it"

    def _chosen_line(self, name: str, j: int) -> int:
        basic, ratios = [self.variables[k] for k in self.basis], self._ratios(j)
        if name not in basic:
            raise GameError(f"the variable to leave is one of {', '.join(basic)}, not {name!r}")
        i, tightest = basic.index(name), self._tightest(j)[0]
        if i not in ratios:
            raise GameError(
                f"a pivot must be positive, and line {name} has {self.cells[i, j]} under {self.variables[j]}"
            )
        if ratios[i] > ratios[tightest]:
            raise GameError(
                f"line {name} has the ratio {ratios[i]}, but line {basic[tightest]} has {ratios[tightest]}, which is "
                f"less, so this pivot would make {basic[tightest]} negative"
            )
        return i

    def _table(self, pivot: tuple[int, int] | None = None) -> Table:
        names = [*(self.variables[k] for k in self.basis), "z"]
        cells: list[list[Part]] = [["basis", *map(maths, self.variables), "value"]]
        cells += [[maths(name), *map(maths, line)] for name, line in zip(names, self.cells, strict=True)]
        if pivot is None:
            return Table(cells, margins=(1, 1))
        ratios = self._ratios(pivot[1])
        for i, line in enumerate(cells, -1):
            line.append("ratio" if i < 0 else maths(ratios[i]) if i in ratios else "")
        return Table(cells, [pivot], margins=(1, 2))

    def _pivot_step(self, i: int, j: int, reason: str) -> Step:
        tie = "ties for" if len(self._tightest(j)) > 1 else "has"
        choice = say(
            "${}$ enters: {}. ${}$ leaves: of the lines with a positive entry in that column, it {} the least ratio of "
            "value to entry. Divide its line by the pivot, {}, and use that line to clear the rest of the column.",
            self.variables[j],
            reason,
            self.variables[self.basis[i]],
            tie,
            self.cells[i, j],
        )
        return Step(f"Pivot {len(self.history)}", [self._table((i, j)), choice])

    def _read_off(self) -> Found:
        columns, total = self.problem.row.opponent.moves, self.cells[-1, -1]
        x = self.cells[-1, len(columns) : -1]
        y = [self.cells[self.basis.index(j), -1] if j in self.basis else Fraction(0) for j in columns]
        p, q = tuple(x / total), tuple(each / total for each in y)
        unshifted = f" - {self.shift}" if self.shift else ""
        lines: list[list[Part]] = [
            say("$y = {}$, from the values, so $q = y/z = {}$", vector(y), vector(q)),
            say("$x = {}$, from the last line under the slacks, so $p = x/z = {}$", vector(x), vector(p)),
            say("$V = 1/z{} = {}$", unshifted, 1 / total - self.shift),
        ]
        done = say("No entry of the last line is negative, so $z = {}$ is the maximum.", total)
        return Found([*self.history, Step("Read the last tableau", [self._table(), done, Lines(lines)])], (p, q))


def tableau(game: GameLike | Position) -> Tableau:
    """The first simplex tableau of a game, from which a student chooses each pivot.

    Args:
        game: Anything that `solve` takes.

    Returns:
        A `Tableau`, with `choices`, `pivot` and `finish`.

    Example:
        >>> import gametheory as gt
        >>> start = gt.teaching.tableau([[3, 1], [1, 2]])
        >>> start.choices
        [('y1', 's1'), ('y2', 's2')]
        >>> print(start.pivot("y2").finish().value)
        5/3
    """
    return first_tableau(Problem.of(as_matrix(game)))


def first_tableau(problem: Problem) -> Tableau:
    (m, n), least = problem.row.game.shape, problem.row.payoffs.min()
    shift = 0 if least > 0 else math.floor(-least) + 1
    payoffs = problem.row.payoffs + shift
    cells = np.full((m + 1, n + m + 1), Fraction(0))
    cells[:m] += np.hstack([payoffs, np.eye(m, dtype=int), np.ones((m, 1), int)])
    cells[m, :n] -= 1
    return Tableau(problem, cells, tuple(range(n, n + m)), shift, (_setting_up(payoffs, shift),))


def _setting_up(payoffs: Exact, shift: int) -> Step:
    names = numbered("y", range(payoffs.shape[1]))
    positive = f"Add {shift} to every payoff to make all positive. The value rises by {shift}, and no strategy changes."
    blocks: list[Block] = [
        say(positive if shift else "Every payoff is positive, so the value is too."),
        say(
            "Let $y = q/w$, where the column player's mix $q$ concedes at most $w$. The entries of $y$ add up to "
            "$1/w$, so to minimise $w$, maximise $z = {}$. Each row gives a constraint, with a slack $s$ to make it "
            "an equation. No variable may be negative.",
            " + ".join(names),
        ),
        Lines([say("${} + s{} = 1$", combination(line, names), i) for i, line in enumerate(payoffs, 1)]),
    ]
    return Step("Set up the simplex method", blocks)
