"""Fill a payoff matrix by playouts, spending most of them on the best rows, and choose from it."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gametheory.core.evaluators import checked_payoffs
from gametheory.core.protocols import Evaluator
from gametheory.planetwars.candidates.moves import Moves
from gametheory.planetwars.evaluation.horizons import forecast
from gametheory.planetwars.evaluation.plans import WAIT, Plans
from gametheory.planetwars.evaluation.settings import Settings
from gametheory.planetwars.playouts.decision import Decision
from gametheory.planetwars.playouts.halving import Samples, narrowed
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.observation import MATERIAL_WEIGHT, lead, material
from gametheory.planetwars.playouts.options import Options, Orders, orders_for_now
from gametheory.planetwars.playouts.playout import Policy, Workspace, blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.settings import PlayoutSettings, Rounds
from gametheory.planetwars.playouts.timeline import Start, start_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position

_ONE_LOOK = ((1, 2),)  # the rounds in a settled position
_SCREENING, _BLUNDER = 3, 0.15  # playouts for each column against the policy's row, and the loss that drops it
_STATIC = Settings(horizon=32, horizon_players=(1,), flight_cost=0.004, exact_ranking=True, positional_departure=3)
_STATIC_SCALE = 150  # ships


class OwnParts(NamedTuple):
    """What a caller puts in place of `best`'s own candidates for both sides, its playouts, or its choice of row."""

    moves: tuple[Plans, Plans] | None = None
    evaluate: Evaluator | None = None
    solve: Callable[[Floats], Floats] | None = None


_Pair = tuple[Policy, Policy]


def choose(
    state: Position, settings: PlayoutSettings, draw: random.Random, last: Policy | None, parts: OwnParts
) -> Decision:
    """Decide for player 1 in a position that `fits`. `last` is the option that it chose a turn ago."""
    turn = _Turn(state, settings, draw)
    is_settled = not parts.evaluate and turn.is_settled()
    if parts.moves:
        rows, cols = (turn.options(side).only(plans) for side, plans in enumerate(parts.moves))
    elif is_settled:
        rows, cols = turn.options(0).generated(min(1, settings.generated)), turn.options(1).generated(0)
    else:
        rows = turn.options(0).widely(settings.candidates, settings.generated, draw, last)
        cols = turn.options(1).likely(settings.candidates // 2, math.ceil(settings.generated / 3), draw)

    if parts.evaluate:
        samples = turn.evaluated(parts.evaluate, rows, cols)
    else:
        cols = cols if parts.moves else turn.without_blunders(rows[0], cols)
        samples = turn.played_out(rows, cols, _ONE_LOOK if is_settled else settings.rounds)

    best_mean = np.eye(len(samples.kept))[samples.means[samples.kept].argmax()]
    strategy = parts.solve(samples.payoffs) if parts.solve else best_mean
    [chosen] = draw.choices(samples.kept.tolist(), strategy.tolist())
    plans, sequel = (_openings(rows), _openings(cols)), rows[chosen]
    return Decision(state, plans, *samples, strategy, chosen, orders_for_now(sequel.opening), sequel)


def proposed(state: Position, player: int, count: int) -> Moves:
    """One player's candidates, as `choose` collects its own."""
    turn = _Turn(state, PlayoutSettings(), random.Random(0))
    rows = turn.options(player - 1).widely(count, max(1, count // 2 - 1), turn.draw, None)
    return Moves(turn.static, player, _openings(rows[:count]))


def policy_move(state: Position, weights: Weights | None = None) -> Orders:
    """The fast policy's likeliest move for player 1, with no playouts."""
    model = shipped_model()
    policy = Policy(model.policy if weights is None else weights)
    return orders_for_now(first_orders(start_of(state), blank_workspace(model.value), 0, policy))


class _Turn:
    """One position, with the means to find moves in it and to score them."""

    def __init__(self, state: Position, settings: PlayoutSettings, draw: random.Random) -> None:
        self.state, self.settings, self.draw = state, settings, draw
        self.start, self.model, self.static = start_of(state), shipped_model(), forecast(state, _STATIC)
        self.work = blank_workspace(self.model.value, settings.turns)

    def is_settled(self) -> bool:
        policy, glance = Policy(self.model.policy), blank_workspace(self.model.value)
        play_out(self.start, glance, policy, policy)
        return (1 + abs(np.tanh(glance.odds[0]))) / 2 > self.settings.settled

    def options(self, side: int) -> Options:
        return Options(self.start, self.work, self.static, side, self.model.policy)

    def without_blunders(self, row: Policy, cols: list[Policy]) -> list[Policy]:
        """The policy's own column, then those that are not clearly worse for the opponent, its best first.

        Otherwise the row with the best mean would be a bet on a blunder.
        """
        if len(cols) == 1:
            return cols
        means = self._values([row], cols * _SCREENING).reshape(-1, len(cols)).mean(axis=0)
        return [cols[0], *(cols[k] for k in means.argsort(kind="stable") if k and means[k] < means[0] + _BLUNDER)]

    def evaluated(self, evaluate: Evaluator, rows: list[Policy], cols: list[Policy]) -> Samples:
        moves = Moves(self.static, 1, _openings(rows)), Moves(self.static, 2, _openings(cols))
        payoffs = checked_payoffs(evaluate, self.state, *moves).astype(float)
        return Samples(payoffs, np.arange(len(rows)), payoffs.mean(axis=1), np.zeros(len(rows), np.int64))

    def played_out(self, rows: list[Policy], cols: list[Policy], rounds: Rounds) -> Samples:
        scores = self.static.payoffs(_openings(rows), WAIT, ranker=1)
        bonus = self.settings.static * np.tanh((scores - scores.max()) / _STATIC_SCALE)

        def play(kept: Ints, trials: range) -> Floats:
            return self._values([rows[k] for k in kept], [cols[k % len(cols)] for k in trials]) + bonus[kept]

        return narrowed(play, len(rows), len(cols), rounds)

    def _values(self, rows: list[Policy], cols: list[Policy]) -> Floats:
        """One playout of each cell. Every row meets the same noise, so that luck cancels between rows."""
        temperature = float(self.settings.variety)
        cols = [col._replace(temperature=temperature, seed=self.draw.getrandbits(31)) for col in cols]
        pairs = [(row._replace(temperature=temperature, seed=col.seed), col) for row in rows for col in cols]
        return _play(self.start, self.work, pairs, self.settings.fitted).reshape(len(rows), -1)


def _openings(options: list[Policy]) -> Plans:
    return Plans.of([option.opening.tolist() for option in options])


def _play(start: Start, work: Workspace, pairs: list[_Pair], fitted: bool) -> Floats:
    """Each playout's value for player 1. One that stops early keeps the value of its last turn."""
    judged = np.flatnonzero(work.judged)
    turns, odds = np.empty((len(pairs), len(judged)), int), np.empty((len(pairs), len(judged)))
    tallies = np.empty((len(pairs), len(judged), 2), work.tallies.dtype)
    for k, pair in enumerate(pairs):
        turns[k] = np.minimum(judged, play_out(start, work, *pair))
        odds[k] = work.odds[turns[k]]
        work.tallies.take(turns[k], axis=0, out=tallies[k], mode="clip")  # indexing copies records field by field
    left = start.turns_left - turns
    ahead = material(tallies, left)
    chances = np.where(left == 0, np.sign(lead(tallies, "ships")), np.tanh(odds if fitted else ahead))
    return (chances + MATERIAL_WEIGHT * ahead).mean(axis=1)
