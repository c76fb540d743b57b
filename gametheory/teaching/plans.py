"""A tree with hidden moves, worked through its matrix: the plans, each cell as an average, and the way back."""

import collections
import itertools
import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias, cast

from gametheory import display
from gametheory.display.blocks import Block, Lines, Part, Step, Table
from gametheory.extensive.game import ExtensiveGame, pure_strategies
from gametheory.extensive.nodes import CHANCE, InformationSet, as_fraction, shares_of, with_paths
from gametheory.extensive.sequence_form import outline
from gametheory.matrix.dominance import iterated_dominance
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.types import Labels
from gametheory.teaching.players import Mix, capital
from gametheory.teaching.steps import MAX_MOVES, Found, Problem, Working, answer, in_order, say, series

Plan: TypeAlias = dict[InformationSet, int]  # the move at each information set to which the plan can lead

_WIDEST_NAME = 16
_MOST_CELLS_WORKED = 12
_MOST_TERMS = 8


class _Side(NamedTuple):
    """The plans of one player that are shown, by name, and their `places` among all `total` of them."""

    player: int
    sets: list[InformationSet]  # those with a choice
    plans: dict[str, Plan]
    places: list[int]
    total: int
    has_recall: bool

    def moves_at(self, node: InformationSet) -> set[int]:
        return {plan[node] for plan in self.plans.values() if node in plan}

    def in_whole_matrix(self, mix: Mix) -> Mix:
        weights = dict(zip(self.places, mix, strict=True))
        return tuple(weights.get(place, Fraction(0)) for place in range(self.total))


class NormalForm:
    """A tree's matrix, with short names for its plans. Most plans are useless, so a large matrix sheds them."""

    def __init__(self, tree: ExtensiveGame) -> None:
        self._tree, payoffs = tree, tree.to_matrix().payoffs
        kept = MatrixGame(payoffs, *(list(range(count)) for count in payoffs.shape))
        if max(kept.shape) > MAX_MOVES:
            kept = iterated_dominance(kept, weak=True, mixed=False).game
        self._sides = [_side(tree, 1, kept.rows), _side(tree, 2, kept.cols)]
        rows, cols = (list(side.plans) for side in self._sides)
        self.problem = Problem.of(MatrixGame(kept.payoffs, rows, cols, title=tree.title))

    @property
    def statement(self) -> list[Block]:
        """What each plan's name means, and the matrix."""
        return [*self._plans(), *self.problem.statement]

    def worked(self, found: Found) -> Working:
        steps = [Step("List the plans", self._plans()), Step("Fill in the matrix", self._cells())]
        title = self._tree.title
        if found.mixes is None:
            return Working(title, in_order(steps + found.steps))
        pairs = list(zip(self._sides, found.mixes, strict=True))
        back = Step("Back to the tree", [say(_BACK), *(block for pair in pairs for block in _in_the_tree(*pair))])
        row, col = (side.in_whole_matrix(mix) for side, mix in pairs)
        steps += [*found.steps, answer(self.problem.row, *found.mixes), back]
        return Working(title, in_order(steps), self.problem.row.security(found.mixes[0]), row, col)

    def _plans(self) -> list[Block]:
        first, second = self._sides
        template = (
            "A plan has a move for each thing that the player may know. Player 1's plans are the rows, and there are "
            "{}. Player 2's are the columns, and there are {}."
        )
        blocks: list[Block] = [say(template, first.total, second.total)]
        if (len(first.plans), len(second.plans)) != (first.total, second.total):
            template = (
                "Removing weakly dominated plans in turn leaves {} and {}. That keeps $V$, but may lose some optimal "
                "strategies. All that follows is about these plans alone."
            )
            blocks.append(say(template, len(first.plans), len(second.plans)))
        return [*blocks, *_listed(first), *_listed(second)]

    def _cells(self) -> list[Block]:
        if not any(isinstance(node, InformationSet) and node.player == CHANCE for node in self._tree.nodes):
            return [say("Each pair of plans leads to one leaf, whose payoff is the cell."), *self.problem.statement]
        first, second = self._sides
        pairs = list(itertools.product(first.plans, second.plans))
        shown = pairs if len(pairs) <= _MOST_CELLS_WORKED else pairs[: len(second.plans)]
        lines = [
            say("{} against {}: ${}$", row, col, _average(self._tree, first.plans[row] | second.plans[col]))
            for row, col in shown
        ]
        idea = "Once both plans are fixed, only chance is left. A cell is the average of the leaves that it can reach"
        return [
            say("{}{}", idea, ":" if shown is pairs else ". For the first row:"),
            Lines(lines),
            *self.problem.statement,
        ]


