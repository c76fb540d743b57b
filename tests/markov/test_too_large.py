"""A sample refuses a game that is far too large, and never one that fits."""

from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory.core.probe import has_more_positions


class Maze(NamedTuple):
    """`width` positions at each of 20 steps. With `corridors`, only the first move is a choice."""

    width: int
    corridors: bool
    turn: int = 0
    place: int = 0

    def player(self):
        return 1

    def moves(self):
        return [] if self.turn > 20 else [self.place] if self.corridors and self.turn else range(self.width)

    def play(self, place):
        return self._replace(turn=self.turn + 1, place=place)

    def score(self):
        return 0


@pytest.mark.parametrize("corridors", [False, True])
@pytest.mark.parametrize("width", [10, 300, 5000])
def test_a_game_that_just_fits_is_never_refused(width, corridors):
    assert not has_more_positions(Maze(width, corridors), 20 * width + 1)


@pytest.mark.parametrize("game", [gt.games.connect_four(), gt.games.goofspiel(13)])
def test_a_vast_game_is_refused_long_before_the_limit(game):
    with pytest.raises(gt.LimitError, match=r"over 250,000 positions, as a sample shows.*limit="):
        gt.solve_markov(game)


class Ring(NamedTuple):
    """A walk round a ring, which 1 move in 25 ends. The count of `turns` makes each place new on each turn."""

    turns: int
    place: int = 0

    def moves(self, player):
        return range(5 if self.turns else 0)

    def step(self, first, second):
        return Ring(self.turns - 1 if first or second else 0, (7 * self.place + 5 * first + second) % 200)

    def score(self):
        return 0


def test_a_count_of_turns_in_the_key_is_found_although_random_play_ends_soon():
    assert has_more_positions(Ring(1000), 50_000)
    assert not has_more_positions(Ring(250), 50_000)
