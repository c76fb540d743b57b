"""The views of Planet Wars: a map, and a comparison whose moves can be drawn on it.

A map is SVG inside `img` elements, which can be laid over each other, and which a notebook shows even if it is not
trusted. Each move is a `details` element that holds its arrows, so opening one draws it where scripts are stripped.
"""

from collections.abc import Sequence
from html import escape
from importlib import resources
from typing import cast

from gametheory import display, plot
from gametheory.display.blocks import FIRST, OWNER_NAMES, OWNERS, SECOND
from gametheory.display.excerpts import Excerpt, Side
from gametheory.planetwars.analysis import Future
from gametheory.planetwars.candidates.moves import Move, MoveLike, Moves, checked_plans
from gametheory.planetwars.evaluation.forecast import forecast
from gametheory.planetwars.evaluation.settings import DEFAULTS
from gametheory.planetwars.rules.position import Position
from gametheory.plot.map_layout import FONT_SIZE, KEY, Arrow, Label, Layer, MapLayout
from gametheory.search.comparison_result import Comparison
from gametheory.views.markup import as_html, image, summary, svg_image, svg_points, text, view
from gametheory.views.matrices import excerpt_table

_MOST_IN_SIGHT = 8
_GREY = "#808080"  # reads on any theme
_FONT = f"font-family='Arial,sans-serif' font-size='{FONT_SIZE}' text-anchor='middle'"
_OVER_THE_MAP = "position:absolute;left:0;bottom:0"  # of the nearest positioned element, where the map must be

# The map shrinks to leave room in the window for the matrix, so that a click changes nothing out of sight.
# A notebook that is not trusted drops this and the script together.
_STYLE = f"""<style>
.gt-moves .gt-without-script {{ display: none }}
.gt-moves .gt-with-script {{ display: block !important }}
.gt-moves {{ --gt-map: clamp(280px, 100vh - 420px, 460px) }}
.gt-moves img {{ max-height: var(--gt-map) }}
.gt-moves .gt-list {{ max-height: calc(var(--gt-map) / 2 - 30px) !important }}
.gt-moves .gt-matrix table {{ cursor: pointer; font-size: 12px; line-height: 15px }}
.gt-moves .gt-matrix :is(td, th) {{ padding: 1px .45em; white-space: nowrap !important }}
.gt-moves .gt-row {{ box-shadow: inset 0 2px {FIRST}, inset 0 -2px {FIRST} }}
.gt-moves .gt-col {{ border-left: 2px solid {SECOND} !important; border-right: 2px solid {SECOND} !important }}
.gt-moves details[open] summary {{ background: #8883 }}
</style>"""


@view.register
def _map(state: Position, first: MoveLike = (), second: MoveLike = ()) -> str:
    layout = MapLayout(state, [first], [second])
    [rows], [cols] = layout.moves
    return f"<div>{_base_picture(state, layout, rows, cols)}</div>{_map_key(state)}"


@view.register
def _move(move: Move) -> str:
    first, second = (move, ()) if move.player == 1 else ((), move)
    return as_html([repr(move)]) + _map(move.state, first, second)


@view.register
def _future(future: Future) -> str:
    return image(lambda ax: plot.ownership(future, ax), (7, 4.5), "Who holds each planet on each turn")


def comparison_view(result: Comparison, title: str) -> str:
    """It opens on alpha-beta's move and the best response to that."""
    state, game = result.position, result.matrix
    row, col = cell = result.alphabeta_cell
    sentences = [block for block in result.blocks() if not isinstance(block, display.Strategy)]
    # With no width, the matrix has only codes, and so fits under the map.
    sides = (
        Side(1, game.rows, result.row, wanted=[row], width=0),
        Side(2, game.cols, result.col, wanted=[col], width=0),
    )
    part = Excerpt(game.payoffs, *sides, display.numbers_in(sentences), result.cell_error)
    moves = [_moves_shown(state, side) for side in sides]
    layout = MapLayout(state, *([() if isinstance(move, str) else move for move in listed] for listed in moves))
    remarks = {row: "alpha-beta's move"}, {col: "the best response to alpha-beta"}
    lists = "".join(_list(*each, layout) for each in zip(sides, moves, remarks, strict=True))
    for side in sides:
        side.names.key.clear()  # the lists are the key
    chosen = [_in_words(side, k, each[side.shown.index(k)]) for side, each, k in zip(sides, moves, cell, strict=True)]
    script = resources.files(__package__).joinpath("choosing.js").read_text(encoding="utf-8")
    return f"""{summary(sentences, part.show)}<div class="gt-moves" onclick="{escape(script)}">{_STYLE}
<div class="gt-without-script" style="margin:.6em 0">Open a move to draw it on the map, and close it to clear it.</div>
<div class="gt-with-script" style="display:none;margin:.6em 0">
Choose a move from a list, or a row, a column or a cell of the matrix, to draw it on the map.</div>
{_map_key(state)}
<div style="position:relative;display:flex;flex-wrap:wrap-reverse;align-items:flex-start;column-gap:12px">
<div style="max-width:100%">{_base_picture(state, layout)}</div>
<div style="flex:1 1 240px;min-width:0">{lists}</div></div>
<div class="gt-matrix">{excerpt_table(part, title or game.title)}</div>
<div class="gt-with-script gt-chosen" style="display:none;height:6em;overflow-y:auto;margin:.4em 0;font-size:90%">
<div>{chosen[0]}</div><div>{chosen[1]}</div></div></div>"""


