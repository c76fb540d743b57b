"""The built-in players for any game. Each takes a Seat and returns a move, or probabilities by move.

If its bot has `candidates`, `moves` or `evaluate`, the position in the seat is the game that those make.
"""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias, cast

import numpy as np

from gametheory.arena.rules import BuiltInPlayer, ForfeitError, Seat, State
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.policies import Answer, Mixed, Policy, strategy_in
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    TurnPosition,
    UsersPosition,
    as_sequence,
    has_method,
    is_script,
    is_simultaneous,
    name_of,
    throws_dice,
)
from gametheory.core.turns import InTurns
from gametheory.errors import GameError, whole_number
from gametheory.markov.game import MarkovGame
from gametheory.matrix.batches import Batch
from gametheory.matrix.quantal import quantal_response, respond_to_batch
from gametheory.matrix.restricted import restricted_nash
from gametheory.matrix.solver import solve_batch
from gametheory.matrix.types import Floats
from gametheory.search.alphabeta.search import alphabeta as search
from gametheory.search.budget import Budget
from gametheory.search.comparison import compare
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.mcts.search import MonteCarloResult
from gametheory.search.mcts.search import mcts as tree_search
from gametheory.search.nash.search import NashResult, NashSearch, nash_search
from gametheory.search.opponents import Opponent, has_scripts
from gametheory.search.playouts.scripts import script_move
from gametheory.search.strategies import moves_on_offer

PARTS = "candidates", "moves", "evaluate"
_POSITIONS_A_CALL = 4096

Solver: TypeAlias = Callable[[Floats], object]
"""The bot's own payoffs, with its moves as the rows -> probabilities by row, or a result that has them."""


def legal_moves(position: Position, player: int) -> Sequence[Move]:
    moves = position.moves(player) if is_simultaneous(position) else cast(TurnPosition, position).moves()
    # A set's order differs between processes, and a stored game names a move by its place.
    return sorted(moves, key=repr) if isinstance(moves, set | frozenset) else as_sequence(moves)


def random_move(seat: Seat[Position]) -> Answer:
    """Any move, with equal chances."""
    choices = legal_moves(seat.position, seat.player)
    return surely(seat, choices[seat.random.randrange(len(choices))])


def greedy(seat: Seat[Position]) -> Answer:
    """One ply. Where both move at once it ignores the opponent, by taking each move's mean result."""
    if not is_simultaneous(seat.position):
        return _by_alphabeta(seat, 1)
    payoffs = Candidates.of(seat.position).payoffs(own_position(seat.position), *moves_on_offer(seat.position))
    gains = payoffs if seat.player == 1 else -payoffs.T
    return surely(seat, as_sequence(seat.position.moves(seat.player))[int(gains.sum(axis=1).argmax())])


def maximin(seat: Seat[Position]) -> Answer:
    """The best worst case over the opponent's answers: two plies."""
    return alphabeta(seat, plies=2)


def alphabeta(
    seat: Seat[Position], plies: int | None = None, nodes: int | None = None, seconds: float | None = None
) -> Answer:
    """Alpha-beta, four plies deep unless a limit is given. Where both move at once, it shows its move first."""
    if plies is None and _suits_one_turn(seat.position):
        plies = 2
    elif plies is None and nodes is None and seconds is None:
        plies = 4
    return _by_alphabeta(seat, plies, nodes, seconds)


def nash(
    seat: Seat[Position],
    depth: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    rationality: float | None = None,
    trust: float | None = None,
    model: Opponent | None = None,
    solve: Solver | None = None,
) -> Answer:
    """The equilibrium's mixed strategy, one turn deep unless a limit is given.

    In place of the equilibrium it plays the quantal response with `rationality`, the restricted Nash response with
    `trust` in `model`, or what `solve` makes of its own payoffs.
    """
    position = seat.position
    if depth is None and ((nodes is None and seconds is None) or _suits_one_turn(position)):
        depth = 1
    if not is_simultaneous(position):
        return _by_alphabeta(seat, depth, nodes, seconds)
    skips_checks = seat.is_checked and (depth, nodes, seconds) == (1, None, None)  # they would take most of the time
    if rationality is None and model is None and solve is None:
        if skips_checks:
            found = NashSearch(position).solve(1, Budget(1))
        else:
            found = nash_search(position, depth, nodes=nodes, seconds=seconds)
        return _mixed(seat, _own_strategy(found, seat.player))
    if model is not None:
        position = model.joined(position)
    if skips_checks and Candidates.of(position).evaluate is None:
        payoffs = NashSearch(position).solve(1, Budget(1), whole=True).payoffs
    else:
        payoffs = np.asarray(compare(position, depth=depth).matrix, float)
    gains = payoffs if seat.player == 1 else -payoffs.T
    if model is not None and trust is not None:
        weights = restricted_nash(gains, model.strategy(position), trust).strategy
    elif rationality is not None:
        weights = quantal_response(gains[None], rationality).row[0]  # a stack goes to the compiled method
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


def nash_everywhere(
    positions: Sequence[UsersPosition],
    game: MarkovGame,
    player: int,
    evaluate: Batched,
    depth: int | None = None,
    rationality: float | None = None,
) -> Floats:
    """What `nash` plays in all the states of a `game`, which are `positions`, as one flat array."""
    batches = (positions[first : first + _POSITIONS_A_CALL] for first in range(0, len(positions), _POSITIONS_A_CALL))
    values = np.concatenate(list(map(evaluate.values, batches)))

    def matrices(later: Floats) -> Batch:
        return Batch.of(game.rewards + evaluate.discount * (game.transitions @ later), game.shapes)

    for _ in range(1, 1 if depth is None else whole_number("depth", depth, 1)):
        values = solve_batch(matrices(values)).value
    found = solve_batch(matrices(values)) if rationality is None else respond_to_batch(matrices(values), rationality)
    return found.row if player == 1 else found.col


