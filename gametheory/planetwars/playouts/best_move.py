"""How `best` chooses: `proposals` make a matrix, `playouts` score it, and each round of samples drops some rows."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory._runtime.threads import one_thread
from gametheory.core.evaluators import evaluated_matrix
from gametheory.core.protocols import Evaluator
from gametheory.errors import GameError, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.estimator import estimate
from gametheory.planetwars.candidates.moves import Move, Moves
from gametheory.planetwars.evaluation.plans import WAIT, Plans
from gametheory.planetwars.playouts.evaluator import Network, Playouts, expected_result
from gametheory.planetwars.playouts.model import Model, shipped_model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.observation import MATERIAL_WEIGHT
from gametheory.planetwars.playouts.proposals import Proposer, SortedOrders, distinct, orders_for_now
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position

Rounds = Sequence[tuple[int, int]]

_SETTINGS_OF = {
    "moves": ("candidates", "generated", "prior"),
    "evaluate": ("turns", "rounds", "variety", "replies", "fitted", "static", "prior", "settled"),
    "solve": ("pessimism",),
}
_ONE_LOOK = ((1, 2),)  # the rounds in a settled position
_SCREENING, _BLUNDER = 3, 0.15  # playouts for each column against the policy's row, and the loss that drops it
_STATIC_SCALE = 150  # ships


@dataclass(frozen=True)
class PlayoutSettings:
    """How `best` chooses. Values run from about -1, a sure loss, to 1."""

    candidates: int = 16
    """How many rows to fill up to. There are half as many columns."""
    generated: int = 6
    """How many rows come from the post-mortem's generator, and a third as many columns."""
    turns: int = 9
    """The length of a playout."""
    rounds: Rounds = (8, 6), (24, 4)
    """In each round, the most playouts that each row gets, and how many rows go on."""
    variety: float = 1.5
    """The temperature of both sides' policy in a playout. With none, a move can rely on one exact sequel."""
    replies: int = 1
    """How many ways the opponent tries to play the two turns after a cell's moves. It takes its best."""
    pessimism: float = 0.0
    """The weight of a row's worst column in the final choice. The rest goes to its mean."""
    fitted: bool = True
    """Judge playouts by the value network, and not by ships and growth alone."""
    static: float = 0.3
    """The most that a row loses for scoring badly by the post-mortem's evaluation, whose errors are different."""
    prior: float = 0.06
    """The head start of the policy's own move, so that a lucky playout is not enough to overrule it."""
    settled: float = 0.985
    """Once either side's chance of winning is above this, it only weighs the policy's move against the generator's."""

    def __post_init__(self) -> None:
        for name, least, most in ("candidates", 2, 256), ("generated", 0, 256):
            whole_number(name, getattr(self, name), least, most)
        Playouts(self.turns, self.variety, self.replies)  # which checks them
        try:
            rounds = [(playouts, survivors) for playouts, survivors in self.rounds]
        except (TypeError, ValueError):
            rounds = []
        if not rounds:
            raise GameError(f"rounds must be pairs of (playouts for each row, rows that go on), not {self.rounds!r}")
        for playouts, survivors in rounds:
            whole_number("the playouts in rounds", playouts, 1, 10_000)
            whole_number("the rows that go on in rounds", survivors, 1)
        for name in "pessimism", "static", "prior", "settled":
            if not (isinstance(value := getattr(self, name), int | float) and 0 <= value <= 1):
                raise GameError(f"{name} must be from 0 to 1, not {value!r}")
        if self.fitted not in (True, False):
            raise GameError(f"fitted must be True or False, not {self.fitted!r}")
        object.__setattr__(self, "rounds", tuple(rounds))

    def refuse_unused(self, parts: "OwnParts") -> None:
        """Refuse a change to a setting of a part that the caller has replaced with its own."""
        for part, names in _SETTINGS_OF.items():
            for name in names:
                if getattr(parts, part) is not None and getattr(self, name) != getattr(PlayoutSettings, name):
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
        (13, (4, 3))
    """

    position: Position
    rows: Moves
    cols: Moves
    _payoffs: Floats
    _kept: Ints
    means: Floats
    playouts: Ints
    strategy: Floats
    _chosen: int

    @cached_property
    def matrix(self) -> MatrixGame:
        return MatrixGame(self._payoffs, [self.rows[k] for k in self._kept], self.cols[: self._payoffs.shape[1]])

    @property
    def move(self) -> Move:
        return self.rows[self._chosen]

    @property
    def orders(self) -> SortedOrders:
        """Those of `move` that are for this turn."""
        return orders_for_now(self.rows.plans.orders_of(self._chosen))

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
    """What a caller puts in place of `best`'s own candidates for both sides, its playouts, or its choice of row.

    Training tries its own `model` and `opponents`, as for `Playouts`.
    """

    moves: tuple[Plans, Plans] | None = None
    evaluate: Evaluator | None = None
    solve: Callable[[Floats], Floats] | None = None
    model: Model | None = None
    opponents: Weights | None = None


def choose(state: Position, settings: PlayoutSettings, draw: random.Random, parts: OwnParts) -> Decision:
    """Decide for player 1 in a position that `fits`."""
    settings.refuse_unused(parts)
    proposer = Proposer(state, parts.model or shipped_model(), draw)
    is_settled = not parts.evaluate and (1 + abs(Network(parts.model).values([state])[0])) / 2 > settings.settled
    if parts.moves:
        rows, cols = (proposer.moves(player, distinct(plans)) for player, plans in enumerate(parts.moves, 1))
    elif is_settled:
        rows, cols = proposer.likely(1, 1, min(1, settings.generated)), proposer.likely(2, 1, 0)
    else:
        rows = proposer.varied(1, settings.candidates, settings.generated)
        cols = proposer.likely(2, settings.candidates // 2, math.ceil(settings.generated / 3))

    if parts.evaluate:
        payoffs = evaluated_matrix(parts.evaluate, state, rows, cols).astype(float)
        scores = RowScores(payoffs, np.arange(len(rows)), payoffs.mean(axis=1), np.zeros(len(rows), np.int64))
    else:
        # A user's first row is not the policy's. In a settled position rows differ by less than any head start.
        prior = 0 if parts.moves or is_settled else settings.prior
        cells = _Cells(rows, cols, replace(settings, prior=prior), parts, draw)
        likely = np.arange(len(cols)) if parts.moves else cells.without_blunders()
        cols = proposer.moves(2, cols.plans.pick(likely))
        scores = cells.narrowed(likely, _ONE_LOOK if is_settled else settings.rounds)

    if parts.solve:
        strategy = parts.solve(scores.payoffs)
    else:
        merits = (1 - settings.pessimism) * scores.means[scores.kept] + settings.pessimism * scores.payoffs.min(axis=1)
        strategy = np.eye(len(merits))[merits.argmax()]
    [chosen] = draw.choices(scores.kept.tolist(), strategy.tolist())
    return Decision(state, rows, cols, *scores, strategy, chosen)


class _Cells:
    """The playouts of one matrix. Only this turn's orders count, since `best` plans afresh on the next."""

    def __init__(
        self, rows: Moves, cols: Moves, settings: PlayoutSettings, parts: OwnParts, draw: random.Random
    ) -> None:
        evaluator = Playouts(settings.turns, settings.variety, settings.replies, parts.model, parts.opponents)
        now = (Moves(moves.forecast, moves.player, moves.plans.this_turn()) for moves in (rows, cols))
        self._simulator, self._shape = evaluator.simulator(rows.forecast.state, *now), (len(rows), len(cols))
        static = rows.forecast.payoffs(rows.plans, WAIT, ranker=1)[:, 0]
        self._bonus = settings.static * np.tanh((static - static.max()) / _STATIC_SCALE)
        self._bonus[0] += settings.prior
        self._is_fitted, self._draw = settings.fitted, draw

    def without_blunders(self) -> Ints:
        """The policy's own column, then those that are not clearly worse for the opponent, its best first.

        Otherwise the row with the best mean would be a bet on a blunder.
        """
        cols = np.arange(self._shape[1])
        if len(cols) == 1:
            return cols
        [means], _ = self._sampled(cols[:1], cols, _SCREENING, luck_by_column=False)
        return np.array([0, *(k for k in means.argsort(kind="stable") if k and means[k] < means[0] + _BLUNDER)])

    def narrowed(self, cols: Ints, rounds: Rounds) -> RowScores:
        """Successive halving. In each round the rows that are left meet the leading columns equally often."""
        kept = np.arange(self._shape[0])
        sums, counts = np.zeros((len(kept), len(cols))), np.zeros((len(kept), len(cols)), np.int64)
        for playouts, survivors in rounds:
            passes = math.ceil(playouts / len(cols))
            met = min(playouts // passes, len(cols))
            cells, samples = self._sampled(kept, cols[:met], passes, luck_by_column=True)
            sums[kept, :met] += cells * samples
            counts[kept, :met] += samples
            means = sums.sum(axis=1) / counts.sum(axis=1)
            kept = kept[(-means[kept]).argsort(kind="stable")[:survivors]]
            if len(kept) == 1:
                break
        known = counts.any(axis=0)
        return RowScores(sums[kept][:, known] / counts[kept][:, known], kept, means, counts.sum(axis=1))

    def _sampled(self, rows: Ints, cols: Ints, passes: int, luck_by_column: bool) -> tuple[Floats, Ints]:
        """These cells' means and counts. Rows share their luck, so that it cancels between them."""

        def simulate(i: Ints, j: Ints, rng: np.random.Generator) -> Floats:
            seeds = self._simulator.seeds(rows[i], cols[j], rng) + luck_by_column * j
            cells = self._simulator.play(rows[i], cols[j], seeds)
            odds = np.where(self._is_fitted | np.isinf(cells.odds), cells.odds, cells.material)
            return expected_result(odds) + MATERIAL_WEIGHT * cells.material + self._bonus[rows[i]]

        shape, seed = (len(rows), len(cols)), self._draw.getrandbits(31)
        with one_thread():
            found = estimate(simulate, shape, passes * math.prod(shape), seed=seed, adaptive=False)
        return found.matrix.payoffs, found.counts
