"""Fit the value network alone, with the trainer of `gt.learn`."""

import numpy as np
import torch
from torch import Tensor, nn

from gametheory.learning.inputs import Features
from gametheory.learning.network import Examples, Lesson, Network, Scale
from gametheory.learning.trainer import Trainer
from gametheory.planetwars.playouts.features import OVERVIEW_INPUTS, PLANET_INPUTS
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.timeline import LANES
from training.games import Positions
from training.learner import odds

# A position as one row: its number of planets, both sides' overviews, and then its planets.
_PLANETS_FROM = 1 + 2 * OVERVIEW_INPUTS
_FEATURES = Features("Planet Wars", _PLANETS_FROM + LANES * 2 * PLANET_INPUTS)
_SCALE = Scale(0, 1)
_MEMORY = 16_000  # positions
_STEPS_A_LESSON = 2


class _ExpectedResult(nn.Module):
    def __init__(self, value: Weights) -> None:
        super().__init__()
        self.layers = nn.ParameterList(torch.from_numpy(layer) for layer in value)

    def forward(self, rows: Tensor) -> Tensor:
        sizes, overviews, planets = np.split(rows.numpy(), [1, _PLANETS_FROM], axis=1)
        planets = planets.reshape(len(rows), LANES, 2, -1)[np.arange(LANES) < sizes]
        positions = Positions(overviews.reshape(len(rows), 2, -1), planets, sizes.ravel().astype(int), np.zeros(0))
        return odds(torch.stack(list(self.layers)), positions).tanh()


class ValueLearner:
    """It changes `value` in place, and learns from the latest positions that it was shown."""

    def __init__(self, value: Weights, seed: int) -> None:
        self._trainer = Trainer(Network(_FEATURES, None, _SCALE, module=_ExpectedResult(value)), seed, share_before=1)
        self._memory = Examples(np.zeros((_MEMORY, _FEATURES.count), np.float32), *np.zeros((2, _MEMORY)))
        self._shown = 0

    def learn(self, positions: Positions, begun: float, ended: float) -> None:
        """`begun` and `ended` are shares of the whole run."""
        count, sizes = len(positions.sizes), positions.sizes[:, np.newaxis]
        planets = np.zeros((count, LANES, 2, PLANET_INPUTS), np.float32)
        planets[np.arange(LANES) < sizes] = positions.planets
        places = (self._shown + np.arange(count)) % _MEMORY
        parts = sizes, positions.overviews.reshape(count, -1), planets.reshape(count, -1)
        self._memory.features[places] = np.hstack(parts, dtype=np.float32)
        self._memory.values[places], self._memory.weights[places] = positions.results, 1
        self._shown += count
        self._trainer.train(Lesson(self._memory, _SCALE, begun, ended, _STEPS_A_LESSON, until=0))
