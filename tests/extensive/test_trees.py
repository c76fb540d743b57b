"""Solving trees, against known values, OpenSpiel's best responses, and each tree's own matrix."""

import _thread
import json
import math
import random
import threading
from fractions import Fraction as F
from typing import NamedTuple

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

import gametheory as gt
from gametheory import games
from gametheory.extensive import linear_program as program
from gametheory.extensive import solution as solving
from gametheory.extensive.nodes import InformationSet, with_paths
from gametheory.extensive.sequence_form import SequenceForm
from gametheory.games import chance, knowing, tree


def openspiel(name):
    return gt.from_openspiel(pyspiel.load_game(name))


def random_game(seed, payoff=lambda draw: draw.randint(-3, 3), depth=4):
    """Each step is by chance or a player, and each player sees it or not. Both remember all that they saw."""
    draw = random.Random(seed)
    steps = [(draw.choice([0, 1, 1, 2, 2]), draw.random() < 0.3, draw.random() < 0.3) for _ in range(depth)]

    def node(level, seen):
        if level == depth or (level and draw.random() < 0.1):
            return payoff(draw)
        mover, *sees = steps[level]
        children = [
            node(level + 1, [(*past, k if sees[p] or mover == p + 1 else "?") for p, past in enumerate(seen)])
            for k in range(2)
        ]
        if mover:
            return knowing(seen[mover - 1], dict(enumerate(children)), mover)
        share = F(draw.randint(0, 7), 7)
        return chance((share, children[0]), (1 - share, children[1]))

    return gt.extensive_form(tree(node(0, [(), ()])))


def test_kuhn_poker_reads_as_in_the_textbook():
    found = gt.solve(games.kuhn(), exact=True)
    assert found.lower == found.value == found.upper == F(-1, 18)
    assert found.row["the king"]["bet"] == 3 * found.row["the jack"]["bet"]
    assert "with the queen after a bet, fold 2/3 of the time and call 1/3 of the time" in found.sentences(2)
    assert "with the king after a bet, always call" in repr(found)
    assert gt.check_game(games.kuhn())


def test_kuhn_pokers_matrix_has_its_labels_in_the_right_places():
    game = games.kuhn_poker()
    assert game.payoff("J bet, Q bet, K bet", "J check-call, Q check-fold, K check-fold") == F(4, 3)
    assert game.payoff("J bet, Q bet, K bet", "J check-fold, Q check-fold, K check-call") == 0
    assert game.payoff("J fold, Q fold, K fold", "J bet-fold, Q check-fold, K check-fold") == F(-2, 3)


@pytest.mark.parametrize("seed", range(40))
def test_a_tree_has_the_value_of_its_matrix(seed):
    game = random_game(seed)
    value = gt.solve(game.to_matrix(), exact=True).value
    exact, rough = gt.solve(game, exact=True), gt.solve(game)
    assert exact.value == game.guarantee(exact.row) == game.concession(exact.col) == value
    assert [rough.value, game.guarantee(rough.row), game.concession(rough.col)] == pytest.approx([value] * 3, abs=1e-9)


@pytest.mark.parametrize(
    "payoff",
    [
        lambda draw: draw.choice([-(10**15), 1, 2, 3, -1]),
        lambda draw: 10**12 + draw.randint(0, 5),
        lambda draw: F(draw.randint(-5, 5), 10**14),
        lambda draw: draw.choice([-1, 1]) + F(draw.randint(0, 5), 10**13),
        lambda draw: draw.randint(-9, 9) * F(10) ** draw.randint(-30, 30),
        lambda draw: 7,
    ],
)
def test_payoffs_of_awkward_sizes(payoff):
    for seed in range(12):
        game = random_game(seed, payoff)
        value = gt.solve(game.to_matrix(), exact=True).value
        assert gt.solve(game, exact=True).value == value
        leaves = [node for node in game.nodes if not isinstance(node, InformationSet)]
        spread = max(leaves) - min(leaves)
        assert gt.solve(game).value == pytest.approx(value, rel=1e-15, abs=1e-9 * min(1, spread) + 1e-13 * spread)


