"""Planet Wars players that use the post-mortem's machinery. Each sees itself as player 1."""

from dataclasses import replace

from gametheory.arena import players
from gametheory.arena.rules import Seat
from gametheory.core.candidates import Candidates
from gametheory.core.policies import Answer
from gametheory.core.protocols import Evaluator, MoveGenerator, is_script
from gametheory.core.turns import in_turns
from gametheory.errors import whole_number
from gametheory.planetwars.analysis import candidates as candidates_of
from gametheory.planetwars.candidates.moves import checked_plans
from gametheory.planetwars.evaluation.settings import Settings
from gametheory.planetwars.lookahead import OneSidedForecaster
from gametheory.planetwars.playouts.best_move import OwnParts, PlayoutSettings, choose
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.playout import TO_THE_END
from gametheory.planetwars.playouts.proposals import policy_move
from gametheory.planetwars.playouts.timeline import check_fit
from gametheory.planetwars.state import State
from gametheory.search.alphabeta.search import alphabeta as search
from gametheory.search.strategies import moves_on_offer

# The champion's view: cautious about itself, and stretching the horizon only for its own neutrals.
CAUTIOUS = Settings(earliest_departure=(2, 1), wary=1, horizon_players=(1,))
THOROUGH = replace(CAUTIOUS, wary=0.5, flight_cost=0.004, exact_ranking=True, positional_departure=3, all_in=16)
PLAYOUTS = PlayoutSettings()
_ANY_MAP = "postmortem and greedy play any map"


def greedy(
    seat: Seat[State],
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: Settings = CAUTIOUS,
) -> Answer:
    """One ply: the best move if the opponent does nothing. Against scripts, it takes each one's mean result."""
    if candidates is None and moves is None and evaluate is None:
        return candidates_of(seat.position, 1, 1, settings)[0]
    searching = players.over_candidates(seat, candidates, moves, evaluate, settings)
    rows, cols = moves_on_offer(searching.position)
    if any(map(is_script, cols)):
        return players.greedy(searching)
    payoffs = Candidates.of(searching.position).payoffs(seat.position, rows, [[]])
    return players.surely(searching, rows[int(payoffs.argmax())])


def postmortem(
    seat: Seat[State], planets: int = 3, candidates: int = 6, margin: int = 12, settings: Settings = THOROUGH
) -> Answer:
    """Four plies of alpha-beta until it holds `planets` planets besides its first, and one ply from then on.

    To a search that shows its move first, putting things off always looks a little better. So it overrules
    the one-ply move only for a gain of over `margin` ships.
    """
    if seat.memory.get("opened") or (seat.position.owner == 1).sum() > whole_number("planets", planets, 0):
        seat.memory["opened"] = True
        return greedy(seat, settings=settings)
    view = OneSidedForecaster(seat.position, candidates, settings)
    position = in_turns(seat.position, moves=view.moves, evaluate=view.evaluate)
    found, plain = search(position, 4), position.moves()[0]
    gain = found.value - search(position.play(plain), 3).first_players_value
    return found.move if gain > whole_number("margin", margin, 0) else plain


def best(
    seat: Seat[State],
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    solve: players.Solver | None = None,
    settings: PlayoutSettings = PLAYOUTS,
) -> Answer:
    """A payoff matrix scored by playouts. The seat remembers the latest `Decision`."""
    state, given = seat.position, None
    check_best(state, settings)
    if moves is not None or evaluate is not None:
        position = players.over_candidates(seat, None, moves, evaluate).position
        evaluate = evaluate and Candidates.of(position).evaluate
        if moves is not None:
            rows, cols = moves_on_offer(position)
            given = checked_plans(state, 1, rows), checked_plans(state, 2, cols)
    parts = OwnParts(
        given, evaluate, None if solve is None else lambda payoffs: players.solved_by(solve, payoffs).astype(float)
    )
    seat.memory["decision"] = decision = choose(state, settings, seat.random, parts)
    return decision.orders


def reflex(seat: Seat[State]) -> Answer:
    """The fast policy of `best`'s playouts, alone. It has a move generator of its own."""
    check_reflex(seat.position)
    return policy_move(seat.position, shipped_model())


def check_best(state: State, settings: PlayoutSettings = PLAYOUTS, **_parts: object) -> None:
    check_fit(state, max(settings.turns, TO_THE_END), "best cannot play this position", _ANY_MAP)


def check_reflex(state: State) -> None:
    check_fit(state, 0, "reflex cannot play this position", _ANY_MAP)
