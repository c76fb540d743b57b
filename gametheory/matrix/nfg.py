"""Gambit's .nfg format, in both its forms: a list of payoffs, or a list of outcomes."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import check_shape, to_fraction

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}]|[^\s{},"]+|"', re.DOTALL)


class _Text(str):
    """A token that was in quotes."""


def parse_nfg(text: str) -> MatrixGame:
    match _nested(text):
        case ["NFG", "1", "R" | "D", _Text() as title, list() as players, list() as strategies, *body]:
            pass
        case _:
            raise GameError('an .nfg file starts with NFG 1 R "title" { players } { strategies }')
    if len(players) != 2 or len(strategies) != 2:
        raise GameError(f"only two-player games are handled, and this one has {len(players)} players")
    labels = [_labels(entry) for entry in strategies]
    m, n = map(len, labels)
    check_shape((m, n))
    body = body[1:] if body and isinstance(body[0], _Text) else body  # the comment
    payoffs = _from_outcomes(body[0], body[1:]) if body and isinstance(body[0], list) else _numbers(body)
    if len(payoffs) != 2 * m * n:
        raise GameError(f"a {m} x {n} game needs payoffs for {m * n} cells, and there are {len(payoffs) / 2:g}")
    first, second = np.array(payoffs).reshape(n, m, 2).T  # the first player's strategy changes fastest
    return MatrixGame.from_players(first, second, *labels, title=str(title))


def format_nfg(game: MatrixGame) -> str:
    rows, cols = (" ".join(map(_quoted, labels)) for labels in (game.rows, game.cols))
    constant = to_fraction(game.constant)
    lines = (
        "  ".join(f"{payoff} {constant - payoff}" for payoff in map(to_fraction, column)) for column in game.payoffs.T
    )
    heading = f'NFG 1 R {_quoted(game.title)} {{ "Row" "Column" }}\n{{ {{ {rows} }} {{ {cols} }} }}\n""\n\n'
    return heading + "\n".join(lines) + "\n"


def _quoted(label: Any) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(label)) + '"'


def _nested(text: str) -> list[Any]:
    """The tokens, with each pair of braces as a list."""
    stack: list[list[Any]] = [[]]
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token == '"' or (token == "}" and len(stack) == 1) or (token == "{" and len(stack) > 2):
            line = text.count("\n", 0, found.start()) + 1
            raise GameError(f"line {line}: this {token} has no partner")
        if token == "{":
            stack.append([])
            stack[-2].append(stack[-1])
        elif token == "}":
            stack.pop()
        else:
            stack[-1].append(_Text(re.sub(r'\\(["\\])', r"\1", token[1:-1])) if token[0] == '"' else token)
    if len(stack) > 1:
        raise GameError("the file ends inside a { that is never closed")
    return stack[0]


def _labels(entry: Any) -> Any:
    if isinstance(entry, list):
        return [str(label) or str(number) for number, label in enumerate(entry, 1)]
    return range(1, _whole(entry, "a number of strategies") + 1)


def _from_outcomes(outcomes: list[Any], choices: list[Any]) -> list[Fraction]:
    table = [[Fraction(0), Fraction(0)]]  # outcome 0 pays nothing
    for number, outcome in enumerate(outcomes, 1):
        if not (isinstance(outcome, list) and len(outcome) == 3 and isinstance(outcome[0], _Text)):
            raise GameError(f'outcome {number} must be {{ "name" payoff, payoff }}')
        table.append(_numbers(outcome[1:]))
    chosen = [_whole(choice, "an outcome's number") for choice in choices]
    if max(chosen, default=0) >= len(table):
        raise GameError(f"outcome {max(chosen)} is used, but only {len(outcomes)} are listed")
    return [payoff for number in chosen for payoff in table[number]]


def _whole(token: Any, what: str) -> int:
    if not (isinstance(token, str) and token.isdecimal() and len(token) < 12):
        raise GameError(f"expected {what}, not {str(token)[:40]!r}")
    return int(token)


def _numbers(tokens: list[Any]) -> list[Fraction]:
    return [to_fraction(str(token)) for token in tokens]
