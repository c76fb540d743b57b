"""`playouts`: an evaluator for any simultaneous game."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from gametheory.core.checks import bound_of
from gametheory.core.protocols import Move, MoveGenerator, UsersPosition, has_ended, is_script, offers
from gametheory.errors import GameError, LimitError, whole_number
from gametheory.matrix.sampled.confidence import Interval
from gametheory.matrix.sampled.result import Estimate
from gametheory.matrix.sampled.sampler import Hints
from gametheory.search.budget import MAX_DEPTH, TO_THE_END
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.playouts.scripts import Script, takes_random
from gametheory.search.playouts.simulator import PlayoutSimulator, PolicyPair

# Without limits, only the samples can show a rare event. If all cells shared all their luck, it would hide from them
# all at once: 20,000 playouts of 169 cells would be 118 draws.
_APART = 0.25
_MOST_TURNS_OF_CANDIDATES = 250_000  # for each worker; in Planet Wars, about 10 minutes


def playouts(
    samples: int | None = 20_000,
    seed: int | None = 0,
    policy: Script | Sequence[Script | None] | None = None,
    length: int | None = None,
    *,
    seconds: float | None = None,
    tolerance: float | None = None,
    limits: Interval | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SampledEvaluator:
    """An evaluator that scores each cell by playing the game out. `compare` then gives a 95% interval on V.

    A playout's result is its rewards and its last `score()`. The cells share most of their random numbers. A
    candidate may be a script: a function like `policy`, which makes its player's moves from this turn on.

    Args:
        samples: How many playouts to spend on a matrix, in all.
        seed: The same seed gives the same result, on any number of cores.
        policy: How play goes on after the first turn: by default, at random. A function of (position, player) or
            (position, player, random) returns a move, or a dict of probabilities by move. Give one for both players,
            or a pair. In a game that has no `moves`, it returns None when the game is over.
        length: The most turns to play after the first. By default, to the end of the game.
        limits: The least and the greatest possible result, so that the interval allows for any that no playout has
            met. By default the game's `bound()` gives them, if it has one.
        seconds, tolerance, workers, scheduler: As for `gt.estimate`.

    Returns:
        What to pass as `evaluate=`.

    Example:
        >>> import gametheory as gt
        >>> low, high = gt.compare(gt.games.goofspiel(6), evaluate=gt.playouts(samples=20_000)).interval
        >>> -1 < low < 0 < high < 1
        True
    """
    pair = tuple(policy) if isinstance(policy, Sequence) else (policy, policy)
    if len(pair) != 2 or not all(each is None or callable(each) for each in pair):
        raise GameError(f"policy must be a function of (position, player), or a pair of them, not {policy!r:.100}")
    for each in pair:
        if each is not None:
            takes_random(each)
    return Playouts(
        (pair[0], pair[1]),
        None if length is None else whole_number("length", length, 0, MAX_DEPTH),
        samples=samples,
        seed=seed,
        limits=limits,
        seconds=seconds,
        tolerance=tolerance,
        workers=workers,
        scheduler=scheduler,
    )


@dataclass(frozen=True)
class Playouts(SampledEvaluator):
    policies: PolicyPair
    length: int | None

    __name__ = "playouts"
    measure = None  # whatever the game's own score does

    def with_moves(self, moves: MoveGenerator) -> "Playouts":
        def any_candidate(position: UsersPosition, player: int, random: Random) -> Move:
            candidates = list(moves(position, player))
            if not candidates and has_ended(0, len(list(moves(position, 3 - player)))):
                return None
            return random.choice(candidates)

        first, second = self.policies
        return replace(self, policies=(first or any_candidate, second or any_candidate))

    @property
    def _turns(self) -> int:
        return TO_THE_END if self.length is None else self.length

    def simulator(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> PlayoutSimulator:
        has_limits = self.limits is not None or bound_of(position) < math.inf
        return PlayoutSimulator(position, rows, cols, self.policies, self._turns, 0 if has_limits else _APART)

    def hints(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Hints:
        is_scripted = self.length == 0 or any(self.policies) or any(map(is_script, [*rows, *cols]))
        return Hints(bound_of(position), True, is_scripted or offers(position, "default_parts"))

    def estimate(self, position: UsersPosition, rows: Sequence[Move], cols: Sequence[Move]) -> Estimate:
        sides = zip(self.policies, (rows, cols), strict=True)
        plays_at_random = any(policy is None and not all(map(is_script, side)) for policy, side in sides)
        if plays_at_random and offers(position, "default_parts") and self.samples and self.seconds is None:
            self._refuse_a_long_wait(position, self.samples)
        return super().estimate(position, rows, cols)

    def _refuse_a_long_wait(self, position: UsersPosition, samples: int) -> None:
        """Making candidates at every turn is so slow that the default budget could take hours."""
        parts, random, turns = position.default_parts(None, None), Random(0), 0
        while turns < self._turns and not parts.is_over(position):
            position, turns = position.step(*(random.choice(parts.moves(position, p)) for p in (1, 2))), turns + 1
            if samples * turns > _MOST_TURNS_OF_CANDIDATES * (self.workers or 1):
                raise LimitError(
                    f"{samples:,} playouts of this game would make candidates for over {samples * turns:,} turns. That "
                    "takes many minutes, so give gt.playouts fewer samples, a length such as 5, or the seconds that "
                    "you will wait"
                )
