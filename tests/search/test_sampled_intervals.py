"""The interval that `compare` gives for sampled cells, above all where an event is rare."""

import functools
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw
from tests.search.playout_tools import any_move, exact_cells, plainly


def test_the_interval_covers_the_value_and_the_budget_is_kept():
    position = games.oshi_zumo(5, 1)
    value = gt.solve(exact_cells(position)).value
    intervals = [gt.compare(position, evaluate=gt.playouts(3000, seed)).interval for seed in range(20)]
    assert sum(low <= value <= high for low, high in intervals) >= 18
    assert all(0 < high - low < 0.5 for low, high in intervals)
    assert gt.playouts(3000).estimate(position, position.moves(1), position.moves(2)).samples == 3000


class Raid(NamedTuple):
    """A match wins 1. Then chance adds `noise` either way, and a storm, which is rare, takes 0.5 on average."""

    size: int
    storm: float
    noise: float
    lead: float = 0.0
    stage: int = 0

    def moves(self, player):
        return range(0 if self.stage else self.size)

    def step(self, one, two):
        return Raid(self.size, self.storm, self.noise, float(one == two), 1)

    def chances(self):
        calm = (1 - self.storm) / 2
        changes = [(calm, self.noise), (calm, -self.noise), (self.storm, -0.5 / self.storm)]
        return [(chance, self.after(change)) for chance, change in changes if self.stage == 1]

    def after(self, change):
        return Raid(self.size, self.storm, self.noise, self.lead + change, 2)

    def score(self):
        return self.lead


@gt.compiled
class CompiledRaid(Raid):
    def step(self, one, two):
        return CompiledRaid(self.size, self.storm, self.noise, 1.0 * (one == two), 1)

    def after(self, change):
        return CompiledRaid(self.size, self.storm, self.noise, self.lead + change, 2)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize(
    ("size", "storm", "noise"), [(2, 1e-3, 0.1), (13, 0.005, 0.0), (13, 1e-3, 0.1), (40, 0.01, 0.1)]
)
def test_a_rare_event_does_not_hide_from_all_cells_at_once(size, storm, noise):
    raid = CompiledRaid(size, storm, noise, 0.0, 0)
    intervals = [gt.compare(raid, evaluate=gt.playouts(seed=seed)).interval for seed in range(20)]
    assert coverage(intervals, 1 / size - 0.5) >= 0.95
    assert np.isfinite(intervals).all()


class BoundedRaid(Raid):
    def bound(self):
        return 0.5 / self.storm + 2


def storms(raid, first, second, rng):
    return (
        (first == second)
        + rng.uniform(-0.1, 0.1, len(first))
        - 0.5 / raid.storm * (rng.random(len(first)) < raid.storm)
    )


@pytest.mark.parametrize("size", [2, 13])
@pytest.mark.parametrize("evaluator", [gt.playouts, functools.partial(gt.sampled, storms)], ids=["playouts", "sampled"])
@pytest.mark.parametrize(("game", "limits"), [(Raid, (-50_001, 2)), (BoundedRaid, None)], ids=["limits", "bound"])
def test_limits_allow_for_an_event_that_is_never_seen(size, evaluator, game, limits):
    raid = game(size, 1e-5, 0.1)
    intervals = [gt.compare(raid, evaluate=evaluator(2500, seed=seed, limits=limits)).interval for seed in range(3)]
    assert coverage(intervals, 1 / size - 0.5) == 1
    assert np.isfinite(intervals).all()


def test_chance_that_has_shown_nothing_gives_no_bounds():
    assert gt.compare(Raid(2, 1e-9, 0.0), evaluate=gt.playouts(6000)).interval == (-np.inf, np.inf)


def test_a_simulator_may_pass_the_games_bound_but_not_its_own_limits():
    def wild(position, first, second, rng):
        return rng.normal(5, 1, len(first))

    low, high = gt.compare(games.oshi_zumo(2), evaluate=gt.sampled(wild)).interval
    assert 4.5 < low < 5 < high < 5.5
    with pytest.raises(gt.GameError, match="outside the limits"):
        gt.compare(games.oshi_zumo(2), evaluate=gt.sampled(wild, limits=(-1, 1)))


@pytest.mark.parametrize("policy", [None, any_move])
@pytest.mark.parametrize("position", [games.goofspiel(2), plainly(games.goofspiel(2))])
def test_forced_moves_leave_the_cells_exact(position, policy):
    assert gt.compare(position, evaluate=gt.playouts(1000, policy=policy)).interval == (0, 0)


@pytest.mark.parametrize("evaluator", [gt.playouts, functools.partial(gt.sampled, storms), pw.playouts])
@pytest.mark.parametrize("option", [{"samples": 0}, {"seconds": -1}, {"tolerance": "1"}, {"seed": 0.5}, {"workers": 0}])
def test_bad_options_are_refused_at_once(evaluator, option):
    with pytest.raises(gt.GameError, match=next(iter(option))):
        evaluator(**option)
