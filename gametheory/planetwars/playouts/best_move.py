"""How `best` chooses: it fills a payoff matrix by playouts, and spends most of them on the best rows."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory.core.evaluators import evaluated_matrix
from gametheory.core.protocols import Evaluator
from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.planetwars.candidates.moves import Move, Moves
from gametheory.planetwars.evaluation.forecast import forecast
from gametheory.planetwars.evaluation.plans import WAIT, Plans
from gametheory.planetwars.evaluation.settings import DEFAULTS, Settings
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.observation import MATERIAL_WEIGHT, lead, material
from gametheory.planetwars.playouts.options import OptionSet, SortedOrders, orders_for_now
from gametheory.planetwars.playouts.playout import Policy, Workspace, blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.timeline import Start, start_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position

Rounds = Sequence[tuple[int, int]]

_SETTINGS_OF = {
    "moves": ("candidates", "generated"),
    "evaluate": ("turns", "rounds", "variety", "fitted", "static", "settled"),
}
_ONE_LOOK = ((1, 2),)  # the rounds in a settled position
_SCREENING, _BLUNDER = 3, 0.15  # playouts for each column against the policy's row, and the loss that drops it
_STATIC = Settings(horizon=32, horizon_players=(1,), flight_cost=0.004, exact_ranking=True, positional_departure=3)
_STATIC_SCALE = 150  # ships


@dataclass(frozen=True)
class PlayoutSettings:
    """How `best` chooses. Values run from about -1, a sure loss, to 1."""

    candidates: int = 22
    """How many rows to fill up to. There are half as many columns."""
    generated: int = 10
    """How many rows come from the post-mortem's generator, and a third as many columns."""
    turns: int = 16
    """The length of a playout."""
    rounds: Rounds = (3, 9), (7, 3), (16, 3)
    """In each round, how many playouts each row gets, and how many rows go on."""
    variety: float = 0.7
    """The temperature of both sides' policy in a playout. With none, a move can rely on one exact sequel."""
    fitted: bool = True
    """Judge playouts by the value network, and not by ships and growth alone."""
    static: float = 0.1
    """The most that a row loses for scoring badly by the post-mortem's evaluation, whose errors are different."""
    settled: float = 0.985
    """Once either side's chance of winning is above this, it only weighs the policy's move against the generator's."""

    def __post_init__(self) -> None:
        for name, least, most in ("candidates", 2, 256), ("generated", 0, 256), ("turns", 1, 200):
            whole_number(name, getattr(self, name), least, most)
        try:
            rounds = [(playouts, survivors) for playouts, survivors in self.rounds]
        except (TypeError, ValueError):
            rounds = []
        if not rounds:
            raise GameError(f"rounds must be pairs of (playouts for each row, rows that go on), not {self.rounds!r}")
        for playouts, survivors in rounds:
            whole_number("the playouts in rounds", playouts, 1, 10_000)
            whole_number("the rows that go on in rounds", survivors, 1)
        for name in "variety", "static", "settled":
            if not (isinstance(value := getattr(self, name), int | float) and 0 <= value <= 1):
                raise GameError(f"{name} must be from 0 to 1, not {value!r}")
        if self.fitted not in (True, False):
            raise GameError(f"fitted must be True or False, not {self.fitted!r}")
        object.__setattr__(self, "rounds", tuple(rounds))

    def refuse_unused(self, moves: object, evaluate: object) -> None:
        """Refuse a change to a setting of a part that the caller has replaced with its own."""
        for part, own in ("moves", moves), ("evaluate", evaluate):
            for name in _SETTINGS_OF[part]:
                if own is not None and getattr(self, name) != getattr(PlayoutSettings, name):
                    raise GameError(
                        f"best's {name} would have no effect with your own {part}=, so give only one of them"
                    )


