"""A game that changes its positions or throws dice is refused, and one that only looks as if it did is not."""

import copy
import functools
import random
import types
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt


@dataclass
class Picks:
    """Two picks each. The first player's first pick is the result."""

    picks: list = field(default_factory=list)
    count: int = 0

    def player(self):
        return 1 + self.count % 2

    def moves(self):
        return [1, 2] if self.count < 4 else []

    def score(self):
        return self.picks[0] if self.picks else 0


def in_place(self, move):
    self.picks.append(move)
    self.count += 1
    return self


def shallow_copy(self, move):
    return in_place(copy.copy(self), move)


def changed_then_copied(self, move):
    return copy.deepcopy(in_place(self, move))


@pytest.mark.parametrize("search", [gt.alphabeta, gt.minimax, gt.mcts, gt.nash_search])
@pytest.mark.parametrize("play", [in_place, shallow_copy, changed_then_copied, lambda *_: None])
def test_a_move_must_return_a_new_position(play, search):
    with pytest.raises(gt.GameError, match="must return a new position"):
        search(type("Game", (Picks,), {"play": play})())


@pytest.mark.parametrize("purse", [{"coins": 0}, types.SimpleNamespace(coins=0), [types.SimpleNamespace(coins=0)]])
def test_nor_may_it_change_anything_that_the_position_holds(purse):
    class Saving(NamedTuple):
        purse: object
        turns: int = 8

        def moves(self, player):
            return [1, 2] if self.turns else []

        def coins(self):
            held = self.purse[0] if isinstance(self.purse, list) else self.purse
            return held if isinstance(held, dict) else vars(held)

        def step(self, first, second):
            self.coins()["coins"] += first - second + 1
            return Saving(self.purse, self.turns - 1)

        def score(self):
            return self.coins()["coins"]

    with pytest.raises(gt.GameError, match="must return a new position"):
        gt.compare(Saving(purse))


def test_a_position_may_keep_a_cache():
    class Remembering(Picks):
        def play(self, move):
            children = vars(self).setdefault("children", {})
            return children.setdefault(move, Remembering([*self.picks, move], self.count + 1))

    assert gt.alphabeta(Remembering()).value == 2


def test_a_score_past_the_bound_is_seen_behind_one_that_reaches_it():
    class Bounded(Picks):
        def moves(self):
            return [] if self.picks else [1, 5, 0]

        def play(self, move):
            return Bounded([move])

        def bound(self):
            return 1

    with pytest.raises(gt.GameError, match="bound"):
        gt.alphabeta(Bounded())


def test_dice_in_a_move_are_refused():
    dice = random.Random(0)
    game = type("Game", (Picks,), {"play": lambda self, move: type(self)([dice.random()], 4)})
    with pytest.raises(gt.GameError, match="chances"):
        gt.alphabeta(game())


@dataclass
class Ledger:
    """All its positions share the list of `bids`, which shows only in the final score."""

    turns: int
    bids: list = field(default_factory=list)

    def moves(self, player):
        return [0, 1, 2] if self.turns else []

    def step(self, first, second):
        self.bids.append(first - second)
        return Ledger(self.turns - 1, self.bids)

    def score(self):
        return 0 if self.turns else self.bids[0]


@pytest.mark.parametrize("evaluate", [None, gt.each_position(Ledger.score)])
@pytest.mark.parametrize("turns", [1, 20])
def test_a_change_that_no_early_answer_shows(turns, evaluate):
    with pytest.raises(gt.GameError, match="must return a new position"):
        gt.compare(Ledger(turns), depth=turns, evaluate=evaluate)


