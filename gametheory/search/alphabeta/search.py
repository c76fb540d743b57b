"""`alphabeta` and `minimax`: iterative deepening over the negamax search."""

import contextlib
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gametheory import display
from gametheory._runtime.kernel import is_ours
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates
from gametheory.core.guard import exactly, guarded
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Move,
    Position,
    TurnPosition,
    chances_of,
    describe,
    is_simultaneous,
    takes_turns,
    throws_dice,
)
from gametheory.core.turns import InTurns, unwrapped
from gametheory.errors import GameError
from gametheory.search.alphabeta.negamax import Pass, PassReport, negamax
from gametheory.search.alphabeta.ties import TieBreak
from gametheory.search.alphabeta.tree import Node, Recorder
from gametheory.search.budget import TO_THE_END, Budget
from gametheory.search.levels import NO_DICE, Dice, LevelSearch, in_haste
from gametheory.search.outlook import refuse_if_hopeless
from gametheory.search.reach import Reach, rounding_of
from gametheory.search.runner import DEFAULT_MEMORY, OutOfBudgetError, Runner
from gametheory.search.tables import recycle


class Options(NamedTuple):
    pruning: bool = True
    ordering: bool = True
    table: bool = True
    tree: bool = False
    memory: float = DEFAULT_MEMORY
    break_ties: bool = True
    dice: Dice = NO_DICE


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult:
    """What `alphabeta` and `minimax` find.

    Attributes:
        value: For the player to move, or for player 1 if chance moves. `first_players_value` is always player 1's.
        move: A best move, or None if there is none. Among moves of equal value it is the fastest win or
            the slowest loss.
        line: The best moves from here to the depth limit, the end or a chance event.
        solved: Whether `value` is the game's true one. If not, it rests on `score()` at `depth` plies.
        nodes: Every position looked at to find the value, the root included.
        leaves, cutoffs: For the deepest pass alone.
        tree: What was searched and pruned, if that was asked for.
        rounding: How far adding rewards and averaging over chance may have moved `value`.
    """

    position: TurnPosition
    value: float
    depth: int
    nodes: int
    leaves: int
    cutoffs: int
    seconds: float
    reach: Reach
    tree: Node | None
    rounding: float
    _move: Move
    _tie_break: TieBreak | None
    _depth_of_line: int | None

    _repr_html_ = display.notebook_view

    @property
    def solved(self) -> bool:
        return self.reach.is_whole_game

    @property
    def first_players_value(self) -> float:
        return _for_mover(self.position, self.value)

    @cached_property
    def move(self) -> Move:
        if self._tie_break is None:
            return self._move
        with Budget() as budget:
            return self._tie_break.best_move(budget)

    @cached_property
    def line(self) -> list[Move]:
        line: list[Move] = []
        position, depth = self.position, self._depth_of_line
        while depth != 0 and _can_move(position):
            line.append(search_turns(position, Budget(depth)).move if line else self.move)
            if throws_dice(unwrapped(position)):
                break
            position, depth = position.play(line[-1]), depth and depth - 1
        return line

    def blocks(self) -> list[display.Block]:
        """What the search says, for any medium to show. Its tree has player 1's values, so that one is always given."""
        move = "no move" if self.move is None else f"best move {display.one_line(describe(self.position, self.move))}"
        cutoffs = f"{self.cutoffs:,} cut-off{'s' * (self.cutoffs != 1)}"
        work = f"{self.reach.phrase(self.depth)}, {self.nodes:,} nodes, {cutoffs}"
        first = self.reach.shown(self.first_players_value, self.rounding, abs(self.value))
        first = self.tree.shown_value if self.tree else first
        value: list[str | float | Fraction] = ["value ", first, " for player 1"]
        if _mover(self.position) == 2:
            value += [" and ", -first, " for player 2"]
        return [[*value, f", {move}, {work}"], *self.reach.on_measure()]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def alphabeta(
    state: TurnPosition,
    depth: int | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    evaluate: Batched | None = None,
    samples: int | None = None,
    seed: int | None = None,
    ordering: bool = True,
    table: bool = True,
    tree: bool = False,
    memory: float = DEFAULT_MEMORY,
) -> SearchResult:
    """The minimax value and a best move, by alpha-beta. With no limit it runs to the end of the game.

    Without `seconds` or `nodes`, a search that has no hope of finishing raises a `LimitError` early on.

    Args:
        state: A position in which the players take turns. `in_turns` makes one from a simultaneous game.
        depth: How many plies to look ahead; a ply is one player's move. Chance after the last ply is resolved.
        seconds, nodes: It deepens until this is spent, and always finishes depth 1.
        evaluate: `gt.batched(...)` or a learnt value, in place of `score()` at the limit. The search then takes whole
            levels, and prunes nothing.
        samples, seed: As for `compare`. With one of them or `evaluate`, it samples a game that throws its own dice.
        ordering: Try likely moves first. It does not change the value.
        table: Remember positions. Nor does this.
        tree: Record what was searched and pruned. It turns the table off.
        memory: The most megabytes for the table.

    Returns:
        A `SearchResult`, whose `value` is for the player to move.

    Example:
        >>> import gametheory as gt
        >>> found = gt.alphabeta(gt.games.tic_tac_toe("1243"))
        >>> found.value, found.move, found.solved
        (1.0, 7, True)
    """
    options = Options(True, bool(ordering), table and not tree, tree, memory, dice=Dice(samples, seed))
    if evaluate is not None and is_simultaneous(unwrapped(state)):
        raise GameError("both players move at once in this game, so give evaluate= to gt.in_turns or gt.compare")
    return checked_search(as_position(state, evaluate=evaluate), Budget(depth, nodes, seconds), options)