def mcts(
    seat: Seat[Position],
    simulations: int | None = None,
    seconds: float | None = None,
    playout: int | None = None,
    depth: int | None = None,
    rule: str | None = None,
    exploration: float | None = None,
    ties: float = 0.0,
    batch: int | None = None,
    priors: Policy | None = None,
    *,
    usual_simulations: int = 1000,
    usual_rule: str = "regret",
) -> Answer:
    """Monte Carlo tree search: the mix that it finds where both move at once, or else UCT's most visited move.

    An evaluator takes the place of the random playouts.
    """
    at_once = is_simultaneous(seat.position)
    if rule is None:
        rule = usual_rule if at_once else "uct"
    found = tree_search(
        seat.position,
        usual_simulations if simulations is None and seconds is None else simulations,
        seconds=seconds,
        playout=0 if Candidates.of(seat.position).evaluate and playout is None else playout,
        depth=1 if depth is None and _suits_one_turn(seat.position) else depth,
        rule=rule,
        exploration=exploration,
        ties=ties,
        batch=batch,
        priors=priors,
        seed=seat.random.getrandbits(63),
    )
    strategy = _own_strategy(found, seat.player)
    if at_once and rule != "uct":
        return _mixed(seat, strategy)
    return surely(seat, max(strategy, key=lambda pair: pair[1])[0])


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
    if moves and not legal_moves(position, 1):
        raise GameError(f"moves={name_of(moves)} gave a player no moves, but the game is not over")
    return Seat(position, seat.player, seat.random, seat.memory, seat.is_checked)


def draw(answer: Answer, seat: Seat[State]) -> Move:
    """The move to make, drawn with the seat's own dice if the answer gives probabilities."""
    if isinstance(answer, list) or not isinstance(answer, Mapping):  # the first test is much the quicker
        return answer
    try:
        strategy = strategy_in(answer)
    except GameError as error:
        raise ForfeitError(str(error)) from None
    # A sure move takes no draw, since a game with no dice may only repeat another.
    [move] = strategy.moves if len(strategy) == 1 else seat.random.choices(strategy.moves, strategy.weights)
    if _has_scripts(answer) and is_script(move):
        return draw(script_move(move, seat.position, seat.player, seat.random), seat)
    return move


def spread(answer: Answer, seat: Seat[State], keeps_scripts: bool) -> list[tuple[Move, float]]:
    """Each move that `draw` may give, with its probability."""
    chosen, moves = strategy_in(answer).items(), []
    if keeps_scripts or not _has_scripts(answer):
        return chosen
    for move, weight in chosen:
        if is_script(move):
            strategy = strategy_in(script_move(move, seat.position, seat.player, seat.random))
            moves += [(made, weight * chance) for made, chance in strategy.items()]
        else:
            moves.append((move, weight))
    return moves


def _has_scripts(answer: Answer) -> bool:
    return type(answer) is Mixed and answer.are_scripts


def surely(seat: Seat[Position], move: Move) -> Answer:
    """The answer that plays `move`, which may be a script or itself a dict."""
    return _mixed(seat, [(move, 1.0)])


def _mixed(seat: Seat[Position], strategy: Iterable[tuple[Move, float]]) -> Mixed:
    return Mixed(strategy, has_scripts(seat.position))


def _suits_one_turn(position: Position) -> bool:
    """Scripts and samples already account for the later turns, so one matrix is all that is searched."""
    return isinstance(Candidates.of(position).evaluate, SampledEvaluator) or has_scripts(position)


def _by_alphabeta(
    seat: Seat[Position], plies: int | None, nodes: int | None = None, seconds: float | None = None
) -> Answer:
    """Where both move at once, this player shows its move first."""
    game = seat.position
    position = InTurns(game, seat.player) if is_simultaneous(game) else cast(TurnPosition, game)
    return surely(
        seat, search(position, plies, nodes=nodes, seconds=seconds, seed=0 if throws_dice(game) else None).move
    )


def _own_strategy(found: NashResult | MonteCarloResult, player: int) -> list[tuple[Move, float]]:
    """Each move that `player` plays, with its probability."""
    moves, weights = (found.rows, found.row) if player == 1 else (found.cols, found.col)
    return [(moves[k], weight) for k, weight in enumerate(weights.tolist()) if weight]


def check_parts(
    start: Position,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: object = None,
) -> None:
    if moves is None and not (has_method(start, "moves") or has_method(start, "default_parts")):
        raise GameError(f"{type(start).__name__} has no method moves, so each built-in bot needs moves=")
    as_position(start, candidates, settings, moves, evaluate)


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


PLAYERS = {
    "random": BuiltInPlayer(random_move, parts=("candidates", "moves")),
    "greedy": BuiltInPlayer(greedy, parts=PARTS),
    "maximin": BuiltInPlayer(maximin, parts=PARTS),
    "alphabeta": BuiltInPlayer(alphabeta, parts=PARTS),
    "nash": BuiltInPlayer(nash, check_nash, parts=PARTS),
    "mcts": BuiltInPlayer(mcts, parts=PARTS),
    "uct": BuiltInPlayer(functools.partial(mcts, usual_rule="uct"), parts=PARTS),
}
