"""What a user may bring to guide the search: priors for moves, and a value function that is asked in batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.policies import Policy, strategy_in
from gametheory.core.protocols import Move, SimultaneousPosition, UsersPosition, index_of, name_of
from gametheory.core.turns import unwrapped
from gametheory.errors import GameError, IllegalMoveError
from gametheory.search.mcts.selection import UCT, Path, Plan, back_up
from gametheory.search.mcts.tree import Tree
from gametheory.search.tables import Table

_DOUBT = 0.1  # the share of a prior that is spread evenly, so that a wrong one can be overcome
_FINISHED_FOR_EACH_WAITING = 8  # early batches are small, since they would be chosen knowing nothing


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


class Batch:
    """Simulations that wait for `evaluate` to score their last positions, at most `size` at a time.

    Meanwhile each counts as a visit that gave the mean result, which sends the next ones elsewhere.
    """

    def __init__(self, evaluate: Batched, size: int, tree: Tree, table: Table, plan: Plan) -> None:
        self._evaluate, self._size, self._tree, self._table, self._plan = evaluate, size, tree, table, plan
        self._waiting: list[tuple[Path, int, float, float]] = []
        self._positions: list[UsersPosition] = []
        self._visited: list[int] = []
        self._before: dict[int, tuple[float, float]] = {}  # a move's weight and merit
        self._finished, self._range = 0, (math.inf, -math.inf)

    def add(
        self, path: Path, leaf: int, position: SimultaneousPosition, rewards: float, weight: float
    ) -> tuple[float, float]:
        """The `leaf` is worth `rewards`, and `weight` times `position`. Return the range of the payoffs so far."""
        self._waiting.append((path.copy(), leaf, rewards, weight))
        self._positions.append(own_position(unwrapped(position)))
        if len(self._waiting) >= min(self._size, self._finished // _FINISHED_FOR_EACH_WAITING):
            self.finish()
        else:
            self._pretend(path, leaf)
        return self._range

    def _pretend(self, path: Path, leaf: int) -> None:
        tree = self._tree
        for node, row, col, _ in path:
            if self._plan.rule == UCT and (rows := tree.rows[node]):
                for move, sign in (tree.first[node] + row.move, 1), (tree.first[node] + rows + col.move, -1):
                    tries, merit = tree.weights[move], tree.merits[move]
                    self._before.setdefault(move, (tries, merit))
                    tree.weights[move] += 1
                    tree.merits[move] += merit / tries if tries else sign * tree.means[node]
        for node in leaf, *[node for node, *_ in path]:
            self._visited.append(node)
            tree.visits[node] += 1

    def finish(self) -> None:
        """Take back what was pretended, and learn the true results."""
        tree = self._tree
        for node in self._visited:
            tree.visits[node] -= 1
        for move, (tries, merit) in self._before.items():
            tree.weights[move], tree.merits[move] = tries, merit
        for (path, leaf, rewards, weight), value in zip(self._waiting, self._values(), strict=True):
            self._range = back_up(tree, self._table, self._plan, path, leaf, rewards + weight * value, *self._range)
        self._finished += len(self._waiting)
        self._waiting, self._positions, self._visited, self._before = [], [], [], {}

    def _values(self) -> list[float]:
        """A finished game's score belongs to the turn that ended it, so only the rest is discounted."""
        evaluate = self._evaluate
        values = evaluate.values(self._positions)
        if evaluate.discount < 1:
            scores = Batched(lambda unfinished: np.zeros(len(unfinished)), candidates=evaluate.candidates)
            values += (1 - evaluate.discount) * (scores.values(self._positions) - values)
        return values.tolist()
