"""These names are defined in `best_move`."""

from gametheory.planetwars.playouts.best_move import Decision

__all__ = ["Decision"]
