"""OpenSpiel's two-player zero-sum games, as positions."""

import math
import pickle
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from gametheory.core.protocols import Position
from gametheory.errors import GameError
from gametheory.extensive.from_position import Members, different_moves, nodes_of, tree_of, unfold
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, distinct

if TYPE_CHECKING:
    import pyspiel

# Games whose printed state is known to hold all that matters for the future.
_PRINTED_IN_FULL = {"connect_four", "goofspiel", "markov_soccer", "oshi_zumo", "tic_tac_toe"}
_CHANCE, _TERMINAL = -1, -4  # OpenSpiel's player where chance acts, and at the end of a game
_PLACES = 12  # of a key's luck, so that the rounding in a mean does not tell states apart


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
        return [(chance, self._at(self.state.child(action))) for action, chance in outcomes]

    def _at(self, state: "pyspiel.State") -> Self:
        return type(self)(state, self._rules)

    def key(self) -> Hashable:
        state, player = self.state, self.state.current_player()
        # A printed chance node can leave out the moves that are waiting on it.
        if not self._rules.merge or player == _CHANCE:
            return tuple(state.history())
        return str(state), player, None if self._rules.loops else state.move_number()

    def bound(self) -> float:
        return self._rules.bound

    def features(self) -> list[float]:
        """OpenSpiel's observation for its first player, whose turn it is, and the count of moves if that matters."""
        kind = self.state.get_game().get_type()
        if kind.provides_observation_tensor:
            seen = self.state.observation_tensor(0)
        elif kind.provides_information_state_tensor:
            seen = self.state.information_state_tensor(0)
        else:
            raise GameError(f"OpenSpiel gives no observation of {kind.short_name} as numbers, so it cannot be learnt")
        return [*seen, self.state.current_player(), 0 if self._rules.loops else self.state.move_number()]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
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
        return type(self)(_stepped(self.state, first, second), self._rules)


def _stepped(state: "pyspiel.State", first: int | None, second: int | None = None) -> "pyspiel.State":
    state = state.clone()
    if state.is_simultaneous_node():
        state.apply_actions([-1 if action is None else action for action in (first, second)])
    else:
        state.apply_action(second if first is None else first)
    return state


class _Paying(_Position):
    """A game with rewards along the way. `paid` is how much of OpenSpiel's return has been counted.

    OpenSpiel may pay only once chance has acted, but a position's reward belongs to the move. So the move pays the
    mean, and the luck is settled with the next turn or the score. That keeps each game's total, and since luck
    averages 0, every discounted value too. With loops, luck is dropped once `is_mean_paid`, so that states recur.
    """

    __slots__ = ("_is_mean_paid", "_paid")

    def __init__(
        self, state: "pyspiel.State", rules: _Rules, paid: float | None = None, is_mean_paid: bool = False
    ) -> None:
        super().__init__(state, rules)
        if paid is None or (rules.loops and is_mean_paid and state.current_player() not in (_CHANCE, _TERMINAL)):
            paid = state.player_return(0)
        self._paid: float = paid
        self._is_mean_paid = is_mean_paid

    def reward(self, *actions: int | None) -> float:
        return self._after(*actions)[1] - self._paid

    def _after(self, *actions: int | None) -> tuple["pyspiel.State", float]:
        """The next state, and the mean return when someone next moves. An ending settles its own return."""
        state = _stepped(self.state, *actions)
        chance, total = _next_turns(state)
        return state, total / chance if chance else state.player_return(0)

    def _moved(self, *actions: int | None) -> Self:
        state, paid = self._after(*actions)
        return type(self)(state, self._rules, paid, is_mean_paid=True)

    def _at(self, state: "pyspiel.State") -> Self:
        return type(self)(state, self._rules, self._paid, self._is_mean_paid)

    def score(self) -> float:
        return super().score() - self._paid

    def key(self) -> Hashable:
        return super().key(), round(self.state.player_return(0) - self._paid, _PLACES)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        kind, arguments = super().__reduce__()
        return kind, (*arguments, self._paid, self._is_mean_paid)


