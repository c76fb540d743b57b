"""Expert iteration: search a position by playouts, and fit the policy to the move that the search chooses.

The policy also proposes `best`'s candidates, so this fits the proposals too.
"""

import functools
from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from gametheory.planetwars.evaluation.plans import Plans
from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.playout import Policy, Workspace, blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.proposals import SortedOrders, orders_for_now
from gametheory.planetwars.playouts.timeline import FAR, Start
from gametheory.planetwars.rules.arrays import Floats
from training.games import Choices, choices_of, joined, random_start, sampling

_PROPOSALS, _PLAYOUTS, _LENGTH = 6, 2, 14
_SOFTNESS = 0.05  # moves whose values are this close share the credit
_STRIDE = 7  # turns between the positions of one game
_POSITIONS_A_GAME = 9


def taught(
    start: Start,
    work: Workspace,
    proposers: list[Policy],
    credit: Callable[[list[SortedOrders]], Floats],
    rng: np.random.Generator,
) -> Choices:
    """The choices behind each proposer's move for player 1, with the `credit` of that move."""
    journal, moves, ends = work.scratch.journal, [], [0]
    journal.size[0] = 0
    for policy in proposers:
        moves.append(orders_for_now(first_orders(start, work, 0, policy)))
        ends.append(int(journal.size[0]))
    return choices_of(work, journal.options[: ends[-1]], np.repeat(credit(moves), np.diff(ends)), rng)


class Expert:
    def __init__(self, model: Model) -> None:
        self._policy = model.policy
        self._walk, self._search = blank_workspace(model.value, _STRIDE), blank_workspace(model.value, _LENGTH)
        self._propose = blank_workspace(model.value, journal=2000)

    def game(self, rng: np.random.Generator) -> Choices:
        """What the search teaches in the positions of one game."""
        start, lessons = random_start(rng), []
        while len(lessons) < _POSITIONS_A_GAME and start.turns_left:
            lessons.append(self._search_from(start, rng))
            turns = play_out(start, self._walk, sampling(self._policy, rng), sampling(self._policy, rng))
            if turns < _STRIDE:
                break
            timeline = self._walk.timeline
            arrivals = timeline.arrivals[:, turns : turns + FAR].copy()
            arrivals[:, 0] = 0  # those have landed
            now = {"owner": timeline.owner[0].copy(), "ships": timeline.ships[0].copy(), "arrivals": arrivals}
            start = start._replace(turns_left=start.turns_left - turns, **now)
        return Choices(*joined(lessons))

    def _search_from(self, start: Start, rng: np.random.Generator) -> Choices:
        trials = [(sampling(self._policy, rng), sampling(self._policy, rng)) for _ in range(_PLAYOUTS)]

        @functools.cache
        def merit(move: SortedOrders) -> float:
            opening = Plans.of([[(*order, 0) for order in move]]).orders
            pairs = [(own._replace(has_opening=True, opening=opening), other) for own, other in trials]
            odds = [self._search.odds[play_out(start, self._search, *pair)] for pair in pairs]
            return np.tanh(odds).mean() / _SOFTNESS

        def credit(moves: list[SortedOrders]) -> Floats:
            """Taking off an even share changes nothing on average, and cancels the choices that all the moves made."""
            return softmax([merit(move) for move in moves]) - 1 / len(moves)

        return taught(start, self._propose, [sampling(self._policy, rng) for _ in range(_PROPOSALS)], credit, rng)
