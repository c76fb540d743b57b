"""A game whose positions have all been listed. A bot's play is then a table, and its score needs no games."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from gametheory._runtime.progress import progress_bar
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates
from gametheory.core.guard import exactly
from gametheory.core.protocols import Evaluator, Move, MoveGenerator, UsersPosition, name_of, offers
from gametheory.core.rng import watched
from gametheory.core.walk import identity_of
from gametheory.errors import GameError, IllegalMoveError, LimitError
from gametheory.markov.from_position import MarkovWalk
from gametheory.markov.game import Ints, MarkovGame, owners_of, starts_of
from gametheory.markov.responses import ROUNDING
from gametheory.markov.solution import MarkovSolution
from gametheory.markov.solver import solve_game, vouched_for
from gametheory.matrix.types import Floats, index_of

PLAYERS = 1, 2
SIGNS = {1: 1, 2: -1}
_POSITIONS_A_CALL = 10_000
_SLIGHT_DISCOUNT = 1 - 1e-6

Policy: TypeAlias = dict[int, Floats]
"""For each seat, a probability for every move of every state, in one flat array."""


class CannotListError(Exception):
    """Says why the study has to play matches."""


@dataclass(frozen=True)
class _Deal:
    """Chance picks one of several starts."""

    starts: tuple[UsersPosition, ...]

    def chances(self) -> list[tuple[float, UsersPosition]]:
        return [(1 / len(self.starts), start) for start in self.starts]

    def step(self, first: Move, second: Move) -> None:
        """It is never called, but shows that both players move at once."""


class Listing:
    """All that can be reached from `starts`. Payoffs are player 1's, in flat arrays with a number for each cell.

    Attributes:
        turns: The states in which the players move. Only the first may be chance's.
    """

    def __init__(self, starts: Sequence[UsersPosition], moves: MoveGenerator | None, discount: float, limit: int):
        def walked() -> tuple[MarkovWalk, MarkovGame]:
            start: UsersPosition = starts[0] if len(starts) == 1 else _Deal(tuple(starts))
            walk = MarkovWalk(start, limit)
            return walk, walk.game()

        try:
            with watched() as dice:
                self._walk, self.game = exactly(walked, starts[0], limit)
        except LimitError:
            raise CannotListError(f"the game is too large to list within limit={limit:,} positions") from None
        if dice.was_put_back:
            raise CannotListError("the game draws random numbers when it lists its moves")
        self.positions, self.discount, self._moves = self._walk.positions, discount, moves
        self.turns = range(not self._walk.starts_with_a_turn, len(self.game))
        if not len(self.turns):
            raise GameError("the game is over at its start, so there is nothing to study")
        self.state_by_cell = owners_of(self.game.starts)
        self.move_by_cell = {player: self.game.moves_by_cell(player) for player in PLAYERS}
        self._offered = {player: self._candidates(player) for player in PLAYERS}
        self._stacks: dict[int | None, list[Ints]] = {}

    def stacks(self, most: int | None) -> list[Ints]:
        """For each shape, the cells of the first `most` candidates a side, by [state, row, column]."""
        if most not in self._stacks:
            (rows, first_rows), (cols, first_cols) = self._offered.values()
            shapes = np.column_stack([np.diff(first_rows), np.diff(first_cols)]).clip(1, most)
            kinds, self._stacks[most] = np.ravel_multi_index(tuple(shapes.T), shapes.max(axis=0) + 1), []
            for kind in np.unique(kinds):
                states = np.flatnonzero(kinds == kind)[:, None, None]
                m, n = shapes[states.flat[0]]
                i, j = rows[first_rows[states] + np.arange(m)[:, None]], cols[first_cols[states] + np.arange(n)]
                self._stacks[most].append(self.game.starts[states] + i * self.game.shapes[states, 1] + j)
        return self._stacks[most]

    def _candidates(self, player: int) -> tuple[Ints, Ints]:
        """Each candidate's place among its state's legal moves, and where each state's candidates begin."""
        if self._moves is None:
            firsts = self.game.move_starts[player - 1]
            return np.arange(firsts[-1]) - firsts[owners_of(firsts)], firsts
        generator, places = Candidates(self._moves), [[0]] * self.turns.start
        for position in self.positions[self.turns.start :]:
            places.append(self.places(position, player, generator.moves_at(position, player), name_of(self._moves)))
        return np.concatenate(places), starts_of(np.array(list(map(len, places))))

    def places(self, position: UsersPosition, player: int, moves: Sequence[Move], source: str) -> list[int]:
        legal = list(position.moves(player))
        places = [place for move in moves if (place := index_of(legal, move)) is not None]
        if not places or len(places) < len(moves):
            raise IllegalMoveError(f"{source} gave player {player} {moves!r:.100}, but the legal moves are {legal}")
        return places

    def ahead(self, values: Floats, discount: float) -> Floats:
        """The cells, if each state is worth one of `values` a turn later."""
        return self.game.rewards + discount * (self.game.transitions @ values)

    def cells_by(self, evaluate: Evaluator | None) -> Floats:
        """With no evaluator, each position is worth its `score()`. Only the candidates' cells need be filled in."""
        if evaluate is None:
            evaluate = Batched(lambda positions: [position.score() for position in positions])
        if isinstance(evaluate, Batched):
            firsts = self.turns[::_POSITIONS_A_CALL]
            values = [evaluate.values(self.positions[first : first + _POSITIONS_A_CALL]) for first in firsts]
            return self.ahead(np.concatenate([np.zeros(self.turns.start), *values]), evaluate.discount)
        cells, payoffs = np.zeros(len(self.game.rewards)), Candidates(evaluate=evaluate).payoffs
        for matrix in progress_bar(iterable=[each for stack in self.stacks(None) for each in stack], desc="Evaluating"):
            if (state := int(self.state_by_cell[matrix[0, 0]])) in self.turns:
                i, j = np.divmod(matrix - self.game.starts[state], self.game.shapes[state, 1])
                position = self.positions[state]
                rows, cols = (list(position.moves(player)) for player in PLAYERS)
                cells[matrix] = payoffs(position, [rows[k] for k in i[:, 0]], [cols[k] for k in j[0]])
        return cells

    def evaluator_of(self, cells: Floats) -> Evaluator:
        def look_up(position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
            if (state := self._walk.states.get(identity_of(position))) is None:
                raise CannotListError("a bot searches positions that cannot be recognised when they recur")
            matrix = cells[slice(*self.game.starts[state : state + 2])].reshape(self.game.shapes[state])
            return matrix[np.ix_(self.places(position, 1, rows, "moves"), self.places(position, 2, cols, "moves"))]

        return look_up

    @functools.cached_property
    def solution(self) -> MarkovSolution:
        return self._solved(self.game)

    @functools.cached_property
    def hasty_solution(self) -> MarkovSolution:
        """Where play need not end, a move can keep a value and never collect it. A slight discount shows that."""
        is_endless = self.solution._found.discount != self.discount
        return solve_game(self.game, _SLIGHT_DISCOUNT) if is_endless else self.solution

    @functools.cached_property
    def stake(self) -> float:
        """The most that a player can win: by a final score, in one turn, or on average if the other helps it."""
        most = max([np.abs(self.game.rewards).max(), *map(abs, self._walk.scores)])
        if offers(self.positions[-1], "reward"):
            together = np.column_stack([np.diff(self.game.starts), np.ones(len(self.game))])
            for shapes in together, together[:, ::-1]:
                helped = MarkovGame(self.game.rewards, self.game.transitions, shapes=shapes)
                most = max(most, abs(self._solved(helped).value))
        return float(most) or 1.0

    def score(self, policy: Policy, other: Policy | None) -> float:
        """The mean over both seats, against the `other` policy or else the best response."""
        seatings = ({seat: policy[seat]} | ({3 - seat: other[3 - seat]} if other else {}) for seat in PLAYERS)
        as_first, as_second = (self._solved(self._left_by(fixed)).value for fixed in seatings)
        return round(0.5 + (as_first - as_second) / (4 * self.stake), 9)

    def _left_by(self, fixed: Policy) -> MarkovGame:
        """The game in which the `fixed` players' moves are left to chance, with only the states that it can reach."""
        chances, choice_by_cell, shapes = np.ones(1), self.state_by_cell, np.ones_like(self.game.shapes)
        for player in PLAYERS:
            if player in fixed:
                chances = chances * fixed[player][self.move_by_cell[player]]
            else:
                choice_by_cell, shapes[:, player - 1] = self.move_by_cell[player], self.game.shapes[:, player - 1]
        cells, firsts = np.flatnonzero(chances), starts_of(shapes.prod(axis=1))
        mixing = scipy.sparse.csr_array((chances[cells], (choice_by_cell[cells], cells)), (firsts[-1], len(chances)))
        rewards, onward = mixing @ self.game.rewards, mixing @ self.game.transitions
        rewards[np.abs(rewards) <= ROUNDING * self.stake] = 0.0  # or a loop that breaks even would gain for ever
        graph = scipy.sparse.csr_array((onward.data, onward.indices, onward.indptr[firsts]), (len(shapes),) * 2)
        is_reached = np.zeros(len(shapes), bool)
        is_reached[scipy.sparse.csgraph.breadth_first_order(graph, 0, return_predecessors=False)] = True
        choices = is_reached[owners_of(firsts)]
        return MarkovGame(rewards[choices], onward[choices][:, is_reached], shapes=shapes[is_reached])

    def _solved(self, game: MarkovGame) -> MarkovSolution:
        """Only the start's value has to be proved."""
        solution = solve_game(game, self.discount, self._walk)
        return solution if np.isfinite(solution.value) and solution._found.closed()[0] else vouched_for(solution)
