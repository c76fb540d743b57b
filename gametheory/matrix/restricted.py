"""The restricted Nash response (Johanson, Zinkevich and Bowling 2007), between an equilibrium and a best response."""

import numbers
from dataclasses import dataclass

import numpy as np

from gametheory import display
from gametheory.errors import GameError, player_number
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.equilibria import Equilibrium, pivot, prove, solve_floats
from gametheory.matrix.game import MatrixGame, Strategy, strategy_weights
from gametheory.matrix.payoffs import as_floats
from gametheory.matrix.simplex import (
    PIVOT_TOLERANCE,
    allowed_gap,
    blank_tableau,
    extremes_of,
    initialise_tableau,
    pivot_limit,
    read_strategies,
    scale_for,
)
from gametheory.matrix.types import Floats

_ROUNDING = 1e-13  # as a share of the terms in a sum
_WORTH_FOLLOWING = 2500  # cells
_STRAIGHT = 1e-7  # a corner of the curve that stands out by less than this share of its size is passed over


@dataclass(frozen=True, eq=False, repr=False)
class RestrictedResponse:
    """A strategy that leans towards beating a model of the opponent.

    Attributes:
        strategy: The mixed strategy of `player`.
        against_model: The expected payoff if the model is right. Like all payoffs, it is the row player's.
        guarantee: The payoff if the opponent makes its best response instead.
        value: V.
        gain: How much better than V `player` does against the model.
        risk: How much worse than V it does against the best response: its exploitability.
    """

    strategy: Floats
    against_model: float
    guarantee: float
    value: float
    gain: float
    risk: float
    trust: float
    player: int
    game: MatrixGame

    _repr_html_ = display.notebook_view

    def blocks(self) -> list[display.Block]:
        """What the response says, for any medium to show."""
        numbers = self.gain, self.risk, self.value, self.guarantee
        gain, risk, value, guarantee = display.together(
            *(display.computed(each, self.game.payoffs) for each in numbers)
        )
        trust = display.rounded(self.trust)
        if self.player == 1:
            promise, labels = f"The row player gets at least {guarantee} with", self.game.rows
        else:
            promise, labels = f"The column player concedes at most {guarantee} with", self.game.cols
        return [
            f"Trusting the model by {trust} gains {gain} against it and risks {risk}, from V = {value}",
            display.Strategy(promise, self.player, labels, self.strategy),
        ]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def payoffs_from_value(game: MatrixGame) -> tuple[Floats, float]:
    """The payoffs less V, and V. The maximin comes off first, so that a large offset costs no digits."""
    payoffs, offset = as_floats(game.payoffs)
    maximin = float(payoffs.min(axis=1).max())
    above = solve_floats(payoffs - maximin).lower
    return (payoffs - maximin) - above, offset + maximin + above


class _Follower:
    """Trust changes only the objective of the linear program, so one tableau can go on from each answer to the next."""

    def __init__(self, payoffs: Floats, gains: Floats) -> None:
        self._payoffs, self._extremes = payoffs, extremes_of(payoffs)
        self._scale = scale_for(self._extremes.least, self._extremes.most)
        self._gains = np.append(gains * self._scale, np.zeros(payoffs.shape[1]))  # by label
        self._tableau = blank_tableau(payoffs.shape[0], payoffs.shape[1], np.float64)
        self._trust = 0.0  # that of the tableau's objective
        self._restart()

    def solve(self, mixed: Floats, trust: float) -> Equilibrium | None:
        """The solution of `mixed`, the game at this `trust`, unless rounding has added up too far to prove it."""
        (m, n), cells, labels = mixed.shape, self._tableau.cells, self._tableau.labels
        by_gain = self._gains[labels[:m]] + cells[:m, :n] @ self._gains[labels[m:]]
        by_safety = (cells[:m, n] - self._trust * by_gain) / (1 - self._trust)
        cells[:m, n], self._trust = trust * by_gain + (1 - trust) * by_safety, trust
        pivot(self._tableau, PIVOT_TOLERANCE, pivot_limit(m, n))
        row, col = np.empty(m), np.empty(n)
        read_strategies(self._tableau, row, col)
        answer, gap = prove(mixed, row, col, 0.0)
        if gap <= allowed_gap(self._extremes.least, self._extremes.most):
            return answer
        self._restart()
        return None

    def _restart(self) -> None:
        initialise_tableau(self._payoffs, self._extremes.maximin_row, self._scale, self._tableau)
        self._trust = 0.0


