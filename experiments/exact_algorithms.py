"""The exact algorithms of Bošanský, Lisý, Lanctot, Čermák and Winands (2016), on two of their games. As in the paper,
no position is remembered, and the count is of the matrix games solved. The control for our bounds, which also skip
dominated rows and columns, is to count what the paper's own rule would solve. A further run looks for the first
game of Oshi-Zumo that needs mixing, which the paper puts at 15 coins.
"""

import functools
import itertools
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

import gametheory as gt
from experiments.lab import Column

QUESTION = "Do bounds and double oracle save what Bošanský and others found?"
SIZES = {"cards": (5, 3, 2), "coins": (13, 10, 4), "most_coins": (18, 16, 5)}
COLUMNS = {
    "game": Column("Game"),
    "algorithm": Column("Algorithm"),
    "matrices": Column("Matrices solved", "{:,}"),
    "paper": Column("In the paper", "{:,.0f}"),
    "seconds": Column("CPU seconds", "{:.3g}", timed=True),
    "value": Column("V", "{:z.6f}"),
    "coins": Column("Coins"),
    "maximin": Column("Alpha-beta moving first", "{:z.0f}"),
    "minimax": Column("Moving second", "{:z.0f}"),
}
PANELS, INCHES = (1, 3), (10, 3.8)

ALGORITHMS = {
    "backward induction": {"bounds": False, "double_oracle": False, "table": False},
    "double oracle": {"bounds": False, "double_oracle": True, "table": False},
    "bounds": {"bounds": True, "double_oracle": False, "table": False},
    "both": {"bounds": True, "double_oracle": True, "table": False},
    "our default, with a table": {},
}
PAPERS_RULE = "bounds, by the paper's rule"
# The counts in the paper's text. It gives those in millions only roughly.
PAPER = {
    "Goofspiel, 5 cards, for the win": {"backward induction": 2e6, PAPERS_RULE: 17_315, "both": 6_980},
    "Goofspiel, 5 cards, for points": {PAPERS_RULE: 91_419, "both": 14_536},
    "Oshi-Zumo, 13 coins": {"backward induction": 1.5e7, "double oracle": 2.8e6, PAPERS_RULE: 1, "both": 1},
}
_FIELD = 4  # Oshi-Zumo's steps from the middle to an edge
_NO_PRIZE = -1


class Goofspiel(NamedTuple):
    """The paper's form, whose cards count from 0. The prizes are shuffled. Hands and the deck are sets of bits."""

    first: int
    second: int
    deck: int
    prize: int
    lead: int
    by_points: int

    def moves(self, player):
        return gt.bits(self.first if player == 1 else self.second)

    def step(self, one, two):
        lead = self.lead + self.prize * (int(one > two) - int(one < two))
        return Goofspiel(self.first ^ 1 << one, self.second ^ 1 << two, self.deck, _NO_PRIZE, lead, self.by_points)

    def chances(self):
        first, second, deck, prize, lead, by_points = self
        cards = [card for card in range(13 if prize == _NO_PRIZE else 0) if deck >> card & 1]
        return [(1 / len(cards), Goofspiel(first, second, deck ^ 1 << card, card, lead, by_points)) for card in cards]

    def score(self):
        return self.lead if self.by_points else max(-1, min(self.lead, 1))


def games(cards, coins):
    if cards > 3:  # a smaller game is solved sooner than it is compiled
        gt.compiled(Goofspiel)
    hand = 2**cards - 1
    return {
        f"Goofspiel, {cards} cards, for the win": Goofspiel(hand, hand, hand, _NO_PRIZE, 0, 0),
        f"Goofspiel, {cards} cards, for points": Goofspiel(hand, hand, hand, _NO_PRIZE, 0, 1),
        f"Oshi-Zumo, {coins} coins": gt.games.oshi_zumo(coins, _FIELD),
    }


def solve(game, options):
    gt.nash_search(game, 2, **(options | {"bounds": True}))  # so that compiling is not timed
    began = time.process_time()
    found = gt.nash_search(game, **options)
    return {"matrices": found.matrices, "seconds": time.process_time() - began, "value": found.value}


def bounds(position):
    """Alpha-beta's value with player 1 moving first, and second."""
    return [gt.alphabeta(gt.in_turns(position, leader)).first_players_value for leader in (1, 2)]


@functools.cache
def unsettled(position):
    """The paper's rule solves a position if its bounds differ, and so do those of every position on the way to it."""
    if outcomes := position.chances() if isinstance(position, Goofspiel) else []:
        return sum(unsettled(after) for _, after in outcomes)
    cells = list(itertools.product(position.moves(1), position.moves(2)))
    if len(cells) <= 1 or np.isclose(*bounds(position)):
        return 0
    return 1 + sum(unsettled(position.step(*cell)) for cell in cells)


def measure(lab):
    rows = []
    for name, game in games(lab.size["cards"], lab.size["coins"]).items():
        found = {algorithm: lab.once(solve, game, options) for algorithm, options in ALGORITHMS.items()}
        found[PAPERS_RULE] = {"matrices": max(1, lab.once(unsettled, game))}  # the start counts, even if settled
        paper = PAPER.get(name, {})
        rows += [{"game": name, "algorithm": each, "paper": paper.get(each, np.nan), **found[each]} for each in found]
    unsettled.cache_clear()
    sizes = range(lab.size["coins"], lab.size["most_coins"] + 1)
    mixing = [(coins, *bounds(gt.games.oshi_zumo(coins, _FIELD))) for coins in sizes]
    return {
        "work": pd.DataFrame(rows)[["game", "algorithm", "matrices", "paper", "seconds", "value"]],
        "mixing": pd.DataFrame(mixing, columns=["coins", "maximin", "minimax"]),
    }


def draw(tables, axes):
    for ax, (game, rows) in zip(axes, tables["work"].groupby("game", sort=False), strict=True):
        ax.semilogx(rows["matrices"].clip(lower=1), rows["algorithm"], "o", color="C0", label="ours")
        ax.semilogx(rows["paper"], rows["algorithm"], "x", color="C4", markersize=10, label="the paper")
        ax.set(xlabel="matrices solved", ylim=(len(rows) - 0.5, -0.5))
        ax.set_title(game, size=10)
        ax.tick_params(labelleft=ax is axes[0])
        ax.grid(axis="y", color="0.9")
    axes[0].legend(loc="upper left")
