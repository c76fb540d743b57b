"""Search a level at a time: make all its moves, merge the positions that recur, and back all their values up at once.

A level that does not fit in the `room` is searched in parts, each to the full depth.
"""

import itertools
import math
import random
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from gametheory.core.candidates import Candidates
from gametheory.core.probe import SAMPLES
from gametheory.core.protocols import Move, UsersPosition, has_method, offers
from gametheory.core.walk import Cell, Walk
from gametheory.errors import GameError
from gametheory.matrix.batches import Batch
from gametheory.matrix.solver import solve_batch
from gametheory.matrix.types import Floats

Sides: TypeAlias = Sequence[Sequence[Move]]
Waiting: TypeAlias = deque[tuple[UsersPosition, Sides | None]]
Task: TypeAlias = Generator["Task", Floats, Floats]
"""It yields each task whose result it needs, so that a search can go deeper than Python's stack."""

ROOM = 500_000
_CELLS_A_POSITION = 8  # that fit in the room of one position
_POSITIONS_A_PAUSE = 1024


class Backup(NamedTuple):
    """One way to value a position from its cells.

    Attributes:
        leader: The player who shows its move first, or 0 if both mix.
        samples: Which throws of the game's own dice count.
        haste: A further discount on each turn, so that a faster win is worth more.
    """

    leader: int = 0
    samples: slice = slice(None)
    haste: float = 1.0

    def values(self, batch: Batch) -> Floats:
        if not self.leader:
            return solve_batch(batch).value
        best = np.maximum.reduceat(guarantees(batch, self.leader), batch.starts[:-1, self.leader])
        return best if self.leader == 1 else 0.0 - best


def guarantees(batch: Batch, player: int) -> Floats:
    """The least that each of `player`'s moves wins for it, game after game."""
    game = np.arange(len(batch.shapes)).repeat(np.diff(batch.starts[:, 0]))
    row, col = np.divmod(np.arange(len(game)) - batch.starts[game, 0], batch.shapes[game, 1])
    moves, gains = (row, batch.cells) if player == 1 else (col, -batch.cells)
    worst = np.full(batch.starts[-1, player], np.inf)
    np.minimum.at(worst, batch.starts[game, player] + moves, gains)
    return worst


