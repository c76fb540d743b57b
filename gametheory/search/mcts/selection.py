"""How a player picks its move at a node, and learns from the result: by UCB1, Exp3 or regret matching.

Each move has a weight and a merit. The weights, normalised, are the strategy that the search recommends.

    rule               weight                             merit
    UCT                its visits                         its summed payoff
    Exp3               its probability, summed            its estimated summed payoff
    regret matching    its probability, summed            its regret
"""

import math
from typing import NamedTuple

from gametheory._runtime.kernel import helper
from gametheory.search.mcts.tree import Tree
from gametheory.search.tables import Table

UCT, EXP3, REGRET = range(3)


class Plan(NamedTuple):
    rule: int
    exploration: float
    playout: int
    depth: int
    ties: float


class Pick(NamedTuple):
    """A move, the probability that it had, and its share of the player's strategy, which leaves exploring out."""

    move: int
    probability: float
    share: float


@helper
def even_luck(salt: int, node: int, visits: int) -> tuple[float, float]:
    """A number from 0 to 1 for each player. Over a node's visits, the pairs fill the square far more evenly
    than random ones would, so the strategies settle sooner. The steps are powers of the plastic ratio.
    """
    place = visits + (salt + node) * 1_000_003 % 2**24
    return place * 0.7548776662466927 % 1, place * 0.5698402909980532 % 1


@helper
def pick(tree: Tree, first: int, count: int, plan: Plan, visits: int, spread: float, luck: float) -> Pick:
    """One of the `count` moves from `first` on.

    `spread` is the range of the payoffs seen so far, and `luck` a random number from 0 to 1.
    """
    weights, merits = tree.weights, tree.merits
    if plan.rule == UCT:
        move = _most_promising(tree, first, count, plan.exploration * spread, plan.ties * spread, visits, luck)
        return Pick(move, 1.0, 1.0)
    exploration = plan.exploration
    by_regret, best, total = plan.rule == REGRET, -math.inf, 0.0
    rate = 0.0 if by_regret else 2 / math.sqrt(count * (1 + visits)) / spread
    if not by_regret:
        for k in range(first, first + count):
            best = max(best, merits[k])
    for k in range(first, first + count):
        total += max(0.0, merits[k]) if by_regret else math.exp(rate * (merits[k] - best))
    chosen = Pick(0, 1.0, 1.0)
    for k in range(count):
        appeal = max(0.0, merits[first + k]) if by_regret else math.exp(rate * (merits[first + k] - best))
        share = appeal / total if total else 1.0 / count
        weights[first + k] += share * visits  # later, better-informed visits count for more
        probability = (1 - exploration) * share + exploration / count
        if luck >= 0 and probability > 0:
            chosen = Pick(k, probability, share)
        luck -= probability
    return chosen


@helper
def _most_promising(
    tree: Tree, first: int, count: int, exploration: float, ties: float, visits: int, luck: float
) -> int:
    # Starting at a random move keeps the two players from exploring in step.
    chosen, best, start, reach = 0, -math.inf, int(luck * count), math.log(max(1, visits))
    for offset in range(count):
        k = (start + offset) % count
        if tree.weights[first + k] == 0:
            return k
        promise = _promise(tree, first + k, exploration, reach)
        if promise > best:
            chosen, best = k, promise
    if ties:
        tied = 0
        for k in range(count):
            tied += _promise(tree, first + k, exploration, reach) >= best - ties
        to_pass = int(luck * tied)
        for k in range(count):
            to_pass -= _promise(tree, first + k, exploration, reach) >= best - ties
            if to_pass < 0:
                return k
    return chosen


@helper
def _promise(tree: Tree, move: int, exploration: float, reach: float) -> float:
    tries = tree.weights[move]
    return float(tree.merits[move] / tries + exploration * math.sqrt(reach / tries))


@helper
def learn(tree: Tree, table: Table, rule: int, node: int, row: Pick, col: Pick, value: float) -> float:
    """The players made these picks, and player 1 then got `value`. Return what the node hands up."""
    first, m = tree.first[node], tree.rows[node]
    if rule == UCT:
        for k, sign in (first + row.move, 1.0), (first + m + col.move, -1.0):
            tree.weights[k] += 1.0
            tree.merits[k] += sign * value
        return value
    # A result counts as often as it would have come about without exploring, which takes out exploring's bias.
    row_weight, col_weight = row.share / row.probability, col.share / col.probability
    surprise = value - tree.means[node]
    if rule == EXP3:
        tree.merits[first + row.move] += col_weight * surprise / row.probability
        tree.merits[first + m + col.move] -= row_weight * surprise / col.probability
    else:
        n = tree.cols[node]
        _add_regrets(tree, table, node, first, m, col.move, n, col_weight, value)
        _add_regrets(tree, table, node, first + m, n, row.move * n, 1, -row_weight, value)
    return float(tree.means[node] + row_weight * col_weight * surprise)


@helper
def _add_regrets(
    tree: Tree, table: Table, node: int, first: int, count: int, cell: int, stride: int, weight: float, untried: float
) -> None:
    """Set each of a player's moves against the opponent's pick: these are `count` cells, `stride` apart."""
    if weight == 0 or count == 1:
        return
    total = expected = mean = 0.0
    for k in range(count):
        _, _, present, child = table.recall((node, cell + k * stride), 1)
        payoff = float(tree.rewards[child] + tree.means[child]) if present else untried
        appeal = max(0.0, tree.merits[first + k])
        total, expected, mean = total + appeal, expected + appeal * payoff, mean + payoff / count
        tree.merits[first + k] += weight * payoff
    for k in range(count):
        tree.merits[first + k] -= weight * (expected / total if total else mean)


@helper
def record(tree: Tree, rule: int, node: int, value: float) -> None:
    """Add a result to a node's mean. Where strategies are still being learnt, later results count for more."""
    tree.visits[node] += 1
    step = 1 / tree.visits[node] if rule == UCT else 2 / (tree.visits[node] + 1)
    tree.means[node] += float(step * (value - tree.means[node]))
