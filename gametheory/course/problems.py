"""The homework's problems. Each is drawn at random until it takes the same steps as every other student's."""

import itertools
import random
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from gametheory.display.blocks import Drawing
from gametheory.games.trees import Nested, tree
from gametheory.matrix.game import MatrixGame
from gametheory.teaching.steps import Working, vector
from gametheory.teaching.textbook import working
from gametheory.teaching.tree_search import Trace
from gametheory.teaching.trees import written_out
from gametheory.teaching.worksheets import tidy_game, unsolved
from gametheory.views.markup import as_html

Table = list[list[int]]


class Part(NamedTuple):
    """A question for one mark. `teaching.check.<check>(given, answer)` marks it, and `answer` is a right one."""

    question: str
    check: str
    given: object
    answer: str


class Problem(NamedTuple):
    """Its wording is Markdown."""

    wording: str
    parts: list[Part]


# It returns None if what it drew is easier or harder than it should be.
Drawer = Callable[[random.Random], Problem | None]


def _matrix(table: Iterable[Iterable[object]]) -> str:
    lines = (" & ".join(map(str, line)) for line in table)
    return "\n\n$$\\begin{pmatrix} " + r" \\ ".join(lines) + " \\end{pmatrix}$$"


def _tidy(draw: random.Random, rows: int, cols: int, kind: str) -> Table:
    return tidy_game(rows, cols, kind, draw.getrandbits(48)).payoffs.astype(int).tolist()


def _number(question: str, answer: Fraction | int) -> Part:
    return Part(question, "number", str(answer), str(answer))


def _mixes_unevenly(found: Working) -> bool:
    """A mix with equal probabilities could be guessed."""
    return all(len({*filter(None, mix or ())}) > 1 for mix in (found.row, found.col))


def _solution(table: Table, found: Working) -> list[Part]:
    return [
        Part("The value, V.", "value", table, str(found.value)),
        Part("An optimal mix of the rows, as a list.", "row_mix", table, vector(found.row or ())),
        Part("An optimal mix of the columns, as a list.", "col_mix", table, vector(found.col or ())),
    ]


def security_levels(draw: random.Random) -> Problem | None:
    game = MatrixGame(table := _tidy(draw, 3, 4, "mixed"))
    return Problem(
        f"Find what each player can be sure of with one move.{_matrix(table)}",
        [
            Part("The maximin.", "maximin", table, str(int(game.maximin))),
            Part("The minimax.", "minimax", table, str(int(game.minimax))),
        ],
    )


def saddle_point(draw: random.Random) -> Problem | None:
    found = working(table := _tidy(draw, 4, 4, "saddle"), "saddle")
    cell = [(mix or ()).index(1) + 1 for mix in (found.row, found.col)]
    question = "The saddle points, as a list of (row, column) pairs that count from 1."
    return Problem(
        f"Find the saddle points.{_matrix(table)}", [Part(question, "saddle_points", table, f"[{vector(cell)}]")]
    )


def guarantee(draw: random.Random) -> Problem | None:
    table, share = _tidy(draw, 2, 3, "mixed"), Fraction(draw.randint(1, 4), 5)
    worst = min(share * first + (1 - share) * second for first, second in zip(*table, strict=True))
    wording = f"The row player plays the first row with probability {share}, and otherwise the second."
    return Problem(wording + _matrix(table), [_number("What that mix guarantees.", worst)])


def by_dominance(draw: random.Random) -> Problem | None:
    found = working(table := _tidy(draw, 4, 4, "dominance"))
    wording = "Remove dominated moves, and solve the 2 x 2 game that is left. Give a removed move the probability 0."
    return Problem(wording + _matrix(table), _solution(table, found)) if _mixes_unevenly(found) else None


def by_graph(draw: random.Random) -> Problem | None:
    found = working(table := _tidy(draw, 2, 4, "mixed"))
    wording = "Solve this game by the graphical method."
    return Problem(wording + _matrix(table), _solution(table, found)) if _mixes_unevenly(found) else None


def by_indifference(draw: random.Random) -> Problem | None:
    found = working(table := _tidy(draw, 3, 3, "all played"))
    wording = "Every move of this game is played. Solve it by the indifference equations."
    return Problem(wording + _matrix(table), _solution(table, found)) if _mixes_unevenly(found) else None


def bounds_on_the_value(draw: random.Random) -> Problem | None:
    table = _tidy(draw, 3, 3, "mixed")
    p, q = ([Fraction(sixths, 6) for sixths in draw.sample([1, 2, 3], 3)] for _ in range(2))
    lower = min(_expected(p, column) for column in zip(*table, strict=True))
    upper = max(_expected(q, line) for line in table)
    wording = f"The mixes p = {vector(p)} of the rows and q = {vector(q)} of the columns each prove a bound on V."
    return Problem(wording + _matrix(table), [_number("The lower bound.", lower), _number("The upper bound.", upper)])


def _expected(mix: Iterable[Fraction], payoffs: Iterable[int]) -> Fraction:
    return sum((weight * payoff for weight, payoff in zip(mix, payoffs, strict=True)), Fraction(0))


def by_simplex(draw: random.Random) -> Problem | None:
    found = working(table := _tidy(draw, 3, 3, "mixed"), "simplex")
    pivots = sum("Pivot" in step.title for step in found.steps)
    if pivots != 2 or not _mixes_unevenly(found):
        return None
    return Problem(f"Solve this game by the simplex method.{_matrix(table)}", _solution(table, found))


