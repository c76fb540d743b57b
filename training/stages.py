"""The stages of training. Each takes the league so far, and returns a new model."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.playout import Policy, blank_workspace
from gametheory.planetwars.playouts.timeline import Start
from training import imitation
from training.expert import Expert
from training.games import Choices, Games, Positions, adventurous, joined, random_start, sampling
from training.league import League
from training.learner import Learner, copied, widened
from training.value import ValueLearner

_WARM_UP = 50  # steps, while the optimiser's statistics fill
_SPARRING = 0.4  # the share of a league's games that are not against the learner itself
_BOTS_POSITIONS = 0.15  # and the share that start from a position of a post-mortem bot's game
_IMITATIONS = 0.6  # the share of the sparring partners
_SEARCHED_GAMES_A_STEP = 8
_EXAMPLES_A_STEP = 48
_UNSEEN = 0.1  # the share of a bot's moves that only test its imitation


@dataclass(frozen=True)
class SelfPlay:
    """Fit the policy by its gradient, and the value network by TD(lambda), in games against itself."""

    steps: int
    rate: float
    exploring: float = 0  # the share of the players that are pushed into moves that they would not make
    batch: int = 32  # games a step
    searched: float = 0  # the share of the games that start from a position that a quick `best` reached

    def __call__(self, league: League, rng: np.random.Generator) -> Model:
        return self.fitted(league.leader, league, rng)

    def fitted(self, model: Model, league: League, rng: np.random.Generator) -> Model:
        learner = Learner(model)
        games, policy = Games(learner.model.value), learner.model.policy
        for rate in self.rates():
            played = [self._play(games, policy, league, rng) for _ in range(self.batch)]
            choices, positions = zip(*played, strict=True)
            learner.step(rate, Choices(*joined(choices)), Positions(*joined(positions)))
        return learner.mean

    def _play(
        self, games: Games, policy: Weights, league: League, rng: np.random.Generator
    ) -> tuple[Choices, Positions]:
        start, opponent = self.fixture(league, rng)
        return games.play(start, self.sides(policy, opponent, rng), opponent is None, rng)

    def sides(self, policy: Weights, opponent: Policy | None, rng: np.random.Generator) -> tuple[Policy, Policy]:
        sides = sampling(policy, rng), opponent or sampling(policy, rng)
        first, second = (adventurous(side, rng) if rng.random() < self.exploring else side for side in sides)
        return first, second

    def fixture(self, league: League, rng: np.random.Generator) -> tuple[Start, Policy | None]:
        """Where a game starts, and whom it is against."""
        return self.start(league, rng), None

    def start(self, league: League, rng: np.random.Generator) -> Start:
        if self.searched and rng.random() < self.searched:
            return league.searched_starts[rng.integers(len(league.searched_starts))]
        return random_start(rng)

    def rates(self) -> Iterator[float]:
        for step in tqdm(range(self.steps), desc=type(self).__name__, disable=None):
            yield self.rate * min(1, (step + 1) / _WARM_UP, self.cooling(step))

    def cooling(self, step: int) -> float:
        """The rate of learning falls to a quarter over the last third."""
        return 0.25 + 2.25 * (1 - step / self.steps)


class Widening(SelfPlay):
    """Bring a narrower model's blank units into use, at a steady rate. It always leads, so the next stage goes on."""

    def __call__(self, league: League, rng: np.random.Generator) -> Model:
        return self.fitted(widened(league.leader, seed=0), league, rng)

    def cooling(self, step: int) -> float:
        return 1


class Exploiter(SelfPlay):
    """Learn to beat the leader, and no one else. It joins the league, but never leads it."""

    def fixture(self, league: League, rng: np.random.Generator) -> tuple[Start, Policy | None]:
        return random_start(rng), sampling(league.leader.policy, rng)


class LeaguePlay(SelfPlay):
    """As self-play, but partly against the league, and from positions that the post-mortem bots reach."""

    def fixture(self, league: League, rng: np.random.Generator) -> tuple[Start, Policy | None]:
        is_bots = rng.random() < _BOTS_POSITIONS
        start = league.starts[rng.integers(len(league.starts))] if is_bots else self.start(league, rng)
        return start, sampling(league.sparring_partner(rng), rng) if rng.random() < _SPARRING else None


class Sparring(LeaguePlay):
    """As league play, but most sparring partners are imitations of the post-mortem bots."""

    def fixture(self, league: League, rng: np.random.Generator) -> tuple[Start, Policy | None]:
        start, partner = super().fixture(league, rng)
        if partner and rng.random() < _IMITATIONS:
            partner = sampling(league.imitations[rng.integers(len(league.imitations))], rng, 0.5)
        return start, partner


class ExpertIteration(SelfPlay):
    """Fit the policy to what a search by playouts chooses. Each step's search uses the policy as it is by then."""

    def __call__(self, league: League, rng: np.random.Generator) -> Model:
        learner = Learner(league.leader)
        expert = Expert(learner.model)
        for rate in self.rates():
            learner.step(rate, Choices(*joined(expert.game(rng) for _ in range(_SEARCHED_GAMES_A_STEP))), None)
        return learner.mean


@dataclass(frozen=True, kw_only=True)
class Imitation(SelfPlay):
    """Fit the policy to a bot's moves in so many games. It joins the league, but never leads it."""

    bot: str
    games: int

    def __call__(self, league: League, rng: np.random.Generator) -> Model:
        examples = league.examples(self.bot, self.games)
        seen = int(len(examples) * (1 - _UNSEEN))
        learner, work = Learner(league.leader), blank_workspace(league.leader.value, journal=4000)
        for rate in self.rates():
            drawn = rng.integers(seen, size=_EXAMPLES_A_STEP)
            learner.step(
                rate, Choices(*joined(imitation.lesson(examples[k], learner.model, work, rng) for k in drawn)), None
            )
        before, after = (imitation.agreement(model, examples[seen:]) for model in (league.leader, learner.mean))
        print(f"Agreement with {self.bot} in {len(examples) - seen} unseen moves: from {before:.0%} to {after:.0%}.")
        return learner.mean


@dataclass(frozen=True, kw_only=True)
class ValueFit(SelfPlay):
    """Fit the value network alone."""

    rate: float = field(default=0, repr=False)  # the trainer of `gt.learn` has its own

    def __call__(self, league: League, rng: np.random.Generator) -> Model:
        policy, value, _ = copied(league.leader)
        games, learner = Games(value), ValueLearner(value, int(rng.integers(2**31)))
        for step, _ in enumerate(self.rates()):
            starts = (self.start(league, rng) for _ in range(self.batch))
            played = [games.positions(start, self.sides(policy, None, rng), rng) for start in starts]
            learner.learn(Positions(*joined(played)), step / self.steps, (step + 1) / self.steps)
        return Model(policy, value)
