"""`compare`: a position's payoff matrix, its value V, and alpha-beta's two values beside it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gametheory.core.candidates import Candidates, own_position
from gametheory.core.checks import checked_chances
from gametheory.core.guard import exactly, guarded
from gametheory.core.levels import Backup
from gametheory.core.positions import candidates_for, refuse_unused, require_simultaneous, simultaneous_form
from gametheory.core.protocols import (
    Evaluator,
    MoveGenerator,
    SimultaneousPosition,
    UsersPosition,
    has_method,
    labels_of,
)
from gametheory.core.turns import InTurns
from gametheory.core.walk import Walk
from gametheory.errors import GameError, checked_discount, whole_number
from gametheory.extensive.game import ExtensiveGame
from gametheory.markov.game import MarkovGame
from gametheory.markov.solver import solve_game, solve_markov, vouched_for
from gametheory.matrix.conversion import as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import as_floats
from gametheory.matrix.sampled.confidence import Interval
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.solution import Solution
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats, index_of
from gametheory.search.alphabeta.search import search_turns
from gametheory.search.budget import TO_THE_END, Budget, plies_in
from gametheory.search.comparison_result import Choice, Comparison
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.levels import Dice, LevelSearch, goes_by_levels, in_haste
from gametheory.search.nash.search import NashSearch
from gametheory.search.reach import Reach, rounding_of
from gametheory.search.runner import EndlessError
from gametheory.search.strategies import moves_on_offer, pure_strategy

_IN_TURNS = "the players take turns in this game, so alpha-beta finds V itself: use gt.alphabeta"


class GameOverError(GameError):
    """There is nothing to compare."""


def compare(
    state: UsersPosition,
    candidates: int | None = None,
    depth: int | None = 1,
    *,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    method: str = "auto",
    settings: object = None,
    discount: float = 1.0,
    samples: int | None = None,
    seed: int | None = None,
) -> Comparison:
    """Score both players' moves into a payoff matrix, solve it, and set V beside alpha-beta's values.

    Args:
        state: A position in which both players move at once, or a matrix as `solve` takes it. If chance acts next,
            the values are averages over its outcomes.
        candidates: The most moves a side: by default 12 for Planet Wars, and all of them for other games. A game's own
            list is cut short only on the first turn.
        depth: How many turns to search before positions are scored, or None for the whole game.
        moves: `moves(position, player)` gives that player's candidates, and none if the game is over. With it
            the game need not list its own. `gt.grown_moves` finds them by double oracle.
        evaluate: `evaluate(position, rows, cols)` gives player 1's payoff for every pair of moves, as one array
            of shape (len(rows), len(cols)). By default a cell is the reward and the next position's `score()`.
            `gt.each_position`, `gt.batched`, `gt.playouts` and `gt.sampled` make evaluators.
        method: The solver, as for `solve`.
        settings: For the game's own moves and evaluation, such as `pw.Settings(horizon=20)`.
        discount: As for `gt.solve_markov`. Below 1, the whole game is solved, so it takes no depth.
        samples: For a game that throws its own dice, how often to throw them for each cell on each turn. By default
            from 4 to 256: as many as a few hundred thousand moves in all will pay for.
        seed: For those throws. By default 0.

    Returns:
        A `Comparison`, in which `maximin` <= `value` <= `minimax`. All are player 1's.

    Example:
        >>> import gametheory as gt
        >>> print(gt.compare(gt.games.goofspiel(4), depth=None).headline())
        -2 (alpha-beta moving first) <= V = 0 <= 2 (moving second)
    """
    turns = Budget(None if depth is None else whole_number("depth", depth, 1)).depth
    discount = checked_discount(discount, None if depth == 1 else depth)
    position: UsersPosition = state.position() if isinstance(state, MarkovGame) else simultaneous_form(state)
    if moves is None and evaluate is None and _is_matrix(position):
        if (candidates, settings, samples, seed) != (None,) * 4 or depth not in (1, None) or discount < 1:
            raise GameError(
                "a matrix is one whole turn, so it takes no candidates, settings, depth or discount, and no samples"
            )
        return _compare_matrix(as_game(position), method)
    if not isinstance(position, type) and checked_chances(position):

        def each(outcome: UsersPosition) -> Comparison:
            return compare(
                outcome,
                candidates,
                depth,
                moves=moves,
                evaluate=evaluate,
                method=method,
                settings=settings,
                discount=discount,
                samples=samples,
                seed=seed,
            )

        chosen = candidates_for(position, None, settings, moves, evaluate)
        return _averaged(position, chosen, depth if discount == 1 else None, each)
    chosen, dice = candidates_for(position, candidates, settings, moves, evaluate), Dice(samples, seed)
    refuse_unused(position, settings, moves, evaluate, has_limit=depth is not None)
    game = _playable(position, chosen.remembered() if turns > 1 and (moves or evaluate) else chosen)
    position = own_position(game)  # a bot may pass a game that is already over its candidates
    by_levels = depth is not None and discount == 1 and goes_by_levels(game, turns)
    dice.check(game, by_levels)
    if discount < 1:
        return _compare_with_loops(position, game, discount, method)

    def search() -> tuple[_Cells, _Bracket]:
        if by_levels:
            return _by_levels(game, turns, dice)
        cells = _evaluated(position, game, turns)
        return cells, _alphabeta_in_matrix(cells.matrix) if turns == 1 else _alphabeta_in_game(game, turns)

    try:
        cells, bracket = (guarded if by_levels else exactly)(search, game, turns)
    except EndlessError:
        if depth is not None:
            raise
        return _compare_with_loops(position, game, discount, method)
    return _side_by_side(position, depth, cells, solve(cells.matrix, method), bracket)


def _playable(position: UsersPosition, candidates: Candidates) -> SimultaneousPosition:
    """The game of `candidates` from `position`, if it has a matrix there."""
    game = require_simultaneous(candidates.over(position), _IN_TURNS)
    if not len(moves_on_offer(game)[0]):
        cause = ", or moves= gave none" if candidates.moves else ""
        raise GameOverError(f"the game is over{cause}, so there are no moves to compare")
    return game


def _averaged(
    position: UsersPosition, candidates: Candidates, depth: int | None, each: Callable[[UsersPosition], Comparison]
) -> Comparison:
    """Where chance acts nobody has a choice, so the matrix is one cell."""
    require_simultaneous(candidates.over(position), _IN_TURNS)
    walk = Walk(position, candidates, key=None)
    paid, chances = walk.resolved(position)
    outcomes = [(chance, each(walk.positions[state])) for state, chance in chances.items()]
    figures = np.reshape([[one.maximin, one.value, one.minimax, *one.interval] for _, one in outcomes], (-1, 5))
    maximin, value, minimax, low, high = (paid + np.array([*chances.values()]) @ figures).tolist()
    reaches = [one.reach for _, one in outcomes]
    cells = _Cells(
        MatrixGame([[value]], ["wait"], ["wait"]),
        Reach(
            all(reach.to_the_end for reach in reaches),
            all(reach.all_moves for reach in reaches),
            any(reach.sampled for reach in reaches),
            candidates.measure,
        ),
        rounding=max(
            [rounding_of(float(np.abs(figures[:, :3]).max(initial=0))), *(one.cell_error for _, one in outcomes)]
        ),
        interval=(low, high) if low < high else None,
    )
    first, second = (sum(one.looked_at[order] for _, one in outcomes) for order in (0, 1))
    bracket = _Bracket(maximin, minimax, 0, 0, 0, (first, second))
    return replace(_side_by_side(position, depth, cells, solve(cells.matrix), bracket), outcomes=outcomes)


def _compare_with_loops(
    position: UsersPosition, game: SimultaneousPosition, discount: float, method: str
) -> Comparison:
    """Alpha-beta would never finish, so its two games in turns are solved as Markov games too."""
    if Candidates.of(game).evaluate:
        raise GameError("this game's positions are scored at a depth limit, so give a depth and no discount")
    whole = solve_markov(game, discount)
    first, second = (vouched_for(solve_game(whole.game.in_turns(leader, discount), 1.0)) for leader in (1, 2))
    leading_col = int(second.col[0].argmax())
    bracket = _Bracket(
        maximin=min(first.value, whole.value),
        minimax=max(second.value, whole.value),
        leading_row=int(first.row[0].argmax()),
        leading_col=leading_col,
        answering_row=int(second.row[len(whole.game) + leading_col].argmax()),
        looked_at=(len(first.game), len(second.game)),
    )
    cells = _Cells(whole.matrix(), Reach.of(game, to_the_end=True))
    # A strategy that is optimal in this one matrix may go round a loop for ever.
    solution = replace(solve(cells.matrix, method), row=whole.strategy(game, 1), col=whole.strategy(game, 2))
    return replace(_side_by_side(position, None, cells, solution, bracket), markov=whole)


def _is_matrix(given: object) -> bool:
    if given is None or isinstance(given, str | type):
        return False
    return isinstance(given, ExtensiveGame) or not any(
        has_method(given, name) for name in ("moves", "step", "play", "score")
    )


def _compare_matrix(matrix: MatrixGame, method: str) -> Comparison:
    return _side_by_side(
        None, 1, _Cells(matrix, Reach(True, True)), solve(matrix, method), _alphabeta_in_matrix(matrix)
    )


class _Cells(NamedTuple):
    matrix: MatrixGame
    reach: Reach
    estimate: Estimate | None = None
    rounding: float = 0.0
    interval: Interval | None = None
    samples: int | None = None


def _evaluated(position: UsersPosition, game: SimultaneousPosition, turns: int) -> _Cells:
    """The matrix: sampled, scored by the evaluator in one call, or found by searching on from each cell."""
    candidates, (rows, cols) = Candidates.of(game), moves_on_offer(game)
    if isinstance(candidates.evaluate, SampledEvaluator):
        if turns != 1:
            raise GameError("sampled payoffs give an interval on V only at depth=1; simulate more turns in each sample")
        estimate = candidates.evaluate.estimate(position, rows, cols)
        return _Cells(estimate.matrix, Reach.of(game, to_the_end=False), estimate, interval=estimate.interval)
    if candidates.evaluate and turns == 1:
        payoffs, reach, rounding = candidates.payoffs(position, rows, cols), Reach.of(game, to_the_end=False), 0.0
    else:
        with Budget() as budget:
            found = NashSearch(game).solve(turns, budget, whole=True)
        payoffs, reach, rounding = found.payoffs, found.reach, found.rounding
    return _Cells(MatrixGame(payoffs, labels_of(position, rows), labels_of(position, cols)), reach, None, rounding)


class _Bracket(NamedTuple):
    """What alpha-beta finds in both move orders. Moves are given by their places in the matrix."""

    maximin: float
    minimax: float
    leading_row: int | None
    leading_col: int | None
    answering_row: int | None  # player 1's answer to `leading_col`
    looked_at: tuple[int, int]
    is_pruned: bool = True


def _by_levels(game: SimultaneousPosition, turns: int, dice: Dice) -> tuple[_Cells, _Bracket]:
    with Budget() as budget:
        backups = [Backup(), *(in_haste(1) + in_haste(2) if turns > 1 else ())]
        found = LevelSearch(game, budget, dice).run(turns, backups, with_interval=True)
    matrix = MatrixGame(found.cells[0], *(labels_of(own_position(game), side) for side in found.moves))
    cells = _Cells(matrix, found.reach, None, found.rounding * (turns > 1), found.interval, found.samples)
    if turns == 1:
        return cells, _alphabeta_in_matrix(matrix)
    (maximin, row), (minimax, col) = found.leading(1), found.leading(2)
    answer = int(found.cells[found.backups.index(Backup(2))][:, col].argmax())
    return cells, _Bracket(maximin, max(maximin, minimax), row, col, answer, (budget.spent, budget.spent), False)


class _Leader(NamedTuple):
    """What alpha-beta finds for the player who shows its row first, and how many cells it looks at."""

    row: int
    value: float
    cells: int


def _leading(payoffs: Floats) -> _Leader:
    """Two plies of alpha-beta, in the matrix's own order, so that a reader can count the cells by hand."""
    worst = payoffs.min(axis=1)
    alpha = np.maximum.accumulate(worst)
    # Each row after the first is left at its first reply that is no better than the best row before it.
    refutes = payoffs[1:] <= alpha[:-1, None]
    refutes[:, -1] = True
    cells = payoffs.shape[1] + (refutes.argmax(axis=1) + 1).sum()
    return _Leader(int(worst.argmax()), float(alpha[-1]), int(cells))


