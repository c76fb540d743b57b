"""The best response to players whose play is fixed.

The other player then faces only chance, so alpha-beta finds it. With loops or a discount, the Markov solver does.
"""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.checks import has_ended
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    after_moves,
    chances_of,
    has_usable_key,
    is_over,
    key_of,
    reward_of,
    throws_dice,
)
from gametheory.core.streams import Stream
from gametheory.core.turns import AtOnce, as_simultaneous
from gametheory.errors import GameError
from gametheory.markov.from_position import MarkovWalk, unrecognisable
from gametheory.markov.game import MarkovGame
from gametheory.markov.solution import MarkovSolution
from gametheory.markov.solver import solve_markov
from gametheory.matrix.types import Floats
from gametheory.search.alphabeta.search import Options, search_turns
from gametheory.search.budget import TO_THE_END, Budget
from gametheory.search.opponents import Opponent, is_cut, position_in
from gametheory.search.runner import EndlessError

THROWS = 32  # that stand for all the ways in which a game's own dice can fall


def outcomes_of(position: Position, moves: Sequence[Move]) -> list[tuple[float, UsersPosition]]:
    """Where these moves may lead, by probability. Only a game that throws its own dice has several: a sample."""
    if not throws_dice(position):
        return [(1.0, after_moves(position, moves))]
    dice, found = Stream(), dict[Hashable, tuple[float, Position]]()
    for place in _even_throws():
        dice.place[0] = place
        after = after_moves(position, moves, dice)
        key = own if has_usable_key(own := own_position(after)) else place
        found[key] = found.get(key, (0.0,))[0] + 1 / THROWS, after
    return list(found.values())