def regrets(draw: random.Random) -> Problem | None:
    table = _tidy(draw, 3, 3, "all played")
    rows, cols = (draw.sample([0, 0, 1, 1, 2, 2], 5) for _ in range(2))
    total = sum(table[i][j] for i, j in zip(rows, cols, strict=True))
    by_row = max(sum(line[j] for j in cols) for line in table) - total
    by_col = total - min(sum(table[i][j] for i in rows) for j in range(3))
    if min(by_row, by_col) <= 0:
        return None
    played = [", ".join(str(move + 1) for move in moves) for moves in (rows, cols)]
    return Problem(
        f"In five rounds of this game, the rows played are {played[0]}, and the columns {played[1]}.{_matrix(table)}",
        [
            _number("The row player's average regret.", Fraction(by_row, 5)),
            _number("The column player's average regret.", Fraction(by_col, 5)),
        ],
    )


def _picture(nested: Nested) -> str:
    [drawing] = [block for block in unsolved(tree(nested)).steps[0].blocks if isinstance(block, Drawing)]
    return "\n\n" + as_html([drawing])


def pruning(draw: random.Random) -> Problem | None:
    leaves = iter(draw.sample(range(1, 30), 12))
    nested = [[[next(leaves), next(leaves)] for _ in range(2)] for _ in range(3)]
    root = written_out(nested)
    cuts = [lost for lost, _ in Trace(root).cut_offs()]
    if sorted(map(len, cuts)) != [1, 2]:
        return None
    letters = " ".join(leaf.letter for leaf in itertools.chain(*cuts))
    return Problem(
        f"MAX moves first in the tree `{nested}`. Search it by alpha-beta, from left to right.{_picture(nested)}",
        [
            Part("The tree's value.", "tree_value", nested, str(root.value)),
            Part('The leaves that are pruned, in quotes, such as "b e".', "pruned", nested, letters),
        ],
    )


def expectiminimax(draw: random.Random) -> Problem | None:
    leaves = draw.sample(range(1, 21), 8)
    odds = [Fraction(draw.randint(1, whole - 1), whole) for whole in draw.sample([3, 5], 2)]
    pairs = [leaves[start : start + 2] for start in range(0, 8, 2)]
    moves = [(first, pairs[2 * move], pairs[2 * move + 1]) for move, first in enumerate(odds)]
    worth = [first * min(one) + (1 - first) * min(two) for first, one, two in moves]
    lines = [
        f"- After move {name}, MIN chooses between {one[0]} and {one[1]} with probability {first}, "
        f"and otherwise between {two[0]} and {two[1]}."
        for name, (first, one, two) in zip("AB", moves, strict=True)
    ]
    return Problem(
        "MAX makes move A or move B. Then chance decides which two payoffs MIN may choose between.\n\n"
        + "\n".join(lines),
        [_number("What move A is worth.", worth[0]), _number("What move B is worth.", worth[1])],
    )


def two_turns(draw: random.Random) -> Problem | None:
    second = working(later := _tidy(draw, 2, 2, "mixed"))
    a, b, c = draw.sample(range(-9, 10), 3)
    found = working([(a, b), (c, second.value)])
    if not (second.value and found.value and second.value.denominator == 1 and _mixes_unevenly(found)):
        return None
    shown_first = max(min(a, b), min(c, max(map(min, later))))
    wording = (
        "Both players move at once in the first game. At G they go on to play the second."
        f"{_matrix([[a, b], [c, 'G']])}{_matrix(later)}"
    )
    question = "The value that alpha-beta finds, if the row player must show each move first."
    return Problem(wording, [_number("The whole game's value, V.", found.value), _number(question, shown_first)])


def bluffing(draw: random.Random) -> Problem | None:
    ante, bet, cards = draw.randint(2, 9), draw.randint(2, 12), draw.randint(5, 13)
    high = Fraction(high_cards := draw.randint(2, cards - 2), cards)
    showdown = 2 * high - 1
    bluff = ante, showdown * (ante + bet)
    honest = showdown * ante, high * (ante + bet) - (1 - high) * ante
    found = working([bluff, honest])
    if not (found.row and found.col and _mixes_unevenly(found)) or found.row[0].denominator > 20:
        return None
    wording = (
        f"Each player antes {ante}. Player 1 draws one of {cards} cards, of which {high_cards} are high, and alone "
        f"sees it. Player 1 checks, or bets {bet} more. Player 2 folds or calls a bet. Unless player 2 folds, player 1 "
        "takes the pot with a high card, and player 2 takes it otherwise."
    )
    return Problem(
        wording,
        [
            _number("The optimal probability of betting with a low card.", found.row[0]),
            _number("The optimal probability of calling.", found.col[1]),
        ],
    )


def shapley_steps(draw: random.Random) -> Problem | None:
    road, river = draw.sample(range(2, 61), 2)
    discount = Fraction(draw.randint(1, 4), 5)
    if (first := Fraction(road * river, road + river)).denominator > 6:
        return None
    miss = discount * first
    wording = (
        f"Each night a smuggler takes the road or the river, and a guard watches one. If they choose alike, the guard "
        f"collects {road} on the road or {river} on the river, and the game ends. If not, they play again the next "
        f"night, with the discount {discount}. Run Shapley's iteration on the guard's value, from the guess 0."
    )
    second = (road * river - miss**2) / (road + river - 2 * miss)
    return Problem(
        wording, [_number("The guess after one step.", first), _number("The guess after two steps.", second)]
    )


# By the lesson that each follows.
HOMEWORK: dict[int, list[Drawer]] = {
    1: [security_levels, saddle_point, guarantee],
    2: [by_dominance, by_graph, by_indifference],
    3: [bounds_on_the_value],
    4: [by_simplex],
    5: [regrets],
    6: [pruning],
    7: [expectiminimax],
    8: [two_turns],
    9: [bluffing],
    10: [shapley_steps],
}
