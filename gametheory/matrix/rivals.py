"""Which of one player's moves are dominated. Floats decide what is clear, and exact arithmetic the rest."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory._runtime.deferring import deferred_kernel
from gametheory.matrix.equilibria import solve_floats, solve_fractions
from gametheory.matrix.payoffs import as_whole_numbers
from gametheory.matrix.types import Exact, Floats, Indices, Mask, Numbers
from gametheory.matrix.uniqueness import best_optimal

_ROUNDING = 1e-11  # of a sum of floats between 0 and 1
_FEW = 16  # moves; of more, only those that floats pick are mixed exactly


class Dominated(NamedTuple):
    move: int
    by: dict[int, Fraction]
    strict: bool


class Rivals(NamedTuple):
    """A player's moves as rows, with payoffs `sign * table`, in two quicker forms too.

    `ranks` keeps each column's order exactly. `floats` run from 0 to 1, and their differences are within `error`.
    """

    table: Numbers
    sign: int
    ranks: Indices
    floats: Floats
    error: float

    @staticmethod
    def of(table: Numbers, sign: int) -> "Rivals":
        if table.dtype.kind == "f":
            # A float stands for a decimal or a simple fraction, which may be half a step away.
            numbers, step = table.astype(float) / 2, float(np.spacing(np.abs(table).max() / 2)) * 4
        else:
            numbers, step = as_whole_numbers(table)[0], 0
        ranks = np.unique(numbers if table.dtype == object else table, return_inverse=True)[1].reshape(table.shape)
        centred = numbers - numbers.min(axis=0)
        size = centred.max() or 1
        return Rivals(table, sign, sign * ranks, sign * (centred / size).astype(float), _ROUNDING + step / size)

    def restricted(self, moves: Indices, replies: Indices) -> "Rivals":
        part = np.ix_(moves, replies)
        return Rivals(
            self.table[part], self.sign, np.ascontiguousarray(self.ranks[part]), self.floats[part], self.error
        )

    def pure_sweep(self, weak: bool, removing: bool = True) -> Iterator[Dominated]:
        """Each move that another dominates, from the top. If `removing`, it then dominates none."""
        by, following = np.full(len(self.ranks), -1), np.arange(1, len(self.ranks) + 2)
        _find_dominators(self.ranks, *self._plainly_safe(weak), bool(weak), removing, following, by)
        moves, certain = np.flatnonzero(by >= 0), Fraction(1)
        are_strict = (self.ranks[by[moves]] > self.ranks[moves]).all(axis=1)
        for move, other, strict in zip(moves.tolist(), by[moves].tolist(), are_strict.tolist(), strict=True):
            yield Dominated(move, {other: certain}, strict)

    def mixed_sweep(self, weak: bool, removing: bool = True) -> Iterator[Dominated]:
        """Likewise, each that a mix of the others dominates."""
        is_left = np.ones(len(self.ranks), bool)
        kinds, is_safe = self._plainly_safe(weak)
        for move in range(len(self.ranks)):
            if is_safe[kinds[move]] or not len(others := np.flatnonzero(is_left & (kinds != kinds[move]))):
                continue
            found = self._mix_against(move, others, weak)
            if isinstance(found, Dominated):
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

    def _mix_against(self, move: int, others: Indices, weak: bool) -> Dominated | list[int]:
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
        return Dominated(move, by, bool(_results(gains.T, mix).min() > 0))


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
