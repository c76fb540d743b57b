"""The part of a game that self-play has met, with each position's best known value.

A position is a leaf, valued by the network, until its moves have been tried. From then on it is worth the V of its
own matrix, so what is learnt deep in the game reaches the start at once, and no move is made twice.
"""

from array import array
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gametheory.core.walk import Walk
from gametheory.learning.inputs import Singles
from gametheory.learning.network import Examples, Network
from gametheory.matrix.batches import Batch
from gametheory.matrix.solution import Solutions
from gametheory.matrix.solver import solve_batch
from gametheory.matrix.types import Floats

States = NDArray[np.intp]
Scalar = TypeVar("Scalar", bound=np.generic)

ENDED = -1
_MOST_FEATURES, _MOST_OUTCOMES = 50_000_000, 20_000_000
_FIRST_SAMPLES, _MORE_SAMPLES, _MOST_SAMPLES = 4, 4, 1024  # for each cell, where the game throws its own dice
_CELLS_A_SWEEP = 1_000_000  # a smaller graph is swept several times, in case it has loops
_MOST_SWEEPS = 50

_STATE = np.dtype(
    [
        ("first_cell", np.intp),
        ("samples", np.intp),  # 0 for a leaf
        ("depth", np.intp),
        ("visits", np.float64),
        ("recent_visits", np.float64),
        ("shape", np.intp, 2),
    ]
)


