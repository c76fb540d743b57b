"""Gambit's .efg format: a heading, and then each node followed by its subtrees."""

import contextlib
import functools
import itertools
import json
import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias
from urllib.parse import quote, unquote

from gametheory import display
from gametheory._runtime.progress import progress_bar
from gametheory.errors import GameError
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import (
    CHANCE,
    MAX_NODES,
    InformationSet,
    Node,
    as_fraction,
    check_size,
    distinct,
    name_sets,
    sets_of,
    shares_of,
    unnamed_outcome,
)
from gametheory.matrix.nfg import FULL_NAMES, Tokens, for_gambit, quoted
from gametheory.matrix.types import Number

_NODE_LINE = re.compile(r'^[ \t]*[cpt][ \t]+"', re.MULTILINE)
_NO_NAME = re.compile(r"\s*|\(\d,\d+\)")  # many files only number their sets, as (1,2)
_ROUNDED_CHANCES = 1e-5  # how far from 1 any probabilities may sum
_MOST_LISTED = 5
_FEWEST_ROUNDED_PLACES = 3  # with fewer, a wrong sum is likelier a slip than a rounding

_Payoffs: TypeAlias = tuple[Fraction, Fraction]
_NOTHING = Fraction(0), Fraction(0)


def parse_efg(text: str) -> ExtensiveGame:
    check_size(sum(1 for _ in itertools.islice(_NODE_LINE.finditer(text), MAX_NODES + 1)), 0)
    with Tokens(text) as tokens:
        return _Reader(tokens).game()


class _Reader:
    """A set or an outcome is spelled out where it first appears, and after that its number is enough."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._sets: dict[tuple[int, int], InformationSet] = {}
        self._outcomes: dict[int, _Payoffs] = {0: _NOTHING}

    def game(self) -> ExtensiveGame:
        title, *players = self._heading()
        nodes: list[Node] = []
        waiting, constant = [(_NOTHING, 0)], None  # for each node to come: the payoffs on the way to it, and its depth
        with progress_bar(desc="Reading the tree", unit=" nodes") as bar:
            while waiting:
                paid, depth = waiting.pop()
                check_size(len(nodes) + 1, depth)
                node, outcome = self._node(), self._outcome()
                if outcome is not _NOTHING:
                    paid = outcome if paid is _NOTHING else (paid[0] + outcome[0], paid[1] + outcome[1])
                nodes.append(node or paid[0])
                bar.update()
                if node:
                    waiting += [(paid, depth + 1)] * len(node.moves)
                elif constant is None:
                    constant = paid[0] + paid[1]
                elif (total := paid[0] + paid[1]) != constant:
                    raise GameError(
                        f"the game is not constant-sum: the payoffs add up to {display.number(constant)} at the first "
                        f"leaf, but to {display.number(total)} here"
                    )
        if self._tokens.next:
            self._tokens.take("the end of the file, since the tree is complete", fits=False)
        name_sets(nodes)
        names = [name or f"Player {k}" for k, name in enumerate(players, 1)]
        return ExtensiveGame(nodes, title=title, players=names, constant=constant or 0)

    def _heading(self) -> list[str]:
        """The title and the players."""
        tokens = self._tokens
        names = tokens.heading("EFG", "2")
        if tokens.has_text and (comment := tokens.text("a comment")).startswith(FULL_NAMES):
            with contextlib.suppress(ValueError, TypeError):
                kept = dict(json.loads(unquote(comment.removeprefix(FULL_NAMES))))
                tokens.full_names = {respelled: str(name) for respelled, name in kept.items()}
        return [tokens.full_names.get(name, name) for name in names]

    def _node(self) -> InformationSet | None:
        """The node's set, or None for a leaf."""
        tokens = self._tokens
        kind = tokens.take("another node, which starts with c, p or t", tokens.next in ("c", "p", "t"))
        tokens.text("the node's name")
        if kind == "t":
            return None
        player = CHANCE if kind == "c" else int(tokens.take("the player, 1 or 2", tokens.next in ("1", "2")))
        number = tokens.whole("the information set's number")
        name = tokens.text("the set's name") if tokens.has_text else ""
        known = self._sets.get((player, number))
        if not tokens.skip("{"):
            if known is None:
                raise GameError(f"information set {number} is new, so its moves must be listed in braces")
            return known
        words, shares = self._moves(player)
        if known is None:
            given = None if _NO_NAME.fullmatch(name) else name
            known = self._sets[player, number] = InformationSet(player, given, words, words, shares)
        elif (known.words, known.probabilities) != (words, shares):
            what = "probabilities" if known.words == words else "moves"
            raise GameError(f"information set {number} had other {what} before. Give a new set a new number")
        return known

    def _moves(self, player: int) -> tuple[list[str], list[Number]]:
        tokens = self._tokens
        words: list[str] = []
        shares: list[Fraction] = []
        written: list[str] = []
        while not tokens.skip("}"):
            unnamed = unnamed_outcome(len(words)) if player == CHANCE else f"move {len(words) + 1}"
            words.append(tokens.text("a move's name") or unnamed)
            if player == CHANCE:
                written.append(tokens.next)
                shares.append(tokens.number("the move's probability"))
        if not words:
            raise GameError("a node that is not a leaf needs at least one move")
        if shares:
            _check_probabilities(shares, written)
        return [*map(str, distinct(words))], shares_of(shares, exact=True)

    def _outcome(self) -> _Payoffs:
        tokens = self._tokens
        number = tokens.whole("the outcome's number")
        if tokens.has_text:
            tokens.text("the outcome's name")
        if tokens.skip("{"):
            payoffs = tokens.payoffs()
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                before = "had other payoffs before" if number else "stands for no payoffs"
                raise GameError(f"outcome {number} {before}. Give a new outcome a new number")
        if number not in self._outcomes:
            raise GameError(f"outcome {number} is new, so its payoffs must be listed in braces")
        return self._outcomes[number]


