"""The Planet Wars position that users hold."""

from dataclasses import dataclass

import numpy as np

from gametheory.core.candidates import Candidates
from gametheory.planetwars.lookahead import Forecaster
from gametheory.planetwars.rules.position import Position


@dataclass(frozen=True, eq=False, repr=False)
class State(Position):
    """An immutable position. Make one with `parse`, `read_map` or `random_map`.

    Players are 1 and 2, and 0 is neutral.

    Attributes:
        planets: Each planet's `x`, `y`, `owner`, `ships` and `growth`.
        fleets: Each fleet's `owner`, `ships`, `source`, `target`, `total_turns` and `turns_left`.
        owner: The planets' owners, as an array.
        ships: The planets' ships, as an array.
        turn: How many turns have been played.
        last_turn: The turn on which the game ends.
        plans: Each player's orders for later turns, if its moves were made with `Settings(plans="kept")`.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5")
        >>> state.step([(0, 1, 10)], []).ships.tolist()
        [35, 45]
    """

    def features(self) -> list[float]:
        """For `gt.learn`: the turns left, the static score, and each owner's planets, growth, ships and fleets."""
        owners, flown = self.flights.T[:2]
        totals = np.array(
            [
                np.bincount(self.owner, minlength=3),
                np.bincount(self.owner, self.layout.growth, 3),
                np.bincount(self.owner, self.ships, 3),
                np.bincount(owners, flown, 3),
            ]
        )
        score = self.default_parts(None, None).score
        assert score
        return [self.last_turn - self.turn, score(self), *totals.flat, *totals[:, 1] - totals[:, 2]]

    def default_parts(self, candidates: int | None, settings: object) -> Candidates:
        """The move generator and evaluator that searches use here, unless they are given others."""
        return Forecaster(self, candidates, settings).parts
