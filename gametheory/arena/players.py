"""The built-in players for any game. Each takes a Seat and returns a move, or probabilities by move.

`candidates`, `moves` and `evaluate` are as for `gt.compare`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np

from gametheory.arena.answers import Scripts
from gametheory.arena.rules import Answer, BuiltInPlayer, Seat, State
from gametheory.core.evaluators import each_position
from gametheory.core.lookahead import Lookahead
from gametheory.core.policies import Mixed
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    SimultaneousPosition,
    TurnPosition,
    has_method,
    is_simultaneous,
    name_of,
)
from gametheory.core.turns import InTurns
from gametheory.errors import GameError
from gametheory.matrix.quantal import quantal_response
from gametheory.matrix.restricted import restricted_nash
from gametheory.matrix.types import Floats
from gametheory.search.alphabeta.search import alphabeta as search
from gametheory.search.asking import strategy_in
from gametheory.search.best_response import Opponent, has_scripts
from gametheory.search.comparison import compare
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.mcts.search import MonteCarloResult, mcts
from gametheory.search.nash.search import NashResult, nash_search

Solver: TypeAlias = Callable[[Floats], object]
"""The bot's own payoffs, with its moves as the rows -> probabilities by row, or a result that has them."""


def legal_moves(position: Position, player: int) -> Sequence[Move]:
    return position.moves(player) if is_simultaneous(position) else cast(TurnPosition, position).moves()


def random_move(seat: Seat[Position], candidates: int | None = None, moves: MoveGenerator | None = None) -> Answer:
    """Any move, with equal chances."""
    seat = over_candidates(seat, candidates, moves)
    choices = legal_moves(seat.position, seat.player)
    return surely(seat, choices[seat.random.randrange(len(choices))])


