"""`gt.learn`: check the arguments, and start self-play from whatever a match takes as its starts."""

import importlib.util
import math
from typing import TYPE_CHECKING

from gametheory._runtime.workers import on_one_core
from gametheory.api.bots import REGISTRY
from gametheory.arena.schedule import Source
from gametheory.core.guard import check_rules
from gametheory.core.positions import candidates_for
from gametheory.core.protocols import MoveGenerator
from gametheory.errors import GameError, checked_discount, whole_number
from gametheory.learning.game import Game
from gametheory.learning.learner import Limit, learn_value
from gametheory.learning.value import LearntValue
from gametheory.search.budget import Budget

if TYPE_CHECKING:
    from torch.nn import Module

_USUAL_SECONDS = 60
_TURNS_CHECKED = 8


def learn(
    start: object,
    seconds: float | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    discount: float | None = None,
    moves: MoveGenerator | None = None,
    network: "Module | None" = None,
    value: LearntValue | None = None,
) -> LearntValue:
    """Learn a value function by self-play, in which each position is fitted to the V of its own payoff matrix.

    The network's inputs are `position.features()` if there is such a method, and otherwise the position's own numbers.
    Training needs PyTorch, and two cores. Ctrl-C stops it and returns the value so far.

    Args:
        start: A position, a list of them, or a function from a seed to one, as for a match's `starts`.
        seconds: How long to train: 60 by default.
        games: How many games to train on, in place of `seconds`. The same seed then gives the same value.
        seed: Decides the starts, the dice and the first weights.
        discount: As for `gt.solve_markov`: 1 by default. Give less if play can go on for ever.
        moves: `moves(position, player)` gives the candidates, as for `gt.compare`. Give your bots the same.
        network: A `torch.nn.Module` from features, of shape (k, features), to k values. A copy of it is trained.
        value: An earlier result to train further. It is left as it is.

    Returns:
        A `LearntValue`, to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> start = gt.games.goofspiel(3, scoring="win")
        >>> value = gt.learn(start, games=500)
        >>> bool(abs(value.values([start])[0]) < 0.05)
        True
    """
    limit, seed = _limit(seconds, games), whole_number("seed", seed, 0)
    if network is not None and not hasattr(network, "state_dict"):
        raise GameError(f"network must be a torch.nn.Module, not {network!r:.100}")
    if value is not None:
        _check_earlier(value, network, discount)
    if discount is None:
        discount = value.discount if value else 1.0
    start_for = Source.of(REGISTRY, start).for_seed
    first = start_for(0)
    candidates = candidates_for(first, moves=moves)
    check_rules(candidates.over(first), _TURNS_CHECKED)
    if not all(map(importlib.util.find_spec, ("torch", "pytorch_optimizer"))):
        raise GameError("learning needs PyTorch: pip install torch pytorch-optimizer")
    game = Game(start_for, candidates, checked_discount(discount))
    return on_one_core(learn_value, game, limit, seed, network, value)


def _limit(seconds: float | None, games: int | None) -> Limit:
    if games is None:
        Budget(seconds=seconds)
        return Limit(seconds or _USUAL_SECONDS, math.inf)
    if seconds is not None:
        raise GameError("give seconds= or games=, but not both")
    return Limit(math.inf, whole_number("games", games, 1))


def _check_earlier(value: object, network: object, discount: float | None) -> None:
    if not isinstance(value, LearntValue):
        raise GameError(f"value must be what gt.learn or gt.read_value returned, not {value!r:.100}")
    if network is not None:
        raise GameError("a value goes on with the network that it has, so leave out network=")
    if discount not in (None, value.discount):
        raise GameError(f"this value was learnt at a discount of {value.discount:g}, and must go on with the same")
