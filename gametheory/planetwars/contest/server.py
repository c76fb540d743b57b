"""Be a contest bot: read positions, and answer each with the bot's own move.

The engine keeps the clock, and does not say what its limit is. Only compiling is sure to outlast a turn, and an
engine that ended the bot for that would never let it finish. So a turn spent compiling gets no orders.
"""

import sys
from collections.abc import Iterable, Iterator
from concurrent import futures
from typing import TextIO

from gametheory._runtime.deferring import stop_deferring
from gametheory._runtime.kernel import COMPILING
from gametheory._runtime.threads import one_thread
from gametheory.arena.referee import Contestant
from gametheory.arena.registry import BotLike, Registry
from gametheory.planetwars.contest.programs import program
from gametheory.planetwars.contest.referee import PlanetWarsRules
from gametheory.planetwars.maps.files import example, parse
from gametheory.planetwars.rules.position import GAME_LENGTH
from gametheory.planetwars.state import State

Orders = Iterable[tuple[int, int, int]]

_SECONDS_FOR_THE_COMPILER = 0.65  # of the contest's 1 s a turn


def serve(bot: BotLike, source: TextIO, sink: TextIO, seed: int = 0) -> None:
    """Answer each position in `source` until it ends."""
    stop_deferring()  # or a turn in the middle of the game would be lost to compiling
    rules = PlanetWarsRules()
    playing = Registry(rules, program).bot(bot).playing(rules, example())
    with playing as player, futures.ThreadPoolExecutor(1) as thinker:
        contestant = Contestant(player, f"{seed} 1")
        COMPILING.clear()
        for turn, text in enumerate(_messages(source)):
            thought = thinker.submit(_answer, contestant, text, turn)
            futures.wait([thought], _SECONDS_FOR_THE_COMPILER if turn else 0)  # starting up has used the first's
            while not (thought.done() or COMPILING.is_set()):
                futures.wait([thought], 0.01)
            if thought.done():
                sink.writelines(f"{origin} {target} {ships}\n" for origin, target, ships in thought.result())
            else:
                thought.cancel()
                print(f"turn {turn + 1}: the bot is still compiling, and gives no orders", file=sys.stderr, flush=True)
            print("go", file=sink, flush=True)


def _answer(contestant: Contestant[State], text: str, turn: int) -> Orders:
    # The engine does not say how long the game is, and some run past the usual end.
    state = parse(text, turn=turn, last_turn=GAME_LENGTH if turn < GAME_LENGTH else turn + GAME_LENGTH)
    with one_thread():
        orders = [] if state.is_over else contestant.move(state, 1)
    COMPILING.clear()
    return orders


def _messages(source: TextIO) -> Iterator[str]:
    lines: list[str] = []
    for line in source:
        if line.strip().lower() == "go":
            yield "".join(lines)
            lines = []
        else:
            lines.append(line)