def test_exact_arithmetic_needs_no_good_start():
    for seed in range(25):
        game, draw = random_game(seed, depth=6), random.Random(seed)
        form = SequenceForm(game.nodes, exact=True)
        plans = program.solve_in_fractions(form, set(draw.sample(range(200), 100 * (seed % 2))))
        row, col = (side.behaviour(plan, F(1)) for side, plan in zip(form.sides, plans, strict=True))
        assert form.security(1, row, form.payoffs) == form.security(2, col, form.payoffs)


def test_merging_what_looks_alike_keeps_the_value(monkeypatch):
    monkeypatch.setattr(program, "_TINY", 0)
    for seed in range(30):
        game = random_game(seed, lambda draw: draw.choice([0, 0, 1]), depth=6)
        value = gt.solve(game, exact=True).value
        with monkeypatch.context() as floats_only:
            floats_only.setattr(solving, "MAX_EXACT_NODES", 0)
            assert gt.solve(game).value == pytest.approx(value, abs=1e-9)


def test_an_unproved_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(program, "plans_in_floats", lambda form, _: [[1.0] * side.size for side in form.sides])
    assert gt.solve(games.kuhn()).value == -1 / 18
    with pytest.raises(gt.SolverError, match="only shows that V is between"):
        gt.solve(openspiel("liars_dice(dice_sides=5)"))


def test_a_mistake_is_punished():
    found = gt.solve(tree({"left": {"a": 3, "b": 5}, "right": {"c": 4, "d": 1}}), exact=True)
    assert found.col["after right"] == {"c": 0, "d": 1}


@pytest.mark.parametrize("exact", [False, True])
def test_with_nothing_hidden_play_is_best_after_any_slips(exact):
    draw = random.Random(0)

    def nested(depth, path):
        if not depth or (path and draw.random() < 0.2):
            return draw.randint(-9, 9)
        return {f"{path}{k}": nested(depth - 1, f"{path}{k}") for k in range(2)}

    def checked_value(node, player, found):
        if not isinstance(node, dict):
            return node
        values = {move: checked_value(after, 3 - player, found) for move, after in node.items()}
        best = (max if player == 1 else min)(values.values())
        (mix,) = (mix for mix in (found.row if player == 1 else found.col).values() if mix.keys() == node.keys())
        assert sum(mix[move] * values[move] for move in node) == best
        return best

    for _ in range(10):
        game = nested(5, "")
        found = gt.solve(tree(game), exact=exact)
        assert found.lower == checked_value(game, 1, found) == found.upper


@pytest.mark.parametrize("exact", [False, True])
def test_play_is_a_best_response_after_a_players_own_slip(exact):
    assert gt.solve(games.kuhn(), exact=exact).row["the king after a check and a bet"] == {"fold": 0, "call": 1}
    avoided = 0
    for seed in range(12):
        game = random_game(seed, depth=6)
        found = gt.solve(game, exact=exact)
        mixes = found.mixes(1) | found.mixes(2)
        for node in mixes.keys() - found.mixes(1, reached=True) - found.mixes(2, reached=True).keys():
            worth = [0, 0]  # of each move, over the set's nodes, with the player's own earlier moves as given
            for leaf, history in with_paths(game.nodes):
                if not isinstance(leaf, InformationSet) and node in dict(history):
                    at = [each for each, _ in history].index(node)
                    steps = [step for step in history[:at] if step[0].player != node.player] + [*history[at + 1 :]]
                    reach = math.prod(mixes.get(each, each.probabilities)[move] for each, move in steps)
                    worth[history[at][1]] += reach * leaf * (1 if node.player == 1 else -1)
            assert worth[mixes[node].index(1)] == pytest.approx(max(worth))
            avoided += worth[0] != worth[1]
    assert avoided > 10


