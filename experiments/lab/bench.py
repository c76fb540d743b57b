"""What an experiment measures with: its sizes, seeds, matches and workers, and the memory of its finished work."""

import contextlib
import signal
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import loky
import numpy as np
import pandas as pd

import gametheory as gt

Answer = TypeVar("Answer")

POPULATION = Path(__file__).parents[1] / "population.toml"

_SEEDS_A_RUN = 1_000_000


@dataclass
class Lab:
    """One run of one experiment.

    A run that was stopped goes on from its last finished `once`, `each` or `match`, so long as the code, the sizes
    and the seed are the same. Those calls are known again by their order, so make them in a fixed one.

    Attributes:
        size: The experiment's SIZES and SETTINGS, with the user's changes.
        seed: The run's seed. Draw from `seeds`, so that runs with neighbouring seeds share nothing.
        scale: "full", "quick" or "tiny".
        store: The file that keeps the games. Experiments that play the same built-in bots on the same maps share them.
    """

    size: Mapping[str, object]
    seed: int
    scale: str
    store: Path
    workers: int | None
    scheduler: str | None
    finished: MutableMapping[str, object]
    took_part: list[str] = field(default_factory=list)
    _calls: list[int] = field(default_factory=lambda: [0])

    def seeds(self, count: int, stream: int = 0) -> list[int]:
        """`count` seeds. Each `stream` has its own, and a larger count only adds to them."""
        return np.random.default_rng([self.seed, stream]).integers(2**31, size=count).tolist()

    def play(self, a: object, b: object, games: int, *, seed: int = 0, **options: object):
        """`gt.match` with the run's store and workers. Matches with the same `seed` have the same starts."""
        where = {"store": self.store, "workers": self.workers, "scheduler": self.scheduler}
        return gt.match(a, b, games, seed=self.seed * _SEEDS_A_RUN + seed, **(where | options))

    def match(self, a: object, b: object, games: int, **options: object) -> pd.DataFrame:
        """The summary of `play`, as one row."""
        return self.once(lambda: self.play(a, b, games, **options).to_pandas().loc[:, :"forfeits"])

    def once(self, work: Callable[..., Answer], *arguments: object) -> Answer:
        """`work(*arguments)` in this process. The answer must be something that pickle can save."""
        key = self._next_key()
        if key not in self.finished:
            self._calls.append(0)
            try:
                self.finished[key] = work(*arguments)
            finally:
                self._calls.pop()
        return self.finished[key]

    def each(self, work: Callable[..., Answer], jobs: Iterable[tuple]) -> list[Answer]:
        """`work(*arguments)` for each tuple in `jobs`, on the workers. A cluster's must be able to import `work`."""
        keyed = {self._next_key(): arguments for arguments in jobs}
        waiting = {key: arguments for key, arguments in keyed.items() if key not in self.finished}
        if self.workers == 1 and self.scheduler is None:
            for key, arguments in waiting.items():
                self.finished[key] = work(*arguments)
        else:
            with self._executor() as executor:
                running = {executor.submit(work, *arguments): key for key, arguments in waiting.items()}
                for future in as_completed(running):
                    self.finished[running[future]] = future.result()
        return [self.finished[key] for key in keyed]

    def programs(self) -> list:
        """The contest bots in population.toml, as lines of name = "command". Only a full run has them."""
        return [self.program(name) for name in _commands()] if self.scale == "full" else []

    def program(self, name: str):
        """The contest bot of that name, or None if population.toml has none."""
        if name not in (commands := _commands()):
            return None
        self.took_part = [*dict.fromkeys([*self.took_part, name])]
        # Two games run at once on cores that are also starting programs, so the limit is a generous one.
        return gt.program(commands[name], name=name, seconds=60)

    def _next_key(self) -> str:
        self._calls[-1] += 1
        return ".".join(map(str, self._calls))

    @contextlib.contextmanager
    def _executor(self) -> Iterator[Executor]:
        if self.scheduler is not None:
            from distributed import Client

            with Client(self.scheduler, set_as_default=False) as client:
                yield client.get_executor(pure=False)
            return
        # The processes are kept, since a new one takes seconds to load the compiled code. Ctrl-C is for this one.
        executor = loky.get_reusable_executor(
            self.workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
        )
        try:
            yield executor
        except BaseException:
            executor.shutdown(kill_workers=True)
            raise


def _commands() -> dict[str, str]:
    return tomllib.loads(POPULATION.read_text("utf-8-sig")) if POPULATION.exists() else {}
