"""The pictures in worked steps."""

import numpy as np
from matplotlib.axes import Axes

from gametheory import display
from gametheory.display.blocks import LETTER_WIDTH, Drawing
from gametheory.display.colours import FIRST, NEUTRAL, SECOND, VALUE
from gametheory.plot.style import ink, plain

_INCHES = 0.44  # for each of a drawing's centimetres
_MARGIN = 0.4
_PATHS = {
    "thin": (NEUTRAL, "-", 1.2),
    "plain": (FIRST, "-", 1.2),
    "bold": (SECOND, "-", 4),
    "dashed": (NEUTRAL, ":", 1),
}
_FILLS = {"MAX": FIRST, "MIN": SECOND, "spot": VALUE}
_LEFT_OF_ANCHOR = {"left": 0, "center": 0.5, "right": 1}


def size_of(drawing: Drawing) -> tuple[float, float]:
    left, right, bottom, top = _bounds(drawing)
    return (right - left) * _INCHES, (top - bottom) * _INCHES


def draw(drawing: Drawing, ax: Axes) -> None:
    for stroke in drawing.strokes:
        across, up = np.transpose(stroke.points)
        if stroke.style in _FILLS:
            ax.fill(across, up, color=_FILLS[stroke.style], zorder=3)
        else:
            colour, dashes, width = _PATHS[stroke.style]
            ax.plot(across, up, dashes, color=colour, linewidth=width)
    behind = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 0.5}
    for caption in drawing.captions:
        ax.text(*caption.at, plain(caption.text, 80), ha=caption.align, va="center", color=ink(), size=10, bbox=behind)
    ax.axis(_bounds(drawing))
    ax.set_axis_off()


def _bounds(drawing: Drawing) -> tuple[float, float, float, float]:
    points = [point for stroke in drawing.strokes for point in stroke.points]
    for (x, y), words, align in drawing.captions:
        width = LETTER_WIDTH * display.text_width(words)
        points += [(x - width * _LEFT_OF_ANCHOR[align], y), (x + width * (1 - _LEFT_OF_ANCHOR[align]), y)]
    (left, bottom), (right, top) = np.min(points, axis=0) - _MARGIN, np.max(points, axis=0) + _MARGIN
    return left, right, bottom, top
