"""Every argument and setting that Planet Wars accepts either takes effect or is refused."""

import dataclasses
import functools

import pytest

from gametheory import GameError
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import PlayoutSettings

DUEL = pw.parse("P 0 0 1 40 5\nP 12 0 2 40 5\nP 3 0 0 10 4")
LOPSIDED = pw.parse("P 0 0 1 50 5\nP 25 0 2 90 5\nP 27 0 0 40 1")  # only player 2 has a safe neutral
SETTINGS = {
    "horizon": 80,
    "break_evens": 0,
    "horizon_players": (1,),
    "earliest_departure": (5, 0),
    "earliest_arrival": 12,
    "sniping": False,
    "wary": 1,
    "flight_cost": 0.01,
    "positional_weight": 10**6,
    "positional_departure": 12,
    "ranking_departure": (0, 6),
    "wary_ranking": False,
    "exact_ranking": True,
    "redistribution": 0,
    "all_in": 0,
    "beam": 1,
    "most_steps": 1,
    "plans": "none",
}
FOR_CANDIDATES = {"candidates": 4, "generated": 0, "prior": 0.5}
FOR_PLAYOUTS = {
    "turns": 3,
    "rounds": [(2, 2)],
    "variety": 0.1,
    "fitted": False,
    "static": 1,
    "prior": 0.5,
    "settled": 0,
    "replies": 4,
}
QUICK = {"rounds": [(1, 2)], "turns": 4}


@functools.cache
def positions():
    found = [pw.random_map(3)]
    for _ in range(30):
        found.append(found[-1].step(pw.candidates(found[-1], 1, 1)[0], pw.candidates(found[-1], 2, 3)[-1]))
    return [*found, LOPSIDED]


def matrix_of(state, settings):
    rows, cols = (pw.candidates(state, player, settings=settings) for player in (1, 2))
    return [move.orders for move in (*rows, *cols)], pw.payoff_matrix(state, rows, cols, settings).payoffs.tolist()


def test_no_setting_is_left_out_here():
    assert set(SETTINGS) == {field.name for field in dataclasses.fields(pw.Settings)}
    assert {*FOR_CANDIDATES, *FOR_PLAYOUTS, "pessimism"} == {
        field.name for field in dataclasses.fields(PlayoutSettings)
    }


@pytest.mark.parametrize("name", SETTINGS)
def test_each_setting_changes_some_matrix(name):
    changed = pw.Settings(**{name: SETTINGS[name]})
    assert any(matrix_of(state, changed) != matrix_of(state, pw.Settings()) for state in positions())


@pytest.mark.parametrize(("name", "value"), (FOR_CANDIDATES | FOR_PLAYOUTS).items())
def test_each_of_bests_settings_changes_its_scores(name, value):
    def means(state, **changes):
        return pw.decide(state, **QUICK | changes).means.tolist()

    assert any(means(state, **{name: value}) != means(state) for state in positions())


@pytest.mark.parametrize(
    ("part", "settings"), [({"moves": pw.proposals}, FOR_CANDIDATES), ({"evaluate": pw.playouts()}, FOR_PLAYOUTS)]
)
def test_a_setting_of_a_part_that_was_replaced_is_refused(part, settings):
    for name, value in settings.items():
        with pytest.raises(GameError, match=f"{name} would have no effect"):
            pw.decide(DUEL, **part, **{name: value})


@pytest.mark.parametrize(
    "call",
    [
        lambda settings: pw.horizon(DUEL, settings),
        lambda settings: pw.future(DUEL, settings=settings).ships.tolist(),
        lambda settings: pw.surplus(DUEL, 1, settings=settings).tolist(),
        lambda settings: pw.full_attack(DUEL, 2, settings=settings).score,
        lambda settings: pw.evaluate(DUEL, [(0, 2, 11)], settings=settings),
        lambda settings: [target.arrivals for target in pw.step_targets(DUEL, 1, settings)],
        lambda settings: pw.candidates(DUEL, 1, settings=settings)[0].orders,
    ],
)
def test_each_function_follows_its_settings(call):
    assert call(pw.Settings(horizon=2, break_evens=0)) != call(pw.Settings())
    with pytest.raises(GameError, match=r"pw\.Settings"):
        call({"horizon": 4})


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(GameError, match="threads"):
        pw.payoff_matrix(DUEL, [[]], [[]], threads=threads)
