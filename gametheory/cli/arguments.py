"""Find what a command's argument names: a user's `module:name`, a built-in game or a file."""

import inspect
import pkgutil
import sys
from pathlib import Path

import gametheory as gt
from gametheory.cli.terminal_game import GAMES
from gametheory.core.protocols import UsersPosition
from gametheory.errors import GameError

_TABLE_SUFFIXES = ".csv", ".tsv", ".xlsx", ".npy", ".nfg", ".efg"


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


def thing_to_compare(name: str | None, turn: int | None) -> UsersPosition:
    """A position or a table. By default, the Planet Wars example."""
    path = Path(name or "")
    is_file = name is not None and (path.is_file() or (":" not in name.removeprefix(path.drive) and bool(path.suffix)))
    if is_file and path.suffix.lower() not in _TABLE_SUFFIXES:
        return gt.games.planetwars.read_map(path, turn=turn)
    if turn is not None:
        raise GameError("--turn is for a Planet Wars map file")
    if is_file:
        return gt.read_game(path)
    return gt.games.planetwars.example() if name is None else named_start(name)
