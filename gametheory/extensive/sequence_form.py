"""The sequence form (Koller, Megiddo and von Stengel, 1994), and best responses in it.

A sequence is the list of a player's own moves on the way to a node. With perfect recall its last move tells it apart,
so sequence 0 is the empty one and each move of each information set is one more. A plan gives each sequence the
product of its moves' probabilities. The expected payoff is linear in each player's plan.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory.errors import GameError
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, as_fraction, shares_of
from gametheory.matrix.types import Number, Numbers


class Span(NamedTuple):
    """The sequence that leads to an information set, and the range of those that its moves make."""

    parent: int
    start: int
    stop: int


class Sequences:
    """One player's sequences. Each set in `spans` comes after those that lead to it."""

    def __init__(self) -> None:
        self.spans: dict[InformationSet, Span] = {}
        self.size = 1
        self.forgets_at: InformationSet | None = None

    def plan(self, behaviour: Sequence[Number]) -> list[Number]:
        """From the probability of each sequence's last move."""
        plan = list(behaviour)
        for parent, start, stop in self.spans.values():
            for sequence in range(start, stop):
                plan[sequence] *= plan[parent]
        return plan

    def behaviour(self, plan: Sequence[Number], one: Number) -> list[Number]:
        """The reverse of `plan`. At a set that the plan never reaches, all moves are equally likely."""
        behaviour = [one]
        for _, start, stop in self.spans.values():
            weights = plan[start:stop]
            total = sum(weights)
            behaviour += [weight / total for weight in weights] if total else [one / len(weights)] * len(weights)
        return behaviour

    def choices(self, mix_at: Callable[[InformationSet], Sequence[Number]], one: Number) -> list[Number]:
        """The behaviour that plays `mix_at` each set. It asks only about the sets that its own moves lead to."""
        behaviour, is_played = [one], [True]
        for node, span in self.spans.items():
            mix = mix_at(node) if is_played[span.parent] else [0] * len(node.moves)
            behaviour += [one * weight for weight in mix]
            is_played += map(bool, mix)
        return behaviour

    def best_value(self, gains: Numbers, best: Callable[[list[Number]], Number]) -> Number:
        """What a best response gets, where each sequence `gains` so much at the leaves that it ends in."""
        values = gains.tolist()
        for parent, start, stop in reversed(self.spans.values()):
            values[parent] += best(values[start:stop])
        return values[0]


class SequenceForm:
    """Both players' sequences, and for each leaf its two sequences, its payoff and chance's share in reaching it."""

    def __init__(self, nodes: Sequence[Node], exact: bool) -> None:
        self.sides = Sequences(), Sequences()
        self.one: Number = Fraction(1) if exact else 1.0
        rows, cols, chances, payoffs = self._leaves(nodes, exact)
        self.moves = sum(side.size - 1 for side in self.sides)
        self.rows: NDArray[np.intp] = np.array(rows)
        self.cols: NDArray[np.intp] = np.array(cols)
        self.chances: Numbers = np.array(chances)
        try:
            self.payoffs: Numbers = np.array([*map(as_fraction, payoffs)]) if exact else np.array(payoffs, float)
        except OverflowError:
            raise GameError("these payoffs are too large for floating point; solve with exact=True") from None

    def _leaves(self, nodes: Sequence[Node], exact: bool) -> tuple[list[int], list[int], list[Number], list[Number]]:
        rows, cols, chances, payoffs = [], [], [], []
        waiting = [(0, 0, self.one)]
        for node in nodes:
            row, col, chance = waiting.pop()
            if not isinstance(node, InformationSet):
                rows.append(row)
                cols.append(col)
                chances.append(chance)
                payoffs.append(node)
            elif node.player == CHANCE:
                for share in reversed(shares_of(node.probabilities, exact)):
                    waiting.append((row, col, chance * share))
            else:
                side, own = (self.sides[0], row) if node.player == 1 else (self.sides[1], col)
                span = side.spans.get(node)
                if span is None:
                    span = side.spans[node] = Span(own, side.size, side.size + len(node.moves))
                    side.size = span.stop
                elif span.parent != own:
                    side.forgets_at = side.forgets_at or node
                for sequence in range(span.stop - 1, span.start - 1, -1):
                    waiting.append((sequence, col, chance) if node.player == 1 else (row, sequence, chance))
        return rows, cols, chances, payoffs

    def require_recall(self) -> None:
        for side in self.sides:
            if node := side.forgets_at:
                raise GameError(
                    f"the game has imperfect recall: {node.phrase}, player {node.player} has forgotten a move of "
                    "their own or something that they knew, and then a strategy that decides move by move may not "
                    "reach V. Tell those positions apart, or solve gt.extensive_form(game).to_matrix(), which "
                    "mixes whole plans"
                )

    def gains(self, player: int, plan: Sequence[Number], payoffs: Numbers) -> Numbers:
        """What each of `player`'s sequences collects of the leaves' `payoffs` against the other player's plan."""
        own, other = (self.rows, self.cols) if player == 1 else (self.cols, self.rows)
        gains = np.full(self.sides[player - 1].size, 0 * self.one)
        np.add.at(gains, own, self.chances * payoffs * np.array(plan)[other])
        return gains

    def expected(self, behaviours: Sequence[Sequence[Number]], payoffs: Numbers) -> Number:
        """Player 1's expected payoff when both players behave so."""
        row, col = (side.plan(behaviour) for side, behaviour in zip(self.sides, behaviours, strict=True))
        return self.gains(1, col, payoffs) @ np.array(row)

    def security(self, player: int, behaviour: Sequence[Number], payoffs: Numbers) -> Number:
        """Player 1's expected payoff when `player` behaves so, and the other makes a best response."""
        gains = self.gains(3 - player, self.sides[player - 1].plan(behaviour), payoffs)
        return self.sides[2 - player].best_value(gains, min if player == 1 else max)

    def best_moves(self, player: int, behaviour: Sequence[Number]) -> dict[InformationSet, int]:
        """The index of a best move at each of `player`'s sets, against the other player's `behaviour`.

        At a set that the other player never leads to, they are taken to have made as few slips as would get there.
        """
        side, other = self.sides[player - 1], self.sides[2 - player]
        own, others = (self.rows, self.cols) if player == 1 else (self.cols, self.rows)
        slips = [int(not share) for share in behaviour]
        for parent, start, stop in other.spans.values():
            for sequence in range(start, stop):
                slips[sequence] += slips[parent]
        # Each sequence counts only those of its leaves, and of the sets after it, that take the fewest slips.
        leaf_slips = np.where(self.chances == 0, other.size, np.array(slips)[others])
        least = np.full(side.size, other.size)
        np.minimum.at(least, own, leaf_slips)
        payoffs = np.where(leaf_slips == least[own], self.payoffs if player == 1 else -self.payoffs, 0)
        gains = self.gains(player, other.plan([share or self.one for share in behaviour]), payoffs).tolist()
        fewest, moves = least.tolist(), {}
        for node, (parent, start, stop) in reversed(side.spans.items()):
            best = gains.index(max(gains[start:stop]), start, stop)
            moves[node] = best - start
            if fewest[best] < fewest[parent]:
                fewest[parent], gains[parent] = fewest[best], gains[best]
            elif fewest[best] == fewest[parent]:
                gains[parent] += gains[best]
        return moves


def outline(nodes: Sequence[Node]) -> SequenceForm:
    """The form in floats and without its payoffs, which may be too large for them. It is quick to make."""
    return SequenceForm([node if isinstance(node, InformationSet) else 0 for node in nodes], exact=False)
