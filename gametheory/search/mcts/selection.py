"""How each player picks its move at a node, and learns from the result: by UCB1, Exp3 or regret matching.

Each move has a weight and a merit. The weights, normalised, are the strategy that the search recommends.

    rule               weight                       merit                          a prior scales
    UCT                its visits                   its summed payoff              its bonus, as in PUCT
    Exp3               its probability, summed      its estimated summed payoff    its share, and its exploring
    regret matching    its probability, summed      its regret                     its share, and its exploring
"""

import math
from typing import NamedTuple, TypeAlias

from gametheory._runtime.kernel import helper, kept_helper
from gametheory.search.mcts.tree import Tree
from gametheory.search.tables import Table

UCT, EXP3, REGRET = range(3)

_PRIOR_BONUS = 0.3  # a share of the range of the payoffs


class Plan(NamedTuple):
    rule: int
    exploration: float
    playout: int
    depth: int
    ties: float
    discount: float
    has_priors: bool
    is_batched: bool


class Pick(NamedTuple):
    """A move, the probability that it had, and its share of the player's strategy, which leaves exploring out."""

    move: int
    probability: float
    share: float


Path: TypeAlias = list[tuple[int, Pick, Pick, float]]
"""For each node on the way down: its number, both players' picks, and the reward."""


@helper
def even_luck(salt: int, node: int, visits: int) -> tuple[float, float]:
    """A number from 0 to 1 for each player. Over a node's visits, the pairs fill the square far more evenly
    than random ones would, so the strategies settle sooner. The steps are powers of the plastic ratio.
    """
    place = visits + (salt + node) * 1_000_003 % 2**24
    return place * 0.7548776662466927 % 1, place * 0.5698402909980532 % 1


@kept_helper(allocates=False)
def pick(tree: Tree, first: int, count: int, plan: Plan, visits: int, spread: float, luck: float) -> Pick:
    """One of the `count` moves from `first` on.

    `spread` is the range of the payoffs seen so far, and `luck` a random number from 0 to 1.
    """
    if plan.rule == UCT:
        return Pick(_most_promising(tree, first, count, plan, visits, spread, luck), 1.0, 1.0)
    weights, merits, exploration, has_priors = tree.weights, tree.merits, plan.exploration, plan.has_priors
    by_regret, best, total = plan.rule == REGRET, -math.inf, 0.0
    rate = 0.0 if by_regret else 2 / math.sqrt(count * (1 + visits)) / spread
    if by_regret and has_priors:
        # Regrets alone would forget the priors at once. This bonus sums to the root of the visits, so it fades.
        for k in range(first, first + count):
            merits[k] += _PRIOR_BONUS * spread / math.sqrt(1 + visits)
    if not by_regret:
        for k in range(first, first + count):
            best = max(best, merits[k])
    for k in range(first, first + count):
        appeal = max(0.0, merits[k]) if by_regret else math.exp(rate * (merits[k] - best))
        total += tree.priors[k] * appeal if has_priors else appeal
    chosen = Pick(0, 1.0, 1.0)
    for k in range(count):
        appeal = max(0.0, merits[first + k]) if by_regret else math.exp(rate * (merits[first + k] - best))
        prior = tree.priors[first + k] if has_priors else 1.0
        share = prior * appeal / total if total else prior / count
        weights[first + k] += share * visits  # later, better-informed visits count for more
        probability = (1 - exploration) * share + exploration * prior / count
        if luck >= 0 and probability > 0:
            chosen = Pick(k, probability, share)
        luck -= probability
    return chosen


@helper
def _most_promising(tree: Tree, first: int, count: int, plan: Plan, visits: int, spread: float, luck: float) -> int:
    exploration, ties, has_priors = plan.exploration * spread, plan.ties * spread, plan.has_priors
    reach = math.sqrt(max(1, visits)) / count if has_priors else math.log(max(1, visits))
    untried = _mean_payoff(tree, first, count) if has_priors else math.inf
    # Starting at a random move keeps the two players from exploring in step.
    chosen, best, start = 0, -math.inf, int(luck * count)
    for offset in range(count):
        k = (start + offset) % count
        if tree.weights[first + k] == 0 and not has_priors:
            return k
        promise = _promise(tree, first + k, exploration, reach, untried)
        if promise > best:
            chosen, best = k, promise
    if ties:
        tied = 0
        for k in range(count):
            tied += _promise(tree, first + k, exploration, reach, untried) >= best - ties
        to_pass = int(luck * tied)
        for k in range(count):
            to_pass -= _promise(tree, first + k, exploration, reach, untried) >= best - ties
            if to_pass < 0:
                return k
    return chosen


