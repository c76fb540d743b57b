"""These names are defined in `playout`."""

from gametheory.planetwars.playouts.playout import Cells, play_cells

__all__ = ["Cells", "play_cells"]
