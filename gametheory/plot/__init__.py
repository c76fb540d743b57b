"""Figures and notebook views. Every plot takes Matplotlib axes as `ax`, or makes some, and returns them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
