"""A numeral that a student typed, and what it may have been rounded from."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from gametheory.errors import GameError
from gametheory.matrix.payoffs import TYPOGRAPHY, to_fraction
from gametheory.matrix.tables.numerals import parse_numeral

FLOAT_PLACES = 9  # a computed float is trusted no further
ROUND_BRACKETS = str.maketrans("[]{}", "()()")

_LOOKALIKES = {sign: meant for sign, meant in TYPOGRAPHY.items() if len(meant) == 1}  # not ½, lest t/½ be t/1/2


class Typed(NamedTuple):
    """A number, and how it was written. `places` is None for a fraction or a formula, which is not rounded."""

    value: Fraction
    text: str
    places: int | None

    def stands_for(self, number: Fraction) -> bool:
        """Whether it is `number`, or that rounded to three significant figures or more, or to two below 0.1.

        A whole `number` is a count as often as not, so it must be given in full.
        """
        size, error = abs(self.value), abs(self.value - number)
        if self.places is None or not size or (self.places == 0 and size < 100):
            return error == 0
        places = self.places
        while number.denominator > 1 and places <= 0 and size >= 10 ** (3 - places) and size % 10 ** (1 - places) == 0:
            places -= 1  # the last zero of 1230 may only fill a place
        while size * Fraction(10) ** places < (100 if size >= Fraction(1, 10) else 10):
            places += 1  # Python drops the last zeros of 3.70 and 0.210
        noise = (abs(number) or Fraction(1, 1000)) * half_unit(FLOAT_PLACES) if places > FLOAT_PLACES else 0
        return error <= max(half_unit(places), noise)

    def why_not(self, number: Fraction) -> str:
        if self.places is not None and abs(self.value - number) <= min(half_unit(self.places), abs(number) / 20):
            return f"{self.text} is close, but rounded too far. Give a fraction, or more decimal places."
        return f"{self.text} is too {'high' if self.value > number else 'low'}."


def half_unit(places: int) -> Fraction:
    """The most that rounding to so many decimal places changes a number by."""
    return Fraction(10) ** -places / 2


def plain(answer: object) -> str:
    """The answer as text, without its typography, the quotes around it, or a full stop."""
    text = " ".join(str(answer).translate(_LOOKALIKES).split()).strip("\"'`$\u2018\u201c\u201d ")
    return re.sub(r"(?<!\.)[.!]$", "", text)


def readings(numeral: str) -> list[Typed]:
    """What a numeral may mean. There are two readings if a comma may either start decimals or mark thousands."""
    try:
        found = [_numeral(numeral, ".")]
    except GameError:
        return [_numeral(numeral, ",")]
    return [*found, _numeral(numeral, ",")] if re.fullmatch(r"[-+]?\d+,\d+ ?%?", numeral) else found


def _numeral(text: str, mark: str) -> Typed:
    value = to_fraction(parse_numeral(text, mark))
    if not re.fullmatch(r"[-+\d.,' eE%]+", text):
        return Typed(value, text, None)
    digits = re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, ".")
    return Typed(value, text, max(0, 2 * ("%" in text) - int(Decimal(digits).as_tuple().exponent)))
