"""OpenSpiel's games as positions, against what OpenSpiel's own states pay."""

import itertools
import random

import pyspiel
import pytest

import gametheory as gt
from gametheory.core.protocols import after_moves, chances_of, moves_by_mover, reward_of

DISCOUNT = 0.9
CORRIDOR = "laser_tag", {"zero_sum": True, "grid": "S\n.\nS"}
TURN_LEFT, STAND, FIRE = 0, 6, 9
REPEATED = "repeated_game(stage_game=matrix_brps(),num_repetitions=3)"


def is_usable(game):
    kind = game.get_type()
    return (
        game.num_players() == 2
        and kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM")
        and kind.chance_mode.name != "SAMPLED_STOCHASTIC"
        and (kind.information.name != "IMPERFECT_INFORMATION" or kind.provides_information_state_string)
    )


def shipped_games():
    kinds = pyspiel.registered_games()
    names = [kind.short_name for kind in kinds if kind.default_loadable and kind.utility.name.endswith("SUM")]
    loaded = map(pyspiel.load_game, [*names, REPEATED, "goofspiel(num_cards=4,returns_type=point_difference)"])
    return [game for game in loaded if is_usable(game)]


def played(position, draw, turns):
    """What each turn of a random game pays: by our rewards and score, and by OpenSpiel's rewards."""
    ours, theirs = [0.0], [0.0]
    while len(ours) <= turns and not position.state.is_terminal():
        if outcomes := chances_of(position):
            position = draw.choice(outcomes)[1]
        else:
            moves = tuple(draw.choice(side) for side in moves_by_mover(position))
            ours.append(reward_of(position, moves))
            theirs.append(0.0)
            position = after_moves(position, moves)
        if len(ours) > 1 and not position.state.is_chance_node():
            theirs[-1] = position.state.rewards()[0]
    ours[-1] += position.score()
    return ours, theirs


def discounted(payments):
    return sum(payment * DISCOUNT**turn for turn, payment in enumerate(payments))


def test_every_shipped_game_pays_on_the_turn_that_openspiel_does():
    endings = 0
    for game, seed in itertools.product(shipped_games(), range(2)):
        position = gt.from_openspiel(game)
        ours, theirs = played(position, random.Random(seed), 120)
        if hasattr(position, "information"):  # such a game takes no discount
            assert sum(ours) == pytest.approx(sum(theirs)), game
        else:
            assert discounted(ours) == pytest.approx(discounted(theirs)), game
        endings += any(theirs)
    assert endings > 50


def value_by_rewards(state, turns):
    """Backward induction on OpenSpiel's own states."""
    if state.is_terminal() or not turns:
        return 0.0

    def settled(after):
        if after.is_chance_node():
            return sum(chance * settled(after.child(action)) for action, chance in after.chance_outcomes())
        return after.rewards()[0] + DISCOUNT * value_by_rewards(after, turns - 1)

    def cell(*actions):
        after = state.clone()
        after.apply_actions(list(actions))
        return settled(after)

    return gt.solve([[cell(a, b) for b in state.legal_actions(1)] for a in state.legal_actions(0)]).value


def behind(**settings):
    """Player 2 stands behind player 1, and faces it."""
    return pyspiel.load_game(CORRIDOR[0], CORRIDOR[1] | settings).new_initial_state().child(2).child(3)


def test_a_discounted_value_counts_each_reward_on_its_turn():
    biased = pyspiel.create_matrix_game([[3, -1], [-2, 1]], [[-3, 1], [2, -1]])
    repeated = pyspiel.create_repeated_game(biased, {"num_repetitions": 3}).new_initial_state()
    assert gt.solve_markov(gt.from_openspiel(repeated), DISCOUNT).value == pytest.approx((1 + 0.9 + 0.81) / 7)
    repeated.apply_actions([0, 0])
    assert gt.nash_search(gt.from_openspiel(repeated)).value == pytest.approx(2 / 7)
    start = behind(horizon=2)
    theirs = value_by_rewards(start, 2)
    assert gt.solve_markov(gt.from_openspiel(start, merge=True), DISCOUNT).value == pytest.approx(theirs)
    assert theirs < 0


def test_rewards_count_in_a_game_with_loops():
    found = gt.solve_markov(gt.from_openspiel(behind(), loops=True), discount=0.5)
    assert found.value == pytest.approx(-16 / 9)  # by Shapley's iteration on OpenSpiel's own states
    assert len(found.positions) == len({str(position.state) for position in found.positions})


def face_to_face(horizon):
    state = behind(horizon=horizon)
    for _ in range(2):
        state.apply_actions([TURN_LEFT, STAND])
        state.apply_action(0)
    return state


def test_a_reward_that_chance_decides_keeps_each_games_total_and_the_discounted_value():
    shots = gt.from_openspiel(face_to_face(horizon=60))
    totals = set()
    for _, position in shots.step(FIRE, FIRE).chances():
        while position.chances():
            position = position.chances()[0][1]
        total = shots.reward(FIRE, FIRE) + position.reward(STAND, STAND)
        assert total == shots.reward(FIRE, FIRE) + position.score() == position.state.player_return(0)
        totals.add(total)
    assert totals == {-1, 1}
    start = face_to_face(horizon=4)
    found = gt.solve_markov(gt.from_openspiel(start, merge=True), DISCOUNT)
    assert found.value == pytest.approx(value_by_rewards(start, 2))


def test_an_estimate_of_the_final_return_leaves_out_what_has_been_paid():
    position = gt.from_openspiel(pyspiel.load_game(REPEATED), evaluate=lambda state: 100).step(0, 1)
    assert position.score() == 100 - position.state.player_return(0) != 100


@pytest.mark.parametrize(
    ("name", "keywords", "cause"),
    [
        ("kuhn_poker", {"loops": True}, "hidden information"),
        ("kuhn_poker", {"evaluate": abs}, "hidden information"),
        ("tic_tac_toe", {"evaluate": 3}, "must be a function"),
        ("tic_tac_toe", {"loops": True, "merge": False}, "leave out merge"),
    ],
)
def test_an_argument_that_could_not_be_used_is_refused(name, keywords, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.from_openspiel(pyspiel.load_game(name), **keywords)
