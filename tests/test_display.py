"""The rule for numbers and the rule for labels, on seeded random input and through every view."""

import html
import itertools
import pickle
import random
import re
import warnings
from decimal import Decimal
from fractions import Fraction as F

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.text import Text

import gametheory as gt
from gametheory import display, games
from gametheory.plot.search_trees import TreeLayout
from gametheory.plot.style import page_figure
from tests.test_views import report

LONG = "attack the northern bridge at dawn with all of the cavalry"
LABELS = [
    LONG,
    f"{LONG} again",
    "グー",
    "日本語の非常に長い名前がここに続いていてなかなか終わらない",
    "$5 or $6",
    "<b>&amp;",
]
LABELS += ["R1", "C2", "two\nlines", "\x1b[31mred", "_under", "a\\$b", "[/b]"]
needs_japanese = pytest.mark.skipif(
    not any("CJK" in path for path in font_manager.findSystemFonts()), reason="no Noto CJK font is installed"
)


def awkward_numbers(seed, count):
    """Of mixed sizes, and often close to each other, to 0 or to a round number."""
    draw, numbers = random.Random(seed), []
    while len(numbers) < count:
        base = draw.choice([0, 100, 1, 0.5, draw.randint(-2000, 2000), draw.uniform(-9, 9), *numbers])
        nudge = draw.choice([0, 1, -1, draw.uniform(-1, 1)]) * 10.0 ** draw.randint(-8, 1)
        numbers.append(base + nudge if draw.random() < 0.9 else draw.uniform(-1, 1) * 10.0 ** draw.randint(-30, 20))
    return numbers


def assert_faithful(numbers, texts):
    """Each text is its number correctly rounded, and the texts are in the order of the numbers."""
    read = [Decimal(text.replace("\N{MINUS SIGN}", "-")) for text in texts]
    for number, shown in zip(numbers, read, strict=True):
        error = abs(F(shown) - F(number))
        assert error <= F(10) ** shown.as_tuple().exponent / 2 + abs(F(number)) / 10**14
        assert error <= abs(number) * 0.005  # so a non-zero is never 0
        if abs(shown) < 1000 and shown == int(shown):
            assert error <= abs(number) * 1e-13
    for (a, first), (b, second) in itertools.combinations(zip(numbers, read, strict=True), 2):
        if a == b or abs(a - b) > 1e-13 * abs(a):
            assert (a < b, a == b) == (first < second, first == second)


def cells_of(page):
    """The text in the cells of a page's payoff matrix, less its margins."""
    table = page.partition("row min")[2].partition("column max")[0]
    rows = [re.findall(r"<td.*?>(.*?)</td>", row)[:-1] for row in table.split("<tr>")]
    return [re.sub("<.*?>|[▼▲★]", "", cell).replace("&frasl;", "/") for row in rows for cell in row]


def words_of(page):
    return html.unescape(re.sub("<.*?>", "", page))


def drawn(plot, thing, **options):
    """The axes, once they have been laid out with no warning."""
    ax = page_figure((7, 5)).add_subplot(projection="3d" if plot is gt.plot.saddle_surface else None)
    with warnings.catch_warnings(action="error"):
        plot(thing, ax=ax, **options).figure.draw_without_rendering()
    return ax


def texts_of(ax):
    return [text.get_text().replace(r"\$", "$") for text in ax.findobj(Text)]


def test_numbers_seen_together_are_faithful():
    for seed in range(200):
        numbers = awkward_numbers(seed, 8)
        assert_faithful(numbers, display.together(*numbers))
        assert_faithful(numbers[:1], [display.number(numbers[0])])


def test_numbers_of_every_type():
    numbers = F(1, 2), np.int8(-128), 10**30 + 1, np.float32(0.1), -0.0, 5e-324, 1.5e308, -np.inf, 0.1 + 0.2
    texts = "1/2", "-128", str(10**30 + 1), "0.1", "0", "5e-324", "1.5e+308", "-inf", "0.3"
    assert tuple(map(display.rounded, numbers)) == texts
    assert len(set(display.together(1.0, np.nextafter(1, 2), np.nextafter(1, 0)))) == 3


