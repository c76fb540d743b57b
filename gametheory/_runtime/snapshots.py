"""A user's NamedTuple, with all the code and globals that it uses, copied as they are now for the compiler.

Numba takes a global's value once, and knows a NamedTuple by its name. So kernels never see the user's class,
only a copy with a name of its own, and a new copy is made whenever something that it refers to has changed.
"""

import collections
import contextlib
import dis
import functools
import hashlib
import itertools
import random
import sys
from collections.abc import Hashable, Iterator
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import TypeGuard, TypeVar, cast

import numba
import numpy as np

from gametheory._runtime.extensions import add_method, methods_of
from gametheory._runtime.internals import Dispatcher
from gametheory._runtime.kernel import checked_helper

Value = TypeVar("Value")

# Code that is run by exec() claims to be from builtins.
_LIBRARIES = frozenset(["gametheory", "numba", "numpy", *sys.stdlib_module_names]) - {"builtins"}
_serial_numbers = itertools.count(1)


class Snapshot:
    """Copies of a user's classes and functions. `files` names the files that their code is in.

    `uses_global_dice` says whether that code refers to `random` or `numpy.random`, or to any of their functions.
    """

    def __init__(self) -> None:
        self._copies: dict[object, object] = {}
        self.files: set[str] = set()
        self.uses_global_dice = False

    def copy_of(self, value: Value) -> Value:
        """`value` as kernels should see it."""
        return cast(Value, self._copy(value, ()))

    def _copy(self, value: object, names: tuple[str, ...]) -> object:
        self.uses_global_dice |= _is_global_dice(value, names)
        if isinstance(value, np.ndarray):
            return value.copy()
        if isinstance(value, tuple):
            members = [self._copy(member, names) for member in value]
            return tuple.__new__(self.copy_of(type(value)), members)
        if isinstance(value, ModuleType) and _is_users(value):
            module = ModuleType(value.__name__)
            vars(module).update({name: self._copy(member, names) for name, member in _members(value, names).items()})
            return module
        original = value.py_func if isinstance(value, Dispatcher) else value
        if isinstance(original, FunctionType) and _is_users(original):
            if value not in self._copies:
                # A helper cannot call itself, so runaway recursion is left to those who compiled it themselves.
                function = _blank_copy(original)
                is_plain = original is value
                self._copies[value] = checked_helper(function) if is_plain else numba.njit(function, boundscheck=True)
                self._fill(function, original)
            return self._copies[value]
        if _is_users_tuple_class(value):
            return self._copies.get(value) or self._copy_class(value)
        return value

    def _copy_class(self, cls: type) -> type:
        name, defaults = f"{cls.__name__}_{next(_serial_numbers)}", getattr(cls, "_field_defaults", {}).values()
        copy = collections.namedtuple(name, cls._fields, defaults=defaults, module=cls.__module__)  # type: ignore[attr-defined,misc]
        self._copies[cls] = self._copies[copy] = copy
        for method_name, method in methods_of(cls).items():
            function = _blank_copy(cast(FunctionType, method))
            add_method(copy, method_name, checked_helper(function))
            setattr(copy, method_name, function)
            self._fill(function, cast(FunctionType, method))
        return copy

    def _fill(self, copy: FunctionType, original: FunctionType) -> None:
        """Give `copy` its own globals and closure. This is a second step, because they may refer back to it."""
        self.files.add(original.__code__.co_filename)
        names, cells = _attributes_in(original), _cells(copy)
        for name, value in _references(original).items():
            value = self._copy(value, names)
            if name in cells:
                cells[name].cell_contents = value
            else:
                copy.__globals__[name] = value


_SNAPSHOTS: dict[Hashable, Snapshot] = collections.defaultdict(Snapshot)


def snapshot_for(position: object, functions: tuple[object, ...] = ()) -> Snapshot:
    """The snapshot of `functions` and the code behind `position`. It is the same one as long as nothing has changed."""
    seen: set[object] = set()
    return _SNAPSHOTS[tuple(_state(code, (), seen) for code in dict.fromkeys([*_classes_in(position), *functions]))]


def _classes_in(value: object) -> Iterator[type]:
    if isinstance(value, tuple):
        yield type(value)
        for member in value:
            yield from _classes_in(member)


def _state(value: object, names: tuple[str, ...], seen: set[object]) -> Hashable:
    """All that the compiler would take from `value`, of which the code in hand uses the attributes `names`."""
    if isinstance(value, tuple):
        return _state(type(value), names, seen), *(_state(member, names, seen) for member in value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, ModuleType) and _is_users(value):
        return tuple((name, _state(member, names, seen)) for name, member in _members(value, names).items())
    if isinstance(value, Dispatcher):
        value = value.py_func
    if isinstance(value, FunctionType) and _is_users(value) and value not in seen:
        seen.add(value)
        names = _attributes_in(value)
        references = ((name, _state(member, names, seen)) for name, member in _references(value).items())
        return value, value.__code__, repr(value.__defaults__), *references
    if _is_users_tuple_class(value) and value not in seen:
        seen.add(value)
        return value, *((name, _state(method, (), seen)) for name, method in methods_of(value).items())
    if isinstance(value, int | float | np.generic):
        return f"{type(value).__name__} {value!r}"
    return value if isinstance(value, Hashable) else type(value)


def _is_global_dice(value: object, names: tuple[str, ...]) -> bool:
    if value is np:
        return "random" in names
    owner = getattr(value, "__self__", None) if isinstance(value, MethodType | BuiltinMethodType) else None
    return value is random or value is np.random or isinstance(owner, random.Random | np.random.RandomState)


def _is_users(thing: ModuleType | FunctionType | type) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return (module or "").partition(".")[0] not in _LIBRARIES


def _is_users_tuple_class(value: object) -> TypeGuard[type]:
    return isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields") and _is_users(value)


def _members(module: ModuleType, names: tuple[str, ...]) -> dict[str, object]:
    """The members that go by one of `names`, leaving out other modules unless they lie inside this one."""
    return {
        name: member
        for name in names
        if (member := vars(module).get(name)) is not None
        and (not isinstance(member, ModuleType) or member.__name__.startswith(f"{module.__name__}."))
    }


def _blank_copy(function: FunctionType) -> FunctionType:
    closure = tuple(CellType() for _ in function.__code__.co_freevars)
    space = {"__name__": function.__module__, "__builtins__": __builtins__}
    return FunctionType(function.__code__, space, function.__name__, function.__defaults__, closure)


def _cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def _references(function: FunctionType) -> dict[str, object]:
    """The globals and closure variables that `function` uses."""
    space = function.__globals__
    found = {name: space[name] for name in _names_in(function.__code__, "LOAD_GLOBAL") if name in space}
    for name, cell in _cells(function).items():
        with contextlib.suppress(ValueError):  # the variable has no value yet
            found[name] = cell.cell_contents
    return found


@functools.cache
def _names_in(code: CodeType, *operations: str) -> tuple[str, ...]:
    """The names that `code`, or code inside it, loads by one of these operations."""
    own = (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return tuple(dict.fromkeys([*own, *(name for nested in inner for name in _names_in(nested, *operations))]))


def _attributes_in(function: FunctionType) -> tuple[str, ...]:
    return _names_in(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
