"""From what a user passes to the position that a search takes."""

from collections.abc import Sequence
from dataclasses import replace

from gametheory._runtime.kernel import is_ours
from gametheory.core.batched import Batched
from gametheory.core.candidates import ALL_MOVES, Candidates
from gametheory.core.candidates import own_position as own_position
from gametheory.core.checks import refuse_to_peek
from gametheory.core.evaluators import BY_SCORE, EVALUATORS_PAYOFFS
from gametheory.core.grown_moves import Grower, GrownMoves
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    SimultaneousPosition,
    UsersPosition,
    has_method,
    is_simultaneous,
    name_of,
    offers,
)
from gametheory.errors import GameError, whole_number

_EVALUATOR_MAKERS = "playouts", "network"


def as_position(
    position: UsersPosition,
    candidates: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Position:
    """`position` as a search takes it: itself, or the game of its candidates."""
    return candidates_for(position, candidates, settings, moves, evaluate).over(position)


def candidates_for(
    position: UsersPosition,
    most: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
) -> Candidates:
    """Check the arguments that searches share with `compare`. The caller's functions take the place of the game's."""
    for name, function in ("moves", moves), ("evaluate", evaluate):
        if function is not None and not callable(function):
            raise GameError(f"{name} must be a function, not {function!r:.100}; help(gt.compare) gives its arguments")
    if getattr(evaluate, "__qualname__", None) in _EVALUATOR_MAKERS and is_ours(evaluate):
        raise GameError(f"{name_of(evaluate)} makes an evaluator, so call it: add () after its name in evaluate=")
    if isinstance(position, type):
        raise GameError(f"{position.__name__} is not a position: it is a class, so call it to make one")
    refuse_to_peek(position)
    most = None if most is None else whole_number("candidates", most, 1)
    if offers(position, "default_parts"):
        own = position.default_parts(most, settings)
        chosen = Candidates(moves or own.moves, evaluate or own.evaluate, own.score, own.is_over, most, position)
        chosen, default_moves = replace(chosen, measure=own.measure), own.moves
    else:
        if settings is not None:
            raise GameError(f"{type(position).__name__} takes no settings")
        check_methods(position, moves, evaluate)
        if moves is None and evaluate is None and not _has_more_moves(position, most):
            return ALL_MOVES
        chosen = Candidates(moves, _playing_on(position, moves, evaluate), most=most, root=position)
        default_moves = None
    if evaluate is not None:
        chosen = replace(chosen, measure=getattr(evaluate, "measure", EVALUATORS_PAYOFFS) or chosen.measure)
    if isinstance(moves, GrownMoves):
        return replace(chosen, moves=_grower(moves, replace(chosen, moves=moves.start or default_moves)))
    return chosen


def refuse_unused(
    position: UsersPosition, settings: object, moves: MoveGenerator | None, evaluate: Evaluator | None, has_limit: bool
) -> None:
    """Refuse arguments of an exact search that could have no effect."""
    if settings is not None and moves is not None and evaluate is not None and not isinstance(moves, GrownMoves):
        raise GameError("settings= is for the game's own moves and evaluation, and moves= and evaluate= replace both")
    ends_by_score = has_method(position, "score") and not offers(position, "default_parts")
    has_no_use = ends_by_score or isinstance(evaluate, Batched)
    if evaluate is not None and has_no_use and not has_limit and not isinstance(moves, GrownMoves):
        raise GameError(
            "evaluate= scores the last turn before a limit, and this search has none, so give a depth. "
            'To have a bot play by it, write gt.bot("nash", evaluate=...)'
        )


def _has_more_moves(position: UsersPosition, most: int | None) -> bool:
    if most is None:
        return False
    if not is_simultaneous(position):
        raise GameError("candidates= is for games in which both players move at once")
    return most < max(len(position.moves(1)), len(position.moves(2)))


def _playing_on(position: UsersPosition, moves: MoveGenerator | None, evaluate: Evaluator | None) -> Evaluator | None:
    """An evaluator that plays later turns needs the caller's `moves` in a game that lists none."""
    listing = moves.start if isinstance(moves, GrownMoves) else moves
    if isinstance(evaluate, Batched) and listing:
        return replace(evaluate, candidates=Candidates(listing))
    with_moves = getattr(evaluate, "with_moves", None)
    return with_moves(listing) if with_moves and listing and not has_method(position, "moves") else evaluate


def _grower(plan: GrownMoves, first: Candidates) -> Grower:
    uncut = replace(first, most=None)

    def start(position: UsersPosition, player: int) -> Sequence[Move]:
        moves = uncut.moves_at(position, player)
        return moves if plan.start else list(moves)[:1]

    return Grower(replace(plan, most=first.most or plan.most), start, first.evaluate or BY_SCORE)


def simultaneous_form(position: UsersPosition) -> UsersPosition:
    """The form in which both move at once, if the game has two."""
    return position.simultaneous_form() if offers(position, "simultaneous_form") else position


def require_simultaneous(position: Position, otherwise: str) -> SimultaneousPosition:
    if not is_simultaneous(position):
        raise GameError(otherwise)
    return position


def check_methods(position: object, moves: MoveGenerator | None = None, evaluate: Evaluator | None = None) -> None:
    """The caller's functions take the place of some of the game's."""
    is_in_turns = not is_simultaneous(position) and (has_method(position, "play") or not (moves or evaluate))
    if is_in_turns and (moves or not isinstance(evaluate, Batched | None)):
        raise GameError(
            "moves= and evaluate= are for games in which both players move at once. A game in turns takes only "
            "evaluate=gt.batched(...) or a learnt value"
        )
    if is_in_turns:
        needed = ["player", "moves", "play", "score"]
    else:
        has_moves = moves.start if isinstance(moves, GrownMoves) else moves
        needed = ([] if has_moves else ["moves"]) + ([] if evaluate else ["step", "score"])
    if missing := [name for name in needed if not callable(getattr(position, name, None))]:
        raise GameError(
            f"{type(position).__name__} is not a position: it has no method {', '.join(missing)}. A turn-taking game "
            "needs player, moves, play and score, and a simultaneous one needs moves, step and score"
            + ". For a tree written as lists, use gt.games.tree"
            * isinstance(position, list | dict)
        )
    if isinstance(getattr(type(position), "chances", None), property) and getattr(position, "chances", None) == []:
        raise GameError("chances() must be a method, and not a property")
