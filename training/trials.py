"""Try ideas for `best` by a sequential test against `best` without them. Both search less than usual, to save time.

Run `python -m training.trials FOLDER`, where FOLDER holds the stages of `python -m training --further`.
"""

import argparse
import shelve
from dataclasses import replace
from pathlib import Path

import numpy as np

import gametheory as gt
from gametheory.arena.statistics import DECISIVE_RATIO
from gametheory.planetwars.playouts.best_move import OwnParts
from gametheory.planetwars.playouts.evaluator import Playouts
from gametheory.planetwars.playouts.model import Model, read_model
from training.games import random_map
from training.versions import UNTUNED, Version

IDEAS = "pessimism", "replies", "wider", "searched-positions", "imitations-in-playouts", "imitations-in-training"

_SEARCH = replace(UNTUNED, candidates=10, generated=4, turns=10, rounds=((2, 3), (8, 3)))
_LEADS = 0, 50  # in Elo
_TURNS = 20
_EVEN = 0.2  # a game that ends with an expected result nearer to 0 than this is a draw


def versions(idea: str, folder: Path) -> tuple[Version, Version]:
    """The version with the idea, and the one without."""

    def stages(kind: str) -> list[Model]:
        return [read_model(path) for path in sorted(folder.glob(f"*-{kind}.json"))]

    def playing_by(kind: str) -> Version:
        return Version(_SEARCH, OwnParts(model=stages(kind)[0]))

    plain = playing_by("Widening")
    match idea:
        case "pessimism":
            return replace(plain, settings=replace(_SEARCH, pessimism=0.5)), plain
        case "replies":
            return replace(plain, settings=replace(_SEARCH, replies=3)), plain
        case "wider":
            return plain, playing_by("first")
        case "searched-positions":
            return playing_by("LeaguePlay"), plain
        case "imitations-in-training":
            return playing_by("Sparring"), plain
    opponents = np.stack([model.policy for model in stages("Widening") * 2 + stages("Imitation")])
    return replace(plain, parts=plain.parts._replace(opponents=opponents)), plain


def half_points(new: Version, old: Version, game: int) -> int:
    """What `new` earns in an opening, by long playouts with both versions' models.

    A search makes positions that its own model likes, so one model alone would favour its version.
    """
    start = random_map(np.random.default_rng([game, 1]))
    last = gt.play_game(new, old, start, seed=game, turns=_TURNS)[-1]
    expected = np.mean(
        [Playouts(turns=25, model=each.parts.model, samples=24)(last, [[]], [[]]) for each in (new, old)]
    )
    return 1 if abs(expected) < _EVEN else 1 + int(np.sign(expected))


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.trials", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--idea", choices=IDEAS, action="append", help="by default, all")
    parser.add_argument("--games", type=int, default=240, help="the most in each trial")
    arguments = parser.parse_args()
    with shelve.open(str(arguments.folder / "trials")) as played:
        for name in arguments.idea or IDEAS:
            (new, old), pairs, ratio = versions(name, arguments.folder), [0] * 5, 0.0
            while abs(ratio) < DECISIVE_RATIO and (game := 2 * sum(pairs)) < arguments.games:
                if (key := f"{name} {game}") not in played:
                    played[key] = half_points(new, old, game) + half_points(new, old, game + 1)
                pairs[played[key]] += 1
                ratio = gt.log_likelihood_ratio(pairs, *_LEADS) if sum(pairs) >= 20 else 0.0
            verdict = "undecided" if abs(ratio) < DECISIVE_RATIO else "accepted" if ratio > 0 else "rejected"
            print(f"{name}: {gt.rate(pairs)} in {2 * sum(pairs)} games, {verdict}", flush=True)


if __name__ == "__main__":
    main()
