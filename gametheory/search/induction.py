"""The one simultaneous-move search: backward induction, with a matrix game at each node.

Like negamax, it is a loop over a stack that can pause, for compiled and plain-Python games alike.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gametheory.core.compiling import enqueue
from gametheory.core.protocols import chances_of, key_of, reward_of
from gametheory.jit.kernel import allocating_helper, kernel
from gametheory.search.node_matrix import MISSED, SETTLED, advance_node, node_size, open_node, wanted_list
from gametheory.search.running import (
    ASKING,
    DONE,
    MAX_DEPTH,
    NOT_A_NUMBER,
    PAUSED,
    STOP,
    TO_THE_END,
    TOO_DEEP,
    Features,
)
from gametheory.search.tables import holds_at

# It may ask Python to solve a node's matrix carefully, or to try alpha-beta's bounds on a position.
ASKING_TO_SOLVE, ASKING_FOR_BOUNDS = ASKING, ASKING + 1
NEVER, WHERE_IT_PAYS, ALWAYS = range(3)
# The fields of `bounding`: ask once this many nodes are spent, and the answer, or NaN if there is none.
NEXT_TRY, BOUNDED_VALUE, BOUNDED_EXACTLY = range(3)


@kernel
def induce(
    root: Any, features: Features, table: Any, control: Any, limit: int, oracle: int, whole_root: bool, bounding: Any
) -> Iterator[tuple[int, int, float, Any, int, Any, int, int, int, int, int, int]]:
    """Yields (status, nodes, value, position, depth, numbers, where, m, n, matrices, estimates, turns reached)."""
    has_rewards, has_chance, has_keys = features
    queue, draws = [0], [(1.0, root)]
    numbers = np.empty(1024)
    nodes = matrices = estimates = reached = recalled = 0
    # The node in hand. Its moves are queue[first:], m and then n of them, and its numbers start at `base`.
    # Its wanted cells from `at` to `end` are still to fill. A chance node has m = 0 and works on draws[at:].
    position, depth, first, m, n, base, at, end = root, limit, 0, 0, 0, 0, 0, 0
    total, extra, estimates_before = 0.0, 0.0, 0
    stack = [(position, depth, first, m, n, base, at, end, total, extra, estimates_before)]
    stack.pop()
    child, child_depth = root, limit
    status, value = PAUSED, 0.0
    while True:
        if nodes >= control[0] or status != PAUSED:
            yield status, nodes, value, child, depth, numbers, base, m, n, matrices, estimates, reached
            if control[0] == STOP:
                return
        nodes += 1

        # Look at the child: either its value is known at once, or it becomes the node in hand.
        known = child_depth == 0
        if known:
            value = child.score() + 0.0
            estimates += 1
        elif has_keys and stack:
            value, _, entry_depth, _ = table.recall(key_of(child))
            known = holds_at(entry_depth, child_depth)
            recalled += known
            estimates += known and entry_depth > 0
        if not known:
            start, drawn = first + m + n, len(draws)
            rows = cols = 0
            if has_chance:
                draws.extend(chances_of(child))
            if drawn == len(draws):
                rows = enqueue(queue, start, child.moves(1)) - start
                cols = enqueue(queue, start + rows, child.moves(2)) - start - rows
                if rows == 0 or cols == 0:
                    known, value = True, child.score() + 0.0
                    reached = max(reached, len(stack))
                elif nodes >= bounding[NEXT_TRY] and stack and child_depth > 1 and rows * cols > 1:
                    yield ASKING_FOR_BOUNDS, nodes, value, child, child_depth, numbers, 0, 0, 0, 0, 0, 0
                    if control[0] == STOP:
                        return
                    known, value = not math.isnan(bounding[BOUNDED_VALUE]), float(bounding[BOUNDED_VALUE])
                    estimates += known and not bounding[BOUNDED_EXACTLY]
                    if known and has_keys:
                        table.remember(
                            key_of(child), value, value, -child_depth if bounding[BOUNDED_EXACTLY] else child_depth, 0
                        )
            if not known:
                stack.append((position, depth, first, m, n, base, at, end, total, extra, estimates_before))
                base += node_size(m, n) if len(stack) > 1 else 0
                position, depth, first, m, n, estimates_before = (child, child_depth, start, rows, cols, estimates)
                at, end, total = (0, 0, 0.0) if m else (drawn, drawn, 0.0)
                if base + node_size(m, n) > len(numbers):
                    numbers = _enlarged(numbers, base + node_size(m, n))
                # Skipping cells pays when they are costly: not when they are leaves, or mostly in the table.
                pays = depth > 1 and m * n > 9 and 4 * recalled < 3 * nodes
                lazy = (oracle == ALWAYS or (oracle == WHERE_IT_PAYS and pays)) and not (whole_root and len(stack) == 1)
                open_node(numbers, base, m, n, lazy)
                if len(stack) > MAX_DEPTH:
                    status = TOO_DEEP

        # Hand the value up, through every node that it finishes.
        while status == PAUSED:
            if known:
                if not abs(value + extra) < math.inf:
                    status = NOT_A_NUMBER
                    break
                if not stack:
                    status = DONE
                    break
                if m:
                    numbers[base + int(numbers[base + wanted_list(m, n) + at - 1])] = extra + value
                else:
                    total += extra * value
            if at < (end if m else len(draws)):
                break
            if m:
                end, value = advance_node(numbers, base, m, n)
                at, known = 0, False
                if end == MISSED:
                    yield ASKING_TO_SOLVE, nodes, value, position, depth, numbers, base, m, n, 0, 0, 0
                    if control[0] == STOP:
                        return
                if end != SETTLED:
                    continue
                matrices += 1
            else:
                value = total
                del draws[end:]
            known = True
            if has_keys:
                table.remember(key_of(position), value, value, depth if estimates > estimates_before else -depth, 0)
            if len(stack) == 1:
                stack.pop()
            else:
                position, depth, first, m, n, base, at, end, total, extra, estimates_before = stack.pop()
        if status != PAUSED:
            continue

        # Take the next child of the node in hand.
        if m:
            i, j = divmod(int(numbers[base + wanted_list(m, n) + at]), n)
            one, two = queue[first + i], queue[first + m + j]
            child, child_depth = position.step(one, two), depth - (depth != TO_THE_END)
            extra = reward_of(position, (one, two)) if has_rewards else 0.0
        else:
            extra, child = draws[at]
            child_depth = depth
        at += 1


@allocating_helper
def _enlarged(array: Any, size: int) -> Any:
    larger = np.empty(2 * size, array.dtype)
    for k in range(len(array)):
        larger[k] = array[k]
    return larger