def greedy(
    seat: Seat[Position],
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Answer:
    """One ply. Where both move at once it ignores the opponent, by taking each move's mean result."""
    seat = over_candidates(seat, candidates, moves, evaluate)
    if not is_simultaneous(seat.position):
        return surely(seat, search(_in_turns(seat), 1).move)
    payoffs = _one_turn_matrix(seat.position)
    gains = payoffs if seat.player == 1 else -payoffs.T
    return surely(seat, seat.position.moves(seat.player)[int(gains.sum(axis=1).argmax())])


def maximin(
    seat: Seat[Position],
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Answer:
    """The best worst case over the opponent's answers: two plies."""
    return alphabeta(seat, plies=2, candidates=candidates, moves=moves, evaluate=evaluate)


def alphabeta(
    seat: Seat[Position],
    plies: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Answer:
    """Alpha-beta, four plies deep unless a limit is given. Where both move at once, it shows its move first."""
    seat = over_candidates(seat, candidates, moves, evaluate)
    if plies is None and _suits_one_turn(seat.position):
        plies = 2
    elif plies is None and nodes is None and seconds is None:
        plies = 4
    return surely(seat, search(_in_turns(seat), plies, nodes=nodes, seconds=seconds).move)


def nash(
    seat: Seat[Position],
    depth: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    rationality: float | None = None,
    trust: float | None = None,
    model: Opponent | None = None,
    solve: Solver | None = None,
) -> Answer:
    """The equilibrium's mixed strategy, one turn deep unless a limit is given.

    In place of the equilibrium it plays the quantal response with `rationality`, the restricted Nash response with
    `trust` in `model`, or what `solve` makes of its own payoffs.
    """
    seat = over_candidates(seat, candidates, moves, evaluate)
    position = seat.position
    if depth is None and ((nodes is None and seconds is None) or _suits_one_turn(position)):
        depth = 1
    if not is_simultaneous(position):
        return surely(seat, search(_in_turns(seat), depth, nodes=nodes, seconds=seconds).move)
    if rationality is None and model is None and solve is None:
        return _mixed(seat, _own_strategy(nash_search(position, depth, nodes=nodes, seconds=seconds), seat.player))
    if model is not None:
        position = model.joined(position)
    payoffs = np.asarray(compare(position, depth=depth).matrix, float)
    gains = payoffs if seat.player == 1 else -payoffs.T
    if model is not None and trust is not None:
        weights = restricted_nash(gains, model.strategy(position), trust).strategy
    elif rationality is not None:
        weights = quantal_response(gains, rationality).row
    else:
        weights = solved_by(cast(Solver, solve), gains)
    return _mixed(seat, zip(position.moves(seat.player), weights.tolist(), strict=True))


def solved_by(solve: Solver, gains: Floats) -> Floats:
    found = solve(gains)
    weights = np.asarray(getattr(found, "row", getattr(found, "strategy", found)))
    if weights.shape != gains.shape[:1] or weights.dtype.kind not in "biufO":
        raise GameError(
            f"solve={name_of(solve)} must return a probability for each of the {len(gains)} rows, not {found!r:.100}"
        )
    try:
        strategy_in(dict(enumerate(weights.tolist())))
    except GameError as error:
        raise GameError(f"solve={name_of(solve)} gave no strategy: {error}") from None
    return weights.astype(float)


def uct(
    seat: Seat[Position],
    simulations: int = 1000,
    seconds: float | None = None,
    playout: int | None = None,
    rule: str = "uct",
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Answer:
    """Monte Carlo tree search: the most visited move, or with rule="regret", the mix.

    An evaluator takes the place of the random playouts.
    """
    seat = over_candidates(seat, candidates, moves, evaluate)
    found = mcts(
        seat.position,
        None if seconds else simulations,
        seconds=seconds,
        playout=0 if evaluate and playout is None else playout,
        depth=1 if _suits_one_turn(seat.position) else None,
        rule=rule,
        seed=seat.random.getrandbits(63),
    )
    strategy = _own_strategy(found, seat.player)
    return _mixed(seat, strategy) if rule == "regret" else surely(seat, max(strategy, key=lambda pair: pair[1])[0])


def over_candidates(
    seat: Seat[State],
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: object = None,
) -> Seat[Position]:
    """The seat, with the position that a search takes. A sampled evaluator is seeded from the seat's own dice."""
    if candidates is None and moves is None and evaluate is None and settings is None:
        return cast(Seat[Position], seat)
    if isinstance(evaluate, SampledEvaluator):
        evaluate = replace(evaluate, seed=seat.random.getrandbits(63) ^ (evaluate.seed or 0))
    position = as_position(seat.position, candidates, settings, moves, evaluate)
    if moves and not (legal_moves(position, 1) and legal_moves(position, 2)):
        raise GameError(f"moves={name_of(moves)} gave a player no moves, but the game is not over")
    return Seat(position, seat.player, seat.random, seat.memory)


def surely(seat: Seat[Position], move: Move) -> Answer:
    """The answer that plays `move`, which may be a script or itself a dict."""
    return _mixed(seat, [(move, 1.0)])


def _mixed(seat: Seat[Position], strategy: Iterable[tuple[Move, float]]) -> Mixed:
    return Scripts(strategy) if has_scripts(seat.position) else Mixed(strategy)


def _suits_one_turn(position: Position) -> bool:
    """Scripts and samples already account for the later turns, so one matrix is all that is searched."""
    if not isinstance(position, Lookahead):
        return False
    return isinstance(position.recipe.evaluate, SampledEvaluator) or has_scripts(position)


def _one_turn_matrix(position: SimultaneousPosition) -> Floats:
    if isinstance(position, Lookahead) and position.recipe.evaluator:
        return position.payoffs()
    return np.array(each_position(lambda after: after.score())(position, position.moves(1), position.moves(2)), float)


def _in_turns(seat: Seat[Position]) -> TurnPosition:
    """The position as alpha-beta takes it. Where both move at once, this player shows its move first."""
    if is_simultaneous(seat.position):
        return InTurns(seat.position, seat.player)
    return cast(TurnPosition, seat.position)


def _own_strategy(found: NashResult | MonteCarloResult, player: int) -> list[tuple[Move, float]]:
    """Each move that `player` plays, with its probability."""
    moves, weights = (found.rows, found.row) if player == 1 else (found.cols, found.col)
    return [(moves[k], weight) for k, weight in enumerate(weights.tolist()) if weight]


def check_parts(
    start: Position,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    **_: object,
) -> None:
    if moves is None and not has_method(start, "moves"):
        raise GameError(f"{type(start).__name__} has no method moves, so each built-in bot needs moves=")
    as_position(start, candidates, None, moves, evaluate)


def check_nash(start: object, **settings: object) -> None:
    """Refuse settings that cannot all be followed."""
    given = {name for name, value in settings.items() if value is not None}
    if len(given & {"trust", "model"}) == 1:
        raise GameError("trust= and model= go together: how far to trust, from 0 to 1, and the bot that is expected")
    if solvers := given & {"rationality", "trust", "solve"}:
        if len(solvers) > 1:
            raise GameError("give only one of rationality=, trust= and solve=")
        if given & {"nodes", "seconds"} or not is_simultaneous(start):
            raise GameError(f"{solvers.pop()}= needs a whole matrix: a game where both move at once, and a depth")


def _check_parts_and_nash(start: Position, **settings: Any) -> None:
    check_parts(start, **settings)
    check_nash(start, **settings)


PLAYERS = {
    "random": BuiltInPlayer(random_move, check_parts),
    "greedy": BuiltInPlayer(greedy, check_parts),
    "maximin": BuiltInPlayer(maximin, check_parts),
    "alphabeta": BuiltInPlayer(alphabeta, check_parts),
    "nash": BuiltInPlayer(nash, _check_parts_and_nash),
    "uct": BuiltInPlayer(uct, check_parts),
}
