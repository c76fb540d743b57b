"""Notice a position that is changed in place, at any depth and by any of many moves."""

import contextlib
import random
from collections.abc import Iterator, Mapping
from types import ModuleType

import numpy as np

from gametheory._runtime.kernel import is_ours
from gametheory.core.checks import check_is_new

_MOST_ITEMS = 5_000
_PLAIN = int, float, str, bytes, np.generic, type(None)

Path = tuple[object, ...]


@contextlib.contextmanager
def left_unchanged(position: object) -> Iterator[None]:
    """All cells and playouts begin from one `position`, so a change to what it holds would spoil every later one.

    That is also the likeliest cause of any other error, so it is reported first.
    """
    before = {} if is_ours(type(position)) else _contents(position)
    try:
        yield
    finally:
        after = _contents(position) if before else {}
        if any(after.get(path, value) != value for path, value in before.items()):
            check_is_new(position, None)


def _contents(position: object) -> dict[Path, object]:
    """The data that can be reached, nearest first. Fields that are private or still None may be caches."""
    contents: dict[Path, object] = {}
    waiting: list[tuple[Path, object]] = [((), position)]
    for path, value in waiting:
        members: list[tuple[object, object]] = []
        if isinstance(value, _PLAIN):
            contents[path] = value if value == value else "NaN"
        elif isinstance(value, np.ndarray | bytearray):
            contents[path] = np.asarray(value).flat[: 100 * _MOST_ITEMS].tobytes()
        elif isinstance(value, set | frozenset):
            contents[path] = frozenset(value)
        elif isinstance(value, list | tuple | Mapping):
            contents[path] = len(value)
            members = list(value.items() if isinstance(value, Mapping) else enumerate(value))
        elif not (callable(value) or isinstance(value, random.Random | ModuleType)):
            names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
            fields = ((name, getattr(value, name, None)) for name in names if not name.startswith("_"))
            members = [(name, field) for name, field in fields if field is not None]
        waiting += [((*path, name), member) for name, member in members[: _MOST_ITEMS - len(waiting)]]
    return contents
