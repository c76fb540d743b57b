"""Pickle a user's code as it is now, with all that it holds."""

import contextlib
import functools
import hashlib
import io
import pickle
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import TypeVar

import cloudpickle
from numba.extending import is_jitted

from gametheory.arena.contents import Contents, is_users_module
from gametheory.core import rng as dice
from gametheory.core.compiled import is_compiled_class

Thing = TypeVar("Thing")

_CACHED_FUNCTION = type(functools.cache(abs))


def pickled(thing: object, modules: Iterable[str] = (), stand_in: Callable[[object], object] | None = None) -> bytes:
    """The user's `modules` go by value. Where `stand_in` returns anything, that is written in an object's place."""
    stream, registered = io.BytesIO(), {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    pickler = _Pickler(stream) if stand_in is None else _Replacer(stream, stand_in)
    with contextlib.ExitStack() as stack:
        for name in set(modules) - registered:
            if module := sys.modules.get(name):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        pickler.dump(thing)
    return stream.getvalue()


def double_of(thing: Thing) -> Thing:
    """A copy for this process, whose functions have their own globals and closures; or `thing` if none can be made."""
    shared: list[object] = []

    def share(part: object) -> int | None:
        if isinstance(part, ModuleType) and is_users_module(part.__name__):
            return None
        if not (isinstance(part, type | ModuleType | io.IOBase) or type(part) is object or is_jitted(part)):
            return None
        shared.append(part)
        return len(shared) - 1

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> object:
            return shared[number]

    try:
        double: Thing = Unpickler(io.BytesIO(pickled(thing, Contents(thing).modules, share))).load()
    except Exception:  # a user's object may raise anything here
        return thing
    return double


def fingerprint(thing: object) -> str | None:
    """A hash of all the code and data that `thing` holds, but for its generators' states; or None if there is none."""
    try:
        data = pickled(thing, Contents(thing).modules, lambda part: isinstance(part, dice.Generator) or None)
    except Exception:  # a user's object may raise anything here
        return None
    return hashlib.sha256(data).hexdigest()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: object) -> object:
        if dice.is_global(thing):  # which would be copied, and then never seeded
            return dice.global_generator, (type(thing).__module__,)
        if isinstance(thing, _CACHED_FUNCTION) and is_users_module(thing.__module__):  # which would go by name
            parameters = thing.cache_parameters()
            return _cached, (thing.__wrapped__, parameters["maxsize"], parameters["typed"])
        if isinstance(thing, functools.cached_property):  # which holds a lock in Python 3.11
            return functools.cached_property, (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, type) and is_compiled_class(thing) and is_users_module(thing.__module__):
            return _unpickled_once, (cloudpickle.dumps(thing),)
        return super().reducer_override(thing)


class _Replacer(_Pickler):
    def __init__(self, stream: io.BytesIO, stand_in: Callable[[object], object]) -> None:
        self._stand_in = stand_in
        super().__init__(stream)

    def persistent_id(self, thing: object) -> object:
        return self._stand_in(thing)


@functools.cache
def _unpickled_once(pickled: bytes) -> object:
    """Unpickling a game's class gives it new methods, which would have to be compiled again for every game."""
    return pickle.loads(pickled)


def _cached(function: Callable[..., object], size: int | None, typed: bool) -> Callable[..., object]:
    return functools.lru_cache(size, typed)(function)
