"""Iterated removal of dominated strategies, decided in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gametheory import display
from gametheory.matrix.game import MatrixGame, as_game
from gametheory.matrix.optimal import Exact, best_optimal
from gametheory.matrix.payoffs import as_whole_numbers
from gametheory.matrix.solving import solve


class Removal(NamedTuple):
    """`player`, "row" or "column", drops `strategy`, because the mix `by` of (label, weight) dominates it."""

    player: str
    strategy: Any
    by: list[tuple[Any, Fraction]]
    strict: bool

    def __str__(self) -> str:
        mix = " + ".join(f"{label}" if weight == 1 else f"{weight} of {label}" for label, weight in self.by)
        return f"{self.player} {self.strategy} is {'strictly' if self.strict else 'weakly'} dominated by {mix}"


@dataclass(frozen=True, repr=False)
class Reduction:
    """The `game` that is left, and the `steps` that led to it."""

    game: MatrixGame
    steps: list[Removal]

    _repr_html_ = display.notebook_view

    def __repr__(self) -> str:
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, 1)]
        return "\n".join([*(steps or ["Nothing is dominated."]), repr(self.game)])


def iterated_dominance(game: Any, *, weak: bool = False, mixed: bool = True) -> Reduction:
    """Remove dominated strategies one at a time until none is left. The value does not change.

    With `weak`, what is left depends on the order, and some optimal strategies may go. The order is:
    dominance by pure strategies before mixed ones, rows before columns, and from the top or left.
    """
    game = as_game(game)
    whole, _ = as_whole_numbers(game.payoffs)
    sides = ("row", whole, game.rows), ("column", -whole.T, game.cols)
    left = [list(range(count)) for count in game.shape]
    steps: list[Removal] = []

    def sweep(side: int, find: Any) -> bool:
        (player, payoffs, labels), before = sides[side], len(steps)
        table = payoffs[:, left[1 - side]]
        for k in list(left[side]):
            others = [other for other in left[side] if other != k]
            gains = table[others] - table[k]
            if others and (weights := find(gains, weak)) is not None:
                by = [(labels[other], weight) for other, weight in zip(others, weights, strict=True) if weight]
                steps.append(Removal(player, labels[k], by, bool((weights @ gains).min() > 0)))
                left[side].remove(k)
        return len(steps) > before

    finders = (_pure, _mixed) if mixed else (_pure,)
    while any(sweep(side, find) for find in finders for side in (0, 1)):
        pass
    return Reduction(game.subgame(*left), steps)


def _pure(gains: Exact, weak: bool) -> Exact | None:
    """A row of `gains` that is always above zero, or failing that and if `weak`, never below and once above."""
    worst = gains.min(axis=1)
    for enough in worst > 0, weak & (worst == 0) & (gains.max(axis=1) > 0):
        if enough.any():
            return np.array([Fraction(int(k == enough.argmax())) for k in range(len(gains))])
    return None


def _mixed(gains: Exact, weak: bool) -> Exact | None:
    if gains.max(axis=0).min() < 0:  # the strategy is the only best reply to some column
        return None
    solution = solve(gains, exact=True)
    if solution.value > 0:
        return solution.row
    if weak and solution.value == 0:
        weights = best_optimal(gains, gains.sum(axis=1))
        return weights if (weights @ gains).max() > 0 else None
    return None
