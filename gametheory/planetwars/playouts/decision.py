"""What lies behind one of `best`'s moves."""

from dataclasses import dataclass
from functools import cached_property

from gametheory import display
from gametheory.matrix.game import MatrixGame
from gametheory.planetwars.candidates.moves import Move, Moves
from gametheory.planetwars.evaluation.horizons import forecast
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.evaluation.settings import DEFAULTS
from gametheory.planetwars.playouts.options import Orders
from gametheory.planetwars.playouts.playout import Policy
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position


@dataclass(frozen=True, eq=False, repr=False)
class Decision:
    """How `best` came to a move, as `decide` and `decisions` return it. It always sees itself as player 1.

    Attributes:
        position: What it saw.
        rows, cols: All of both players' candidates, each a `Move`.
        means, playouts: Each row's mean score, and how many playouts it got before it was dropped.
        matrix: A `MatrixGame` of the rows that were kept to the end, against the columns that they met.
        strategy: The chance with which it would play each row of `matrix`.
        move: The row that it drew.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> decision = pw.decide(pw.random_map(0))
        >>> len(decision.rows), decision.matrix.shape
        (18, (3, 5))
    """

    position: Position
    _plans: tuple[Plans, Plans]
    _payoffs: Floats
    _kept: Ints
    means: Floats
    playouts: Ints
    strategy: Floats
    _chosen: int
    orders: Orders  # those of `move` that are for this turn
    sequel: Policy  # how it means to follow the move up

    @cached_property
    def rows(self) -> Moves:
        return Moves(forecast(self.position, DEFAULTS), 1, self._plans[0])

    @cached_property
    def cols(self) -> Moves:
        return Moves(self.rows.forecast, 2, self._plans[1])

    @cached_property
    def matrix(self) -> MatrixGame:
        return MatrixGame(self._payoffs, [self.rows[k] for k in self._kept], self.cols[: self._payoffs.shape[1]])

    @property
    def move(self) -> Move:
        return self.rows[self._chosen]

    def __repr__(self) -> str:
        summary = f"On turn {self.position.turn}, best kept {len(self._kept)} of {len(self.rows)} candidates"
        strategy = display.Strategy("It plays", 1, self.matrix.rows, self.strategy)
        return display.as_text([f"{summary}, and chose to {self.move}.", strategy])
