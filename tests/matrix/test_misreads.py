"""Tables that invite a misreading: each gives the right game, or an error with the option that does."""

from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gametheory as gt

SMALL = [[3, -1], [-2, 1]]
LARGE = [[4, -3, 1], [-1, 2, 5], [0, 6, -2]]
ROWS = "U,4,-3,1{}\nM,-1,2,5{}\nD,0,6,-2{}\n"
PLAIN = ",L,C,R\n" + ROWS.format("", "", "")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def save(table, path):
    if isinstance(table, str):
        path.write_bytes(table.encode())
        return path
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(path := path.with_suffix(".xlsx"))
    return path


@pytest.mark.parametrize(
    ("table", "options", "payoffs"),
    [
        ("Troops,7,2\nU,3,-1\nD,-2,1", {"header": True}, SMALL),
        ("Dose,0.5,0.1,0.25\n" + ROWS.format("", "", ""), {"header": True}, LARGE),
        ("Spin,-1,1\nU,3,-1\nD,-2,1", {"header": True}, SMALL),
        ("Tax,20%,5%\nU,3,-1\nD,-2,1", {"header": True}, SMALL),
        ("Einsatz;1.000,5;20\nU;3;-1\nD;-2;1", {"header": True}, SMALL),
        ("Gate,L,R\n17,3,-1\n4,-2,1", {"index": True}, SMALL),
        ("A\\B,L,R\n1,3,-1\n-1,-2,1", {"index": True}, SMALL),
        ([["Gate", "L", "R"], [17, 3, -1], [4, -2, 1]], {"index": True}, SMALL),
        ("Bid,5,8\n9,3,-1\n2,-2,1", {"header": True}, SMALL),
        (",5,8\n9,3,-1\n2,-2,1", {"header": True}, SMALL),
        ("0,20,10\n20,3,-1\n10,-2,1", {"header": True}, SMALL),
        (",5,5\n5,,7\n5,3,", {"header": False}, [[5, 5, 5], [5, 5, 7], [5, 3, 5]]),
        (",L,R,Total (points)\nU,3,-1,2\nD,-2,1,-1", {"margins": True}, SMALL),
        ("2/4,1/4", {"pairs": False}, [[0.5, 0.25]]),
        (PLAIN + "Somme,3,5,4", {"margins": True}, LARGE),
        (PLAIN + "Somme,3,5,4\nMoyenne,1,1.67,1.33", {"margins": True}, LARGE),
        (PLAIN + "Total,3,5,4\nPlancher,-1,-3,-2", {"margins": True}, LARGE),
        (PLAIN + "合计,3,5,4", {"margins": True}, LARGE),
        (PLAIN + "Mean payoff,1,1.67,1.33\ncol_max,4,6,5", {"margins": True}, LARGE),
        (",L,C,R,Floor\n" + ROWS.format(",-3", ",-1", ",-2"), {"margins": True}, LARGE),
        (",L,C,R,Floor\n" + ROWS.format(",-3", ",-1", ",-2") + "Ceiling,4,6,5,4", {"margins": True}, LARGE),
        (",L,C,R,Floor\n" + ROWS.format(",-3", ",-1", ",-2") + "Ceiling,4,6,5,-1", {"margins": True}, LARGE),
        (",L,R,Worst case\r\nU,3,-1,-1\r\nD,-2,1,-2\r\nBest case,3,1,\r\n", {"margins": True}, SMALL),
        (",L,R,RowMin\nU,3,-1,-1\nD,-2,1,-2\nColMax,3,1,9", {"margins": True}, SMALL),
        (",L,R\nMin,3,-1\nMax,-2,1\nTotal,1,0", {"margins": True}, SMALL),
        ([[None, "L", "R", "Σ"], ["U", 3, -1, 2], ["D", -2, 1, -1], ["Σ", 1, 0, 1]], {"margins": True}, SMALL),
        ("3,3;0,5\n5,0;1,1", {"pairs": False}, [[3.3, 0.5], [5, 1.1]]),
        ("58,42;95,5\n93,7;70,30", {"pairs": True}, [[58, 95], [93, 70]]),
        ([["3,1", "0,4"], ["1,3", "2,2"]], {"pairs": True}, [[3, 0], [1, 2]]),
        (',L,R\nU,"3,000","-1,000"\nD,"-2,000",1', {"decimal": "."}, [[3000, -1000], [-2000, 1]]),
        (",L,R\nU,3,-\nD,-2,1", {"fill": -1}, SMALL),
        (pd.DataFrame([3, 4]).to_csv(index=False), {"header": True}, [[3], [4]]),
        ([[0], [3]], {"header": True}, [[3]]),
        (
            pd.DataFrame({"L": [0.5, -1.25]}).to_csv(index=False, sep=";", decimal=","),
            {"decimal": ","},
            [[0.5], [-1.25]],
        ),
        ("0,5\r\n2\r\n1,05\r\n", {"decimal": ","}, [[0.5], [2], [1.05]]),
        ("Title\n\nL\n1.000,5\n\n2,5%\n", {"decimal": ","}, [[1000.5], [0.025]]),
        ("Duel\n3,1\n2,0", {"decimal": "."}, [[3, 1], [2, 0]]),
        ("i,j,v\n" + "0,0,3\n0,1,-1\n1,0,-2\n1,1,1\n" * 2, {"columns": ("i", "j", "v")}, SMALL),
    ],
)
def test_the_option_that_an_error_names_settles_it(path, table, options, payoffs):
    path = save(table, path)
    with pytest.raises(gt.GameError, match=f"{next(iter(options))}="):
        gt.read_game(path)
    assert gt.MatrixGame(gt.read_game(path, **options).payoffs) == gt.MatrixGame(payoffs)


