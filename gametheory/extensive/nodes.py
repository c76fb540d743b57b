"""A tree as a flat list: each node is followed by its subtrees, as in a table of contents."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gametheory import display
from gametheory.errors import LimitError
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.types import Number

MAX_NODES = 2_000_000
MAX_DEPTH = 1_000
CHANCE = 0

as_fraction = functools.lru_cache(maxsize=1024, typed=True)(to_fraction)  # a tree repeats a few numbers

_PREPOSITIONS = "after ", "at ", "before ", "facing ", "having ", "holding ", "if ", "in ", "on ", "when ", "with "


@dataclass(eq=False, slots=True)
class InformationSet:
    """The nodes that their mover cannot tell apart. Chance counts as a mover, with its own `probabilities`.

    Attributes:
        player: 1, 2 or CHANCE.
        name: What the mover knows. `name_sets` fills in any that is None.
        moves: The moves, as strategies name them.
        words: The moves, as they are shown.
    """

    player: int
    name: Hashable
    moves: Sequence[Hashable]
    words: Sequence[str]
    probabilities: Sequence[Number] = ()

    @property
    def phrase(self) -> str:
        """How a sentence about this set begins: "with the jack"."""
        name = display.one_line(self.name) or repr(self.name)
        return name if name.lower().startswith(_PREPOSITIONS) else f"with {name}"

    def action(self, move: int) -> str:
        """A move as it is told to someone: "bet", but "play 3"."""
        word = display.one_line(self.words[move])
        return word if word[:2].isalpha() and len(word) > 2 else f"play {word}"


Node: TypeAlias = InformationSet | Number  # a leaf is player 1's payoff
History: TypeAlias = tuple[tuple[InformationSet, int], ...]  # each set on the way to a node, with the move's index


def with_paths(nodes: Iterable[Node]) -> Iterator[tuple[Node, History]]:
    waiting: list[History] = [()]
    for node in nodes:
        path = waiting.pop()
        yield node, path
        if isinstance(node, InformationSet):
            waiting += [(*path, (node, k)) for k in reversed(range(len(node.moves)))]


def children_of(nodes: Sequence[Node]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in nodes]
    parents: list[int] = []
    for index, node in enumerate(nodes):
        if parents:
            children[parents.pop()].append(index)
        if isinstance(node, InformationSet):
            parents += [index] * len(node.moves)
    return children


def name_sets(nodes: Sequence[Node]) -> None:
    """Name each unnamed set by the moves that all its nodes follow, and give a player's sets different names."""
    known: dict[InformationSet, Sequence[str]] = {}
    waiting: list[tuple[str, ...]] = [()]  # for each node to come, the words on the way to it
    for node in nodes:
        words = waiting.pop()
        if isinstance(node, InformationSet):
            waiting += [(*words, word) for word in reversed(node.words)]
            if node.player != CHANCE and node.name is None and (others := known.setdefault(node, words)) is not words:
                known[node] = [word * (word == other) for word, other in zip(words, others, strict=False)]
    for player in 1, 2:
        sets = sets_of(nodes, player)
        for number, node in enumerate(sets, 1):
            if node in known:
                seen = " then ".join(filter(None, known[node]))
                node.name = f"after {seen}" if seen else "at the start" if number == 1 else f"at set {number}"
        for node, name in zip(sets, distinct([node.name for node in sets]), strict=True):
            node.name = name


def unnamed_outcome(index: int) -> str:
    return f"outcome {index + 1}"


def sets_of(nodes: Iterable[Node], player: int) -> list[InformationSet]:
    """In the order in which they first appear."""
    return list({node: None for node in nodes if isinstance(node, InformationSet) and node.player == player})


def distinct(names: Sequence[Hashable]) -> list[Hashable]:
    """The names, with a number after each that is repeated."""
    if len(set(names)) == len(names):
        return list(names)
    counts, result = Counter(names), []
    for number, name in enumerate(names, 1):
        if counts[name] > 1:
            while counts[name]:
                name = f"{name} ({number})".lstrip()
            counts[name] = 1
        result.append(name)
    return result


def check_size(nodes: float, depth: int) -> None:
    if nodes > MAX_NODES:
        raise LimitError(f"a game tree is limited to {MAX_NODES:,} nodes, and this one has more")
    if depth > MAX_DEPTH:
        raise LimitError(
            f"a game tree is limited to {MAX_DEPTH:,} moves in a line of play. With loops, use gt.solve_markov"
        )


def shares_of(probabilities: Iterable[Number], exact: bool) -> list[Number]:
    """Chance's probabilities, which may have been rounded, scaled to sum to 1."""
    shares = [as_fraction(share) if exact else float(share) for share in probabilities]
    total = sum(shares)
    return [share / total for share in shares]
