"""The expected total of the rewards along a Markov chain that ends."""

import itertools
from typing import NamedTuple

import numpy as np
import scipy

from gametheory._runtime.extensions import scramble
from gametheory._runtime.kernel import helper, kernel
from gametheory.markov.game import Ints, Sparse, starts_of
from gametheory.matrix.types import Floats

_DENSE_STATES, _SMALL_COMPONENT = 40, 100
_ITERATIONS = 200
_USEFUL = 0.01  # an error that is small enough for the caller to go on from
_WORK_A_BATCH = 50_000_000


class Rows(NamedTuple):
    """The parts of a sparse array, for kernels: where each row begins, and each entry's next state and probability."""

    firsts: Ints
    targets: Ints
    chances: Floats


def parts_of(rows: Sparse) -> Rows:
    return Rows(rows.indptr.astype(np.int32, copy=False), rows.indices.astype(np.int32, copy=False), rows.data)


class Totals:
    """Solves x = rewards + discount * chain @ x, for one chain after another of the same game.

    Iterating is quick where play spreads out fast, and there factors would fill the memory. Where play spreads
    slowly, as along a corridor, the opposite holds. So it iterates until that has failed once.
    """

    def __init__(self) -> None:
        self._factorises = False

    def __call__(self, chain: Rows, discount: float, rewards: Floats, accuracy: float) -> Floats:
        """`accuracy` is a hint, relative to the rewards. The result is NaN if rounding hides the chain's end."""
        count, size = len(rewards), np.abs(rewards).max()
        if size == 0:
            return rewards
        try:
            if count > _DENSE_STATES and not self._factorises:
                totals, error = _iterated(chain, discount, rewards / size, accuracy)
                if error < max(accuracy, _USEFUL):
                    return totals * size
                self._factorises = True
            steps = scipy.sparse.csr_array((discount * chain.chances, chain.targets, chain.firsts), (count, count))
            if count <= _DENSE_STATES:
                return np.linalg.solve(np.eye(count) - steps.toarray(), rewards)
            return _factorised(steps, rewards)
        except (np.linalg.LinAlgError, RuntimeError):
            return np.full(count, np.nan)


def _factorised(steps: Sparse, rewards: Floats) -> Floats:
    """Solves one strongly connected component after another, from the end of the game back.

    In that order the matrix is nearly triangular. SuperLU's own order would lose that, and fill the factors, so it
    is used only inside a large component. SciPy numbers each component after all that it leads to.
    """
    steps = steps.tocoo().tocsr()  # SciPy's search can go on for ever where a row names a state twice
    labels = scipy.sparse.csgraph.connected_components(steps, connection="strong")[1]
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts, large = starts_of(sizes), np.flatnonzero(sizes > _SMALL_COMPONENT)
    steps, totals = steps[order][:, order], np.zeros(len(rewards))
    for first, end in itertools.pairwise(np.unique([0, *starts[large], *starts[large + 1], len(rewards)])):
        rows, is_large = steps[first:end], sizes[labels[order[first]]] > _SMALL_COMPONENT
        matrix = (scipy.sparse.eye_array(end - first) - rows[:, first:end]).tocsc()
        factors = scipy.sparse.linalg.splu(matrix, "COLAMD" if is_large else "NATURAL", None if is_large else 0)
        totals[first:end] = factors.solve(rewards[order[first:end]] + rows @ totals)
    return totals[np.argsort(order)]


def _iterated(chain: Rows, discount: float, rewards: Floats, accuracy: float) -> tuple[Floats, float]:
    """The totals and their error, for rewards of at most 1. It returns to Python now and then, for Ctrl-C."""
    totals, residual, error = np.zeros(len(rewards)), rewards.copy(), np.inf
    batch = min(_ITERATIONS, 10 + _WORK_A_BATCH // (len(chain.chances) + len(rewards)))
    for _ in range(0, _ITERATIONS, batch):
        error = _bicgstab(*chain, discount, totals, residual, accuracy, batch)
        if not error > accuracy:
            break
    return totals, error


@kernel
def _bicgstab(
    firsts: Ints,
    targets: Ints,
    chances: Floats,
    discount: float,
    totals: Floats,
    residual: Floats,
    accuracy: float,
    iterations: int,
) -> float:
    """Van der Vorst's method, in place. SciPy's spends longer between the products than on them, at the usual sizes."""
    count = len(totals)
    shadow, direction, along, across = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    rho, error = 0.0, np.inf
    for k in range(count):
        # With the residual itself as its shadow, the method breaks down when few states have rewards.
        shadow[k], direction[k] = residual[k] + (scramble(k + 1) & 1023) * 1e-5, residual[k]
        rho += shadow[k] * residual[k]
    for _ in range(iterations):
        alpha = rho / _multiply(firsts, targets, chances, discount, direction, along, shadow)[0]
        for k in range(count):
            totals[k], residual[k] = totals[k] + alpha * direction[k], residual[k] - alpha * along[k]
        overlap, squares = _multiply(firsts, targets, chances, discount, residual, across, residual)
        omega, error, rho, before = overlap / (squares + 1e-300), 0.0, 0.0, rho
        for k in range(count):
            totals[k], residual[k] = totals[k] + omega * residual[k], residual[k] - omega * across[k]
            error, rho = max(error, abs(residual[k])), rho + shadow[k] * residual[k]
        if error <= accuracy or rho != rho:
            return error + 0.0 * rho
        beta = rho / before * alpha / omega
        for k in range(count):
            direction[k] = residual[k] + beta * (direction[k] - omega * along[k])
    return error


@helper
def _multiply(
    firsts: Ints, targets: Ints, chances: Floats, discount: float, given: Floats, result: Floats, other: Floats
) -> tuple[float, float]:
    """Fill in `result`, and return its dot products with `other` and with itself."""
    overlap, squares = 0.0, 0.0
    for state in range(len(given)):
        result[state] = entry = given[state] - discount * expected(firsts, targets, chances, state, given)
        overlap, squares = overlap + entry * other[state], squares + entry * entry
    return overlap, squares


@helper
def expected(firsts: Ints, targets: Ints, chances: Floats, row: int, values: Floats) -> float:
    """The mean value of the states that a row leads to. Unsigned indices spare the test for negative ones."""
    total = 0.0
    for entry in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
        total += chances[entry] * values[np.uint32(targets[entry])]
    return total
