"""What a study varies, who takes part, and what it writes down."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from gametheory.arena.bots import Bot, BuiltInBot
from gametheory.arena.players import PARTS
from gametheory.arena.rules import AnyRules
from gametheory.core.protocols import Evaluator, MoveGenerator
from gametheory.studies.rules import RULES

STATIC, EXACT = "static", "exact"
NASH, MAXIMIN = "nash", "maximin"
POPULATION, BEST_RESPONSE, CHALLENGER = "population", "best response", "challenger"


class Setting(NamedTuple):
    """What decides the matrices that all the bots share."""

    evaluator: str
    candidates: int | None = None
    depth: int = 1
    noise: float = 0.0


class Score(NamedTuple):
    """From 0 to 1, with a 95% interval, and the number of games behind it."""

    score: float
    low: float
    high: float
    games: int = 0

    def opposite(self) -> "Score":
        return Score(1 - self.score, 1 - self.high, 1 - self.low, self.games)


Meeting: TypeAlias = tuple[Setting, str, str]  # with the names of a bot and of its opponent


@dataclass(frozen=True)
class Design:
    """`evaluators` has None for those that the study makes itself."""

    rules: AnyRules
    bots: list[Bot]
    population: list[Bot]
    evaluators: dict[str, Evaluator | None]
    moves: MoveGenerator | None
    candidates: list[int | None]
    depths: list[int]
    noise: list[float]
    seed: int

    def settings(self) -> Iterator[Setting]:
        return itertools.starmap(Setting, itertools.product(self.evaluators, self.candidates, self.depths, self.noise))

    @property
    def populations_setting(self) -> Setting:
        """It is the same for all rows, so that they have a common yardstick."""
        return Setting(STATIC if STATIC in self.evaluators else next(iter(self.evaluators)))

    def in_setting(self, bot: Bot, setting: Setting, evaluate: Evaluator | None) -> Bot:
        """A built-in bot gets the setting's matrices, as far as it has none of its own. Any other is left as it is."""
        if not isinstance(bot, BuiltInBot) or bot.kind not in self.rules.players:
            return bot
        shared = {"candidates": setting.candidates, "moves": self.moves, "evaluate": evaluate}
        taken = PARTS if bot.kind == "greedy" else self.rules.players[bot.kind].parts
        options: dict[str, object] = {name: shared[name] for name in taken if shared[name] is not None}
        if rule_of(bot) == MAXIMIN and setting.depth > 1:
            return replace(bot, kind="alphabeta", options=options | {"plies": 2 * setting.depth})
        if rule_of(bot) in (NASH, MAXIMIN):
            return replace(bot, kind=NASH, options=options | {"depth": setting.depth, "solve": RULES[bot.kind]})
        if bot.kind == NASH and not bot.options.keys() & {"nodes", "seconds"}:
            options["depth"] = setting.depth
        return replace(bot, options=options | bot.options)


def rule_of(bot: Bot) -> str | None:
    """The name of the rule that is all there is to `bot`, if there is one."""
    return bot.kind if isinstance(bot, BuiltInBot) and bot.kind in RULES and not bot.options else None
