import random
from dataclasses import replace

import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.candidates.generation import one_ply_scores
from gametheory.planetwars.evaluation.forecast import forecast
from gametheory.planetwars.evaluation.plans import Plans
from tests.planetwars import reference

FIXED = pw.Settings(horizon=12, break_evens=0)


def random_settings(draw):
    return pw.Settings(
        horizon=draw.randint(1, 14),
        break_evens=0,
        earliest_departure=(draw.randint(0, 3), draw.randint(0, 3)),
        earliest_arrival=draw.choice([0, 0, 5]),
        wary=draw.choice([0, 0.5, 1]),
        flight_cost=draw.choice([0, 1 / 64]),
        sniping=draw.random() < 0.8,
        positional_departure=draw.randint(0, 4),
        positional_weight=1.0,
    )


def check_against_reference(state, draw, shape, **fixed):
    settings = replace(random_settings(draw), **fixed)
    rows, cols = ([reference.random_move(draw, state, k + 1) for _ in range(shape[k])] for k in (0, 1))
    expected = [[reference.evaluate(state, row, col, settings, settings.horizon) for col in cols] for row in rows]
    found = forecast(state, settings).payoffs(Plans.of(rows), Plans.of(cols), positional=True)
    np.testing.assert_allclose(found, expected, rtol=1e-15, atol=1e-12)
    plain = forecast(state, replace(settings, positional_weight=0)).payoffs(
        Plans.of(rows), Plans.of(cols), positional=True
    )
    np.testing.assert_array_equal(pw.payoff_matrix(state, rows, cols, settings), plain)


@pytest.mark.parametrize("seed", range(30))
def test_the_matrix_equals_the_reference(seed):
    check_against_reference(reference.random_state(seed), random.Random(seed), [(7, 11), (1, 40), (40, 1)][seed % 3])


@pytest.mark.parametrize("seed", range(6))
def test_so_it_does_long_after_the_last_ship_has_landed(seed):
    departures = [(1, 1), (25, 0), (2, 47)][seed % 3]
    state, late = (
        reference.random_state(seed, scale=[1, 20][seed % 2]),
        {"horizon": 48, "earliest_departure": departures},
    )
    check_against_reference(state, random.Random(seed), (2, 5), **late)


@pytest.mark.parametrize("seed", range(20))
def test_exact_ranking_equals_the_reference_from_either_seat(seed):
    state, draw = reference.random_state(seed), random.Random(seed)
    settings = replace(random_settings(draw), earliest_departure=(2, 1), wary=1, exact_ranking=True)
    moves = [reference.random_move(draw, state, 1) for _ in range(10)]
    expected = [reference.evaluate(state, move, [], settings, settings.horizon, exact=True) for move in moves]
    for player, seen in (1, state), (2, state.swapped()):
        scores = one_ply_scores(forecast(seen, settings), player, Plans.of(moves))
        np.testing.assert_allclose(scores, expected, atol=1e-12)


@pytest.mark.parametrize("scale", [100, 250, 1000, 10**7, 10**8, 10**11])
def test_counts_never_overflow(scale):
    for seed in range(4):
        check_against_reference(reference.random_state(seed, scale), random.Random(seed), (4, 5))


@pytest.mark.parametrize("total", [2**15 - 1, 2**15, 2**31 - 1, 2**31])
def test_counts_at_the_edge_of_a_width(total):
    state = pw.parse(f"P 0 0 1 {total - 25} 1\nP 2 0 2 0 1\nP 0 2 1 1 0")
    move = [(0, 1, total - 25, 0)]
    assert pw.future(state, move, [], FIXED).ships[-1, 1] == total - 25 - 2 + 10
    assert pw.evaluate(state, move, [], FIXED) == reference.evaluate(
        state, move, [], replace(FIXED, positional_weight=0), 12
    )


