"""A bot's large dicts of plain data, which are far quicker to copy than to unpickle."""

import collections
import itertools
from collections.abc import Callable, Collection, Hashable
from typing import TypeAlias, cast

import numpy as np

Row: TypeAlias = Collection[object]
Table: TypeAlias = dict[Hashable, object]
StandIn: TypeAlias = tuple[int, list[Callable[[], object] | None]]

_LARGE = 1000  # entries
_ATOMS = {type(None), bool, int, float, str, bytes, np.int64, np.float64}
_ROWS = {list, set, dict}


class LookupTables:
    """Keeps such dicts out of a pickle. Their keys are constants, and their values are constants or flat rows of them.

    Copies share the constants. A NamedTuple is one if its class `is_shared`.
    """

    def __init__(self, is_shared: Callable[[type], bool]) -> None:
        self._is_shared = is_shared
        self._originals: list[Table] = []  # so that no other object takes the id of one
        self._kept: dict[int, tuple[Table, type | None]] = {}
        self._rows: list[object] = []
        self._others: set[int] = set()

    def set_aside(self, thing: object) -> StandIn | None:
        """What stands for `thing` in the pickle, if it is such a dict: its id, and any factory that it has."""
        if type(thing) in _ROWS:
            self._others.add(id(thing))
        if not isinstance(thing, dict) or len(thing) < _LARGE or type(thing) not in (dict, collections.defaultdict):
            return None
        if id(thing) not in self._kept:
            kinds = set(map(type, thing.values()))
            row = kinds.pop() if len(kinds) == 1 and kinds <= _ROWS else None
            if not (self._are_constants(thing) and self._are_constants(_inside(thing.values(), row))):
                return None
            self._originals.append(thing)
            self._kept[id(thing)] = _copy_of(thing, row), row
            self._rows += thing.values() if row else ()
        return id(thing), [thing.default_factory] if isinstance(thing, collections.defaultdict) else []

    def has_shared_rows(self) -> bool:
        """Whether a row is held in two places, which only a pickle would keep as one."""
        rows = set(map(id, self._rows))
        return len(rows) < len(self._rows) or not rows.isdisjoint(self._others)

    def copy(self, stand_in: StandIn) -> Table:
        table, factory = _copy_of(*self._kept[stand_in[0]]), stand_in[1]
        return collections.defaultdict(factory[0], table) if factory else table

    def _are_constants(self, things: Collection[object]) -> bool:
        while kinds := set(map(type, things)) - _ATOMS:
            if not all(kind in (tuple, frozenset) or self._is_record(kind) for kind in kinds):
                return False
            things = [part for thing in things if type(thing) in kinds for part in cast(Row, thing)]
        return True

    def _is_record(self, kind: type) -> bool:
        return kind.__bases__ == (tuple,) and not kind.__dictoffset__ and self._is_shared(kind)


def _inside(rows: Collection[Row], kind: type | None) -> Collection[object]:
    if kind is dict:
        rows = [*rows, *(cast(Table, row).values() for row in rows)]
    return list(itertools.chain.from_iterable(rows)) if kind else rows


def _copy_of(table: Table, row: type | None) -> Table:
    return dict(zip(table, map(row, table.values()), strict=True)) if row else dict(table)
