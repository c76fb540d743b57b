"""Both players' stationary policies, by Newton's method, and the bounds that prove them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gametheory._runtime import progress
from gametheory.markov.bellman import Sweep, chain_of, successors_first, sweep
from gametheory.markov.chains import Totals
from gametheory.markov.choices import Choices
from gametheory.markov.game import Ints, MarkovGame, Mask, owners_of
from gametheory.markov.responses import ROUNDING, Guarantee, guarantee
from gametheory.matrix.types import Floats

TOLERANCE = 1e-8  # bounds this close, relative to the payoffs, have closed
_AIM = 1e-10
_PLAIN_SWEEPS, _SHORT_STRIDE = 3, 0.3
_PATIENCE = 12  # Newton steps that may fail to halve the error before the safeguard steps in
_SAFEGUARDS, _SAFEGUARDS_ON_THE_WAY = 1000, 4
_IMPATIENCES = 1e-2, 1e-4, 1e-6, 1e-9, 1e-12, 1e-14  # each is 1 less a discount that stands in for none


class Equilibrium(NamedTuple):
    """Each player's policy with what it guarantees. They were found in the matrices of `estimates` at `discount`."""

    first: Guarantee
    second: Guarantee
    estimates: Floats
    discount: float
    size: float

    def policy(self, player: int) -> Floats:
        return (self.first if player == 1 else self.second).policy

    def closed(self, tolerance: float = TOLERANCE) -> Mask:
        return self.second.bounds <= self.first.bounds + tolerance * self.size


def find_equilibrium(game: MarkovGame, discount: float) -> Equilibrium:
    with progress.progress_bar(desc="Solving", unit=" steps") as bar:
        values: Floats = np.zeros(len(game))
        turns = math.inf
        if (going_on := discount * game.most_going_on) < 1:
            turns = 1 / (1 - going_on)
        else:
            if _never_returns(game, order := successors_first(game)):
                turns = len(game)
            elif _need_not_end(game):
                return _by_vanishing_discount(game, bar.update)
            values = sweep(game, 1.0, values, order).values
        values, found, *_ = _converge(game, discount, values, _SAFEGUARDS, bar.update)
        return _proved(game, discount, values, found, turns)


def _never_returns(game: MarkovGame, order: Ints) -> bool:
    """Whether every state leads only to those before it in `order`."""
    places, rows = np.argsort(order).astype(np.int32), game.transitions
    return bool((places[rows.indices] < np.repeat(places, np.diff(rows.indptr[game.starts]))).all())


def _need_not_end(game: MarkovGame) -> bool:
    cells = Choices(owners_of(game.starts), game.rewards, game.transitions, game.ends)
    return bool(cells.loops(~game.ends)[0].any())


class _Step(NamedTuple):
    """Shapley's operator changed none of `values` by more than `error`, or `relative_error` of the size."""

    values: Floats
    found: Sweep
    error: float
    relative_error: float


def _converge(game: MarkovGame, discount: float, values: Floats, safeguards: int, tick: Callable[[], object]) -> _Step:
    """The step with the least error. Whenever Newton's steps stall, they restart from a `floor` that only rises."""
    totals, floor = Totals(), np.full(len(game), -np.inf)
    aim = max(_AIM / 4 * (1 - discount * game.most_going_on), ROUNDING)
    least, best = math.inf, None
    for _ in range(safeguards):
        misses, to_beat = 0, math.inf
        for step in _newton_steps(game, discount, values, totals, aim):
            tick()
            if best is None or step.relative_error < least:
                least, best = step.relative_error, step
            misses, to_beat = (0, step.error / 2) if step.error < to_beat else (misses + 1, to_beat)
            if least <= (100 * ROUNDING if misses > 1 else aim):
                return best
            if misses >= _PATIENCE:
                break
        assert best is not None
        values = _raised(game, discount, floor, best.values, best.found)
        if not (np.isfinite(values).all() and (values > floor + ROUNDING * best.found.size).any()):
            break
        floor = values
    assert best is not None
    return best


def _newton_steps(game: MarkovGame, discount: float, values: Floats, totals: Totals, aim: float) -> Iterator[_Step]:
    """Each takes the values of the two strategies played against each other (Pollatschek and Avi-Itzhak).

    Such steps can cycle (van der Wal 1978). So a poor one is followed by a few plain sweeps, and a bad one by a
    shorter stride.
    """
    previous, stride, found = math.inf, 1.0, None
    while np.isfinite(values).all():
        found = sweep(game, discount, values, last=found)
        error = float(np.abs(found.values - values).max())
        yield (step := _Step(values, found, error, error / (found.size or 1)))
        for _ in range(_PLAIN_SWEEPS if error > previous / 2 else 0):
            values, found = found.values, sweep(game, discount, found.values, last=found)
        stride, previous = _SHORT_STRIDE if error > previous else min(1.0, 2 * stride), error
        change, left = found.values - values, max(step.relative_error, aim)
        ahead = totals(chain_of(game, found), discount, change, accuracy=min(max(left, aim / left / 10), 0.01))
        values = values + change + stride * (ahead - change)


