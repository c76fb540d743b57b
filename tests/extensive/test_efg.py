"""Gambit's files of trees."""

import json
from fractions import Fraction as F
from pathlib import Path

import pyspiel
import pytest
from typer.testing import CliRunner

import gametheory as gt
from gametheory import games
from gametheory.cli.app import app
from gametheory.extensive import efg, nodes

PATH = Path(__file__).parents[2] / "data/games/bluff.efg"
BLUFF = PATH.read_text()
# The dealer bluffs once for every two high cards, so bets 3/8 of the time, and the caller might as well fold.
VALUE = F(3, 8) - F(5, 8)


@pytest.fixture
def read(tmp_path):
    def read(text, name="game.efg"):
        (tmp_path / name).write_bytes(text.encode())
        return gt.read_game(tmp_path / name)

    return read


def test_gambits_own_files(shared):
    for name, known in json.loads((shared / "trees/values.json").read_text())["files"].items():
        if "refused" in known:
            with pytest.raises(gt.GameError, match=known["refused"]):
                gt.solve(gt.read_game(shared / "trees" / name))
        else:
            for exact in False, True:
                found = gt.solve(gt.read_game(shared / "trees" / name), exact=exact)
                assert [found.lower, found.upper] == pytest.approx([known["value"]] * 2, abs=1e-11)
    assert gt.solve(gt.read_game(shared / "cases/files/small_tree.efg")).value == 3


@pytest.mark.parametrize(
    "text",
    [
        BLUFF,
        "\ufeff\r\n" + BLUFF.replace("\n", "\r\n\t"),
        BLUFF.replace("\n", " ").replace(", ", " "),
        BLUFF.replace("1/4", ".25").replace("3/4", "7.5e-1").replace("2 R", "2 D"),
        BLUFF.replace('"call" "fold"', '"" ""').replace("the low card", "the high card"),
        BLUFF.replace('"call" "fold"', r'"a \"}\"" "a \"}\""'),
        BLUFF.replace('"show" } 0', '"show" } 9 "" { 0, 5 }'),
    ],
)
def test_ways_to_write_one_game(read, text):
    for name in "game.efg", "game.txt":
        found = gt.solve(read(text, name), exact=True)
        assert found.value == VALUE
        assert [sorted(mix.values()) for mix in found.row.values()] == [[0, 1], [F(1, 6), F(5, 6)]]


def test_payoffs_along_the_way_add_up(read):
    game = read(BLUFF.replace("3/4 } 0", '3/4 } 9 "Fee" { 2, 1 }'))
    assert (gt.solve(game, exact=True).value, game.constant) == (VALUE + 2, 3)


def deal(shares):
    outcomes = " ".join(f'"{k}" {share}' for k, share in enumerate(shares))
    leaves = "".join(f't "" {k + 1} "" {{ {k}, {-k} }}\n' for k in range(len(shares)))
    return f'EFG 2 R "" {{ "A" "B" }}\nc "" 1 "" {{ {outcomes} }} 0\n{leaves}'


@pytest.mark.parametrize(("cards", "share"), [(52, "0.019231"), (52, "1.92e-2"), (3, ".333"), (221, "0.0045")])
def test_probabilities_may_be_rounded(read, cards, share):
    assert gt.solve(read(deal([share] * cards)), exact=True).value == F(cards - 1, 2)


@pytest.mark.parametrize("shares", [["0.019231"] * 51, ["1/52"] * 53, ["0.5", "0.4"], ["0.500", "0.490"]])
def test_probabilities_that_no_rounding_explains_are_refused_briefly(read, shares):
    with pytest.raises(gt.GameError, match="must sum to 1, not") as refusal:
        read(deal(shares))
    assert len(str(refusal.value).partition("line 2")[2]) < 150


def test_a_set_with_no_name_is_named_by_what_its_player_saw(read):
    game = read(BLUFF.replace('"facing a bet"', '"(2,1)"').replace('"the low card"', '""'))
    assert [*game.information_sets(1), *game.information_sets(2)] == ["the high card", "after low card", "after bet"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Caller"', '"Caller" "Third"', "3 players"),
        ("-3, 3", "-3, 4", "line 12: the game is not constant-sum"),
        ("-3, 3", "-3,5 3,5", "line 12: .*decimal points"),
        ("3/4", "2/3", "line 4: the probabilities 1/4 and 2/3"),
        ('t "" 3', 't "" 1', "line 12: outcome 1 had other payoffs"),
        ('t "" 2\np', 't "" 7\np', "line 9: outcome 7 is new"),
        ("2 1 0", "2 2 0", "line 11: information set 2 is new"),
        ("2 1 0", '2 1 "" { "fold" "call" } 0', "line 11: information set 1 had other moves"),
        ("2 1 0", "3 1 0", "line 11: expected the player"),
        ('t "" 4', 't "" 2\nt "" 4', "line 15: expected the end of the file"),
        ('t "" 4 "Loses the stake" { -1, 1 }', "", "ends before another node"),
    ],
)
def test_a_faulty_file_is_told_where(read, old, new, cause):
    with pytest.raises(gt.GameError, match=cause):
        read(BLUFF.replace(old, new))


def test_limits(read, monkeypatch):
    with pytest.raises(gt.LimitError, match="1,000 moves"):
        read('EFG 2 R "" { "" "" }\n' + 'p "" 1 1 "" { "on" } 0\n' * 2000)
    monkeypatch.setattr(nodes, "MAX_NODES", 5)
    monkeypatch.setattr(efg, "_Reader", None)
    with pytest.raises(gt.LimitError, match="5 nodes"):
        read(BLUFF)


def test_what_is_written_reads_back_whole(tmp_path):
    moves = ["Côte", "Cote", 'a "b"\\', "$\\alpha$"]
    sides = {move: games.knowing("明  日", {"x": k * F(1, 3), "y": 0.1 - k}) for k, move in enumerate(moves)}
    game = gt.extensive_form(games.tree(games.chance((1 / 3, sides), (2 / 3, 1))))
    gt.write_game(game, path := tmp_path / "game.efg")
    assert path.read_text().isascii()
    assert gt.solve(gt.read_game(path), exact=True).to_dict() == gt.solve(game, exact=True).to_dict()
    gt.write_game(game, tmp_path / "game.nfg")
    assert gt.read_game(tmp_path / "game.nfg") == game.to_matrix()


def test_openspiel_reads_our_files_and_we_read_its(read, tmp_path):
    gt.write_game(games.kuhn(), path := tmp_path / "kuhn.efg")
    theirs = pyspiel.load_efg_game(path.read_text())
    assert gt.solve(gt.from_openspiel(theirs)).value == pytest.approx(-1 / 18)
    assert gt.solve(read(pyspiel.get_kuhn_poker_efg_data()), exact=True).value == F(-1, 18)


def test_the_command():
    def run(*options):
        return CliRunner().invoke(app, ["solve", str(PATH), *options], catch_exceptions=False).stdout

    assert "with the low card, show 5/6 of the time and bet 1/6 of the time" in run("--exact")
    assert "1/4" in run("--steps")
    exact, rough = json.loads(run("--exact", "--json")), json.loads(run("--json"))
    assert (exact["value"], exact["col"]) == ("-1/4", {"facing a bet": {"call": "1/2", "fold": "1/2"}})
    assert [rough[name] for name in ("lower", "value", "upper")] == pytest.approx([-0.25] * 3)
