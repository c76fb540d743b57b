"""A user's policies and scripts, asked in plain Python."""

import inspect
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from gametheory._runtime.kernel import allocating_helper
from gametheory.core.protocols import Move, SimultaneousPosition, UsersPosition, index_of, name_of
from gametheory.errors import GameError, IllegalMoveError
from gametheory.search.playouts.listing import nth, share_along
from gametheory.search.playouts.playout import draw
from gametheory.search.playouts.streams import Source
from gametheory.search.playouts.unlisted import Unlisted

Answer: TypeAlias = Move | Mapping[Move, float]
Script: TypeAlias = Callable[..., Answer]
"""(position, player) or (position, player, random) -> a move, or a dict of probabilities by move."""


def script_move(script: Script, position: UsersPosition, player: int, random: random.Random) -> Answer:
    """What `script` plays this turn: a move, or probabilities by move."""
    return script(position, player, random) if takes_random(script) else script(position, player)


def takes_random(script: Script) -> bool:
    """As with a bot, only the arguments that it requires count."""
    signature = inspect.signature(script)
    for arguments in (None, None), (None, None, None):
        try:
            signature.bind(*arguments)
        except TypeError:
            continue
        return len(arguments) == 3
    raise GameError(
        f"a policy or a script takes (position, player) or (position, player, random), not {name_of(script)}{signature}"
    )


@allocating_helper
def drawn_move(strategy: Mapping[Move, float], random: Source) -> Move:
    """A move by these probabilities. A pure strategy draws nothing, so that its cells can be exact."""
    outcomes = [(weight, move) for move, weight in strategy.items() if weight != 0]
    total, is_sound = 0.0, True
    for weight, _ in outcomes:
        total, is_sound = total + weight, is_sound and weight > 0
    if not (is_sound and abs(total - 1) < 1e-6):
        raise GameError("probabilities that are negative or do not sum to 1")
    return outcomes[draw(outcomes, 0, len(outcomes), random) if len(outcomes) > 1 else 0][1]


class PlainPolicies:
    """The `Policies` that are these scripts. None stands for random play."""

    def __init__(self, scripts: Sequence[Script | None]) -> None:
        self._scripts = [(script, script is not None and takes_random(script)) for script in scripts]

    def move(
        self, number: int, position: SimultaneousPosition, player: int, legal: Sequence[Move], random: Source
    ) -> Move:
        script, wants_random = self._scripts[number]
        unlisted = position if type(position) is Unlisted else None
        if script is None:
            return share_along(unlisted.candidates(player) if unlisted else legal, random.random())
        shown = unlisted.game if unlisted else position
        move = script(shown, player, random) if wants_random else script(shown, player)
        # A game may list moves that are themselves dicts.
        if type(move) is not int and isinstance(move, Mapping) and (unlisted or index_of(legal, move) is None):
            try:
                move = drawn_move(move, random)
            except (GameError, TypeError):
                raise GameError(
                    f"{name_of(script)} gave player {player} probabilities that are negative, are not numbers or do "
                    f"not sum to 1: {move!r:.200}"
                ) from None
        if unlisted:
            return unlisted.ending(script) if move is None else move
        if type(move) is int and type(legal) is range and move in legal:
            return move
        if (index := index_of(legal, move)) is None:
            raise IllegalMoveError(
                f"{name_of(script)} gave player {player} the move {move!r:.100}, but the legal moves are "
                f"{legal!r:.200}. The position was:\n{shown!r:.1000}"
            )
        return nth(legal, index)
