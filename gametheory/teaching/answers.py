"""Reads answers as students type them."""

import re
from collections.abc import Iterable, Set
from fractions import Fraction

import numpy as np

from gametheory import display
from gametheory.errors import GameError
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.tables.numerals import is_number
from gametheory.teaching.numerals import FLOAT_PLACES, ROUND_BRACKETS, Typed, half_unit, plain, readings
from gametheory.teaching.players import Player
from gametheory.teaching.verdict import UnreadableError

_UNITS = r"\s+(games|rounds|steps|ships|points|leaves|moves|coins)$"
_NOTHING = re.compile(r"(there (is|are) )?(none|nothing|no( (rows?|columns?|leaf|leaves|saddle points?))?)|\u2205")
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth"
_RESTATED = r"(?P<exact>[^=\u2248]+?)( ?[=\u2248] ?| or |,? about | \()(?P<rounded>-?\d*\.\d+(\.\.\.)?%?)\)?"
_RECURRING = r"(?P<start>-?\d*\.\d*?)(\((?P<bracketed>\d+)\)|(?P<repeated>\d)(?P=repeated){2,}\.\.\.)"
_OUTSIDE_BRACKETS = r"(?![^(]*\))"


def right_side(text: str) -> str:
    """What follows "V =", "the value is" or "about"."""
    name = r"([^\W\d][\w*() ]*)?[=\u2248~] ?|(the )?(v|value|answer)( of the game)?( is|:) "
    return re.sub(rf"(?i)^({name})?((about|approximately|roughly) )?", "", text)


def read_number(answer: object, near: Fraction = Fraction(0)) -> Typed:
    """A numeral as in a table, or a formula with no letters. "3,516" is read in the way that is nearer to `near`."""
    if isinstance(answer, list | tuple | np.ndarray) and len(items := read_items(answer)) == 1:
        answer = items[0]
    text = re.sub(_UNITS, "", right_side(plain(answer))).replace(" percent", "%")
    text = re.sub(r"^\(([^()]*)\)$", r"\1", text)  # in a table, brackets would mean a loss
    if typed := _restated(text, near) or _recurring(text, near):
        return typed
    text = text.removesuffix("...")
    try:
        if isinstance(answer, float | np.floating):
            typed = readings(text)[0]._replace(value=to_fraction(answer))
            is_long = (typed.places or 0) > FLOAT_PLACES and typed.value.denominator < 10**6
            return typed._replace(text=str(typed.value)) if is_long else typed
        if is_number(text):
            return min(readings(text), key=lambda typed: abs(typed.value - near))
        from gametheory.teaching.expressions import read_constant  # SymPy is slow to import

        value, is_exact = read_constant(text)
        return Typed(value, text, None if is_exact else FLOAT_PLACES + 1)
    except GameError:
        raise UnreadableError(f'{text[:40]} is not a number. Write one such as 2, 0.25 or "1/3".') from None


def _restated(text: str, near: Fraction) -> Typed | None:
    """The first part of "2/3 = 0.667" or "2/3 (0.667)", if the second agrees with it."""
    if not (found := re.fullmatch(_RESTATED, text)):
        return None
    exact, rounded = read_number(found["exact"], near), read_number(found["rounded"], near)
    return exact if abs(exact.value - rounded.value) < 2 * half_unit(rounded.places or 0) else None


def _recurring(text: str, near: Fraction) -> Typed | None:
    """A decimal such as "0.(6)". The dots of "0.666..." may only mean "and so on", so they recur if that is `near`."""
    if not (found := re.fullmatch(_RECURRING, text)):
        return None
    start, period = Fraction(found["start"] + "0"), found["bracketed"] or found["repeated"]
    value = start + (Fraction(found["start"] + period) - start) / (1 - Fraction(1, 10 ** len(period)))
    return Typed(value, text, None) if found["bracketed"] or value == near else None


def read_items(answer: object) -> list[object]:
    """A list, or text with commas or "and" between its items, or one item."""
    if isinstance(answer, str):
        items = re.split(rf"(?i)(?:[,;&\n]|\band\b){_OUTSIDE_BRACKETS}", _unbracketed(answer))
        return [item for item in map(plain, items) if item and not _NOTHING.fullmatch(item.casefold())]
    if isinstance(answer, np.ndarray):
        return list(answer.ravel())
    return list(answer) if isinstance(answer, Iterable) else [answer]


def _unbracketed(text: str) -> str:
    """With round brackets for all others, and without any that enclose the whole."""
    return re.sub(r"^\(((?:[^()]|\([^()]*\))*)\)\.?$", r"\1", text.strip().translate(ROUND_BRACKETS))


def find_move(player: Player, answer: object) -> int | None:
    """A move by its label, or by its place counting from 1 if no label is a number."""
    labels, noun = [str(label) for label in player.labels], "rows?" if player.is_row else "(columns?|cols?)"
    folded, text = [_folded(label) for label in labels], plain(answer).casefold()
    bare = _folded(re.sub(rf"^(only |always )?(the )?({noun} ?)?| {noun}$", "", text))
    place = str(_ORDINALS.index(bare) + 1) if bare in _ORDINALS else re.sub(r"(?<=\d)(st|nd|rd|th)$", "", bare)
    places = [] if place == bare and any(map(is_number, labels)) else [str(move + 1) for move in player.moves]
    for word, names in (str(answer).strip(), labels), (_folded(text), folded), (bare, folded), (place, places):
        if names.count(word) == 1:
            return names.index(word)
    return None


