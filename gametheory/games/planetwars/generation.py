"""Candidate moves: score the steps one by one, then combine the best of them."""

from typing import NamedTuple

import numpy as np

from gametheory.games.planetwars.attacks import Floats
from gametheory.games.planetwars.forecast import Forecast
from gametheory.games.planetwars.plans import COUNT, DELAY, FROM, TO, WAIT, Plans
from gametheory.games.planetwars.rules import Ints
from gametheory.games.planetwars.state import State
from gametheory.games.planetwars.steps import REDISTRIBUTE, extend, list_aims
from gametheory.jit.hashing import scramble
from gametheory.jit.kernel import kernel


class Batch(NamedTuple):
    """Moves of as many steps each, with their scores for their own player and (parent, aim) origins."""

    plans: Plans
    scores: Floats
    origins: Ints


def aims_of(forecast: Forecast, player: int) -> Ints:
    settings, order = forecast.settings, _planets_in_order(forecast.state, player)
    return list_aims(
        forecast.board, forecast.outlook, player, order, settings.sniping, settings.redistribution
    )


def one_ply_scores(forecast: Forecast, player: int, plans: Plans) -> Floats:
    """What each of `player`'s moves is worth to it, by its own cautious view, if the opponent waits."""
    own, other = forecast.settings.ranking_departure
    if player == 1:
        return forecast.payoffs(plans, WAIT, (own, other))[:, 0]
    return -forecast.payoffs(WAIT, plans, (other, own))[0]


def generate(forecast: Forecast, player: int, count: int) -> tuple[Plans, Floats]:
    """Up to `count` distinct moves, with their one-ply scores. The best is first, and waiting is among them."""
    pool = _Pool(forecast, player)
    aims = aims_of(forecast, player)
    steps = pool.grow(WAIT, aims)
    aims = aims[steps.origins[:, 1]]
    _combine(pool, steps, aims)
    _widen(pool, steps, aims, count)
    plans = Plans.joined([batch.plans for batch in pool.batches])
    scores = np.concatenate([batch.scores for batch in pool.batches])
    chosen = _choose(plans, scores, count)
    return plans.pick(chosen), scores[chosen]


class _Pool:
    """Every distinct move tried so far, starting with waiting."""

    def __init__(self, forecast: Forecast, player: int) -> None:
        self.forecast, self.player = forecast, player
        self.seen = {0}
        self.batches = [Batch(WAIT, one_ply_scores(forecast, player, WAIT), WAIT.spans)]

    def grow(self, parents: Plans, aims: Ints) -> Batch:
        orders, spans, origins = extend(
            self.forecast.board, self.forecast.outlook, self.player, parents, aims
        )
        fresh = []
        for k, fingerprint in enumerate(_fingerprints(Plans(orders, spans), self.forecast.horizon).tolist()):
            if fingerprint not in self.seen:
                self.seen.add(fingerprint)
                fresh.append(k)
        plans = Plans(orders, spans[fresh])
        self.batches.append(Batch(plans, one_ply_scores(self.forecast, self.player, plans), origins[fresh]))
        return self.batches[-1]


def _combine(pool: _Pool, steps: Batch, aims: Ints) -> None:
    """Add steps to the best few moves for as long as that improves them."""
    settings = pool.forecast.settings
    ranked = _ranked(steps.scores)
    ranked = ranked[steps.scores[ranked] > pool.batches[0].scores[0]]
    # A planet's surplus can go only one way, so its best redistribution stands for the rest.
    rivals = np.where(aims[ranked, 0] == REDISTRIBUTE, aims[ranked, 2], -1 - ranked)
    batch, useful = steps, aims[ranked[_first_of_each(rivals)]]
    for _ in range(settings.most_steps - 1):
        beam = ranked[: settings.beam]
        if not len(beam) or not len(useful):
            break
        to_beat = batch.scores[beam]
        batch = pool.grow(batch.plans.pick(beam), useful)
        ranked = _ranked(batch.scores)
        ranked = ranked[batch.scores[ranked] > to_beat[batch.origins[ranked, 0]]]
        helped = np.zeros(len(useful), bool)
        helped[batch.origins[ranked, 1]] = True
        useful = useful[helped]


def _widen(pool: _Pool, batch: Batch, aims: Ints, count: int) -> None:
    """If there are too few moves to choose `count` from, combine steps whether or not that helps."""
    for _ in range(pool.forecast.settings.most_steps - 1):
        missing = 2 * count - len(pool.seen)
        if missing <= 0 or not batch.plans.size:
            break
        batch = pool.grow(batch.plans.pick(_ranked(batch.scores)[: 2 + 2 * missing // len(aims)]), aims)


def _choose(plans: Plans, scores: Floats, count: int) -> Ints:
    """The best moves. Those that differ from a better one only in their future orders come last."""
    ranked = _ranked(scores)
    novel = _first_of_each(_fingerprints(plans.pick(ranked), 0))
    chosen = np.concatenate([ranked[novel], ranked[~novel]])[:count]
    if count > 1 and 0 not in chosen:
        chosen[-1] = 0
    return chosen


def _ranked(scores: Floats) -> Ints:
    return (-scores).argsort(kind="stable")


def _first_of_each(keys: Ints) -> np.ndarray:
    first = np.zeros(len(keys), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def _planets_in_order(state: State, player: int) -> Ints:
    """The planets from near to far. Ties between moves follow this order, so mirror images choose alike."""
    return np.round(state.chart.lengths[state.owner == player].sum(axis=0), 6).argsort(kind="stable")


@kernel
def _fingerprints(plans: Plans, latest: int) -> Ints:
    """A hash of each move's orders up to turn `latest`, however they are arranged or split."""
    prints = np.zeros(len(plans.spans), np.int64)
    for k in range(len(prints)):
        for i in range(plans.spans[k, 0], plans.spans[k, 1]):
            if plans.orders[i, DELAY] <= latest:
                route = (plans.orders[i, DELAY] << 40) + (plans.orders[i, FROM] << 20) + plans.orders[i, TO]
                prints[k] += (scramble(route) | 1) * plans.orders[i, COUNT]
    return prints
