"""Gambit's .nfg format, as a list of payoffs or of outcomes, and the tokens and names that .efg shares with it."""

import contextlib
import functools
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Self
from urllib.parse import quote, unquote

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import check_shape, check_two_players, to_fraction
from gametheory.matrix.types import Labels

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}]|[^\s{},"]+|"', re.DOTALL)
FULL_NAMES = "The title and labels in full: "


class Tokens:
    """The tokens of one of Gambit's files. Within `with`, an error names the line of the last that was taken.

    `next` is the token that has yet to be taken, and is empty at the end of the file.
    """

    def __init__(self, text: str) -> None:
        self._text, self._matches = text, _TOKEN.finditer(text)
        self._at = self._next_at = 0
        self.next = ""
        self._as_fraction = functools.cache(to_fraction)  # a file repeats a few numbers
        self.full_names: dict[str, str] = {}
        self._advance()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, GameError):
            line = self._text.count("\n", 0, self._at) + 1
            raise type(error)(f"line {line}: {error}") from None

    def _advance(self) -> str:
        token, self._at = self.next, self._next_at
        found = next(self._matches, None)
        self.next, self._next_at = (found[0], found.start()) if found else ("", self._at)
        return token

    @property
    def has_text(self) -> bool:
        return self.next.startswith('"') and len(self.next) > 1

    def take(self, what: str, fits: bool = True) -> str:
        token = self._advance()
        if not token:
            raise GameError(f"the file ends before {what}")
        if not fits:
            raise GameError(f"expected {what}, not {token[:40]!r}")
        return token

    def skip(self, token: str) -> bool:
        return self.next == token and bool(self._advance())

    def text(self, what: str) -> str:
        text = self.take(f"{what} in straight quotes", self.has_text)[1:-1]
        text = re.sub(r'\\(["\\])', r"\1", text) if "\\" in text else text
        return self.full_names.get(text, text)

    def whole(self, what: str) -> int:
        return int(self.take(what, self.next.isdecimal() and len(self.next) < 12))

    def number(self, what: str) -> Fraction:
        return self._as_fraction(self.take(what, not self.next.startswith(('"', "{", "}"))))

    def texts(self, what: str) -> list[str]:
        """A list of them in braces."""
        self.take(f"{{ and {what}", self.next == "{")
        texts = []
        while not self.skip("}"):
            texts.append(self.text(what))
        return texts

    def heading(self, kind: str, version: str) -> list[str]:
        """The title and the two players."""
        if not (self.skip(kind) and self.skip(version) and (self.skip("R") or self.skip("D"))):
            raise GameError(f'an .{kind.lower()} file starts with {kind} {version} R "title" {{ players }}')
        title, players = self.text("the title"), self.texts("a player's name")
        check_two_players(len(players))
        return [title, *players]

    def payoffs(self) -> tuple[Fraction, Fraction]:
        """Both players', and the brace after them."""
        both = self.number("player 1's payoff"), self.number("player 2's payoff")
        self.take("} after two payoffs, written with decimal points", self.next == "}")
        return both


def parse_nfg(text: str) -> MatrixGame:
    with Tokens(text) as tokens:
        title, *_ = tokens.heading("NFG", "1")
        tokens.take("{ and the strategies", tokens.next == "{")
        labels = [_strategies(tokens), _strategies(tokens)]
        tokens.take("} after two players' strategies", tokens.next == "}")
        m, n = map(len, labels)
        check_shape((m, n))
        comment = tokens.text("a comment") if tokens.has_text else ""
        payoffs = np.fromiter(_from_outcomes(tokens) if tokens.skip("{") else _from_numbers(tokens), object)
    if len(payoffs) != 2 * m * n:
        raise GameError(f"a {m} x {n} game needs payoffs for {m * n} cells, and there are {len(payoffs) / 2:g}")
    first, second = payoffs.reshape(n, m, 2).T  # the first player's strategy changes fastest
    titles, *names = _in_full([[title], *labels], comment)
    rows, cols = (None if isinstance(each, range) else each for each in names)  # a count alone gives no labels
    return MatrixGame.from_players(first, second, rows, cols, title=str(titles[0]))


def _strategies(tokens: Tokens) -> Labels:
    if tokens.next == "{":
        return _labels(tokens.texts("a strategy's name"))
    return range(tokens.whole("a number of strategies"))


def _labels(names: list[str]) -> list[str]:
    return [name or str(number) for number, name in enumerate(names, 1)]


def _from_numbers(tokens: Tokens) -> Iterator[Fraction]:
    while tokens.next:
        yield tokens.number("a payoff")


def _from_outcomes(tokens: Tokens) -> Iterator[Fraction]:
    outcomes = [(Fraction(0), Fraction(0))]  # outcome 0 pays nothing
    while not tokens.skip("}"):
        tokens.take('an outcome, as { "name" payoff, payoff }', tokens.next == "{")
        tokens.text("the outcome's name")
        outcomes.append(tokens.payoffs())
    while tokens.next:
        if (number := tokens.whole("an outcome's number")) >= len(outcomes):
            raise GameError(f"outcome {number} is used, but only {len(outcomes) - 1} are listed")
        yield from outcomes[number]


def format_nfg(game: MatrixGame) -> str:
    """Names that Gambit cannot hold are respelled for it, and kept in full in the file's comment."""
    names = [[*map(str, group)] for group in ([game.title], game.rows, game.cols)]
    respelled = [for_gambit(names[0]), *(_labels(for_gambit(labels)) for labels in names[1:])]
    comment = "" if respelled == names else FULL_NAMES + quote(json.dumps(names), safe="[], ")
    title, rows, cols = (" ".join(map(quoted, group)) for group in respelled)
    constant = to_fraction(game.constant)
    lines = (
        "  ".join(f"{payoff} {constant - payoff}" for payoff in map(to_fraction, column)) for column in game.payoffs.T
    )
    heading = f'NFG 1 R {title} {{ "Row" "Column" }}\n{{ {{ {rows} }} {{ {cols} }} }}\n"{comment}"\n\n'
    return heading + "\n".join(lines) + "\n"


def quoted(name: object) -> str:
    return '"' + str(name).replace('"', r"\"") + '"'


def for_gambit(names: Iterable[object]) -> list[str]:
    """Gambit 16.7 takes distinct names of printable ASCII with single spaces inside them.

    It has no way to write a backslash before another, before a quote or at the end.
    """
    respelled: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        letters = (letter for letter in unicodedata.normalize("NFKD", str(name)) if not unicodedata.combining(letter))
        text = re.sub(r"[^ -~]", lambda found: f"U+{ord(found[0]):04X}", " ".join("".join(letters).split()))
        text = re.sub(r'\\(?=[\\"]|$)', "U+005C", text)
        while text in respelled:
            text += f"_{number}"
        respelled[text] = None
    return list(respelled)


def _in_full(names: list[Labels], comment: str) -> list[Labels]:
    """The names that `format_nfg` kept in the comment, unless the file has since been given others."""
    if comment.startswith(FULL_NAMES):
        with contextlib.suppress(ValueError, TypeError):
            kept = json.loads(unquote(comment.removeprefix(FULL_NAMES)))
            titles, *labels = map(for_gambit, kept)
            if [titles, *map(_labels, labels)] == names:
                return [list(group) for group in kept]
    return names
