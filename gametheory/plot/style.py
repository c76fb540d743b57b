"""What all figures share: their axes, their legends, and text that any label can go into."""

import contextlib
import functools
import itertools
import math
import unicodedata
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import Bbox

from gametheory import display
from gametheory.display.blocks import FIRST, SECOND, VALUE
from gametheory.errors import GameError
from gametheory.matrix.types import Floats

_OURS = "gametheory"  # marks a figure that may be resized, as a user's own may not
LETTER = 0.65 / 72  # about how wide a digit is, in inches for each point of the font's size
PAYOFFS = LinearSegmentedColormap.from_list("payoffs", [SECOND, "#F7F7F7", FIRST])
MOVERS = ("D", VALUE), ("^", FIRST), ("v", SECOND)  # in a tree, the marker and colour of chance and of each player
_NEAREST = 7  # pixels from a point to its label
_SYMBOLS_ONLY = "Last Resort", "STIXNonUnicode", "cm"  # Matplotlib's own, with other shapes in the letters' places


def axes(ax: Axes | None, size: tuple[float, float], projection: str | None = None) -> Axes:
    if ax is not None:
        if not isinstance(ax, Axes) or (ax.name == "3d") != (projection == "3d"):
            raise GameError(f"ax must be Matplotlib axes in {3 if projection else 2} dimensions, not {ax!r}")
        return ax
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=size, layout="constrained")
    figure.set_gid(_OURS)
    return figure.add_subplot(projection=projection)


def page_figure(size: tuple[float, float]) -> Figure:
    """A figure for a page, which pyplot does not show."""
    figure = Figure(figsize=size, layout="constrained")
    figure.set_gid(_OURS)
    return figure


def finished(ax: Axes, *names: display.Names) -> Axes:
    """The last step of a plot. It adds the key to `names`, finds fonts, and writes each tick's number in full."""
    figure = ax.figure
    assert figure
    width = int(ax.bbox.width / figure.dpi / (8 * LETTER))
    entries = [plain(f"{code}: {label}", max(width, 30)) for each in names for code, label in each.key.items()]
    if key_text := "\n".join(entries):

        def above(renderer: RendererBase) -> Bbox:
            parts = [ax.xaxis, ax.yaxis] * ax.axison + [ax.get_legend()]
            boxes = (part.get_tightbbox(renderer) for part in parts if part)
            return Bbox.union([ax.bbox, *filter(None, boxes)])

        ax.annotate(key_text, (0, 0), (0, -6), above, "offset points", va="top", size=8, annotation_clip=False)
        if isinstance(figure, Figure) and figure.get_gid() == _OURS:
            figure.set_figheight(figure.get_figheight() + 0.14 * (key_text.count("\n") + 2))
    for axis in ax.xaxis, ax.yaxis:
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            formatter.set_useOffset(False)
    set_fonts(ax)
    return ax


def ink() -> str:
    """The colour of text in the present Matplotlib style."""
    return mpl.rcParams["text.color"]


def plain(label: object, width: int = 40) -> str:
    """A user's text, whole, in lines of `width`, and safe from being read as mathematics."""
    return display.wrapped(_drawable(display.one_line(label)), width).replace("$", r"\$")


def legend_entry(marker: str, colour: str, meaning: str) -> Line2D:
    return Line2D([], [], marker=marker, linestyle="", color=colour, label=meaning)


def legend_beside(ax: Axes, keys: Sequence[Artist] = ()) -> None:
    keys = keys or ax.get_legend_handles_labels()[0]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def legend_below(ax: Axes, note: str, keys: Sequence[Artist] = (), columns: int = 4) -> None:
    keys = keys or ax.get_legend_handles_labels()[0]
    legend = ax.legend(handles=keys, loc="upper center", ncols=columns, columnspacing=0.8, fontsize=9, frameon=False)
    legend.set_title(note, FontProperties(size=9))
    legend.set_bbox_to_anchor((0.5, 0))


class ScaledText(Text):
    """Text whose `height` is in the data's units, so that labels stay apart on axes of any size."""

    height = 1.0

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (self.height, 0)])
        self.set_fontsize(abs(right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def scaled_text(ax: Axes, at: tuple[float, float], words: str, height: float, colour: str = "black") -> Text:
    text = ScaledText(*at, words, color=colour, ha="center", va="center_baseline", zorder=5, in_layout=False)
    text.height = height
    ax.add_artist(text)
    return text


def label_points(ax: Axes, labels: Sequence[tuple[str, Floats]], keep_off: Floats) -> None:
    """Write each label near its point, inside the axes, and clear of the others and of the points in `keep_off`.

    Call it last, since it measures the finished figure. A label that has to stand well away gets a line to its point.
    """
    figure = ax.get_figure(root=True)
    assert figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    ax.apply_aspect()
    spots = ax.transData.transform([*keep_off, *(point for _, point in labels)])
    taken = [Bbox([spot, spot]).padded(4) for spot in spots]
    for words, point in labels:
        text = ax.annotate(words, tuple(point), (0, 0), textcoords="offset points", ha="center", va="center")
        text.set_in_layout(False)
        set_fonts(text)
        box, options = text.get_window_extent().padded(1), []
        for gap, turn in itertools.product(range(_NEAREST, 80, 12), range(1, 9)):
            right, up = math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)
            shift = right * gap + round(right) * box.width / 2, up * gap + round(up) * box.height / 2
            moved = box.translated(*shift)
            is_outside = not all(ax.bbox.contains(*corner) for corner in moved.corners())
            options.append((is_outside, moved.count_overlaps(taken), gap, turn, shift))
        *_, gap, _, shift = min(options)
        text.set_position((shift[0] * 72 / figure.dpi, shift[1] * 72 / figure.dpi))
        taken.append(box.translated(*shift))
        if gap > _NEAREST:
            edge = np.clip(ax.transData.transform(point), taken[-1].min, taken[-1].max)
            ax.plot(*np.transpose([point, ax.transData.inverted().transform(edge)]), color=ink(), linewidth=0.5)


def set_fonts(artist: Artist) -> None:
    """Gives each text the fonts that it needs."""
    for text in artist.findobj(Text):
        needed = map(_family_with, _lacking(text.get_text(), text.get_fontproperties()))
        if families := [*filter(None, needed)]:
            text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *families])])


def _drawable(text: str) -> str:
    """With each letter that no installed font has spelled out, since a row of boxes says nothing."""
    for letter in _lacking(text, FontProperties()):
        if not _family_with(letter):
            is_invisible = unicodedata.category(letter) == "Cf"
            text = text.replace(letter, "" if is_invisible else f"<U+{ord(letter):04X}>")
    return text


def _lacking(text: str, font: FontProperties) -> list[str]:
    letters = (letter for letter in dict.fromkeys(text) if not letter.isascii())
    return [letter for letter in letters if not _has(font_manager.findfont(font), letter)]


def _has(path: str, letter: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(letter)))


@functools.cache
def _family_with(letter: str) -> str | None:
    return next((family for family, path in _installed().items() if _has(path, letter)), None)


@functools.cache
def _installed() -> dict[str, str]:
    """Each family's upright file, sans-serif first. Matplotlib's own list misses fonts newer than its cache."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):  # Matplotlib cannot draw bitmap fonts
            manager.addfont(path)
    usable = {
        font.name: font.fname
        for font in manager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith(_SYMBOLS_ONLY)
    }
    return {name: usable[name] for name in sorted(usable, key=lambda name: ("Sans" not in name, len(name), name))}
