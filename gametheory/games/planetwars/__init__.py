"""Planet Wars, the game of the 2010 Google AI Challenge, with the winner's way of looking ahead."""

from gametheory.games.planetwars.analysis import (
    candidates,
    evaluate,
    full_attack,
    future,
    horizon,
    payoff_matrix,
    step_targets,
    surplus,
)
from gametheory.games.planetwars.generator import random_map
from gametheory.games.planetwars.maps import example, parse, read_map, write_map
from gametheory.games.planetwars.moves import Move, Order
from gametheory.games.planetwars.settings import Settings
from gametheory.games.planetwars.state import State

__all__ = [
    "Move",
    "Order",
    "Settings",
    "State",
    "candidates",
    "evaluate",
    "example",
    "full_attack",
    "future",
    "horizon",
    "parse",
    "payoff_matrix",
    "random_map",
    "read_map",
    "step_targets",
    "surplus",
    "write_map",
]
