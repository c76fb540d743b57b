"""The one Monte Carlo tree search, on the simultaneous view of a game.

A discount is applied on the way down, so every number in the tree is in the root's terms.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from gametheory._runtime.kernel import allocating_helper, kept_helper, kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import enqueue
from gametheory.core.protocols import SimultaneousPosition, chances_of, has_ended, key_of, reward_of
from gametheory.matrix.types import Floats
from gametheory.search.mcts.guides import Priors
from gametheory.search.mcts.selection import Path, Pick, Plan, back_up, even_luck, pick, pretend
from gametheory.search.mcts.tree import Counts, Tree
from gametheory.search.playouts.playout import AtRandom, Chance, OwnDice, draw, play_out, stepped
from gametheory.search.runner import ASKING, BAD_CHANCES, DONE, NOT_A_NUMBER, PAUSED, STOP, Control, Features, MoveCheck
from gametheory.search.tables import Table

# The fields of `sizes`. The kernel asks for a node to be measured when the tree has NEXT_MEASURE of them.
MOST_BYTES, NODE_BYTES, MOVE_BYTES, NEXT_MEASURE, SIMULATIONS = range(5)

_WIDENING = 2
_FINISHED_FOR_EACH_WAITING = 32  # early batches are small, since they would be chosen knowing nothing


class Growth(NamedTuple):
    """How the search stands. `nodes` counts simulations, `size` the nodes of the tree, and `moves` their moves.

    `leaves` are the positions whose values it asks for.
    """

    status: int
    nodes: int
    size: int
    moves: int
    newest: SimultaneousPosition
    saw_an_end: bool
    leaves: list[SimultaneousPosition]


class _Waiting(NamedTuple):
    """A simulation whose `leaf` is worth `rewards` and `weight` times a value. Its path is `length` nodes long."""

    leaf: int
    length: int
    rewards: float
    weight: float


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
    chance: Chance,
    dice: OwnDice,
    priors: Priors | None,
    values: Floats | None,
) -> Iterator[Growth]:
    """With `priors` it runs only as plain Python. With `values`, it asks for batches of leaves to be scored there."""
    positions, moves, draws = [root], [0], [(1.0, root)]
    only_move = Pick(0, 1.0, 1.0)
    path = [(0, only_move, only_move, 0.0)]
    status, count, used, least, most, saw_an_end = PAUSED, 0, 0, math.inf, -math.inf, False
    has_chance, salt = chance, int(random.random() * 2**30)
    at_random, sources = AtRandom(True), (random, random, random)
    open_leaves = features.open_leaves and values is None
    leaves, waiting, paths, before = [root][:0], [_Waiting(0, 0, 0.0, 0.0)][:0], path[:0], [(0, 0.0, 0.0)][:0]
    while True:
        if status == PAUSED and len(positions) >= sizes[NEXT_MEASURE] and not waiting:
            status = ASKING
        if (count >= control[0] and not waiting) or status != PAUSED:
            yield Growth(status, count, len(positions), used, positions[-1], saw_an_end, leaves[:])
            if values is not None:
                least, most = _finish(tree, table, plan, waiting, paths, before, values, least, most)
                leaves.clear()
            if control[0] == STOP:
                return
            status = PAUSED
        room = sizes[MOST_BYTES] - (len(positions) + len(draws)) * sizes[NODE_BYTES]
        node, position, turns, weight, spread = 0, root, 0, 1.0, max(most - least, 1e-9)
        path.clear()

        # 1. Go down the tree until a new position is met. If there is no room for it, `node` becomes -1.
        while node >= 0 and (tree.visits[node] or node == 0) and turns < plan.depth:
            if not tree.is_open[node]:
                first, m = len(draws), 0
                if chance is not None and has_chance:
                    draws.extend(chances_of(position))
                n = len(draws) - first
                if n == 0:
                    first, m = used, enqueue(moves, used, position.moves(1)) - used
                    n = enqueue(moves, used + m, position.moves(2)) - used - m
                    if node and (used + m + n) * sizes[MOVE_BYTES] > room:
                        break
                    used, saw_an_end = used + m + n, has_ended(m, n) or saw_an_end
                    if priors is not None:
                        priors.write(tree, position, first, moves[first : first + m], moves[first + m : used])
                elif chance is not None and not are_probabilities(draws, first):
                    status = BAD_CHANCES
                tree.is_open[node], tree.first[node], tree.rows[node], tree.cols[node] = 1, first, m, n
            first, m, n, visits = tree.first[node], tree.rows[node], tree.cols[node], tree.visits[node]
            if n == 0:
                break
            if m and node and plan.discount < 1:
                weight, spread = weight * plan.discount, max(spread * plan.discount, 1e-9)
            row_luck, col_luck = even_luck(salt, node, visits)
            row = pick(tree, first, m, plan, visits, spread, row_luck) if m > 1 else only_move
            col = pick(tree, first + m, n, plan, visits, spread, col_luck) if m and n > 1 else only_move
            i, j = row.move, col.move
            if chance is not None and not m:
                j = draw(draws, first, n, random) - first
            turns += m > 0
            _, _, present, number = table.recall((node, i * n + j), 1)
            if present:
                child, reward = positions[number], float(tree.rewards[number])
            else:
                if m:
                    one, two = moves[first + i], moves[first + m + j]
                    child, reward = position, weight * reward_of(position, (one, two))
                    if dice is None:
                        child = stepped(position, one, two, dice)
                else:
                    child, reward = draws[first + j][1], 0.0
                if check is not None and dice is None and (child is position or type(child) is not type(position)):
                    check(position, child)
                    has_chance = True
                number = len(positions) if used * sizes[MOVE_BYTES] < room else -1
                if number >= 0:
                    positions.append(child)
                    table.remember((node, i * n + j), 0.0, 0.0, 1, number)
                    tree.parents[number], tree.cells[number], tree.rewards[number] = node, i * n + j, reward
            path.append((node, row, col, reward))
            if dice is not None and m:
                place = dice.place[0]
                child = stepped(position, moves[first + i], moves[first + m + j], dice)
                if check is not None:
                    check(position, child)
                    has_chance = has_chance or type(child) is not type(position)
                if number >= 0:
                    path.append((number, only_move, only_move, 0.0))
                    has_room = used * sizes[MOVE_BYTES] < room
                    number = _outcome(tree, table, positions, number, child, place, has_room, random.random())
                    child = positions[number] if number >= 0 else child
            node, position = number, child

        # 2. Play on at random.
        turns = min(plan.playout, plan.depth - turns)
        rewards, later, position, ending = play_out(
            position, turns, has_chance, open_leaves, check, at_random, (0, 0), sources, dice, plan.discount
        )
        count += 1

        # 3. Score the last position, and teach the nodes on the way.
        if ending != DONE:
            status = ending
        elif values is not None:
            leaves.append(position)
            waiting.append(_Waiting(node, len(path), weight * rewards, weight * later))
            paths.extend(path)
            pretend(tree, table, plan, path, node, before)
            is_full = len(waiting) >= min(len(values), count // _FINISHED_FOR_EACH_WAITING)
            if status == PAUSED and (is_full or count == sizes[SIMULATIONS]):
                status = ASKING
        else:
            least, most = back_up(tree, table, plan, path, node, rewards + position.score(), least, most)
        if not abs(tree.means[0]) < math.inf:
            status = NOT_A_NUMBER


@kept_helper(allocates=True)
def _finish(
    tree: Tree,
    table: Table,
    plan: Plan,
    waiting: list[_Waiting],
    paths: Path,
    before: list[tuple[int, float, float]],
    values: Floats,
    least: float,
    most: float,
) -> tuple[float, float]:
    """Take back what was pretended of the `waiting` simulations, and learn their true `values`, as `back_up` does."""
    while before:
        move, tries, merit = before.pop()
        tree.weights[move], tree.merits[move] = tries, merit
    for step in paths:
        tree.visits[step[0]] -= 1
    for each in waiting:
        if each.leaf >= 0:
            tree.visits[each.leaf] -= 1
    first = 0
    for k, each in enumerate(waiting):
        path, value = paths[first : first + each.length], each.rewards + each.weight * float(values[k])
        least, most = back_up(tree, table, plan, path, each.leaf, value, least, most)
        first += each.length
    waiting.clear()
    paths.clear()
    return least, most


@allocating_helper
def _outcome(
    tree: Tree,
    table: Table,
    positions: list[SimultaneousPosition],
    node: int,
    thrown: SimultaneousPosition,
    place: int,
    has_room: bool,
    luck: float,
) -> int:
    """The child of the chance `node` that stands for the position `thrown`, or -1 if the tree does not hold it.

    Where outcomes seldom recur the tree would never get deeper. So their number grows only as the root of the visits,
    and any of them stands in for a further one: progressive widening.
    """
    key, known = (node, -1, key_of(thrown)), tree.cols[node]
    _, _, present, number = table.recall(key, 1)
    if not present and known**2 > _WIDENING**2 * tree.visits[node]:
        _, _, present, number = table.recall((node, int(luck * known)), 1)
    if present or not has_room:
        return int(number) if present else -1
    number = len(positions)
    positions.append(thrown)
    table.remember(key, 0.0, 0.0, 1, number)
    table.remember((node, known), 0.0, 0.0, 1, number)
    tree.parents[number], tree.cells[number], tree.cols[node] = node, place, known + 1
    return number
