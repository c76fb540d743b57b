import contextlib
import html
import io
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from urllib.parse import unquote
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import gametheory as gt
from gametheory import display, games
from gametheory.cli import reports
from gametheory.display.page import as_latex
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
    assert float(report.value.split("average ")[1].split(". ")[0]) < -0.8


def test_the_duel_widget_answers_a_move():
    _, scene, actions = gt.widgets.play_duel(depth=3).children
    next(button for button in actions.children if button.description == "rest").click()
    assert "You: rest. The bot:" in scene.value
    assert "39 turns left" in scene.value


def loaded_by(code):
    code += "\nimport sys; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_importing_loads_no_view():
    loaded = loaded_by("import gametheory.cli.app, gametheory.plot")
    assert not {"matplotlib", "numba", "numpy", "gametheory.views"} & set(loaded)


def test_showing_a_matrix_loads_no_game_and_no_arena():
    loaded = loaded_by(
        "import gametheory as gt\n"
        "solution = gt.solve([[1, 0], [0, 1]])\n"
        "solution._repr_html_(), gt.plot.heat_map(solution), gt.compare(solution.game)._repr_html_()"
    )
    assert not {"gametheory.planetwars", "gametheory.arena"} & set(loaded)


def test_an_unpickled_result_has_its_view(tmp_path):
    stored, page = tmp_path / "replay.pickle", tmp_path / "game.html"
    stored.write_bytes(pickle.dumps(gt.play_game("expander", "rusher", seed=1)))
    loaded_by(
        f"import pickle; replay = pickle.load(open({str(stored)!r}, 'rb'))\n"
        f"assert '<iframe' in replay._repr_html_() and '<img' in replay[3]._repr_html_()\n"
        f"replay.to_html({str(page)!r})"
    )
    assert "expander v rusher" in page.read_text(encoding="utf-8")


def test_a_view_goes_by_the_class_and_not_by_its_name():
    class Match(gt.MatrixGame):
        pass

    assert Match([[1, 2]])._repr_html_() == gt.MatrixGame([[1, 2]])._repr_html_()


def test_text_and_html_say_the_same():
    noisy = gt.estimate(lambda i, j, rng: rng.normal(i == j), shape=(2, 2), samples=400, seed=0)
    kick = games.penalty_kick()
    responses = gt.quantal_response(kick, 5), gt.restricted_nash(kick, [0.9, 0.1], 0.5)
    for result in gt.compare(kick), gt.nash_search(games.goofspiel(3)), noisy, *responses:
        page = html.unescape(re.sub("<.*?>", " ", result._repr_html_()))
        for line in repr(result).splitlines():
            assert " ".join(line.split()) in " ".join(page.split())


def report(result, width=80):
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as printed:
        patch.setenv("COLUMNS", str(width))
        reports.print_comparison(result)
    return printed.getvalue()


@pytest.mark.parametrize(
    "payoffs",
    [
        [[0.4, -0.2], [-0.3, 0.1]],
        [[0.50001, 0.50004], [0.50003, 0.50002]],
        [[4e-12, 1e-12], [2e-12, 3e-12]],
        [[0.04, -0.02, 1000], [-0.03, 0.01, 2000]],
        [[1000000.5, 1000000.25], [1000000, 1000001]],
    ],
)
def test_the_terminal_shows_a_matrix_at_its_own_scale(payoffs):
    printed = report(gt.compare(payoffs))
    assert "ships" not in printed
    assert "None" not in printed
    lines = printed.partition("Payoff matrix")[2].splitlines()[2:4]
    assert [[float(cell) for cell in line.split()[1:-1]] for line in lines] == payoffs


def test_the_terminal_names_the_units_and_says_that_it_rounds():
    assert "12 x 12: ships that player 1 gains\n" in report(gt.compare(pw.example()))
    assert "3 x 3: payoffs to player 1, rounded\n" in report(gt.compare(np.random.default_rng(0).normal(size=(3, 3))))


