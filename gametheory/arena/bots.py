"""A bot is a recipe for a player: a built-in one with its settings, or a user's function."""

import contextlib
import dataclasses
import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from gametheory.arena.copies import Copier, Copy, CopyError, Holdings
from gametheory.arena.options import check_names
from gametheory.arena.players import PARTS, check_parts, over_candidates
from gametheory.arena.rules import AnyRules, ForfeitError, Player, Seat, State
from gametheory.arena.store import digest
from gametheory.core.compiled import is_compiled_class
from gametheory.core.grown_moves import GrownMoves
from gametheory.core.policies import ARGUMENTS, Answer, argument_count
from gametheory.core.positions import refuse_unused
from gametheory.core.protocols import MoveGenerator, Position, name_of
from gametheory.core.rng import seeded
from gametheory.display import listed
from gametheory.errors import GameError
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.outlook import TooLargeError


@dataclasses.dataclass(frozen=True)
class Bot(ABC):
    """Make one with `gt.bot` or `gt.program`. A subclass needs only `playing` and `settings`."""

    name: str

    can_forfeit: ClassVar[bool] = True
    """Whether a bad move loses the game. If not, it is a fault in how the bot was set up, and is raised."""

    @abstractmethod
    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        """The player for one game from `start`."""

    @abstractmethod
    def settings(self) -> Mapping[str, object]:
        """What tells this bot from others in the store."""

    def check(self, rules: AnyRules, start: object) -> None:  # noqa: B027
        """Refuse, before any game is played, a start or a setting that does not suit this bot."""

    def copier(self, shared: Sequence[object]) -> Callable[[int], Copy["Bot"]]:
        """A function that gives a fresh bot from a game's seed. `shared` are the game's own objects."""
        if not self.calls_users_code:
            return lambda seed: Copy(self)
        try:
            copier = Copier[Bot](self, shared)
            copier.copy()
        except CopyError as error:
            raise GameError(
                f"each game is played by a fresh copy of a bot, and {self.name} cannot be copied ({error}). "
                "Give a function that makes one, as in gt.bot(make=lambda: MyBot())"
            ) from error
        return lambda seed: copier.copy()

    def itself(self) -> "Bot":
        """The bot to use where no copy is called for, as in a single game."""
        return self

    def parts(self) -> dict[str, Any]:
        """Those of `candidates`, `moves` and `evaluate` that it was given."""
        return {}

    def move_generator(self) -> MoveGenerator | None:
        """Where its moves come from, if not from the game."""
        moves: MoveGenerator | None = self.parts().get("moves")
        return moves.start if isinstance(moves, GrownMoves) else moves

    def uses_memory(self, rules: AnyRules) -> bool:
        """Whether it may keep anything in its seat's memory."""
        return True

    @property
    def is_built_in(self) -> bool:
        """Whether this package's code and `settings` are all that decide how it plays."""
        return False

    @property
    def calls_users_code(self) -> bool:
        """Whether it runs a user's Python, which may draw from the global random generators."""
        return not self.is_built_in

    @property
    def uses_clock(self) -> bool:
        """Whether it is known to stop thinking by the clock, so that a seed does not repeat its moves."""
        return False