@helper
def _promise(tree: Tree, move: int, exploration: float, reach: float, untried: float) -> float:
    """UCB1's bound if an `untried` move is worth infinitely much, and otherwise PUCT's."""
    tries = tree.weights[move]
    if untried == math.inf:
        return float(tree.merits[move] / tries + exploration * math.sqrt(reach / tries))
    mean = tree.merits[move] / tries if tries else untried
    return float(mean + exploration * tree.priors[move] * reach / (1 + tries))


@helper
def _mean_payoff(tree: Tree, first: int, count: int) -> float:
    tries = payoff = 0.0
    for k in range(first, first + count):
        tries, payoff = tries + tree.weights[k], payoff + tree.merits[k]
    return payoff / max(1.0, tries)


@kept_helper(allocates=True)
def pretend(
    tree: Tree, table: Table, plan: Plan, path: Path, leaf: int, before: list[tuple[int, float, float]]
) -> None:
    """Count a simulation that waits for its result as one that gave the mean, which sends the next ones elsewhere.

    `before` gains each move that UCT must put back, with its weight and merit. Regrets come from the children's means,
    so they need not wait, and late ones would make the strategies swing.
    """
    for k, (node, row, col, reward) in enumerate(path):
        child = path[k + 1][0] if k + 1 < len(path) else leaf
        if child >= 0:
            if not tree.visits[child]:
                tree.means[child] = tree.means[node] - reward
            tree.visits[child] += 1
        first, m = tree.first[node], tree.rows[node]
        if plan.rule == REGRET and m:
            _update_regrets(tree, table, plan, node, row, col, tree.means[node])
        if plan.rule == UCT and m:
            for move, sign in (first + row.move, 1.0), (first + m + col.move, -1.0):
                tries, merit = tree.weights[move], tree.merits[move]
                before.append((move, tries, merit))
                tree.weights[move] += 1
                tree.merits[move] += merit / tries if tries else sign * tree.means[node]
    tree.visits[0] += 1


@kept_helper(allocates=True)
def back_up(
    tree: Tree, table: Table, plan: Plan, path: Path, leaf: int, value: float, least: float, most: float
) -> tuple[float, float]:
    """Teach each node what came of its moves, and empty the `path`. Return the range of the payoffs so far."""
    if leaf >= 0:
        _record(tree, plan.rule, leaf, value)
    while path:
        node, row, col, reward = path.pop()
        value += reward
        least, most = min(least, value), max(most, value)
        if tree.rows[node]:
            value = _learn(tree, table, plan, node, row, col, value)
        _record(tree, plan.rule, node, value)
    return least, most


@helper
def _learn(tree: Tree, table: Table, plan: Plan, node: int, row: Pick, col: Pick, value: float) -> float:
    """The players made these picks, and player 1 then got `value`. Return what the node hands up."""
    rule, first, m = plan.rule, tree.first[node], tree.rows[node]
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
    elif not plan.is_batched:
        _update_regrets(tree, table, plan, node, row, col, value)
    return float(tree.means[node] + row_weight * col_weight * surprise)


@helper
def _update_regrets(tree: Tree, table: Table, plan: Plan, node: int, row: Pick, col: Pick, untried: float) -> None:
    first, m, n = tree.first[node], tree.rows[node], tree.cols[node]
    _add_regrets(tree, table, plan, node, first, m, col.move, n, col.share / col.probability, untried)
    _add_regrets(tree, table, plan, node, first + m, n, row.move * n, 1, -row.share / row.probability, untried)


@helper
def _add_regrets(
    tree: Tree,
    table: Table,
    plan: Plan,
    node: int,
    first: int,
    count: int,
    cell: int,
    stride: int,
    weight: float,
    untried: float,
) -> None:
    """Set each of a player's moves against the opponent's pick: these are `count` cells, `stride` apart."""
    if weight == 0 or count == 1:
        return
    total, expected, mean, has_priors = 0.0, 0.0, 0.0, plan.has_priors
    for k in range(count):
        _, _, present, child = table.recall((node, cell + k * stride), 1)
        payoff = float(tree.rewards[child] + tree.means[child]) if present else untried
        prior = tree.priors[first + k] if has_priors else 1.0
        appeal = prior * max(0.0, tree.merits[first + k])
        total, expected, mean = total + appeal, expected + appeal * payoff, mean + prior * payoff / count
        tree.merits[first + k] += weight * payoff
    for k in range(count):
        tree.merits[first + k] -= weight * (expected / total if total else mean)


@helper
def _record(tree: Tree, rule: int, node: int, value: float) -> None:
    """Add a result to a node's mean. Where strategies are still being learnt, later results count for more."""
    tree.visits[node] += 1
    step = 1 / tree.visits[node] if rule == UCT else 2 / (tree.visits[node] + 1)
    tree.means[node] += float(step * (value - tree.means[node]))
