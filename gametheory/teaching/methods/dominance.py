"""The removal of dominated strategies, with the comparison behind each."""

from gametheory.display.blocks import Block, Lines, Part, Step
from gametheory.matrix.dominance import Removal, iterated_dominance
from gametheory.teaching.methods.frame import payoff_table
from gametheory.teaching.notation import say, series
from gametheory.teaching.players import Player, capital


def remove_dominated(row: Player, weak: bool, mixed: bool) -> tuple[Step, Player]:
    """The step, and the row player of the game that is left."""
    removals, lines = iterated_dominance(row.game, weak=weak, mixed=mixed).steps, []
    if not removals:
        by = "another, or by a mix of others" if mixed else "another"
        nothing = say("No row or column is {}dominated by {}.", "" if weak else "strictly ", by)
        return Step("Look for dominated strategies", [nothing]), row
    for removal in removals:
        player = row if removal.player == "row" else row.opponent
        lines.append(_comparison(player, removal))
        kept = [move for move in player.moves if player.labels[move] != removal.strategy]
        sides = (kept, row.opponent.moves) if player.is_row else (row.moves, kept)
        row = Player(row.game.subgame(*sides), is_row=True)
    idea = say(
        "A move is dominated if {} does as well against every reply, and better against some; strictly, if against "
        "all. Rows want more, and columns less. Remove each in turn, comparing only the entries that are left:",
        "another move, or a mix of others," if mixed else "another",
    )
    blocks: list[Block] = [idea, Lines(lines), payoff_table(row)]
    if not all(removal.strict for removal in removals):
        blocks.append(say("Removing a weakly dominated move keeps $V$, but may lose some optimal strategies."))
    return Step("Remove dominated strategies", blocks), row


def _comparison(player: Player, removal: Removal) -> list[Part]:
    move = player.labels.index(removal.strategy)
    mix = player.mix({player.labels.index(label): weight for label, weight in removal.by})
    pairs = zip(player.payoffs[move], player.results(mix), strict=True)
    facts = [
        say("${} {} {}$", own, "=" if own == other else "<" if own < other else ">", other) for own, other in pairs
    ]
    how = "strictly" if removal.strict else "weakly"
    return say("{} is {} dominated by {}: {}.", capital(player.name(move)), how, player.in_words(mix), series(facts))
