"""Fit a network to positions' values with PyTorch. It runs in a process of its own, beside the self-play."""

import itertools
import time

import numpy as np
import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from gametheory.errors import GameError
from gametheory.learning.network import LINEAR, Lesson, Network, Weights, layers_of, with_weights

_UNITS = 96, 96, 96, 96
_SMALLEST_BATCH, _LARGEST_BATCH = 256, 1024
_PEAK_RATE, _OWN_PEAK_RATE = 0.015, 0.005
_WARM_UP_STEPS = 30
_LEAST_RATE = 0.01  # of the peak


class Trainer:
    """`share_before` is the training that the network has had, as a share of this run. A short run must not undo it."""

    def __init__(self, network: Network, seed: int, share_before: float) -> None:
        # For layers this small, one thread and plain BLAS are quickest.
        torch.set_num_threads(1)
        torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        torch.manual_seed(seed)
        self._encoding, self._random, self._steps = network.encoding, np.random.default_rng(seed), 0
        self._module = with_weights(_module_of(network), network.weights)
        self.layers = layers_of(self._module)
        self._rate = (_PEAK_RATE if network.encoding else _OWN_PEAK_RATE) / (1 + share_before)
        # SOAP undoes the strong correlations between the inputs of each layer, which slow Adam down many times.
        self._optimiser = SOAP(
            list(self._module.parameters()), betas=(0.9, 0.95), weight_decay=0, precondition_frequency=20
        )

    def train(self, lesson: Lesson) -> Weights:
        centre, spread, least, most = lesson.scale
        features, targets = lesson.examples.features, ((lesson.examples.values - centre) / spread).astype(np.float32)
        limits, began = ((least - centre) / spread, (most - centre) / spread), time.time()
        totals, size = lesson.examples.weights.cumsum(), min(max(len(targets), _SMALLEST_BATCH), _LARGEST_BATCH)
        for step in itertools.count(1):
            done = step / lesson.steps if lesson.steps else _share_of_time(began, lesson.until)
            self._set_rate(lesson.begun + done * (lesson.ended - lesson.begun))
            rows = totals.searchsorted(self._random.uniform(0, totals[-1], size))
            inputs = self._encoding.inputs(features[rows]) if self._encoding else features[rows]
            loss = _loss(self._module(torch.from_numpy(inputs)).ravel(), torch.from_numpy(targets[rows]), *limits)
            if not loss.isfinite():
                raise GameError("the network's output became NaN or infinite in training; scale its inputs to about 1")
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            if done >= 1:
                break
        return {name: tensor.numpy() for name, tensor in self._module.state_dict().items()}

    def _set_rate(self, share: float) -> None:
        self._steps += 1
        rate = min(1, self._steps / _WARM_UP_STEPS) * max(1 - share, _LEAST_RATE)
        for group in self._optimiser.param_groups:
            group["lr"] = self._rate * rate


def _share_of_time(began: float, until: float) -> float:
    return min(1.0, (time.time() - began) / (until - began)) if until > began else 1.0


def _loss(outputs: Tensor, targets: Tensor, least: float, most: float) -> Tensor:
    """Values are held to their limits, so an output past the limit that its target has reached is no error."""
    margin = 1e-4
    errors = outputs - targets
    is_held = ((targets > most - margin) & (errors > 0)) | ((targets < least + margin) & (errors < 0))
    return torch.where(is_held, 0, errors).square().mean()


def _module_of(network: Network) -> nn.Module:
    if network.module is not None:
        return _checked(network.module, network.features.count)
    if network.weights:
        layers = enumerate(network.layers)
        return nn.Sequential(*(_layer_like(name, place, network.weights) for place, name in layers))
    assert network.encoding
    widths = itertools.pairwise([network.encoding.width, *_UNITS])
    hidden = [layer for inputs, units in widths for layer in (nn.Linear(inputs, units), nn.ReLU())]
    return nn.Sequential(*hidden, nn.Linear(_UNITS[-1], 1))


def _layer_like(name: str, place: int, weights: Weights) -> nn.Module:
    if name != LINEAR:
        return getattr(nn, name)()
    units, inputs = weights[f"{place}.weight"].shape
    return nn.Linear(inputs, units, bias=f"{place}.bias" in weights)


def _checked(module: nn.Module, count: int) -> nn.Module:
    wanted = (
        f"network must turn a tensor of shape (k, {count}), with a row of features for each position, into k values"
    )
    try:
        outputs = module.eval()(torch.zeros(2, count))
    except RuntimeError as error:
        raise GameError(f"{wanted}, but: {error}") from None
    if not isinstance(outputs, Tensor) or outputs.numel() != 2:
        raise GameError(f"{wanted}, but for k = 2 it returned {outputs!r:.100}")
    return module.train()
