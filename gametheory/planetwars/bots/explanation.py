"""Show the candidates and the matrix behind a move of `best`."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gametheory.arena.options import by_name
from gametheory.arena.players import Solver
from gametheory.arena.referee import Contestant
from gametheory.arena.replays import Replay
from gametheory.arena.rules import Seat
from gametheory.core.policies import Answer
from gametheory.core.protocols import Evaluator, MoveGenerator
from gametheory.errors import GameError, player_number, whole_number
from gametheory.planetwars.bots.searches import best, check_best
from gametheory.planetwars.candidates.moves import Move
from gametheory.planetwars.playouts.best_move import Decision, PlayoutSettings
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.proposals import Proposer
from gametheory.planetwars.state import State


def proposals(state: State, player: int, count: int = 22, *, likely: bool = False) -> Sequence[Move]:
    """Candidates of the kind that `best` weighs, as a function to pass for `moves=`.

    Args:
        state: The position, which must be within `best`'s limits.
        player: 1 or 2.
        count: The most moves.
        likely: Give the kind of moves that `best` expects of its opponent, and not its own kind.

    Returns:
        The fast policy's move, then the generator's best few, then variations on the policy's. With `likely`, the
        variations are the policy's own draws.

    Example:
        >>> import gametheory as gt
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.random_map(0)
        >>> gt.compare(state, moves=pw.proposals).matrix.rows[0] == pw.proposals(state, 1)[0]
        True
    """
    if not isinstance(state, State):
        raise GameError(f"proposals takes a Planet Wars position, not {state!r:.100}")
    check_best(state)
    player, count = player_number(player), whole_number("count", count, 1, 256)
    if state.is_over:
        return []
    proposer = Proposer(state, shipped_model(), random.Random(0))
    if likely:
        moves = proposer.likely(player, count, math.ceil(count / 3))
    else:
        moves = proposer.varied(player, count, max(1, count // 2 - 1))
    return proposer.moves(player, moves.plans.pick(np.arange(min(count, len(moves)))))


def decide(
    state: State,
    seed: int = 0,
    *,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    solve: Solver | None = None,
    **settings: object,
) -> Decision:
    """How `best` would choose player 1's move, if a game with this seed began here.

    Args:
        state: The position. For player 2's move, pass `state.swapped()`.
        seed: As for `gt.play_game`.
        moves, evaluate, solve, settings: As for `gt.bot("best", ...)`.

    Returns:
        A `Decision`, with the `matrix`, the `strategy` and the `move`.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.decide(state, moves=lambda state, player: [[], [(0, 2, 11)]] if player == 1 else [[]]).move
        take 2 with 11 ships from 0, arriving on turn 3
    """
    if not isinstance(state, State) or state.is_over:
        raise GameError(f"decide takes a Planet Wars position in which the game is not over, not {state!r:.100}")
    return next(_as_best([state], 1, seed, moves, evaluate, solve, settings))


def decisions(
    replay: Replay[State],
    player: int = 1,
    seed: int = 0,
    *,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    solve: Solver | None = None,
    **settings: object,
) -> list[Decision]:
    """What lay behind each move that `best` made in a game. It thinks them all again, and checks that they agree.

    Args:
        replay: The game.
        player: The seat that `best` had.
        seed: The game's seed: that of `gt.play_game`, or its entry in a match's `games`.
        moves, evaluate, solve, settings: Whatever the bot was given.

    Returns:
        A `Decision` for each turn.

    Example:
        >>> import gametheory as gt
        >>> from gametheory.games import planetwars as pw
        >>> replay = gt.play_game("greedy", "best", pw.parse(pw.random_map(0).to_text(), last_turn=5), seed=7)
        >>> pw.decisions(replay, player=2, seed=7)[3].position == replay[3].swapped()
        True
    """
    player, found = player_number(player), []
    if not isinstance(getattr(replay, "start", None), State):
        raise GameError(f"decisions takes the replay of a Planet Wars game, not {replay!r:.100}")
    seen = (replay.rules.view(position, player)[0] for position in replay)
    for orders, decision in zip(
        replay.moves, _as_best(seen, player, seed, moves, evaluate, solve, settings), strict=False
    ):
        if _by_route(decision.orders) != _by_route(orders[player - 1]):
            raise GameError(
                f"on turn {decision.position.turn}, player {player} ({replay.names[player - 1]}) did not move as best "
                f"does with seed={seed} and these settings; pass the player, seed and settings of that game"
            )
        found.append(decision)
    return found


def _as_best(
    positions: Iterable[State],
    player: int,
    seed: int,
    moves: MoveGenerator | None,
    evaluate: Evaluator | None,
    solve: Solver | None,
    settings: dict[str, object],
) -> Iterator[Decision]:
    chosen, made = by_name(PlayoutSettings, settings), []

    def watched(seat: Seat[State]) -> Answer:
        answer = best(seat, moves, evaluate, solve, chosen)
        made.append(seat.memory["decision"])
        return answer

    contestant = Contestant(watched, f"{whole_number('seed', seed, 0)} {player}")
    for position in positions:
        contestant.move(position, 1)
        yield made.pop()


def _by_route(orders: Iterable[tuple[int, ...]]) -> Counter[tuple[int, int]]:
    routes: Counter[tuple[int, int]] = Counter()
    for source, target, ships in orders:
        routes[source, target] += ships
    return routes
