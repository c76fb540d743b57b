"""A value network that runs on NumPy alone, from positions to their values."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from gametheory.core.protocols import UsersPosition
from gametheory.errors import GameError
from gametheory.learning.inputs import Encoding, Features, Singles
from gametheory.matrix.types import Floats

if TYPE_CHECKING:
    from torch.nn import Module

Weights: TypeAlias = dict[str, np.ndarray]
"""As in PyTorch's `state_dict`."""

LINEAR = "Linear"
ACTIVATIONS: dict[str, Callable[[Singles], Singles]] = {
    "ReLU": lambda units: np.maximum(units, 0, out=units),
    "Tanh": np.tanh,
    "Sigmoid": lambda units: (1 + np.tanh(units / 2)) / 2,
    "SiLU": lambda units: units * (1 + np.tanh(units / 2)) / 2,
}
"""By the names of PyTorch's classes."""

_MARGIN = 0.0005  # of the range of the results
_ROWS_AT_ONCE = 1024  # so that a layer's units stay in the processor's cache


class Scale(NamedTuple):
    """A value is `centre + spread * output`, held between the least and the most that a game can give."""

    centre: float
    spread: float
    least: float = -np.inf
    most: float = np.inf


class Examples(NamedTuple):
    """Positions' features and values, and how much each matters."""

    features: Singles
    values: Floats
    weights: Floats


class Lesson(NamedTuple):
    """One round of training, which takes the run from the share `begun` to the share `ended`.

    It lasts so many `steps`, or else `until` that time.
    """

    examples: Examples
    scale: Scale
    begun: float
    ended: float
    steps: int | None
    until: float


@dataclass(frozen=True, eq=False)
class Network:
    """`layers` names each layer of a stack. A user's network of any other kind has none, and runs as its `module`."""

    features: Features
    encoding: Encoding | None
    scale: Scale
    layers: tuple[str, ...] = ()
    weights: Weights | None = None
    module: "Module | None" = None

    def __call__(self, positions: Sequence[UsersPosition]) -> Floats:
        """Values only come near the limits, so that a bot still prefers a safer win and a slower loss."""
        values, (_, spread, least, most) = self._unlimited(self.features.read(positions)), self.scale
        if least == -np.inf:
            return values
        margin = _MARGIN * (most - least)
        held = np.minimum(np.maximum(values, least + margin), most - margin)
        return held + margin * (values - held) / (np.abs(values - held) + spread / 10)

    def of_features(self, features: Singles) -> Floats:
        """The values that training builds on, which reach the limits."""
        return self._unlimited(features).clip(self.scale.least, self.scale.most)

    def _unlimited(self, features: Singles) -> Floats:
        outputs = np.zeros(len(features))
        for first in range(0, len(features) if self.weights else 0, _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            inputs = self.encoding.inputs(features[rows]) if self.encoding else features[rows]
            outputs[rows] = (self._by_numpy(inputs) if self.layers else self._by_pytorch(inputs)).ravel()
        return self.scale.centre + self.scale.spread * outputs

    def _by_numpy(self, units: Singles) -> Singles:
        assert self.weights
        for place, layer in enumerate(self.layers):
            if layer == LINEAR:
                units = units @ self.weights[f"{place}.weight"].T
                units += self.weights.get(f"{place}.bias", 0)
            else:
                units = ACTIVATIONS[layer](units)
        return units

    def _by_pytorch(self, inputs: Singles) -> Singles:
        import torch

        with torch.no_grad():
            return self._loaded(torch.tensor(inputs)).numpy()

    @cached_property
    def _loaded(self) -> "Module":
        assert self.module is not None
        return with_weights(copy.deepcopy(self.module), self.weights).eval()


def layers_of(module: "Module") -> tuple[str, ...]:
    """The names of its layers if it is a stack that NumPy can run, and otherwise none."""
    from torch import nn

    if type(module) is not nn.Sequential or not all(name[0].isdigit() for name in module.state_dict()):
        return ()
    known = {getattr(nn, name): name for name in (LINEAR, *ACTIVATIONS)}
    names = tuple(known.get(type(layer), "") for layer in module)
    return names if all(names) and names[0] == LINEAR else ()


def with_weights(module: "Module", weights: Weights | None) -> "Module":
    import torch

    try:
        if weights:
            module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise GameError(f"these weights were learnt by another network. {error}") from None
    return module
