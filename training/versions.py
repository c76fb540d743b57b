"""`best` with any model and settings, as a bot."""

import random
from dataclasses import dataclass

from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import OwnParts, PlayoutSettings, choose
from gametheory.planetwars.playouts.proposals import SortedOrders

# The settings that tuning starts from. Training and the trials search by these, so that they repeat.
UNTUNED = PlayoutSettings(
    candidates=22, generated=10, turns=16, rounds=((3, 8), (6, 5), (12, 5)), variety=0.7, static=0.1, prior=0
)


@dataclass(frozen=True)
class Version:
    settings: PlayoutSettings
    parts: OwnParts

    def __call__(self, state: pw.State) -> SortedOrders:
        """A game seeds the module `random` for each of its bots."""
        return choose(state, self.settings, random.Random(random.getrandbits(64)), self.parts).orders
