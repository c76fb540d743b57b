"""What a position must offer. Nothing needs to inherit from these.

Players are 1 and 2. Player 1 maximises, and all scores and rewards are player 1's. A position never
changes: a move returns a new one. A `step` or `play` that throws dice names a last argument `random`, and is given a
seeded `random.Random`.
"""

import functools
import inspect
from collections.abc import Callable, Hashable, Iterable, Sequence
from random import Random
from typing import Any, Literal, Protocol, TypeAlias, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.kernel import allocating_helper
from gametheory.errors import GameError

Move: TypeAlias = Any  # whatever the game lists: searches only hand it back
UsersPosition: TypeAlias = Any  # the class that a user's own functions expect, which only they know


class TurnPosition(Protocol):
    """A position in which one player moves."""

    def player(self) -> int:
        """1 or 2. A player may move twice running."""

    def moves(self) -> Sequence[Move]:
        """The legal moves, in a fixed order with the likeliest first. None are left when the game is over."""

    def play(self, move: Move, /) -> "TurnPosition":
        """The position after `move`."""

    def score(self) -> float:
        """The result if the game is over, and an estimate of it if not."""


class SimultaneousPosition(Protocol):
    """A position in which both players move at once."""

    def moves(self, player: int, /) -> Sequence[Move]:
        """`player`'s legal moves. Neither player has any when the game is over, and until then both have some."""

    def step(self, first: Move, second: Move, /) -> "SimultaneousPosition":
        """The position after player 1 plays `first` and player 2 plays `second`."""

    def score(self) -> float:
        """The result if the game is over, and an estimate of it if not."""


Position: TypeAlias = TurnPosition | SimultaneousPosition

MoveGenerator: TypeAlias = Callable[[UsersPosition, int], Sequence[Move]]
"""(position, player) -> that player's candidate moves, and none if the game is over."""

Evaluator: TypeAlias = Callable[[UsersPosition, Sequence[Move], Sequence[Move]], ArrayLike]
"""(position, rows, cols) -> player 1's payoff for every pair of moves, this turn's reward included."""


OwnCandidates: TypeAlias = Any  # a `Candidates`, whose module imports this one


class OptionalMethods(Protocol):
    """A position may have any of these. A field that has one of their names is only a field."""

    keeps_order: bool
    """If true, moves are tried as listed, and not led by one that was best in another position."""

    def reward(self, *moves: Move) -> float:
        """What player 1 collects for this move, or this pair of moves, on top of the score."""

    def chances(self) -> Sequence[tuple[float, Position]]:
        """Each (probability, position) if chance acts next, and an empty list if not."""

    def key(self) -> Hashable:
        """The same value for positions with the same future. By default, the position itself."""

    def canonical_key(self) -> Hashable:
        """The same value for positions that are one game to the end, but for the names and order of the moves.

        Mirror images are an example. `nash_search` with no limit solves only one of them.
        """

    def unordered_moves(self) -> Sequence[Move]:
        """For a turn-taking game whose `moves` takes time to rank them: the same moves, for random playouts."""

    def bound(self) -> float:
        """A size that no value exceeds and that only finished games reach. It lets searches stop early."""

    def is_over(self) -> bool:
        """Whether the game has ended. It is for a game that has no `moves`, or is given others by `moves=`."""

    def information(self, *player: int) -> Hashable:
        """All that the mover knows, if anything is hidden. Where both move at once, it is given the player."""

    def features(self) -> ArrayLike:
        """The inputs of the network that `learn` trains: finite numbers, and always as many."""

    def describe(self, move: Move, /) -> str:
        """The move in words."""

    def simultaneous_form(self) -> SimultaneousPosition:
        """For a turn-taking game that can also be played at once: the form that `compare` and `nash_search` use."""

    def default_parts(self, candidates: int | None, settings: object, /) -> OwnCandidates:
        """The `Candidates` of a game with too many moves to list, for this position and those that follow from it."""


OptionalName = Literal[
    "reward",
    "chances",
    "key",
    "canonical_key",
    "unordered_moves",
    "bound",
    "is_over",
    "information",
    "describe",
    "simultaneous_form",
    "default_parts",
]

BOTH_MOVE_RULE = (
    "only one player has moves. The game is over when neither has any, so give a player who waits one move, "
    "such as [None]"
)
DICE_ADVICE = "List what is random in chances(), or name a last argument `random` and draw only from that generator"
OWN_DICE = (
    "this game throws its own dice, so an exact method cannot solve it. gt.compare and gt.nash_search sample it if "
    "they are given a depth, and gt.mcts and gt.learn take it as it is. To solve it, list the outcomes in chances() "
    "and drop the argument `random`"
)
EVERYTHING = object()  # what the mover knows where nothing is hidden
HIDDEN_INFORMATION = (
    "this game has hidden information, and a search or a bot would see what its player cannot, such as the other's "
    "cards. gt.solve finds its optimal strategies, and gt.exploitability measures a policy"
)


def offers(position: object, name: OptionalName) -> TypeGuard[OptionalMethods]:
    """Whether `position` has this optional method."""
    member = getattr(position, name, None)
    # Searches ask at every node, so the two usual answers come first.
    return member is not None and (getattr(member, "__self__", None) is position or has_method(position, name))


