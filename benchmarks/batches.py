"""A small network as the evaluator: called for each matrix, and through `gt.batched`."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch

import gametheory as gt
from benchmarks.timing import cpu_seconds, heading, row, shown


class Chase(NamedTuple):
    """Two players on a grid, each with nine moves. `paint` counts the first's turns on the diagonal."""

    x: int = 0
    y: int = 0
    other_x: int = 4
    other_y: int = 4
    paint: int = 0

    def moves(self, player):
        return STEPS

    def step(self, first, second):
        x, y, other_x, other_y, paint = self
        return Chase(x + first[0], y + first[1], other_x + second[0], other_y + second[1], paint + (x == y))

    def score(self):
        return 0


STEPS = [(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1)]


def in_numpy(inputs):
    rng = np.random.default_rng(0)
    first, second, last = (rng.normal(size=(m, n)) / m**0.5 for m, n in ((inputs, 64), (64, 64), (64, 1)))
    return lambda positions: np.tanh(np.sin(np.array(positions, float) @ first) @ second) @ last


def in_pytorch(inputs):
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    layers = torch.nn.Sequential(linear(inputs, 64), relu(), linear(64, 64), relu(), linear(64, 1))

    @torch.no_grad()
    def values(positions):
        return layers(torch.from_numpy(np.array(positions, np.float32))).numpy()

    return values


def for_each_matrix(values):
    def evaluate(position, rows, cols):
        afters = [position.step(first, second) for first in rows for second in cols]
        return values(afters).reshape(len(rows), len(cols))

    return evaluate


GAMES = {
    "compiled: Goofspiel, 8 cards": gt.games.goofspiel(8, scoring="win"),
    "compiled: Oshi-Zumo, 16 coins": gt.games.oshi_zumo(16),
    "plain Python: a chase": Chase(),
}


def main():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    heading("`compare` at depth 3", "network", "a call for each matrix", "batched", "gain")
    for name, start in GAMES.items():
        for library, network in ("NumPy", in_numpy), ("PyTorch", in_pytorch):
            values = network(len(start))
            search = partial(gt.compare, start, depth=3)
            slow, quick = (
                cpu_seconds(partial(search, evaluate=form(values))) for form in (for_each_matrix, gt.batched)
            )
            row(name, library, shown(slow), shown(quick), f"{slow / quick:.1f}x")
