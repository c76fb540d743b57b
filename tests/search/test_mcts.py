"""What `mcts` does with its arguments and with faulty games. `test_simultaneous.py` tests its strategies."""

from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt


class Corridor(NamedTuple):
    """From the turn `one_sided` on, player 2 has no moves."""

    turn: int = 0
    one_sided: int = 40

    def moves(self, player):
        return range(2 if self.turn < (40 if player == 1 else self.one_sided) else 0)

    def step(self, one, two):
        return Corridor(self.turn + 1, self.one_sided)

    def score(self):
        return 0.0


@gt.compiled
class CompiledCorridor(Corridor):
    def step(self, one, two):
        return CompiledCorridor(self.turn + 1, self.one_sided)


@pytest.mark.parametrize("options", [{}, {"playout": 0}, {"playout": 3}, {"depth": 2}, {"depth": 100}])
def test_an_evaluator_scores_the_leaves(options):
    def sevens(position, rows, cols):
        return np.full((len(rows), len(cols)), 7.0)

    assert gt.mcts(Corridor(), 30, rule="uct", evaluate=sevens, **options).value == 7


def test_an_evaluator_decides_the_strategies():
    payoffs = np.array([[3.0, -1.0], [-2.0, 1.0]])
    found = gt.mcts(Corridor(), depth=1, evaluate=lambda position, rows, cols: payoffs)
    assert found.row == pytest.approx([3 / 7, 4 / 7], abs=0.05)


@pytest.mark.parametrize("game", [Corridor, CompiledCorridor])
@pytest.mark.parametrize(("one_sided", "playout"), [(0, None), (1, 0), (6, 0), (30, None)])
def test_a_turn_for_one_player_is_not_the_end(game, one_sided, playout):
    with pytest.raises(gt.GameError, match="only one player has moves"):
        gt.mcts(game(0, one_sided), playout=playout)


def test_none_may_be_a_move():
    class Passing(NamedTuple):
        played: tuple = ()

        def player(self):
            return 1

        def moves(self):
            return [] if self.played else [None, "win"]

        def play(self, move):
            return Passing((move,))

        def score(self):
            return int(self.played == ("win",))

    assert gt.mcts(Passing(), 100).move == "win"
