"""Get each game of a match from the store, from a worker or by playing it here, and hand them on in order."""

import concurrent.futures as futures
import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from gametheory._runtime.workers import THIS_PROCESS, Pool
from gametheory.arena.copies import CopyError, appearance_of, play_copy, wrap
from gametheory.arena.fixtures import Fixture, Pairing, Start
from gametheory.arena.progress import Progress
from gametheory.arena.store import Record, Run, Store


@dataclass
class Game:
    """A fixture, with its record once it has one."""

    fixture: Fixture
    record: Record | None = None
    was_stored: bool = False


class Schedule:
    """Games are stored as they finish, but handed on in order, so that a sequential test's verdict repeats.

    Attributes:
        note: Why the games were not played on the pool's workers, if they could not be.
    """

    def __init__(self, pairing: Pairing, run: Run, store: Store, pool: Pool, progress: Progress) -> None:
        self._pairing, self._run, self._store, self._pool = pairing, run, store, pool
        self._progress = progress
        self._running: dict[futures.Future[Record], Game] = {}
        self._appearances: dict[str, str] = {}
        self._memory_tests_left = 2  # one from each seat
        self._on_trial: set[futures.Future[Record]] = set()
        self.note = ""
        if pool.size and pairing.contents.obstacle:
            self._stay_here(pairing.contents.obstacle)

    @property
    def plays_here(self) -> bool:
        return not self._pool.size

    def __iter__(self) -> Iterator[Game]:
        pairs = range(self._pairing.starts.pairs)
        fixtures = (fixture for pair in pairs for fixture in self._pairing.fixtures(pair, self._run))
        waiting: deque[Game] = deque()
        while True:
            if waiting and waiting[0].record:
                yield waiting.popleft()
            elif len(self._running) <= 2 * self._pool.size and (fixture := next(fixtures, None)):
                record = self._store.find(fixture.key)
                waiting.append(game := Game(fixture, record, was_stored=record is not None))
                if record is None:
                    self._begin(game)
                else:
                    self._progress.count(was_stored=True)
            elif self._running:
                self._collect()
            else:
                return

    def _begin(self, game: Game) -> None:
        if self.plays_here or game.fixture.is_built_in:
            self._running[self._pool.submit(game.fixture.play)] = game
            return
        fixture = game.fixture
        tests_memory = self._memory_tests_left > 0 and any(bot.calls_users_code for bot in fixture.bots)
        try:
            parcel = wrap(fixture, self._pairing.contents.modules, self._appearance(fixture.start), tests_memory)
        except CopyError as error:
            self._stay_here(str(error))
            self._begin(game)
            return
        future = self._pool.submit(play_copy, parcel)
        self._running[future] = game
        if tests_memory:
            self._memory_tests_left -= 1
            self._on_trial.add(future)

    def _appearance(self, start: Start) -> str | None:
        if not start.is_built_in and start.key not in self._appearances:
            self._appearances[start.key] = appearance_of(start)
        return self._appearances.get(start.key)

    def _collect(self) -> None:
        """Wait for games to finish. None is stored until the bots have passed the test of their memory."""
        # With no time limit, a wait on Windows does not hear Ctrl-C.
        done, _ = futures.wait(self._on_trial or self._running, 0.5, futures.FIRST_COMPLETED)
        self._on_trial -= done
        for future in sorted(done, key=lambda future: future.cancelled() or future.exception() is not None):
            game = self._running.pop(future)
            if future.cancelled():
                raise ConnectionError("the Dask cluster stopped or restarted; run the match again to finish it")
            try:
                record = future.result()
            except CopyError as error:
                self._stay_here(str(error))
                record = self._pool.submit(game.fixture.play).result()
            if record.forfeit:  # kept, but under a key that no match will ask for
                record = record._replace(key=f"{record.key}-{uuid.uuid4().hex[:8]}")
            self._store.add(record)
            self._progress.count(was_stored=False)
            game.record = record

    def _stay_here(self, reason: str) -> None:
        self._pool, self.note = THIS_PROCESS, f"played in one process, because {reason}"
