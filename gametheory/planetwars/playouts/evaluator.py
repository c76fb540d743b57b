"""`playouts`: an evaluator whose cells are player 1's expected result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory._runtime.threads import in_slices
from gametheory.core.protocols import is_script
from gametheory.errors import GameError
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints
from gametheory.planetwars.candidates.moves import MoveLike, checked_plans
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.playout import Cells, Policy, blank_workspace, play_cells
from gametheory.planetwars.playouts.timeline import check_fit, start_of
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.position import Position
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.playouts.simulator import shared_seeds

TRUST = 0.95  # scales the value network's odds to the results of real games; from `python -m training.calibration fit`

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
        if not isinstance(state, Position):
            raise GameError(f"pw.playouts is for Planet Wars; for {type(state).__name__}, use gt.playouts")
        if any(map(is_script, [*rows, *cols])):
            raise GameError("pw.playouts takes moves that are lists of orders; for scripts, use gt.playouts")
        left = state.last_turn - state.turn
        self._length = max(left, 0) if left <= _TO_THE_END else _LENGTH
        check_fit(state, self._length, "pw.playouts cannot score this position", "The default evaluation takes any map")
        self._start, self._plans = start_of(state), (checked_plans(state, 1, rows), checked_plans(state, 2, cols))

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