def test_a_king_is_not_folded_even_where_both_players_have_slipped():
    def hand(card, showdown):
        again = knowing(card, {"fold": -5, "call": 9 * showdown}, 1)
        return knowing(f"dealt {card}", {"stop": 20, "go": knowing("no clue", {"raise": again, "quit": -30})})

    found = gt.solve(chance((0.5, hand("king", 1)), (0.5, hand("jack", -1))))
    assert found.col["no clue"]["quit"] == found.row["king"]["call"] == found.row["jack"]["fold"] == 1


@pytest.mark.parametrize("size", [1e6, 1e10, 1e13, 1e19, 1e200])
def test_a_huge_payoff_excuses_no_gap(size):
    def dealt(side, up, down):
        return knowing(side, {"up": knowing("up", up), "down": knowing("down", down)})

    game = tree(chance((0.5, dealt("heads", [size, 1], [-1, 0])), (0.5, dealt("tails", [-1, 1], [0, size]))))
    found, value = gt.solve(game), gt.solve(gt.extensive_form(game).to_matrix(), exact=True).value
    assert [found.lower, found.upper] == pytest.approx([value] * 2, abs=1e-9)


def test_huge_payoffs_that_cancel_leave_their_difference():
    assert gt.solve(tree({"bet": chance((0.5, 10**19 + 4), (0.5, -(10**19))), "pass": 1})).value == 2


@pytest.mark.parametrize(
    "nested",
    [
        {"a": (1, -1), "b": (-2, 2)},
        {"a": (3, 1), "b": 2},
        [[(3, 7), (6, 4)], [(5, 5), (1, 9)]],
        [(1, -1), [2, 3]],
        chance((0.5, (1, -1)), (0.5, (2, -2))),
        knowing("blind", {"a": (1, -1), "b": (-2, 2)}),
    ],
)
def test_a_pair_of_payoffs_is_not_taken_for_two_moves(nested):
    with pytest.raises(gt.GameError, match="only player 1's payoff"):
        tree(nested)


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker", "liars_dice(dice_sides=3)"])
def test_openspiel_finds_no_way_to_exploit_the_strategies(name):
    game, found = pyspiel.load_game(name), gt.solve(openspiel(name))
    table = policy.TabularPolicy(game)
    for information, mix in (found.row | found.col).items():
        table.policy_for_key(information)[list(mix)] = list(mix.values())
    assert exploitability.nash_conv(game, table) == pytest.approx(0, abs=1e-9)


def test_openspiels_known_values(shared):
    for name, value in json.loads((shared / "trees/openspiel-values.json").read_text())["values"].items():
        found = gt.solve(openspiel(name))
        assert [found.lower, found.upper] == pytest.approx([value] * 2, abs=1e-9)


def test_hidden_moves_made_at_once_or_in_turns_agree():
    name = "goofspiel(num_cards=3,imp_info=True)"
    at_once, in_turns = (
        gt.extensive_form(openspiel(each)) for each in (name, f"turn_based_simultaneous_game(game={name})")
    )
    assert len(at_once.information_sets(2)) == len(in_turns.information_sets(2))
    assert gt.solve(at_once).value == pytest.approx(0, abs=1e-9)


def test_a_game_that_hides_nothing_has_the_value_that_search_finds():
    for name in "oshi_zumo(coins=4,size=1,min_bid=1)", "goofspiel(num_cards=3,returns_type=point_difference)":
        position = openspiel(name)
        position = position.chances()[0][1] if position.chances() else position
        position = position.step(position.moves(1)[0], position.moves(2)[1])
        assert gt.solve(position).value == pytest.approx(gt.nash_search(position).value, abs=1e-9)
    position = tree([[3, chance((0.5, F(1, 3)), (0.5, [1, 4]))], [2, 9]])
    assert gt.solve(position, exact=True).value == F(13, 6)
    assert [gt.alphabeta(each).value for each in (position, gt.extensive_form(position))] == pytest.approx([13 / 6] * 2)


