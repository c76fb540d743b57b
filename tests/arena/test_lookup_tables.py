"""A large dict is copied as `copy.deepcopy` would copy it, whichever way the work is done."""

import collections
import copy
import random
from typing import NamedTuple

import pytest

from gametheory.arena.copies import Copier, Holdings

KEYS = [(k, str(k)) for k in range(1500, 0, -1)]


class Place(NamedTuple):
    number: int


def spoil(thing):
    """Change all that can be changed in it."""
    for part in [*thing.values()] if isinstance(thing, dict) else thing if isinstance(thing, list | tuple) else ():
        spoil(part)
    if isinstance(thing, dict | list | set):
        thing.clear()


@pytest.mark.parametrize(
    "value",
    [
        lambda k: k,
        lambda k: (k, (None, 0.5)),
        lambda k: [k, 0.5],
        lambda k: {k},
        lambda k: {"left": k / 2, (k,): 1},
        lambda k: (k, [k]),
        lambda k: [[k]],
        lambda k: {"visits": [k]},
        lambda k: [k] if k == 1 else k,
    ],
)
def test_a_copy_is_equal_and_shares_nothing_that_can_change(value):
    table = {key: value(key[0]) for key in KEYS}
    expected, copier = copy.deepcopy(table), Copier(table)
    spoil(table)
    spoil(copier.copy().thing)
    assert list(copier.copy().thing.items()) == list(expected.items())


def test_what_is_held_twice_stays_one_thing():
    table, row = {key: [0] for key in KEYS}, [0]
    first, again = Copier((table, table)).copy().thing
    assert first is again
    for held in Copier((table, table[KEYS[7]])), Copier((table, {**table}[KEYS[7]], {**table})):
        assert (made := held.copy().thing)[0][KEYS[7]] is made[1]
    same = Copier(dict.fromkeys(KEYS, row)).copy().thing
    assert same[KEYS[0]] is same[KEYS[1]] is not row


def test_a_factory_is_copied_with_its_table():
    dice = random.Random(0)
    copier = Copier(collections.defaultdict(lambda: dice.random(), dict.fromkeys(KEYS, 0.0)))
    first, second = copier.copy(), copier.copy()
    assert first.thing["new"] == second.thing["other"] == random.Random(0).random()
    assert len(first.generators) == 1


@pytest.mark.parametrize("shared", [(), (Place,)])
def test_keys_are_of_the_class_that_the_copy_knows(shared):
    table = {Place(k): k for k in range(1500)}
    kind, copied = Copier((Place, table), shared).copy().thing
    assert set(map(type, copied)) == {kind}
    assert (next(iter(copied)) is next(iter(table))) == (kind is Place) == bool(shared)


def test_holdings_leave_out_those_besides():
    old, new = random.Random(0), random.Random(1)
    held = Holdings(table := {"dice": [old]})
    assert Holdings([table, table["dice"], old, new], besides=held).generators == [new]
