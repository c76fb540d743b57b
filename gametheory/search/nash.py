"""`nash_search`: iterative deepening over backward induction, with alpha-beta's bounds as a shortcut."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gametheory import display
from gametheory.core.narrowing import narrowed
from gametheory.core.protocols import as_position, is_simultaneous
from gametheory.core.turns import InTurns
from gametheory.matrix.simplex import Floats
from gametheory.search.induction import (
    ALWAYS,
    ASKING_TO_SOLVE,
    BOUNDED_EXACTLY,
    BOUNDED_VALUE,
    NEVER,
    NEXT_TRY,
    WHERE_IT_PAYS,
    induce,
)
from gametheory.search.negamax import negamax
from gametheory.search.node_matrix import solve_missed
from gametheory.search.running import DEFAULT_MEMORY, MAX_DEPTH, TO_THE_END, Budget, OutOfBudgetError, Runner
from gametheory.search.strategies import moves_on_offer, strategy_lines
from gametheory.search.turn_taking import SearchResult, alphabeta

_CHOICES = {None: WHERE_IT_PAYS, False: NEVER, True: ALWAYS}
_FIRST_TRY = 2000  # nodes: smaller searches are over before bounds could help
_COST_OF_ASKING = 20_000  # nodes between a compiled search's tries, which each pass through Python


@dataclass(frozen=True, eq=False, repr=False)
class NashResult:
    """Player 1's `value`, and both optimal strategies, `row` over the moves `rows` and `col` over `cols`.

    These are empty if the game is over or chance is to move. `payoffs` has NaN in the cells that were not
    needed. `solved` says that the value is the game's true one, and `matrices` counts the games solved.
    """

    position: Any
    value: float
    row: Floats
    col: Floats
    rows: Sequence[Any]
    cols: Sequence[Any]
    payoffs: Floats
    depth: int
    nodes: int
    matrices: int
    seconds: float
    solved: bool

    _repr_html_ = display.notebook_view

    def __repr__(self) -> str:
        depth = f"solved at depth {self.depth}" if self.solved else f"depth {self.depth}"
        lines = [
            f"V = {display.number(round(self.value, 12))}, {depth}, "
            f"{self.nodes:,} nodes, {self.matrices:,} matrix games"
        ]
        return "\n".join(lines + strategy_lines(self))


def nash_search(
    state: Any,
    depth: int | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    candidates: int | None = None,
    settings: Any = None,
    bounds: bool | None = None,
    double_oracle: bool | None = None,
    table: bool = True,
    memory: float = DEFAULT_MEMORY,
) -> NashResult:
    """The value and optimal mixed strategies, `depth` turns deep or to the end of the game.

    Under a limit of `seconds` or `nodes` it deepens until that is spent, and always finishes depth 1.
    With `bounds`, a position is settled if alpha-beta gives the same value in both move orders. With
    `double_oracle`, only the cells that best responses need are searched. By default each is used where
    it pays; neither changes the value. `candidates` and `settings` are for Planet Wars.
    """
    position = simultaneous_form(as_position(state, candidates, settings))
    if not is_simultaneous(position):
        return _pure(position, alphabeta(position, depth, seconds=seconds, nodes=nodes, table=table, memory=memory))
    position = position if candidates is None else narrowed(position, candidates)
    budget = Budget(depth, nodes, seconds)
    search = NashSearch(position, table, memory, bounds, double_oracle)
    result = None
    with budget, contextlib.suppress(OutOfBudgetError):
        for turns in budget.depths():
            result = search.solve(position, turns, budget, must_finish=result is None)
            if result.solved:
                break
    assert result is not None
    shown_depth = budget.depth if result.solved and depth is not None else result.depth
    return replace(result, depth=shown_depth, nodes=budget.spent, seconds=budget.elapsed)


def simultaneous_form(position: Any) -> Any:
    """A game that has both forms, as the duel has, offers the other one as `at_once()`."""
    return position.at_once() if hasattr(position, "at_once") else position


def plies_in(turns: int) -> int:
    return TO_THE_END if turns == TO_THE_END else min(2 * turns, MAX_DEPTH)


class NashSearch:
    """Searches positions of one game, and keeps what it learns from each."""

    def __init__(
        self,
        position: Any,
        table: bool = True,
        memory: float = DEFAULT_MEMORY,
        bounds: bool | None = None,
        double_oracle: bool | None = None,
    ) -> None:
        self._bounds, self._oracle = _CHOICES[bounds], _CHOICES[double_oracle]
        share = 0.0 if self._bounds == NEVER else 0.1
        self._runner = Runner(position, table, memory * (1 - share))
        self._in_turns = Runner(position, table, memory * share) if share else None
        self._bounding = np.zeros(3)

    def solve(
        self, position: Any, depth: int, budget: Budget, *, must_finish: bool = True, whole: bool = False
    ) -> NashResult:
        """One pass to `depth`. With `whole`, every cell of the first matrix is searched."""

        def answer(report: tuple[Any, ...]) -> None:
            status, nodes, _, asked, turns, *node = report[:9]
            if status == ASKING_TO_SOLVE:
                solve_missed(*node)
            else:
                self._try_bounds(asked, turns, nodes, budget)

        budget.stage = "" if depth == TO_THE_END else f" depth {depth}"
        self._bounding[NEXT_TRY] = (math.inf, _FIRST_TRY, 0)[self._bounds]
        arguments = depth, self._oracle, whole, self._bounding
        report = self._runner.run(induce, position, arguments, budget, must_finish=must_finish, answer=answer)
        _, nodes, value, _, _, numbers, _, m, n, matrices, estimates, reached = report
        payoffs, row, col, _ = np.split(numbers[: m * n + m + n].copy(), np.cumsum([m * n, m, n]))
        rows, cols = moves_on_offer(position) if m else ((), ())
        depth = reached if depth == TO_THE_END else depth
        return NashResult(
            position,
            value,
            row,
            col,
            rows,
            cols,
            payoffs.reshape(m, n),
            depth,
            nodes,
            matrices,
            budget.elapsed,
            not estimates,
        )

    def _try_bounds(self, position: Any, turns: int, nodes: int, budget: Budget) -> None:
        """Run alpha-beta in both move orders. Where the two values meet, that is the Nash value too."""
        assert self._in_turns is not None
        allowance = budget.within(None if self._bounds == ALWAYS else max(_FIRST_TRY, nodes // 8))
        arguments = plies_in(turns), self._in_turns.bound, True, True, turns != TO_THE_END, None
        self._bounding[BOUNDED_VALUE] = math.nan
        with contextlib.suppress(OutOfBudgetError):
            lower, upper = (
                self._in_turns.run(negamax, InTurns(position, first), arguments, allowance) for first in (1, 2)
            )
            if lower[2] == upper[2]:
                self._bounding[BOUNDED_VALUE], self._bounding[BOUNDED_EXACTLY] = (lower[2], not (lower[6] or upper[6]))
        budget.spent += allowance.spent
        if self._bounds == WHERE_IT_PAYS:
            # A failure must be worked off before the next try, so little is lost where bounds never meet.
            wasted = allowance.spent if math.isnan(self._bounding[BOUNDED_VALUE]) else 0
            self._bounding[NEXT_TRY] = nodes + 8 * wasted + (_COST_OF_ASKING if self._runner.is_compiled else 0)


def _pure(position: Any, found: SearchResult) -> NashResult:
    """A game played in turns needs no mixing."""
    rows, cols = moves_on_offer(position) if found.move is not None else ([], [])
    row, col = (np.array([float(move is None or move == found.move) for move in side]) for side in (rows, cols))
    payoffs = np.full((len(rows), len(cols)), np.nan)
    return NashResult(
        position,
        found.first_players_value,
        row,
        col,
        rows,
        cols,
        payoffs,
        found.depth,
        found.nodes,
        0,
        found.seconds,
        found.solved,
    )
