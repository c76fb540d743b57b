import _thread
import itertools
import math
import threading
from dataclasses import dataclass
from typing import NamedTuple

import pytest

import gametheory as gt
from gametheory import games
from tests.search import toys


@pytest.mark.parametrize("seed", range(60))
def test_every_switch_gives_plain_minimax(seed):
    start = toys.TurnToy(seed)
    for depth in 0, 1, 2, 3, 5, None:
        expected = toys.minimax(start, 99 if depth is None else depth)
        assert gt.minimax(start, depth).first_players_value == expected
        for ordering, table in itertools.product([False, True], repeat=2):
            found = gt.alphabeta(start, depth, ordering=ordering, table=table)
            assert found.first_players_value == expected
            if depth != 0:
                rest = toys.minimax(start.play(found.move), 98 if depth is None else depth - 1)
                assert start.reward(found.move) + rest == expected


@pytest.mark.parametrize("start", [games.duel(), games.connect_four("4453"), games.random_tree(4, 9, 1)], ids=type)
def test_compiled_games_give_plain_minimax(start):
    for depth in range(1, 8):
        expected = gt.minimax(start, depth).value
        assert gt.alphabeta(start, depth).value == gt.alphabeta(start, depth, memory=0.001).value == expected
    compiled, plain = (gt.alphabeta(start, 4, nodes=10**9, table=False, tree=tree) for tree in (False, True))
    assert (compiled.value, compiled.move, compiled.nodes) == (plain.value, plain.move, plain.nodes)


def test_a_table_that_is_used_again_holds_nothing_of_the_last_game():
    wary = games.duel(styles=(games.Style(opening=3), games.Style()))  # its keys are the usual duel's
    for depth in 3, 5:
        starts = games.duel(), wary
        expected = [gt.minimax(start, depth).value for start in starts]
        assert [gt.alphabeta(start, depth).value for start in starts] == expected


def test_a_pruned_bound_is_not_a_tie():
    assert gt.alphabeta(games.tree([[3, 5], [3, 2]])).move == 0
    assert gt.alphabeta(games.tree([[3, 2], [3, 5]])).move == 1


@dataclass(frozen=True)
class Graph:
    """x is first reached with a window that cuts it off at 4, and then with one in which its true 1 matters."""

    name: object = "root"

    def player(self):
        return 1 if self.name in ("root", "a1", "b1") else 2

    def moves(self):
        edges = {"root": ["a", "b"], "a": ["a1", 0], "a1": [5, "x"], "b": ["b1"], "b1": ["x"], "x": [4, 1]}
        return edges.get(self.name, [])

    def play(self, move):
        return Graph(move)

    def score(self):
        return self.name if isinstance(self.name, int) else 0


def test_a_stored_bound_is_not_a_value():
    assert gt.alphabeta(Graph()).value == gt.alphabeta(Graph(), 6).value == 1


@dataclass(frozen=True)
class Picking:
    """Each player picks a number three times, and the best is listed last. Only the last two plies show a score."""

    picks: tuple = ()

    def player(self):
        return 1 + len(self.picks) % 2

    def moves(self):
        return range(4) if len(self.picks) < 6 else []

    def play(self, move):
        return type(self)((*self.picks, move))

    def score(self):
        return (sum(self.picks[::2]) - sum(self.picks[1::2])) * (len(self.picks) > 4)


def test_a_siblings_best_move_goes_first_unless_the_game_keeps_its_order():
    class AsListed(Picking):
        keeps_order = True

    led, listed = gt.alphabeta(Picking(), table=False), gt.alphabeta(AsListed(), table=False)
    assert (led.value, led.move) == (listed.value, listed.move) == (0, 3)
    assert 2 * led.nodes < listed.nodes == gt.alphabeta(Picking(), ordering=False, table=False).nodes


def test_passes_that_see_only_zeros_do_not_hide_a_deeper_score():
    assert [gt.alphabeta(Picking(), depth).value for depth in range(8)] == [0, 0, 0, 0, 0, 3, 0, 0]


def test_there_is_a_move_when_every_move_loses():
    assert gt.alphabeta(games.tree([-math.inf, -math.inf])).move == 0
    lost = games.connect_four("44335")
    for found in gt.alphabeta(lost, 6), gt.alphabeta(lost, seconds=5):
        assert (found.value, found.solved) == (-1, True)
        assert found.move in lost.moves()


def test_the_quickest_win_is_chosen_with_no_depth_bonus():
    assert {
        (found.value, found.move) for depth in range(1, 6) for found in [gt.alphabeta(games.tic_tac_toe("5214"), depth)]
    } == {(1, 9)}


