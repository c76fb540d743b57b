"""These names are defined in `kernel`."""

from gametheory._runtime.kernel import uninterrupted

__all__ = ["uninterrupted"]
