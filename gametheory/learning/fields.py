"""A position's own numbers, for a game that has no `features()`.

A sample of positions fixes the layout. Many positions are then read at once, a field at a time, into one row of
numbers for each feature.
"""

import enum
import functools
import itertools
import numbers
import operator
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gametheory.core.protocols import UsersPosition

Part: TypeAlias = UsersPosition  # anything that a user's position holds
Rows: TypeAlias = list[ArrayLike]

_DEEPEST = 6  # so that a link to the position before is not followed all the way back
_MOST_WORDS = 256
_MOST_LABELS = 32  # text with more values than this is a picture, such as a board, and is read by its characters
_SLOTS = 0, 1, -1  # the items of a growing or shrinking sequence whose order is read
_EXACT_BITS, _WORD_BITS = 24, 16  # a 32-bit float holds 24 bits exactly


class Reader(Protocol):
    """Reads one kind of value."""

    @property
    def width(self) -> int: ...
    def read(self, values: Sequence[Part]) -> Rows: ...


@dataclass(frozen=True)
class Field:
    """One place in a position. It has a reader for each kind of value that was seen there, such as None or a pair."""

    readers: dict[str, Reader]

    @classmethod
    def fit(cls, values: Sequence[Part], depth: int = 0) -> Self:
        readers = {}
        for kind, places in sorted(_places_by_kind(values).items()):
            if depth <= _DEEPEST and (reader := _fit(kind, [values[place] for place in places], depth + 1)):
                readers[kind] = reader
        return cls(readers)

    @functools.cached_property
    def width(self) -> int:
        return sum(reader.width + self._is_mixed for reader in self.readers.values())

    @property
    def _is_mixed(self) -> bool:
        return len(self.readers) > 1

    def read(self, values: Sequence[Part]) -> Rows:
        if not self.readers:
            return []
        kinds = set(map(_kind_of, set(map(type, values))))
        if kinds == self.readers.keys() and not self._is_mixed:
            return self.readers[kinds.pop()].read(values)
        places_by_kind, rows = _places_by_kind(values), list[ArrayLike]()
        for kind, reader in self.readers.items():
            block = np.zeros((reader.width + self._is_mixed, len(values)), np.float32)
            if places := places_by_kind.get(kind):
                flag = [np.ones(len(places))] * self._is_mixed
                if found := reader.read([values[place] for place in places]) + flag:
                    block[:, places] = np.vstack(found)
            rows.append(block)
        return rows


@dataclass(frozen=True)
class Number:
    """A number. One too long for a float, such as a bitboard, is cut into `words`."""

    words: int

    @property
    def width(self) -> int:
        return self.words or 1

    def read(self, values: Sequence[Part]) -> Rows:
        if not self.words:
            return [np.fromiter(values, np.float32, len(values))]
        mask, size = (1 << _WORD_BITS * self.words) - 1, self.words * _WORD_BITS // 8
        packed = b"".join([(int(value) & mask).to_bytes(size, "little") for value in values])
        return [np.frombuffer(packed, "<u2").reshape(len(values), self.words).T]


@dataclass(frozen=True)
class Array:
    """A NumPy array of numbers, whose size is always the same."""

    width: int

    def read(self, values: Sequence[Part]) -> Rows:
        return [np.array(values, np.float32).reshape(len(values), self.width).T]


@dataclass(frozen=True)
class Words:
    """Which of the `known` words a value is or, for a collection, how many of each it holds."""

    known: list[str]
    of_collections: bool

    @classmethod
    def fit(cls, values: Sequence[Part], of_collections: bool) -> Self:
        counts = Counter(map(_word, itertools.chain.from_iterable(values) if of_collections else values))
        commonest = sorted(counts, key=lambda word: (-counts[word], word))[:_MOST_WORDS]
        return cls(sorted(commonest), of_collections)

    @property
    def width(self) -> int:
        return len(self.known) + 1  # the last is for all other words

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.known)}

    def read(self, values: Sequence[Part]) -> Rows:
        items, owners = values, np.arange(len(values))
        if self.of_collections:
            items, owners = list(itertools.chain.from_iterable(values)), owners.repeat(list(map(len, values)))
        try:
            words = list(map(_remembered_word, items))
        except TypeError:  # lists cannot be remembered
            words = list(map(_word, items))
        places = np.fromiter(map(self._places.get, words, itertools.repeat(len(self.known))), np.int64, len(words))
        counts = np.bincount(places * len(values) + owners, minlength=self.width * len(values))
        return [counts.reshape(self.width, len(values))]


@dataclass(frozen=True)
class Items:
    """A sequence whose length is always the same, item by item."""

    fields: list[Field]

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields)

    def read(self, values: Sequence[Part]) -> Rows:
        columns = list(itertools.zip_longest(*values))[: len(self.fields)] if self.fields else []
        columns += [(None,) * len(values)] * (len(self.fields) - len(columns))
        return _read_each(self.fields, columns)


@dataclass(frozen=True)
class Pile:
    """A sequence whose length changes, such as a hand or a deck: what it holds, and the items at its ends."""

    contents: Words
    fields: list[Field]

    @property
    def width(self) -> int:
        return self.contents.width + sum(field.width for field in self.fields)

    def read(self, values: Sequence[Part]) -> Rows:
        return self.contents.read(values) + _read_each(self.fields, _ends(values))


