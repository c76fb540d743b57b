"""From a position to its whole tree."""

import functools
import math
import numbers
import random
import reprlib
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from gametheory._runtime.progress import progress_bar
from gametheory.core.checks import check_is_new, checked_chances, checked_number, information_of
from gametheory.core.guard import exactly
from gametheory.core.positions import check_methods
from gametheory.core.protocols import EVERYTHING, Move, UsersPosition, describe, has_ended, is_simultaneous, offers
from gametheory.errors import GameError, LimitError
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import (
    CHANCE,
    MAX_DEPTH,
    MAX_NODES,
    InformationSet,
    Node,
    as_fraction,
    check_size,
    distinct,
    name_sets,
    unnamed_outcome,
)
from gametheory.matrix.types import Number, index_of

State = TypeVar("State")
Expand: TypeAlias = Callable[[State], tuple[Node, Sequence[State]]]
Members: TypeAlias = dict[InformationSet, list[tuple[UsersPosition, Sequence[Move]]]]
"""The positions in each information set, each with its moves in the set's order."""

_NODES_A_CHECK = 500
_ESTIMATES = (10_000, 200), (150_000, 3_000)  # after so many nodes, from a sample of so many a level
_MOST_CHILDREN_A_SAMPLE = 10
_SURELY_TOO_MANY = 1.5 * MAX_NODES


def unfold(root: State, expand: Expand[State]) -> list[Node]:
    """The nodes in order. `expand` gives a state's node and the states that follow it."""
    nodes: list[Node] = []
    line, due = [iter([root])], _NODES_A_CHECK
    estimates = list(_ESTIMATES)
    with progress_bar(desc="Walking the tree", unit=" nodes") as bar:
        while line:
            for state in line[-1]:
                node, children = expand(state)
                nodes.append(node)
                if children:
                    line.append(iter(children))
                    break
            else:
                line.pop()
            if len(nodes) > due or len(line) > MAX_DEPTH:
                check_size(len(nodes), len(line) - 1)
                if estimates and len(nodes) > estimates[0][0]:
                    _refuse_if_vast(root, expand, samples=estimates.pop(0)[1])
                bar.update(len(nodes) - bar.n)
                due = min(len(nodes) + _NODES_A_CHECK, MAX_NODES)
    return nodes


def _refuse_if_vast(root: State, expand: Expand[State], samples: int) -> None:
    """Estimate each level's size from a sample of the one above, which is far quicker than counting to the limit."""
    draw, level, width, total = random.Random(0), [root], 1.0, 1.0
    for _ in range(MAX_DEPTH):
        children: list[State] = []
        expanded = 0
        # With many moves, a few states show the branching well enough. The level is in random order.
        while expanded < len(level) and len(children) < _MOST_CHILDREN_A_SAMPLE * samples:
            children += expand(level[expanded])[1]
            expanded += 1
        if not children:
            return
        width *= len(children) / expanded
        total += width
        if total > _SURELY_TOO_MANY:
            raise LimitError(f"a game tree is limited to {MAX_NODES:,} nodes, and a sample puts this one far past that")
        level = draw.sample(children, min(len(children), samples))


@functools.singledispatch
def tree_of(position: UsersPosition, members: Members | None = None) -> ExtensiveGame:
    """The tree that follows `position`. It fills in any `members`. A class of position may register a quicker way."""
    if isinstance(position, type):
        raise GameError(f"{position.__name__} is not a position: it is a class, so call it to make one")
    if offers(position, "default_parts"):
        raise LimitError("this game has too many moves for a tree: use gt.compare or gt.nash_search")
    check_methods(position)
    nodes = exactly(lambda: nodes_of(position, members), position, MAX_DEPTH, may_hide=True)
    title = getattr(position, "title", "")
    return ExtensiveGame(nodes, title=title if isinstance(title, str) else "")


@tree_of.register
def _(game: ExtensiveGame, members: Members | None = None) -> ExtensiveGame:
    return game


def nodes_of(position: UsersPosition, members: Members | None) -> list[Node]:
    if members:
        members.clear()  # from a walk that was spoilt by another's dice
    nodes = unfold(_Reached(position, 0), _Walker(members).expand)
    name_sets(nodes)
    return nodes


