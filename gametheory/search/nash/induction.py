"""The one simultaneous-move search: backward induction, with a matrix game at each node.

Like negamax, it is a loop over a stack that can pause, for compiled and plain-Python games alike.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import allocating_helper, helper, kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import enqueue
from gametheory.core.protocols import SimultaneousPosition, chances_of, has_ended, reward_of, value_key_of
from gametheory.matrix.types import Floats
from gametheory.search.budget import MAX_DEPTH, TO_THE_END
from gametheory.search.nash.node_matrix import (
    NEEDS_CARE,
    SETTLED,
    advance_node,
    bound_cell,
    node_size,
    open_node,
    payoff_at,
    wanted_at,
)
from gametheory.search.runner import (
    ASKING,
    BAD_CHANCES,
    DONE,
    NOT_A_NUMBER,
    PAUSED,
    STOP,
    TOO_DEEP,
    Control,
    Features,
    MoveCheck,
)
from gametheory.search.tables import Table, holds_at

# It may ask Python to solve a node's matrix carefully, or for alpha-beta's bounds on a position.
ASKING_TO_SOLVE, ASKING_FOR_BOUNDS = ASKING, ASKING + 1
NEVER, WHERE_IT_PAYS, ALWAYS = range(3)
# The fields of `bounds`: it may ask once this many nodes are spent; the answer; and whether that used estimates.
NEXT_TRY, LOWER, UPPER, ESTIMATED = range(4)


class Plan(NamedTuple):
    depth: int
    double_oracle: int  # NEVER, WHERE_IT_PAYS or ALWAYS
    bound_cells: bool  # ask for bounds on every cell before its value
    whole_root: bool  # find every cell of the first matrix


class InductionReport(NamedTuple):
    """How the search stands. `position` and `depth` are what it asks bounds for, and `at`, `m` and `n` the node."""

    status: int
    nodes: int
    value: float
    position: SimultaneousPosition
    depth: int
    numbers: Floats
    at: int
    m: int
    n: int
    matrices: int
    estimates: int
    longest_game: int
    largest_term: float  # in size, of the values that it added to a reward, averaged, or put in a later matrix


@kernel
def induce(
    root: SimultaneousPosition,
    features: Features,
    table: Table,
    control: Control,
    check: MoveCheck,
    plan: Plan,
    bounds: Floats,
) -> Iterator[InductionReport]:
    has_rewards, has_chance, has_keys, open_leaves, leaf_moves = features
    to_the_end = plan.depth == TO_THE_END
    queue, draws = [0], [(1.0, root)]
    numbers: Floats = np.empty(1024)
    nodes = matrices = estimates = longest = recalled = 0
    # The node in hand, which began after `inexact` estimates. Its moves are queue[first:], m and then n of them, and
    # its numbers start at `base`. Its wanted cells from `at` to `end` are still to fill, after `cell`.
    # A chance node has m = 0, and adds up draws[at:] in `total`. `extra` is the child's reward or chance.
    position, depth, first, m, n, base, at, end, cell = root, plan.depth, 0, 0, 0, 0, 0, 0, 0
    total, extra, inexact = 0.0, 0.0, 0
    stack = [(position, depth, first, m, n, base, at, end, cell, total, extra, inexact)]
    stack.pop()
    child, child_depth, bounds_will_do = root, plan.depth, False
    status, value, largest = PAUSED, 0.0, 0.0
    while True:
        if nodes >= control[0] or status != PAUSED:
            yield InductionReport(
                status, nodes, value, child, depth, numbers, base, m, n, matrices, estimates, longest, largest
            )
            if control[0] == STOP:
                return
        nodes += 1

        # 1. The child may be in the table.
        known = False
        if has_keys and child_depth and stack:
            value, _, entry_depth, _ = table.recall(value_key_of(child, to_the_end), child_depth)
            known = holds_at(entry_depth, child_depth)
            recalled += known
            estimates += known and entry_depth > 0

        # 2. If not, it is a chance node, a matrix game or a leaf.
        start, drawn, rows, cols = first + m + n, len(draws), 0, 0
        if has_chance and not known and (child_depth or open_leaves):
            draws.extend(chances_of(child))
            if drawn < len(draws) and not are_probabilities(draws, drawn):
                status = BAD_CHANCES
        if not known and drawn == len(draws):
            # At the depth limit, whether the game is over matters only to a search that may yet be exact.
            looks = child_depth != 0 or (leaf_moves and estimates == 0)
            if looks:
                rows = enqueue(queue, start, child.moves(1)) - start
                cols = enqueue(queue, start + rows, child.moves(2)) - start - rows
            if looks and has_ended(rows, cols):
                known, value, longest = True, float(child.score() + 0.0), max(longest, len(stack))
            elif child_depth == 0:
                known, value, estimates = True, float(child.score() + 0.0), estimates + 1

        # 3. Alpha-beta's bounds may settle it, or be all that the node in hand needs.
        is_bounded = False
        worth_a_try = child_depth > 1 and rows * cols > 1 and len(stack) > 0 and nodes >= bounds[NEXT_TRY]
        if not known and (bounds_will_do or worth_a_try):
            yield InductionReport(ASKING_FOR_BOUNDS, nodes, value, child, child_depth, numbers, 0, 0, 0, 0, 0, 0, 0.0)
            if control[0] == STOP:
                return
            known, value = bool(bounds[LOWER] == bounds[UPPER]), float(bounds[LOWER])
            is_bounded = bounds_will_do and not known
            if known or is_bounded:
                estimates += int(bounds[ESTIMATED])
                del draws[drawn:]
            if is_bounded:
                bound_cell(numbers, base, m, n, cell, extra + bounds[LOWER], extra + bounds[UPPER])
            elif known and has_keys:
                entry_depth = child_depth if bounds[ESTIMATED] else -child_depth
                table.remember(value_key_of(child, to_the_end), value, value, entry_depth, 0)

        if not known and not is_bounded:
            # 4. The child becomes the node in hand.
            stack.append((position, depth, first, m, n, base, at, end, cell, total, extra, inexact))
            base += node_size(m, n) if len(stack) > 1 else 0
            position, depth, first, m, n, inexact = child, child_depth, start, rows, cols, estimates
            at, end, total = (0, 0, 0.0) if m else (drawn, drawn, 0.0)
            if base + node_size(m, n) > len(numbers):
                numbers = _enlarged(numbers, base + node_size(m, n))
            may_skip = not (plan.whole_root and len(stack) == 1)
            lazy = may_skip and _wants_oracle(plan.double_oracle, depth, m * n, recalled, nodes)
            open_node(numbers, base, m, n, lazy, may_skip and plan.bound_cells and depth > 1)
            if len(stack) > MAX_DEPTH:
                status = TOO_DEEP

        # 5. Hand its value up, through every node that it finishes.
        while status == PAUSED:
            if known:
                if not abs(value + extra) < math.inf:
                    status = NOT_A_NUMBER
                    break
                if not stack:
                    status = DONE
                    break
                if abs(value) > largest and (extra or len(stack) > 1):
                    largest = abs(value)
                if m:
                    numbers[payoff_at(base, cell)] = extra + value
                else:
                    total += extra * value
            if at < (end if m else len(draws)):
                break
            if m:
                end, value = advance_node(numbers, base, m, n)
                at, known = 0, False
                if end == NEEDS_CARE:
                    yield InductionReport(
                        ASKING_TO_SOLVE, nodes, value, position, depth, numbers, base, m, n, 0, 0, 0, 0.0
                    )
                    if control[0] == STOP:
                        return
                if end != SETTLED:
                    continue
                matrices += 1
            else:
                value = total
                del draws[end:]
            known = True
            if has_keys and depth:
                entry_depth = depth if estimates > inexact else -depth
                table.remember(value_key_of(position, to_the_end), value, value, entry_depth, 0)
            if len(stack) == 1:
                stack.pop()
            else:
                position, depth, first, m, n, base, at, end, cell, total, extra, inexact = stack.pop()
        if status != PAUSED:
            continue

        # 6. Take the next child of the node in hand.
        if m:
            cell = int(numbers[wanted_at(base, m, n, at)])
            bounds_will_do = cell >= m * n
            cell -= m * n if bounds_will_do else 0
            one, two = queue[first + cell // n], queue[first + m + cell % n]
            child, child_depth = position.step(one, two), depth - 1 if depth != TO_THE_END else depth
            extra = reward_of(position, (one, two)) if has_rewards else 0.0
        else:
            extra, child = draws[at]
            child_depth, bounds_will_do = depth, False
        at += 1
        if check is not None and (child is position or type(child) is not type(position)):
            check(position, child)
            has_rewards = has_chance = True


@helper
def _wants_oracle(choice: int, depth: int, cells: int, recalled: int, nodes: int) -> bool:
    """Skipping cells pays when they are costly: not when they are leaves, or mostly in the table."""
    pays = depth > 1 and cells > 9 and 4 * recalled < 3 * nodes
    return choice == ALWAYS or (choice == WHERE_IT_PAYS and pays)


@allocating_helper
def _enlarged(array: Floats, size: int) -> Floats:
    larger = np.empty(2 * size, array.dtype)
    for k in range(len(array)):
        larger[k] = array[k]
    return larger
