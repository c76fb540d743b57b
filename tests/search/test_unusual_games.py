"""Games that are written in unusual but sound ways get the right value."""

import random
import types
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from tests.search.toys import first_move


def test_what_is_unusual_but_sound_still_works():
    class Sound(NamedTuple):
        """Its moves are shuffled, it has no estimate, and it has a helper called step."""

        stones: int
        mover: int = 1

        def player(self):
            return self.mover

        def moves(self):
            return random.sample(range(1, min(3, self.stones) + 1), min(3, self.stones))

        def step(self, taken):
            return self.stones - taken

        def play(self, taken):
            return Sound(self.step(taken), 3 - self.mover)

        def score(self):
            return None if self.stones else 2 * self.mover - 3

    assert (gt.alphabeta(Sound(10)).value, gt.alphabeta(Sound(10)).move) == (1, 2)


NAMES = "payoffs", "key", "reward", "bound", "chances", "describe", "viewed", "at_once", "is_compiled", "game"


@pytest.mark.parametrize("value", [3, [1, 2], len], ids=repr)
@pytest.mark.parametrize("name", [*NAMES, "default_parts", "simultaneous_form", "play"])
def test_a_field_is_not_an_optional_method(name, value):
    class Game:
        def __init__(self, result=None):
            vars(self).update({"result": result, name: value})

        def moves(self, player):
            return [0, 1] if self.result is None else []

        def step(self, first, second):
            return Game([[2, -1], [-1, 1]][first][second])

        def score(self):
            return self.result or 0

    assert gt.check_game(Game(), 2)
    assert [gt.compare(Game()).value, gt.nash_search(Game()).value] == pytest.approx([0.2, 0.2])


def test_a_field_called_step_does_not_make_a_game_simultaneous():
    class Count(NamedTuple):
        step: int = 0
        key: int = 0
        player = lambda self: 1  # noqa: E731

        def moves(self):
            return range(0 if self.step else 3)

        def play(self, move):
            return Count(1, move)

        def score(self):
            return self.key

    assert gt.alphabeta(Count()).value == gt.alphabeta(gt.compiled(Count)()).value == 2


def test_a_game_made_of_loose_functions_keeps_its_optional_ones():
    def game(done):
        return types.SimpleNamespace(
            player=lambda: 1, moves=lambda: [1, 2][done:], play=lambda _: game(2), score=lambda: 0, reward=float
        )

    assert gt.alphabeta(game(0)).value == 2


class Blotto(NamedTuple):
    kind: object
    turns: int = 2
    lead: int = 0

    def moves(self, player):
        splits = [[3, 0], [2, 1], [0, 3]] if player == 1 else [[2, 0], [1, 1], [0, 2]]
        return self.kind(splits) if self.turns else []

    def step(self, first, second):
        return Blotto(self.kind, self.turns - 1, self.lead + int(np.sign(np.subtract(first, second)) @ [1, 2]))

    def score(self):
        return self.lead


@pytest.mark.parametrize("kind", [np.array, list, lambda splits: [(np.array(split)) for split in splits]])
def test_moves_that_are_arrays_or_lists(kind):
    ours, reference = (gt.compare(Blotto(each), depth=2) for each in (kind, lambda splits: [*map(tuple, splits)]))
    assert (ours.maximin, ours.value, ours.minimax) == (reference.maximin, reference.value, reference.minimax)
    assert gt.nash_search(Blotto(kind), bounds=True).value == pytest.approx(reference.value)
    assert gt.exploitability(Blotto(kind), first_move) == pytest.approx(reference.value + 2)
    assert gt.check_game(Blotto(kind))
    assert "Player 1 plays" in repr(ours) + repr(gt.mcts(Blotto(kind), 100))


@pytest.mark.parametrize("number", [np.array, np.float32])
@pytest.mark.parametrize("kind", [set, frozenset, lambda moves: dict.fromkeys(moves).keys(), dict.fromkeys])
def test_moves_in_any_collection_and_scores_of_any_kind(kind, number):
    class Pennies(NamedTuple):
        turns: int = 2
        lead: int = 0

        def moves(self, player):
            return kind(range(2 if self.turns else 0))

        def step(self, first, second):
            return Pennies(self.turns - 1, self.lead + [[2, -1], [-1, 1]][first][second])

        def score(self):
            return number(self.lead)

    assert gt.check_game(Pennies(), 2)
    results = [
        gt.compare(Pennies(), depth=2),
        gt.compare(Pennies(), depth=2, evaluate=gt.each_position(Pennies.score)),
        gt.compare(Pennies(), depth=2, moves=lambda at, player: set(at.moves(player))),
        gt.solve_markov(Pennies()),
    ]
    assert [result.value for result in results] == pytest.approx([0.4] * 4)
    assert all("plays" in repr(result) for result in results)
    assert gt.compare(Pennies(), 1).value == 2
    assert gt.play_game("greedy", "random", Pennies()).moves[0][0] == 0
    assert gt.exploitability(Pennies(), "random") == pytest.approx(0.4)
    assert gt.alphabeta(gt.in_turns(Pennies())).line == [0, 1, 0, 1]
