"""What the experiments share: their sizes, their memory of finished work, and how results are written."""

import json
import os
import platform
import shelve
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from matplotlib.figure import Figure

from gametheory.arena import identity

RESULTS = Path(__file__).parents[1] / "data/results"


class Lab:
    """`size` holds the sample sizes, which are fixed in the experiment's file."""

    def __init__(self, size: dict[str, Any], scratch: Path) -> None:
        self.size, self.store, self._scratch = size, scratch / "games.sqlite", scratch

    def once(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """`work(*arguments)`, unless a run of the same code that was stopped had already done it."""
        key = identity.digest((identity.our_code(), work, arguments))
        with shelve.open(str(self._scratch / "finished")) as finished:
            if key not in finished:
                finished[key] = work(*arguments)
            return finished[key]


def run(experiment: ModuleType, quick: bool) -> Path:
    """Write the table, the figure and the settings. A quick run has a folder of its own."""
    name, scratch = experiment.__name__.rpartition(".")[2], RESULTS / "scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    size = {key: sizes[quick] for key, sizes in experiment.SIZES.items()}
    table, path = experiment.measure(Lab(size, scratch)), (scratch if quick else RESULTS) / name
    table.to_csv(path.with_suffix(".csv"), index=False, float_format="%.6g")
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    experiment.draw(table, figure.add_subplot())
    figure.suptitle(experiment.QUESTION, size=11)
    figure.savefig(path.with_suffix(".png"), dpi=110)
    hardware = f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}"
    facts = {
        "question": experiment.QUESTION,
        "method": " ".join(experiment.__doc__.split()),
        "sizes": size,
        "hardware": hardware,
    }
    path.with_suffix(".json").write_text(json.dumps(facts, indent=2) + "\n")
    print(f"\n{experiment.QUESTION}\n{table.to_string(index=False, float_format='{:.4g}'.format)}")
    return path
