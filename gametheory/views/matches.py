"""The views of games that were played, matches and round robins."""

import dataclasses
import json
import math
from html import escape
from importlib import resources
from string import Template

import numpy as np

from gametheory import display
from gametheory.arena.replays import Replay
from gametheory.arena.tournaments import Tournament
from gametheory.display.blocks import FIRST, OWNERS, SECOND
from gametheory.games.commentary import commentary
from gametheory.planetwars.state import State
from gametheory.plot.map_layout import FONT_SIZE, Label, MapLayout
from gametheory.views.markup import as_html, cell, heading, table, view

_THEMES = """<style>
[data-jp-theme-light=true] iframe[title=Replay] { color-scheme: light }
[data-jp-theme-light=false] iframe[title=Replay] { color-scheme: dark }
</style>"""


@view.register
def _replay(replay: Replay) -> str:
    """A notebook that is not trusted drops the frame, so the result is written out too."""
    height = 660 if isinstance(replay.start, State) else 250 + 16 * repr(replay.start).count("\n")
    size = f"width:100%;max-width:680px;height:{height}px;border:0"
    page, untrusted = escape(replay_page(replay)), "Trust this notebook, or run the cell, to watch the game."
    frame = f'<iframe title="Replay" sandbox="allow-scripts" srcdoc="{page}" style="{size}">{untrusted}</iframe>'
    return as_html([repr(replay)]) + _THEMES + frame


def replay_page(replay: Replay) -> str:
    """The game as one page, with a slider, buttons and keys."""
    captions = [*(_caption(replay, step) for step in range(len(replay) - 1)), repr(replay)]
    names = [
        name if name == f"player {side}" else f"{name} (player {side})" for side, name in enumerate(replay.names, 1)
    ]
    game: dict[str, object] = {"names": names, "colours": OWNERS, "captions": captions, "first": replay.first_turn}
    if isinstance(replay.start, State):
        game["map"] = _map(replay)
        game["totals"] = [[state.total_ships(1), state.total_ships(2)] for state in replay]
        game["frames"] = [[state.owner.tolist(), state.ships.tolist(), state.flights.tolist()] for state in replay]
    else:
        game["frames"] = [repr(position) for position in replay]
    template = Template(resources.files(__package__).joinpath("replay.html").read_text(encoding="utf-8"))
    # With no "<" left in it, nothing in a name can close the script.
    data = json.dumps(game, separators=(",", ":")).replace("<", r"\u003c")
    return template.substitute(title=escape(repr(replay)), game=data)


def _caption(replay: Replay, step: int) -> str:
    actions = list(replay.rules.moves_in(replay[step], replay.moves[step]).values())
    return " ".join([f"Next, {replay.describe(step)}.", *commentary(replay[step], actions)])


def _map(replay: Replay[State]) -> dict[str, object]:
    """One layout for the whole game, with room for each planet's largest garrison, so that no number jumps about."""
    layout = MapLayout(dataclasses.replace(replay.start, ships=np.max([state.ships for state in replay], axis=0)))
    return {
        "size": layout.size.tolist(),
        "font": FONT_SIZE,
        "discs": np.column_stack([layout.centres, layout.radii]).round(1).tolist(),
        "garrisons": [_place(*each) for each in layout.garrisons.items()],
        "numbers": [_place(*each) for each in layout.numbers.items()],
    }


def _place(planet: int, label: Label) -> dict[str, object]:
    leader = None if label.leader is None else label.leader.ravel().round(1).tolist()
    return {"planet": planet, "box": np.append(label.at, label.size).round(1).tolist(), "leader": leader}


@view.register
def _cross_table(tournament: Tournament) -> str:
    lines = [
        [*map(heading, ("", *tournament.cross_table.columns, "Elo (95%)", "Nash weight (95%)", "Nash average (95%)"))]
    ]
    for name, scores in tournament.cross_table.iterrows():
        own = tournament.standings.loc[name]
        ratings = [f"{own.elo:+z.0f} ± {own.elo_margin:.0f}"]
        for column in "nash_weight", "nash_average":
            ratings.append("{} ({} to {})".format(*(display.share(own[column + end]) for end in ("", "_low", "_high"))))
        lines.append([heading(name), *map(_score, scores), *map(cell, ratings)])
    return f"{table(lines)}<small>Each cell is the row's score against the column.</small>{as_html(tournament.notes)}"


def _score(score: float) -> str:
    if math.isnan(score):
        return cell("")
    opacity = int(abs(score - 0.5) * 300)
    return cell(display.share(score), f"background:{FIRST if score > 0.5 else SECOND}{opacity:02x}")
