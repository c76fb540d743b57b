import inspect
from typing import NamedTuple


class Higher(NamedTuple):
    """Each player names 0, 1 or 2, and the higher wins. `table` only tells starts apart."""

    named: tuple = ()
    table: int = 0

    def player(self):
        return len(self.named) + 1

    def moves(self):
        return [0, 1, 2] if len(self.named) < 2 else []

    def play(self, move):
        return self._replace(named=(*self.named, move))

    def score(self):
        return self.named[0] - self.named[1] if len(self.named) == 2 else 0


def middle(position):
    return 1


def as_a_cell(module):
    """What the module's source leaves behind when a notebook runs it."""
    cell = {"__name__": "__main__"}
    exec(inspect.getsource(module), cell)
    return cell
