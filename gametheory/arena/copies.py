"""Send a user's bots and game to a worker, and make sure that the copy there plays as the original would."""

import contextlib
import pickle
import random
import re
from collections.abc import Iterable
from typing import NamedTuple

from gametheory.arena.answers import draw
from gametheory.arena.contents import Contents
from gametheory.arena.fixtures import Fixture, Start
from gametheory.arena.identity import digest
from gametheory.arena.pickling import pickled
from gametheory.arena.rules import Seat
from gametheory.arena.store import Record
from gametheory.core import rng as dice
from gametheory.errors import GameError

_STEPS_COMPARED = 40
_STEPS_TO_SHOW_MEMORY = 100
_MOST_GAMES_TO_SHOW_MEMORY = 20


class CopyError(Exception):
    """A worker cannot be given a faithful copy, so the games must be played in the process that has the original."""


class CarriedMemoryError(GameError):
    """A bot's play depends on its earlier games, so the games of a match are not independent samples."""

    @classmethod
    def naming(cls, names: Iterable[str], sign: str) -> "CarriedMemoryError":
        return cls(
            f"{' or '.join(dict.fromkeys(names))} remembers earlier games ({sign}), so its games are not independent "
            "samples. Make it a function of (position, player, random, memory): `random` is a generator and "
            "`memory` a dict, and both are new in each game"
        )


class Parcel(NamedTuple):
    """A pickled Fixture. `appearance` is what its start should look like, if the start is a user's."""

    pickled: bytes
    appearance: str | None
    calls_users_code: bool
    tests_memory: bool


def wrap(fixture: Fixture, modules: Iterable[str], appearance: str | None, tests_memory: bool) -> Parcel:
    """The user's `modules` go by value, since a worker that imported them would miss what has changed in them."""
    try:
        data = pickled(fixture, modules)
    except Exception as error:  # a user's object may raise anything here
        raise CopyError(f"a bot or the start cannot be pickled ({error})") from error
    return Parcel(data, appearance, any(bot.calls_users_code for bot in fixture.bots), tests_memory)


def play_copy(parcel: Parcel) -> Record:
    """Play the game in a worker, with a copy that no other game has touched."""
    # Unpickling a class resets it for the whole process, so no other thread may be playing with it.
    with dice.IN_USE if parcel.calls_users_code else contextlib.nullcontext():
        fixture = _unwrap(parcel)
        before = pickled(fixture.bots) if parcel.tests_memory else None
        record = fixture.play()
        if parcel.tests_memory and _has_changed(fixture, before):
            _refuse_if_memory_matters(parcel, fixture, record)
        return record


def appearance_of(start: Start) -> str:
    """A digest of how a game from `start` goes, with fixed random moves."""
    rules, position, chance = start.rules, start.position, random.Random(0)
    seen = [repr(position)]
    for _ in range(_STEPS_COMPARED if rules.lists_moves else 0):
        outcome = rules.roll(position, chance)
        if outcome is None:
            choices = []
            for player in rules.movers(position):
                seat = Seat(*rules.view(position, player), chance, {})
                move = draw(rules.players["random"].choose(seat), seat)
                choices.append(rules.accept(position, player, move))
                seen.append(repr(move))
            if not choices:
                seen.append(repr(rules.winner(position, 0)))
                break
            outcome = rules.advance(position, choices)
        position = outcome.position
        seen += repr(position), repr(outcome.reward)
    return digest(re.sub(r" at 0x\w+", "", " ".join(seen)))


def _unwrap(parcel: Parcel) -> Fixture:
    try:
        fixture: Fixture = pickle.loads(parcel.pickled)
        is_intact = parcel.appearance is None or appearance_of(fixture.start) == parcel.appearance
    except Exception as error:
        raise CopyError(f"a worker cannot unpickle a bot or the start ({error!r})") from None
    if not is_intact:
        raise CopyError("the start does not come through pickling unchanged")
    return fixture


def _has_changed(fixture: Fixture, before: bytes | None) -> bool:
    try:
        return pickled(fixture.bots) != before
    except Exception:  # it has taken on something that cannot be pickled
        return True


def _refuse_if_memory_matters(parcel: Parcel, used: Fixture, record: Record) -> None:
    """A cache or a log is harmless. Memory matters if the used copy plays another game where fresh copies do not."""
    if {*map(id, Contents(used.bots).generators)} - {*map(id, used.own.generators)}:
        raise CopyError("a bot makes its random generator as it plays")
    tries = range(min(1 + _STEPS_TO_SHOW_MEMORY // (1 + record.turns), _MOST_GAMES_TO_SHOW_MEMORY))
    if all(used.play().same_game_as(record) for _ in tries):
        return
    if all(_unwrap(parcel).play().same_game_as(record) for _ in tries):
        names = [bot.name for bot in used.bots if bot.calls_users_code]
        raise CarriedMemoryError.naming(names, "given the same game again, it plays differently")
