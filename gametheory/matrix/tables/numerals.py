"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.payoffs import to_fraction
from gametheory.matrix.tables.table import COLUMNS_OPTION, OptionNeededError, Table, ambiguous

_FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FIGURE DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{FRACTION SLASH}": "/", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    # The spaces keep a fraction apart from the digits beside it.
    | {sign: f" {Fraction(unicodedata.numeric(sign)).limit_denominator(10)} " for sign in _FRACTION_SIGNS}
)
_DIGITS = r"(?:\d{1,3}(?:(?P<group>[., '])\d{3})(?:(?P=group)\d{3})*|\d+)"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?:(?P<whole>\d+) +)?(?P<ratio>\d+ ?/ ?\d+) ?|"
    rf"(?P<plain>(?:{_DIGITS}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?) ?(?P<percent>%?))"
)
_SIMPLE = re.compile(r"-?\d{1,15}(\.\d+)?([eE][-+]?\d{1,2})?")
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞)|n/?a|none|null|<na>|#[\w/]+[!?]|#n/a|-+|\?", re.IGNORECASE)
_GAP = re.compile(r"nan|#?n/?a|none|null|<na>|[-\N{EM DASH}]*|[?x*/\\\N{MULTIPLICATION SIGN}]", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark} ']\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def _match(text: str) -> re.Match[str] | None:
    text = text.translate(TYPOGRAPHY)
    return _NUMERAL.fullmatch(f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text)


def is_number(cell: object) -> bool:
    return not isinstance(cell, str) or bool(_SIMPLE.fullmatch(cell) or _match(cell))


def is_text(cell: object) -> bool:
    """Whether `cell` is neither empty, nor a number, nor what a program writes in place of one."""
    return bool(cell) and not is_number(cell) and not _NOT_FINITE.fullmatch(str(cell).translate(TYPOGRAPHY))


def is_gap(text: str) -> bool:
    """Whether `text` is one of the usual ways to leave a payoff out."""
    return not text[-1:].isdigit() and bool(_GAP.fullmatch(text.translate(TYPOGRAPHY)))


def texts_in(table: Table) -> list[str]:
    """Each text that stands for a payoff, once."""
    return [text for text in dict.fromkeys(c for c in table.cells.flat if isinstance(c, str)) if not is_gap(text)]


def read_numbers(table: Table, texts: list[str], decimal: str | None) -> Table:
    if decimal not in (None, ".", ","):
        raise GameError(f"decimal must be '.' or ',', not {decimal!r}")
    decimal = decimal or decimal_mark(texts, table.delimiter)
    numbers = {}
    try:
        for text in texts:
            numbers[text] = parse_numeral(text, decimal)
    except GameError as error:
        raise _located(error, table, *np.argwhere(table.cells == text)[0]) from None
    cells = [numbers.get(cell, cell) if isinstance(cell, str) else cell for cell in table.cells.flat]
    return replace(table, cells=np.fromiter(cells, object).reshape(table.cells.shape))


def _located(error: GameError, table: Table, i: int, j: int) -> GameError:
    """`error` with its cell, and with the option to try if the cell may be a label."""
    reason = f"{table.place(i, j)}: {error}"
    if is_text(table.cells[i, j]) and (table.line_numbers or table.cols):
        if table.rows and table.cells.shape[1] > 1 and all(map(is_text, table.cells[:, j])):
            return OptionNeededError(reason, f"If each line is one pair of strategies, give {COLUMNS_OPTION}")
        if j == 0 and table.rows is None and table.cells.shape[1] > 1:
            return OptionNeededError(reason, "If the first column holds labels, give index=True")
        if i == 0 and table.cols is None and table.cells.shape[1] > 1:
            return OptionNeededError(reason, "If the first row holds labels, give header=True")
    return type(error)(reason)


def decimal_mark(texts: Iterable[str], delimiter: str) -> str:
    """The mark that some number shows to be the decimal one. 1,234 shows nothing, and nor does 1.234."""
    proof: dict[str, str] = {}
    doubtful = ""
    for text in texts:
        last = max(text.rfind("."), text.rfind(","))
        if last < 0 or (text[last] in proof and _OTHER[text[last]] not in text) or not (found := _match(text)):
            continue
        mark = text[last]
        may_be_pair = text[0] == "(" and mark == ","
        if text.count(mark) > 1:
            proof.setdefault(_OTHER[mark], text)
        elif not (may_be_pair or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found["plain"])):
            proof.setdefault(mark, text)
        elif mark == "," or delimiter != ",":  # where commas part the cells, a point starts the decimals
            doubtful = text
    if len(proof) > 1:
        raise GameError(f"{proof['.']} has a decimal point but {proof[',']} has a decimal comma; use one of them")
    if doubtful and not proof:
        raise ambiguous(f"the mark in {doubtful} may or may not start the decimals", "decimal='.' or decimal=','")
    return next(iter(proof), ".")


def parse_numeral(text: str, decimal: str) -> int | float | Fraction:
    """The number, as a float only if the text is just a float's printed form."""
    if decimal == "." and (simple := _SIMPLE.fullmatch(text)):
        return _decimal(text) if simple[1] or simple[2] else int(text)
    found = _match(text)
    if not found:
        raise GameError(f"{text[:40]!r} is not a finite number")
    sign = -1 if found["sign"] == "-" else 1
    if found["ratio"]:
        return sign * (to_fraction(found["whole"] or 0) + to_fraction(found["ratio"].replace(" ", "")))
    whole, mark, rest = found["plain"].partition(decimal)
    if _GROUPED[_OTHER[decimal]].fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    if re.search(r"[., ']", whole + rest):
        raise GameError(f"{text[:40]!r} is not a number with {decimal!r} as its decimal mark")
    number = to_fraction(_decimal(f"{whole}.{rest}" if mark else whole))
    return sign * number / (100 if found["percent"] else 1)


def _decimal(text: str) -> float | Fraction:
    number = float(text)
    if (len(text) <= 15 and 1e-300 < abs(number) < 1e300) or repr(number) == text or not text.strip("-0.e+"):
        return number
    if text.isdecimal() or not math.isfinite(number) or not number:
        return to_fraction(text)
    # numpy.savetxt prints 0.1 as 1.000000000000000056e-01, and means 0.1.
    written = Decimal(text)
    digits = len(written.as_tuple().digits)
    return number if digits <= 19 and Decimal(f"{number:.{digits - 1}e}") == written else to_fraction(text)