def has_method(position: object, name: str) -> bool:
    """Whether `name` is a method of `position`, and not a field."""
    member = getattr(position, name, None)
    if member is None or getattr(member, "__self__", None) is position:
        return member is not None
    # A function in a field counts only if the game keeps all its methods that way, as a SimpleNamespace does.
    return callable(member) and (not _is_field(position, name) or _is_field(position, "moves"))


def _is_field(position: object, name: str) -> bool:
    return name in getattr(position, "__dict__", ()) or inspect.isdatadescriptor(getattr(type(position), name, None))


def is_simultaneous(position: object) -> TypeGuard[SimultaneousPosition]:
    """Whether both players move at once."""
    if not has_method(position, "step"):
        return False
    if not (has_method(position, "play") and has_method(position, "moves")):
        return True
    # One of `step` and `play` is only the other's helper.
    return bool(inspect.signature(position.moves).parameters)  # type: ignore[attr-defined]


def takes_turns(position: object) -> TypeGuard[TurnPosition]:
    """Whether one player moves at a time."""
    return not is_simultaneous(position)


def chances_of(position: object) -> Sequence[tuple[float, UsersPosition]]:
    """This and `key_of` run at every node, so they see the two usual cases for themselves."""
    method = getattr(position, "chances", None)
    if method is not None and (getattr(method, "__self__", None) is position or has_method(position, "chances")):
        return method()
    return []


def reward_of(position: object, moves: tuple[Move, ...]) -> float:
    return float(position.reward(*moves)) if hasattr(position, "reward") and offers(position, "reward") else 0.0


def key_of(position: object) -> Hashable:
    method = getattr(position, "key", None)
    if method is not None and (getattr(method, "__self__", None) is position or has_method(position, "key")):
        return method()
    return position


def value_key_of(position: object, to_the_end: bool) -> Hashable:
    """The key for a table that holds only values. At a depth limit, `score` may tell mirror images apart."""
    if to_the_end and hasattr(position, "canonical_key") and offers(position, "canonical_key"):
        return position.canonical_key()
    return key_of(position)


def unordered_moves_of(position: TurnPosition) -> Sequence[Move]:
    return position.unordered_moves() if offers(position, "unordered_moves") else position.moves()


def describe(position: object, move: Move) -> str:
    if is_script(move):
        return name_of(move)
    return position.describe(move) if offers(position, "describe") else str(move)


def labels_of(position: object, moves: Sequence[Move]) -> Sequence[Move]:
    """The moves in words if there are words for them, and otherwise the moves themselves."""
    if offers(position, "describe") or (len(moves) and is_script(moves[0])):
        return [describe(position, move) for move in moves]
    return moves


def is_script(move: Move) -> bool:
    """Whether a candidate is a whole policy, which `gt.playouts` plays on to the end."""
    return callable(move)


def name_of(function: object) -> str:
    function = getattr(function, "func", function)  # a functools.partial
    return getattr(function, "__name__", type(function).__name__)


def has_usable_key(key: object) -> bool:
    """Whether `key` can be looked up by its value."""
    try:
        hash(key)
    except TypeError:
        return False
    return key is not None and type(key).__eq__ is not object.__eq__


def as_sequence(moves: Iterable[Move]) -> Sequence[Move]:
    """`moves` in a form that can be indexed, which a set or a dict's keys cannot."""
    is_indexed = isinstance(moves, (list, tuple, range, np.ndarray, Sequence))
    return cast("Sequence[Move]", moves) if is_indexed else list(moves)


def moves_by_mover(position: Position) -> list[Sequence[Move]]:
    """A list of moves for each player who moves now: one list in turns, and two at once."""
    if is_simultaneous(position):
        return [_listed(position.moves(1)), _listed(position.moves(2))]
    return [_listed(cast(TurnPosition, position).moves())]


def _listed(moves: Sequence[Move]) -> Sequence[Move]:
    if not hasattr(moves, "__len__"):
        raise GameError(f"moves() must return a list or a range: it returned a {type(moves).__name__}")
    return as_sequence(moves)


def throws_dice(position: object) -> bool:
    """Whether `step` or `play` takes a generator, as its argument `random`."""
    return _dice_of(getattr(position, "step" if is_simultaneous(position) else "play", None)) is not None


def _dice_of(method: object) -> inspect.Parameter | None:
    return _random_parameter(getattr(method, "__func__", method))


@functools.lru_cache(256)
def _random_parameter(function: Callable[..., object]) -> inspect.Parameter | None:
    try:
        return inspect.signature(function).parameters.get("random")
    except (TypeError, ValueError):  # there is no such method, or it is written in C
        return None


def after_moves(position: UsersPosition, moves: Sequence[Move], random: Random | None = None) -> Position:
    """The position after one move from each list of `moves_by_mover`. A game that throws dice needs `random`."""
    play = position.step if len(moves) == 2 else position.play
    if (dice := _dice_of(play)) is None:
        return play(*moves)
    if random is None:
        raise GameError(OWN_DICE)
    return play(*moves, random) if dice.kind is dice.POSITIONAL_ONLY else play(*moves, random=random)


@allocating_helper
def has_ended(rows: int, cols: int) -> bool:
    """Whether a simultaneous game is over, from each player's number of moves."""
    if (rows == 0) != (cols == 0):
        raise GameError(BOTH_MOVE_RULE)
    return rows == 0


def is_over(position: Position) -> bool:
    if chances_of(position):
        return False
    sides = moves_by_mover(position)
    return has_ended(len(sides[0]), len(sides[-1]))
