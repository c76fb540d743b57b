"""Whole-game policies, the exact best response to one, and how much that wins.

A policy is a function of (position, player) that returns a move, or a dict of probabilities by move.
Against a fixed policy the other player faces only chance, so alpha-beta finds the best response.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gametheory import display
from gametheory.core.protocols import as_position, chances_of, has_usable_key, is_simultaneous, key_of, reward_of
from gametheory.core.turns import AtOnce, InTurns, as_simultaneous
from gametheory.errors import GameError, IllegalMoveError, player_number
from gametheory.search.nash import nash_search
from gametheory.search.turn_taking import alphabeta

Policy = Callable[[Any, int], Any]


@dataclass(frozen=True, repr=False)
class BestResponse:
    """`value` is player 1's when `player` answers best. `policy` plays that answer from any position."""

    player: int
    value: float
    policy: Policy

    def __repr__(self) -> str:
        return f"With player {self.player}'s best response, player 1 gets {display.number(self.value)}"


def best_response(state: Any, policy: Policy, player: int, depth: int | None = None) -> BestResponse:
    """`player`'s exact best response to the other player's `policy`, `depth` turns deep or to the end."""
    fixed = _Fixed({3 - player_number(player): policy})

    def search(position: Any) -> Any:
        return alphabeta(_Facing(as_simultaneous(as_position(position)), fixed), depth, ordering=False)

    return BestResponse(player, search(state).first_players_value, lambda position, _: search(position).move)


def exploitability(state: Any, policy: Policy, player: int = 1, depth: int | None = None) -> float:
    """How much less than the game's value `player` gets with `policy`, against the best response."""
    against = best_response(state, policy, 3 - player_number(player), depth).value
    value = (
        nash_search(state, depth).value
        if is_simultaneous(as_position(state))
        else alphabeta(state, depth).first_players_value
    )
    return max(0.0, value - against if player == 1 else against - value)


def head_to_head(state: Any, first: Policy, second: Policy, depth: int | None = None) -> float:
    """Player 1's exact expected result when both players follow these policies."""
    facing = _Facing(as_simultaneous(as_position(state)), _Fixed({1: first, 2: second}))
    return alphabeta(facing, depth, ordering=False).value


def nash_policy(depth: int | None = None) -> Policy:
    """Play the mixed strategy that `nash_search` finds, `depth` turns deep or to the end."""

    def policy(position: Any, player: int) -> Any:
        if not is_simultaneous(position):
            return alphabeta(position, depth).move
        found = nash_search(position, depth)
        moves, weights = (found.rows, found.row) if player == 1 else (found.cols, found.col)
        return dict(zip(moves, weights.tolist(), strict=True))

    return _by_key(policy)


def alphabeta_policy(depth: int | None = None) -> Policy:
    """Play alpha-beta's move. Where both move at once, it assumes that the opponent sees each move first."""

    def policy(position: Any, player: int) -> Any:
        if is_simultaneous(position):
            return alphabeta(InTurns(position, player), depth and 2 * depth).move
        return alphabeta(position, depth).move

    return _by_key(policy)


def _by_key(policy: Policy) -> Policy:
    """Mark a policy that treats positions with the same `key()` alike, so that they can be merged."""
    policy.follows_key = True  # type: ignore[attr-defined]
    return policy


class _Fixed:
    """The players whose policies are fixed. A policy is asked once about each position."""

    def __init__(self, policies: dict[int, Policy]) -> None:
        self.policies = policies
        self.free = 2 if list(policies) == [1] else 1
        self._merges = all(hasattr(policy, "follows_key") for policy in policies.values())
        self._known: dict[Any, list[tuple[Any, float]]] = {}

    def key(self, view: Any) -> Any:
        position = view.viewed if isinstance(view, AtOnce) else view
        return key_of(position) if self._merges else position

    def mix(self, view: Any, player: int) -> list[tuple[Any, float]]:
        if not has_usable_key(key := self.key(view)):
            return self._ask(view, player)
        if (key, player) not in self._known:
            self._known[key, player] = self._ask(view, player)
        return self._known[key, player]

    def _ask(self, view: Any, player: int) -> list[tuple[Any, float]]:
        legal = view.moves(player)
        if len(legal) == 1:
            return [(legal[0], 1.0)]
        chosen = self.policies[player](view.viewed if isinstance(view, AtOnce) else view, player)
        mix = chosen if isinstance(chosen, Mapping) else {chosen: 1.0}
        if not (all(weight >= 0 for weight in mix.values()) and abs(sum(mix.values()) - 1) < 1e-9):
            raise GameError(f"player {player}'s policy gave probabilities that are negative or do not sum to 1: {mix}")
        for move in mix:
            if mix[move] and move not in legal:
                raise IllegalMoveError(f"player {player}'s policy chose {move!r}, but the legal moves are {legal}")
        return [(legal[legal.index(move)], float(weight)) for move, weight in mix.items() if weight]


@dataclass(frozen=True, eq=False)
class _Facing:
    """The free player chooses a move, and then chance makes the fixed players' moves."""

    view: Any
    fixed: _Fixed
    chosen: tuple[Any, ...] = ()

    def player(self) -> int:
        return self.fixed.free

    def moves(self) -> Sequence[Any]:
        if not (len(self.view.moves(1)) and len(self.view.moves(2))):
            return []
        return [None] if len(self.fixed.policies) == 2 else self.view.moves(self.fixed.free)

    def _pairs(self, move: Any) -> list[tuple[float, tuple[Any, Any]]]:
        ones, twos = (self.fixed.mix(self.view, who) if who in self.fixed.policies else [(move, 1.0)] for who in (1, 2))
        return [(p * q, (one, two)) for one, p in ones for two, q in twos]

    def play(self, move: Any) -> "_Facing":
        return _Facing(self.view, self.fixed, (move,))

    def reward(self, move: Any) -> float:
        return sum(chance * reward_of(self.view, pair) for chance, pair in self._pairs(move))

    def chances(self) -> list[tuple[float, "_Facing"]]:
        if self.chosen:
            return [(chance, _Facing(self.view.step(*pair), self.fixed)) for chance, pair in self._pairs(*self.chosen)]
        return [(chance, _Facing(view, self.fixed)) for chance, view in chances_of(self.view)]

    def score(self) -> float:
        return sum(chance * after.score() for chance, after in self.chances()) if self.chosen else self.view.score()

    def key(self) -> Any:
        return self.fixed.key(self.view), self.chosen