@dataclasses.dataclass(frozen=True)
class BuiltInBot(Bot):
    """The player that the rules of `games` list as `kind`. `options` are its keywords, or its `settings`' fields."""

    kind: str
    options: dict[str, object]
    games: tuple[str, ...]

    can_forfeit = False

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        return contextlib.nullcontext(self.player(rules))

    def player(self, rules: AnyRules) -> Callable[..., Answer]:
        """A function of a seat, and of any keywords that take the place of the bot's own."""
        keywords, parts = self._arguments(rules)
        choose = functools.partial(rules.players[self.kind].choose, **keywords)
        return (lambda seat, **others: choose(over_candidates(seat, **parts), **others)) if parts else choose

    def settings(self) -> Mapping[str, object]:
        return {"bot": self.kind, **{name: setting_of(value) for name, value in sorted(self.options.items())}}

    def parts(self) -> dict[str, Any]:
        return {name: value for name in PARTS if (value := self.options.get(name)) is not None}

    def copier(self, shared: Sequence[object]) -> Callable[[int], Copy[Bot]]:
        has_playouts = isinstance(self.options.get("evaluate"), SampledEvaluator)
        if has_playouts and any(isinstance(each, type) and is_compiled_class(each) for each in shared):
            # Its scripts are compiled, so they can keep nothing, and each copy would have to be compiled again.
            itself = Copy[Bot](self, Holdings(self).generators)
            return lambda seed: itself
        return super().copier(shared)

    def uses_memory(self, rules: AnyRules) -> bool:
        return rules.players[self.kind].uses_memory

    def check(self, rules: AnyRules, start: object) -> None:
        keywords, parts = self._arguments(rules)
        player = rules.players[self.kind]
        if player.parts:
            check_parts(cast(Position, start), **parts)
        if player.settings and parts["settings"] is not player.settings:
            refuse_unused(start, parts["settings"], parts.get("moves"), parts.get("evaluate"), has_limit=True)
        if player.check:
            player.check(start, **keywords)

    @functools.cached_property
    def is_built_in(self) -> bool:
        return Holdings(self.options).is_built_in

    @property
    def uses_clock(self) -> bool:
        evaluate = self.options.get("evaluate")
        samples_by_clock = isinstance(evaluate, SampledEvaluator) and evaluate.seconds is not None
        return samples_by_clock or self.options.get("seconds") is not None

    def _arguments(self, rules: AnyRules) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keywords of its player, and those of the game that the player is shown."""
        if self.kind not in rules.players:
            raise GameError(
                f"{self.kind} plays only {listed(self.games)}; the bots for this game are {listed(rules.players)}"
            )
        player = rules.players[self.kind]
        defaults = _defaults(player.choose).copy()
        settings = defaults.pop("settings", player.settings)
        fields = vars(settings) if settings else {}
        check_names(self.options, [*defaults, *player.parts, *fields])
        keywords = {name: value for name, value in self.options.items() if name in defaults}
        parts = self.parts() if player.parts else {}
        if player.candidates and "moves" not in parts:
            parts.setdefault("candidates", player.candidates)
        if settings:
            changes = {name: self.options[name] for name in self.options.keys() - {*defaults, *player.parts}}
            changed = dataclasses.replace(settings, **changes) if changes else settings
            (parts if player.parts else keywords)["settings"] = changed
        return keywords, parts


@dataclasses.dataclass(frozen=True)
class FunctionBot(Bot):
    """A user's function. It is given `options` by keyword, and as many of a Seat's fields as it requires or names.

    A policy is given at least `least_arguments` of them, if it can take so many.
    """

    function: Callable[..., Answer]
    options: dict[str, object]
    least_arguments: int = 1

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        self.check(rules, start)  # one that was made for this game is new
        count = self._argument_count

        def play(seat: Seat[State]) -> Answer:
            arguments = seat.position, seat.player, seat.random, seat.memory
            try:
                return self.function(*arguments[:count], **self.options)
            except TooLargeError:
                raise  # every other game would wait for the same news
            except Exception as error:
                raise ForfeitError(f"it raised {error!r}"[:300]) from error

        return contextlib.nullcontext(play)

    def settings(self) -> Mapping[str, object]:
        return {"function": self.name, "options": digest(self.options)}

    def check(self, rules: AnyRules, start: object) -> None:
        if self._argument_count < 2 and rules.needs_player(start):
            raise GameError(f"both players move at once in this game, so {self.name} must take (position, player)")

    def uses_memory(self, rules: AnyRules) -> bool:
        return self._argument_count >= len(ARGUMENTS)

    @functools.cached_property
    def _argument_count(self) -> int:
        try:
            return argument_count(functools.partial(self.function, **self.options), self.least_arguments)
        except ValueError:
            raise GameError(f"{self.name} does not take the settings {listed(self.options)}") from None


@dataclasses.dataclass(frozen=True)
class MadeBot(Bot):
    """The function or the bot that `make(**options)` returns afresh for each game. What `make` holds is not copied."""

    make: Callable[..., object]
    options: dict[str, object]

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        return self.itself().playing(rules, start)

    def settings(self) -> Mapping[str, object]:
        return {"make": self.name, "options": digest(self.options)}

    def parts(self) -> dict[str, Any]:
        return self.itself().parts()

    def copier(self, shared: Sequence[object]) -> Callable[[int], Copy[Bot]]:
        held = Holdings(self)

        def make(seed: int) -> Copy[Bot]:
            with seeded(seed, held.generators):
                bot = self.itself()
            return Copy(bot, [*held.generators, *Holdings(bot, besides=held).generators])

        return make

    def itself(self) -> Bot:
        try:
            made = self.make(**self.options)
        except Exception as error:
            raise GameError(f"make={name_of(self.make)} raised {error!r}") from error
        if isinstance(made, Bot):
            return dataclasses.replace(made, name=self.name)
        if not callable(made):
            raise GameError(f"make={name_of(self.make)} must return a function or a gt.bot, not {made!r:.100}")
        return FunctionBot(self.name, made, {})


def setting_of(value: object) -> object:
    """A function is told from others of its name by the data that it is bound to."""
    if isinstance(value, Bot):
        return value.settings()
    if not callable(value):
        return value
    return f"{name_of(value)} {digest(value)}"


@functools.cache
def _defaults(choose: Callable[..., Answer]) -> dict[str, Any]:
    _seat, *parameters = inspect.signature(choose).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is not each.KEYWORD_ONLY}
