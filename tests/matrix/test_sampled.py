"""Sampled games: the interval covers, the samples go where they matter, and no work is lost."""

import random
import time

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from benchmarks import noisy_games
from benchmarks.noisy_games import COVERAGE, normal
from gametheory.matrix.sampled import sampler

PENNIES = np.array([[1.0, -1.0], [-1.0, 1.0]])
SADDLE = np.array([[3.0, 1.0], [4.0, 2.0]])


def holds(interval, number):
    return interval[0] <= number <= interval[1]


def width(estimate):
    return estimate.interval[1] - estimate.interval[0]


@pytest.mark.parametrize("name", COVERAGE)
def test_the_intervals_cover_and_the_verdict_is_never_wrong(name):
    kind, covered = COVERAGE[name], []
    for seed in range(60):
        game = gt.MatrixGame(kind.means(np.random.default_rng(seed)))
        e = gt.estimate(kind.simulator(game.payoffs), game.shape, kind.samples, seed=seed + 1000)
        truths = gt.solve(game).value, game.maximin, game.minimax
        covered.append([*map(holds, (e.interval, e.maximin_interval, e.minimax_interval), truths)])
        assert e.saddle_point != ("no" if game.saddle_points() else "yes")
        assert holds(e.interval, e.value)
        assert e.samples == e.counts.sum() == kind.samples
    assert np.mean(covered, axis=0).min() >= 0.95


@pytest.mark.parametrize("simulator", [normal(1), noisy_games.common_normal(0)], ids=["independent", "common"])
def test_the_interval_covers_at_a_tolerance_and_after_going_on(simulator):
    covered = []
    for seed in range(60):
        e = gt.estimate(simulator(np.zeros((3, 3))), (3, 3), tolerance=0.8, seed=seed)
        assert 0.4 < width(e) <= 0.8
        first = holds(e.interval, 0)
        assert width(e.refine(tolerance=0.4)) <= 0.4
        covered.append([first, holds(e.interval, 0)])
    assert np.mean(covered, axis=0).min() >= 0.95


@pytest.mark.parametrize("shared", [0, 1])
def test_recorded_samples_cover_whether_or_not_cells_share_their_noise(shared):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(100):
        samples = shared * rng.normal(size=100) + 0.3 * rng.normal(size=(10, 10, 100))
        samples[rng.random(samples.shape) < 0.1] = np.nan
        covered.append(holds(gt.estimate(samples).interval, 0))
    assert np.mean(covered) >= 0.95


def test_limits_allow_for_a_jackpot_that_was_never_seen():
    def lottery(i, j, rng):
        return rng.uniform(0, 0.01, len(i)) + 0.99 * (rng.random(len(i)) < 0.02)

    intervals = [gt.estimate(lottery, (1, 1), 30, seed=seed, limits=(0, 1)).interval for seed in range(60)]
    assert np.mean([holds(interval, 0.005 + 0.99 * 0.02) for interval in intervals]) >= 0.95
    assert all(0 <= low < high <= 1 for low, high in intervals)


def test_the_interval_is_narrow_and_shrinks():
    e = gt.estimate(normal(1)(PENNIES), (2, 2), 10_000, seed=0)
    before = width(e)
    # An oracle that knew both strategies would have a width of 3.92 / 100.
    assert before < 3 * 0.0392
    assert width(e.refine(150_000)) < before / 3


def test_the_interval_closes_if_nothing_is_drawn():
    def simulate(i, j, rng):
        return SADDLE[i, j]

    e = gt.estimate(simulate, (2, 2), 10_000)
    assert e.interval == e.maximin_interval == e.minimax_interval == (2, 2)
    assert gt.estimate(simulate, (2, 2), tolerance=1e-12).interval == (2, 2)
    assert width(gt.estimate(simulate, (2, 2), 40)) > 0


@pytest.mark.parametrize(
    "luck",
    [lambda rng: rng.random(), lambda rng: random.random(), lambda rng: np.random.random()],  # noqa: NPY002
    ids=["rng", "random", "numpy"],
)
def test_repeats_that_agree_prove_nothing_once_a_generator_is_used(luck):
    e = gt.estimate(lambda i, j, rng: SADDLE[i, j] + 1e15 * (luck(rng) < 1e-15), (2, 2))
    assert e.interval == (-np.inf, np.inf)
    assert "limits=" in repr(e)


def test_limits_count_even_if_no_draw_is_seen():
    own = np.random.default_rng(0)

    def lottery(i, j, rng):
        return 1e6 * (own.random(len(i)) < 1e-6)

    assert holds(gt.estimate(lottery, (2, 2), limits=(0, 1e6)).interval, 1)


def test_a_rare_shock_to_all_cells_counts_as_one_draw():
    def shocks(i, j, rng):
        return rng.uniform(0.9, 1, len(i)) * (rng.random(len(i))[noisy_games.occurrences(i, j)] > 0.02)

    options = {"limits": (0, 1), "adaptive": False}
    intervals = [gt.estimate(shocks, (40, 40), 64_000, seed=seed, **options).interval for seed in range(8)]
    assert all(holds(interval, 0.95 * 0.98) for interval in intervals)


