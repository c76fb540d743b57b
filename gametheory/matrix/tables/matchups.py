"""Tables with gaps: match-up charts, in which both players choose from one list, and logs of games."""

import functools
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory.errors import GameError
from gametheory.matrix.payoffs import check_shape, checked_payoffs, to_fraction
from gametheory.matrix.tables.numerals import read_cells
from gametheory.matrix.tables.table import COLUMNS_OPTION, OptionNeededError, Options, Table, ambiguous
from gametheory.matrix.types import Mask, Number, Numbers

_WIN_RATE = re.compile(r"win.*(rate|%|percent|pct|prob|chance|share)|(%|prob|chance).*win", re.IGNORECASE)
_CONSTANT_OPTION = "constant=NUMBER, what both sides' payoffs add up to: 1 or 100 for win rates, and 0 for gains"


PayoffsByCell = dict[tuple[int, int], list[Number]]


class Log(NamedTuple):
    """A table with one pair of strategies a line, sorted into cells."""

    table: Table  # of each cell's mean, with gaps
    payoffs: PayoffsByCell
    options: Options  # with the constant, if the lines show that it gives a cell from its reverse


def read_log(table: Table, options: Options) -> Log:
    options.refuse("a table with one pair of strategies a line", "index", "margins")
    names = [*map(str, table.cols or range(1, table.cells.shape[1] + 1))]
    wanted = [*map(str, options.columns or ())]
    if len(wanted) != 3 or len(set(wanted)) != 3 or any(names.count(name) != 1 for name in wanted):
        raise OptionNeededError(
            f"the columns are {display.listed(map(repr, names))}", f"Name three of them with {COLUMNS_OPTION}"
        )
    first, second, scored = map(names.index, wanted)
    column = read_cells(replace(table.part(range(len(table.cells)), [scored]), rows=None, cols=None), options)
    pairs = [*zip(table.cells[:, first].tolist(), table.cells[:, second].tolist(), strict=True)]
    if nameless := [k for k, pair in enumerate(pairs) if None in pair or "" in pair]:
        raise GameError(f"{column.place(nameless[0], 0)}: a strategy has no name")
    rows, cols = ([*dict.fromkeys(side)] for side in zip(*pairs, strict=True))
    is_chart = len(set(pairs)) < len(rows) * len(cols) and not set(rows).isdisjoint(cols)
    if is_chart:
        rows = cols = [*dict.fromkeys(name for pair in pairs for name in pair)]
        _check_spelling(rows)
    check_shape((len(rows), len(cols)))
    row_at, col_at = ({name: k for k, name in enumerate(side)} for side in (rows, cols))
    payoffs: PayoffsByCell = defaultdict(list)
    for (row, col), payoff, is_gap in zip(pairs, column.cells[:, 0].tolist(), column.gaps()[:, 0], strict=True):
        if not is_gap:
            payoffs[row_at[row], col_at[col]].append(payoff)
    constant = None if options.constant is None else _option_number("constant", options.constant)
    if is_chart and constant is None:
        has_mirror = any(i == j for i, j in payoffs)  # then the two sides may just share their names for moves
        if not any((j, i) in payoffs for i, j in payoffs if i != j):
            constant = column.constant or _full_score(wanted[2], column)
        elif column.constant and not has_mirror and _are_single_games(payoffs, column.constant):  # as 1-0 is
            constant = column.constant
    if is_chart and constant is not None and _are_single_games(payoffs, constant):
        payoffs = _from_both_seats(payoffs, constant)
    means = Table(np.full((len(rows), len(cols)), None), rows, cols, table.title, column.constant)
    for at, each in payoffs.items():
        means.cells[at] = _mean(each)
    return Log(replace(means, place=means.matchup), payoffs, replace(options, constant=constant))


def _are_single_games(payoffs: PayoffsByCell, constant: Number) -> bool:
    """They are if a pair met twice, or if each is a win, a draw or a loss. Other lines sum up a pair's games."""
    leads = {abs(2 * to_fraction(each[0]) - to_fraction(constant)) for each in payoffs.values()}
    return any(len(each) > 1 for each in payoffs.values()) or len(leads - {0}) <= 1


def _from_both_seats(payoffs: PayoffsByCell, constant: Number) -> PayoffsByCell:
    """A game of A against B is also one of B against A. A cell and its reverse list their games in one order."""
    reverse = _reverser(constant)
    pooled: PayoffsByCell = defaultdict(list)
    for (i, j), each in payoffs.items():
        pooled[i, j] += each
        pooled[j, i] += map(reverse, each)
    return pooled


def _reverser(constant: Number) -> Callable[[Number], Number]:
    """The function from one player's payoff to the other's."""
    total = to_fraction(constant)
    return functools.lru_cache(None, typed=True)(lambda payoff: _plainest(total - to_fraction(payoff)))


def _mean(payoffs: list[Number]) -> Number:
    if len(payoffs) == 1:
        return payoffs[0]
    total = sum(to_fraction(payoff) * count for payoff, count in Counter(payoffs).items())
    return _plainest(Fraction(total, len(payoffs)))


def check_not_a_list_of_pairs(first: Sequence[object], second: Sequence[object]) -> None:
    """Refuse two leading columns that run evenly through the pairs of two lists, as 1 1, 1 2, 2 1, 2 2 do."""
    pairs, m, n = Counter(zip(first, second, strict=True)), len(set(first)), len(set(second))
    if len(set(pairs.values())) > 1 or not (1 < m < len(pairs) and 1 < n < len(pairs)):
        return
    met = {frozenset(pair) for pair in pairs if pair[0] != pair[1]}
    if len(pairs) == m * n or len(met) == math.comb(len({*first, *second}), 2):
        raise ambiguous(
            "each line may be one pair of strategies, or a row of payoffs", f"{COLUMNS_OPTION} or index=False"
        )


