"""Fresh copies of a user's bot.

A copy is made by pickling, and takes in the user's own functions, classes and modules, with their globals. Installed
libraries are never copied. Nor is what belongs to the game, so that a copy's moves are still the game's moves.
"""

import contextlib
import functools
import gc
import io
import mmap
import pickle
import random
import site
import sys
import sysconfig
import tempfile
import weakref
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Generic, NamedTuple, TypeVar

import cloudpickle
import numpy as np

from gametheory.arena.lookup_tables import LookupTables, StandIn, Table
from gametheory.core.rng import Generator, can_be_seeded, global_generator, is_global

Thing = TypeVar("Thing")
InBand = Callable[[pickle.PickleBuffer], bool]

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_BUILT_IN = {"gametheory", "numpy", "cloudpickle", *sys.stdlib_module_names}
_CACHED_FUNCTION = type(functools.cache(abs))
_LARGE_ARRAY = 2**16  # bytes
_MOST_MAPS, _MOST_MAPPED_BYTES = 100, 10**9


class CopyError(Exception):
    """Something cannot be pickled, or unpickled again. The message says what."""


class Copy(NamedTuple, Generic[Thing]):
    """A thing, and the random generators that it holds."""

    thing: Thing
    generators: Sequence[Generator] = ()


class Copier(Generic[Thing]):
    """Makes copies of `thing` as it is now. They all refer to the objects in `shared`, which are not copied.

    Large arrays lie in a file that each copy maps for itself, so a page is copied only when it is written to.
    """

    def __init__(self, thing: Thing, shared: Sequence[object] = ()) -> None:
        self._shared, self._spans = shared, list[slice]()
        self._maps = weakref.WeakSet[mmap.mmap]()
        self._tables = LookupTables(lambda kind: not _is_users(kind.__module__) or any(kind is each for each in shared))
        self._pickled = _dumped(thing, _CopiersPickler(shared, self._set_aside, self._tables))
        if self._tables.has_shared_rows():
            self._spans.clear()
            self._pickled = _dumped(thing, _Pickler(shared, self._set_aside))

    def copy(self) -> Copy[Thing]:
        return loads(self._pickled, self._shared, self._arrays(), self._tables)

    @functools.cached_property
    def _file(self) -> io.BufferedRandom:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _set_aside(self, array: pickle.PickleBuffer) -> bool:
        """Whether `array` stays in the pickle."""
        if array.raw().nbytes < _LARGE_ARRAY:
            return True
        start = self._file.seek(-self._file.tell() % mmap.PAGESIZE, io.SEEK_CUR)
        self._spans.append(slice(start, start + self._file.write(array.raw())))
        self._file.flush()
        return False

    def _arrays(self) -> list[memoryview]:
        if not self._spans:
            return []
        # Used copies wait for the garbage collector, which cannot see how much they hold.
        if len(self._maps) > min(_MOST_MAPS, _MOST_MAPPED_BYTES / self._spans[-1].stop):
            gc.collect()
        self._maps.add(mapped := mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_COPY))
        return [memoryview(mapped)[span] for span in self._spans]


def dumps(thing: object, shared: Sequence[object] = ()) -> bytes:
    return _dumped(thing, _Pickler(shared))


def _dumped(thing: object, pickler: "_Pickler") -> bytes:
    try:
        pickler.dump((thing, pickler.generators, pickler.libraries))  # those are full by the time they are written
    except Exception as error:  # a user's object may raise anything here
        raise CopyError(str(error)) from error
    return pickler.stream.getvalue()


def loads(
    pickled: bytes, shared: Sequence[object] = (), arrays: Sequence[memoryview] = (), tables: LookupTables | None = None
) -> Copy:
    try:
        with _no_collection():
            thing, generators, libraries = _Unpickler(pickled, shared, arrays, tables).load()
    except Exception as error:
        raise CopyError(repr(error)) from error
    return Copy(thing, generators + _generators_in(libraries))


