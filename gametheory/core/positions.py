"""From what a user passes to the position that a search takes."""

from collections.abc import Sequence
from dataclasses import replace

from gametheory.core.checks import refuse_to_peek
from gametheory.core.evaluators import each_position
from gametheory.core.grown_moves import Grower, GrownMoves
from gametheory.core.lookahead import Lookahead, Recipe
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    PlaysOn,
    Position,
    SimultaneousPosition,
    UsersPosition,
    has_method,
    is_simultaneous,
    offers,
)
from gametheory.errors import GameError, whole_number


def as_position(
    state: UsersPosition,
    candidates: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Position:
    """`state` itself if its own moves and scores are to be used, and otherwise a `Lookahead` over it."""
    for name, function in ("moves", moves), ("evaluate", evaluate):
        if function is not None and not callable(function):
            raise GameError(f"{name} must be a function, not {function!r:.100}; help(gt.compare) gives its arguments")
    if isinstance(state, type):
        raise GameError(f"{state.__name__} is not a position: it is a class, so call it to make one")
    refuse_to_peek(state)
    most = None if candidates is None else whole_number("candidates", candidates, 1)
    if offers(state, "default_parts"):
        recipe = Recipe(state, moves, evaluate, state.default_parts(candidates, settings), most)
    else:
        if settings is not None:
            raise GameError(f"{type(state).__name__} takes no settings")
        check_methods(state, moves, evaluate)
        # A game that is left whole stays compiled.
        if moves is None and evaluate is None and not _has_more_moves(state, most):
            return state
        listing = moves.start if isinstance(moves, GrownMoves) else moves
        if listing and not has_method(state, "moves") and isinstance(evaluate, PlaysOn):
            evaluate = evaluate.with_moves(listing)
        recipe = Recipe(state, moves, evaluate, None, most)
    if isinstance(moves, GrownMoves):
        recipe = replace(recipe, moves=_grower(moves, recipe))
    return Lookahead(recipe)


def _has_more_moves(state: UsersPosition, most: int | None) -> bool:
    return most is not None and is_simultaneous(state) and most < max(len(state.moves(1)), len(state.moves(2)))


def _grower(plan: GrownMoves, recipe: Recipe) -> Grower:
    own = replace(recipe, moves=plan.start, most=None)

    def start(position: UsersPosition, player: int) -> Sequence[Move]:
        moves = own.candidates(position, player)
        return moves if plan.start else list(moves)[:1]

    evaluate = recipe.evaluator or each_position(lambda position: position.score())
    return Grower(replace(plan, most=recipe.most or plan.most), start, evaluate)


def simultaneous_form(state: UsersPosition) -> UsersPosition:
    """The form in which both move at once, if the game has two."""
    return state.simultaneous_form() if offers(state, "simultaneous_form") else state


def own_position(position: Position) -> UsersPosition:
    """The game's own position, which is what results hold and users' functions are given."""
    return position.position if isinstance(position, Lookahead) else position


def require_simultaneous(position: Position, otherwise: str) -> SimultaneousPosition:
    if not is_simultaneous(position):
        raise GameError(otherwise)
    return position


def check_methods(state: object, moves: MoveGenerator | None = None, evaluate: Evaluator | None = None) -> None:
    """The caller's functions take the place of some of the game's."""
    if moves is None and evaluate is None and not is_simultaneous(state):
        needed = ["player", "moves", "play", "score"]
    elif not is_simultaneous(state) and has_method(state, "play"):
        raise GameError("moves= and evaluate= are for games in which both players move at once")
    else:
        has_moves = moves.start if isinstance(moves, GrownMoves) else moves
        needed = ([] if has_moves else ["moves"]) + ([] if evaluate else ["step", "score"])
    if missing := [name for name in needed if not callable(getattr(state, name, None))]:
        raise GameError(
            f"{type(state).__name__} is not a position: it has no method {', '.join(missing)}. A turn-taking game "
            "needs player, moves, play and score, and a simultaneous one needs moves, step and score"
        )
    if isinstance(getattr(type(state), "chances", None), property) and getattr(state, "chances", None) == []:
        raise GameError("chances() must be a method, and not a property")