def _check_spelling(names: list[object]) -> None:
    """One strategy under two spellings would become two, each with gaps."""
    spellings: dict[str, object] = {}
    for name in names:
        first = spellings.setdefault(unicodedata.normalize("NFKC", str(name)).casefold().strip(" ."), name)
        if first is not name:
            raise GameError(f"{first!r} and {name!r} look like one strategy; spell them alike, or further apart")


def _full_score(name: str, column: Table) -> int | None:
    """1 or 100, for a column that is named as a win rate and is plainly on one of those scales."""
    rates = column.cells[~column.gaps()].tolist()
    if not (_WIN_RATE.search(name) and rates and min(rates) >= 0):
        return None
    if max(rates) <= 1:
        return 1
    return 100 if 10 < max(rates) <= 100 else None


def filled(table: Table, options: Options) -> Table:
    """`table` with no gaps. A mirror match is even, and any other gap needs `constant` or `fill`."""
    gaps, cells = table.gaps(), table.cells
    constant = None if options.constant is None else _option_number("constant", options.constant)
    if constant is not None and table.constant is not None and not math.isclose(constant, table.constant):
        raise GameError(f"the payoffs add up to {display.number(table.constant)}, and not to the constant {constant}")
    if not gaps.any():
        return table if constant is None else replace(table, constant=constant)
    cells = checked_payoffs(np.where(gaps, 0, cells).tolist()).astype(object)
    mirror = table.mirror_columns()
    if mirror is not None:
        cells[:, mirror], gaps[:, mirror], constant = _completed(table, cells[:, mirror], gaps[:, mirror], constant)
    if gaps.any():
        empty_rows = np.flatnonzero(gaps.all(axis=1)).tolist()
        if empty_rows and table.delimiter:  # a footnote, more likely than a strategy
            i = empty_rows[0]
            raise GameError(
                f"{table.place(i, 0)}: {_why_missing(table.cells[i, 0])}, and the row has no payoffs at all"
            )
        if options.fill is None:
            i, j = np.argwhere(gaps)[0]
            reason = f"{table.place(i, j)}: {_why_missing(table.cells[i, j])}"
            if table.matchup(i, j) != table.place(i, j):
                reason += f" ({table.matchup(i, j)})"
            advice = "Give fill=NUMBER for the payoffs that are missing"
            if table.place(i, j) == table.matchup(i, j) and table.has_one_list() and constant is None:
                advice += f". If each line is one game, give {_CONSTANT_OPTION}"
            raise OptionNeededError(reason, advice)
        cells[gaps] = _option_number("fill", options.fill)
    return replace(table, cells=cells, constant=table.constant if constant is None else constant)


def _why_missing(cell: object) -> str:
    shown = repr(cell) if isinstance(cell, str) else cell
    return "the cell is empty" if cell is None or cell == "" else f"{shown} is not a finite number"


def _option_number(name: str, value: object) -> Number:
    try:
        return _plainest(to_fraction(value))
    except GameError:
        raise GameError(f"{name} must be a finite number, not {value!r}") from None


def _plainest(number: Fraction) -> Number:
    """An int or a float if one stands for `number`, so that a table of those does not turn into Fractions."""
    if number.denominator == 1:
        return int(number)
    return float(number) if 10**12 % number.denominator == 0 and abs(number) < 1000 else number


def _completed(
    table: Table, cells: Numbers, gaps: Mask, constant: Number | None
) -> tuple[Numbers, Mask, Number | None]:
    """A chart in mirror order with what follows from its symmetry, the gaps that are left, and its constant."""
    diagonal = np.eye(len(cells), dtype=bool)
    both, halves = ~gaps & ~gaps.T, gaps & ~gaps.T
    once = np.triu(both)
    sums = cells[once] + cells.T[once]
    known = table.constant if constant is None else constant
    expected = sums[:1] if known is None else known
    # The sums may differ by the rounding of floats, single ones included.
    errors = np.abs(sums[sums != expected] - expected)
    is_symmetric = not len(errors) or errors.max() * 10**7 <= np.abs(cells).max()
    if constant is None:
        # One pair of cells proves nothing, unless the labels say that both players choose from one list.
        is_chart = gaps[diagonal].all() and is_symmetric and (table.has_one_list() or both.sum() != 2)
        if is_chart and halves.any() and (table.has_one_list() or len(cells) > 2):
            i, j = np.argwhere(halves)[0]
            pair = replace(table, cols=table.rows).matchup(i, j)
            raise OptionNeededError(f"{pair} is missing, but its reverse is given", f"Give {_CONSTANT_OPTION}")
        if not (is_chart and len(sums)):
            return cells, gaps, None
        exact = (to_fraction(a) + to_fraction(b) for a, b in zip(cells[both][:100], cells.T[both], strict=False))
        constant = _plainest(min(exact, key=lambda total: total.denominator))  # the one with the least rounding
    elif not is_symmetric:
        raise GameError(f"some payoff and its reverse do not add up to {constant}, so no gap follows from the rest")
    cells[halves] = [*map(_reverser(constant), cells.T[halves])]
    cells[diagonal & gaps] = _plainest(to_fraction(constant) / 2)
    return cells, gaps & ~halves & ~diagonal, constant
