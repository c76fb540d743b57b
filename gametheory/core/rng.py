"""Seed the random generators that a user's code may draw from, so that each game or playout has draws of its own."""

import contextlib
import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from gametheory.core.protocols import DICE_ADVICE
from gametheory.errors import GameError

Generator = random.Random | np.random.RandomState | np.random.BitGenerator

GENERATOR_CLASSES = random.Random, np.random.RandomState, np.random.Generator
IN_USE = threading.RLock()  # a Dask worker plays several games on threads of one process
_IS_SEEDED = ContextVar("is_seeded", default=False)

_PYTHONS_GLOBAL: random.Random = random.random.__self__  # type: ignore[attr-defined]
_NUMPYS_GLOBAL: np.random.RandomState = np.random.random.__self__  # type: ignore[attr-defined]


def global_generator(module: str) -> Generator:
    """The generator behind the functions of `random` or of `numpy.random`."""
    return _PYTHONS_GLOBAL if module == "random" else _NUMPYS_GLOBAL


def is_global(thing: object) -> bool:
    return thing is _PYTHONS_GLOBAL or thing is _NUMPYS_GLOBAL


def can_be_seeded(generator: Generator) -> bool:
    """Whether it may be one of the generators that `seeded` is given."""
    return not (is_global(generator) or isinstance(generator, random.SystemRandom))


def generators_among(things: Iterable[object]) -> list[Generator]:
    """Those whose state can be read, apart from the global ones."""
    found = [thing for thing in things if isinstance(thing, GENERATOR_CLASSES)]
    inner = [each.bit_generator if isinstance(each, np.random.Generator) else each for each in found]
    return [*filter(can_be_seeded, inner)]


def have_same_states(generators: Sequence[Generator], others: Sequence[Generator]) -> bool:
    return all(map(_same, map(_state, generators), map(_state, others)))


class Dice:
    """Tells whether any of `generators` has been drawn from since it was made."""

    def __init__(self, generators: Sequence[Generator]) -> None:
        self._generators, self.was_put_back = generators, False
        self.at_first = [_state(generator) for generator in generators]

    def were_thrown(self) -> bool:
        return not all(map(_same, self.at_first, map(_state, self._generators)))

    def put_back(self) -> None:
        self.was_put_back = True
        for generator, state in zip(self._generators, self.at_first, strict=True):
            _set_state(generator, state)


@contextlib.contextmanager
def seeded(seed: int, *own: Sequence[Generator]) -> Iterator[Dice]:
    """Seed the global generators and each bot's `own`, and put them all back afterwards.

    Such a generator's next draw goes into its new seed, so that the seed which its owner gave it still counts.
    """
    held = [generator for generators in own for generator in generators]
    with IN_USE:
        before = Dice([_PYTHONS_GLOBAL, _NUMPYS_GLOBAL, *held])
        token = _IS_SEEDED.set(True)
        try:
            seed_globals(seed)
            for owner, generators in enumerate(own):
                for generator in generators:
                    reseed(generator, [_next_draw(generator), owner, abs(seed)])
            yield _watching(held)
        finally:
            _IS_SEEDED.reset(token)
            before.put_back()


@contextlib.contextmanager
def watched(own: Sequence[Generator] = ()) -> Iterator[Dice]:
    """Put back the global generators and a bot's `own` if they are drawn from. It is much quicker than `seeded`."""
    with IN_USE:
        dice = _watching(own)
        try:
            yield dice
        finally:
            if dice.were_thrown():
                dice.put_back()


@contextlib.contextmanager
def without_dice(own: Sequence[Generator] = ()) -> Iterator[None]:
    """For the whole run of an exact method, whose answer would hold for only one fall of the dice."""
    dice = _watching(own)
    yield
    if dice.were_thrown():
        raise GameError(
            "the game drew random numbers from `random`, `numpy.random` or a generator of its module or class, so a "
            f"search would take one throw for the truth. {DICE_ADVICE}"
        )


def _watching(own: Sequence[Generator]) -> Dice:
    # On a side thread, a draw from Python's generator is as likely to be the host program's, unless we have seeded it.
    is_ours = _IS_SEEDED.get() or threading.current_thread() is threading.main_thread()
    pythons = [_PYTHONS_GLOBAL] if is_ours else []
    return Dice([*pythons, _NUMPYS_GLOBAL, *own])


def seed_globals(seed: int) -> None:
    """Call it only inside `seeded`, which puts them back."""
    _PYTHONS_GLOBAL.seed(seed)
    _NUMPYS_GLOBAL.seed(seed % 2**32)


def _next_draw(generator: Generator) -> int:
    if isinstance(generator, random.Random):
        return generator.getrandbits(64)
    if isinstance(generator, np.random.RandomState):
        return int.from_bytes(generator.bytes(8))
    return int(generator.random_raw())


def reseed(generator: Generator, seed: list[int]) -> None:
    if isinstance(generator, random.Random):
        generator.seed(str(seed))
    elif isinstance(generator, np.random.RandomState):
        kind = getattr(np.random, _state(generator)["bit_generator"])
        generator.set_state(_state(np.random.RandomState(kind(seed))))
    else:
        # Unlike `state`, this has the seed that `spawn` uses.
        generator.__setstate__(type(generator)(seed).__getstate__())  # type: ignore[attr-defined]


def _state(generator: Generator) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.state


def _set_state(generator: Generator, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.state = state


def _same(state: object, other: object) -> bool:
    if isinstance(state, dict) and isinstance(other, dict):
        return all(map(_same, state.values(), other.values()))
    if isinstance(state, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(state, other)
    return state == other
