"""Payoffs as people and spreadsheets write them: numbers, both players' in a pair, records, and gaps."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.payoffs import TYPOGRAPHY, checked_payoffs, constant_sum, to_fraction
from gametheory.matrix.tables.table import COLUMNS_OPTION, OptionNeededError, Options, Table, ambiguous

_DIGITS = r"(?:\d{1,3}(?:(?P<group>[., '])\d{3})(?:(?P=group)\d{3})*|\d+)"
_NUMERAL = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?:\d+ +)?(?P<ratio>\d+ ?/ ?\d+) ?|"
    rf"(?P<plain>(?:{_DIGITS}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?) ?(?P<percent>%?))"
)
_SIMPLE = re.compile(r"-?\d{1,15}(\.\d+)?([eE][-+]?\d{1,2})?")
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞)|n/?a|none|null|<na>|#[\w/]+[!?]|#n/a|-+|\?", re.IGNORECASE)
_STRUCK_OUT = r"[-?x*/\\:._\N{EM DASH}\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}\N{BULLET}\N{BLACK SQUARE}\N{FULL BLOCK} ]*"
_GAP = re.compile(rf"nan|#?n/?a|none|null|<na>|{_STRUCK_OUT}", re.IGNORECASE)
_PADDED = re.compile(r"-?0\d+")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark} ']\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}

_COUNT = r"(?:0|[1-9]\d*)"
_HALF = rf"([-+]?(?:{_COUNT}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?:/\d+)?%?|(?<!/)[-+]?{_COUNT}? {{1,2}}\d+/\d+)"
_PAIR = re.compile(rf"[(\[]? *{_HALF} *[-,:/] *{_HALF} *[)\]]?")
_SEMICOLON_PAIR = re.compile(r"[(\[]? *(\S?\d[\d.,/%]*) *; *(\S?\d[\d.,/%]*) *[)\]]?")
_RECORD = re.compile(rf"(?P<plus>\+?)(?P<wins>{_COUNT}) ?(?P<mark>[-=/:]) ?({_COUNT}) ?([-=/:]) ?({_COUNT})")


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


def split_pair(text: str) -> tuple[str, str] | None:
    """The two numbers in text such as "(3, -3)", "0,5; 0,5", "7-3" or "½-½"."""
    found = _PAIR.fullmatch(text.translate(TYPOGRAPHY)) or _SEMICOLON_PAIR.fullmatch(text)
    return (found[1], found[2]) if found else None


def is_compound(text: str) -> bool:
    """Whether `text` is one payoff in several numbers: a pair, or a record of wins, losses and draws."""
    return bool(split_pair(text) or _record(text))


def is_payoff(cell: object) -> bool:
    return is_number(cell) or is_compound(str(cell))


def texts_in(table: Table) -> list[str]:
    """Each text that stands for a payoff, once."""
    return [text for text in dict.fromkeys(c for c in table.cells.flat if isinstance(c, str)) if not is_gap(text)]


def read_numbers(table: Table, texts: list[str], decimal: str | None) -> Table:
    decimal = decimal or decimal_mark(texts, table.delimiter or ",")
    numbers = {}
    try:
        for text in texts:
            if "." not in text and _PADDED.fullmatch(text):
                raise GameError(
                    f"{text!r} has a leading zero, so its digits may be the results of separate games. "
                    "Write each cell as one number with no leading zeros, such as the sum of its results"
                )
            numbers[text] = parse_numeral(text, decimal)
    except GameError as error:
        raise _located(error, table, *np.argwhere(table.cells == text)[0]) from None
    cells = [numbers.get(cell, cell) if isinstance(cell, str) else cell for cell in table.cells.flat]
    return replace(table, cells=np.fromiter(cells, object).reshape(table.cells.shape))


def _located(error: GameError, table: Table, i: int, j: int) -> GameError:
    """`error` with its cell, and with the option to try if the cell may be a label."""
    reason = f"{table.place(i, j)}: {error}"
    if is_text(table.cells[i, j]) and (table.delimiter or table.cols):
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
    if found["ratio"]:
        return to_fraction(found[0])
    sign = -1 if found["sign"] == "-" else 1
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


def read_cells(table: Table, options: Options) -> Table:
    """The row player's payoffs as numbers. Gaps stay as they were written."""
    if table.cells.dtype != object and not (options.pairs and table.constant is None):
        return table
    texts = texts_in(table)
    if texts and all(map(_record, texts)):
        return _read_records(table)
    has_tuples = not {tuple, list, np.ndarray}.isdisjoint(map(type, table.cells.flat))
    if not (has_tuples or _are_pairs(texts, table, options)):
        return read_numbers(table, texts, options.decimal)
    split = {text: split_pair(text) for text in texts}
    found = [(isinstance(cell, str) and split.get(cell)) or _halves(cell) for cell in table.cells.flat]
    if faults := [k for k, pair in enumerate(found) if pair is None]:
        place = table.place(*divmod(faults[0], table.cells.shape[1]))
        raise GameError(f"{place}: {str(table.cells.flat[faults[0]])[:40]!r} is not a pair of payoffs")
    halves = (np.fromiter(half, object).reshape(table.cells.shape) for half in zip(*found, strict=True))
    first, second = (replace(table, cells=half, delimiter=",") for half in halves)
    first, second = (read_numbers(half, texts_in(half), options.decimal) for half in (first, second))
    known = np.argwhere(~first.gaps())
    lopsided = np.argwhere(first.gaps() != second.gaps())
    if len(lopsided):
        raise GameError(f"{table.place(*lopsided[0])}: one of the two payoffs is missing")
    if not len(known):
        return first
    both = (checked_payoffs([half.cells[*known.T].tolist()]) for half in (first, second))
    return replace(first, constant=constant_sum(next(both), next(both), lambda _, k: table.place(*known[k])))