def test_a_narrow_terminal_breaks_the_matrix_between_columns_and_not_digits():
    result = gt.compare(np.random.default_rng(0).normal(size=(60, 60)) * 1000)
    printed, game = report(result, width=70), result.matrix
    bands = printed.partition(" shown\n")[2].partition("Player 1 by")[0].strip("\n ").split("\n\n")
    seen = []
    for band in bands:
        heading, *lines, _ = band.strip().splitlines()
        cols = [*map(game.cols.index, heading.split()[:-1])]
        seen += cols
        for row, *cells, _ in map(str.split, lines):
            assert [*map(float, cells)] == pytest.approx(game.payoffs[game.rows.index(row), cols], abs=0.001)
    assert len(set(seen)) == 12
    assert re.search(r"and \d+ more", printed)


def test_terminal_labels_stay_text():
    game = gt.MatrixGame([[1, 0], [0, 1]], ["[red]a", ":smile:"], ["[/b]", "y"], title="[bold]title")
    printed = report(gt.compare(game))
    assert printed.startswith("[bold]title")
    assert min(printed.count(label) for label in ("[red]a", ":smile:", "[/b]")) >= 2


def test_a_tree_with_chance_draws_and_steps(ax):
    gamble = games.chance((0.25, 2), (0.75, [8, 9]))
    found = gt.alphabeta(games.tree([[gamble, 7], [1, gamble]]), tree=True)
    gt.plot.search_tree(found, ax)
    texts = [text.get_text() for text in ax.texts]
    assert texts.count("p=0.25") == 2  # once searched, and once pruned
    assert "7.25" in texts
    controls, picture = gt.widgets.step_through(found).children
    _, forward, slider = controls.children
    first = picture.value
    slider.value = slider.max - 1
    forward.click()
    assert slider.value == slider.max
    assert picture.value != first


@dataclass(frozen=True, eq=False)
class Vectors:
    """Both players pick a vector, and player 1 gets their product."""

    picked: tuple = ()

    def moves(self, player):
        return [] if self.picked else [np.array([1, 0]), np.array([0, 2])]

    def step(self, first, second):
        return Vectors((first, second))

    def score(self):
        return float(np.dot(*self.picked)) if self.picked else 0.0


def test_moves_that_are_arrays_draw(ax):
    comparison = gt.compare(Vectors())
    for result in comparison, gt.nash_search(Vectors()), gt.mcts(Vectors(), simulations=50, seed=0):
        assert "[0 2]" in result._repr_html_()
        assert "[0 2]" in repr(result)
    assert "[0 2]" in report(comparison)
    assert gt.plot.heat_map(comparison, ax).get_yticklabels()[1].get_text() == "[0 2] (20.0%)"
    assert "<img" in gt.alphabeta(gt.in_turns(Vectors(), 1), tree=True)._repr_html_()


def test_sampled_cells_are_called_means():
    noisy = gt.sampled(lambda position, first, second, rng: rng.normal(size=len(first)), samples=200, seed=0)
    comparison = gt.compare(Vectors(), evaluate=noisy)
    assert "as means of samples" in report(comparison)
    assert comparison.headline() in " ".join(report(comparison).split())
    assert "The samples' means" in html.unescape(comparison._repr_html_())


class Study:
    """A result that has blocks, and no view of its own."""

    _repr_html_ = display.notebook_view

    def blocks(self):
        scores = [["bot", "opponent", "score"], ["nash", "a & b", Fraction(-1, 3)], ["maximin", "uct", 2.5e-12]]
        mix = display.Strategy("It plays", 1, ["50%_off", "b", "c"], np.array([0.25, 0.75, 0]))
        return [["V = ", 0.5], display.Step("Scores", [display.Table(scores, marked=[(0, 1)])]), mix]


def test_blocks_are_enough_for_every_medium():
    assert display.as_text(Study().blocks()).splitlines() == [
        "V = 0.5",
        "Scores",
        "    bot       opponent     score",
        "    nash      a & b        [-1/3]",
        "    maximin   uct        2.5e-12",
        "It plays",
        "  75.0%  b",
        "  25.0%  50%_off",
    ]
    latex = as_latex(Study().blocks(), standalone=False)
    for piece in "V = $0.5$", "{l|lr}", r"a \& b & \fbox{$-\frac{1}{3}$}", r"$2.5\times10^{-12}$", r"25.0\% 50\%\_off":
        assert piece in latex
    for piece in "V = 0.5", "a &amp; b", "\N{MINUS SIGN}<sup>1</sup>&frasl;<sub>3</sub>", "50%_off":
        assert piece in Study()._repr_html_()