def test_shares_are_never_0_100_or_each_other():
    for seed in range(100):
        weights = np.abs(awkward_numbers(seed, 4)) + 1e-9
        weights = weights.clip(max=1e4) / weights.clip(max=1e4).sum()
        shown = [float(text.removesuffix("%")) / 100 for text in display.shares(weights)]
        assert shown == pytest.approx(weights, abs=0.00051)
        assert 0 < min(shown) <= max(shown) < 1
        for a, b in itertools.permutations(range(4), 2):
            assert shown[a] < shown[b] or weights[a] > weights[b] * (1 - 1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_each_view_of_a_matrix_is_faithful(seed):
    numbers = [0.04, 0.02, 100, 99.99, 1234, 1231] if seed == 0 else awkward_numbers(seed, 6)
    game = gt.MatrixGame(np.reshape(numbers, (2, 3)))
    assert_faithful(numbers, [cell for line in repr(game).splitlines()[2:] for cell in line.split()[1:]])
    for thing in game, gt.solve(game):
        assert_faithful(numbers, cells_of(thing._repr_html_()))
    lines = report(gt.compare(game), width=200).partition("Payoff matrix")[2].splitlines()[2:4]
    assert_faithful(numbers, [cell for line in lines for cell in line.split()[1:-1]])
    ax = gt.plot.heat_map(game, page_figure((9, 3)).add_subplot())
    assert_faithful(numbers, [text.get_text() for text in ax.texts])
    found = gt.minimax(games.tree(dict(zip("abcdef", numbers, strict=True))), tree=True)
    assert_faithful(numbers, [line.split()[-1] for line in repr(found.tree).splitlines()[1:]])
    ax = gt.plot.search_tree(found, page_figure((9, 3)).add_subplot())
    assert_faithful(numbers, [text.get_text() for text in ax.texts if text.get_weight() == "bold"][1:])


def test_a_tree_with_hidden_information_keeps_its_payoffs_apart():
    numbers = [0.1234567, 0.1234789, 99.9999999, 100]
    ax = drawn(gt.plot.game_tree, games.tree([numbers[:2], numbers[2:]]))
    assert_faithful(numbers, [text.get_text() for text in ax.texts if text.get_weight() == "bold"])


def test_fractions_stay_fractions():
    game = gt.MatrixGame([[F(1, 2), 0], [0, F(1, 3)]])
    assert cells_of(game._repr_html_()) == ["1/2", "0", "0", "1/3"]
    assert "1/2" in texts_of(drawn(gt.plot.heat_map, game))
    assert "V = 1/5 at 2/5" in texts_of(drawn(gt.plot.envelope, game))
    assert gt.compare(game).headline() == "0 (alpha-beta moving first) <= V = 0.2 <= 1/3 (moving second)"
    found = gt.alphabeta(games.tree([games.chance((F(1, 3), 1), (F(2, 3), F(1, 2))), F(1, 7)]), tree=True)
    assert repr(found).startswith("value 2/3 ")
    assert {"2/3", "1/2", "1/7", "p=1/3"} <= set(texts_of(drawn(gt.plot.search_tree, found)))


def test_rounding_error_is_not_shown_and_a_small_value_is():
    for seed in range(20):
        payoffs = np.random.default_rng(seed).normal(size=(5, 5))
        fair = payoffs - payoffs.T
        assert repr(gt.solve(fair)).startswith("V = 0\nThe row player gets at least 0 with")
        assert "V = 0 " in gt.compare(fair).headline()
    assert "V = 2.5e\N{MINUS SIGN}12" in words_of(gt.solve([[4e-12, 1e-12], [2e-12, 3e-12]])._repr_html_())
    assert repr(gt.solve([[1e-20, 1e15], [-1, 0]])).startswith("V = 1e-20\n")


def test_a_headline_agrees_with_the_tree_beneath_it():
    found = gt.alphabeta(games.tree([[5, 1], [9, 2]], first=2), tree=True)
    assert found.value == -5
    assert words_of(found._repr_html_()).startswith("value 5 for player 1 and \N{MINUS SIGN}5 for player 2")
    assert repr(found.tree).startswith("root = 5")


def test_a_headline_agrees_with_the_matrix_beneath_it():
    for depth in 1, None:
        found = gt.compare(games.goofspiel(4), depth=depth)
        page = words_of(found._repr_html_()).replace("\N{MINUS SIGN}", "-")
        low, high = re.search(r": maximin ([-.\d]+), minimax ([-.\d]+)", page).groups()
        said = re.search(r"own maximin and minimax are (\S+) and (\S+):", page)
        said = said or re.search(r"(\S+) \(alpha-beta moving first\).*?<= (\S+) \(moving second", page)
        assert said.groups() == (low, high)
        gain = re.search(r"mixing gains (nothing|[.\d]*\d)", page)[1].replace("nothing", "0")
        assert float(gain) == pytest.approx(found.value - float(low), abs=0.001)


def test_default_labels_count_from_1_and_are_not_numbers():
    for table in [[3, 1], [2, 0]], pd.DataFrame([[3, 1], [2, 0]]):
        game = gt.as_game(table)
        assert (game.rows, game.cols) == (("R1", "R2"), ("C1", "C2"))
        assert game.payoff("R2", "C1") == game.payoff(1, 0) == 2
    with pytest.raises(gt.GameError, match="no strategies called 0"):
        gt.MatrixGame([[3, 1], [2, 0]], rows=[1, 2]).guarantee(0)
    assert "best move M2" in repr(gt.alphabeta(games.tree([1, 2])))


def test_files_of_the_first_release_keep_their_labels(tmp_path):
    (tmp_path / "old.csv").write_bytes(b",0,1,2\r\n0,3,1,0.5\r\n1,2,0,1/3\r\n")
    payoffs = [[3, 1, "1/2"], [2, 0, "1/3"]]
    assert gt.read_game(tmp_path / "old.csv") == gt.MatrixGame(payoffs, range(2), range(3))
    for name in "new.csv", "new.nfg":
        gt.write_game(payoffs, tmp_path / name)
        assert gt.read_game(tmp_path / name) == gt.MatrixGame(payoffs)


def test_names_are_distinct_and_keep_their_meaning_in_any_subgame():
    for seed in range(200):
        draw = random.Random(seed)
        labels = draw.choices([*LABELS, "", 1, "1"], k=6)
        width, kept = draw.choice([10, 20, 40]), sorted(draw.sample(range(6), 4))
        whole = display.Names(labels, 1, width)
        assert len(set(whole.values())) == 6
        for k, name in whole.items():
            assert display.text_width(name) <= width
            assert name.isprintable()
            assert whole.key.get(whole.codes.get(k), name) == (display.one_line(labels[k]) or "''")
        game = gt.MatrixGame(np.zeros((6, 1)), labels).subgame(kept, [0]).subgame([1, 3], [0])
        part = display.Names(pickle.loads(pickle.dumps(game)).rows, 1, width)
        for k, code in part.codes.items():
            assert code.rstrip("'") == f"R{kept[2 * k + 1] + 1}"


def test_one_long_label_leaves_the_others_alone_and_keeps_its_code_after_dominance():
    game = gt.MatrixGame([[-1, -1], [1, 0], [0, 1]], ["wait", LONG, "flee"])
    for thing in game, gt.iterated_dominance(game):
        for shown in repr(thing), words_of(thing._repr_html_()):
            assert "flee" in shown
            assert re.search(rf"R2:? ?{LONG}", shown)


@pytest.mark.parametrize("seed", range(4))
def test_text_html_and_the_terminal_show_every_label_whole(seed):
    labels = random.Random(seed).sample(LABELS, 12)
    game = gt.MatrixGame(np.random.default_rng(seed).normal(size=(6, 6)), labels[:6], labels[6:])
    for shown in repr(game), words_of(gt.solve(game)._repr_html_()), report(gt.compare(game), width=50):
        assert "\x1b" not in shown
        assert [
            label for label in labels if "".join(display.one_line(label).split()) not in "".join(shown.split())
        ] == []


@needs_japanese
@pytest.mark.parametrize("plot", ["heat_map", "envelope", "saddle_surface", "simplex", "search_tree", "intervals"])
def test_plots_show_labels_whole_in_a_font_that_has_them(plot):
    labels = [LONG, LABELS[3], "$\\bad$ グー"]
    game = gt.MatrixGame([[1, 0, 2], [0, 1, -1], [2, -1, 0]], labels, labels)
    things = {
        "heat_map": gt.solve(game),
        "envelope": game.subgame([0, 1], [0, 1, 2]),
        "saddle_surface": game.subgame([0, 2], [1, 2]),
        "simplex": gt.fictitious_play(game, 10),
        "search_tree": gt.alphabeta(games.tree(dict.fromkeys(labels, 1)), tree=True),
        "intervals": pd.DataFrame({"a": labels, "b": "x", "score": 0.5, "score_low": 0.4, "score_high": 0.6}),
    }
    ax = drawn(getattr(gt.plot, plot), things[plot])
    shown = "".join("".join(texts_of(ax)).split())
    for label in labels[:2] if plot == "saddle_surface" else labels:
        assert label.replace(" ", "") in shown
    for text in ax.texts:
        assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in text.get_window_extent().corners())


