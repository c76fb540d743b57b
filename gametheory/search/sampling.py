"""The one Monte Carlo tree search, on the simultaneous view of a game.

Each player picks its own move at a node, by UCB1 or by regret matching.
The tree lives in parallel lists. A node's moves, m and then n of them, start at `first`; a chance node has
m = 0, and its n outcomes start at `draws[first]`. The table maps (node, cell) to the child's number.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from gametheory.core.compiling import enqueue
from gametheory.core.protocols import chances_of, reward_of
from gametheory.jit.kernel import allocating_helper, kernel
from gametheory.search.running import NOT_A_NUMBER, PAUSED, STOP, Features


class Tuning(NamedTuple):
    by_regret: bool
    exploration: float
    playout: int
    depth: int
    most_nodes: int


@kernel
def sample(
    root: Any, features: Features, table: Any, control: Any, tuning: Tuning, random: Any, report: Any
) -> Iterator[tuple[int, int, float]]:
    """Yields (status, simulations, the root's mean value), with the root's weights for each move in `report`."""
    _, has_chance, _ = features
    positions, shapes, visits, totals, rewards = [root], [(0, -1, 0)], [0], [0.0], [0.0]
    queue, spare, draws = [0], [0], [(1.0, root)]
    # For each move: its visits, or its summed probability; and its summed payoff, or its regret.
    weights, merits = [0.0], [0.0]
    path = [(0, 0, 0)]
    least, most, used = math.inf, -math.inf, 0
    while True:
        if visits[0] >= control[0]:
            first, m, n = shapes[0]
            for k in range(m + n if m > 0 else 0):
                report[k] = weights[first + k]
            yield PAUSED, visits[0], totals[0] / max(1, visits[0])
            if control[0] == STOP:
                return

        # Go down the tree until a new node is added, or play stops.
        node, turns = 0, 0
        path.clear()
        while (visits[node] or node == 0) and turns < tuning.depth:
            position = positions[node]
            first, m, n = shapes[node]
            if m < 0:
                first, m = len(draws), 0
                if has_chance:
                    draws.extend(chances_of(position))
                n = len(draws) - first
                if n == 0 and len(positions) < tuning.most_nodes:
                    first, m = used, enqueue(queue, used, position.moves(1)) - used
                    n = enqueue(queue, used + m, position.moves(2)) - used - m
                    m, n = (m, n) if m and n else (0, 0)
                    used += m + n
                    weights.extend([0.0] * (m + n))
                    merits.extend([0.0] * (m + n))
                shapes[node] = first, m, n
            if n == 0:
                break
            if m:
                i = _pick(weights, merits, first, m, visits[node], most - least, tuning, random)
                j = _pick(weights, merits, first + m, n, visits[node], most - least, tuning, random)
                turns += 1
            else:
                i, j = 0, _draw(draws, first, n, random) - first
            _, _, present, child = table.recall((node, i * n + j))
            if not present:
                child = len(positions)
                table.remember((node, i * n + j), 0.0, 0.0, 1, child)
                if m:
                    positions.append(position.step(queue[first + i], queue[first + m + j]))
                    rewards.append(reward_of(position, (queue[first + i], queue[first + m + j])))
                else:
                    positions.append(draws[first + j][1])
                    rewards.append(0.0)
                shapes.append((0, -1, 0))
                visits.append(0)
                totals.append(0.0)
            path.append((node, i, j))
            node = child

        value = _play_out(positions[node], min(tuning.playout, tuning.depth - turns), has_chance, spare, draws, random)
        if not abs(value) < math.inf:
            yield NOT_A_NUMBER, visits[0], value
            return
        visits[node] += 1
        totals[node] += value
        while path:
            value += rewards[node]
            least, most = min(least, value), max(most, value)
            node, i, j = path.pop()
            first, m, n = shapes[node]
            visits[node] += 1
            totals[node] += value
            if m and tuning.by_regret:
                for k in range(m + n):
                    cell, sign = (k * n + j, 1.0) if k < m else (i * n + k - m, -1.0)
                    _, _, present, other = table.recall((node, cell))
                    if present and cell != i * n + j:
                        merits[first + k] += sign * (rewards[other] + totals[other] / visits[other] - value)
            elif m:
                for k, sign in (first + i, 1.0), (first + m + j, -1.0):
                    weights[k] += 1.0
                    merits[k] += sign * value


@allocating_helper
def _pick(
    weights: list[float],
    merits: list[float],
    first: int,
    count: int,
    visits: int,
    spread: float,
    tuning: Tuning,
    random: Any,
) -> int:
    chosen = 0
    if tuning.by_regret:
        regret = 0.0
        for k in range(first, first + count):
            regret += max(0.0, merits[k])
        # Exploring biases the values below, so it fades as the visits add up.
        left, exploration = random.random(), tuning.exploration * min(1.0, 100 / (1 + visits)) ** (1 / 3)
        for k in range(count):
            share = max(0.0, merits[first + k]) / regret if regret else 1.0 / count
            weights[first + k] += share * visits  # later, better-informed visits count for more
            chosen = k if left >= 0 else chosen
            left -= (1 - exploration) * share + exploration / count
    elif count > 1:
        # Starting at a random move keeps the two players from exploring in step.
        best, start, reach = -math.inf, int(random.random() * count), math.log(max(1, visits))
        for offset in range(count):
            k = (start + offset) % count
            tries = weights[first + k]
            if tries == 0:
                return k
            promise = merits[first + k] / tries + tuning.exploration * max(spread, 1e-9) * math.sqrt(reach / tries)
            if promise > best:
                chosen, best = k, promise
    return chosen


@allocating_helper
def _draw(draws: list[Any], first: int, count: int, random: Any) -> int:
    left = random.random()
    for k in range(first, first + count - 1):
        left -= draws[k][0]
        if left < 0:
            return k
    return first + count - 1


@allocating_helper
def _play_out(position: Any, turns: int, has_chance: bool, moves: list[Any], draws: list[Any], random: Any) -> float:
    """The rewards and the last score of up to `turns` turns of random play."""
    total, drawn = 0.0, len(draws)
    while turns > 0:
        if has_chance:
            draws.extend(chances_of(position))
        if len(draws) > drawn:
            position = draws[_draw(draws, drawn, len(draws) - drawn, random)][1]
            del draws[drawn:]
            continue
        m = enqueue(moves, 0, position.moves(1))
        n = enqueue(moves, m, position.moves(2)) - m
        if m == 0 or n == 0:
            break
        one, two = moves[int(random.random() * m)], moves[m + int(random.random() * n)]
        total += reward_of(position, (one, two))
        position, turns = position.step(one, two), turns - 1
    return total + position.score()
