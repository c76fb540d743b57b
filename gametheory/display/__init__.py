"""What results say, and how every view writes it.

A result lists its blocks. `as_text` sets them as text, `page.as_latex` as LaTeX, and `notebook_view` as HTML.
Numbers go through `Numerals`, or `number`, `rounded`, `together` and `shares`. Labels go through `Names`.
"""

# ruff: noqa: F401
from gametheory._runtime.hooks import notebook_view
from gametheory.display.blocks import (
    Block,
    Lines,
    Math,
    Sentence,
    Step,
    Strategy,
    Table,
    TextStyle,
    as_text,
    grid,
    listed,
    numbers_in,
    support,
)
from gametheory.display.labels import Names, Subset, default_labels, one_line, text_width, wrapped
from gametheory.display.numerals import (
    TEXT_FIGURES,
    Computed,
    Numerals,
    Sampled,
    computed,
    number,
    rounded,
    sampled,
    share,
    shares,
    together,
)