def test_a_letter_that_no_font_has_is_spelled_out():
    assert "a<U+10FFFD>" in texts_of(drawn(gt.plot.heat_map, gt.MatrixGame([[1]], ["a\U0010fffd"])))


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 3, 3), (12,)])
def test_no_text_in_a_tree_covers_another(shape):
    leaves = np.random.default_rng(0).integers(-99_999, 99_999, shape).tolist()
    ax = gt.plot.search_tree(gt.alphabeta(games.tree(leaves), tree=True))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    plt.close(ax.figure)
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def textbook_updates(tree, maximising, alpha, beta, updates):
    """Alpha-beta as a textbook has it, which notes each change to alpha or beta."""
    if not isinstance(tree, list):
        return tree
    values = []
    for child in tree:
        values.append(value := textbook_updates(child, not maximising, alpha, beta, updates))
        if maximising and value > alpha:
            updates.append(("alpha", alpha, alpha := value))
        if not maximising and value < beta:
            updates.append(("beta", beta, beta := value))
        if alpha >= beta:
            break
    return max(values) if maximising else min(values)


def test_the_stepper_tells_each_change_to_alpha_and_beta():
    for seed in range(30):
        tree, expected = np.random.default_rng(seed).integers(0, 20, (3, 2, 3)).tolist(), []
        textbook_updates(tree, seed % 2 == 0, -np.inf, np.inf, expected)
        found = gt.alphabeta(games.tree(tree, first=1 + seed % 2), tree=True)
        layout = TreeLayout(found)
        stories = [layout.story(step).replace("∞", "inf") for step in range(layout.steps + 1)]
        assert all(stories)
        told = re.findall(r"(alpha|beta) \w+ from (\S+) to (\w+)", " ".join(stories))
        assert [(name, float(before), float(after)) for name, before, after in told] == expected
        assert " ".join(stories).count("so prune") == found.cutoffs


def test_the_stepper_draws_the_window_as_it_stands():
    search = gt.alphabeta(games.tree([[3, 5], [2, 9]]), tree=True)
    windows = [
        [text for text in texts_of(drawn(gt.plot.search_tree, search, step=k)) if text[:1] == "["] for k in (1, 2, 4)
    ]
    assert windows == [["[-∞, ∞]", "[-∞, ∞]"], ["[-∞, ∞]", "[-∞, 3]"], ["[3, ∞]", "[-∞, 3]"]]
    assert "alpha" not in TreeLayout(gt.minimax(search.position, tree=True)).story(2)
