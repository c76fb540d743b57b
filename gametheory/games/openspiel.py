"""OpenSpiel's two-player zero-sum games, as positions."""

import math
import pickle
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from gametheory.core.protocols import Position
from gametheory.errors import GameError
from gametheory.extensive.from_position import different_moves, nodes_of, tree_of, unfold
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, distinct

if TYPE_CHECKING:
    import pyspiel

# Games whose printed state is known to hold all that matters for the future.
_PRINTED_IN_FULL = {"connect_four", "goofspiel", "markov_soccer", "oshi_zumo", "tic_tac_toe"}
_CHANCE, _TERMINAL = -1, -4  # OpenSpiel's player where chance acts, and at the end of a game


class _Rules(NamedTuple):
    merge: bool
    evaluate: Callable[["pyspiel.State"], float] | None
    centre: float
    bound: float
    loops: bool


class _Position:
    """`state` is the OpenSpiel state. Moves are its action ids, and its players 0 and 1 are 1 and 2."""

    __slots__ = ("_rules", "state")

    def __init__(self, state: "pyspiel.State", rules: _Rules) -> None:
        self.state, self._rules = state, rules

    def score(self) -> float:
        if self._rules.evaluate and not self.state.is_terminal():
            return self._rules.evaluate(self.state)
        return self.state.player_return(0) - self._rules.centre * self.state.is_terminal()

    def chances(self) -> list[tuple[float, Self]]:
        if not self.state.is_chance_node():
            return []
        outcomes = self.state.chance_outcomes()
        return [(chance, type(self)(self.state.child(action), self._rules)) for action, chance in outcomes]

    def key(self) -> Hashable:
        state, player = self.state, self.state.current_player()
        # A printed chance node can leave out the moves that are waiting on it.
        if not self._rules.merge or player == _CHANCE:
            return tuple(state.history())
        return str(state), player, None if self._rules.loops else state.move_number()

    def bound(self) -> float:
        return self._rules.bound

    def __reduce__(self) -> tuple[type[Self], tuple["pyspiel.State", _Rules]]:
        # OpenSpiel pickles most states as the moves since the usual start, which loses a start made from a string.
        try:
            is_whole = _appearance(pickle.loads(pickle.dumps(self.state))) == _appearance(self.state)
        except RuntimeError:
            is_whole = False
        if not is_whole:
            raise pickle.PicklingError("OpenSpiel cannot copy this state, which did not come from its usual start")
        return type(self), (self.state, self._rules)

    def __repr__(self) -> str:
        return str(self.state)


def _appearance(state: "pyspiel.State") -> tuple[object, ...]:
    return str(state), state.current_player(), state.legal_actions(0), state.legal_actions(1), state.returns()


class _Sequential(_Position):
    __slots__ = ()

    def player(self) -> int:
        player = self.state.current_player()
        # At the end nobody is to move, and values are given for player 1.
        return player + 1 if player >= 0 else 1

    def moves(self) -> list[int]:
        return self.state.legal_actions()

    def play(self, action: int) -> Self:
        return type(self)(self.state.child(action), self._rules)

    def describe(self, action: int) -> str:
        return self.state.action_to_string(action)


class _Simultaneous(_Position):
    __slots__ = ()

    def moves(self, player: int) -> list[int | None]:
        return [] if self.state.is_terminal() else self.state.legal_actions(player - 1) or [None]

    def step(self, first: int | None, second: int | None) -> Self:
        state = self.state.clone()
        if state.is_simultaneous_node():
            state.apply_actions([-1 if action is None else action for action in (first, second)])
        else:
            state.apply_action(second if first is None else first)
        return type(self)(state, self._rules)


class _HiddenSequential(_Sequential):
    __slots__ = ()

    def information(self) -> str:
        return self.state.information_state_string()


class _HiddenSimultaneous(_Simultaneous):
    __slots__ = ()

    def information(self, player: int) -> str:
        return self.state.information_state_string(player - 1)