@functools.cache
def _even_throws() -> list[int]:
    """Places in the stream whose first numbers are spread evenly, so that one draw has nearly its true odds."""
    dice, spare = Stream(), 128

    def first_number(place: int) -> float:
        dice.place[0] = place
        return dice.random()

    return sorted([k << 32 for k in range(THROWS * spare)], key=first_number)[spare // 2 :: spare]


class Response(NamedTuple):
    """Player 1's `value`, and a function that gives the free player's move."""

    value: float
    to_the_end: bool
    move: Callable[[], Move]


class Responder:
    """Finds the free player's best move against the same opponents, in one position after another.

    A game with loops is solved whole, and the solution is kept. It has the `discount`, or else `if_endless`.
    """

    def __init__(self, discount: float = 1.0, if_endless: float = 1.0) -> None:
        self._searches, self._discount = discount == 1, if_endless if discount == 1 else discount
        self._solutions: list[MarkovSolution] = []

    def respond(self, position: Position, opponents: Sequence[Opponent], budget: Budget) -> Response:
        """With two opponents no player is free, and the value is their result.

        If `position` is over candidates, the opponents must have been `joined` to it.
        """
        game = as_simultaneous(position)
        counts_turns = is_cut(position) and budget.depth != TO_THE_END
        evaluate = Candidates.of(position).evaluate
        ground = _Ground(
            free=3 - opponents[0].player if len(opponents) == 1 else None,
            is_wrapped=position_in(game) is not game,
            is_evaluated=evaluate is not None,
            discount=evaluate.discount if isinstance(evaluate, Batched) else 1.0,
            has_dice=throws_dice(position),
            merges=all(opponent.model.follows_key for opponent in opponents),
            has_memory=any(opponent.model.uses_memory for opponent in opponents),
        )
        facing = _Facing(ground, game, tuple(opponents), budget.depth if counts_turns else math.inf)
        if self._searches:
            try:
                found = search_turns(facing, budget, Options(ordering=False))
                return Response(found.first_players_value, found.reach.to_the_end, lambda: found.move)
            except EndlessError:
                if budget.depth != TO_THE_END or budget.is_open_ended:
                    raise
                self._searches = False
        if ground.is_evaluated:
            raise GameError("evaluate= scores positions at a depth limit, so give a depth and no discount")
        if not has_usable_key(position_in(game)):
            if not has_usable_key(key_of(position_in(game))):
                raise GameError(unrecognisable(position_in(game)))
            facing = replace(facing, ground=replace(ground, merges=True))
        return self._from_solution(facing)

    def _from_solution(self, facing: "_Facing") -> Response:
        # The oldest solution that knows a position goes first, so that the moves cannot lead round in a circle.
        solution = next((known for known in self._solutions if facing in known), None)
        if solution is None:
            self._solutions.append(solution := solve_markov(facing, self._discount))
        if facing not in solution:
            return Response(solution.value, True, lambda: None)
        value = float(solution.values[solution.state_of(facing)])
        return Response(value, True, lambda: facing.moves()[int(solution.strategy(facing, facing.player()).argmax())])


def game_against(opponent: Opponent, walk: MarkovWalk, game: MarkovGame, known: Floats | None = None) -> MarkovGame:
    """The `game` that was walked, with `opponent`'s moves left to chance.

    Unless all its strategies are `known`, as one flat array, it is asked where its play can lead.
    """
    fixed, free = opponent.player, 3 - opponent.player
    move_of, starts, first_cells = game.moves_by_cell(fixed), game.move_starts[fixed - 1].tolist(), game.starts.tolist()
    weights, reached = np.ones(starts[-1]) if known is None else known, np.zeros(len(game), bool)
    states, reached[0] = np.array([0]), True
    while len(states):
        for state in states[game.shapes[states, fixed - 1] > 1].tolist() if known is None else ():
            weights[starts[state] : starts[state + 1]] = opponent.strategy(as_simultaneous(walk.positions[state]))
        cells = np.array([cell for state in states.tolist() for cell in range(*first_cells[state : state + 2])])
        states = np.unique(game.transitions[cells[weights[move_of[cells]] > 0]].indices)
        states = states[~reached[states]]
        reached[states] = True
    weights = weights * np.repeat(reached, game.shapes[:, fixed - 1])  # so the game ends at once in the other states
    mixing = scipy.sparse.csr_array((weights[move_of], (game.moves_by_cell(free), np.arange(len(move_of)))))
    shapes = np.where(np.arange(1, 3) == fixed, 1, game.shapes)
    return MarkovGame(mixing @ game.rewards, mixing @ game.transitions, shapes=shapes)


@dataclass(frozen=True, slots=True)
class _Ground:
    """What holds for a whole search. `merges` says that positions with the same `key()` are played alike."""

    free: int | None
    is_wrapped: bool  # the game is not the user's own position
    is_evaluated: bool
    discount: float  # the evaluator's
    has_dice: bool
    merges: bool
    has_memory: bool


_Way: TypeAlias = tuple[float, Move, Move, tuple[Opponent, ...]]
"""A way in which the opponents may move: its chance, each player's move or `_FREE`, and how they are afterwards."""

_FREE = object()


@dataclass(eq=False, slots=True)
class _Facing:
    """The free player chooses a move, and then chance makes the opponents' moves.

    Over candidates it counts its own `turns_left`, so that a position that is only scored is never built.
    """

    ground: _Ground
    game: SimultaneousPosition
    opponents: tuple[Opponent, ...]
    turns_left: float
    played: int = 0
    chosen: tuple[Move, ...] = ()  # the free player's move, once it has been made
    ways: list[_Way] | None = None

    def player(self) -> int:
        return self.ground.free or 1

    def moves(self) -> Sequence[Move]:
        if not self.turns_left:
            return []
        sides, free = (self.game.moves(1), self.game.moves(2)), self.ground.free
        if has_ended(len(sides[0]), len(sides[1])):
            return []
        return sides[free - 1] if free else [None]

    def _ways(self) -> list[_Way]:
        if self.ways is None:
            ways: list[_Way] = [(1.0, _FREE, _FREE, ())]
            for opponent in self.opponents:
                replies, is_first = opponent.replies(self.game), opponent.player == 1
                ways = [
                    (
                        so_far * chance,
                        move if is_first else one,
                        two if is_first else move,
                        (*others, opponent if belief is opponent.belief else opponent._replace(belief=belief)),
                    )
                    for so_far, one, two, others in ways
                    for move, chance, belief in replies
                ]
            self.ways = ways
        return self.ways

    def play(self, move: Move) -> "_Facing":
        return _Facing(self.ground, self.game, self.opponents, self.turns_left, self.played, (move,), self._ways())

    def reward(self, move: Move) -> float:
        if not hasattr(self.game, "reward"):
            return 0.0
        paid = sum(
            chance * reward_of(self.game, (move if one is _FREE else one, move if two is _FREE else two))
            for chance, one, two, _ in self._ways()
        )
        return paid * self.ground.discount**self.played

    def chances(self) -> list[tuple[float, "_Facing"]]:
        ground, game, left, played = self.ground, self.game, self.turns_left, self.played
        if self.chosen:
            [move], outcomes, left, played = self.chosen, [], left - 1, played + 1
            for chance, one, two, opponents in self._ways():
                one, two = move if one is _FREE else one, move if two is _FREE else two
                if ground.has_dice:
                    for share, after in self._outcomes((one, two)):
                        outcomes.append((chance * share, _Facing(ground, after, opponents, left, played)))
                else:
                    outcomes.append((chance, _Facing(ground, game.step(one, two), opponents, left, played)))
            return outcomes
        if not hasattr(game, "chances"):
            return []
        if ground.is_evaluated and not left and not isinstance(game, AtOnce):
            return []  # its cell has them all
        return [(chance, _Facing(ground, after, self.opponents, left, played)) for chance, after in chances_of(game)]

    def _outcomes(self, moves: tuple[Move, Move]) -> list[tuple[float, SimultaneousPosition]]:
        game, ground = self.game, self.ground
        if isinstance(game, AtOnce):
            return [
                (chance, AtOnce(after)) for chance, after in outcomes_of(game.game, [moves[game.game.player() - 1]])
            ]
        if not (ground.is_evaluated and self.turns_left == 1):
            return outcomes_of(game, moves)
        return [(1.0, game.step(*moves))]

    def score(self) -> float:
        """A result counts in the turn that reached it, and a value a turn later. A cell has had that last discount."""
        game, discount = self.game, self.ground.discount
        is_a_value = discount < 1 and isinstance(game, AtOnce) and not is_over(game)
        return game.score() * discount ** max(0, self.played - 1 + is_a_value)

    def key(self) -> Hashable:
        ground = self.ground
        if self.chosen:
            return None  # it is met only by way of the position before it
        if ground.is_evaluated:
            return self
        position: UsersPosition = position_in(self.game) if ground.is_wrapped else self.game
        memories = self.opponents if ground.has_memory else None
        return key_of(position) if ground.merges else position, self.turns_left, ground.free, memories
