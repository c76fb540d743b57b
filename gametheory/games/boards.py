"""Tic-tac-toe and Connect Four, on bitboards. A win scores 1, and cells and columns count from 1."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from gametheory._runtime.kernel import helper
from gametheory.core.compiled import bits, compiled
from gametheory.core.protocols import unordered_moves_of
from gametheory.errors import IllegalMoveError

_CELLS = 0b1111111110
_LINES = tuple(
    sum(1 << int(cell) for cell in line) for line in ["123", "456", "789", "147", "258", "369", "159", "357"]
)

# A column is 7 bits, from the bottom up. The top one stays empty, so that lines cannot wrap around.
_BOTTOM = sum(1 << 7 * column for column in range(7))
_BOARD = _BOTTOM * 0b111111
_CENTRE = 0b111111 << 21
_FROM_THE_CENTRE = 4, 3, 5, 2, 6, 1, 7
_COLUMNS = {str(column): column for column in _FROM_THE_CENTRE}


@compiled
class TicTacToe(NamedTuple):
    crosses: int = 0
    noughts: int = 0

    def player(self) -> int:
        return 1 + _count(self.crosses | self.noughts) % 2

    def moves(self) -> list[int]:
        return bits(0 if self.score() else _CELLS & ~(self.crosses | self.noughts))

    def play(self, cell: int) -> "TicTacToe":
        if self.player() == 1:
            return TicTacToe(self.crosses | 1 << cell, self.noughts)
        return TicTacToe(self.crosses, self.noughts | 1 << cell)

    def score(self) -> float:
        for line in _LINES:
            if self.crosses & line == line:
                return 1.0
            if self.noughts & line == line:
                return -1.0
        return 0.0

    def bound(self) -> float:
        return 1.0

    def features(self) -> list[int]:
        return [self.player(), *(marks >> cell & 1 for marks in self for cell in range(1, 10))]

    def __repr__(self) -> str:
        marks = ["X" if self.crosses >> cell & 1 else "O" if self.noughts >> cell & 1 else "." for cell in range(10)]
        return "\n".join(" ".join(marks[start : start + 3]) for start in (1, 4, 7))


@compiled
class ConnectFour(NamedTuple):
    own: int = 0  # the discs of the player to move
    other: int = 0
    played: int = 0

    @property
    def keeps_order(self) -> bool:
        return True

    def player(self) -> int:
        return 1 + self.played % 2

    def moves(self) -> list[int]:
        """Wins first, then blocks, then by the threats made. Last come those that give the opponent a win."""
        taken = self.own | self.other
        landings = 0 if _has_four(self.other) else (taken + _BOTTOM) & _BOARD
        wins, dangers = _completing(self.own, taken), _completing(self.other, taken)
        forced = landings & (wins | dangers)
        ranked, count = [0] * _count(landings), 0
        for order in range(7):
            cell = landings & 0b111111 << 7 * (_FROM_THE_CENTRE[order] - 1)
            if cell:
                if forced:
                    promise = 2 if cell & wins else 1 if cell & dangers else 0
                else:
                    promise = 0 if cell << 1 & dangers else 1 + _count(_completing(self.own | cell, taken | cell))
                rank, at = (promise << 6) + (7 - order << 3) + _FROM_THE_CENTRE[order], count
                while at and ranked[at - 1] < rank:
                    ranked[at], at = ranked[at - 1], at - 1
                ranked[at], count = rank, count + 1
        for at in range(count):
            ranked[at] &= 7
        return ranked

    def unordered_moves(self) -> list[int]:
        tops, columns = 0 if _has_four(self.other) else ~(self.own | self.other) >> 5, 0
        for column in range(7):
            columns |= (tops >> 7 * column & 1) << column + 1
        return bits(columns)

    def play(self, column: int) -> "ConnectFour":
        return ConnectFour(self.other, _dropped(self.own, self.other, column), self.played + 1)

    def score(self) -> float:
        """Before the end, a small estimate from the cells that would complete a line, and the centre."""
        sign, taken = 1.0 - 2.0 * (self.played % 2), self.own | self.other
        if _has_four(self.other):
            return -sign
        if taken == _BOARD:
            return 0.0
        threats = _count(_completing(self.own, taken)) - _count(_completing(self.other, taken))
        return sign * (2 * threats + _count(self.own & _CENTRE) - _count(self.other & _CENTRE)) / 100

    def features(self) -> list[int]:
        """Whose turn it is, and then the sets of each player's discs and winning cells, two columns to a number."""
        taken, discs = self.own | self.other, (self.other, self.own) if self.played % 2 else (self.own, self.other)
        boards = *discs, *(_completing(each, taken) for each in discs)
        return [self.player(), *(board >> shift & 0x3FFF for board in boards for shift in (0, 14, 28, 42))]

    def key(self) -> int:
        return 2 * self.own + self.other  # the heights and the mover's discs, which never carry into each other

    def bound(self) -> float:
        return 1.0

    def __repr__(self) -> str:
        own, other = "XO" if self.player() == 1 else "OX"
        rows = ([7 * column + height for column in range(7)] for height in range(5, -1, -1))
        lines = (
            " ".join(own if self.own >> at & 1 else other if self.other >> at & 1 else "." for at in row)
            for row in rows
        )
        return "\n".join([*lines, "1 2 3 4 5 6 7"])


