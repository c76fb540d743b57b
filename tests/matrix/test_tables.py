"""Pairs, match-up charts and lists of pairs, from files and from memory."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

import gametheory as gt
from gametheory.matrix.sampled.estimator import recorded_samples

NAMES = ["foil", "epee", "sabre"]
CHART = [[5, 8, 3], [2, 5, 6], [7, 4, 5]]
PAIRS = [[(3, 1), (0, 4)], [(1, 3), (2, 2)]]


@pytest.fixture(params=["file", "workbook", "DataFrame"])
def read(request, tmp_path):
    def read(text, **options):
        (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
        if request.param == "workbook":
            pd.read_csv(path).to_excel(path := tmp_path / "table.xlsx", index=False)
        return (
            gt.as_game(pd.read_csv(path), **options) if request.param == "DataFrame" else gt.read_game(path, **options)
        )

    return read


@pytest.mark.parametrize("form", ['"({},{})"', '"{}, {}"', '"[{}, {}]"', "({}; {})", "{}-{}", "{}:{}"])
def test_pairs_in_cells(read, form):
    text = ",L,R\nU,{},{}\nD,{},{}\n".format(*(form.format(*pair) for row in PAIRS for pair in row))
    assert read(text) == gt.MatrixGame([[3, 0], [1, 2]], "UD", "LR", constant=4)
    with pytest.raises(gt.GameError, match=r"not constant-sum.*but to 5"):
        read(text.replace("4", "5"))


def test_pairs_typed_without_quotes(tmp_path):
    (path := tmp_path / "table.txt").write_text("(3, -3),(-1/2,1/2)\n(0.1,-0.1),(0, 0)\n")
    assert gt.read_game(path) == gt.MatrixGame([[3, -0.5], [0.1, 0]])


@pytest.mark.parametrize("text", ['"(1,-1)","(2,-2)"\n"(3,-3)","(0,0)"', '"1,-1","2,-2"\n"3,-3","0,0"'])
def test_pairs_are_not_taken_for_labels(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    assert gt.read_game(path) == gt.MatrixGame([[1, 2], [3, 0]])


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_pairs_in_memory(form):
    solution = gt.solve(form(PAIRS), exact=True)
    assert (solution.value, solution.game.constant) == (F(3, 2), 4)
    with pytest.raises(gt.GameError, match=r"not constant-sum.*row 1, column 2"):
        gt.solve(form([[(3, 3), (0, 5)], [(5, 0), (1, 1)]]))


def test_pairs_with_gaps():
    assert (
        gt.as_game([[None, (8, 2), (3, 7)], [(2, 8), None, (6, 4)], [(7, 3), (4, 6), None]]).payoffs.tolist() == CHART
    )
    with pytest.raises(gt.GameError, match="row 1, column 2: '4' is not a pair"):
        gt.solve([[(1, 2), 4]])
    with pytest.raises(gt.GameError, match="row 1, column 2: one of the two"):
        gt.solve([[(1, 2), (3, None)]])


@pytest.mark.parametrize("mark", ["", "-", "--", "\N{EM DASH}", "\N{EN DASH}", "X", "n/a", "xxxx", "* *", "-:-"])
@pytest.mark.parametrize("header", [",foil,epee,sabre", "Weapon,FO,EP,SA"])
def test_a_mirror_match_is_even(read, header, mark):
    game = read(f"{header}\nfoil,{mark},8,3\nepee,2,{mark},6\nsabre,7,4,{mark}\n")
    assert (game.payoffs.tolist(), list(game.rows), game.constant) == (CHART, NAMES, 10)
    assert gt.solve(game, exact=True).row.tolist() == [F(1, 6), F(1, 3), F(1, 2)]


def test_mirrors_are_found_by_label(read):
    assert read(",b,a\na,70%,\nb,,30%\n") == gt.MatrixGame([[0.7, 0.5], [0.5, 0.3]], "ab", "ba", constant=1)


@pytest.mark.parametrize(
    "text", [",L,R\nU,,7\nD,3,\n", ",a,b,c\na,,8,3\nb,2,,6\nc,7,9,\n", ",a,b,c\na,,8,3\nb,2,5,6\nc,7,4,5\n"]
)
def test_other_gaps_on_the_diagonal_are_not_guessed(read, text):
    with pytest.raises(gt.GameError, match="fill="):
        read(text)
    assert read(text, fill=-1).payoffs[0, 0] == -1


def test_pairs_that_never_met(read):
    text = ",a,b,c\na,,0.9,0.2\nb,0.1,,\nc,0.8,,\n"
    with pytest.raises(gt.GameError, match=r"\(b against c\).*fill="):
        read(text)
    assert read(text, fill=0.4).payoffs.tolist() == [[0.5, 0.9, 0.2], [0.1, 0.5, 0.4], [0.8, 0.4, 0.5]]
    with pytest.raises(gt.GameError, match="fill must be a finite number"):
        read(text, fill="half")


def test_half_a_chart_needs_its_constant(read):
    text = ",foil,epee,sabre\nfoil,,8,3\nepee,,,6\nsabre,,,\n"
    for options in {}, {"fill": 5}:
        with pytest.raises(gt.GameError, match=r"epee against foil is missing.*constant="):
            read(text, **options)
    assert read(text, constant=10) == gt.MatrixGame(CHART, NAMES, NAMES, constant=10)


def test_one_pair_a_line(read):
    text = "us,them,bouts,wins,win %\nfoil,epee,10,8,80\nfoil,sabre,10,3,30\nepee,sabre,10,6,60\n"
    with pytest.raises(gt.GameError, match="columns="):
        read(text)
    assert read(text, columns=("us", "them", "win %")) == gt.MatrixGame(
        np.multiply(CHART, 10), NAMES, NAMES, constant=100
    )
    with pytest.raises(gt.GameError, match="constant="):
        read(text, columns=("us", "them", "wins"))
    assert read(text, columns=("us", "them", "wins"), constant=10).payoffs.tolist() == CHART
    with pytest.raises(gt.GameError, match="'foil' and 'Foil' look like one"):
        read(text + "Foil,bow,10,1,10\n", columns=("us", "them", "win %"), fill=50)
    with pytest.raises(gt.GameError, match="the columns are 'us', 'them'"):
        read(text, columns=("us", "them", "losses"))


@pytest.mark.parametrize(
    ("win", "draw", "loss", "options"),
    [("1", "0.5", "0", {"constant": 1}), ("1-0", "1/2-1/2", "0-1", {}), ("1:0", "½:½", "0:1", {})],
)
def test_a_log_gives_each_cells_mean_over_both_seats(read, win, draw, loss, options):
    games = f"a,b,{win}\nb,a,{draw}\nb,c,{win}\nc,b,{loss}\nc,a,{win}\nc,a,{win}\nc,a,{loss}\na,c,*\n"
    game = read("white,black,result\n" + games, columns=("white", "black", "result"), **options)
    means = [["1/2", "3/4", "1/3"], ["1/4", "1/2", 1], ["2/3", 0, "1/2"]]
    assert game == gt.MatrixGame(means, "abc", "abc", constant=1)


def test_a_logs_result_may_come_first(read):
    game = read("result,white,black\n1-0,a,b\n1-0,b,a\n1-0,a,b\n0-1,b,a\n", columns=("white", "black", "result"))
    assert game.payoffs.tolist() == [[0.5, 0.75], [0.25, 0.5]]


@pytest.mark.parametrize(
    ("home", "away", "payoffs"), [("7-3", "6-4", [[0, 7], [6, 0]]), ("1:-1", "1:-1", [[0, 1], [1, 0]])]
)
def test_lines_that_are_not_single_results_keep_their_seats(read, home, away, payoffs):
    game = read(f"us,them,score\na,b,{home}\nb,a,{away}\n", columns=("us", "them", "score"), fill=0)
    assert game.payoffs.tolist() == payoffs


def test_a_double_round_robin_is_a_log():
    log = [["a", "b", 1], ["b", "a", 0.5]]
    with pytest.raises(gt.GameError, match="each line is one game, give constant="):
        gt.as_game([*log, ["a", "c", 0], ["c", "a", 0]], columns=(1, 2, 3))
    assert gt.as_game(log, columns=(1, 2, 3), constant=1).payoffs.tolist() == [[0.5, 0.75], [0.25, 0.5]]


def test_sides_that_share_their_names_for_moves_are_not_pooled(read):
    text = "kick,dive,goal\nL,L,0-1\nL,L,1-0\nL,R,1-0\nR,L,1-0\n"
    with pytest.raises(gt.GameError, match="R against R"):
        read(text, columns=("kick", "dive", "goal"))
    assert read(text + "R,R,0-1\n", columns=("kick", "dive", "goal")).payoffs.tolist() == [[0.5, 1], [1, 0]]


@pytest.mark.parametrize("form", ["{w}-{l}-{d}", "{w}/{d}/{l}", "{w} - {d} - {l}", "+{w} ={d} -{l}"])
def test_records_of_wins_losses_and_draws(read, form):
    ab, ba, ac, ca = (form.format(w=w, l=lost, d=d) for w, lost, d in [(5, 1, 2), (1, 5, 2), (0, 1, 3), (1, 0, 3)])
    game = read(f",c,a,b\na,{ac},,{ab}\nb,,{ba},\nc,,{ca},\n", fill=0.5)
    assert game == gt.MatrixGame([[3 / 8, 0.5, 6 / 8], [0.5, 2 / 8, 0.5], [0.5, 5 / 8, 0.5]], "abc", "cab", constant=1)


def test_payoffs_by_pair():
    payoffs = {("U", "L"): 3, ("D", "R"): 1, ("U", "R"): -1, ("D", "L"): -2}
    for table in payoffs, pd.Series(payoffs), {key: [own, -own] for key, own in payoffs.items()}:
        assert gt.solve(table).game == gt.MatrixGame([[3, -1], [-2, 1]], "UD", "LR")
    with pytest.raises(gt.GameError, match="D against L: 'x2' is not"):
        gt.solve(payoffs | {("D", "L"): "x2"})
    with pytest.raises(gt.GameError, match="dict of dicts"):
        gt.solve({"U": {"L": 3}})


def test_an_option_is_used_or_refused():
    assert gt.as_game([["U", 3], ["D", 1]], index=True) == gt.MatrixGame([[3], [1]], "UD")
    with pytest.raises(gt.GameError, match="does not take the option constant"):
        gt.as_game(gt.MatrixGame(CHART), constant=10)


def test_a_log_as_samples():
    log = pd.DataFrame([["a", "b", "1-0"], ["b", "a", "1-0"], ["a", "b", "1/2-1/2"]], columns=["us", "them", "result"])
    samples = [[[0.5] * 3, [1, 0.5, 0]], [[0, 0.5, 1], [0.5] * 3]]
    assert recorded_samples(log, None, None, None, None) == (samples, ["a", "b"], ["a", "b"])


def test_lines_for_players_with_different_strategies(read):
    text = "kick,dive,goal\nlow,left,1\nhigh,right,4\nlow,right,2\n"
    with pytest.raises(gt.GameError, match=r"high against left.*fill="):
        read(text, columns=("kick", "dive", "goal"))
    assert read(text, columns=("kick", "dive", "goal"), fill=0).payoffs.tolist() == [[1, 2], [0, 4]]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Us / Them,a,b\n1,3,-1\n2,-2,1\n", {"index": True}),
        (",a,b,All\nup,3,-1,2\ndown,-2,1,-1\nAll,1,0,1\n", {"margins": True}),
        ("i,j,gain\n0,0,3\n0,1,-1\n1,0,-2\n1,1,1\n", {"columns": ("i", "j", "gain")}),
    ],
)
def test_dataframes_get_the_same_care_as_files(read, text, option):
    with pytest.raises(gt.GameError, match=f"ambiguous.*{next(iter(option))}="):
        read(text)
    assert read(text, **option).payoffs.tolist() == [[3, -1], [-2, 1]]


def test_a_saved_index_is_not_a_column(read):
    assert read(",a,b\n0,3,-1\n1,-2,1\n").payoffs.tolist() == [[3, -1], [-2, 1]]


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "float", "object", "string", "boolean"])
def test_a_dataframes_missing_cell_is_named(dtype):
    frame = pd.DataFrame({"a": [1, 0], "b": [0, None]}, ["up", "down"], dtype="Int64").astype(dtype)
    with pytest.raises(gt.GameError, match=r"row 2, column 2.*down against b"):
        gt.solve(frame)
    assert gt.solve(gt.as_game(frame, fill=1), exact=True).value == F(1, 2)


def test_quantecons_games():
    theory = pytest.importorskip("quantecon.game_theory")
    wide = [[(3, -3), (-1, 1), (5, -5)], [(-2, 2), (1, -1), (4, -4)]]
    assert gt.solve(theory.NormalFormGame(wide), exact=True).value == F(1, 7)
    with pytest.raises(gt.GameError, match="3 players"):
        gt.solve(theory.NormalFormGame((2, 2, 2)))


def test_openspiels_games():
    pyspiel = pytest.importorskip("pyspiel")
    payoffs = np.array([[3, -1, 5], [-2, 1, 4]])
    for game in pyspiel.create_matrix_game(payoffs, -payoffs), pyspiel.create_tensor_game([payoffs, -payoffs]):
        assert gt.solve(game, exact=True).value == F(1, 7)
    assert gt.as_game(pyspiel.load_game("matrix_rps")).rows == ("Rock", "Paper", "Scissors")
    for name, cause in ("matrix_pd", "not constant-sum"), ("kuhn_poker", "not one of OpenSpiel's matrix games"):
        with pytest.raises(gt.GameError, match=cause):
            gt.solve(pyspiel.load_game(name))
