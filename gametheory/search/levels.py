"""Searches by levels, for batched evaluators and for games that throw their own dice.

Dice are sampled as in the sparse sampling of Kearns, Mansour and Ng (2002). For an interval, the samples are dealt into
groups, and V is backed up from each group alone. That needs no more moves to be made.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.checks import bound_of, checked_number
from gametheory.core.evaluators import BY_SCORE, EachPosition
from gametheory.core.levels import Backup, Levels, Sides
from gametheory.core.probe import SAMPLES
from gametheory.core.protocols import Move, Position, UsersPosition, chances_of, takes_turns, throws_dice
from gametheory.errors import GameError, whole_number
from gametheory.matrix.batches import Batch
from gametheory.matrix.sampled.confidence import Interval
from gametheory.matrix.solver import solve_many
from gametheory.matrix.types import Floats
from gametheory.search.budget import Budget
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.outlook import refuse_if_hopeless
from gametheory.search.reach import Reach, rounding_of
from gametheory.search.runner import DEFAULT_MEMORY, OutOfBudgetError, Runner, checked_memory
from gametheory.search.strategies import moves_on_offer

_FEWEST_SAMPLES, _GROUPS = 4, 8
_USUAL_NODES = 300_000  # what the default number of samples may cost
_BYTES_A_POSITION, _LEAST_ROOM = 1000, 100
_HASTE = 1 - 2**-30


class Dice(NamedTuple):
    """The caller's arguments for a game that throws its own dice."""

    samples: int | None = None
    seed: int | None = None

    def check(self, game: Position, is_sampled: bool) -> None:
        if self.samples is not None:
            whole_number("samples", self.samples, 2)
        if self.seed is not None:
            whole_number("seed", self.seed, 0)
        if self != NO_DICE and not (is_sampled and throws_dice(game)):
            raise GameError(
                "samples= and seed= are for a search to a depth of a game whose moves name an argument `random`. "
                "An evaluator such as gt.playouts() takes its own"
            )


NO_DICE = Dice()


def goes_by_levels(game: Position, turns: int) -> bool:
    """An evaluator of whole matrices throws the dice of its own turn."""
    evaluate = Candidates.of(game).evaluate
    if isinstance(evaluate, Batched):
        return True
    return throws_dice(game) and (turns > 1 or isinstance(evaluate, EachPosition | None))


def in_haste(leader: int) -> list[Backup]:
    """The backups that `Found.leading` needs."""
    return [Backup(leader), Backup(leader, haste=_HASTE)]


def matrices_at(
    positions: Sequence[UsersPosition],
    candidates: Candidates,
    depth: int = 1,
    *,
    moves: Sequence[Sides] | None = None,
    leader: int = 0,
    samples: int | None = None,
    seed: int | None = None,
) -> Batch:
    """The matrices of many of the game's own positions, in each of which someone moves. The game is not checked.

    `moves` has each position's rows and columns, and by default its candidates. On later turns both players mix, or
    the `leader` shows its move first.
    """
    levels = _levels(candidates, depth, [Backup(leader)], samples or SAMPLES, seed, DEFAULT_MEMORY)
    cells, shapes = levels.cells(positions, moves)
    return Batch.of(cells[0], shapes)


def _levels(
    candidates: Candidates, depth: int, backups: Sequence[Backup], samples: int, seed: int | None, memory: float
) -> Levels:
    evaluate = candidates.evaluate or BY_SCORE
    room = max(_LEAST_ROOM, int(memory * 2**20 / _BYTES_A_POSITION / max(2, depth)))
    levels = Levels(candidates, depth, None, backups=backups, samples=samples, seed=seed or 0, room=room)
    if isinstance(evaluate, Batched):
        levels.leaves, levels.discount = evaluate.checked_values, evaluate.discount
    elif isinstance(evaluate, EachPosition):
        name, value = "score" if evaluate is BY_SCORE else evaluate.__name__, evaluate.value
        levels.leaves = lambda positions: np.array([checked_number(name, value(each)) for each in positions])
        levels.scores_ends = evaluate is not BY_SCORE
    return levels


class Found(NamedTuple):
    """`cells` has the first matrix by each of the `backups`. If there are no `moves`, its one cell is the value."""

    moves: Sides
    cells: Floats
    backups: Sequence[Backup]
    reach: Reach
    rounding: float
    estimates: int
    matrices: int
    samples: int | None
    interval: Interval | None

    def leading(self, leader: int, mover: int | None = None) -> tuple[float, int]:
        """Player 1's value if `leader` shows its move first, and the place of the fastest win or slowest loss.

        The `mover` is the leader, unless that has only one move.
        """
        cells = self.cells[[self.backups.index(backup) for backup in in_haste(leader)]]
        is_first = (mover or leader) == 1
        worst, sooner = cells.min(axis=2) if is_first else -cells.max(axis=1)
        best = float(worst.max())
        place = int(np.where(worst >= best - self.rounding, sooner, -np.inf).argmax())
        return best if is_first else 0.0 - best, place


