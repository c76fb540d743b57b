"""The two players' linear programs, written out."""

from gametheory.display.blocks import Block, Lines, Step
from gametheory.teaching.methods.frame import Found
from gametheory.teaching.notation import combination, numbered, say
from gametheory.teaching.players import Player


def linear_programs(row: Player) -> Found:
    duality = say("Each program is the dual of the other, so they have the same optimum: $v = w = V$.")
    first, second = _program(row), _program(row.opponent)
    return Found(
        [Step("The row player's linear program", first), Step("The column player's linear program", [*second, duality])]
    )


def _program(player: Player) -> list[Block]:
    other, names = player.opponent, numbered(player.letter, player.moves)
    aim, bound, relation = ("Maximise", "v", ">=") if player.is_row else ("Minimise", "w", "<=")
    lines = [
        say("${} {} {}$, against {}", combination(player.payoffs[:, reply], names), relation, bound, other.name(reply))
        for reply in other.moves
    ]
    lines += [say("${} = 1$", " + ".join(names)), say("${} >= 0$, with ${}$ of either sign", ", ".join(names), bound)]
    meaning = "guarantees" if player.is_row else "concedes at most"
    template = "{} ${}$, which the mix ${}$ {}, subject to:"
    return [say(template, aim, bound, player.letter, meaning), Lines(lines)]
