"""The parts that the post-mortem's verdicts rest on."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import experiments
import gametheory as gt
from experiments import saddle_points
from experiments.lab import claims, planets
from experiments.random_playouts.playout import random_result


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.1, 9, "confirmed"),
        (-9, -0.1, "contradicted"),
        (-2, 4.2, "smaller than 5 points"),
        (-6, 0, "smaller than 7 points"),
    ],
)
def test_a_verdict_follows_from_the_interval(low, high, expected):
    assert claims.verdict(low, high) == expected


def test_a_sized_sample_confirms_its_effect_four_times_in_five_and_no_effect_one_time_in_forty():
    random, maps = np.random.default_rng(0), claims.maps_for(10, 49)

    def confirmed(chance):
        wins = random.random((400, maps)) < chance
        return np.mean([claims.estimate("lead", each - 0.5)["lead_low"] > 0 for each in wins])

    assert confirmed(0.6) == pytest.approx(0.8, abs=0.06)
    assert confirmed(0.5) == pytest.approx(0.025, abs=0.02)


def test_a_clean_sweep_has_the_exact_binomial_interval():
    exact = stats.binomtest(0, 26).proportion_ci()
    assert claims.estimate("score", [0] * 26, least=0)["score_high"] == pytest.approx(exact.high)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_playout_follows_the_rules(seed):
    state = planets.short_game(120, seed)
    luck = np.random.default_rng(seed).random((120, 2, 2))
    found = set()
    for turn, draws in enumerate(luck):
        found.add(random_result(state, luck[turn:]))
        orders = []
        for player, (source, target) in enumerate(draws, 1):
            own = np.flatnonzero(state.owner == player)
            sources = [own[int(source * len(own))]] if len(own) else []
            orders.append([(each, int(target * len(state.owner)), state.ships[each] // 2) for each in sources])
        state = state.step(*orders)
    assert found == {[0, 1, -1][state.winner]}


def test_one_ply_plays_the_first_of_two_plies_candidates():
    replay = gt.play_game(planets.ONE_PLY, "expander", planets.short_game(40, 3))
    for state, (orders, _) in zip(replay, replay.moves, strict=False):
        assert state.step(orders, []) == state.step(gt.compare(state).matrix.rows[0], [])


def test_twin_starts_are_fair_and_differ_by_two_planets_midway():
    for seed in range(10):
        twins = saddle_points.twin_starts(seed)
        trips = [start.layout.lengths[1:3] for start in twins]
        with_them, without = (np.isclose(*each).sum() for each in trips)
        assert with_them == without + 2
        assert len(twins[0].planets) == len(twins[1].planets)
        assert all(np.allclose(*np.sort(each)) for each in trips)


@pytest.mark.parametrize(
    "name", ["two_to_one", "machinery", "self_play", "outsiders", "saddle_points", "blind_spots", "random_playouts"]
)
def test_the_manual_gives_the_published_figures_and_verdicts(name):
    manual, result = (Path(__file__).parents[1] / "docs/experiments.md").read_text("utf-8"), experiments.load(name)
    table = result.table
    assert table["verdict"].tolist() == list(map(claims.verdict, table["effect_low"], table["effect_high"]))
    for claim, maps, effect, verdict in result.readable().to_numpy():
        assert f"| {claim} | `{name}` | {maps} | {effect} | {verdict} |" in manual
