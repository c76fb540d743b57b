"""The one registry of games and players, through which names, starts and stored games are looked up."""

import dataclasses
import json
from collections.abc import Callable
from os import PathLike
from typing import Any

from gametheory.arena.bots import Bot, BuiltInBot, FunctionBot
from gametheory.arena.challengers import TrustingBot, challenger_of
from gametheory.arena.options import parse_options, split_options
from gametheory.arena.positions import PositionRules, UnlistedRules
from gametheory.arena.replays import Replay
from gametheory.arena.rules import AnyRules, HomeRules
from gametheory.arena.store import open_store
from gametheory.core.policies import Answer
from gametheory.core.protocols import name_of
from gametheory.errors import GameError

BotLike = Bot | str | Callable[..., Answer]


class NoSuchProgramError(GameError):
    """A command line names nothing that can be run."""


class Registry:
    """The `home` game, which has default starts and outside programs, beside every game that follows the protocols.

    `program(command, name=..., **settings)` makes a bot of a command line, or raises NoSuchProgramError.
    """

    def __init__(self, home: HomeRules[Any, Any], program: Callable[..., Bot]) -> None:
        self.home, self._program = home, program
        self._rules: tuple[AnyRules, ...] = home, UnlistedRules(home.name), PositionRules(home.name)
        self.player_names = sorted({name for rules in self._rules for name in rules.players})

    def covering(self, start: object) -> AnyRules:
        return next(rules for rules in self._rules if rules.covers(start))

    def rules_for(self, start: object) -> AnyRules:
        """The rules that cover `start`, if they can referee it."""
        rules = self.covering(start)
        rules.check(start)
        return rules

    def bot(self, what: BotLike | None, name: str | None = None, **settings: object) -> Bot:
        if isinstance(what, Bot) and not settings:
            return dataclasses.replace(what, name=name or what.name)
        if isinstance(what, Bot):
            raise GameError(f"{what.name} has its settings already; give {', '.join(settings)} where it is made")
        if isinstance(what, type):
            raise GameError(f"{what.__name__} is a class: call it to make a bot, or give gt.bot(make={what.__name__})")
        if callable(what):
            return FunctionBot(name or str(getattr(what, "__name__", type(what).__name__)), what, settings)
        if not isinstance(what, str):
            raise GameError(f"a bot is a name, a function or a command line, not {what!r:.100}")
        kind, _, written = what.partition(":")
        if kind == "challenger":
            if not written:
                raise GameError("a challenger is named with the bot that it answers, as in challenger:maximin")
            return challenger_of(self.bot(written), name, settings)
        if kind in self.player_names:
            options = parse_options(split_options(written)) | settings
            games = tuple(dict.fromkeys(rules.name for rules in self._rules if kind in rules.players))
            if options.get("model") is not None:
                options["model"] = self.bot(options["model"])  # type: ignore[arg-type]  # which it checks
                return TrustingBot(name or _label(kind, options), kind, options, games)
            return BuiltInBot(name or _label(kind, options), kind, options, games)
        try:
            return self._program(what, name=name, **settings)
        except NoSuchProgramError:
            raise GameError(
                f"{what!r} is neither a program that can be run nor one of the bots: {', '.join(self.player_names)}"
            ) from None

    def stored_replay(self, path: str | PathLike[str], key: str, start: object = None) -> Replay[object]:
        with open_store(path, create=False) as store:
            record = store.find(key)
        if record is None:
            raise GameError(f"{path} has no game with the key {key!r}")
        stored = json.loads(record.start)
        if (whole := self.home.from_json(stored)) is not None:
            if start is not None and self.covering(start) is self.home and self.home.to_json(start) != stored:
                raise GameError("this game was played from another start, which the store holds, so give none")
            start = whole
        if start is None:
            raise GameError(f"give the position that this game started from, which printed as {stored['position']}")
        return record.replay(self.rules_for(start), start)


def _label(kind: str, options: dict[str, object]) -> str:
    """The bot as it would be typed, such as nash:candidates=20."""
    written = (f"{key}={_written(value)}".replace(" ", "") for key, value in options.items())
    return f"{kind}:{','.join(written)}" if options else kind


def _written(value: object) -> object:
    if isinstance(value, Bot):
        return value.name
    return name_of(value) if callable(value) else value
