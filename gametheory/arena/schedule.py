"""The games of a match: where each starts, and getting it from the store, from a worker or by playing it here."""

import concurrent.futures as futures
import contextlib
import functools
import inspect
import json
import statistics
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple

from gametheory._runtime.workers import THIS_PROCESS, Pool
from gametheory.arena import store as stores
from gametheory.arena.bots import Bot
from gametheory.arena.copies import CopyError, Holdings, dumps, loads
from gametheory.arena.referee import Ending, check_bots, referee_game
from gametheory.arena.registry import Registry
from gametheory.arena.rules import AnyRules
from gametheory.arena.store import Record, Store, digest, pack
from gametheory.core.guard import left_unchanged
from gametheory.core.rng import IN_USE, seeded
from gametheory.errors import GameError, whole_number

_PAIRS_A_SEED = 1_000_000
_STARTS_MADE_AHEAD = 100


class Start(NamedTuple):
    """A position to play from. Equal positions have the same `key`."""

    position: object
    rules: AnyRules
    key: str
    is_built_in: bool


class Source(NamedTuple):
    """Where starts come from: a list of `positions`, or else a function that will `make` one from a seed."""

    positions: Sequence[object] = ()
    make: Callable[[int], object] | None = None

    @classmethod
    def of(cls, registry: Registry, given: object) -> "Source":
        """From whatever a match takes as `starts`."""
        if isinstance(given, cls):
            return given
        # A game's class with its brackets left off would take the seed for its first field.
        is_a_slip = isinstance(given, type) and [*inspect.signature(given).parameters][:1] != ["seed"]
        if given is None or (callable(given) and not is_a_slip):
            return cls(make=given or registry.home.random_start)
        # A position may itself be a NamedTuple.
        items = given if isinstance(given, list | tuple) and type(given) in (list, tuple) else [given]
        positions: list[object] = []
        for item in items:
            positions += registry.home.read_starts(item) if isinstance(item, str | PathLike) else [item]
        if not positions:
            raise GameError("there are no maps or positions to start from")
        return cls(positions)

    def for_seed(self, seed: int) -> object:
        return self.make(seed) if self.make else self.positions[seed % len(self.positions)]


class Starts:
    """The start of each pair of games, from whatever a match takes as `starts`."""

    def __init__(self, registry: Registry, given: object, games: int, seed: int) -> None:
        self.pairs = (whole_number("games", games, 1, 2 * _PAIRS_A_SEED) + 1) // 2
        self.first_seed = whole_number("seed", seed, 0, 10**12) * _PAIRS_A_SEED
        self.registry = registry
        positions, self._make = Source.of(registry, given)
        if self._make:
            positions = [self._make(self.first_seed + pair) for pair in range(min(self.pairs, _STARTS_MADE_AHEAD))]
        # These are known before any game is played, so the bots can be checked against them at once.
        self.known = [self._start(position) for position in positions[: self.pairs]]

    def __getitem__(self, pair: int) -> Start:
        if self._make and pair >= len(self.known):
            return self._start(self._make(self.first_seed + pair))
        return self.known[pair % len(self.known)]

    def _start(self, position: object) -> Start:
        return Start(position, self.registry.rules_for(position), digest(position), Holdings(position).is_built_in)


class Fixture(NamedTuple):
    """A game to be played from some start. `seat` is that of the match's first bot."""

    rules: AnyRules
    seat: int
    seed: int
    code: str
    settings: Sequence[object]
    key: str


class Lineup:
    """What a process needs to play a match's games: the bots, the ending, and the game's `shared` objects."""

    def __init__(self, bots: Sequence[Bot], ending: Ending, shared: Sequence[object]) -> None:
        self.bots, self.ending, self.shared, self._game = bots, ending, shared, Holdings(shared)
        self._copiers = [bot.copier(shared) for bot in bots]
        self._is_built_in = self._game.is_built_in and not (ending.judge or any(bot.calls_users_code for bot in bots))

    def play(self, fixture: Fixture, position: object) -> Record:
        """Play one game, with a fresh copy of each bot."""
        rules, copiers = fixture.rules, self._copiers if fixture.seat == 1 else self._copiers[::-1]
        games_own = self._game.generators + Holdings(position, besides=self._game).generators
        # A Dask worker plays on threads, and the generators that are not copied can serve only one game at a time.
        with contextlib.nullcontext() if self._is_built_in else IN_USE:
            first, second = (copy(2 * fixture.seed + seat) for seat, copy in enumerate(copiers))
            bots = first.thing, second.thing
            own = games_own, first.generators, second.generators
            replay = referee_game(rules, bots, position, fixture.seed, self.ending, *own)
        assert replay.winner is not None
        moves, (first_times, second_times) = pack(rules.to_stored(replay.moves)), replay.seconds
        ending = self.ending.settings() | ({"stopped": replay.stopped} if replay.stopped else {})
        return Record(
            key=fixture.key,
            code=fixture.code,
            first=bots[0].name,
            second=bots[1].name,
            settings=json.dumps([*fixture.settings, ending] if ending else fixture.settings, default=repr),
            seed=fixture.seed,
            start=json.dumps(rules.to_json(position)),
            winner=replay.winner,
            forfeit=replay.forfeit,
            turns=len(replay.moves),
            used_chance=replay.used_chance,
            first_seconds=statistics.fmean(first_times or [0]),
            second_seconds=statistics.fmean(second_times or [0]),
            first_slowest=max(first_times, default=0),
            second_slowest=max(second_times, default=0),
            moves_digest=digest(moves),
            moves=moves,
        )


