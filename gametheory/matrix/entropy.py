"""`max_entropy` is in `matrix.optimal`."""

from gametheory.matrix.optimal import max_entropy as max_entropy
