"""Short names for data and for this package's code, from which the keys of stored games are made."""

import functools
import hashlib
import io
import pickle
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType

_PACKAGE = Path(__file__).parents[1]
_PARTS_THAT_PLAY = "_runtime", "arena", "core", "games", "matrix", "planetwars", "search"


@functools.cache
def our_code() -> str:
    paths = (path for part in _PARTS_THAT_PLAY for path in sorted((_PACKAGE / part).rglob("*")))
    return digest([path.read_bytes() for path in paths if path.suffix in (".py", ".json")])


def digest(data: object) -> str:
    """A hash of `data`, in which functions and classes count only by name. What pickle refuses counts as it prints."""
    stream = io.BytesIO()
    try:
        _ByValue(stream).dump(data)
    except Exception:  # a user's object may raise anything here
        stream = io.BytesIO(ascii(data).encode())
    return hashlib.sha256(stream.getvalue()).hexdigest()[:20]


def code_digest(code: Iterable[CodeType], files: Iterable[Path]) -> str:
    """A change in this shows that a bot was edited. No change shows nothing, since it may read other files."""
    functions = {digest((part.co_code, part.co_consts, part.co_names)) for part in code}
    return digest([functions, *(path.read_bytes() for path in files)])


class _ByValue(pickle.Pickler):
    """Pickles equal data alike. Nothing reads the result back."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.fast = True  # leaves out which objects happen to be shared

    def persistent_id(self, thing: object) -> str | None:
        if isinstance(thing, set | frozenset):
            return " ".join(sorted(map(digest, thing)))
        if isinstance(thing, CodeType):
            return thing.co_name
        return f"{thing.__module__}.{thing.__qualname__}" if isinstance(thing, type | FunctionType) else None
