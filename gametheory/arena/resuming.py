"""Decide whether a match may use games that are already in the store.

Nothing can see all that a user's bot or game depends on: it may read files, or call anything. So only a match
that was left unfinished goes on, and only if nothing shows a change: in its code, or in games played again.
"""

import contextlib
import dataclasses
import functools
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gametheory._runtime.workers import on_one_core
from gametheory.arena.bots import Bot
from gametheory.arena.fixtures import Fixture, Pairing
from gametheory.arena.identity import code_digest, digest
from gametheory.arena.replays import Replay
from gametheory.arena.rules import AnyRules, ForfeitError, Player, Seat, State
from gametheory.arena.store import Record, Run, Store
from gametheory.core.protocols import Move
from gametheory.core.rng import Dice

_GAMES_FOR_EACH_CHECK = 10
_LONGEST_GAP = 1000  # pairs: games are played nearly in order, and making every start of a long match is slow
_TRIES_TO_SHOW_DICE = 2

_CHANGED = "an unfinished match was not resumed, because a bot or the game has changed since"
_UNCHECKED = "the reused games could not be checked, because a bot never repeats itself; reuse=False plays them afresh"


class Resumption(NamedTuple):
    """The run to play, and what the user should know about that choice."""

    run: Run
    note: str = ""


def choose_run(pairing: Pairing, store: Store, reuse: bool | None) -> Resumption:
    """The latest run of this match if its games may be used, and otherwise a new one."""
    files = [path for bot in (pairing.a, pairing.b) for path in bot.files()]
    code, latest = code_digest(pairing.contents.code, files), store.latest_run(pairing.key)
    salt = zlib.crc32(digest(Dice(pairing.contents.generators).at_first).encode())
    begin_run = functools.partial(store.begin_run, pairing.key, code, salt)
    if latest is None and reuse is False and pairing.is_built_in:
        begin_run()  # and pass it over, since a first run's games are shared with other matches
    if latest is None or reuse is False:
        return Resumption(begin_run())
    if reuse or pairing.is_built_in:
        return Resumption(latest)
    if latest.finished:
        return Resumption(begin_run())
    if latest.code != code:
        return Resumption(begin_run(), _CHANGED)
    for fixture, stored in _games_to_check(pairing, store, latest):
        again = _play_again(fixture, stored)
        if again.same_game_as(stored):
            continue
        if all(_play_again(fixture, stored).same_game_as(again) for _ in range(_TRIES_TO_SHOW_DICE)):
            return Resumption(begin_run(), _CHANGED)
        return Resumption(latest, _UNCHECKED)
    return Resumption(latest)


def _games_to_check(pairing: Pairing, store: Store, run: Run) -> Iterator[tuple[Fixture, Record]]:
    """One in ten of the stored games from each seat, and at least one."""
    found, last_found = [0, 0], 0
    for pair in range(pairing.starts.pairs):
        for seat, fixture in enumerate(pairing.fixtures(pair, run)):
            if record := store.find(fixture.key):
                if found[seat] % _GAMES_FOR_EACH_CHECK == 0:
                    yield fixture, record
                found[seat], last_found = found[seat] + 1, pair
        if any(found) and pair > last_found + _LONGEST_GAP:
            return


def _play_again(fixture: Fixture, record: Record) -> Record:
    """A built-in bot that thinks by the clock cannot repeat itself, so it is given its stored moves."""
    stored = record.replay(fixture.start.rules, fixture.start.position)
    first, second = (
        _Scripted(bot.name, stored, player) if bot.uses_clock else bot for player, bot in enumerate(fixture.bots, 1)
    )
    return on_one_core(dataclasses.replace(fixture, bots=(first, second)).play)


@dataclasses.dataclass(frozen=True)
class _Scripted(Bot):
    """Makes the moves that `player` made in a stored game."""

    replay: Replay[object]
    player: int

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        script = self._moves()

        def play(seat: Seat[State]) -> Move:
            try:
                return next(script)
            except (StopIteration, LookupError):
                raise ForfeitError("the stored game cannot be followed") from None

        return contextlib.nullcontext(play)

    def settings(self) -> Mapping[str, object]:
        return {}

    def _moves(self) -> Iterator[Move]:
        for position, step in zip(self.replay, self.replay.moves, strict=False):
            moves = self.replay.rules.moves_in(position, step)
            if self.player in moves:
                yield moves[self.player]
