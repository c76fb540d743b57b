"""Searches by levels, against plain recursion."""

import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

import gametheory as gt
from gametheory.core.positions import candidates_for
from gametheory.core.protocols import after_moves, chances_of, is_over, moves_by_mover, reward_of
from gametheory.games import planetwars as pw
from gametheory.search.levels import matrices_at


def worth(position):
    """It sees fields that Goofspiel's key hides."""
    return math.sin(sum((k + 1) * number for k, number in enumerate(position) if isinstance(number, int)))


def worths(positions):
    assert not any(chances_of(position) or is_over(position) for position in positions)
    return [worth(position) for position in positions]


RULES = {
    "value": lambda cells: gt.solve(cells).value,
    "maximin": lambda cells: cells.min(axis=1).max(),
    "minimax": lambda cells: cells.max(axis=0).min(),
}


def recursion(position, depth, rule, discount=1.0, weight=1.0):
    if outcomes := chances_of(position):
        return sum(chance * recursion(after, depth, rule, discount, weight) for chance, after in outcomes)
    if is_over(position):
        return position.score()
    if not depth:
        return weight * worth(position)
    sides = moves_by_mover(position)
    cells = [
        reward_of(position, moves) + recursion(after_moves(position, moves), depth - 1, rule, discount, discount)
        for moves in itertools.product(*sides)
    ]
    rows = len(sides[0]) if len(sides) == 2 or position.player() == 1 else 1
    return weight * RULES.get(rule, rule)(np.reshape(cells, (rows, -1)))


AT_ONCE = [
    gt.games.goofspiel(4),
    gt.games.goofspiel(3, "shuffled"),
    gt.games.goofspiel(3, "shuffled").chances()[0][1],
    gt.games.oshi_zumo(4, 1).step(1, 2),
]


@pytest.mark.parametrize("start", AT_ONCE)
@pytest.mark.parametrize(("depth", "discount"), [(1, 0.5), (2, 1), (3, 0.9)])
def test_every_search_agrees_with_recursion(start, depth, discount):
    evaluate = gt.batched(worths, discount)
    true = {rule: pytest.approx(recursion(start, depth, rule, discount), abs=1e-9) for rule in RULES}
    found = gt.compare(start, depth=depth, evaluate=evaluate)
    assert {rule: getattr(found, rule) for rule in RULES} == true
    assert gt.nash_search(start, depth, evaluate=evaluate).value == true["value"]
    assert gt.nash_search(start, depth, evaluate=evaluate, memory=0.001).value == true["value"]
    for first, rule in (1, "maximin"), (2, "minimax"):
        assert gt.alphabeta(gt.in_turns(start, first, evaluate=evaluate), 2 * depth).first_players_value == true[rule]


@pytest.mark.parametrize("cells", ["", "5", "1243"])
def test_a_game_in_turns(cells):
    start, evaluate = gt.games.tic_tac_toe(cells), gt.batched(worths, 0.9)
    for depth in range(4):
        found = gt.alphabeta(start, depth, evaluate=evaluate)
        assert found.first_players_value == pytest.approx(recursion(start, depth, "maximin", 0.9))
    after = start.play(found.move)
    assert recursion(after, 2, "maximin", 0.9, 0.9) == pytest.approx(found.first_players_value)
    assert gt.nash_search(start, 3, evaluate=evaluate).value == found.first_players_value
    assert found.line[0] == found.move


class Wager(NamedTuple):
    """In turns, a player pays for a throw that may end the game."""

    turn: int = 0
    stake: int = 0
    is_won: bool = False

    def player(self):
        return 1 + self.turn % 2

    def moves(self):
        return [] if self.is_won else [1, 2]

    def play(self, stake):
        return Wager(self.turn + 1, stake)

    def reward(self, stake):
        return stake / 10 * (1 if self.turn % 2 else -1)

    def chances(self):
        odds, thrown = self.stake / 4, self._replace(stake=0)
        return [(odds, thrown._replace(is_won=True)), (1 - odds, thrown)] if odds else []

    def score(self):
        return self.is_won * (1 if self.turn % 2 else -1)


@pytest.mark.parametrize("start", [*AT_ONCE, gt.games.tic_tac_toe("1243"), Wager()])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_best_response_discounts_as_its_evaluator_does(start, depth):
    found = gt.best_response(start, "random", 1, depth, evaluate=gt.batched(worths, 0.7))
    assert found.value == pytest.approx(recursion(start, depth, lambda cells: cells.mean(axis=1).max(), 0.7))


def test_the_fastest_win_is_taken():
    start = gt.games.tic_tac_toe("5189")
    sure = gt.batched(lambda positions: np.ones(len(positions)))
    assert gt.alphabeta(start, 3, evaluate=sure).move == 2
    start = gt.games.tic_tac_toe("4152")
    assert gt.alphabeta(start, 1, evaluate=sure).move == 6


def test_it_is_called_once_about_distinct_positions_and_in_parts_if_memory_is_short():
    calls, start = [], gt.games.goofspiel(6)
    evaluate = gt.batched(lambda positions: calls.append(positions) or worths(positions))
    whole = gt.compare(start, depth=3, evaluate=evaluate)
    [batch] = calls
    assert len(set(batch)) == len(batch)
    calls.clear()
    assert gt.nash_search(start, 3, evaluate=evaluate, memory=0.5).value == pytest.approx(whole.value)
    assert max(map(len, calls)) < 250 < len(batch)


