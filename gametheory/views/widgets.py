"""The former name of `gametheory.widgets`, which tests/test_notebooks.py patches."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("gametheory.widgets")
