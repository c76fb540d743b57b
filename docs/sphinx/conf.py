"""The website: python run.py docs. Its source is the whole checkout, so a link that works in a file works there."""

import re
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from gametheory.course.lessons import LESSONS, WHEEL, course_files

_ROOT = Path(__file__).parents[2]
_metadata = tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
project, release = _metadata["name"], _metadata["version"]

sys.path.append(str(Path(__file__).parent))
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "sphinx-mathjax-offline",
    "name_links",
]
include_patterns = ["index.rst", "*.md", "docs/**", "notebooks/*.ipynb"]
exclude_patterns = [".*", "**/.ipynb_checkpoints", "site"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"  # the lessons are shown as they were saved; the tests run them

default_role = "code"
_PLUMBING = "as_shown, blocks, cell_error, move_starts, moves_by_cell, shown_value, shown_values"
autodoc_default_options = {"members": True, "exclude-members": _PLUMBING}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings say in words what each argument takes
autodoc_preserve_defaults = True
napoleon_numpy_docstring = False  # that pass would undo _declare_no_types
# These two let one entry describe several names, as in "row, col: The strategies."
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("figures.js", {"defer": "defer"})]
html_show_copyright = html_copy_source = False
highlight_language = "none"
copybutton_exclude = ".gp, .go"  # prompts and output


def _skip_bare_fields(app, kind, name, member, skip, options):
    """Python gives each field of a NamedTuple a docstring that says nothing."""
    return True if str(member.__doc__).startswith("Alias for field number") else None


def _declare_no_types(app, kind, name, member, options, lines):
    """Napoleon takes the words before a colon for a type. A leading colon gives it an empty one."""
    described = [number + 1 for number, line in enumerate(lines) if line == "Returns:"]
    if lines and kind in ("attribute", "data", "property"):
        described.append(0)
    for number in described:
        lines[number] = re.sub(r"^(\s*)(?=\S)", r"\1: ", lines[number])


def _offer_downloads(app, page, template, context, tree):
    if not page.startswith("notebooks/") and page != "docs/install":
        return
    offers = {WHEEL: "the wheel", "course.zip": "the whole course, with the wheel"}
    if page.startswith("notebooks/"):
        offers = {f"{Path(page).name}.ipynb": "this lesson"} | offers
    links = " &middot; ".join(f'<a download href="../downloads/{name}">{words}</a>' for name, words in offers.items())
    context["body"] = context["body"].replace("</h1>", f"</h1><p><b>Download:</b> {links}</p>", 1)


def _write_downloads(app, error):
    """Where `html_baseurl` gives the site's address, the lessons fetch the wheel from there."""
    folder, address = Path(app.outdir) / "downloads", app.config.html_baseurl.rstrip("/")
    folder.mkdir(exist_ok=True)
    [wheel] = WheelBuilder(str(_ROOT)).build(directory=str(folder), versions=["standard"])
    files = course_files(wheel_url=f"{address}/downloads/{WHEEL}" if address else None)
    for lesson in LESSONS:
        (folder / lesson.name).write_bytes(files[lesson.name])
    with zipfile.ZipFile(folder / "course.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(wheel, f"course/{WHEEL}")
        for place, content in files.items():
            archive.writestr(f"course/{place}", content)


def setup(app):
    app.connect("autodoc-process-docstring", _declare_no_types, priority=400)  # before Napoleon
    app.connect("html-page-context", _offer_downloads)
    app.connect("build-finished", _write_downloads)
    app.connect("autodoc-skip-member", _skip_bare_fields)
