"""Studies that play matches, against the exact scores of the same games."""

import functools
import random

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from gametheory.arena.matches import Progress
from gametheory.games import planetwars as pw
from gametheory.studies.played import SharedCells
from tests.study.references import ROCK_PAPER_SCISSORS, SADDLE, Once, Race, Thrown, Toll, said, score

HERE = {"store": None, "workers": 1}
SMALL = {"bots": [], "population": ["random"], **HERE}


def test_matches_reach_the_precision_and_agree_with_the_exact_scores():
    played = gt.study(Once(ROCK_PAPER_SCISSORS), limit=0, precision=0.16, **SMALL)
    table = played.table
    assert set(table["evaluator"]) == {"static"}
    assert (table["high"] - table["score"]).max() <= 0.16
    truth = np.where((table["bot"] == "maximin") & (table["opponent"] == "challenger"), 0, 0.5)
    assert ((table["low"] <= truth) & (truth <= table["high"])).all()
    [gain] = played.gains.query("opponent == 'challenger'").itertuples()
    assert 0 < gain.low < gain.high == 0.5
    assert "and maximin 0.0%: Nash gains" in said(played)


def test_a_challenger_that_cannot_beat_maximin_has_failed_its_control():
    blind = {"evaluate": lambda position, rows, cols: np.zeros((len(rows), len(cols)))}
    played = gt.study(Once(ROCK_PAPER_SCISSORS), limit=0, precision=0.5, challenger=blind, **SMALL)
    assert score(played, "static", "maximin", "challenger") == 0.5
    assert "failed its control" in said(played)
    assert "Against the challenger" not in said(played)
    assert "challenger" not in set(played.gains["opponent"])
    assert "failed its control" in " ".join(gt.plot.study(played).texts[-1].get_text().split())


def test_beating_a_weak_challenger_is_no_gain():
    def misjudged(position, rows, cols):
        """Rock, paper, scissors and a blunder, which this takes for a small sure gain."""
        return [[believed[i][j] for j in cols] for i in rows]

    payoffs = (0, -1, 1, 1), (1, 0, -1, 1), (-1, 1, 0, 1), (-1, -1, -1, 0)
    believed = (0, -1, 1, -0.5), (1, 0, -1, -0.5), (-1, 1, 0, -0.5), (0.5, 0.5, 0.5, 0)
    played = gt.study(Once(payoffs), limit=0, precision=0.3, challenger={"evaluate": misjudged}, **SMALL)
    assert [score(played, "static", bot, "challenger") for bot in ("nash", "maximin")] == [1, 0]
    assert played.gains.query("opponent == 'challenger'")["gain"].tolist() == [0.5]
    assert "may leave it far less" in said(played)


def test_a_stopped_study_of_your_own_game_says_how_to_go_on(tmp_path, monkeypatch, capsys):
    def stop_in_a_later_round(progress, was_stored):
        count(progress, was_stored)
        if not was_stored and progress._reused:
            raise KeyboardInterrupt

    count, store = Progress.count, tmp_path / "games.sqlite"
    study = functools.partial(gt.study, Once(ROCK_PAPER_SCISSORS), limit=0, precision=0.3, **SMALL)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Progress, "count", stop_in_a_later_round)
        study(store=store)
    assert "with reuse=True" in capsys.readouterr().err
    whole = study(store=tmp_path / "whole.sqlite")
    assert study(store=store, reuse=True).table.equals(whole.table)
    assert len(gt.stored_games(store)) == len(gt.stored_games(tmp_path / "whole.sqlite"))


def test_every_bot_gets_the_same_noise_and_samples():
    def noisy(position, rows, cols):
        return [[random.random() for _ in cols] for _ in rows]

    for evaluate, noise in (None, 1.0), (noisy, 0.0), (gt.playouts(90, seed=None), 0.0):
        cells = SharedCells(evaluate, noise, seed=0)
        first, again, other = (cells(Race(lead), [0, 1, 2], [0, 1, 2]) for lead in (0, 0, 1))
        assert np.array_equal(first, again)
        assert len(set((first - other).round(9).flat)) > 1


def test_a_study_goes_on_from_its_store(tmp_path):
    def study(precision):
        where = {"store": tmp_path / "games.sqlite", "workers": 1}
        found = gt.study(games.goofspiel(3), limit=0, precision=precision, bots=[], population=["random"], **where)
        return found.table, set(gt.stored_games(where["store"])["key"])

    (rough, few), (fine, many) = study(0.5), study(0.2)
    assert few < many
    assert (fine["games"] >= rough["games"]).all()
    again, same = study(0.2)
    assert again.equals(fine)
    assert same == many


def remembers(position, player, random, memory):
    memory["turns"] = memory.get("turns", 0) + 1
    return memory["turns"] % 2


def first(position, player):
    return 0


def last(position, player):
    return 1


@pytest.mark.parametrize(
    ("start", "keywords", "reason"),
    [
        (Race(), {"limit": 3}, "too large to list"),
        (Thrown(), {}, "throws its own dice"),
        (Once(SADDLE), {"bots": [remembers]}, "remembers has a memory"),
        (
            Once(SADDLE),
            {"moves": lambda *_: [first, last], "evaluators": {"playouts": gt.playouts(8)}},
            "are not moves",
        ),
        (Toll(), {"limit": 0, "discount": 0.3}, "and with no discount"),
        (Toll(), {"turns": 2}, "stopped early"),
        (pw.random_map, {"turns": 2, "noise": 1, "candidates": 2}, "turns= or judge="),
    ],
)
def test_it_says_why_it_played(start, keywords, reason):
    played = gt.study(start, seconds=1e-9, **SMALL | keywords)
    assert reason in said(played)
    assert played.table["score"].between(played.table["low"], played.table["high"]).all()


def test_a_forfeit_is_no_result():
    with pytest.raises(gt.GameError, match="forfeited"):
        gt.study(Once(SADDLE), limit=0, **SMALL | {"population": [lambda position, player: 7]})


def test_a_study_of_a_fixed_size_can_be_head_to_head_alone():
    alone = {"bots": [], "population": [], "challenger": False, **HERE}
    played = gt.study(Once(ROCK_PAPER_SCISSORS), limit=0, games=22, **alone)
    assert played.table[["bot", "opponent", "games"]].values.tolist() == [
        ["nash", "maximin", 22],
        ["maximin", "nash", 22],
    ]
    assert list(played.gains["opponent"]) == ["maximin"]
    assert "challenger" not in said(played)
    assert gt.plot.study(played).lines
    assert list(gt.study(Once(ROCK_PAPER_SCISSORS), **alone).gains["opponent"].unique()) == ["best response", "maximin"]
    with pytest.raises(gt.GameError, match="cannot go with precision"):
        gt.study(Once(ROCK_PAPER_SCISSORS), games=22, precision=0.1)