def minimax(
    state: TurnPosition,
    depth: int | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    tree: bool = False,
) -> SearchResult:
    """The same value as `alphabeta`, from every node of the tree.

    Args:
        state, depth, seconds, nodes, tree: As for `alphabeta`.

    Returns:
        A `SearchResult`, whose `value` is for the player to move.

    Example:
        >>> import gametheory as gt
        >>> found = gt.minimax(gt.games.tree([[3, 5], [2, 9]]))
        >>> found.value, found.leaves
        (3.0, 4)
    """
    return checked_search(as_position(state), Budget(depth, nodes, seconds), Options(False, False, False, tree))


def checked_search(position: Position, budget: Budget, options: Options) -> SearchResult:
    if not takes_turns(position):
        raise GameError(
            "both players move at once in this game, so no player is to move. Use gt.nash_search or "
            "gt.compare, or choose who shows their move first with gt.in_turns(state, first=1)"
        )
    has_limit = budget.is_open_ended or budget.depth != TO_THE_END
    if by_levels := _goes_by_levels(position, options):
        if not has_limit:
            raise GameError("a batched or sampled search needs a limit, so give a depth")
        if options.tree or (options.pruning and not (options.ordering and options.table)):
            raise GameError("a batched or sampled search takes whole levels, so leave out tree, ordering and table")
    options.dice.check(unwrapped(position), by_levels)

    def search() -> SearchResult:
        found = search_turns(position, budget.afresh(), options)
        # A built-in game's ties can wait until its move is wanted. A user's rules might have changed by then.
        if not is_ours(type(unwrapped(position))):
            found.move  # noqa: B018
        return found

    turns = (budget.depth + 1) // 2 if isinstance(position, InTurns) else budget.depth
    check = guarded if by_levels else exactly
    return check(search, position, 1 if budget.is_open_ended else turns, may_shuffle=not by_levels)


class _Deepest(NamedTuple):
    """The last pass that finished."""

    report: PassReport
    depth: int
    tree: Node | None
    saw_an_end: bool  # in this pass or an earlier one
    largest_term: float  # likewise


def search_turns(position: TurnPosition, budget: Budget, options: Options = Options()) -> SearchResult:  # noqa: B008
    """`alphabeta` for a position that has been checked."""
    if _goes_by_levels(position, options):
        return _by_levels(position, budget, options)
    runner = Runner(position, options.table, options.memory, plain=options.tree)
    with budget:
        last, depth, tree, saw_an_end, largest_term = _deepen(runner, position, budget, options)
        at_bound = abs(last.value) >= runner.bound
        recycle(runner.table)
        del runner  # its table is no longer needed
        is_exact = at_bound or not last.estimates
        move, tie_break = last.move if last.nodes > 1 and not chances_of(position) else None, None
        # Deepening ply by ply meets the fastest win first. And no tie is between games if none was seen to end.
        has_rival = math.isclose(last.runner_up, _for_mover(position, last.value), rel_tol=1e-12)
        may_tie = not budget.is_open_ended if at_bound else saw_an_end and has_rival
        if options.break_ties and may_tie and move is not None and last.value:
            tie_break = TieBreak(position, move, last.value, budget.depth if is_exact else depth, options.memory)
        if tie_break and budget.is_open_ended:
            move, tie_break = move if budget.is_spent else tie_break.best_move(budget.within()), None
    if depth == TO_THE_END:
        shown_depth = last.longest_game
    else:
        shown_depth = budget.depth if is_exact and budget.depth != TO_THE_END else depth
    return SearchResult(
        position=position,
        value=_for_mover(position, last.value),
        depth=shown_depth,
        nodes=budget.spent,
        leaves=last.leaves,
        cutoffs=last.cutoffs,
        seconds=budget.elapsed,
        reach=Reach.of(position, is_exact),
        tree=tree,
        rounding=rounding_of(largest_term),
        _move=move,
        _tie_break=tie_break,
        _depth_of_line=None if depth == TO_THE_END else depth,
    )


