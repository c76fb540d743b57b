"""Run the stages in order, and keep each one's result only if the league's test accepts it."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.stats import sem

from gametheory.arena.statistics import Z
from gametheory.planetwars.playouts.model import Model, Run, read_model
from training.league import League, Sizes
from training.learner import random_model
from training.stages import ExpertIteration, Exploiter, Imitation, LeaguePlay, SelfPlay, Sparring, ValueFit, Widening

FROM_SCRATCH = [
    SelfPlay(steps=1500, rate=0.01),
    SelfPlay(steps=2500, rate=0.008, exploring=0.4),
    ExpertIteration(steps=200, rate=0.0007),
    Exploiter(steps=300, rate=0.005, exploring=0.4),
    LeaguePlay(steps=3500, rate=0.005, exploring=0.4),
    LeaguePlay(steps=3000, rate=0.002, exploring=0.4),
]
FURTHER = [
    Widening(steps=3500, rate=0.005, exploring=0.4, batch=96),
    LeaguePlay(steps=2000, rate=0.0035, exploring=0.4, batch=96, searched=0.4),
    Imitation(steps=1200, rate=0.005, bot="greedy", games=600),
    Imitation(steps=1200, rate=0.005, bot="postmortem", games=300),
    Sparring(steps=1200, rate=0.0015, exploring=0.4, batch=96, searched=0.25),
    ValueFit(steps=500, exploring=0.4, batch=64, searched=0.5),
]


def train(stages: Sequence[SelfPlay], folder: Path, seed: int, sizes: Sizes, first: Model | None = None) -> Model:
    """The last leader, from `first` or from random weights.

    Each stage's model is kept in `folder`, and a stage that is there is not run again.
    """
    torch.set_num_threads(1)  # the networks are too small to share out
    folder.mkdir(parents=True, exist_ok=True)
    league, commit = League(first or random_model(seed), folder, sizes), _commit()
    if first:
        first.save(folder / "0-first.json")
        league.admit("first", first)
    for number, stage in enumerate(stages):
        path = folder / f"{number:02}-{type(stage).__name__}.json"
        if not path.exists():
            began, run = time.process_time(), Run(seed, commit, [repr(each) for each in stages[: number + 1]])
            model = stage(league, np.random.default_rng([seed, number]))
            model._replace(runs=(*(first.runs if first else ()), run)).save(path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            print(f"{path.stem} took {(time.process_time() - began) / 60:.1f} CPU minutes.", flush=True)
        model, rng = read_model(path), np.random.default_rng([seed, number, 1])
        if accepted := league.table.empty or _is_accepted(stage, path.stem, model, league, rng):
            league.leader = model
        if isinstance(stage, Imitation):
            league.imitations.append(model.policy)
            league.starts += [example.start for example in league.examples(stage.bot, stage.games)]
        if not isinstance(stage, ValueFit):
            league.admit(path.stem, model)
        mixture = ", ".join(f"{name} {share:.0%}" for name, share in league.mixture.items())
        print(f"{path.stem} {'leads' if accepted else 'does not lead'}. The mixture is {mixture}.", flush=True)
    print(league.table.round(2).to_string())
    return league.leader


def _is_accepted(stage: SelfPlay, name: str, model: Model, league: League, rng: np.random.Generator) -> bool:
    if isinstance(stage, ValueFit):  # its policy is the leader's
        before, after = league.value_errors(model, rng).T
        margin = Z * sem(before - after)
        print(f"{name}: a squared error of {after.mean():.4f} for {before.mean():.4f}, to within {margin:.4f}")
        return bool(after.mean() + margin < before.mean())
    passed, games, rating = league.test(model, rng)
    print(f"{name}: {rating} against the league, in {games} games")
    return isinstance(stage, Widening) or (passed and not isinstance(stage, Exploiter | Imitation))


def _commit() -> str:
    """It ends in "-dirty" if the code has been edited since, and is "unknown" outside a git checkout."""
    try:
        words = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.check_output(words, cwd=Path(__file__).parent, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
