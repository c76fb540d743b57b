"""The one rule for labels: each is shown whole, or has a code that keeps its meaning and comes with a key."""

import collections
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Self


def default_labels(player: int, count: int) -> tuple[str, ...]:
    """R1, R2, ... for player 1's rows, and C1, C2, ... for player 2's columns."""
    return tuple(_code(player, k) for k in range(count))


def _code(player: int, k: int) -> str:
    return f"{'LRC'[player]}{k + 1}"


class Subset(tuple[object, ...]):
    """Some of a player's labels. They remember their `places` among all, so that a code keeps its meaning."""

    places: Sequence[int]

    @classmethod
    def of(cls, labels: Sequence[object], kept: Sequence[int]) -> Self:
        subset = cls(labels[k] for k in kept)
        subset.places = [_places(labels)[k] for k in kept]
        return subset


def _places(labels: Sequence[object]) -> Sequence[int]:
    return labels.places if isinstance(labels, Subset) else range(len(labels))


class Names(dict[int, str]):
    """The rule for labels: the name to show for each index in `shown`, which by default is all of them.

    A label stands as it is if it fits `width` and no other reads the same. Otherwise it gets the code of its place,
    then as much of it as fits, and an entry in `key`. The view must show that key. Codes start with R for player
    1, C for player 2, and L for labels that are neither's, which `player` 0 asks for.

    Example:
        >>> names = Names(["wait", "attack the northern bridge at dawn"], player=1, width=20)
        >>> names, names.key
        ({0: 'wait', 1: 'R2: attack the nort…'}, {'R2': 'attack the northern bridge at dawn'})
    """

    def __init__(
        self, labels: Sequence[object], player: int, width: int = 40, shown: Iterable[int] | None = None
    ) -> None:
        self.key: dict[str, str] = {}
        self.codes: dict[int, str] = {}
        texts = {k: one_line(labels[k]) for k in (range(len(labels)) if shown is None else shown)}
        counts = collections.Counter(texts.values())
        for k, text in texts.items():
            if text and counts[text] == 1 and text_width(text) <= width:
                self[k] = text
                continue
            code = _code(player, _places(labels)[k])
            while code in counts:
                code += "'"
            self.codes[k], self.key[code] = code, text or repr(str(labels[k]))
            room = width - len(code) - 2
            self[k] = f"{code}: {_shortened(text, room)}" if text and room >= 10 else code


def one_line(label: object) -> str:
    """A label with single spaces, and with control characters, which a terminal would obey, spelled out."""
    text = " ".join(str(label).split())
    return "".join(repr(letter)[1:-1] if unicodedata.category(letter) == "Cc" else letter for letter in text)


def text_width(text: str) -> int:
    """In a terminal's columns: a Chinese or Japanese character takes two, and an accent none."""
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _shortened(text: str, width: int) -> str:
    if text_width(text) <= width:
        return text
    start = text[:width]
    while text_width(start) >= width:
        start = start[:-1]
    return start.rstrip() + "…"


def wrapped(text: str, width: int) -> str:
    """In lines of about `width` columns, whatever its script."""
    return textwrap.fill(text, max(1, width * len(text) // max(text_width(text), 1)))
