"""Blocks as LaTeX, in which a user's text stays text, and the page of steps that exports itself so."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from gametheory import display
from gametheory.display.blocks import Block, Drawing, Lines, Math, Part, Sentence, Step, Strategy, Table, parts_of
from gametheory.display.labels import one_line
from gametheory.display.numerals import Numerals, shares
from gametheory.errors import GameError

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.2cm]{geometry}
\usepackage{amsmath,graphicx,iftex,tikz}
\iftutex\else\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\sloppy
"""
_OTHER_SCRIPTS = r"""% Some labels are in other scripts: compile with xelatex or lualatex.
% Each such word is set in the first font below that has it.
% With no such font, or with pdflatex, its characters' Unicode numbers are printed.
\iftutex
  \usepackage{fontspec}
  \newcommand{\otherscript}[3]{{\def\word{[#3]}%
    \foreach \name in {DejaVu Sans,Noto Sans CJK JP,Hiragino Sans,Yu Gothic,Microsoft YaHei,Arial Unicode MS,Arial}{%
      \IfFontExistsTF{\name}{\fontspec{\name}\def\lacking{0}%
        \foreach \code in {#2}{\iffontchar\font"\code\relax\else\gdef\lacking{1}\fi}%
        \if0\lacking #1\gdef\word{}\breakforeach\fi}{}}\word}}
\else
  \newcommand{\otherscript}[3]{[#3]}
\fi
"""
_ESCAPES = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "[": "{[}",  # after \\, a bracket or a star would be read as its argument
    "*": "{*}",
    "\N{LESS-THAN OR EQUAL TO}": r"$\le$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\ge$",
    "\N{MINUS SIGN}": "$-$",
}
# What pdfLaTeX can set: ASCII, most Latin letters, and common punctuation.
_LATIN = r" -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u20ac\u2212\u2264\u2265"
_STROKES = {
    "thin": "draw=gray",
    "plain": "draw",
    "bold": "draw,line width=2.5pt,opacity=0.5",
    "dashed": "draw=gray,dashed",
    "MAX": "draw,fill=white",
    "MIN": "draw,fill=lightgray",
    "spot": "fill",
}
_ANCHORS = {"left": "west", "center": "center", "right": "east"}

_MOST_ROWS = 25  # that fit on a page under a heading
_STYLE = display.TextStyle(width=100)


def as_latex(blocks: Sequence[Block], title: str = "", *, standalone: bool = True) -> str:
    """A whole document or, without `standalone`, a part to put in another."""
    show = Numerals(display.numbers_in(blocks))
    heading = [rf"\section*{{{_text(title)}}}"] if title else []
    # A page ends at a \filbreak unless all up to the next one fits, so a step is split only if no page can hold it.
    parts = (_latex(block, show) + "\n\\filbreak" * isinstance(block, Step) for block in blocks)
    body = "\n\n".join([*heading, *parts])
    if not standalone:  # the user's own preamble knows the user's language
        return "% Needs amsmath, graphicx and tikz, and with pdflatex, \\usepackage[T1]{fontenc}.\n" + body + "\n"
    body, count = re.subn(rf"[^{_LATIN}\n]+", _in_another_script, body)
    return f"{_PREAMBLE}{_OTHER_SCRIPTS if count else ''}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _in_another_script(word: re.Match[str]) -> str:
    codes = [f"{ord(letter):04X}" for letter in word[0]]
    return rf"\otherscript{{{word[0]}}}{{{','.join(codes)}}}{{U+{' U+'.join(codes)}}}"


def _text(words: str) -> str:
    escaped = "".join(_ESCAPES.get(letter, letter) for letter in unicodedata.normalize("NFC", words))
    return re.sub(r"([-,'])(?=\1)", r"\1\\kern0pt", escaped)  # or -- would become a dash


def _part(part: Part, show: Numerals, style: str = "") -> str:
    if isinstance(part, str):
        return _text(part)
    if isinstance(part, Math):
        return f"${style}{part.tex}$"
    tex = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", show(part))
    tex = re.sub(r"e\+?(-?\d+)", r"\\times10^{\1}", tex).replace("inf", r"\infty")
    return f"${style}{tex}$"


