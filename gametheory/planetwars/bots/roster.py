"""The built-in Planet Wars players, by name."""

from gametheory.arena.players import check_nash
from gametheory.arena.rules import BuiltInPlayer
from gametheory.planetwars.bots import searches, styles

PLAYERS = {
    "random": BuiltInPlayer(styles.random_orders),
    "greedy": BuiltInPlayer(searches.greedy),
    "maximin": BuiltInPlayer(searches.maximin),
    "alphabeta": BuiltInPlayer(searches.alphabeta),
    "nash": BuiltInPlayer(searches.nash, check_nash),
    "uct": BuiltInPlayer(searches.uct),
    "postmortem": BuiltInPlayer(searches.postmortem, uses_memory=True),
    "best": BuiltInPlayer(searches.best, searches.check_best, uses_memory=True),
    "reflex": BuiltInPlayer(searches.reflex, searches.check_reflex),
    "expander": BuiltInPlayer(styles.expander),
    "rusher": BuiltInPlayer(styles.rusher),
    "sniper": BuiltInPlayer(styles.sniper),
    "turtle": BuiltInPlayer(styles.turtle),
}
