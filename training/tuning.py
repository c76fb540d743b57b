"""Measure many changes to `best` at once, in games against two bots that play unlike it.

In `python -m training.tuning round`, each factor has two levels. A map is played twice: with a random level of each
factor, and then with the other level of each. So the map's luck cancels, and every game counts towards every factor.
`confirm` then tests the defaults that were chosen.
"""

import argparse
import shelve
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import gametheory as gt
from gametheory.arena.statistics import DECISIVE_RATIO
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import OwnParts, PlayoutSettings
from gametheory.planetwars.playouts.evaluator import Playouts
from gametheory.planetwars.playouts.model import Model, read_model, shipped_model
from training.games import random_map
from training.versions import UNTUNED, Version

Factors = dict[str, tuple[object, object]]
Rows = list[dict[str, float]]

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
    },
]
OPPONENTS = "postmortem:planets=0", "maximin"  # without its opening search, `postmortem` is ten times as fast
_DECIDED, _TURNS = 0.97, 40
_MAPS_A_ROUND = 10_000
_TEST_MAPS = range(100_000, 100_400)
_LEADS = 0, 17.5  # in Elo between the versions, which is a gain of 0 or 5 points against the opponents


def score(version: Version, judges: list[Model], number: int) -> float:
    """The version's chance of winning after an opening on that map, by long playouts with each judge's model."""
    start = random_map(np.random.default_rng([number, 2]))
    opponent = OPPONENTS[number % len(OPPONENTS)]
    last = gt.play_game(version, opponent, start, seed=number, turns=_TURNS, judge=pw.judge(_DECIDED))[-1]
    expected = np.mean([Playouts(turns=25, model=model, samples=16)(last, [[]], [[]]) for model in judges])
    return (1 + float(expected)) / 2


def play_map(factors: Factors, models: list[Model], number: int) -> Rows:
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


def compare_on_map(number: int) -> Rows:
    """The map's game by the present defaults, and then its game by the settings from before the rounds."""
    versions = Version(PlayoutSettings(), OwnParts()), Version(UNTUNED, OwnParts())
    return [{"score": score(version, [shipped_model()], number)} for version in versions]


def played(play: Callable[[int], Rows], maps: range, store: Path) -> Generator[Rows, None, None]:
    """Each map's rows in order. They are kept in the store, so a run that is stopped goes on from there."""
    store.parent.mkdir(exist_ok=True)
    with shelve.open(str(store)) as known, ProcessPoolExecutor() as pool:
        left = [number for number in maps if str(number) not in known]
        with closing(pool.map(play, left)) as fresh:  # which cancels the maps that a test no longer needs
            for number in tqdm(maps, disable=None):
                if str(number) not in known:
                    known[str(number)] = next(fresh)
                    known.sync()
                yield known[str(number)]


def confirm(store: Path) -> str:
    """A sequential test of the present defaults, on maps that no round has used."""
    pairs, scores, ratio = [0] * 5, [], 0.0
    with closing(played(compare_on_map, _TEST_MAPS, store)) as maps:
        for tuned, untuned in maps:
            scores.append((tuned["score"], untuned["score"]))
            pairs[2 + round(2 * tuned["score"]) - round(2 * untuned["score"])] += 1
            ratio = gt.log_likelihood_ratio(pairs, *_LEADS) if len(scores) >= 50 else 0.0
            if abs(ratio) >= DECISIVE_RATIO:
                break
    verdict = "undecided" if abs(ratio) < DECISIVE_RATIO else "accepted" if ratio > 0 else "rejected"
    after, before = np.mean(scores, axis=0)
    return f"On {len(scores)} maps the defaults score {after:.1%} and the untuned settings {before:.1%}: {verdict}"


def measure(round_number: int, maps: int, model: Model, store: Path) -> str:
    play = partial(play_map, ROUNDS[round_number - 1], [model, shipped_model()])
    start = (round_number - 1) * _MAPS_A_ROUND
    pairs = played(play, range(start, start + maps), store)
    first, second = (pd.DataFrame(games) for games in zip(*pairs, strict=True))
    mean = (first.score + second.score).mean() / 2
    return f"{2 * maps} games, with a mean score of {mean:.1%}\n{(100 * effects(first, second)).round(1).to_string()}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.tuning", description=__doc__)
    parser.add_argument("--store", type=Path, default=Path(__file__).with_name("work") / "tuning")
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("confirm")
    one_round = jobs.add_parser("round")
    one_round.add_argument("number", type=int, choices=range(1, len(ROUNDS) + 1))
    one_round.add_argument("model", type=Path, help="the factor `model` compares this file with the shipped one")
    one_round.add_argument("--maps", type=int, default=1200)
    arguments = parser.parse_args()
    if arguments.job == "confirm":
        print(confirm(arguments.store))
    elif 50 <= arguments.maps <= _MAPS_A_ROUND:
        print(measure(arguments.number, arguments.maps, read_model(arguments.model), arguments.store))
    else:
        parser.error(f"--maps must be from 50 to {_MAPS_A_ROUND}")


if __name__ == "__main__":
    main()
