"""What a user may bring to guide the search: priors for moves, and a value function that is asked in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.policies import Policy, strategy_in
from gametheory.core.protocols import Move, SimultaneousPosition, UsersPosition, name_of
from gametheory.core.turns import unwrapped
from gametheory.errors import GameError, IllegalMoveError
from gametheory.matrix.types import Floats, index_of
from gametheory.search.mcts.tree import Tree

_DOUBT = 0.1  # the share of a prior that is spread evenly, so that a wrong one can be overcome


@dataclass(frozen=True)
class Priors:
    policy: Policy

    def write(self, tree: Tree, position: SimultaneousPosition, first: int, *sides: Sequence[Move]) -> None:
        """Give their priors to both players' moves, which lie from `first` on."""
        for player, moves in enumerate(sides, 1):
            priors = self._of(position, player, moves) if len(moves) > 1 else [1.0] * len(moves)
            for k, prior in enumerate(priors, first):
                tree.priors[k] = prior
            first += len(moves)

    def _of(self, position: SimultaneousPosition, player: int, moves: Sequence[Move]) -> list[float]:
        shown, name = own_position(unwrapped(position)), f"priors={name_of(self.policy)}"
        answer, chances = self.policy(shown, player), [0.0] * len(moves)
        try:
            strategy = strategy_in(answer)
        except GameError as error:
            raise GameError(f"{name} gave no strategy: {error}") from None
        for move, chance in strategy.items():
            if (index := index_of(moves, move)) is not None:
                chances[index] = chance
            elif Candidates.of(position).are_all_moves:
                raise IllegalMoveError(
                    f"{name} must return a dict of probabilities by legal move, but it gave player {player} the move "
                    f"{move!r:.100}, and the legal moves are {moves!r:.200}. The position was:\n{shown!r:.1000}"
                )
        total = sum(chances)
        return [_DOUBT + (1 - _DOUBT) * len(moves) * chance / total if total else 1.0 for chance in chances]


def leaf_values(evaluate: Batched, leaves: Sequence[SimultaneousPosition], game: type | None) -> Floats:
    """A finished game's score belongs to the turn that ended it, so only the rest is discounted.

    A compiled search holds a copy of the class of a user's `game`, and `evaluate` must get the real one.
    """
    positions = [own_position(unwrapped(leaf)) for leaf in leaves]
    if game:
        positions = [tuple.__new__(game, cast(UsersPosition, position)) for position in positions]
    values = evaluate.values(positions)
    if evaluate.discount < 1:
        scores = Batched(lambda unfinished: np.zeros(len(unfinished)), candidates=evaluate.candidates)
        values += (1 - evaluate.discount) * (scores.values(positions) - values)
    return values
