"""The indifference equations, for a guess at the moves that each player uses."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gametheory.display.blocks import Block, Lines, Part, Step
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.methods.frame import Found
from gametheory.teaching.notation import combination, numbered, say, series, vector
from gametheory.teaching.players import Mix, Player, capital


def equalise(row: Player, rows: Sequence[int], cols: Sequence[int]) -> Found:
    guess = say(
        "Guess that the players use {}, and {}. An optimal mix uses only best replies, so each player's mix must make "
        "all the moves that the other uses pay the same, $V$. No move that is left out may do better.",
        row.names(rows),
        row.opponent.names(cols),
    )
    steps, mixes = [Step("Guess the supports", [guess])], []
    for player, used, replies in (row, rows, cols), (row.opponent, cols, rows):
        blocks, mix = _solve_equations(player, used, replies)
        fault = None if mix is None else _fault(player, mix, replies[0])
        steps.append(Step(f"Make the {player.opponent.noun} player indifferent", blocks))
        if mix is None or fault:
            why = fault or say("No mix of {} fits these conditions. Try other supports.", player.names(used))
            return Found([*steps, Step("The guess fails", [why])])
        blocks.append(_passes(player, mix, replies))
        mixes.append(mix)
    return Found(steps, (mixes[0], mixes[1]))


def _solve_equations(player: Player, used: Sequence[int], replies: Sequence[int]) -> tuple[list[Block], Mix | None]:
    """The equations and their solution. If they have many, one that passes every test, or None."""
    from flint import fmpq, fmpq_mat

    other, names = player.opponent, numbered(player.letter, used)
    sides = [combination(player.payoffs[used, reply], names) for reply in replies]
    lines = [say("${} = V$, against {}", side, other.name(reply)) for side, reply in zip(sides, replies, strict=True)]
    blocks: list[Block] = [
        say(
            "Let ${}$ be the {} of {}.",
            ", ".join(names),
            "probabilities" if used[1:] else "probability",
            player.names(used),
        ),
        Lines([*lines, say("${} = 1$", " + ".join(names))]),
    ]
    system = [*([*player.payoffs[used, reply], -1, 0] for reply in replies), [*[1] * len(used), 0, 1]]
    reduced, rank = fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in line] for line in system]).rref()
    exact = np.array([[Fraction(int(entry.p), int(entry.q)) for entry in line] for line in reduced.tolist()])
    pivots = (exact[:rank] != 0).argmax(axis=1).tolist()
    if len(used) + 1 in pivots:
        return [*blocks, say("These equations contradict each other: they have no solution.")], None
    unknowns = [*names, "V"]
    free = [k for k in range(len(unknowns)) if k not in pivots]
    terms = ["", *(unknowns[k] for k in free)]
    solved = [
        f"{unknowns[k]} = {combination([line[-1], *-line[free]], terms)}"
        for k, line in zip(pivots, exact, strict=False)
    ]
    solution = series([say("${}$", each) for each in solved])
    if not free:
        return [*blocks, say("The solution is {}.", solution)], player.mix(dict(zip(used, exact[:, -1], strict=False)))
    blocks.append(say("They have many solutions: {}, for any ${}$.", solution, ", ".join(terms[1:])))
    if (mix := _sound_solution(player, used, replies)) is None:
        return [*blocks, say("Each has a negative probability, or lets another {} do better.", other.noun)], None
    return [*blocks, say("Take ${} = {}$.", player.letter, vector(mix))], mix


def _sound_solution(player: Player, used: Sequence[int], replies: Sequence[int]) -> Mix | None:
    """A mix against which all of `replies` are best. Each condition on it is a column of one game."""
    margins = player.sign * (player.payoffs[used] - player.payoffs[used, replies[0]][:, None])
    found = solve_fractions(np.hstack([margins, -margins[:, replies]]))
    return player.mix(dict(zip(used, found.row, strict=True))) if found.value >= 0 else None


def _fault(player: Player, mix: Mix, guessed_reply: int) -> list[Part] | None:
    other, results = player.opponent, player.results(mix)
    if min(mix) < 0:
        move = mix.index(min(mix))
        template = "${}{} = {}$ is negative, so it is not a probability. Try another guess, perhaps without {}."
        return say(template, player.letter, move + 1, mix[move], player.name(move))
    if results[guessed_reply] == player.security(mix):
        return None
    better = player.best_replies(mix)[0]
    template = "{} was left out, but against this mix it pays {}, not {}, so the {} player would switch to it."
    return say(template, capital(other.name(better)), results[better], results[guessed_reply], other.noun)


def _passes(player: Player, mix: Mix, replies: Sequence[int]) -> list[Part]:
    other, results = player.opponent, player.results(mix)
    if not (left_out := [reply for reply in other.moves if reply not in replies]):
        return say("No probability is negative.")
    facts = series([say("{} pays {}", other.name(reply), results[reply]) for reply in left_out])
    return say("No probability is negative, and the {} player gains nothing by a move left out: {}.", other.noun, facts)
