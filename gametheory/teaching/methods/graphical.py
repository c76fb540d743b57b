"""The graphical method, for a game in which one player has two moves."""

import itertools
from fractions import Fraction
from typing import NamedTuple

from gametheory.display.blocks import Block, Lines, Step
from gametheory.errors import GameError
from gametheory.teaching.diagrams import graph
from gametheory.teaching.methods.frame import Found
from gametheory.teaching.notation import combination, say
from gametheory.teaching.players import Mix, Player


class _Line(NamedTuple):
    """The payoff against one reply, as the probability of the first move goes from 0 to 1."""

    reply: int
    start: Fraction
    slope: Fraction

    def at(self, share: Fraction) -> Fraction:
        return self.start + self.slope * share

    def written(self, letter: str) -> str:
        return combination((self.start, self.slope), ("", letter))


def graphical(row: Player) -> Found:
    if 2 not in row.game.shape:
        size = f"{row.game.shape[0]} x {row.game.shape[1]}"
        raise GameError(f"the graphical method needs two rows or two columns, and this game is {size}")
    player = row if row.game.shape[0] == 2 else row.opponent
    lines = [_Line(reply, second, first - second) for reply, (first, second) in enumerate(player.payoffs.T)]
    crossings = {
        (b.start - a.start) / (a.slope - b.slope) for a, b in itertools.combinations(lines, 2) if a.slope != b.slope
    }
    shares = sorted({Fraction(0), Fraction(1), *(share for share in crossings if 0 < share < 1)})
    envelope = {share: player.security((share, 1 - share)) for share in shares}
    value = max(envelope.values()) if player.is_row else min(envelope.values())
    best = [share for share in shares if envelope[share] == value]
    share, meeting = best[0], [line for line in lines if line.at(best[0]) == value]

    if len(best) > 1:
        blocks, reply = _flat(player, meeting, share, best[-1])
    elif share in (0, 1):
        blocks, reply = _at_an_end(player, meeting, share)
    else:
        blocks, reply = _at_a_crossing(player, meeting, share)
    steps = [_draw(player, lines, shares, sorted({share, best[-1]})), Step(f"Find its {_peak(player)}", blocks)]
    return Found(steps, ((share, 1 - share), reply) if player.is_row else (reply, (share, 1 - share)))


def _peak(player: Player) -> str:
    return "highest point" if player.is_row else "lowest point"


def _draw(player: Player, lines: list[_Line], shares: list[Fraction], best: list[Fraction]) -> Step:
    letter, other, side = player.letter, player.opponent, "lower" if player.is_row else "upper"
    setting = say(
        "Let the {} player play {} with probability ${}$, and {} otherwise. Against each {} the payoff is a line:",
        player.noun,
        player.name(0),
        letter,
        player.name(1),
        other.noun,
    )
    equations = []
    for line in lines:
        weighted = combination(player.payoffs[:, line.reply], (letter, f"(1 - {letter})"))
        forms = dict.fromkeys([weighted, line.written(letter)])
        equations.append(say("{}: ${}$", other.name(line.reply), " = ".join(forms)))
    envelope = say(
        "At each ${}$ the {} player picks the {} line. Those pieces make the {} envelope.",
        letter,
        other.noun,
        "lowest" if player.is_row else "highest",
        side,
    )
    return Step(f"Draw the {side} envelope", [setting, Lines(equations), envelope, graph(player, shares, best)])


def _flat(player: Player, meeting: list[_Line], low: Fraction, high: Fraction) -> tuple[list[Block], Mix]:
    level, other = next(line for line in meeting if line.slope == 0), player.opponent
    where = say("The envelope is flat at its {}, along the line of {}.", _peak(player), other.name(level.reply))
    answer = say(
        "So $V = {}$, and every ${}$ with ${} <= {} <= {}$ is optimal.",
        level.start,
        player.letter,
        low,
        player.letter,
        high,
    )
    reply = say(
        "The {} player plays {}, which pays $V$ against both {}s.", other.noun, other.name(level.reply), player.noun
    )
    return [[*where, " ", *answer], reply], other.pure(level.reply)


def _at_an_end(player: Player, meeting: list[_Line], share: Fraction) -> tuple[list[Block], Mix]:
    other, move = player.opponent, 0 if share else 1
    line = min(meeting, key=lambda line: player.sign * line.at(1 - share))
    where = say("The {} is at the end, ${} = {}$, where $V = {}$.", _peak(player), player.letter, share, line.at(share))
    reply = say(
        "So nobody needs to mix: {} and {}, whose line ends there, make a saddle point.",
        player.name(move),
        other.name(line.reply),
    )
    return [[*where, " ", *reply]], other.pure(line.reply)


def _at_a_crossing(player: Player, meeting: list[_Line], share: Fraction) -> tuple[list[Block], Mix]:
    other, letter = player.opponent, player.letter
    by_slope = sorted(meeting, key=lambda line: line.slope)
    one, two = sorted([by_slope[0], by_slope[-1]])
    weight = two.slope / (two.slope - one.slope)
    crossing = f"{one.written(letter)} = {two.written(letter)}"
    blocks: list[Block] = [
        say("The {} is where the lines of {} cross:", _peak(player), other.names([one.reply, two.reply])),
        Lines([say("${}$, so ${} = {}$ and $V = {}$", crossing, letter, share, one.at(share))]),
    ]
    if len(meeting) > 2:
        template = "In all, {} lines meet there. Any two will do, if one rises and the other falls."
        blocks.append(say(template, len(meeting)))
    terms = other.letter, f"(1 - {other.letter})"
    equal = " = ".join(combination(payoffs[[one.reply, two.reply]], terms) for payoffs in player.payoffs)
    template = "The {} player mixes just those two, with probability ${}$ on {}, so that both {}s pay the same:"
    blocks.append(say(template, other.noun, other.letter, other.name(one.reply), player.noun))
    blocks.append(Lines([say("${}$, so ${} = {}$", equal, other.letter, weight)]))
    return blocks, other.mix({one.reply: weight, two.reply: 1 - weight})
