"""Fitted value iteration. This process plays while another trains, and they swap positions and weights each round."""

import dataclasses
import math
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gametheory._runtime import progress
from gametheory._runtime.workers import Pool, open_processes
from gametheory.core.rng import seeded
from gametheory.errors import GameError
from gametheory.learning.game import Game, RandomPlay, random_play
from gametheory.learning.inputs import Encoding, Features
from gametheory.learning.network import Examples, Lesson, Network, Weights
from gametheory.learning.self_play import SelfPlay
from gametheory.learning.value import LearntValue, Round

if TYPE_CHECKING:
    from torch.nn import Module

    from gametheory.learning.trainer import Trainer

_TIMED_ROUNDS, _SHORTEST_ROUND, _LONGEST_ROUND = 120, 0.2, 2.0  # in seconds
_COUNTED_ROUNDS, _FEWEST_GAMES_A_ROUND, _MOST_GAMES_A_ROUND = 60, 50, 20_000
_FEWEST_STEPS, _GAMES_A_STEP = 25, 100  # of training, in a round that is limited by games
_SAMPLING_SHARE = 0.1  # of a limit on time, for the random play that shows what positions are like
_FEWEST_SAMPLED_GAMES = 3  # what is the same in all of them is taken for a constant
_SKETCHING_SHARE, _LONGEST_SKETCH = 0.05, 10.0  # of a limit on time, and in seconds
_SKETCHED_TURNS_A_GAME, _SKETCHED_TURNS_A_STEP = 10, 500  # under a limit on games
_MOST_SKETCHED_TURNS, _MOST_SKETCHED_FEATURES = 300_000, 10_000_000


class Limit(NamedTuple):
    """One of the two is infinite."""

    seconds: float
    games: float

    @property
    def is_timed(self) -> bool:
        return self.games == math.inf


def learn_value(
    game: Game, limit: Limit, seed: int, module: "Module | None", earlier: LearntValue | None
) -> LearntValue:
    with seeded(seed), open_processes(1) as pool:
        run = _Run(game, limit, np.random.default_rng(seed), pool)
        try:
            run.begin(module, earlier)
            with progress.progress_bar(1, desc="Learning", total=100, bar_format=_BAR) as bar:
                while run.share < 1:
                    run.play_a_round()
                    bar.set_postfix_str(f"{run.rounds[-1].games:,} games, error {run.rounds[-1].error:.2g}", False)
                    bar.update(100 * run.share - bar.n)
            run.measure()
        except KeyboardInterrupt:
            if not run.rounds:
                raise
            progress.say("Learning was stopped, and its value so far is returned. To go on, pass that as value=.")
        return run.value()


_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


