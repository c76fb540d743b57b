"""An experiment's tables, figure and record: in memory, on the screen and in files."""

import base64
import html
import importlib
import io
import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

import gametheory as gt
from experiments.lab.tables import MATCH_COLUMNS, Column, described, latex, readable

RESULTS = Path(__file__).parents[2] / "data/results"
ONLY_TABLE = ""  # the name of an experiment's table, if it has just one

SERIES = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#777777"  # Okabe and Ito's, and grey
_STYLE = {"axes.prop_cycle": mpl.cycler(color=SERIES), "pdf.fonttype": 42}  # journals refuse Type 3 fonts


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a run found.

    Attributes:
        tables: Its tables by name, with short column names for code to use.
        facts: How it was made: the question, method, seed, sizes, commit and hardware.
        folder: Where its files are.
    """

    tables: dict[str, pd.DataFrame]
    facts: dict
    folder: Path

    @property
    def table(self) -> pd.DataFrame:
        """The main table."""
        return next(iter(self.tables.values()))

    def columns(self, name: str | None = None) -> dict[str, Column]:
        """How each column of a table, by default the main one, is shown."""
        return described(self._table(name), MATCH_COLUMNS | getattr(self._experiment, "COLUMNS", {}))

    def readable(self, name: str | None = None) -> pd.DataFrame:
        """A table, by default the main one, rounded and with its headings."""
        return readable(self._table(name), self.columns(name))

    @property
    def further_figures(self) -> list[str]:
        """The names that `figure` takes."""
        return list(getattr(self._experiment, "FIGURES", ()))

    def figure(self, name: str | None = None) -> Figure:
        """A figure, by default the main one. That of a sweep has a part for each value."""
        experiment, parts = self._experiment, self._parts()
        main = experiment.draw, getattr(experiment, "INCHES", (7.5, 4.5))
        draw, (width, height) = main if name is None else experiment.FIGURES[name]
        panels = getattr(experiment, "PANELS", ()) if name is None else ()
        with mpl.rc_context(_STYLE):
            figure = Figure(figsize=(width, height * len(parts)), layout="constrained")
            figure.suptitle(self.facts["question"], size=11)
            for area, (title, tables) in zip(figure.subfigures(len(parts), squeeze=False).flat, parts, strict=True):
                if title:
                    area.suptitle(title, size=10, parse_math=False)
                draw(tables.get(ONLY_TABLE, tables), area.subplots(*panels))
        return figure

    def png(self) -> bytes:
        """The figure, at a notebook's size."""
        picture = io.BytesIO()
        self.figure().savefig(picture, format="png", dpi=80)
        return picture.getvalue()

    def save(self) -> None:
        """Write the tables as CSV and LaTeX, the main one as HTML, figures as PDF and PNG, and the facts as JSON."""
        folder, stem, headings = self.folder, self.facts["name"], {}
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            columns = self.columns(name)
            headings[name] = {short: column.heading for short, column in columns.items()}
            path = _table_path(folder, stem, name)
            table.rename(columns=headings[name]).to_csv(path, index=False, float_format="%.9g", lineterminator="\n")
            path.with_suffix(".tex").write_text(latex(table, columns), "utf-8")
        (folder / f"{stem}.html").write_text(self.readable().to_html(index=False, border=0), "utf-8")
        (folder / f"{stem}.json").write_text(json.dumps(self.facts | {"tables": headings}, indent=2) + "\n", "utf-8")
        figures = {stem: self.figure()} | {f"{stem}-{name}": self.figure(name) for name in self.further_figures}
        with mpl.rc_context(_STYLE):
            for name, figure in figures.items():
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
                figure.savefig(folder / f"{name}.png", dpi=110)

    def __repr__(self) -> str:
        tables = (self.readable(name).to_string(index=False) for name in self.tables)
        return "\n\n".join([self.facts["question"], *tables])

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png()).decode()}"
        tables = (self.readable(name).to_html(index=False, border=0) for name in self.tables)
        return f'<img alt="{html.escape(self.facts["question"])}" src="{source}">' + "".join(tables)

    @property
    def _experiment(self) -> ModuleType:
        return importlib.import_module(f"experiments.{self.facts['experiment']}")

    def _table(self, name: str | None) -> pd.DataFrame:
        return self.table if name is None else self.tables[name]

    def _parts(self) -> list[tuple[str, dict[str, pd.DataFrame]]]:
        """A title and the tables for each run of a sweep."""
        if not self.facts["swept"]:
            return [("", self.tables)]
        column = swept_column(self.facts["swept"])

        def rows(table: pd.DataFrame, value: object) -> pd.DataFrame:
            return table[table[column] == value].drop(columns=column).reset_index(drop=True)

        return [
            (f"{self.facts['swept']} = {value}", {name: rows(table, value) for name, table in self.tables.items()})
            for value in self.table[column].unique()
        ]


def load(name: str, folder: str | PathLike[str] = RESULTS) -> Result:
    """A result that was saved, by default the published one.

    Args:
        name: The experiment's name, or that of a sweep's files, such as "self_play-by-turns".
        folder: Where it was saved.
    """
    path = Path(folder, f"{name}.json")
    if not path.exists():
        raise gt.GameError(f"{folder} has no result named {name}")
    facts, tables = json.loads(path.read_text("utf-8")), {}
    for part, headings in facts.pop("tables").items():
        table = pd.read_csv(_table_path(path.parent, name, part), keep_default_na=False, na_values=[""])
        tables[part] = table.set_axis(list(headings), axis="columns")
    return Result(tables, facts, path.parent)


def swept_column(setting: str) -> str:
    """Not the setting's own name, which the experiment may already have as a column."""
    return f"swept_{setting}"


def _table_path(folder: Path, stem: str, name: str) -> Path:
    return folder / (f"{stem}.csv" if name == ONLY_TABLE else f"{stem}-{name}.csv")
