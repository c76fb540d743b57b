"""A picture or a widget must tell the truth with no text around it."""

import itertools
import re
import sys
from fractions import Fraction

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.patches import FancyArrow, Rectangle
from matplotlib.text import Text

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw
from gametheory.plot.style import page_figure
from tests.test_views import Vectors, report


def drawn(plot, *things, size=(8, 5), **options):
    ax = plot(*things, ax=page_figure(size).add_subplot(), **options)
    ax.figure.draw_without_rendering()
    return ax


def words_of(ax):
    return [text.get_text() for text in ax.findobj(Text) if text.get_text()]


def test_a_policy_has_its_percentages_goals_and_present_square():
    blocked = games.soccer(3, 2, first=(0, 2), second=(0, 1))
    solution = gt.solve_markov(blocked, 0.9)
    ax, mix = drawn(gt.plot.policy, solution), solution.strategy(blocked, 1)
    here = [text.get_text() for text in ax.texts if np.abs(np.subtract(text.get_position(), (2, 0))).max() < 0.5]
    assert here == [f"{weight:.0%}" for weight in mix if weight > 1e-6]
    assert len(here) > 1
    goal = next(text for text in ax.texts if text.get_text() == "player 1 scores here")
    assert goal.get_position()[0] < 0
    [frame] = [each for each in ax.patches if isinstance(each, Rectangle) and each.get_linewidth() > 2]
    assert frame.get_xy() == (1.5, -0.5)


@pytest.mark.parametrize("player", [1, 2])
def test_a_policy_marks_the_ties_that_exact_arithmetic_finds(player):
    solution = gt.solve_markov(games.pursuit(3, 3), 0.9)
    ax, ties = drawn(gt.plot.policy, solution, player=player), set()
    assert ax.get_title().endswith(("pursuer", "evader")[player - 1])
    for arrow in ax.findobj(FancyArrow):
        column, row = arrow.get_xy().mean(axis=0).round().astype(int).tolist()
        moved = solution.start._replace(**{("first", "second")[player - 1]: 3 * row + column})
        optima = gt.extreme_strategies(np.asarray(solution.matrix(moved)).round(9))[player - 1]
        ties.add(is_tied := bool(np.ptp(np.array(optima, float), axis=0).max() > 1e-3))
        assert (arrow.get_facecolor() == (1, 1, 1, 1)) == is_tied
    assert ties == {True, False}


def test_sampled_values_are_rounded_to_their_error_and_drawn_with_their_interval():
    def lost(position, first, second, rng):
        return -1 + 1e-7 * rng.random(len(first))

    result = gt.compare(Vectors(), evaluate=gt.sampled(lost, 60, limits=(-1, 1)))
    low, high = result.interval
    assert 0.1 < high - low < 1
    bracket, heat_map = drawn(gt.plot.bracket, result), drawn(gt.plot.heat_map, result)
    views = [re.sub("<.*?>", " ", each._repr_html_()) for each in (result, result.estimate)]
    for shown in repr(result), report(result), *views, " ".join(words_of(bracket) + words_of(heat_map)):
        assert f"{high:.2f}" in shown.replace("\N{MINUS SIGN}", "-")
        assert not re.search(r"\.\d{3}|\N{BLACK STAR}", shown)
    assert [low, high] in [list(line.get_xdata()) for line in bracket.lines]
    assert bracket.get_xlim()[0] < low < high < bracket.get_xlim()[1]
    assert np.ptp(heat_map.images[0].norm(np.asarray(result.matrix))) < 0.01


