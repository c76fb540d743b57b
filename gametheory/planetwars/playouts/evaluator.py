"""Evaluators whose cells are player 1's expected result, by `playouts` or by the value `network` alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory._runtime.threads import in_slices
from gametheory.core.checks import is_number
from gametheory.core.protocols import is_script
from gametheory.errors import GameError
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints
from gametheory.planetwars.candidates.moves import MoveLike, checked_plans
from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.playout import Cells, Policy, blank_workspace, play_cells, play_out
from gametheory.planetwars.playouts.timeline import Start, check_fit, fits, start_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.playouts.simulator import shared_seeds

TRUST = 0.95  # scales the value network's odds to the results of real games; from `python -m training.calibration fit`
RESULTS = {1: 1, 0: 0, 2: -1}  # player 1's, by the winner

_LENGTH = 12
_TO_THE_END = 30  # with no more turns left than this, a playout finishes the game
_TEMPERATURE = 1.0  # as in the games that the value network learnt from
_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL = 1200, 8
_SLICE = 64


def playouts(
    samples: int | None = None,
    seed: int | None = 0,
    *,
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
    return _Playouts(
        samples=samples, seed=seed, seconds=seconds, tolerance=tolerance, workers=workers, scheduler=scheduler
    )


@dataclass(frozen=True)
class _Playouts(SampledEvaluator):
    __name__ = "pw.playouts"

    def hints(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Hints:
        return Hints(bound=1.0, shares_luck=True)

    def simulator(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> "Simulator":
        return Simulator(position, rows, cols)

    def estimate(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Estimate:
        samples = self.samples
        if not self.has_stop:
            samples = max(_DEFAULT_SAMPLES, _DEFAULT_SAMPLES_A_CELL * len(rows) * len(cols))
        return SampledEvaluator.estimate(replace(self, samples=samples), position, rows, cols)


class Simulator:
    """One matrix's playouts, as the function `simulate(i, j, rng)` that `gt.estimate` takes."""

    def __init__(self, state: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> None:
        left = _checked(state, "pw.playouts").last_turn - state.turn
        self._length = max(left, 0) if left <= _TO_THE_END else _LENGTH
        self._start = _start(state, self._length, "pw.playouts")
        self._plans = _plans(state, rows, cols, "pw.playouts")

    def __call__(self, i: Ints, j: Ints, rng: np.random.Generator) -> Floats:
        return np.tanh(TRUST * self.odds(i, j, rng))

    def odds(self, i: Ints, j: Ints, rng: np.random.Generator) -> Floats:
        """Each playout's half log odds by the value network: infinite for a game that was won or lost, 0 for a draw."""
        model, moves, odds = shipped_model(), np.column_stack([i, j]).astype(np.int64), np.empty(len(i))
        seeds, policy = self._draw_seeds(i, j, rng), Policy(model.policy, _TEMPERATURE)

        def play(part: slice) -> None:
            cells = Cells(moves[part], seeds[part], odds[part])
            play_cells(self._start, blank_workspace(model.value, self._length), self._plans, policy, cells)

        in_slices(play, len(i), _SLICE)
        return odds

    def _draw_seeds(self, i: Ints, j: Ints, rng: np.random.Generator) -> Ints:
        if self._length <= 1:  # no policy gets to move, and an unused `rng` shows that the cells are exact
            return np.zeros(len(i), np.int64)
        rows, cols = self._plans
        return shared_seeds(i, j, (rows.size, cols.size), rng, 2**31)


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
    __name__ = "pw.network"

    def __call__(self, position: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Floats:
        start, plans = _start(position, 1, self.__name__), _plans(position, rows, cols, self.__name__)
        model, moves = shipped_model(), np.indices((len(rows), len(cols))).reshape(2, -1).T.copy()
        cells = Cells(moves, np.zeros(len(moves), np.int64), np.empty(len(moves)))
        play_cells(start, blank_workspace(model.value, 1), plans, Policy(model.policy), cells)
        return np.tanh(TRUST * cells.odds).reshape(len(rows), len(cols))

    def values(self, positions: Iterable[Position]) -> Floats:
        """Player 1's expected result in each position, which is its result if the game is over."""
        model, values = shipped_model(), []
        work, policy = blank_workspace(model.value), Policy(model.policy)
        for position in positions:
            if (winner := _checked(position, self.__name__).winner) is not None:
                values.append(RESULTS[winner])
            else:
                play_out(_start(position, 0, self.__name__), work, policy, policy)
                values.append(np.tanh(TRUST * work.odds[0]))
        return np.array(values, float)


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
