"""A symmetric game, solved as one: V is known at once, and one mix serves both players."""

from fractions import Fraction

from gametheory.display.blocks import Block, Lines, Step
from gametheory.errors import GameError
from gametheory.matrix.dominance import iterated_dominance
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.methods import comparison, passes, solve_equations, sound_solution
from gametheory.teaching.players import Mix, Player
from gametheory.teaching.steps import Found, combination, numbered, payoff_table, say

_FEW_MOVES = 4


def is_symmetric(row: Player) -> bool:
    """Whether swapping seats swaps the payoffs: the table plus its transpose is 0, or some other constant."""
    table = row.payoffs
    return len(table) == len(table.T) and bool((table + table.T == 2 * table[0, 0]).all())


def is_easy_by_symmetry(row: Player) -> bool:
    """Whether the game is symmetric, and a student could guess the support: all the moves, or some of a few."""
    if not is_symmetric(row):
        return False
    _, left = _without_dominated(row)
    return len(left.moves) <= _FEW_MOVES or sound_solution(left, left.moves, left.moves) is not None


def by_symmetry(row: Player) -> Found:
    if not is_symmetric(row):
        raise GameError(
            "a symmetric game is square, and each entry is minus its mirror image across the diagonal, or adds up "
            "with it to one constant. This one is not so; are its rows and columns in the same order?"
        )
    value = row.payoffs[0, 0]
    mirror = say("{} less", 2 * value) if value else "minus"
    idea = say(
        "Each entry is {} its mirror image across the diagonal, so the game is symmetric: it is the same for both "
        "players. Any mix gets {} against a copy of itself, so $V = {}$. A mix that is optimal for one player is "
        "optimal for the other, and we need only find one.",
        mirror,
        value,
        value,
    )
    removals, left = _without_dominated(row)
    blocks, mix = _one_mix(left, value)
    whole = row.mix({row.labels.index(label): weight for label, weight in zip(left.labels, mix, strict=True)})
    steps = [Step("Use the symmetry", [idea]), *removals, Step(f"Find a mix that is sure of {value}", blocks)]
    return Found(steps, (whole, whole))


def _without_dominated(row: Player) -> tuple[list[Step], Player]:
    lines = []
    while removals := iterated_dominance(row.game, weak=True, mixed=False).steps:
        lines.append(comparison(row, removals[0]))  # rows go first, and a column is dominated only if its row is
        kept = [move for move in row.moves if row.labels[move] != removals[0].strategy]
        row = Player(row.game.subgame(kept, kept), is_row=True)
    idea = say(
        "If a row is dominated, so is its column. Remove the two together, and the game stays symmetric. That keeps "
        "$V$, though a move that is only weakly dominated may be in some optimal mix."
    )
    return [Step("Remove dominated strategies", [idea, Lines(lines), payoff_table(row)])] if lines else [], row


def _one_mix(row: Player, value: Fraction) -> tuple[list[Block], Mix]:
    moves, names = list(row.moves), numbered("p", row.moves)
    needs = [
        say("${} >= {}$, against {}", combination(payoffs, names), value, row.opponent.name(reply))
        for reply, payoffs in enumerate(row.payoffs.T)
    ]
    blocks: list[Block] = [say("A mix $p$ is optimal if no column holds it below {}:", value), Lines(needs)]
    idea = "The opponent may use the same mix, so each move that is played makes its own line an equation. "
    if sound_solution(row, moves, moves):
        used = replies = moves
        blocks.append(say("{}Try them all as equations.", idea))
    else:
        corner = solve_fractions(row.payoffs).row
        used = [move for move in moves if corner[move]]
        replies = [reply for reply in moves if row.results(corner)[reply] == value]
        template = "{}No probabilities make them all equations, so try fewer. Guess that ${} = 0$."
        blocks.append(say(template, idea, " = ".join(names[move] for move in moves if move not in used)))
        if extra := [reply for reply in replies if reply not in used]:
            blocks.append(say("To pin the mix down, keep the equation for {} too.", row.opponent.names(extra)))
    solving, mix = solve_equations(row, used, replies, value)
    assert mix
    return [*blocks, *solving, passes(row, mix, replies)], mix
