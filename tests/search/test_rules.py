"""A user's game gets the right value, or an error that names the broken rule."""

import itertools
import random
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory import games
from tests.search.toys import first_move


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


def test_chance_in_a_written_tree():
    with pytest.raises(gt.GameError, match=r"games\.chance"):
        games.tree([[(0.5, 3), (0.5, 5)], [(0.9, 1), (0.1, 20)]])
    found = gt.alphabeta(games.tree([games.chance((0.5, 3), (0.5, 5)), games.chance((0.9, 1), (0.1, [20, 30]))]))
    assert (found.value, found.move) == (4, 0)
    assert gt.alphabeta(games.tree([[(3, 5), (1, 2)], [(2, 9), (4, 4)]])).value == 4


class Truce(NamedTuple):
    """After `calm` turns the `idle` player has no moves, but the other has."""

    idle: int
    calm: int
    points: int = 0

    def moves(self, player):
        return range(0 if self.calm < 0 or (self.calm == 0 and player == self.idle) else 2)

    def step(self, first, second):
        return Truce(self.idle, self.calm - 1, self.points + first - second)

    def score(self):
        return self.points


WHOLE_GAME = {
    "compare": lambda game: gt.compare(game, depth=None),
    "candidates": lambda game: gt.compare(game, depth=None, moves=lambda at, player: at.moves(player)),
    "evaluate": lambda game: gt.nash_search(game, 30, evaluate=gt.each_position(Truce.score)),
    "nash_search": gt.nash_search,
    "bounds": lambda game: gt.nash_search(game, bounds=True),
    "leading": lambda game: gt.alphabeta(gt.in_turns(game, 1)),
    "answering": lambda game: gt.alphabeta(gt.in_turns(game, 2)),
    "solve_markov": gt.solve_markov,
}


@pytest.mark.parametrize("calm", [0, 1, 12])
@pytest.mark.parametrize("idle", [1, 2])
@pytest.mark.parametrize("search", WHOLE_GAME)
def test_a_turn_of_one_player_is_not_the_end(search, idle, calm):
    with pytest.raises(gt.GameError, match="only one player has moves"):
        WHOLE_GAME[search](Truce(idle, calm))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gt.compare([[1, 0], [0, 1]], depth=2), "a matrix"),
        (lambda: gt.compare([[1, 0], [0, 1]], discount=0.9), "a matrix"),
        (lambda: gt.compare(Coin(), depth=None, evaluate=gt.each_position(Coin.score)), "give a depth"),
        (lambda: gt.nash_search(Coin(), evaluate=gt.each_position(Coin.score)), "give a depth"),
        (lambda: gt.nash_search(games.tic_tac_toe(), candidates=2), "candidates="),
        (lambda: gt.nash_search(games.tic_tac_toe(), bounds=True), "bounds="),
        (lambda: gt.nash_search(Coin(), double_oracle="yes"), "True, False or None"),
        (lambda: gt.solve_markov(gt.MarkovGame([[[1]]], [[0.5]]), limit=5), "limit="),
    ],
)
def test_an_argument_that_could_have_no_effect_is_refused(call, cause):
    with pytest.raises(gt.GameError, match=cause):
        call()
