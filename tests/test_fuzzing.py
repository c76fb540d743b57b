"""Damaged input gives a result or one of our own errors, and nothing else."""

import contextlib
import io
import random
from pathlib import Path

import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.contest.server import serve

DATA = Path(__file__).parents[1] / "data/games"
JUNK = [
    *'-.,:;|"{}/ \t\n\r\x00#PFe',
    "nan",
    "inf",
    "1e999",
    "9" * 30,
    "1/0",
    "\ufeff",
    "\N{MINUS SIGN}",
    "é",
    "²",
    "go\n",
]


def damaged(text, count=300):
    for seed in range(count):
        draw, changed = random.Random(seed), text
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(changed) + 1)
            changed = changed[:at] + draw.choice(JUNK) * draw.randint(0, 2) + changed[at + draw.choice([0, 1, 5, 40]) :]
        yield changed


def check(read, text, count=300):
    accepted = 0
    for changed in damaged(text, count):
        with contextlib.suppress(gt.GameError):
            read(changed)
            accepted += 1
    assert 0 < accepted < count


@pytest.mark.parametrize("name", ["penalty_kick.csv", "morra.nfg", "bluff.efg"])
def test_games(name, tmp_path):
    def read(text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        gt.solve(gt.read_game(tmp_path / name))

    check(read, (DATA / name).read_text())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (',a,b\nup,"(3,1)",(0;4)\ndown,1-3,"2, 2"\n', {}),
        ("Title\n,a,b,c,Total\na,-,7,4,11\nb,3,-,,3\nc,6,,-,6\n", {"fill": 5, "margins": True}),
        ("us,them,win rate\na,b,70%\na,c,40%\nb,c,60%\n", {"columns": ("us", "them", "win rate")}),
    ],
)
def test_tables_of_other_shapes(text, options, tmp_path):
    def read(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        gt.solve(gt.read_game(tmp_path / "table.csv", **options))

    check(read, text, 1000)


def test_maps():
    check(lambda text: gt.compare(pw.parse(text), 3), pw.example().step([], []).to_text())


def test_playbacks():
    start = pw.parse(pw.random_map(1).to_text(), last_turn=3)
    check(
        lambda text: list(gt.read_playback(text + "|" * ("|" not in text))),
        gt.play_game("rusher", "expander", start).to_playback(),
    )


def test_what_an_engine_sends():
    check(
        lambda text: serve(gt.bot("expander"), io.StringIO(text), io.StringIO()),
        (pw.example().to_text() + "go\n") * 2,
        100,
    )