def test_a_terminal_shows_the_played_cells_in_reverse(monkeypatch):
    monkeypatch.setattr("typer.secho", lambda text, **_: print(text))  # as for a terminal, with its styles
    assert re.findall(r"\x1b\[7m *(\d)", report(gt.compare([[3, 1], [1, 2], [0, 0]]))) == ["3", "1", "1", "2"]


def test_a_policy_is_drawn_where_chance_starts_the_game(ax):
    tossed = games.soccer(3, 2, ball=None)
    solution = gt.solve_markov(tossed, 0.9)
    with_ball = games.soccer(3, 2, ball=1)
    shades = gt.plot.policy(solution, ax=ax).images[0].get_array()
    assert ax.get_title().endswith("with the ball")
    assert shades.flat[with_ball.first] == pytest.approx(gt.solve_markov(with_ball, 0.9).value)
    assert solution._repr_html_().count("<img") == 2
    collision = games.soccer(3, 2, first=(0, 2), second=(0, 0)).step(3, 2)
    assert collision.chances()
    assert gt.plot.policy(solution, collision, 2, Figure().add_subplot()).images


def test_a_plot_refuses_what_it_cannot_use_and_leaves_no_figure(ax):
    kick, run = games.penalty_kick(), gt.fictitious_play(games.rock_paper_scissors(), 10)
    chase, search = gt.solve_markov(games.pursuit(2, 2), 0.9), gt.alphabeta(games.tree([[3, 5], [2, 9]]), tree=True)
    mistakes = {
        "a player is 1 or 2": lambda: gt.plot.simplex(run, player=3),
        "as ax=": lambda: gt.plot.simplex(run, ax),
        "got nothing": gt.plot.bounds,
        "different games": lambda: gt.plot.bounds(run, gt.fictitious_play(kick, 10)),
        "a probability": lambda: gt.plot.envelope(kick, at=1.5),
        "centre must be": lambda: gt.plot.heat_map(kick, centre=float("nan")),
        "in 3 dimensions": lambda: gt.plot.saddle_surface(kick, ax),
        "in 2 dimensions": lambda: gt.plot.envelope(kick, 0.5),
        "step must be": lambda: gt.plot.search_tree(search, step=-1),
        "not 0": lambda: gt.plot.policy(chase, player=0),
        "game that was solved": lambda: gt.plot.policy(chase, games.pursuit(3, 3)),
        "no move left": lambda: gt.plot.policy(chase, chase.start._replace(first=0, second=0)),
    }
    figures = plt.get_fignums()
    for cause, mistake in mistakes.items():
        with pytest.raises(gt.GameError, match=cause):
            mistake()
    assert plt.get_fignums() == figures


def test_the_duel_widget_uses_its_start_and_its_depth():
    controls, _, _ = gt.widgets.play_duel(depth=16).children
    assert controls.children[0].value == 16
    duel = games.duel()
    _, scene, _ = gt.widgets.play_duel(duel.play(duel.moves()[0]), depth=2).children
    assert "The bot:" in scene.value
    with pytest.raises(gt.GameError, match="duel in turns"):
        gt.widgets.play_duel(games.duel(simultaneous=True))


def test_a_label_in_a_workings_picture_stays_text():
    label = "</text><b a='1'> & $x$ グー"
    page = gt.teaching.unsolved(games.tree({label: [1, -2], "b": 3}))._repr_html_()
    picture = ElementTree.fromstring(unquote(re.search(r'svg\+xml,(.*?)"', page)[1]))
    assert {label, "-2", "MIN"} <= {each.text for each in picture.iter()}


def test_a_narrow_terminal_keeps_every_column_of_the_choices():
    choices = report(gt.compare(games.penalty_kick()), width=45).partition("Player 1 by")[2]
    assert max(map(len, choices.splitlines())) <= 45
    assert all(heading in choices for heading in ("plays", "expects", "best response", "then gets", "below V"))
