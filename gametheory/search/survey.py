"""`survey`: `compare` at many positions, as a table."""

import contextlib
import inspect
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gametheory._runtime import progress
from gametheory.core.evaluators import PAYOFFS
from gametheory.core.protocols import UsersPosition, chances_of, has_method
from gametheory.errors import GameError
from gametheory.search.comparison import GameOverError, compare
from gametheory.search.comparison_result import Comparison

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = "maximin", "value", "minimax", "gap", "mixing_gain", "low", "high", "saddle_point", "rows", "cols", "solved"


def survey(positions: Iterable[UsersPosition], **keywords: object) -> "pd.DataFrame":
    """The maximin, V and the minimax at many positions, or on every turn of a replay.

    Positions in which chance acts or the game is over have no matrix, and are left out.

    Args:
        positions: Any positions in which both players move at once, or a replay.
        **keywords: As for `compare`, such as `depth`, `candidates` or `evaluate`.

    Returns:
        A DataFrame whose index is each position's place among `positions`. It has `maximin`, `value`, `minimax`,
        the `gap` between the outer two, `mixing_gain`, the ends `low` and `high` of the interval on V, `saddle_point`,
        the matrix's numbers of `rows` and `cols`, and `solved`. `gt.plot.survey` draws it.

    Example:
        >>> import gametheory as gt
        >>> start = gt.games.goofspiel(4)
        >>> gt.survey([start, start.step(4, 1)], depth=None).gap.tolist()
        [4.0, 3.0]
    """
    import pandas as pd

    arguments = inspect.signature(compare).bind(None, **keywords).arguments
    del arguments["state"]
    if has_method(positions, "step") or has_method(positions, "play") or not isinstance(positions, Iterable):
        raise GameError("survey takes a list of positions or a replay, and gt.compare takes one position")
    lines, measure = {}, PAYOFFS
    with progress.progress_bar(desc="Surveying", unit=" positions") as bar:
        for place, position in enumerate(positions):
            try:
                with contextlib.suppress(GameOverError):
                    if not chances_of(position):
                        found = compare(position, **arguments)
                        lines[place], measure = _line(found), found.reach.measure
            except Exception as error:
                error.add_note(f"This was at position {place} of the survey.")
                raise
            bar.update()
    table = pd.DataFrame(lines.values(), pd.Index(lines, name="position"), _COLUMNS)
    table.attrs["measure"] = measure
    return table.astype({"saddle_point": "boolean"})


def _line(found: Comparison) -> tuple[object, ...]:
    """In the order of `_COLUMNS`."""
    values = found.maximin, found.value, found.minimax, found.minimax - found.maximin, found.mixing_gain
    return *values, *found.interval, found.has_saddle_point, *found.matrix.shape, found.solved
