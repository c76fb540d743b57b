"""Planet Wars players that use the post-mortem's machinery. Each sees itself as player 1."""

from collections.abc import Callable
from typing import Any

from gametheory.arena import players
from gametheory.arena.players import Seat
from gametheory.games.planetwars.lookahead import lookahead
from gametheory.games.planetwars.settings import Settings

# The champion's view: cautious about itself, and stretching the horizon only for its own neutrals.
CAUTIOUS = Settings(earliest_departure=(2, 1), ranking_departure=(2, 1), positional_departure=4, horizon_players=(1,))


def greedy(seat: Seat, settings: Settings = CAUTIOUS) -> Any:
    """One ply: the best move if the opponent does nothing."""
    return lookahead(seat.position, 1, settings).moves(1)[0]


def postmortem(seat: Seat, planets: int = 3, candidates: int = 4, settings: Settings = CAUTIOUS) -> Any:
    """Four plies of alpha-beta until it holds `planets` planets, and one ply from then on."""
    if seat.notes.get("opened") or (seat.position.owner == 1).sum() >= planets:
        seat.notes["opened"] = True
        return greedy(seat, settings)
    return alphabeta(seat, 4, candidates, settings=settings)


def maximin(seat: Seat, candidates: int = 12, settings: Settings = CAUTIOUS) -> Any:
    """The row of the payoff matrix with the best worst case."""
    return players.maximin(_over(seat, candidates, settings))


def alphabeta(
    seat: Seat,
    plies: int | None = None,
    candidates: int = 4,
    nodes: int | None = None,
    seconds: float | None = None,
    settings: Settings = CAUTIOUS,
) -> Any:
    """Alpha-beta over the candidates, four plies deep unless a limit is given."""
    return players.alphabeta(_over(seat, candidates, settings), plies, nodes, seconds)


def nash(
    seat: Seat,
    depth: int | None = None,
    candidates: int = 12,
    nodes: int | None = None,
    seconds: float | None = None,
    settings: Settings = CAUTIOUS,
) -> Any:
    """The payoff matrix's mixed strategy."""
    return players.nash(_over(seat, candidates, settings), depth, nodes, seconds)


def uct(
    seat: Seat,
    simulations: int = 30,
    candidates: int = 6,
    playout: int = 0,
    seconds: float | None = None,
    settings: Settings = CAUTIOUS,
) -> Any:
    """UCT over the candidates. A simulation plays `playout` turns of random candidates, and is then scored."""
    return players.uct(_over(seat, candidates, settings), simulations, seconds, playout)


def best(seat: Seat) -> Any:
    """The strongest that we have measured against the contest's bots."""
    return greedy(seat)


def _over(seat: Seat, candidates: int, settings: Settings) -> Seat:
    return seat._replace(position=lookahead(seat.position, candidates, settings))


PLAYERS: dict[str, Callable[..., Any]] = {
    player.__name__: player for player in (greedy, postmortem, maximin, alphabeta, nash, uct, best)
}
