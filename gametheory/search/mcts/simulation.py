"""The one Monte Carlo tree search, on the simultaneous view of a game.

At a node each player picks its own move, and learns from the result: by UCB1, Exp3 or regret matching.
Each move has a weight and a merit. The weights, normalised, are the strategy that the search recommends.

    rule               weight                             merit
    UCT                its visits                         its summed payoff
    Exp3               its probability, summed            its estimated summed payoff
    regret matching    its probability, summed            its regret
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from gametheory._runtime.kernel import helper, kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import enqueue
from gametheory.core.protocols import SimultaneousPosition, chances_of, has_ended, reward_of
from gametheory.search.mcts.tree import Counts, Tree
from gametheory.search.playouts.playout import AtRandom, draw, play_out
from gametheory.search.runner import ASKING, BAD_CHANCES, DONE, NOT_A_NUMBER, PAUSED, STOP, Control, Features, MoveCheck
from gametheory.search.tables import Table

# The fields of `sizes`. The kernel asks for a node to be measured when the tree has NEXT_MEASURE of them.
MOST_BYTES, NODE_BYTES, MOVE_BYTES, NEXT_MEASURE = range(4)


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


class Growth(NamedTuple):
    """How the search stands. `nodes` counts simulations, `size` the nodes of the tree, and `moves` their moves."""

    status: int
    nodes: int
    size: int
    moves: int
    newest: SimultaneousPosition
    saw_an_end: bool


@kernel
def simulate(
    root: SimultaneousPosition,
    features: Features,
    table: Table,
    control: Control,
    check: MoveCheck,
    plan: Plan,
    tree: Tree,
    sizes: Counts,
    random: Generator,
) -> Iterator[Growth]:
    positions, moves, draws = [root], [0], [(1.0, root)]
    # For each node on the way down: both players' picks, and the reward.
    only_move = Pick(0, 1.0, 1.0)
    path = [(0, only_move, only_move, 0.0)]
    status, count, used, least, most, saw_an_end = PAUSED, 0, 0, math.inf, -math.inf, False
    has_chance, salt = features.chance, int(random.random() * 2**30)
    at_random, sources = AtRandom(True), (random, random, random)
    while True:
        if status == PAUSED and len(positions) >= sizes[NEXT_MEASURE]:
            status = ASKING
        if count >= control[0] or status != PAUSED:
            yield Growth(status, count, len(positions), used, positions[-1], saw_an_end)
            if control[0] == STOP:
                return
            status = PAUSED
        room = sizes[MOST_BYTES] - (len(positions) + len(draws)) * sizes[NODE_BYTES]
        node, position, turns, spread = 0, root, 0, max(most - least, 1e-9)
        path.clear()

        # 1. Go down the tree until a new position is met. If there is no room for it, `node` becomes -1.
        while node >= 0 and (tree.visits[node] or node == 0) and turns < plan.depth:
            if not tree.is_open[node]:
                first, m = len(draws), 0
                if has_chance:
                    draws.extend(chances_of(position))
                n = len(draws) - first
                if n == 0:
                    first, m = used, enqueue(moves, used, position.moves(1)) - used
                    n = enqueue(moves, used + m, position.moves(2)) - used - m
                    if node and (used + m + n) * sizes[MOVE_BYTES] > room:
                        break
                    used, saw_an_end = used + m + n, has_ended(m, n) or saw_an_end
                elif not are_probabilities(draws, first):
                    status = BAD_CHANCES
                tree.is_open[node], tree.first[node], tree.rows[node], tree.cols[node] = 1, first, m, n
            first, m, n, visits = tree.first[node], tree.rows[node], tree.cols[node], tree.visits[node]
            if n == 0:
                break
            row_luck, col_luck = even_luck(salt, node, visits)
            row = pick(tree, first, m, plan, visits, spread, row_luck) if m > 1 else only_move
            col = pick(tree, first + m, n, plan, visits, spread, col_luck) if m and n > 1 else only_move
            i, j = row.move, col.move if m else draw(draws, first, n, random) - first
            turns += m > 0
            _, _, present, number = table.recall((node, i * n + j), 1)
            if present:
                child, reward = positions[number], float(tree.rewards[number])
            else:
                if m:
                    one, two = moves[first + i], moves[first + m + j]
                    child, reward = position.step(one, two), reward_of(position, (one, two))
                else:
                    child, reward = draws[first + j][1], 0.0
                if check is not None and (child is position or type(child) is not type(position)):
                    check(position, child)
                    has_chance = True
                number = len(positions) if used * sizes[MOVE_BYTES] < room else -1
                if number >= 0:
                    positions.append(child)
                    table.remember((node, i * n + j), 0.0, 0.0, 1, number)
                    tree.parents[number], tree.cells[number], tree.rewards[number] = node, i * n + j, reward
            path.append((node, row, col, reward))
            node, position = number, child

        # 2. Play on at random.
        turns = min(plan.playout, plan.depth - turns)
        value, ending = play_out(position, turns, has_chance, features.open_leaves, check, at_random, (0, 0), sources)
        if ending != DONE:
            status = ending
        if node >= 0:
            record(tree, plan.rule, node, value)

        # 3. Teach each node on the way what came of its moves.
        while path:
            node, row, col, reward = path.pop()
            value += reward
            least, most = min(least, value), max(most, value)
            if tree.rows[node]:
                value = learn(tree, table, plan.rule, node, row, col, value)
            record(tree, plan.rule, node, value)
        count += 1
        if not abs(value) < math.inf:
            status = NOT_A_NUMBER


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
