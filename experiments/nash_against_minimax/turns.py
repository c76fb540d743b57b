"""One Planet Wars position: its candidates and cells, and what each chooser makes of them."""

import functools
from collections.abc import Sequence

import numpy as np

import gametheory as gt
from experiments.nash_against_minimax import choosers
from experiments.nash_against_minimax.records import Setting
from gametheory.games import planetwars as pw

_PLAYOUTS = pw.playouts()
_CELLS, _NOISE, _DICE, _CHALLENGER, JUDGE = range(5)  # independent streams of random numbers
_SECOND_TURNS_CANDIDATES = 2  # so that four plies take about as many playouts as one matrix does

Orders = pw.Move | list[tuple[int, int, int]]


class Turn:
    """Everything here follows from the position and the seed, so one `Turn` serves both seats and every match."""

    def __init__(self, state: pw.State, setting: Setting, seed: int) -> None:
        self.state, self.setting, self._seed = state, setting, seed
        parts = state.default_parts(setting.candidates, None)
        self.moves = {player: parts.moves(state, player) for player in (1, 2)}
        self._evaluate = functools.partial(parts.evaluate, state)
        self._static = np.asarray(self._evaluate(self.moves[1], self.moves[2]), float)

    @functools.cached_property
    def payoffs(self) -> np.ndarray:
        """Player 1's, before any noise is added."""
        if not self.setting.playouts or self._static.size == 1:
            return self._static
        return self.played_out(1, self.moves[1], self.setting.playouts, _CELLS).mean(axis=0)

    def matrices(self, player: int) -> choosers.Matrices:
        """As `player` sees them, with noise of its own. The naive chooser takes the other side to wait."""
        gains = self.payoffs if player == 1 else -self.payoffs.T
        if self.setting.noise:
            gains = self._random(_NOISE, player).normal(gains, self.setting.noise)
        return choosers.Matrices(gains[None], self._waiting[player], self._waiting[3 - player])

    def gap(self, player: int) -> float:
        """In ships, or with playouts in points of score."""
        return choosers.gaps(self.matrices(player).gains).item() * (50 if self.setting.playouts else 1)

    def strategy(self, chooser: str, player: int) -> np.ndarray:
        if len(self.moves[player]) == 1:
            return np.ones(1)
        if chooser == choosers.DEEP:
            return np.eye(len(self.moves[player]))[gt.alphabeta(self._in_turns(player), 4).move.index]
        return choosers.strategies(chooser, self.matrices(player))[0]

    def challenge(self, strategy: np.ndarray, player: int, trusts_plans: bool = False) -> np.ndarray:
        """The best reply to `player`'s strategy: by cells with no noise, or by as many fresh playouts as it had.

        `player` will plan afresh next turn, so its orders for later turns are left out, unless it `trusts_plans`.
        """
        replies, played = self.moves[3 - player], np.flatnonzero(strategy)
        if len(replies) == 1:
            return np.ones(1)
        own = [self.moves[player][index] if trusts_plans else list(self.moves[player][index]) for index in played]
        if self.setting.playouts:
            count = self.setting.playouts * len(strategy) // len(played)
            gains = self.played_out(player, own, count, _CHALLENGER).mean(axis=0)
        else:
            gains = self._evaluate(own, replies) if player == 1 else -self._evaluate(replies, own).T
        return choosers.first_best(-strategy[played] @ gains)

    def draw(self, strategy: np.ndarray, player: int) -> pw.Move:
        index = (
            strategy.argmax() if strategy.max() == 1 else self._random(_DICE, player).choice(len(strategy), p=strategy)
        )
        return self.moves[player][index]

    def played_out(self, player: int, own: Sequence[Orders], count: int, stream: int) -> np.ndarray:
        """`player`'s results by [playout, its move among `own`, the other's move]. All cells meet the same luck."""
        replies, rng = self.moves[3 - player], self._random(stream)
        _, mine, theirs = np.meshgrid(range(count), range(len(own)), range(len(replies)), indexing="ij")
        if player == 1:
            return _PLAYOUTS.simulator(self.state, own, replies)(mine.ravel(), theirs.ravel(), rng).reshape(mine.shape)
        return -_PLAYOUTS.simulator(self.state, replies, own)(theirs.ravel(), mine.ravel(), rng).reshape(mine.shape)

    @functools.cached_property
    def _waiting(self) -> dict[int, np.ndarray]:
        return {
            player: choosers.first_best(np.array([[not move.orders for move in moves]], float))
            for player, moves in self.moves.items()
        }

    def _in_turns(self, player: int) -> object:
        if not self.setting.playouts:
            return gt.in_turns(self.state, player, candidates=self.setting.candidates)
        narrow = self.setting._replace(candidates=_SECOND_TURNS_CANDIDATES, playouts=max(1, self.setting.playouts // 2))

        @functools.cache
        def turn_at(state: pw.State) -> Turn:
            return self if state.turn == self.state.turn else Turn(state, narrow, self._seed)

        def evaluate(state: pw.State, rows: Sequence[pw.Move], cols: Sequence[pw.Move]) -> np.ndarray:
            turn = turn_at(state)
            cells = turn.played_out(1, turn.moves[1], turn.setting.playouts, _CELLS).mean(axis=0)
            return cells[np.ix_([move.index for move in rows], [move.index for move in cols])]

        def moves(state: pw.State, side: int) -> Sequence[pw.Move]:
            return [] if state.is_over else turn_at(state).moves[side]

        return gt.in_turns(self.state, player, moves=moves, evaluate=evaluate)

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, self.state.turn, *stream])
