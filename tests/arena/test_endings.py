"""Limits on turns, judges and stalls, and matches of games that throw their own dice."""

import json
from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory.arena import referee
from tests.search.test_guided_mcts import PlainBet, PlainSkirmish


class Rope(NamedTuple):
    """It never ends. Each pull costs its player 0.5."""

    place: int = 0

    def moves(self, player):
        return [0, 1]

    def step(self, one, two):
        return Rope(self.place + one - two)

    def reward(self, one, two):
        return (two - one) / 2

    def score(self):
        return self.place


def pull(position, player):
    return 1


def rest(position, player):
    return 0


def far_ahead(position):
    return None if abs(position.place) < 3 else 1 if position.place > 0 else 2


def test_the_leader_wins_at_the_limit():
    replay = gt.play_game(rest, pull, Rope(3), turns=4)  # the score is -1, and the rewards are 2
    assert (replay.winner, len(replay.moves), replay.stopped) == (1, 4, "at the limit on turns")
    assert gt.play_game(rest, pull, Rope(3), turns=7).winner == 2
    assert gt.play_game("random", "random", gt.games.goofspiel(3, "shuffled"), turns=3).stopped == ""
    planets = gt.play_game("expander", lambda position: [], turns=60)
    assert planets.winner == (1 if planets[60].total_ships(1) > planets[60].total_ships(2) else 2)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_judge_ends_a_decided_game(workers):
    played = gt.match(pull, rest, 2, starts=Rope(), judge=far_ahead, store=None, workers=workers)
    assert (played.score, played.games["turns"].tolist()) == (1, [3, 3])
    assert "2 games were stopped by the judge" in repr(played)
    assert "stopped by the judge" in repr(played.replay(1))


@pytest.mark.parametrize("ending", [{"judge": lambda _: False}, {"judge": lambda _: -1}, {"judge": 1}, {"turns": 0}])
def test_a_bad_ending_is_refused(ending):
    with pytest.raises(gt.GameError, match=next(iter(ending))):
        gt.play_game(pull, rest, Rope(), **ending)


def test_games_with_another_ending_are_not_reused(tmp_path):
    def reused(**ending):
        start, store = gt.games.goofspiel(5), tmp_path / "games.sqlite"
        return gt.round_robin(
            ["random", "greedy"], 2, starts=start, store=store, reuse=True, workers=1, **ending
        ).reused

    endings = [{}, {"turns": 2}, {"turns": 3}, {"judge": lambda _: 1}, {"judge": lambda _: 2}]
    assert [reused(**ending) for ending in endings * 2] == [0] * 5 + [2] * 5
    assert json.loads(gt.stored_games(tmp_path / "games.sqlite")["settings"][2])[2]["turns"] == 2


def test_a_stall_is_soon_stopped_and_a_long_game_is_announced(monkeypatch):
    said = []
    monkeypatch.setattr(referee, "_announce_a_long_game", lambda: said.append("long"))
    stalled = gt.play_game(pull, pull, Rope(5))
    assert (stalled.winner, len(stalled.moves), stalled.stopped, said) == (0, 201, "in a loop", [])
    assert len(gt.play_game(pull, pull, Rope(5), turns=300).moves) == 300
    with pytest.raises(gt.LimitError, match="turns="):
        gt.play_game(pull, rest, Rope())
    assert said == ["long"]


@pytest.mark.parametrize("start", [PlainSkirmish(6, 0), PlainBet(0, 0.0)])
def test_a_stored_game_with_dice_replays_exactly(start, tmp_path):
    seen = []

    def judge(position):
        seen.append(position)

    played = gt.match("random", "random", 10, starts=start, judge=judge, store=tmp_path / "g.sqlite", workers=1)
    replays = [gt.stored_replay(tmp_path / "g.sqlite", key, start) for key in played.games["key"]]
    assert [position for replay in replays for position in replay[:-1]] == seen
    assert all((replay[-1].score() > 0) == (replay.winner == 1) for replay in replays)
    assert len({replay[-1] for replay in replays}) > 2
    assert "random" in replays[0].describe(0)


def test_a_narrow_lead_leaves_the_nash_weights_in_doubt():
    def standings(*bots):
        return gt.round_robin(bots, 40, starts=gt.games.goofspiel(4), store=None, workers=1).standings

    twins = standings("random", gt.bot("random", name="twin"))
    assert twins["nash_weight_low"].tolist() + twins["nash_weight_high"].tolist() == [0, 0, 1, 1]
    clear = standings("random", "nash:depth=4").loc["random"]
    assert clear.nash_weight_high == 0
    assert 0 < clear.nash_average_low < clear.nash_average < clear.nash_average_high < 0.5