def _are_pairs(texts: list[str], table: Table, options: Options) -> bool:
    if options.pairs is not None:
        return options.pairs
    if not texts or not all(map(split_pair, texts)):
        return False
    if not all(map(is_number, texts)) or all(text.startswith("(") for text in texts):
        return True
    if any(isinstance(cell, int | float | Fraction) and cell == cell for cell in table.cells.flat):
        return False
    pairs = [[parse_numeral(half, ".") for half in pair] for pair in map(split_pair, texts) if pair]
    has_constant_sum = len(pairs) > 1 and all(math.isclose(sum(pair), sum(pairs[0])) for pair in pairs)
    if "/" in texts[0].translate(TYPOGRAPHY):  # nobody writes a fraction as 6/4 or 3/1
        in_doubt = any(b == 1 or math.gcd(int(a), int(b)) > 1 for a, b in pairs)
    elif table.delimiter == ";":  # here commas are usually decimal, but 3,3;0,5 is how pairs are typed too
        firsts, seconds = (max(len(str(abs(half))) for half in side) for side in zip(*pairs, strict=True))
        in_doubt = not options.decimal and (has_constant_sum or (seconds <= firsts and any(a for a, _ in pairs)))
    else:
        in_doubt = not options.decimal
    if in_doubt:
        raise ambiguous(f"{texts[0]} may be both players' payoffs, or one number", "pairs=True or pairs=False")
    return False


def _halves(cell: object) -> tuple[object, object] | None:
    """Of a pair that is not text, or of a gap."""
    if isinstance(cell, tuple | list | np.ndarray) and len(cell) == 2:
        return cell[0], cell[1]
    if cell is None or (isinstance(cell, str) and is_gap(cell)) or (isinstance(cell, float) and math.isnan(cell)):
        return cell, cell
    return None


def _record(text: str) -> re.Match[str] | None:
    """Of "4-1-2" or "+4 =2 -1". With mixed marks and no plus, "1/2-1" is a pair."""
    found = _RECORD.fullmatch(text.translate(TYPOGRAPHY))
    if not found:
        return None
    marks = found["mark"] + found[5]
    return found if marks in (("-=", "=-") if found["plus"] else ("--", "//", "::")) else None


def _read_records(table: Table) -> Table:
    """Each record as its share of the points, with a draw as half a win."""
    records = {at: found for at, cell in np.ndenumerate(table.cells) if (found := _record(str(cell)))}
    counts = {at: (int(found["wins"]), int(found[4]), int(found[6])) for at, found in records.items()}
    # Some put the draws second and some last. A record's reverse shows which, as it has the same draws.
    mirror = table.mirror_columns()
    reverses = {(i, j): counts.get((mirror.index(j), mirror[i])) for i, j in counts} if mirror else {}
    both_ways = [(counts[at], reverse) for at, reverse in reverses.items() if reverse]
    are_draws_last = all((b, a, c) == reverse for (a, b, c), reverse in both_ways)
    are_draws_second = all((c, b, a) == reverse for (a, b, c), reverse in both_ways)
    cells, gaps = table.cells.copy(), table.gaps()
    for at, cell in np.ndenumerate(table.cells):
        if at not in records:
            if not gaps[at]:
                raise GameError(f"{table.place(*at)}: {cell} is not a record of wins, losses and draws")
            continue
        (wins, second, last), found = counts[at], records[at]
        if found["plus"]:
            draws = second if found["mark"] == "=" else last
        elif second == last or are_draws_last != are_draws_second:
            draws = last if are_draws_last else second
        else:
            raise GameError(
                f"{table.place(*at)}: the record {cell!r} may be wins-losses-draws or wins-draws-losses. Write each "
                "record as +WINS =DRAWS -LOSSES, or as its rate of scoring"
            )
        games = wins + second + last
        cells[at] = Fraction(2 * wins + draws, 2 * games) if games else None
    return replace(table, cells=cells, constant=1)
