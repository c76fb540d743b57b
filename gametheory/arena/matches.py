"""A match: each start from both seats, stored as it goes, with honest error bars."""

import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from gametheory import display
from gametheory._runtime.workers import Pool
from gametheory.arena.copies import CarriedMemoryError
from gametheory.arena.fixtures import Pairing, Start
from gametheory.arena.progress import Progress
from gametheory.arena.registry import Registry
from gametheory.arena.replays import Replay
from gametheory.arena.resuming import Resumption, choose_run
from gametheory.arena.rules import Json
from gametheory.arena.schedule import Schedule
from gametheory.arena.statistics import DECISIVE_RATIO, Rating, log_likelihood_ratio, rate
from gametheory.arena.store import Store, open_store
from gametheory.arena.tally import Tally, drifts
from gametheory.errors import GameError

_FEWEST_PAIRS_FOR_A_VERDICT = 10  # the test's error rates are only approached as the sample grows


class Archive:
    """Where a match's games can be found again. With no `path`, that is a file which lasts as long as this does."""

    def __init__(self, registry: Registry, path: str | PathLike[str] | None) -> None:
        if path is None:
            # A folder, since Windows does not let SQLite open a temporary file that we hold open.
            folder = tempfile.mkdtemp(prefix="gametheory-")
            weakref.finalize(self, _remove_scratch, folder, os.getpid())
            path = Path(folder, "games.sqlite")
        self.path, self._registry = Path(path).absolute(), registry
        self._starts: dict[str, object] = {}

    def keep(self, start: Start) -> None:
        """Only the home game's starts can be read back from the store."""
        if start.rules is not self._registry.home:
            self._starts[start.key] = start.position

    def replay(self, key: str) -> Replay[object]:
        return self._registry.stored_replay(self.path, key, self._starts.get(key.partition("-")[0]))


