"""The commands. Each imports what it needs when it runs, so that --help is quick."""

import contextlib
import gc
import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import gametheory as gt
from gametheory.errors import GameError, SolverError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # imports make many, and next to no garbage

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Method = Annotated[str, typer.Option(help="The solver: auto, scipy, cvxpy or nashpy.")]
Discount = Annotated[float, typer.Option(help="For a game with loops: what each later turn counts for, from 0 to 1.")]


@app.callback()
def _introduce() -> None:
    """Two-player zero-sum games: payoff matrices, mixed strategies, and V beside alpha-beta."""


@app.command()
def compare(
    game: Annotated[
        str | None,
        typer.Argument(
            help="A Planet Wars map, a table, a game that `play` knows, or module:name for your own position.",
            show_default="a Planet Wars example",
        ),
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(help="The most moves a side.", show_default="12 in Planet Wars")
    ] = None,
    depth: Annotated[str, typer.Option(metavar="N|end", help="Turns to search.")] = "1",
    discount: Discount = 1.0,
    moves: Annotated[str | None, typer.Option(metavar="MODULE:NAME", help="Your function for the candidates.")] = None,
    evaluate: Annotated[str | None, typer.Option(metavar="MODULE:NAME", help="Your function for the matrix.")] = None,
    playouts: Annotated[int | None, typer.Option(help="Estimate the payoffs by this many playouts in all.")] = None,
    seed: Annotated[int | None, typer.Option(help="For the playouts.", show_default="0")] = None,
    turn: Annotated[int | None, typer.Option(help="The turns played so far, if a map does not note them.")] = None,
    method: Method = "auto",
    setting: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A Planet Wars setting.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Build a position's payoff matrix, and set its value V beside alpha-beta's."""
    from gametheory.arena.options import by_name, parse_options
    from gametheory.cli.games import thing_to_compare, users_object
    from gametheory.cli.reports import print_comparison

    if depth != "end" and not depth.isdecimal():
        raise GameError(f"--depth is a whole number of turns, or end, not {depth!r}")
    if evaluate and playouts is not None:
        raise GameError("--evaluate and --playouts both estimate the payoffs, so give only one")
    if seed is not None and playouts is None:
        raise GameError("--seed is for --playouts, and nothing else here is random")
    with contextlib.redirect_stdout(sys.stderr):  # what a user's code prints must not get into the JSON
        state = thing_to_compare(game, turn)
        if isinstance(state, gt.MatrixGame) and (playouts is not None or depth not in ("1", "end") or discount != 1):
            raise GameError("a table is one turn with known payoffs, so leave out --playouts, --depth and --discount")
        is_planet_wars = not isinstance(state, gt.MatrixGame) and isinstance(state, gt.games.planetwars.State)
        evaluator = users_object(evaluate) if evaluate else None
        if playouts is not None:
            evaluator = (gt.games.planetwars.playouts if is_planet_wars else gt.playouts)(playouts, seed or 0)
        result = gt.compare(
            state,
            candidates,
            None if depth == "end" else int(depth),
            moves=users_object(moves) if moves else None,
            evaluate=evaluator,
            method=method,
            discount=discount,
            settings=by_name(gt.games.planetwars.Settings, parse_options(setting)) if setting else None,
        )
    if as_json:
        print(json.dumps(result.to_dict(), default=float))
    else:
        print_comparison(result)


@app.command()
def solve(
    file: Annotated[
        Path,
        typer.Argument(
            help="A matrix in .csv, .tsv, .txt, .xlsx, .npy or .nfg, a tree in .efg, or a Markov game in .npz."
        ),
    ],
    exact: Annotated[bool, typer.Option("--exact", help="Answer in fractions.")] = False,
    method: Method = "auto",
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row holds labels, if that is in doubt.")
    ] = None,
    index: Annotated[bool | None, typer.Option(help="Whether the first column holds labels, likewise.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, likewise.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook that has several.")] = None,
    pairs: Annotated[bool | None, typer.Option(help="Whether a cell such as 3,1 is both players' payoffs.")] = None,
    margins: Annotated[bool | None, typer.Option(help="Whether to leave out totals and the like.")] = None,
    fill: Annotated[str | None, typer.Option(metavar="NUMBER", help="The payoff for cells that have none.")] = None,
    constant: Annotated[str | None, typer.Option(metavar="NUMBER", help="What both payoffs add up to.")] = None,
    columns: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar="ROW COLUMN PAYOFF", help="For one pair of strategies a line."),
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show the working, in fractions.")] = False,
    by: Annotated[
        str | None,
        typer.Option(help="Show it by: saddle, dominance, formula, graphical, indifference, symmetric, lp or simplex."),
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Show it as a LaTeX document.")] = False,
    discount: Discount = 1.0,
    as_json: AsJson = False,
) -> None:
    """Solve a zero-sum game: a matrix, a tree with hidden information, or a Markov game."""
    from gametheory.matrix.tables.table import OptionNeededError

    shows_working = steps or by or latex
    if shows_working and (as_json or method != "auto"):
        raise GameError("the working is done by hand methods and shown as text, so leave out --json and --method")
    if file.suffix.lower() == ".npz":
        from gametheory.markov.files import read_arrays

        if exact or by or method != "auto":
            raise GameError("a Markov game is solved one way, in floats, so leave out --exact, --method and --by")
        if any(
            option is not None for option in (header, index, decimal, sheet, pairs, margins, fill, constant, columns)
        ):
            raise GameError("an .npz file holds arrays, so leave out the options for tables, such as --header")
        if shows_working:
            iteration = gt.teaching.shapley(read_arrays(file), discount)
            print(iteration.to_latex() if latex else iteration)
        else:
            found = gt.solve_markov(read_arrays(file), discount)
            print(json.dumps(found.to_dict()) if as_json else found)
        return
    if discount != 1:
        raise GameError("--discount is for a Markov game, in an .npz file")
    try:
        game = gt.read_game(
            file,
            header=header,
            index=index,
            decimal=decimal,
            sheet=sheet,
            pairs=pairs,
            margins=margins,
            fill=fill,
            constant=constant,
            columns=columns,
        )
    except OptionNeededError as error:
        raise GameError(error.with_flags()) from None
    sys.set_int_max_str_digits(0)  # exact answers can be long
    if shows_working:
        working = gt.teaching.working(game, by or "textbook")
        print(working.to_latex() if latex else working)
        return
    solution = gt.solve(game, method, exact=exact)
    print(json.dumps(solution.to_dict(), default=str) if as_json else f"{game}\n\n{solution}")


@app.command()
def play(
    game: Annotated[
        str,
        typer.Argument(
            help="duel, simultaneous-duel, connect-four, tic-tac-toe, goofspiel, oshi-zumo, soccer or pursuit."
        ),
    ] = "duel",
    depth: Annotated[int | None, typer.Option(help="How many moves the bot looks ahead.")] = None,
    seconds: Annotated[float | None, typer.Option(help="The bot's reaction time.", show_default="0.175")] = None,
    second: Annotated[bool, typer.Option("--second", help="Be player 2.")] = False,
    seed: Annotated[int | None, typer.Option(help="Fix the bot's random choices.")] = None,
) -> None:
    """Play a built-in game against a search, and see what it foresaw."""
    from gametheory.cli.games import play_in_terminal

    play_in_terminal(game, 2 if second else 1, depth, 0.175 if depth is None and seconds is None else seconds, seed)


@app.command()
def bot(
    name: Annotated[str, typer.Argument(help="A bot, such as best, postmortem or nash:candidates=20.")], seed: int = 0
) -> None:
    """Play Planet Wars over standard input and output, as a contest bot."""
    from gametheory.planetwars.contest.server import serve

    serve(name, sys.stdin, sys.stdout, seed)


@app.command()
def match(
    a: Annotated[str, typer.Argument(help="A bot, such as nash:candidates=20, or a contest bot's command line.")],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    games: Annotated[int, typer.Option(help="How many games; each start is played from both seats.")] = 20,
    game: Annotated[
        str | None, typer.Option(help="A game that `play` knows, or module:name.", show_default="Planet Wars")
    ] = None,
    maps: Annotated[Path | None, typer.Option(help="A map, or a folder of maps.", show_default="random maps")] = None,
    seed: int = 0,
    turns: Annotated[int | None, typer.Option(help="Stop each game after so many turns; the leader wins.")] = None,
    sprt: Annotated[
        tuple[float, float] | None, typer.Option(help="Stop when one of these two Elo leads is accepted.")
    ] = None,
    store: Annotated[Path, typer.Option(help="The file that keeps each finished game.")] = Path("matches.sqlite"),
    reuse: Annotated[
        bool | None, typer.Option(help="Whether stored games count.", show_default="only for built-in bots")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Games at once.", show_default="one a core")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a match, and report A's score with a 95% interval."""
    from gametheory.cli.games import named_start

    if game and maps:
        raise GameError("--maps is for Planet Wars, so it does not go with --game")
    with contextlib.redirect_stdout(sys.stderr):
        starts = named_start(game) if game else maps
        result = gt.match(
            a,
            b,
            games,
            starts=starts,
            seed=seed,
            turns=turns,
            sprt=sprt,
            store=store,
            reuse=reuse,
            workers=workers,
            scheduler=scheduler,
        )
    print(json.dumps(result.to_dict()) if as_json else result)


@app.command()
def course(
    folder: Annotated[Path, typer.Argument(help="Where to write it. Files that are there already are kept.")],
    students: Annotated[
        Path | None,
        typer.Option(help="A .txt, .csv or .xlsx list. Leaves out the solutions, and sets each their own homework."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Picks the homework's numbers.")] = 0,
    slides: Annotated[bool, typer.Option("--slides", help="Write each lesson as slides too.")] = False,
    wheel: Annotated[
        str | None, typer.Option(metavar="URL", help="Where a lesson finds the wheel.", show_default="beside itself")
    ] = None,
) -> None:
    """Write the course's lessons, ready to run, or a class's copies and homework."""
    from gametheory.cli.courses import write_course

    write_course(folder, students, seed, slides, wheel)


@app.command()
def mark(
    folder: Annotated[Path, typer.Argument(help="The folder that `course --students` wrote.")],
    handed_in: Annotated[Path, typer.Argument(help="A folder of the students' notebooks, under any names.")],
    seconds: Annotated[int, typer.Option(min=1, help="How long one cell may run.")] = 30,
) -> None:
    """Mark a class's homework into one CSV file. This runs the students' code."""
    from gametheory.cli.courses import mark_homework

    mark_homework(folder, handed_in, seconds)


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if "--json" in sys.argv:
        # Workers and libraries in C print to descriptor 1, so the JSON gets one of its own.
        sys.stdout = open(os.dup(1), "w")  # noqa: SIM115
        os.dup2(2, 1)
    # Windows writes files and pipes in a local code page, which may lack a label's letters. LaTeX expects UTF-8.
    encoding = "utf-8" if "--latex" in sys.argv else None
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        match sys.argv[1:]:
            case ["bot", name] if not name.startswith("-"):
                bot(name)  # Typer's parser would take a tenth of the first turn to load
            case _:
                app()
    except (GameError, SolverError, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        gc.freeze()  # or Python would search all that the compiler has made for garbage, on its way out
