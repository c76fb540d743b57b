"""Iterated removal of dominated strategies, decided in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import check_exact_size
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.rivals import Rivals
from gametheory.matrix.types import Numbers


class Removal(NamedTuple):
    """`player`, "row" or "column", drops `strategy`, because the mix `by` of (label, weight) dominates it."""

    player: str
    strategy: object
    by: list[tuple[object, Fraction]]
    strict: bool

    def __str__(self) -> str:
        mix = " + ".join(self._named(by) if weight == 1 else f"{weight} of {self._named(by)}" for by, weight in self.by)
        kind = "strictly" if self.strict else "weakly"
        return f"{self.player} {display.one_line(self.strategy)} is {kind} dominated by {mix}"

    def _named(self, label: object) -> str:
        """With "row" or "column" in front if it would read as a number."""
        text = display.one_line(label)
        return text if any(map(str.isalpha, text)) else f"{self.player} {text}"


@dataclass(frozen=True, repr=False)
class Reduction:
    """The `game` that is left, and the `steps` that led to it."""

    game: MatrixGame
    steps: list[Removal]

    _repr_html_ = display.notebook_view

    def blocks(self) -> list[display.Block]:
        """The steps, for any medium to show."""
        return [f"{number}. {step}" for number, step in enumerate(self.steps, 1)] or ["Nothing is dominated."]

    def __repr__(self) -> str:
        return display.as_text([*self.blocks(), repr(self.game)])


def iterated_dominance(game: GameLike, *, weak: bool = False, mixed: bool = True) -> Reduction:
    """Remove dominated strategies one at a time until none is left. The value does not change.

    With `weak`, what is left depends on the order, and some optimal strategies may go. The order is:
    dominance by pure strategies before mixed ones, rows before columns, and from the top or left.

    Args:
        game: Anything that `solve` takes.
        weak: Whether to remove weakly dominated strategies too.
        mixed: Whether a mix of strategies may do the dominating.

    Returns:
        The `game` that is left, and the `steps` that led to it.

    Example:
        >>> import gametheory as gt
        >>> print(gt.iterated_dominance([[3, 1], [2, 0]]).steps[0])
        row R2 is strictly dominated by R1
    """
    game = as_game(game)
    check_exact_size(game.payoffs)
    rows, cols = Rivals.of(game.payoffs, sign=1), Rivals.of(game.payoffs.T, sign=-1)
    sides = ("row", rows, game.rows), ("column", cols, game.cols)
    left = [np.arange(count) for count in game.shape]
    steps: list[Removal] = []
    swept_against: dict[tuple[int, bool], int] = {}

    def sweep(side: int, by_mixes: bool) -> bool:
        (player, everyone, labels), moves, replies = sides[side], left[side].tolist(), left[1 - side]
        # Only the loss of a reply can leave something more to remove.
        if swept_against.get((side, by_mixes)) == len(replies):
            return False
        swept_against[side, by_mixes] = len(replies)
        rivals = everyone.restricted(left[side], replies)
        found = list(rivals.mixed_sweep(weak) if by_mixes else rivals.pure_sweep(weak))
        for move, mix, strict in found:
            by = [(labels[moves[other]], weight) for other, weight in mix.items()]
            steps.append(Removal(player, labels[moves[move]], by, strict))
        left[side] = np.delete(left[side], [dominated.move for dominated in found])
        return bool(found)

    while any(sweep(side, by_mixes) for by_mixes in ((False, True) if mixed else (False,)) for side in (0, 1)):
        pass
    return Reduction(game.subgame(left[0].tolist(), left[1].tolist()), steps)


def dominators(payoffs: Numbers, weak: bool, mixed: bool) -> dict[int, list[Fraction]]:
    """For each dominated row, the probabilities of a strategy that dominates it: a pure one if there is one."""
    rivals = Rivals.of(payoffs, sign=1)
    found = [*(rivals.mixed_sweep(weak, removing=False) if mixed else ()), *rivals.pure_sweep(weak, removing=False)]
    return {move: [mix.get(other, Fraction(0)) for other in range(len(payoffs))] for move, mix, _ in found}
