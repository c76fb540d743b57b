"""Fit `pw.playouts`'s TRUST to our own bots' games, and test its V on other games.

Run `python -m training.calibration fit`, put the number in `playouts/evaluator.py`, and then run the same with `test`.
`strong` tests V in the games of `best` against one opponent, which may be a program's command.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from tqdm import tqdm

import gametheory as gt
from gametheory.arena.replays import Replay
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.evaluator import Playouts
from gametheory.planetwars.rules.arrays import Floats

# Each game has a map of its own, far from those of any match and of the model's training.
FITTING_SEEDS = range(2 * 10**9, 2 * 10**9 + 112)
TEST_SEEDS = range(3 * 10**9, 3 * 10**9 + 140)
TURNS = 10, 20, 40, 80, 140

# Most games are between the fast bots, since the number of games limits what can be shown.
_FAST = list(itertools.permutations(("greedy", "postmortem", "reflex"), 2))
_PAIRINGS = [*_FAST, ("best", "best"), *_FAST, ("nash", "greedy")]
_RESULTS = {1: 1, 0: 0, 2: -1}  # by the winner
_FITTING_PLAYOUTS = 3  # for each cell
_RESAMPLES = 2000
_BANDS = 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1

Game = Replay[pw.State]


def play(seed: int) -> Game:
    return gt.play_game(*_PAIRINGS[seed % len(_PAIRINGS)], seed=seed)


def cases(game: Game, turns: tuple[int, ...] = TURNS) -> Iterator[tuple[pw.State, int]]:
    """The positions to predict from, each with player 1's result."""
    return ((game[turn], _RESULTS[game.winner]) for turn in turns if turn < len(game) - 1)


def sampled_odds(state: pw.State, seed: int) -> Floats:
    """By [playout, row, column], for the usual candidates."""
    rows, cols = pw.candidates(state, 1), pw.candidates(state, 2)
    _, i, j = np.indices((_FITTING_PLAYOUTS, len(rows), len(cols)))
    simulator = Playouts().simulator(state, rows, cols)
    seeds = simulator.seeds(i.ravel(), j.ravel(), np.random.default_rng(seed))
    return simulator.play(i.ravel(), j.ravel(), seeds).odds.reshape(i.shape)


def fit_trust(odds: list[Floats], results: list[int]) -> float:
    """The scale on the odds that gives V the least squared error."""

    def error(trust: float) -> float:
        values = [gt.solve(np.tanh(trust * each).mean(axis=0)).value for each in odds]
        return float(np.mean(np.subtract(values, results) ** 2))

    return minimize_scalar(error, bounds=(0.05, 3), options={"xatol": 0.005}).x


def predictions(game: Game, seed: int, turns: tuple[int, ...] = TURNS) -> pd.DataFrame:
    """A row for each case. The static V is a change in the lead, so it is also tried with the lead added."""
    rows = []
    for state, result in cases(game, turns):
        value, static = gt.compare(state, evaluate=pw.playouts(seed=seed)).value, gt.compare(state).value
        with_lead = static + state.total_ships(1) - state.total_ships(2)
        rows.append((seed, state.turn, result, value, static, with_lead))
    return pd.DataFrame(rows, columns=["game", "turn", "result", "playouts", "static", "static_with_lead"])


def ratio(table: pd.DataFrame, above: pd.Series, below: pd.Series | float, shown: Callable[[float], str]) -> str:
    """One sum over another, with a 95% interval from resampling whole games, whose positions are not independent."""
    sums = table.assign(above=above, below=below).groupby("game")[["above", "below"]].sum().to_numpy()
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))].sum(axis=1)
    low, high = np.quantile(resampled[:, 0] / resampled[:, 1], [0.025, 0.975])
    return f"{shown(sums[:, 0].sum() / sums[:, 1].sum())} ({shown(low)} to {shown(high)})"


def reliability(table: pd.DataFrame) -> pd.DataFrame:
    """For each band of predicted chances, how often player 1 did win. A draw is half a win."""
    table = table.assign(chance=(1 + table.playouts) / 2, won=(1 + table.result) / 2)
    rows = {
        f"{max(band.left, 0):.0%} to {band.right:.0%}": {
            "positions": len(part),
            "games": part.game.nunique(),
            "predicted": f"{part.chance.mean():.0%}",
            "won": ratio(part, part.won, 1, "{:.0%}".format),
        }
        for band, part in table.groupby(pd.cut(table.chance, _BANDS, include_lowest=True), observed=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def errors(table: pd.DataFrame) -> pd.DataFrame:
    """Squared errors. A static V predicts tanh(V / scale), at the scale that suits these very games best."""
    ours = (table.playouts - table.result) ** 2
    rows = {"playouts": {"squared error": ratio(table, ours, 1, "{:.3f}".format), "playouts have less by": ""}}
    for name in "static", "static_with_lead":
        by_scale = ((np.tanh(table[name] / scale) - table.result) ** 2 for scale in np.geomspace(1, 10_000, 200))
        theirs = min(by_scale, key=pd.Series.mean)
        rows[name] = {
            "squared error": ratio(table, theirs, 1, "{:.3f}".format),
            "playouts have less by": ratio(table, theirs - ours, theirs, "{:.0%}".format),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def report(table: pd.DataFrame) -> str:
    later = table[table.turn >= 20]
    slope = ratio(table, table.result * table.playouts, table.playouts**2, "{:.2f}".format)
    return (
        f"{len(table)} positions of {table.game.nunique()} games\n{reliability(table).to_string()}\n"
        f"The slope of the result on V, which should be 1: {slope}\n\n"
        f"{len(later)} positions from turn 20\n{errors(later).to_string()}"
    )


def strong_games(opponent: str, games: int, seed: int, store: Path) -> pd.DataFrame:
    """Predictions on turn 20 of games that are played to their end."""
    rival = gt.program(opponent, name=Path(opponent).name, seconds=60) if Path(opponent).exists() else opponent
    match = gt.match("best", rival, games, seed=seed, store=store, reuse=True)
    # The two games on a map are not independent, so they are resampled together.
    tables = (predictions(match.replay(row), row // 2, (20,)) for row in tqdm(range(games), disable=None))
    return pd.concat([table for table in tables if len(table)], ignore_index=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.calibration", description=__doc__)
    parser.add_argument("job", choices=["fit", "test", "strong"])
    parser.add_argument("--opponent", default="postmortem", help="for `strong`: a bot's name, or a program's file")
    parser.add_argument("--games", type=int, default=80, help="for `strong`")
    parser.add_argument("--seed", type=int, default=2028, help="for `strong`")
    parser.add_argument("--store", type=Path, default=Path(__file__).with_name("work") / "games.sqlite")
    arguments = parser.parse_args()
    if arguments.job == "strong":
        print(report(strong_games(arguments.opponent, arguments.games, arguments.seed, arguments.store)))
    elif arguments.job == "fit":
        odds, results = [], []
        for seed in tqdm(FITTING_SEEDS, disable=None):
            for state, result in cases(play(seed)):
                odds.append(sampled_odds(state, seed))
                results.append(result)
        print(f"TRUST = {fit_trust(odds, results):.2f}")
    else:
        games = (predictions(play(seed), seed) for seed in tqdm(TEST_SEEDS, disable=None))
        print(report(pd.concat(games, ignore_index=True)))


if __name__ == "__main__":
    main()
