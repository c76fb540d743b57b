"""Random play, and what it shows of a game without a search: the size of its tree, and its number of positions."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gametheory.core.checks import checked_chances, checked_move
from gametheory.core.protocols import Move, Position, after_moves, has_ended, has_usable_key, key_of, moves_by_mover
from gametheory.core.streams import Stream

SAMPLES = 256  # of a cell, unless a search says otherwise
_DRAWS_A_SAMPLE = 2**24
_LONGEST_RUN_OF_CHANCE = 10_000
_LONGEST_LINE, _MOST_RETRIES, _MOST_REPEATS = 1024, 4, 20
_MOST_TURNS_SAMPLED = 400_000
_FIRST_LINES = 4
_EDGES = np.array([0, 2, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, _LONGEST_LINE])  # of the windows of turns


class Step(NamedTuple):
    """`moves` has a move for each player who moves, picked among so many `choices`. Where chance acts it is empty."""

    position: Position
    choices: tuple[int, ...]
    moves: tuple[Move, ...]
    after: Position


def random_line(
    start: Position,
    draw: random.Random,
    turns: float,
    move: Callable[[Position, Sequence[Move], random.Random], Position] = after_moves,
) -> Iterator[Step]:
    """Play at random for so many `turns`, or until the game ends. Every possible outcome of chance is as likely."""
    position, run_of_chance = start, 0
    while turns > 0 and run_of_chance < _LONGEST_RUN_OF_CHANCE:
        if outcomes := [after for chance, after in checked_chances(position) if chance > 0]:
            step = Step(position, (len(outcomes),), (), draw.choice(outcomes))
            run_of_chance += 1
        else:
            sides = moves_by_mover(position)
            if has_ended(len(sides[0]), len(sides[-1])):
                return
            moves = tuple([side[draw.randrange(len(side))] for side in sides])
            step = Step(position, tuple(map(len, sides)), moves, move(position, moves, draw))
            turns, run_of_chance = turns - 1, 0
        yield step
        position = step.after


def throws(
    position: Position, choices: Iterable[Sequence[Move]], samples: int = SAMPLES, seed: int = 0
) -> Iterator[list[Position]]:
    """For each choice of moves, where so many throws of the game's own dice lead, or one position if none was thrown.

    The k-th throws of all the choices have the same random numbers.
    """
    stream = Stream()
    for moves in choices:
        afters = []
        for sample in range(samples):
            stream.place[0] = seed + sample * _DRAWS_A_SAMPLE
            afters.append(checked_move(position, moves, stream))
            if stream.place[0] == seed:
                break
        yield afters


def has_more_positions(
    start: Position,
    limit: int,
    *,
    turns: int = _LONGEST_LINE,
    key: Callable[[Position], Hashable] = key_of,
    doubt: float = 1e-3,
) -> bool:
    """Whether someone moves in more than `limit` positions within so many `turns`. False may mean that it cannot tell.

    As with birthdays, lines of play among few positions must often meet: two that each hold L of S positions share at
    least L * L / S on average. It says yes if they share so few that Chernoff's bound puts the odds below `doubt`.
    Lines always meet near the start, and often near the end, so each window of turns is judged apart.
    """
    draw, visits = random.Random(0), Counter[Hashable]()
    held, shared = [0] * _LONGEST_LINE, [0] * _LONGEST_LINE
    first, last = (_EDGES[side] for side in np.triu_indices(len(_EDGES), 1))
    lines, next_look = 0, _FIRST_LINES
    while True:
        for turn, seen in enumerate(_long_line(start, draw, min(turns, _LONGEST_LINE), key)):
            if not has_usable_key(seen):
                return False
            held[turn] += 1
            shared[turn] += visits[seen]
            visits[seen] += 1
        if (lines := lines + 1) < next_look:
            continue
        next_look = math.ceil(1.15 * lines)
        totals = np.cumsum([[0, *held], [0, *shared], [0, *map(bool, held)]], axis=1)
        size, met, width = totals[:, last] - totals[:, first]
        # Two lines that have met may stay together, so a meeting counts as a share of the window.
        due, met = size**2 * (1 - 1 / lines) / (2 * limit) / width.clip(1), met / width.clip(1)
        surprise = due - met + met * np.log(met.clip(1e-300) / due.clip(1e-300))
        if ((met < due) & (surprise > -math.log(doubt))).any():
            return True
        growth = _MOST_TURNS_SAMPLED / max(1, sum(held))
        is_promising = ((met - 0.6 * due) * width <= 2) & (due * growth**2 > -math.log(doubt))
        if growth <= 1 or not is_promising.any():
            return False


def _long_line(start: Position, draw: random.Random, turns: int, key: Callable[[Position], Hashable]) -> list[Hashable]:
    """The distinct keys along a line that takes back a move which ends the game, so as to reach its late turns."""
    keys: dict[Hashable, None] = {}
    latest, repeats, retries = None, 0, 0
    while retries < _MOST_RETRIES:
        retries += 1
        for step in random_line(start if latest is None else latest, draw, math.inf):
            if step.moves and step.position is not latest:
                latest, retries = step.position, 0
                if not has_usable_key(found := key(latest)):
                    return [found]
                repeats, keys[found] = repeats + (found in keys), None
            else:
                repeats += step.after is latest
            if len(keys) == turns or repeats >= _MOST_REPEATS:
                return list(keys)
    return list(keys)
