import random

import pytest

import gametheory as gt
from gametheory import games
from gametheory.api.bots import REGISTRY
from gametheory.games import planetwars as pw

SHORT = pw.parse(pw.random_map(1).to_text(), last_turn=30)


@pytest.mark.parametrize("name", REGISTRY.player_names)
def test_every_bot_plays_planet_wars_legally_and_repeatably(name):
    first, again = (gt.play_game("rusher", name, SHORT, seed=3) for _ in range(2))
    assert (first.forfeit, len(first)) == ("", 31)
    assert first.moves == again.moves
    assert any(orders for _, orders in first.moves)


@pytest.mark.parametrize("name", ["greedy", "maximin", "alphabeta", "nash", "uct"])
@pytest.mark.parametrize(
    "start", [games.connect_four(), games.oshi_zumo(), games.goofspiel(6, "shuffled"), games.duel()], ids=type
)
def test_searching_bots_beat_random_play_from_both_seats(name, start):
    bot = gt.bot(name, simulations=300) if name == "uct" else name
    played = gt.match(bot, "random", 60, starts=start, store=None, workers=1)
    assert played.to_dict()["forfeits"] == 0
    assert played.games.groupby("seat")["score"].mean().min() > 0.5


@pytest.mark.parametrize("style", ["random", "expander", "rusher", "sniper", "turtle"])
def test_the_machinery_beats_each_style(style):
    assert gt.match("greedy", style, 4, store=None, workers=1).score >= 0.75


def test_uct_stops_at_its_simulations_though_it_has_seconds_left():
    timed, counted = (f"uct:simulations=5{more}" for more in (",seconds=1000", ""))
    assert gt.play_game(timed, "random", games.duel()).moves == gt.play_game(counted, "random", games.duel()).moves


def test_settings_by_name():
    written, given = (
        gt.bot("nash:candidates=3,earliest_departure=2,0"),
        gt.bot("nash", candidates=3, earliest_departure=(2, 0)),
    )
    assert written == given
    assert gt.play_game("greedy:most_steps=1", "turtle", SHORT).moves != gt.play_game("greedy", "turtle", SHORT).moves


@pytest.mark.parametrize(
    ("bot", "start", "cause"),
    [
        ("gredy", SHORT, "neither a program .* greedy"),
        ("nash:candidate=3", SHORT, "no setting called 'candidate'"),
        ("greedy:horizon=0", SHORT, "horizon"),
        ("nash:candidates=x", SHORT, "candidates"),
        (gt.bot("nash", moves=lambda *_: [[]], evaluate=lambda *_: [[0]], horizon=9), SHORT, "replace both"),
        (gt.bot(lambda position: 1, depth=2), SHORT, "does not take the settings depth"),
        ("turtle", games.duel(), "only Planet Wars"),
        (lambda position: 1, games.goofspiel(), r"must take \(position, player\)"),
    ],
)
def test_unsuitable_bots_are_refused(bot, start, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.play_game(bot, "random", start)


def test_a_function_sees_itself_as_player_1():
    replay = gt.play_game(
        "turtle", lambda state: [(k, 0, 1) for k, p in enumerate(state.planets) if p.owner == 1], SHORT
    )
    assert replay.moves[0][1] == [(2, 0, 1)]


def test_a_function_that_rolls_its_own_dice_repeats_and_leaves_ours_alone():
    def roller(position):
        return random.choice(position.moves())

    before = random.getstate()
    moves = [gt.play_game(roller, roller, games.connect_four(), seed=seed).moves for seed in (1, 1, 2)]
    assert moves[0] == moves[1] != moves[2]
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("bot", "start", "reason"),
    [
        (lambda state: 1 / 0, SHORT, "ZeroDivisionError"),
        (lambda state: None, SHORT, "not a list of orders"),
        (lambda state: [(2, 0, 1)], SHORT, "does not own planet 2"),
        (lambda position: 99, games.duel(), "99 is not a legal move"),
        (lambda position: {6: 0.3}, games.duel(), "sum to 1"),
    ],
)
def test_a_faulty_function_forfeits(bot, start, reason):
    replay = gt.play_game(bot, "random", start)
    assert replay.winner == 2
    assert reason in replay.forfeit


def test_two_forfeits_are_a_draw():
    assert gt.play_game(lambda _: None, lambda _: None, SHORT).winner == 0


@pytest.mark.parametrize("name", ["best", "reflex"])
def test_a_bot_that_cannot_play_a_map_says_so_before_any_game(name, tmp_path):
    wide = pw.parse("P 0 0 1 100 5\nP 40 0 2 100 5")
    with pytest.raises(gt.LimitError, match=f"{name} cannot play.*trips of up to 40"):
        gt.round_robin(["rusher", "turtle", name], 4, starts=[SHORT, wide], store=tmp_path / "games", workers=1)
    assert not (tmp_path / "games").exists()


def test_a_bot_says_so_when_a_game_outgrows_it():
    with pytest.raises(gt.LimitError, match="reflex cannot play"):
        gt.play_game("reflex", lambda state: [], pw.parse("P 0 0 1 14000 20\nP 30 0 2 14900 20"))
