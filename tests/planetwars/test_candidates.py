import functools

import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from tests.planetwars import reference


@functools.cache
def midgame(seed):
    state = pw.random_map(seed)
    for _ in range(5 + 3 * seed):
        state = state.step(pw.candidates(state, 1, 1)[0], pw.candidates(state, 2, 2)[0] if state.turn % 3 else [])
    return state


def target(state, kind, planet):
    return next(found for found in pw.step_targets(state, 1) if found[:2] == (kind, planet))


def test_a_synchronised_attack_from_two_planets():
    state = pw.parse("P 0 0 1 20 0\nP 10 0 1 20 0\nP 6 0 0 30 1\nP 0 25 2 1 0")
    found = target(state, "take", 2)
    assert found.arrivals == {6: 31}
    assert set(found.step.orders) == {(1, 2, 11, 2), (0, 2, 20, 0)}
    assert str(found.step) == "take 2 with 31 ships from 0 and 1, arriving on turn 6 (20 leaving now)"


def test_the_least_defence_against_two_waves():
    state = pw.parse("P 0 0 1 50 0\nP 3 0 1 5 1\nP 20 0 2 1 0\nF 2 20 2 1 17 5\nF 2 9 2 1 17 8")
    found = target(state, "take", 1)
    assert found.arrivals == {5: 10, 8: 6}
    assert str(found.step).startswith("defend 1 with 16 ships from 0, arriving on turns 5 and 8")


def test_a_snipe_lands_the_turn_after():
    state = pw.parse("P 0 0 1 20 0\nP 3 0 0 30 2\nP 20 0 2 0 0\nF 2 31 2 1 17 5")
    assert target(state, "snipe", 1).arrivals == {6: 4}
    assert str(pw.candidates(state, 1)[0]).startswith("snipe 1")
    assert "snipe" not in {found.kind for found in pw.step_targets(state, 1, pw.Settings(sniping=False))}


def test_a_secure_step_beats_whatever_can_come():
    state = pw.parse("P 0 0 1 90 0\nP 5 0 2 10 1\nP 7 0 2 20 2")
    assert target(state, "take", 1).arrivals == {5: 16}
    assert target(state, "secure", 1).arrivals == {5: 16 + 20 + 3 * 2}


@pytest.mark.parametrize("seed", range(25))
def test_taking_steps_hold_their_planet_with_not_a_ship_to_spare(seed):
    state = reference.random_state(seed)
    held = pw.future(state).owner == 1
    for found in pw.step_targets(state, 1):
        owner = pw.future(state, found.step).owner
        assert (owner[held] == 1).all()
        if found.kind in ("take", "snipe"):
            start = min(found.arrivals)
            assert (owner[start:, found.planet] == 1).all()
            first, *rest = found.step.orders
            fewer = pw.future(state, [first._replace(ships=first.ships - 1), *rest]).owner
            assert not (fewer[start:, found.planet] == 1).all()


@pytest.mark.parametrize("seed", range(8))
def test_candidates_are_distinct_and_can_be_carried_out(seed):
    state = midgame(seed)
    moves = pw.candidates(state, 1, 64)
    assert len(set(moves)) == len(moves) > 12
    assert "wait" in map(str, moves)
    for move in moves[:10]:
        position = state
        for turn in range(max((order.delay for order in move.orders), default=0) + 1):
            position = position.step([order[:3] for order in move.orders if order.delay == turn], [])
        assert position.turn > state.turn


@pytest.mark.parametrize("seed", range(8))
def test_swapping_the_seats_changes_nothing(seed):
    state = midgame(seed)
    assert list(pw.candidates(state, 1, 30)) == list(pw.candidates(state.swapped(), 2, 30))
    here, there = gt.compare(state, 20), gt.compare(state.swapped(), 20)
    assert (np.asarray(here.matrix) == -np.asarray(there.matrix).T).all()
    assert (here.maximin, here.minimax) == (-there.minimax, -there.maximin)


@pytest.mark.parametrize("seed", range(30))
def test_a_symmetric_position_is_worth_nothing(seed):
    assert gt.compare(pw.random_map(seed), 24).value == pytest.approx(0, abs=1e-9)


def test_combining_steps_takes_several_planets_at_once():
    state = pw.parse("P 0 0 1 100 5\nP 25 0 2 100 5\nP -2 0 0 10 5\nP 0 2 0 10 5\nP 0 -2 0 10 5")
    assert sorted(pw.candidates(state, 1)[0])[:3] == [(0, 2, 11), (0, 3, 11), (0, 4, 11)]
    single = pw.candidates(state, 1, 50, pw.Settings(most_steps=1))
    assert all(len({order.target for order in move.orders}) <= 1 for move in single)


def test_with_no_plans_a_candidate_holds_only_this_turns_orders():
    for state in map(midgame, range(3)):
        assert any(order.delay for move in pw.candidates(state, 1) for order in move.orders)
        found = gt.compare(state, settings=pw.Settings(plans="none")).matrix
        played = [[list(move) for move in moves] for moves in (found.rows, found.cols)]
        assert np.array_equal(found.payoffs, pw.payoff_matrix(state, *played).payoffs)
        assert list(found.rows[0]) == list(pw.candidates(state, 1, 1)[0])
        assert [] in played[0]
        assert len({tuple(sorted(move)) for move in played[0]}) == len(played[0])


def test_a_kept_plan_is_sent_on_the_turns_that_its_cell_counted():
    state, kept = pw.parse("P 0 0 1 20 0\nP 10 0 1 20 0\nP 6 0 0 30 1\nP 0 25 2 1 0"), pw.Settings(plans="kept")
    move = next(move for move in pw.candidates(state, 1, settings=kept) if (1, 2, 11, 2) in move.orders)
    state = state.step(move, [])
    for delay in 1, 0:
        moves = pw.candidates(state, 1, settings=kept)
        assert all((1, 2, 11, delay) in each.orders for each in moves)
        assert pw.candidates(state.swapped(), 2, settings=kept)[0].orders == moves[0].orders
        state = state.step(moves[-1], [])


def test_the_arena_keeps_a_bots_plans_from_either_seat():
    kept, start = pw.Settings(plans="kept"), pw.random_map(0)
    state, bot, later_orders = start, gt.bot("maximin", plans="kept"), 0
    for _ in range(12):
        found = gt.compare(state, settings=kept).matrix
        row, col = found.rows[found.payoffs.min(axis=1).argmax()], found.cols[found.payoffs.max(axis=0).argmin()]
        state, later_orders = state.step(row, col), later_orders + len(row.kept)
    assert later_orders
    assert sorted(gt.play_game(bot, bot, start, turns=12)[-1].fleets) == sorted(state.fleets)
    assert sorted(gt.play_game("maximin", "maximin", start, turns=12)[-1].fleets) != sorted(state.fleets)