class Guess(NamedTuple):
    """Player 1 hides a coin in a hand, for a fee of a tenth, and player 2 guesses. Finding it on the left pays 2."""

    hands: tuple = ()

    def player(self):
        return 1 + len(self.hands) % 2

    def moves(self):
        return [] if len(self.hands) == 2 else ["right", "left"] if self.hands == ("left",) else ["left", "right"]

    def information(self):
        return "nothing"

    def reward(self, hand):
        return 0 if self.hands else -0.1

    def play(self, hand):
        return type(self)((*self.hands, hand))

    def score(self):
        return {("left", "left"): -2, ("right", "right"): -1}.get(self.hands, 0)


def test_a_users_game_with_rewards_and_moves_in_any_order():
    found = gt.solve(Guess(), exact=True)
    assert found.value == F(-2, 3) - F(1, 10)
    assert found.col == {"nothing": {"left": F(1, 3), "right": F(2, 3)}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"information": lambda self: None}, "information.. must return"),
        ({"information": lambda self: object()}, "information.. must return"),
        ({"information": lambda self: ["a list"]}, "information.. must return"),
        ({"information": property(lambda self: "nothing")}, "must be a method"),
        (
            {"moves": lambda self: [] if len(self.hands) == 2 else ["x", "y", *map(str.upper, self.hands)]},
            "the same moves",
        ),
        ({"player": lambda self: 1}, "imperfect recall: with nothing, player 1"),
        ({"player": lambda self: 3}, "1 or 2"),
        ({"score": lambda self: float("inf")}, "finite"),
        ({"play": lambda self, hand: None}, "new position"),
    ],
)
def test_a_faulty_game_is_told_why(change, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.solve(type("Faulty", (Guess,), change)())


class Late(NamedTuple):
    """Both move at once. Its fault shows only on the last of six turns, after moves that no spot check makes."""

    fault: str
    picks: tuple = ()

    def moves(self, player):
        is_stuck = self.fault == "waits" and self.picks == (0, 1, 0, 1, 0) and player == 2
        return [] if len(self.picks) == 6 or is_stuck else [0, 1] if player == 1 else [0]

    def step(self, first, second):
        is_random = self.fault == "dice" and self.picks == (0, 1, 0, 1, 0)
        return self._replace(picks=(*self.picks, random.randrange(2) if is_random else first))

    def score(self):
        return sum(self.picks)


@pytest.mark.parametrize(("fault", "cause"), [("waits", "only one player has moves"), ("dice", "random")])
def test_a_fault_deep_in_the_tree_is_refused(fault, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.solve(Late(fault))


def test_a_response_to_a_game_that_throws_dice_is_refused():
    with pytest.raises(gt.GameError, match="drew random numbers"):
        gt.best_response(Late("dice"), "random", 1)


def test_a_forgetful_game_still_has_a_matrix():
    second = [knowing("later", {"a": payoff, "b": 1 - payoff}, 1) for payoff in (0, 1)]
    game = gt.extensive_form(tree(dict(enumerate(second))))
    with pytest.raises(gt.GameError, match="imperfect recall"):
        gt.solve(game)
    assert game.to_matrix().payoffs.tolist() == [[0], [1], [1], [0]]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kuhn_poker(players=3)", "3 players"),
        ("tiny_hanabi", "not zero-sum"),
        ("liars_dice_ir(dice_sides=3,recall_length=1)", "imperfect recall"),
    ],
)
def test_openspiel_games_that_are_refused(name, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.solve(openspiel(name))


def test_openspiel_is_not_solved_after_the_deal():
    with pytest.raises(gt.GameError, match="first state"):
        gt.solve(gt.from_openspiel(pyspiel.load_game("kuhn_poker").new_initial_state().child(0)))


def test_a_strategy_of_ones_own():
    game = gt.extensive_form(games.kuhn())
    honest = {"the jack": "check", "the queen": "check", "the king": "bet"}
    with pytest.raises(gt.GameError, match="does not say what player 1 does with the jack after"):
        game.guarantee(honest)
    honest |= {f"the {card} after a check and a bet": "fold" for card in ("jack", "queen")}
    assert game.guarantee(honest) == game.to_matrix().guarantee(game.to_matrix().rows[2]) == F(-1, 3)
    for wrong, cause in ({"the ace": "bet"}, "no information set"), ({"the jack": {"bet": 0.5}}, "sum to 1"):
        with pytest.raises(gt.GameError, match=cause):
            game.guarantee(honest | wrong)


class Start(NamedTuple):
    """A start that hides nothing itself."""

    def player(self):
        return 1

    def moves(self):
        return ["begin"]

    def play(self, move):
        return Guess()

    def score(self):
        return 0


@pytest.mark.parametrize(
    "peek",
    [
        gt.alphabeta,
        gt.minimax,
        gt.nash_search,
        gt.mcts,
        gt.solve_markov,
        lambda game: gt.exploitability(game, "alphabeta"),
        lambda game: gt.head_to_head(game, "random", "nash"),
        lambda game: gt.play_game("random", "random", game),
        lambda game: gt.match("alphabeta", "random", 2, starts=game, workers=1, store=None),
        lambda game: gt.alphabeta_policy()(game, 1),
    ],
)
def test_nothing_peeks(peek):
    typed = tree([knowing("no clue", [1, -1]), knowing("no clue", [-1, 1])])
    for game in games.kuhn(), gt.extensive_form(games.kuhn()), typed, openspiel("kuhn_poker"), Start():
        with pytest.raises(gt.GameError, match="hidden information"):
            peek(game)


def test_compare_takes_a_trees_matrix_and_no_hidden_position():
    found = gt.compare(gt.extensive_form(games.kuhn()))
    assert found.maximin < found.value == pytest.approx(-1 / 18)
    with pytest.raises(gt.GameError, match="hidden information"):
        gt.compare(openspiel("goofspiel(num_cards=3,imp_info=True)"))


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: gt.solve(openspiel("liars_dice(numdice=3)")), "2,000,000 nodes, and a sample"),
        (lambda: gt.solve(type("Endless", (Start,), {"play": lambda self, _: self})()), "solve_markov"),
        (lambda: gt.solve(openspiel("liars_dice(dice_sides=5)"), exact=True), "exact arithmetic is limited"),
        (lambda: gt.extensive_form(games.kuhn(12)).to_matrix(), "matrix is limited"),
        (lambda: gt.plot.game_tree(games.kuhn(12)), "drawing is limited"),
    ],
)
def test_limits(job, cause):
    with pytest.raises(gt.LimitError, match=cause):
        job()


