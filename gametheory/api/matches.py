"""Matches and round robins: the arena, with Planet Wars as its home game."""

import itertools
from collections.abc import Iterable
from os import PathLike

from gametheory._runtime.workers import open_pool
from gametheory.api.bots import REGISTRY, bot
from gametheory.arena.matches import Match, play_matches
from gametheory.arena.referee import Ending, Judge
from gametheory.arena.registry import BotLike
from gametheory.arena.schedule import Pairing, Starts
from gametheory.arena.tournaments import Tournament, rank
from gametheory.errors import GameError

DEFAULT_STORE = "matches.sqlite"


def match(
    a: BotLike,
    b: BotLike,
    games: int = 100,
    *,
    starts: object = None,
    seed: int = 0,
    turns: int | None = None,
    judge: Judge | None = None,
    sprt: tuple[float, float] | None = None,
    store: str | PathLike[str] | None = DEFAULT_STORE,
    reuse: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Match:
    """Play a match, with each start played from both seats, and each game by a fresh copy of each bot.

    Args:
        a: The bot whose score is reported, as `gt.bot` takes it.
        b: Its opponent.
        games: How many games, rounded up to whole pairs.
        starts: A position of any game, a list of them, a function from a seed to one, or a Planet Wars map file or
            folder. By default each pair gets a new random map.
        seed: Decides the random maps and every game's dice.
        turns: The most turns that a game may last. Whoever then leads by rewards and `score()` wins, and in Planet
            Wars whoever has more ships.
        judge: A function of the position before each turn. It ends the game by returning the winner, 1 or 2, or 0
            for a draw. It returns None to play on.
        sprt: Two Elo leads, such as (0, 20). The match stops as soon as one of them is accepted.
        store: The file that keeps each finished game. None keeps them only as long as the result.
        reuse: Whether stored games count. By default they do only for built-in bots in built-in games. Give True
            to go on with a match of your own bot or game. A forfeit is always played again.
        workers: How many processes play, one a core by default.
        scheduler: The address of a Dask scheduler, whose cluster plays instead.

    Returns:
        The games, and `a`'s score and Elo lead with 95% intervals.

    Example:
        >>> import gametheory as gt
        >>> gt.match("expander", lambda position: [], games=4, store=None, workers=1).score
        1.0
    """
    pairing = Pairing(bot(a), bot(b), Starts(REGISTRY, starts, games, seed), Ending(turns, judge))
    with open_pool(workers, scheduler) as pool:
        [played] = play_matches([pairing], pool, store, reuse, sprt)
    return played


def round_robin(
    bots: Iterable[BotLike],
    games: int = 100,
    *,
    starts: object = None,
    seed: int = 0,
    turns: int | None = None,
    judge: Judge | None = None,
    store: str | PathLike[str] | None = DEFAULT_STORE,
    reuse: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Tournament:
    """Play a match between every two bots, all on the same starts.

    Args:
        bots: Two or more bots with different names, as `gt.bot` takes them.
        games: How many games in each match.
        starts: As for `gt.match`, like `seed`, `turns`, `judge`, `store`, `reuse`, `workers` and `scheduler`.

    Returns:
        The matches, the cross table, and standings with Elo ratings and Nash averages.

    Example:
        >>> import gametheory as gt
        >>> field = gt.round_robin(["random", "expander"], games=2, store=None, workers=1)
        >>> field.standings.index.tolist()
        ['expander', 'random']
    """
    field = [bot(each) for each in bots]
    names = [each.name for each in field]
    if len(set(names)) < max(2, len(names)):
        raise GameError(
            f"a round robin needs two or more bots with different names, not {names}; use bot(..., name=...)"
        )
    shared_starts = Starts(REGISTRY, starts, games, seed)
    pairings = [Pairing(a, b, shared_starts, Ending(turns, judge)) for a, b in itertools.combinations(field, 2)]
    with open_pool(workers, scheduler) as pool:
        matches = play_matches(pairings, pool, store, reuse)
    return rank({(played.a, played.b): played for played in matches})
