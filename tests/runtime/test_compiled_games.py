"""A user's compiled game does what its Python does, or says why it cannot."""

import pickle
import types
from typing import NamedTuple

import numba
import numpy as np
import pytest

import gametheory as gt

MOST = 3
BONUS = np.zeros(4)
config = types.ModuleType("config")
config.WIN = 1


def most():
    return MOST


@numba.njit
def bonus(taken):
    return BONUS[taken]


@gt.compiled
class Nim(NamedTuple):
    stones: int
    mover: int = 1

    def player(self):
        return self.mover

    def moves(self):
        return range(1, min(most(), self.stones) + 1)

    def play(self, taken):
        return Nim(self.stones - taken, 3 - self.mover)

    def score(self):
        return 0 if self.stones else config.WIN * (2 * self.mover - 3)


def test_it_follows_the_globals_as_they_are_now(monkeypatch):
    assert (gt.alphabeta(Nim(3)).value, gt.alphabeta(Nim(3)).move) == (1, 3)
    monkeypatch.setitem(globals(), "MOST", 2)
    assert gt.alphabeta(Nim(3)).value == -1
    monkeypatch.setattr(config, "WIN", 7)
    assert gt.alphabeta(Nim(3)).value == -7
    monkeypatch.undo()
    assert gt.alphabeta(Nim(3)).value == 1
    assert pickle.loads(pickle.dumps(Nim(3))) == Nim(3)


def choice_among(count, score):
    """Only the search itself plays the moves between the first and the last."""

    @gt.compiled
    class Choice(NamedTuple):
        chosen: int

        def player(self):
            return 1

        def moves(self):
            return range(count if self.chosen < 0 else 0)

        def play(self, move):
            return Choice(move)

        def score(self):
            return score(self.chosen)

    return Choice(-1)


def test_it_sees_an_array_that_was_changed_in_place():
    prizes = np.array([1.0, 2.0, 3.0])
    game = choice_among(3, lambda chosen: prizes[chosen])
    assert gt.alphabeta(game).value == 3
    prizes[1] = 9
    assert gt.alphabeta(game).value == 9


@pytest.mark.parametrize(
    ("score", "error"),
    [(lambda chosen: bonus(2**40 * (chosen == 1)), IndexError), (lambda chosen: 1 // (chosen - 1), ZeroDivisionError)],
)
def test_a_fault_is_an_exception_and_not_a_crash(score, error):
    game = choice_among(3, score)
    for _ in range(2):
        with pytest.raises(error):
            gt.alphabeta(game)


class Base(NamedTuple):
    got: float = -1.0

    def player(self):
        return 1

    def moves(self):
        return range(3 if self.got < 0 else 0)

    def score(self):
        return self.got


@gt.compiled
class Fractional(Base):
    def moves(self):
        return [bid for bid in (0.25, 0.5, 0.75) if self.got < 0]

    def play(self, bid):
        return Fractional(bid * 1.0)


@gt.compiled
class Replacing(Base):
    def play(self, move):
        return self._replace(got=move * 1.0)


@gt.compiled
class Retyping(Base):
    def play(self, move):
        return Retyping(move)


WORTH = {0: 1.0, 1: 2.0, 2: 3.0}


@gt.compiled
class LookingUp(Base):
    def play(self, move):
        return LookingUp(WORTH[move])


@pytest.mark.parametrize(
    ("game", "line", "advice"),
    [
        (Fractional(), "def moves(self):", "Number the moves"),
        (Replacing(), "return self._replace(got=move * 1.0)", "call the class with every field: Replacing(got)"),
        (Retyping(), "def play(self, move):", "keep one type"),
        (LookingUp(), "return LookingUp(WORTH[move])", "tuples or NumPy arrays"),
    ],
)
def test_what_cannot_compile_gets_the_line_and_what_to_write(game, line, advice):
    with pytest.raises(gt.GameError, match=r"cannot be compiled, at .*test_compiled_games.py, line \d+") as caught:
        gt.alphabeta(game)
    assert line in str(caught.value)
    assert advice in str(caught.value)


def test_a_field_that_does_not_fit_is_named():
    with pytest.raises(gt.GameError, match="64 bits, and stones"):
        gt.alphabeta(Nim(2**63), 1)


def test_a_subclass_is_not_searched_by_its_parents_rules():
    class Misere(Nim):
        def play(self, taken):
            return Misere(self.stones - taken, 3 - self.mover)

        def score(self):
            return -super().score()

    assert gt.alphabeta(Misere(5)).value == -1
