"""The manual's light cycles, as they stand there and with `features()` that describe each rider's region."""

import re
import sys
import types
from pathlib import Path

import numba


def from_the_manual():
    page = (Path(__file__).parents[1] / "docs" / "examples.md").read_text(encoding="utf-8")
    module = sys.modules["manual"] = types.ModuleType("manual")
    exec(re.search(r"## Light cycles.*?```python\n(.*?)```", page, re.DOTALL)[1], vars(module))
    return module


manual = from_the_manual()
beside = numba.njit(manual.beside)
BLACK = sum(1 << 8 * row + column for row in range(7) for column in range(row % 2, 7, 2))  # as on a chessboard


@numba.njit
def count(squares):
    found = 0
    while squares:
        squares, found = squares & squares - 1, found + 1
    return found


@numba.njit
def ride_along_walls(rider, free, takes_last_tie):
    """How long a rider lasts who always takes the square with the fewest ways on, and a dead end last."""
    turns = 0
    while beside(rider) & free:
        ways, fewest = beside(rider) & free, 9
        while ways:
            square = ways & -ways
            ways, onward = ways ^ square, count(beside(square) & free)
            if onward == 0:
                onward = 5
            if onward < fewest + takes_last_tie:
                rider, fewest = square, onward
        free, turns = free ^ rider, turns + 1
    return turns


@numba.njit
def measures(rider, region, free):
    north, east, south, west = region >> 8, region << 1, region << 8, region >> 1
    passages = region & ((north | south) & (east | west) | north & south | east & west)
    own_colour = BLACK if rider & BLACK else ~BLACK
    return (
        count(region),
        count(region & north) + count(region & east),
        max(ride_along_walls(rider, region & free, 0), ride_along_walls(rider, region & free, 1)),
        count(passages & own_colour),
        count(passages & ~own_colour),
        count(beside(rider) & free),
        count(beside(region) & free & ~region),
    )


@numba.njit
def features_of(free, first, second):
    firsts, seconds, left = first, second, free
    while (beside(firsts) | beside(seconds)) & left:
        near, far = beside(firsts) & left, beside(seconds) & left
        left, firsts, seconds = left & ~(near | far), firsts | near & ~far, seconds | far & ~near
    own, other = measures(first, firsts, free), measures(second, seconds, free)
    leads = own[0] - other[0], own[1] - other[1], own[2] - other[2]
    contact = count((first | second) & BLACK) % 2, count(beside(first) & beside(second) & free)
    return own + other + leads + contact + (count(beside(firsts) & seconds),)


def add_features():
    manual.Cycles.features = lambda position: features_of(*position)
