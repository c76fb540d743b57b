"""The central experiment's own games. `gt.study` does the rest, and has its own tests."""

import gametheory as gt
from experiments.nash_against_minimax import games


def test_light_cycles_follow_the_rules():
    start, _ = games.large(13)["light cycles"]
    gt.check_game(start(0))
    assert start(0).free.bit_count() == 47
    corridor = games.Cycles(free=0b0111010, first=0b0000001, second=0b1000000)
    assert corridor.score() == (2 - 4) / 49
    assert corridor.step(1, 3).step(0, 3).score() == -1
    assert games.Cycles(free=0b010, first=0b001, second=0b100).step(1, 3) == (0, 0, 0)


def test_moves_are_ranked_for_their_own_player():
    start = gt.games.goofspiel(4)
    assert games.best_first(start, 1) == games.best_first(start, 2) == [4, 3, 2, 1]
