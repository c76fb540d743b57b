"""The one turn-taking search: fail-soft alpha-beta in negamax form, and plain minimax with pruning off.

It is a loop over a stack, not a recursion, so that it can pause, and it is the same source for compiled
and plain-Python games. Inside a node, values are the mover's; between nodes they are player 1's.
The steps that run at every node stay in the loop, since a call would slow plain-Python games by a tenth.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gametheory._runtime.kernel import helper, kernel
from gametheory.core.checks import are_probabilities
from gametheory.core.compiled import enqueue, is_same, promote
from gametheory.core.protocols import Move, TurnPosition, chances_of, key_of, reward_of
from gametheory.search.alphabeta.tree import Recorder
from gametheory.search.budget import MAX_DEPTH, TO_THE_END
from gametheory.search.runner import (
    BAD_CHANCES,
    DONE,
    NOT_A_NUMBER,
    NOT_A_PLAYER,
    PAST_BOUND,
    PAUSED,
    STOP,
    TOO_DEEP,
    Control,
    Features,
    MoveCheck,
)
from gametheory.search.tables import Table, holds_at

_SHALLOWEST_KEPT = 2  # a node above the leaves is quicker to search again than to look up
_SHALLOWEST_SCOUT = 3
_CHANCE = 0.0  # the sign of a chance node; a player's is 1 or -1


class Pass(NamedTuple):
    """What one pass of the search is to do."""

    depth: int
    bound: float  # the game's
    low: float  # the root's window, for player 1
    high: float
    pruning: bool = True
    table_moves: bool = True  # try first the move that the table holds
    killer_moves: bool = True  # and then the two that were last best at the same ply
    scouts: bool = False  # once a node has a good move, first ask of the others only whether they are better
    move_cost: float = 0.0  # what each move costs player 1, which makes the winner hurry
    has_first_move: bool = False
    first_move: Move = 0  # tried first at the root


class PassReport(NamedTuple):
    """How a pass stands. `estimates` counts the unfinished positions that its value rests on."""

    status: int
    nodes: int
    value: float
    move: Move
    runner_up: float  # the most that any other move tried at the root may be worth to its mover
    leaves: int
    cutoffs: int
    estimates: int
    longest_game: int  # in plies, of those that it saw end
    saw_a_score: bool  # some leaf at the depth limit was not 0
    largest_term: float  # in size, of the rewards that it added and the values that it averaged


@kernel
def negamax(
    root: TurnPosition,
    features: Features,
    table: Table,
    control: Control,
    check: MoveCheck,
    plan: Pass,
    recorder: Recorder | None,
) -> Iterator[PassReport]:
    has_rewards, has_chance, has_keys, open_leaves, leaf_moves = features
    bound, pruning, move_cost = plan.bound, plan.pruning, plan.move_cost
    killer_moves, table_moves, scouts = plan.killer_moves, plan.table_moves, plan.scouts
    queue, killers, draws = [0], [(0, 0)], [(1.0, root)]
    nodes = leaves = cutoffs = estimates = longest = ply = 0
    # The node in hand, which began after `inexact` estimates. Its alpha began at `floor`, and its next child is
    # searched from alpha up to `edge`, which is beta unless it is scouting. Its untried moves are queue[at:end], or at
    # a chance node, draws[at:]. `extra` is the reward or the chance of the child being searched.
    position, key, depth, sign = root, key_of(root), plan.depth, 1.0
    alpha, beta, floor, edge = -bound, bound, -bound, bound
    best, choice, move, at, end, extra, inexact = -math.inf, 0, 0, 0, 0, 0.0, 0
    stack = [(position, key, depth, sign, alpha, beta, floor, edge, best, choice, move, at, end, extra, inexact)]
    stack.pop()
    child, child_key, child_depth, low, high = root, key, plan.depth, plan.low, plan.high
    status, value, runner_up, saw_a_score, largest = PAUSED, 0.0, -math.inf, False, 0.0
    while status == PAUSED:
        if nodes >= control[0]:
            yield PassReport(
                PAUSED, nodes, value, choice, runner_up, leaves, cutoffs, estimates, longest, saw_a_score, largest
            )
            if control[0] == STOP:
                return
        nodes += 1
        if recorder is not None:
            recorder.enter(child, move if sign != _CHANCE else extra, low, high)

        # 1. The child's value may be known without looking at it.
        known, entry_depth, hint = False, 0, move
        if move_cost and (low if move_cost > 0 else -high) >= bound:
            known, value = True, math.copysign(bound, move_cost)  # a quicker win has been found
        elif has_keys and child_depth >= _SHALLOWEST_KEPT:
            child_key = key_of(child)
            least, most, entry_depth, hint = table.recall(child_key, child_depth)
            if (
                entry_depth
                and ply
                and (least == most or least >= high or most <= low)
                and holds_at(entry_depth, child_depth)
            ):
                known, value = True, most if most <= low else least
                estimates += entry_depth > 0

        # 2. If not, it is a chance node, a player's node or a leaf.
        child_sign, first, last = _CHANCE, end, end
        if has_chance and not known and (child_depth or open_leaves):
            first = len(draws)
            draws.extend(chances_of(child))
            last = len(draws)
            if first < last and not are_probabilities(draws, first):
                status = BAD_CHANCES
        if not known and first == last:
            first, last = end, enqueue(queue, end, child.moves()) if child_depth else end
            if first < last:
                player = child.player()
                child_sign = 1.0 if player == 1 else -1.0
                if player != 1 and player != 2:
                    status = NOT_A_PLAYER
                if killer_moves:
                    while len(killers) <= ply + 1:
                        killers.append((queue[first], queue[first]))
                    if first + 1 < last:
                        latest, earlier = killers[ply + 1]
                        promote(queue, first, last, earlier)
                        promote(queue, first, last, latest)
                if entry_depth and table_moves:
                    promote(queue, first, last, hint)
                if not ply and plan.has_first_move:
                    promote(queue, first, last, plan.first_move)
            else:
                known, value = True, float(child.score() + 0.0)
                leaves += 1
                is_over = child_depth != 0
                if not is_over:
                    saw_a_score = saw_a_score or value != 0
                    # Asking costs time, and matters only to a search that may yet be exact, or a score at the bound.
                    if leaf_moves and (estimates == 0 or abs(value) == bound < math.inf):
                        is_over = enqueue(queue, end, child.moves()) == end
                if not is_over:
                    estimates += 1
                elif ply > longest:
                    longest = ply
                if abs(value) >= bound:
                    if move_cost and abs(value) == math.inf:
                        value = math.copysign(bound, value)  # an infinite win would hide what the moves cost
                    elif abs(value) > bound or (not is_over and bound < math.inf):
                        status = PAST_BOUND

        if not known:
            # 3. The child becomes the node in hand.
            stack.append(
                (position, key, depth, sign, alpha, beta, floor, edge, best, choice, move, at, end, extra, inexact)
            )
            position, key, depth, sign = child, child_key, child_depth, child_sign
            at, inexact, ply = first, estimates, ply + 1
            if sign == _CHANCE:
                best, floor = 0.0, first + 0.0  # a chance node keeps where its draws begin here
            else:
                alpha, beta = (low, high) if sign > 0.0 else (-high, -low)
                floor, edge, best, choice, end = alpha, beta, -math.inf, queue[first], last
            if ply > MAX_DEPTH:
                status = TOO_DEEP

        # 4. Or its value is handed up, through every node that it finishes.
        while known and status == PAUSED:
            if recorder is not None:
                recorder.leave(value)
            if not ply:
                status = DONE
                break
            if sign == _CHANCE:
                if extra:
                    best, largest = best + extra * value, max(largest, abs(value))
                if at < len(draws):
                    break
                del draws[int(floor) :]
                value = best
            else:
                value = sign * (extra + value)
                if edge <= value < beta:  # the scout found a better move, so search it again to see how good
                    edge, at = beta, at - 1
                    break
                if ply == 1:
                    runner_up = max(runner_up, min(value, best))
                if value > best:  # only a strict gain counts: an equal value may be just a bound
                    best, choice = value, move
                    if pruning and value > alpha:
                        alpha = value
                        if scouts and depth >= _SHALLOWEST_SCOUT and not has_chance:
                            edge = min(beta, alpha + 1e-9 * (1 + abs(alpha)))
                elif value != value:
                    status = NOT_A_NUMBER
                if at < end:
                    if not (pruning and best >= beta):
                        break
                    cutoffs += 1
                    if recorder is not None:
                        recorder.prune(queue[at:end])
                if killer_moves and best > floor and not is_same(choice, killers[ply][0]):
                    killers[ply] = choice, killers[ply][0]
                value = sign * best
            if has_keys and depth >= _SHALLOWEST_KEPT:
                least, most = _what_is_proved(best, sign, floor, beta)
                table.remember(key, least, most, depth if estimates > inexact else -depth, choice)
            ply -= 1
            if ply:
                position, key, depth, sign, alpha, beta, floor, edge, best, choice, move, at, end, extra, inexact = (
                    stack.pop()
                )
        if status != PAUSED:
            break

        # 5. Take the next child of the node in hand.
        if sign == _CHANCE:
            extra, child = draws[at]
            child_depth, low, high = depth, -math.inf, math.inf
        else:
            move = queue[at]
            child, child_depth = position.play(move), depth - 1 if depth != TO_THE_END else depth
            low, high = (alpha, edge) if sign > 0.0 else (-edge, -alpha)
            extra = reward_of(position, (move,)) - move_cost if has_rewards else -move_cost
            if extra:
                low, high = _before(low, extra), -_before(-high, -extra)
                largest = max(largest, abs(extra))
        at += 1
        if check is not None and (child is position or type(child) is not type(position)):
            check(position, child)
            has_rewards = has_chance = True
    status = NOT_A_NUMBER if value != value else status
    yield PassReport(status, nodes, value, choice, runner_up, leaves, cutoffs, estimates, longest, saw_a_score, largest)


@helper
def _what_is_proved(best: float, sign: float, alpha: float, beta: float) -> tuple[float, float]:
    """Player 1's bounds on a finished node. Outside the window that it began with, `best` is only a bound."""
    if sign == _CHANCE:
        return best, best
    least = -math.inf if best <= alpha else best
    most = math.inf if best >= beta else best
    return (least, most) if sign > 0.0 else (-most, -least)


@helper
def _before(edge: float, reward: float) -> float:
    """A window's lower edge before a reward. Rounding must not lift it, or a bound could pass for a value."""
    shifted = edge - reward
    return shifted if shifted + reward <= edge else shifted - 1e-15 * (abs(edge) + abs(reward))
