"""What solving a tree returns."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from gametheory import display
from gametheory.errors import player_number
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import InformationSet, distinct
from gametheory.extensive.sequence_form import Sequences
from gametheory.matrix.types import Number

_MOST_SENTENCES = 20


@dataclass(eq=False, repr=False)
class TreeSolution:
    """V, an optimal behavioural strategy for each player, and the proof: `lower` <= V <= `upper`.

    Attributes:
        value: V, player 1's expected payoff.
        row: For what player 1 knows at each information set, the probability of each move.
        col: Likewise for player 2.
        lower: What `row` gets against a best response.
        upper: What `col` concedes to a best response.
        game: The tree that was solved.

    Example:
        >>> import gametheory as gt
        >>> print(gt.solve(gt.games.kuhn(), exact=True).row["the jack"]["bet"])
        1/3
    """

    game: ExtensiveGame
    sides: Sequence[Sequences]
    behaviours: Sequence[Sequence[Number]]
    lower: Number
    upper: Number

    _repr_html_ = display.notebook_view

    @property
    def value(self) -> Number:
        return self.lower + (self.upper - self.lower) / 2

    @functools.cached_property
    def row(self) -> dict[Hashable, dict[Hashable, Number]]:
        return {node.name: dict(zip(node.moves, mix, strict=True)) for node, mix in self.mixes(1).items()}

    @functools.cached_property
    def col(self) -> dict[Hashable, dict[Hashable, Number]]:
        return {node.name: dict(zip(node.moves, mix, strict=True)) for node, mix in self.mixes(2).items()}

    def mixes(self, player: int, *, reached: bool = False) -> dict[InformationSet, Sequence[Number]]:
        """The moves' probabilities at all of a player's sets, or only at those `reached` by their own strategy."""
        side, behaviour = self.sides[player_number(player) - 1], self.behaviours[player - 1]
        plan = side.plan(behaviour)
        return {
            node: behaviour[start:stop]
            for node, (parent, start, stop) in side.spans.items()
            if plan[parent] or not reached
        }

    def sentences(self, player: int) -> list[str]:
        """A player's strategy in words.

        Args:
            player: 1 or 2.

        Returns:
            A sentence for each information set that has a choice, and that the strategy can lead to.

        Example:
            >>> import gametheory as gt
            >>> gt.solve(gt.games.kuhn(), exact=True).sentences(1)[0]
            'with the jack, check 2/3 of the time and bet 1/3 of the time'
        """
        mixes = self.mixes(player, reached=True)
        return [_sentence(node, mix) for node, mix in mixes.items() if len(mix) > 1]

    def to_dict(self) -> dict[str, Number | dict[Hashable, dict[str, Number]]]:
        """The solution as plain data.

        Returns:
            `value`, `lower`, `upper`, `row` and `col`, with the information sets and moves as text.

        Example:
            >>> import gametheory as gt
            >>> gt.solve(gt.games.kuhn()).to_dict()["col"]["the king after a bet"]
            {'fold': 0.0, 'call': 1.0}
        """
        strategies = {}
        for key, mixes in ("row", self.mixes(1)), ("col", self.mixes(2)):
            shares = [dict(zip(node.words, mix, strict=True)) for node, mix in mixes.items()]
            strategies[key] = dict(zip(distinct([str(node.name) for node in mixes]), shares, strict=True))
        return {"value": self.value, **strategies, "lower": self.lower, "upper": self.upper}

    def blocks(self) -> list[display.Block]:
        """What the solution says, for any medium to show."""
        payoffs = np.array([node for node in self.game.nodes if not isinstance(node, InformationSet)])
        value, lower, upper = (display.computed(number, payoffs) for number in (self.value, self.lower, self.upper))
        blocks: list[display.Block] = [["V = ", value]]
        for player, claim, bound in (1, "gets at least", lower), (2, "concedes at most", upper):
            sentences = self.sentences(player)
            blocks.append(
                [f"{display.one_line(self.game.players[player - 1])} {claim} ", bound, ":" if sentences else ""]
            )
            blocks += [f"  {sentence}" for sentence in sentences[:_MOST_SENTENCES]]
            if len(sentences) > _MOST_SENTENCES:
                blocks.append(f"  and so on at {len(sentences) - _MOST_SENTENCES:,} more information sets")
        return blocks

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def _sentence(node: InformationSet, mix: Sequence[Number]) -> str:
    played = display.support(np.array(mix))
    words = [node.action(k) for k in played]
    if len(played) == 1:
        return f"{node.phrase}, always {words[0]}"
    shares = display.shares([mix[k] for k in played])
    # "take 1 2/3 of the time" would read as a mixed number.
    layout = "{} ({} of the time)" if any(word[-1].isdigit() for word in words) else "{} {} of the time"
    parts = (layout.format(word, share) for word, share in zip(words, shares, strict=True))
    return f"{node.phrase}, {display.listed(parts)}"
