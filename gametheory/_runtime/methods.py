"""These names are defined in `extensions`."""

from gametheory._runtime.extensions import Class, add_method, can_call, compile_methods, methods_of

__all__ = ["Class", "add_method", "can_call", "compile_methods", "methods_of"]
