"""From positions to a network's inputs: first to their features, and then to a form that is easy to fit."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gametheory.core.protocols import UsersPosition, has_method
from gametheory.errors import GameError, LimitError
from gametheory.learning.fields import Field, field_names

Singles: TypeAlias = NDArray[np.float32]

MAX_FEATURES = 10_000
_MOST_STEPS, _STEPS_IN_ALL = 32, 128
_FURTHEST = 10  # in standard deviations: the network has seen nothing further out


@dataclass(frozen=True)
class Features:
    """Reads `count` numbers from each position of one `game`: by its `features()`, or else from its `own` fields.

    `names` are those of its fields, by which another game's positions can be told.
    """

    game: str
    count: int
    own: Field | None = None
    names: list[str] = field(default_factory=list)

    @classmethod
    def fit(cls, positions: Sequence[UsersPosition]) -> Self:
        first = positions[0]
        if has_method(first, "features"):
            found = cls(type(first).__name__, len(_checked_features(first)))
        else:
            own = Field.fit(positions)
            found = cls(type(first).__name__, own.width, own, field_names(first))
        if found.count > MAX_FEATURES:
            raise LimitError(
                f"a position is limited to {MAX_FEATURES:,} features, and {found.game} has {found.count:,}: "
                "give it a features() that returns fewer"
            )
        if not found.count and any(position is not first for position in positions):
            raise GameError(f"{found.game} has no numbers to learn from: give it a features() that returns some")
        return found

    def read(self, positions: Sequence[UsersPosition]) -> Singles:
        """A row for each position."""
        if not self.count or not len(positions):
            return np.zeros((len(positions), self.count), np.float32)
        if type(first := positions[0]).__name__ != self.game and not self._is_alike(first):
            raise GameError(f"this value was learnt from positions of {self.game}, which are not like:\n{first!r:.500}")
        return self._by_method(positions) if self.own is None else self._by_fields(self.own, positions)

    def _is_alike(self, position: UsersPosition) -> bool:
        """A class under another name may be the same game, such as a version that lists its chances."""
        if self.own is None:
            return has_method(position, "features") and len(_checked_features(position)) == self.count
        return field_names(position)[: len(self.names)] == self.names

    def _by_method(self, positions: Sequence[UsersPosition]) -> Singles:
        returned = [position.features() for position in positions]
        try:
            rows = np.array(returned, np.float32).reshape(len(positions), self.count)
            if np.isfinite(rows).all():
                return rows
        except (TypeError, ValueError):
            pass  # the slow way names the position
        return np.array([_checked_features(position, self.count) for position in positions])

    def _by_fields(self, own: Field, positions: Sequence[UsersPosition]) -> Singles:
        rows = np.vstack(own.read(positions), dtype=np.float32).T
        if (faulty := np.isnan(rows).any(axis=1)).any():
            position = positions[int(faulty.argmax())]
            raise GameError(f"a NaN cannot be learnt from, so give the game features(). It is in:\n{position!r:.500}")
        return rows


def _checked_features(position: UsersPosition, count: int | None = None) -> Singles:
    returned = position.features()
    try:
        row = np.array(returned, np.float32).ravel()
    except (TypeError, ValueError):
        fault = f"must return a list or an array of numbers, but it returned {returned!r:.200}"
    else:
        if returned is not None and count in (None, len(row)) and np.isfinite(row).all():
            return row
        if returned is None:
            fault = "must return a list or an array of numbers, but it returned None"
        elif np.isfinite(row).all():
            fault = f"must always have the same length, but it went from {count} to {len(row)}"
        else:
            place = int(np.isfinite(row).argmin())
            fault = f"must be finite, but number {place} is {'NaN' if np.isnan(row[place]) else 'infinite'}"
    raise GameError(f"features() {fault}, in this position:\n{position!r:.500}")


class Encoding(NamedTuple):
    """Spreads each feature over several inputs, since a small network is slow to find a threshold or a bit.

    A ramp is `(features[:, source] - start) * slope`, held between `least` and `most`. Each feature has one that
    standardises it, and one for each step between its usual values (Gorishniy, Rubachev and Babenko 2022). A large
    whole number may be a set of cards or squares, so its bits are inputs too.
    """

    source: NDArray[np.int64]
    start: Singles
    slope: Singles
    least: Singles
    most: Singles
    bit_source: NDArray[np.int64]
    bit: NDArray[np.int32]

    @classmethod
    def fit(cls, features: Singles) -> Self:
        columns = [column[np.isfinite(column)] for column in features.T]
        levels = [np.unique(column) for column in columns]
        steps = min(_MOST_STEPS, _STEPS_IN_ALL // max(1, sum(len(each) > 2 for each in levels)))
        ramps, bits = [], []
        for source, (column, seen) in enumerate(zip(columns, levels, strict=True)):
            if len(seen) <= 2:
                lowest, highest = seen[[0, -1]] if len(seen) else (0, 0)
                ramps.append((source, lowest, 1 / (highest - lowest or max(1, abs(lowest))), -_FURTHEST, _FURTHEST))
                continue
            ramps.append((source, column.mean(dtype=float), 1 / column.std(dtype=float), -_FURTHEST, _FURTHEST))
            is_set = seen[0] >= 0 and _MOST_STEPS < seen[-1] < 2**24 and not (seen % 1).any()
            if is_set:
                used = np.bitwise_or.reduce(seen.astype(np.int32))
                bits += [(source, bit) for bit in range(24) if used >> bit & 1]
            if steps > 1 and not (is_set and seen[-1] >= 4 * _MOST_STEPS):
                knots = np.unique(np.quantile(seen, np.linspace(0, 1, steps + 1), method="nearest"))
                ramps += [(source, low, 1 / (high - low), 0, 1) for low, high in itertools.pairwise(knots)]
        sources, starts, slopes, least, most = np.array(ramps, np.float32).reshape(-1, 5).T.copy()
        bit_sources, places = np.array(bits, np.int32).reshape(-1, 2).T
        return cls(sources.astype(np.int64), starts, slopes, least, most, bit_sources.astype(np.int64), places)

    @property
    def width(self) -> int:
        return len(self.source) + len(self.bit)

    def inputs(self, features: Singles) -> Singles:
        ramps = features.take(self.source, axis=1)
        ramps -= self.start
        ramps *= self.slope
        np.minimum(np.maximum(ramps, self.least, out=ramps), self.most, out=ramps)
        if not len(self.bit):
            return ramps
        bits = features.take(self.bit_source, axis=1).clip(0, 2**24).astype(np.int32) >> self.bit & 1
        return np.concatenate([ramps, bits], axis=1, dtype=np.float32)
