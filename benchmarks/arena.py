"""The referee, whole games, and matches on several cores."""

import os
import statistics
import subprocess
import sys
import time

import numpy as np

import gametheory as gt
from benchmarks.timing import heading, in_fresh_process, row, seconds, shown


def recorded(replay, side):
    return lambda state: replay.moves[state.turn][side]


def first_orders(name: str) -> float:
    """The time from starting a compiled contest bot to the end of its first answer."""
    start = gt.games.planetwars.random_map(0)
    command, times = [sys.executable, "-m", "gametheory", "bot", name], []
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    for _ in range(6):
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as bot:
            print(start.to_text() + "go", file=bot.stdin, flush=True)
            assert "go\n" in bot.stdout
            times.append(time.perf_counter() - began)
    return statistics.median(times[1:])  # the first may compile


class Heavy:
    """Holds `size` numbers, and on its first move does `work` to them."""

    def __init__(self, size: int, work) -> None:
        self.weights, self.work = np.ones(size), work

    def __call__(self, position, player):
        if len(cards := position.moves(player)) == 4:
            self.work(self.weights)
        return max(cards)


def game_of(bot: Heavy) -> float:
    """The time for each game of a match, with its share of setting up."""
    start, games = gt.games.goofspiel(4), 40
    gt.match(bot, "random", 2, starts=start, store=None, workers=1)
    return seconds(lambda: gt.match(bot, "random", games, starts=start, store=None, workers=1)) / games


def main() -> None:
    heading("job", "result")
    replays = [gt.play_game("greedy", "greedy", seed=seed) for seed in range(5)]
    duration = seconds(lambda: [gt.play_game(recorded(each, 0), recorded(each, 1), each.start) for each in replays])
    row("the referee, a turn of `greedy`'s games", shown(duration / sum(len(each.moves) for each in replays)))
    alone, together = (
        count
        / seconds(lambda count=count, workers=workers: gt.match("greedy", "greedy", count, store=None, workers=workers))
        for count, workers in ((100, 1), (200, None))
    )
    row("`greedy` against itself, one core", f"{alone:.1f} games a second")
    row("on all cores, starting the workers included", f"{together:.1f} games a second: {together / alone:.2f}x")
    for name, size, work in (
        ("with no arrays", 1, len),
        ("that holds 100 MB", 12_500_000, len),
        ("that reads all its 100 MB", 12_500_000, np.sum),
        ("that writes to all its 100 MB", 12_500_000, lambda weights: weights.fill(0)),
    ):
        row(f"a game of four-card Goofspiel by a fresh copy of a bot {name}", shown(game_of(Heavy(size, work))))
    for name in "nash", "best":
        row(f"`gametheory bot {name}`, from its start to its first orders", shown(first_orders(name)))
    play = "import gametheory as gt; gt.match('random', 'random', {}, starts=gt.games.connect_four(), store=None)"
    few, many = (in_fresh_process(play.format(count))[1] for count in (100, 10_000))
    row("peak memory for 100 and for 10,000 games of Connect Four", f"{few:.0f} MB, {many:.0f} MB")
