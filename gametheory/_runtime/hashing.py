"""These names are defined in `extensions`."""

from gametheory._runtime.extensions import fingerprint, scramble

__all__ = ["fingerprint", "scramble"]
