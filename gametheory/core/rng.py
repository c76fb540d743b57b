"""Seed the random generators that a user's code may draw from, so that each game or playout has draws of its own."""

import contextlib
import random
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from gametheory.core.protocols import DICE_ADVICE
from gametheory.errors import GameError

Result = TypeVar("Result")
Generator = random.Random | np.random.RandomState | np.random.BitGenerator

GENERATOR_CLASSES = random.Random, np.random.RandomState, np.random.Generator
IN_USE = threading.RLock()  # a Dask worker plays several games on threads of one process
_IS_SEEDED = ContextVar("is_seeded", default=False)

_PYTHONS_GLOBAL: random.Random = random.random.__self__  # type: ignore[attr-defined]
_NUMPYS_GLOBAL: np.random.RandomState = np.random.random.__self__  # type: ignore[attr-defined]
_CALLS_BEFORE_TWINS = 4  # making them costs about as much as watching so many calls without them
_NUMPYS_RESTING_STATES: list[object] = []  # from before each open `Watch` began to draw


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


class Watch:
    """Does what `watched` does, for many short calls, until it is closed. Draws between the calls stay.

    Reading a global generator's state takes longer than such a call. So each gets a twin with the same seed, and a look
    is one draw from both: they agree unless something else has drawn. After such a draw, states are read again.
    """

    def __init__(self) -> None:
        self._calls, self._held = 0, contextlib.ExitStack()
        self._twins: tuple[random.Random, np.random.RandomState] | None = None

    def close(self) -> None:
        with self._held:
            if self._are_in_step():
                self._at_rest.put_back()
            self._twins = None

    def call(self, work: Callable[[], Result], own: Sequence[Generator] = ()) -> tuple[Result, bool]:
        """`work()`, and whether it drew."""
        self._calls += 1
        if self._calls == _CALLS_BEFORE_TWINS and _is_main_thread():
            self._make_twins()
        if not self._are_in_step():
            self._held.close()
            with watched(own) as dice:
                result = work()
            return result, dice.was_put_back
        owned = Dice(own) if own else None
        try:
            result = work()
        finally:
            if drew := not self._are_in_step():
                self._at_rest.put_back()
                self._held.close()
            if owned and owned.were_thrown():
                owned.put_back()
                drew = True
        return result, drew

    def _make_twins(self) -> None:
        self._held.enter_context(IN_USE)
        self._at_rest = Dice([_PYTHONS_GLOBAL, _NUMPYS_GLOBAL])
        if (resting := self._at_rest.at_first[1])["bit_generator"] != "MT19937":  # the user has put in another kind
            return
        _NUMPYS_RESTING_STATES.append(resting)
        self._held.callback(_NUMPYS_RESTING_STATES.pop)
        # Seeding also drops a normal variate that was held over, whose use would move no stream.
        pythons, numpys = (int(each.random() * 2**32) for each in (_PYTHONS_GLOBAL, _NUMPYS_GLOBAL))
        _PYTHONS_GLOBAL.seed(pythons)
        _NUMPYS_GLOBAL.seed(numpys)
        self._twins = random.Random(pythons), np.random.RandomState(numpys)

    def _are_in_step(self) -> bool:
        if self._twins is None:
            return False
        pythons, numpys = self._twins
        if pythons.random() == _PYTHONS_GLOBAL.random() and numpys.random() == _NUMPYS_GLOBAL.random():
            return True
        self._twins = None
        return False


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
    is_ours = _IS_SEEDED.get() or _is_main_thread()
    pythons = [_PYTHONS_GLOBAL] if is_ours else []
    return Dice([*pythons, _NUMPYS_GLOBAL, *own])


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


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
    # A search on another thread must not take the draws of a `Watch` for its game's.
    if generator is _NUMPYS_GLOBAL and (resting := _NUMPYS_RESTING_STATES[:1]) and not _is_main_thread():
        return resting[0]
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
