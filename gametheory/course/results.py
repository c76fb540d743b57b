"""Shows an experiment's published results."""

import json

from IPython.display import HTML, Image, Markdown, display

from gametheory.course import FILES


def show(name: str, table: bool = True) -> None:
    """The experiment's figure, its main table and its method."""
    saved = FILES / "data/results" / name
    facts = json.loads(saved.with_suffix(".json").read_text("utf-8"))
    display(Image(saved.with_suffix(".png").read_bytes(), metadata={"alt": facts["question"]}))  # IPython 7 has no alt=
    if table:
        display(HTML(saved.with_suffix(".html").read_text("utf-8")))
    display(Markdown(f"*Method of `{name}`:* {facts['method']}"))
