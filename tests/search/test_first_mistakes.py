"""What people get wrong in their first game."""

from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.search.budget import MAX_DEPTH


class Pennies(NamedTuple):
    turn: int = 0
    estimate: object = 0
    last: int | None = 3

    def moves(self, player):
        return [] if self.turn == self.last else [0, 1]

    def step(self, first, second):
        return self._replace(turn=self.turn + 1)

    def score(self):
        return 1 if self.turn == self.last else self.estimate


class OverTooSoon(Pennies):
    def is_over(self):
        return self.turn >= 1


@pytest.mark.parametrize("estimate", [None, (1, -1)])
@pytest.mark.parametrize("search", [gt.compare, gt.nash_search])
def test_an_estimate_that_is_no_number_is_named_only_by_a_search_that_needs_it(search, estimate):
    with pytest.raises(gt.GameError, match="An unfinished position needs one too"):
        search(Pennies(estimate=estimate), depth=2)
    assert gt.nash_search(Pennies(estimate=estimate)).value == 1


def test_a_game_that_lists_moves_after_its_own_end_is_refused():
    with pytest.raises(gt.GameError, match=r"is_over\(\) is true"):
        gt.nash_search(OverTooSoon())
    assert "is_over() is true" in repr(gt.check_game(OverTooSoon()))
    assert gt.nash_search(OverTooSoon(last=1)).value == 1


@pytest.mark.parametrize("maker", [gt.playouts, pw.playouts, pw.network])
def test_an_evaluator_that_was_not_made_is_named(maker):
    with pytest.raises(gt.GameError, match="makes an evaluator, so call it"):
        gt.compare(Pennies(), evaluate=maker)


def test_one_endless_game_ends_the_check(monkeypatch):
    monkeypatch.setattr("gametheory.search.checker.MAX_DEPTH", MAX_DEPTH // 200)
    report = gt.check_game(Pennies(last=None))
    assert "had not ended" in repr(report)
    assert report.positions == MAX_DEPTH // 200 + 1