def _generators_in(libraries: set[str]) -> list[Generator]:
    """A library is not copied, but a generator among its globals can still be seeded."""
    values = (value for name in libraries if name in sys.modules for value in vars(sys.modules[name]).values())
    found = (value.bit_generator if type(value) is np.random.Generator else value for value in values)
    return [value for value in found if issubclass(type(value), Generator) and can_be_seeded(value)]


class Holdings:
    """What pickling meets in `thing`, passing over whatever cannot be pickled or is among the holdings `besides`.

    Attributes:
        objects: Those that are equal only to themselves, such as classes, so that no copy can stand in for one.
        generators: The random generators, apart from the global ones.
        is_built_in: Whether it is made only of this package's code and of data.
    """

    def __init__(self, thing: object, besides: "Holdings | None" = None) -> None:
        self._lister: _Lister = _ListerBesides(besides._met) if besides else _Lister()
        try:
            self._lister.dump(thing)
        except (pickle.PicklingError, RecursionError):
            self._lister.is_built_in = False
        self.objects, self.is_built_in = self._lister.objects, self._lister.is_built_in
        self.generators = self._lister.generators + _generators_in(self._lister.libraries)

    @functools.cached_property
    def _met(self) -> Container[int]:
        """The ids of all that it holds."""
        with _no_collection():
            return set(self._lister.memo.copy())


class _Module:
    """A copy of a user's module. Unlike a real one, it can be given the dict that its functions have as globals."""

    def __init__(self, namespace: dict[str, object]) -> None:
        self.__dict__ = namespace


class _Pickler(cloudpickle.Pickler):
    def __init__(
        self, shared: Sequence[object], in_band: InBand | None = None, stream: io.BytesIO | None = None
    ) -> None:
        self.stream = stream or io.BytesIO()
        super().__init__(self.stream, 5, in_band)
        self.generators: list[Generator] = []
        self._numbers = {id(thing): number for number, thing in enumerate(shared)}
        self.libraries: set[str] = set()

    def reducer_override(self, thing: object) -> object:
        if id(thing) in self._numbers:
            return _shared_object, (self._numbers[id(thing)],)
        if is_global(thing):
            return global_generator, (type(thing).__module__,)
        if isinstance(thing, random.SystemRandom):  # which has no state
            return type(thing), ()
        if isinstance(thing, Generator):
            self.generators.append(thing)
        if isinstance(thing, functools.cached_property):  # which holds a lock in Python 3.11
            return functools.cached_property, (thing.func,), {"attrname": thing.attrname}
        if (module := _module_of(thing)) is not None and _is_users(module):
            return self._by_value(thing, module)
        if module and module.partition(".")[0] not in _BUILT_IN:
            self.libraries.add(module)
        return super().reducer_override(thing)

    def _by_value(self, thing: object, module: str) -> object:
        if isinstance(thing, ModuleType | _Module):
            return _Module, (self.globals_ref.setdefault(id(vars(thing)), {}),), self._members(thing)
        if isinstance(thing, _CACHED_FUNCTION):
            return _cached, (thing.__wrapped__, *thing.cache_parameters().values())
        with _registered(module):
            reduced = super().reducer_override(thing)
        if not isinstance(thing, type) or reduced is NotImplemented:
            return reduced
        # With its tracking id, cloudpickle would overwrite the original class in place of making another.
        make, (*arguments, _tracking_id, extra), *rest = reduced
        return make, (*arguments, None, extra), *rest

    def _members(self, module: object) -> dict[str, object]:
        return {
            name: value
            for name, value in vars(module).items()
            if name not in ("__builtins__", "__loader__", "__spec__")
        }


class _CopiersPickler(_Pickler):
    def __init__(self, shared: Sequence[object], in_band: InBand, tables: LookupTables) -> None:
        self._tables = tables
        super().__init__(shared, in_band)

    def persistent_id(self, thing: object) -> object:
        return self._tables.set_aside(thing)


