"""Shrink a linear program by merging what it cannot tell apart, such as the suits in a card game.

Variables and constraints get colours, which are refined until alike ones meet each other colour in the same way.
Averaging a solution within each colour then keeps it optimal, so one variable a colour is enough.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def groups(
    matrix: sparse.csc_array, constraints: NDArray, variables: NDArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A number for each constraint's group and for each variable's, given which differ from the start."""
    # Colours are hashes, and sums of them wrap around. A collision could only make the proof fail.
    weights = sparse.csc_array((_stirred(matrix.data.view(np.uint64)), matrix.indices, matrix.indptr), matrix.shape)
    rows, cols, before = _stirred(constraints), _stirred(variables), 0
    while (count := len(np.unique(rows))) > before:
        before = count
        cols = _stirred(cols + weights.T @ rows)
        rows = _stirred(rows + weights @ cols)
    return _numbered(rows), _numbered(cols)


def _numbered(colours: NDArray[np.uint64]) -> NDArray[np.intp]:
    """In order of appearance, since the solver is quicker when neighbours in the tree stay together."""
    _, firsts, places = np.unique(colours, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[places]


def _stirred(numbers: NDArray) -> NDArray[np.uint64]:
    hashes = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return hashes ^ hashes >> np.uint64(32)