@dataclass(frozen=True, eq=False, repr=False)
class Decision:
    """How `best` came to a move, as `decide` and `decisions` return it. It always sees itself as player 1.

    Attributes:
        position: What it saw.
        rows, cols: All of both players' candidates, each a `Move`.
        means, playouts: Each row's mean score, and how many playouts it got before it was dropped.
        matrix: A `MatrixGame` of the rows that were kept to the end, against the columns that they met.
        strategy: The chance with which it would play each row of `matrix`.
        move: The row that it drew.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> decision = pw.decide(pw.random_map(0))
        >>> len(decision.rows), decision.matrix.shape
        (18, (3, 5))
    """

    position: Position
    _plans: tuple[Plans, Plans]
    _payoffs: Floats
    _kept: Ints
    means: Floats
    playouts: Ints
    strategy: Floats
    _chosen: int
    orders: SortedOrders  # those of `move` that are for this turn
    sequel: Policy  # how it means to follow the move up

    @cached_property
    def rows(self) -> Moves:
        return Moves(forecast(self.position, DEFAULTS), 1, self._plans[0])

    @cached_property
    def cols(self) -> Moves:
        return Moves(self.rows.forecast, 2, self._plans[1])

    @cached_property
    def matrix(self) -> MatrixGame:
        return MatrixGame(self._payoffs, [self.rows[k] for k in self._kept], self.cols[: self._payoffs.shape[1]])

    @property
    def move(self) -> Move:
        return self.rows[self._chosen]

    def __repr__(self) -> str:
        summary = f"On turn {self.position.turn}, best kept {len(self._kept)} of {len(self.rows)} candidates"
        strategy = display.Strategy("It plays", 1, self.matrix.rows, self.strategy)
        return display.as_text([f"{summary}, and chose to {self.move}.", strategy])


class RowScores(NamedTuple):
    """What is known of the rows. `payoffs` has only those that were `kept`, against the columns that they met."""

    payoffs: Floats
    kept: Ints
    means: Floats
    playouts: Ints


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
    settings.refuse_unused(parts.moves, parts.evaluate)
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


def policy_move(state: Position, weights: Weights | None = None) -> SortedOrders:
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

    def options(self, side: int) -> OptionSet:
        return OptionSet(self.start, self.work, self.static, side, self.model.policy)

    def without_blunders(self, row: Policy, cols: list[Policy]) -> list[Policy]:
        """The policy's own column, then those that are not clearly worse for the opponent, its best first.

        Otherwise the row with the best mean would be a bet on a blunder.
        """
        if len(cols) == 1:
            return cols
        means = self._values([row], cols * _SCREENING).reshape(-1, len(cols)).mean(axis=0)
        return [cols[0], *(cols[k] for k in means.argsort(kind="stable") if k and means[k] < means[0] + _BLUNDER)]

    def evaluated(self, evaluate: Evaluator, rows: list[Policy], cols: list[Policy]) -> RowScores:
        moves = Moves(self.static, 1, _openings(rows)), Moves(self.static, 2, _openings(cols))
        payoffs = evaluated_matrix(evaluate, self.state, *moves).astype(float)
        return RowScores(payoffs, np.arange(len(rows)), payoffs.mean(axis=1), np.zeros(len(rows), np.int64))

    def played_out(self, rows: list[Policy], cols: list[Policy], rounds: Rounds) -> RowScores:
        scores = self.static.payoffs(_openings(rows), WAIT, ranker=1)
        bonus = self.settings.static * np.tanh((scores - scores.max()) / _STATIC_SCALE)

        def play(kept: Ints, trials: range) -> Floats:
            return self._values([rows[k] for k in kept], [cols[k % len(cols)] for k in trials]) + bonus[kept]

        return _narrowed(play, len(rows), len(cols), rounds)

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


def _narrowed(play: Callable[[Ints, range], Floats], rows: int, cols: int, rounds: Rounds) -> RowScores:
    """Successive halving: spend most of the playouts on the rows that look best.

    `play(rows, trials)` gives values by [row, trial], and the trials go round the columns.
    """
    kept, values = np.arange(rows), np.empty((rows, 0))
    means, playouts = np.empty(rows), np.empty(rows, np.int64)
    for trials, survivors in rounds:
        values = np.hstack([values, play(kept, range(values.shape[1], values.shape[1] + trials))])
        means[kept], playouts[kept] = values.mean(axis=1), values.shape[1]
        best = (-means[kept]).argsort(kind="stable")[:survivors]
        kept, values = kept[best], values[best]
        if len(kept) == 1:
            break
    payoffs = np.column_stack([values[:, k::cols].mean(axis=1) for k in range(min(cols, values.shape[1]))])
    return RowScores(payoffs, kept, means, playouts)