class LevelSearch:
    """Searches `game`, which `as_position` returned, over its first `moves`. There are none if chance acts next."""

    def __init__(self, game: Position, budget: Budget, dice: Dice = NO_DICE, memory: float = DEFAULT_MEMORY) -> None:
        self._game, self._budget, self._dice, self._memory = game, budget, dice, checked_memory(memory)
        self._root, self._candidates = own_position(game), Candidates.of(game)
        self._must_finish, self._evaluators_error = True, 0.0
        sides: Sides = [] if chances_of(game) else [list(game.moves())] if takes_turns(game) else moves_on_offer(game)
        self.moves = sides if all(map(len, sides)) else []
        if isinstance(self._candidates.evaluate, SampledEvaluator):
            self._candidates = replace(self._candidates, evaluate=self._estimated)

    def run(
        self, turns: int, backups: Sequence[Backup], must_finish: bool = True, with_interval: bool = False
    ) -> Found:
        """By default the samples are doubled for as long as that stays cheap, as it does if positions recur."""
        budget, self._must_finish = self._budget, must_finish
        if turns > 2:
            refuse_if_hopeless(budget, Runner(self._game, memory=self._memory, plain=True), self._game, turns, False)
        budget.start()
        if not throws_dice(self._root):
            return self._pass(turns, backups, 1, False)
        if self._dice.samples:
            return self._pass(turns, backups, self._dice.samples, with_interval)
        samples, cells, last_cost = _FEWEST_SAMPLES, math.prod(map(len, self.moves)), math.nan
        while self.moves and samples < SAMPLES and (2 * samples * cells) ** turns <= _USUAL_NODES:
            samples *= 2
        while True:
            before = budget.spent
            found = self._pass(turns, backups, samples, with_interval)
            cost = budget.spent - before
            growth = 2 if math.isnan(last_cost) else cost / last_cost
            if samples == SAMPLES or not cost or cost * growth > _USUAL_NODES:
                return found
            samples, last_cost = 2 * samples, cost

    def _pass(self, turns: int, backups: Sequence[Backup], samples: int, with_interval: bool) -> Found:
        count = min(samples, _GROUPS) if with_interval else 0
        groups = [Backup(samples=slice(group, None, count)) for group in range(count)]
        levels = _levels(self._candidates, turns, [*backups, *groups], samples, self._dice.seed, self._memory)
        levels.spend, self._evaluators_error = self._spend, 0.0
        if moves := self.moves if turns else []:
            flat, [shape] = levels.cells([self._root], [moves])
            cells = flat.reshape(-1, *shape)
        else:
            cells = levels.values([self._root]).reshape(-1, 1, 1)
        reach = Reach.of(self._game, not levels.estimates)
        reach = reach._replace(sampled=reach.sampled or levels.has_thrown)
        return Found(
            moves=moves,
            cells=cells,
            backups=backups,
            reach=reach,
            rounding=rounding_of(levels.largest),
            estimates=levels.estimates,
            matrices=levels.matrices + bool(moves),
            samples=samples if reach.sampled else None,
            interval=self._interval(levels, cells[[0, *range(-count, 0)]]) if count and reach.sampled else None,
        )

    def _interval(self, levels: Levels, cells: Floats) -> Interval:
        """From the first matrix by all the samples, and then by each group."""
        value, *by_group = solve_many(cells).value.tolist()
        count = len(by_group)
        noise = scipy.special.stdtrit(count - 1, 0.975) * np.std(by_group, ddof=1) / math.sqrt(count)
        # An outcome whose chance is under 3 in so many samples may not have been seen.
        spread = levels.spread or (2 * bound_of(self._root) if levels.has_thrown else 0.0)
        margin = math.hypot(noise, 3 * spread / levels.samples) + self._evaluators_error
        # Choosing among noisy cells biases V. At worst, the bias falls only with the root of the number of samples.
        bias = float(np.mean(by_group) - value) / (math.sqrt(count) - 1)
        return value - margin - max(bias, 0), value + margin - min(bias, 0)

    def _estimated(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
        """The cells of an evaluator that samples, whose own error the groups cannot show."""
        evaluate = Candidates.of(self._game).evaluate
        assert isinstance(evaluate, SampledEvaluator)
        estimate = evaluate.estimate(position, rows, cols)
        low, high = estimate.interval
        self._evaluators_error = max(self._evaluators_error, estimate.value - low, high - estimate.value)
        self._spend(estimate.samples)
        return estimate.matrix.payoffs

    def _spend(self, nodes: int) -> None:
        budget = self._budget
        budget.spent += nodes
        if budget.spent >= budget.checkpoint:
            budget.checkpoint = math.inf
            budget.at_checkpoint()
        if not self._must_finish and budget.is_spent:
            raise OutOfBudgetError
        budget.show_progress()
