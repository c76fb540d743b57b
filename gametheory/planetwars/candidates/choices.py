"""Real choices: both players' candidates, picked together so that no two come to the same thing."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import nonallocating_kernel
from gametheory.planetwars.candidates.effects import IDEAS, ideas_of
from gametheory.planetwars.candidates.generation import Ranking, combined, first_of_each, widen
from gametheory.planetwars.evaluation.forecast import Forecast
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.rules.arrays import Bools, Floats, Ints

_ROUNDS = 3  # of filling the places that moves have lost for being alike
_SPARE = 3
_NEW_SCORE, _NEW_TARGETS, _NEW_ORDERS, _SAME_ORDERS = range(4)


class Choices(NamedTuple):
    """Each player's moves, best first by one ply, and player 1's payoffs."""

    rows: Plans
    cols: Plans
    payoffs: Floats


def real_choices(forecast: Forecast, count: int) -> Choices:
    """Up to `count` moves a side, for a `count` of 2 or more.

    Any two of a player's moves differ by a ship or more against some move of the other's. The one exception is
    that a player's first choice and waiting are both kept.
    """
    first, second = _Queue(forecast, 1, count), _Queue(forecast, 2, count)

    def scored(rows: Ints, cols: Ints) -> Floats:
        return forecast.payoffs(first.plans.pick(rows), second.plans.pick(cols))

    def thinned(rows: Ints, cols: Ints, payoffs: Floats) -> tuple[Ints, Ints, Floats]:
        kept_rows, kept_cols = _distinct(payoffs, len(first.sure), len(second.sure), count)
        return rows[kept_rows], cols[kept_cols], payoffs[kept_rows][:, kept_cols]

    rows, cols = first.opening_offer(), second.opening_offer()
    rows, cols, payoffs = thinned(rows, cols, scored(rows, cols))
    for _ in range(_ROUNDS):
        m, n = payoffs.shape
        more_rows, more_cols = first.offer(rows, n), second.offer(cols, m)
        if not (len(more_rows) or len(more_cols)):
            break
        # Most newcomers may drop out, so they meet each other only after they have met the moves that are in. NaN tells
        # no two moves apart.
        larger = np.full((m + len(more_rows), n + len(more_cols)), np.nan)
        larger[:m, :n], larger[m:, :n], larger[:m, n:] = payoffs, scored(more_rows, cols), scored(rows, more_cols)
        rows, cols, payoffs = thinned(np.append(rows, more_rows), np.append(cols, more_cols), larger)
        payoffs[m:, n:] = scored(rows[m:], cols[n:])
    # Searches and the solver take the first of equal moves. So this order is how the positional term breaks ties.
    payoffs = payoffs[rows.argsort()][:, cols.argsort()]
    return Choices(first.plans.pick(np.sort(rows)), second.plans.pick(np.sort(cols)), payoffs)


class _Queue:
    """A player's moves, numbered by rank, waiting to be offered a place in the matrix.

    The first choice and waiting lead, and then a move for each idea that is lacking. Scoring a row is costly, so the
    rest come by how likely they are to be new. One with a better move's orders for this turn comes only for its idea.
    """

    def __init__(self, forecast: Forecast, player: int, count: int) -> None:
        ranking = _enough_moves(forecast, player, count)
        self.plans, self._count = ranking.plans, count
        self.sure = np.array([0, ranking.waiting] if ranking.waiting else [0])
        self._novelty, self._has_idea = _novelty(ranking), ideas_of(forecast, player, ranking.plans)
        self._order = self._novelty.argsort(kind="stable")
        self._untried = np.ones(len(self._order), bool)
        self._untried[self.sure] = False

    def opening_offer(self) -> Ints:
        likely = len(IDEAS) + int((self._novelty <= _NEW_TARGETS).sum())
        return np.append(self.sure, self._take(min(self._count - len(self.sure), likely), self.sure, tries=1))

    def offer(self, kept: Ints, replies: int) -> Ints:
        """A few more moves than there are places left, and more again if few `replies` make them cheap to score."""
        missing = self._count - len(kept)
        return self._take(missing * self._count // replies + _SPARE, kept, _SPARE) if missing else kept[:0]

    def _take(self, count: int, kept: Ints, tries: int) -> Ints:
        """The next `count` moves, led by `tries` of them for each idea that those `kept` lack."""
        untried = self._order[self._untried[self._order]]
        supplies = self._has_idea[untried] & ~self._has_idea[kept].any(axis=0)
        leads = (supplies & (supplies.cumsum(axis=0) <= tries)).any(axis=1)
        taken = np.append(untried[leads], untried[~leads & (self._novelty[untried] < _SAME_ORDERS)])[:count]
        self._untried[taken] = False
        return taken


def _enough_moves(forecast: Forecast, player: int, count: int) -> Ranking:
    """Where under `count` moves score differently, look for twice that many with different orders for this turn."""
    pool = combined(forecast, player)
    ranking = pool.ranking()
    if len(set(ranking.scores[ranking.novel].round().tolist())) >= count:
        return ranking
    widen(pool, int(2 * count / max(ranking.novel.mean(), 1 / 3)))
    return pool.ranking()


def _novelty(ranking: Ranking) -> Ints:
    """How each move differs from those that rank above it."""
    novel = np.flatnonzero(ranking.novel)
    ships = ranking.scores[novel].round().astype(np.int64)
    novelty = np.where(ranking.novel, _NEW_ORDERS, _SAME_ORDERS)
    novelty[novel[first_of_each(ships + ranking.fronts[novel])]] = _NEW_TARGETS
    novelty[novel[first_of_each(ships)]] = _NEW_SCORE
    return novelty


def _distinct(payoffs: Floats, sure_rows: int, sure_cols: int, count: int) -> tuple[Bools, Bools]:
    """The rows and columns to keep. Dropping a column can make two rows alike, so it goes on until none drops."""
    rows, cols, transposed = np.ones(payoffs.shape[0], bool), np.ones(payoffs.shape[1], bool), payoffs.T.copy()
    while True:
        rows_before = rows.copy()
        dropped = _drop_alike(payoffs, rows, cols, sure_rows, count)
        dropped += _drop_alike(transposed, cols, rows_before, sure_cols, count)
        if not dropped:
            return rows, cols


@nonallocating_kernel
def _drop_alike(payoffs: Floats, rows: Bools, cols: Bools, sure: int, count: int) -> int:
    """Keep the first `sure` of `rows`, and then up to `count` in all that differ by a ship from each one before."""
    kept = dropped = 0
    for i in range(len(rows)):
        new = rows[i] and kept < count
        for earlier in range(i if i >= sure else 0):
            if new and rows[earlier]:
                new = False
                for j in range(len(cols)):
                    if cols[j] and abs(payoffs[i, j] - payoffs[earlier, j]) >= 1:
                        new = True
                        break
        dropped += rows[i] != new
        kept += new
        rows[i] = new
    return dropped
