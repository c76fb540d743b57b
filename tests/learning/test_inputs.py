"""A position's own numbers tell it from every other, however it is written."""

import enum
import json
import math
import random
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.learning.inputs import Encoding, Features
from gametheory.learning.value import _as_json, _from_json


class Suit(enum.Enum):
    RED = "red"
    BLACK = "black"


class Holder(NamedTuple):
    part: object


@dataclass(frozen=True, slots=True)
class Unit:
    health: int
    place: tuple


class Plain:
    RULES = "shared"

    def __init__(self, coins):
        self._coins, self.rules, self.policy = coins, self.RULES, len

    @cached_property
    def doubled(self):
        return 2 * self._coins


def subset(draw):
    return [card for card in range(6) if draw.random() < 0.5]


PARTS = {
    "a float": lambda draw: draw.randrange(50) / 7,
    "a bitboard of 100 squares": lambda draw: 1 << 99 | 1 << draw.randrange(99),
    "None or a pair": lambda draw: draw.choice([None, (draw.randrange(3), draw.randrange(3))]),
    "None or 0": lambda draw: draw.choice([None, 0, 1]),
    "words": lambda draw: draw.choice(["up", "down", Suit.RED, Suit.BLACK]),
    "a board as text": lambda draw: "".join(draw.choices("xo.", k=6)),
    "a hand": lambda draw: tuple(subset(draw)),
    "a deck": lambda draw: deque(draw.sample("abcd", draw.randrange(4))),
    "a set of squares": lambda draw: frozenset(divmod(square, 3) for square in subset(draw)),
    "a dict": lambda draw: {f"room {k}": draw.randrange(2) for k in subset(draw)},
    "lists of lists": lambda draw: [[draw.randrange(3) for _ in range(2)] for _ in range(2)],
    "an array": lambda draw: np.array(draw.choices([0, 1], k=6)).reshape(2, 3),
    "units that die": lambda draw: [Unit(draw.randrange(2), (k, 0)) for k in range(draw.randrange(3))],
    "an infinite distance": lambda draw: draw.choice([0, 1, 2, math.inf]),
}


@pytest.mark.parametrize("kind", PARTS)
def test_positions_have_the_same_inputs_only_if_they_are_equal(kind):
    draw = random.Random(0)
    positions = [Holder(PARTS[kind](draw)) for _ in range(600)]
    features = Features.fit(positions)
    rows = features.read(positions)
    inputs = Encoding.fit(rows).inputs(rows)
    assert np.isfinite(inputs).all()
    texts = [repr(sorted(part) if isinstance(part, frozenset) else part) for (part,) in positions]
    assert len(set(texts)) == len(set(map(bytes, inputs))) == len(set(zip(texts, map(bytes, inputs), strict=True)))
    alone = np.vstack([features.read([position]) for position in positions[:30]])
    assert np.array_equal(alone, rows[:30])
    reopened = json.loads(json.dumps(features, default=_as_json), object_hook=_from_json)
    assert np.array_equal(reopened.read(positions), rows)


def test_an_ordinary_object_is_read_by_its_attributes_and_not_by_a_cache():
    positions = [Plain(coins) for coins in range(5)]
    assert positions[0].doubled == 0
    assert Features.fit(positions).read(positions)[:, 0].tolist() == [0, 1, 2, 3, 4]


def test_values_that_the_sample_never_met_are_still_read():
    features = Features.fit([Holder((1, "up", frozenset({k}))) for k in range(3)])
    strange = [Holder((10**6, "sideways", frozenset({9}))), Holder(None), Holder((1,))]
    assert features.read(strange).shape == (3, features.count)


class Faulty(NamedTuple):
    turn: int
    returned: object

    def features(self):
        return self.returned if self.turn == 7 else [1, 2]


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ([1, math.nan], "number 1 is NaN"),
        ([math.inf, 1], "infinite"),
        ([1], "from 2 to 1"),
        ("ab", "'ab'"),
        (None, "None"),
    ],
)
def test_a_bad_feature_shows_its_position(returned, cause):
    positions = [Faulty(turn, returned) for turn in range(9)]
    with pytest.raises(gt.GameError, match=rf"(?s){cause}.*Faulty\(turn=7"):
        Features.fit(positions).read(positions)


def test_a_nan_in_a_field_shows_its_position():
    positions = [Holder(1.0), Holder(math.nan)]
    with pytest.raises(gt.GameError, match=r"(?s)NaN.*Holder\(part=nan\)"):
        Features.fit(positions).read(positions)


def test_another_games_positions_are_refused():
    for learnt_on in [Holder(3), Holder(4)], [gt.games.soccer()]:
        with pytest.raises(gt.GameError, match=r"learnt from positions of \w+, which are not like"):
            Features.fit(learnt_on).read([gt.games.oshi_zumo()])


@pytest.mark.parametrize(
    "start",
    [
        gt.games.goofspiel(4, scoring="win"),
        gt.games.goofspiel(3, "shuffled"),
        gt.games.oshi_zumo(6),
        gt.games.soccer(3, 2),
        gt.games.pursuit(3, 2),
        gt.games.tic_tac_toe().play(5).play(1),
        gt.games.duel(simultaneous=True, turns=2),
    ],
    ids=lambda start: type(start).__name__,
)
def test_built_in_features_hold_all_that_a_value_depends_on(start):
    solution, by_features = gt.solve_markov(start, 0.9), {}
    first = int(bool(getattr(start, "chances", list)()))
    for position, value in zip(solution.positions[first:], solution.values[first:], strict=True):
        assert by_features.setdefault(tuple(position.features()), value) == pytest.approx(value, abs=1e-7)


def test_the_large_built_in_games_have_features_of_one_length():
    for start, other in (
        (gt.games.connect_four(), gt.games.connect_four("4453")),
        (gt.games.duel(), gt.games.duel().play(gt.games.duel().moves()[0])),
        (pw.random_map(0), pw.random_map(1).step([(1, 0, 5)], [])),
    ):
        first, second = Features.fit([start]).read([start, other])
        assert not np.array_equal(first, second)
