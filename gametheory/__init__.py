"""Two-player zero-sum games: payoff matrices, mixed strategies, and V beside alpha-beta."""

import lazy_loader

# Imported first, because it notes the state of every source file before any of them is loaded.
from gametheory._runtime import sources  # noqa: F401  # isort: skip

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
