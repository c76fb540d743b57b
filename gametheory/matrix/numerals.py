"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from gametheory.errors import GameError
from gametheory.matrix.payoffs import to_fraction

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FIGURE DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{FRACTION SLASH}": "/", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
)
_DIGITS = r"(?:\d{1,3}(?:(?P<group>[., '])\d{3})(?:(?P=group)\d{3})*|\d+)"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?:(?P<whole>\d+) )?(?P<ratio>\d+ ?/ ?\d+)|"
    rf"(?P<plain>(?:{_DIGITS}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?) ?(?P<percent>%?))"
)
_SIMPLE = re.compile(r"-?\d{1,15}(\.\d+)?([eE][-+]?\d{1,2})?")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity|∞)|n/?a|none|null|<na>|#[\w/]+[!?]|#n/a|-|\?", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark} ']\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def _match(text: str) -> re.Match[str] | None:
    text = text.translate(_TYPOGRAPHY)
    return _NUMERAL.fullmatch(f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text)


def is_numeral(text: str) -> bool:
    """Whether `text` is a number, or one of the usual ways to say that a number is missing."""
    return bool(_SIMPLE.fullmatch(text) or _match(text) or _MISSING.fullmatch(text))


def decimal_mark(cells: Iterable[str], suspects: str) -> str:
    """The table's decimal mark. `suspects` are the marks that, in 1,234 or 1.234, might group thousands."""
    proof: dict[str, str] = {}
    doubtful = ""
    for cell in cells:
        last = max(cell.rfind("."), cell.rfind(","))
        if last < 0 or (cell[last] in proof and _OTHER[cell[last]] not in cell) or not (found := _match(cell)):
            continue
        mark = cell[last]
        if cell.count(mark) > 1:
            proof.setdefault(_OTHER[mark], cell)
        elif not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found["plain"]):
            proof.setdefault(mark, cell)
        elif mark in suspects:
            doubtful = cell
    if len(proof) > 1:
        raise GameError(f"{proof['.']} has a decimal point but {proof[',']} has a decimal comma; use one of them")
    if doubtful and not proof:
        raise GameError(
            f"{doubtful} is ambiguous: the mark could start the decimals or group the thousands. "
            "Say which mark is the decimal one with decimal='.' or ',' (--decimal)"
        )
    return next(iter(proof), ".")


def parse_numeral(text: str, decimal: str) -> int | float | Fraction:
    """The number, as a float only if the text is just a float's printed form."""
    if decimal == "." and (simple := _SIMPLE.fullmatch(text)):
        return _decimal(text) if simple[1] or simple[2] else int(text)
    found = _match(text)
    if not found:
        raise GameError(f"{text[:40]!r} is not a finite number" if text else "the cell is empty")
    sign = -1 if found["sign"] == "-" else 1
    if found["ratio"]:
        return sign * (to_fraction(found["whole"] or 0) + to_fraction(found["ratio"].replace(" ", "")))
    whole, mark, rest = found["plain"].partition(decimal)
    if _GROUPED[_OTHER[decimal]].fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    if re.search(r"[., ']", whole + rest):
        raise GameError(f"{text[:40]!r} is not a number with {decimal!r} as its decimal mark")
    number = to_fraction(_decimal(whole + "." * bool(mark) + rest))
    return sign * number / (100 if found["percent"] else 1)


def _decimal(text: str) -> float | Fraction:
    number = float(text)
    if len(text) <= 15 and number and 1e-300 < abs(number) < 1e300:
        return number
    if not number and not text.strip("-0.e+"):
        return number
    if text.isdecimal() or not math.isfinite(number) or not number:
        return to_fraction(text)
    # numpy.savetxt prints 0.1 as 1.000000000000000056e-01, and means 0.1.
    written = Decimal(text)
    digits = len(written.as_tuple().digits)
    return number if digits <= 19 and Decimal(f"{number:.{digits - 1}e}") == written else to_fraction(text)
