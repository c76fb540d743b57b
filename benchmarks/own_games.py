"""Games as a user would write them: searched, exploited, solved whole and compiled. All times are CPU times."""

import functools
import inspect
import itertools
import subprocess
import sys
from typing import NamedTuple

import gametheory as gt
from benchmarks.timing import cpu_seconds, heading, row, shown

RING, HEALTH = 12, 8
STEPS = {"strike": 0, "parry": 0, "left": -1, "right": 1}


class Cards(NamedTuple):
    """Both show a card, and the higher wins a point for each card that it had in hand."""

    first: tuple = (1, 2, 3, 4, 5)
    second: tuple = (1, 2, 3, 4, 5)
    lead: int = 0

    def moves(self, player):
        return self.first if player == 1 else self.second

    def step(self, one, two):
        first = tuple(card for card in self.first if card != one)
        second = tuple(card for card in self.second if card != two)
        return Cards(first, second, self.lead + len(self.first) * ((one > two) - (one < two)))

    def score(self):
        return self.lead


def odds_of(own, other, place):
    """A strike is surer from the high ground, at 0. A parry blunts it, and may hit back."""
    if own == "strike":
        return (0.9 - 0.1 * min(place, RING - place)) / (3 if other == "parry" else 1)
    return 0.4 * (own == "parry")


class Skirmish(NamedTuple):
    """Two fighters on a ring. Positions recur, and play need not end. `odds` are their chances of landing a blow."""

    places: tuple = (0, RING // 2)
    health: tuple = (HEALTH, HEALTH)
    odds: tuple = ()

    def moves(self, player):
        return list(STEPS) if all(self.health) else []

    def step(self, one, two):
        first, second = (self.places[0] + STEPS[one]) % RING, (self.places[1] + STEPS[two]) % RING
        odds = (odds_of(one, two, first), odds_of(two, one, second)) if "strike" in (one, two) else ()
        return Skirmish((first, second), self.health, odds)

    def chances(self):
        if not self.odds:
            return []
        first, second = self.health
        blows = ([(chance, 1), (1 - chance, 0)] if chance else [(1.0, 0)] for chance in self.odds)
        return [
            (p * q, Skirmish(self.places, (first - taken, second - dealt)))
            for (p, dealt), (q, taken) in itertools.product(*blows)
        ]

    def score(self):
        first, second = self.health
        return (first - second) / HEALTH if first and second else (first > second) - (first < second)


class Nim(NamedTuple):
    left: int = 12
    right: int = 14
    mover: int = 1

    def player(self):
        return self.mover

    def moves(self):
        return range(self.left + self.right)

    def play(self, move):
        if move < self.left:
            return Nim(move, self.right, 3 - self.mover)
        return Nim(self.left, move - self.left, 3 - self.mover)

    def score(self):
        return 0 if self.left + self.right else 2 * self.mover - 3


def evenly(position, player):
    moves = position.moves(player)
    return dict.fromkeys(moves, 1 / len(moves))


class Tabular:
    def __init__(self, size, row=list):
        self.table = {(k, k + 1): row([0.0, 1.0]) for k in range(size)}

    def __call__(self, position, player):
        return max(position.moves(player))


def extra_game(bot):
    """What one more game adds to a match between `bot` and its challenger."""
    play = functools.partial(gt.match, gt.challenger(bot), bot, starts=gt.games.goofspiel(4), workers=1, store=None)
    few, many = (cpu_seconds(functools.partial(play, games=games), 2) for games in (2, 22))
    return (many - few) / 20


def compiling():
    """The first `alphabeta` and then the first `mcts`, in a new process."""
    code = f"""import time, gametheory as gt
from typing import NamedTuple
@gt.compiled
{inspect.getsource(Nim)}
for search in lambda: gt.alphabeta(Nim()).move, lambda: gt.mcts(Nim(), 1000):
    began = time.process_time()
    search()
    print(time.process_time() - began)"""
    return map(float, subprocess.check_output([sys.executable, "-c", code], text=True).split())


def main():
    heading("a card game of five turns", "time")
    jobs = {
        "`compare`": lambda: gt.compare(Cards()),
        "`compare`, four turns deep": lambda: gt.compare(Cards(), depth=4),
        "`best_response` to a policy function": lambda: gt.best_response(Cards(), evenly, 1),
        "`exploitability` of a policy function": lambda: gt.exploitability(Cards(), evenly),
        "`exploitability` of `nash`": lambda: gt.exploitability(Cards(), "nash"),
        "`exploitability` of `nash:rationality=5`": lambda: gt.exploitability(Cards(), "nash:rationality=5"),
    }
    for job, work in jobs.items():
        row(job, shown(cpu_seconds(work)))

    arrays = gt.solve_markov(Skirmish(), 0.97).game
    heading(f"a fight with chance and loops, {len(arrays):,} states", "time")
    jobs = {
        "`solve_markov`, discount 0.97": lambda: gt.solve_markov(Skirmish(), 0.97),
        "the same from its arrays": lambda: gt.solve_markov(arrays, 0.97),
        "`exploitability` of `nash`, discount 0.97": lambda: gt.exploitability(Skirmish(), "nash", discount=0.97),
    }
    for job, work in jobs.items():
        row(job, shown(cpu_seconds(work, 2)))
    small = Skirmish(health=(2, 2))
    row("`solve_markov` with no discount, on a smaller fight", shown(cpu_seconds(lambda: gt.solve_markov(small), 1)))
    replays = []
    duration = cpu_seconds(lambda: replays.append(gt.play_game("nash", gt.challenger("nash", depth=1), Skirmish())))
    row(f"a new one-turn challenger's game against `nash`, {len(replays[0].moves)} turns", shown(duration))

    heading("job", "time")
    large = Tabular(100_000)
    bots = {
        "a challenger's game against a bot with no table": Tabular(0),
        "the same with a dict of 100,000 lists": large,
        "the same with a dict of 100,000 tuples": Tabular(100_000, tuple),
        "the same with the lists shared, by `make=`": gt.bot(make=lambda: large),
    }
    for job, bot in bots.items():
        row(job, shown(extra_game(bot)))
    for search, duration in zip(("alphabeta", "mcts"), compiling(), strict=True):
        row(f"compiling Nim for `{search}`, in each new process", shown(duration))
