"""Candidate moves: score the steps one by one, then combine the best of them."""

from typing import NamedTuple

import numpy as np

from gametheory._runtime.extensions import scramble
from gametheory._runtime.kernel import nonallocating_kernel
from gametheory.planetwars.evaluation.forecast import Forecast
from gametheory.planetwars.evaluation.plans import BEGIN, COUNT, DELAY, END, FROM, TO, Plans
from gametheory.planetwars.evaluation.settings import MAX_HORIZON, NO_PLANS
from gametheory.planetwars.evaluation.steps import AIM_KIND, AIM_SOURCE, KINDS, extend, list_aims
from gametheory.planetwars.rules.arrays import Bools, Floats, Ints
from gametheory.planetwars.rules.position import Position


class ScoredMoves(NamedTuple):
    """`Extensions` by one more step, with their scores for their own player."""

    plans: Plans
    scores: Floats
    parents: Ints
    aims: Ints


class Ranking(NamedTuple):
    """All the moves that a player has tried, best first by their one-ply `scores`."""

    plans: Plans
    scores: Floats
    novel: Bools  # no better move has the same orders for this turn
    fronts: Ints  # a hash of the hostile planets that it sends ships to this turn
    waiting: int  # the place of the move with no new orders


class _Beam(NamedTuple):
    """The best moves of a batch that beat their parents, and the aims that helped. Both are best first."""

    spans: Ints
    scores: Floats
    useful_aims: Ints


def aims_of(forecast: Forecast, player: int) -> Ints:
    settings, order = forecast.settings, _planets_in_order(forecast.state, player)
    friends, others = settings.redistribution, settings.all_in
    return list_aims(forecast.board, forecast.baseline, player, order, settings.sniping, friends, others)


def one_ply_scores(forecast: Forecast, player: int, plans: Plans) -> Floats:
    """What each of `player`'s moves is worth to it, by its own cautious view, if the opponent waits."""
    waits = forecast.standing[3 - player]
    return forecast.payoffs(plans, waits, 1)[:, 0] if player == 1 else -forecast.payoffs(waits, plans, 2)[0]


def generate(forecast: Forecast, player: int, count: int) -> Plans:
    """Up to `count` moves, with no regard to the opponent's. The best by one ply is first, and waiting is there."""
    pool = combined(forecast, player)
    if count == 1:
        best = max(pool.batches, key=lambda batch: batch.scores.max(initial=-np.inf))
        plans = best.plans.pick(best.scores.argmax(0, keepdims=True))
        return plans.this_turn() if forecast.settings.plans == NO_PLANS else plans
    widen(pool, 2 * count)
    ranking = pool.ranking()
    return ranking.plans.pick(_varied(ranking, count))


class MovePool:
    """Every distinct move tried so far. The first is waiting."""

    def __init__(self, forecast: Forecast, player: int) -> None:
        self.forecast, self.player, self.aims = forecast, player, aims_of(forecast, player)
        self.waiting = forecast.standing[player]
        self.seen = {_fingerprints(self.waiting, MAX_HORIZON).item()}
        self.batches: list[ScoredMoves] = []

    def grow(self, parents: Plans, aims: Ints) -> ScoredMoves:
        made = extend(self.forecast.board, self.forecast.baseline, self.player, parents, aims)
        new = self._unseen(made.plans)
        plans, made_from, made_for = made.plans.pick(new), made.parents[new], made.aims[new]
        if not self.batches:  # the first batch begins with waiting
            plans = Plans.joined([self.waiting, plans])
            made_from, made_for = np.concatenate([[0], made_from]), np.concatenate([[0], made_for])
        self.batches.append(ScoredMoves(plans, one_ply_scores(self.forecast, self.player, plans), made_from, made_for))
        return self.batches[-1]

    def _unseen(self, plans: Plans) -> Ints:
        """The places of the moves that have not been seen, which from now on have."""
        places = []
        for k, fingerprint in enumerate(_fingerprints(plans, MAX_HORIZON).tolist()):
            if fingerprint not in self.seen:
                self.seen.add(fingerprint)
                places.append(k)
        return np.array(places, np.int64)

    def scores(self) -> Floats:
        return np.concatenate([batch.scores for batch in self.batches])

    def ranking(self) -> Ranking:
        scores, hostile = self.scores(), self.forecast.baseline.owner[:, -1] != self.player
        ranked = _ranked(scores)
        plans = Plans.joined([batch.plans for batch in self.batches]).pick(ranked)
        prints = _fingerprints(plans, 0)
        novel, waiting = first_of_each(prints), int(ranked.argmin())
        if self.forecast.settings.plans == NO_PLANS:  # this turn's orders rank as the best plan that they begin
            waiting = int((prints[novel] == prints[waiting]).argmax())
            plans, ranked, novel = plans.pick(novel).this_turn(), ranked[novel], novel[novel]
        return Ranking(plans, scores[ranked], novel, _fronts(plans, hostile), waiting)


