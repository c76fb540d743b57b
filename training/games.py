"""Play the fast policy's games, and turn them into examples to learn from."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.features import ROUTE
from gametheory.planetwars.playouts.menus import NO_BIAS, SEND_MORE, Menu
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.observation import MATERIAL_WEIGHT, is_decided, material
from gametheory.planetwars.playouts.playout import Policy, Workspace, blank_workspace, play_out
from gametheory.planetwars.playouts.timeline import LANES, Start, start_of
from gametheory.planetwars.rules.arrays import Bools, Float32s, Floats, Ints
from gametheory.planetwars.rules.position import GAME_LENGTH

FIRST_MAP, _MAPS = 10**9, 20_000  # far from the seeds of any match
_JOURNAL = 100_000
OPENING = 40  # most games stop here, and the value network says how they would end
_POLICY_TRACE, _VALUE_TRACE = 0.88, 0.92  # the lambdas of GAE and of TD(lambda)
_EFFORT = 0.004  # the cost of trying a target in vain, or the policy would try them all and decline them by size
_LATEST_PUSH = 45
_SOFTNESS = 0.02  # the loss that makes a move e times less likely
_SHARE_OF_TURNS = 0.3  # that the value network is fitted to, since neighbouring turns are alike
_SHARE_OF_ROUTES = 0.4  # likewise for routes, which are many and each matter little
_SHARE_OF_EXPECTED = 0.05


class Choices(NamedTuple):
    """By [option]. The options of one choice lie together."""

    inputs: Float32s
    network: Ints
    opens: Bools  # whether it is the first of its choice
    credit: Float32s  # if it was chosen, how much better that turned out than was expected; otherwise 0
    weight: Float32s  # makes up for the choices like it that were left out


class Positions(NamedTuple):
    overviews: Float32s  # by [position, side, input]
    planets: Float32s  # by [planet of any position, side, input]
    sizes: Ints  # each position's number of planets
    results: Float32s  # player 1's expected result


@functools.cache
def training_map(number: int) -> Start:
    return start_of(pw.random_map(FIRST_MAP + number))


def random_map(rng: np.random.Generator) -> pw.State:
    return pw.random_map(FIRST_MAP + int(rng.integers(10**6)))


def random_start(rng: np.random.Generator) -> Start:
    """One game in five is shorter than the contest's, so that the clock is not mistaken for the stage of the game."""
    start = training_map(int(rng.integers(_MAPS)))
    return start._replace(turns_left=int(rng.integers(20, GAME_LENGTH))) if rng.random() < 0.2 else start


def sampling(weights: Weights, rng: np.random.Generator, temperature: float = 1.0) -> Policy:
    return Policy(weights, temperature, int(rng.integers(2**31)))


def adventurous(policy: Policy, rng: np.random.Generator) -> Policy:
    """`policy`, pushed for a few turns toward some targets that it would pass over, and toward sending them more.

    Otherwise it never meets such moves, and a search finds that they beat it.
    """
    bias, first = NO_BIAS.copy(), int(_LATEST_PUSH * rng.random() ** 1.5)
    bias[:SEND_MORE] = rng.exponential(rng.uniform(2, 8), LANES)
    bias[SEND_MORE] = rng.normal(0, 8, LANES)
    return policy._replace(bias=bias, bias_from=first, bias_turns=first + int(rng.integers(1, 5)))


def result(start: Start, work: Workspace, last: int) -> float:
    """Player 1's, in a game that stopped on turn `last`. If it was not over, the value network's guess."""
    first, second = work.tallies[last]
    if last == start.turns_left or is_decided(first, second):
        return float(np.sign(first["ships"] - second["ships"]))
    return float(np.tanh(work.odds[last]))


