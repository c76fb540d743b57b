"""A position made ready for the kernels, at one horizon."""

import threading
from functools import cached_property

import numpy as np

from gametheory._runtime.lanes import VECTOR_BYTES
from gametheory._runtime.threads import in_slices
from gametheory.planetwars.evaluation.attacks import Attack, blank_attack
from gametheory.planetwars.evaluation.futures import Baseline, Board, Futures, blank_futures, first_lane, simulate
from gametheory.planetwars.evaluation.plans import WAIT, Plans
from gametheory.planetwars.evaluation.positional import find_presence, pressure_weights
from gametheory.planetwars.evaluation.reach import Muster, reach_of
from gametheory.planetwars.evaluation.scores import Scoring, score_cells
from gametheory.planetwars.evaluation.settings import Settings
from gametheory.planetwars.rules.arrays import Floats, Ints
from gametheory.planetwars.rules.battles import OWNER, SHIPS, TARGET, TURNS_LEFT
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


def _incoming(state: Position, horizon: int) -> Ints:
    """The fleets' arrivals by [side, planet, turn]."""
    incoming = np.zeros((2, len(state.ships), horizon + 1), np.int64)
    fleets = state.flights[state.flights[:, TURNS_LEFT] <= horizon].T
    np.add.at(incoming, (fleets[OWNER] - 1, fleets[TARGET], fleets[TURNS_LEFT]), fleets[SHIPS])
    return incoming
