"""A game tree with chance and information sets, and its matrix."""

import functools
import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gametheory import display
from gametheory.core.protocols import HIDDEN_INFORMATION
from gametheory.errors import GameError, LimitError, player_number
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, children_of, sets_of
from gametheory.extensive.sequence_form import SequenceForm, Sequences, outline
from gametheory.matrix.game import MatrixGame, Strategy, strategy_weights
from gametheory.matrix.types import Number, Numbers

Behaviour: TypeAlias = Mapping[Hashable, Strategy]

MAX_STRATEGIES = 10_000
MAX_CELLS = 1_000_000

_NOT_REACHED = -1
_TOO_LARGE = (
    f"a tree's matrix is limited to {MAX_STRATEGIES:,} strategies a side and {MAX_CELLS:,} cells, and this one has "
    "more. gt.solve needs no matrix"
)

_Strategies = dict[InformationSet, NDArray[np.intp]]  # a player's pure ones: at each set, the index of each one's move
"""For what a player knows at each information set: a move, or probabilities in a list or in a dict by move."""


def mix_at(given: Mapping[InformationSet, Numbers], node: InformationSet) -> list[Number]:
    """What a strategy does at a set that it leads to. Where there is one move, it need not say."""
    if node in given:
        return list(given[node])
    if len(node.moves) > 1:
        raise GameError(f"the strategy does not say what player {node.player} does {node.phrase}")
    return [1]


class _Place:
    """A node as a position, so that searches take a tree in which nothing is hidden."""

    keeps_order = True

    def __init__(self, game: "ExtensiveGame", index: int) -> None:
        self._game, self._index = game, index

    @property
    def _node(self) -> Node:
        if self._game.has_hidden_information:
            raise GameError(HIDDEN_INFORMATION)
        return self._game.nodes[self._index]

    def player(self) -> int:
        return (node.player or 1) if isinstance(node := self._node, InformationSet) else 1

    def moves(self) -> Sequence[Hashable]:
        return node.moves if isinstance(node := self._node, InformationSet) else []

    def play(self, move: Hashable) -> "_Place":
        return _Place(self._game, self._game.children[self._index][self.moves().index(move)])

    def chances(self) -> list[tuple[float, "_Place"]]:
        shares = node.probabilities if isinstance(node := self._node, InformationSet) else []
        children = self._game.children[self._index]
        return [(float(share), _Place(self._game, child)) for share, child in zip(shares, children, strict=False)]

    def score(self) -> float:
        return 0.0 if isinstance(node := self._node, InformationSet) else float(node)


class ExtensiveGame(_Place):
    """A game's whole tree, as `extensive_form` and `read_game` give it. Player 1 maximises.

    Attributes:
        nodes: Each node's information set, or at a leaf its payoff. A node is followed by its subtrees.
        title: A name to show.
        players: The two players' names.
        constant: Player 2 gets this less the payoff.

    Example:
        >>> import gametheory as gt
        >>> gt.extensive_form(gt.games.kuhn())
        Kuhn poker: 58 nodes, with 6 information sets for Player 1 and 6 for Player 2
    """

    _repr_html_ = display.notebook_view
    openspiel_start: object = None  # the position that an OpenSpiel game's tree came from, whose policies need states

    def __init__(
        self,
        nodes: Sequence[Node],
        *,
        title: str = "",
        players: Sequence[str] = ("Player 1", "Player 2"),
        constant: Number = 0,
    ) -> None:
        super().__init__(self, 0)
        self.nodes, self.title, self.players, self.constant = nodes, title, tuple(players), constant

    @functools.cached_property
    def children(self) -> list[list[int]]:
        """For each node, where its children stand in `nodes`."""
        return children_of(self.nodes)

    @functools.cached_property
    def has_hidden_information(self) -> bool:
        """Whether any information set has more than one node."""
        decisions = [node for node in self.nodes if isinstance(node, InformationSet) and node.player != CHANCE]
        return len(set(decisions)) < len(decisions)

    def information_sets(self, player: int) -> dict[Hashable, list[Hashable]]:
        """Where a player decides.

        Args:
            player: 1 or 2.

        Returns:
            The moves at each information set, by what the player knows there.

        Example:
            >>> import gametheory as gt
            >>> gt.extensive_form(gt.games.kuhn()).information_sets(1)["the jack"]
            ['check', 'bet']
        """
        return {node.name: list(node.moves) for node in sets_of(self.nodes, player_number(player))}

    def guarantee(self, row: Behaviour) -> Number:
        """The security level of one of player 1's strategies.

        Args:
            row: For what the player knows at each information set: a move, or a dict of probabilities by move.
                A set that the strategy never leads to may be left out.

        Returns:
            The least that it gets, whatever player 2 does. It is a Fraction unless `row` holds a float.

        Example:
            >>> import gametheory as gt
            >>> always_bet = {"the jack": "bet", "the queen": "bet", "the king": "bet"}
            >>> print(gt.extensive_form(gt.games.kuhn()).guarantee(always_bet))
            -1/3
        """
        return self._security(1, row)

    def concession(self, col: Behaviour) -> Number:
        """The security level of one of player 2's strategies.

        Args:
            col: Player 2's strategy, as in `guarantee`.

        Returns:
            The most that it gives away, whatever player 1 does.

        Example:
            >>> import gametheory as gt
            >>> game = gt.extensive_form(gt.games.kuhn())
            >>> print(game.concession(gt.solve(game, exact=True).col))
            -1/18
        """
        return self._security(2, col)

    def mixes_in(self, strategy: Behaviour, player: int) -> dict[InformationSet, Numbers]:
        """The checked probabilities at each of the sets that `player`'s strategy names."""
        if not isinstance(strategy, Mapping):
            raise GameError(f"a strategy in a tree is a dict by information set, not a {type(strategy).__name__}")
        sets = {node.name: node for node in sets_of(self.nodes, player)}
        given = {}
        for name, choice in strategy.items():
            if name not in sets:
                raise GameError(f"player {player} has no information set {name!r}; see information_sets({player})")
            try:
                given[sets[name]] = strategy_weights(choice, list(sets[name].moves), ("row", "column")[player - 1])
            except GameError as error:
                raise GameError(f"{sets[name].phrase}, {error}") from None
        return given

    def _security(self, player: int, strategy: Behaviour) -> Number:
        given = self.mixes_in(strategy, player)
        form = SequenceForm(self.nodes, exact=all(weights.dtype == object for weights in given.values()))
        form.require_recall()
        behaviour = form.sides[player - 1].choices(functools.partial(mix_at, given), form.one)
        value = form.security(player, behaviour, form.payoffs)
        return value if isinstance(value, Fraction) else float(value)

    def to_matrix(self) -> MatrixGame:
        """The game as a matrix, with a row or column for each pure strategy: a move for every information set.

        Strategies that differ only at sets which they never lead to count as one.

        Returns:
            The matrix, in exact numbers. It is limited to 10,000 strategies a side and a million cells.

        Example:
            >>> import gametheory as gt
            >>> gt.extensive_form(gt.games.kuhn()).to_matrix().shape
            (27, 64)
        """
        return MatrixGame(*_normal_form(self.nodes), title=self.title, constant=self.constant)

    def __repr__(self) -> str:
        first, second = (len(sets_of(self.nodes, player)) for player in (1, 2))
        return display.one_line(
            f"{self.title or 'Game tree'}: {len(self.nodes):,} nodes, with {first:,} information "
            f"set{'s' * (first != 1)} for {self.players[0]} and {second:,} for {self.players[1]}"
        )


