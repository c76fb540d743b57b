"""`nash_search`: iterative deepening over backward induction, with alpha-beta's bounds as a shortcut."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gametheory import display
from gametheory.core.candidates import own_position
from gametheory.core.guard import exactly, guarded
from gametheory.core.levels import Backup
from gametheory.core.positions import as_position, refuse_unused, simultaneous_form
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    SimultaneousPosition,
    UsersPosition,
    is_simultaneous,
    takes_turns,
    throws_dice,
)
from gametheory.core.turns import InTurns
from gametheory.errors import GameError
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.solver import solve, solve_small_array
from gametheory.matrix.types import Floats, Number, index_of
from gametheory.search.alphabeta.negamax import Pass, PassReport, negamax
from gametheory.search.alphabeta.search import Options, SearchResult, checked_search, search_turns
from gametheory.search.budget import TO_THE_END, Budget, plies_in
from gametheory.search.levels import NO_DICE, Dice, LevelSearch, goes_by_levels, in_haste
from gametheory.search.nash.induction import (
    ALWAYS,
    ASKING_TO_SOLVE,
    ESTIMATED,
    LOWER,
    NEVER,
    NEXT_TRY,
    UPPER,
    WHERE_IT_PAYS,
    InductionReport,
    Plan,
    induce,
)
from gametheory.search.nash.node_matrix import node_at, solve_with_care
from gametheory.search.outlook import TooLargeError, refuse_if_hopeless
from gametheory.search.reach import Reach, rounding_of
from gametheory.search.runner import DEFAULT_MEMORY, OutOfBudgetError, Runner, checked_memory
from gametheory.search.strategies import moves_on_offer, pure_strategy, strategy_blocks

_CHOICES = {None: WHERE_IT_PAYS, False: NEVER, True: ALWAYS}
_FIRST_TRY = 2000  # nodes: smaller searches are over before bounds could help
_COST_OF_ASKING = 20_000  # nodes between a compiled search's tries, which each pass through Python


@dataclass(frozen=True, eq=False, repr=False)
class NashResult:
    """What `nash_search` finds.

    Attributes:
        value: Player 1's.
        row, col: The optimal strategies, over the moves `rows` and `cols`. They are empty if the game is over
            or chance is to move.
        payoffs: The first matrix, with NaN in the cells that were not needed.
        solved: Whether `value` is the game's true one. If not, it rests on estimates `depth` turns on, on
            candidate moves, or on samples.
        nodes: The positions looked at: `induction_nodes` by backward induction, and `alphabeta_nodes` for bounds.
        matrices: How many matrix games were solved.
        rounding: How far the arithmetic behind them may have moved the `payoffs`.
    """

    position: UsersPosition
    value: float
    row: Floats
    col: Floats
    rows: Sequence[Move]
    cols: Sequence[Move]
    payoffs: Floats
    depth: int
    nodes: int
    alphabeta_nodes: int
    matrices: int
    seconds: float
    reach: Reach
    rounding: float

    _repr_html_ = display.notebook_view

    @property
    def solved(self) -> bool:
        return self.reach.is_whole_game

    @property
    def induction_nodes(self) -> int:
        return self.nodes - self.alphabeta_nodes

    def blocks(self) -> list[display.Block]:
        """What the result says, for any medium to show."""
        work = f"{self.reach.phrase(self.depth)}, {self.nodes:,} nodes, {self.matrices:,} matrix games"
        return [["V = ", self.shown_value, f" for player 1, {work}"], *self.reach.on_measure(), *strategy_blocks(self)]

    @property
    def shown_value(self) -> Number:
        """V, marked with the error of the matrices that were solved for it."""
        largest = float(np.abs(self.payoffs[np.isfinite(self.payoffs)]).max(initial=abs(self.value)))
        return self.reach.shown(self.value, self.rounding + rounding_of(largest), largest)

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def nash_search(
    state: UsersPosition,
    depth: int | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    candidates: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    samples: int | None = None,
    seed: int | None = None,
    bounds: bool | None = None,
    double_oracle: bool | None = None,
    table: bool = True,
    memory: float = DEFAULT_MEMORY,
) -> NashResult:
    """The value and optimal mixed strategies, by backward induction. With no limit it runs to the end of the game.

    Without `seconds` or `nodes`, a search that has no hope of finishing raises a `LimitError` early on.
    By default `bounds` and `double_oracle` are each used where they pay, and neither changes the value. Set to
    True or False, they give the four exact algorithms of Bošanský, Lisý, Lanctot, Čermák and Winands (2016).

    Args:
        state: A position of any game. One that is played in turns is passed to `alphabeta`.
        depth: How many turns to look ahead. Chance after the last turn is resolved.
        seconds, nodes: It deepens until this is spent, and always finishes depth 1.
        candidates, settings, moves, evaluate, samples, seed: As for `compare`. The evaluator scores the last turn.
        bounds: Run alpha-beta in both move orders. Where the two values meet they settle a position, and with
            True they also rule out cells that cannot matter.
        double_oracle: Search only the cells that best responses need.
        table: Remember positions.
        memory: The most megabytes for the tables, or about the most for the levels of a batched or sampled search.

    Returns:
        A `NashResult`, whose `value` is player 1's. A player who can force the value without mixing takes
        the fastest win or the slowest loss.

    Example:
        >>> import gametheory as gt
        >>> found = gt.nash_search(gt.games.oshi_zumo(coins=12).step(2, 3))
        >>> round(found.value, 3), found.solved
        (-0.397, True)
    """
    position = as_position(simultaneous_form(state), candidates, settings, moves, evaluate)
    for name, switch in ("bounds", bounds), ("double_oracle", double_oracle):
        if switch not in (None, False, True):
            raise GameError(f"{name} must be True, False or None, not {switch!r:.100}")
        if switch is not None and takes_turns(position):
            raise GameError(f"{name}= is for games in which both players move at once")
    budget, dice = Budget(depth, nodes, seconds), Dice(samples, seed)
    has_limit = depth is not None or budget.is_open_ended
    if takes_turns(position):
        # A seed lets it sample.
        dice = dice._replace(seed=seed or 0) if has_limit and throws_dice(position) else dice
        return _without_mixing(checked_search(position, budget, Options(table=table, memory=memory, dice=dice)))
    assert is_simultaneous(position)
    refuse_unused(state, settings, moves, evaluate, has_limit)
    by_levels = has_limit and goes_by_levels(position, budget.depth)
    dice.check(position, by_levels)
    if by_levels and (bounds or double_oracle or not table):
        raise GameError("a batched or sampled search takes whole levels, so leave out bounds, double_oracle and table")

    def search() -> NashResult:
        return _deepen(NashSearch(position, table, memory, bounds, double_oracle, dice), budget.afresh(), memory)

    return (guarded if by_levels else exactly)(search, position, 1 if budget.is_open_ended else budget.depth)


def _deepen(search: "NashSearch", budget: Budget, memory: float) -> NashResult:
    position, result = search.position, None
    with budget:
        with contextlib.suppress(OutOfBudgetError):
            for turns in budget.depths():
                result, deepest = search.solve(turns, budget, must_finish=result is None), turns
                if result.reach.to_the_end:
                    break
        assert result is not None
        shown_depth = budget.depth if result.reach.to_the_end and budget.depth != TO_THE_END else result.depth
        result = replace(result, depth=shown_depth, nodes=budget.spent, alphabeta_nodes=search.alphabeta_nodes)
        saw_an_end = search.saw_an_end
        del search  # its tables are no longer needed
        if saw_an_end and deepest > 1:
            with contextlib.suppress(TooLargeError):
                result = _hasten(position, result, deepest, budget, memory)
    return replace(result, seconds=budget.elapsed)


class NashSearch:
    """Searches one position, and keeps what it learns from each pass."""

    def __init__(
        self,
        position: SimultaneousPosition,
        table: bool = True,
        memory: float = DEFAULT_MEMORY,
        bounds: bool | None = None,
        double_oracle: bool | None = None,
        dice: Dice = NO_DICE,
    ) -> None:
        self.position, self._use_bounds, self._oracle = position, _CHOICES[bounds], _CHOICES[double_oracle]
        self._table, self._memory, self._dice = table, checked_memory(memory), dice
        self._share = 0.0 if self._use_bounds == NEVER else 0.1  # of the memory, for the bounds
        self._bounds = np.zeros(4)
        self.alphabeta_nodes, self.saw_an_end, self._largest_term = 0, False, 0.0

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self.position, self._table, self._memory * (1 - self._share))

    @cached_property
    def _in_turns(self) -> Runner:
        return Runner(InTurns(self.position, 1), self._table, self._memory * self._share)

    def solve(self, depth: int, budget: Budget, *, must_finish: bool = True, whole: bool = False) -> NashResult:
        """One pass to `depth`. With `whole`, every cell of the first matrix is searched."""
        budget.stage = "" if depth == TO_THE_END else f" depth {depth}"
        if goes_by_levels(self.position, depth):
            return self._by_levels(depth, budget, must_finish)

        def answer(asked: InductionReport) -> None:
            if asked.status == ASKING_TO_SOLVE:
                solve_with_care(node_at(asked.numbers, asked.at, asked.m, asked.n))
            else:
                self._find_bounds(asked, budget)

        refuse_if_hopeless(budget, self._runner, self.position, depth)
        # With ALWAYS, the nodes ask for each cell's bounds themselves.
        self._bounds[NEXT_TRY] = _FIRST_TRY if self._use_bounds == WHERE_IT_PAYS else math.inf
        arguments = Plan(depth, self._oracle, self._use_bounds == ALWAYS, whole), self._bounds
        found = self._runner.run(induce, self.position, arguments, budget, must_finish=must_finish, answer=answer)
        self._note(found)
        node = node_at(found.numbers, 0, found.m, found.n)
        rows, cols = moves_on_offer(self.position) if found.m else ((), ())
        return NashResult(
            position=own_position(self.position),
            value=found.value,
            row=node.weights[: found.m].copy(),
            col=node.weights[found.m :].copy(),
            rows=rows,
            cols=cols,
            payoffs=node.payoffs.reshape(found.m, found.n).copy(),
            depth=found.longest_game if depth == TO_THE_END else depth,
            nodes=budget.spent,
            alphabeta_nodes=self.alphabeta_nodes,
            matrices=found.matrices,
            seconds=budget.elapsed,
            reach=Reach.of(self.position, not found.estimates),
            rounding=rounding_of(self._largest_term),
        )

    def _by_levels(self, depth: int, budget: Budget, must_finish: bool) -> NashResult:
        backups = [Backup(), *(in_haste(1) + in_haste(2) if depth > 1 else ())]
        found = LevelSearch(self.position, budget, self._dice, self._memory).run(depth, backups, must_finish)
        payoffs = np.zeros((0, 0))
        strategies: list[Floats] = [np.zeros(0), np.zeros(0)]
        rows, cols = found.moves or ((), ())
        if found.moves:
            payoffs = found.cells[0]
            solution = solve_small_array(payoffs) or solve(payoffs)
            value, strategies = float(solution.value), [solution.row, solution.col]
            for player in (1, 2) if depth > 1 else ():
                secured, move = found.leading(player)
                if value and abs(secured - value) <= found.rounding:
                    strategies[player - 1] = pure_strategy(payoffs.shape[player - 1], move)
        return NashResult(
            position=own_position(self.position),
            value=value if found.moves else found.cells[0].item(),
            row=strategies[0],
            col=strategies[1],
            rows=rows,
            cols=cols,
            payoffs=payoffs,
            depth=depth,
            nodes=budget.spent,
            alphabeta_nodes=0,
            matrices=found.matrices,
            seconds=budget.elapsed,
            reach=found.reach,
            rounding=found.rounding,
        )

    def _note(self, found: InductionReport | PassReport) -> None:
        self.saw_an_end |= found.longest_game > 0
        self._largest_term = max(self._largest_term, found.largest_term)

    def _find_bounds(self, asked: InductionReport, budget: Budget) -> None:
        """Run alpha-beta in both move orders. The Nash value lies between the two results."""
        runner = self._in_turns
        allowance = budget.within(None if self._use_bounds == ALWAYS else max(_FIRST_TRY, asked.nodes // 8))
        killers = asked.depth != TO_THE_END
        plan = Pass(plies_in(asked.depth), runner.bound, -runner.bound, runner.bound, killer_moves=killers)
        self._bounds[LOWER], self._bounds[UPPER], self._bounds[ESTIMATED] = -math.inf, math.inf, False
        with contextlib.suppress(OutOfBudgetError):
            for leader, side in (1, LOWER), (2, UPPER):
                found = runner.run(negamax, InTurns(asked.position, leader), (plan, None), allowance)
                self._bounds[side] = found.value
                self._bounds[ESTIMATED] = self._bounds[ESTIMATED] or found.estimates > 0
                self._note(found)
        budget.spent += allowance.spent
        self.alphabeta_nodes += allowance.spent
        if self._use_bounds == WHERE_IT_PAYS:
            # A failure must be worked off before the next try, so little is lost where bounds never meet.
            wasted = allowance.spent if self._bounds[LOWER] < self._bounds[UPPER] else 0
            self._bounds[NEXT_TRY] = asked.nodes + 8 * wasted + (_COST_OF_ASKING if runner.is_compiled else 0)


def _hasten(
    position: SimultaneousPosition, result: NashResult, turns: int, budget: Budget, memory: float
) -> NashResult:
    """Where a player has several moves that secure V unmixed, take alpha-beta's: the fastest win or slowest loss."""
    if not len(result.rows) or not result.value:
        return result
    slack = allowed_gap(float(np.nanmin(result.payoffs)), float(np.nanmax(result.payoffs))) + 4 * math.ulp(result.value)
    strategies = [result.row, result.col]
    for player, moves, gains in (1, result.rows, result.payoffs), (2, result.cols, -result.payoffs.T):
        owed = result.value if player == 1 else -result.value
        # A cell that was never searched is NaN, and so counts against no move.
        secure = ~(gains < owed - slack).any(axis=1)
        if abs(owed) > slack and secure.sum() > 1 and not budget.is_spent:
            side_search = budget.within()
            side_search.depth = plies_in(turns)
            found = search_turns(InTurns(position, player), side_search, Options(memory=memory))
            if (found.reach.to_the_end or found.depth == plies_in(turns)) and found.value >= owed - slack:
                strategies[player - 1] = pure_strategy(len(moves), index_of(moves, found.move))
    return replace(result, row=strategies[0], col=strategies[1])


def _without_mixing(found: SearchResult) -> NashResult:
    """A game played in turns needs no mixing."""
    rows, cols = moves_on_offer(found.position) if found.move is not None else ([], [])
    # The player who is not to move has one move, which is not the one that was found.
    row, col = (pure_strategy(len(side), index_of(side, found.move) or 0) for side in (rows, cols))
    return NashResult(
        position=own_position(found.position),
        value=found.first_players_value,
        row=row,
        col=col,
        rows=rows,
        cols=cols,
        payoffs=np.full((len(rows), len(cols)), np.nan),
        depth=found.depth,
        nodes=found.nodes,
        alphabeta_nodes=found.nodes,
        matrices=0,
        seconds=found.seconds,
        reach=found.reach,
        rounding=found.rounding,
    )
