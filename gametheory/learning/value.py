"""What `learn` returns: an evaluator, with the record of its training, and its file."""

import dataclasses
import json
import zipfile
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gametheory import display
from gametheory.core.batched import Batched
from gametheory.core.protocols import Move, UsersPosition
from gametheory.errors import GameError
from gametheory.learning.fields import READERS
from gametheory.learning.inputs import Encoding, Features
from gametheory.learning.network import Network, Scale
from gametheory.matrix.types import Floats

if TYPE_CHECKING:
    import pandas as pd
    from torch.nn import Module

_FORMAT, _VERSION = "gametheory learnt value", 1
_STORED_CLASSES: dict[str, Callable[..., object]] = {cls.__name__: cls for cls in (Features, *READERS)}


class Round(NamedTuple):
    """How things stood after so many `seconds` and `games` in all. `start` is the value of the first position."""

    seconds: float
    games: int
    error: float
    start: float


@dataclass(frozen=True, eq=False, repr=False)
class LearntValue(Batched):
    """A value function, to pass as `evaluate=`. It needs only NumPy.

    Attributes:
        discount: The discount that it was learnt for, and that it applies to each turn.
        rounds: The record of its training. `curve` has the same as a DataFrame.
    """

    function: Network
    rounds: tuple[Round, ...] = ()

    @property
    def __name__(self) -> str:
        return "learnt"

    def __call__(self, position: UsersPosition, rows: Sequence[Move] = (), cols: Sequence[Move] = ()) -> Floats:
        if not (isinstance(rows, Sized) and len(rows)):
            raise GameError(
                'a learnt value is an evaluator. For a bot, write gt.bot("nash", evaluate=value), and for the value '
                "of a position, value.values([position])"
            )
        return super().__call__(position, rows, cols)

    def values(self, positions: Iterable[UsersPosition]) -> Floats:
        """Player 1's value of each position: its score if the game is over, and the mean if chance acts next."""
        if type(positions).__name__ == self.function.features.game:
            raise GameError("values takes a list of positions, as in value.values([position])")
        return super().values(positions)

    @property
    def error(self) -> float:
        """The root mean square error in games that were played after training, against a search from each position."""
        return self.rounds[-1].error

    @property
    def curve(self) -> "pd.DataFrame":
        """A row for each round of training: the `seconds` and `games` so far, the `error`, and the `start`'s value."""
        import pandas as pd

        return pd.DataFrame(self.rounds)

    def blocks(self) -> list[display.Block]:
        last, network = self.rounds[-1], self.function
        work = f"{last.games:,} games of self-play in {last.seconds:.0f} s"
        discount = f", at a discount of {self.discount:g}" * (self.discount < 1)
        start, error = round(last.start, 3) + 0.0, float(f"{last.error:.2g}")
        return [
            f"A value for {network.features.game}, learnt from {work}{discount}",
            f"It values the start at {start:g}. Its error on fresh positions is {error:g} (root mean square).",
        ]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())

    _repr_html_ = display.notebook_view

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file of arrays and text, in NumPy's .npz format, for `gt.read_value`."""
        network = self.function
        facts = {
            "format": _FORMAT,
            "version": _VERSION,
            "discount": self.discount,
            "rounds": self.rounds,
            "features": network.features,
            "scale": network.scale,
            "layers": network.layers,
        }
        arrays = {f"weights/{name}": array for name, array in (network.weights or {}).items()}
        if network.encoding:
            arrays |= {f"encoding/{name}": array for name, array in network.encoding._asdict().items()}
        arrays["facts"] = np.array(json.dumps(facts, default=_as_json))
        with open(path, "wb") as file:
            np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def read_value(path: str | PathLike[str], *, network: "Module | None" = None) -> LearntValue:
    """Open a value that was saved. Nothing in the file is run as code.

    Args:
        path: A file that `LearntValue.save` wrote.
        network: If the value was learnt by a network of your own that is no plain stack of layers, one like it.

    Returns:
        The value, to pass as `evaluate=`, or to `gt.learn` as `value=` for more training.

    Example:
        >>> import gametheory as gt
        >>> gt.learn(gt.games.goofspiel(8), seconds=60).save("goofspiel.npz")  # doctest: +SKIP
        >>> bot = gt.bot("nash", evaluate=gt.read_value("goofspiel.npz"))  # doctest: +SKIP
    """
    try:
        with open(path, "rb") as file, np.load(file) as archive:
            arrays = dict(archive)
        facts = json.loads(arrays["facts"].item(), object_hook=_from_json)
        version = facts["version"] if facts["format"] == _FORMAT else None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        version = None
    if version != _VERSION:
        fault = "a newer version of gametheory wrote it" if version else "it is not one that save() wrote, or not whole"
        raise GameError(f"{path} cannot be read as a learnt value: {fault}")
    if bool(facts["layers"]) == (network is not None):
        needs = (
            "holds its whole network, so leave out"
            if facts["layers"]
            else "holds the weights of your own network, so give"
        )
        raise GameError(f"{path} {needs} network=")
    weights, parts = (_under(folder, arrays) for folder in ("weights/", "encoding/"))
    encoding = Encoding(**parts) if parts else None
    whole = Network(facts["features"], encoding, Scale(*facts["scale"]), tuple(facts["layers"]), weights, network)
    return LearntValue(whole, facts["discount"], tuple(Round(*each) for each in facts["rounds"]))


def _under(folder: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(folder): array for name, array in arrays.items() if name.startswith(folder)}


def _as_json(thing: Features) -> dict[str, object]:
    """The empty key names the class. No attribute has that name, and in a dict's entries it would hold no text."""
    return {"": type(thing).__name__} | {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}


def _from_json(entries: dict[str, object]) -> object:
    if not isinstance(name := entries.get(""), str):
        return entries
    return _STORED_CLASSES[name](**{key: value for key, value in entries.items() if key})
