"""Evaluators made from a function of many positions at once, such as a network."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gametheory.core.candidates import ALL_MOVES, Candidates
from gametheory.core.levels import Levels
from gametheory.core.protocols import Move, UsersPosition, name_of, offers
from gametheory.errors import GameError, checked_discount
from gametheory.matrix.types import Floats

_LARGEST_BATCH = 50_000  # a network's layers need memory for each position


def batched(function: Callable[[Sequence[UsersPosition]], ArrayLike], discount: float = 1.0) -> "Batched":
    """An evaluator from a function that values many positions in one call, such as a network.

    A search then makes all the moves of a level at once, merges the positions that recur, and calls the function a
    few times with large batches. It serves games in turns too.

    Args:
        function: Takes a list of positions in which someone moves, and returns player 1's value of each, as a list,
            an array or a tensor. A finished game counts its own `score()`, if it has one.
        discount: From 0 to 1. As in `solve_markov`, each later turn is discounted once more.

    Returns:
        What to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> ground = gt.batched(lambda positions: [position.place for position in positions])
        >>> gt.compare(gt.games.oshi_zumo(coins=3), evaluate=ground).matrix.payoffs.tolist()
        [[0.0, -1.0, -1.0], [1.0, 0.0, -1.0], [1.0, 1.0, 0.0]]
    """
    if not callable(function) or isinstance(function, Batched):
        raise GameError(f"batched takes a function of a list of positions, not {function!r:.100}")
    return Batched(function, checked_discount(discount))


@dataclass(frozen=True, eq=False)
class Batched:
    """`function` is asked only about positions in which someone moves. Its values count `discount` times a turn later.

    `candidates` tells when a game that lists no moves is over.
    """

    function: Callable[[Sequence[UsersPosition]], ArrayLike]
    discount: float = 1.0
    candidates: Candidates = field(default=ALL_MOVES, kw_only=True)

    @property
    def __name__(self) -> str:
        return f"batched({name_of(self.function)})"

    def values(self, positions: Iterable[UsersPosition]) -> Floats:
        """Player 1's value of each position: its score if the game is over, and the mean if chance acts next."""
        if not (positions := list(positions)):
            return np.zeros(0)
        return self._levels(positions[0], 0).values(positions)[0]

    def __call__(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Floats:
        cells, _ = self._levels(position, 1).cells([position], [(rows, cols)])
        return cells.reshape(len(rows), len(cols))

    def _levels(self, example: UsersPosition, depth: int) -> Levels:
        candidates = example.default_parts(None, None) if offers(example, "default_parts") else self.candidates
        return Levels(candidates, depth, self.checked_values, self.discount)

    def checked_values(self, positions: Sequence[UsersPosition]) -> Floats:
        """What `function` says of the positions."""
        values = np.empty(len(positions))
        for first in range(0, len(positions), _LARGEST_BATCH):
            values[first : first + _LARGEST_BATCH] = self._asked(positions[first : first + _LARGEST_BATCH])
        if not (is_finite := np.isfinite(values)).all():
            faulty = int(is_finite.argmin())
            found = "NaN or None" if np.isnan(values[faulty]) else values[faulty]
            raise GameError(
                f"{self.__name__} must give finite numbers, but it gave {found} for:\n{positions[faulty]!r:.2000}"
            )
        return values

    def _asked(self, positions: Sequence[UsersPosition]) -> Floats:
        count = len(positions)
        try:
            returned = self.function(positions)
        except (AttributeError, TypeError) as error:
            error.add_note(f"{self.__name__} is given a list of positions. gt.each_position takes a function of one.")
            raise
        rule = f"{self.__name__} must return one number for each of its {count:,} positions"
        try:
            values = np.asarray(returned.detach().cpu().double() if hasattr(returned, "detach") else returned, float)
        except (TypeError, ValueError, RuntimeError) as error:
            raise GameError(f"{rule}, in a list, an array or a tensor: {error}") from None
        # A network's `squeeze()` leaves no axis where there is one position.
        if values.shape not in ((count,), (count, 1)) and (values.shape, count) != ((), 1):
            raise GameError(f"{rule}, not {f'the shape {values.shape}' if values.shape else repr(returned)}")
        return values.ravel()
