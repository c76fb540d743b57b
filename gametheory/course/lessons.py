"""The lessons as they are handed out: each can install the toolkit, and its links lead to a copy of the manual."""

import posixpath
import re
from importlib.metadata import version
from pathlib import Path

from gametheory.course import FILES
from gametheory.course.notebooks import Cell, as_notebook, cells_in, code, markdown
from gametheory.errors import GameError

LESSONS = sorted(FILES.glob("notebooks/*.ipynb"))
WHEEL = f"gametheory_toolkit-{version('gametheory-toolkit')}-py3-none-any.whl"
SOLUTION = "<details><summary>Solution"

_MANUAL = "docs/*.md", "docs/*.png", "data/results/*.png"
_FOR_THE_LECTURER = "## For the lecturer"
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?!\w+:|#)([^()#\s]+\.\w+|[^()#\s]*/[^()#\s]*)(#[^()\s]*)?\)")

# Where each file goes in the folder that is handed out.
_PLACES = {path: path.name for path in LESSONS} | {
    path: path.relative_to(FILES).as_posix() for pattern in _MANUAL for path in FILES.glob(pattern)
}

_INSTALL = """\
# This installs the toolkit, unless you have it already.{advice}
from importlib.metadata import distributions

if not list(distributions(name="gametheory-toolkit")):
    %pip install --quiet --no-compile "{wheel}" ipywidgets"""
_INSTALL_PYTORCH = """
if not list(distributions(name="pytorch-optimizer")):  # this brings PyTorch too, which is large, if you lack it
    %pip install --quiet --no-compile pytorch-optimizer"""
_UPLOAD = "\n# Put the wheel that it names beside this notebook first. On Colab, drag it into Files, at the left."


def course_files(*, solutions: bool = True, wheel_url: str | None = None) -> dict[str, bytes]:
    """The lessons and the manual, by their paths in the folder that is handed out."""
    files = {}
    for path, place in _PLACES.items():
        if path.suffix == ".ipynb":
            title, *cells = lesson_cells(path, solutions=solutions)
            trains = any("gt.learn(" in cell["source"] for cell in cells if cell["cell_type"] == "code")
            install = code("install", _installing(wheel_url) + _INSTALL_PYTORCH * trains)
            files[place] = as_notebook([title, install, *cells]).encode()
        elif path.suffix == ".md":
            files[place] = _relinked(path.read_text("utf-8"), path).encode()
        else:
            files[place] = path.read_bytes()
    return files


def lesson_cells(path: Path, *, solutions: bool) -> list[Cell]:
    cells = []
    for cell in cells_in(path):
        if not solutions and cell["source"].startswith(_FOR_THE_LECTURER):
            break
        if not solutions and cell["source"].startswith(SOLUTION):
            continue
        cell["metadata"].pop("wrong_answer", None)  # it is there for the tests
        is_prose = cell["cell_type"] == "markdown"
        cells.append(markdown(cell["id"], _relinked(cell["source"], path)) if is_prose else cell)
    return cells


def _installing(wheel_url: str | None) -> str:
    if wheel_url is None:
        return _INSTALL.format(advice=_UPLOAD, wheel=WHEEL)
    if not re.fullmatch(r"(https?|file)://[\w.:/%~+@-]+\.whl(\?[\w.%~+=&-]*)?", wheel_url):
        raise GameError(f"the wheel's address should look like https://example.org/{WHEEL}, and is {wheel_url!r}")
    return _INSTALL.format(advice="", wheel=wheel_url)


def _relinked(text: str, source: Path) -> str:
    """A link to something that is not handed out, such as source code, becomes its words."""

    def moved(link: re.Match[str]) -> str:
        picture, words, target, anchor = link.groups("")
        place = _PLACES.get(Path(posixpath.normpath((source.parent / target).as_posix())))
        if place is None:
            return words
        return f"{picture}[{words}]({'../' * _PLACES[source].count('/')}{place}{anchor})"

    return _LINK.sub(moved, text)


def write_missing(folder: Path, files: dict[str, bytes]) -> int:
    """Write the files that are not there yet, since one that is may hold someone's work. Returns how many differ."""
    differing = 0
    for place, content in files.items():
        if (path := folder / place).exists():
            differing += path.read_bytes() != content
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return differing
