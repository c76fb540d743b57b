"""Planet Wars's own move generator and evaluator, in the form that `gt.compare` takes anyone's."""

from collections.abc import Sequence
from functools import cached_property

from gametheory.core.candidates import Candidates
from gametheory.errors import GameError, whole_number
from gametheory.planetwars.candidates.choices import Choices, real_choices
from gametheory.planetwars.candidates.generation import generate
from gametheory.planetwars.candidates.moves import Move, MoveLike, Moves, checked_plans
from gametheory.planetwars.evaluation.forecast import Forecast, forecast
from gametheory.planetwars.evaluation.plans import WAIT, Plans
from gametheory.planetwars.evaluation.settings import DEFAULTS, MAX_CANDIDATES, Settings
from gametheory.planetwars.rules.arrays import Floats
from gametheory.planetwars.rules.position import Position

DEFAULT_CANDIDATES = 12
_MEASURE = "ships that player 1 gains"


class Forecaster:
    """Candidates and payoffs for `root` and the positions below it. A payoff is how player 1's lead will change.

    They all look to the same turn, so that their payoffs compare. A cell counts its moves' future orders.
    A position that is searched further keeps only this turn's orders, and plans afresh.
    """

    def __init__(self, root: Position, candidates: int | None, settings: object) -> None:
        if not isinstance(settings, Settings | None):
            raise GameError(f"settings must be made by pw.Settings(...), not {settings!r}")
        self._root, self._settings = root, settings or DEFAULTS
        self._count = whole_number(
            "candidates", DEFAULT_CANDIDATES if candidates is None else candidates, 1, MAX_CANDIDATES
        )
        self._latest: Forecast | None = None
        self._chosen: tuple[Forecast, Choices] | None = None

    @property
    def parts(self) -> Candidates:
        return Candidates(self.moves, self.evaluate, self.score, lambda state: state.is_over, measure=_MEASURE)

    def moves(self, state: Position, player: int) -> Sequence[Move]:
        if state.is_over:
            return []
        ahead = self._forecast(state)
        return Moves(ahead, player, self._plans(ahead, player))

    def evaluate(self, state: Position, rows: Sequence[MoveLike], cols: Sequence[MoveLike]) -> Floats:
        ahead = self._forecast(state)
        payoffs = self._payoffs(ahead, checked_plans(state, 1, rows), checked_plans(state, 2, cols))
        ahead.release()
        return payoffs if state is self._root else payoffs + (_lead(state) - _lead(self._root))

    def score(self, state: Position) -> float:
        return 0.0 if state.turn >= state.last_turn else self._forecast(state).payoffs(WAIT, WAIT).item()

    def _plans(self, ahead: Forecast, player: int) -> Plans:
        if self._count == 1:
            return generate(ahead, player, 1)
        if self._chosen is None or self._chosen[0] is not ahead:
            self._chosen = ahead, real_choices(ahead, self._count)
        choices = self._chosen[1]
        return choices.rows if player == 1 else choices.cols

    def _payoffs(self, ahead: Forecast, rows: Plans, cols: Plans) -> Floats:
        """Choosing the candidates has already scored them."""
        if self._chosen and rows is (choices := self._chosen[1]).rows and cols is choices.cols:
            return choices.payoffs
        return ahead.payoffs(rows, cols)

    @cached_property
    def _first(self) -> Forecast:
        return forecast(self._root, self._settings)

    def _forecast(self, state: Position) -> Forecast:
        """A search asks for a position's moves and payoffs one after the other, so the latest is kept."""
        if state is self._root:
            return self._first
        if self._latest is None or self._latest.state is not state:
            horizon = max(1, self._first.horizon - (state.turn - self._root.turn))
            self._latest = Forecast(state, self._settings, horizon)
        return self._latest


class OneSidedForecaster(Forecaster):
    """The champion's way: each player lists its best moves alone, and cells count the positional term."""

    def _plans(self, ahead: Forecast, player: int) -> Plans:
        return generate(ahead, player, self._count)

    def _payoffs(self, ahead: Forecast, rows: Plans, cols: Plans) -> Floats:
        return ahead.payoffs(rows, cols, positional=True)


def _lead(state: Position) -> int:
    return state.total_ships(1) - state.total_ships(2)
