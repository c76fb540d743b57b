"""A user's game gets the right value, or an error that names the broken rule."""

import copy
import itertools
import random
import tracemalloc
import types
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory import games


class Coin(NamedTuple):
    """Both move, and then two coins each pay 5 or 10."""

    phase: int = 0
    pay: float = 0.0
    heads: float = 0.5

    def moves(self, player):
        return range(2 if self.phase == 0 else 0)

    def step(self, first, second):
        return Coin(1, 0.0, self.heads)

    def chances(self):
        after = [(self.heads, Coin(self.phase + 1, self.pay + 5, self.heads))]
        after.append((0.5, Coin(self.phase + 1, self.pay + 10, self.heads)))
        return after[: 2 if 0 < self.phase < 3 else 0]

    def score(self):
        return self.pay


def first_move(position, player):
    return position.moves(player)[0]


ONE_TURN = {
    "compare": lambda game: gt.compare(game).value,
    "narrowed": lambda game: gt.compare(game, 1).value,
    "nash_search": lambda game: gt.nash_search(game, 1).value,
    "alphabeta": lambda game: gt.alphabeta(gt.in_turns(game), 2).value,
    "minimax": lambda game: gt.minimax(gt.in_turns(game), 2, tree=True).value,
    "mcts": lambda game: round(gt.mcts(game, 3000, depth=1).value),
    "mcts without playouts": lambda game: round(gt.mcts(game, 3000, playout=0).value),
    "best_response": lambda game: gt.best_response(game, first_move, 1, 1).value,
    "head_to_head": lambda game: gt.head_to_head(game, first_move, first_move, 1),
}


@pytest.mark.parametrize("search", ONE_TURN)
def test_chance_after_the_last_turn_is_resolved(search):
    assert ONE_TURN[search](Coin()) == 15


@pytest.mark.parametrize("heads", [1.0, 0.4, -0.5, float("nan")])
@pytest.mark.parametrize("search", ONE_TURN)
def test_chances_must_be_probabilities(search, heads):
    with pytest.raises(gt.GameError, match="sum to 1"):
        ONE_TURN[search](Coin(heads=heads))


def test_greedy_resolves_chance_too():
    class Gamble(Coin):
        def step(self, first, second):
            return Coin(1) if first else Coin(3, 14)

    assert gt.head_to_head(Gamble(), "greedy", first_move) == 15


class Deep(NamedTuple):
    """The fault lies behind the middle move, where only the search itself goes."""

    fault: str
    place: str = "start"

    def player(self):
        return 0 if (self.place, self.fault) == ("middle", "player") else 1

    def moves(self):
        return {"start": ["first", "middle", "last"], "middle": ["end"]}.get(self.place, [])

    def play(self, move):
        return None if (move, self.fault) == ("end", "None") else self._replace(place=move)

    def chances(self):
        return [(2, self.play("last"))] if (self.place, self.fault) == ("middle", "chances") else []

    def score(self):
        return {("end", "bound"): 3, ("middle", "estimate"): 1}.get((self.place, self.fault), 0)

    def bound(self):
        return 1


