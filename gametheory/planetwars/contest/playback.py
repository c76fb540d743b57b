"""Read one of the contest's playbacks as a replay."""

from os import PathLike
from pathlib import Path

from gametheory.arena.replays import Replay
from gametheory.planetwars.contest.playback_format import parse_playback
from gametheory.planetwars.contest.referee import PlanetWarsRules
from gametheory.planetwars.rules.position import Orders
from gametheory.planetwars.state import State


def read_playback(source: str | PathLike[str], *, last_turn: int | None = None) -> Replay[State]:
    """Read a Planet Wars game from a playback string, with or without the contest's key=value lines around it.

    Args:
        source: The text, or a file that holds it.
        last_turn: The turn on which the game was to end, if that is not 200 and the playback does not say.

    Returns:
        The replay. Its orders are read off the new fleets.

    Example:
        >>> import gametheory as gt
        >>> gt.read_playback("player_one=north\\nplayback_string=0,0,1,9,1:2,0,2,1,0|1.5,2.1,1.5.0.1.2.1:1.6,1.4:")
        north v player 2: north won after 2 turns
    """
    is_text = isinstance(source, str) and "|" in source
    text = str(source) if is_text else Path(source).read_text(encoding="utf-8", errors="replace")
    positions, winner, names = parse_playback(text.removeprefix("\ufeff"), last_turn)
    moves = [[_just_launched(state, 1), _just_launched(state, 2)] for state in positions[1:]]
    replay = Replay(PlanetWarsRules(), positions[0], moves, names, winner)
    replay.positions = positions  # as recorded: a trip of one turn leaves no fleet to read its order from
    return replay


def _just_launched(state: State, player: int) -> Orders:
    fleets = (fleet for fleet in state.fleets if fleet.owner == player and fleet.turns_left == fleet.total_turns - 1)
    return [(fleet.source, fleet.target, fleet.ships) for fleet in fleets]