@dataclass(frozen=True)
class Members:
    """An object's attributes, or a dict's entries, by name."""

    fields: dict[str, Field]
    of_mappings: bool

    @property
    def width(self) -> int:
        return sum(field.width for field in self.fields.values())

    def read(self, values: Sequence[Part]) -> Rows:
        return _read_each(list(self.fields.values()), _members(values, list(self.fields), self.of_mappings))


READERS = Field, Number, Array, Words, Items, Pile, Members


def _fit(kind: str, values: Sequence[Part], depth: int) -> Reader | None:
    """None if there is nothing to read."""
    if kind == "number":
        is_whole = all(isinstance(value, numbers.Integral) and int(value) >= 0 for value in values)
        bits = int(max(values)).bit_length() if is_whole else 0
        return Number(-(-bits // _WORD_BITS) if bits > _EXACT_BITS else 0)
    if kind == "nothing":
        return Items([])
    if kind == "word" and not _is_picture(values):
        return Words.fit(values, of_collections=False)
    if all(value is values[0] for value in values):
        return None  # a map or rules, which all positions share
    if kind == "set":
        return Words.fit(values, of_collections=True)
    if kind in ("mapping", "object"):
        is_mapping = kind == "mapping"
        names = _common_names(values) if not is_mapping else Words.fit(values, of_collections=True).known
        columns = _members(values, names, is_mapping)
        return Members({name: Field.fit(each, depth) for name, each in zip(names, columns, strict=True)}, is_mapping)
    if all(isinstance(value, np.ndarray) and value.dtype.kind in "biuf" for value in values):
        if len({value.shape for value in values}) == 1:
            return Array(values[0].size)
        values = [np.atleast_1d(value) for value in values]
    if len(set(map(len, values))) == 1:
        return Items([Field.fit(column, depth) for column in zip(*values, strict=True)])
    if all(map(_is_sorted, values)):
        return Words.fit(values, of_collections=True)
    return Pile(Words.fit(values, of_collections=True), [Field.fit(column, depth) for column in _ends(values)])


def _is_picture(values: Sequence[Part]) -> bool:
    return all(isinstance(value, str) and len(value) > 1 for value in values) and len(set(values)) > _MOST_LABELS


def _is_sorted(items: Sequence[Part]) -> bool:
    """As a hand of cards may be, whose order says nothing."""
    return all(type(item) is int for item in items) and list(items) == sorted(items)


def _read_each(fields: Sequence[Field], columns: Sequence[Sequence[Part]]) -> Rows:
    return [rows for field, column in zip(fields, columns, strict=True) for rows in field.read(column)]


def _ends(values: Sequence[Part]) -> list[list[Part]]:
    return [[value[slot] if len(value) > max(slot, 0) else None for value in values] for slot in _SLOTS]


def _members(values: Sequence[Part], names: Sequence[str], of_mappings: bool) -> list[list[Part]]:
    if not of_mappings:
        return [list(map(operator.attrgetter(name), values)) for name in names]
    by_word = [dict(zip(map(_remembered_word, value), value.values(), strict=True)) for value in values]
    return [[entries.get(name) for entries in by_word] for name in names]


def _common_names(values: Sequence[Part]) -> list[str]:
    """An attribute that only some objects have is a cache."""
    return sorted(set.intersection(*(set(field_names(value)) for value in values)))


def field_names(value: Part) -> list[str]:
    slots = (name for cls in type(value).__mro__ for name in np.atleast_1d(getattr(cls, "__slots__", ())).tolist())
    names = *getattr(value, "_fields", ()), *getattr(value, "__dict__", ()), *slots
    return [name for name in names if not name.startswith("__") and hasattr(value, name)]


def _places_by_kind(values: Sequence[Part]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, kind in enumerate(map(_kind_of, map(type, values))):
        places.setdefault(kind, []).append(place)
    return places


@functools.lru_cache(1024)
def _kind_of(cls: type) -> str:
    kinds = {
        "nothing": type(None),
        "word": (str, enum.Enum),
        "number": (numbers.Real, np.bool_),
        "set": Set,
        "mapping": Mapping,
        "sequence": (Sequence, np.ndarray),
    }
    return next((kind for kind, classes in kinds.items() if issubclass(cls, classes)), "object")  # type: ignore[arg-type]


def _word(value: Part) -> str:
    """A name that equal values share, in every process."""
    cls: type = type(value)
    kind = _kind_of(cls)
    if kind == "number":
        return str(int(value)) if value % 1 == 0 else repr(float(value))
    if kind in ("nothing", "word"):
        return str(value)
    if kind == "object":
        parts: Collection[Part] = [getattr(value, name) for name in field_names(value)]
    else:
        parts = value.items() if kind == "mapping" else value
    words = map(_word, parts)
    return f"({', '.join(sorted(words) if kind in ('set', 'mapping') else words)})"


@functools.lru_cache(100_000)
def _remembered_word(value: Hashable) -> str:
    return _word(value)
