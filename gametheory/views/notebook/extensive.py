"""The views of game trees with hidden information, and of their solutions."""

from gametheory.extensive.from_position import tree_of
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.solution import TreeSolution
from gametheory.games.poker import Kuhn
from gametheory.games.trees import HiddenTree
from gametheory.views.notebook.markup import block, image, summary
from gametheory.views.plots.extensive import can_draw, game_tree, size_of


def view(thing: object) -> str | None:
    match thing:
        case TreeSolution():
            return summary(thing.blocks()) + _picture(thing, thing.game)
        case ExtensiveGame() | HiddenTree() | Kuhn():
            game = tree_of(thing)
            return block(repr(game)) + _picture(game, game)
    return None


def _picture(thing: ExtensiveGame | TreeSolution, game: ExtensiveGame) -> str:
    return image(lambda ax: game_tree(thing, ax), size_of(game), "The game tree") if can_draw(game) else ""
