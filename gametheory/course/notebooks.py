"""Notebooks as plain JSON, so that handing out the course needs no Jupyter."""

import json
from pathlib import Path
from typing import NotRequired, TypedDict


class Cell(TypedDict):
    cell_type: str
    id: str
    metadata: dict
    source: str
    execution_count: NotRequired[int | None]
    outputs: NotRequired[list[dict]]


def markdown(name: str, source: str) -> Cell:
    return Cell(cell_type="markdown", id=name, metadata={}, source=source)


def code(name: str, source: str) -> Cell:
    return Cell(cell_type="code", id=name, metadata={}, source=source, execution_count=None, outputs=[])


def cells_in(path: Path) -> list[Cell]:
    """Each has one string as its source, which a file may keep as a list of lines."""
    return [cell | {"source": "".join(cell["source"])} for cell in json.loads(path.read_bytes())["cells"]]


def as_notebook(cells: list[Cell]) -> str:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
