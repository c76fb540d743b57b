"""A page of steps, which prints as text, shows itself in Jupyter, and exports as LaTeX."""

from dataclasses import dataclass
from pathlib import Path

from gametheory._runtime.hooks import notebook_view
from gametheory.display.blocks import Step
from gametheory.display.labels import one_line
from gametheory.display.latex import as_latex
from gametheory.display.text import TextStyle, as_text
from gametheory.errors import GameError

_STYLE = TextStyle(width=100)


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    """Steps under a title. A slice of it, such as `page[:2]`, is a page with only those steps."""

    title: str
    steps: list[Step]

    _repr_html_ = notebook_view

    def to_latex(self, *, standalone: bool = True) -> str:
        """The page as a whole LaTeX document or, without `standalone`, as a part to put in your own."""
        return as_latex(self.steps, one_line(self.title), standalone=standalone)

    def save(self, path: str | Path) -> None:
        """Write the page to a .tex file, as a whole document, or to a .txt file."""
        path = Path(path)
        if path.suffix not in (".tex", ".txt"):
            raise GameError(f"a page is saved as .tex or .txt, not as {path.name}")
        path.write_text(self.to_latex() if path.suffix == ".tex" else f"{self}\n", encoding="utf-8")

    def __getitem__(self, which: int | slice) -> "Page":
        return Page(self.title, self.steps[which] if isinstance(which, slice) else [self.steps[which]])

    def __repr__(self) -> str:
        heading = [one_line(self.title)] if self.title.strip() else []
        return "\n\n".join([*heading, *(as_text([step], style=_STYLE) for step in self.steps)])
