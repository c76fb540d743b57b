"""Link each name in docs/reference.md to its entry, so that the page's source stays plain Markdown."""

from docutils import nodes
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

_PAGE = "docs/reference"
# Where a section's names are looked for first, since `playouts` and `study` are each in two modules.
_MODULES = {"teaching": ["teaching"], "planet-wars": ["games.planetwars"], "pictures": ["plot", "widgets"]}


def _ancestor(node, kind):
    while node is not None and not isinstance(node, kind):
        node = node.parent
    return node


def _heading_above(node):
    """The heading of the node's column, or None outside a table."""
    if (cell := _ancestor(node, nodes.entry)) is None:
        return None
    return _ancestor(cell, nodes.table).next_node(nodes.row)[cell.parent.index(cell)].astext()


def _link_names(app, tree, page):
    if page != _PAGE:
        return
    entries = app.env.domains["py"].objects
    for literal in list(tree.findall(nodes.literal)):
        name, column = literal.astext().removeprefix("gt."), _heading_above(literal)
        is_listed = column in ("Name", "Names")
        # In other columns, a word such as `minimax` is a field or an argument, and not the function.
        if _ancestor(literal, nodes.reference) is not None or (column and not is_listed and not name[0].isupper()):
            continue
        modules = _MODULES.get(_ancestor(literal, nodes.section)["ids"][0], [])
        paths = [*(f"gametheory.{module}.{name}" for module in modules), f"gametheory.{name}"]
        if entry := next((entries[path] for path in paths if path in entries), None):
            link = make_refnode(app.builder, page, entry.docname, entry.node_id, literal.deepcopy())
            literal.parent.replace(literal, link)
        elif is_listed:
            logging.getLogger(__name__).warning("%s has no entry to link to", name, location=page)


def setup(app):
    app.connect("doctree-resolved", _link_names)
