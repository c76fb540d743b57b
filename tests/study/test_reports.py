"""A study's figures, its view and its files."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import gametheory as gt
from tests.study.references import ROCK_PAPER_SCISSORS, Once

NAME = "=a_b & <i>$\\frac$ 5%"


@pytest.fixture(scope="module")
def found():
    evaluators = {NAME: gt.each_position(Once.score), "static": None}
    yield gt.study(Once(ROCK_PAPER_SCISSORS), evaluators=evaluators, bots={"_mine": "random"}, candidates=[None, 2])
    plt.close("all")


def test_the_figures_draw_the_tables_numbers(found):
    def drawn(ax, coordinate):
        return [line.get_xydata()[:, coordinate].tolist() for line in ax.get_legend_handles_labels()[0]]

    assert drawn(gt.plot.study(found), 0) == [[50, 50], [0, 0], [50, 50]]
    assert drawn(gt.plot.study(found, by="candidates"), 1) == [[0, 50], [0, 50]]
    assert len({places[0] for places in drawn(gt.plot.study(found, by="candidates"), 0)}) == 2
    with pytest.raises(gt.GameError, match="the opponent is one of"):
        gt.plot.study(found, opponent="nobody")


def test_a_sweep_has_its_sentence(found):
    assert "is +50.0 with the default candidates and +0.0 with 2 candidates" in " ".join(repr(found).split())


def test_names_stay_text(found, tmp_path):
    page = found._repr_html_()
    assert "<i>" not in page
    assert page.count("<img") == 2
    found.save(tmp_path / "study.csv")
    saved = pd.read_csv(tmp_path / "study.csv")
    assert set(saved["evaluator"]) == {"exact", f"'{NAME}"}
    assert saved["score"].tolist() == found.table["score"].tolist()
    found.save(tmp_path / "study.tex")
    assert r"=a\_b \& \textless{}i\textgreater{}\$\textbackslash{}frac\$ 5\%" in (tmp_path / "study.tex").read_text()
    with pytest.raises(gt.GameError, match=r"\.csv or \.tex"):
        found.save(tmp_path / "study.xlsx")