@pytest.mark.parametrize("board", [[[0] * 6 for _ in range(6)], np.zeros((6, 6))], ids=type)
def test_a_write_to_a_shared_board_that_shows_only_at_a_distant_end(board):
    class Paint(NamedTuple):
        board: object
        turns: int = 12

        def player(self):
            return 1 + self.turns % 2

        def moves(self):
            return range(36 if self.turns else 0)

        def play(self, cell):
            rows = self.board[:]
            rows[cell // 6][cell % 6] = 1
            return Paint(rows, self.turns - 1)

        def score(self):
            return 0 if self.turns else np.sum(self.board)

    assert "must return a new position" in repr(gt.check_game(Paint(board), 1))
    with pytest.raises(gt.GameError, match="must return a new position"):
        gt.alphabeta(Paint(board), nodes=100)


def test_a_change_by_one_move_of_many():
    class Wound(NamedTuple):
        health: list
        turns: int = 1

        def moves(self, player):
            return range(20 * self.turns)

        def step(self, first, second):
            self.health[0] -= first == second == 7
            return Wound(self.health, 0)

        def score(self):
            return self.health[0]

    with pytest.raises(gt.GameError, match="must return a new position"):
        gt.compare(Wound([3]))


@dataclass(frozen=True)
class Memo:
    lead: int | None = None
    known: dict = field(default_factory=dict, compare=False)

    def moves(self, player):
        return [0, 1] if self.lead is None else []

    def step(self, first, second):
        return Memo(self.known.setdefault((first, second), [[2, -1], [-1, 1]][first][second]), self.known)

    def score(self):
        return self.known.setdefault(self.lead, self.lead or 0)


@pytest.mark.parametrize("evaluate", [None, gt.each_position(Memo.score), gt.playouts(200)])
def test_a_memo_that_all_positions_share(evaluate):
    assert gt.compare(Memo(), evaluate=evaluate).value == pytest.approx(0.2)
    assert gt.check_game(Memo(), 2)


class Ice(NamedTuple):
    """It `slips` only after both players have picked 3 twice running. V is 0 if that gives 0."""

    slips: object
    turns: int = 2
    streak: int = 0
    lead: float = 0

    def moves(self, player):
        return range(6 if self.turns else 0)

    def step(self, first, second):
        streak = self.streak + (first == second == 3)
        return self._replace(turns=self.turns - 1, streak=streak, lead=self.slips() if streak == 2 else 0)

    def score(self):
        return self.lead


@pytest.mark.parametrize("slips", [lambda: random.random() < 0.01, lambda: np.random.random() < 0.01])  # noqa: NPY002
@pytest.mark.parametrize(
    "search",
    [
        lambda game: gt.nash_search(game, double_oracle=False),
        lambda game: gt.minimax(gt.in_turns(game)),
        lambda game: gt.solve_markov(game, 0.9),
        lambda game: gt.compare(game._replace(turns=1, streak=1)),
        lambda game: gt.compare(game._replace(turns=1, streak=1), evaluate=gt.each_position(Ice.score)),
        lambda game: gt.compare(game, depth=2, moves=lambda at, player: at.moves(player)[1:4]),
    ],
)
def test_rare_dice_are_refused_every_time(search, slips):
    with pytest.raises(gt.GameError, match="List what is random"):
        search(Ice(slips))


def test_a_generator_that_the_position_holds_is_refused():
    class Lucky(Ice):
        def step(self, first, second):
            return self._replace(turns=0, lead=self.slips.random() < 1e-9)

    with pytest.raises(gt.GameError, match=r"chances\(\)"):
        gt.compare(Lucky(random.Random(0)))


NOTEBOOKS_RNG = np.random.default_rng(0)


def test_a_generator_of_the_module_is_refused_only_in_the_rules():
    with pytest.raises(gt.GameError, match="a generator of its module"):
        gt.nash_search(Ice(lambda: NOTEBOOKS_RNG.random() < 0.01), double_oracle=False)
    found = gt.compare(Ice(int), depth=2, evaluate=lambda *_: 1e-12 * NOTEBOOKS_RNG.random((6, 6)))
    assert found.value == pytest.approx(0, abs=1e-9)


class Pennies:
    """It is worth 2/5, and each position has a generator that the rules never draw from."""

    def __init__(self, rng, turns=2, lead=0):
        self.rng, self.turns, self.lead = rng, turns, lead

    def moves(self, player):
        return [0, 1] if self.turns else []

    def step(self, first, second):
        return type(self)(self.next_rng(), self.turns - 1, self.lead + [[2, -1], [-1, 1]][first][second])

    def next_rng(self):
        return self.rng

    def score(self):
        return self.lead


@pytest.mark.parametrize(
    "next_rng", [lambda _: random.Random(), lambda at: np.random.default_rng(at.turns), lambda at: copy.copy(at.rng)]
)
def test_a_position_may_hold_a_new_generator_or_an_unused_copy(next_rng):
    start = type("Game", (Pennies,), {"next_rng": next_rng})(random.Random(0))
    assert gt.nash_search(start).value == pytest.approx(0.4)


def test_a_draw_from_a_copied_generator_is_refused():
    class Lucky(Pennies):
        def next_rng(self):
            (rng := copy.copy(self.rng)).random()
            return rng

    with pytest.raises(gt.GameError, match="a generator that the position holds"):
        gt.nash_search(Lucky(random.Random(0)))


class Shuffled(Pennies):
    def moves(self, player):
        return self.rng.sample([0, 1], 2) if self.turns else []


@pytest.mark.parametrize(
    "call",
    [
        gt.compare,
        gt.mcts,
        lambda start: gt.exploitability(start, "random"),
        lambda start: gt.play_game(lambda *_: 0, "random", start),
    ],
)
def test_shuffled_moves_are_refused_where_their_places_count(call):
    with pytest.raises(gt.GameError, match="same order"):
        call(Shuffled(random.Random(0)))


def test_shuffled_moves_keep_their_labels_under_an_evaluator():
    for seed in range(4):
        found = gt.compare(Shuffled(random.Random(seed)), evaluate=gt.each_position(Pennies.score))
        assert dict(zip(found.matrix.rows, found.row, strict=True)) == pytest.approx({0: 0.4, 1: 0.6})


def test_candidates_estimates_and_imports_may_draw():
    def shuffled(position, player):
        return random.sample(position.moves(player), len(position.moves(player)))

    class Rough(Ice):
        def score(self):
            return random.choice([-1, 1]) if self.turns else 0

    first_use = functools.cache(lambda: 0 * random.random())

    def importing(position):
        return first_use()

    noisy = gt.each_position(lambda position: 1e-12 * random.random())
    for parts in {"moves": shuffled}, {"evaluate": noisy}, {"evaluate": gt.each_position(importing)}:
        assert gt.compare(Ice(int), depth=2, **parts).value == pytest.approx(0, abs=1e-9)
    assert abs(gt.compare(Rough(int)).value) <= 1
