"""A table on its way to being a game, and the options that say how to read it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory.errors import GameError
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import cell_name
from gametheory.matrix.types import Labels, Mask, Number, Numbers

NO_NAME = "", "Unnamed: 0"
BOTH_PLAYERS = re.compile(r"[/\\]|\bvs\b")  # a corner such as "Us / Them"
COLUMNS_OPTION = "columns=(ROW, COLUMN, PAYOFF)"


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