def test_samples_that_show_no_scale_give_no_bounds():
    assert gt.estimate(normal(1)(PENNIES), (2, 2), 4).interval == (-np.inf, np.inf)
    assert gt.estimate(np.zeros((2, 2, 10))).interval == (-np.inf, np.inf)
    assert gt.estimate(np.zeros((2, 2, 10)), limits=(0, 1)).interval[1] < 0.5


def test_the_three_verdicts():
    verdicts = [gt.estimate(normal(1)(means), (2, 2), seed=0).saddle_point for means in (SADDLE, PENNIES, 0 * SADDLE)]
    assert verdicts == ["yes", "no", "cannot tell"]


@pytest.mark.parametrize(
    ("means", "samples", "times"), [(noisy_games.core, 60_000, 20), (noisy_games.uniform(16), 20_000, 1)]
)
def test_adaptive_spending_beats_even_spending(means, samples, times):
    adaptive, even = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        game = gt.MatrixGame(means(rng))
        e = gt.estimate(normal(1)(game.payoffs), game.shape, samples, seed=seed + 1000)
        s = gt.solve(rng.normal(game.payoffs, np.sqrt(game.payoffs.size / (times * samples))))
        adaptive.append(game.exploitability(e.row, e.col))
        even.append(game.exploitability(s.row, s.col))
    assert np.mean(adaptive) < np.mean(even)


def test_a_game_too_large_for_many_copies_is_still_steered_and_covered(monkeypatch):
    monkeypatch.setattr(sampler, "_WORK_ON_COPIES", 30 * 16**2)  # about two copies
    test_adaptive_spending_beats_even_spending(noisy_games.uniform(16), 20_000, 1)
    test_the_intervals_cover_and_the_verdict_is_never_wrong("few moves matter, 16 x 16")


def test_the_statistics_are_those_of_the_samples_that_were_drawn():
    calls = []

    def simulate(i, j, rng):
        calls.append((i, j, 1e9 + rng.normal(i * j)))
        return calls[-1][2]

    e = gt.estimate(simulate, samples=20_000, rows="abc", cols=["x", "y"], seed=0)
    i, j, payoffs = map(np.concatenate, zip(*calls, strict=True))
    assert len(payoffs) == 20_000
    assert len(calls) < 100
    for cell in np.ndindex(3, 2):
        own = payoffs[(i == cell[0]) & (j == cell[1])] - 1e9
        assert e.counts[cell] == len(own)
        assert e.matrix.payoffs[cell] - 1e9 == pytest.approx(own.mean(), abs=1e-6)
        assert e.standard_errors[cell] == pytest.approx(own.std(ddof=1) / np.sqrt(len(own)))
    assert (e.matrix.rows, e.matrix.cols) == (("a", "b", "c"), ("x", "y"))
    assert "from 20,000 samples" in repr(e)


@pytest.mark.parametrize("samples", [35, 36, 69, 70, 71, 1001])
def test_every_budget_is_spent_exactly_in_bounded_batches(samples):
    sizes = []

    def simulate(i, j, rng):
        sizes.append(len(i))
        return rng.random(len(i))

    assert gt.estimate(simulate, (5, 7), samples, batch=20).counts.min() >= 1
    assert sum(sizes) == samples
    assert max(sizes) <= 20
    assert np.ptp(gt.estimate(simulate, (5, 7), samples, adaptive=False).counts) <= 2


