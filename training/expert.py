"""Expert iteration: search a position by playouts, and fit the policy to the move that the search chooses.

The policy also proposes `best`'s candidates, so this fits the proposals too.
"""

import numpy as np
from scipy.special import softmax

from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.options import orders_for_now
from gametheory.planetwars.playouts.playout import blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.timeline import FAR, Start
from training.games import Choices, choices_of, joined, random_start, sampling

_PROPOSALS, _PLAYOUTS, _LENGTH = 6, 2, 14
_SOFTNESS = 0.05  # moves whose values are this close share the credit
_STRIDE = 7  # turns between the positions of one game
_POSITIONS_A_GAME = 9


class Expert:
    def __init__(self, model: Model) -> None:
        self._policy = model.policy
        self._walk, self._search = blank_workspace(model.value, _STRIDE), blank_workspace(model.value, _LENGTH)
        self._propose = blank_workspace(model.value, journal=2000)

    def game(self, rng: np.random.Generator) -> Choices:
        """What the search teaches in the positions of one game."""
        start, taught = random_start(rng), []
        while len(taught) < _POSITIONS_A_GAME and start.turns_left:
            taught.append(self._search_from(start, rng))
            turns = play_out(start, self._walk, sampling(self._policy, rng), sampling(self._policy, rng))
            if turns < _STRIDE:
                break
            timeline = self._walk.timeline
            arrivals = timeline.arrivals[:, turns : turns + FAR].copy()
            arrivals[:, 0] = 0  # those have landed
            now = {"owner": timeline.owner[0].copy(), "ships": timeline.ships[0].copy(), "arrivals": arrivals}
            start = start._replace(turns_left=start.turns_left - turns, **now)
        return Choices(*joined(taught))

    def _search_from(self, start: Start, rng: np.random.Generator) -> Choices:
        journal, moves, ends, values = self._propose.scratch.journal, [], [0], {}
        trials = [(sampling(self._policy, rng), sampling(self._policy, rng)) for _ in range(_PLAYOUTS)]
        journal.size[0] = 0
        for _ in range(_PROPOSALS):
            opening = first_orders(start, self._propose, 0, sampling(self._policy, rng))
            moves.append(orders_for_now(opening))
            ends.append(int(journal.size[0]))
            if moves[-1] not in values:
                pairs = [(own._replace(has_opening=True, opening=opening), other) for own, other in trials]
                values[moves[-1]] = np.mean(
                    [np.tanh(self._search.odds[play_out(start, self._search, *pair)]) for pair in pairs]
                )
        # Taking off each proposal's even share changes nothing on average, and cancels the choices that they all made.
        credit = softmax([values[move] / _SOFTNESS for move in moves]) - 1 / _PROPOSALS
        return choices_of(self._propose, journal.options[: ends[-1]], np.repeat(credit, np.diff(ends)), rng)