def tic_tac_toe(moves: Iterable[int | str] = "") -> TicTacToe:
    """Tic-tac-toe. Player 1 has the crosses.

    Args:
        moves: The cells played so far, which count from 1 in reading order.

    Returns:
        The position after them.

    Example:
        >>> import gametheory as gt
        >>> gt.games.tic_tac_toe("513").moves()
        [2, 4, 6, 7, 8, 9]
    """
    return _after(TicTacToe(), moves)


def connect_four(moves: Iterable[int | str] = "") -> ConnectFour:
    """Connect Four, on 7 columns of 6.

    Args:
        moves: The columns played so far, which count from 1.

    Returns:
        The position after them.

    Example:
        >>> import gametheory as gt
        >>> gt.alphabeta(gt.games.connect_four("4455"), depth=6).move
        3
    """
    moves, own, other = list(moves), 0, 0
    for move in moves:
        if (column := _COLUMNS.get(str(move))) is not None:
            own, other = other, _dropped(own, other, column)
    # If every move added a disc and nobody has won, all were legal. Otherwise each has to be looked at.
    if (own | other).bit_count() == len(moves) and not (_has_four(own) or _has_four(other)):
        return ConnectFour(own, other, len(moves))
    return _after(ConnectFour(), moves)


Board = TypeVar("Board", TicTacToe, ConnectFour)


def _after(position: Board, moves: Iterable[int | str]) -> Board:
    for number, written in enumerate(filter(None, (str(move).strip(" ,") for move in moves)), 1):
        legal = unordered_moves_of(position)
        if not written.isdecimal() or int(written) not in legal:
            reason = f"the legal moves are {legal}" if legal else "the game is over"
            raise IllegalMoveError(f"move {number}, {written!r}, is illegal: {reason}")
        position = position.play(int(written))
    return position


@helper
def _count(mask: int) -> int:
    count = 0
    while mask:
        mask, count = mask & mask - 1, count + 1
    return count


@helper
def _dropped(own: int, other: int, column: int) -> int:
    """`own` discs, with one more in `column` unless it is full."""
    return own | ((own | other) + _BOTTOM) & 0b111111 << 7 * (column - 1)


@helper
def _has_four(discs: int) -> bool:
    found = 0
    for step in 1, 6, 7, 8:
        pairs = discs & discs >> step
        found |= pairs & pairs >> 2 * step
    return found != 0


@helper
def _completing(discs: int, taken: int) -> int:
    """The empty cells that would give `discs` four in a line."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in 6, 7, 8:
        behind, ahead = discs << step & discs << 2 * step, discs >> step & discs >> 2 * step
        cells |= behind & (discs << 3 * step | discs >> step) | ahead & (discs >> 3 * step | discs << step)
    return cells & _BOARD & ~taken
