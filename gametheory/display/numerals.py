"""The one rule for numbers: none reads as another, or as 0, and fractions stay fractions."""

import bisect
import decimal
import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from numbers import Rational
from typing import Self, TypeAlias

from numpy.typing import NDArray

Number: TypeAlias = float | Fraction

TEXT_FIGURES = 9  # a line of plain text has more room than a table or a picture
_TYPED_FIGURES = 6  # a decimal as short as this is never rounded


class Computed(float):
    """A float that arithmetic may have left `error` away from the truth. Digits below that are not shown.

    So that a huge payoff elsewhere hides nothing, a whole number is taken as it is, and the error counts only up to a
    billionth or the 14th figure.
    """

    error: float

    def __new__(cls, value: float, error: float = 0.0) -> Self:
        number = super().__new__(cls, value)
        number.error = 0.0 if number.is_integer() else min(error, max(1e-9, 1e-14 * abs(number)))
        return number

    def __neg__(self) -> "Computed":
        return Computed(-float(self), self.error)


class Sampled(float):
    """A float that rests on samples. It is written to `places` decimals, even if it then reads as another."""

    places: int

    def __new__(cls, value: float, places: int = 0) -> Self:
        number = super().__new__(cls, value)
        number.places = places
        return number

    def __neg__(self) -> "Sampled":
        return Sampled(-float(self), self.places)


def sampled(value: Number, interval: tuple[float, float]) -> Number:
    """A number to be rounded to its sampling error: to two figures of the interval's width, if that has one."""
    width = interval[1] - interval[0]
    return Sampled(float(value), max(0, 1 - math.floor(math.log10(width)))) if 0 < width < math.inf else value


def computed(value: Number, among: NDArray) -> Number:
    """A float that is a sum or an average of the payoffs `among`, with the rounding error that this leaves."""
    if isinstance(value, Rational):
        return value
    least, most = float(among.min()), float(among.max())
    return Computed(value, 8 * math.ulp(max(-least, most)) + (1e-14 * most - 1e-14 * least))


class Numerals:
    """The rule for numbers that are seen together. Call it with one of them for its text.

    Whole numbers, Fractions and short decimals are written in full. Any other is rounded to three decimals or to
    `figures`, whichever shows more. It gets further digits until it reads neither as another of the numbers, nor as
    a round number that it is not. A `Sampled` number is the exception, since its further digits are noise.

    Example:
        >>> values = [100.0, 0.04, Fraction(1, 2), 2 / 3, 0.66671234, 99.9999999]
        >>> print(*map(Numerals(values), values))
        100 0.04 1/2 0.66667 0.66671 99.9999999
    """

    def __init__(self, values: Iterable[Number] = (), figures: int = 3) -> None:
        self._figures = figures
        self._known: list[Fraction] = []
        known = (value for value in values if _is_finite(value) and not isinstance(value, Sampled))
        for value in sorted(known, key=_error):
            if (meant := self._meant(value)) not in self._beside(meant):
                bisect.insort(self._known, meant)

    def __call__(self, value: Number) -> str:
        if isinstance(value, Rational):
            return str(value)
        return self.decimal(value) if _is_finite(value) else str(float(value))

    def decimal(self, value: Number) -> str:
        """A finite number in decimals, even if it is a Fraction."""
        if isinstance(value, Sampled):
            return f"{value:z.{value.places}f}"
        meant = self._meant(value)
        if meant.denominator == 1 and abs(meant) < 10**16:
            return str(meant)
        others = [other for other in self._beside(meant) if other != meant]
        slack = max(Fraction(_error(value)), abs(meant) / 10**15)  # 0.1 + 0.2 is 0.3, unless 0.3 is there too
        whole_digits = _to_figures(meant, 20).adjusted() + 1
        least = max(self._figures, whole_digits + 3 if whole_digits <= 16 else 0)

        def is_own(digits: decimal.Decimal, figures: int) -> bool:
            return all(_to_figures(other, figures) != digits for other in others)

        short = _to_figures(meant, _TYPED_FIGURES)
        if abs(Fraction(short) - meant) <= slack and is_own(short, _TYPED_FIGURES):
            return _written(short, keep_zeros=False)
        figures = least
        while True:
            digits = _to_figures(meant, figures)
            is_exact = abs(Fraction(digits) - meant) <= slack
            looks_round = digits.as_tuple().digits[-2:] == (0, 0)
            if Fraction(digits) == meant or (is_own(digits, figures) and (is_exact or not looks_round)):
                return _written(digits, keep_zeros=not is_exact)
            if figures > 2000:  # only a Fraction gets here, beside one that is all but equal
                return str(value)
            figures += 1

    def is_rounded(self, value: Number) -> bool:
        """Whether its text leaves digits out."""
        return _is_finite(value) and abs(Fraction(self(value)) - _exact(value)) > _error(value)

    def _meant(self, value: Number) -> Fraction:
        """The number itself or, within its error, 0, one that is already known, or the shortest decimal."""
        exact, error = _exact(value), _error(value)
        if not error:
            return exact
        nearest = sorted(self._beside(exact), key=lambda other: abs(other - exact))
        shorter = (Fraction(_to_figures(exact, figures)) for figures in range(1, 18))
        choices = itertools.chain(nearest, [Fraction(0)], shorter)
        return next(choice for choice in choices if abs(choice - exact) <= error)

    def _beside(self, value: Fraction) -> list[Fraction]:
        at = bisect.bisect_left(self._known, value)
        return self._known[max(at - 1, 0) : at + 2]


def _exact(value: Number) -> Fraction:
    """A float as the decimal that it prints as, so that 0.1 is 1/10 in single precision too."""
    return Fraction(str(value)) if not isinstance(value, Fraction) else value


def _error(value: Number) -> float:
    return value.error if isinstance(value, Computed) else 0.0


def _is_finite(value: Number) -> bool:
    return isinstance(value, Rational) or math.isfinite(value)


def _to_figures(value: Fraction, figures: int) -> decimal.Decimal:
    return decimal.Context(prec=figures).divide(value.numerator, value.denominator)


def _written(digits: decimal.Decimal, keep_zeros: bool) -> str:
    if not keep_zeros:
        digits = digits.normalize(decimal.Context(prec=decimal.MAX_PREC))
    return format(digits, "f" if -5 < digits.adjusted() < 16 else "e")


def number(value: Number) -> str:
    """One number in a line of text, to nine figures."""
    return Numerals(figures=TEXT_FIGURES)(value)


def rounded(value: Number) -> str:
    """One number at a glance, to three decimals."""
    return Numerals()(value)


def together(*values: Number, figures: int = 3) -> list[str]:
    """Numbers that are seen side by side."""
    return [*map(Numerals(values, figures), values)]


def share(weight: Number, among: Iterable[Number] = ()) -> str:
    """A probability: a Fraction in full, or a percentage that reads neither as 0, nor 100, nor as one `among`."""
    if isinstance(weight, Fraction):
        return str(weight)
    others = [float(other) for other in among if not math.isclose(other, weight, rel_tol=1e-9)]
    if 0 < weight < 0.0005:
        return Numerals([100 * other for other in others])(100 * float(weight)) + "%"
    if 0 < weight < 1 - 1e-14:
        others.append(1.0)
    formats = (f"{{:z.{decimals}%}}".format for decimals in itertools.count(1))
    return next(written(weight) for written in formats if written(weight) not in map(written, others))


def shares(weights: Sequence[Number] | NDArray) -> list[str]:
    """Probabilities that are seen together."""
    return [share(weight, weights) for weight in weights]