def joined(parts: Iterable[tuple]) -> list[np.ndarray]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def choices_of(work: Workspace, options: Menu, advantages: Floats, rng: np.random.Generator) -> Choices:
    """Options from the journal, with the inputs that the networks saw.

    A choice that went as expected teaches little, so most of those are left out.
    """
    opens = np.diff(options["choice"], prepend=-1) != 0
    choice = opens.cumsum() - 1
    surprise = 1 - _chances(options)[options["chosen"] == 1]
    is_route = np.bincount(choice, options["network"] == ROUTE) > 0
    share = np.clip(2 * surprise, _SHARE_OF_EXPECTED, 1) * np.where(is_route, _SHARE_OF_ROUTES, 1)
    kept = (rng.random(len(share)) < share)[choice]
    options, credit = options[kept], (advantages * options["chosen"])[kept].astype(np.float32)
    turn, side, seen = options["turn"], options["side"], work.seen
    planets = (seen.planets[turn, side, options[role]] for role in ("target", "source"))
    inputs = np.hstack([seen.overviews[turn, side], *planets, options["details"]])
    return Choices(inputs, options["network"], opens[kept], credit, 1 / share[choice[kept]].astype(np.float32))


class Games:
    """Games that are judged by `value`, an array that its owner keeps up to date."""

    def __init__(self, value: Weights) -> None:
        self._short, self._full = (blank_workspace(value, turns, _JOURNAL) for turns in (OPENING, GAME_LENGTH))

    def play(
        self, start: Start, sides: tuple[Policy, Policy], teaches_both: bool, rng: np.random.Generator
    ) -> tuple[Choices, Positions]:
        """One game. The choices are player 1's, and player 2's too if it is the same policy."""
        work, values = self._played(start, sides, rng)
        turns, journal = np.arange(len(values)), work.scratch.journal
        gains = values + MATERIAL_WEIGHT * material(*work.tallies[turns].T, start.turns_left - turns)
        options = journal.options[: journal.size[0]]
        if not teaches_both:
            options = options[options["side"] == 0]
        return choices_of(work, options, _advantages(options, gains, sides), rng), _positions(start, work, values, rng)

    def positions(self, start: Start, sides: tuple[Policy, Policy], rng: np.random.Generator) -> Positions:
        return _positions(start, *self._played(start, sides, rng), rng)

    def _played(self, start: Start, sides: tuple[Policy, Policy], rng: np.random.Generator) -> tuple[Workspace, Floats]:
        """The game's workspace, and player 1's expected result on each turn."""
        work = self._full if rng.random() < 0.2 else self._short
        work.scratch.journal.size[0] = 0
        last = play_out(start, work, *sides)
        return work, np.append(np.tanh(work.odds[:last]), result(start, work, last))


def _positions(start: Start, work: Workspace, values: Floats, rng: np.random.Generator) -> Positions:
    turns, size = np.flatnonzero(rng.random(len(values) - 1) < _SHARE_OF_TURNS), len(start.nearest)
    planets = np.moveaxis(work.seen.planets[turns, :, :size], 2, 1)
    targets = (values[:-1] + _surprises(values, _VALUE_TRACE))[turns].astype(np.float32)
    return Positions(
        work.seen.overviews[turns], planets.reshape(-1, *planets.shape[2:]), np.full(len(turns), size), targets
    )


def _advantages(options: Menu, gains: Floats, sides: tuple[Policy, Policy]) -> Floats:
    """How much better than expected things went after each option's turn, for the side that chose."""
    turn, side, sign = options["turn"], options["side"], 1 - 2 * options["side"]
    advantages = _surprises(gains, _POLICY_TRACE)[turn] * sign - _EFFORT * options["in_vain"]
    begins, ends = np.transpose([(policy.bias_from, policy.bias_turns) for policy in sides])
    pushed = (begins[side] <= turn) & (turn < ends[side]) & (options["network"] < ROUTE)
    if pushed.any():
        # The policy did not draw these itself, so their logits are fitted to their outcomes, as in soft Q-learning.
        outcomes = _surprises(gains, _VALUE_TRACE)[turn] * sign - _SOFTNESS * np.log(_chances(options))
        advantages[pushed] = (outcomes * (1 - options["in_vain"]))[pushed]
    return advantages


def _chances(options: Menu) -> Floats:
    """Each option's, by the policy with no bias."""
    odds = np.exp(options["logit"].astype(float))
    return odds / np.bincount(options["choice"], odds)[options["choice"]]


def _surprises(values: Floats, trace: float) -> Floats:
    """For each turn but the last, the later changes in value, each weighed less than the one before."""
    return lfilter([1], [1, -trace], np.diff(values)[::-1])[::-1]
