"""`best` with any model and settings, as a bot."""

import random
from dataclasses import dataclass

from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.best_move import OwnParts, PlayoutSettings, choose
from gametheory.planetwars.playouts.proposals import SortedOrders


@dataclass(frozen=True)
class Version:
    settings: PlayoutSettings
    parts: OwnParts

    def __call__(self, state: pw.State) -> SortedOrders:
        """A game seeds the module `random` for each of its bots."""
        return choose(state, self.settings, random.Random(random.getrandbits(64)), self.parts).orders
