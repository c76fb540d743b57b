"""The package's own source files, as they were when it was imported.

Compiled code is kept on disk under a digest of its sources. A file that has been edited since the import may
no longer be the code that is running, so it gives no digest.
"""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name

_PACKAGE = os.path.dirname(os.path.dirname(__file__))

# Parsing the files would take longer than loading their machine code.
_COMMENT = re.compile(r"#.*")
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*|.*)")
_NAME = re.compile(r"[\w.]+")


class EditedError(Exception):
    """A source file is not as it was when the package was imported."""


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def _stamps(folder: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """It keeps to `os`, and out of the caches, since every import of the package waits for it."""
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.path, _stamp(entry.path)
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _stamps(entry.path)


_AT_IMPORT = dict(_stamps(_PACKAGE))


def reachable_sources(modules: Iterable[str]) -> list[bytes]:
    """The text of `modules` and of every module of ours that they import, directly or not, in a fixed order."""
    waiting, texts = list(modules), dict[str, bytes]()
    while waiting:
        module = waiting.pop()
        if module not in texts:
            texts[module], imported = _read(module)
            waiting += imported
    return [texts[module] for module in sorted(texts)]


def imported_names(text: str, package: str) -> Iterator[str]:
    """Each dotted name that `text` may import, whether it is a module or a member of one."""
    for source, listed in _IMPORT.findall("\n" + _COMMENT.sub("", text)):
        names = _NAME.findall(listed)
        if source:
            source = resolve_name(source, package)
            names = [source, *(f"{source}.{name}" for name in names)]
        yield from names


@functools.cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A module's text, and the modules of ours that it imports."""
    path = _file_of(module)
    if path is None or not os.path.exists(path):
        raise EditedError(module)
    with open(path, "rb") as file:
        text = file.read()
    if _stamp(path) != _AT_IMPORT[path]:
        raise EditedError(module)
    package = module if os.path.basename(path) == "__init__.py" else module.rpartition(".")[0]
    names = imported_names(text.decode(), package)
    return text, [name for name in names if name.partition(".")[0] == "gametheory" and _file_of(name)]


@functools.cache
def _file_of(name: str) -> str | None:
    """None if `name` is not a module."""
    stem = os.path.join(os.path.dirname(_PACKAGE), *name.split("."))
    for path in os.path.join(stem, "__init__.py"), f"{stem}.py":
        if path in _AT_IMPORT:
            return path
    if os.path.exists(f"{stem}.py"):
        raise EditedError(name)  # the file is new
    return None