def _normal_form(nodes: Sequence[Node]) -> tuple[Numbers, list[str], list[str]]:
    """The payoffs, and the labels of the rows and of the columns."""
    first, second = map(pure_strategies, outline(nodes).sides)
    rows, cols = _labels(first), _labels(second)
    if len(rows) * len(cols) > MAX_CELLS:
        raise LimitError(_TOO_LARGE)
    form = SequenceForm(nodes, exact=True)
    weights = form.chances * form.payoffs
    unit = math.lcm(*{weight.denominator for weight in weights})
    leaves = (int(weight * unit) for weight in weights)
    cells: Numbers = np.zeros((len(rows), len(cols)), object)
    waiting = [(np.arange(len(rows)), np.arange(len(cols)))]  # the strategies that allow each node to be reached
    for node in nodes:
        i, j = waiting.pop()
        if not isinstance(node, InformationSet):
            cells[np.ix_(i, j)] += next(leaves)
            continue
        for move in reversed(range(len(node.moves))):
            if node.player == CHANCE:
                waiting.append((i, j))
            else:
                waiting.append((i[first[node][i] == move], j) if node.player == 1 else (i, j[second[node][j] == move]))
    return cells * Fraction(1, unit), rows, cols


def pure_strategies(side: Sequences) -> _Strategies:
    """Each set in turn splits the strategies that lead to it. Without perfect recall, it splits them all."""
    strategies: _Strategies = {}
    last_moves = {span.start + k: (node, k) for node, span in side.spans.items() for k in range(len(node.moves))}
    count = 1
    for node, span in side.spans.items():
        reached = np.ones(count, bool)
        if span.parent and not side.forgets_at:
            earlier, move = last_moves[span.parent]
            reached = strategies[earlier] == move
        copies = np.where(reached, len(node.moves), 1)
        if copies.sum() > MAX_STRATEGIES:
            raise LimitError(_TOO_LARGE)
        if copies.sum() > count:
            strategies, count = {each: moves.repeat(copies) for each, moves in strategies.items()}, copies.sum()
        strategies[node] = np.full(count, _NOT_REACHED)
        strategies[node][reached.repeat(copies)] = np.tile(np.arange(len(node.moves)), reached.sum())
    return strategies


def _labels(strategies: _Strategies) -> list[str]:
    said = [
        ["" if move == _NOT_REACHED else f"{node.action(move)} {node.phrase}" for move in moves.tolist()]
        for node, moves in strategies.items()
        if len(node.moves) > 1
    ]
    return ["; ".join(filter(None, parts)) for parts in zip(*said, strict=True)] or ["no choice"]
