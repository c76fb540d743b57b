"""Evaluators whose cells are player 1's expected result, by `playouts` or by the value `network` alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory._runtime.threads import in_slices
from gametheory.core.checks import is_number
from gametheory.core.evaluators import EXPECTED_RESULT
from gametheory.core.protocols import is_script
from gametheory.errors import GameError, whole_number
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints
from gametheory.planetwars.candidates.moves import MoveLike, checked_plans
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.playouts.model import Model, shipped_model
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.playout import (
    TO_THE_END,
    Cells,
    Policy,
    Sequel,
    blank_workspace,
    play_cells,
    play_out,
)
from gametheory.planetwars.playouts.timeline import Start, check_fit, fits, start_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.playouts.simulator import shared_seeds

TRUST = 0.95  # scales the value network's odds to the results of real games; from `python -m training.calibration fit`

_ODDS = {1: np.inf, 0: 0, 2: -np.inf}  # player 1's, by the winner
_LENGTH = 12
_GLANCE = 3  # the turn on which player 2 judges its replies
_TEMPERATURE = 1.0  # as in the games that the value network learnt from
_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL = 1200, 8
_SLICE = 64  # playouts, so that even one pass over a 12 x 12 matrix uses several cores


def playouts(
    samples: int | None = None,
    seed: int | None = 0,
    *,
    turns: int = _LENGTH,
    variety: float = _TEMPERATURE,
    replies: int = 1,
    seconds: float | None = None,
    tolerance: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SampledEvaluator:
    """An evaluator whose cells are player 1's expected result, from -1 (a loss) to 1 (a win).

    So (1 + V) / 2 is its chance of winning, with a draw as half a win. Both moves are carried out, future orders
    included, and a fast policy plays on for both sides. Unless the game ends, a fitted evaluation judges the result.
    The interval on V covers the error of sampling, and not the error of that policy and evaluation.

    It takes up to 32 planets, trips of up to 31 turns, growth of up to 20 and about 30,000 ships, which covers the
    finals' maps. Past that it raises `LimitError`.

    Args:
        samples: How many playouts to spend on a matrix, in all. By default 8 a cell, and at least 1,200.
        seed: The same seed gives the same result, on any number of cores.
        turns: The length of a playout. With 30 turns or fewer left, it goes to the end of the game.
        variety: The policy's temperature, from 0 to 10. At 0 it always makes its likeliest choice.
        replies: Above 1, player 2 tries that many ways to play the next two turns, and takes its best. That makes the
            cells pessimistic for player 1.
        seconds, tolerance, workers, scheduler: As for `gt.estimate`.

    Returns:
        What to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> from gametheory.games import planetwars as pw
        >>> ahead = pw.parse("P 0 0 1 90 5\\nP 12 0 2 40 3\\nP 3 0 0 10 4")
        >>> low, high = gt.compare(ahead, evaluate=pw.playouts()).interval
        >>> 0.5 < low <= high <= 1
        True
    """
    return Playouts(
        turns,
        variety,
        replies,
        samples=samples,
        seed=seed,
        seconds=seconds,
        tolerance=tolerance,
        workers=workers,
        scheduler=scheduler,
    )


@dataclass(frozen=True)
class Playouts(SampledEvaluator):
    """Training tries a `model` of its own, and `opponents` to play for player 2 in place of that model's policy."""

    turns: int = _LENGTH
    variety: float = _TEMPERATURE
    replies: int = 1
    model: Model | None = None
    opponents: Weights | None = None

    __name__ = "pw.playouts"
    measure = EXPECTED_RESULT

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("turns", self.turns, 1, 200)
        whole_number("replies", self.replies, 1, 100)
        if not (is_number(self.variety) and 0 <= self.variety <= 10):
            raise GameError(f"variety must be from 0 to 10, not {self.variety!r}")

    def hints(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Hints:
        return Hints(bound=1.0, shares_luck=True)

    def simulator(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> "Simulator":
        left = _checked(position, self.__name__).last_turn - position.turn
        length = 0 if position.is_over else left if left <= TO_THE_END else int(self.turns)
        return Simulator(
            self, _start(position, length, self.__name__), _plans(position, rows, cols, self.__name__), length
        )

    def estimate(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Estimate:
        samples = self.samples
        if not self.has_stop:
            samples = max(_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL * len(rows) * len(cols))
        return SampledEvaluator.estimate(replace(self, samples=samples), position, rows, cols)


class Simulator:
    """One matrix's playouts, as the function `simulate(i, j, rng)` that `gt.estimate` takes."""

    def __init__(self, evaluator: Playouts, start: Start, plans: tuple[Plans, Plans], length: int) -> None:
        self._evaluator, self._start, self._plans, self._length = evaluator, start, plans, length

    def __call__(self, i: Ints, j: Ints, rng: np.random.Generator) -> Floats:
        return expected_result(self.play(i, j, self.seeds(i, j, rng)).odds)

    def seeds(self, i: Ints, j: Ints, rng: np.random.Generator) -> Ints:
        if self._length <= 1:  # no policy gets to move, and an unused `rng` shows that the cells are exact
            return np.zeros(len(i), np.int64)
        rows, cols = self._plans
        return shared_seeds(i, j, (rows.size, cols.size), rng, 2**31)

    def play(self, i: Ints, j: Ints, seeds: Ints) -> Cells:
        evaluator, model = self._evaluator, self._evaluator.model or shipped_model()
        cells = Cells(np.column_stack([i, j]).astype(np.int64), seeds, *np.empty((2, len(i))))
        policy, replies = Policy(model.policy, float(evaluator.variety)), int(evaluator.replies)
        opponents = model.policy[np.newaxis] if evaluator.opponents is None else evaluator.opponents

        def play(part: slice) -> None:
            work = blank_workspace(model.value, self._length)
            glance = blank_workspace(model.value, min(_GLANCE, self._length)) if replies > 1 else work
            sequel = Sequel(policy, opponents, replies, glance)
            play_cells(self._start, work, self._plans, sequel, Cells._make(column[part] for column in cells))

        in_slices(play, len(i), _SLICE)
        return cells


def expected_result(odds: Floats) -> Floats:
    return np.tanh(TRUST * odds)


def network() -> "Network":
    """An evaluator that plays one turn, and asks the value network for player 1's expected result, from -1 to 1.

    Only the orders for this turn count. A game that ends counts as its result. The limits are those of `playouts`.

    Returns:
        What to pass as `evaluate=`. Its method `values(positions)` gives the expected result of each position, so
        `gt.batched(pw.network().values)` serves the searches that take only a batched evaluator.

    Example:
        >>> import gametheory as gt
        >>> from gametheory.games import planetwars as pw
        >>> ahead = pw.parse("P 0 0 1 90 5\\nP 12 0 2 40 3\\nP 3 0 0 10 4")
        >>> gt.compare(ahead, evaluate=pw.network()).value > 0.5
        True
        >>> pw.network().values([ahead, ahead.swapped()]).round().tolist()
        [1.0, -1.0]
    """
    return Network()


@dataclass(frozen=True)
class Network:
    model: Model | None = None

    __name__ = "pw.network"
    measure = EXPECTED_RESULT

    def __call__(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Floats:
        start, plans = _start(position, 1, self.__name__), _plans(position, rows, cols, self.__name__)
        simulator = Simulator(Playouts(model=self.model), start, plans, 0 if position.is_over else 1)
        i, j = np.indices((len(rows), len(cols))).reshape(2, -1)
        return expected_result(simulator.play(i, j, np.zeros_like(i)).odds).reshape(len(rows), len(cols))

    def values(self, positions: Iterable[Position]) -> Floats:
        """Player 1's expected result in each position, which is its result if the game is over."""
        model, odds = self.model or shipped_model(), []
        work, policy = blank_workspace(model.value), Policy(model.policy)
        for position in positions:
            if (winner := _checked(position, self.__name__).winner) is not None:
                odds.append(_ODDS[winner])
            else:
                play_out(_start(position, 0, self.__name__), work, policy, policy)
                odds.append(work.odds[0])
        return expected_result(np.array(odds, float))


def judge(chance: float = 0.99) -> "Judge":
    """A judge that ends a game once the value network gives one player this chance of winning.

    It lets the game go on in a position that is past the limits of `playouts`.

    Args:
        chance: Above 0.5 and below 1.

    Returns:
        What to pass as `judge=` to a game, a match or a study.

    Example:
        >>> import gametheory as gt
        >>> from gametheory.games import planetwars as pw
        >>> replay = gt.play_game("greedy", "turtle", pw.random_map(0), judge=pw.judge())
        >>> replay.winner, replay.stopped
        (1, 'by the judge')
    """
    if not (is_number(chance) and 0.5 < chance < 1):
        raise GameError(f"chance must be above 0.5 and below 1, as in judge=pw.judge(0.99), not {chance!r:.100}")
    return Judge(float(chance))


@dataclass(frozen=True)
class Judge:
    chance: float

    __name__ = "pw.judge"

    def __call__(self, position: Position) -> int | None:
        if not fits(_checked(position, self.__name__), 0):
            return None
        [value] = Network().values([position])
        if (1 + abs(value)) / 2 < self.chance:
            return None
        return 1 if value > 0 else 2


def _checked(state: Position, name: str) -> Position:
    if not isinstance(state, Position):
        raise GameError(f"{name} is for Planet Wars, not {type(state).__name__}; see gt.playouts and gt.learn")
    return state


def _start(state: Position, turns: int, name: str) -> Start:
    check_fit(
        _checked(state, name), turns, f"{name} cannot score this position", "The default evaluation takes any map"
    )
    return start_of(state)


def _plans(state: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike], name: str) -> tuple[Plans, Plans]:
    if any(map(is_script, [*rows, *cols])):
        raise GameError(f"{name} takes moves that are lists of orders; for scripts, use gt.playouts")
    return checked_plans(state, 1, rows), checked_plans(state, 2, cols)