def _goes_by_levels(position: TurnPosition, options: Options) -> bool:
    game = unwrapped(position)
    return isinstance(Candidates.of(game).evaluate, Batched) or (options.dice != NO_DICE and throws_dice(game))


def _by_levels(position: TurnPosition, budget: Budget, options: Options) -> SearchResult:
    """Where both move at once, only whole turns are searched, and at least one."""
    leader, shown, plies_a_turn = _mover(position), [], 1
    if isinstance(position, InTurns):
        leader, shown, plies_a_turn = position.leader, [position.shown] * position.answering, 2
    search, found = LevelSearch(unwrapped(position), budget, options.dice, options.memory), None
    if shown:
        search.moves = [shown if player == leader else side for player, side in enumerate(search.moves, 1)]
    with budget, contextlib.suppress(OutOfBudgetError):
        searched = None
        for plies in budget.depths():
            turns = max((plies + len(shown)) // plies_a_turn, bool(plies or shown))
            if turns != searched:
                budget.stage = f" depth {plies}"
                found, searched = search.run(turns, in_haste(leader), must_finish=found is None), turns
            depth = plies
            if found and found.reach.to_the_end:
                break
    assert found is not None
    value, place = found.leading(leader, _mover(position))
    return SearchResult(
        position=position,
        value=_for_mover(position, value),
        depth=depth,
        nodes=budget.spent,
        leaves=found.estimates,
        cutoffs=0,
        seconds=budget.elapsed,
        reach=found.reach,
        tree=None,
        rounding=found.rounding,
        _move=found.moves[_mover(position) - 1 if plies_a_turn == 2 else 0][place] if found.moves else None,
        _tie_break=None,
        _depth_of_line=depth,
    )


def _deepen(runner: Runner, position: TurnPosition, budget: Budget, options: Options) -> _Deepest:
    killers = options.ordering and getattr(unwrapped(position), "keeps_order", False) is not True
    scouts = killers and runner.features.keys  # the table makes a move quick to search again
    plan = Pass(0, runner.bound, -runner.bound, runner.bound, options.pruning, options.ordering, killers, scouts)
    refuse_if_hopeless(budget, runner, position, budget.depth, options.pruning)
    # With no table, a shallow pass only finds the move to try first. That does not pay for a caller's functions.
    deepens = options.ordering and (runner.features.keys or (runner.features.leaf_moves and not options.tree))
    deepest = None
    with contextlib.suppress(OutOfBudgetError):
        for depth in budget.depths(deepens):
            if deepest and (budget.is_open_ended or not runner.features.keys):
                # Only a strict gain displaces it, so it stays if it is the fastest win or the slowest loss.
                plan = plan._replace(has_first_move=True, first_move=deepest.report.move)
            if deepest and not budget.is_open_ended and not deepest.report.saw_a_score and 3 < depth < budget.depth:
                continue  # while every estimate is 0, as in a game that scores only its end, a pass teaches nothing
            budget.stage = "" if depth == TO_THE_END else f" depth {depth}"
            recorder = Recorder(options.pruning) if options.tree else None
            arguments = plan._replace(depth=depth), recorder
            found = runner.run(negamax, position, arguments, budget, must_finish=deepest is None)
            saw_an_end = found.longest_game > 0 or bool(deepest and deepest.saw_an_end)
            largest_term = max(found.largest_term, deepest.largest_term if deepest else 0)
            deepest = _Deepest(found, depth, recorder.root if recorder else None, saw_an_end, largest_term)
            if not found.estimates or (options.pruning and abs(found.value) >= runner.bound):
                break
    assert deepest is not None
    return deepest


def _can_move(position: TurnPosition) -> bool:
    return not chances_of(position) and len(position.moves()) > 0


def _mover(position: TurnPosition) -> int:
    return 2 if not chances_of(position) and position.player() == 2 else 1


def _for_mover(position: TurnPosition, value: float) -> float:
    return 0.0 - value if _mover(position) == 2 else value
