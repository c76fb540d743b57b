"""Transposition tables, one for compiled games and one for plain Python, with the same two methods.

An entry says that a position's value, searched to exactly `depth`, lies from `low` to `high`, and that
`move` was the best found. A negative depth says that the search, to -depth, met only finished games,
so the bounds hold at any greater depth too. No other entry may stand in for another depth: a search
to a fixed depth must equal plain minimax.

A key has one entry, the latest, until a position turns up nearer to the depth limit than it was before. That shows that
the game has loops, or paths of unequal length. From then on each depth has an entry of its own as well.
"""

import gc
import math
import sys
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gametheory._runtime.extensions import compile_methods, fingerprint, scramble
from gametheory._runtime.kernel import helper, kept_helper
from gametheory.core.protocols import Move

Entry = tuple[float, float, int, Move]
MISSING: Entry = (-math.inf, math.inf, 0, 0)

_SLOT = np.dtype([("key", "i8"), ("low", "f8"), ("high", "f8"), ("move", "i4"), ("depth", "i4")])
_WAYS = 8
_FIRST_BUCKETS = 64
_MOST_BUCKETS_WIPED = 1024
_MOST_OBJECTS = 100_000  # that are measured of one entry
_DICT_SLOT_BYTES = 120  # at the worst moment, while the dict is being copied into a larger one
_BUCKETS, _MASK, _ENTRIES, _BY_DEPTH = range(4)
_AT_DEPTH = object()  # keeps the keys of single depths apart from any game's


@helper
def holds_at(entry_depth: int, depth: int) -> bool:
    return entry_depth == depth or 0 < -entry_depth <= depth


@compile_methods
class HashTable(NamedTuple):
    """Linear hashing: it grows a bucket at a time, so it never pauses, and touches only what it uses."""

    slots: NDArray[np.void]
    counts: NDArray[np.int64]

    def recall(self, key: Hashable, depth: int) -> Entry:
        return _recall_at(self, fingerprint(key), depth)

    def remember(self, key: Hashable, low: float, high: float, depth: int, move: Move) -> None:
        _remember_at(self, fingerprint(key), low, high, depth, move)


_SPARE: dict[int, NDArray[np.void]] = {}  # empty slots, by their number of buckets


