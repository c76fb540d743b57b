"""Rows and columns that sum up the others, such as totals and the textbook's row minima."""

import contextlib
import re
from collections.abc import Callable, Sequence

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.tables.table import Table, ambiguous
from gametheory.matrix.types import Floats

Summaries = list[Callable[..., Floats]]

# In a small table, a strategy often equals a summary of the others by chance. Only its name can tell them apart.
_SUMMARIES: dict[str, Summaries] = {
    r"totals?|totale|sums?|summe|gesamt|\N{GREEK SMALL LETTER SIGMA}|all|overall": [np.nansum, np.nanmean],
    r"means?|averages?|avg|expected|winrate": [np.nanmean],
    r"medians?": [np.nanmedian],
    r"mins?|minim(um|a)|lowest": [np.nanmin],
    r"maxs?|maxim(um|a)|highest": [np.nanmax],
    r"maxi?min|mini?max|worst|bestcase|security|guaranteed?": [np.nanmin, np.nanmax],
}
_QUALIFIERS = r"(?:grand|sub|rows?|cols?|columns?|of|the|per|payoffs?|values?|scores?|case|level|wins?|rate)*"
_ANY_SUMMARY: Summaries = [np.nansum, np.nanmean, np.nanmin, np.nanmax]
_ENOUGH_VALUES = 3  # with this many different ones it is no coincidence, whatever the name
_ROUNDING = 0.05  # of the payoffs' range: a mean is often rounded, or weighted by the games played


def summaries_named(label: object) -> Summaries:
    """What a label such as "Row min." may stand for. One behind an apostrophe is always a strategy's."""
    if not isinstance(label, str) or label.startswith("'"):
        return []
    letters = re.sub(r"[\W_]", "", label.lower())
    named = (
        kinds for words, kinds in _SUMMARIES.items() if re.fullmatch(f"{_QUALIFIERS}({words}){_QUALIFIERS}", letters)
    )
    return next(named, [])


def without_margins(table: Table, margins: bool | None) -> Table:
    """Margins are left out if `margins` is true, kept as strategies if it is false, and otherwise refused."""
    m, n = table.cells.shape
    rows, cols = table.rows or range(m), table.cols or range(n)
    extra_rows: list[int] = []
    extra_cols: list[int] = []
    if margins is not False and (table.may_hide_margins or any(map(summaries_named, [*rows, *cols]))):
        with contextlib.suppress(OverflowError, TypeError), np.errstate(all="ignore"):  # no spreadsheet sums these
            payoffs = np.where(table.gaps(), np.nan, table.cells).astype(float)
            # Where two margins cross, the cell can hold anything.
            crossing = [j for j, name in enumerate(cols) if summaries_named(name)][: n - 1]
            for _ in range(2):
                extra_rows = _margins(np.delete(payoffs, crossing, axis=1), rows, table.may_hide_margins)
                crossing = extra_cols = _margins(np.delete(payoffs, extra_rows, axis=0).T, cols, table.may_hide_margins)
    found = [f"the row {rows[i]!r}" for i in extra_rows] + [f"the column {cols[j]!r}" for j in extra_cols]
    if found and not margins:
        reason = f"{' and '.join(found)} may sum up the others, or be played"
        raise ambiguous(reason, "margins=True to leave out what sums up, or margins=False")
    if margins and not found:
        raise GameError("no row or column is named as a total, mean, minimum or maximum of the others, and is one")
    if not found:
        return table
    return table.part([i for i in range(m) if i not in extra_rows], [j for j in range(n) if j not in extra_cols])


def _margins(payoffs: Floats, labels: Sequence[object], by_numbers_alone: bool) -> list[int]:
    """The rows that hold what their labels say, and those at the end that sum up the others under any name."""
    plain = [k for k, label in enumerate(labels) if not summaries_named(label)]
    found: list[int] = []
    for k in sorted(set(range(len(labels))) - set(plain)):
        summaries = summaries_named(labels[k])
        if plain and plain[0] < k < plain[-1] and np.nansum not in summaries:
            continue  # only a subtotal stands among the strategies
        # A total may add up strategies called Min and Max, but Max beside Min and Mid is just the top of a scale.
        above = [i for i in range(k) if i not in found] if np.nanmean in summaries else plain
        if any(_sums_up(payoffs[k], payoffs[others], summaries, _ROUNDING) for others in (plain, above)):
            found.append(k)

    def is_margin(k: int, others: Floats) -> bool:
        label, values = str(labels[k]), set(payoffs[k][~np.isnan(payoffs[k])])
        has_hint = k in plain and any(map(summaries_named, re.findall(r"\w+", label)))  # as in "Total (points)"
        is_telling = label[:1].isalpha() and (has_hint or len(values) >= _ENOUGH_VALUES)
        return k in found or (is_telling and _sums_up(payoffs[k], others, _ANY_SUMMARY, rounding=0.01))

    for start in range(len(labels))[-4:] if by_numbers_alone else []:
        if all(is_margin(k, payoffs[:start]) for k in range(start, len(labels))):
            return sorted({*found, *range(start, len(labels))})
    return found


def _sums_up(row: Floats, others: Floats, summaries: Summaries, rounding: float) -> bool:
    known = ~np.isnan(row) & ~np.isnan(others).all(axis=0)
    if len(others) < 2 or not known.any():
        return False
    slack = rounding * (np.nanmax(others) - np.nanmin(others))
    return any(
        np.allclose(
            summary(others[:, known], axis=0), row[known], 1e-6, 0 if summary in (np.nanmin, np.nanmax) else slack
        )
        for summary in summaries
    )
