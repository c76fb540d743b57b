"""The pictures of the graphical method and of a tree, as strokes and captions."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from gametheory import display
from gametheory.display.blocks import LETTER_WIDTH, Caption, Drawing, Point, Stroke
from gametheory.errors import LimitError
from gametheory.teaching.players import Player
from gametheory.teaching.trees import Branch

MAX_DRAWN_LEAVES = 64

_WIDTH, _HEIGHT = 9.0, 6.5
_LINE = 0.42  # the height of a line of text
_PLY = 1.9


def graph(player: Player, corners: Sequence[Fraction], best: Sequence[Fraction]) -> Drawing:
    """A line for each reply to a player with two moves, the envelope through `corners`, and its `best` points."""
    (first, second), low, high = player.payoffs, player.payoffs.min(), player.payoffs.max()

    def at(share: Fraction | int, payoff: Fraction) -> Point:
        return float(share) * _WIDTH, 0.4 + float((payoff - low) / (high - low or 1)) * (_HEIGHT - 0.8)

    def on_envelope(share: Fraction) -> Point:
        return at(share, player.security((share, 1 - share)))

    strokes = [Stroke([(0, _HEIGHT), (0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT)], "thin")]
    strokes += [Stroke([at(0, start), at(1, end)], "plain") for start, end in zip(second, first, strict=True)]
    strokes.append(Stroke([*map(on_envelope, corners)], "bold"))
    for x, y in map(on_envelope, best):
        strokes += [Stroke([(x, 0), (x, y)], "dashed"), Stroke(_polygon((x, y), 0.11, 16), "spot")]

    middle = (best[0] + best[-1]) / 2
    (x, y), value = on_envelope(middle), player.security((middle, 1 - middle))
    captions = [Caption((min(max(x, 1), _WIDTH - 1), max(y - player.sign * 0.7, 0.2)), f"V = {value}")]

    starts, ends = sorted(set(second)), sorted(zip(first, player.opponent.moves, strict=True))
    for start, y in zip(starts, _spread([at(0, start)[1] for start in starts], _LINE), strict=True):
        captions.append(Caption((-0.15, y), str(start), "right"))
    for (end, reply), y in zip(ends, _spread([at(1, end)[1] for end, _ in ends], _LINE), strict=True):
        captions.append(Caption((_WIDTH + 0.15, y), f"{end} ({player.opponent.labels[reply]})", "left"))
    ticks = sorted({Fraction(0), *best, Fraction(1)})
    gap = LETTER_WIDTH * max(len(str(tick)) for tick in ticks)
    for tick, x in zip(ticks, _spread([float(tick) * _WIDTH for tick in ticks], gap), strict=True):
        captions.append(Caption((x, -0.3), str(tick)))
    captions.append(Caption((_WIDTH / 2, -0.85), f"{player.letter}, the probability of {player.name(0)}"))
    return Drawing(f"The payoff against each {player.opponent.noun}, with the envelope in bold", strokes, captions)


def _spread(places: list[float], gap: float) -> list[float]:
    """The nearest places to these sorted ones that are all `gap` apart."""
    from scipy.optimize import isotonic_regression

    packed = isotonic_regression([place - k * gap for k, place in enumerate(places)]).x
    return [float(place) + k * gap for k, place in enumerate(packed)]


def _polygon(centre: Point, radius: float, sides: int) -> list[Point]:
    """A regular one, with a corner at the top, or at the bottom if the radius is negative."""
    angles = (2 * math.pi * k / sides for k in range(sides + 1))
    return [(centre[0] + radius * math.sin(angle), centre[1] + radius * math.cos(angle)) for angle in angles]


def tree(root: Branch, note: Callable[[Branch], str | None] = lambda _: "") -> Drawing:
    """A tree with its leaves' payoffs and letters. `note` goes under each node, and is None if that is pruned."""
    leaves = root.leaves
    if len(leaves) > MAX_DRAWN_LEAVES:
        raise LimitError(f"a tree is drawn with at most {MAX_DRAWN_LEAVES} leaves, and this has {len(leaves)}")
    # A move's name stands half way down, where neighbours are half as far apart.
    names = [2 * display.text_width(branch.move) / len(branch.leaves) for branch in root.walk()]
    widest = max(*names, *(len(str(leaf.value)) for leaf in leaves))
    spacing = max(LETTER_WIDTH * (widest + 1), min(1.2, 14 / len(leaves)))
    strokes, captions, in_words = list[Stroke](), list[Caption](), list[str]()

    def across(branch: Branch) -> float:
        if not branch.children:
            return spacing * leaves.index(branch)
        return (across(branch.children[0]) + across(branch.children[-1])) / 2

    def draw(branch: Branch, depth: int) -> None:
        x, y, remark = across(branch), -_PLY * depth, note(branch)
        what = branch.kind if branch.children else f"{branch.letter} = {branch.value}"
        words = (f"{branch.move}:" if branch.move else "", what, "(pruned)" if remark is None else remark)
        in_words.append("  " * depth + " ".join(filter(None, words)))
        for child in branch.children:
            end = across(child)
            strokes.append(Stroke([(x, y), (end, y - _PLY)], "dashed" if note(child) is None else "thin"))
            if child.move:
                captions.append(Caption((x + 0.6 * (end - x), y - 0.6 * _PLY), child.move))
            draw(child, depth + 1)
        if not branch.children:
            captions.extend([Caption((x, y - 0.3), str(branch.value)), Caption((x, y - 0.75), branch.letter)])
        else:
            strokes.append(_node(branch.kind, (x, y)))
        if remark:  # below the node, since beside it a branch could pass for a minus sign
            captions.append(Caption((x, y - 0.5), remark))

    draw(root, 0)
    bottom = min(caption.at[1] for caption in captions) - 0.8
    for place, kind in enumerate(["MAX", "MIN", "chance"] if root.has_chance else ["MAX", "MIN"]):
        strokes.append(_node(kind, (2 * place, bottom)))
        captions.append(Caption((2 * place + 0.35, bottom), kind, "left"))
    return Drawing("A game tree", strokes, captions, in_words)


def _node(kind: str, at: Point) -> Stroke:
    if kind == "chance":
        return Stroke(_polygon(at, 0.18, 16), "spot")
    return Stroke(_polygon(at, 0.27, 3), "MAX") if kind == "MAX" else Stroke(_polygon(at, -0.27, 3), "MIN")
