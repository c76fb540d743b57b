"""A match: each start from both seats, stored as it goes, with honest error bars."""

import math
import os
import shutil
import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from gametheory import display
from gametheory._runtime.progress import progress_bar, say
from gametheory._runtime.workers import Pool
from gametheory.arena.registry import Registry
from gametheory.arena.replays import Replay
from gametheory.arena.rules import Json
from gametheory.arena.schedule import Pairing, Schedule, Start
from gametheory.arena.statistics import DECISIVE_RATIO, Rating, log_likelihood_ratio, rate
from gametheory.arena.store import Record, open_store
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
        notes: Why workers went unused, if they did.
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
            "stopped": int((games["stopped"] != "").sum()),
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
        for how, count in sorted(Counter(filter(None, self.games["stopped"])).items()):
            lines.append(f"{count} games were stopped {how}")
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
    *,
    extends: bool = False,
) -> list[Match]:
    """Play each pairing's match. If it `extends` matches that the caller has just played, their games count."""
    if reuse not in (None, True, False):
        raise GameError(f"reuse is True, False or None, not {reuse!r}")
    if reuse and path is None:
        raise GameError("reuse=True needs a store to take games from, but store is None")
    if sprt is not None:
        if np.shape(sprt) != (2,):
            raise GameError(f"sprt is two Elo leads, such as (0, 20), not {sprt!r}")
        log_likelihood_ratio([1] * 5, *sprt)  # refuses bad bounds before any game is played
    archive = Archive(pairings[0].starts.registry, path)
    resumes = reuse or (reuse is None and all(pairing.is_built_in for pairing in pairings))
    games = sum(2 * pairing.starts.pairs for pairing in pairings)
    with open_store(archive.path) as store, Progress(games, path, resumes) as progress:
        # All begin now, or a stopped round robin would go on with an earlier one's later matches.
        runs = [pairing.choose_run(store, extends or reuse) for pairing in pairings]
        matches = []
        for pairing, run in zip(pairings, runs, strict=True):
            progress.begin(pairing.a.name, pairing.b.name)
            matches.append(_play_match(pairing, Schedule(pairing, run, store, pool, progress.count), archive, sprt))
    return matches


def _play_match(pairing: Pairing, schedule: Schedule, archive: Archive, sprt: tuple[float, float] | None) -> Match:
    tally = Tally()
    reused, ratio, accepted = 0, None, None
    games = iter(schedule)
    for first, second in zip(games, games, strict=True):
        assert first.record and second.record  # noqa: PT018
        archive.keep(first.start)
        tally.add(first.start.key, first.record, second.record)
        reused += first.was_stored + second.was_stored
        if sprt is not None:
            ratio = log_likelihood_ratio(tally.counts, *sprt)
            if abs(ratio) >= DECISIVE_RATIO and sum(tally.counts) >= _FEWEST_PAIRS_FOR_A_VERDICT:
                accepted = sprt[1] if ratio > 0 else sprt[0]
                break
    table = tally.table()
    return Match(
        a=pairing.a.name,
        b=pairing.b.name,
        games=table,
        pairs=tally.counts,
        repeats=tally.played - len(table),
        reused=reused,
        ratio=ratio,
        accepted=accepted,
        notes=[schedule.note] if schedule.note else [],
        _archive=archive,
    )


class Row(NamedTuple):
    """One game as `a` saw it. The times are a move's mean and the slowest, in seconds."""

    pair: int
    seat: int
    score: float
    turns: int
    forfeit: str
    stopped: str
    a_seconds: float
    b_seconds: float
    a_slowest: float
    b_slowest: float
    seed: int
    key: str


class Tally:
    """A pair with no dice that is the same as its start's first pair is a repeat, and is held back.

    Held pairs were alike only by luck if another pair from their start throws dice. All of them were if any
    pair differs from its start's first with no dice seen, since a bot then has dice that cannot be seen.
    """

    def __init__(self) -> None:
        self.played = 0
        self.counts = [0] * 5
        self._rows: list[Row] = []
        self._first_moves: dict[str, tuple[str, str]] = {}
        self._held: defaultdict[str, list[tuple[Row, Row]]] = defaultdict(list)
        self._starts_with_dice: set[str] = set()
        self._has_hidden_dice = False

    def add(self, start: str, first: Record, second: Record) -> None:
        """Add the next pair, whose start has the key `start`."""
        pair, moves = self.played // 2, (first.moves_digest, second.moves_digest)
        self.played += 2
        self._held[start].append((_row(pair, 1, first), _row(pair, 2, second)))
        is_first = start not in self._first_moves
        is_different = self._first_moves.setdefault(start, moves) != moves
        if first.used_chance or second.used_chance:
            self._starts_with_dice.add(start)
        if is_different and start not in self._starts_with_dice:
            self._has_hidden_dice = True
        if self._has_hidden_dice:
            for each in list(self._held):
                self._count(each)
        elif is_first or start in self._starts_with_dice:
            self._count(start)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(sorted(self._rows))

    def _count(self, start: str) -> None:
        for first, second in self._held.pop(start):
            self._rows += first, second
            self.counts[round(2 * (first.score + second.score))] += 1


def _row(pair: int, seat: int, record: Record) -> Row:
    means, slowest = [record.first_seconds, record.second_seconds], [record.first_slowest, record.second_slowest]
    a, b = (0, 1) if seat == 1 else (1, 0)
    return Row(
        pair=pair,
        seat=seat,
        score=0.5 if record.winner == 0 else float(record.winner == seat),
        turns=record.turns,
        forfeit=record.forfeit,
        stopped=record.stopped,
        a_seconds=means[a],
        b_seconds=means[b],
        a_slowest=slowest[a],
        b_slowest=slowest[b],
        seed=record.seed,
        key=record.key,
    )


class Progress:
    """Shows how far a match or a round robin has got. As a context, it says what is kept if that is stopped.

    `resumes` is whether the same call would go on from the stored games.
    """

    def __init__(self, games: int, path: str | PathLike[str] | None, resumes: bool) -> None:
        self._games, self._path, self._resumes = games, path, resumes
        self._played = self._reused = 0
        self._bar = progress_bar(0, total=games, unit="game", miniters=1, postfix="a first run compiles")

    def begin(self, a: str, b: str) -> None:
        self._bar.set_description(f"{a} v {b}"[:30])

    def count(self, was_stored: bool) -> None:
        """Count a game that is now in the store."""
        self._reused += was_stored
        self._played += not was_stored
        self._bar.set_postfix_str("", refresh=False)
        self._bar.update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._bar.close()
        if isinstance(error, KeyboardInterrupt):
            say(self._what_is_kept())
            # IPython shows this in place of a page of traceback.
            vars(error)["_render_traceback_"] = lambda: ["KeyboardInterrupt"]

    def _what_is_kept(self) -> str:
        stopped = f"Stopped after {self._played + self._reused:,} of {self._games:,} games"
        if self._path is None:
            return f"{stopped}. None is kept, because store=None."
        if not self._played:
            return f"Stopped before any new game had finished. Earlier games in {self._path} are kept."
        again = "again" if self._resumes else "again with reuse=True, or --reuse,"
        return f"{stopped}, kept in {self._path}. Run it {again} to go on from there."