class _Lister(_Pickler):
    """Writes nothing, and only takes note of what it is given."""

    def __init__(self) -> None:
        super().__init__((), lambda array: False, _Nowhere())
        self.objects: list[object] = []
        self.is_built_in = True

    def reducer_override(self, thing: object) -> object:
        if (module := _module_of(thing)) is not None and module.partition(".")[0] not in _BUILT_IN:
            self.is_built_in = False
        if type(thing).__eq__ is object.__eq__ and not isinstance(thing, ModuleType | _Module):
            self.objects.append(thing)
        try:
            reduced = super().reducer_override(thing)
            if reduced is not NotImplemented or isinstance(thing, type | FunctionType):
                return reduced
            reduce = self.dispatch_table.get(type(thing))
            return reduce(thing) if reduce else thing.__reduce_ex__(5)
        except Exception:  # a user's object may raise anything here
            self.is_built_in = False
            return tuple, ([type(thing), getattr(thing, "__dict__", None)],)

    def _members(self, module: object) -> dict[str, object]:
        """A game does not come to own a bot by naming a module that has both."""
        members = super()._members(module).items()
        return {name: value for name, value in members if not _may_be_a_bot(value)}


class _ListerBesides(_Lister):
    def __init__(self, met: Container[int]) -> None:
        self._met = met
        super().__init__()

    def persistent_id(self, thing: object) -> bool | None:
        return id(thing) in self._met or None


def _may_be_a_bot(thing: object) -> bool:
    return "__call__" in dir(thing) if isinstance(thing, type) else callable(thing)


class _Nowhere(io.BytesIO):
    def write(self, data: object) -> int:
        return 0


class _Unpickler(pickle.Unpickler):
    def __init__(
        self, pickled: bytes, shared: Sequence[object], arrays: Sequence[memoryview], tables: LookupTables | None
    ) -> None:
        super().__init__(io.BytesIO(pickled), buffers=arrays)
        self._shared, self._tables, self._made = shared, tables, dict[int, Table]()

    def persistent_load(self, stand_in: StandIn) -> Table:
        assert self._tables
        if stand_in[0] not in self._made:
            self._made[stand_in[0]] = self._tables.copy(stand_in)
        return self._made[stand_in[0]]

    def find_class(self, module: str, name: str) -> object:
        if (module, name) == (__name__, _shared_object.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)


def _shared_object(number: int) -> object:
    """Only a name in a pickle, to which `_Unpickler` gives its meaning."""


def _cached(function: Callable[..., object], size: int | None, typed: bool) -> Callable[..., object]:
    return functools.lru_cache(size, typed)(function)


def _module_of(thing: object) -> str | None:
    """The name of the module that `thing` comes from, if it is code."""
    if isinstance(thing, ModuleType | _Module):
        return str(vars(thing)["__name__"])
    if isinstance(thing, FunctionType | _CACHED_FUNCTION):
        return "__main__" if thing.__module__ in (None, "builtins") else thing.__module__  # as after exec()
    return str(thing.__module__) if isinstance(thing, type) else None


def _is_users(module: str) -> bool:
    """Whether the module is a script, a notebook, or Python source that is not installed."""
    package = module.partition(".")[0]
    if package == "gametheory":
        return False
    if module == "__main__" or package not in sys.modules:
        return package not in sys.stdlib_module_names
    loaded = vars(sys.modules.get(module) or sys.modules[package])
    place = loaded.get("__file__") or next(iter(loaded.get("__path__", ())), None)
    return _is_source(place) if place else package not in sys.stdlib_module_names and not loaded.get("__spec__")


@functools.cache
def _is_source(place: str) -> bool:
    return Path(place).suffix not in (".so", ".pyd") and not any(map(Path(place).is_relative_to, _INSTALLED))


@contextlib.contextmanager
def _registered(name: str) -> Iterator[None]:
    """Inside, cloudpickle takes the module's code by value."""
    with contextlib.ExitStack() as stack:
        if name in sys.modules and name not in {"__main__", *cloudpickle.list_registry_pickle_by_value()}:
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        yield


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """The garbage collector would take most of the time that a large table needs to load."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
