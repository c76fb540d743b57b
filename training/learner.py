"""The networks in PyTorch, their losses, and the optimiser. The kernels read the same memory as the tensors."""

import numpy as np
import torch
from pytorch_optimizer import SOAP
from torch import Tensor

from gametheory._runtime.lanes import aligned_empty
from gametheory.planetwars.playouts import features
from gametheory.planetwars.playouts.features import DEEPER_LAYER, HEAD, NETWORKS, OVERVIEW_INPUTS, PLANET_LAYER, UNITS
from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.network import PLANET_SHARE
from training.games import Choices, Positions

_ENTROPY = 0.0003  # the reward for keeping a choice open
_WEIGHT_DECAY = 0.01
_VALUE_RATE = 0.4  # as a share of the policy's rate of learning
_AVERAGING = 0.01  # each step's share in the running mean of the weights

_NAMED_POLICY_ROWS = torch.zeros(*features.POLICY_SHAPE[:2], 1)  # the kernels read no others
_NAMED_POLICY_ROWS[tuple(zip(*features.POLICY_ROWS.values(), strict=True))] = 1


def logits(policy: Tensor, choices: Choices) -> Tensor:
    found = torch.zeros(len(choices.network))
    for network in range(len(NETWORKS)):
        rows = np.flatnonzero(choices.network == network)
        hidden = torch.relu(torch.from_numpy(choices.inputs[rows]) @ policy[network, :-1])
        found = found.index_put((torch.from_numpy(rows),), hidden @ policy[network, -1])
    return found


def odds(value: Tensor, positions: Positions) -> Tensor:
    """What the kernel `judge` gives, for many positions at once."""
    overviews, hidden = torch.from_numpy(positions.overviews), torch.from_numpy(positions.planets)
    owner, width = torch.repeat_interleave(torch.from_numpy(positions.sizes)), value.shape[-1]
    of_overview, of_rest = value[:, :OVERVIEW_INPUTS], value[:, OVERVIEW_INPUTS:-1]
    for layer in PLANET_LAYER, DEEPER_LAYER:
        shared = (overviews @ of_overview[layer]).index_select(0, owner)
        hidden = torch.relu(shared + hidden @ of_rest[layer, : hidden.shape[-1]])
    summed = PLANET_SHARE * torch.zeros(len(overviews), 2, width).index_add(0, owner, hidden)
    standing = torch.relu(overviews @ of_overview[HEAD] + summed @ of_rest[HEAD, :width]) @ value[HEAD, -1]
    return standing[:, 0] - standing[:, 1]


def policy_loss(policy: Tensor, choices: Choices) -> Tensor:
    """Make each chosen option as much more likely as it has credit."""
    choice, found = torch.from_numpy(choices.opens.cumsum() - 1), logits(policy, choices)
    blank = torch.zeros(int(choices.opens.sum()))
    found = found - blank.scatter_reduce(0, choice, found.detach(), "amax", include_self=False)[choice]
    log_chances = found - blank.index_add(0, choice, found.exp()).log().index_select(0, choice)
    gains = (torch.from_numpy(choices.credit) - _ENTROPY * log_chances.exp()) * log_chances
    return -(torch.from_numpy(choices.weight) * gains).sum()


def value_loss(value: Tensor, positions: Positions) -> Tensor:
    chances = (1 + torch.from_numpy(positions.results)) / 2
    return torch.nn.functional.binary_cross_entropy_with_logits(2 * odds(value, positions), chances)


def random_model(seed: int) -> Model:
    """Small random weights in every named row."""
    rng = np.random.default_rng(seed)
    model = Model(np.zeros(features.POLICY_SHAPE, np.float32), np.zeros(features.VALUE_SHAPE, np.float32))
    for weights, rows in (model.policy, features.POLICY_ROWS), (model.value, features.value_rows()):
        for name, place in rows.items():
            weights[place] = rng.normal(0, 0.01 if name.endswith("output") else 0.1, UNITS)
    # One unit, through the constant input, makes acting a little less likely than declining.
    model.policy[:, 0, 0], model.policy[:, -1, 0] = 3, -0.5
    return model


def copied(model: Model) -> Model:
    """With weights that are aligned for the kernels."""
    policy, value = (aligned_empty(weights.shape, np.float32) for weights in (model.policy, model.value))
    policy[:], value[:] = model.policy, model.value
    return Model(policy, value)


def widened(model: Model, seed: int) -> Model:
    """The same networks, with every unit in use. Those that were blank get random inputs, and as yet no say."""
    fresh = random_model(seed)
    fresh.policy[:, -1] = fresh.value[:, -1] = 0
    pairs = (model.policy, fresh.policy), (model.value, fresh.value)
    policy, value = (np.where(old.any(axis=1, keepdims=True), old, new) for old, new in pairs)
    return Model(policy, value, model.runs)


class Learner:
    """`model` has the latest weights, and `mean` their running mean, which is less noisy."""

    def __init__(self, model: Model) -> None:
        self.model, self.mean = copied(model), copied(model)
        # SOAP undoes the strong correlations between the inputs of each layer, which slow Adam down many times.
        self._policy, self._value = (
            [torch.from_numpy(layer).requires_grad_() for layer in part]
            for part in (self.model.policy, self.model.value)
        )
        groups = [{"params": self._policy}, {"params": self._value}]
        self._optimiser = SOAP(groups, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, precondition_frequency=25)

    def step(self, rate: float, choices: Choices | None, positions: Positions | None) -> None:
        """Fit the policy to the choices, and the value network to the positions."""
        for group, share in zip(self._optimiser.param_groups, (1, _VALUE_RATE), strict=True):
            group["lr"] = share * rate
        self._optimiser.zero_grad()
        if choices:
            policy_loss(torch.stack(self._policy) * _NAMED_POLICY_ROWS, choices).backward()
        if positions:
            value_loss(torch.stack(self._value), positions).backward()
        self._optimiser.step()
        for mean, weights in (self.mean.policy, self.model.policy), (self.mean.value, self.model.value):
            mean += _AVERAGING * (weights - mean)
