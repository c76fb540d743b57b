"""Many games of any shapes, in flat arrays that a kernel can go through."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError, LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.payoffs import as_floats
from gametheory.matrix.types import Floats, Indices


class Batch(NamedTuple):
    """Each game's cells row by row, one game after another. Flat strategies follow one another likewise."""

    cells: Floats
    shapes: Indices  # (k, 2)
    starts: Indices  # (k + 1, 3): where each game's cells, row strategy and column strategy start

    @staticmethod
    def of(cells: ArrayLike, shapes: ArrayLike) -> "Batch":
        """Checked, since compiled code does not check its indices."""
        flat, sizes = np.require(cells, np.float64, ["C", "W"]), np.array(shapes, np.intp, order="C").reshape(-1, 2)
        starts = np.zeros((len(sizes) + 1, 3), np.intp)
        starts[1:] = np.column_stack([sizes.prod(axis=1), sizes]).cumsum(axis=0)
        if (sizes < 1).any() or flat.shape != (starts[-1, 0],):
            raise GameError(f"each game needs a row and a column, and these shapes need {starts[-1, 0]:,} cells in all")
        return Batch(flat, sizes, starts)

    def game(self, k: int) -> Floats:
        return self.cells[self.starts[k, 0] : self.starts[k + 1, 0]].reshape(self.shapes[k])

    def blank_strategies(self) -> tuple[Floats, Floats]:
        return np.empty(self.starts[-1, 1]), np.empty(self.starts[-1, 2])

    def strategy(self, flat: Floats, player: int, k: int) -> Floats:
        """A view of one game's part of a player's flat strategies."""
        return flat[self.starts[k, player] : self.starts[k + 1, player]]

    def by_game(self, flat: Floats, player: int) -> Floats:
        """A player's flat strategies as a table if the games have one shape, or a list that is indexed alike."""
        if len(self.shapes) and (self.shapes == self.shapes[0]).all():
            return flat.reshape(len(self.shapes), -1)
        return cast(Floats, [flat[start:stop] for start, stop in pairwise(self.starts[:, player].tolist())])

    def share_out(self, work: Callable[[slice], object], cells_a_slice: int, threads: int | None) -> None:
        """Call `work` on slices of the games, in threads."""
        count = len(self.shapes)
        in_slices(work, count, 1 + cells_a_slice * count // max(len(self.cells), 1), threads)


def flattened(games: Iterable[GameLike]) -> tuple[Batch, Floats]:
    """The games, and for each an offset that has been taken off its payoffs so that floats hold them."""
    cells: list[Floats] = [np.empty(0)]
    shapes, offsets = [], []
    for k, game in enumerate(games):
        try:
            payoffs, offset = as_floats(as_game(game).payoffs)
        except GameError as error:
            raise in_stack(error, k) from None
        cells.append(payoffs.ravel())
        shapes.append(payoffs.shape)
        offsets.append(offset)
    return Batch.of(np.concatenate(cells), shapes), np.array(offsets)


def in_stack(error: GameError, k: int) -> GameError:
    """`error`, with the game that it is about."""
    kind = LimitError if isinstance(error, LimitError) else GameError
    return kind(f"stack[{k}]: {error}")