def _remove_scratch(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child ends while its parent still needs the games
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """The result of a match between the bots named `a` and `b`.

    Attributes:
        games: A row for each game that counts, from `a`'s side.
        pairs: How many pairs of games gave `a` 0, 1, 2, 3 and 4 half-points.
        repeats: How many games did not count, because they only repeated others.
        reused: How many games came from the store, and were not played again.
        ratio: The sequential test's log-likelihood ratio, if there was a test.
        accepted: The Elo lead that the test accepted, or None if the games ran out first.
        notes: Why stored games or workers went unused, if they did.
    """

    a: str
    b: str
    games: pd.DataFrame
    pairs: list[int]
    repeats: int
    reused: int
    ratio: float | None
    accepted: float | None
    notes: list[str]
    _archive: Archive

    _repr_html_ = display.notebook_view

    @property
    def rating(self) -> Rating:
        return rate(self.pairs)

    @property
    def score(self) -> float:
        return self.rating.score

    def replay(self, row: int) -> Replay[object]:
        """The game in that row of `games`."""
        return self._archive.replay(self.games["key"].iloc[row])

    def to_dict(self) -> dict[str, Json]:
        """The summary, as plain values that JSON can hold. An infinite Elo is None."""
        games = self.games
        tally = {
            name: int((games["score"] == score).sum()) for name, score in (("wins", 1), ("draws", 0.5), ("losses", 0))
        }
        rating = {name: number if math.isfinite(number) else None for name, number in self.rating._asdict().items()}
        times = {
            f"{who}_seconds": float((games[f"{who}_seconds"] * games["turns"]).sum() / max(1, games["turns"].sum()))
            for who in "ab"
        }
        times |= {f"{who}_slowest": float(games[f"{who}_slowest"].max()) for who in "ab"}
        rest = {
            "forfeits": int((games["forfeit"] != "").sum()),
            "repeats": self.repeats,
            "reused": self.reused,
            "ratio": self.ratio,
            "accepted": self.accepted,
        }
        return {"a": self.a, "b": self.b, "games": len(games), **tally, **rating, **times, **rest}

    def to_pandas(self) -> pd.DataFrame:
        """The summary as one row."""
        return pd.DataFrame([self.to_dict() | self.rating._asdict()])

    def blocks(self) -> list[display.Block]:
        """What the result says, for any medium to show."""
        summary = self.to_dict()
        pairs = f"{sum(self.pairs)} pairs" if sum(self.pairs) > 1 else "1 pair"
        lines = [
            "{a} against {b}: {wins} wins, {draws} draws, {losses} losses".format(**summary),
            f"score {self.rating}, with 95% intervals over {pairs} of games",
            f"time a move: {1000 * summary['a_seconds']:.3g} ms against {1000 * summary['b_seconds']:.3g} ms",
        ]
        if self.ratio is not None:
            verdict = "no verdict yet" if self.accepted is None else f"a lead of {self.accepted:g} Elo is accepted"
            lines.append(f"sequential test: log-likelihood ratio {self.ratio:.2f}, {verdict}")
        if self.repeats:
            lines.append(f"{self.repeats} more games only repeated earlier ones, and are not counted")
        if self.reused:
            lines.append(f"{self.reused} games were reused from the store")
        if summary["forfeits"]:
            lines.append(f"{summary['forfeits']} forfeits, such as: {next(filter(None, self.games['forfeit']))}")
        return [*lines, *self.notes]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def play_matches(
    pairings: Sequence[Pairing],
    pool: Pool,
    path: str | PathLike[str] | None,
    reuse: bool | None = None,
    sprt: tuple[float, float] | None = None,
) -> list[Match]:
    """Play each pairing's match. None is finished until all are, so that a stopped tournament resumes as a whole."""
    if reuse not in (None, True, False):
        raise GameError(f"reuse is True, False or None, not {reuse!r}")
    if sprt:
        log_likelihood_ratio([1] * 5, *sprt)  # refuses bad bounds before any game is played
    archive = Archive(pairings[0].starts.registry, path)
    matches, runs = [], []
    games = sum(2 * pairing.starts.pairs for pairing in pairings)
    with open_store(archive.path) as store, Progress(games, path, reuse) as progress:
        for pairing in pairings:
            progress.begin(pairing.a.name, pairing.b.name)
            resumption = choose_run(pairing, store, reuse)
            runs.append(resumption.run)
            schedule = Schedule(pairing, resumption.run, store, pool, progress)
            matches.append(_play_match(pairing, resumption, schedule, store, archive, sprt))
        for run in runs:
            store.finish_run(run)
    return matches


def _play_match(
    pairing: Pairing,
    resumption: Resumption,
    schedule: Schedule,
    store: Store,
    archive: Archive,
    sprt: tuple[float, float] | None,
) -> Match:
    a, b, starts = pairing.a, pairing.b, pairing.starts
    tally = Tally()
    reused, ratio, accepted = 0, None, None
    games = iter(schedule)
    for first, second in zip(games, games, strict=True):
        assert first.record and second.record  # noqa: PT018
        archive.keep(first.fixture.start)
        tally.add(first.fixture.start.key, first.record, second.record)
        reused += first.was_stored + second.was_stored
        if sprt:
            ratio = log_likelihood_ratio(tally.counts, *sprt)
            if abs(ratio) >= DECISIVE_RATIO and sum(tally.counts) >= _FEWEST_PAIRS_FOR_A_VERDICT:
                accepted = sprt[1] if ratio > 0 else sprt[0]
                break
    table = tally.table()
    suspects = [bot.name for bot in (a, b) if bot.calls_users_code]
    if suspects and schedule.plays_here and drifts(table, starts.is_listed):
        store.finish_run(resumption.run)
        raise CarriedMemoryError.naming(suspects, "its results drift as the match goes on")
    return Match(
        a=a.name,
        b=b.name,
        games=table,
        pairs=tally.counts,
        repeats=tally.played - len(table),
        reused=reused,
        ratio=ratio,
        accepted=accepted,
        notes=[note for note in (resumption.note, schedule.note) if note],
        _archive=archive,
    )
