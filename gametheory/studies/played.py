"""The study of a game that cannot be listed: matches in the arena, which grow until they are precise enough."""

import itertools
import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from gametheory._runtime.workers import open_pool
from gametheory.api.bots import REGISTRY
from gametheory.arena.bots import Bot
from gametheory.arena.challengers import challenger_of
from gametheory.arena.matches import Archive, Match, play_matches
from gametheory.arena.referee import Ending
from gametheory.arena.schedule import Pairing, Source, Starts
from gametheory.arena.store import digest
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates
from gametheory.core.positions import candidates_for
from gametheory.core.protocols import Evaluator, Move, UsersPosition, key_of, name_of, offers
from gametheory.core.rng import seeded
from gametheory.errors import GameError
from gametheory.matrix.types import Floats
from gametheory.search.evaluators import SampledEvaluator
from gametheory.studies.design import CHALLENGER, POPULATION, Design, Meeting, Score, Setting

_USUAL_PRECISION, _FINEST_PRECISION = 0.05, 0.01
_USUAL_TURNS_IN_ALL = 20_000


class Play(NamedTuple):
    """`gt.study`'s arguments for its matches."""

    source: Source
    ending: Ending
    challenger: Mapping[str, object] | None
    games: int | None
    precision: float | None
    seconds: float | None
    store: str | PathLike[str] | None
    reuse: bool | None
    workers: int | None
    scheduler: str | None


@dataclass(frozen=True)
class SharedCells:
    """An evaluator whose noise and samples depend on the position alone, so that every bot gets the same matrix."""

    evaluate: Evaluator | None
    noise: float
    seed: int

    @property
    def __name__(self) -> str:
        return name_of(self.evaluate) if self.evaluate else "static"

    def __call__(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
        seed, evaluate = int(digest((key_of(position), self.seed))[:15], 16), self.evaluate
        if evaluate is None and offers(position, "default_parts"):
            evaluate = position.default_parts(None, None).evaluate
        elif isinstance(evaluate, SampledEvaluator):
            evaluate = replace(evaluate, seed=seed ^ (evaluate.seed or 0))
        with seeded(seed):
            payoffs = Candidates(evaluate=evaluate).payoffs(position, rows, cols)
        return np.random.default_rng([seed, 1]).normal(payoffs, self.noise)


def matches_of(design: Design, play: Play, first: UsersPosition) -> dict[Meeting, list[Match]]:
    """Each round doubles the games of every meeting whose interval is still too wide. The first is always finished."""
    if play.reuse and play.store is None:
        raise GameError("reuse=True needs a store to take games from, but store is None")
    precision = play.precision or (_FINEST_PRECISION if play.seconds else _USUAL_PRECISION)
    most_turns = math.inf if play.precision or play.seconds else _USUAL_TURNS_IN_ALL
    deadline, archive = time.monotonic() + (play.seconds or math.inf), Archive(REGISTRY, play.store)
    waiting, played = dict(_meetings(design, play, first)), dict[Meeting, list[Match]]()
    pairs, most_pairs = 2, 4 + precision**-2  # enough for any scores
    if play.games:
        pairs = most_pairs = math.ceil(play.games / 2)
    with open_pool(play.workers, play.scheduler) as pool:
        while waiting:
            for meeting, (bot, opponents) in list(waiting.items()):
                turns = sum(match.games["turns"].sum() for match in itertools.chain(*played.values()))
                if meeting in played and (turns >= most_turns or time.monotonic() >= deadline):
                    return played
                starts = Starts(REGISTRY, play.source, 2 * math.ceil(pairs / len(opponents)), design.seed)
                pairings = [Pairing(bot, opponent, starts, play.ending) for opponent in opponents]
                played[meeting] = play_matches(pairings, pool, archive.path, play.reuse, extends=meeting in played)
                score = mean_score(played[meeting], play.source)
                if max(score.score - score.low, score.high - score.score) <= precision or pairs >= most_pairs:
                    del waiting[meeting]
            pairs *= 2
    return played


def _meetings(design: Design, play: Play, first: UsersPosition) -> Iterator[tuple[Meeting, tuple[Bot, list[Bot]]]]:
    plain = design.populations_setting
    population = [design.in_setting(bot, plain, _evaluator(design, plain, first)) for bot in design.population]
    for setting in design.settings():
        evaluate = _evaluator(design, setting, first)
        bots = [design.in_setting(bot, setting, evaluate) for bot in design.bots]
        # The challenger sees through the noise, and is not held to its target's candidates if the game lists more.
        keywords: dict[str, object] = {
            "depth": setting.depth,
            "moves": design.moves,
            "candidates": setting.candidates if offers(first, "default_parts") else sys.maxsize,
            "evaluate": replace(evaluate, noise=0.0) if isinstance(evaluate, SharedCells) else evaluate,
        }
        if play.challenger is not None:
            keywords |= play.challenger
            for bot in bots:
                yield (setting, bot.name, CHALLENGER), (bot, [challenger_of(bot, None, keywords)])
        for bot, other in itertools.combinations(bots, 2):
            yield (setting, bot.name, other.name), (bot, [other])
        if population:
            for bot in bots:
                yield (setting, bot.name, POPULATION), (bot, population)


def _evaluator(design: Design, setting: Setting, first: UsersPosition) -> Evaluator | None:
    evaluate = design.evaluators[setting.evaluator]
    if not setting.noise and isinstance(evaluate, Batched | None):
        return evaluate
    if evaluate is None and setting.depth > 1 and offers(first, "default_parts"):
        raise GameError("this game's static payoffs are measured from a search's root, so noise needs depths=1")
    if evaluate is not None:
        evaluate = candidates_for(first, moves=design.moves, evaluate=evaluate).evaluate
    return SharedCells(evaluate, setting.noise, design.seed)


def _score(match: Match, source: Source) -> Score:
    if forfeit := next(filter(None, match.games["forfeit"]), None):
        raise GameError(f"a game was forfeited, which says nothing of how well a bot plays: {forfeit}")
    (score, low, high, *_), games = match.rating, len(match.games)
    has_seen_every_game = match.repeats and games == 2 * len(source.positions)
    return Score(score, score, score, games) if has_seen_every_game else Score(score, low, high, games)


def mean_score(matches: list[Match], source: Source) -> Score:
    """The matches are independent, so their margins add in squares."""
    middles, lows, highs, games = np.array([_score(match, source) for match in matches]).T
    mean, below, above = middles.mean(), math.hypot(*(middles - lows)), math.hypot(*(highs - middles))
    return Score(mean, mean - below / len(matches), mean + above / len(matches), int(games.sum()))
