"""Planet Wars, the game of the 2010 Google AI Challenge, with the look-ahead of the bot that won it."""

from typing import TYPE_CHECKING

import lazy_loader

from gametheory.planetwars.analysis import (
    candidates,
    evaluate,
    full_attack,
    future,
    horizon,
    payoff_matrix,
    step_targets,
    surplus,
)
from gametheory.planetwars.candidates.moves import Move, Order
from gametheory.planetwars.evaluation.settings import Settings
from gametheory.planetwars.maps.files import example, parse, read_map, write_map
from gametheory.planetwars.maps.generator import random_map
from gametheory.planetwars.state import State

if TYPE_CHECKING:
    from gametheory.planetwars.bots.explanation import decide, decisions, proposals
    from gametheory.planetwars.playouts.best_move import Decision
    from gametheory.planetwars.playouts.evaluator import judge, network, playouts
else:
    # These bring the arena and the sampler with them, so they load when they are first used.
    __getattr__, _, _ = lazy_loader.attach(
        "gametheory.planetwars",
        submod_attrs={
            "bots.explanation": ["decide", "decisions", "proposals"],
            "playouts.best_move": ["Decision"],
            "playouts.evaluator": ["judge", "network", "playouts"],
        },
    )

__all__ = [
    "Decision",
    "Move",
    "Order",
    "Settings",
    "State",
    "candidates",
    "decide",
    "decisions",
    "evaluate",
    "example",
    "full_attack",
    "future",
    "horizon",
    "judge",
    "network",
    "parse",
    "payoff_matrix",
    "playouts",
    "proposals",
    "random_map",
    "read_map",
    "step_targets",
    "surplus",
    "write_map",
]


def __dir__() -> list[str]:
    return __all__