class _Responder:
    """A game from one player's side, with payoffs measured from V, and a model of the other player."""

    def __init__(self, game: GameLike, model: Strategy, player: int) -> None:
        self._game, self._player = as_game(game), player_number(player)
        payoffs, self._value = payoffs_from_value(self._game)
        if self._player == 1:
            self._payoffs, weights = payoffs, strategy_weights(model, self._game.cols, "column")
        else:
            self._payoffs, weights = np.ascontiguousarray(-payoffs.T), strategy_weights(model, self._game.rows, "row")
        self._gains = self._payoffs @ weights.astype(float)
        self._rounding = _ROUNDING * (np.abs(self._payoffs) @ weights.astype(float))
        self._follower: _Follower | None = None

    def expect_many(self) -> None:
        if self._payoffs.size > _WORTH_FOLLOWING:
            self._follower = _Follower(self._payoffs, self._gains)

    def respond(self, trust: float) -> RestrictedResponse:
        if trust < 1:
            # Each column becomes "the model with probability `trust`, and otherwise this column".
            mixed = trust * self._gains[:, None] + (1 - trust) * self._payoffs
            strategy = ((self._follower and self._follower.solve(mixed, trust)) or solve_floats(mixed)).row
        else:
            best = self._gains + self._rounding >= (self._gains - self._rounding).max()
            strategy = np.zeros(len(best))
            strategy[best] = solve_floats(self._payoffs[best]).row
        gain, losses = float(strategy @ self._gains), -strategy @ self._payoffs
        gain = gain if gain > strategy @ self._rounding else 0.0
        risk = float(losses.max(initial=0, where=losses > _ROUNDING * (strategy @ np.abs(self._payoffs))))
        sign = 1 if self._player == 1 else -1
        return RestrictedResponse(
            strategy=strategy,
            against_model=self._value + sign * gain,
            guarantee=self._value - sign * risk,
            value=self._value,
            gain=gain,
            risk=risk,
            trust=trust,
            player=self._player,
            game=self._game,
        )


def restricted_nash(game: GameLike, model: Strategy, trust: float, player: int = 1) -> RestrictedResponse:
    """The best strategy against an opponent who follows `model` with probability `trust`, and otherwise plays its best.

    No strategy gains more against the model without risking more.

    Args:
        game: Anything that `solve` takes.
        model: The opponent's mixed strategy: a list of probabilities, a dict of them by label, or one label.
        trust: From 0, which gives an optimal strategy, to 1, which gives the safest best response.
        player: Who responds: 1 for the rows, or 2 for the columns.

    Returns:
        The `strategy`, its `gain` and `risk`, and the payoffs `against_model` and `guarantee`.

    Example:
        >>> import gametheory as gt
        >>> rock_paper_scissors = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
        >>> r = gt.restricted_nash(rock_paper_scissors, [0.6, 0.2, 0.2], trust=0.7)
        >>> r.strategy.round(3).tolist(), round(r.gain, 3), round(r.risk, 3)
        ([0.333, 0.667, 0.0], 0.267, 0.333)
    """
    if not (isinstance(trust, numbers.Real) and 0 <= trust <= 1):
        raise GameError(f"trust must be a number from 0 to 1, not {trust!r}")
    return _Responder(game, model, player).respond(float(trust))


def gain_against_risk(game: GameLike, model: Strategy, player: int = 1) -> list[RestrictedResponse]:
    """The corners of the curve of what is gained against what is risked, as trust in `model` goes from 0 to 1.

    The curve is straight between them, where the strategies are mixtures of the two at the ends.

    Args:
        game: Anything that `solve` takes.
        model: The opponent's mixed strategy, as for `restricted_nash`.
        player: Who responds: 1 for the rows, or 2 for the columns.

    Returns:
        A restricted Nash response for each corner, from the least trust to the most.

    Example:
        >>> import gametheory as gt
        >>> curve = gt.gain_against_risk([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], [0.6, 0.2, 0.2])
        >>> [(round(point.risk, 3), round(point.gain, 3)) for point in curve]
        [(0.0, 0.0), (0.333, 0.267), (1.0, 0.4)]
    """
    responder = _Responder(game, model, player)
    responder.expect_many()
    corners, ahead = [responder.respond(0.0)], [responder.respond(1.0)]
    straight = _STRAIGHT * (ahead[0].gain + ahead[0].risk)
    while ahead:
        safer, bolder = corners[-1], ahead[-1]
        gain, risk = bolder.gain - safer.gain, bolder.risk - safer.risk
        if gain > 0 and risk > 0:
            # At this trust the two are equally good, so any corner between them is better than both.
            trust = risk / (gain + risk)
            between = responder.respond(trust)
            if trust * (between.gain - safer.gain) - (1 - trust) * (between.risk - safer.risk) > straight and (
                safer.gain < between.gain < bolder.gain
            ):
                ahead.append(between)
                continue
        corners.append(ahead.pop())
    return corners
