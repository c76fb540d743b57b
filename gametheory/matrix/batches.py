"""Many games of any shapes, in flat arrays that a kernel can go through."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError, LimitError
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import as_floats
from gametheory.matrix.types import Floats, Indices, Number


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

    def solved(
        self,
        kernel: Callable[..., None],
        solve_one: Callable[[MatrixGame], tuple[Floats, Floats, Sequence[Number]]],
        cells_a_slice: int,
        threads: int | None,
    ) -> tuple[Floats, Floats, Floats]:
        """A kernel does the games that it can vouch for, in threads, and `solve_one` does the rest.

        `kernel(cells, shapes, starts, rows, cols, results)` fills in the flat strategies, and a line of `results`
        for each game: its payoff, lower and upper. `solve_one` gives those three for one game, and this for them all.
        """
        (cells, shapes, starts), count = self, len(self.shapes)
        rows, cols, results = np.empty(starts[-1, 1]), np.empty(starts[-1, 2]), np.full((count, 3), np.nan)

        def solve_slice(part: slice) -> None:
            kernel(cells, shapes[part], starts[part], rows, cols, results[part])

        in_slices(solve_slice, count, 1 + cells_a_slice * count // max(len(cells), 1), threads)
        for k in np.flatnonzero(np.isnan(results[:, 0])).tolist():
            own_cells, own_row, own_col = map(slice, starts[k], starts[k + 1])
            with naming_game(k):
                rows[own_row], cols[own_col], results[k] = solve_one(MatrixGame(cells[own_cells].reshape(shapes[k])))
        return rows, cols, results

    def by_game(self, flat: Floats, player: int) -> Floats:
        """A player's flat strategies as a table if the games have one shape, or a list that is indexed alike."""
        if len(self.shapes) and (self.shapes == self.shapes[0]).all():
            return flat.reshape(len(self.shapes), -1)
        return cast(Floats, [flat[start:stop] for start, stop in pairwise(self.starts[:, player].tolist())])


def flattened(games: Iterable[GameLike]) -> tuple[Batch, Floats]:
    """The games, and for each an offset that has been taken off its payoffs so that floats hold them."""
    cells: list[Floats] = [np.empty(0)]
    shapes, offsets = [], []
    for k, game in enumerate(games):
        with naming_game(k):
            payoffs, offset = as_floats(as_game(game).payoffs)
        cells.append(payoffs.ravel())
        shapes.append(payoffs.shape)
        offsets.append(offset)
    return Batch.of(np.concatenate(cells), shapes), np.array(offsets)


@contextlib.contextmanager
def naming_game(k: int) -> Iterator[None]:
    """Say which game of a stack an error is about."""
    try:
        yield
    except GameError as error:
        raise (LimitError if isinstance(error, LimitError) else GameError)(f"stack[{k}]: {error}") from None
