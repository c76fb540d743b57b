"""The one Monte Carlo tree search, on the simultaneous view of a game. Each player picks its own move at a node."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from gametheory._runtime.kernel import kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import enqueue
from gametheory.core.protocols import SimultaneousPosition, chances_of, reward_of
from gametheory.search.mcts.selection import Pick, Plan, even_luck, learn, pick, record
from gametheory.search.mcts.tree import Counts, Tree
from gametheory.search.playouts.playout import AtRandom, draw, play_out
from gametheory.search.runner import ASKING, BAD_CHANCES, DONE, NOT_A_NUMBER, PAUSED, STOP, Control, Features, MoveCheck
from gametheory.search.tables import Table

# The fields of `sizes`. The kernel asks for a node to be measured when the tree has NEXT_MEASURE of them.
MOST_BYTES, NODE_BYTES, MOVE_BYTES, NEXT_MEASURE = range(4)


class Outcome(NamedTuple):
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
) -> Iterator[Outcome]:
    positions, moves, draws = [root], [0], [(1.0, root)]
    # For each node on the way down: both players' picks, and the reward.
    only_move = Pick(0, 1.0, 1.0)
    path = [(0, only_move, only_move, 0.0)]
    status, count, used, least, most, saw_an_end = PAUSED, 0, 0, math.inf, -math.inf, False
    has_chance, salt = features.chance, int(random.random() * 2**30)
    at_random, sources = AtRandom(1), (random, random, random)
    while True:
        if status == PAUSED and len(positions) >= sizes[NEXT_MEASURE]:
            status = ASKING
        if count >= control[0] or status != PAUSED:
            yield Outcome(status, count, len(positions), used, positions[-1], saw_an_end)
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
                    m, n = (m, n) if m and n else (0, 0)
                    used, saw_an_end = used + m + n, saw_an_end or n == 0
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
