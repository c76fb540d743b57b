"""A matrix game in exact fractions, as one player sees it, so that each argument is written once for both."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, cast

import numpy as np

from gametheory import display
from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import as_fractions
from gametheory.matrix.types import Exact, Labels

Mix: TypeAlias = tuple[Fraction, ...]


@dataclass(frozen=True)
class Player:
    """The row player, or the column player."""

    game: MatrixGame
    is_row: bool

    @property
    def opponent(self) -> "Player":
        return Player(self.game, not self.is_row)

    @property
    def noun(self) -> str:
        return "row" if self.is_row else "column"

    @property
    def letter(self) -> str:
        """For the player's probabilities."""
        return "p" if self.is_row else "q"

    @property
    def labels(self) -> Labels:
        return self.game.rows if self.is_row else self.game.cols

    @property
    def moves(self) -> range:
        return range(len(self.labels))

    @property
    def sign(self) -> int:
        """A payoff times this is what the player maximises."""
        return 1 if self.is_row else -1

    @property
    def payoffs(self) -> Exact:
        """The row player's payoffs, with a line for each of this player's moves."""
        return self.game.payoffs if self.is_row else self.game.payoffs.T

    def name(self, move: int) -> str:
        return f"{self.noun} {display.one_line(self.labels[move])}"

    def names(self, moves: Iterable[int]) -> str:
        first, *others = moves
        return (
            f"{self.noun}s {display.listed(self.labels[k] for k in (first, *others))}" if others else self.name(first)
        )

    def results(self, mix: Iterable[Fraction]) -> Exact:
        """The payoff when `mix` meets each of the opponent's moves."""
        return np.array(list(mix)) @ self.payoffs

    def security(self, mix: Iterable[Fraction]) -> Fraction:
        """The payoff when `mix` meets its best response."""
        return self.sign * (self.sign * self.results(mix)).min()

    def best_responses(self, mix: Mix) -> list[int]:
        """The opponent's best moves against `mix`."""
        return np.flatnonzero(self.results(mix) == self.security(mix)).tolist()

    def pure(self, move: int) -> Mix:
        return self.mix({move: Fraction(1)})

    def mix(self, weights: dict[int, Fraction]) -> Mix:
        return tuple(weights.get(move, Fraction(0)) for move in self.moves)

    def in_words(self, mix: Iterable[Fraction]) -> str:
        """A mix as it is said: "row a", or "1/3 of row a and 2/3 of row b"."""
        played = [(self.name(move), weight) for move, weight in enumerate(mix) if weight]
        return display.listed(name if weight == 1 else f"{weight} of {name}" for name, weight in played)


def as_matrix(game: GameLike | Position) -> MatrixGame:
    """A position gives the matrix of its whole tree, which accounts for chance and for what each player cannot see."""
    return extensive_form(game).to_matrix() if is_tree(game) else as_game(cast(GameLike, game))


def players(game: GameLike | Position) -> tuple[Player, Player]:
    """The row player and the column player, of the game with every payoff as a Fraction."""
    game = as_matrix(game)
    exact = MatrixGame(as_fractions(game.payoffs), game.rows, game.cols, title=game.title, constant=game.constant)
    return Player(exact, True), Player(exact, False)


def capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
