"""Pictures of Planet Wars."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, Polygon

from gametheory.display.blocks import OWNER_NAMES, OWNERS, VALUE
from gametheory.planetwars import analysis
from gametheory.planetwars.candidates.moves import MoveLike
from gametheory.planetwars.rules.position import Position
from gametheory.planetwars.state import State
from gametheory.plot.map_layout import FONT_SIZE, KEY, Label, MapLayout
from gametheory.plot.style import axes, ink, legend_below, legend_beside, legend_entry, scaled_text


def position(state: Position, first: MoveLike = (), second: MoveLike = (), ax: Axes | None = None) -> Axes:
    """The map, with the fleets in flight as arrowheads, and each player's move as arrows: dashed if for later.

    A planet's size shows its growth. Its ships are written inside it, and its number beside it. Where the map
    is crowded, a number moves aside and a line joins it to its place.

    Args:
        state: A Planet Wars position.
        first: Player 1's move: a candidate, or a list of (source, target, ships[, delay]).
        second: Player 2's, likewise.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> pw = gt.games.planetwars
        >>> state = pw.example()
        >>> ax = gt.plot.position(state, pw.candidates(state, 1)[0])
    """
    layout, ax = MapLayout(state, [first], [second]), axes(ax, (6.5, 6.5))
    for centre, radius, owner in zip(layout.centres, layout.radii, state.owner, strict=True):
        ax.add_artist(Circle(tuple(centre), radius, facecolor=OWNERS[owner]))
    for layer in layout.base, *layout.moves[0], *layout.moves[1]:
        for arrow in layer.arrows:
            ax.add_line(Line2D(*arrow.shaft.T, color=arrow.colour, linestyle="--" if arrow.is_dashed else "-"))
            ax.add_artist(Polygon(arrow.head, facecolor=arrow.colour, edgecolor="black", linewidth=0.3, zorder=3))
        for label in layer.labels:
            _draw_label(ax, label)
    legend_below(ax, KEY, [*_keys(), legend_entry(">", ink(), "fleet")])
    ax.set(aspect="equal", xlim=(0, layout.size[0]), ylim=(layout.size[1], 0))
    ax.set_title(f"Turn {state.turn}: {state.total_ships(1)} ships against {state.total_ships(2)}")
    ax.set_axis_off()
    return ax


def _draw_label(ax: Axes, label: Label) -> None:
    (x, y), (width, height) = label.at, label.size
    if label.leader is not None:
        ax.add_line(Line2D(*label.leader.T, color=ink(), linewidth=0.5, zorder=1.2))
    if label.fill != "none":
        box = FancyBboxPatch((x - width / 2, y - height / 2), width, height, "round,pad=0,rounding_size=4")
        ax.add_artist(box).set(facecolor=label.fill, edgecolor=label.edge, zorder=4 if label.is_on_an_arrow else 1.5)
    scaled_text(ax, (x, y), label.text, FONT_SIZE, ink() if label.fill == "none" else "black")


def planet_future(
    state: State, planet: int, first: MoveLike = (), second: MoveLike = (), ax: Axes | None = None
) -> Axes:
    """One planet up to the horizon: its garrison, the surplus that can have left it, and its full-attack future.

    Args:
        state: A Planet Wars position.
        planet: The planet's number.
        first, second: The players' moves, as for `position`.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> ax = gt.plot.planet_future(gt.games.planetwars.example(), 1)
    """
    attack, future = analysis.full_attack(state, planet, first, second), analysis.future(state, first, second)
    turns, owner, ships = (state.turn + np.arange(len(future.owner)), future.owner[:, planet], future.ships[:, planet])
    ax, sign = axes(ax, (7, 3.8)), np.array([1, 1, -1])
    for who in np.unique(owner):
        ax.bar(
            turns[owner == who], sign[who] * ships[owner == who], color=OWNERS[who], label=f"held by {OWNER_NAMES[who]}"
        )
    gone = sum(
        sign[player] * analysis.surplus(state, player, first, second)[:, planet].cumsum() * (owner == player)
        for player in (1, 2)
    )
    ax.step(turns, gone, where="mid", color=ink(), label="surplus so far")
    ax.plot(turns, sign[attack.owner] * attack.ships, "--", color=VALUE, linewidth=2, label="under full attack")
    ax.axhline(0, color=ink(), linewidth=0.6)
    ax.set(xlabel="turn", ylabel="ships (player 2's below zero)", title=f"The future of planet {planet}")
    legend_beside(ax)
    return ax


def ownership(future: analysis.Future, ax: Axes | None = None) -> Axes:
    """Who holds each planet on each turn.

    Args:
        future: What `pw.future` returns.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Example:
        >>> import gametheory as gt
        >>> pw = gt.games.planetwars
        >>> ax = gt.plot.ownership(pw.future(pw.example()))
    """
    ax = axes(ax, (7, 4.5))
    ax.imshow(future.owner.T, cmap=ListedColormap(OWNERS), vmin=0, vmax=2, aspect="auto", interpolation="nearest")
    ax.set(xlabel="turns from now", ylabel="planet")
    ax.locator_params(integer=True, nbins=20)
    legend_beside(ax, _keys())
    return ax


def _keys() -> list[Line2D]:
    return [legend_entry("o", colour, name) for colour, name in zip(OWNERS, OWNER_NAMES, strict=True)]
