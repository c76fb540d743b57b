"""What becomes, a turn later, of the lead that a matrix promises to a player who departs from maximin."""

from collections.abc import Iterator

import numpy as np

import gametheory as gt
from experiments.planet_wars_mixing.game import Game, Turn, turn_in, turn_of
from gametheory.games import planetwars as pw

BOTS = "nash", "challenger"
STAGES = "promised by the matrix", "a turn later, if the move is not seen", "a turn later, if it is seen"


def leads(game: Game) -> Iterator[dict[str, object]]:
    """In ships, over maximin's own move and against maximin, for each seat in a position with a gap."""
    turn, parts = turn_of(game), game.state.default_parts(None, game.version.settings)
    found, safest = gt.solve(turn.cells), turn.safest
    expected = _next_turn(game, turn, parts, safest)
    usual = _stages(turn, safest, expected, expected, parts, 0)
    for side, mix in enumerate((found.row, found.col)):
        gains = turn.cells[:, safest[1]] if side == 0 else -turn.cells[safest[0]]
        response = safest[side] if gains[safest[side]] == gains.max() else gains.argmax()
        strategies = mix, np.eye(len(mix))[response]
        changes = np.zeros((len(mix), len(STAGES)))
        for move in set(np.flatnonzero(sum(strategies))) - {safest[side]}:
            cell = (move, safest[1]) if side == 0 else (safest[0], move)
            changes[move] = _stages(turn, cell, _next_turn(game, turn, parts, cell), expected, parts, side) - usual
        for bot, strategy in zip(BOTS, strategies, strict=True):
            for stage, lead in zip(STAGES, (1, -1)[side] * strategy @ changes, strict=True):
                yield {"bot": bot, "stage": stage, "lead": lead}


def _next_turn(game: Game, turn: Turn, parts, cell: tuple[int, int]) -> Turn:
    return turn_in(game.state.step(turn.rows[cell[0]], turn.cols[cell[1]]), parts)


def _stages(turn: Turn, cell: tuple[int, int], actual: Turn, expected: Turn, parts, side: int) -> np.ndarray:
    """The cell's payoff at each stage. Next turn both play maximin, but the other side may plan for the `expected`."""
    state, (row, col), (usual_row, usual_col) = actual.rows[0].state, actual.safest, expected.safest
    first = actual.rows[row] if side == 0 else _as_far_as_possible(expected.rows[usual_row], state)
    second = actual.cols[col] if side == 1 else _as_far_as_possible(expected.cols[usual_col], state)
    return np.array([turn.cells[cell], parts.evaluate(state, [first], [second]).item(), actual.cells[row, col]])


def _as_far_as_possible(move: pw.Move, state: pw.State) -> list[tuple[int, int, int]]:
    """A battle may have gone otherwise than the move's player expected."""
    left, orders = np.where(state.owner == move.player, state.ships, 0).tolist(), []
    for source, target, ships in move:
        if sent := min(ships, left[source]):
            orders.append((source, target, sent))
            left[source] -= sent
    return orders
