"""Be a contest bot: read positions, and answer each in time."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TextIO

from gametheory.arena.bots import Bot
from gametheory.arena.programs import OPENING_TURNS
from gametheory.arena.referee import Contestant
from gametheory.arena.styles import expander
from gametheory.games.planetwars.maps import example, parse
from gametheory.games.planetwars.state import GAME_LENGTH, State
from gametheory.jit.threads import one_thread

# The contest allows 1 s, and 3 s for the opening turns, of which starting Python has used some.
_SECONDS, _OPENING_SECONDS = 0.7, 1.2


def serve(bot: Bot, source: TextIO, sink: TextIO, seed: int = 0) -> None:
    """A turn that the bot cannot finish in time, as while it is first compiled, is played by `expander`."""
    bot.check(example())
    with bot.playing(example()) as player, ThreadPoolExecutor(1) as thinker:
        contestant, stand_in = Contestant(player, f"{seed} 1"), Contestant(expander, "")

        def think(state: State) -> Any:
            with one_thread():
                return [] if state.is_over else contestant.choose(state, 1)

        for turn, text in enumerate(_messages(source)):
            # The engine does not say how long the game is, and some run past the usual end.
            state = parse(text, turn=turn, last_turn=GAME_LENGTH if turn < GAME_LENGTH else turn + GAME_LENGTH)
            thought = thinker.submit(think, state)
            try:
                orders = thought.result(_OPENING_SECONDS if turn < OPENING_TURNS else _SECONDS)
            except TimeoutError:
                thought.cancel()
                print(f"turn {turn + 1}: {bot.name} was not ready, so expander played", file=sys.stderr)
                orders = stand_in.choose(state, 1)
            sink.write("".join("{} {} {}\n".format(*order) for order in orders) + "go\n")
            sink.flush()


def _messages(source: TextIO) -> Iterator[str]:
    lines: list[str] = []
    for line in source:
        if line.strip().lower() == "go":
            yield "".join(lines)
            lines = []
        else:
            lines.append(line)
