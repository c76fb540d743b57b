"""Policies, and ways to set playouts beside exact expectations."""

import numpy as np

import gametheory as gt


def uniform(position, player):
    moves = position.moves(player)
    return {move: 1 / len(moves) for move in moves}


def lowest(position, player):
    return min(position.moves(player))


def highest(position, player):
    return max(position.moves(player))


def either_end(position, player):
    low, high = min(position.moves(player)), max(position.moves(player))
    return {low: 1.0} if low == high else {low: 0.25, high: 0.75}


def either_end_drawn(position, player, random):
    return min(position.moves(player)) if random.random() < 0.25 else max(position.moves(player))


def any_move(position, player, random):
    return random.choice(position.moves(player))


def simulator_of(position, rows=None, cols=None, **options):
    """With limits, the cells share all their luck."""
    evaluator = gt.playouts(**{"limits": (-1e9, 1e9), **options})
    return evaluator.simulator(position, rows or list(position.moves(1)), cols or list(position.moves(2)))


def samples_of(position, rows=None, cols=None, each=400, seed=0, **options):
    """By playout, row and column."""
    shape = each, len(rows or position.moves(1)), len(cols or position.moves(2))
    _, i, j = np.indices(shape).reshape(3, -1)
    return simulator_of(position, rows, cols, **options)(i, j, np.random.default_rng(seed)).reshape(shape)


def exact_cells(position, first=uniform, second=uniform, length=None):
    def cell(one, two):
        reward = position.reward(one, two) if hasattr(position, "reward") else 0
        return reward + gt.head_to_head(position.step(one, two), first, second, length)

    return np.array([[cell(one, two) for two in position.moves(2)] for one in position.moves(1)])


def assert_means(samples, truth):
    errors = samples.std(axis=0) / np.sqrt(len(samples))
    assert (abs(samples.mean(axis=0) - truth) <= 4.5 * errors + 1e-9).all()


def plainly(position):
    """A subclass is not compiled."""
    return type("Plain", (type(position),), {})(*position)