def _latex(block: Block, show: Numerals) -> str:
    match block:
        case Step(title, blocks):
            heading = [rf"\subsection*{{{_text(title)}}}"] if title else []
            return "\n\n".join([*heading, *(_latex(each, show) for each in blocks)])
        case Lines(lines):
            equations = (_sentence(line, show, r"\displaystyle ") for line in lines)
            return "{\\leftskip=2em\n" + "\\par\n".join(equations) + "\\par}"
        case Strategy(words, _, labels, weights):
            played = display.support(weights)
            written = weights[played] if isinstance(weights[0], Fraction) else shares(weights[played])
            mix = Lines([[share, f" {one_line(labels[k])}"] for k, share in zip(played, written, strict=True)])
            return _latex(Step("", [words, mix]), show)
        case Table():
            return _table(block, show)
        case Drawing():
            return _drawing(block)
    return _sentence(block, show)


def _sentence(sentence: Sentence, show: Numerals, style: str = "") -> str:
    return "".join(_part(part, show, style) for part in parts_of(sentence))


def _table(table: Table, show: Numerals) -> str:
    (below, beside), lines = table.margins, []
    aligns = ["l" if table.is_set_left(j) else "r" for j in range(len(table.cells[0]))]
    columns = "".join("|" * (j == 1 or j >= len(aligns) - beside) + align for j, align in enumerate(aligns))
    for i, line in enumerate(table.cells):
        cells = (_part(part, show) for part in line)
        boxed = (rf"\fbox{{{cell}}}" if table.is_marked(i, j) else cell for j, cell in enumerate(cells))
        is_ruled = i == 0 or (below and i == len(table.cells) - 1 - below)
        lines.append(" & ".join(boxed) + (r" \\ \hline" if is_ruled else r" \\"))
    start = rf"\renewcommand{{\arraystretch}}{{1.4}}\begin{{tabular}}{{{columns}}}"
    # A tabular cannot break across pages, so a long table is set in pieces, each under the headings.
    pieces = (lines[first : first + _MOST_ROWS] for first in range(1, max(len(lines), 2), _MOST_ROWS))
    return "\n\n".join(_fitted(start, lines[0], *piece, r"\end{tabular}") for piece in pieces)


def _drawing(drawing: Drawing) -> str:
    place = "({:.2f},{:.2f})"
    lines = [r"\begin{tikzpicture}[every node/.style={font=\small,inner sep=0.5pt,fill=white}]"]
    for points, style in drawing.strokes:
        lines.append(rf"\path[{_STROKES[style]}] {' -- '.join(place.format(*point) for point in points)};")
    for at, words, align in drawing.captions:
        words = re.sub(r"(?<![\w-])-(?=\d)", "$-$", _text(words))
        lines.append(rf"\node[anchor={_ANCHORS[align]}] at {place.format(*at)} {{{words}}};")
    return _fitted(*lines, r"\end{tikzpicture}")


def _fitted(*lines: str) -> str:
    """Centred, and shrunk if it is wider than the page."""
    box, width = "\n".join(lines), r"\ifdim\width>\linewidth\linewidth\else\width\fi"
    return f"\\begin{{center}}\\resizebox{{{width}}}{{!}}{{%\n{box}}}\\end{{center}}"


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    """Steps under a title. A slice of it, such as `page[:2]`, is a page with only those steps."""

    title: str
    steps: list[Step]

    _repr_html_ = display.notebook_view

    def to_latex(self, *, standalone: bool = True) -> str:
        """The page as a whole LaTeX document or, without `standalone`, as a part to put in your own."""
        return as_latex(self.steps, one_line(self.title), standalone=standalone)

    def save(self, path: str | Path) -> None:
        """Write the page to a .tex file, as a whole document, or to a .txt file."""
        path = Path(path)
        if path.suffix not in (".tex", ".txt"):
            raise GameError(f"a page is saved as .tex or .txt, not as {path.name}")
        path.write_text(self.to_latex() if path.suffix == ".tex" else f"{self}\n", encoding="utf-8")

    def __getitem__(self, which: int | slice) -> "Page":
        return Page(self.title, self.steps[which] if isinstance(which, slice) else [self.steps[which]])

    def __repr__(self) -> str:
        heading = [one_line(self.title)] if self.title.strip() else []
        return "\n\n".join([*heading, *(display.as_text([step], style=_STYLE) for step in self.steps)])
