"""Planet Wars as a game of candidates, in which both players share each turn's matrix.

Where the matrix has a saddle point, Nash and maximin both make its move. So the game plays on
through such turns, and stops at the next matrix with a gap. That changes no result, and lets matches share their work.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import gametheory as gt
from gametheory.games import planetwars as pw

_GROWTH_TURNS, _HALF_THE_HORIZON = 20, 15


class Version(NamedTuple):
    """The rules, and what is in the cells."""

    plans: str = "none"  # as in `pw.Settings`
    replies: bool = False  # whether a matrix with a gap is scored again, by the value of the next turn's
    scale: float = 1  # of the map's distances
    decisive_lead: float | None = 0.25  # with None, no game ends early
    turns: int = 200  # the game stops here, and whoever is ahead wins, though the bots plan for all 200

    @property
    def settings(self) -> pw.Settings:
        return pw.Settings(plans=self.plans)

    def start(self, seed: int) -> "Game":
        lines = (
            f"P {self.scale * planet.x} {self.scale * planet.y} {planet.owner} {planet.ships} {planet.growth}"
            for planet in pw.random_map(seed).planets
        )
        return Game(self, pw.parse("\n".join(lines)))


class Turn(NamedTuple):
    """Both players' candidates, and player 1's payoffs."""

    rows: Sequence[pw.Move]
    cols: Sequence[pw.Move]
    cells: np.ndarray

    @property
    def safest(self) -> tuple[int, int]:
        """Maximin's row and column. Of equals, it takes the first."""
        return int(self.cells.min(axis=1).argmax()), int(self.cells.max(axis=0).argmin())

    @property
    def has_gap(self) -> bool:
        return self.cells.min(axis=1).max() < self.cells.max(axis=0).min()

    def only(self, rows: Sequence[int], cols: Sequence[int]) -> "Turn":
        return Turn([self.rows[i] for i in rows], [self.cols[j] for j in cols], self.cells[np.ix_(rows, cols)])


OVER = Turn([], [], np.empty((0, 0)))


class Game(NamedTuple):
    """A move is a candidate's place in its list. Between choices, the one move is to play on to the next gap.

    That is a step of its own because searches try out steps, to check a game, and so a choice must be cheap to make.
    """

    version: Version
    state: pw.State
    is_between_choices: bool = True

    def moves(self, player):
        return [0] if self.is_between_choices else list(range(turn_of(self).cells.shape[player - 1]))

    def step(self, row, col):
        if self.is_between_choices:
            return Game(self.version, _next_gap(_shared(self.version), self.state), is_between_choices=False)
        turn = turn_of(self)
        return Game(self.version, self.state.step(turn.rows[row], turn.cols[col]))

    def score(self):
        """1, 0 or -1 for player 1, by who has won or else by who is ahead."""
        winner = self.state.winner
        return float(np.sign(_material(self.state)) if winner is None else (0, 1, -1)[winner])


def cells(game: Game, rows: Sequence[int], cols: Sequence[int]) -> np.ndarray:
    """The evaluator that all the bots share."""
    return np.zeros((1, 1)) if game.is_between_choices else turn_of(game).cells[np.ix_(rows, cols)]


@functools.lru_cache(128)
def turn_of(game: Game) -> Turn:
    turn = _static_turn(_shared(game.version), game.state)
    return _with_replies(game, turn) if game.version.replies and turn is not OVER else turn


def turn_in(state: pw.State, parts) -> Turn:
    """By the `default_parts` of this position or an earlier one, from which the cells are then measured."""
    rows, cols = parts.moves(state, 1), parts.moves(state, 2)
    return Turn(rows, cols, parts.evaluate(state, rows, cols))


def _shared(version: Version) -> Version:
    """Versions that differ only in their replies play alike between gaps, so they remember that work together."""
    return version._replace(replies=False)


@functools.lru_cache(8)
def _static_turn(version: Version, state: pw.State) -> Turn:
    if state.is_over or state.turn >= version.turns:
        return OVER
    turn = turn_in(state, state.default_parts(None, version.settings))
    if version.decisive_lead and _is_decided(state, turn.cells, version.decisive_lead):
        return OVER
    return turn


@functools.lru_cache(200_000)
def _next_gap(version: Version, state: pw.State) -> pw.State:
    """Or the end."""
    while (turn := _static_turn(version, state)) is not OVER and not turn.has_gap:
        row, col = turn.safest
        state = state.step(turn.rows[row], turn.cols[col])
    return state


def _with_replies(game: Game, turn: Turn) -> Turn:
    """Only the moves that Nash or maximin would make are kept, since each cell now costs a whole matrix."""
    found, (row, col) = gt.solve(turn.cells), turn.safest
    turn = turn.only(sorted({row, *np.flatnonzero(found.row)}), sorted({col, *np.flatnonzero(found.col)}))
    parts = game.state.default_parts(None, game.version.settings)

    def value(first: pw.Move, second: pw.Move) -> float:
        after = game.state.step(first, second)
        if after.is_over:
            return parts.evaluate(game.state, [first], [second]).item()
        return round(gt.solve(turn_in(after, parts).cells).value, 6)

    return turn._replace(cells=np.array([[value(first, second) for second in turn.cols] for first in turn.rows]))


def _material(state: pw.State) -> float:
    """Player 1's lead in ships and in the growth to come, as a share of both players'."""
    turns = min(_GROWTH_TURNS, state.last_turn - state.turn)
    growth = np.bincount(state.owner, state.layout.growth, 3)
    first, second = (state.total_ships(player) + turns * growth[player] for player in (1, 2))
    return (first - second) / max(first + second, 1)


def _is_decided(state: pw.State, cells: np.ndarray, decisive_lead: float) -> bool:
    """One player has that lead both in material and by the horizon, where the evaluation counts the fleets' battles."""
    if abs(material := _material(state)) <= decisive_lead:
        return False
    first, second = state.total_ships(1), state.total_ships(2)
    all_ships = first + second + _HALF_THE_HORIZON * state.layout.growth[state.owner > 0].sum()
    worst = cells.min(axis=1).max() if material > 0 else cells.max(axis=0).min()
    return np.sign(material) * (first - second + worst) > decisive_lead * all_ships
