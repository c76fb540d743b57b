"""The post-mortem's knobs."""

from dataclasses import dataclass

from gametheory.errors import GameError, whole_number

MAX_HORIZON = 1000
MAX_CANDIDATES = 4096
AFRESH, KEPT, NO_PLANS = "afresh", "kept", "none"


@dataclass(frozen=True)
class Settings:
    """How positions are scored and candidate moves are made. Turns count from now, which is 0.

    The defaults treat both players alike, so swapping the seats negates the payoff matrix. Each setting is
    a keyword, described where it is declared below and in docs/planetwars.md. A bad value raises a GameError.

    Example:
        >>> from gametheory.games import planetwars as pw
        >>> pw.horizon(pw.example(), pw.Settings(horizon=40, break_evens=0))
        40
    """

    horizon: int = 30
    """The fewest turns to look ahead. The horizon never passes the end of the game."""
    break_evens: int = 3
    """The dynamic horizon takes in this many break-even turns of safe neutrals. 0 fixes the horizon."""
    horizon_players: tuple[int, ...] = (1, 2)
    """Whose safe neutrals stretch the horizon."""
    earliest_departure: tuple[int, int] = (1, 1)
    """The first turn on which player 1's and player 2's surplus may leave in a full attack."""
    earliest_arrival: int = 0
    """A full attack that could land sooner is held back until this turn."""
    sniping: bool = True
    """Score a neutral by the attack that is worst for its taker, and aim steps at the turn after."""
    wary: float = 0
    """The share of a full attack's gain that player 1 does not count until its ships are on their way."""
    flight_cost: float = 0
    """What an attacking ship costs for each turn until it lands. At 0, an attack that is sure to fail is free."""
    positional_weight: float = 0.1
    """The most, in ships, that the positional term adds when a player ranks its moves. Cells leave it out."""
    positional_departure: int = 4
    """The earliest departure for the positional term. A later one moves ships forward more eagerly."""
    ranking_departure: tuple[int, int] = (2, 1)
    """The earliest departures, a player's own and then its opponent's, by which it ranks its moves."""
    wary_ranking: bool = True
    """Each player is wary when it ranks its own moves. Otherwise a threat scores as well as carrying it out."""
    exact_ranking: bool = False
    """Rank moves by the positional term itself, which takes a second full attack, and not by its slope."""
    redistribution: int = 12
    """To how many of the nearest friendly planets a planet may send its surplus. 0 turns that off."""
    all_in: int = 8
    """To how many of the nearest other planets it may send its surplus, once that is over two turns' growth."""
    beam: int = 5
    """How many of the best moves so far are extended by another step."""
    most_steps: int = 12
    """The most steps in one move. 1 turns combining off."""
    plans: str = AFRESH
    """What becomes of a candidate's orders for later turns. With "afresh", cells count them, but the player plans anew
    next turn. With "kept", they are in all its later candidates. With "none", candidates have only this turn's."""

    def __post_init__(self) -> None:
        for name in "horizon", "beam", "most_steps":
            whole_number(name, getattr(self, name), 1, MAX_HORIZON)
        for name in "break_evens", "earliest_arrival", "positional_departure", "redistribution", "all_in":
            whole_number(name, getattr(self, name), 0, MAX_HORIZON)
        for name in "earliest_departure", "ranking_departure":
            turns = getattr(self, name)
            if not isinstance(turns, tuple | list) or len(turns) != 2:
                raise GameError(f"{name} must be a pair of turns, such as (2, 0), not {turns!r}")
            object.__setattr__(self, name, tuple(whole_number(name, turn, 0, MAX_HORIZON) for turn in turns))
        if self.horizon_players not in ((1,), (2,), (1, 2)):
            raise GameError(f"horizon_players must be (1,), (2,) or (1, 2), not {self.horizon_players!r}")
        if self.plans not in (AFRESH, KEPT, NO_PLANS):
            raise GameError(f"plans must be {AFRESH!r}, {KEPT!r} or {NO_PLANS!r}, not {self.plans!r}")
        for name in "sniping", "wary_ranking", "exact_ranking":
            if not isinstance(getattr(self, name), bool):
                raise GameError(f"{name} must be True or False, not {getattr(self, name)!r}")
        for name, most in ("wary", 1), ("flight_cost", 1), ("positional_weight", 10**9):
            if not (isinstance(value := getattr(self, name), int | float) and 0 <= value <= most):
                raise GameError(f"{name} must be a number from 0 to {most:,}, not {value!r}")


DEFAULTS = Settings()