def different_moves(known: InformationSet, words: Sequence[str]) -> GameError:
    return GameError(
        f"{known.phrase}, player {known.player} has the moves {reprlib.repr(list(known.words))} in one position and "
        f"{reprlib.repr(list(words))} in another. Positions that look the same to a player must offer the same moves"
    )


class _Choice(NamedTuple):
    """A player's set at one position, with that position's own moves in the set's order."""

    among: InformationSet
    moves: Sequence[Move]


class _Reached(NamedTuple):
    """Where both move at once, player 1 picks first and player 2's choice is `pending`, unseen."""

    position: UsersPosition
    rewards: Number
    picked: tuple[Move, ...] = ()
    pending: tuple[_Choice, ...] = ()


class _Walker:
    def __init__(self, members: Members | None) -> None:
        self._members = members
        self._seen: dict[tuple[int, Hashable], _Choice] = {}
        self._at_once: dict[type, bool] = {}

    def expand(self, reached: _Reached) -> tuple[Node, Sequence[_Reached]]:
        position, rewards, picked, pending = reached
        if not pending:
            if outcomes := checked_chances(position):
                words = [unnamed_outcome(k) for k in range(len(outcomes))]
                chance = InformationSet(CHANCE, None, words, words, [share for share, _ in outcomes])
                return chance, [_Reached(after, rewards) for _, after in outcomes]
            if not (pending := self._choices(position)):
                score = _finite("score", position.score())
                return rewards + as_fraction(score) if rewards else score, ()
            if self._members is not None:
                for choice in pending:
                    self._members.setdefault(choice.among, []).append((position, choice.moves))
        (among, moves), rest = pending[0], pending[1:]
        if not rest:
            return among, [_after(position, rewards, (*picked, move)) for move in moves]
        children = [_Reached(position, rewards, (move,), rest) for move in moves]
        # Waiting for the other player is no decision, and what is known while waiting need not change.
        if len(moves) == 1:
            return self.expand(children[0])
        if len(rest[0].moves) == 1:
            return among, [_after(position, rewards, (move, *rest[0].moves)) for move in moves]
        return among, children

    def _choices(self, position: UsersPosition) -> tuple[_Choice, ...]:
        """Each mover's choice, and none if the game is over."""
        if type(position) not in self._at_once:
            self._at_once[type(position)] = is_simultaneous(position)
        if self._at_once[type(position)]:
            sides = {player: position.moves(player) for player in (1, 2)}
            if has_ended(len(sides[1]), len(sides[2])):
                return ()
            names = [information_of(position, player) if len(sides[player]) > 1 else EVERYTHING for player in sides]
            return tuple(self._choice(position, player, names[player - 1], sides[player]) for player in sides)
        if not len(moves := position.moves()):
            return ()
        if (player := position.player()) not in (1, 2):
            raise GameError(f"player() must return 1 or 2: it returned {player!r}")
        return (self._choice(position, int(player), information_of(position), moves),)

    def _choice(self, position: UsersPosition, player: int, name: Hashable, moves: Sequence[Move]) -> _Choice:
        if (known := self._seen.get((player, name))) is None:
            words = [*map(str, distinct([describe(position, move) for move in moves]))]
            among = InformationSet(player, None, list(moves) if _are_keys(moves) else words, words)
            if name is not EVERYTHING:
                among.name, self._seen[player, name] = name, _Choice(among, list(moves))
            return _Choice(among, moves)
        if len(moves) != len(known.moves) or any(index_of(moves, move) is None for move in known.moves):
            raise different_moves(known.among, [describe(position, move) for move in moves])
        return known


def _are_keys(moves: Sequence[Move]) -> bool:
    try:
        return len(set(moves)) == len(moves)
    except TypeError:
        return False


def _after(position: UsersPosition, rewards: Number, moves: tuple[Move, ...]) -> _Reached:
    if offers(position, "reward") and (reward := _finite("reward", position.reward(*moves))):
        rewards += as_fraction(reward)
    after = position.step(*moves) if len(moves) == 2 else position.play(*moves)
    check_is_new(position, after)
    return _Reached(after, rewards)


def _finite(method: str, value: Number) -> Number:
    """`value` as it was given, so that a Fraction stays exact."""
    if math.isinf(number := checked_number(method, value)):
        raise GameError(f"{method}() must return a finite number: it returned {value}")
    return value if isinstance(value, numbers.Real) else number