def test_a_clock_stops_it(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def slow(i, j, rng):
        now[0] += len(i) / 1000
        return rng.random(len(i))

    assert 2900 <= gt.estimate(slow, (4, 4), seconds=3).samples <= 3000
    assert gt.estimate(slow, (4, 4), seconds=1e-6).samples == 16


@pytest.mark.parametrize("calls", [0, 2, 30])
@pytest.mark.parametrize(("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (KeyError, gt.GameError)])
def test_an_interruption_loses_nothing(calls, fault, seen):
    sizes, faults = [], [fault]

    def simulate(i, j, rng):
        if len(sizes) == calls and faults:
            raise faults.pop()
        sizes.append(len(i))
        return rng.normal(i == j)

    with pytest.raises(seen) as caught:
        gt.estimate(simulate, (4, 4), 10_000, seed=0, batch=5)
    e = caught.value.estimate
    assert e.samples == sum(sizes)
    assert repr(e)
    assert e.refine(2000).samples == sum(sizes)
    assert holds(e.interval, 0.25)


def test_ragged_lists_nan_and_masks_agree():
    ragged = [[[1, 2, 3], [0]], [[-1, 0], [4, 2, 3]]]
    padded = np.array([[[1, 2, 3], [0, np.nan, np.nan]], [[-1, 0, np.nan], [4, 2, 3]]])
    masked = np.ma.masked_equal(np.nan_to_num(padded, nan=99), 99)
    for table in ragged, padded, masked:
        e = gt.estimate(table)
        assert e.matrix.payoffs.tolist() == [[2, 0], [-0.5, 3]]
        assert e.counts.tolist() == [[3, 1], [2, 3]]
        assert e.interval == gt.estimate(ragged).interval
    with pytest.raises(gt.GameError, match="no simulator"):
        e.refine(10)


def test_a_log_of_games_is_sorted_into_cells():
    log = pd.DataFrame([("a", "x", 1), ("b", "x", 5), ("a", "x", 2), ("a", "y", 0), ("b", "y", 3), ("a", "y", 1)])
    e = gt.estimate(log.set_axis(["first", "second", "payoff"], axis=1))
    assert (e.matrix.rows, e.matrix.cols) == (("a", "b"), ("x", "y"))
    assert e.matrix.payoffs.tolist() == [[1.5, 0.5], [5, 3]]
    assert e.counts.tolist() == [[2, 2], [1, 1]]


def broken(i, j, rng):
    return np.where((i == 1) & (j == 2), np.nan, 0)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (broken, {"shape": (3, 3)}, r"broken returned nan for cell \(1, 2\)"),
        (broken, {"rows": "ab", "cols": "xyz"}, "b against z"),
        (broken, {"shape": (3, 3), "samples": 8}, "at least 9 samples"),
        (broken, {"shape": (1, 1), "limits": (1, 2)}, "outside the limits"),
        (broken, {"shape": (1, 1), "limits": (2, 1)}, "limits must be"),
        (broken, {"shape": (1, 1), "tolerance": 0}, "tolerance must be"),
        (broken, {"shape": (10**5, 10**5)}, "limited to"),
        (broken, {"shape": (2, 2), "rows": "abc"}, "3 labels"),
        (broken, {}, "shape must be"),
        (lambda i, j, rng: 1.0, {"shape": (2, 2)}, r"one payoff for each pair.*shape \(\)"),
        (lambda i, j, rng: ["1"] * len(i), {"shape": (2, 2)}, "not an array of real numbers"),
        (lambda i, j: i, {"shape": (2, 2)}, "TypeError"),
        (PENNIES, {}, "could be a sample or an exact payoff"),
        (np.ones((2, 2, 2, 2)), {}, "has shape"),
        (np.ones((5, 2, 2)), {"shape": (2, 2)}, "the samples are of a game of shape"),
        (np.ones((2, 2, 2)), {"samples": 100}, "all used"),
        (np.ones((2, 2, 2)), {"workers": 2}, "for a simulator"),
        (np.ones((2, 2, 2)), {"adaptive": False}, "for a simulator"),
        (broken, {"shape": (1, 1), "workers": 2, "scheduler": "unused"}, "not both"),
        (broken, {"shape": (1, 1), "constant": 1}, "for a log"),
        ([[[1], []]], {}, r"cell \(0, 1\) has no samples"),
        ([[[1], [np.inf]]], {}, "not a finite number"),
        ([[[1], [2]], [[3]]], {}, "row 1 has 1 cells"),
        ("samples.csv", {}, "of type str"),
    ],
)
def test_bad_input_is_named(source, options, message):
    with pytest.raises(gt.GameError, match=message):
        gt.estimate(source, **options)


def test_workers_give_the_same_result_and_refuse_a_generator_of_the_simulators_own():
    from distributed import LocalCluster

    own, simulate = np.random.default_rng(0), normal(1)(PENNIES)

    def same_seed_each_call(i, j, rng):
        return np.random.default_rng(0).random(len(i))

    here = gt.estimate(simulate, (2, 2), 5000, seed=3)
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        for where in {"workers": 2}, {"scheduler": cluster.scheduler_address}:
            there = gt.estimate(simulate, (2, 2), 5000, seed=3, **where)
            assert (there.matrix, there.interval) == (here.matrix, here.interval)
        for faulty, message in [
            (lambda i, j, rng: own.random(len(i)), "do not come from its argument"),
            (lambda i, j, rng: own.random(len(i)) + rng.random(len(i)), "do not come from its argument"),
            (same_seed_each_call, "do not come from its argument"),
            (broken, r"nan for cell \(1, 2\)"),
        ]:
            with pytest.raises(gt.GameError, match=message) as caught:
                gt.estimate(faulty, (3, 3), 1000, scheduler=cluster.scheduler_address)
            assert caught.value.estimate.samples == 0


def test_a_tolerance_that_is_out_of_reach_is_refused_with_the_samples_kept():
    def pennies(i, j, rng):
        return rng.normal(i == j)

    with pytest.raises(gt.LimitError, match="samples= or seconds=") as refusal:
        gt.estimate(pennies, (2, 2), tolerance=1e-9, seed=0)
    assert refusal.value.estimate.refine(1000, tolerance=1e-9).samples > 1000
    assert np.ptp(gt.estimate(pennies, (2, 2), tolerance=0.1, seed=0).interval) <= 0.1
    assert gt.estimate(lambda i, j, rng: i == j, (2, 2), tolerance=1e-12).interval == (0.5, 0.5)
    with pytest.raises(gt.LimitError, match="inf wide"):
        gt.estimate(normal(0)(SADDLE), (2, 2), tolerance=0.1)