def test_ctrl_c_stops_the_linear_program(monkeypatch):
    statuses, run = [], program._run

    def interrupted(highs):
        once = threading.Lock()

        def press(event):
            if once.acquire(blocking=False):
                threading.Event().wait(0.2)
                _thread.interrupt_main()
                threading.Event().wait(0.5)

        highs.cbSimplexInterrupt.subscribe(press)
        try:
            run(highs)
        finally:
            statuses.append(highs.getModelStatus().name)

    monkeypatch.setattr(program, "_run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gt.solve(openspiel("leduc_poker"))
    assert statuses == ["kInterrupt"]


def test_a_drawing_joins_each_information_set():
    ax = gt.plot.game_tree(gt.solve(games.kuhn(), exact=True))
    assert sum(line.get_linestyle() == "--" for line in ax.lines) == 12
    assert "bet: 1/3" in [text.get_text() for text in ax.texts]
    html = gt.solve(tree([knowing("<b>$x", [1, -1]), knowing("<b>$x", [-1, 1])]))._repr_html_()
    assert "<img" in html
    assert "&lt;b&gt;" in html


def test_solve_takes_a_typed_part_or_an_openspiel_state_as_it_is():
    assert gt.solve(chance((0.5, knowing("blind", [1, 0])), (0.5, knowing("blind", [0, 3])))).value == 1.5
    assert gt.solve(pyspiel.load_game("kuhn_poker").new_initial_state(), exact=True).value == F(-1, 18)
    with pytest.raises(gt.GameError, match="a position, and not a matrix"):
        gt.as_game(games.kuhn())


def test_there_is_no_player_0():
    with pytest.raises(gt.GameError, match="1 or 2"):
        gt.solve(gt.games.kuhn()).mixes(0)
