"""The built-in players for any game. Each takes a Seat and returns a move, or probabilities by move."""

import random
from typing import Any, NamedTuple

from gametheory.core.protocols import is_simultaneous, reward_of
from gametheory.core.turns import InTurns
from gametheory.search.monte_carlo import mcts
from gametheory.search.nash import nash_search
from gametheory.search.turn_taking import alphabeta as search


class Seat(NamedTuple):
    """What a player knows. `random` is its own generator, and `notes` its own memory, for one game."""

    position: Any
    player: int
    random: random.Random
    notes: dict[str, Any]


def _moves(seat: Seat) -> Any:
    return seat.position.moves(seat.player) if is_simultaneous(seat.position) else seat.position.moves()


def random_move(seat: Seat) -> Any:
    """Any move, or in Planet Wars any candidate, with equal chances."""
    return seat.random.choice(_moves(seat))


def greedy(seat: Seat) -> Any:
    """One ply. Where both move at once it ignores the opponent, by taking each move's mean result."""
    position, sign = seat.position, 3 - 2 * seat.player
    if not is_simultaneous(position):
        return search(position, 1).move

    def worth(move: Any) -> float:
        pairs = [(move, other)[::sign] for other in position.moves(3 - seat.player)]
        return sign * sum(reward_of(position, pair) + position.step(*pair).score() for pair in pairs)

    return max(_moves(seat), key=worth)


def maximin(seat: Seat) -> Any:
    """The best worst case over the opponent's answers: two plies."""
    return alphabeta(seat, plies=2)


def alphabeta(seat: Seat, plies: int | None = None, nodes: int | None = None, seconds: float | None = None) -> Any:
    """Alpha-beta, four plies deep unless a limit is given. Where both move at once, it shows its move first."""
    position = InTurns(seat.position, seat.player) if is_simultaneous(seat.position) else seat.position
    return search(position, 4 if (plies, nodes, seconds) == (None,) * 3 else plies, nodes=nodes, seconds=seconds).move


def nash(seat: Seat, depth: int | None = None, nodes: int | None = None, seconds: float | None = None) -> Any:
    """The equilibrium's mixed strategy, one turn deep unless a limit is given."""
    limits: dict[str, Any] = {
        "depth": 1 if (depth, nodes, seconds) == (None,) * 3 else depth,
        "nodes": nodes,
        "seconds": seconds,
    }
    return _own_mix(
        seat,
        nash_search(seat.position, **limits) if is_simultaneous(seat.position) else search(seat.position, **limits),
    )


def uct(
    seat: Seat, simulations: int = 1000, seconds: float | None = None, playout: int | None = None, rule: str = "uct"
) -> Any:
    """Monte Carlo tree search with random playouts: the most visited move, or with rule="regret", the mix."""
    found = mcts(
        seat.position,
        None if seconds else simulations,
        seconds=seconds,
        playout=playout,
        rule=rule,
        seed=seat.random.getrandbits(63),
    )
    mix = _own_mix(seat, found)
    return mix if rule == "regret" else max(mix, key=mix.__getitem__)


def _own_mix(seat: Seat, found: Any) -> Any:
    if not hasattr(found, "rows"):
        return found.move
    moves, weights = (found.rows, found.row) if seat.player == 1 else (found.cols, found.col)
    return {moves[k]: float(weights[k]) for k in weights.nonzero()[0]}


PLAYERS = {
    "random": random_move,
    "greedy": greedy,
    "maximin": maximin,
    "alphabeta": alphabeta,
    "nash": nash,
    "uct": uct,
}