@pytest.mark.parametrize(
    ("fault", "depth", "cause"),
    [
        ("player", None, "1 or 2"),
        ("None", None, "new position"),
        ("chances", None, "sum to 1"),
        ("bound", None, "bound"),
        ("estimate", 1, "only a finished game"),
    ],
)
def test_the_search_itself_checks_the_rules(fault, depth, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.alphabeta(Deep(fault), depth)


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


def test_what_is_unusual_but_sound_still_works():
    class Sound(NamedTuple):
        """Its moves are shuffled, it has no estimate, and it has a helper called step."""

        stones: int
        mover: int = 1

        def player(self):
            return self.mover

        def moves(self):
            return random.sample(range(1, min(3, self.stones) + 1), min(3, self.stones))

        def step(self, taken):
            return self.stones - taken

        def play(self, taken):
            return Sound(self.step(taken), 3 - self.mover)

        def score(self):
            return None if self.stones else 2 * self.mover - 3

    assert (gt.alphabeta(Sound(10)).value, gt.alphabeta(Sound(10)).move) == (1, 2)


def test_a_bound_that_leaves_out_rewards_does_not_cut_the_search_short():
    class Bonus(NamedTuple):
        done: int = 0
        player = bound = lambda self: 1

        def moves(self):
            return [] if self.done else [0, 1]

        def play(self, move):
            return Bonus(1)

        def reward(self, move):
            return 5 * move

        def score(self):
            return self.done

    assert gt.alphabeta(Bonus()).value == 6
    assert "bound" in repr(gt.check_game(Bonus()))


def test_chance_in_a_class_of_its_own():
    class End(NamedTuple):
        pay: float
        moves = lambda self, *_: []  # noqa: E731
        score = lambda self: self.pay  # noqa: E731

    class Toss(End):
        def chances(self):
            return [(0.5, End(10)), (0.5, End(20))]

    class Start(End):
        moves = lambda self, *_: [0]  # noqa: E731
        step = lambda self, *_: Toss(0)  # noqa: E731

    assert [search(Start(0)) for search in ONE_TURN.values()] == [15] * len(ONE_TURN)


NAMES = "payoffs", "key", "reward", "bound", "chances", "describe", "viewed", "at_once", "is_compiled", "game"


@pytest.mark.parametrize("value", [3, [1, 2], len], ids=repr)
@pytest.mark.parametrize("name", [*NAMES, "default_parts", "simultaneous_form", "play"])
def test_a_field_is_not_an_optional_method(name, value):
    class Game:
        def __init__(self, result=None):
            vars(self).update({"result": result, name: value})

        def moves(self, player):
            return [0, 1] if self.result is None else []

        def step(self, first, second):
            return Game([[2, -1], [-1, 1]][first][second])

        def score(self):
            return self.result or 0

    assert gt.check_game(Game(), 2)
    assert [gt.compare(Game()).value, gt.nash_search(Game()).value] == pytest.approx([0.2, 0.2])


def test_a_field_called_step_does_not_make_a_game_simultaneous():
    class Count(NamedTuple):
        step: int = 0
        key: int = 0
        player = lambda self: 1  # noqa: E731

        def moves(self):
            return range(0 if self.step else 3)

        def play(self, move):
            return Count(1, move)

        def score(self):
            return self.key

    assert gt.alphabeta(Count()).value == gt.alphabeta(gt.compiled(Count)()).value == 2


def test_a_game_made_of_loose_functions_keeps_its_optional_ones():
    def game(done):
        return types.SimpleNamespace(
            player=lambda: 1, moves=lambda: [1, 2][done:], play=lambda _: game(2), score=lambda: 0, reward=float
        )

    assert gt.alphabeta(game(0)).value == 2


class Blotto(NamedTuple):
    kind: object
    turns: int = 2
    lead: int = 0

    def moves(self, player):
        splits = [[3, 0], [2, 1], [0, 3]] if player == 1 else [[2, 0], [1, 1], [0, 2]]
        return self.kind(splits) if self.turns else []

    def step(self, first, second):
        return Blotto(self.kind, self.turns - 1, self.lead + int(np.sign(np.subtract(first, second)) @ [1, 2]))

    def score(self):
        return self.lead


@pytest.mark.parametrize("kind", [np.array, list, lambda splits: [(np.array(split)) for split in splits]])
def test_moves_that_are_arrays_or_lists(kind):
    ours, reference = (gt.compare(Blotto(each), depth=2) for each in (kind, lambda splits: [*map(tuple, splits)]))
    assert (ours.maximin, ours.value, ours.minimax) == (reference.maximin, reference.value, reference.minimax)
    assert gt.nash_search(Blotto(kind), bounds=True).value == pytest.approx(reference.value)
    assert gt.exploitability(Blotto(kind), first_move) == pytest.approx(reference.value + 2)
    assert gt.check_game(Blotto(kind))
    assert "Player 1 plays" in repr(ours) + repr(gt.mcts(Blotto(kind), 100))


def drawing_policies():
    own, numpys, calls = random.Random(1), np.random.default_rng(1), itertools.count()
    yield lambda position, player: random.choice(position.moves(player))
    yield lambda position, player: position.moves(player)[-(np.random.random() < 1e-9)]  # noqa: NPY002
    yield lambda position, player: own.choice(position.moves(player))
    yield lambda position, player: {numpys.choice(position.moves(player)): 1.0}
    yield lambda position, player: position.moves(player)[next(calls) % 2]


@pytest.mark.parametrize("policy", list(drawing_policies()))
def test_a_policy_that_draws_its_move_is_refused(policy):
    with pytest.raises(gt.GameError, match="probabilities"):
        gt.exploitability(games.goofspiel(4), policy)
    with pytest.raises(gt.GameError, match="probabilities"):
        gt.head_to_head(games.goofspiel(4), gt.nash_policy(), policy)


def test_results_say_what_they_rest_on_and_whose_they_are():
    game = games.oshi_zumo(12).step(2, 3)
    assert "player 1's. They look 1 turn ahead" in repr(gt.compare(game))
    assert (gt.compare(game).solved, gt.compare(game, depth=None).solved, gt.compare(Coin()).solved) == (0, 1, 1)
    assert "cover only the candidate moves" in repr(gt.compare(game, 3, None))
    assert not gt.nash_search(game, candidates=3).solved
    for result in gt.nash_search(game, 2), gt.mcts(game, 100, depth=2), gt.best_response(game, first_move, 1, 2):
        assert "player 1" in repr(result)
        assert "an estimate from the depth limit of 2" in repr(result)
    assert "for player 2, best move 4, an estimate" in repr(gt.alphabeta(games.connect_four("4"), 1))
    assert "saddle point; mixing gains nothing on this turn, and 2 on later turns" in repr(
        gt.compare(games.goofspiel(4), depth=None)
    )


class Wide(NamedTuple):
    board: tuple = (0,) * 2000
    count: int = 0

    def player(self):
        return 1 + self.count % 2

    def moves(self):
        return [0, 1, 2] if self.count < 40 else []

    def play(self, move):
        return Wide((move, *self.board[:-1]), self.count + 1)

    def score(self):
        return hash(self.board[:40]) % 1000


@pytest.mark.parametrize(
    "search", [lambda: gt.alphabeta(Wide(), nodes=8000, memory=4), lambda: gt.mcts(Wide(), 1000, playout=1, memory=4)]
)
def test_memory_is_a_real_cap(search):
    gt.mcts(Wide(), 2)
    tracemalloc.start()
    try:
        search()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 2 < peak / 2**20 < 5


def test_chance_in_a_written_tree():
    with pytest.raises(gt.GameError, match=r"games\.chance"):
        games.tree([[(0.5, 3), (0.5, 5)], [(0.9, 1), (0.1, 20)]])
    found = gt.alphabeta(games.tree([games.chance((0.5, 3), (0.5, 5)), games.chance((0.9, 1), (0.1, [20, 30]))]))
    assert (found.value, found.move) == (4, 0)
    assert gt.alphabeta(games.tree([[(3, 5), (1, 2)], [(2, 9), (4, 4)]])).value == 4
