"""Bots for `Higher` that keep something from call to call, each in a different place."""

import dataclasses
import functools
import random
from random import choice

import numpy as np
from scipy.stats import randint

from tests.arena import cup

rng, die, calls = np.random.default_rng(0), randint(0, 3), 0


def in_a_global(position):
    return int(rng.integers(3))


def in_a_closure(generator):
    return lambda position: generator.randrange(3)


def in_a_default(position, generator=np.random.RandomState(0)):  # noqa: B008
    return int(generator.normal() * 1e6) % 3


@dataclasses.dataclass
class InAField:
    generators: list

    def __call__(self, position):
        return self.generators[0].randrange(3)


class InTheClass:
    generator = np.random.default_rng(0)

    def act(self, position):
        return self.generator.integers(3)


THROWERS = {
    "global": in_a_global,
    "spawned": lambda position: rng.spawn(1)[0].integers(3),
    "closure": in_a_closure(random.Random(0)),
    "default": in_a_default,
    "field": InAField([random.Random(0)]),
    "class": InTheClass().act,
    "method": lambda position: choice(position.moves()),
    "partial": functools.partial(lambda generator, position: generator.randrange(3), random.Random(0)),
    "library": lambda position: die.rvs(),
    "module": lambda position: cup.throw(),
}


def counts_in_a_global(position):
    global calls
    calls += 1
    return 2 if calls == 1 else 0


class Counter:
    calls = 0

    def __call__(self, position):
        type(self).calls += 1
        return 2 if Counter.calls == 1 else 0


class Learner:
    def __init__(self, size):
        self.weights = np.zeros(size)

    @functools.cached_property
    def top(self):
        return 2

    def __call__(self, position):
        self.weights += 1
        return self.top if self.weights[-1] == 1 else 0


@functools.cache
def notebook():
    return []


def counts_in_a_cache(position):
    notebook().append(position)
    return 2 if len(notebook()) == 1 else 0


def counts_in_a_module(position):
    cup.count()
    return 2 if cup.calls == 1 else 0


# Each plays 2 at its first call, and 0 ever after.
COUNTERS = {
    "global": counts_in_a_global,
    "iterator": functools.partial(lambda turns, position: 0 if next(turns) else 2, iter(range(1000))),
    "class": Counter(),
    "small array": Learner(3),
    "large array": Learner(100_000),
    "cache": counts_in_a_cache,
    "module": counts_in_a_module,
}
