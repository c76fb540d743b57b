"""Soccer and a pursuit: two players step about a grid at once, so positions recur.

Squares are numbered in reading order, from 0.
"""

import numbers
from typing import NamedTuple

from gametheory import display
from gametheory._runtime.kernel import helper
from gametheory.core.compiled import compiled
from gametheory.errors import GameError, player_number, whole_number

MAX_SIDE = 30
STEPS = "north", "south", "east", "west", "stand", "north-east", "north-west", "south-east", "south-west"
NORTH, SOUTH, EAST, WEST, STAND = range(5)
DOWN, RIGHT = (-1, 1, 0, 0, 0, -1, -1, 1, 1), (0, 0, 1, -1, 0, 1, -1, 1, -1)
_STRAIGHT = 5  # the steps that are not diagonal

# A phase below these is a pair of moves that waits for chance.
_CHOOSING, _KICK_OFF, _GOAL, _DRAWN = range(25, 29)


@compiled
class Soccer(NamedTuple):
    """The players stand on the squares `first` and `second`, and player `ball` has the ball."""

    first: int
    second: int
    ball: int
    phase: int
    width: int
    height: int
    draw: float

    def _repr_html_(self) -> str:
        return display.notebook_view(self)

    def moves(self, player: int) -> range:
        return range(_STRAIGHT if self.phase < _GOAL else 0)

    def step(self, one: int, two: int) -> "Soccer":
        after, otherwise = self.run(1, one).run(2, two), self.run(2, two).run(1, one)
        is_goal = after.phase == otherwise.phase == _GOAL and after.ball == otherwise.ball
        if is_goal or (self.draw == 0 and after == otherwise):
            return after
        return self.changed(self.ball, one * _STRAIGHT + two)

    def chances(self) -> list[tuple[float, "Soccer"]]:
        if self.phase == _KICK_OFF:
            return [(0.5, self.changed(1, _CHOOSING)), (0.5, self.changed(2, _CHOOSING))]
        if self.phase >= _CHOOSING:
            return [(1.0, self)][:0]
        one, two = divmod(self.phase, _STRAIGHT)
        outcomes, drawn = [(1.0, self)][:0], 0.0
        for after in self.run(1, one).run(2, two), self.run(2, two).run(1, one):
            stopped = 0.0 if after.phase == _GOAL else self.draw / 2
            outcomes.append((0.5 - stopped, after))
            drawn += stopped
        if drawn:
            outcomes.append((drawn, self.changed(self.ball, _DRAWN)))
        return outcomes

    def run(self, player: int, move: int) -> "Soccer":
        """The position after one player's move alone."""
        first, second, ball, phase, width, height, draw = self
        if phase == _GOAL:
            return self
        here, other = (first, second) if player == 1 else (second, first)
        there, phase = _neighbour(here, move, width, height), _CHOOSING
        if there == other:
            there, ball = here, 3 - player
        elif there == here and ball == player and move == (WEST if player == 1 else EAST):
            phase = _GOAL if self.has_goals(here // width) else phase
        if player == 1:
            return Soccer(there, second, ball, phase, width, height, draw)
        return Soccer(first, there, ball, phase, width, height, draw)

    def has_goals(self, row: int) -> bool:
        return abs(2 * row + 1 - self.height) <= 1

    def changed(self, ball: int, phase: int) -> "Soccer":
        return Soccer(self.first, self.second, ball, phase, self.width, self.height, self.draw)

    def score(self) -> float:
        """Before the end, an estimate that grows as the ball nears the goal."""
        if self.phase == _DRAWN or self.phase == _KICK_OFF:
            return 0.0
        row, column = divmod(self.first if self.ball == 1 else self.second, self.width)
        to_go = (column if self.ball == 1 else self.width - 1 - column) + abs(2 * row + 1 - self.height) // 2
        return (3 - 2 * self.ball) * (1.0 if self.phase == _GOAL else 1 / (2 + to_go))

    def key(self) -> int:
        return (
            self.first | self.second << 10 | self.ball << 20 | self.phase << 22 | self.width << 27 | self.height << 32
        )

    def features(self) -> tuple[int, ...]:
        return self.ball, *_coordinates(self)

    def bound(self) -> float:
        return 1.0

    def describe(self, move: int) -> str:
        return STEPS[move]

    def __repr__(self) -> str:
        said = {_GOAL: f"player {self.ball} has scored", _DRAWN: "a draw", _KICK_OFF: "a coin gives the ball"}
        heading = said.get(self.phase, f"player {self.ball} has the ball")
        lines = (f"[ {line} ]" if self.has_goals(row) else f"  {line}" for row, line in enumerate(_lines(self)))
        return "\n".join([f"Soccer: {heading}. Player 1 attacks the left goal.", *lines])


@compiled
class Pursuit(NamedTuple):
    """The pursuer stands on the square `first`, and the evader on `second`."""

    first: int
    second: int
    width: int
    height: int

    def _repr_html_(self) -> str:
        return display.notebook_view(self)

    def moves(self, player: int) -> range:
        return range(0 if self.first == self.second else len(STEPS) if player == 1 else _STRAIGHT)

    def step(self, one: int, two: int) -> "Pursuit":
        first = _neighbour(self.first, one, self.width, self.height)
        second = _neighbour(self.second, two, self.width, self.height)
        have_crossed = first == self.second and second == self.first
        return Pursuit(first, first if have_crossed else second, self.width, self.height)

    def score(self) -> float:
        """Before the end, an estimate that grows as the pursuer closes in."""
        (row, column), (other_row, other_column) = divmod(self.first, self.width), divmod(self.second, self.width)
        return 1 / (1 + abs(row - other_row) + abs(column - other_column))

    def features(self) -> tuple[int, ...]:
        return _coordinates(self)

    def bound(self) -> float:
        return 1.0

    def describe(self, move: int) -> str:
        return STEPS[move]

    def __repr__(self) -> str:
        return "\n".join(
            [f"Pursuit: player 1 {'has caught' if self.first == self.second else 'chases'} player 2.", *_lines(self)]
        )


Square = tuple[int, int]


def soccer(
    width: int = 5,
    height: int = 4,
    *,
    ball: int | None = 1,
    draw: float = 0.0,
    first: Square | None = None,
    second: Square | None = None,
) -> Soccer:
    """Littman's (1994) soccer. Both choose a step, and the two steps are made in a random order.

    A step into the other player fails, and leaves the ball with that player. Carrying the ball through the goal, on
    the left for player 1 and on the right for player 2, wins 1 and ends the game.

    Args:
        width, height: The size of the pitch. The goals span its middle two rows, or its middle one.
        ball: Who has the ball, or None to toss a coin for it.
        draw: The chance that a turn with no goal ends the game at 0. It has the effect of the discount 1 - `draw`.
        first, second: Each player's (row, column), from (0, 0) at the top left. By default, as at the kick-off.

    Returns:
        The position.

    Example:
        >>> import gametheory as gt
        >>> gt.games.soccer()
        Soccer: player 1 has the ball. Player 1 attacks the left goal.
          . . . . .
        [ . . . 1 . ]
        [ . 2 . . . ]
          . . . . .
    """
    width, height = whole_number("width", width, 2, MAX_SIDE), whole_number("height", height, 1, MAX_SIDE)
    if not (isinstance(draw, numbers.Real) and 0 <= draw <= 1):
        raise GameError(f"draw must be a probability, not {draw!r}")
    squares = _squares(first, second, ((height - 1) // 2, width - 1 - width // 4), width, height)
    phase = _KICK_OFF if ball is None else _CHOOSING
    return Soccer(*squares, 1 if ball is None else player_number(ball), phase, width, height, float(draw))


def pursuit(width: int = 4, height: int = 4, *, first: Square | None = None, second: Square | None = None) -> Pursuit:
    """Player 1 chases player 2, and wins 1 when they step onto the same square or through each other.

    Only the pursuer may step diagonally. That lets it corner the evader, and then it must guess. With a discount,
    the sooner it guesses right the better.

    Args:
        width, height: The size of the grid. A step into its wall stays put.
        first, second: Each player's (row, column), from (0, 0) at the top left. By default, opposite corners.

    Returns:
        The position.

    Example:
        >>> import gametheory as gt
        >>> gt.games.pursuit(3, 2)
        Pursuit: player 1 chases player 2.
        1 . .
        . . 2
    """
    width, height = whole_number("width", width, 2, MAX_SIDE), whole_number("height", height, 1, MAX_SIDE)
    return Pursuit(*_squares(first, second, (0, 0), width, height), width, height)


def _squares(first: Square | None, second: Square | None, usual: Square, width: int, height: int) -> tuple[int, int]:
    """Both players' squares. Player 2's usual one lies opposite player 1's."""
    grid = [(row, column) for row in range(height) for column in range(width)]
    places = usual if first is None else first, grid[-1 - grid.index(usual)] if second is None else second
    for place in places:
        if not isinstance(place, tuple | list) or tuple(place) not in grid:
            raise GameError(f"a square is a (row, column) from (0, 0) to {grid[-1]}, not {place!r}")
    one, two = (grid.index((row, column)) for row, column in places)
    if one == two:
        raise GameError(f"the players cannot both stand on {grid[one]}")
    return one, two


@helper
def _neighbour(square: int, move: int, width: int, height: int) -> int:
    row, column = square // width + DOWN[move], square % width + RIGHT[move]
    return row * width + column if 0 <= row < height and 0 <= column < width else square


def _coordinates(position: Soccer | Pursuit) -> tuple[int, ...]:
    """Each player's row and column, and how far apart they are in each."""
    (row, column), (other_row, other_column) = (divmod(square, position.width) for square in position[:2])
    return row, column, other_row, other_column, row - other_row, column - other_column


def _lines(position: Soccer | Pursuit) -> list[str]:
    marks = {position.second: "2", position.first: "1"}
    rows = (range(row * position.width, (row + 1) * position.width) for row in range(position.height))
    return [" ".join(marks.get(square, ".") for square in row) for row in rows]
