"""The fitted weights of the policy and of the value network, and their file.

The file is JSON: a version, the runs of training that made it, and for each named input and output a list of weights,
one for each unit of its layer. A list that is shorter than the kernels' vectors is padded with zeros when it is loaded.
"""

import functools
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gametheory._runtime.lanes import aligned_zeros
from gametheory.errors import GameError
from gametheory.planetwars.playouts.features import POLICY_ROWS, POLICY_SHAPE, UNITS, VALUE_SHAPE, value_rows
from gametheory.planetwars.playouts.network import Weights

MODEL_FILE = Path(__file__).with_name("model.json")
VERSION = 2  # raise it when an input keeps its name but changes its meaning or scale

_Rows = dict[str, tuple[int, int]]


class Run(NamedTuple):
    """One run of training. Each goes on from the weights of the run before it."""

    seed: int
    commit: str
    stages: list[str]


class Model(NamedTuple):
    policy: Weights
    value: Weights
    runs: tuple[Run, ...] = ()

    def save(self, path: Path = MODEL_FILE) -> None:
        runs = json.dumps([run._asdict() for run in self.runs])
        policy, value = _as_json(self.policy, POLICY_ROWS), _as_json(self.value, value_rows())
        path.write_text(f'{{\n"version": {VERSION},\n"runs": {runs},\n"policy": {policy},\n"value": {value}\n}}\n')


def read_model(path: Path) -> Model:
    """The model in a file, or a GameError that says how the file differs from what this code expects."""
    try:
        saved = json.loads(path.read_bytes())
        version = saved.get("version") if isinstance(saved, dict) else None
        if version != VERSION:
            raise GameError(f"its version is {version!r}, and only version {VERSION} can be read")
        policy = _weights(saved.get("policy"), "policy", POLICY_ROWS, POLICY_SHAPE)
        value = _weights(saved.get("value"), "value", value_rows(_width(saved.get("value"))), VALUE_SHAPE)
        return Model(policy, value, _runs(saved))
    except ValueError as error:
        raise GameError(f"{path} is not a usable model: {error}") from None


@functools.cache
def shipped_model() -> Model:
    return read_model(MODEL_FILE)


def _as_json(weights: Weights, places: _Rows) -> str:
    """One row to a line, which `json.dumps` cannot do."""
    lines = (f'  "{name}": {weights[place].astype(float).round(3).tolist()}' for name, place in places.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def _runs(saved: dict[str, list[dict]]) -> tuple[Run, ...]:
    try:
        return tuple(Run(**run) for run in saved.get("runs", []))
    except TypeError:
        raise GameError("each of its runs must have a seed, a commit and stages") from None


def _width(rows: object) -> int:
    """The value network's. Its head has a row for each unit."""
    units = sum(name.startswith("head.unit_") for name in rows) if isinstance(rows, dict) else 0
    return min(units, UNITS)


def _weights(rows: object, part: str, places: _Rows, shape: tuple[int, int, int]) -> Weights:
    """One part of the file as an array."""
    if not isinstance(rows, dict):
        raise GameError(f"it has no table of {part} weights")
    if unknown := rows.keys() - places:
        raise GameError(f"its {part} has the unknown row {min(unknown)!r}")
    weights, first = aligned_zeros(shape, np.float32), next(iter(places))
    for name, place in places.items():
        if name not in rows:
            raise GameError(f"its {part} lacks the row {name!r}")
        row = rows[name]
        if not (isinstance(row, list) and row and all(isinstance(x, int | float) and abs(x) < 1e30 for x in row)):
            raise GameError(f"its {part} row {name!r} is not a list of finite numbers")
        if len(row) != len(rows[first]):
            raise GameError(f"its {part} rows {first!r} and {name!r} differ in length")
        if len(row) > shape[-1]:
            raise GameError(f"its {part} has {len(row)} units, and the limit is {shape[-1]}")
        weights[place][: len(row)] = row
    return weights
