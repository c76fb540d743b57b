import importlib
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from experiments import lab

ROOT = Path(__file__).parents[1]
PUBLISHED = sorted(path.stem for path in lab.RESULTS.glob("*.json"))


def test_every_experiment_is_published_at_its_full_size():
    usage = subprocess.check_output([sys.executable, "-m", "experiments", "--help"], cwd=ROOT, text=True)
    assert "{" + ",".join([*PUBLISHED, "all"]) + "}" in usage
    for name in PUBLISHED:
        sizes = importlib.import_module(f"experiments.{name}").SIZES
        facts = json.loads((lab.RESULTS / f"{name}.json").read_text())
        assert facts["sizes"] == {key: full for key, (full, _) in sizes.items()}


@pytest.mark.parametrize("name", ["departure", "blind_spots", "known_values"])
def test_a_quick_run_repeats_and_leaves_the_published_results_alone(name, tmp_path, monkeypatch):
    monkeypatch.setattr(lab, "RESULTS", tmp_path)
    experiment = importlib.import_module(f"experiments.{name}")
    first, again = (pd.read_csv(lab.run(experiment, quick=True).with_suffix(".csv")) for _ in range(2))
    assert len(first) > 2
    assert first.equals(again)
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]
