"""The former home of `left_unchanged`."""

from gametheory.core.guard import left_unchanged as left_unchanged