def _alphabeta_in_matrix(matrix: MatrixGame) -> _Bracket:
    payoffs, offset = as_floats(matrix.payoffs)
    first, second = _leading(payoffs), _leading(-payoffs.T)
    return _Bracket(
        maximin=offset + first.value,
        minimax=offset - second.value,
        leading_row=first.row,
        leading_col=second.row,
        answering_row=int(payoffs[:, second.row].argmax()),
        looked_at=(first.cells, second.cells),
    )


def _alphabeta_in_game(game: SimultaneousPosition, turns: int) -> _Bracket:
    plies = None if turns == TO_THE_END else plies_in(turns)
    first, second = (search_turns(InTurns(game, leader), Budget(plies)) for leader in (1, 2))
    answer = search_turns(InTurns(game, 2).play(second.move), Budget(plies and plies - 1))
    rows, cols = game.moves(1), game.moves(2)
    return _Bracket(
        maximin=first.value,
        minimax=second.first_players_value,
        leading_row=index_of(rows, first.move),
        leading_col=index_of(cols, second.move),
        answering_row=index_of(rows, answer.move),
        looked_at=(first.nodes, second.nodes),
    )


def _side_by_side(
    position: UsersPosition, depth: int | None, cells: _Cells, solution: Solution, bracket: _Bracket
) -> Comparison:
    matrix, (m, n) = solution.game, solution.game.shape
    # V is known to within the solver's tolerance, and alpha-beta's values are exact bounds on it.
    value = min(max(float(solution.value), bracket.maximin), bracket.minimax)
    leading, answering = pure_strategy(m, bracket.leading_row), pure_strategy(m, bracket.answering_row)
    if depth != 1 and bracket.maximin == bracket.minimax:
        # Alpha-beta's moves are optimal too, and they are the fastest win and the slowest loss.
        solution = replace(solution, row=leading, col=pure_strategy(n, bracket.leading_col))
    if cells.interval:
        low, high = cells.interval
        solution = replace(solution, lower=min(low, value), upper=max(high, value))
    choices = (
        Choice.of("alpha-beta moving first", leading, bracket.maximin, value, matrix),
        Choice.of("Nash", solution.row, value, value, matrix),
        Choice.of("alpha-beta moving second", answering, bracket.minimax, value, matrix),
    )
    return Comparison(
        position=position,
        depth=depth,
        reach=cells.reach,
        estimate=cells.estimate,
        solution=solution,
        maximin=bracket.maximin,
        value=value,
        minimax=bracket.minimax,
        choices=choices,
        looked_at=bracket.looked_at,
        rounding=cells.rounding,
        is_pruned=bracket.is_pruned,
        samples=cells.samples,
    )
