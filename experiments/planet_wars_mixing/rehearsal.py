"""An exploiter that learns one map, by playing it against a copy of its target before the game."""

import gametheory as gt
from experiments.planet_wars_mixing.game import Game, cells, turn_of

NASH, MAXIMIN = (gt.bot(name, evaluate=cells) for name in ("nash", "maximin"))


def rehearser(game: Game, player: int, random, memory: dict, *, target: object, rehearsals: int) -> int:
    """It repeats a rehearsal that it won, for as long as the target does too. Otherwise it is maximin.

    It has the same candidates and cells as its target, and the copy throws dice of its own.
    """
    if "line" not in memory:
        memory["line"] = _winning_line(game, player, target, [random.getrandbits(31) for _ in range(rehearsals)])
    return 0 if game.is_between_choices else memory["line"].get(game, turn_of(game).safest[player - 1])


def _winning_line(start: Game, player: int, target: object, seeds: list[int]) -> dict[Game, int]:
    """Its move in each position. It rehearses as Nash, so as to try a new line each time."""
    for seed in seeds:
        replay = gt.play_game(*((NASH, target) if player == 1 else (target, NASH)), start, seed=seed)
        if replay.winner == player:
            return {game: moves[player - 1] for game, moves in zip(replay, replay.moves, strict=False)}
    return {}
