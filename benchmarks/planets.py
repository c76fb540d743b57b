"""`compare` on Planet Wars, from Python and from the command line."""

import functools
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gametheory as gt
from benchmarks.timing import heading, in_fresh_process, row, seconds, shown, warm_seconds
from gametheory._runtime.deferring import stop_deferring
from gametheory._runtime.threads import one_thread
from gametheory.games import planetwars as pw

CONTEST = Path(__file__).parents[2] / "shared/planetwars"
EVERY = 10  # turns
LONG_HORIZON = 60


def contest_positions() -> list[pw.State]:
    games = [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(CONTEST.glob("games/*.json.gz"))]
    texts = [text for game in games for text in [game["start"], *(turn["after"] for turn in game["turns"])][::EVERY]]
    return [pw.parse(text) for text in texts]


def played_positions() -> list[pw.State]:
    replays = [gt.play_game("postmortem", "postmortem", seed=seed) for seed in range(6)]
    return [pw.parse(replay[turn].to_text()) for replay in replays for turn in range(0, len(replay), EVERY)]


def cells_a_cpu_second(states: list[pw.State]) -> str:
    states = [state for state in states if not state.is_over]
    gt.compare(states[0], candidates=64)
    began = time.process_time()
    cells = sum(gt.compare(state, candidates=64).matrix.payoffs.size for state in states)
    return f"{round(cells / (time.process_time() - began), -3):,.0f} cells a CPU second"


def large_maps() -> None:
    heading("`compare`, 12 candidates", "on turn 0", "after 60 turns of `expander`")
    for planets in 100, 300, 1000:
        start = pw.random_map(0, planets=planets)
        last = gt.play_game("expander", "expander", pw.parse(start.to_text(), last_turn=60))[-1]
        states = start, pw.parse(last.to_text())
        gt.compare(start, 2)
        row(f"{planets:,} planets", *(shown(seconds(functools.partial(gt.compare, state))) for state in states))


def main() -> None:
    stop_deferring()
    heading("job", "result")
    if CONTEST.exists():
        states = [pw.parse(text) for text in json.loads((CONTEST / "positions.json").read_text())]
        row("`compare`, 64 candidates, the champion's 42 positions", cells_a_cpu_second(states))
        row("the same over 17 whole games between contest bots", cells_a_cpu_second(contest_positions()))
    states = played_positions()
    row("`compare`, 64 candidates, over 6 whole games of `postmortem`", cells_a_cpu_second(states))
    far = [state for state in states if pw.horizon(state) >= LONG_HORIZON]
    row(f"the same where the horizon is {LONG_HORIZON} turns or more", cells_a_cpu_second(far))
    state = pw.example()
    row("`compare`, 12 candidates", shown(seconds(lambda: gt.compare(state))))
    row(
        "`compare`, 12 candidates, by `pw.playouts()`",
        shown(warm_seconds(lambda: gt.compare(state, evaluate=pw.playouts()))),
    )
    with one_thread():
        alone = warm_seconds(lambda: gt.compare(state, 512), 2)
    together = seconds(lambda: gt.compare(state, 512), 2)
    row("`compare`, 512 candidates", f"{shown(alone)} on one core, {shown(together)} on all: {alone / together:.2f}x")
    small, large = (
        in_fresh_process(f"import gametheory as gt; gt.compare(gt.games.planetwars.example(), {n})")[1]
        for n in (8, 512)
    )
    row("memory for 512 candidates over 8", f"{large - small:.0f} MB")
    with tempfile.TemporaryDirectory() as cache:

        def command(*words: str) -> str:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = [sys.executable, "-m", "gametheory", *words]
            return shown(seconds(lambda: subprocess.run(run, env=environment, capture_output=True, check=True), 3))

        row("`gametheory compare`, first run", command("compare"))
        row("`gametheory compare`, later runs", command("compare"))
        row("`gametheory --help`", command("--help"))
    large_maps()
