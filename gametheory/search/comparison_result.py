"""What `compare` returns, and what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gametheory import display
from gametheory.core.evaluators import EXPECTED_RESULT
from gametheory.core.protocols import Move, UsersPosition
from gametheory.display.blocks import Part
from gametheory.markov.solution import MarkovSolution
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.simplex import allowed_gap
from gametheory.matrix.solution import Solution
from gametheory.matrix.types import Floats, Number
from gametheory.search.reach import Reach, marked


class Choice(NamedTuple):
    """What one method has player 1 do, what it expects, and what it gets against the best response."""

    method: str
    strategy: Floats
    expects: float
    gets: float
    reply: Move
    exploited_by: float  # V less `gets`

    @classmethod
    def of(cls, method: str, strategy: Floats, expects: float, value: float, game: MatrixGame) -> "Choice":
        payoffs = strategy @ game.payoffs
        gets = float(payoffs.min())
        return cls(method, strategy, expects, gets, game.cols[int(payoffs.argmin())], max(0.0, value - gets))


def _has_saddle_point(payoffs: Floats, error: float) -> bool | None:
    """None if the answer could change where the difference between two cells is out by `error`."""
    row, col = payoffs.min(axis=1).argmax(), payoffs.max(axis=0).argmin()
    if payoffs[:, col].max() - payoffs[row].min() > error:
        return False
    leads = np.append(
        np.delete(payoffs[row], col) - payoffs[row, col], payoffs[row, col] - np.delete(payoffs[:, col], row)
    )
    return True if (leads > error).all() else None


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` finds. All values are player 1's.

    Attributes:
        maximin, value, minimax: Alpha-beta moving first <= V <= alpha-beta moving second.
        matrix, row, col: The payoff matrix and both optimal strategies.
        interval: 95% bounds on V. They meet where the cells are exact.
        estimate: For sampled payoffs, the `gt.estimate` behind them, with its counts and standard errors.
        solved: Whether V is the whole game's value. If not, it rests on estimates `depth` turns on, on
            candidate moves, or on samples.
        choices: What each method has player 1 do, and what that gets against the best response.
        looked_at: How much alpha-beta looked at in each move order: cells at depth 1, and otherwise positions.
        rounding: How far the arithmetic behind them may have moved the cells.
        markov: With loops or a discount, the `gt.solve_markov` behind V, with its policies.
        is_pruned: False if all three values come from the same whole levels, with nothing pruned.
        samples: For a game that throws its own dice, how often they were thrown for each cell on each turn.
        outcomes: If chance acts first, each (probability, comparison) after which the game goes on.
    """

    position: UsersPosition
    depth: int | None
    reach: Reach
    estimate: Estimate | None
    solution: Solution
    maximin: float
    value: float
    minimax: float
    choices: tuple[Choice, Choice, Choice]
    looked_at: tuple[int, int]
    rounding: float = 0.0
    markov: MarkovSolution | None = None
    is_pruned: bool = True
    samples: int | None = None
    outcomes: Sequence[tuple[float, "Comparison"]] | None = None

    _repr_html_ = display.notebook_view

    @property
    def matrix(self) -> MatrixGame:
        return self.solution.game

    @property
    def row(self) -> Floats:
        return self.solution.row

    @property
    def col(self) -> Floats:
        return self.solution.col

    @property
    def solved(self) -> bool:
        are_closed = all(outcome.solved for _, outcome in self.outcomes or ())
        return self.reach.is_whole_game and are_closed and (self.markov is None or self.markov.solved)

    @property
    def interval(self) -> tuple[float, float]:
        if not self.reach.sampled:
            return self.value, self.value
        return float(self.solution.lower), float(self.solution.upper)

    @property
    def has_saddle_point(self) -> bool | None:
        """Whether the matrix has one, or None if its samples cannot tell. After chance, whether all have."""
        if self.outcomes:
            answers = {outcome.has_saddle_point for _, outcome in self.outcomes}
            return False if False in answers else None if None in answers else True
        if self.samples:
            return _has_saddle_point(self.matrix.payoffs, 2 * (self.interval[1] - self.interval[0]))
        if self.estimate:
            return {"yes": True, "no": False, "cannot tell": None}[self.estimate.saddle_point]
        return bool(self.matrix.minimax - self.matrix.maximin <= self.cell_error)

    @property
    def cell_error(self) -> float:
        """Below depth 1 the cells are V's, so they get V's tolerance."""
        if self.depth == 1:
            return self.rounding
        return max(self.rounding, allowed_gap(np.min(self.matrix.payoffs), np.max(self.matrix.payoffs)))

    @property
    def alphabeta_cell(self) -> tuple[int, int]:
        """The row that alpha-beta plays moving first, and the column that is the best response to it."""
        row = int(self.choices[0].strategy.argmax())
        return row, int(self.matrix.payoffs[row].argmin())

    @property
    def mixing_gain(self) -> float:
        """How much more player 1 can be sure of by mixing than by alpha-beta's pure moves, over all the turns."""
        return self.value - self.maximin

    def to_dict(self) -> dict[str, object]:
        """Everything, as plain values that JSON can hold."""
        return self.solution.to_dict() | {
            "maximin": self.maximin,
            "value": self.value,
            "minimax": self.minimax,
            "interval": list(self.interval),
            "depth": self.depth,
            "samples": self.estimate.samples if self.estimate else self.samples,
            "solved": self.solved,
            "saddle_point": self.has_saddle_point,
            "mixing_gain": self.mixing_gain,
            "looked_at": list(self.looked_at),
            "choices": [
                {**choice._asdict(), "strategy": choice.strategy.tolist(), "reply": str(choice.reply)}
                for choice in self.choices
            ],
            "matrix": self.matrix.payoffs.astype(float).tolist(),
        }

    def as_shown(self, value: Number) -> Number:
        """A value that was worked out from the cells, marked with the error that may be left in it."""
        if self.interval[0] < self.interval[1]:
            return display.sampled(value, self.interval)
        own = self.solution.as_shown(value)
        return display.Computed(own, own.error + self.cell_error) if isinstance(own, display.Computed) else own

    def shown_values(self) -> tuple[Number, Number, Number]:
        """The maximin, V and the minimax. At depth 1, alpha-beta's are cells, and read as they do in the matrix."""
        if self.markov or self.interval[0] < self.interval[1]:
            return self.as_shown(self.maximin), self.as_shown(self.value), self.as_shown(self.minimax)
        if self.depth == 1 and not self.rounding and not self.outcomes:
            return self.matrix.maximin, self.as_shown(self.value), self.matrix.minimax
        return marked(self.maximin, self.rounding), self.as_shown(self.value), marked(self.minimax, self.rounding)

    def headline(self) -> str:
        """The three values, in a line."""
        return display.as_text([self._headline()], display.Numerals(self.shown_values()))

    def _headline(self) -> display.Sentence:
        first, between, second = self.shown_values()
        low, high = map(self.as_shown, self.interval)
        interval: list[Part] = [" (95%: ", low, " to ", high, ")"] if low < high else []
        return [first, " (alpha-beta moving first) <= V = ", between, *interval, " <= ", second, " (moving second)"]

    def verdict(self) -> list[str]:
        """Whether mixing matters, what alpha-beta had to look at, and what the values rest on: a sentence each."""
        if self.outcomes is not None:
            gain = display.together(self.as_shown(self.mixing_gain))[0]
            return [
                f"Chance acts first, so these are averages over its outcomes; mixing gains {gain}.",
                *self._on_measure(),
                *self._on_limits(),
            ]
        scored = f"of its {self.matrix.payoffs.size:,} cells" if self.depth == 1 else "positions"
        first, second = self.looked_at
        looked = f"Alpha-beta looked at {first:,} {scored} moving first, and {second:,} moving second."
        if self.markov:
            looked = f"The outer values are what pure play guarantees, from solving {self.markov.extent()}."
        elif not self.is_pruned:
            looked = f"All three values come from the same {first:,} positions, with none pruned."
        return [*self._on_measure(), self._on_mixing(), *self._on_cells(), looked, *self._on_limits()]

    def _on_measure(self) -> list[str]:
        if self.reach.measure != EXPECTED_RESULT:
            return self.reach.on_measure()
        chance = f"is {display.share((1 + self.value) / 2)}."
        if self.interval[0] < self.interval[1]:
            middle, low, high = (50 * (1 + value) for value in (self.value, *self.interval))
            percents = display.together(*(display.sampled(each, (low, high)) for each in (middle, low, high)))
            chance = "is about {}% ({}% to {}%).".format(*percents)
            chance += " The interval covers the error of sampling, and not that of the playouts' model."
        return [*self.reach.on_measure(), f"So player 1's chance of winning {chance}"]

    def _on_limits(self) -> list[str]:
        if np.isfinite(self.interval).all():
            return [self._on_reach()]
        remedy = "give the game a bound(), or take more samples" if self.samples else "give the evaluator limits="
        return [self._on_reach(), f"The samples have not varied, so they cannot bound what was not seen: {remedy}."]

    def _on_mixing(self) -> str:
        if self.has_saddle_point is None:
            return "The samples cannot tell whether the matrix has a saddle point, or whether mixing gains anything."
        if self.estimate and self.has_saddle_point:
            return "The matrix has a saddle point; mixing gains nothing."
        saddle = "The matrix has a saddle point" if self.has_saddle_point else "The matrix has no saddle point"
        gain, now = self.as_shown(self.mixing_gain), self.as_shown(self.value - float(self.matrix.maximin))
        in_all, on_this_turn = display.together(gain, now)
        if in_all == "0" or not self.mixing_gain:
            return f"{saddle}; mixing gains nothing."
        if self.depth == 1 or in_all == on_this_turn:
            return f"{saddle}; mixing gains {in_all}."
        if on_this_turn == "0":
            return f"{saddle}; mixing gains nothing on this turn, and {in_all} on later turns."
        return f"{saddle}; mixing gains {on_this_turn} on this turn, and {in_all} over all the turns."

    def _on_cells(self) -> list[str]:
        """Why the matrix's margins are not the headline's, where they are not."""
        if self.depth == 1:
            return []
        low, high, *headline = display.together(
            self.as_shown(self.matrix.maximin), self.as_shown(self.matrix.minimax), *self.shown_values()
        )
        if [low, high] == headline[::2]:
            return []
        return [
            f"The matrix's own maximin and minimax are {low} and {high}: in its cells both players mix on later turns, "
            "which alpha-beta never does."
        ]

    def _on_reach(self) -> str:
        if self.markov and (caveat := self.markov.caveat()):
            return caveat
        if self.solved:
            return "The values are player 1's, for the whole game."
        limits = []
        if self.samples:
            limits.append(f"are sampled, from {self.samples:,} throws of the game's dice for each cell")
        elif self.reach.sampled and not self.estimate:
            limits.append("are sampled")
        if self.estimate:
            limits.append(f"rest on the means of {self.estimate.samples:,} simulations, and not on best play")
        elif not self.reach.to_the_end:
            turns = "1 turn" if self.depth == 1 else f"{self.depth} turns"
            limits.append(f"look {turns} ahead (depth={self.depth}) and estimate the rest")
        if not self.reach.all_moves:
            limits.append("cover only the candidate moves")
        return f"The values are player 1's. They {', and '.join(limits)}, so the whole game's may differ."

    def blocks(self) -> list[display.Block]:
        """What the comparison says, for any medium to show."""
        if self.outcomes is not None:
            return [self._headline(), *self.verdict()]
        first = display.Strategy("Player 1 plays", 1, self.matrix.rows, self.row)
        second = display.Strategy("Player 2 plays", 2, self.matrix.cols, self.col)
        row, col = self.alphabeta_cell
        chosen = f"Alpha-beta, moving first, plays: {display.one_line(self.matrix.rows[row])}"
        reply = f"Player 2's best response to that: {display.one_line(self.matrix.cols[col])}"
        return [self._headline(), *self.verdict(), chosen, reply, first, second]

    def __repr__(self) -> str:
        return display.as_text(self.blocks(), display.Numerals(self.shown_values()))
