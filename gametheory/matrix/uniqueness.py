"""Now part of `optimal`."""

from gametheory.matrix.optimal import other_optima as other_optima