class Parcel:
    """A Lineup on its way to the workers. Each opens it once."""

    def __init__(self, lineup: Lineup) -> None:
        self._pickled = dumps((lineup.bots, lineup.ending, lineup.shared))
        self._code = stores.our_code()

    def __getstate__(self) -> dict[str, object]:
        """A Dask worker may pass on one that it has opened."""
        return {"_pickled": self._pickled, "_code": self._code}

    @functools.cached_property
    def _lineup(self) -> Lineup:
        if stores.our_code() != self._code:
            raise GameError("a worker has another version of gametheory, so its games would not be comparable")
        return Lineup(*loads(self._pickled).thing)

    def play(self, fixture: Fixture, start: bytes) -> Record:
        return self._lineup.play(fixture, loads(start, self._lineup.shared).thing)


class Pairing:
    """Two bots and their starts. It refuses at once a bot that cannot play from a start that is already known."""

    def __init__(self, a: Bot, b: Bot, starts: Starts, ending: Ending) -> None:
        self.a, self.b, self.starts = a, b, starts
        for start in starts.known:
            self._check(start)
        game = Holdings([start.position for start in starts.known])
        with seeded(0, game.generators), left_unchanged(starts[0].position):
            pass  # its trial of a few moves is all that is wanted
        self.lineup = Lineup((a, b), ending, game.objects)
        self.is_built_in = a.is_built_in and b.is_built_in and game.is_built_in and ending.judge is None
        self._settings, self._ending = (a.settings(), b.settings()), ending.settings()
        names = None if self.is_built_in else (a.name, b.name)
        self.key = digest((stores.our_code(), names, self._settings, self._ending, starts.first_seed, starts[0].key))

    def choose_run(self, store: Store, reuse: bool | None) -> int:
        """The run whose games count. Nothing can tell if a user's code has changed, so that begins a new one."""
        latest = store.latest_run(self.key)
        if latest and (self.is_built_in if reuse is None else reuse):
            return latest
        if not latest and reuse is False and self.is_built_in:
            store.begin_run(self.key)  # and pass it over, since a first run's games are shared with other matches
        return store.begin_run(self.key)

    def games(self, run: int) -> Iterator["Game"]:
        """Each pair's two games. `a` is player 1 in the first."""
        code = stores.our_code()
        for pair in range(self.starts.pairs):
            start = self.starts[pair]
            if start is not self.starts.known[pair % len(self.starts.known)]:
                self._check(start)
            # Built-in games are the same whichever match plays them, so matches share them.
            owner = None if self.is_built_in and start.is_built_in and run == 1 else (self.key, run)
            for seat, settings in enumerate([self._settings, self._settings[::-1]], 1):
                # Each seat has its own seed, or a bot playing itself would only replay the first game.
                seed = 2 * (self.starts.first_seed + pair) + seat - 1
                key = f"{start.key}-{digest((code, settings, self._ending, seed, owner))}"
                yield Game(start, Fixture(start.rules, seat, seed, code, settings, key))

    def _check(self, start: Start) -> None:
        check_bots(start.rules, (self.a, self.b), start.position)


@dataclass
class Game:
    """A fixture, with its record once it has one."""

    start: Start
    fixture: Fixture
    record: Record | None = None
    was_stored: bool = False


class Schedule:
    """Games are stored as they finish, but handed on in order, so that a sequential test's verdict repeats.

    `count(was_stored)` is called for each game once it is in the store.

    Attributes:
        note: Why the games were not played on the pool's workers, if they could not be.
    """

    def __init__(self, pairing: Pairing, run: int, store: Store, pool: Pool, count: Callable[[bool], None]) -> None:
        self._lineup, self._games = pairing.lineup, pairing.games(run)
        self._store, self._pool, self._count = store, pool, count
        self._running: dict[futures.Future[Record], Game] = {}
        self.note = ""

    def __iter__(self) -> Iterator[Game]:
        waiting: deque[Game] = deque()
        while True:
            if waiting and waiting[0].record:
                yield waiting.popleft()
            elif len(self._running) <= 2 * self._pool.size and (game := next(self._games, None)):
                waiting.append(game)
                game.record = self._store.find(game.fixture.key)
                game.was_stored = game.record is not None
                if game.was_stored:
                    self._count(True)
                else:
                    self._running[self._begin(game)] = game
            elif self._running:
                self._collect()
            else:
                return

    @functools.cached_property
    def _parcel(self) -> object:
        return self._pool.share(Parcel(self._lineup))

    def _begin(self, game: Game) -> futures.Future[Record]:
        position, shared = game.start.position, self._lineup.shared
        if self._pool.size:
            try:
                return self._pool.submit(Parcel.play, self._parcel, game.fixture, dumps(position, shared))
            except CopyError as error:
                self._stay_here(error)
        return self._pool.submit(self._lineup.play, game.fixture, position)

    def _collect(self) -> None:
        # With no time limit, a wait on Windows does not hear Ctrl-C.
        done, _ = futures.wait(self._running, 0.5, futures.FIRST_COMPLETED)
        for future in sorted(done, key=lambda future: future.cancelled() or future.exception() is not None):
            game = self._running.pop(future)
            if future.cancelled():
                raise ConnectionError("the Dask cluster stopped or restarted; run the match again with reuse=True")
            try:
                record = future.result()
            except CopyError as error:
                self._stay_here(error)
                record = self._begin(game).result()
            if record.forfeit:  # kept, but under a key that no match will ask for
                record = record._replace(key=f"{record.key}-{uuid.uuid4().hex[:8]}")
            self._store.add(record)
            self._count(False)
            game.record = record

    def _stay_here(self, error: CopyError) -> None:
        self._pool = THIS_PROCESS
        self.note = f"played in one process, because the start or a bot cannot be sent to a worker ({error})"
