"""Follow what an opponent may remember, from the positions of a game alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gametheory.arena.answers import draw
from gametheory.arena.rules import Answer, Seat, State
from gametheory.arena.store import digest
from gametheory.core.policies import Mixed
from gametheory.core.protocols import (
    Move,
    UsersPosition,
    after_moves,
    chances_of,
    has_usable_key,
    is_over,
    is_simultaneous,
)
from gametheory.search.asking import BLANK, Belief, Model
from gametheory.search.best_response import Opponent

_LAST_TURN = "last turn"


class _LastTurn(NamedTuple):
    """Where the follower last moved, with a list of the one move. Before it has moved, the start and no move."""

    position: UsersPosition
    moves: Sequence[Move]
    belief: Belief


def opponent_at(seat: Seat[State], model: Model, start: State) -> Opponent:
    """The seat's opponent, with a belief that fits the way the game has gone."""
    opponent = Opponent(model, 3 - seat.player)
    if not model.uses_memory:
        return opponent
    last = seat.memory.get(_LAST_TURN, _LastTurn(start, [], BLANK))
    ways = list(_ways_on(last.position, last.moves, opponent._replace(belief=last.belief), 1.0))
    # None fits if the opponent made a move that the model did not expect, and then the move tells nothing.
    fitting = [way for way in ways if _same(way.position, seat.position)] or ways
    return opponent._replace(
        belief=Belief.mixture((way.chance, way.belief) for way in fitting) if ways else last.belief
    )


def noted(answer: Answer, seat: Seat[State], opponent: Opponent) -> Answer:
    """`answer`, or if `opponent_at` will need the move next turn, the move that is drawn from it."""
    if not opponent.model.uses_memory:
        return answer
    move = draw(answer, seat)
    seat.memory[_LAST_TURN] = _LastTurn(seat.position, [move], opponent.belief)
    return Mixed([(move, 1.0)])


class _Way(NamedTuple):
    chance: float
    position: UsersPosition
    belief: Belief


def _ways_on(position: UsersPosition, own: Sequence[Move], opponent: Opponent, chance: float) -> Iterator[_Way]:
    """Each position at which the follower may next be asked to move, if it first makes its `own` move."""
    if outcomes := chances_of(position):
        for likelihood, after in outcomes:
            yield from _ways_on(after, own, opponent, chance * likelihood)
        return
    at_once = is_simultaneous(position)
    if not at_once and is_over(position):
        return
    if not own and (at_once or position.player() != opponent.player):
        yield _Way(chance, position, opponent.belief)
    elif own and not at_once:
        yield from _ways_on(after_moves(position, own), [], opponent, chance)
    else:
        for reply in opponent.model.replies(position, opponent.player, opponent.belief):
            moves = [reply.move, *own] if opponent.player == 1 else [*own, reply.move]
            after = after_moves(position, moves)
            yield from _ways_on(after, [], opponent._replace(belief=reply.belief), chance * reply.chance)


def _same(first: object, second: object) -> bool:
    return first == second if has_usable_key(first) else digest(first) == digest(second)
