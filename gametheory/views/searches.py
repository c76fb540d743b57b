"""The views of what searches and self-play find."""

from gametheory.learning.value import LearntValue
from gametheory.plot.results import bracket, bracket_size, learning_curve
from gametheory.plot.search_trees import TreeDrawing, TreeLayout
from gametheory.search.alphabeta.search import SearchResult
from gametheory.search.alphabeta.tree import Node
from gametheory.search.comparison_result import Comparison
from gametheory.views.markup import image, summary, view
from gametheory.views.matrices import MEANS, with_matrix


@view.register
def _comparison(result: Comparison) -> str:
    picture = image(lambda ax: bracket(result, ax), bracket_size(result), result.headline())
    title = MEANS if result.estimate else "" if result.depth == 1 else "V after each pair of moves"
    if type(result.position).__module__.startswith("gametheory.planetwars."):
        from gametheory.views.planets import comparison_view  # other games never load this

        return picture + comparison_view(result, title)
    return picture + with_matrix(result.blocks(), result.matrix, result.row, result.col, title, result.cell_error)


@view.register
def _search(result: SearchResult) -> str:
    if result.tree is None:
        return summary(result.blocks())
    layout = TreeLayout(result)
    return summary(result.blocks(), layout.numbers.show) + tree_picture(layout)


@view.register
def _node(node: Node) -> str:
    return tree_picture(TreeLayout(node))


@view.register
def _learnt_value(value: LearntValue) -> str:
    return summary(value.blocks()) + image(lambda ax: learning_curve(value, ax), (6, 3.2), "The learning curve")


def tree_picture(layout: TreeLayout, step: int | None = None) -> str:
    drawing = TreeDrawing(layout)
    return image(lambda ax: drawing.draw(ax, step), drawing.size, "The searched tree")