@pytest.mark.parametrize(
    ("table", "payoffs"),
    [
        ("L,R\n3,-1\n-2,1", SMALL),
        ("U,3,-1\nD,-2,1", SMALL),
        ("Duel\nU,3,-1\nD,-2,1", SMALL),
        ("Duel,,\n,,\nU,3,-1\nD,-2,1", SMALL),
        (",L,R\r\nU,3,-1\r\nD,-2,1\r\nMax bet,3,1\r\n", [*SMALL, [3, 1]]),
        ("-,10,20\nU,3,-1\nD,-2,1", SMALL),
        (",L,R\n2019,3,-1\n2007,-2,1", SMALL),
        (",L,R\n# ships,3,-1\n# a remark, in passing\nD,-2,1", SMALL),
        ("10,20,30\n5,1,2", [[10, 20, 30], [5, 1, 2]]),
        (",L,R\nU,1,0\nM,0,1\nD,0,0", [[1, 0], [0, 1], [0, 0]]),
        (",L,C,R\r\nU,0,2,6\r\nD,2,4,4\r\nhedge,1,3,5\r\n", [[0, 2, 6], [2, 4, 4], [1, 3, 5]]),
        (",L,R\nU,2½,-½\nD,1 ¾,2 1/2", [[2.5, -0.5], [1.75, 2.5]]),
        ("\uff10\uff0e\uff15,\uff0d\uff12", [[0.5, -2]]),
        ("½;¼\n¾;½", [[0.5, 0.25], [0.75, 0.5]]),
        (",½,¼\r\n⅓,3,-1\r\n⅔,-2,1\r\n", SMALL),
        (",L,R\nU,2½-1½,½ - 3½\nD,4-0,2-2", [[2.5, 0.5], [4, 2]]),
        (",L,R\nU,+3 =0 -1,+2 -0 =2", [[0.75, 0.75]]),
        ("0,6;0,9\n0,8;0,7", [[0.6, 0.9], [0.8, 0.7]]),
        ("60%;12,5 %\n1 000;-1'000", [[0.6, 0.125], [1000, -1000]]),
        (",L,R\nU,(3;-3),(-1;1)\nD,(-2;2),(1;-1)", SMALL),
        ("\tL\tR\nU\t3, \N{MINUS SIGN}3\t\N{MINUS SIGN}1, 1\nD\t-2, 2\t1, -1", SMALL),
    ],
)
def test_plain_tables_need_no_option(path, table, payoffs):
    assert gt.MatrixGame(gt.read_game(save(table, path)).payoffs) == gt.MatrixGame(payoffs)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("3,3;0,5\n5,0;1,1", {"pairs": True}, "not constant-sum"),
        ("U,,\nM,3,-1\nD,-2,1", {}, "row 1 has a label but no payoffs"),
        ([["U"], ["M", 3, -1], ["D", -2, 1]], {"header": False}, "row 1 has a label but no payoffs"),
        ("U,-,-\nM,3,-1\nD,-2,1", {}, "row 1.*no payoffs at all"),
        (",L,R\nU,3,-1\nD,-2,1\n,1,0", {}, "row 4 has no label"),
        (",L,R\nU,3,-1\nD,-2,1\nSource: a survey", {"fill": 0}, "row 4.*no payoffs at all"),
        ([[None, "L", "R"], ["U", 3, -1], [None, -3, 1], ["D", -2, 1], [None, 2, -1]], {}, "row 3 has no label"),
        ([[None, "L", None, "R"], ["U", 3, -3, 1], ["D", -2, 2, 0]], {}, "column 3 has no label"),
        ([[None, "L", "R"], ["U", 3, -1], ["D", -2, 1], ["Sum", "=B2+B3", "=C2+C3"]], {}, "not been calculated"),
        ("a,b,v\nU,L,3\n,R,1", {"columns": ("a", "b", "v")}, "row 3.*no name"),
        (",a,b\na,--,11\nb,00,--", {}, "row 3, column 2: '00' has a leading zero"),
        (",a,b\na,--,½½\nb,½½,--", {}, "no row of numbers"),
        (",a,b\na,--,½0\nb,½1,--", {}, "no row of numbers"),
        (",L,R\nU,3-1-0,2-0-2\nD,1-1-2,0-4-0", {}, "row 2, column 2.*wins-losses-draws or wins-draws-losses"),
        (",L,R\nU,3-1,0-4", {"constant": 10}, "add up to 4"),
        ("3,-1\n-2,1", {"sheet": "May"}, "does not take the option sheet"),
        ("3,-1\n-2,1", {"pairs": True}, "not a pair"),
        ("a,b,v\nU,L,3", {"columns": ("a", "b", "v"), "margins": True}, "does not take the option margins"),
        ("a,b,v\nx,y,7\ny,x,4\nx,z,1", {"columns": ("a", "b", "v"), "constant": 10}, "do not add up to 10"),
    ],
)
def test_a_table_with_no_right_reading_is_refused(path, table, options, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.read_game(save(table, path), **options)


def test_hidden_cells_count_and_merged_ones_are_gaps(tmp_path):
    book = openpyxl.Workbook()
    for row in LARGE:
        book.active.append(row)
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(path := tmp_path / "book.xlsx")
    assert gt.read_game(path).payoffs.tolist() == LARGE
    book.active.merge_cells("B2:C2")
    book.save(path)
    with pytest.raises(gt.GameError, match=r"row 2, column 3.*fill="):
        gt.read_game(path)


@pytest.mark.parametrize("dtype", ["int8", "float16", "Int64", "category", "string", "object", pd.SparseDtype(int)])
def test_dataframes_of_any_type(dtype):
    assert np.array_equal(gt.as_game(pd.DataFrame(SMALL, columns=["L", "R"]).astype(dtype)).payoffs, SMALL)


@pytest.mark.parametrize("dtype", ["datetime64[s]", "timedelta64[s]", "datetime64[ns]", "timedelta64[ns]", "complex"])
def test_dataframes_of_other_things_are_refused(dtype):
    with pytest.raises(gt.GameError, match="row 1, column 1"):
        gt.as_game(pd.DataFrame(np.array(SMALL).astype(dtype)))


def test_a_dataframes_only_worded_column_may_be_its_index():
    frame = pd.DataFrame({"Troops": [7, 2], "10": [3, -2], "20": [-1, 1]})
    with pytest.raises(gt.GameError, match="index="):
        gt.as_game(frame)
    assert gt.as_game(frame, index=True).payoffs.tolist() == SMALL


def test_a_matrix_game_reads_typed_numbers_as_solve_does():
    typed = [["1 / 3", "-2 1/2", " 2½"], ["60 %", "\N{EN DASH}1", "- 3/ 4"]]
    meant = [[Fraction(1, 3), Fraction(-5, 2), Fraction(5, 2)], [Fraction(3, 5), -1, Fraction(-3, 4)]]
    assert gt.MatrixGame(typed).payoffs.tolist() == meant
    assert gt.MatrixGame(typed).payoff(["1 / 4", "75%"], "C2") == Fraction(-11, 8)
    for text in "1 / 0", "1 2", "1 / 2 / 3", ". %":
        with pytest.raises(gt.GameError, match="not a finite number"):
            gt.MatrixGame([[text]])


@pytest.mark.parametrize(("payoffs", "advice"), [("game.csv", "gt.read_game"), ([[(1, -1), (0, 0)]], "gt.as_game")])
def test_what_is_no_table_is_pointed_to_its_reader(payoffs, advice):
    with pytest.raises(gt.GameError, match=advice):
        gt.MatrixGame(payoffs)
