"""The check for a saddle point, and the formula for a 2 x 2 game that has none."""

import itertools

from gametheory.display.blocks import Lines, Step
from gametheory.errors import GameError
from gametheory.teaching.methods.frame import Found, payoff_table
from gametheory.teaching.notation import bracketed, maths, say
from gametheory.teaching.players import Player


def saddle_check(row: Player) -> Found:
    col, least, greatest = row.opponent, row.payoffs.min(axis=1), row.payoffs.max(axis=0)
    maximin, minimax = least.max(), greatest.min()
    safe_rows, safe_cols = (
        [i for i in row.moves if least[i] == maximin],
        [j for j in col.moves if greatest[j] == minimax],
    )
    saddles = list(itertools.product(safe_rows, safe_cols)) if maximin == minimax else []

    table = payoff_table(row, saddles)._replace(margins=(1, 1))
    table.cells[0].append("row min")
    for line, margin in zip(table.cells[1:], least, strict=True):
        line.append(maths(margin))
    table.cells.append(["column max", *map(maths, greatest), ""])
    levels = say(
        "The maximin, the greatest row minimum, is {}, in {}. The minimax, the least column maximum, is {}, in {}.",
        maximin,
        row.names(safe_rows),
        minimax,
        col.names(safe_cols),
    )
    if not saddles:
        verdict = say("They differ, so there is no saddle point, and ${} <= V <= {}$.", maximin, minimax)
    else:
        template = "They are equal, so {} marked entry is a saddle point: least in its row, and greatest in its column."
        verdict = say(template, "the" if len(saddles) == 1 else "each")
    mixes = (row.pure(safe_rows[0]), col.pure(safe_cols[0])) if saddles else None
    return Found([Step("Look for a saddle point", [table, levels, verdict])], mixes)


def formula_after_saddle_check(row: Player) -> Found:
    if row.game.shape != (2, 2):
        raise GameError(f"the formula is for a 2 x 2 game, and this is {row.game.shape[0]} x {row.game.shape[1]}")
    checked = saddle_check(row)
    if checked.mixes:
        why = say("The formula assumes that both players must mix. With a saddle point they need not, and it can fail.")
        return Found([*checked.steps, Step("The 2 x 2 formula does not apply", [why])], checked.mixes)
    found = formula(row)
    return Found(checked.steps + found.steps, found.mixes)


def formula(row: Player) -> Found:
    """For a 2 x 2 game with no saddle point."""
    (a, b), (c, d) = row.payoffs
    divisor = a - b - c + d
    p, q, value = (d - c) / divisor, (d - b) / divisor, (a * d - b * c) / divisor
    shown_a, shown_b, shown_c, shown_d = map(bracketed, (a, b, c, d))
    products = f"{shown_a} * {shown_d} - {shown_b} * {shown_c}"
    lines = [
        say("$D = a - b - c + d = {} - {} - {} + {} = {}$", a, shown_b, shown_c, shown_d, divisor),
        say("$p = [d - c]/[D] = [{} - {}]/[{}] = {}$, the probability of {}", d, shown_c, divisor, p, row.name(0)),
        say("$q = [d - b]/[D] = [{} - {}]/[{}] = {}$, that of {}", d, shown_b, divisor, q, row.opponent.name(0)),
        say("$V = [ad - bc]/[D] = [{}]/[{}] = {}$", products, divisor, value),
    ]
    idea = say(
        "With no saddle point, each player mixes so that the other's two moves pay the same. Call the first row "
        "$(a, b)$ and the second $(c, d)$. Then $ap + c(1 - p) = bp + d(1 - p)$ and "
        "$aq + b(1 - q) = cq + d(1 - q)$, which give:"
    )
    return Found([Step("Use the 2 x 2 formula", [idea, Lines(lines)])], ((p, 1 - p), (q, 1 - q)))
