"""A position made ready for the kernels, and how far ahead it looks."""

import threading
from functools import cached_property

import numpy as np

from gametheory._runtime.lanes import VECTOR_BYTES
from gametheory._runtime.threads import in_slices
from gametheory.errors import GameError
from gametheory.planetwars.evaluation.attacks import Attack, blank_attack, find_first_losses
from gametheory.planetwars.evaluation.futures import Baseline, Board, Futures, blank_futures, first_lane, simulate
from gametheory.planetwars.evaluation.plans import BEGIN, DELAY, END, FROM, WAIT, Plans
from gametheory.planetwars.evaluation.reach import Muster, reach_of
from gametheory.planetwars.evaluation.scores import Scoring, find_presence, pressure_weights, score_cells
from gametheory.planetwars.evaluation.settings import KEPT, MAX_HORIZON, Settings
from gametheory.planetwars.evaluation.steps import AIM_KIND, AIM_PLANET, AIM_SOURCE, TAKE, extend
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.battles import NEUTRAL, OWNER, SHIPS, TARGET, TURNS_LEFT
from gametheory.planetwars.rules.position import Position

_WORK_A_SLICE = 8_000_000  # cells x planets x turns: a few milliseconds
_MOST_LANES = VECTOR_BYTES // 2
_NO_WEIGHTS = np.empty((0, 0, 0), np.int64)


class Forecast:
    """The futures of `state` up to `horizon` turns from now."""

    def __init__(self, state: Position, settings: Settings, horizon: int) -> None:
        self.state, self.settings, self.horizon = state, settings, horizon
        self._workspaces: dict[int, tuple[Futures, Attack]] = {}
        self._musters: dict[tuple[int, int], Muster] = {}
        self._scorings: dict[tuple[int, bool], Scoring] = {}
        layout, incoming = state.layout, _incoming(state, horizon)
        self.board = Board(layout.distance, layout.nearest, layout.growth, state.owner, state.ships, incoming)
        self._most_ships = int(state.ships.sum() + layout.growth.sum() * horizon + state.flights[:, SHIPS].sum())
        # No count or score passes the number of ships there can be, so that picks a width that cannot wrap.
        self.dtype: type[np.signedinteger] = (
            np.int16 if self._most_ships < 2**15 else np.int32 if self._most_ships < 2**31 else np.int64
        )
        self.baseline = self._baseline()

    def workspace(self) -> tuple[Futures, Attack]:
        """This thread's arrays. Planets that no order touches stay valid from one use to the next."""
        thread = threading.get_ident()
        if (arrays := self._workspaces.get(thread)) is None:
            futures = blank_futures(self.board, self.dtype)
            arrays = self._workspaces[thread] = futures, blank_attack(futures)
        return arrays

    def release(self) -> None:
        """Give back the workspaces, which are large, if this forecast is to be kept."""
        self._workspaces.clear()

    def _baseline(self) -> Baseline:
        futures, _ = self.workspace()
        simulate(self.board, futures, WAIT, WAIT, 0)
        owner, ships, surplus = first_lane(self.board, futures)
        return Baseline(owner, ships, surplus, reach_of(self.board.distance, surplus))

    @cached_property
    def standing(self) -> dict[int, Plans]:
        """By player, the move that adds no order to those that it keeps from earlier turns."""
        return {player: _kept(self.state, player) if self.settings.plans == KEPT else WAIT for player in (1, 2)}

    def muster(self, departures: tuple[int, int]) -> Muster:
        """What each player could send if nobody moved, from these turns on."""
        if departures not in self._musters:
            surplus = self.baseline.surplus
            self._musters[departures] = Muster(departures, surplus, reach_of(self.board.distance, surplus, departures))
        return self._musters[departures]

    def payoffs(
        self, first: Plans, second: Plans, ranker: int = 0, threads: int | None = None, positional: bool = False
    ) -> Floats:
        """Player 1's score for every pair of moves, or as player `ranker` sees it when it ranks its own moves.

        Only a ranking has the positional term by default. In a matrix it would turn ties into games of chance.
        """
        if (scoring := self._scorings.get((ranker, positional))) is None:
            scoring = self._scorings[ranker, positional] = self._scoring(ranker, positional)
        scores = np.empty((first.size, second.size))

        def score(cells: slice) -> None:
            futures, attack = self.workspace()
            score_cells(self.board, futures, attack, scoring, first, second, cells.start, cells.stop, scores)

        blocks_a_slice = 1 + _WORK_A_SLICE // (_MOST_LANES * self.baseline.owner.size)
        in_slices(score, scores.size, blocks_a_slice * _MOST_LANES, threads)
        if ranker and self.settings.exact_ranking:
            scores += self._presence(first, second, ranker) * scoring.positional_unit
        return scores

    def _scoring(self, ranker: int, positional: bool) -> Scoring:
        settings = self.settings
        departures, wariness = settings.earliest_departure, settings.wary
        if ranker:
            departures = _by_player(ranker, *settings.ranking_departure)
            wariness, positional = settings.wary_ranking, not settings.exact_ranking
        return Scoring(
            player=ranker or 1,
            wariness=float(wariness),
            earliest_arrival=settings.earliest_arrival,
            sniping=settings.sniping,
            flight_cost=float(settings.flight_cost),
            muster=self.muster(departures),
            weights=self._weights if positional else _NO_WEIGHTS,
            positional_unit=settings.positional_weight / (max(1, self._most_ships) * self.baseline.owner.size),
        )

    @cached_property
    def _weights(self) -> Ints:
        return pressure_weights(self.board, self.baseline, self.settings.positional_departure)

    def _presence(self, first: Plans, second: Plans, player: int) -> Floats:
        presence = np.empty((first.size, second.size))
        muster = self.muster(_by_player(player, self.settings.positional_departure, 0))
        find_presence(self.board, *self.workspace(), muster, player, first, second, presence)
        return presence


