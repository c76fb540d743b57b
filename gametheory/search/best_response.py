"""The best response to players whose play is fixed.

The other player then faces only chance, so alpha-beta finds it. With loops or a discount, the Markov solver does.
"""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, Protocol, TypeAlias, cast

import numpy as np
import scipy

from gametheory.core.batched import Batched
from gametheory.core.candidates import ALL_MOVES, Candidates, own_position
from gametheory.core.checks import has_ended
from gametheory.core.grown_moves import Grower
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    after_moves,
    as_sequence,
    chances_of,
    has_usable_key,
    is_over,
    is_script,
    key_of,
    name_of,
    reward_of,
    takes_turns,
    throws_dice,
)
from gametheory.core.streams import Stream
from gametheory.core.turns import AtOnce, as_simultaneous, unwrapped
from gametheory.errors import GameError, IllegalMoveError
from gametheory.markov.from_position import MarkovWalk, unrecognisable
from gametheory.markov.game import MarkovGame
from gametheory.markov.solution import MarkovSolution
from gametheory.markov.solver import solve_markov
from gametheory.matrix.types import Floats, index_of
from gametheory.search.alphabeta.search import Options, search_turns
from gametheory.search.budget import TO_THE_END, Budget
from gametheory.search.runner import EndlessError

Memory: TypeAlias = dict[str, object]

THROWS = 32  # that stand for all the ways in which a game's own dice can fall


@dataclass(frozen=True)
class Belief:
    """What a player may remember, to one who has seen its moves but not its dice.

    `chances` has a digest of each of the `memories`, with its probability. An empty memory's digest is "".
    """

    chances: tuple[tuple[str, float], ...]
    memories: tuple[Memory, ...] = field(compare=False)

    @classmethod
    def mixture(cls, parts: Iterable[tuple[float, "Belief"]]) -> "Belief":
        """The belief when each of `parts` is as likely as its weight says."""
        weights: dict[str, float] = {}
        memories = {}
        for weight, belief in parts:
            for (name, chance), memory in zip(belief.chances, belief.memories, strict=True):
                weights[name], memories[name] = weights.get(name, 0.0) + weight * chance, memory
        names, total = sorted(weights), sum(weights.values())
        return cls(tuple((name, weights[name] / total) for name in names), tuple(memories[name] for name in names))


BLANK = Belief((("", 1.0),), ({},))


class Reply(NamedTuple):
    """A move, its probability, and the belief once it has been seen."""

    move: Move
    chance: float
    belief: Belief = BLANK


class Model(Protocol):
    """How a player plays.

    Attributes:
        follows_key: Whether it treats positions with the same `key()` alike.
        uses_memory: Whether its play may depend on how a position was reached.
    """

    follows_key: bool
    uses_memory: bool

    def __hash__(self) -> int: ...

    def replies(
        self, position: UsersPosition, player: int, belief: Belief = BLANK, scripts: Sequence[Move] = ()
    ) -> list[Reply]:
        """Its distinct moves. If the player's candidates are `scripts`, a script that it chooses stays a script."""


class Opponent(NamedTuple):
    """`player` follows `model`, and `belief` is what it may remember.

    Over candidates that belief holds at every depth, since a position's candidates cannot depend on the way there.
    """

    model: Model
    player: int
    belief: Belief = BLANK

    def replies(self, game: SimultaneousPosition) -> list[Reply]:
        """Its replies, each with the game's own object for the move."""
        legal, position = as_sequence(game.moves(self.player)), _own(game)
        only_waits = isinstance(game, AtOnce) and position.player() != self.player
        if only_waits or (len(legal) == 1 and not self.model.uses_memory):
            return [Reply(legal[0], 1.0, self.belief)]
        cut = is_cut(game)
        replies = []
        for reply in self.model.replies(position, self.player, self.belief, _scripts(legal) if cut else ()):
            if (index := index_of(legal, reply.move)) is None:
                raise IllegalMoveError(
                    f"player {self.player}'s policy chose {reply.move!r}, but the legal moves are {legal}"
                )
            replies.append(Reply(legal[index], reply.chance, self.belief if cut else reply.belief))
        return replies

    def strategy(self, game: SimultaneousPosition) -> Floats:
        """Its probability for each of its moves."""
        legal = as_sequence(game.moves(self.player))
        weights = np.zeros(len(legal))
        for reply in self.replies(game):
            weights[index_of(legal, reply.move)] += reply.chance
        return weights

    def joined(self, game: SimultaneousPosition, alone: bool = False) -> SimultaneousPosition:
        """`game`, with the moves that it makes added to its candidates, or `alone` in their place."""
        if (candidates := Candidates.of(game)) is ALL_MOVES or takes_turns(game):
            return game
        joined = replace(candidates, moves=_Joined(candidates, self, alone), most=None)
        return cast(SimultaneousPosition, joined.over(own_position(game)))


