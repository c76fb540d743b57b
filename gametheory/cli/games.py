"""The games that a command names: built in, a user's or in a file. A person may play the first kind against the bot."""

import functools
import inspect
import pkgutil
import random
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

import gametheory as gt
from gametheory import display, games
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    TurnPosition,
    UsersPosition,
    after_moves,
    chances_of,
    describe,
    is_over,
    is_simultaneous,
    reward_of,
    takes_turns,
)
from gametheory.errors import GameError, whole_number
from gametheory.games.commentary import commentary
from gametheory.search.strategies import strategy_blocks

GAMES: dict[str, Callable[[], Position]] = {
    "duel": games.duel,
    "simultaneous-duel": functools.partial(games.duel, simultaneous=True),
    "connect-four": games.connect_four,
    "tic-tac-toe": games.tic_tac_toe,
    "goofspiel": functools.partial(games.goofspiel, 7),
    "oshi-zumo": functools.partial(games.oshi_zumo, 20, 3),
    "soccer": games.soccer,
    "pursuit": games.pursuit,
}
_RULES = {
    "duel": """Three hits win; after 40 turns the healthier fighter does. A strike lands if its line is open.
A stance leaves the next line down open (low leaves high); each flank opens one more; at mobility 0
all are open.
  strike   along your stance's line, for 1 mobility a step, from 2 steps at most; when close, along
           any line for 4. A parry costs them 1
  go       change stance, for 1
  rest     regain 2
  press    step in; when close, take 1 of their mobility
  flank    for 1: turn to face a flank, or else, with mobility 2 or more, get round the opponent
  retreat  step back, out of a strike and a flank""",
    "connect-four": "Drop a disc in a column. Four in a line win.",
    "tic-tac-toe": "The cells are 1 to 9 in reading order. Three in a line win.",
    "goofspiel": "Bid a card for each prize. The higher bid wins its points, and a tie discards it.",
    "oshi-zumo": "Both bids are spent, and the higher pushes the wrestler a step. Player 1 pushes to the right.",
    "soccer": "Carry the ball through the goal. A step into the other player fails, and leaves them the ball.",
    "pursuit": "Player 1 wins by stepping onto player 2, or through them. Only player 1 may step diagonally.",
}

_TABLE_SUFFIXES = ".csv", ".tsv", ".xlsx", ".npy", ".nfg", ".efg"


def play_in_terminal(name: str, person: int, depth: int | None, seconds: float | None, seed: int | None) -> None:
    if name not in GAMES:
        raise GameError(f"there is no game called {name!r}; the games are {', '.join(GAMES)}")
    if depth is not None:
        whole_number("depth", depth, 1)
    position, total, draw = GAMES[name](), 0.0, random.Random(seed)
    print(_RULES[name.removeprefix("simultaneous-")])
    print(f"\nYou are player {person}. Type a move or its number, or q to quit.")
    try:
        while not is_over(position):
            if is_simultaneous(position):
                moves = _both_move(position, person, depth, seconds, draw)
            elif takes_turns(position) and position.player() == person:
                moves = (_ask(position, position.moves()),)
            elif takes_turns(position):
                moves = (_think(position, depth, seconds),)
            for sentence in commentary(position, moves):
                print(sentence)
            total, position = total + reward_of(position, moves), after_moves(position, moves)
            while outcomes := chances_of(position):
                [(_, position)] = draw.choices(outcomes, [chance for chance, _ in outcomes])
    except EOFError:
        print("\nYou leave the game.")
        return
    result = (total + position.score()) * (1 if person == 1 else -1)
    print(f"\n{position}\n{'You win' if result > 0 else 'The bot wins' if result < 0 else 'It is a draw'}.")


