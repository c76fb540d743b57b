"""These names are defined in `forecast`."""

from gametheory.planetwars.evaluation.forecast import forecast

__all__ = ["forecast"]
