"""Every version so far and the post-mortem bots, mixed by solving the table of their scores."""

import functools
import itertools
import shelve
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import gametheory as gt
from gametheory.arena.statistics import DECISIVE_RATIO, Rating
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import OwnParts
from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.playout import blank_workspace, play_out
from gametheory.planetwars.playouts.proposals import policy_move
from gametheory.planetwars.playouts.timeline import Start, start_of
from gametheory.planetwars.rules.position import GAME_LENGTH
from training import imitation
from training.games import OPENING, random_map, random_start, result, sampling
from training.versions import UNTUNED, Version

BOTS = "greedy", "postmortem"

_TEMPERATURE = 0.5
_EVEN_SHARE = 0.5  # of the sparring goes to all versions alike, so that old ways of playing are not forgotten
_LEADS = 0, 10  # the Elo leads between which the sequential test decides
_SCORES = {1: 1, 0: 0.5, 2: 0}  # player 1's, by the winner
_BOT_TURNS = slice(3, 70, 3)  # of the bots' games, which training games may start from

_QUICK_SEARCH = replace(UNTUNED, candidates=10, generated=4, turns=8, rounds=((1, 3), (3, 1)))
_SEARCHED_TURNS = 30


class Sizes(NamedTuple):
    games: int = 600  # between two versions
    bot_games: int = 10  # with a bot, whose games take fifty times as long
    searched_games: int = 700  # of `best` with a quick search
    most_pairs: int = 3000  # in a sequential test


class Meeting(NamedTuple):
    score: float
    starts: list[Start]


class Verdict(NamedTuple):
    accepted: bool
    games: int
    rating: Rating


class League:
    """`leader` is the latest version that the sequential test accepted. Meetings are remembered in `folder`."""

    def __init__(self, first: Model, folder: Path, sizes: Sizes) -> None:
        self.leader, self._sizes, self._meetings = first, sizes, str(folder / "meetings")
        self._versions: dict[str, Weights] = {}
        self._shares = np.zeros(0)
        self.imitations: list[Weights] = []
        self.starts: list[Start] = []  # from the post-mortem bots' games
        self.table = pd.DataFrame()

    def admit(self, name: str, model: Model) -> None:
        """Play the newcomer against everyone, and solve the table again."""
        self._versions[name] = model.policy
        names = [*self._versions, *BOTS]
        self.table = pd.DataFrame(0.5, names, names)
        for a, b in itertools.combinations(names, 2):
            score, starts = self._meeting(a, b)
            self.table.loc[a, b], self.table.loc[b, a] = score, 1 - score
            if name in (a, b):
                self.starts += starts
        self._shares = gt.solve(self.table).row

    @property
    def mixture(self) -> dict[str, float]:
        return {name: share for name, share in zip(self.table.index, self._shares, strict=True) if share > 0}

    def sparring_partner(self, rng: np.random.Generator) -> Weights:
        versions = list(self._versions.values())
        return versions[rng.integers(len(versions))] if rng.random() < _EVEN_SHARE else self._drawn(rng)

    def test(self, model: Model, rng: np.random.Generator) -> Verdict:
        """Whether `model` beats the league's mixture, by a sequential probability ratio test."""
        pairs, ratio = [0] * 5, 0.0
        scores = self._scores(model.policy, (self._drawn(rng) for _ in itertools.count()), rng)
        while abs(ratio) < DECISIVE_RATIO and sum(pairs) < self._sizes.most_pairs:
            pairs[round(2 * (next(scores) + next(scores)))] += 1
            if sum(pairs) % 25 == 0:
                ratio = gt.log_likelihood_ratio(pairs, *_LEADS)
        return Verdict(ratio >= DECISIVE_RATIO, 2 * sum(pairs), gt.rate(pairs))

    def value_errors(self, model: Model, rng: np.random.Generator) -> np.ndarray:
        """By [game, the leader's or this model], the value network's squared error in the leader's openings."""
        works = [blank_workspace(each.value, GAME_LENGTH) for each in (self.leader, model)]
        errors = np.empty((self._sizes.most_pairs, 2))
        for game in errors:
            start, sides = start_of(random_map(rng)), [sampling(self.leader.policy, rng) for _ in range(2)]
            for k, work in enumerate(works):
                work.judged[:] = np.isin(np.arange(GAME_LENGTH + 1), range(5, OPENING, 5))
                last = play_out(start, work, *sides)
                game[k] = np.mean(
                    (np.tanh(work.odds[np.minimum(work.judged.nonzero(), last)]) - result(start, work, last)) ** 2
                )
        return errors

    def examples(self, bot: str, games: int) -> list[imitation.Example]:
        """The bot's moves against the leader."""
        with shelve.open(self._meetings) as known:
            if bot not in known:
                known[bot] = imitation.examples(bot, games, self.leader, np.random.default_rng(list(bot.encode())))
            return known[bot]

    @functools.cached_property
    def searched_starts(self) -> list[Start]:
        """Positions from the openings of a quick `best`, against itself and against `greedy` in turn."""
        with shelve.open(self._meetings) as known:
            if "search" not in known:
                search, rng = Version(_QUICK_SEARCH, OwnParts(model=self.leader)), np.random.default_rng(0)
                replays = (
                    gt.play_game(search, "greedy" if k % 2 else search, random_map(rng), seed=k, turns=_SEARCHED_TURNS)
                    for k in range(self._sizes.searched_games)
                )
                known["search"] = [start_of(state) for replay in replays for state in list(replay)[1:-1]]
            return known["search"]

    def _drawn(self, rng: np.random.Generator) -> Weights:
        """A version from the mixture. The bots are too slow to spar with, so the leader stands in for them."""
        return self._versions.get(rng.choice(self.table.index, p=self._shares), self.leader.policy)

    def _scores(self, policy: Weights, opponents: Iterator[Weights], rng: np.random.Generator) -> Iterator[float]:
        work = blank_workspace(self.leader.value, GAME_LENGTH)
        work.judged[:] = False
        for opponent in opponents:
            start = random_start(rng)._replace(turns_left=GAME_LENGTH)
            last = play_out(start, work, *(sampling(weights, rng, _TEMPERATURE) for weights in (policy, opponent)))
            yield (1 + result(start, work, last)) / 2

    def _meeting(self, a: str, b: str) -> Meeting:
        with shelve.open(self._meetings) as known:
            if f"{a} {b}" not in known:
                known[f"{a} {b}"] = self._meet(a, b)
            return known[f"{a} {b}"]

    def _meet(self, a: str, b: str) -> Meeting:
        rng = np.random.default_rng(list(f"{a} {b}".encode()))
        if b not in BOTS:
            opponents = itertools.repeat(self._versions[b], self._sizes.games)
            return Meeting(float(np.mean(list(self._scores(self._versions[a], opponents, rng)))), [])
        player = a if a in BOTS else lambda state: policy_move(state, Model(self._versions[a], self.leader.value))
        maps = (random_map(rng) for _ in range(self._sizes.bot_games))
        replays = [gt.play_game(player, b, start, seed=0, judge=pw.judge()) for start in maps]
        starts = [start_of(state) for replay in replays for state in list(replay)[:-1][_BOT_TURNS]]
        return Meeting(float(np.mean([_SCORES[replay.winner] for replay in replays])), starts)