def hash_table(megabytes: float) -> HashTable:
    buckets = max(_FIRST_BUCKETS, int(megabytes * 2**20) // (_WAYS * _SLOT.itemsize))
    if (slots := _SPARE.pop(buckets, None)) is None:
        slots = np.zeros((buckets, _WAYS), _SLOT)
    return HashTable(slots, np.array([_FIRST_BUCKETS, 2 * _FIRST_BUCKETS - 1, 0, 0]))


def recycle(table: "Table") -> None:
    """Keep a barely used table for the next search, since asking the system for one can take longer than searching."""
    if isinstance(table, HashTable) and (used := table.counts[_BUCKETS]) <= _MOST_BUCKETS_WIPED:
        table.slots["depth"][:used] = 0
        _SPARE.clear()
        _SPARE[len(table.slots)] = table.slots


@helper
def _bucket_of(table: HashTable, code: int) -> int:
    bucket = code & table.counts[_MASK]
    return bucket if bucket < table.counts[_BUCKETS] else bucket & (table.counts[_MASK] >> 1)


@kept_helper(allocates=False)
def _recall_at(table: HashTable, code: int, depth: int) -> Entry:
    latest = _recall(table, code)
    if abs(latest[2]) > depth:
        table.counts[_BY_DEPTH] = True
    if table.counts[_BY_DEPTH] and not holds_at(latest[2], depth):
        entry = _recall(table, scramble(code + depth))
        if entry[2]:
            return entry
    return latest


@kept_helper(allocates=False)
def _remember_at(table: HashTable, code: int, low: float, high: float, depth: int, move: int) -> None:
    for _ in range(1 + table.counts[_BY_DEPTH]):
        _remember(table, code, low, high, depth, move)
        code = scramble(code + abs(depth))


@helper
def _recall(table: HashTable, code: int) -> Entry:
    bucket = _bucket_of(table, code)
    for way in range(_WAYS):
        slot = table.slots[bucket, way]
        if slot.depth == 0:
            break
        if slot.key == code:
            return slot.low, slot.high, int(slot.depth), int(slot.move)
    return MISSING


@helper
def _remember(table: HashTable, code: int, low: float, high: float, depth: int, move: int) -> None:
    bucket, chosen = _bucket_of(table, code), _WAYS - 1
    for way in range(_WAYS):
        slot = table.slots[bucket, way]
        if slot.depth == 0 or slot.key == code:
            chosen = way
            table.counts[_ENTRIES] += slot.depth == 0
            break
        if abs(slot.depth) < abs(table.slots[bucket, chosen].depth):
            chosen = way
    slot = table.slots[bucket, chosen]
    slot.key, slot.low, slot.high, slot.depth, slot.move = code, low, high, depth, move
    if table.counts[_ENTRIES] > 2 * table.counts[_BUCKETS] and table.counts[_BUCKETS] < len(table.slots):
        _split(table)


@helper
def _split(table: HashTable) -> None:
    """Add one bucket, and move into it the entries that now belong there."""
    new, mask = table.counts[_BUCKETS], table.counts[_MASK]
    old, kept, moved = new & (mask >> 1), 0, 0
    for way in range(_WAYS):
        if table.slots[old, way].depth != 0:
            if table.slots[old, way].key & mask == new:
                table.slots[new, moved] = table.slots[old, way]
                moved += 1
            else:
                table.slots[old, kept] = table.slots[old, way]
                kept += 1
    for way in range(kept, _WAYS):
        table.slots[old, way].depth = 0
    table.counts[_BUCKETS] += 1
    if new == mask:
        table.counts[_MASK] = 2 * mask + 1


class SizeMeter:
    """Measures samples. What they share with earlier samples, such as a table of rules, does not count."""

    def __init__(self) -> None:
        self._seen: dict[int, object] = {}
        self._has_first = False
        self.largest = 0

    def measure(self, sample: object) -> None:
        size, waiting = 0, [sample]
        for _ in range(_MOST_OBJECTS):
            if not waiting:
                break
            thing = waiting.pop()
            if id(thing) not in self._seen and not isinstance(thing, type | ModuleType | FunctionType):
                self._seen[id(thing)] = thing
                size += sys.getsizeof(thing) + 16  # the allocator rounds up
                waiting += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
        # The first sample is charged for all that is shared, so it says little about the next.
        self.largest, self._has_first = max(self.largest, size) if self._has_first else 0, True


class DictTable:
    """Starts again when it is full. It measures an entry now and then, since a key may hold a whole position.

    Nothing is kept under the key None.
    """

    def __init__(self, megabytes: float) -> None:
        self.entries: dict[Hashable, Entry] = {}
        self._bytes, self._meter, self._next_measure = megabytes * 2**20, SizeMeter(), 4
        self._by_depth = False

    def recall(self, key: Hashable, depth: int) -> Entry:
        try:
            latest = self.entries.get(key, MISSING)
        except TypeError:  # it holds an array or a list, so it cannot be remembered
            return MISSING
        if latest is MISSING or holds_at(latest[2], depth):
            return latest
        self._by_depth |= abs(latest[2]) > depth
        return self.entries.get((_AT_DEPTH, key, depth), latest) if self._by_depth else latest

    def remember(self, key: Hashable, low: float, high: float, depth: int, move: Move) -> None:
        if key is None:
            return
        entry = low, high, depth, move
        if len(self.entries) >= self._next_measure:
            self._make_room((key, entry))
        try:
            self.entries[key] = entry
        except TypeError:
            return
        if self._by_depth:
            self.entries[_AT_DEPTH, key, abs(depth)] = entry

    def _make_room(self, sample: object) -> None:
        self._meter.measure(sample)
        capacity = int(self._bytes / (self._meter.largest + _DICT_SLOT_BYTES))
        if len(self.entries) >= capacity:
            self.entries.clear()
            self._meter = SizeMeter()
        self._next_measure = max(4, min(capacity, 2 * len(self.entries)))


Table: TypeAlias = HashTable | DictTable