def _moves_shown(state: Position, side: Side) -> Sequence[MoveLike | str]:
    """A user's plain lists of orders become moves, which have words. A script has only its name."""
    labels = cast(list[MoveLike | str], [side.labels[k] for k in side.shown])
    plain = [label for label in labels if not isinstance(label, Move | str)]
    if not plain:
        return labels
    made = iter(Moves(forecast(state, DEFAULTS), side.player, checked_plans(state, side.player, plain)))
    return [label if isinstance(label, Move | str) else next(made) for label in labels]


def _in_words(side: Side, k: int, move: MoveLike | str) -> str:
    return f'<span class="gt-words"><b>{side.names[k]}</b> {text(move)}</span>'


def _list(side: Side, moves: Sequence[MoveLike | str], remarks: dict[int, str], layout: MapLayout) -> str:
    """The moves that are played come first, so that they are seen without scrolling."""
    entries, colour = {}, OWNERS[side.player]
    for place, (k, move, layer) in enumerate(zip(side.shown, moves, layout.moves[side.player - 1], strict=True)):
        notes = [remarks[k]] if k in remarks else []
        notes += [f"Nash plays it {side.shares[k]}"] if k in side.shares else []
        note = f' <b style="background:{colour}44">{"; ".join(notes)}</b>' if notes else ""
        arrows = svg_image(_drawn(layer), layout.size.astype(int), f"The arrows of {move}", _FONT, _OVER_THE_MAP)
        entries[k] = (
            f'<details data-place="{place}"{" open" * (k in remarks)}>'
            f'<summary style="cursor:pointer;padding:2px">{_in_words(side, k, move)}{note}</summary>'
            f"{arrows}</details>"
        )
    count = f"{len(side.labels):,}" if len(moves) == len(side.labels) else f"{len(moves)} of {len(side.labels):,}"
    hint = " <small>scroll for more</small>" if len(moves) > _MOST_IN_SIGHT else ""
    frame = f"max-height:200px;overflow-y:auto;border-left:3px solid {colour};padding-left:4px;margin-bottom:6px"
    return (
        f"<b>Player {side.player}'s {('rows', 'columns')[side.player - 1]} ({count})</b>{hint}"
        f'<div class="gt-list" style="{frame};font-size:90%;overflow-wrap:anywhere">'
        f"{''.join(entries[k] for k in side.ranked)}</div>"
    )


def _base_picture(state: Position, layout: MapLayout, *moves: Layer) -> str:
    discs = "".join(
        f"<circle cx='{x:.1f}' cy='{y:.1f}' r='{radius:.1f}' fill='{OWNERS[owner]}'/>"
        for (x, y), radius, owner in zip(layout.centres, layout.radii, state.owner, strict=True)
    )
    return svg_image(discs + _drawn(layout.base, *moves), layout.size.astype(int), repr(state), _FONT, "display:block")


def _map_key(state: Position) -> str:
    totals = "", *(f": {state.total_ships(player)} ships" for player in (1, 2))
    owners = " ".join(
        f'<span style="color:{colour}">\N{BLACK CIRCLE}</span>&nbsp;{name}{total}'
        for colour, name, total in zip(OWNERS, OWNER_NAMES, totals, strict=True)
    )
    return f"<div><small>Turn {state.turn} {owners}<br>{KEY}; arrowheads alone: fleets</small></div>"


def _drawn(*layers: Layer) -> str:
    labels = [label for layer in layers for label in layer.labels]
    leaders = [label.leader for label in labels if label.leader is not None]
    lines = [f"<polyline points='{svg_points(leader)}' stroke='{_GREY}'/>" for leader in leaders]
    arrows = [_arrow(arrow) for layer in layers for arrow in layer.arrows]
    under = [_box(label) for label in labels if label.fill != "none" and not label.is_on_an_arrow]
    over = [_box(label) for label in labels if label.is_on_an_arrow]
    return "".join([*lines, *under, *arrows, *over, *map(_text, labels)])


def _arrow(arrow: Arrow) -> str:
    head = f"<polygon points='{svg_points(arrow.head)}' fill='{arrow.colour}' stroke='black' stroke-width='.4'/>"
    if not len(arrow.shaft):
        return head
    points = svg_points([*arrow.shaft[: -1 : len(arrow.shaft) // 10 + 1], arrow.shaft[-1]])
    dashes = " stroke-dasharray='5 3'" if arrow.is_dashed else ""
    return f"<polyline points='{points}' fill='none' stroke='{arrow.colour}' stroke-width='2'{dashes}/>{head}"


def _box(label: Label) -> str:
    (x, y), (width, height) = label.at - label.size / 2, label.size
    place = f"x='{x:.1f}' y='{y:.1f}' width='{width:.1f}' height='{height}'"
    return f"<rect {place} rx='4' fill='{label.fill}' stroke='{label.edge}'/>"


def _text(label: Label) -> str:
    (x, y), colour = label.at, _GREY if label.fill == "none" else "black"
    return f"<text x='{x:.1f}' y='{y + 0.36 * FONT_SIZE:.1f}' fill='{colour}'>{label.text}</text>"
