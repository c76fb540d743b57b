"""Playouts of a compiled game, on threads."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gametheory._runtime.signals import uninterrupted
from gametheory._runtime.snapshots import snapshot_for
from gametheory._runtime.threads import in_slices
from gametheory.core.compile_errors import explain_failure
from gametheory.core.protocols import SimultaneousPosition
from gametheory.search.playouts.cells import Plan, Requests, Side, play_cells
from gametheory.search.playouts.compiled_scripts import compiled_policies
from gametheory.search.playouts.plain import playout_error
from gametheory.search.playouts.playout import AtRandom
from gametheory.search.playouts.scripts import Script
from gametheory.search.runner import DONE

_SECONDS_A_SLICE = 0.002  # long enough to be worth a thread, and short enough to let Ctrl-C through
_FIRST_SLICE = 8


class CompiledPlayer:
    """Making one compiles the game and the scripts as they are now, or raises a GameError that says why not."""

    def __init__(self, game: SimultaneousPosition, plan: Plan, scripts: tuple[Script | None, ...]) -> None:
        snapshot = snapshot_for(game, scripts)
        self._root, copies = snapshot.copy_of(game), snapshot.copy_of(scripts)
        self.uses_global_dice = snapshot.uses_global_dice
        self._plan = plan._replace(rows=_in_arrays(plan.rows), cols=_in_arrays(plan.cols))
        self._slice_size = 0
        try:
            self._policies = compiled_policies(type(self._root), copies) if any(scripts) else AtRandom()
            nothing = np.empty(0, np.int64)
            play_cells(self._root, self._plan, self._policies, Requests(nothing, nothing, nothing, np.empty(0)), False)
        except Exception as error:  # the compiler raises errors of many kinds
            raise explain_failure(game, error, snapshot.files) from None

    def play(self, requests: Requests) -> bool:
        """Fill in the payoffs, and say whether any dice were thrown. Each playout has its seed, whatever its thread."""
        drew: list[bool] = []

        def play_slice(part: slice) -> None:
            began, size = time.perf_counter(), part.stop - part.start
            drew.append(self._play(requests.part(part)))
            if size >= self._slice_size:
                self._slice_size = 1 + int(size * _SECONDS_A_SLICE / (time.perf_counter() - began))

        if not self._slice_size:
            play_slice(slice(0, _FIRST_SLICE))
            requests = requests.part(slice(_FIRST_SLICE, None))
        in_slices(play_slice, len(requests.seeds), self._slice_size)
        return any(drew)

    def _play(self, requests: Requests) -> bool:
        arguments = self._root, self._plan, self._policies, requests, self.uses_global_dice
        if self.uses_global_dice:
            # Each thread has its own of Numba's generators, so a new one leaves the caller's as they were.
            with ThreadPoolExecutor(1) as apart:
                status, drew = apart.submit(play_cells, *arguments).result()
        else:
            status, drew = uninterrupted(play_cells, *arguments)
        if status != DONE:
            raise playout_error(status)
        return drew


def can_hold(moves: Iterable[object]) -> bool:
    """Whether a kernel can take these as moves."""
    return all(isinstance(move, int | np.integer) and -(2**63) <= move < 2**63 for move in moves)


def _in_arrays(side: Side) -> Side:
    return Side(np.array(side.moves, np.int64), np.array(side.is_script), np.array(side.numbers, np.int64))
