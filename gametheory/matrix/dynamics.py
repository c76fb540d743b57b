"""Players who learn a game by playing it over and over, and whose averages close in on V."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gametheory import display
from gametheory._runtime.kernel import helper, kernel
from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError, whole_number
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import MAX_CELLS, as_floats
from gametheory.matrix.types import Floats

if TYPE_CHECKING:
    import pandas as pd

_FICTITIOUS_PLAY, _REGRET_MATCHING, _MULTIPLICATIVE_WEIGHTS = range(3)
_CELLS_BETWEEN_INTERRUPTS = 20_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Learning:
    """After each step, both average strategies, `row` and `col`, and their bounds on V, `lower` and `upper`."""

    method: str
    game: MatrixGame
    row: Floats
    col: Floats
    lower: Floats
    upper: Floats

    _repr_html_ = display.notebook_view

    def to_pandas(self) -> "pd.DataFrame":
        """The bounds as a table.

        Returns:
            A DataFrame of `lower` and `upper`, indexed by step.

        Example:
            >>> import gametheory as gt
            >>> gt.fictitious_play([[1, 0], [0, 1]], steps=10).to_pandas().shape
            (10, 2)
        """
        import pandas as pd

        return pd.DataFrame(
            {"lower": self.lower, "upper": self.upper}, pd.RangeIndex(1, len(self.row) + 1, name="step")
        )

    def __repr__(self) -> str:
        lower, upper = (display.computed(bound[-1], self.game.payoffs) for bound in (self.lower, self.upper))
        return display.as_text([[f"{self.method} after {len(self.row):,} steps: ", lower, " <= V <= ", upper]])


def fictitious_play(game: GameLike, steps: int = 1000, *, seed: int = 0) -> Learning:
    """Each player makes a best response to all that the other has played so far.

    Args:
        game: Anything that `solve` takes.
        steps: How many times the game is played.
        seed: Decides the first moves, and ties between best responses.

    Returns:
        Both average strategies after each step, and the bounds on V that they prove.

    Example:
        >>> import gametheory as gt
        >>> run = gt.fictitious_play([[3, 0], [0, 1]], steps=5000)
        >>> bool(0.7 < run.lower[-1] <= run.upper[-1] < 0.8)
        True
    """
    return _learn("Fictitious play", _FICTITIOUS_PLAY, game, steps, seed)


def regret_matching_plus(game: GameLike, steps: int = 1000, *, seed: int = 0) -> Learning:
    """Each move is played in proportion to the regret at not having played it. Later steps count more.

    Args:
        game: Anything that `solve` takes.
        steps: How many times the game is played.
        seed: Decides the mix that a player uses while it has no regrets, as at the start.

    Returns:
        Both average strategies after each step, and the bounds on V that they prove.

    Example:
        >>> import gametheory as gt
        >>> run = gt.regret_matching_plus([[3, 0], [0, 1]], steps=5000)
        >>> bool(0.7 < run.lower[-1] <= run.upper[-1] < 0.8)
        True
    """
    return _learn("Regret matching+", _REGRET_MATCHING, game, steps, seed)


def multiplicative_weights(
    game: GameLike, steps: int = 1000, *, seed: int | None = None, rate: float | None = None
) -> Learning:
    """Each move has a weight, which is multiplied by exp(rate * payoff), with payoffs scaled to a range of 1.

    Args:
        game: Anything that `solve` takes.
        steps: How many times the game is played.
        seed: Draws the first weights. By default they are equal.
        rate: By default sqrt(8 ln(moves) / steps) for each player, which guarantees most from equal weights.

    Returns:
        Both average strategies after each step, and the bounds on V that they prove.

    Example:
        >>> import gametheory as gt
        >>> run = gt.multiplicative_weights([[3, 0], [0, 1]], steps=5000)
        >>> bool(0.7 < run.lower[-1] <= run.upper[-1] < 0.8)
        True
    """
    if rate is not None and not 0 < rate < math.inf:
        raise GameError(f"rate must be above 0, not {rate!r}")
    return _learn("Multiplicative weights", _MULTIPLICATIVE_WEIGHTS, game, steps, seed, rate)


def _learn(name: str, rule: int, game: GameLike, steps: int, seed: int | None, rate: float | None = None) -> Learning:
    """The seed draws `opening`, which breaks ties, is played while there are no regrets, or is the first weights."""
    game = as_game(game)
    m, n = game.shape
    steps = whole_number("steps", steps, 1, MAX_CELLS // (m + n))
    payoffs, offset = as_floats(game.payoffs)
    least = payoffs.min()
    scaled = (payoffs / 2 - least / 2) / ((payoffs.max() / 2 - least / 2) or 1)
    conceded = -scaled, scaled.T.copy()
    if seed is None and rule == _MULTIPLICATIVE_WEIGHTS:
        opening = np.ones(m + n)
    else:
        draw = np.random.default_rng(whole_number("seed", seed, 0))
        opening = np.concatenate([draw.dirichlet(np.ones(m)), draw.dirichlet(np.ones(n))])
    played, scores = np.empty((steps, m + n)), np.zeros(m + n)
    row_rate, col_rate = (float(rate or math.sqrt(8 * math.log(moves) / steps)) for moves in (m, n))

    def play(part: slice) -> None:
        _play(*conceded, rule, row_rate, col_rate, opening, scores, played[part])

    in_slices(play, steps, 1 + _CELLS_BETWEEN_INTERRUPTS // (m * n), threads=1)
    weights = np.arange(1.0, steps + 1)[:, None] if rule == _REGRET_MATCHING else np.ones((steps, 1))
    row, col = np.hsplit((played * weights).cumsum(axis=0) / weights.cumsum(axis=0), [m])
    return Learning(name, game, row, col, offset + (row @ payoffs).min(axis=1), offset + (col @ payoffs.T).max(axis=1))


@kernel
def _play(
    of_rows: Floats,
    of_cols: Floats,
    rule: int,
    row_rate: float,
    col_rate: float,
    opening: Floats,
    scores: Floats,
    played: Floats,
) -> None:
    """Fill `played`, a step at a time. Each vector holds the row player's part and then the column player's."""
    m, n = of_rows.shape
    gains = np.empty(m + n)
    for now in played:
        _choose(rule, row_rate, opening[:m], scores[:m], now[:m])
        _payoffs_against(now[:m], of_rows, gains[m:])
        _choose(rule, col_rate, opening[m:], scores[m:], now[m:])
        _update_scores(rule, gains[m:], now[m:], scores[m:])
        if rule == _REGRET_MATCHING:  # it converges much faster if the players update in turn
            _choose(rule, col_rate, opening[m:], scores[m:], now[m:])
        _payoffs_against(now[m:], of_cols, gains[:m])
        _update_scores(rule, gains[:m], now[:m], scores[:m])


@helper
def _payoffs_against(strategy: Floats, conceded: Floats, gains: Floats) -> None:
    """What each reply gains against `strategy`, if `conceded` is by [move, reply]."""
    gains[:] = 0.0
    for move in range(len(strategy)):
        weight = strategy[move]
        if weight:
            for reply in range(len(gains)):
                gains[reply] += weight * conceded[move, reply]


@helper
def _choose(rule: int, rate: float, opening: Floats, scores: Floats, strategy: Floats) -> None:
    best, mass = 0, 0.0
    for k in range(len(scores)):
        if scores[k] > scores[best] or (scores[k] == scores[best] and opening[k] > opening[best]):
            best = k
    for k in range(len(scores)):
        if rule == _FICTITIOUS_PLAY:
            strategy[k] = k == best
        elif rule == _REGRET_MATCHING:
            strategy[k] = scores[k] if scores[best] > 0 else opening[k]
        else:
            strategy[k] = opening[k] * math.exp(rate * (scores[k] - scores[best]))
        mass += strategy[k]
    for k in range(len(scores)):
        strategy[k] /= mass


@helper
def _update_scores(rule: int, gains: Floats, strategy: Floats, scores: Floats) -> None:
    """Add to each move's total payoff, or for regret matching+, to its regret, which stops at zero."""
    expected = 0.0
    for k in range(len(scores)):
        expected += strategy[k] * gains[k]
    for k in range(len(scores)):
        scores[k] = max(0.0, scores[k] + gains[k] - expected) if rule == _REGRET_MATCHING else scores[k] + gains[k]