class Graph:
    """States are numbered as in `walk`. `network` values the leaves, and may be replaced by a better one."""

    def __init__(self, walk: Walk, network: Network, discount: float, random: np.random.Generator) -> None:
        self.walk, self.network, self._discount, self._random = walk, network, discount, random
        self.values: Floats = np.zeros(0)
        self._states: NDArray[np.void] = np.zeros(0, _STATE)
        self._features: Singles = np.zeros((0, network.features.count), np.float32)
        self._rewards, self._first_outcomes = array("d"), array("q", [0])  # by cell
        self._targets, self._chances = array("q"), array("d")  # by outcome
        self._count = self._stalest = self._totalled = 0

    def is_full(self, most_states: int) -> bool:
        features = self._count * self._features.shape[1]
        return self._count > most_states or features > _MOST_FEATURES or len(self._targets) > _MOST_OUTCOMES

    @property
    def positions_recur(self) -> bool:
        """Whether most visits were to a state that had been visited before."""
        visits = self._states["visits"]
        return bool(visits.sum() > 2 * np.count_nonzero(visits))

    @property
    def cells(self) -> int:
        return len(self._rewards)

    def new_totals(self) -> set[float]:
        """The least and the most that play can add up to, by the cells since the last call. They may be infinite.

        A cell that pays r, and goes on with the weight w, could at most be repeated for ever, for r / (1 - w).
        """
        paying = np.flatnonzero(np.asarray(self._rewards)[self._totalled :]) + self._totalled
        self._totalled = self.cells
        outcomes, counts = self._outcomes(paying)
        going_on = np.bincount(np.arange(len(paying)).repeat(counts), np.asarray(self._chances)[outcomes], len(paying))
        with np.errstate(divide="ignore"):
            totals = np.asarray(self._rewards)[paying] / (1 - self._discount * going_on).round(12).clip(0)
        return {float(totals.min()), float(totals.max())} if len(totals) else set()

    def leaves(self) -> States:
        return np.flatnonzero(self._states["samples"][: self._count] == 0)

    def take_in(self, depth: int | States = 0) -> None:
        """Value the positions that the walk has found since the last call."""
        new = slice(self._count, len(self.walk.positions))
        if new.stop > len(self._states):
            self.values = _enlarged(self.values, 2 * new.stop)
            self._states = _enlarged(self._states, 2 * new.stop)
            self._features = _enlarged(self._features, 2 * new.stop)
        if new.stop > new.start:
            self._features[new] = self.network.features.read(self.walk.positions[new])
            self.values[new] = self.network.of_features(self._features[new])
            self._states["depth"][new], self._count = depth, new.stop

    def visit(self, states: States, exploring: NDArray[np.bool_]) -> States:
        """Play one turn from each state, and give the next or `ENDED`. A player who is `exploring` picks at random."""
        for count in "visits", "recent_visits":
            np.add.at(self._states[count], states, 1)
        distinct, places = np.unique(states, return_inverse=True)
        self._expand(distinct)
        batch, found = self._solve(distinct)
        picks = []
        for player, strategies in (1, found.row), (2, found.col):
            luck, sizes = self._random.random(len(states)), batch.shapes[places, player - 1]
            # Each strategy sums to 1, so that of matrix k covers k to k + 1 of the running total.
            planned = strategies.cumsum().searchsorted(places + luck, "right") - batch.starts[places, player]
            picks.append(np.where(exploring[:, player - 1], (luck * sizes).astype(np.intp), planned.clip(0, sizes - 1)))
        return self._after(self._states["first_cell"][states] + picks[0] * batch.shapes[places, 1] + picks[1])

    def revalue_leaves(self, most: int) -> None:
        """Those that the network judged longest ago."""
        leaves = self.leaves()
        if len(leaves := np.roll(leaves, -leaves.searchsorted(self._stalest))[:most]):
            self.values[leaves], self._stalest = self.network.of_features(self._features[leaves]), leaves[-1] + 1

    def back_up(self) -> None:
        """Solve every matrix again, the deepest first."""
        inner = np.flatnonzero(self._states["samples"][: self._count])
        inner = inner[np.argsort(-self._states["depth"][inner], kind="stable")]
        levels = np.split(inner, np.flatnonzero(np.diff(self._states["depth"][inner])) + 1)
        work = self.cells + 1000 * len(levels)  # a call costs about as much as that many cells
        for _ in range(min(_MOST_SWEEPS, 1 + _CELLS_A_SWEEP // work) if len(inner) else 0):
            before = self.values[inner]
            for level in levels:
                self._solve(level)
            if np.array_equal(before, self.values[inner]):
                break

    def examples(self, fading: float) -> Examples:
        """The positions that are not leaves, weighted by their recent visits, which then fade by this factor."""
        inner = np.flatnonzero(self._states["samples"][: self._count])
        visits = self._states["recent_visits"][inner]
        self._states["recent_visits"][inner] = fading * visits
        return Examples(self._features[inner], self.values[inner], visits)

    def errors(self, states: States) -> Floats:
        """The network's value of each state, less the graph's."""
        return self.network.of_features(self._features[states]) - self.values[states]

    def _expand(self, states: States) -> None:
        """Try all the moves of leaves. With dice, try them again with more samples, as often as the visits pay for."""
        known = self._states[states]
        is_due = known["samples"] == 0
        if self.walk.throws_dice:
            is_due |= (known["visits"] >= known["samples"]) & (known["samples"] < _MOST_SAMPLES)
        if not is_due.any():
            return
        states, samples = states[is_due], np.maximum(_FIRST_SAMPLES, _MORE_SAMPLES * known["samples"][is_due])
        first_cells, shapes, counts = [], [], [len(self.walk.positions)]
        seeds = self._random.integers(2**62, size=len(states)).tolist()
        for state, count, seed in zip(states.tolist(), samples.tolist(), seeds, strict=True):
            shape, cells = self.walk.turn(self.walk.positions[state], count, seed)
            first_cells.append(len(self._rewards))
            shapes.append(shape)
            for reward, outcomes in cells:
                self._rewards.append(reward)
                self._targets.extend(outcomes)
                self._chances.extend(outcomes.values())
                self._first_outcomes.append(len(self._targets))
            counts.append(len(self.walk.positions))
        self._states["first_cell"][states], self._states["samples"][states] = first_cells, samples
        self._states["shape"][states] = shapes
        self.take_in((self._states["depth"][states] + 1).repeat(np.diff(counts)))

    def _solve(self, states: States) -> tuple[Batch, Solutions]:
        shapes = self._states["shape"][states]
        cells = _runs(self._states["first_cell"][states], shapes[:, 0] * shapes[:, 1])
        outcomes, counts = self._outcomes(cells)
        worths = np.asarray(self._chances)[outcomes] * self.values[np.asarray(self._targets)[outcomes]]
        ahead = np.bincount(np.arange(len(cells)).repeat(counts), worths, len(cells))
        batch = Batch.of(np.asarray(self._rewards)[cells] + self._discount * ahead, shapes)
        found = solve_batch(batch, threads=1)
        self.values[states] = found.value
        return batch, found

    def _after(self, cells: States) -> States:
        """What a cell's chances lack of 1 ends the game."""
        outcomes, counts = self._outcomes(cells)
        totals, ends = np.append(0, np.asarray(self._chances)[outcomes].cumsum()), counts.cumsum()
        drawn = totals.searchsorted(totals[ends - counts] + self._random.random(len(cells)), "right") - 1
        return np.where(drawn < ends, np.append(np.asarray(self._targets)[outcomes], ENDED)[drawn], ENDED)

    def _outcomes(self, cells: States) -> tuple[States, States]:
        """The outcomes of all the cells, and how many each has."""
        firsts = np.asarray(self._first_outcomes)
        counts = firsts[cells + 1] - firsts[cells]
        return _runs(firsts[cells], counts), counts


def _runs(firsts: States, lengths: States) -> States:
    """Each first number and those after it, run after run."""
    return np.arange(lengths.sum()) + (firsts - lengths.cumsum() + lengths).repeat(lengths)


def _enlarged(rows: NDArray[Scalar], count: int) -> NDArray[Scalar]:
    larger = np.zeros((count, *rows.shape[1:]), rows.dtype)
    larger[: len(rows)] = rows
    return larger
