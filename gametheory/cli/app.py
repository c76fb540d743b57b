"""The commands. Each imports what it needs when it runs, so that --help is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import gametheory as gt
from gametheory.errors import GameError, SolverError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Method = Annotated[str, typer.Option(help="The solver: auto, scipy, cvxpy or nashpy.")]


@app.callback()
def _introduce() -> None:
    """Two-player zero-sum games: payoff matrices, mixed strategies, and V beside alpha-beta."""


@app.command()
def compare(
    map_file: Annotated[
        Path | None, typer.Argument(metavar="[MAP]", help="P and F lines; by default, an example.")
    ] = None,
    candidates: Annotated[int | None, typer.Option(help="The most moves a side.", show_default="12")] = None,
    depth: Annotated[int, typer.Option(help="Turns to search.")] = 1,
    turn: Annotated[int, typer.Option(help="How many of the 200 turns have been played in MAP.")] = 0,
    method: Method = "auto",
    setting: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A Planet Wars setting.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a Planet Wars position into a payoff matrix, and set its value V beside alpha-beta's."""
    from gametheory.cli.reports import print_comparison
    from gametheory.games import planetwars as pw
    from gametheory.options import by_name, parse_options

    state = pw.read_map(map_file, turn=turn) if map_file else pw.example()
    settings = by_name(pw.Settings, parse_options(setting or []))
    result = gt.compare(state, candidates, depth, method=method, settings=settings)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        print_comparison(result)


def main() -> None:
    try:
        app()
    except (GameError, SolverError, OSError) as error:
        sys.exit(f"error: {error}")
