"""A fight between four planets, solved exactly by `gt.study`. Each player starts with two, each with 1 to 30 ships and
a growth of 1 to 5. A move waits, or sends all of one planet's ships to another. Attacks leave on the first turn, and
until they land the players may only reinforce. The payoff is the lead in ships on turn 30. The versions differ in how
long an attack and a reinforcement take. Cells are exact, or static: they score the future in which nobody moves again.
Each kind is also tried with normal noise. Every figure is a mean over both seats, and intervals are over sets of maps.
"""

import random
from typing import NamedTuple

import numpy as np
import pandas as pd

import gametheory as gt
from experiments.lab import Column
from experiments.lab.claims import estimate
from gametheory.games import planetwars as pw

QUESTION = "Does mixing still pay when an attack can be answered?"
SIZES = {"sets": (10, 3, 1), "maps_a_set": (20, 4, 1)}
SETTINGS = {"trips": ((1, 1), (2, 2), (2, 1)), "noise": 10}  # an attack's turns and a reinforcement's; and in ships
COLUMNS = {
    "attack": Column("Turns to attack"),
    "reinforcement": Column("Turns to reinforce"),
    "evaluator": Column("Cells"),
    "noise": Column("Noise in ships", "{:g}"),
    "head_to_head": Column("Nash's lead against maximin", "{:+z.1f}"),
    "nash": Column("Nash's lead against its best response", "{:+z.1f}"),
    "maximin": Column("Maximin's lead against its best response", "{:+z.1f}"),
    "gain": Column("Nash's gain against best responses", "{:+z.1f}"),
}
PANELS, INCHES = (1, 2), (9.5, 4.2)

_LAST_TURN, _MOST_SHIPS = 30, 30
_SHORT_OF = 0.95  # a distance is this far below its trip, so that the diagonals take no longer than the sides


class Fight(NamedTuple):
    """Planets 0 and 1 start as player 1's."""

    state: pw.State

    def moves(self, player):
        state = self.state
        if state.turn >= state.layout.distance[0, 2]:
            return []
        owners, ships = state.owner.tolist(), state.ships.tolist()
        own = [planet for planet, owner in enumerate(owners) if owner == player]
        routes = [(source, target) for source in own for target in (own if state.turn else range(len(owners)))]
        return [(), *(((one, other, ships[one]),) for one, other in routes if one != other and ships[one])]

    def step(self, first, second):
        return Fight(self.state.step(first, second))

    def score(self):
        """Player 1's lead on the last turn, if nobody moves again."""
        state = self.state
        while len(state.flights):
            state = state.step([], [])
        ships = state.ships + state.layout.growth * (_LAST_TURN - state.turn)
        return int(ships[state.owner == 1].sum() - ships[state.owner == 2].sum())

    def key(self):
        return self.state.turn, self.state.to_text()


def start(attack, reinforcement, seed):
    dice, sides = random.Random(seed), {1: 0, 2: attack - _SHORT_OF}
    lines = (
        f"P {x} {y} {owner} {dice.randint(1, _MOST_SHIPS)} {dice.randint(1, 5)}"
        for owner, x in sides.items()
        for y in (0, reinforcement - _SHORT_OF)
    )
    return Fight(pw.parse("\n".join(lines)))


def leads(trips, noise, seeds):
    """In ships, by the kind of cells."""
    found = gt.study([start(*trips, seed) for seed in seeds], bots=[], population=[], noise=[0, noise], seed=seeds[0])
    scores = found.table.pivot_table("score", ["evaluator", "noise"], ["bot", "opponent"], sort=False)
    ships = (2 * scores - 1) * found.stake
    nash, maximin = ships["nash", "best response"], ships["maximin", "best response"]
    return pd.DataFrame({"head_to_head": ships["nash", "maximin"], "nash": nash, "maximin": maximin}).assign(
        gain=nash - maximin
    )


def measure(lab):
    sets, rows = [lab.seeds(lab.size["maps_a_set"], stream) for stream in range(lab.size["sets"])], []
    for attack, reinforcement in lab.size["trips"]:
        table = pd.concat(lab.each(leads, [((attack, reinforcement), lab.size["noise"], seeds) for seeds in sets]))
        for (evaluator, noise), means in table.groupby(level=["evaluator", "noise"]):
            rows.append({"attack": attack, "reinforcement": reinforcement, "evaluator": evaluator, "noise": noise})
            for name in means:
                rows[-1] |= estimate(name, means[name].round(4), -np.inf, np.inf)
    return pd.DataFrame(rows)


def draw(table, axes):
    titles = {"gain": "against an opponent who knows the strategy", "head_to_head": "head to head"}
    trips = table[["attack", "reinforcement"]].drop_duplicates().to_numpy()
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        for number, ((evaluator, noise), rows) in enumerate(table.groupby(["evaluator", "noise"])):
            places, colour = np.arange(len(trips)) + (number - 1.5) / 7, f"C{number}"
            ax.vlines(places, rows[f"{name}_low"], rows[f"{name}_high"], colour)
            label = f"{evaluator} cells" + f", noise of {noise:g} ships" * bool(noise)
            ax.plot(places, rows[name], "osD^"[number], color=colour, label=label)
        ax.axhline(0, color="black", linewidth=0.8, linestyle=":")
        ax.set_xticks(range(len(trips)), [f"{attack} to attack,\n{help_} to reinforce" for attack, help_ in trips])
        ax.set(
            title=title, xlabel="turns that a fleet takes", ylabel="ships that Nash gains on maximin (95% intervals)"
        )
    axes[1].sharey(axes[0])
    axes[1].legend(frameon=False)