def _think(position: TurnPosition, depth: int | None, seconds: float | None) -> Move:
    found = gt.alphabeta(position, depth, seconds=seconds)
    foreseen, ahead = [], position
    for move in found.line:
        foreseen.append(f"{'bot' if ahead.player() == position.player() else 'you'}: {describe(ahead, move)}")
        ahead = ahead.play(move)
    print(f"\nThe bot plays: {describe(position, found.move)}")
    print(
        f"It looked {found.depth} moves ahead at {found.nodes:,} positions, "
        f"and expects {display.rounded(found.value)} for itself from"
    )
    print(textwrap.fill(", ".join(foreseen), initial_indent="  ", subsequent_indent="  "))
    return found.move


def _both_move(
    position: SimultaneousPosition, person: int, depth: int | None, seconds: float | None, draw: random.Random
) -> tuple[Move, ...]:
    own, found = _ask(position, position.moves(person)), gt.nash_search(position, depth, seconds=seconds)
    moves, weights = (found.cols, found.col) if person == 1 else (found.rows, found.row)
    [reply] = draw.choices(moves, weights.tolist())
    print(f"\nThe bot plays: {describe(position, reply)}")
    print(f"It looked {found.depth} turns ahead, and found V = {display.rounded(found.shown_value)} for player 1 with")
    print(display.as_text(strategy_blocks(found)))
    return (own, reply) if person == 1 else (reply, own)


def _ask(position: Position, moves: Sequence[Move]) -> Move:
    names = {move: describe(position, move) for move in sorted(moves)}
    menu = ", ".join(name if name.endswith(str(move)) else f"{move} {name}" for move, name in names.items())
    print(f"\n{position}\nYour moves: {menu}")
    while (typed := input("> ").strip().lower()) not in ("q", "quit"):
        for move, name in names.items():
            if typed in (str(move), name):
                return move
        print(f"{typed!r} is not one of your moves.")
    raise EOFError


def users_object(reference: str) -> UsersPosition:
    """What `module:name` or `folder/module.py:name` names. The working folder is searched first."""
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise GameError(f"{reference!r} must be written module:name, as in mygame:start")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        imported = pkgutil.resolve_name(f"{module}:")
    except (ModuleNotFoundError, ValueError) as error:
        raise GameError(f"cannot import {module!r} for {reference!r}: {error}") from None
    try:
        return pkgutil.resolve_name(f"{module}:{name}")
    except (AttributeError, ValueError):
        raise GameError(f"{getattr(imported, '__file__', module)} has nothing called {name!r}") from None


def named_start(name: str) -> UsersPosition:
    """A built-in game, or a user's position. A class or a function is called to make the position."""
    if name in GAMES:
        return GAMES[name]()
    if ":" not in name:
        raise GameError(f"there is no file or game called {name!r}; give module:name, or one of {', '.join(GAMES)}")
    found = users_object(name)
    if not (inspect.isclass(found) or inspect.isroutine(found)):
        return found
    try:
        inspect.signature(found).bind()
    except TypeError as error:
        raise GameError(f"{name} must be a position, or make one with no arguments, but it is {error}") from None
    return found()


def _is_table(path: Path) -> bool:
    """A map and a table may both end in .txt. A map has a P and its numbers, more than a row for "paper" would."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in _TABLE_SUFFIXES
    text = path.read_bytes()
    return bool(re.search(rb"\d", text)) and not re.search(rb"(?im)\0|^\W*P([ \t,;]+[-\d.]+){4}", text)


def thing_to_compare(name: str | None, turn: int | None) -> UsersPosition:
    """A position or a table. By default, the Planet Wars example."""
    path = Path(name or "")
    is_file = name is not None and (path.is_file() or (":" not in name.removeprefix(path.drive) and bool(path.suffix)))
    if is_file and not _is_table(path):
        return gt.games.planetwars.read_map(path, turn=turn)
    if turn is not None:
        raise GameError("--turn is for a Planet Wars map file")
    if is_file:
        return gt.read_game(path)
    return gt.games.planetwars.example() if name is None else named_start(name)
