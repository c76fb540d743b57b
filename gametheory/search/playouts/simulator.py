"""The function that `gt.estimate` calls for playouts: it deals out the seeds, and plays compiled or in plain Python."""

import math
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import FunctionType
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from gametheory._runtime import progress
from gametheory._runtime.kernel import uninterrupted
from gametheory._runtime.snapshots import snapshot_for
from gametheory._runtime.threads import in_slices
from gametheory.core.checks import check_is_new
from gametheory.core.compile_errors import check_fits, explain_failure
from gametheory.core.compiled import is_compiled
from gametheory.core.guard import left_unchanged
from gametheory.core.protocols import (
    Move,
    SimultaneousPosition,
    UsersPosition,
    has_method,
    is_script,
    name_of,
    offers,
    throws_dice,
)
from gametheory.core.rng import Dice, global_generator, seed_globals, seeded
from gametheory.core.streams import Stream
from gametheory.errors import GameError, LimitError
from gametheory.matrix.types import Floats, Integers
from gametheory.search.budget import MAX_DEPTH
from gametheory.search.playouts.playout import (
    AtRandom,
    Plan,
    Policies,
    Requests,
    Side,
    occurrences,
    play_cell,
    play_cells,
)
from gametheory.search.playouts.scripts import PlainPolicies, Script, compiled_policies
from gametheory.search.playouts.unlisted import Unlisted
from gametheory.search.runner import DONE, TOO_DEEP, fault_error

PolicyPair = tuple[Script | None, Script | None]

# Compiling takes seconds, and a bot may make new scripts every turn. So a script is compiled only once it has been
# in this many playouts. The results are the same either way.
PLAIN_PLAYOUTS = 25_000
_playouts_of: WeakKeyDictionary[Script, float] = WeakKeyDictionary()

_SEEDS = 2**62
_SECONDS_A_SLICE = 0.002  # long enough to be worth a thread, and short enough to let Ctrl-C through
_FIRST_SLICE = 8


def shared_seeds(i: Integers, j: Integers, shape: tuple[int, int], rng: np.random.Generator, seeds: int) -> Integers:
    """One of so many `seeds` for each playout. The r-th of every cell gets the same, so luck cancels between cells."""
    layers = occurrences(np.ravel_multi_index((i, j), shape), shape[0] * shape[1])
    return rng.integers(seeds, size=layers.max(initial=0) + 1)[layers]


class PlayoutSimulator:
    """The cells share their seeds, but for the share `apart` of the playouts, which each have their own."""

    __name__ = "playouts"

    def __init__(
        self,
        game: UsersPosition,
        rows: Sequence[Move],
        cols: Sequence[Move],
        policies: PolicyPair,
        turns: int,
        apart: float,
    ) -> None:
        self._arguments = game, rows, cols, policies, turns, apart
        self._game, self._shape, self._apart = game, (len(rows), len(cols)), apart
        scripts: list[Script | None] = []
        sides = _side(rows, policies[0], scripts), _side(cols, policies[1], scripts)
        self._scripts = tuple(scripts)
        own = game.default_parts(None, None) if offers(game, "default_parts") else None
        lists_moves = has_method(game, "moves") and not own
        if not own:
            _require_methods(game, needs_moves=turns > 0 and None in scripts)
        # A plain game may turn into a class that has chances.
        self._plan = plan = Plan(*sides, turns, has_chance=not is_compiled(game) or offers(game, "chances"))
        players = AtRandom() if lists_moves and scripts == [None] else PlainPolicies(scripts)
        self._plain = _PlainPlayer(game, game if lists_moves else Unlisted(game, own), plan, players)
        self._compiled: _CompiledPlayer | None = None
        self._may_compile = is_compiled(game) and lists_moves and all(_can_hold(side.moves) for side in sides)
        self._may_compile &= all(isinstance(script, FunctionType | None) for script in scripts)
        if self._may_compile:
            check_fits(game)
            if scripts == [None]:
                self._compiled = _CompiledPlayer(game, plan, ())

    def __reduce__(self) -> tuple[type["PlayoutSimulator"], tuple[object, ...]]:
        return type(self), self._arguments

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def __call__(self, i: ArrayLike, j: ArrayLike, rng: np.random.Generator) -> Floats:
        i, j = np.array(i, np.int64), np.array(j, np.int64)
        untouched = rng.bit_generator.state
        seeds = shared_seeds(i, j, self._shape, rng, _SEEDS)
        if self._apart:
            seeds = np.where(rng.random(len(i)) < self._apart, rng.integers(_SEEDS, size=len(i)), seeds)
        requests = Requests(i, j, seeds, np.empty(len(i)))
        if not self._play(requests):
            rng.bit_generator.state = untouched  # which tells `estimate` that the cells may be exact
        return requests.payoffs

    def _play(self, requests: Requests) -> bool:
        """Fill in the payoffs, and say whether any dice were thrown."""
        scripts = [script for script in self._scripts if script is not None]
        if self._may_compile and not self._compiled:
            for script in scripts:
                _playouts_of[script] = _playouts_of.get(script, 0) + len(requests.seeds)
            if all(_playouts_of[script] > PLAIN_PLAYOUTS for script in scripts):
                self._compile(scripts)
        if not self._compiled:
            return self._plain.play(requests)
        try:
            return self._compiled.play(requests)
        except Exception:
            if scripts:
                self._plain.play(requests)  # it meets the same fault, and can name the script and its move
            raise

    def _compile(self, scripts: list[Script]) -> None:
        """Scripts stay plain if they must, or if global generators are used: Numba's would give other draws."""
        self._may_compile = False
        if self._plain.uses_global_dice:
            return
        try:
            player = _CompiledPlayer(self._game, self._plan, self._scripts)
        except GameError:
            progress.say(
                f"Playouts by {', '.join(map(name_of, scripts))} stay in plain Python: Numba cannot compile them."
            )
            _playouts_of.update(dict.fromkeys(scripts, -math.inf))  # so that a bot does not try again at every turn
        else:
            self._compiled = None if player.uses_global_dice else player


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


