"""The built-in Planet Wars players, by name.

`maximin`, `alphabeta`, `nash`, `mcts` and `uct` are those of any game, over the matrix that `gt.compare` shows.
"""

import functools

from gametheory.arena import players
from gametheory.arena.rules import BuiltInPlayer
from gametheory.planetwars.bots import searches, styles
from gametheory.planetwars.evaluation.settings import DEFAULTS

_searcher = functools.partial(BuiltInPlayer, parts=players.PARTS, settings=DEFAULTS)

PLAYERS = {
    "random": BuiltInPlayer(styles.random_orders),
    "greedy": BuiltInPlayer(searches.greedy),
    "maximin": _searcher(players.maximin),
    "alphabeta": _searcher(players.alphabeta, candidates=4),
    "nash": _searcher(players.nash, players.check_nash),
    "mcts": _searcher(functools.partial(players.mcts, usual_simulations=30), candidates=6),
    "uct": _searcher(functools.partial(players.mcts, usual_simulations=30, usual_rule="uct"), candidates=6),
    "postmortem": BuiltInPlayer(searches.postmortem, uses_memory=True),
    "best": BuiltInPlayer(searches.best, searches.check_best, uses_memory=True),
    "reflex": BuiltInPlayer(searches.reflex, searches.check_reflex),
    "expander": BuiltInPlayer(styles.expander),
    "rusher": BuiltInPlayer(styles.rusher),
    "sniper": BuiltInPlayer(styles.sniper),
    "turtle": BuiltInPlayer(styles.turtle),
}
