"""Bots and single games: the arena, with Planet Wars as its home game."""

from os import PathLike

from gametheory.arena.bots import Bot, MadeBot
from gametheory.arena.referee import Ending, Judge, check_bots, referee_game
from gametheory.arena.registry import BotLike, Registry
from gametheory.arena.replays import Replay
from gametheory.core.protocols import name_of
from gametheory.errors import whole_number
from gametheory.planetwars.contest.programs import program
from gametheory.planetwars.contest.referee import PlanetWarsRules

REGISTRY = Registry(PlanetWarsRules(), program)


def bot(what: BotLike | None = None, *, name: str | None = None, **settings: object) -> Bot:
    """Make a bot from a built-in one's name, a function, or a program's command line.

    A function takes the first one to four of `(position, player, random, memory)`. `random` is a seeded
    `random.Random` and `memory` an empty dict, both new in each game. It returns a move or a dict of
    probabilities by move. In Planet Wars it is always player 1, and its move is a list of (source, target, ships).

    Args:
        what: The name, function or command line. A name may have settings after a colon, as in "nash:depth=2".
        name: What to call the bot in results.
        **settings: A built-in bot's settings, a function's keywords, or those of `gt.program`. The bots `greedy`,
            `maximin`, `alphabeta`, `nash`, `mcts` and `uct` take `candidates`, `moves` and `evaluate` as `gt.compare`
            does. In place of `what`, give `make`: a function that returns your function or bot afresh for each game,
            and takes the other settings. That is for a bot that cannot be copied.

    Returns:
        A bot for `gt.play_game`, `gt.match` and `gt.round_robin`.

    Example:
        >>> import gametheory as gt
        >>> gt.bot("nash", candidates=20).name
        'nash:candidates=20'
    """
    if what is None and callable(make := settings.pop("make", None)):
        return MadeBot(name or name_of(make), make, settings)
    return REGISTRY.bot(what, name, **settings)


def play_game(
    first: BotLike,
    second: BotLike,
    start: object = None,
    *,
    seed: int = 0,
    turns: int | None = None,
    judge: Judge | None = None,
) -> Replay[object]:
    """Play one game. Your own functions play it themselves, and not copies of them, so you can look at them after.

    Args:
        first: Player 1, as `gt.bot` takes it.
        second: Player 2.
        start: A position of any game. By default, the Planet Wars map of `seed`.
        seed: With the same seed, bots that are limited by work and not by the clock play the same game again.
        turns, judge: What stops the game early, as for `gt.match`.

    Returns:
        The replay, with its `winner` and every position.

    Example:
        >>> import gametheory as gt
        >>> gt.play_game("expander", lambda position: [], seed=1).winner
        1
    """
    seed = whole_number("seed", seed, 0)
    if start is None:
        start = REGISTRY.home.random_start(seed)
    rules, bots = REGISTRY.rules_for(start), (bot(first), bot(second))
    check_bots(rules, bots, start)
    return referee_game(rules, bots, start, seed, Ending(turns, judge))


def stored_replay(path: str | PathLike[str], key: str, start: object = None) -> Replay[object]:
    """Open one game of a store.

    Args:
        path: The file that a match was given as `store`.
        key: The game's key, from `gt.stored_games` or a match's `games`.
        start: The position that the game started from. A Planet Wars game needs none.

    Returns:
        The replay.

    Example:
        >>> import tempfile
        >>> import gametheory as gt
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     played = gt.match("expander", "rusher", 2, store=f"{folder}/games.sqlite", workers=1)
        ...     gt.stored_replay(f"{folder}/games.sqlite", played.games["key"][1]).names
        ('rusher', 'expander')
    """
    return REGISTRY.stored_replay(path, key, start)