def test_known_counts():
    found = gt.minimax(games.tic_tac_toe())
    assert (found.value, found.nodes, found.leaves, found.depth) == (0, 549_946, 255_168, 9)
    level, positions = {games.tic_tac_toe()}, 0
    while level:
        positions += len(level)
        level = {position.play(move) for position in level for move in position.moves()}
    assert positions == 5478
    nodes = [gt.minimax(games.connect_four(), depth).nodes for depth in (6, 7, 8)]
    assert (nodes[1] - nodes[0], nodes[2] - nodes[1]) == (823_536, 5_673_234)


@pytest.mark.parametrize(("branching", "depth"), [(2, 9), (3, 4), (5, 5), (100, 3)])
def test_knuth_and_moores_best_case(branching, depth):
    found = gt.alphabeta(games.random_tree(branching, depth, ordered=True), ordering=False, table=False)
    assert found.leaves == branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1


@pytest.mark.parametrize("name", ["end", "middle"])
def test_ponss_connect_four_positions(shared, name):
    for line in (shared / f"search/connect4-{name}.txt").read_text().splitlines():
        moves, score = line.split()
        assert gt.alphabeta(games.connect_four(moves)).value == (int(score) > 0) - (int(score) < 0)


def test_the_best_line_leads_to_the_value():
    position, total = games.duel(mobility=(5, 1)), 0
    found = gt.alphabeta(position, 7)
    for move in found.line:
        total, position = total + position.reward(move), position.play(move)
    assert (len(found.line), total + position.score()) == (7, found.value)
    assert len(gt.alphabeta(games.tic_tac_toe()).line) == 9


def test_the_recorded_tree():
    found = gt.alphabeta(games.tree({"a": [3, 12, 8], "b": [2, 4, 6], "c": [14, 5, 2]}), tree=True)
    a, b, c = found.tree.children
    assert (found.value, found.move, found.nodes, found.cutoffs) == (3, "a", 11, 1)
    assert (a.relation, a.value, a.window, a.pruned) == ("=", 3, (-math.inf, math.inf), [])
    assert (b.relation, b.value, b.window, b.pruned) == ("<=", 2, (3, math.inf), [1, 2])
    assert [leaf.window for leaf in c.children] == [(3, math.inf), (3, 14), (3, 5)]
    assert "b <= 2  window (3, inf)  pruned: M2, M3" in repr(found.tree)


def test_limits_on_nodes_and_time():
    found = gt.alphabeta(games.duel(), nodes=20_000)
    assert found.nodes == 20_000
    assert found.value == gt.alphabeta(games.duel(), found.depth).value
    assert gt.alphabeta(games.duel(), nodes=1).depth == 1
    assert gt.alphabeta(games.duel(), seconds=1e-9).move in games.duel().moves()
    assert gt.alphabeta(games.tic_tac_toe(), seconds=60).solved


def test_ctrl_c_stops_a_compiled_search():
    gt.alphabeta(games.connect_four(), 1)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        gt.alphabeta(games.connect_four())


def define_nim(most):
    @gt.compiled
    class Nim(NamedTuple):
        stones: int
        turn: int

        def player(self):
            return self.turn

        def moves(self):
            return range(1, min(most, self.stones) + 1)

        def play(self, move):
            return Nim(self.stones - move, 3 - self.turn)

        def score(self):
            return 0 if self.stones else 2 * self.turn - 3

    return Nim


def test_a_users_game_compiles_and_can_be_redefined():
    assert [gt.alphabeta(define_nim(most)(400, 1)).value for most in (3, 2)] == [-1, 1]
    assert repr(define_nim(3)(4, 1)) == "Nim(stones=4, turn=1)"


def test_a_game_that_cannot_compile_says_where():
    @gt.compiled
    class Odd(NamedTuple):
        stones: int

        def player(self):
            return 1

        def moves(self):
            return range(self.stones)

        def play(self, move):
            return Odd(move)

        def score(self):
            return self.stnes

    with pytest.raises(gt.GameError, match=r"(?s)Odd cannot be compiled.*stnes"):
        gt.alphabeta(Odd(3))


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (lambda: gt.alphabeta(games.goofspiel()), "both players move at once"),
        (lambda: gt.alphabeta("chess"), "no method player, moves, play, score"),
        (lambda: gt.alphabeta(games.duel(), -1), "depth"),
        (lambda: gt.alphabeta(games.duel(), seconds=0), "seconds"),
        (lambda: gt.compare(games.tic_tac_toe()), "take turns"),
        (lambda: gt.nash_search(games.oshi_zumo(min_bid=0)), "give the search a depth"),
        (lambda: gt.minimax(games.duel(), 9, tree=True), "limited to"),
        (lambda: games.connect_four("4444444"), "move 7"),
    ],
)
def test_refusals_say_why(search, cause):
    with pytest.raises(gt.GameError, match=cause):
        search()


def test_with_no_table_a_shallow_pass_finds_the_move_to_try_first():
    start = games.duel()
    deepened, at_once = gt.alphabeta(start, 6, table=False), gt.alphabeta(start, 6, tree=True)
    assert deepened.value == at_once.value
    assert deepened.nodes < at_once.nodes
