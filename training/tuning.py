"""Measure many changes to `best` at once, in games against two bots that play unlike it.

Run `python -m training.tuning`. Each factor has two levels. A map is played twice: with a random level of each factor,
and then with the other level of each. So the map's luck cancels, and every game counts towards every factor.
"""

import argparse
import shelve
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import OwnParts, PlayoutSettings
from gametheory.planetwars.playouts.evaluator import Playouts
from gametheory.planetwars.playouts.model import Model, read_model, shipped_model
from training.games import random_map
from training.versions import Version

Factors = dict[str, tuple[object, object]]

# Each round starts from what the one before it favoured.
ROUNDS: list[Factors] = [
    {
        "candidates": (10, 22),
        "generated": (2, 8),
        "turns": (8, 16),
        "rounds": (((2, 4), (4, 3)), ((3, 6), (9, 4))),
        "variety": (0.4, 1.0),
        "pessimism": (0.0, 0.5),
        "static": (0.02, 0.3),
        "prior": (0.0, 0.06),
    },
    {
        "candidates": (8, 16),
        "generated": (2, 6),
        "turns": (4, 9),
        "rounds": (((3, 4), (6, 3)), ((8, 6), (24, 4))),
        "variety": (0.9, 1.5),
        "pessimism": (0.0, 0.5),
        "static": (0.2, 0.7),
        "prior": (0.03, 0.1),
        "replies": (1, 2),
    },
    {
        "candidates": (10, 16),
        "generated": (2, 6),
        "turns": (6, 10),
        "rounds": (((3, 5), (8, 3)), ((6, 6), (18, 4))),
        "variety": (1.3, 2.4),
        "static": (0.1, 0.35),
        "prior": (0.02, 0.08),
        "opponent_variety": (1.0, 2.2),
        "material": (0.05, 0.3),
        "blunder": (0.06, 0.5),
    },
]
OPPONENTS = "postmortem:planets=0", "maximin"  # without its opening search, `postmortem` is ten times as fast
_DECIDED, _TURNS = 0.97, 40
_MAPS_A_ROUND = 10_000


def score(version: Version, judges: list[Model], number: int) -> float:
    """The version's chance of winning after an opening on that map, by long playouts with each judge's model."""
    start = random_map(np.random.default_rng([number, 2]))
    opponent = OPPONENTS[number % len(OPPONENTS)]
    last = gt.play_game(version, opponent, start, seed=number, turns=_TURNS, judge=pw.judge(_DECIDED))[-1]
    expected = np.mean([Playouts(turns=25, model=model, samples=16)(last, [[]], [[]]) for model in judges])
    return (1 + float(expected)) / 2


def play_map(factors: Factors, models: list[Model], number: int) -> list[dict[str, float]]:
    """A row for each of the map's two games, with each factor's level, 0 or 1, and the score."""
    draws = np.random.default_rng([number, 3]).integers(2, size=len(factors) + 1)
    rows = []
    for model, *levels in draws, 1 - draws:
        chosen = dict(zip(factors, levels, strict=True))
        settings = PlayoutSettings(**{name: factors[name][level] for name, level in chosen.items()})
        version = Version(settings, OwnParts(model=models[model]))
        rows.append({**chosen, "model": model, "score": score(version, models, number)})
    return rows


def effects(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """What each factor's second level adds to the score, by least squares on the differences between a map's games."""
    changes = first - second
    gains = changes.pop("score")
    inverse = np.linalg.inv(changes.T @ changes)
    effect = inverse @ changes.T.to_numpy() @ gains.to_numpy()
    variance = ((gains - changes @ effect) ** 2).sum() / (len(changes) - len(effect))
    return pd.DataFrame({"gain": effect, "margin": 1.96 * np.sqrt(variance * inverse.diagonal())}, changes.columns)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.tuning", description=__doc__)
    parser.add_argument("model", type=Path, help="the first level of the factor `model`; the second is the shipped one")
    parser.add_argument("--round", type=int, choices=range(1, len(ROUNDS) + 1), default=1)
    parser.add_argument("--maps", type=int, default=1200)
    parser.add_argument("--store", type=Path, default=Path(__file__).with_name("work") / "tuning")
    arguments = parser.parse_args()
    arguments.store.parent.mkdir(exist_ok=True)
    play = partial(play_map, ROUNDS[arguments.round - 1], [read_model(arguments.model), shipped_model()])
    maps = range((arguments.round - 1) * _MAPS_A_ROUND, arguments.round * _MAPS_A_ROUND)[: arguments.maps]
    with shelve.open(str(arguments.store)) as played, ProcessPoolExecutor() as pool:
        left = [number for number in maps if str(number) not in played]
        for number, rows in zip(tqdm(left, disable=None), pool.map(play, left), strict=True):
            played[str(number)] = rows
            played.sync()
        pairs = [played[str(number)] for number in maps]
    first, second = (pd.DataFrame(games) for games in zip(*pairs, strict=True))
    print(f"{2 * len(pairs)} games, with a mean score of {(first.score + second.score).mean() / 2:.1%}")
    print((100 * effects(first, second)).round(1).to_string())


if __name__ == "__main__":
    main()
