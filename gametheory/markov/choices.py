"""One player's choices against chance, and where they can lead: to the end, or round a loop for ever."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from gametheory._runtime.kernel import kernel
from gametheory.markov.chains import expected, parts_of
from gametheory.markov.game import Ints, Mask, Sparse
from gametheory.matrix.types import Floats


@dataclass(frozen=True)
class Choices:
    """A Markov decision process. Each action has the state that `owns` it, and `ends` says that it may end the game."""

    owners: Ints
    rewards: Floats
    transitions: Sparse
    ends: Mask

    @property
    def states(self) -> int:
        return self.transitions.shape[1]

    def towards(self, goals: Mask, usable: Mask) -> Ints:
        """For each state, the usable action that may bring one of the actions `goals` soonest, or -1 if none can."""
        return self._spread(goals, usable, np.ones(self.states, np.int64))[0]

    def loops(self, usable: Mask) -> tuple[Mask, Ints]:
        """The usable actions that can be played again and again for ever, and a label for each state.

        States share a label if those actions can surely lead from each to the other: they form an end component.
        """
        inside, leaving = usable.copy(), self.ends
        while True:
            counts = np.bincount(self.owners[inside], minlength=self.states)
            inside &= ~self._spread(leaving | self.may_reach(counts == 0), inside, counts)[1]
            if not inside.any():
                return inside, np.arange(self.states)
            actions = np.flatnonzero(inside)
            steps = self.transitions[actions].tocoo()
            sources = self.owners[actions[steps.row]]
            graph = scipy.sparse.csr_array((steps.data, (sources, steps.col)), (self.states, self.states))
            labels = scipy.sparse.csgraph.connected_components(graph, connection="strong")[1]
            leaving = np.zeros_like(inside)
            leaving[actions[steps.row[labels[sources] != labels[steps.col]]]] = True
            if not leaving.any():
                return inside, labels

    def may_reach(self, states: Mask) -> Mask:
        """The actions that may lead straight to one of `states`."""
        return self.transitions @ states.astype(float) > 0

    def improve(self, policy: Ints, values: Floats, order: Ints, least_gain: float) -> bool:
        """Try the actions in `order` against `policy`, which has `values`, and say whether that changed it."""
        before = policy.copy()
        _switch(*parts_of(self.transitions), self.owners, self.rewards, order, least_gain, values.copy(), policy)
        return not np.array_equal(policy, before)

    @cached_property
    def _arrivals(self) -> tuple[Ints, Ints]:
        columns = self.transitions.tocsc()
        return columns.indptr.astype(np.int64), columns.indices.astype(np.int64)

    def _spread(self, seeds: Mask, usable: Mask, needed: Ints) -> tuple[Ints, Mask]:
        last, marked = np.full(self.states, -1), seeds & usable
        queue = np.append(np.flatnonzero(marked), np.empty(len(marked) - marked.sum(), np.int64))
        _spread_back(*self._arrivals, self.owners, usable, needed, queue, int(marked.sum()), marked, last)
        return last, marked


@kernel
def _spread_back(
    firsts: Ints,
    arrivals: Ints,
    owners: Ints,
    usable: Mask,
    needed: Ints,
    queue: Ints,
    end: int,
    marked: Mask,
    last: Ints,
) -> None:
    """Once a state has the `needed` marked actions, note the `last`, and mark each action that leads to it."""
    at = 0
    while at < end:
        state = owners[queue[at]]
        needed[state] -= 1
        if needed[state] == 0:
            last[state] = queue[at]
            for action in arrivals[firsts[state] : firsts[state + 1]]:
                if usable[action] and not marked[action]:
                    marked[action], queue[end] = True, action
                    end += 1
        at += 1


@kernel
def _switch(
    firsts: Ints,
    targets: Ints,
    chances: Floats,
    owners: Ints,
    rewards: Floats,
    order: Ints,
    least_gain: float,
    values: Floats,
    policy: Ints,
) -> None:
    for action in order:
        worth = rewards[action] + expected(firsts, targets, chances, action, values)
        if worth > values[owners[action]] + least_gain:
            values[owners[action]], policy[owners[action]] = worth, action
