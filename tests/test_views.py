import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import gametheory as gt
from gametheory import games
from gametheory.games import planetwars as pw


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_matrix_marks_its_saddle_point_and_typesets_fractions():
    page = gt.MatrixGame([["1/3", 2], [0, 5]])._repr_html_()
    assert "\N{BLACK STAR}<sup>1</sup>&frasl;<sub>3</sub>" in page
    assert page.count("\N{BLACK STAR}") == 2  # with the key's


def test_labels_stay_text(ax):
    label = "<img src=x onerror=alert(1)> $\\bad$"
    game = gt.MatrixGame([[1, 0], [0, 1], [-1, -1]], [label, "b", "c"], ["x", label], title=label)
    for thing in game, gt.solve(game), gt.iterated_dominance(game):
        assert "<img src=x" not in thing._repr_html_()
        assert "&lt;img src=x" in thing._repr_html_()
    gt.plot.heat_map(game, ax).figure.draw_without_rendering()
    assert gt.plot.heat_map(game).get_title().endswith(r"\$\bad\$")
    plt.close()


def test_large_objects_are_summarised():
    solution = gt.solve(np.random.default_rng(0).random((150, 150)))
    assert len(solution._repr_html_()) < 40_000
    assert len(repr(solution)) + len(repr(solution.game)) < 5000
    assert "14 x 14 of 150 x 150" in solution._repr_html_()
    tree = gt.alphabeta(games.duel(), 5, tree=True)
    assert gt.plot.search_tree(tree, Figure().add_subplot()).get_title().startswith("The first")
    assert len(pw.random_map(0, planets=300)._repr_html_()) < 300_000


def test_the_envelope_peaks_at_v(ax):
    assert gt.plot.envelope(games.penalty_kick(), ax) is ax
    [worst] = [line for line in ax.lines if line.get_label() == "worst case"]
    assert max(worst.get_ydata()) == pytest.approx(87 / 110)


def test_the_tree_greys_out_what_was_pruned_and_steps(ax):
    found = gt.alphabeta(games.tree([[3, 5], [2, [7, 8]]]), tree=True)

    def drawn(step):
        ax.clear()
        gt.plot.search_tree(found, ax, step=step)
        return [text.get_text() for text in ax.texts], sum(line.get_linestyle() == ":" for line in ax.lines)

    assert drawn(0) == (["[-∞, ∞]"], 0)
    texts, dotted = drawn(None)
    assert {"≤2", "[3, ∞]"} <= set(texts)
    assert dotted == 1


def test_editing_a_payoff_moves_the_equilibrium():
    grid, result = gt.widgets.edit_payoffs(games.matching_pennies()).children
    grid.children[4].value = "2"
    assert "V = <sup>1</sup>&frasl;<sub>5</sub>" in result.value
    grid.children[4].value = "two"
    assert result.value.startswith("row 1, column 1")


def test_the_learner_punishes_a_habit():
    _, opponent, moves, report = gt.widgets.play_matrix(games.rock_paper_scissors(), seed=0).children
    opponent.value = "Learner"
    for turn in range(60):
        moves.children[turn % 3].click()
    assert float(report.value.split("average ")[1][:6]) < -0.8


def test_the_duel_widget_answers_a_move():
    _, scene, actions = gt.widgets.play_duel(depth=3).children
    next(button for button in actions.children if button.description == "rest").click()
    assert "You: rest. The bot:" in scene.value
    assert "39 turns left" in scene.value
