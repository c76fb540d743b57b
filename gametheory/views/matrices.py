"""The views of matrix games, and of what is found in them."""

from collections.abc import Sequence

from gametheory import display, plot
from gametheory.display.blocks import FIRST, SECOND, VALUE
from gametheory.display.excerpts import Excerpt, Side
from gametheory.matrix.dominance import Reduction
from gametheory.matrix.double_oracle import DoubleOracle
from gametheory.matrix.dynamics import Learning
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.solution import Solution
from gametheory.matrix.types import Number, Numbers
from gametheory.views.markup import WRAPPED, as_html, cell, heading, image, number, summary, table, text, view

MEANS = "The samples' means"
_MOST_STEPS = 50
_LEAST = f'<span style="color:{SECOND}">\N{BLACK DOWN-POINTING TRIANGLE}</span>'
_GREATEST = f'<span style="color:{FIRST}">\N{BLACK UP-POINTING TRIANGLE}</span>'
_SADDLE = "\N{BLACK STAR}"
_PLAYED = f"background:{VALUE}44"


@view.register
def _game(game: MatrixGame) -> str:
    return excerpt_table(Excerpt(game.payoffs, *_sides(game, None, None)), game.title)


@view.register
def _solution(solution: Solution) -> str:
    return with_matrix(solution.blocks(), solution.game, solution.row, solution.col)


@view.register
def _estimate(estimate: Estimate) -> str:
    if not estimate.counts.all():
        return summary(estimate.blocks())
    return with_matrix(estimate.blocks(), estimate.matrix, estimate.row, estimate.col, MEANS)


@view.register
def _reduction(reduction: Reduction) -> str:
    steps = reduction.blocks()
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS:] = [f"and {len(steps) - _MOST_STEPS} more steps"]
    return as_html(steps) + view(reduction.game)


@view.register
def _run(run: Learning | DoubleOracle) -> str:
    if isinstance(run, DoubleOracle) and not run.history:
        return as_html([repr(run)])
    return as_html([repr(run)]) + image(lambda ax: plot.bounds(run, ax=ax), (6, 3), "Bounds on V")


def with_matrix(
    blocks: Sequence[display.Block], game: MatrixGame, row: Numbers, col: Numbers, title: str = "", error: float = 0.0
) -> str:
    """A result's blocks above its matrix, with the numbers of both written together so that they agree."""
    part = Excerpt(game.payoffs, *_sides(game, row, col), display.numbers_in(blocks), error)
    return summary(blocks, part.show) + excerpt_table(part, title or game.title)


def _sides(game: MatrixGame, row: Numbers | None, col: Numbers | None) -> tuple[Side, Side]:
    return Side(1, game.rows, row), Side(2, game.cols, col, width=24)


def excerpt_table(part: Excerpt, title: str) -> str:
    """The matrix with its margins. The cells that are played are shaded."""
    rows, cols = part.rows, part.cols
    maximin, minimax = part.row_min.max(), part.col_max.min()

    def payoff(value: Number) -> str:
        return number(part.number(value), part.show)

    def margin(value: Number, best: Number) -> str:
        return cell(payoff(value), "font-weight:bold" if part.payoff(value) == part.payoff(best) else "opacity:.7")

    lines = [[*map(heading, ["", *cols.names.values(), "row min"])]]
    for i in rows.shown:
        cells = [
            cell(_mark(part, i, j) + payoff(part.payoffs[i, j]), _PLAYED if part.is_played(i, j) else "")
            for j in cols.shown
        ]
        lines.append([heading(rows.names[i]), *cells, margin(part.row_min[i], maximin)])
    lines.append([heading("column max"), *(margin(part.col_max[j], minimax) for j in cols.shown), cell("")])

    title = f"<b>{text(title or 'Payoffs to the row player')}</b>"
    if not part.is_whole:
        title += f" ({len(rows.shown)} x {len(cols.shown)} of {len(rows.labels):,} x {len(cols.labels):,} shown)"
    marks = f"{_LEAST}least in its row, {_GREATEST}greatest in its column, {_SADDLE}both: a saddle point"
    if rows.played:
        marks += f', <span style="{_PLAYED}">played</span>'
    if part.is_sampled:
        marks = f'<span style="{_PLAYED}">Played</span> cells are shaded. Payoffs are rounded to the sampling error.'
    elif part.is_rounded:
        marks += ". Payoffs are rounded."
    title += f": maximin {payoff(maximin)}, minimax {payoff(minimax)}"
    codes = rows.names.key | cols.names.key
    key = [[cell(f"<b>{code}</b>"), cell(text(label), WRAPPED)] for code, label in codes.items()]
    below = f"<small>{marks}</small>{table(key) if key else ''}"
    return f'<div style="overflow-wrap:anywhere">{title}</div>{table(lines)}{below}'


def _mark(part: Excerpt, i: int, j: int) -> str:
    if part.is_sampled:
        return ""  # which mean is least or greatest may be luck
    payoff, least, greatest = map(part.payoff, (part.payoffs[i, j], part.row_min[i], part.col_max[j]))
    if payoff == least:
        return _SADDLE if payoff == greatest else _LEAST
    return _GREATEST if payoff == greatest else ""
