"""What every working is made of: sentences with mathematics in them, the game, and the answer with its proof."""

import re
import string
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from gametheory import display
from gametheory.display.blocks import Block, Lines, Math, Part, Step, Table, listed
from gametheory.display.page import Page
from gametheory.errors import LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.optimal import other_optima
from gametheory.teaching.players import Mix, Player, players

_TO_TEX = (
    (r"\((\d+)/(\d+)\)(?=[a-z(])", r"\\frac{\1}{\2}"),  # a coefficient needs its brackets only in text
    (r"(\w+)/(\w+)", r"\\frac{\1}{\2}"),
    (r"\[(.*?)\]/\[(.*?)\]", r"\\frac{\1}{\2}"),
    (r"([a-z])(\d+)", r"\1_{\2}"),
    (r"\(((?=[^()]*frac)[^()]{,100})\)", r"\\left(\1\\right)"),  # tall brackets would keep a long list on one line
    (r"\*", r"\\cdot"),
    ("<=", r"\\le"),
    (">=", r"\\ge"),
    (", ", r",\\allowbreak\\ "),
)

MAX_MOVES = 16
_WIDEST_NAME = 24


def maths(notation: object) -> Math:
    """A number, or a formula such as "(1/2)p1 + 2 * 3 <= [a - b]/[c + d]"."""
    tex = str(notation)
    for pattern, replacement in _TO_TEX:
        tex = re.sub(pattern, replacement, tex)
    text = re.sub(r"\[(\w+)\]", r"\1", str(notation)).replace("[", "(").replace("]", ")")
    return Math(text, tex)


def say(template: str, *values: object) -> list[Part]:
    """Fills each {} of a template in turn. What stands between dollar signs is mathematics, and so is a Fraction."""
    parts: list[Part] = []
    unused = iter(values)
    for place, piece in enumerate(template.split("$")):
        if place % 2:
            parts.append(maths(piece.format(*(next(unused) for _ in range(piece.count("{}"))))))
            continue
        for words, field, _, _ in string.Formatter().parse(piece):
            parts += [words] if field is None else [words, *_as_parts(next(unused))]
    return parts


def _as_parts(value: object) -> list[Part]:
    if isinstance(value, list):
        return value
    return [maths(value) if isinstance(value, Fraction) else value if isinstance(value, Math) else str(value)]


def series(items: list[list[Part]]) -> list[Part]:
    """Phrases with commas between them, and "and" before the last."""
    return say(listed(["{}"] * len(items)), *items)


def combination(coefficients: Iterable[Fraction], variables: Iterable[str]) -> str:
    """A sum as it is written by hand: "2p1 - p2". The variable "" makes a constant term."""
    written = ""
    for coefficient, variable in zip(coefficients, variables, strict=True):
        size = str(abs(coefficient))
        if variable:
            size = "" if size == "1" else f"({size})" if "/" in size else size
        if coefficient:
            written += f" {'-' if coefficient < 0 else '+'} {size}{variable}"
    return re.sub(r"^ \+ |^ (-) ", r"\1", written) or "0"


def bracketed(number: Fraction) -> str:
    """A number that is safe after a sign."""
    return f"({number})" if number < 0 else str(number)


def vector(numbers: Iterable[object]) -> str:
    return f"({', '.join(map(str, numbers))})"


def numbered(letter: str, moves: Iterable[int]) -> list[str]:
    return [f"{letter}{move + 1}" for move in moves]


@dataclass(frozen=True, eq=False, repr=False)
class Working(Page):
    """The steps of a solution, and what they found. Where they stop short of an answer, these are None.

    Attributes:
        value: V, as a Fraction.
        row, col: An optimal probability for each row and each column.
    """

    value: Fraction | None = None
    row: tuple[Fraction, ...] | None = None
    col: tuple[Fraction, ...] | None = None


def in_order(steps: Iterable[Step]) -> list[Step]:
    """The steps, with a number before each title."""
    return [Step(f"{number}. {step.title}", step.blocks) for number, step in enumerate(steps, 1)]


class Found(NamedTuple):
    """A method's steps, and the optimal mixes if it reached them: the row player's and the column player's."""

    steps: list[Step]
    mixes: tuple[Mix, Mix] | None = None


class Problem(NamedTuple):
    """A game with short, distinct names for its moves, as its row player sees it, and the blocks that state it."""

    row: Player
    statement: list[Block]

    @staticmethod
    def of(game: GameLike, entry: Callable[[int, int], Math] | None = None) -> "Problem":
        """`entry` gives what to show in each cell, if that is not the payoff."""
        game = as_game(game)
        if max(game.shape) > MAX_MOVES:
            size = f"{game.shape[0]:,} x {game.shape[1]:,}"
            raise LimitError(
                f"working is shown for at most {MAX_MOVES} moves a side, and this game is {size}; use solve"
            )
        rows, cols = display.Names(game.rows, 1, _WIDEST_NAME), display.Names(game.cols, 2, _WIDEST_NAME)
        row, _ = players(MatrixGame(game.payoffs, [*rows.values()], [*cols.values()], title=game.title))
        table = payoff_table(row)
        if entry:
            for i, line in enumerate(table.cells[1:]):
                line[1:] = [entry(i, j) for j in row.opponent.moves]
        statement: list[Block] = [say("The row player maximises these payoffs, and the column player minimises them.")]
        statement.append(table)
        if key := rows.key | cols.key:
            statement.append(Lines([say("{} is {}", code, label) for code, label in key.items()]))
        return Problem(row, statement)

    def worked(self, found: Found) -> Working:
        steps = [Step("The game", self.statement), *found.steps]
        if found.mixes is None:
            return Working(self.row.game.title, in_order(steps))
        value = self.row.security(found.mixes[0])
        return Working(self.row.game.title, in_order([*steps, answer(self.row, *found.mixes)]), value, *found.mixes)


def payoff_table(row: Player, marked: Collection[tuple[int, int]] = ()) -> Table:
    lines: list[list[Part]] = [
        [str(label), *map(maths, payoffs)] for label, payoffs in zip(row.labels, row.payoffs, strict=True)
    ]
    return Table([["", *map(str, row.opponent.labels)], *lines], marked)


def answer(row: Player, p: Mix, q: Mix) -> Step:
    """Both mixes are tried against the whole game, which proves the answer however it was found."""
    col, value = row.opponent, row.security(p)
    assert col.security(q) == value
    check = (
        "Check: against the columns $p$ gets ${}$, never below $V$. Against the rows $q$ concedes ${}$, never above."
    )
    blocks: list[Block] = [
        Lines([say("$V = {}$, with $p = {}$ and $q = {}$", value, vector(p), vector(q))]),
        say("The row player plays {}. The column player plays {}.", _played(row, p), _played(col, q)),
        say(check, vector(row.results(p)), vector(col.results(q))),
    ]
    others = other_optima(row.payoffs, p, q)
    for player, other in zip((row, col), others, strict=True):
        if other is not None:
            template = "The {} player's optimal strategy is not unique: ${}$ is optimal too, as is any mix of the two."
            blocks.append(say(template, player.noun, vector(other)))
        elif any(each is not None for each in others):
            blocks.append(say("The {} player has no other optimal strategy.", player.noun))
    if all(other is None for other in others):
        blocks.append(say("Neither player has any other optimal strategy."))
    return Step("The answer", blocks)


def _played(player: Player, mix: Mix) -> list[Part]:
    if 1 in mix:
        return [player.name(mix.index(Fraction(1)))]
    used = [move for move in player.moves if mix[move]]
    return say("{} with probabilities {}", player.names(used), series([say("{}", mix[move]) for move in used]))
