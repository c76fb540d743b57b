"""`Integers` is in `matrix.types`."""

from gametheory.matrix.types import Integers as Integers
