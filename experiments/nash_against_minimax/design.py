"""What is measured, and how often. One thing at a time is varied around a base."""

import itertools
import math
from typing import NamedTuple

from experiments.lab import Lab
from experiments.nash_against_minimax import exact, matches, positions
from experiments.nash_against_minimax.choosers import (
    CHALLENGER,
    CHOOSERS,
    CREDULOUS,
    DEEP,
    MAXIMIN,
    NAIVE,
    NASH,
    POPULATION,
    RESTRICTED,
)
from experiments.nash_against_minimax.positions import Trial
from experiments.nash_against_minimax.records import Outcome, Saving, Setting

SIZES = {
    "static_games": (192, 3, 1),
    "challenger_games": (192, 3, 1),
    "side_games": (64, 2, 1),
    "playout_games": (48, 1, 1),
    "turns": (200, 24, 2),
    "position_games": (48, 3, 1),
    "position_turns": (60, 30, 2),
    "judging_playouts": (24, 8, 2),
    "small_game_size": (6, 4, 2),
    "noise_draws": (8, 2, 1),
    "redraws": (32, 4, 2),
}

STATIC = Setting("Planet Wars", "static", 12)
PLAYOUTS = Setting("Planet Wars", "playouts", 4, playouts=2)
NARROW, WIDE, NOISY = STATIC._replace(candidates=4), STATIC._replace(candidates=32), STATIC._replace(noise=5)


class Matches(NamedTuple):
    """Each pairing is played on this `share` of its size's maps, unless another entry gives it more."""

    setting: Setting
    pairings: list[tuple[str, str]]
    share: float


_MIXING = [(NASH, MAXIMIN), (NASH, CHALLENGER), (MAXIMIN, CHALLENGER)]
_ALL = [*((a, b) for b, a in itertools.combinations(CHOOSERS, 2)), *((a, CHALLENGER) for a in CHOOSERS)]
_STRANGERS = [(a, POPULATION) for a in CHOOSERS]


def _one_turn(pairings: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Four plies cost ten times as much with 4 candidates, and more with 12."""
    return [pairing for pairing in pairings if DEEP not in pairing]


MATCHES = {
    "static_games": [
        Matches(STATIC, [(NASH, NAIVE), (NASH, MAXIMIN), (NASH, CREDULOUS), (MAXIMIN, CREDULOUS)], 1),
        Matches(STATIC, [(NAIVE, CREDULOUS), (MAXIMIN, NAIVE), (NASH, "greedy")], 2 / 3),
        Matches(STATIC, _one_turn(_ALL), 1 / 3),
    ],
    "challenger_games": [Matches(STATIC, [(NASH, CHALLENGER), (MAXIMIN, CHALLENGER)], 1)],
    "side_games": [
        *(Matches(setting, _MIXING, 3 / 4) for setting in (NARROW, WIDE, NOISY)),
        Matches(WIDE, [(NASH, "nash:candidates=4")], 1),
        Matches(STATIC, _one_turn(_STRANGERS), 1),
        Matches(NARROW, [*_ALL, *_STRANGERS], 1 / 8),
    ],
    "playout_games": [
        Matches(PLAYOUTS, [(NASH, NAIVE), (NASH, MAXIMIN)], 1),
        Matches(PLAYOUTS, [*_MIXING, (NASH, POPULATION), (MAXIMIN, POPULATION)], 2 / 3),
        Matches(PLAYOUTS, [*_ALL, *_STRANGERS], 1 / 12),
    ],
}

_RIVALS = NAIVE, DEEP, NASH, RESTRICTED
TRIALS = [
    Trial(STATIC, (NASH,), 2),
    Trial(NARROW, _RIVALS, 10),
    Trial(WIDE, (NASH,), 10),
    Trial(NOISY, (NASH,), 10),
    Trial(PLAYOUTS, _RIVALS, 10),
    Trial(PLAYOUTS._replace(playouts=16), (NASH,), 10),
    Trial(PLAYOUTS._replace(candidates=8), (NASH,), 10),
]


def small_settings(game: str) -> list[Setting]:
    base = Setting(game, exact.EXACT)
    return [
        base,
        *(base._replace(candidates=count) for count in (2, 3, 4, 8)),
        *(base._replace(noise=points) for points in (2, 10, 30)),
        base._replace(cells=exact.REDRAWN, noise=10),
        base._replace(cells=exact.STATIC),
    ]


def play(lab: Lab) -> list[Outcome]:
    """All matches take their maps from the start of one list."""
    wanted: dict[tuple[Setting, int], dict[tuple[str, str], None]] = {}
    for size, plan in MATCHES.items():
        for setting, pairings, share in plan:
            for sample in range(math.ceil(share * lab.size[size])):
                wanted.setdefault((setting, sample), {}).update(dict.fromkeys(pairings))
    seeds, turns = lab.seeds(max(lab.size[size] for size in MATCHES)), lab.size["turns"]
    jobs = [(setting, list(pairings), sample, seeds[sample], turns) for (setting, sample), pairings in wanted.items()]
    return [*itertools.chain(*lab.each(matches.outcomes, jobs))]


def solve_small_games(lab: Lab) -> list[Outcome]:
    seeds, redraws = lab.seeds(lab.size["noise_draws"], stream=1), lab.seeds(lab.size["redraws"], stream=2)
    jobs = [(small_settings(game), lab.size["small_game_size"], seeds, redraws) for game in exact.GAMES]
    return [*itertools.chain(*lab.each(exact.outcomes, jobs))]


def judge_positions(lab: Lab) -> list[Saving]:
    seeds = lab.seeds(lab.size["position_games"], stream=3)
    jobs = [(TRIALS, *each, lab.size["position_turns"], lab.size["judging_playouts"]) for each in enumerate(seeds)]
    return [*itertools.chain(*lab.each(positions.savings, jobs))]
