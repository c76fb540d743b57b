"""Shows an experiment's published results."""

import json

from IPython.display import HTML, Image, Markdown, display

from gametheory.course import FILES

_RESULTS = FILES / "data/results"


def figure(name: str, description: str) -> None:
    """One figure, by its file's name."""
    display(Image((_RESULTS / f"{name}.png").read_bytes(), metadata={"alt": description}))  # IPython 7 has no alt=


def show(name: str, table: bool = True) -> None:
    """The experiment's figure, its main table and its method."""
    saved = _RESULTS / name
    facts = json.loads(saved.with_suffix(".json").read_text("utf-8"))
    figure(name, facts["question"])
    if table:
        display(HTML(saved.with_suffix(".html").read_text("utf-8")))
    display(Markdown(f"*Method of `{name}`:* {facts['method']}"))