@dataclass
class Levels:
    """A search of `depth` turns. Its arrays have a line for each of the `backups`.

    Attributes:
        leaves: Values the positions at the limit. If it is None, the candidates' evaluator scores the last turn.
        scores_ends: Whether `leaves` also values games that end at the limit. It always does if they have no score.
        samples, seed: For a game that throws its own dice. All the cells of a level share their random numbers.
        room: About how many positions of a level to hold at once.
        spend: Is told of each stretch of work, and may stop the search with an error.
        estimates, matrices: How many positions or cells were estimated at the limit, and how many were backed up.
        largest: The largest size of a cell.
        spread: How far apart a cell's samples lay, if they differed: the mean, on the level where that was greatest.
    """

    candidates: Candidates
    depth: int
    leaves: Callable[[Sequence[UsersPosition]], Floats] | None
    discount: float = 1.0
    scores_ends: bool = False
    backups: Sequence[Backup] = (Backup(),)
    samples: int = SAMPLES
    seed: int = 0
    room: int = ROOM
    spend: Callable[[int], None] = lambda nodes: None

    estimates: int = 0
    matrices: int = 0
    largest: float = 0.0
    spread: float = 0.0
    has_thrown: bool = False

    def values(self, positions: Sequence[UsersPosition]) -> Floats:
        """Of any positions: chance may act next, or the game may be over."""
        return _finished(self._worths(positions, 0))

    def cells(
        self, positions: Sequence[UsersPosition], moves: Sequence[Sides] | None = None
    ) -> tuple[Floats, list[tuple[int, int]]]:
        """The matrices of positions in which someone moves, and their shapes. By default `moves` are the candidates."""
        waiting: Waiting = deque(itertools.zip_longest(positions, moves or ()))
        parts: list[Floats] = [np.zeros((len(self.backups), 0))]
        shapes: list[tuple[int, int]] = []
        while waiting:
            parts.append(_finished(self._part(waiting, 0, shapes)))
        return np.concatenate(parts, axis=1), shapes

    def _part(self, waiting: Waiting, turn: int, shapes: list[tuple[int, int]]) -> Task:
        """The cells of as many of the `waiting` positions as there is room for. It adds to `shapes`."""
        walk = Walk(waiting[0][0], self.candidates)
        samples, seed = (self.samples, self._seed_for(turn)) if walk.throws_dice else (1, 0)
        is_evaluated = self.leaves is None and turn == self.depth - 1
        paid, afters = array("d"), _Distinct()
        while waiting and len(afters) < self.room and len(paid) * samples < _CELLS_A_POSITION * self.room:
            position, sides = waiting.popleft()
            sides = sides or [self._cut(side, turn) for side in walk.moves(position)]
            shapes.append(walk.shape(position, sides))
            count = math.prod(map(len, sides))
            if is_evaluated:
                paid.extend(self.candidates.payoffs(position, *sides).ravel())
                self.estimates += count
            else:
                afters.extend(walk.afters(position, itertools.product(*sides), samples, seed))
                if offers(position, "reward"):
                    paid.extend(itertools.starmap(position.reward, itertools.product(*sides)))
                else:
                    paid += array("d", [0]) * count
            self.spend(count * samples)
        self.has_thrown |= walk.has_thrown
        if is_evaluated:
            return np.tile(paid, (len(self.backups), 1))
        worths = yield self._worths(afters.positions(), turn + 1)
        numbers = np.asarray(afters.numbers)
        cells = paid + (worths[:, numbers] if samples == 1 else self._means(worths, numbers.reshape(-1, samples)))
        if not np.isfinite(largest := np.abs(cells).max()):
            raise GameError("score() or reward() gave NaN or an infinity; gt.check_game will show where")
        self.largest = max(self.largest, float(largest))
        return cells

    def _seed_for(self, turn: int) -> int:
        return random.Random(f"{self.seed} {turn}").getrandbits(62)

    def _cut(self, side: Sequence[Move], turn: int) -> Sequence[Move]:
        """A game's own list is cut short only on the first turn."""
        return list(side)[: self.candidates.most] if self.candidates.most and not turn else side

    def _means(self, worths: Floats, numbers: np.ndarray) -> Floats:
        if (spreads := np.ptp(worths[0][numbers], axis=1)).any():
            self.spread = max(self.spread, float(spreads[spreads > 0].mean()))
        lines = zip(worths, self.backups, strict=True)
        return np.array([line[numbers[:, backup.samples]].mean(axis=1) for line, backup in lines])

    def _worths(self, positions: Sequence[UsersPosition], turn: int) -> Task:
        """What positions are worth that were reached in so many turns, as seen from the turn before if there is one."""
        discounts = np.array([[self.discount * backup.haste if turn else 1.0] for backup in self.backups])
        rest, parts = iter(positions), []
        for first in rest:
            walk = Walk(first, self._ending(first, turn), key=None)
            cells = [walk.resolved(first)]
            while len(walk.positions) <= self.room and (some := list(itertools.islice(rest, _POSITIONS_A_PAUSE))):
                cells += map(walk.resolved, some)
                self.spend(0)
            later = yield self._values(walk.positions, turn)
            parts.append([paid for paid, _ in cells] + discounts * _expected(cells, later))
        return np.concatenate(parts, axis=1)

    def _ending(self, example: UsersPosition, turn: int) -> Candidates:
        leaves = self.leaves
        if leaves is None or (has_method(example, "score") and not (self.scores_ends and turn == self.depth)):
            return self.candidates
        return replace(self.candidates, score=lambda position: leaves([position]).item())

    def _values(self, positions: Sequence[UsersPosition], turn: int) -> Task:
        """Of positions in which someone moves."""
        if not positions:
            return np.zeros((1, 0))
        if turn == self.depth:
            self.estimates += len(positions)
            return (self.leaves(positions) if self.leaves else np.array([each.score() for each in positions]))[None]
        waiting: Waiting = deque((position, None) for position in positions)
        parts = []
        while waiting:
            cells = yield self._part(waiting, turn, shapes := list[tuple[int, int]]())
            batch, lines = Batch.of(cells[0], shapes), zip(np.ascontiguousarray(cells), self.backups, strict=True)
            parts.append([backup.values(batch._replace(cells=line)) for line, backup in lines])
        self.matrices += len(positions)
        return np.concatenate(parts, axis=1)


class _Distinct:
    """Numbers positions as they come. Equal ones share a number, unless they cannot be hashed."""

    def __init__(self) -> None:
        self.numbers = array("q")
        self._known = defaultdict[Hashable, int](itertools.count().__next__)
        self._by_id: dict[Hashable, UsersPosition] = {}

    def __len__(self) -> int:
        return len(self._known)

    def extend(self, positions: Sequence[UsersPosition]) -> None:
        try:
            self.numbers.fromlist(list(map(self._known.__getitem__, positions)))
        except TypeError:
            self._by_id.update(zip(map(id, positions), positions, strict=True))
            self.numbers.extend(map(self._known.__getitem__, map(id, positions)))

    def positions(self) -> list[UsersPosition]:
        return [self._by_id.get(key, key) for key in self._known] if self._by_id else list(self._known)


def _expected(cells: Sequence[Cell], values: Floats) -> Floats:
    """For each line of the states' `values`, each cell's mean over its outcomes."""
    outcomes = [outcomes for _, outcomes in cells]
    owners = np.arange(len(cells)).repeat(list(map(len, outcomes)))
    states, chances = _joined(outcomes, np.intp), _joined(map(dict.values, outcomes), np.float64)
    return np.array([np.bincount(owners, chances * line[states], len(cells)) for line in values])


def _joined(parts: Iterable[Iterable[float]], kind: type) -> np.ndarray:
    return np.fromiter(itertools.chain.from_iterable(parts), kind)


def _finished(task: Task) -> Floats:
    stack, result = [task], None
    while True:
        try:
            stack.append(stack[-1].send(result))  # type: ignore[arg-type]
            result = None
        except StopIteration as stop:
            stack.pop()
            if not stack:
                return stop.value
            result = stop.value