def _next_turns(state: "pyspiel.State") -> tuple[float, float]:
    """The probability that anyone moves again, and the returns at those turns, weighted by their probabilities."""
    if not state.is_chance_node():
        return (0.0, 0.0) if state.is_terminal() else (1.0, state.player_return(0))
    chance = total = 0.0
    for action, share in state.chance_outcomes():
        goes_on, returns = _next_turns(state.child(action))
        chance, total = chance + share * goes_on, total + share * returns
    return chance, total


class _PayingSequential(_Paying, _Sequential):
    __slots__ = ()

    def play(self, action: int) -> Self:
        return self._moved(action)


class _PayingSimultaneous(_Paying, _Simultaneous):
    __slots__ = ()

    def step(self, first: int | None, second: int | None) -> Self:
        return self._moved(first, second)


class _HiddenSequential(_Sequential):
    __slots__ = ()

    def information(self) -> str:
        return self.state.information_state_string()


class _HiddenSimultaneous(_Simultaneous):
    __slots__ = ()

    def information(self, player: int) -> str:
        return self.state.information_state_string(player - 1)


@tree_of.register
def _tree_of_states(position: _HiddenSequential | _HiddenSimultaneous, members: Members | None = None) -> ExtensiveGame:
    """Walks OpenSpiel's own states, since wrapping each as a position takes several times as long."""
    root, game = position.state, position.state.get_game()
    if root.history():
        raise GameError(
            "solve a game with hidden information from its first state: a later one has settled what the players "
            "cannot see, and solving from there would let both see it"
        )
    if isinstance(position, _HiddenSimultaneous) or members is not None:
        nodes = nodes_of(position, members)
    else:
        nodes = unfold(root, _Expander().expand)
    tree = ExtensiveGame(nodes, title=game.get_type().long_name, constant=game.utility_sum())
    tree.openspiel_start = position
    return tree


def openspiel_mix(policy: "pyspiel.Policy", position: object, player: int) -> dict[int, float]:
    """What an OpenSpiel policy, in Python or in C++, plays at a position."""
    if not isinstance(position, _Position):
        raise GameError("an OpenSpiel policy needs OpenSpiel's states, so give the OpenSpiel game that it is for")
    state = position.state
    if not state.is_simultaneous_node():
        return dict(policy.action_probabilities(state))
    if hasattr(policy, "get_state_policy"):
        return dict(policy.get_state_policy(state, player - 1))
    return dict(policy.action_probabilities(state, player - 1))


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

    `gt.solve` and `gt.exploitability` take a game with hidden information, and every search takes the others.
    Rewards count on the turn on which they are paid, so a value leaves out those paid before `state`.

    Args:
        state: A state, or a game for its first state.
        evaluate: Estimates the first player's final return from a state where a search stops short of the end.
            By default that is its return so far.
        merge: Whether states that print alike on the same move are searched once. That is the default only for
            the few games in which it is known to be right.
        loops: Whether states that print alike are the same on any move, as `gt.solve_markov` needs if they recur.
            It leaves out the game's limit on moves, and is right only if the print holds all else that matters.
            A reward that waits on chance then counts as its mean.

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
    if is_hidden and (evaluate is not None or merge or loops):
        raise GameError(f"{kind.short_name} has hidden information, so it takes none of evaluate, merge and loops")
    if evaluate is not None and not callable(evaluate):
        raise GameError(f"evaluate must be a function of an OpenSpiel state, not {evaluate!r:.80}")
    if loops and merge is False:
        raise GameError("loops=True merges states that print alike, so leave out merge=False")
    centre = 0.0 if is_hidden else game.utility_sum() / 2
    pays_at_the_end = kind.reward_model.name == "TERMINAL"
    is_bounded = pays_at_the_end and evaluate is None
    bound = max(game.max_utility() - centre, centre - game.min_utility()) if is_bounded else math.inf
    merges = loops or (kind.short_name in _PRINTED_IN_FULL if merge is None else merge)
    rules = _Rules(merges, evaluate, centre, bound, loops)
    at_once = kind.dynamics.name == "SIMULTANEOUS"
    if is_hidden:
        return (_HiddenSimultaneous if at_once else _HiddenSequential)(state.clone(), rules)
    if pays_at_the_end:
        return (_Simultaneous if at_once else _Sequential)(state.clone(), rules)
    return (_PayingSimultaneous if at_once else _PayingSequential)(state.clone(), rules)
