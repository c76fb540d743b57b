"""These names are defined in `best_move`."""

from gametheory.planetwars.playouts.best_move import PlayoutSettings

__all__ = ["PlayoutSettings"]