def _raised(game: MarkovGame, discount: float, floor: Floats, values: Floats, found: Sweep) -> Floats:
    """A step of Hoffman and Karp's: what player 1 guarantees by playing for `floor`. Such steps always converge."""
    floor = np.maximum(floor, guarantee(game, discount, 1, found.row, values, found.size).values)
    if not np.isfinite(floor).all():
        return floor
    found = sweep(game, discount, floor, successors_first(game))
    return np.maximum(floor, guarantee(game, discount, 1, found.row, found.values, found.size).values)


def _proved(game: MarkovGame, discount: float, values: Floats, found: Sweep, turns: float) -> Equilibrium:
    """`turns` is the most that play can last on average, with each turn weighed by its discount."""
    if turns < math.inf:
        # The sweep holds each best response's gain in one turn, and at most it gains as much in every later turn.
        gains = np.array([(values - found.lower).max(), (found.upper - values).max()])
        below, above = (np.maximum(gains, 0) + ROUNDING * found.size) * turns
        first, second = Guarantee(found.row, values, values - below), Guarantee(found.col, values, values + above)
        if (quick := Equilibrium(first, second, found.values, discount, found.size)).closed(10 * _AIM).all():
            return quick
    first = guarantee(game, discount, 1, found.row, values, found.size)
    second = guarantee(game, discount, 2, found.col, values, found.size)
    return Equilibrium(first, second, values, discount, found.size)


def _by_vanishing_discount(game: MarkovGame, tick: Callable[[], object]) -> Equilibrium:
    """Where play need not end, a move can keep the value and yet never collect it. A slight discount makes it hurry.

    The policies are proved in the game as it is, with no discount, and each player keeps its best.
    """
    values: Floats = np.zeros(len(game))
    kept: dict[int, Guarantee] = {}
    put_off: dict[int, list[tuple[Floats, Floats, float]]] = {1: [], 2: []}
    for impatience in _IMPATIENCES:
        values = sweep(game, 1 - impatience, values, successors_first(game)).values
        values, found, *_ = _converge(game, 1 - impatience, values, _SAFEGUARDS_ON_THE_WAY, tick)
        for player, policy in (1, found.row), (2, found.col):
            # A risk that is too small to matter under the discount is sure to be punished by one who can wait.
            cautious = _without_rare_moves(game, player, policy, impatience**0.4 / 10)
            if cautious is not policy:  # so the policy with the risk is proved only as a last resort
                put_off[player].insert(0, (policy, values, found.size))
            last_resorts = put_off[player] if impatience == _IMPATIENCES[-1] else []
            for tried, guess, scale in [(cautious, values, found.size), *last_resorts]:
                if player in kept and (np.abs(kept[player].bounds - values) <= _AIM / 2 * found.size).all():
                    break
                proved = guarantee(game, 1.0, player, tried, guess, scale)
                if player not in kept or _is_better(player, proved, kept[player], found.size):
                    kept[player] = proved
        is_finite = np.isfinite(kept[1].values) & np.isfinite(kept[2].values)
        size = max(np.abs(values[is_finite]).max(initial=0), found.stakes.max())
        equilibrium = Equilibrium(kept[1], kept[2], values, 1 - impatience, size)
        if equilibrium.closed(_AIM).all():
            break
    return equilibrium


def _without_rare_moves(game: MarkovGame, player: int, policy: Floats, least: float) -> Floats:
    starts = game.move_starts[player - 1]
    states = owners_of(starts)
    is_rare = (policy > 0) & (policy < least * np.maximum.reduceat(policy, starts[:-1])[states])
    if not is_rare.any():
        return policy
    common = np.where(is_rare, 0.0, policy)
    return common / np.add.reduceat(common, starts[:-1])[states]


def _is_better(player: int, new: Guarantee, old: Guarantee, size: float) -> bool:
    differs = new.bounds != old.bounds
    gains = (new.bounds[differs] - old.bounds[differs]) * (1 if player == 1 else -1)
    return bool(gains.clip(-size, size).sum() > 0)
