"""Best responses in a tree, to policies that see only their information."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, NoReturn, TypeAlias

from gametheory.core.checks import information_of
from gametheory.core.protocols import Move, UsersPosition, is_simultaneous
from gametheory.errors import GameError
from gametheory.extensive.from_position import Members, tree_of
from gametheory.extensive.game import Behaviour, ExtensiveGame, mix_at
from gametheory.extensive.nodes import InformationSet
from gametheory.extensive.sequence_form import SequenceForm
from gametheory.extensive.solution import TreeSolution, solve_tree
from gametheory.matrix.types import Number, index_of

_ROUNDING = 1e-6  # a network's answers are in 32 bits


class StatedMix(NamedTuple):
    """A policy's moves at one position, each with its probability, which sampling may have put off by `noise`."""

    mix: Sequence[tuple[Move, float]]
    noise: float = 0.0


InformedPolicy: TypeAlias = TreeSolution | Behaviour | Callable[[UsersPosition, int], StatedMix] | None
"""None plays at random."""


class _UnseenError(GameError, AttributeError):
    """It is an AttributeError too, so that `hasattr` works."""


class SetView(NamedTuple):
    """What a policy is shown of an `ExtensiveGame`: all that its player knows."""

    among: InformationSet

    def player(self) -> int:
        return self.among.player

    def information(self, *player: int) -> Hashable:
        return self.among.name

    def moves(self, *player: int) -> list[Hashable]:
        return list(self.among.moves)

    def describe(self, move: Hashable) -> str:
        return self.among.words[self.among.moves.index(move)]

    def __getattr__(self, name: str) -> NoReturn:
        raise _UnseenError(
            f"the policy asks for position.{name}, but in a tree it may see only information(), moves(), player() and "
            "describe(move): anything else could peek at hidden information"
        )


class PureStrategy(dict[Hashable, Hashable]):
    """One player's move at each information set. It is also a function of (position, player)."""

    def __init__(self, player: int, moves: Mapping[Hashable, Hashable]) -> None:
        super().__init__(moves)
        self.player = player

    def check_seat(self, player: int) -> None:
        if player != self.player:
            raise GameError(f"this is player {self.player}'s best response, so it cannot play for player {player}")

    def __call__(self, position: UsersPosition, player: int) -> Hashable:
        self.check_seat(player)
        known = information_of(position, player) if is_simultaneous(position) else information_of(position)
        if known not in self:
            raise GameError(f"this position's information() names none of player {player}'s information sets")
        return self[known]


class Profile:
    """A tree, in which one player or both follow `policies`. Values are player 1's."""

    def __init__(self, start: UsersPosition, policies: Mapping[int, InformedPolicy]) -> None:
        self._members: Members = {}
        asks_positions = any(callable(policy) and not isinstance(policy, Mapping) for policy in policies.values())
        self._game: ExtensiveGame = tree_of(start, self._members if asks_positions else None)
        self._form = SequenceForm(self._game.nodes, exact=False)
        self._form.require_recall()
        self._behaviours = {player: self._behaviour(policy, player) for player, policy in policies.items()}

    def value(self) -> float:
        """The expected result, if a player who has no policy makes a best response."""
        if len(self._behaviours) == 2:
            return float(self._form.expected([self._behaviours[1], self._behaviours[2]], self._form.payoffs))
        ((player, behaviour),) = self._behaviours.items()
        return float(self._form.security(player, behaviour, self._form.payoffs))

    def response(self, player: int) -> PureStrategy:
        best = self._form.best_moves(player, self._behaviours[3 - player])
        return PureStrategy(player, {node.name: node.moves[move] for node, move in reversed(best.items())})

    def loss(self, player: int) -> float:
        """How much less than V the policy of `player` gets."""
        shortfall = float(solve_tree(self._game, exact=False).value) - self.value()
        return max(0.0, shortfall if player == 1 else -shortfall)

    def _behaviour(self, policy: InformedPolicy, player: int) -> list[Number]:
        side = self._form.sides[player - 1]
        if policy is None:
            return side.behaviour([0.0] * side.size, 1.0)
        if isinstance(policy, PureStrategy):
            policy.check_seat(player)
        if isinstance(policy, TreeSolution):
            policy = policy.row if player == 1 else policy.col
        if isinstance(policy, Mapping):
            return side.choices(functools.partial(mix_at, self._game.mixes_in(policy, player)), 1.0)
        return side.choices(functools.partial(self._asked, policy), 1.0)

    def _asked(self, policy: Callable[[UsersPosition, int], StatedMix], node: InformationSet) -> list[float]:
        """It is asked at every position of the set, since an answer that differs shows that it peeks."""
        if len(node.moves) == 1:
            return [1.0]
        (first, moves), *others = self._members.get(node) or [(SetView(node), node.moves)]
        mix = _weights(policy(first, node.player), moves, node)
        for position, moves in others:
            answer = policy(position, node.player)
            weights = _weights(answer, moves, node)
            if any(abs(a - b) > _ROUNDING + answer.noise for a, b in zip(mix, weights, strict=True)):
                raise GameError(
                    f"player {node.player}'s policy peeks at hidden information: {node.phrase}, it plays differently "
                    "in two positions that look the same to that player. Let it use only position.information() and "
                    f"its moves. The positions were:\n{first!r:.200}\n{position!r:.200}"
                )
        return mix


def _weights(answer: StatedMix, moves: Sequence[Move], node: InformationSet) -> list[float]:
    weights = [0.0] * len(moves)
    for move, chance in answer.mix:
        if (index := index_of(moves, move)) is None:
            raise GameError(f"{node.phrase}, player {node.player}'s policy plays {move!r:.80}, which is not legal")
        weights[index] += chance
    return weights
