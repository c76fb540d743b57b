"""The views of matrix games, and of what is found in them."""

from collections.abc import Sequence

from gametheory import display
from gametheory.matrix.dominance import Reduction
from gametheory.matrix.double_oracle import DoubleOracle
from gametheory.matrix.dynamics import Learning
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.quantal import QuantalResponse
from gametheory.matrix.restricted import RestrictedResponse
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.solution import Solution
from gametheory.matrix.types import Number, Numbers
from gametheory.views import plots
from gametheory.views.colours import FIRST, SECOND, VALUE
from gametheory.views.excerpts import Excerpt, Side
from gametheory.views.notebook.markup import block, cell, heading, image, key, number, summary, table, text

MEANS = "The samples' means"
_MOST_STEPS = 50
_LEAST = f'<span style="color:{SECOND}">\N{BLACK DOWN-POINTING TRIANGLE}</span>'
_GREATEST = f'<span style="color:{FIRST}">\N{BLACK UP-POINTING TRIANGLE}</span>'
_SADDLE = "\N{BLACK STAR}"
_PLAYED = f"background:{VALUE}44"


def view(thing: object) -> str | None:
    match thing:
        case MatrixGame():
            return payoff_table(thing)
        case Solution():
            return with_matrix(thing.blocks(), thing.game, thing.row, thing.col)
        case Estimate() if not thing.counts.all():
            return summary(thing.blocks())
        case Estimate():
            return with_matrix(thing.blocks(), thing.matrix, thing.row, thing.col, MEANS)
        case RestrictedResponse() | QuantalResponse():
            return summary(thing.blocks())
        case Reduction():
            steps = thing.blocks()
            if len(steps) > _MOST_STEPS:
                steps[_MOST_STEPS:] = [f"and {len(steps) - _MOST_STEPS} more steps"]
            return "".join(map(block, steps)) + payoff_table(thing.game)
        case DoubleOracle(history=[]):
            return block(repr(thing))
        case Learning() | DoubleOracle():
            return block(repr(thing)) + image(lambda ax: plots.bounds(thing, ax=ax), (6, 3), "Bounds on V")
    return None


def with_matrix(
    blocks: Sequence[display.Block], game: MatrixGame, row: Numbers, col: Numbers, title: str = "", error: float = 0.0
) -> str:
    """A result's blocks above its matrix, with the numbers of both written together so that they agree."""
    part = Excerpt(game, *_sides(game, row, col), display.numbers_in(blocks), error)
    return summary(blocks, part.show) + excerpt_table(part, title)


def payoff_table(game: MatrixGame, row: Numbers | None = None, col: Numbers | None = None, title: str = "") -> str:
    """The matrix with its margins. The cells that the strategies `row` and `col` play are shaded."""
    return excerpt_table(Excerpt(game, *_sides(game, row, col)), title)


def _sides(game: MatrixGame, row: Numbers | None, col: Numbers | None) -> tuple[Side, Side]:
    return Side(1, game.rows, row), Side(2, game.cols, col, width=24)


def excerpt_table(part: Excerpt, title: str = "") -> str:
    game, rows, cols = part.game, part.rows, part.cols
    maximin, minimax = part.row_min.max(), part.col_max.min()

    def payoff(value: Number) -> str:
        return number(part.number(value), part.show)

    def margin(value: Number, best: Number) -> str:
        return cell(payoff(value), "font-weight:bold" if part.payoff(value) == part.payoff(best) else "opacity:.7")

    lines = [[*map(heading, ["", *map(cols.name, cols.shown), "row min"])]]
    for i in rows.shown:
        cells = [
            cell(_mark(part, i, j) + payoff(game.payoffs[i, j]), _PLAYED if part.is_played(i, j) else "")
            for j in cols.shown
        ]
        lines.append([heading(rows.name(i)), *cells, margin(part.row_min[i], maximin)])
    lines.append([heading("column max"), *(margin(part.col_max[j], minimax) for j in cols.shown), cell("")])

    title = f"<b>{text(title or game.title or 'Payoffs to the row player')}</b>"
    if game.shape != (len(rows.shown), len(cols.shown)):
        title += f" ({len(rows.shown)} x {len(cols.shown)} of {game.shape[0]:,} x {game.shape[1]:,} shown)"
    marks = f"{_LEAST}least in its row, {_GREATEST}greatest in its column, {_SADDLE}both: a saddle point"
    if rows.played:
        marks += f', <span style="{_PLAYED}">played</span>'
    if part.is_rounded:
        marks += ". Payoffs are rounded."
    title += f": maximin {payoff(maximin)}, minimax {payoff(minimax)}"
    below = f"<small>{marks}</small>{key(rows.names, cols.names)}"
    return f'<div style="overflow-wrap:anywhere">{title}</div>{table(lines)}{below}'


def _mark(part: Excerpt, i: int, j: int) -> str:
    payoff, least, greatest = map(part.payoff, (part.game.payoffs[i, j], part.row_min[i], part.col_max[j]))
    if payoff == least:
        return _SADDLE if payoff == greatest else _LEAST
    return _GREATEST if payoff == greatest else ""
