"""The function that `gt.estimate` calls for playouts: it deals out the seeds, and picks compiled or plain play."""

import contextlib
import time
from collections.abc import Sequence
from types import FunctionType
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from gametheory.core.compile_errors import check_fits
from gametheory.core.compiled import is_compiled
from gametheory.core.protocols import Move, UsersPosition, has_method, is_script, offers
from gametheory.errors import GameError
from gametheory.matrix.types import Floats
from gametheory.search.playouts.cells import SEEDS, Plan, Requests, Side, occurrences
from gametheory.search.playouts.compiled import CompiledPlayer, can_hold
from gametheory.search.playouts.plain import PlainPlayer
from gametheory.search.playouts.playout import AtRandom
from gametheory.search.playouts.scripts import PlainPolicies, Script
from gametheory.search.playouts.unlisted import Unlisted

PolicyPair = tuple[Script | None, Script | None]

# Compiling takes seconds, and a bot may make new scripts every turn. So scripts are compiled only after they have
# run this long as plain Python. The results are the same either way.
PLAIN_SECONDS = 0.5
_PLAYOUTS_BETWEEN_LOOKS = 1024
_BACK_OFF = 20
_seconds_run: WeakKeyDictionary[Script, float] = WeakKeyDictionary()


class PlayoutSimulator:
    """Within a call, the r-th playouts of all cells have the same seed."""

    __name__ = "playouts"

    def __init__(
        self, game: UsersPosition, rows: Sequence[Move], cols: Sequence[Move], policies: PolicyPair, turns: int
    ) -> None:
        self._arguments = game, rows, cols, policies, turns
        self._game, self._shape = game, (len(rows), len(cols))
        scripts: list[Script | None] = []
        sides = _side(rows, policies[0], scripts), _side(cols, policies[1], scripts)
        self._scripts = tuple(scripts)
        parts = game.default_parts(None, None) if offers(game, "default_parts") else None
        lists_moves = has_method(game, "moves") and not parts
        if not parts:
            _require_methods(game, needs_moves=turns > 0 and None in scripts)
        # A plain game may turn into a class that has chances.
        self._plan = plan = Plan(*sides, turns, has_chance=not is_compiled(game) or offers(game, "chances"))
        players = AtRandom() if lists_moves and scripts == [None] else PlainPolicies(scripts)
        self._plain = PlainPlayer(game, game if lists_moves else Unlisted(game, parts), plan, players)
        self._compiled: CompiledPlayer | None = None
        self._may_compile = is_compiled(game) and lists_moves and all(can_hold(side.moves) for side in sides)
        self._may_compile &= all(isinstance(script, FunctionType | None) for script in scripts)
        if self._may_compile:
            check_fits(game)
            if scripts == [None]:
                self._compiled = CompiledPlayer(game, plan, ())

    def __reduce__(self) -> tuple[type["PlayoutSimulator"], tuple[object, ...]]:
        return type(self), self._arguments

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def __call__(self, i: ArrayLike, j: ArrayLike, rng: np.random.Generator) -> Floats:
        i, j = np.array(i, np.int64), np.array(j, np.int64)
        layers = occurrences(np.ravel_multi_index((i, j), self._shape), self._shape[0] * self._shape[1])
        untouched = rng.bit_generator.state
        requests = Requests(i, j, rng.integers(SEEDS, size=layers.max(initial=0) + 1)[layers], np.empty(len(i)))
        if not self._play(requests):
            rng.bit_generator.state = untouched  # which tells `estimate` that the cells may be exact
        return requests.payoffs

    def _play(self, requests: Requests) -> bool:
        """Fill in the payoffs, and say whether any dice were thrown."""
        drew, scripts = False, [script for script in self._scripts if script is not None]
        while self._may_compile and not self._compiled and len(requests.seeds):
            if min(_seconds_run.get(script, 0.0) for script in scripts) >= PLAIN_SECONDS:
                self._compile(scripts)
                break
            began = time.perf_counter()
            drew |= self._plain.play(requests.part(slice(_PLAYOUTS_BETWEEN_LOOKS)))
            requests = requests.part(slice(_PLAYOUTS_BETWEEN_LOOKS, None))
            for script in scripts:
                _seconds_run[script] = _seconds_run.get(script, 0.0) + time.perf_counter() - began
        if self._compiled and not scripts:
            return self._compiled.play(requests)
        if self._compiled:
            with contextlib.suppress(Exception):  # plain Python meets the same fault, and can say more about it
                return self._compiled.play(requests) or drew
        return self._plain.play(requests) or drew

    def _compile(self, scripts: list[Script]) -> None:
        """Scripts stay plain if they must, or if global generators are used: Numba's would give other draws."""
        self._may_compile = False
        if self._plain.uses_global_dice:
            return
        began = time.perf_counter()
        with contextlib.suppress(GameError):
            player = CompiledPlayer(self._game, self._plan, self._scripts)
            self._compiled = None if player.uses_global_dice else player
        if not self._compiled:  # so that a bot does not try again at every turn
            _seconds_run.update(dict.fromkeys(scripts, -_BACK_OFF * (time.perf_counter() - began)))


def _side(candidates: Sequence[Move], policy: Script | None, scripts: list[Script | None]) -> Side:
    """Policies are numbered by their places in `scripts`, to which new ones are added."""
    moves, are_scripts, numbers = [], [], []
    for candidate in candidates:
        follows = candidate if is_script(candidate) else policy
        if follows not in scripts:
            scripts.append(follows)
        moves.append(0 if is_script(candidate) else candidate)
        are_scripts.append(is_script(candidate))
        numbers.append(scripts.index(follows))
    return Side(moves, are_scripts, numbers)


def _require_methods(game: UsersPosition, needs_moves: bool) -> None:
    name = type(game).__name__
    if missing := [method for method in ("step", "score") if not callable(getattr(game, method, None))]:
        raise GameError(f"playouts need the methods step and score, and {name} has no {' or '.join(missing)}")
    if needs_moves and not has_method(game, "moves"):
        raise GameError(
            f"{name} has no method moves, so playouts cannot pick moves at random after the first turn. Give "
            "gt.playouts a policy=, a function of (position, player, random) that returns a move; or length=0"
        )