@pytest.mark.parametrize("seed", range(30))
def test_futures_equal_stepping_the_rules(seed):
    state, draw = reference.random_state(seed), random.Random(seed)
    moves = [reference.random_move(draw, state, player) for player in (1, 2)]
    future = pw.future(state, *moves, FIXED)
    for turn in range(13):
        assert (future.owner[turn] == state.owner).all()
        assert (future.ships[turn] == state.ships).all()
        left, orders = state.ships.tolist(), ([], [])
        for side, move in enumerate(moves):
            for source, target, ships, delay in move:
                if delay == turn and state.owner[source] == side + 1:
                    orders[side].append((source, target, min(ships, left[source])))
                    left[source] -= orders[side][-1][2]
        state = state.step(*orders)


@pytest.mark.parametrize("seed", range(40))
def test_surplus_is_the_most_that_can_leave_safely(seed):
    state = pw.parse(reference.random_state(seed).to_text() + "P 99 99 0 0 0")
    far = len(state.planets) - 1
    before, surplus = reference.Future(state, ((), ()), 12), pw.surplus(state, 1, settings=FIXED)

    def is_safe(p, orders):
        after = reference.Future(state, (orders, ()), 12)
        kept = all(new == 1 for (old, _), (new, _) in zip(before.held[p], after.held[p], strict=True) if old == 1)
        return kept and sum(after.leaving[p]) == sum(order[2] for order in orders)

    for p in range(far):
        orders = []
        for turn in range(12):
            assert not is_safe(p, [*orders, (p, far, surplus[turn, p] + 1, turn)])
            orders.append((p, far, surplus[turn, p], turn))
            assert is_safe(p, orders)


def test_surplus_leaves_enough_for_scheduled_orders():
    state = pw.parse("P 0 0 1 10 2\nP 9 0 2 10 2")
    assert pw.surplus(state, 1, [(0, 1, 13, 3)])[:6, 0].tolist() == [3, 0, 0, 0, 2, 2]


def test_surplus_leaves_enough_to_win_a_lost_planet_back():
    state = pw.parse("P 0 0 1 10 0\nP 9 0 2 0 0\nF 2 12 1 0 9 2\nF 1 7 1 0 9 4")
    assert pw.surplus(state, 1)[:5, 0].tolist() == [4, 0, 0, 0, 1]


def test_a_future_prints_its_captures():
    state = pw.parse("P 0 0 1 10 2\nP 9 0 2 10 2\nP 0 3 0 4 1")
    assert repr(pw.future(state, settings=FIXED)) == "The next 12 turns\nNo planet changes hands."
    assert "turn 3: player 1 takes planet 2, with a garrison of 5" in repr(pw.future(state, [(0, 2, 9)]))


def test_a_full_attack_by_hand():
    # 20 ships leave on turn 2 and land on turn 5, against 4 + 5 defenders. Player 1 then grows 1 for 7 turns.
    state = pw.parse("P 0 0 1 20 0\nP 3 0 2 4 1")
    attack = pw.full_attack(state, 1, settings=pw.Settings(horizon=12, earliest_departure=(2, 0)))
    assert attack.owner.tolist() == [2] * 5 + [1] * 8
    assert (attack.ships[5], attack.score) == (11, 7 - 5)
    held_back = pw.full_attack(state, 1, settings=pw.Settings(horizon=12, earliest_arrival=8))
    assert held_back.score == 4 - 8


def test_sniping_counts_against_a_careless_capture():
    state = pw.parse("P 0 0 1 31 0\nP 8 0 2 10 0\nP 4 0 0 30 5")
    aware, blind = (
        pw.evaluate(state, [(0, 2, 31)], [], pw.Settings(sniping=flag, earliest_departure=(0, 0)))
        for flag in (True, False)
    )
    assert aware < -100 < blind


