"""Dominated strategies and their iterated removal. Floats decide what is clear, and exact arithmetic the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory._runtime.deferring import deferred_kernel
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import check_exact_size, solve_floats, solve_fractions
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.optimal import best_optimal
from gametheory.matrix.payoffs import as_whole_numbers
from gametheory.matrix.types import Exact, Floats, Indices, Mask, Numbers

_ROUNDING = 1e-11  # of a sum of floats between 0 and 1
_FEW = 16  # moves; of more, only those that floats pick are mixed exactly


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
    rows, cols = _Side.of(game.payoffs, sign=1), _Side.of(game.payoffs.T, sign=-1)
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
        own = everyone.restricted(left[side], replies)
        found = list(own.mixed_sweep(weak) if by_mixes else own.pure_sweep(weak))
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
    own = _Side.of(payoffs, sign=1)
    found = [*(own.mixed_sweep(weak, removing=False) if mixed else ()), *own.pure_sweep(weak, removing=False)]
    return {move: [mix.get(other, Fraction(0)) for other in range(len(payoffs))] for move, mix, _ in found}


class _Dominated(NamedTuple):
    move: int
    by: dict[int, Fraction]
    strict: bool


class _Side(NamedTuple):
    """A player's moves as rows, with payoffs `sign * table`, in two quicker forms too.

    `ranks` keeps each column's order exactly. `floats` run from 0 to 1, and their differences are within `error`.
    """

    table: Numbers
    sign: int
    ranks: Indices
    floats: Floats
    error: float

    @staticmethod
    def of(table: Numbers, sign: int) -> "_Side":
        if table.dtype.kind == "f":
            # A float stands for a decimal or a simple fraction, which may be half a step away.
            numbers, step = table.astype(float) / 2, float(np.spacing(np.abs(table).max() / 2)) * 4
        else:
            numbers, step = as_whole_numbers(table)[0], 0
        ranks = np.unique(numbers if table.dtype == object else table, return_inverse=True)[1].reshape(table.shape)
        centred = numbers - numbers.min(axis=0)
        size = centred.max() or 1
        return _Side(table, sign, sign * ranks, sign * (centred / size).astype(float), _ROUNDING + step / size)

    def restricted(self, moves: Indices, replies: Indices) -> "_Side":
        part = np.ix_(moves, replies)
        return _Side(self.table[part], self.sign, np.ascontiguousarray(self.ranks[part]), self.floats[part], self.error)

    def pure_sweep(self, weak: bool, removing: bool = True) -> Iterator[_Dominated]:
        """Each move that another dominates, from the top. If `removing`, it then dominates none."""
        by, following = np.full(len(self.ranks), -1), np.arange(1, len(self.ranks) + 2)
        _find_dominators(self.ranks, *self._plainly_safe(weak), bool(weak), removing, following, by)
        moves, certain = np.flatnonzero(by >= 0), Fraction(1)
        are_strict = (self.ranks[by[moves]] > self.ranks[moves]).all(axis=1)
        for move, other, strict in zip(moves.tolist(), by[moves].tolist(), are_strict.tolist(), strict=True):
            yield _Dominated(move, {other: certain}, strict)

    def mixed_sweep(self, weak: bool, removing: bool = True) -> Iterator[_Dominated]:
        """Likewise, each that a mix of the others dominates."""
        is_left = np.ones(len(self.ranks), bool)
        kinds, is_safe = self._plainly_safe(weak)
        for move in range(len(self.ranks)):
            if is_safe[kinds[move]] or not len(others := np.flatnonzero(is_left & (kinds != kinds[move]))):
                continue
            found = self._mix_against(move, others, weak)
            if isinstance(found, _Dominated):
                is_left[move] = not removing
                yield found
            else:
                is_safe[kinds[[move, *found]]] = True

    def _plainly_safe(self, weak: bool) -> tuple[Indices, Mask]:
        """Each move's kind, which its copies share, and which kinds are safe as the best response to some reply."""
        kinds = np.unique(self.ranks.view(f"V{self.ranks[0].nbytes}").ravel(), return_inverse=True)[1]
        is_best, is_safe = self.ranks == self.ranks.max(axis=0), np.zeros(len(kinds), bool)
        is_safe[kinds[(is_best & (is_best.sum(axis=0) == 1) if weak else is_best).any(axis=1)]] = True
        return kinds, is_safe

    def _mix_against(self, move: int, others: Indices, weak: bool) -> _Dominated | list[int]:
        """A mix of `others` that dominates `move` or, if there is none, those of them that are as surely safe."""
        rough = solve_floats(self.floats.take(others, axis=0) - self.floats[move])
        if rough.upper < -self.error:
            return []
        if rough.lower > self.error and len(others) > _FEW:
            others = others[rough.row > 0]
        whole, _ = as_whole_numbers(self.table[[move, *others]])
        gains = self.sign * (whole[1:] - whole[0])
        value, mix, reply = solve_fractions(gains)
        if value == 0 and weak:
            # A best response to a strategy that plays everything is not even weakly dominated.
            gains_in_all = gains.sum(axis=1)
            value, _, reply = solve_fractions(tilted := gains * 1024 + gains_in_all[:, None])
            if value <= 0:
                return others[_results(tilted, reply) == 0].tolist()
            mix = best_optimal(gains, gains_in_all)
            if mix @ gains_in_all == 0:
                return []
        elif value <= 0:
            return others[_results(gains, reply) == 0].tolist()
        by = {other: weight for other, weight in zip(others.tolist(), mix, strict=True) if weight}
        return _Dominated(move, by, bool(_results(gains.T, mix).min() > 0))


def _results(gains: Exact, strategy: Exact) -> Exact:
    """In proportion to what each row gains against `strategy`."""
    return gains @ as_whole_numbers(strategy[None])[0][0]


@deferred_kernel
def _find_dominators(
    ranks: Indices, kinds: Indices, is_safe: Mask, weak: bool, removing: bool, following: Indices, by: Indices
) -> None:
    """For each row, the first that always beats it or, failing that and if `weak`, never trails and once beats it.

    The rows that are left form a linked list, counting from 1: `following[0]` is the first.
    """
    m, n = ranks.shape
    last_kept = 0
    for move in range(m):
        other = m if is_safe[kinds[move]] else following[0] - 1
        while other < m:
            wins = j = 0
            while j < n and ranks[other, j] >= ranks[move, j]:
                wins += ranks[other, j] > ranks[move, j]
                j += 1
            if wins == n or (weak and j == n and wins > 0 and by[move] < 0):
                by[move] = other
            other = m if wins == n else following[other + 1] - 1
        is_safe[kinds[move]] = by[move] < 0
        if removing and by[move] >= 0:
            following[last_kept] = move + 2
        else:
            last_kept = move + 1
