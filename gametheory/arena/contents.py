"""Look through all that a user's bot or game holds: closures, globals, attributes, defaults and modules."""

import dis
import functools
import gc
import importlib.util
import inspect
import io
import logging
import random
import site
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType

import numpy as np
from numba.extending import is_jitted

from gametheory.core.rng import Generator, is_global

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_PLAIN = {int, float, complex, bool, str, bytes, type(None)}
_LEADS_EVERYWHERE = logging.Logger, io.IOBase, threading.Thread, FrameType, CodeType


class Contents:
    """What can be reached from `root`, without following the code of installed libraries.

    Attributes:
        generators: The random generators, apart from the global ones.
        code: The user's functions, as compiled.
        modules: The user's modules that those, or the user's classes, come from.
        packages: The packages, installed or not, whose functions and classes were met.
        obstacle: Why a copy in another process would not be whole, if that is so.
    """

    def __init__(self, root: object) -> None:
        self.generators: list[Generator] = []
        self.code: list[CodeType] = []
        self.modules: set[str] = set()
        self.obstacle = ""
        self.packages: set[str] = set()
        seen, waiting = {}, [root]
        while waiting:
            thing = waiting.pop()
            if type(thing) not in _PLAIN and id(thing) not in seen:
                seen[id(thing)] = thing  # held, so that no other object takes its id
                waiting += self._visit(thing)

    def _visit(self, thing: object) -> Iterable[object]:
        """Take note of `thing`, and give what it refers to."""
        if is_global(thing) or isinstance(thing, random.SystemRandom):
            return []  # the first are always seeded, and the last cannot be
        if isinstance(thing, Generator):
            self.generators.append(thing)
            return []
        if isinstance(thing, FunctionType):
            return self._visit_function(thing)
        if isinstance(thing, ModuleType):
            if self._note_module(thing.__name__):
                return [value for name, value in vars(thing).items() if not name.startswith("__")]
            return self._library_generators(thing.__name__, vars(thing).values())
        if isinstance(thing, type):
            return [*thing.__bases__, *vars(thing).values()] if self._note_module(str(thing.__module__)) else []
        if isinstance(thing, np.ndarray):
            return list(thing.flat) if thing.dtype == object else []
        if isinstance(thing, _LEADS_EVERYWHERE):
            return []
        if is_jitted(thing):
            return [inspect.unwrap(thing)]  # type: ignore[arg-type]  # and not the whole compiler
        return [type(thing), *gc.get_referents(thing)]

    def _visit_function(self, function: FunctionType) -> list[object]:
        held: list[object] = [function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function)]
        code = list(_with_inner_code(function.__code__))
        used = [function.__globals__.get(name) for part in code for name in part.co_names]
        module = function.__globals__.get("__name__") or ""
        if not self._note_module(module):
            return held + self._library_generators(module, used)
        self.code += code
        for name in _imported_by(code, function.__globals__.get("__package__")):
            if is_users_module(name):
                self.obstacle = f"{function.__name__} imports {name} as it runs"
            used.append(sys.modules.get(name))
        return held + used

    def _note_module(self, name: str) -> bool:
        self.packages.add(name.partition(".")[0])
        if is_users := is_users_module(name):
            self.modules.add(name)
        return is_users

    def _library_generators(self, module: str, values: Iterable[object]) -> list[object]:
        """The generators among an installed module's globals. Each worker would import its own."""
        generators: list[object] = [value for value in values if isinstance(value, Generator) and not is_global(value)]
        if generators and module.partition(".")[0] not in sys.stdlib_module_names:
            self.obstacle = f"the module {module} has a random generator of its own"
        return generators


def is_built_in(thing: object) -> bool:
    """Whether `thing` is made only of this package's code and of data."""
    contents = Contents(thing)
    return not contents.modules and contents.packages <= {"gametheory", "numpy", *sys.stdlib_module_names}


def is_users_module(name: str) -> bool:
    """Whether the module is a script, a notebook or source that is not installed, and so may change at any time."""
    package = name.partition(".")[0]
    if package in ("", "__main__"):
        return True
    if package == "gametheory":
        return False
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:  # a module that was made by hand
        return True
    if spec is None:
        return True
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or [])
    return not all(map(_is_installed, places))


@functools.cache
def _is_installed(place: str) -> bool:
    if place in ("built-in", "frozen") or Path(place).suffix in (".so", ".pyd"):
        return True
    return any(Path(place).is_relative_to(folder) for folder in _INSTALLED)


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)


def _imported_by(code: Iterable[CodeType], package: str | None) -> Iterator[str]:
    """The modules that import statements inside a function name. A relative one is given as its package."""
    for part in code:
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield (package or "") if level.argval else step.argval
        if {"import_module", "__import__"} & set(part.co_names):
            yield "a module by name"
