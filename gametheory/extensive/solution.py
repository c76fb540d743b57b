"""A tree's solution. Only what best responses have proved is returned."""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gametheory import display
from gametheory.errors import LimitError, SolverError, player_number
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.nodes import CHANCE, InformationSet, Node, distinct, shares_of
from gametheory.extensive.sequence_form import SequenceForm, Sequences, Span, outline
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.types import Number, Numbers

MAX_EXACT_MOVES = 2_500
MAX_EXACT_NODES = 20_000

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


def solve_tree(game: ExtensiveGame, exact: bool) -> TreeSolution:
    from gametheory.extensive.linear_program import plans_in_floats  # HiGHS is slow to import

    if exact:
        return _solve_exactly(game, to_fraction)
    form = SequenceForm(game.nodes, exact=False)
    form.require_recall()
    payoffs, offset = _centred(form.payoffs)
    found = _proved(game, form, plans_in_floats(form, payoffs), payoffs)
    is_small = _is_small(game, form)
    if _is_close(found, form, payoffs, is_small):
        return TreeSolution(game, form.sides, found.behaviours, found.lower + offset, found.upper + offset)
    if not is_small:
        raise SolverError(
            f"floating point only shows that V is between {found.lower + offset} and {found.upper + offset}, and the "
            "tree is too large for exact arithmetic. Are its payoffs or probabilities of very different sizes?"
        )
    return _solve_exactly(game, float)


def _is_close(found: TreeSolution, form: SequenceForm, payoffs: Numbers, is_small: bool) -> bool:
    """Whether floats have done well enough. One huge payoff must not excuse a gap as large as those that decide V."""
    gap, spread, sizes = found.upper - found.lower, float(np.ptp(payoffs)), np.abs(payoffs)
    if gap > 2 * allowed_gap(0.0, spread):
        return False
    if is_small:  # exact arithmetic is at hand, so even the rounding in the bounds counts against them
        smallest = sizes.min(initial=spread, where=sizes > 0)
        return bool(gap + 1e-15 * spread <= 1e-9 * max(min(1, spread), smallest, abs(float(found.value))))
    return bool(gap <= 1e-9 * max(1, form.expected(found.behaviours, sizes)))


def _solve_exactly(game: ExtensiveGame, kind: Callable[[Number], Number]) -> TreeSolution:
    """`kind` is the type of number to answer in."""
    from gametheory.extensive.linear_program import basis_in_floats, solve_in_fractions

    rough = outline(game.nodes)
    rough.require_recall()
    if not _is_small(game, rough):
        raise LimitError(
            f"exact arithmetic is limited to {MAX_EXACT_NODES:,} nodes and {MAX_EXACT_MOVES:,} moves over all "
            f"information sets, and this tree has {len(game.nodes):,} and {rough.moves:,}"
        )
    form = SequenceForm(game.nodes, exact=True)
    payoffs, _ = _centred(form.payoffs)
    start = basis_in_floats(rough, (payoffs / (np.abs(payoffs).max() or 1)).astype(float))
    found = _proved(game, form, solve_in_fractions(form, start), form.payoffs)
    if found.lower != found.upper:
        raise SolverError(f"the exact strategies only show that V is between {found.lower} and {found.upper}")
    behaviours = [[*map(kind, behaviour)] for behaviour in found.behaviours]
    return TreeSolution(game, form.sides, behaviours, kind(found.lower), kind(found.upper))


def _proved(
    game: ExtensiveGame, form: SequenceForm, plans: Sequence[Sequence[Number]], payoffs: Numbers
) -> TreeSolution:
    row, col = (side.behaviour(plan, form.one) for side, plan in zip(form.sides, plans, strict=True))
    settled = _play_best_in_open_endings(game.nodes, form, [row, col])
    _play_best_after_own_slips(form, [row, col], settled)
    # Only rounding can put the bounds out of order.
    lower, upper = sorted([form.security(1, row, payoffs), form.security(2, col, payoffs)])
    return TreeSolution(game, form.sides, [row, col], lower, upper)


def _play_best_in_open_endings(
    nodes: Sequence[Node], form: SequenceForm, behaviours: list[list[Number]]
) -> set[InformationSet]:
    """Backward induction, which can only help a guarantee. It returns the sets that it has settled."""
    sizes = Counter(nodes)
    settled: set[InformationSet] = set()
    if all(sizes[node] > 1 for side in form.sides for node in side.spans):
        return settled
    payoffs, is_exact = form.payoffs.tolist(), isinstance(form.one, Fraction)
    values: list[Number | None] = []  # of the subtrees that await their parents, and None where one hides something
    for node in reversed(nodes):
        if not isinstance(node, InformationSet):
            values.append(payoffs.pop())
            continue
        children = [values.pop() for _ in node.moves]
        known = [value for value in children if value is not None]
        if len(known) < len(children) or (node.player != CHANCE and sizes[node] > 1):
            values.append(None)
        elif node.player == CHANCE:
            values.append(sum(map(operator.mul, shares_of(node.probabilities, is_exact), known)))
        else:
            values.append(best := max(known) if node.player == 1 else min(known))
            behaviour, span = behaviours[node.player - 1], form.sides[node.player - 1].spans[node]
            # Of equally good moves, the linear program has picked one that punishes mistakes.
            ties = [span.start + move for move, value in enumerate(known) if value == best]
            _always_play(max(ties, key=behaviour.__getitem__), span, behaviour, form.one)
            settled.add(node)
    return settled


def _play_best_after_own_slips(
    form: SequenceForm, behaviours: list[list[Number]], settled: set[InformationSet]
) -> None:
    """At a set that a player's own moves avoid, answer the other's strategy. That changes no plan, and so no bound."""
    for player, (side, behaviour) in enumerate(zip(form.sides, behaviours, strict=True), 1):
        plan = side.plan(behaviour)
        if avoided := [node for node, span in side.spans.items() if not plan[span.parent] and node not in settled]:
            best = form.best_moves(player, behaviours[2 - player])
            for node in avoided:
                _always_play(side.spans[node].start + best[node], side.spans[node], behaviour, form.one)


def _always_play(sequence: int, span: Span, behaviour: list[Number], one: Number) -> None:
    behaviour[span.start : span.stop] = [0 * one] * (span.stop - span.start)
    behaviour[sequence] = one


def _centred(payoffs: Numbers) -> tuple[Numbers, Number]:
    """Payoffs that all have one sign are moved to 0, so that small differences between large ones survive."""
    offset = payoffs.item(np.abs(payoffs).argmin()) if payoffs.min() > 0 or payoffs.max() < 0 else 0
    return payoffs - offset, offset


def _is_small(game: ExtensiveGame, form: SequenceForm) -> bool:
    return len(game.nodes) <= MAX_EXACT_NODES and form.moves <= MAX_EXACT_MOVES