def _folded(label: str) -> str:
    return plain(label).translate(ROUND_BRACKETS).casefold().replace(", ", ",").removesuffix(".0")


def read_move(player: Player, answer: object) -> int:
    if (move := find_move(player, answer)) is None:
        known = display.listed(player.labels)
        raise UnreadableError(f"{answer} does not name one {player.noun}. The {player.noun}s are {known}.")
    return move


def read_moves(player: Player, answer: object) -> set[int]:
    if (move := find_move(player, answer)) is not None:
        return {move}
    moves: set[int] = set()
    for item in read_items(answer):
        is_range = isinstance(item, str) and find_move(player, item) is None
        ends = [find_move(player, end) for end in re.split(r" to | ?- ?", str(item))] if is_range else []
        match ends:
            case [int(first), int(last)] if first < last:
                moves.update(range(first, last + 1))
            case _:
                moves.update(read_move(player, name) for name in _names(player, [item]))
    return moves


def _names(player: Player, answer: object) -> list[object]:
    """The items of an answer, which may have only spaces between them, as "R1 R2" and "row 1 column 2" do."""
    names: list[object] = []
    for item in read_items(answer):
        if isinstance(item, str) and find_move(player, item) is None and find_move(player.opponent, item) is None:
            names += re.findall(r"(?i)\([^()]*\)|r\d+(?=c\d)|(?:(?:row|column|col)s? )?\S+", item)
        else:
            names.append(item)
    return names


def read_cells(row: Player, answer: object) -> set[tuple[int, int]]:
    """Pairs of a row and a column. One pair needs no list around it."""
    names = _names(row, answer)
    if any(find_move(row, name) is None and find_move(row.opponent, name) is None for name in names):
        pairs = [_names(row, name) for name in names]
    else:
        pairs = [names[k : k + 2] for k in range(0, len(names), 2)]
    if any(len(pair) != 2 for pair in pairs):
        raise UnreadableError("Give a list of (row, column) pairs, or [] if there are none.")
    return {(read_move(row, i), read_move(row.opponent, j)) for i, j in pairs}


def read_weights(player: Player, answer: object) -> list[Typed]:
    """A number for each move, from a list, a dict by label, text, or one move's label. They may not be a mix."""
    if (move := find_move(player, answer)) is not None:
        return [read_number(weight) for weight in player.pure(move)]
    if isinstance(answer, Set):
        raise UnreadableError("A set has no order. Put the probabilities in square brackets.")
    if type(getattr(answer, "index", None)).__name__ == "RangeIndex":  # pandas's own count from 0 is no labels
        answer = np.asarray(answer)
    labelled = list(answer.items()) if hasattr(answer, "items") else _labelled(player, answer)
    if labelled:
        given = {read_move(player, label): weight for label, weight in labelled}
        if len(given) < len(labelled):
            raise UnreadableError(f"Give each {player.noun} only one probability.")
        return [read_number(given.get(move, 0)) for move in player.moves]
    count = len(player.moves)
    items = _probabilities(answer, count) if isinstance(answer, str) else read_items(answer)
    if len(items) != count:
        raise UnreadableError(f"A mix needs a probability for each of the {count} {player.noun}s, not {len(items)}.")
    return [read_number(item) for item in items]


def _labelled(player: Player, answer: object) -> list[tuple[object, object]]:
    """The (move, weight) pairs in text such as "up: 1/3, down: 2/3" or "1/3 up and 2/3 down", if it is of that form."""
    forms = (
        r"(?P<move>.+?)( ?[:=] ?| with probability )(?P<weight>.+)",
        r"(?P<weight>[\d.]\S*) (of |on )?(?P<move>\D.*)",
    )
    is_ratio = re.fullmatch(r"[\d. ]+(:[\d. ]+)+", str(answer))
    for form in forms if isinstance(answer, str) and not is_ratio else ():
        found = [re.fullmatch(form, str(item)) for item in read_items(answer)]
        pairs = [(re.sub(r"^[pqxy]_?(\d+)$", r"\1", each["move"]), each["weight"]) for each in found if each]
        if len(pairs) == len(found) and all(find_move(player, move) is not None for move, _ in pairs):
            return [*pairs]
    return []


def _probabilities(text: str, count: int) -> list[object]:
    """Commas part the numbers, unless it takes decimal commas or bare spaces to make `count` of them."""
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", plain(text))
    text = re.sub(r"^<(.*)>$|(?<=[)\]])\^?T$", r"\1", re.sub(r"\b1 ?- ?[pqxy] ?= ?", "", right_side(text)))
    text = re.sub(r" ?/ ?", "/", _unbracketed(text))
    ways: list[list[object]] = [read_items(text), [*re.split("; ?|, ", text)], [*text.split()]]
    return next((items for items in ways if len(items) == count), ways[0])


def read_leaves(letters: list[str], answer: object) -> set[str]:
    """Some of a tree's letters, as in "d, g and h", "leaves d to f" or "dgh"."""
    text = " ".join(map(plain, read_items(answer))).lower()
    given: set[str] = set()
    for word in re.sub(r" ?- ?| to ", "-", re.sub(r"\b(the|only|leaf|leaves)\b", "", text)).split():
        named = word.split("-") if "-" in word or len(letters) > 26 else list(word)
        if not set(named) <= set(letters):
            raise UnreadableError(f"There is no leaf {word}. They are lettered a to {letters[-1]} from the left.")
        places = sorted(map(letters.index, named))
        given.update(letters[places[0] : places[-1] + 1] if "-" in word else named)
    return given
