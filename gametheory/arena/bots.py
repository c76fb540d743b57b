"""A bot is a recipe for a player: a built-in one with its settings, or a user's function."""

import contextlib
import dataclasses
import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from gametheory.arena.copies import Copier, Copy, CopyError, Holdings
from gametheory.arena.options import check_names
from gametheory.arena.rules import Answer, AnyRules, ForfeitError, Player, Seat, State
from gametheory.arena.store import digest
from gametheory.core.grown_moves import GrownMoves
from gametheory.core.protocols import MoveGenerator, name_of
from gametheory.core.rng import seeded
from gametheory.display import listed
from gametheory.errors import GameError
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.outlook import TooLargeError

PARTS = "candidates", "moves", "evaluate"

_SEAT_FIELDS = [field.name for field in dataclasses.fields(Seat)]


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
        keywords = self.keywords(rules)
        return contextlib.nullcontext(functools.partial(rules.players[self.kind].choose, **keywords))

    def settings(self) -> Mapping[str, object]:
        return {"bot": self.kind, **{name: setting_of(value) for name, value in sorted(self.options.items())}}

    def parts(self) -> dict[str, Any]:
        return {name: value for name in PARTS if (value := self.options.get(name)) is not None}

    def uses_memory(self, rules: AnyRules) -> bool:
        return rules.players[self.kind].uses_memory

    def check(self, rules: AnyRules, start: object) -> None:
        keywords = self.keywords(rules)
        if check := rules.players[self.kind].check:
            check(start, **keywords)

    @functools.cached_property
    def is_built_in(self) -> bool:
        return Holdings(self.options).is_built_in

    @property
    def uses_clock(self) -> bool:
        evaluate = self.options.get("evaluate")
        samples_by_clock = isinstance(evaluate, SampledEvaluator) and evaluate.seconds is not None
        return samples_by_clock or self.options.get("seconds") is not None

    def keywords(self, rules: AnyRules) -> dict[str, object]:
        if self.kind not in rules.players:
            raise GameError(
                f"{self.kind} plays only {listed(self.games)}; the bots for this game are {listed(rules.players)}"
            )
        _seat, *parameters = _parameters(rules.players[self.kind].choose)
        defaults = {parameter.name: parameter.default for parameter in parameters}
        settings = defaults.pop("settings", None)
        fields = vars(settings) if settings else {}
        check_names(self.options, [*defaults, *fields])
        keywords = {name: value for name, value in self.options.items() if name in defaults}
        if settings:
            changes = {name: value for name, value in self.options.items() if name not in defaults}
            keywords["settings"] = dataclasses.replace(settings, **changes)
        return keywords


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
        if rules.needs_player(start) and self._argument_count < 2:
            raise GameError(f"both players move at once in this game, so {self.name} must take (position, player)")

    def uses_memory(self, rules: AnyRules) -> bool:
        return self._argument_count >= len(_SEAT_FIELDS)

    @functools.cached_property
    def _argument_count(self) -> int:
        parameters = inspect.signature(functools.partial(self.function, **self.options)).parameters.values()
        required = [each for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
        placed = [each for each in parameters if each.kind <= each.VAR_POSITIONAL]
        fields = zip(placed, _SEAT_FIELDS, strict=False)
        named = [count for count, (each, field) in enumerate(fields, 1) if each.name == field]
        takes_any = any(each.kind is each.VAR_POSITIONAL for each in placed)
        least = self.least_arguments if takes_any else min(self.least_arguments, len(placed))
        return max(1, len(required), least, *named)


@dataclasses.dataclass(frozen=True)
class MadeBot(Bot):
    """A user's function that `make(**options)` returns afresh for each game. What `make` holds is not copied."""

    make: Callable[..., object]
    options: dict[str, object]

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        return self.itself().playing(rules, start)

    def settings(self) -> Mapping[str, object]:
        return {"make": self.name, "options": digest(self.options)}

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
        if not callable(made):
            raise GameError(f"make={name_of(self.make)} must return a function that chooses moves, not {made!r:.100}")
        return FunctionBot(self.name, made, {})


def setting_of(value: object) -> object:
    """A function is told from others of its name by the data that it is bound to."""
    if isinstance(value, Bot):
        return value.settings()
    if not callable(value):
        return value
    return f"{name_of(value)} {digest(value)}"


@functools.cache
def _parameters(choose: Callable[..., Answer]) -> tuple[inspect.Parameter, ...]:
    return tuple(inspect.signature(choose).parameters.values())
