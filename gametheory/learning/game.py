"""A game to learn from, and play of it at random."""

import itertools
import math
import time
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

from gametheory.core.candidates import Candidates
from gametheory.core.protocols import UsersPosition
from gametheory.core.walk import Walk
from gametheory.learning.graph import ENDED
from gametheory.learning.network import Scale

LONGEST_GAME = 1000  # in turns
_SAMPLED_TURNS, _SAMPLED_GAMES = 4000, 500


class Game(NamedTuple):
    """`start` gives the first position for a seed, and `candidates` the moves that are tried."""

    start: Callable[[int], UsersPosition]
    candidates: Candidates
    discount: float

    def walk(self) -> Walk:
        return Walk(self.start(0), self.candidates)

    def first_state(self, walk: Walk, random: np.random.Generator) -> int:
        # Matches count their seeds up from 0, so their starts are new to the network.
        _, outcomes = walk.resolved(self.start(int(random.integers(2**30, 2**31))))
        return _drawn(outcomes, random)


class RandomPlay(NamedTuple):
    """Positions from games between random players, what player 1 went on to get from each, and the games' results."""

    positions: list[UsersPosition]
    returns: list[float]
    results: list[float]

    def scale(self) -> Scale:
        return Scale(float(np.mean(self.results)), float(np.std(self.results)) or abs(self.results[0]) or 1.0)


def random_play(game: Game, random: np.random.Generator, seconds: float = math.inf, fewest: int = 1) -> RandomPlay:
    """Enough whole games to show what positions are like, or as many as fit in `seconds`, but the `fewest` at least."""
    played, until = RandomPlay([], [], []), time.time() + seconds
    choosing = Random(int(random.integers(2**62)))
    while len(played.positions) < _SAMPLED_TURNS and len(played.results) < _SAMPLED_GAMES:
        walk, payments = game.walk(), list[float]()
        state = game.first_state(walk, random)
        while state != ENDED and len(payments) < LONGEST_GAME:
            played.positions.append(position := walk.positions[state])
            moves = [choosing.choice(list(side)) for side in walk.moves(position)]
            [(paid, outcomes)] = walk.cells(position, [moves], seed=choosing.getrandbits(62))
            payments.append(paid)
            state = _drawn(outcomes, random)
        backwards = list(itertools.accumulate(reversed(payments), lambda later, paid: paid + game.discount * later))
        played.returns.extend(reversed(backwards))
        played.results.append(backwards[-1] if payments else 0.0)
        if time.time() > until and len(played.results) >= fewest:
            break
    return played


def _drawn(outcomes: dict[int, float], random: np.random.Generator) -> int:
    luck = random.random()
    for state, chance in outcomes.items():
        if (luck := luck - chance) < 0:
            return state
    return ENDED
