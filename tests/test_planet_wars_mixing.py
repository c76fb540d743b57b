"""The games of the two experiments on mixing in Planet Wars, against plainer ways of playing them."""

import itertools

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from experiments import small_planet_wars
from experiments.planet_wars_mixing.answers import STAGES, leads
from experiments.planet_wars_mixing.game import Version, turn_of
from experiments.planet_wars_mixing.rehearsal import MAXIMIN, NASH, rehearser
from gametheory.games import planetwars as pw

MAP = 9001  # it has a gap in its first turns


def gaps_in(replay):
    return [game for game in replay.positions[:-1] if not game.is_between_choices]


@pytest.mark.parametrize("plans", ["none", "kept"])
def test_playing_on_between_gaps_gives_the_arenas_own_game(plans):
    bot, skipping = gt.bot("maximin", plans=plans), gt.play_game(MAXIMIN, MAXIMIN, Version(plans, turns=14).start(MAP))
    plain = gt.play_game(bot, bot, pw.random_map(MAP), turns=14)
    assert skipping[-1].state.planets == plain[-1].planets
    assert sorted(skipping[-1].state.fleets) == sorted(plain[-1].fleets)
    found = [gt.compare(state, settings=pw.Settings(plans=plans)) for state in plain.positions[:-1]]
    gaps = [turn for turn, each in enumerate(found) if each.minimax > each.maximin]
    assert gaps
    assert plans == "kept" or [game.state.turn for game in gaps_in(skipping)] == gaps  # a replay holds no plans


def test_cells_with_replies_are_those_of_a_search_two_turns_deep():
    version = Version(turns=14)
    game = gaps_in(gt.play_game(MAXIMIN, MAXIMIN, version.start(MAP)))[0]
    turn = turn_of(game._replace(version=version._replace(replies=True)))
    parts = game.state.default_parts(None, version.settings)

    def moves(state, player):
        return turn[player - 1] if state is game.state else parts.moves(state, player)

    assert turn.cells.size >= 4
    assert turn.cells == pytest.approx(np.asarray(gt.compare(game.state, depth=2, moves=moves).matrix), abs=1e-5)


def test_the_rehearser_repeats_a_win_and_is_otherwise_maximin():
    start = Version(turns=14).start(MAP)
    winners = {gt.play_game(NASH, MAXIMIN, start, seed=seed).winner for seed in range(12)}
    assert 1 in winners
    assert len(winners) > 1
    for rehearsals, winner in (0, 0), (12, 1):
        exploiter = gt.bot(rehearser, target=MAXIMIN, rehearsals=rehearsals)
        assert gt.play_game(exploiter, MAXIMIN, start).winner == winner


@pytest.mark.parametrize(("attack", "reinforcement"), [(1, 1), (2, 2), (2, 1), (3, 2)])
def test_a_small_fight_has_its_trips_and_scores_the_real_games_lead(attack, reinforcement):
    fight = small_planet_wars.start(attack, reinforcement, seed=3)
    trips = fight.state.layout.distance
    assert (trips[:2, 2:] == attack).all()
    assert trips[0, 1] == trips[2, 3] == reinforcement
    for moves in itertools.product(fight.moves(1), fight.moves(2)):
        state = (after := fight.step(*moves)).state
        while state.turn < 30:
            state = state.step([], [])
        assert after.score() == state.total_ships(1) - state.total_ships(2)


def test_the_promised_leads_are_those_of_the_matrix():
    game = gaps_in(gt.play_game(MAXIMIN, MAXIMIN, Version(turns=14).start(MAP)))[0]
    found = gt.compare(game.state, settings=game.version.settings)
    cells = np.asarray(found.matrix)
    row, col = cells.min(axis=1).argmax(), cells.max(axis=0).argmin()
    promised = pd.DataFrame(leads(game)).groupby(["stage", "bot"])["lead"].sum()[STAGES[0]]
    assert promised["challenger"] == found.minimax - found.maximin > 0
    assert promised["nash"] == pytest.approx(found.row @ cells[:, col] - cells[row] @ found.col, abs=1e-9)
