"""A search that cannot finish says so, and one that can is left alone."""

from typing import NamedTuple

import pyspiel
import pytest

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw
from gametheory.search import outlook
from gametheory.search.budget import TO_THE_END


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(outlook, "PATIENCE", 100)


class Stones(NamedTuple):
    """The players claim cells in turn, in any order, until the board is full."""

    cells: int
    first: frozenset = frozenset()
    second: frozenset = frozenset()

    def player(self):
        return 1 + len(self.first) - len(self.second)

    def moves(self):
        return [cell for cell in range(self.cells) if cell not in self.first and cell not in self.second]

    def play(self, cell):
        if self.player() == 1:
            return self._replace(first=self.first | {cell})
        return self._replace(second=self.second | {cell})

    def score(self):
        return sum(self.first) % 7 - sum(self.second) % 5


class Tug(NamedTuple):
    """A vast tree over few positions."""

    turns: int
    place: int = 0

    def moves(self, player):
        return range(3 if self.turns else 0)

    def step(self, one, two):
        return Tug(self.turns - 1, max(-5, min(5, self.place + one - two)))

    def score(self):
        return self.place


def openspiel(name):
    return gt.from_openspiel(pyspiel.load_game(name))


@pytest.mark.parametrize(
    "call",
    [
        lambda: gt.nash_search(pw.example()),
        lambda: gt.compare(pw.example(), depth=30),
        lambda: gt.alphabeta(gt.in_turns(pw.example())),
        lambda: gt.minimax(games.connect_four()),
        lambda: gt.nash_search(games.goofspiel(15, "shuffled")),
        lambda: gt.alphabeta(openspiel("chess"), 30),
        lambda: gt.alphabeta(Stones(60)),
        lambda: gt.nash_search(Tug(60), table=False),
        lambda: gt.exploitability(Stones(40), lambda position, player: position.moves()[0]),
        lambda: gt.play_game(gt.alphabeta_policy(), "random", Stones(60)),
        lambda: gt.play_game(gt.bot("alphabeta", plies=40), "random", Stones(60)),
    ],
)
def test_a_hopeless_search_names_the_limits(call):
    with pytest.raises(gt.LimitError, match=r"too large to search.*depth=.*seconds= or nodes="):
        call()


def test_a_vast_tree_over_few_positions_is_searched():
    assert gt.nash_search(Tug(150)).value == pytest.approx(0)
    assert gt.alphabeta(gt.in_turns(Tug(150))).value == 0


def test_a_search_with_a_limit_is_never_refused():
    assert gt.alphabeta(Stones(60), nodes=20_000).nodes == 20_000


@pytest.mark.parametrize(
    "start",
    [games.goofspiel(13), games.connect_four(), games.duel(), games.duel(simultaneous=True), games.oshi_zumo(200)],
    ids=type,
)
def test_long_searches_that_do_finish_are_not_judged_hopeless(start):
    a_week_of_nodes = 7 * 24 * 3600 * 1e6
    assert not outlook.needs_over(a_week_of_nodes, start, TO_THE_END, room=2**25)


def test_the_estimate_is_near_the_known_size_of_a_tree():
    leaves = 255_168
    assert outlook.needs_over(leaves / 2, games.tic_tac_toe(), TO_THE_END, room=0, prunes=False)
    assert not outlook.needs_over(leaves * 2, games.tic_tac_toe(), TO_THE_END, room=0, prunes=False)
