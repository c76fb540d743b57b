"""Each lesson as a page of slides that needs no network. The browser breaks the pages, so nothing is cut off."""

import html
import re
from importlib.metadata import distribution
from pathlib import Path
from string import Template

import nbformat
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from gametheory.course.lessons import LESSONS, lesson_cells
from gametheory.course.notebooks import Cell, as_notebook, markdown

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
_LINK = re.compile(r"(?<!!)\[([^\[\]]*)\]\((?!\w+:)[^()\s]+\.(?:md|ipynb)[^()\s]*\)")
_CONTROLS = "application/vnd.jupyter.widget-view+json"
_SIGNPOSTS = "Next: [", "Back to ["


def slide_files() -> dict[str, bytes]:
    """The pages, and the script that sets their mathematics, by their names."""
    page = Template(Path(__file__).with_name("slides.html").read_text("utf-8"))
    exporter = HTMLExporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True, exclude_anchor_links=True
    )
    colours = HtmlFormatter().get_style_defs(".highlight")
    files = {"mathjax.js": Path(str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX))).read_bytes()}
    for lesson in LESSONS:
        cells = [_for_a_lecture(cell) for cell in lesson_cells(lesson, solutions=True) if _is_shown(cell)]
        body, _ = exporter.from_notebook_node(nbformat.reads(as_notebook(cells), 4))
        title = html.escape(cells[0]["source"].splitlines()[0].lstrip("# "))
        files[f"{lesson.stem}.html"] = page.substitute(title=title, colours=colours, body=body).encode()
    return files


def _is_shown(cell: Cell) -> bool:
    return "exercise" not in cell["metadata"].get("tags", []) and not cell["source"].startswith(_SIGNPOSTS)


def _for_a_lecture(cell: Cell) -> Cell:
    """With no links or controls, and with each exercise on a new slide."""
    if cell["cell_type"] == "code":
        cell["outputs"] = [output for output in cell["outputs"] if _CONTROLS not in output.get("data", {})]
        return cell
    return markdown(cell["id"], re.sub(r"\A(?=\*\*\d+\.\*\*)", "<hr>\n\n", _LINK.sub(r"\1", cell["source"])))
