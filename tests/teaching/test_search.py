"""Alpha-beta by hand: its trace, its pruning under chance, and the check on a student's own."""

import math
import random
import re
from fractions import Fraction as F

import pytest

import gametheory as gt
from gametheory import games, teaching
from gametheory.plot.search_trees import TreeLayout
from gametheory.teaching import check
from gametheory.teaching.tree_search import Trace
from gametheory.teaching.trees import written_out

TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


def grown(dice, depth, chance=0.0):
    if depth == 0 or dice.random() < 0.1:
        return dice.randint(0, 5)
    children = [grown(dice, depth - 1, chance) for _ in range(dice.randint(2, 3))]
    if dice.random() >= chance:
        return dict(enumerate(children))
    weights = [dice.randint(0 if k else 1, 3) for k in range(len(children))]
    return games.chance(*((F(weight, sum(weights)), child) for weight, child in zip(weights, children, strict=True)))


def worth(node, seen, unseen):
    """Expectiminimax, if every leaf that was not seen pays `unseen`."""
    if not node.children:
        return node.value if node in seen else unseen
    values = [worth(child, seen, unseen) for child in node.children]
    if node.kind == "chance":
        return sum(F(child.move) * value for child, value in zip(node.children, values, strict=True))
    return max(values) if node.kind == "MAX" else min(values)


def test_the_trace_is_the_one_found_by_hand():
    lines = [re.split(r"\s{2,}", line.strip()) for line in str(teaching.pruning(TREE)[1]).splitlines()[-8:]]
    assert lines == [
        ["MIN d-f", "arrive", "3", "inf"],
        ["MIN d-f", "leaf d is 2: prune e-f", "2", "3", "[2]"],
        ["MAX a-i", "MIN d-f is at most 2", "3", "3", "inf"],
        ["MIN g-i", "arrive", "3", "inf"],
        ["MIN g-i", "leaf g is 14", "14", "3", "[14]"],
        ["MIN g-i", "leaf h is 5", "5", "3", "[5]"],
        ["MIN g-i", "leaf i is 2", "2", "3", "[2]"],
        ["MAX a-i", "MIN g-i is 2", "3", "3", "inf"],
    ]
    assert "Trace alpha and beta" in str(teaching.working(games.tree(TREE)))


def test_the_stepper_gives_a_bound_only_where_the_leaves_seen_leave_one():
    layout = TreeLayout(gt.alphabeta(games.tree([[3, 5], [4, 3]]), tree=True))
    assert "at most" not in " ".join(map(layout.story, range(layout.steps + 1)))
    signs = {"": "=", "at most ": "<=", "at least ": ">="}
    for seed in range(60):
        tree = games.tree(grown(random.Random(seed), 4))
        trace = Trace(written_out(tree))
        recorded = [(n.window, n.relation, n.value) for _, n in gt.alphabeta(tree, tree=True).tree.walk()]
        assert recorded == [(window, signs[trace.relation(n)], trace.values[n]) for n, window in trace.windows.items()]


def test_pruning_under_chance_skips_only_leaves_that_cannot_matter():
    skipped = 0
    for seed in range(150):
        tree = games.tree(grown(random.Random(seed), 3, chance=0.4))
        trace = Trace(root := written_out(tree), (0, 5))
        assert worth(root, trace.seen, 0) == worth(root, trace.seen, 5) == trace.values[root]
        assert trace.values[root] == pytest.approx(gt.minimax(tree).value)
        for node, value in trace.values.items():
            least, most = worth(node, trace.seen, 0), worth(node, trace.seen, 5)
            assert {"": least == most == value, "at most ": most <= value, "at least ": least >= value}[
                trace.relation(node)
            ]
        skipped += len(root.leaves) - len(trace.seen)
    assert skipped > 300


def test_tighter_bounds_prune_more():
    coin = F(1, 2)
    tree = [games.chance((coin, [8, 6]), (coin, [4, 7])), games.chance((coin, [1, 9]), (coin, [7, 8]))]
    # The first move is worth 5. After leaf e, the second is worth at most half of 1 and half of the greatest payoff.
    assert check.pruned(tree, "f g h", bounds=(0, 9))
    assert check.pruned(tree, "h", bounds=(0, 10))
    assert check.pruned(tree, [], bounds=(0, 10)).is_right is False
    assert "at most 5 even if the rest pay 9" in " ".join(str(teaching.pruning(tree, (0, 9))).split())
    assert str(teaching.pruning(tree[0], (0, 9))) == str(teaching.pruning(games.tree(tree[0]), (0, 9)))
    for bounds, why in (None, "give bounds="), ((0, 8), "leaf f pays 9"), ((9, 0), "must be below"), (9, "such as"):
        with pytest.raises(gt.GameError, match=why):
            teaching.pruning(tree, bounds)


def student(cuts=lambda alpha, beta: alpha >= beta, order=list, hard=False, deep=True, start=math.inf):
    def search(position, alpha, beta):
        if not position.moves():
            return position.score()
        is_max = position.player() == 1
        best = -start if is_max else start
        for move in order(position.moves()):
            shallow = (best, math.inf) if is_max else (-math.inf, best)
            value = search(position.play(move), *((alpha, beta) if deep else shallow))
            best = max(best, value) if is_max else min(best, value)
            alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
            if cuts(alpha, beta):
                break
        return (alpha if is_max else beta) if hard else best

    return search


def negamax(position, alpha=-math.inf, beta=math.inf):
    if not position.moves():
        return position.score() * (1 if position.player() == 1 else -1)
    for move in position.moves():
        if (alpha := max(alpha, -negamax(position.play(move), -beta, -alpha))) >= beta:
            break
    return alpha


@pytest.mark.parametrize("search", [student(), student(hard=True), negamax, lambda position: negamax(position)])
def test_each_usual_alphabeta_is_right(search):
    assert check.alphabeta(search)


@pytest.mark.parametrize(
    ("search", "why"),
    [
        (student(cuts=lambda alpha, beta: False), r"values are right.*\[\[3, 5\], \[2, 9\]\].*scores leaf d"),
        (student(cuts=lambda alpha, beta: alpha > beta), r"\[\[3, 5\], \[3, 9\]\].*scores leaf d"),
        (student(deep=False), r"\[5, \[\[\[2, 9\].*scores leaf c"),
        (student(order=reversed), "leaves b and a in that order"),
        (student(start=0), "returns 0, and the value is -3"),
        (student(cuts=lambda alpha, beta: alpha + 1 >= beta), "and the value is"),
        (lambda position, alpha, beta: (5, "right"), "should return the value"),
        (lambda position, alpha, beta: position.children, "raises AttributeError"),
    ],
)
def test_each_usual_slip_is_shown_on_a_tree(search, why):
    verdict = check.alphabeta(search)
    assert verdict.is_right is False
    assert re.search(why, verdict.reason)


def test_an_answer_that_is_no_search_is_not_read():
    assert not check.alphabeta(3).is_readable
    assert not check.alphabeta(lambda: 3).is_readable
    assert check.alphabeta(...).is_right is None
