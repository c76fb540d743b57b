"""Playouts in plain Python."""

from gametheory.core.checks import check_is_new
from gametheory.core.protocols import SimultaneousPosition, UsersPosition
from gametheory.core.rng import Dice, global_generator, seed_globals, seeded
from gametheory.core.watching import left_unchanged
from gametheory.errors import GameError, LimitError
from gametheory.search.budget import MAX_DEPTH
from gametheory.search.playouts.cells import Plan, Requests, play_cell
from gametheory.search.playouts.playout import Policies
from gametheory.search.playouts.streams import Stream
from gametheory.search.runner import DONE, TOO_DEEP, fault_error


class PlainPlayer:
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
        cells = zip(requests.i.tolist(), requests.j.tolist(), requests.seeds.tolist(), strict=True)
        for k, (i, j, seed) in enumerate(cells):
            if self.uses_global_dice:
                seed_globals(seed)
            payoff, status, drew_now = play_cell(
                self._root, self._plan, check_is_new, self._policies, streams, i, j, seed
            )
            if status != DONE:
                raise playout_error(status)
            requests.payoffs[k], drew = payoff, drew or drew_now
        return drew


def playout_error(status: int) -> GameError:
    if status != TOO_DEEP:
        return fault_error(status)
    return LimitError(
        f"a playout went on for over {MAX_DEPTH:,} moves. Give gt.playouts a length, the number of turns to play "
        "before the score is taken, or let the game end: by having no moves left or, if it has no method moves, by "
        "is_over() or a policy that returns None"
    )