class _PlainPlayer:
    """Plays `root`, which is the `game` or a view of it."""

    def __init__(self, game: UsersPosition, root: SimultaneousPosition, plan: Plan, policies: Policies) -> None:
        self._game, self._root, self._plan, self._policies = game, root, plan, policies
        self.uses_global_dice = False

    def play(self, requests: Requests) -> bool:
        """Fill in the payoffs, and say whether any dice were thrown.

        Seeding the global generators can cost more than a playout, so it begins only once they are seen to be used.
        The playouts so far are then repeated, so the results are as if it had always been done.
        """
        with seeded(0), left_unchanged(self._game):
            if not self.uses_global_dice:
                dice, drew = Dice([global_generator("random"), global_generator("numpy")]), False
                for part in slice(1), slice(1, None):
                    drew |= self._play(requests.part(part))
                    if dice.were_thrown():
                        break
                else:
                    return drew
            self.uses_global_dice = True
            self._play(requests)
            return True

    def _play(self, requests: Requests) -> bool:
        streams, drew = (Stream(), Stream(), Stream()), False
        dice = streams[0] if throws_dice(self._game) else None
        cells = zip(requests.i.tolist(), requests.j.tolist(), requests.seeds.tolist(), strict=True)
        for k, (i, j, seed) in enumerate(cells):
            if self.uses_global_dice:
                seed_globals(seed)
            payoff, status, drew_now = play_cell(
                self._root, self._plan, check_is_new, self._policies, streams, dice, i, j, seed
            )
            if status != DONE:
                raise _playout_error(status)
            requests.payoffs[k], drew = payoff, drew or drew_now
        return drew


def _playout_error(status: int) -> GameError:
    if status != TOO_DEEP:
        return fault_error(status)
    return LimitError(
        f"a playout went on for over {MAX_DEPTH:,} moves. Give gt.playouts a length, the number of turns to play "
        "before the score is taken, or let the game end: by having no moves left or, if it has no method moves, by "
        "is_over() or a policy that returns None"
    )


class _CompiledPlayer:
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
            raise _playout_error(status)
        return drew


def _can_hold(moves: Iterable[object]) -> bool:
    """Whether a kernel can take these as moves."""
    return all(isinstance(move, int | np.integer) and -(2**63) <= move < 2**63 for move in moves)


def _in_arrays(side: Side) -> Side:
    return Side(np.array(side.moves, np.int64), np.array(side.is_script), np.array(side.numbers, np.int64))