def _by_player(player: int, own: int, other: int) -> tuple[int, int]:
    return (own, other) if player == 1 else (other, own)


def _kept(state: Position, player: int) -> Plans:
    """An order that is due sends what it can, as it did in the futures that scored it."""
    left, orders = np.where(state.owner == player, state.ships, 0).tolist(), []
    for source, target, planned, delay in state.plans[player - 1]:
        ships = planned
        if delay == 0:
            ships = min(planned, left[source])
            left[source] -= ships
        if ships:
            orders.append((source, target, ships, delay))
    return Plans.of([orders])


def _incoming(state: Position, horizon: int) -> Ints:
    """The fleets' arrivals by [side, planet, turn]."""
    incoming = np.zeros((2, len(state.ships), horizon + 1), np.int64)
    fleets = state.flights[state.flights[:, TURNS_LEFT] <= horizon].T
    np.add.at(incoming, (fleets[OWNER] - 1, fleets[TARGET], fleets[TURNS_LEFT]), fleets[SHIPS])
    return incoming


def forecast(state: Position, settings: Settings) -> Forecast:
    """The forecast of `state` at the horizon that `settings` call for.

    That is far enough to see the first few safe neutrals pay for themselves.
    """
    if not isinstance(state, Position):
        raise GameError(f"state must be a Planet Wars position, such as pw.example(), not {state!r:.100}")
    if not isinstance(settings, Settings):
        raise GameError(f"settings must be made by pw.Settings(...), not {settings!r:.100}")
    limit = max(1, min(state.last_turn - state.turn, MAX_HORIZON))
    if not settings.break_evens:
        return Forecast(state, settings, min(settings.horizon, limit))
    near = Forecast(state, settings, min(_least_horizon(state, settings.horizon), limit))
    horizon = max([near.horizon, *(_break_even(near, player, limit) for player in settings.horizon_players)])
    return near if horizon == near.horizon else Forecast(state, settings, horizon)


def _least_horizon(state: Position, usual: int) -> int:
    """On a map much wider than the finals', the usual horizon counts from when the players can first meet."""
    trips = state.layout.distance[state.owner == 1][:, state.owner == 2]
    contact = int(trips.min()) if trips.size else 0
    least = usual + contact if contact > usual else usual
    return max(least, int(state.flights[:, TURNS_LEFT].max(initial=0)))


def _break_even(near: Forecast, player: int, limit: int) -> int:
    """The turn by which `player`'s earliest safe neutrals all show a profit, if that is past `near`."""
    board, baseline = near.board, near.baseline
    neutrals = np.flatnonzero((baseline.owner[:, -1] == NEUTRAL) & (board.growth > 0))
    aims = np.empty((len(neutrals), 3), np.int64)
    aims[:, AIM_KIND], aims[:, AIM_PLANET], aims[:, AIM_SOURCE] = TAKE, neutrals, neutrals
    made = extend(board, baseline, player, WAIT, aims)
    taken, leading = neutrals[made.aims], made.orders[made.spans[:, BEGIN]]
    arrival = leading[:, DELAY] + board.distance[leading[:, FROM], taken]
    profit = arrival + baseline.ships[taken, arrival - 1] // board.growth[taken] + 1
    # A neutral counts only if it can be paid for now. The last order is the nearest, and leaves latest.
    possible = (profit <= limit) & (made.orders[made.spans[:, END] - 1, DELAY] == 0)
    steps, profit = made.plans.pick(possible), profit[possible]
    # Most positions are settled by the cheap look at the near horizon: what falls there is never safe.
    for look_further in False, True:
        if not (profit > near.horizon).any():
            return 0
        ahead = Forecast(near.state, near.settings, int(profit.max())) if look_further else near
        safe = _first_losses(ahead, player, steps) > np.minimum(profit, ahead.horizon)
        steps, profit = steps.pick(safe), profit[safe]
        if (profit <= near.horizon).sum() >= near.settings.break_evens:
            return 0
    return int(np.sort(profit)[: near.settings.break_evens].max(initial=0))


def _first_losses(ahead: Forecast, player: int, steps: Plans) -> Ints:
    futures, attack = ahead.workspace()
    turns, lanes = np.empty(steps.size, np.int64), len(attack.result)
    first, second = (steps, WAIT) if player == 1 else (WAIT, steps)
    for start in range(0, steps.size, lanes):
        simulate(ahead.board, futures, first, second, start)
        find_first_losses(ahead.board, futures, ahead.muster(ahead.settings.earliest_departure), attack, player - 1)
        turns[start : start + lanes] = attack.result[: steps.size - start]
    return turns
