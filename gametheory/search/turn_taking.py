"""`alphabeta` and `minimax`: iterative deepening over the negamax search."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gametheory import display
from gametheory.core.protocols import as_position, chances_of, describe, is_simultaneous, rules_of
from gametheory.errors import GameError
from gametheory.search.negamax import negamax
from gametheory.search.running import DEFAULT_MEMORY, TO_THE_END, Budget, OutOfBudgetError, Runner
from gametheory.search.tree import Node, Recorder


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult:
    """`value` is for the player to move, or for player 1 if chance is. `move` is None if there is none.

    `solved` says that the value is the game's true one. `nodes` counts every position looked at, the
    root included; `leaves` and `cutoffs` are for the deepest pass alone.
    """

    position: Any
    value: float
    move: Any
    depth: int
    nodes: int
    leaves: int
    cutoffs: int
    seconds: float
    solved: bool
    tree: Node | None
    _depth_of_line: int | None

    _repr_html_ = display.notebook_view

    @property
    def first_players_value(self) -> float:
        return _for_mover(self.position, self.value)

    @cached_property
    def line(self) -> list[Any]:
        """The best moves from here to the horizon, the end or a chance event. It is searched on first use."""
        line: list[Any] = []
        position, depth = self.position, self._depth_of_line
        while depth != 0 and _can_move(position):
            line.append(alphabeta(position, depth).move if line else self.move)
            position, depth = position.play(line[-1]), depth and depth - 1
        return line

    def __repr__(self) -> str:
        move = "no move" if self.move is None else f"best move {describe(self.position, self.move)}"
        depth = f"solved at depth {self.depth}" if self.solved else f"depth {self.depth}"
        return f"value {display.number(self.value)}, {move}, {depth}, {self.nodes:,} nodes, {self.cutoffs:,} cut-offs"


def alphabeta(
    state: Any,
    depth: int | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    ordering: bool = True,
    table: bool = True,
    tree: bool = False,
    memory: float = DEFAULT_MEMORY,
) -> SearchResult:
    """The minimax value and a best move, by alpha-beta. With no limit it runs to the end of the game.

    Under a limit of `seconds` or `nodes` it deepens until that is spent, and always finishes depth 1.
    `ordering` tries likely moves first, and `table` remembers positions in at most `memory` megabytes;
    neither changes the value. `tree` records what was searched and pruned, and turns the table off.
    """
    return _search(state, Budget(depth, nodes, seconds), True, ordering, table and not tree, tree, memory)


def minimax(
    state: Any, depth: int | None = None, *, seconds: float | None = None, nodes: int | None = None, tree: bool = False
) -> SearchResult:
    """The same value as `alphabeta`, from every node of the tree."""
    return _search(state, Budget(depth, nodes, seconds), False, False, False, tree, DEFAULT_MEMORY)


def _search(
    state: Any, budget: Budget, pruning: bool, ordering: bool, table: bool, tree: bool, memory: float
) -> SearchResult:
    position = as_position(state)
    if is_simultaneous(position):
        raise GameError(
            "both players move at once in this game, so no player is to move. Use gt.nash_search or "
            "gt.compare, or choose who shows their move first with gt.in_turns(state, first=1)"
        )
    runner = Runner(position, table, memory, plain=tree)
    killing, finished = bool(ordering) and not getattr(rules_of(position), "keeps_order", False), None
    varied = True
    with budget, contextlib.suppress(OutOfBudgetError):
        for depth in budget.depths(deepen=ordering and runner.features.keys):
            # While every estimate is 0, as in a game that scores only its end, shallow passes teach nothing.
            if not varied and 3 < depth < budget.depth and not budget.is_open_ended:
                continue
            budget.stage = "" if depth == TO_THE_END else f" depth {depth}"
            recorder = Recorder() if tree else None
            arguments = depth, runner.bound, pruning, bool(ordering), killing, recorder
            report = runner.run(negamax, position, arguments, budget, must_finish=finished is None)
            _, _, value, move, leaves, cutoffs, estimates, reached, varied = report
            solved = not estimates or abs(value) >= runner.bound
            # Once every move is seen to lose, the last pass's choice is the one that holds out longest.
            if finished and solved and _for_mover(position, value) <= -runner.bound:
                move = finished[1]
            finished = value, move, depth
            counts, recorded = (leaves, cutoffs), recorder.root if recorder else None
            if (solved and pruning) or not estimates:
                break
    assert finished is not None
    value, move, depth = finished
    if depth == TO_THE_END:
        shown_depth, line_depth = reached, None
    else:
        shown_depth, line_depth = budget.depth if solved and budget.depth != TO_THE_END else depth, depth
    move = move if depth and _can_move(position) else None
    return SearchResult(
        position,
        _for_mover(position, value),
        move,
        shown_depth,
        budget.spent,
        *counts,
        budget.elapsed,
        solved,
        recorded,
        line_depth,
    )


def _can_move(position: Any) -> bool:
    return not chances_of(position) and len(position.moves()) > 0


def _for_mover(position: Any, value: float) -> float:
    return 0.0 - value if not chances_of(position) and position.player() == 2 else value