@tree_of.register
def _tree_of_states(position: _HiddenSequential | _HiddenSimultaneous) -> ExtensiveGame:
    """Walks OpenSpiel's own states, since wrapping each as a position takes several times as long."""
    root, game = position.state, position.state.get_game()
    if root.history():
        raise GameError(
            "solve a game with hidden information from its first state: a later one has settled what the players "
            "cannot see, and solving from there would let both see it"
        )
    nodes = nodes_of(position) if isinstance(position, _HiddenSimultaneous) else unfold(root, _Expander().expand)
    return ExtensiveGame(nodes, title=game.get_type().long_name, constant=game.utility_sum())


class _Expander:
    def __init__(self) -> None:
        self._seen: tuple[dict[str, InformationSet], ...] = {}, {}

    def expand(self, state: "pyspiel.State") -> tuple[Node, Sequence["pyspiel.State"]]:
        player = state.current_player()
        if player == _TERMINAL:
            return state.player_return(0), ()
        if player < 0:
            actions, shares = zip(*state.chance_outcomes(), strict=True)
            node = InformationSet(CHANCE, None, actions, _words(state, player, actions), shares)
            return node, [*map(state.child, actions)]
        name, moves = state.information_state_string(player), state.legal_actions()
        known = self._seen[player].get(name)
        if known is None:
            known = self._seen[player][name] = InformationSet(player + 1, name, moves, _words(state, player, moves))
        elif known.moves != moves:
            raise different_moves(known, _words(state, player, moves))
        return known, [*map(state.child, moves)]


def _words(state: "pyspiel.State", player: int, actions: Sequence[int]) -> list[str]:
    words = [state.action_to_string(player, action) for action in actions]
    return words if len(set(words)) == len(words) else [*map(str, distinct(words))]


def from_openspiel(
    state: "pyspiel.State | pyspiel.Game",
    *,
    evaluate: Callable[["pyspiel.State"], float] | None = None,
    merge: bool | None = None,
    loops: bool = False,
) -> Position:
    """An OpenSpiel state as a position. Its moves are OpenSpiel's action ids.

    `gt.solve` takes a game with hidden information, and every search takes the others.

    Args:
        state: A state, or a game for its first state.
        evaluate: Estimates the first player's final return from a state where a search stops short of the end.
            By default that is its return so far.
        merge: Whether states that print alike on the same move are searched once. That is the default only for
            the few games in which it is known to be right.
        loops: Whether states that print alike are the same on any move, as `gt.solve_markov` needs if they recur.
            It leaves out the game's limit on moves, and is right only if the print holds all else that matters.

    Returns:
        The position. OpenSpiel's players 0 and 1 are 1 and 2.

    Example:
        >>> import gametheory as gt, pyspiel
        >>> gt.compare(gt.from_openspiel(pyspiel.load_game("matrix_mp"))).row.tolist()
        [0.5, 0.5]
    """
    if hasattr(state, "new_initial_state"):
        state = state.new_initial_state()
    if not hasattr(state, "get_game"):
        raise GameError(f"expected an OpenSpiel state or game, not a {type(state).__name__}")
    game, kind = state.get_game(), state.get_game().get_type()
    is_hidden = kind.information.name == "IMPERFECT_INFORMATION"
    faults = {
        f"it has {game.num_players()} players": game.num_players() != 2,
        "it is not zero-sum": kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM"),
        "it does not say what each player knows": is_hidden and not kind.provides_information_state_string,
        "it does not list its chance outcomes": kind.chance_mode.name == "SAMPLED_STOCHASTIC",
    }
    if any(faults.values()):
        raise GameError(f"{kind.short_name} cannot be used: {next(fault for fault in faults if faults[fault])}")
    centre = 0.0 if is_hidden else game.utility_sum() / 2
    pays_at_the_end = kind.reward_model.name == "TERMINAL" and evaluate is None
    bound = max(game.max_utility() - centre, centre - game.min_utility()) if pays_at_the_end else math.inf
    merges = loops or (kind.short_name in _PRINTED_IN_FULL if merge is None else merge)
    rules = _Rules(merges, evaluate, centre, bound, loops)
    if kind.dynamics.name == "SIMULTANEOUS":
        return (_HiddenSimultaneous if is_hidden else _Simultaneous)(state.clone(), rules)
    return (_HiddenSequential if is_hidden else _Sequential)(state.clone(), rules)
