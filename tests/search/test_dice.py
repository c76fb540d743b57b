"""Games whose `step` or `play` names an argument `random`."""

import random as global_random
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory.core.guard import check_rules, left_unchanged
from gametheory.core.positions import as_position

HITS = [[0.8, 0.3], [0.2, 0.6]]


class Shots(NamedTuple):
    """Player 1 shoots and player 2 dodges. A hit is likelier for one who is ahead."""

    left: int = 3
    lead: int = 0

    def moves(self, player):
        return [0, 1] if self.left else []

    def odds(self, first, second):
        return HITS[first][second] + 0.05 * self.lead

    def after(self, has_hit):
        return type(self)(self.left - 1, self.lead + (1 if has_hit else -1))

    def step(self, first, second, random):
        return self.after(random.random() < self.odds(first, second))

    def score(self):
        return self.lead


class WithDefault(Shots):
    def step(self, first, second, random=global_random):
        return super().step(first, second, random)


class ByKeyword(Shots):
    def step(self, first, second, *, random):
        return super().step(first, second, random)


class ByPlace(Shots):
    def step(self, first, second, random, /):
        return super().step(first, second, random)


class Race(NamedTuple):
    """In turns: take a sure step, or throw for 0 to 3."""

    left: int = 4
    lead: int = 0

    def player(self):
        return 1 + self.left % 2

    def moves(self):
        return ["sure", "throw"] if self.left else []

    def play(self, move, random):
        gain = 1 if move == "sure" else random.randrange(4)
        return Race(self.left - 1, self.lead + (gain if self.player() == 1 else -gain))

    def score(self):
        return self.lead

    def bound(self):
        return 100


@pytest.mark.parametrize("start", [Shots(), WithDefault(), ByKeyword(), ByPlace(), Race()])
def test_the_checks_take_it_and_exact_solvers_refuse_it(start):
    assert gt.check_game(start, 3)
    check_rules(start, 5)
    with left_unchanged(start):
        pass
    in_turns = start if isinstance(start, Race) else gt.in_turns(start)
    for solver, game in (gt.solve, start), (gt.solve_markov, start), (gt.nash_search, start), (gt.minimax, in_turns):
        with pytest.raises(gt.GameError, match="throws its own dice"):
            solver(game)


def test_the_checks_take_it_over_candidates():
    check_rules(as_position(Shots(), moves=lambda position, player: [0]), 5)


def test_a_draw_from_another_generator_is_reported():
    other = global_random.Random(0)

    class Careless(Shots):
        def step(self, first, second, random):
            return super().step(first, second, other)

    assert "draw only from that generator" in str(gt.check_game(Careless()))


class Listed(Shots):
    """The twin that lists its chances."""

    def step(self, first, second):
        return InTheAir(Listed(*self), first, second)


class InTheAir(NamedTuple):
    before: Listed
    first: int
    second: int

    def chances(self):
        odds = self.before.odds(self.first, self.second)
        return [(odds, self.before.after(True)), (1 - odds, self.before.after(False))]

    moves = step = score = lambda *_: []


@pytest.mark.parametrize(("depth", "samples"), [(1, 16), (2, 4), (3, 32)])
def test_the_interval_covers_the_value_of_the_twin(depth, samples):
    true = gt.compare(Listed(), depth=depth).value
    intervals = [gt.compare(Shots(), depth=depth, samples=samples, seed=seed).interval for seed in range(60)]
    assert sum(low < true < high for low, high in intervals) >= 54


def last_turn(position, rows, cols):
    return [[position.lead + 2 * position.odds(row, col) - 1 for col in cols] for row in rows]


@pytest.mark.parametrize(
    "evaluate",
    [
        None,
        gt.each_position(Shots.score),
        gt.batched(lambda positions: [position.lead for position in positions]),
        last_turn,
        gt.sampled(
            lambda position, i, j, rng: np.array(last_turn(position, [0, 1], [0, 1]))[i, j] + rng.normal(size=len(i))
        ),
    ],
)
def test_any_evaluator_is_sampled(evaluate):
    true, found = gt.compare(Listed(), depth=2), gt.compare(Shots(), depth=2, evaluate=evaluate, samples=512)
    low, high = found.interval
    assert true.value - 0.5 < low < true.value < high < true.value + 0.5
    assert (found.maximin, found.minimax) == pytest.approx((true.maximin, true.minimax), abs=0.2)
    assert "sampled" in repr(found)
    assert gt.nash_search(Shots(), 2, evaluate=evaluate, samples=512).value == pytest.approx(found.value)


def test_a_sampled_result_repeats_from_its_seed_and_is_never_solved():
    first, again, other = (gt.nash_search(Shots(), seconds=60, seed=seed) for seed in (None, 0, 1))
    assert first.value == again.value != other.value
    assert not first.solved
    assert "sampled" in repr(first)


def test_a_sampled_search_shows_three_figures():
    found = gt.nash_search(Shots(), 3, samples=37)
    assert found.value != round(found.value, 3)
    assert repr(found).startswith((f"V = {found.value:z.2f} for", f"V = {found.value:z.3f} for"))
    found = gt.alphabeta(Race(3), 3, samples=37)
    assert repr(found).startswith(f"value {-found.value:.2f} for player 1 and {found.value:.2f} for player 2")


def test_a_game_in_turns_is_sampled_only_on_request():
    with pytest.raises(gt.GameError, match="throws its own dice"):
        gt.alphabeta(Race(), 3)
    found = gt.alphabeta(Race(), 3, samples=1000)
    assert (found.value, found.line) == (pytest.approx(1.5, abs=0.2), ["throw"])
    assert gt.nash_search(Race(), 3).row.tolist() == [0, 1]


def test_dice_that_never_varied_give_no_point():
    class Rare(Shots):
        def odds(self, first, second):
            return 1e-9

    found = gt.compare(Rare())
    assert found.interval == (-np.inf, np.inf)
    assert "bound()" in repr(found)
