"""The course: what its lessons import, and how they are handed out, shown as slides and marked."""

from pathlib import Path

# A wheel keeps the lessons, the manual and the results in `files`, laid out as they are in a checkout.
_IN_A_WHEEL = Path(__file__).with_name("files")
FILES = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[2]
