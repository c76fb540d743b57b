"""The SQLite file of finished games, and the digests from which their keys are made.

docs/limits.md describes the format.
"""

import contextlib
import functools
import hashlib
import io
import json
import pickle
import sqlite3
import zlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, NamedTuple

from gametheory.arena.replays import Replay
from gametheory.arena.rules import AnyRules, Json, State
from gametheory.errors import GameError

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_APPLICATION = 0x67746879  # "gthy"
_PACKAGE = Path(__file__).parents[1]
_PARTS_THAT_PLAY = "_runtime", "arena", "core", "extensive", "games", "markov", "matrix", "planetwars", "search"


class Record(NamedTuple):
    """One row of the table `games`."""

    key: str
    code: str
    first: str
    second: str
    settings: str
    seed: int
    start: str
    winner: int
    forfeit: str
    turns: int
    used_chance: bool
    first_seconds: float
    second_seconds: float
    first_slowest: float
    second_slowest: float
    moves_digest: str
    moves: bytes

    @property
    def stopped(self) -> str:
        endings = json.loads(self.settings)[2:]  # after each bot's
        return str(endings[0].get("stopped", "")) if endings else ""

    def replay(self, rules: AnyRules, start: State) -> Replay[State]:
        moves = rules.from_stored(json.loads(zlib.decompress(self.moves)))
        return Replay(rules, start, moves, (self.first, self.second), self.winner, self.forfeit, stopped=self.stopped)


SUMMARY = [name for name in Record._fields if name not in ("start", "moves")]


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, record: Record) -> None:
        self._connection.execute(f"INSERT OR IGNORE INTO games VALUES ({', '.join('?' * len(record))})", record)

    def find(self, key: str) -> Record | None:
        row = self._connection.execute("SELECT * FROM games WHERE key = ?", [key]).fetchone()
        return row and Record(*row)

    def latest_run(self, match: str) -> int:
        """How many times the match has been begun afresh."""
        return self._connection.execute("SELECT max(number) FROM runs WHERE match = ?", [match]).fetchone()[0] or 0

    def begin_run(self, match: str) -> int:
        # One statement, so that two processes cannot take the same number.
        added = self._connection.execute(
            "INSERT INTO runs (match, number) SELECT ?, coalesce(max(number), 0) + 1 FROM runs WHERE match = ?",
            [match, match],
        )
        return int(self._connection.execute("SELECT number FROM runs WHERE rowid = ?", [added.lastrowid]).fetchone()[0])

    def summary(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.read_sql_query(f"SELECT {', '.join(SUMMARY)} FROM games ORDER BY rowid", self._connection)


@contextlib.contextmanager
def open_store(path: str | PathLike[str], create: bool = True) -> Iterator[Store]:
    """Each game is its own transaction, so nothing finished is lost however the process ends."""
    if not create and not Path(path).is_file():
        raise GameError(f"{path} does not exist")
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            if create:
                _create_if_empty(connection)
            application, version = (
                connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
            )
            if application != _APPLICATION:
                raise GameError(f"{path} is some other program's database")
            if version > FORMAT_VERSION:
                raise GameError(
                    f"{path} has format {version}, from a later gametheory; this one reads up to {FORMAT_VERSION}"
                )
            if create:
                connection.execute("CREATE TABLE IF NOT EXISTS runs (match, number, code, salt, finished)")
            yield Store(connection)
    except sqlite3.DatabaseError as error:
        raise GameError(f"cannot use {path} to store games: {error}") from None


def _create_if_empty(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        connection.execute(f"CREATE TABLE games (key PRIMARY KEY, {', '.join(Record._fields[1:])})")
        connection.execute(f"PRAGMA application_id = {_APPLICATION}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    connection.execute("COMMIT")


def pack(moves: list[Json]) -> bytes:
    return zlib.compress(json.dumps(moves, separators=(",", ":")).encode())


@functools.cache
def our_code() -> str:
    paths = (path for part in _PARTS_THAT_PLAY for path in sorted((_PACKAGE / part).rglob("*")))
    return digest([path.read_bytes() for path in paths if path.suffix in (".py", ".json")])


def digest(data: object) -> str:
    """A hash of `data`, without the globals of its functions and classes. What pickle refuses counts as it prints."""
    stream = io.BytesIO()
    try:
        _ByValue(stream).dump(data)
    except Exception:  # a user's object may raise anything here
        stream = io.BytesIO(ascii(data).encode())
    return hashlib.sha256(stream.getvalue()).hexdigest()[:20]


class _ByValue(pickle.Pickler):
    """Pickles equal data alike. Nothing reads the result back."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.fast = True  # leaves out which objects happen to be shared

    def persistent_id(self, thing: object) -> str | None:
        if isinstance(thing, set | frozenset):
            return " ".join(sorted(map(digest, thing)))
        if isinstance(thing, CodeType):
            return digest((thing.co_code, thing.co_consts, thing.co_names))
        if not isinstance(thing, type | FunctionType):
            return None
        name = f"{thing.__module__}.{thing.__qualname__}"
        if name.startswith("gametheory.") and (cells := getattr(thing, "__closure__", None)):
            return f"{name} {digest([cell.cell_contents for cell in cells])}"
        return f"{name} {digest(thing.__code__)}" if isinstance(thing, FunctionType) else name


def stored_games(path: str | PathLike[str]) -> "pd.DataFrame":
    """List the games in a store.

    Args:
        path: The file that a match was given as `store`.

    Returns:
        A row for each game, without its moves. `gt.stored_replay` opens one by its `key`.

    Example:
        >>> import tempfile
        >>> import gametheory as gt
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     played = gt.match("expander", "rusher", 2, store=f"{folder}/games.sqlite", workers=1)
        ...     gt.stored_games(f"{folder}/games.sqlite")["first"].tolist()
        ['expander', 'rusher']
    """
    with open_store(path, create=False) as store:
        return store.summary()
