"""Each piece of the post-mortem's machinery as a plain function, for notebooks. Turns count from now, which is 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gametheory import display
from gametheory.errors import GameError, player_number, whole_number
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import check_shape
from gametheory.planetwars.candidates.generation import aims_of
from gametheory.planetwars.candidates.moves import Move, MoveLike, Moves, checked_plans
from gametheory.planetwars.evaluation.attacks import Attack, attack_on
from gametheory.planetwars.evaluation.forecast import Forecast, forecast
from gametheory.planetwars.evaluation.futures import Futures, first_lane, simulate
from gametheory.planetwars.evaluation.plans import WAIT
from gametheory.planetwars.evaluation.settings import DEFAULTS, Settings
from gametheory.planetwars.evaluation.steps import KINDS, extend
from gametheory.planetwars.lookahead import DEFAULT_CANDIDATES, Forecaster
from gametheory.planetwars.rules.arrays import Ints
from gametheory.planetwars.state import State

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Future:
    """`owner` and `ships` by [turn, planet], before each turn's departures."""

    owner: Ints
    ships: Ints

    _repr_html_ = display.notebook_view

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each turn, and columns such as `frame["ships"][7]`."""
        import pandas as pd

        tables = {"owner": pd.DataFrame(self.owner), "ships": pd.DataFrame(self.ships)}
        return pd.concat(tables, axis=1, names=[None, "planet"]).rename_axis("turn")

    def __repr__(self) -> str:
        changes = [
            f"turn {t + 1}: player {self.owner[t + 1, p]} takes planet {p}, with a garrison of {self.ships[t + 1, p]}"
            for t, p in np.argwhere(np.diff(self.owner, axis=0))
        ]
        return "\n".join([f"The next {len(self.owner) - 1} turns", *(changes or ["No planet changes hands."])])


class FullAttack(NamedTuple):
    """One planet's `owner` and `ships` by turn, and the future's `score` for player 1."""

    owner: Ints
    ships: Ints
    score: int


class StepTarget(NamedTuple):
    """The ships that should arrive at `planet`, by turn, and the `step` that sends them.

    "take" is the least that takes or keeps it against the fleets in flight; "secure" is the least that
    is sure to hold it on arrival, whatever the enemy sends; "snipe" lands just after the enemy has taken
    it from neutral; and "redistribute" sends a planet's whole surplus, to a friend or all in.
    """

    kind: str
    planet: int
    arrivals: dict[int, int]
    step: Move


def horizon(state: State, settings: Settings = DEFAULTS) -> int:
    """How many turns ahead the futures of this position look.

    Args:
        state: The position.
        settings: How positions are scored and moves are made.

    Returns:
        The number of turns, at least 1. It does not pass the end of the game.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.horizon(state)
        30
    """
    return forecast(state, settings).horizon


def future(state: State, first: MoveLike = (), second: MoveLike = (), settings: Settings = DEFAULTS) -> Future:
    """Every planet up to the horizon, if these moves are made and then no others.

    Args:
        state: The position.
        first: Player 1's move: a candidate, or a list of (source, target, ships) or (source, target, ships, delay).
        second: Player 2's move. By default a player waits.
        settings: How positions are scored and moves are made.

    Returns:
        A `Future`: arrays `owner` and `ships` by [turn, planet], and `to_pandas()`.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.future(state, [(0, 2, 11)]).ships[:5, 2].tolist()
        [10, 10, 10, 1, 5]
    """
    ahead, futures, _ = _simulated(state, first, second, settings)
    owner, ships, _ = first_lane(ahead.board, futures)
    return Future(owner.T, ships.T)


def surplus(
    state: State, player: int, first: MoveLike = (), second: MoveLike = (), settings: Settings = DEFAULTS
) -> Ints:
    """The most ships that `player` can send away from each planet on each turn, after these moves.

    Sending them makes no scheduled order impossible, loses nothing to the fleets in flight, and brings
    no unavoidable loss closer.

    Args:
        state: The position.
        player: 1 or 2.
        first: Player 1's move: a candidate, or a list of (source, target, ships) or (source, target, ships, delay).
        second: Player 2's move. By default a player waits.
        settings: How positions are scored and moves are made.

    Returns:
        An array by [turn, planet]. Each turn's ships are on top of the earlier turns'.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.surplus(state, 1)[:3, 0].tolist()
        [40, 5, 5]
    """
    side = player_number(player) - 1
    ahead, futures, _ = _simulated(state, first, second, settings)
    _, _, so_far = first_lane(ahead.board, futures)
    return np.diff(so_far[side].T, axis=0, prepend=0)


def full_attack(
    state: State, planet: int, first: MoveLike = (), second: MoveLike = (), settings: Settings = DEFAULTS
) -> FullAttack:
    """The planet's future if both players send it all their surplus, from the earliest turns allowed.

    Args:
        state: The position.
        planet: The planet's number.
        first: Player 1's move: a candidate, or a list of (source, target, ships) or (source, target, ships, delay).
        second: Player 2's move. By default a player waits.
        settings: How positions are scored and moves are made.

    Returns:
        A `FullAttack`: the planet's `owner` and `ships` by turn, and that future's `score` for player 1.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.full_attack(state, 2).owner[:6].tolist()
        [0, 0, 0, 0, 1, 1]
    """
    ahead, futures, attack = _simulated(state, first, second, settings)
    if whole_number("planet", planet, 0) >= len(state.owner):
        raise GameError(f"the planets are numbered from 0 to {len(state.owner) - 1}, so there is no {planet}")
    muster = ahead.muster(settings.earliest_departure)
    attack_on(ahead.board, futures, muster, attack, int(planet), settings.earliest_arrival)
    owner, ships = (counts[:, 0].astype(np.int64) for counts in (attack.owner, attack.ships))
    return FullAttack(owner, ships, int(attack.result[0]))


def evaluate(state: State, first: MoveLike = (), second: MoveLike = (), settings: Settings = DEFAULTS) -> float:
    """Player 1's score after these moves: the sum over the planets' full attacks.

    Args:
        state: The position.
        first: Player 1's move: a candidate, or a list of (source, target, ships) or (source, target, ships, delay).
        second: Player 2's move. By default a player waits.
        settings: How positions are scored and moves are made.

    Returns:
        The change in player 1's lead by the horizon, in ships. The positional term, which only ranks moves, is not
        in it.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.evaluate(state, [(0, 2, 11)])
        98.0
    """
    return payoff_matrix(state, [first], [second], settings).payoffs.item()


def step_targets(state: State, player: int, settings: Settings = DEFAULTS) -> list[StepTarget]:
    """Each target that `player`'s surplus can meet, at the earliest turn on which it can.

    Args:
        state: The position.
        player: 1 or 2.
        settings: How positions are scored and moves are made.

    Returns:
        A list of `StepTarget`, each with its `kind`, `planet`, `arrivals` by turn, and the `step` that meets it.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> [(target.kind, target.arrivals) for target in pw.step_targets(state, 1) if target.planet == 2]
        [('redistribute', {3: 40}), ('take', {3: 11}), ('secure', {3: 11})]
    """
    ahead, player = forecast(state, settings), player_number(player)
    aims = aims_of(ahead, player)
    made = extend(ahead.board, ahead.baseline, player, WAIT, aims)
    targets = []
    for (kind, planet, _), step in zip(aims[made.aims].tolist(), Moves(ahead, player, made.plans), strict=True):
        arrivals: dict[int, int] = {}
        for order in step.orders:
            turn = order.delay + int(state.layout.distance[order.source, planet])
            arrivals[turn] = arrivals.get(turn, 0) + order.ships
        targets.append(StepTarget(KINDS[kind], planet, arrivals, step))
    return targets


def candidates(
    state: State, player: int, count: int = DEFAULT_CANDIDATES, settings: Settings = DEFAULTS
) -> Sequence[Move]:
    """The moves that are most worth weighing for `player`: its side of the matrix that `gt.compare` shows.

    Any two differ by a ship or more against one of the opponent's candidates, so there may be fewer than `count`.
    Finding that out scores the whole matrix, unless `count` is 1.

    Args:
        state: The position.
        player: 1 or 2.
        count: The most moves to return.
        settings: How positions are scored and moves are made.

    Returns:
        A sequence of `Move`s, best first as `player` rates them. Unless `count` is 1, waiting is among them, even if
        it ties with the first. There are none once the game is over.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.candidates(state, 1)[0]
        take 2 with 11 ships from 0, arriving on turn 3; weaken 1 with 29 ships from 0, arriving on turn 12
    """
    return Forecaster(state, count, settings).moves(state, player_number(player))


def payoff_matrix(
    state: State,
    rows: Iterable[MoveLike],
    cols: Iterable[MoveLike],
    settings: Settings = DEFAULTS,
    *,
    threads: int | None = None,
) -> MatrixGame:
    """Player 1's score for each of its moves against each of player 2's.

    Args:
        state: The position.
        rows: Player 1's moves: candidates, or lists of (source, target, ships) or (source, target, ships, delay).
        cols: Player 2's moves.
        settings: How positions are scored and moves are made.
        threads: How many threads share the work. By default, one for each core.

    Returns:
        A `MatrixGame` whose rows and columns are labelled by the moves.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> state = pw.parse("P 0 0 1 40 5\\nP 12 0 2 40 5\\nP 3 0 0 10 4")
        >>> pw.payoff_matrix(state, [[], [(0, 2, 11)]], [[]]).payoffs.tolist()
        [[0.0], [98.0]]
    """
    ahead = forecast(state, settings)
    first, second = checked_plans(state, 1, rows), checked_plans(state, 2, cols)
    check_shape((first.size, second.size))
    return MatrixGame(ahead.payoffs(first, second, threads=threads), Moves(ahead, 1, first), Moves(ahead, 2, second))


def _simulated(state: State, first: MoveLike, second: MoveLike, settings: Settings) -> tuple[Forecast, Futures, Attack]:
    ahead = forecast(state, settings)
    futures, attack = ahead.workspace()
    simulate(ahead.board, futures, checked_plans(state, 1, [first]), checked_plans(state, 2, [second]), 0)
    return ahead, futures, attack
