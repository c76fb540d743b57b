"""The working for a game: by the methods that a textbook would pick, or by the one that is asked for."""

from collections.abc import Callable

from gametheory.api.solvers import extensive_form, is_tree
from gametheory.core.protocols import Position
from gametheory.errors import GameError
from gametheory.markov.game import MarkovGame
from gametheory.matrix.conversion import GameLike
from gametheory.matrix.equilibria import solve_fractions
from gametheory.matrix.game import MatrixGame
from gametheory.teaching.answers import read_moves
from gametheory.teaching.methods import (
    equalise,
    formula,
    formula_after_saddle_check,
    graphical,
    remove_by_eye,
    remove_dominated,
    saddle_check,
)
from gametheory.teaching.plans import NormalForm
from gametheory.teaching.players import Mix, Player, as_matrix, players
from gametheory.teaching.simplex import first_tableau, linear_programs
from gametheory.teaching.steps import Found, Problem, Working
from gametheory.teaching.symmetry import by_symmetry, is_easy_by_symmetry
from gametheory.teaching.tree_search import work_tree
from gametheory.teaching.trees import as_problem


def working(game: GameLike | Position, method: str = "textbook") -> Working:
    """Solve a game step by step, in exact fractions.

    Args:
        game: Anything that `solve` takes, with at most 16 moves a side, or a small tree. A tree with hidden
            information or simultaneous moves is worked as its matrix.
        method: "textbook" looks for a saddle point, removes what is dominated, and solves the rest in the simplest way.
            The others are "saddle", "dominance", "formula", "graphical", "indifference", "symmetric", "lp" and
            "simplex".

    Returns:
        The steps, with `value`, `row` and `col` if they reach an answer.

    Example:
        >>> import gametheory as gt
        >>> steps = gt.teaching.working([[2, -1], [-1, 1]])
        >>> print(steps.value, [step.title for step in steps.steps])
        1/5 ['1. The game', '2. Look for a saddle point', '3. Use the 2 x 2 formula', '4. The answer']
    """
    if method not in _METHODS:
        raise GameError(f"method must be one of {', '.join(_METHODS)}, not {method!r}")
    if isinstance(game, MarkovGame):
        raise GameError("a Markov game is worked by teaching.shapley(game, discount)")
    if not isinstance(posed := as_problem(game), MatrixGame):
        if method != "textbook":
            raise GameError(f"the method {method!r} is for a matrix game, and this is a tree")
        return work_tree(posed)
    if is_tree(game):
        plans = NormalForm(extensive_form(game))
        return plans.worked(_METHODS[method](plans.problem.row))
    problem = Problem.of(posed)
    return problem.worked(_METHODS[method](problem.row))


def dominance(game: GameLike | Position, *, weak: bool = False, mixed: bool = True) -> Working:
    """The steps of `iterated_dominance`, with the comparison behind each.

    Args:
        game: Anything that `solve` takes.
        weak: Whether to remove weakly dominated strategies too.
        mixed: Whether a mix of strategies may do the dominating.

    Returns:
        The steps, with an answer if only one cell is left.

    Example:
        >>> import gametheory as gt
        >>> print(gt.teaching.dominance([[3, 1], [3, 0]], weak=True).value)
        1
    """
    problem = Problem.of(as_matrix(game))
    return problem.worked(_by_dominance(problem.row, weak, mixed))


def indifference(game: GameLike | Position, rows: object = None, cols: object = None) -> Working:
    """The indifference equations for a guess at the supports, which are the moves that each player uses.

    Args:
        game: Anything that `solve` takes.
        rows: The labels of the rows that are used, or their places counting from 1. By default, all.
        cols: The columns, likewise.

    Returns:
        The steps. If the guess fails, the last says why, and `value` is None.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.indifference([[3, 1], [4, 3]])[-1]
        4. The guess fails
        p1 = -1 is negative, so it is not a probability. Try another guess, perhaps without row R1.
    """
    game = as_matrix(game)
    problem, (row, col) = Problem.of(game), players(game)
    return problem.worked(equalise(problem.row, _support(row, rows), _support(col, cols)))


def _support(player: Player, guess: object) -> list[int]:
    if not (moves := sorted(player.moves if guess is None else read_moves(player, guess))):
        raise GameError(f"a support needs at least one {player.noun}")
    return moves


def _as_a_textbook_would(row: Player) -> Found:
    checked = saddle_check(row)
    if checked.mixes:
        return checked
    if is_easy_by_symmetry(row):
        found = by_symmetry(row)
        return Found(checked.steps + found.steps, found.mixes)
    steps, left = checked.steps, row
    if row.game.shape != (2, 2):
        step, left = remove_by_eye(row)
        steps.append(step)
    found = _by_the_simplest_method(left)
    assert found.mixes
    return Found(steps + found.steps, _in_whole_game(row, left, found.mixes))


def _by_the_simplest_method(row: Player) -> Found:
    m, n = row.game.shape
    if 2 in (m, n):
        return formula(row) if m == n else graphical(row)
    solved = solve_fractions(row.payoffs)
    return _by_indifference(row) if solved.row.all() and solved.col.all() else _by_simplex(row)


def _by_dominance(row: Player, weak: bool = False, mixed: bool = True) -> Found:
    step, left = remove_dominated(row, weak, mixed)
    is_solved = left.game.shape == (1, 1)
    return Found([step], _in_whole_game(row, left, (left.pure(0), left.pure(0))) if is_solved else None)


def _by_indifference(row: Player) -> Found:
    return equalise(row, list(row.moves), list(row.opponent.moves))


def _by_simplex(row: Player) -> Found:
    return first_tableau(Problem(row, [])).found()


def _in_whole_game(row: Player, left: Player, mixes: tuple[Mix, Mix]) -> tuple[Mix, Mix]:
    """Mixes of the moves that are `left`, with 0 for the others."""

    def widened(whole: Player, part: Player, mix: Mix) -> Mix:
        return whole.mix({whole.labels.index(label): weight for label, weight in zip(part.labels, mix, strict=True)})

    return widened(row, left, mixes[0]), widened(row.opponent, left.opponent, mixes[1])


_METHODS: dict[str, Callable[[Player], Found]] = {
    "textbook": _as_a_textbook_would,
    "saddle": saddle_check,
    "dominance": _by_dominance,
    "formula": formula_after_saddle_check,
    "graphical": graphical,
    "indifference": _by_indifference,
    "symmetric": by_symmetry,
    "lp": linear_programs,
    "simplex": _by_simplex,
}
