"""What a value measures, and how much of a game it accounts for, so that no estimate passes for the truth."""

from typing import NamedTuple

from gametheory import display
from gametheory.core.candidates import Candidates
from gametheory.core.evaluators import PAYOFFS
from gametheory.core.protocols import Position
from gametheory.core.turns import unwrapped
from gametheory.matrix.types import Number
from gametheory.search.evaluators import SampledEvaluator


class Reach(NamedTuple):
    to_the_end: bool
    all_moves: bool
    sampled: bool = False  # by the evaluator, or by throwing the game's own dice
    measure: str = PAYOFFS

    @classmethod
    def of(cls, position: Position, to_the_end: bool) -> "Reach":
        candidates = Candidates.of(unwrapped(position))
        sampled = not to_the_end and isinstance(candidates.evaluate, SampledEvaluator)
        return cls(to_the_end, candidates.are_all_moves, sampled, candidates.measure)

    @property
    def is_whole_game(self) -> bool:
        return self.to_the_end and self.all_moves and not self.sampled

    def on_measure(self) -> list[str]:
        """A sentence on what values measure, unless that is just the game's own payoffs."""
        return [] if self.measure == PAYOFFS else [f"The values measure {self.measure}."]

    def shown(self, value: float, rounding: float, largest_payoff: float) -> Number:
        """`value`, marked for showing. A search has no interval, so a sampled one gets the payoffs' first 3 figures."""
        return display.sampled(value, (0, largest_payoff / 10)) if self.sampled else marked(value, rounding)

    def phrase(self, depth: int) -> str:
        if self.is_whole_game:
            return f"solved at depth {depth}"
        extent = f"an estimate from the depth limit of {depth}"
        if self.to_the_end:
            extent = f"{'an estimate to the end' if self.sampled else 'exact'} at depth {depth}"
        if self.sampled:
            extent += " with sampled payoffs (gt.compare gives an interval)"
        return extent if self.all_moves else f"{extent} over the candidate moves only"


def rounding_of(largest_term: float) -> float:
    """The error that may be left in a value that was worked out from terms up to this size."""
    return 1e-13 * largest_term


def marked(value: float, rounding: float) -> float:
    """`value`, marked so that no digits below `rounding` are shown."""
    return display.Computed(value, rounding) if rounding else value
