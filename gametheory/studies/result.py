"""What `study` returns, and its files."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from gametheory import display
from gametheory.display.page import as_latex
from gametheory.errors import GameError
from gametheory.studies import findings
from gametheory.studies.design import Setting


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """How Nash, maximin and any other bots scored. `gt.plot.study` draws it.

    Attributes:
        table: A row for each `evaluator`, number of `candidates`, `depth`, `noise`, `bot` and `opponent`. It has the
            bot's `score` from 0 to 1, the `low` and `high` ends of its 95% interval, and how many `games` were played.
        method: How the scores were found, and what they mean.
        stake: In a game that was listed, the payoff that scores 1. If matches were played, None.
    """

    table: pd.DataFrame
    method: str
    stake: float | None
    _gaps: dict[Setting, float]

    _repr_html_ = display.notebook_view

    @property
    def gains(self) -> pd.DataFrame:
        """Nash's score less maximin's, by setting and `opponent`. A challenger that failed its control has no row."""
        return findings.gains_in(self.table)

    def blocks(self) -> list[display.Block]:
        """What was found, for any medium to show."""
        meaning = findings.MEANINGS.get(findings.opponents_in(self.table)[0], "")
        headline = "Nash, which mixes its moves, against maximin, which takes the best worst case"
        return [headline, *findings.sentences(self.table, self._gaps), f"{self.method} {meaning}".strip()]

    def __repr__(self) -> str:
        return display.as_text(self.blocks(), style=display.TextStyle(width=100))

    def to_csv(self) -> str:
        """The table. A name that a spreadsheet would take for a formula gets an apostrophe in front."""
        names = self.table[["evaluator", "bot", "opponent"]].replace(r"^(?=[\s=+@-])", "'", regex=True)
        return self.table.assign(**names).to_csv(index=False, lineterminator="\n")

    def to_latex(self, *, standalone: bool = True) -> str:
        """The sentences, and a table for each setting: a whole document or, without `standalone`, a part of one."""
        blocks = self.blocks()
        for setting, rows in findings.by_setting(self.table):
            cells = {pair: findings.percent(score) for pair, score in findings.scores_in(rows).items()}
            opponents = [*dict.fromkeys([*rows["bot"], *rows["opponent"]])]
            lines: list[list[display.blocks.Part]] = [["", *map(display.one_line, opponents)]]
            for bot in rows["bot"].unique():
                lines.append([display.one_line(bot), *(cells.get((bot, other), "") for other in opponents)])
            blocks += f"Each row's score against each column, with {findings.described(setting)}:", display.Table(lines)
        return as_latex(blocks, standalone=standalone)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a .csv file, or to a .tex file as a whole document."""
        writers = {".csv": self.to_csv, ".tex": self.to_latex}
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise GameError(f"a study is saved as .csv or .tex, not as {Path(path).name}")
        Path(path).write_text(writers[suffix](), encoding="utf-8")
