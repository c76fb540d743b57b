"""A table on its way to being a game, the options that say how to read it, and its margins, such as totals."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import cell_name
from gametheory.matrix.types import Floats, Labels, Mask, Number, Numbers

NO_NAME = "", "Unnamed: 0"
BOTH_PLAYERS = re.compile(r"[/\\]|\bvs\b")  # a corner such as "Us / Them"
COLUMNS_OPTION = "columns=(ROW, COLUMN, PAYOFF)"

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


@dataclass(frozen=True)
class Options:
    """What the user has said about a table. None leaves it to the table, which must then leave no doubt."""

    header: bool | None = None
    index: bool | None = None
    decimal: str | None = None
    pairs: bool | None = None
    margins: bool | None = None
    fill: Number | str | None = None
    constant: Number | str | None = None
    columns: Sequence[str] | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise GameError(f"decimal must be '.' or ',', not {self.decimal!r}")

    def refuse(self, source: str, *names: str) -> None:
        """Refuse the options `names`, or with no names any option, since they mean nothing for `source`."""
        settings = {name: getattr(self, name) for name in names or vars(self)}
        if given := [name for name, value in settings.items() if value is not None and value is not False]:
            raise GameError(f"{source} does not take the option {given[0]}")


class OptionNeededError(GameError):
    """A table that cannot be read until the user says more. `advice` spells the options as Python does."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason, advice)
        self.reason, self.advice = reason, advice

    def __str__(self) -> str:
        return f"{self.reason}. {self.advice}"

    def with_flags(self) -> str:
        """The message, with the options as a command spells them."""
        advice = re.sub(r"\((\w+), (\w+), (\w+)\)", r"\1 \2 \3", self.advice)
        for python, flag in (r"(\w+)=True", r"--\1"), (r"(\w+)=False", r"--no-\1"), (r"(\w+)=", r"--\1 "):
            advice = re.sub(python, flag, advice)
        return f"{self.reason}. {advice}"


def ambiguous(reason: str, choices: str) -> OptionNeededError:
    return OptionNeededError(f"the table is ambiguous: {reason}", f"Say which with {choices}")


@dataclass(frozen=True)
class Table:
    """Cells with their labels."""

    cells: Numbers
    rows: Labels | None = None
    cols: Labels | None = None
    title: str = ""
    constant: Number | None = None
    place: Callable[[int, int], str] = cell_name  # where the user will find a cell
    delimiter: str = ""  # if it is from a file
    may_hide_margins: bool = False  # from a file that `write_game` cannot have written

    def gaps(self) -> Mask:
        """Which cells hold no payoff, once they have been read: the only text left is in the gaps."""
        if self.cells.dtype != object:
            return self.cells != self.cells
        gaps = [
            cell is None or isinstance(cell, str) or (isinstance(cell, (float, np.floating)) and cell != cell)
            for cell in self.cells.flat
        ]
        return np.reshape(gaps, self.cells.shape)

    def part(self, rows: Sequence[int], cols: Sequence[int]) -> "Table":
        return replace(
            self,
            cells=self.cells[np.ix_(rows, cols)],
            rows=self.rows and [self.rows[i] for i in rows],
            cols=self.cols and [self.cols[j] for j in cols],
            place=lambda i, j: self.place(rows[i], cols[j]),
        )

    def has_one_list(self) -> bool:
        """Whether the labels say that both players choose from the same strategies."""
        return bool(self.rows and self.cols and Counter(self.rows) == Counter(set(self.cols)))

    def mirror_columns(self) -> list[int] | None:
        """For each row, the column of the same strategy, if the table may be a match-up chart."""
        m, n = self.cells.shape
        if m != n:
            return None
        if self.rows and self.cols and self.has_one_list():
            return [list(self.cols).index(name) for name in self.rows]
        return list(range(m))  # the columns' labels are often cut short

    def to_game(self) -> MatrixGame:
        return MatrixGame(self.cells, self.rows, self.cols, title=self.title, constant=self.constant or 0)

    def matchup(self, i: int, j: int) -> str:
        return f"{self.rows[i]} against {self.cols[j]}" if self.rows and self.cols else self.place(i, j)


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
