"""The one turn-taking search: fail-soft alpha-beta in negamax form, and plain minimax with pruning off.

It is a loop over a stack, not a recursion, so that it can pause, and it is the same source for compiled
and plain-Python games. Inside a node, values are the mover's; between nodes they are player 1's.
"""

import math
from collections.abc import Iterator
from typing import Any

from gametheory.core.compiling import enqueue
from gametheory.core.protocols import chances_of, key_of, reward_of
from gametheory.jit.kernel import allocating_helper, helper, kernel
from gametheory.search.running import (
    DONE,
    MAX_DEPTH,
    NOT_A_NUMBER,
    NOT_A_PLAYER,
    PAUSED,
    STOP,
    TO_THE_END,
    TOO_DEEP,
    Features,
)
from gametheory.search.tables import holds_at

_SHALLOWEST_KEPT = 2  # a node above the leaves is quicker to search again than to look up
_CHANCE = 0.0  # the sign of a chance node; a player's is 1 or -1


@kernel
def negamax(
    root: Any,
    features: Features,
    table: Any,
    control: Any,
    limit: int,
    bound: float,
    pruning: bool,
    hinting: bool,
    killing: bool,
    watcher: Any,
) -> Iterator[tuple[int, int, float, Any, int, int, int, int, bool]]:
    """Yields (status, nodes, value, best move, leaves, cut-offs, estimates used, plies reached, any not 0).

    `hinting` tries the table's move first, and `killing` the move that was last best at the same ply.
    """
    has_rewards, has_chance, has_keys = features
    queue, killers, draws = [0], [0], [(1.0, root)]
    nodes = leaves = cutoffs = estimates = reached = 0
    # The node in hand, which began after `inexact` estimates.
    # Its alpha began at `floor`. Its untried moves are queue[at:end], or at a chance node, draws[at:].
    position, depth, sign, alpha, beta, floor = root, limit, 1.0, -bound, bound, -bound
    best, choice, move, at, end, extra, inexact = -math.inf, 0, 0, 0, 0, 0.0, 0
    stack = [(position, depth, sign, alpha, beta, floor, best, choice, move, at, end, extra, inexact)]
    stack.pop()
    child, child_depth, low, high = root, limit, -bound, bound
    status, value, varied = PAUSED, 0.0, False
    while status == PAUSED:
        if nodes >= control[0]:
            yield PAUSED, nodes, value, choice, leaves, cutoffs, estimates, reached, varied
            if control[0] == STOP:
                return
        nodes += 1
        if watcher is not None:
            watcher.enter(child, move if sign != _CHANCE else extra, low, high)

        # Look at the child: either its value is known at once, or it becomes the node in hand.
        known, child_sign, first, last = True, _CHANCE, end, end
        if child_depth == 0:
            value = child.score() + 0.0
            leaves += 1
            estimates += 1
            varied = varied or value != 0
        else:
            known, entry_depth, hint = False, 0, move
            if has_keys and child_depth >= _SHALLOWEST_KEPT:
                least, most, entry_depth, hint = table.recall(key_of(child))
                if stack and holds_at(entry_depth, child_depth) and (least == most or least >= high or most <= low):
                    known, value = True, most if most <= low else least
                    estimates += entry_depth > 0
            if has_chance and not known:
                first = len(draws)
                draws.extend(chances_of(child))
                last = len(draws)
            if not known and first == last:
                first, last = end, enqueue(queue, end, child.moves())
                if first == last:
                    known, value = True, child.score() + 0.0
                    leaves += 1
                    reached = max(reached, len(stack))
                else:
                    child_sign = 3.0 - 2.0 * child.player()
                    if abs(child_sign) != 1.0:
                        status = NOT_A_PLAYER
                    if len(killers) <= len(stack) + 1:
                        killers.extend([queue[first]] * (len(stack) + 2 - len(killers)))
                    if killing:
                        _promote(queue, first, last, killers[len(stack) + 1])
                    if hinting and entry_depth != 0:
                        _promote(queue, first, last, hint)
        if not known:
            stack.append((position, depth, sign, alpha, beta, floor, best, choice, move, at, end, extra, inexact))
            position, depth, sign, at, inexact = child, child_depth, child_sign, first, estimates
            if sign == _CHANCE:
                best, floor = 0.0, first + 0.0  # a chance node keeps where its draws begin here
            else:
                alpha, beta = (low, high) if sign > 0 else (-high, -low)
                floor, best, choice, end = alpha, -math.inf, queue[first], last
            if len(stack) > MAX_DEPTH:
                status = TOO_DEEP
        else:
            # Hand the value up, through every node that it finishes.
            while True:
                if watcher is not None:
                    watcher.leave(value)
                if not stack:
                    status = DONE
                    break
                if sign == _CHANCE:
                    best += extra * value
                    if at < len(draws):
                        break
                    del draws[int(floor) :]
                    value = least = most = best
                else:
                    value = sign * (extra + value)
                    if value > best:  # only a strict gain counts: an equal value may be just a bound
                        best, choice = value, move
                        if pruning and value > alpha:
                            alpha = value
                    elif value != value:
                        status = NOT_A_NUMBER
                    if at < end:
                        if not (pruning and best >= beta):
                            break
                        cutoffs += 1
                        if watcher is not None:
                            watcher.prune(queue[at:end])
                    if best > floor:
                        killers[len(stack)] = choice
                    value = sign * best
                    least = -math.inf if best <= floor else best
                    most = math.inf if best >= beta else best
                    if sign < 0:
                        least, most = -most, -least
                if has_keys and depth >= _SHALLOWEST_KEPT:
                    table.remember(key_of(position), least, most, depth if estimates > inexact else -depth, choice)
                if len(stack) == 1:
                    stack.pop()
                else:
                    frame = stack.pop()
                    position, depth, sign, alpha, beta, floor, best, choice, move, at, end, extra, inexact = frame
                if status != PAUSED:
                    break
        if status != PAUSED:
            break

        # Take the next child of the node in hand.
        if sign == _CHANCE:
            extra, child = draws[at]
            child_depth, low, high = depth, -math.inf, math.inf
        else:
            move = queue[at]
            child, child_depth = position.play(move), depth - (depth != TO_THE_END)
            low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
            extra = reward_of(position, (move,)) if has_rewards else 0.0
            if extra:
                low, high = _before(low, extra), -_before(-high, -extra)
        at += 1
    yield NOT_A_NUMBER if value != value else status, nodes, value, choice, leaves, cutoffs, estimates, reached, varied


@allocating_helper
def _promote(queue: list[Any], first: int, last: int, move: Any) -> None:
    """Bring `move` to the front of queue[first:last], if it is there."""
    for at in range(first, last):
        if queue[at] == move:
            move = queue[at]
            for later in range(at, first, -1):
                queue[later] = queue[later - 1]
            queue[first] = move
            return


@helper
def _before(edge: float, reward: float) -> float:
    """A window's lower edge before a reward. Rounding must not lift it, or a bound could pass for a value."""
    shifted = edge - reward
    return shifted if shifted + reward <= edge else shifted - 1e-15 * (abs(edge) + abs(reward))
