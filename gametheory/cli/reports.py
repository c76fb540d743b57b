"""The report of `gametheory compare`, fitted to the terminal."""

import shutil

import numpy as np
import typer

from gametheory import display
from gametheory.display.blocks import Part
from gametheory.display.excerpts import Excerpt, Side
from gametheory.search.comparison_result import Choice, Comparison

_MOST_SHOWN = 12
_WIDEST_NAME = 10


def print_comparison(result: Comparison) -> None:
    game, choices = result.matrix, result.choices
    chosen = [display.support(choice.strategy)[0] for choice in choices]
    rows = Side(1, game.rows, result.row, _MOST_SHOWN, chosen, _WIDEST_NAME)
    cols = Side(2, game.cols, result.col, _MOST_SHOWN, [_reply(result, choice) for choice in choices], _WIDEST_NAME)
    outcomes = [result.as_shown(number) for choice in choices for number in (choice.gets, choice.exploited_by)]
    part = Excerpt(game.payoffs, rows, cols, [*result.shown_values(), *outcomes], result.cell_error)
    if result.position is not None or game.title:
        _print([display.one_line(game.title) if result.position is None else str(result.position), ""])
    _print_moves(rows)
    _print_moves(cols)
    heading = f"Payoff matrix, {game.shape[0]} x {game.shape[1]}: {result.reach.measure}"
    if result.estimate:
        heading += ", as means of samples"
    if part.is_rounded:
        heading += ", rounded"
    if not part.is_whole:
        heading += f"; {len(rows.shown)} x {len(cols.shown)} shown"
    _print([heading], bold=True)
    _print_in_bands(_matrix(part), part.show, gap=1)
    _print_in_bands(_choices(result, part), part.show, gap=2)
    _print(result.blocks()[:1], part.show, bold=True)
    _print([*result.verdict()])


def _print(blocks: list[display.Block], show: display.Numerals | None = None, bold: bool = False) -> None:
    """Typer leaves the styles out of a file or a pipe."""
    typer.secho(display.as_text(blocks, show, display.TextStyle(_width())), bold=bold or None)


def _width() -> int:
    return shutil.get_terminal_size().columns


def _emphasis(text: str, table: display.Table, i: int, j: int) -> str:
    return typer.style(text, bold=i == 0, italic=i > 0 and table.is_margin(i, j), reverse=table.is_marked(i, j))


def _print_moves(side: Side) -> None:
    """They are the key to the matrix's codes too."""
    _print([f"Player {side.player}'s moves and mixed strategy"], bold=True)
    widest = max(map(display.text_width, side.names.values()))
    for k, name in side.names.items():
        start = f"{name}{' ' * (widest - display.text_width(name))}  {side.shares.get(k, ''):>6}  "
        words, indent = side.names.key[side.names.codes[k]] if k in side.names.codes else "", display.text_width(start)
        entry = start + display.wrapped(words, _width() - indent).replace("\n", "\n" + " " * indent)
        typer.secho(entry.rstrip(), bold=k in side.shares)
    typer.echo(f"{'':{indent}}and {side.left_out:,} more\n" if side.left_out else "")


def _print_in_bands(table: display.Table, show: display.Numerals, gap: int) -> None:
    """In as few equal runs of columns as the terminal holds, since a number that is cut short misleads."""
    end, bare = len(table.cells[0]) - table.margins[1], display.TextStyle(None, 0, gap, lambda text, *_: text)
    for count in range(1, end):
        bands: list[display.Block] = []
        for run in map(list, np.array_split(range(1, end), count)):
            cells = [[line[0], *(line[j] for j in run), *line[end:]] for line in table.cells]
            marked = [(i, run.index(j + 1)) for i, j in table.marked if j + 1 in run]
            bands += [display.Table(cells, marked, table.margins), ""]
        if max(map(display.text_width, display.as_text(bands, show, bare).splitlines())) <= _width():
            break
    typer.secho(display.as_text(bands, show, bare._replace(emphasis=_emphasis)))


def _matrix(part: Excerpt) -> display.Table:
    down, across = part.rows.shown, part.cols.shown
    cells: list[list[Part]] = [["", *part.cols.names.values(), "min"]]
    cells += [[part.rows.names[i], *map(part.number, [*part.payoffs[i, across], part.row_min[i]])] for i in down]
    cells.append(["max", *map(part.number, part.col_max[across]), ""])
    played = [(y, x) for y, i in enumerate(down) for x, j in enumerate(across) if part.is_played(i, j)]
    return display.Table(cells, played, margins=(1, 1))


def _choices(result: Comparison, part: Excerpt) -> display.Table:
    lines: list[list[Part]] = [["Player 1 by", "plays", "expects", "best response", "then gets", "below V"]]
    for choice, expects in zip(result.choices, result.shown_values(), strict=True):
        likeliest, *others = display.support(choice.strategy)
        plays, reply = "mix" if others else part.rows.names[likeliest], _reply(result, choice)
        gets = result.as_shown(choice.gets) if others else part.number(part.payoffs[likeliest, reply])
        below = result.as_shown(choice.exploited_by)
        lines.append([choice.method, plays, expects, part.cols.names[reply], gets, below])
    return display.Table(lines)


def _reply(result: Comparison, choice: Choice) -> int:
    return int((choice.strategy @ result.matrix.payoffs).argmin())
