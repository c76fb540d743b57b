"""`mcts`: Monte Carlo tree search for either kind of game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gametheory import display
from gametheory.core.protocols import as_position, chances_of, is_over
from gametheory.core.turns import as_simultaneous
from gametheory.errors import GameError, whole_number
from gametheory.matrix.simplex import Floats
from gametheory.search.running import DEFAULT_MEMORY, MAX_DEPTH, Budget, OutOfBudgetError, Runner
from gametheory.search.sampling import Tuning, sample
from gametheory.search.strategies import moves_on_offer, strategy_lines

_EXPLORATION = {"uct": 0.7, "regret": 0.1}
_NODE_BYTES = 1500


@dataclass(frozen=True, eq=False, repr=False)
class MonteCarloResult:
    """Player 1's mean `value` over the simulations, and strategies `row` over `rows` and `col` over `cols`."""

    position: Any
    value: float
    row: Floats
    col: Floats
    rows: Sequence[Any]
    cols: Sequence[Any]
    simulations: int
    seconds: float

    _repr_html_ = display.notebook_view

    @property
    def move(self) -> Any:
        """The likeliest move of the player to move, or of player 1 if both move."""
        moves, weights = (self.cols, self.col) if self.rows[0] is None else (self.rows, self.row)
        return moves[int(weights.argmax())]

    def __repr__(self) -> str:
        heading = f"value about {display.rounded(self.value)}, from {self.simulations:,} simulations"
        return "\n".join([heading, *strategy_lines(self)])


def mcts(
    state: Any,
    simulations: int | None = None,
    *,
    seconds: float | None = None,
    rule: str = "uct",
    exploration: float | None = None,
    playout: int | None = None,
    depth: int | None = None,
    seed: int = 0,
    candidates: int | None = None,
    settings: Any = None,
    memory: float = DEFAULT_MEMORY,
) -> MonteCarloResult:
    """Estimate the value and good strategies from simulated games: 10,000, unless a limit is given.

    `rule` is "uct" or "regret". Where moves are simultaneous, only regret matching closes in on an
    equilibrium. `exploration` is UCT's constant for payoffs with a range of 1 (0.7), or regret matching's
    first share of random moves (0.1). A simulation makes `playout` random moves past the tree and at most
    `depth` in all, and then takes the score; by default it plays to the end.
    """
    position = as_position(state, candidates, settings)
    if rule not in _EXPLORATION:
        raise GameError(f'rule must be "uct" or "regret", not {rule!r}')
    exploration = _EXPLORATION[rule] if exploration is None else exploration
    if not 0 <= exploration <= (1 if rule == "regret" else 1e9):
        raise GameError(f"exploration must not be negative, or above 1 for regret matching, and it is {exploration}")
    if chances_of(position) or is_over(position):
        raise GameError("no player has a move to choose here: the game is over, or chance is next")
    if simulations is not None or seconds is None:
        simulations = whole_number("simulations", 10_000 if simulations is None else simulations, 1)
    playout = MAX_DEPTH if playout is None else whole_number("playout", playout, 0, MAX_DEPTH)
    depth = MAX_DEPTH if depth is None else whole_number("depth", depth, 1, MAX_DEPTH)
    runner, (rows, cols) = Runner(position, memory=memory / 2), moves_on_offer(position)
    tuning = Tuning(rule == "regret", float(exploration), playout, depth, 2 + int(memory * 2**20 / _NODE_BYTES))
    weights, random = np.zeros(len(rows) + len(cols)), np.random.default_rng(whole_number("seed", seed, 0))
    with Budget(nodes=simulations, seconds=seconds) as budget:
        try:
            runner.run(sample, as_simultaneous(position), (tuning, random, weights), budget)
        except OutOfBudgetError as stop:
            _, count, value = stop.last_report
    row, col = ((side + 1e-300) / (side + 1e-300).sum() for side in np.split(weights, [len(rows)]))
    return MonteCarloResult(position, value, row, col, rows, cols, count, budget.elapsed)
