"""The main job: a position's payoff matrix, its value V, and alpha-beta's two values beside it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gametheory import display
from gametheory.core.compiling import compiled
from gametheory.core.narrowing import narrowed
from gametheory.core.protocols import as_position, chances_of, describe, is_over, is_simultaneous
from gametheory.core.turns import InTurns
from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.simplex import Floats, allowed_gap
from gametheory.matrix.solution import Solution
from gametheory.matrix.solving import solve
from gametheory.search.nash import NashSearch, plies_in, simultaneous_form
from gametheory.search.running import TO_THE_END, Budget
from gametheory.search.turn_taking import alphabeta


class Choice(NamedTuple):
    """What one method has player 1 do, what it expects, and what it gets against the best reply."""

    method: str
    strategy: Floats
    expects: float
    gets: float
    reply: Any
    exploited_by: float  # V less `gets`


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`maximin` <= `value` <= `minimax`: alpha-beta moving first, V, and alpha-beta moving second.

    All are player 1's. `looked_at` is how much alpha-beta had to look at in each move order: cells of the
    matrix at depth 1, and otherwise positions.
    """

    position: Any
    depth: int | None
    solution: Solution
    maximin: float
    value: float
    minimax: float
    choices: tuple[Choice, Choice, Choice]
    looked_at: tuple[int, int]

    _repr_html_ = display.notebook_view

    @property
    def matrix(self) -> MatrixGame:
        return self.solution.game

    @property
    def row(self) -> Floats:
        return self.solution.row

    @property
    def col(self) -> Floats:
        return self.solution.col

    @property
    def has_saddle_point(self) -> bool:
        """Whether the matrix has one. Below depth 1 its cells are V's, so they get V's tolerance."""
        payoffs = self.matrix.payoffs
        slack = 0 if self.depth == 1 else allowed_gap(payoffs.min(), payoffs.max())
        return bool(self.matrix.minimax - self.matrix.maximin <= slack)

    @property
    def mixing_gain(self) -> float:
        """How much more player 1 can be sure of by mixing than by alpha-beta's pure moves."""
        return self.value - self.maximin

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values that JSON can hold."""
        return self.solution.to_dict() | {
            "maximin": self.maximin,
            "value": self.value,
            "minimax": self.minimax,
            "saddle_point": self.has_saddle_point,
            "mixing_gain": self.mixing_gain,
            "looked_at": list(self.looked_at),
            "choices": [
                {**choice._asdict(), "strategy": choice.strategy.tolist(), "reply": str(choice.reply)}
                for choice in self.choices
            ],
            "matrix": self.matrix.payoffs.tolist(),
        }

    def verdict(self) -> list[str]:
        """Whether mixing matters and what alpha-beta had to look at, in two sentences."""
        saddle = "The matrix has a saddle point" if self.has_saddle_point else "The matrix has no saddle point"
        gain = f"mixing gains {display.rounded(self.mixing_gain)}" if self.mixing_gain else "mixing gains nothing"
        scored = f"of its {self.matrix.payoffs.size:,} cells" if self.depth == 1 else "positions"
        first, second = self.looked_at
        return [
            f"{saddle}; {gain}.",
            f"Alpha-beta looked at {first:,} {scored} moving first, and {second:,} moving second.",
        ]

    def headline(self) -> str:
        maximin, value, minimax = map(display.rounded, (self.maximin, self.value, self.minimax))
        return f"{maximin} (alpha-beta moving first) <= V = {value} <= {minimax} (moving second)"

    def __repr__(self) -> str:
        lines = [self.headline(), *self.verdict(), "Player 1 plays", *display.mix(self.matrix.rows, self.row)]
        return "\n".join([*lines, "Player 2 plays", *display.mix(self.matrix.cols, self.col)])


@compiled
class _OneTurn(NamedTuple):
    """A matrix as a game, so that alpha-beta can search it."""

    payoffs: Floats
    row: int = -1
    col: int = -1

    def moves(self, player: int) -> range:
        return range(self.payoffs.shape[player - 1] if self.row < 0 else 0)

    def step(self, row: int, col: int) -> "_OneTurn":
        return _OneTurn(self.payoffs, row, col)

    def score(self) -> float:
        return self.payoffs[self.row, self.col]

    def key(self) -> tuple[int, int]:
        return self.row, self.col


def compare(
    state: Any, candidates: int | None = None, depth: int | None = 1, *, method: str = "auto", settings: Any = None
) -> Comparison:
    """Score both players' moves into a payoff matrix, solve it, and set V beside alpha-beta's values.

    `candidates` is the most moves a side: by default 12 for Planet Wars, and all of them for other games.
    Each cell is the value of the position `depth` turns on, or at the end of the game if that is None.
    `method` is as for `solve`, and `settings` are Planet Wars's.
    """
    position = _checked(simultaneous_form(as_position(state, candidates, settings)), candidates)
    turns = Budget(None if depth is None else whole_number("depth", depth, 1)).depth
    moves = position.moves(1), position.moves(2)
    if turns == 1 and hasattr(position, "payoffs"):
        payoffs = position.payoffs()
    else:
        with Budget() as budget:
            payoffs = NashSearch(position).solve(position, turns, budget, whole=True).payoffs
    labels = ([describe(position, move) for move in side] if hasattr(position, "describe") else side for side in moves)
    solution = solve(MatrixGame(payoffs, *labels), method)
    searched = _OneTurn(solution.game.payoffs) if turns == 1 else position
    plies = None if turns == TO_THE_END else plies_in(turns)
    # One turn is searched in the matrix's own order, so that a reader can count the cells by hand.
    search = functools.partial(alphabeta, ordering=turns > 1, table=turns > 1)
    first, second = (search(InTurns(searched, leader), plies) for leader in (1, 2))
    # Moving second, player 1 answers the move that player 2 shows.
    answer = search(InTurns(searched, 2).play(second.move), plies and plies - 1).move
    own_moves: Sequence[Any] = searched.moves(1)
    leading, answering = (np.eye(1, len(own_moves), list(own_moves).index(move))[0] for move in (first.move, answer))
    maximin, minimax = first.value, second.first_players_value
    # V is known to within the solver's tolerance, and alpha-beta's values are exact bounds on it.
    value = min(max(float(solution.value), maximin), minimax)
    work = (first.leaves, second.leaves) if turns == 1 else (first.nodes, second.nodes)
    choices = (
        _choice("alpha-beta moving first", leading, maximin, value, solution.game),
        _choice("Nash", solution.row, value, value, solution.game),
        _choice("alpha-beta moving second", answering, minimax, value, solution.game),
    )
    return Comparison(position, depth, solution, maximin, value, minimax, choices, work)


def _checked(position: Any, candidates: int | None) -> Any:
    if not is_simultaneous(position):
        raise GameError("the players take turns in this game, so alpha-beta finds V itself: use gt.alphabeta")
    if chances_of(position):
        raise GameError("chance moves first here, so there is no matrix yet: compare one of position.chances()")
    if is_over(position):
        raise GameError("the game is over, so there are no moves to compare")
    return position if candidates is None else narrowed(position, candidates)


def _choice(method: str, strategy: Floats, expects: float, value: float, game: MatrixGame) -> Choice:
    payoffs = strategy @ game.payoffs
    gets = float(payoffs.min())
    return Choice(method, strategy, expects, gets, game.cols[int(payoffs.argmin())], max(0.0, value - gets))