def _check_probabilities(shares: list[Fraction], written: list[str]) -> None:
    """Each decimal may have been rounded in its last place, so a long list may sum to well away from 1."""
    for share, text in zip(shares, written, strict=True):
        if not 0 <= share <= 1:
            raise GameError(f"probabilities must not be negative, and must sum to 1, but one is {text[:40]}")
    miss = abs(sum(shares, Fraction(-1)))
    if miss > _ROUNDED_CHANCES and miss >= sum(map(_rounding_of, written), Fraction(0)):
        shown = written if len(written) <= _MOST_LISTED else [*written[:_MOST_LISTED], "so on"]
        raise GameError(f"the probabilities {display.listed(shown)} must sum to 1, not {float(sum(shares)):.9g}")


def _rounding_of(number: str) -> Fraction:
    """One unit in the last place of a decimal that may have been rounded, and otherwise 0."""
    places = 0 if "/" in number else -int(Decimal(number.replace("\N{MINUS SIGN}", "-")).as_tuple().exponent)
    return Fraction(1, 10**places) if places >= _FEWEST_ROUNDED_PLACES else Fraction(0)


def format_efg(game: ExtensiveGame) -> str:
    """Names that Gambit cannot hold are respelled for it, and kept in full in the file's comment."""
    sets = {node: k for player in (CHANCE, 1, 2) for k, node in enumerate(sets_of(game.nodes, player), 1)}
    set_names = {node: "" if node.player == CHANCE else str(node.name) for node in sets}
    words = (word for node in sets for word in node.words)
    names = list(dict.fromkeys(["", game.title, *game.players, *set_names.values(), *words]))
    respelled = dict(zip(names, for_gambit(names), strict=True))
    changed = {text: name for name, text in respelled.items() if text != name}
    comment = FULL_NAMES + quote(json.dumps(changed), safe=" ") if changed else ""

    def written(name: str) -> str:
        return quoted(respelled[name])

    @functools.cache
    def line_of(node: InformationSet) -> str:
        moves = [*map(written, node.words)]
        if node.player != CHANCE:
            return f'p "" {node.player} {sets[node]} {written(set_names[node])} {{ {" ".join(moves)} }} 0'
        shares = shares_of(node.probabilities, exact=True)
        listed = " ".join(f"{move} {share}" for move, share in zip(moves, shares, strict=True))
        return f'c "" {sets[node]} "" {{ {listed} }} 0'

    lines = [f"EFG 2 R {written(game.title)} {{ {' '.join(map(written, game.players))} }}", f'"{comment}"', ""]
    constant, outcomes = as_fraction(game.constant), dict[Fraction, int]()
    for node in game.nodes:
        if isinstance(node, InformationSet):
            lines.append(line_of(node))
        else:
            payoff = as_fraction(node)
            number = outcomes.setdefault(payoff, len(outcomes) + 1)
            lines.append(f't "" {number} "Outcome {number}" {{ {payoff}, {constant - payoff} }}')
    return "\n".join(lines) + "\n"