def combined(forecast: Forecast, player: int) -> MovePool:
    """Try each step alone, then add steps to the best few moves for as long as that improves them."""
    pool, settings = MovePool(forecast, player), forecast.settings
    batch = pool.grow(pool.waiting, pool.aims)
    beam = _narrow(batch, batch.scores[:1], pool.aims, settings.beam)
    for _ in range(settings.most_steps - 1):
        if len(beam.useful_aims) < 2:
            break
        batch = pool.grow(Plans(batch.plans.orders, beam.spans), beam.useful_aims)
        beam = _narrow(batch, beam.scores, beam.useful_aims, settings.beam)
    return pool


def _narrow(batch: ScoredMoves, parents_scores: Floats, aims: Ints, width: int) -> _Beam:
    better = (batch.scores > parents_scores[batch.parents]).nonzero()[0]
    better = better[_ranked(batch.scores[better])]
    helpful = aims[batch.aims[better]]
    # A planet's surplus can go only one way, so its best redistribution stands for the rest.
    useful = helpful[first_of_each(helpful[:, AIM_SOURCE] * len(KINDS) + helpful[:, AIM_KIND])]
    return _Beam(batch.plans.spans[better[:width]], batch.scores[better[:width]], useful)


def widen(pool: MovePool, least: int) -> None:
    """If there are fewer than `least` moves, combine steps whether or not that helps."""
    batch = pool.batches[0]
    aims = pool.aims[batch.aims[1:]]
    for _ in range(pool.forecast.settings.most_steps - 1):
        missing = least - len(pool.seen)
        if missing <= 0 or not batch.plans.size or not len(aims):
            break
        batch = pool.grow(batch.plans.pick(_ranked(batch.scores)[: 3 + 2 * missing // len(aims)]), aims)


def _varied(ranking: Ranking, count: int) -> Ints:
    """The best moves, with variety: two of every three attack a different set of planets this turn.

    Moves that differ from a better one only in their future orders come last.
    """
    novel, new_front = ranking.novel, first_of_each(ranking.fronts)
    queue = np.where(new_front, new_front.cumsum(), 2 * (novel & ~new_front).cumsum() + 0.5)
    chosen = np.where(novel, queue, np.inf).argsort(kind="stable")[:count]
    if ranking.waiting not in chosen:
        chosen[-1] = ranking.waiting
    return chosen


def _ranked(scores: Floats) -> Ints:
    return (-scores).argsort(kind="stable")


def first_of_each(keys: Ints) -> Bools:
    first = np.empty(len(keys), bool)
    _mark_firsts(keys, keys.argsort(kind="stable"), first)
    return first


@nonallocating_kernel
def _mark_firsts(keys: Ints, order: Ints, first: Bools) -> None:
    for k in range(len(order)):
        first[order[k]] = k == 0 or keys[order[k]] != keys[order[k - 1]]


def _planets_in_order(state: Position, player: int) -> Ints:
    """The planets from near to far. Ties between moves follow this order, so mirror images choose alike."""
    return np.round(state.layout.lengths[state.owner == player].sum(axis=0), 6).argsort(kind="stable")


def _fingerprints(plans: Plans, latest: int) -> Ints:
    """A hash of each move's orders up to turn `latest`, however they are arranged or split."""
    prints = np.empty(plans.size, np.int64)
    _hash_orders(plans, latest, prints)
    return prints


@nonallocating_kernel
def _hash_orders(plans: Plans, latest: int, prints: Ints) -> None:
    for k in range(len(prints)):
        prints[k] = 0
        for i in range(plans.spans[k, BEGIN], plans.spans[k, END]):
            if plans.orders[i, DELAY] <= latest:
                route = (plans.orders[i, DELAY] << 40) + (plans.orders[i, FROM] << 20) + plans.orders[i, TO]
                prints[k] += (scramble(route) | 1) * plans.orders[i, COUNT]


def _fronts(plans: Plans, hostile: Bools) -> Ints:
    """A hash of the set of hostile planets that each move sends ships to this turn."""
    prints = np.empty(plans.size, np.int64)
    _hash_targets(plans, hostile, prints)
    return prints


@nonallocating_kernel
def _hash_targets(plans: Plans, hostile: Bools, prints: Ints) -> None:
    for k in range(len(prints)):
        prints[k], last = 0, -1
        for i in range(plans.spans[k, BEGIN], plans.spans[k, END]):
            target = plans.orders[i, TO]
            if plans.orders[i, DELAY] == 0 and hostile[target] and target != last:  # a step's orders are together
                prints[k] += scramble(target + 1)
                last = target
