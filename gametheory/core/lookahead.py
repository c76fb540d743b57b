"""The former home of these names."""

from gametheory.core.candidates import Lookahead as Lookahead
from gametheory.core.candidates import Recipe as Recipe