def test_a_deep_search_closes_in_on_the_discounted_value():
    start = gt.games.pursuit(2)
    zeros = gt.batched(lambda positions: np.zeros((len(positions), 1)), 0.9)
    assert gt.nash_search(start, 400, evaluate=zeros).value == pytest.approx(gt.solve_markov(start, 0.9).value)


@dataclass
class Unlisted:
    """It can be neither hashed nor asked for its moves."""

    history: list = field(default_factory=list)

    def step(self, first, second):
        return Unlisted([*self.history, (first - second) ** 2])

    def score(self):
        return sum(self.history)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_candidates(depth):
    def grid(position, player):
        return [0, 0.5, 1] if len(position.history) < 2 else []

    def respond(position, player, moves, weights):
        return 0.5 if player == 2 else float(weights @ moves < 0.5)

    scores = gt.batched(lambda positions: [position.score() for position in positions])
    grown = gt.grown_moves(respond, start=lambda *arguments: grid(*arguments)[:1])
    for moves in grid, grown:
        assert gt.compare(Unlisted(), depth=depth, moves=moves, evaluate=scores).value == pytest.approx(
            min(depth, 2) / 4
        )
    start = gt.games.goofspiel(5)
    one, many = (gt.compare(start, 2, depth, evaluate=each) for each in (gt.each_position(worth), gt.batched(worths)))
    assert many.matrix.payoffs == pytest.approx(one.matrix.payoffs)


@pytest.mark.parametrize("last_turn", [2, 200])
def test_planet_wars(last_turn):
    def lead(state):
        return state.total_ships(1) - 2 * state.total_ships(2) + 9 * (state.owner == 1).sum()

    start = pw.parse("P 0 0 1 40 5\nP 12 0 2 40 5\nP 1 0 0 10 4", last_turn=last_turn)
    evaluators = gt.each_position(lead), gt.batched(lambda states: [*map(lead, states)])
    one, many = (gt.compare(start, 3, 2, evaluate=evaluate) for evaluate in evaluators)
    assert (many.maximin, many.value, many.minimax) == pytest.approx((one.maximin, one.value, one.minimax))


def test_limits_on_time_and_nodes():
    evaluate = gt.batched(worths)
    assert gt.nash_search(gt.games.goofspiel(3), seconds=60, evaluate=evaluate).solved
    assert gt.nash_search(gt.games.goofspiel(9), nodes=10_000, evaluate=evaluate).depth == 2
    assert gt.alphabeta(gt.games.connect_four(), seconds=1e-9, evaluate=evaluate).depth == 1


@pytest.mark.parametrize("name", ["nash", "maximin", "alphabeta", "greedy"])
@pytest.mark.parametrize("start", [gt.games.goofspiel(3), gt.games.tic_tac_toe("12")])
def test_bots_play_with_it(name, start):
    replay = gt.play_game(gt.bot(name, evaluate=gt.batched(worths)), "random", start)
    assert replay.winner is not None
    assert not replay.forfeit


def test_many_roots_at_once():
    roots = [gt.games.goofspiel(cards) for cards in (2, 3, 4)]
    batch = matrices_at(roots, candidates_for(roots[0], evaluate=gt.batched(worths)), 2)
    apart = [gt.compare(root, depth=2, evaluate=gt.batched(worths)).matrix.payoffs.ravel() for root in roots]
    assert batch.cells == pytest.approx(np.concatenate(apart))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda positions: [0], "one number for each of its 9 positions, not the shape"),
        (lambda positions: np.zeros((len(positions), 2)), r"shape \(9, 2\)"),
        (lambda positions: None, "not None"),
        (lambda positions: ["high"] * len(positions), "one number for each"),
        (lambda positions: [math.nan if each.lead < 0 else 0 for each in positions], r"NaN or None for:\n.*prize"),
    ],
)
def test_bad_answers_are_refused(function, message):
    with pytest.raises(gt.GameError, match=message):
        gt.compare(gt.games.goofspiel(3), evaluate=gt.batched(function))


def test_a_tensor_may_need_gradients():
    torch = pytest.importorskip("torch")
    evaluate = gt.batched(lambda positions: torch.ones(len(positions), 1, requires_grad=True))
    assert evaluate.values([gt.games.goofspiel(3)]).tolist() == [1]


def test_arguments_with_no_effect_are_refused():
    evaluate, at_once, in_turns = gt.batched(worths), gt.games.goofspiel(3), gt.games.tic_tac_toe()
    for call in (
        lambda: gt.compare(at_once, depth=None, evaluate=evaluate),
        lambda: gt.compare(at_once, evaluate=evaluate, samples=8),
        lambda: gt.compare(at_once, evaluate=evaluate, discount=0.9),
        lambda: gt.nash_search(at_once, 2, evaluate=evaluate, bounds=True),
        lambda: gt.alphabeta(in_turns, evaluate=evaluate),
        lambda: gt.alphabeta(in_turns, 2, evaluate=evaluate, tree=True),
        lambda: gt.alphabeta(in_turns, 2, evaluate=worths),
        lambda: gt.alphabeta(in_turns, 2, seed=1),
        lambda: gt.batched(worths, 2),
    ):
        with pytest.raises(gt.GameError):
            call()
