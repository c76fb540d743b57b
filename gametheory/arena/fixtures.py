"""The games of a match: where each starts, its seed and its key, and playing one for the record."""

import functools
import json
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple

from gametheory.arena import identity
from gametheory.arena.bots import Bot
from gametheory.arena.contents import Contents, is_built_in
from gametheory.arena.referee import check_bots, referee_game
from gametheory.arena.registry import Registry
from gametheory.arena.rules import AnyRules
from gametheory.arena.store import Record, Run, pack
from gametheory.core.rng import OwnGenerators
from gametheory.errors import GameError, whole_number

_PAIRS_A_SEED = 1_000_000
_STARTS_MADE_AHEAD = 100


class Start(NamedTuple):
    """A position to play from. Equal positions have the same `key`."""

    position: object
    rules: AnyRules
    key: str
    is_built_in: bool


class Starts:
    """The start of each pair of games, from whatever a match takes as `starts`."""

    def __init__(self, registry: Registry, given: object, games: int, seed: int) -> None:
        self.pairs = (whole_number("games", games, 1, 2 * _PAIRS_A_SEED) + 1) // 2
        self.first_seed = whole_number("seed", seed, 0, 10**12) * _PAIRS_A_SEED
        self.registry = registry
        self._make: Callable[[int], object] | None = None
        if given is None or callable(given):
            self._make = given or registry.home.random_start
            positions = [self._make(self.first_seed + pair) for pair in range(min(self.pairs, _STARTS_MADE_AHEAD))]
        else:
            positions = self._listed(given)[: self.pairs]
        # These are known before any game is played, so the bots can be checked against them at once.
        self.known = [self._start(position) for position in positions]

    @property
    def is_listed(self) -> bool:
        return self._make is None

    def __getitem__(self, pair: int) -> Start:
        if self._make and pair >= len(self.known):
            return self._start(self._make(self.first_seed + pair))
        return self.known[pair % len(self.known)]

    def _listed(self, given: object) -> list[object]:
        # A position may itself be a NamedTuple.
        items = given if isinstance(given, list | tuple) and type(given) in (list, tuple) else [given]
        positions: list[object] = []
        for item in items:
            positions += self.registry.home.read_starts(item) if isinstance(item, str | PathLike) else [item]
        if not positions:
            raise GameError("there are no maps or positions to start from")
        return positions

    def _start(self, position: object) -> Start:
        return Start(position, self.registry.rules_for(position), identity.digest(position), is_built_in(position))


@dataclass(frozen=True)
class Fixture:
    """A game to be played. The bots are in their seats, and `own` are the generators that they hold."""

    bots: tuple[Bot, Bot]
    own: OwnGenerators
    start: Start
    seed: int
    code: str
    settings: str
    key: str

    @property
    def is_built_in(self) -> bool:
        return self.start.is_built_in and all(bot.is_built_in for bot in self.bots)

    def play(self) -> Record:
        if identity.our_code() != self.code:
            raise GameError("a worker has another version of gametheory, so its games would not be comparable")
        rules, position = self.start.rules, self.start.position
        replay = referee_game(rules, self.bots, position, self.seed, self.own)
        assert replay.winner is not None
        moves, (first_times, second_times) = pack(rules.to_stored(replay.moves)), replay.seconds
        return Record(
            key=self.key,
            code=self.code,
            first=self.bots[0].name,
            second=self.bots[1].name,
            settings=self.settings,
            seed=self.seed,
            start=json.dumps(rules.to_json(position)),
            winner=replay.winner,
            forfeit=replay.forfeit,
            turns=len(replay.moves),
            used_chance=replay.used_chance,
            first_seconds=statistics.fmean(first_times or [0]),
            second_seconds=statistics.fmean(second_times or [0]),
            first_slowest=max(first_times, default=0),
            second_slowest=max(second_times, default=0),
            moves_digest=identity.digest(moves),
            moves=moves,
        )


class Pairing:
    """Two bots and their starts. It refuses at once a bot that cannot play from a start that is already known."""

    def __init__(self, a: Bot, b: Bot, starts: Starts) -> None:
        self.a, self.b, self.starts = a, b, starts
        for start in starts.known:
            self._check(start)
        self.is_built_in = a.is_built_in and b.is_built_in and all(start.is_built_in for start in starts.known)
        self._settings = a.settings(), b.settings()
        self.key = identity.digest((identity.our_code(), self._settings, starts.first_seed, starts[0].key))

    @functools.cached_property
    def contents(self) -> Contents:
        """What the bots and the game hold."""
        return Contents([self.a, self.b, *(start.position for start in self.starts.known if not start.is_built_in)])

    def fixtures(self, pair: int, run: Run) -> list[Fixture]:
        """A pair's two games, in one `run` of this match. `a` moves first in the first."""
        start, code = self.starts[pair], identity.our_code()
        if not self.starts.is_listed and pair >= len(self.starts.known):
            self._check(start)
        # Built-in games are the same whichever match plays them, so matches share them.
        owner = None if self.is_built_in and start.is_built_in and run.number == 1 else (self.key, run.number)
        a_settings, b_settings = self._settings
        seatings = ((self.a, self.b), (a_settings, b_settings)), ((self.b, self.a), (b_settings, a_settings))
        fixtures, own = [], OwnGenerators(self.contents.generators, run.salt)
        # Each seat has its own seed, or a bot playing itself would only replay the first game.
        for seed, (bots, settings) in enumerate(seatings, 2 * (self.starts.first_seed + pair)):
            key = f"{start.key}-{identity.digest((code, settings, seed, owner))}"
            written = json.dumps(settings, default=repr)
            fixtures.append(Fixture(bots, own, start, seed, code, written, key))
        return fixtures

    def _check(self, start: Start) -> None:
        check_bots(start.rules, (self.a, self.b), start.position)