def test_planet_wars_values_say_what_they_measure():
    state = pw.example()
    ships, odds = gt.compare(state, 2), gt.compare(state, 2, evaluate=pw.network())
    played = gt.compare(state, 2, evaluate=gt.playouts(8, length=1))
    for result in ships, gt.nash_search(state, 1, candidates=2), gt.mcts(state, 4, seed=0), played:
        assert "The values measure ships that player 1 gains." in repr(result)
    assert "ships" in drawn(gt.plot.bracket, ships).get_xlabel()
    assert "ships" in drawn(gt.plot.survey, gt.survey([state], candidates=2)).get_ylabel()
    assert f"chance of winning is {(1 + odds.value) / 2:.1%}" in odds._repr_html_()
    own = gt.compare(state, 2, evaluate=lambda position, rows, cols: np.eye(2))
    assert "measure the evaluator's payoffs" in repr(own)


def test_the_separating_lines_labels_cover_nothing():
    labels = ["defend the river crossing at all costs", "wait for the reinforcements", "left", "right", "up", "down"]
    game = gt.MatrixGame([[8, 0, 6, 6, 6.1, 8], [-1, 3, 2, 2, 2, -1]], cols=labels)
    ax = drawn(gt.plot.separating_line, game, level=0.5)
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()] + [ax.get_legend().get_window_extent()]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert all(label in " ".join(words_of(ax)) for label in labels)


def test_a_tree_writes_a_node_in_one_form_and_explains_itself():
    words = words_of(drawn(gt.plot.game_tree, gt.solve(games.kuhn())))
    assert {each.partition(": ")[2] for each in words if re.match("(check|bet|fold|call): ", each)} == {"1/3", "2/3"}
    assert "grey: never played" in words
    uneven = games.tree(games.chance((0.5, 1), (0.49, 2), (0.01, 3)))
    assert {"0.5", "0.49", "0.01"} <= set(words_of(drawn(gt.plot.game_tree, uneven)))
    large = gt.extensive_form(games.tree(list(range(65))))
    for thing in large, gt.solve(large):
        assert "limited to 64 leaves, and this tree has 65" in thing._repr_html_()


def test_a_typed_probability_is_kept_and_a_bad_one_is_refused():
    row, result = gt.widgets.drag_strategy(gt.MatrixGame([[7, 0], [0, 4]], ["a", "b"], ["x", "y"])).children
    _, slider, box = row.children
    box.value = "4/11"
    assert slider.value == 4 / 11
    slider.value = 0.36  # as the browser snaps it
    assert box.value == "4/11"
    assert "The best response is x or y" in result.value
    box.value = "4"
    assert result.value.startswith("a: give a number from 0 to 1")
    slider.value = 0.2
    assert "You play a 20.0%" in result.value


def test_the_payoff_editor_reads_numbers_as_people_type_them():
    grid, result = gt.widgets.edit_payoffs([[0]]).children
    box = grid.children[-1]
    for typed, meant in {"1 / 3": "1/3", "95%": "19/20", " 0,25 ": "1/4", "2 1/2": "5/2", "½": "1/2"}.items():
        box.value = typed
        assert "V = <sup>{}</sup>&frasl;<sub>{}</sub>".format(*Fraction(meant).as_integer_ratio()) in result.value
    for typed, said in {"1,234": "1,234 may mean 1.234 or 1234", "": "type a number", "1/0": "not a finite"}.items():
        box.value = typed
        assert result.value.startswith("row 1, column 1: ")
        assert said in result.value


def test_a_notebook_shows_a_mistake_in_a_sentence_but_keeps_the_trace_of_a_users_own_error(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which the shell replaces
    shell, shown = InteractiveShell(), []
    shell._showtraceback = lambda kind, error, lines: shown.append(lines)
    shell.run_cell("import gametheory as gt\ngt.teaching.tableau([[3, 1], [1, 2]]).pivot('y1', 's2')")
    sentence, line = shown.pop()
    assert sentence.startswith("GameError: line s2 has the ratio 1, but")
    assert line == "  line 2: gt.teaching.tableau([[3, 1], [1, 2]]).pivot('y1', 's2')"
    shell.run_cell(
        "def own(position):\n    return 1 / 0\ngt.play_game(gt.bot(make=lambda: own(0)), 'random', gt.games.duel())"
    )
    assert "    return 1 / 0" in shown.pop()
