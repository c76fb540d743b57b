"""The policies that `exploitability` and its kin take in a game that is solved as a whole tree."""

import functools
import math
from collections.abc import Callable, Mapping

from gametheory.arena.bots import Bot, BuiltInBot, FunctionBot
from gametheory.arena.models import BotModel, questioning
from gametheory.core.policies import strategy_in
from gametheory.core.protocols import UsersPosition, has_method, offers
from gametheory.errors import GameError
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.responses import InformedPolicy, Profile, StatedMix
from gametheory.extensive.solution import TreeSolution
from gametheory.games.openspiel import openspiel_mix

_MOST_NOISE = 4  # over the root of the samples: more than 5 standard errors of the gap between two estimates


def needs_tree(start: UsersPosition, *policies: object) -> bool:
    """Whether the game hides anything, or a policy is of a kind that only trees have."""
    hides = start.has_hidden_information if isinstance(start, ExtensiveGame) else offers(start, "information")
    return hides or any(isinstance(policy, TreeSolution | Mapping) or _is_openspiels(policy) for policy in policies)


def profile_of(
    start: UsersPosition,
    policies: Mapping[int, object],
    as_bot: Callable[..., Bot],
    model_of: Callable[[Bot], BotModel],
    samples: int | None,
) -> tuple[Profile, int | None]:
    """The tree with these policies, and how often a position was sampled, if any was."""
    ready: dict[int, InformedPolicy] = {}
    models = []
    for player, policy in policies.items():
        if isinstance(policy, TreeSolution | Mapping):
            ready[player] = policy
        elif _is_openspiels(policy):
            start = getattr(start, "openspiel_start", None) or start
            ready[player] = functools.partial(_ask_openspiel, policy)
        elif isinstance(bot := as_bot(policy), FunctionBot):
            models.append(model_of(bot))
            ready[player] = functools.partial(_ask_model, models[-1])
        elif isinstance(bot, BuiltInBot) and bot.kind == "random" and not bot.options:
            ready[player] = None
        else:
            raise GameError(
                f'{bot.name} cannot play a game with hidden information, or against a tree\'s strategy. Give "random", '
                "a function, what gt.solve returns, a dict by information set, or an OpenSpiel policy"
            )
    if samples is not None and not models:
        raise GameError("only a function is sampled, and these probabilities are known, so leave out samples")
    with questioning(*models):
        profile = Profile(start, ready)
    return profile, min((model.samples for model in models if model.samples), default=None)


def _is_openspiels(policy: object) -> bool:
    return has_method(policy, "action_probabilities")


def _ask_openspiel(policy: object, position: UsersPosition, player: int) -> StatedMix:
    mix = openspiel_mix(policy, position, player)
    try:
        return StatedMix(list(strategy_in(mix).items()))
    except GameError as error:
        raise GameError(f"player {player}'s policy is at fault: {error}") from None


def _ask_model(model: BotModel, position: UsersPosition, player: int) -> StatedMix:
    model.forget()  # positions that compare equal may still differ in what is hidden
    replies = model.replies(position, player)
    if model.has_remembered:
        raise GameError("in a tree a policy may not keep a memory: position.information() holds all that it knows")
    noise = _MOST_NOISE / math.sqrt(model.samples) if model.samples else 0.0
    return StatedMix([(reply.move, reply.chance) for reply in replies], noise)
