import contextlib
import csv
import datetime
import json
import random
import re
import zipfile
from fractions import Fraction as F

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gametheory as gt
from gametheory import games

PAYOFFS = [[0.5, -1, 2], [-0.25, 3, 0.1]]
ROWS, COLS = ["up", "down"], ["left", "mid", "right"]


@pytest.fixture
def read(tmp_path):
    def read(text, name="game.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return gt.read_game(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", ["game.csv", "game.tsv", "game.txt"])
@pytest.mark.parametrize(
    ("text", "rows", "cols"),
    [
        ("0.5,-1,2\n-0.25,3,0.1", None, None),
        ("\ufeff0.5, -1, 2\r\n\r\n -0.25 ,3,0.1,\r\n,,\r\n", None, None),
        ("0,5;-1;2\n-0,25;3;0,1\n", None, None),
        ('"0,5",-1,2\n"-0,25",3,"0,1"\n', None, None),
        ("sep=;\n1/2;\N{MINUS SIGN}1;+2\n\N{EN DASH}1/4;3;10%\n", None, None),
        ("  .5   -1\t2\n(0.25)  3.0  1e-1  \n", None, None),
        ("Game 2\n0.5 -1 2\n-0.25 3 0.1", None, None),
        ("My game, from 2010\n\n0.5,-1,2\n-0.25,3,0.1", None, None),
        ("left,mid,right\n0.5,-1,2\n-0.25,3,0.1", None, COLS),
        ("up,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, None),
        (",left,mid,right\nup,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, COLS),
        ("A title;;;\n;;;\nmove;left;mid;right\nup;0,5;-1;2\ndown;-0,25;3;0,1", ROWS, COLS),
        ("Title\n\n,,left,mid,right\n,up,0.5,-1,2\n,down,-0.25,3,0.1", ROWS, COLS),
        ("\tleft\tmid\tright\nup\t0.5\t-1\t2\ndown\t-0.25\t3\t0.1", ROWS, COLS),
        ("      left  mid  right\nup    0.5  -1  2\ndown -0.25   3  0.1", ROWS, COLS),
        (",5,10,20\nup,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, ["5", "10", "20"]),
        (",1,2,more\nup,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, ["1", "2", "more"]),
        ("Seed,42\n,left,mid,right\nup,0.5,-1,2\n\ndown,-0.25,3,0.1", ROWS, COLS),
        (",Keeper\n,left,mid,right\nup,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, COLS),
        ("Kicker,,Keeper\nmove,left,mid,right\nup,0.5,-1,2\ndown,-0.25,3,0.1", ROWS, COLS),
        ("# seed 42\n0.5 -1 2\n# 9 9 9\n-0.25 3 0.1", None, None),
        ("0,5 -1 2\n-0,25 3 0,1", None, None),
        ("0.5,-1,2\r-0.25,3,0.1\r", None, None),
        ("     0   1  2\n0  0.5  -1  2\n1 -0.25  3  0.1", range(2), range(3)),
        ("| | left | mid | right |\n|---|:-:|--:|---|\n| up | 0.5 | -1 | 2 |\n| down | -0.25 | 3 | 0.1 |", ROWS, COLS),
        ("```csv\r\n0.5,-1,2\r\n-0.25,3,0.1\r\n```\r\n", None, None),
        ("5 10 20\nup 0.5 -1 2\ndown -0.25 3 0.1", ROWS, ["5", "10", "20"]),
        ("bid,1,2,3\n1,0.5,-1,2\n2,-0.25,3,0.1", ["1", "2"], ["1", "2", "3"]),
    ],
)
def test_tables_as_people_save_them(read, name, text, rows, cols):
    assert read(text, name) == gt.MatrixGame(PAYOFFS, rows, cols)


@pytest.mark.parametrize("labels", [(range(2), range(3)), (ROWS, COLS), (range(2), COLS), (ROWS, range(3))])
def test_tables_as_pandas_writes_them(tmp_path, labels):
    frame = pd.DataFrame(PAYOFFS, *labels)
    frame.to_csv(tmp_path / "a.csv")
    frame.to_csv(tmp_path / "b.csv", sep=";", decimal=",", encoding="utf-8-sig")
    frame.to_csv(tmp_path / "c.tsv", sep="\t")
    frame.to_excel(tmp_path / "d.xlsx")
    frame.to_excel(tmp_path / "e.xlsx", startrow=2, startcol=1)
    for path in tmp_path.iterdir():
        assert gt.read_game(path) == gt.MatrixGame(PAYOFFS, *labels), path


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_tables_as_numpy_writes_them(tmp_path, delimiter):
    np.savetxt(tmp_path / "a.csv", PAYOFFS, delimiter=delimiter)
    np.savetxt(tmp_path / "b.txt", PAYOFFS, delimiter=delimiter, header=delimiter.join(COLS), footer="run 1")
    assert gt.read_game(tmp_path / "a.csv") == gt.MatrixGame(PAYOFFS)
    assert gt.read_game(tmp_path / "b.txt") == gt.MatrixGame(PAYOFFS, None, COLS)


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ("1.234,5;-1 000\n2 1/2;1.000", [[1234.5, -1000], [2.5, 1000]]),
        ('"1,234.5","1,000"', [[1234.5, 1000]]),
        ("1.234,2", [[1.234, 2]]),
        ("0,1\n1,0", [[0, 1], [1, 0]]),
        ("7", [[7]]),
        ("0,5;1,5\n2,25;3,0", [[0.5, 1.5], [2.25, 3]]),
        ("1/3,2/5", [["1/3", "2/5"]]),
        ("a,b,c\n0,-1,1\n1,0,-1\n-1,1,0", [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]),
        (",a,b\nMin,2,0\nMid,0,2\nMax,2,2", [[2, 0], [0, 2], [2, 2]]),
        (",a,b\nlow,2,0\nhigh,0,2\nAverage,5,-4", [[2, 0], [0, 2], [5, -4]]),
        ("x\n3\n4", [[3], [4]]),
        (f"{10**30 + 1},0.12345678901234567890123", [[10**30 + 1, F("0.12345678901234567890123")]]),
    ],
)
def test_numbers_keep_their_value(read, text, payoffs):
    assert gt.MatrixGame(read(text).payoffs) == gt.MatrixGame(payoffs)


@pytest.mark.parametrize(
    ("text", "option", "payoffs"),
    [
        ("1,000;2\n3;4", {"decimal": "."}, [[1000, 2], [3, 4]]),
        ("1.500;2\n3;4", {"decimal": ","}, [[1500, 2], [3, 4]]),
        ("0,1,2\n5,6,7\n8,9,4", {"header": True}, [[5, 6, 7], [8, 9, 4]]),
        ("0,1,2\n5,6,7", {"header": False}, [[0, 1, 2], [5, 6, 7]]),
        (",5,6\n7,8,9", {"header": True}, [[8, 9]]),
        ("0,5\n1,6\n2,7", {"index": True}, [[5], [6], [7]]),
        ("Price,5,15\nlow,0,-1\nhigh,4,0", {"header": True}, [[0, -1], [4, 0]]),
        ("Price,20,10,30\nlow,0,-1,2\nhigh,4,0,1", {"header": True}, [[0, -1, 2], [4, 0, 1]]),
        ("step,-1,0,1\nlow,0,-1,2\nhigh,4,0,1", {"header": True}, [[0, -1, 2], [4, 0, 1]]),
        ("top,1,2\nlow,0,-1\nhigh,4,0", {"header": False}, [[1, 2], [0, -1], [4, 0]]),
        ("Us / Them,a,b\n7,2,3\n4,6,1", {"index": True}, [[2, 3], [6, 1]]),
        ("id,a,b\n17,2,3\n4,6,1", {"index": True}, [[2, 3], [6, 1]]),
        ("Bid,2,1\nlow,0,-1\nhigh,4,0", {"header": True}, [[0, -1], [4, 0]]),
        ("Year,a,b\n2019,2,3\n2024,6,1", {"index": True}, [[2, 3], [6, 1]]),
        ("a,b,c\n1,2,3\n4,5,6", {"index": False}, [[1, 2, 3], [4, 5, 6]]),
        ("\ta\tb\nup\t2.000\t-15\ndown\t-1.250\t0", {"decimal": ","}, [[2000, -15], [-1250, 0]]),
        ("2.000 -15\n-1.250 0", {"decimal": "."}, [[2, -15], [-1.25, 0]]),
        ('"(2,5)",1\n3,4', {"decimal": ","}, [[-2.5, 1], [3, 4]]),
        ('"2,1","0,3"\n"1,2","3,0"', {"pairs": True}, [[2, 0], [1, 3]]),
        ('"2,5","0,5"', {"pairs": False}, [[2.5, 0.5]]),
        ("2,1;0,3\n1,2;3,0", {"pairs": True}, [[2, 0], [1, 3]]),
        ("7/3,6/4\n5/5,9/1", {"pairs": True}, [[7, 6], [5, 9]]),
        (",a,b\nup,1,2\ndown,3,0\nTotal,4,2", {"margins": True}, [[1, 2], [3, 0]]),
        (",a,b\nup,1,2\ndown,3,0\nMax,3,2", {"margins": False}, [[1, 2], [3, 0], [3, 2]]),
        (",a,b,Row min.\nup,1,2,1\ndown,3,0,0\nMinimax,3,2,", {"margins": True}, [[1, 2], [3, 0]]),
        (",Average,a,b,c\nup,0.3,1,0,0\ndown,1.7,3,0,2", {"margins": True}, [[1, 0, 0], [3, 0, 2]]),
        ("i,j,gain\n1,1,3\n1,2,-1\n2,1,-2\n2,2,1", {"columns": ("i", "j", "gain")}, [[3, -1], [-2, 1]]),
    ],
)
def test_ambiguity_is_explained_and_can_be_settled(read, text, option, payoffs):
    with pytest.raises(gt.GameError, match=f"ambiguous.*{next(iter(option))}="):
        read(text)
    assert read(text, **option).payoffs.tolist() == payoffs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n4,,6", "row 2, column 2: the cell is empty"),
        ("1,2,\n4,5,6", "row 1, column 3: the cell is empty"),
        ("1,2,3\n,5,6", "row 2, column 1: the cell is empty"),
        (",2,3\n4,5,6", "row 1, column 1 is empty"),
        ("1,2\n\n3,4\n5,6,7", "row 4, column 3: the row is too long"),
        ("1,2,3\n4,5\n6,7,8", "row 2, column 3"),
        ("NaN,NaN\n1,2", "row 1, column 1: 'NaN'.*no payoffs at all"),
        ("1,2\n3,-inf", "row 2, column 2: '-inf'"),
        ("1,x\n3,4", "row 1, column 2: 'x'"),
        ("1,2\nx,4\n5,6", "row 2, column 1: 'x'"),
        (",a,b\nup,,\ndown,1,2", "row 2, column 2"),
        (",a,b,c\nup,1,2\ndown,1,2", "row 2, column 4"),
        (",a,b\nup,p,q\ndown,1,2", "row 2, column 2: 'p'"),
        ("a,b\n1,2,3\n4,5,6", "index=True or header=False"),
        ("move,a,b\nup,3,1,0,4\ndown,1,3,2,2", "row 2, column 5: the row is too long"),
        ("a,2,2\n3,4,5\nb,6,7", "row 1, column 1: 'a'.*index=True"),
        ("bid,1,more\nlow,3,4\nhigh,5,6", "row 1, column 3: 'more'.*header=True"),
        ('EFG 2 R "" { "A" "B" }', "the file ends before another node"),
        ("1,5;2.5", "decimal point.*decimal comma"),
        ("1,1e99999999", "row 1, column 2.*exponent"),
        ("", "empty"),
        ("just words", "no row of numbers"),
        ("1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_faults_are_located(read, text, cause):
    with pytest.raises(gt.GameError, match=cause):
        read(text)


def test_workbooks(tmp_path, read):
    book = openpyxl.Workbook()
    book.active.append([1.125, "1/3"])
    book.create_sheet("dates").append([1, datetime.date(2010, 1, 3)])
    book.save(path := tmp_path / "book.xlsx")
    assert gt.read_game(path, sheet="Sheet") == gt.MatrixGame([[1.125, "1/3"]])
    with pytest.raises(gt.GameError, match="'Sheet', 'dates'"):
        gt.read_game(path)
    with pytest.raises(gt.GameError, match="row 1, column 2: '2010"):
        gt.read_game(path, sheet="dates")
    with pytest.raises(gt.GameError, match=r"not an \.xlsx"):
        read("1,2", "false.xlsx")


@pytest.mark.parametrize("suffix", [".csv", ".nfg"])
def test_written_games_read_back(tmp_path, suffix):
    labels = ["=1+1", "-2", "10", 'say "a, b"; \\', "'quoted", "# x", "NaN", "é\nü", "@x"]
    payoffs = np.random.default_rng(0).normal(size=(9, 9))
    for game in (games.kuhn_poker(), gt.MatrixGame(payoffs, labels, labels), gt.MatrixGame([[1.234]], ["a"], ["b"])):
        gt.write_game(game, path := tmp_path / f"game{suffix}")
        assert gt.read_game(path) == game


ODD_LABELS = [
    "10",
    "0",
    "1.000",
    "(1, 2)",
    "3,1",
    "7-3",
    "a;1;2",
    "a\t1\t2",
    "x",
    "\N{EM DASH}",
    "None",
    "",
    " a",
    "$5",
]
ODD_LABELS += [
    "a\n# b",
    "a (1,2)",
    '"',
    "Total",
    "Côte",
    "石",
    r"$\alpha$",
    "a\\\\b",
    'a\\"',
    "a  b ",
    "A / B",
    "sep=;",
]


@pytest.mark.parametrize("suffix", [".csv", ".nfg"])
def test_any_labels_and_numbers_read_back(tmp_path, suffix):
    draw = random.Random(0)
    for _ in range(300):
        rows, cols = (draw.choices(ODD_LABELS, k=draw.randint(1, 3)) for _ in "rc")
        numbers = draw.choice([[0, 1, 2], [F(1, 3), F(3, 1), F(2, 5)], [1.234, 1e-7, 1 / 3, 2e22], [10**25, -1]])
        game = gt.MatrixGame([draw.choices(numbers, k=len(cols)) for _ in rows], rows, cols)
        gt.write_game(game, path := tmp_path / f"game{suffix}")
        assert gt.read_game(path) == game, path.read_text()


def test_files_of_the_first_version_keep_their_labels(read):
    nfg = r'NFG 1 R "é" { "Row" "Column" } { { "$\\alpha$" "Côte" } { "a\\" } } "" 1/3 -1/3  2 -2'
    assert read(nfg, "old.nfg") == gt.MatrixGame([["1/3"], [2]], [r"$\alpha$", "Côte"], ["a\\"])
    text = ',"(0, 2)",\'10\r\n"(1, 1)",1.234,1/3\r\n\'-,0,1e-07\r\n'
    assert read(text) == gt.MatrixGame([[1.234, "1/3"], [0, 1e-7]], ["(1, 1)", "-"], ["(0, 2)", "10"])


def strings_as_gambit_reads_them(text):
    """A quote after any backslash is text, and so is every other backslash."""
    return [found.replace('\\"', '"') for found in re.findall(r'"((?:\\"|[^"])*+)"', text)]


def test_gambit_can_read_the_labels(tmp_path):
    gt.write_game(gt.MatrixGame([[1, 2, 3]], [r"$\alpha$"], ['say "a"', "Côte", "Cote"]), path := tmp_path / "game.nfg")
    assert strings_as_gambit_reads_them(path.read_text())[3:7] == [r"$\alpha$", 'say "a"', "Cote", "Cote_3"]
    path.write_text(path.read_text().replace("Cote_3", "renamed"))
    assert gt.read_game(path).cols == ('say "a"', "Cote", "renamed")
    gt.write_game(gt.MatrixGame([[0] * len(ODD_LABELS)], ["end\\"], ODD_LABELS), path)
    labels = strings_as_gambit_reads_them(path.read_text())[3:-1]
    assert len(set(labels)) == 1 + len(ODD_LABELS)
    assert all(re.fullmatch(r"[!-~]+( [!-~]+)*", label) and "\\\\" not in label for label in labels)


def test_a_workbooks_numbers_are_plain_labels(tmp_path):
    pd.DataFrame([[1.125, 0], [0, 2]], [0.1, 0.25], [0.1, 0.25]).to_excel(path := tmp_path / "book.xlsx")
    assert gt.read_game(path) == gt.MatrixGame([[1.125, 0], [0, 2]], ["0.1", "0.25"], ["0.1", "0.25"])


@pytest.mark.parametrize(("stored", "payoffs"), [("", None), ("0", None), ("8", [[3], [8], [1]])])
def test_a_formula_needs_its_result(tmp_path, stored, payoffs):
    book = openpyxl.Workbook()
    for cell in 3, "=A1+5", 1:
        book.active.append([cell])
    book.save(tmp_path / "blank.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "blank.xlsx") as blank,
        zipfile.ZipFile(path := tmp_path / "book.xlsx", "w") as copy,
    ):
        for name in blank.namelist():
            copy.writestr(name, re.sub(r"<v ?/>|<v></v>", f"<v>{stored}</v>", blank.read(name).decode()))
    if payoffs:
        assert gt.read_game(path).payoffs.tolist() == payoffs
    else:
        with pytest.raises(gt.GameError, match="row 2, column 1: the formula has not been calculated"):
            gt.read_game(path)


def test_npy(tmp_path, read):
    np.save(path := tmp_path / "game.npy", PAYOFFS)
    assert gt.read_game(path) == gt.MatrixGame(PAYOFFS)
    with pytest.raises(gt.GameError, match="does not take the option decimal"):
        gt.read_game(path, decimal=",")
    np.save(texts := tmp_path / "texts.npy", [["1,250"]])
    assert gt.read_game(texts, decimal=",").payoffs.tolist() == [[1.25]]
    for content in path.read_bytes()[:-4], b"", b"1,2\n3,4":
        with pytest.raises(gt.GameError, match=r"not an \.npy table"):
            read(content, "bad.npy")
    np.save(path, np.array([[F(1, 3)]]), allow_pickle=True)
    with pytest.raises(gt.GameError, match="Python objects"):
        gt.read_game(path)


@pytest.mark.parametrize("suffix", [".json", ".xls", ".ods"])
def test_an_unknown_format_is_named(read, suffix):
    with pytest.raises(gt.GameError, match=f"the format {suffix} is not"):
        read("1,2\n3,4", f"game{suffix}")


def test_written_labels_are_not_formulas(tmp_path):
    gt.write_game(gt.MatrixGame([[1, -2]], ["=A1"], ["+x", "@y"]), path := tmp_path / "game.csv")
    assert list(csv.reader(path.read_text().splitlines())) == [["", "'+x", "'@y"], ["'=A1", "1", "-2"]]


def test_nfg_outcomes(read):
    game = read(
        'NFG 1 R "t" { "A" "B" } { { "a" "b" } { "x" } } "note" { { "win" 3/2, -1/2 } { "" 0.25 0.75 } } 2 1', "g.nfg"
    )
    assert game == gt.MatrixGame([["1/4"], ["3/2"]], "ab", "x", constant=1)


def test_gambits_files(shared):
    folder = shared / "matrices/nfg"
    for name, case in json.loads((folder / "values.json").read_text())["files"].items():
        if case["value"] is None:
            with pytest.raises(gt.GameError, match="constant-sum" if "sum" in case["expect"] else "3 players"):
                gt.read_game(folder / name)
        else:
            game = gt.read_game(folder / name)
            assert game.payoffs.tolist() == [[*map(F, row)] for row in case["matrix"]]
            assert (gt.solve(game, exact=True).value, game.constant) == (F(case["value"]), F(case["constant"]))


@pytest.mark.parametrize("suffix", [".csv", ".nfg"])
def test_damaged_files_give_a_game_or_our_own_error(tmp_path, read, suffix):
    gt.write_game(games.penalty_kick(), path := tmp_path / f"clean{suffix}")
    draw, outcomes = random.Random(0), set()
    for _ in range(1500):
        text = list(path.read_text())
        for _ in range(draw.randint(1, 6)):
            at = draw.randrange(len(text) + 1)
            text[at : at + draw.choice([0, 1, 1, 9])] = draw.choice(["", "# ", *',;. \t\n"{}/-e09x%(#\0²'])
        outcome = "refused"
        with contextlib.suppress(gt.GameError):
            outcome = type(read("".join(text), f"damaged{suffix}"))
        outcomes.add(outcome)
    assert outcomes == {"refused", gt.MatrixGame}


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_a_row_may_be_longer_than_the_csv_modules_longest_cell(tmp_path, delimiter):
    payoffs = np.random.default_rng(0).integers(-(10**12), 10**12, (2, 12_000))
    np.savetxt(tmp_path / "wide.txt", payoffs, "%d", delimiter)
    assert np.array_equal(gt.read_game(tmp_path / "wide.txt").payoffs, payoffs)
