"""Batches of moves as the kernels see them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gametheory._runtime.kernel import helper
from gametheory.planetwars.rules.arrays import Bools, Ints

# The columns of an array of orders. An order leaves after DELAY turns.
FROM, TO, COUNT, DELAY = range(4)
# The columns of an array of spans.
BEGIN, END = range(2)


class Plans(NamedTuple):
    """Move k is `orders[spans[k, BEGIN] : spans[k, END]]`."""

    orders: Ints
    spans: Ints

    @staticmethod
    def of(moves: Sequence[Sequence[Sequence[int]]]) -> "Plans":
        ends = np.cumsum([0, *map(len, moves)])
        orders = np.array([order for move in moves for order in move], np.int64).reshape(-1, 4)
        return Plans(orders, np.column_stack([ends[:-1], ends[1:]]))

    @staticmethod
    def joined(batches: Sequence["Plans"]) -> "Plans":
        spans, offset = [], 0
        for batch in batches:
            spans.append(batch.spans + offset)
            offset += len(batch.orders)
        return Plans(np.concatenate([batch.orders for batch in batches]), np.concatenate(spans))

    @property
    def size(self) -> int:
        return len(self.spans)

    def pick(self, which: Ints | Bools) -> "Plans":
        return Plans(self.orders, self.spans[which])

    def this_turn(self) -> "Plans":
        """The same moves without their later orders."""
        is_now = self.orders[:, DELAY] == 0
        return Plans(self.orders[is_now], np.append(0, is_now.cumsum())[self.spans])

    def orders_of(self, k: int) -> Ints:
        return self.orders[self.spans[k, BEGIN] : self.spans[k, END]]


WAIT = Plans.of([[]])


@helper
def add_order(orders: Ints, count: int, source: int, target: int, ships: int, delay: int) -> int:
    """Write an order after the first `count`, and return the new count. One with no ships does not count."""
    orders[count, FROM], orders[count, TO], orders[count, COUNT], orders[count, DELAY] = source, target, ships, delay
    return count + 1 if ships > 0 else count
