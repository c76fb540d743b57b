"""Planet Wars players that use the post-mortem's machinery. Each sees itself as player 1.

`maximin`, `alphabeta`, `nash` and `uct` score the matrix that `gt.compare` shows, which treats the players alike.
"""

from dataclasses import replace

from gametheory.arena import players
from gametheory.arena.rules import Answer, Seat
from gametheory.core.evaluators import checked_payoffs
from gametheory.core.lookahead import Lookahead
from gametheory.core.protocols import Evaluator, MoveGenerator, is_script
from gametheory.core.turns import in_turns
from gametheory.errors import whole_number
from gametheory.planetwars.analysis import candidates as candidates_of
from gametheory.planetwars.candidates.moves import checked_plans
from gametheory.planetwars.evaluation.settings import DEFAULTS, Settings
from gametheory.planetwars.lookahead import OneSidedForecaster
from gametheory.planetwars.playouts.best_move import OwnParts, choose, policy_move
from gametheory.planetwars.playouts.settings import PlayoutSettings
from gametheory.planetwars.playouts.timeline import check_fit
from gametheory.planetwars.state import State
from gametheory.search.alphabeta.search import alphabeta as search
from gametheory.search.best_response import Opponent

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
    position = searching.position
    assert isinstance(position, Lookahead) and position.recipe.evaluator  # noqa: PT018
    if any(map(is_script, position.moves(2))):
        return players.greedy(searching)
    payoffs = checked_payoffs(position.recipe.evaluator, seat.position, position.candidates(1), [[]])
    return players.surely(searching, position.moves(1)[int(payoffs.argmax())])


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


def maximin(
    seat: Seat[State],
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: Settings = DEFAULTS,
) -> Answer:
    """The row of the payoff matrix with the best worst case."""
    return players.maximin(players.over_candidates(seat, candidates, moves, evaluate, settings))


def alphabeta(
    seat: Seat[State],
    plies: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: Settings = DEFAULTS,
) -> Answer:
    """Alpha-beta over the candidates, four plies deep unless a limit is given."""
    if candidates is None and moves is None:
        candidates = 4
    searching = players.over_candidates(seat, candidates, moves, evaluate, settings)
    return players.alphabeta(searching, plies, nodes, seconds)


def nash(
    seat: Seat[State],
    depth: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    rationality: float | None = None,
    trust: float | None = None,
    model: Opponent | None = None,
    solve: players.Solver | None = None,
    settings: Settings = DEFAULTS,
) -> Answer:
    """The payoff matrix's mixed strategy."""
    searching = players.over_candidates(seat, candidates, moves, evaluate, settings)
    return players.nash(
        searching, depth, nodes, seconds, rationality=rationality, trust=trust, model=model, solve=solve
    )


def uct(
    seat: Seat[State],
    simulations: int = 30,
    playout: int = 0,
    seconds: float | None = None,
    candidates: int | None = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    settings: Settings = DEFAULTS,
) -> Answer:
    """UCT over the candidates. A simulation plays `playout` turns of random candidates, and is then scored."""
    if candidates is None and moves is None:
        candidates = 6
    searching = players.over_candidates(seat, candidates, moves, evaluate, settings)
    return players.uct(searching, simulations, seconds, playout)


def best(
    seat: Seat[State],
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    solve: players.Solver | None = None,
    settings: PlayoutSettings = PLAYOUTS,
) -> Answer:
    """A payoff matrix scored by playouts. The seat remembers the latest `Decision`."""
    state, last, given = seat.position, seat.memory.get("decision"), None
    check_best(state, settings)
    if moves is not None or evaluate is not None:
        position = players.over_candidates(seat, None, moves, evaluate).position
        assert isinstance(position, Lookahead)
        evaluate = position.recipe.evaluate
        if moves is not None:
            given = checked_plans(state, 1, position.candidates(1)), checked_plans(state, 2, position.candidates(2))
    parts = OwnParts(
        given, evaluate, None if solve is None else lambda payoffs: players.solved_by(solve, payoffs).astype(float)
    )
    seat.memory["decision"] = decision = choose(state, settings, seat.random, last and last.sequel, parts)
    return decision.orders


def reflex(seat: Seat[State]) -> Answer:
    """The fast policy of `best`'s playouts, alone. It has a move generator of its own."""
    check_reflex(seat.position)
    return policy_move(seat.position)


def check_best(state: State, settings: PlayoutSettings = PLAYOUTS, **_parts: object) -> None:
    check_fit(state, settings.turns, "best cannot play this position", _ANY_MAP)


def check_reflex(state: State) -> None:
    check_fit(state, 0, "reflex cannot play this position", _ANY_MAP)
