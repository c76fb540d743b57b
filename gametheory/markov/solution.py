"""What `solve_markov` returns, and what it says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gametheory import display
from gametheory._runtime.kernel import is_ours
from gametheory.core.compiled import is_compiled
from gametheory.core.policies import Mixed, TrustedPolicy
from gametheory.core.protocols import Move, UsersPosition, has_usable_key, is_simultaneous, labels_of
from gametheory.core.walk import Walk, identity_of
from gametheory.errors import GameError, player_number
from gametheory.markov.bellman import matrix_at
from gametheory.markov.equilibria import Equilibrium
from gametheory.markov.game import MarkovGame, StatePosition
from gametheory.markov.responses import ROUNDING
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class MarkovSolution:
    """The values and both stationary policies, with their proof. All values are player 1's.

    Attributes:
        value, lower, upper: For the start, which is state 0. Player 1's policy gets at least `lower` against the
            best response, and player 2's concedes at most `upper`.
        values, lowers, uppers: The same by state.
        solved: Whether the bounds have closed in every state. Where they have not, the value is an estimate.
        row, col: Each player's probabilities by state and move. A state with fewer moves is padded with zeros.
        policy: Both policies as a function of (position, player), which serves as a bot.
        positions: The position of each state.
    """

    game: MarkovGame
    discount: float
    values: Floats
    lowers: Floats
    uppers: Floats
    _found: Equilibrium
    _walk: Walk | None

    _repr_html_ = display.notebook_view

    @property
    def value(self) -> float:
        return float(self.values[0])

    @property
    def lower(self) -> float:
        return float(self.lowers[0])

    @property
    def upper(self) -> float:
        return float(self.uppers[0])

    @property
    def solved(self) -> bool:
        return bool(self._found.closed().all())

    @cached_property
    def row(self) -> Floats:
        return self._by_state(1)

    @cached_property
    def col(self) -> Floats:
        return self._by_state(2)

    @property
    def policy(self) -> "StationaryPolicy":
        return StationaryPolicy(self)

    @property
    def positions(self) -> Sequence[UsersPosition]:
        return self._walk.positions if self._walk else [*map(self.game.position, range(len(self.game)))]

    def __contains__(self, position: UsersPosition) -> bool:
        if self._walk:
            return identity_of(position) in self._walk.states
        if not isinstance(position, StatePosition) or position.state not in range(len(self.game)):
            return False
        return np.array_equal(position.game.shapes[position.state], self.game.shapes[position.state])

    def state_of(self, position: UsersPosition) -> int:
        """The position's place in `values`, `row` and `col`."""
        if position not in self:
            raise GameError(f"this is not a position with a move to make in the game that was solved:\n{position!r}")
        return self._walk.states[identity_of(position)] if self._walk else position.state

    def matrix(self, position: UsersPosition = None) -> MatrixGame:
        """The matrix game at a position, by default the start. A cell is its reward and the value of what follows."""
        position = self.start if position is None else position
        payoffs = self._payoffs(position, self.discount, self.values)
        if not np.isfinite(payoffs).all():
            raise GameError("some moves here lead to rewards without end, so give a discount below 1")
        return MatrixGame(payoffs, _labels(position, 1), _labels(position, 2))

    def strategy(self, position: UsersPosition, player: int) -> Floats:
        """`player`'s probability for each of its moves."""
        state, found = self.state_of(position), self._found
        known = self._walk.positions[state] if self._walk else position
        is_built_in = is_ours(type(position)) and is_compiled(position)
        if not (is_built_in or position is known or (has_usable_key(known) and position == known)):
            # A key may join mirror images, whose moves do not match.
            here, there = (self._payoffs(each, found.discount, found.estimates) for each in (position, known))
            if not np.allclose(here, there, rtol=0, atol=ROUNDING * found.size):
                return solve(here).row if player == 1 else solve(here).col
        return found.policy(player_number(player))[slice(*self.game.move_starts[player - 1][state : state + 2])]

    def extent(self) -> str:
        discount = "no discount" if self.discount == 1 else f"discount {self.discount}"
        return f"{len(self.game):,} state{'s' * (len(self.game) > 1)} with {discount}"

    def caveat(self) -> str | None:
        """What to know if the bounds have not closed."""
        if not (is_open := ~self._found.closed()).any():
            return None
        state = int(is_open.argmax())
        lower, upper = display.together(self._as_shown(self.lowers[state]), self._as_shown(self.uppers[state]))
        cause = "play lasts so long that rounding errors add up"
        if self._found.discount != self.discount:
            cause = "play need not end, and then no stationary policy need be optimal. A discount below 1 cures that"
        return (
            f"The bounds did not close in {is_open.sum():,} of {len(is_open):,} states: in state {state}, the value is "
            f"only known to lie from {lower} to {upper}. In this game {cause}."
        )

    def to_dict(self) -> dict[str, object]:
        """The solution as plain values that JSON can hold, with None for a value that is not finite."""
        start = {"value": self.value, "lower": self.lower, "upper": self.upper}
        by_state = {"values": self.values, "lowers": self.lowers, "uppers": self.uppers}
        numbers = {name: np.where(np.isfinite(x), x, np.array(None)).tolist() for name, x in (start | by_state).items()}
        policies = {"row": self.row.tolist(), "col": self.col.tolist()}
        return numbers | policies | {"discount": self.discount, "solved": self.solved}

    def blocks(self) -> list[display.Block]:
        """What the solution says, for any medium to show."""
        value, gap = self._as_shown(self.value), self.upper - self.lower
        blocks: list[display.Block] = [
            ["V = " if self._found.closed()[0] else "V is about ", value, f" for player 1, from {self.extent()}"],
            self.caveat() or f"Best responses to both policies prove it{f' to within {gap:.0e}' if gap else ''}.",
        ]
        for player in (1, 2) if self.start in self else ():
            if _moves(self.start, player):
                labels, weights = _labels(self.start, player), self.strategy(self.start, player)
                blocks.append(display.Strategy(f"At the start, player {player} plays", player, labels, weights))
        return blocks

    def __repr__(self) -> str:
        return display.as_text(self.blocks())

    @property
    def start(self) -> UsersPosition:
        return self._walk.positions[0] if self._walk else self.game.position()

    def _as_shown(self, value: float) -> float:
        return display.Computed(value, 1e-12 * self._found.size)

    def _payoffs(self, position: UsersPosition, discount: float, values: Floats) -> Floats:
        state = self.state_of(position)
        if self._walk is None or position is self._walk.positions[state]:
            return matrix_at(self.game, discount, values, state)
        cells = self._walk.turn(position).cells
        payoffs = [now + discount * sum(p * values[k] for k, p in later.items()) for now, later in cells]
        return np.reshape(payoffs, self.game.shapes[state])

    def _by_state(self, player: int) -> Floats:
        counts = self.game.shapes[:, player - 1]
        padded = np.zeros((len(counts), counts.max()))
        padded[np.arange(counts.max()) < counts[:, None]] = self._found.policy(player)
        return padded


@dataclass(frozen=True, eq=False, repr=False)
class StationaryPolicy(TrustedPolicy):
    """Gives the probabilities of a player's moves in any position of a game that has been solved."""

    solution: MarkovSolution
    follows_key = False
    __name__ = "markov_policy"

    def __call__(self, position: UsersPosition, player: int) -> Mapping[Move, float]:
        weights = self.solution.strategy(position, player).tolist()
        if not (moves := _moves(position, player)):
            raise GameError(f"it is not player {player}'s turn")
        return Mixed(zip(moves, weights, strict=True)).as_dict()


def _moves(position: UsersPosition, player: int) -> list[Move]:
    if is_simultaneous(position):
        return list(position.moves(player))
    return list(position.moves()) if position.player() == player else []


def _labels(position: UsersPosition, player: int) -> Sequence[object]:
    if isinstance(position, StatePosition):
        return display.default_labels(player, len(position.moves(player)))
    return labels_of(position, moves) if (moves := _moves(position, player)) else ["waits"]