@dataclass(frozen=True)
class _Joined:
    """The move generator of `Opponent.joined`."""

    candidates: Candidates
    opponent: Opponent
    alone: bool

    @property
    def __name__(self) -> str:
        return name_of(self.candidates.moves) if self.candidates.moves else "the policy"

    def __call__(self, position: UsersPosition, player: int) -> Sequence[Move]:
        moves = self.candidates.moves_at(position, player)
        if not len(moves):
            return moves
        model, other, belief = self.opponent
        if player == other:
            replies = model.replies(position, other, belief, _scripts(moves))
            return _with([] if self.alone else moves, [reply.move for reply in replies], moves)
        if isinstance(grower := self.candidates.moves, Grower):
            replies = model.replies(position, other, belief)
            chances = np.array([reply.chance for reply in replies])
            return _with(moves, [grower.respond(position, player, [reply.move for reply in replies], chances)], moves)
        return moves


def _with(moves: Sequence[Move], more: Sequence[Move], like: Sequence[Move]) -> Sequence[Move]:
    """`moves` and those of `more` that they lack, in an array if the evaluator is used to one `like` that."""
    joined = [*moves, *(move for move in more if index_of(moves, move) is None)]
    return np.array(joined) if isinstance(like, np.ndarray) else joined


def is_cut(position: Position) -> bool:
    """Whether it is a game of candidates, and not the whole game."""
    return Candidates.of(position) is not ALL_MOVES


def has_scripts(position: Position) -> bool:
    """Whether a caller's `moves=` gives whole scripts here."""
    game = cast(SimultaneousPosition, position)
    return Candidates.of(game).moves is not None and bool(_scripts([*game.moves(1), *game.moves(2)]))


def _scripts(moves: Sequence[Move]) -> list[Move]:
    return [move for move in moves if is_script(move)]


def _own(game: SimultaneousPosition) -> UsersPosition:
    return own_position(unwrapped(game))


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
        if not has_usable_key(_own(game)):
            if not has_usable_key(key_of(_own(game))):
                raise GameError(unrecognisable(_own(game)))
            facing = replace(facing, ground=ground._replace(merges=True))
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


class _Ground(NamedTuple):
    """What holds for a whole search. `merges` says that positions with the same `key()` are played alike."""

    free: int | None
    is_evaluated: bool
    discount: float  # the evaluator's
    has_dice: bool
    merges: bool
    has_memory: bool


class _Way(NamedTuple):
    """One way in which the opponents may move together: their moves by player, and how they are afterwards."""

    chance: float
    moves: dict[int, Move]
    opponents: tuple[Opponent, ...]

    def against(self, move: Move) -> tuple[Move, Move]:
        return self.moves.get(1, move), self.moves.get(2, move)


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
        if not self.turns_left or has_ended(len(self.game.moves(1)), len(self.game.moves(2))):
            return []
        return self.game.moves(self.ground.free) if self.ground.free else [None]

    def _ways(self) -> list[_Way]:
        if self.ways is None:
            self.ways = list(map(self._way, product(*(opponent.replies(self.game) for opponent in self.opponents))))
        return self.ways

    def _way(self, replies: Sequence[Reply]) -> _Way:
        chance, moves, after = 1.0, {}, []
        for (model, player, _), reply in zip(self.opponents, replies, strict=True):
            chance, moves[player] = chance * reply.chance, reply.move
            after.append(Opponent(model, player, reply.belief))
        return _Way(chance, moves, tuple(after))

    def play(self, move: Move) -> "_Facing":
        return _Facing(self.ground, self.game, self.opponents, self.turns_left, self.played, (move,), self._ways())

    def reward(self, move: Move) -> float:
        if not hasattr(self.game, "reward"):
            return 0.0
        paid = sum([way.chance * reward_of(self.game, way.against(move)) for way in self._ways()])
        return paid * self.ground.discount**self.played

    def chances(self) -> list[tuple[float, "_Facing"]]:
        ground, game, left, played = self.ground, self.game, self.turns_left, self.played
        if self.chosen:
            return [
                (way.chance * chance, _Facing(ground, after, way.opponents, left - 1, played + 1))
                for way in self._ways()
                for chance, after in self._outcomes(way.against(*self.chosen))
            ]
        if ground.is_evaluated and not left and not isinstance(game, AtOnce):
            return []  # its cell has them all
        return [(chance, _Facing(ground, after, self.opponents, left, played)) for chance, after in chances_of(game)]

    def _outcomes(self, moves: tuple[Move, Move]) -> list[tuple[float, SimultaneousPosition]]:
        game, ground = self.game, self.ground
        if ground.has_dice and isinstance(game, AtOnce):
            return [
                (chance, AtOnce(after)) for chance, after in outcomes_of(game.game, [moves[game.game.player() - 1]])
            ]
        if ground.has_dice and not (ground.is_evaluated and self.turns_left == 1):
            return outcomes_of(game, moves)
        return [(1.0, game.step(*moves))]

    def score(self) -> float:
        """A result counts in the turn that reached it, and a value a turn later. A cell has had that last discount."""
        game, discount = self.game, self.ground.discount
        is_a_value = discount < 1 and isinstance(game, AtOnce) and not is_over(game)
        return game.score() * discount ** max(0, self.played - 1 + is_a_value)

    def key(self) -> Hashable:
        if self.ground.is_evaluated:
            return self
        position = key_of(_own(self.game)) if self.ground.merges else _own(self.game)
        memories = self.opponents if self.ground.has_memory else None
        return position, self.chosen, self.turns_left, self.ground.free, memories