def _side(tree: ExtensiveGame, player: int, labels: Labels) -> _Side:
    places = cast(list[int], list(labels))
    sequences = outline(tree.nodes).sides[player - 1]
    moves = pure_strategies(sequences)
    plans = [{node: int(each[place]) for node, each in moves.items() if each[place] >= 0} for place in places]
    sets = [node for node in moves if len(node.moves) > 1]
    names = ["-".join(display.one_line(node.words[plan[node]]) for node in sets if node in plan) for plan in plans]
    if len(set(names)) < len(names) or not all(0 < display.text_width(name) <= _WIDEST_NAME for name in names):
        names = list(display.default_labels(player, len(plans)))
    total = max(map(len, moves.values()), default=1)
    return _Side(player, sets, dict(zip(names, plans, strict=True)), places, total, sequences.forgets_at is None)


def _listed(side: _Side) -> list[Block]:
    """A table of the moves in which the plans differ, and then those in which they agree."""
    blocks: list[Block] = []
    if differing := [node for node in side.sets if len(side.moves_at(node)) > 1]:
        cells: list[list[Part]] = [[f"player {side.player}", *side.plans]]
        for node in differing:
            words = (display.one_line(node.words[plan[node]]) if node in plan else "" for plan in side.plans.values())
            cells.append([node.phrase, *words])
        blocks.append(Table(cells))
    if agreed := [(node, min(side.moves_at(node))) for node in side.sets if len(side.moves_at(node)) == 1]:
        blocks.append(say("All of player {}'s plans that are left agree on these:", side.player))
        blocks.append(Lines([f"{capital(node.phrase)}, {node.action(move)}." for node, move in agreed]))
    return blocks


def _average(tree: ExtensiveGame, chosen: Plan) -> str:
    """A cell as a sum over the leaves, or if they are many, over their payoffs."""
    terms = []
    for leaf, path in with_paths(tree.nodes):
        if not isinstance(leaf, InformationSet) and all(n.player == CHANCE or chosen.get(n) == k for n, k in path):
            chances = (shares_of(node.probabilities, True)[k] for node, k in path if node.player == CHANCE)
            terms.append((as_fraction(leaf), Fraction(math.prod(chances))))
    if len(terms) > _MOST_TERMS:
        totals = collections.defaultdict[Fraction, Fraction](Fraction)
        for payoff, chance in terms:
            totals[payoff] += chance
        terms = list(totals.items())
    mean = sum(payoff * chance for payoff, chance in terms)
    return " + ".join(f"({chance})({payoff})" for payoff, chance in terms) + f" = {mean}"


_BACK = (
    "A mix of plans can be played one decision at a time. Add up the probabilities of the plans that make a move, and "
    "divide by that of all the plans that lead to the decision."
)


def _in_the_tree(side: _Side, mix: Mix) -> list[Block]:
    if not side.has_recall:
        return [say("Player {} forgets, and so must draw a whole plan before the game starts.", side.player)]
    played = [(plan, weight) for plan, weight in zip(side.plans.values(), mix, strict=True) if weight]
    lines = []
    for node in side.sets:
        weights = [sum(weight for plan, weight in played if plan.get(node) == k) for k in range(len(node.moves))]
        if total := sum(weights):
            shares = {node.action(k): Fraction(weight, total) for k, weight in enumerate(weights) if weight}
            mixed = series([say("{} with probability {}", *each) for each in shares.items()])
            lines.append(say("{}, {}.", capital(node.phrase), mixed if len(shares) > 1 else f"always {min(shares)}"))
    return [say("Player {}:", side.player), Lines(lines)] if lines else []
