"""The views of the small games, of trees with hidden information, and of solved Markov games."""

from gametheory.display.blocks import NEUTRAL, OWNERS
from gametheory.extensive.from_position import tree_of
from gametheory.extensive.game import ExtensiveGame
from gametheory.extensive.solution import TreeSolution
from gametheory.games.duelling import (
    FLOOR,
    MOST_MOBILITY,
    STANCES,
    Duel,
    Fighter,
    SimultaneousDuel,
    news,
    openings,
    turns_left,
)
from gametheory.games.grids import Pursuit, Soccer
from gametheory.games.poker import Kuhn
from gametheory.games.trees import HiddenTree
from gametheory.markov.solution import MarkovSolution
from gametheory.plot.boards import board, first_decision, policy, size_of_board, size_of_policy
from gametheory.plot.game_trees import game_tree, size_of, why_not_drawn
from gametheory.views.markup import as_html, cell, heading, image, summary, svg_image, table, view


@view.register
def _tree(thing: ExtensiveGame | HiddenTree | Kuhn) -> str:
    game = tree_of(thing)
    return as_html([repr(game)]) + _tree_picture(game, game)


@view.register
def _tree_solution(solution: TreeSolution) -> str:
    return summary(solution.blocks()) + _tree_picture(solution, solution.game)


def _tree_picture(thing: ExtensiveGame | TreeSolution, game: ExtensiveGame) -> str:
    if reason := why_not_drawn(game):
        return as_html([f"There is no picture, since {reason}."])
    return image(lambda ax: game_tree(thing, ax), size_of(game), "The game tree")


@view.register
def _board(position: Soccer | Pursuit) -> str:
    return image(lambda ax: board(position, ax), size_of_board(position), repr(position))


@view.register
def _markov_solution(solution: MarkovSolution) -> str:
    def picture(player: int) -> str:
        return image(
            lambda ax: policy(solution, None, player, ax), size_of_policy(solution.start), f"Player {player}'s policy"
        )

    has_pictures = isinstance(solution.start, Soccer | Pursuit) and first_decision(solution.start) is not None
    return summary(solution.blocks()) + (picture(1) + picture(2) if has_pictures else "")


@view.register
def _duel(duel: Duel | SimultaneousDuel) -> str:
    bout = duel.bout
    shapes = f'<path d="M10 20V130H{90 + 60 * FLOOR}V20" fill="none" stroke="{NEUTRAL}" stroke-width="3"/>'
    for line, name in enumerate(STANCES):
        shapes += f'<text x="462" y="{49 + 28 * line}" fill="{NEUTRAL}" font-size="12">{name}</text>'
    lines = [[*map(heading, ("", "health", "mobility", "stance", "flanked"))]]
    for player, fighter in (1, bout.first), (2, bout.second):
        shapes += _fighter(player, fighter)
        flanked = ("no", "once", "twice")[fighter.flanks]
        facts = str(fighter.health), f"{fighter.mobility} of {MOST_MOBILITY}", STANCES[fighter.stance], flanked
        lines.append([heading(f"fighter {player}"), *map(cell, facts)])
    note = f"The arm shows the stance, and a ring marks an open line. {turns_left(bout)}."
    picture = svg_image(shapes, (510, 136), "The two fighters", "font-family='sans-serif'")
    return f"{picture}{table(lines)}<small>{note}</small>{as_html(news(bout))}"


def _fighter(player: int, fighter: Fighter) -> str:
    x, facing = (50 + 60 * fighter.room, 1) if player == 1 else (50 + 60 * (FLOOR - fighter.room), -1)
    body = f"M{x} 48V95l-12 35m12 -35l12 35M{x} 68L{x + 26 * facing} {45 + 28 * fighter.stance}"
    rings = "".join(
        f'<circle cx="{x - 20 * facing}" cy="{45 + 28 * line}" r="5" fill="none" stroke="{NEUTRAL}"/>'
        for line in range(len(STANCES))
        if openings(fighter) >> line & 1
    )
    return (
        f'<circle cx="{x}" cy="36" r="12" fill="{OWNERS[player]}"/>'
        f'<path d="{body}" fill="none" stroke="{OWNERS[player]}" stroke-width="5"/>'
        f'<text x="{x}" y="41" text-anchor="middle" font-size="14">{player}</text>{rings}'
    )