class _Run:
    """`share` is how much of the limit has been used."""

    def __init__(self, game: Game, limit: Limit, random: np.random.Generator, pool: Pool) -> None:
        self._game, self._limit, self._random, self._pool = game, limit, random, pool
        self._began, self.share, self.rounds = time.time(), 0.0, list[Round]()
        self._before, self._overhead = Round(0, 0, 0, 0), 0.0

    def begin(self, module: "Module | None", earlier: LearntValue | None) -> None:
        """Make the first network and play a first round. The other process loads PyTorch meanwhile."""
        self._pool.submit(_load_pytorch)
        sample = random_play(self._game, self._random, _SAMPLING_SHARE * self._limit.seconds, _FEWEST_SAMPLED_GAMES)
        if not sample.positions:
            raise GameError("the game is over at its start, so there is nothing to learn")
        if earlier:
            self._network, self._before, self.rounds = earlier.function, earlier.rounds[-1], list(earlier.rounds)
        else:
            features = Features.fit(sample.positions)
            encoding = Encoding.fit(features.read(sample.positions)) if module is None else None
            self._network = Network(features, encoding, sample.scale(), module=module)
        share_before = self._before.seconds / self._limit.seconds + self._before.games / self._limit.games
        seed = int(self._random.integers(2**31))
        self._layers = self._pool.submit(_make_trainer, self._network, seed, share_before)
        if not earlier:
            self._sketch(sample)
        self._self_play = SelfPlay(self._game, self._network, self._random)
        self._play(_SHORTEST_ROUND)
        self._overhead = 0.0  # that included compiling
        while self._limit.is_timed and not self._layers.done():
            self._play(self._round_seconds)
        self._layers.result()
        # On a first run, compiling must not take all of a short limit.
        self._training_began = time.time()
        self._end = max(self._began + self._limit.seconds, time.time() + self._limit.seconds / 2)

    def _sketch(self, sample: RandomPlay) -> None:
        """Fit the network to the results of random play, which are cheap, and which tell of every turn at once.

        Self-play alone would take many rounds to carry any news from the end of a long game to its start.
        """
        features, is_timed = self._network.features, self._limit.is_timed
        most = min(_MOST_SKETCHED_TURNS, _MOST_SKETCHED_FEATURES // (1 + features.count))
        most = int(min(most, _SKETCHED_TURNS_A_GAME * self._limit.games))
        rows, returns = [features.read(sample.positions)], list(sample.returns)
        seconds = min(_SKETCHING_SHARE * self._limit.seconds, _LONGEST_SKETCH)
        while len(returns) < most and not (is_timed and self._layers.done() and time.time() > self._began + seconds):
            more = random_play(self._game, self._random, _SHORTEST_ROUND if is_timed else math.inf)
            rows.append(features.read(more.positions))
            returns += more.returns
        self._layers.result()
        examples = Examples(np.concatenate(rows), np.array(returns), np.ones(len(returns)))
        steps = None if is_timed else _FEWEST_STEPS + len(returns) // _SKETCHED_TURNS_A_STEP
        lesson = Lesson(examples, self._network.scale, 0, 1, steps, time.time() + seconds)
        self._adopt(self._pool.submit(_train, lesson), lesson)

    def _adopt(self, trained: Future[Weights], lesson: Lesson) -> None:
        layers = self._layers.result()
        module = None if layers else self._network.module
        self._network = dataclasses.replace(
            self._network, scale=lesson.scale, weights=trained.result(), layers=layers, module=module
        )

    def play_a_round(self) -> None:
        """The last round only trains, if the limit is on games."""
        if self._limit.is_timed:
            until = min(time.time() + self._round_seconds, self._end)
            ended = 1.0 if until == self._end else (until - self._training_began) / (self._end - self._training_began)
            steps = None
        else:
            until, ended = math.inf, self._self_play.games / self._limit.games
            steps = _FEWEST_STEPS + self._round_games // _GAMES_A_STEP
        lesson = Lesson(self._examples, self._scale, self.share, ended, steps, until)
        trained: Future[Weights] = self._pool.submit(_train, lesson)
        if ended < 1:
            self._play(until - time.time())
        self._adopt(trained, lesson)
        self.share = ended
        self._record(self._error)

    def measure(self) -> None:
        """The finished network's error, in games that it has not been trained on."""
        if self._limit.is_timed:
            self._self_play.play(self._network, seconds=self._round_seconds / 4)
        else:
            self._self_play.play(self._network, games=self._round_games)
        last = self.rounds.pop()
        self._record(self._self_play.error())
        self.rounds[-1] = self.rounds[-1]._replace(games=last.games)

    def value(self) -> LearntValue:
        return LearntValue(self._network, self._game.discount, tuple(self.rounds), candidates=self._game.candidates)

    @property
    def _round_seconds(self) -> float:
        return min(max(self._limit.seconds / _TIMED_ROUNDS, 3 * self._overhead, _SHORTEST_ROUND), _LONGEST_ROUND)

    @property
    def _round_games(self) -> int:
        return min(max(math.ceil(self._limit.games / _COUNTED_ROUNDS), _FEWEST_GAMES_A_ROUND), _MOST_GAMES_A_ROUND)

    def _play(self, seconds: float) -> None:
        """It leaves time to get the examples ready, so that the trainer need not wait for them."""
        if self._limit.is_timed:
            began, playing = time.time(), max(seconds - self._overhead, seconds / 2)
            self._self_play.play(self._network, seconds=playing)
        else:
            self._self_play.play(self._network, games=min(self._round_games, self._limit.games - self._self_play.games))
        self._error, self._scale = self._self_play.error(), self._self_play.scale()
        self._examples = self._self_play.examples()
        if self._limit.is_timed:
            self._overhead = time.time() - began - playing

    def _record(self, error: float) -> None:
        start = self.value().values([self._game.start(0)]).item()
        seconds, games = self._before.seconds + time.time() - self._began, self._before.games + self._self_play.games
        self.rounds.append(Round(seconds, games, error, start))


# These run in the trainer's process, so that this one need not load PyTorch.
_trainer: "Trainer"


def _load_pytorch() -> None:
    import gametheory.learning.trainer  # noqa: F401


def _make_trainer(network: Network, seed: int, share_before: float) -> tuple[str, ...]:
    from gametheory.learning.trainer import Trainer

    global _trainer
    _trainer = Trainer(network, seed, share_before)
    return _trainer.layers


def _train(lesson: Lesson) -> Weights:
    return _trainer.train(lesson)