def test_finishing_a_capture_is_not_charged_for_the_ships_already_sent():
    state = pw.parse("P 0 0 1 11 0\nP 2 0 0 90 1\nP 99 0 2 1 0\nF 1 80 0 1 2 1")
    fixed = pw.Settings(break_evens=0)
    assert pw.evaluate(state, [(0, 1, 11)], [], fixed) - pw.evaluate(state, [], [], fixed) == pytest.approx(28 - 10)


def test_a_wary_player_counts_a_capture_only_once_it_is_under_way():
    state, attack = pw.parse("P 0 0 1 60 0\nP 4 0 2 0 5"), [(0, 1, 60)]
    for wary, at_rest in (False, 25 * 5 - 5 * 5), (True, -30 * 5):
        settings = pw.Settings(wary=wary, positional_weight=0)
        assert pw.evaluate(state, [], [], settings) == at_rest
        assert pw.evaluate(state, attack, [], settings) == 26 * 5 - 4 * 5


def test_the_positional_term_draws_ships_forward_and_is_small():
    state = pw.parse("P 0 0 1 50 0\nP 6 0 1 0 0\nP 20 0 2 35 1\nP -6 0 1 0 0")
    moves = [[(0, 1, 50, 0)], [], [(0, 3, 50, 0)]]
    forward, stay, back = one_ply_scores(forecast(state, pw.Settings()), 1, Plans.of(moves))
    assert len({pw.evaluate(state, move) for move in moves}) == 1
    assert 0.1 > forward - stay > 0 > back - stay > -0.1
    level = pw.parse("P 0 0 1 50 0\nP 6 0 1 0 0\nP 20 0 2 50 0\nP -6 0 1 0 0")
    assert list(pw.candidates(level, 1)[0]) == [(0, 1, 50)]


def test_the_horizon_takes_in_three_safe_break_evens():
    neutrals = "".join(f"P -2 {y} 0 {ships} 1\n" for y, ships in ((0, 40), (0.5, 50), (-0.5, 60), (1, 70)))
    far, near = (pw.parse(f"P 0 0 1 100 5\nP {x} 0 2 100 5\n{neutrals}") for x in (20, 3))
    own = pw.Settings(horizon_players=(1,))
    assert pw.horizon(far, own) == 3 + 60 + 1
    assert pw.horizon(far, pw.Settings(horizon_players=(1,), break_evens=1)) == 2 + 40 + 1
    assert pw.horizon(near, own) == pw.horizon(far, pw.Settings(break_evens=0)) == 30
    assert pw.horizon(pw.parse(far.to_text(), turn=190)) == 10


def test_threads_and_slices_change_nothing():
    state = pw.example()
    rows, cols = pw.candidates(state, 1, 100), pw.candidates(state, 2, 101)
    one, two = (np.asarray(pw.payoff_matrix(state, rows, cols, threads=count)) for count in (1, 2))
    assert (one == two).all()
    assert all(one[i, j] == pw.evaluate(state, rows[i], cols[j]) for i, j in [(0, 0), (50, 77), (99, 100)])


@pytest.mark.parametrize("order", [(0, 99, 1, 2), (10, 0, 1, -1), (10, 0, 10**6), (10, 0), (2, 0, 1)])
def test_bad_orders_never_reach_a_kernel(order):
    with pytest.raises(gt.IllegalMoveError, match="player 1's order"):
        pw.future(pw.example(), [order])


@pytest.mark.parametrize("bad", [{"horizon": 0}, {"horizon": 10**6}, {"earliest_departure": 2}, {"beam": 1.5}])
def test_bad_settings_are_named(bad):
    with pytest.raises(gt.GameError, match=next(iter(bad))):
        pw.Settings(**bad)


@pytest.mark.parametrize("seed", range(4))
def test_every_array_of_vectors_starts_on_a_cache_line(seed):
    futures, attack = forecast(pw.random_map(seed), pw.Settings()).workspace()
    reach = attack.reach
    for array in *futures[:5], futures.group, *attack[1:], reach.ships, reach.bends, reach.landed:
        assert array.ctypes.data % 64 == 0
