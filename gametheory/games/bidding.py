"""Goofspiel and Oshi-Zumo: both players bid at once."""

import functools
from typing import NamedTuple

from gametheory import display
from gametheory._runtime.kernel import helper
from gametheory.core.compiled import bits, compiled
from gametheory.errors import GameError, whole_number

MAX_CARDS = 15
MAX_COINS = 1000

_ORDERS = "descending", "ascending", "shuffled"
_DESCENDING, _ASCENDING, _SHUFFLED = range(3)


@compiled
class Goofspiel(NamedTuple):
    """Hands and the deck are sets of bits. `prize` is the card that is up, or 0 if none is."""

    first: int
    second: int
    deck: int
    prize: int
    lead: int
    order: int
    by_points: int

    def moves(self, player: int) -> list[int]:
        return bits(self.first if player == 1 else self.second)

    def step(self, one: int, two: int) -> "Goofspiel":
        first, second, lead = (
            self.first & ~(1 << one),
            self.second & ~(1 << two),
            self.lead + self.prize * _sign(one - two),
        )
        prize = 0 if self.order == _SHUFFLED or not self.deck else self.prize + (1 if self.order == _ASCENDING else -1)
        return Goofspiel(first, second, self.deck & ~(1 << prize), prize, lead, self.order, self.by_points)

    def reward(self, one: int, two: int) -> float:
        return self.by_points * self.prize * _sign(one - two)

    def chances(self) -> list[tuple[float, "Goofspiel"]]:
        # One list, made at its full size, because growing lists is most of what a playout would cost.
        count, card = 0 if self.prize else _count(self.deck), 0
        outcomes = [(0.0, self)] * count
        for k in range(count):
            card += 1
            while not self.deck >> card & 1:
                card += 1
            outcomes[k] = 1 / count, self.turn_up(card)
        return outcomes

    def turn_up(self, card: int) -> "Goofspiel":
        return Goofspiel(self.first, self.second, self.deck & ~(1 << card), card, self.lead, self.order, self.by_points)

    def score(self) -> float:
        """Before the end, the prizes that are left are shared out by the strength of the hands."""
        if not self.first:
            return 0.0 if self.by_points else float(_sign(self.lead))
        own, other, left = _pips(self.first), _pips(self.second), _pips(self.deck) + self.prize
        to_come = left * (own - other) / (own + other)
        return to_come if self.by_points else (self.lead + to_come) / (abs(self.lead + to_come) + left)

    def key(self) -> int:
        lead = 0 if self.by_points else self.lead  # points already won do not change what is best
        return self.first | self.second << 16 | self.deck << 32 | self.prize << 48 | lead << 52

    def canonical_key(self) -> int:
        """Only which bid is higher matters, so the cards that neither player holds can be closed up."""
        first, second = _closed_up(self.first, self.second)
        return Goofspiel(first, second, self.deck, self.prize, self.lead, self.order, self.by_points).key()

    def features(self) -> tuple[float, ...]:
        """Beside the sets of cards, how the lead and the hands weigh against the prizes that are left."""
        left, lead = _remembered_pips(self.deck) + self.prize, 0 if self.by_points else self.lead
        own, other = _remembered_pips(self.first), _remembered_pips(self.second)
        edge = (own - other) / (own + other or 1)
        # The luck of the prizes to come grows more slowly than their sum.
        scale = left**0.75 or 1
        return *self[:4], lead, own - other, lead / scale, edge * left / scale, (lead + edge * left) / scale

    def describe(self, card: int) -> str:
        return f"bid {card}"

    def __repr__(self) -> str:
        first, second, deck = (display.listed(bits(cards) or ["none"]) for cards in self[:3])
        prize = f"the prize is {self.prize}" if self.prize else "no prize is up"
        return (
            f"Goofspiel: {prize}, with {deck} to come. Player 1 leads by {self.lead}.\n"
            f"Player 1 holds {first}.\nPlayer 2 holds {second}."
        )


@compiled
class OshiZumo(NamedTuple):
    """The wrestler stands `place` steps into player 2's half, which has `size` of them."""

    first: int
    second: int
    place: int
    size: int
    min_bid: int
    must_push_off: int

    def is_over(self) -> bool:
        return abs(self.place) > self.size or self.first + self.second == 0

    def moves(self, player: int) -> range:
        coins = self.first if player == 1 else self.second
        return range(min(coins, self.min_bid), 0 if self.is_over() else coins + 1)

    def step(self, one: int, two: int) -> "OshiZumo":
        return OshiZumo(
            self.first - one,
            self.second - two,
            self.place + _sign(one - two),
            self.size,
            self.min_bid,
            self.must_push_off,
        )

    def score(self) -> float:
        """Before the end, an estimate that weighs the ground won against the coins that are left."""
        if self.is_over():
            return 0.0 if self.must_push_off and abs(self.place) <= self.size else float(_sign(self.place))
        return self.place / (3 * self.size + 3) + (self.first - self.second) / (self.first + self.second) * 2 / 3

    def key(self) -> int:
        return self.first | self.second << 16 | self.place << 32

    def features(self) -> tuple[float, ...]:
        return self.first, self.second, self.place, self.first - self.second

    def bound(self) -> float:
        return 1.0

    def describe(self, coins: int) -> str:
        return f"bid {coins}"

    def __repr__(self) -> str:
        ring = (
            "W" if at == self.place else "#" if abs(at) > self.size else "."
            for at in range(-self.size - 1, self.size + 2)
        )
        return f"Oshi-Zumo: player 1 has {self.first} coins  {''.join(ring)}  player 2 has {self.second}"


def goofspiel(
    cards: int = 5, order: str = "descending", *, scoring: str = "points", prize: int | None = None
) -> Goofspiel:
    """Each player bids one of its cards, 1 to `cards`, for each prize. The higher bid wins it; a tie discards it.

    Args:
        cards: How many cards each player holds, and how many prizes there are.
        order: The prizes come "descending", "ascending" or "shuffled".
        scoring: By "points", a value is the lead that player 1 has still to gain; by "win", it is 1, 0 or -1.
        prize: The first prize, if they are shuffled. By default chance turns it up.

    Returns:
        The position before the first bids.

    Example:
        >>> import gametheory as gt
        >>> gt.nash_search(gt.games.goofspiel(4)).row.tolist()
        [0.0, 0.0, 0.0, 1.0]
    """
    cards = whole_number("cards", cards, 1, MAX_CARDS)
    if order not in _ORDERS or scoring not in ("points", "win"):
        raise GameError(
            f"order is one of {', '.join(_ORDERS)} and scoring is points or win, not {order!r} and {scoring!r}"
        )
    if prize is not None and (order != "shuffled" or prize not in range(1, cards + 1)):
        raise GameError(f'prize must be a card from 1 to {cards}, and needs order="shuffled"')
    hand = (2 << cards) - 2
    game = Goofspiel(hand, hand, hand, 0, 0, _ORDERS.index(order), int(scoring == "points"))
    return game.turn_up({"descending": cards, "ascending": 1, "shuffled": int(prize or 0)}[order])


def oshi_zumo(coins: int = 10, size: int = 2, min_bid: int = 1, *, must_push_off: bool = False) -> OshiZumo:
    """Both bids are spent, and the higher pushes the wrestler a step. Pushing him off the far edge wins.

    Args:
        coins: What each player starts with.
        size: The steps from the middle to either edge.
        min_bid: The least bid. With 0 the game need not end, so a search needs a depth.
        must_push_off: Whether it is a draw when the coins run out. By default, the player in whose half the
            wrestler stands loses.

    Returns:
        The position before the first bids.

    Example:
        >>> import gametheory as gt
        >>> gt.games.oshi_zumo(coins=10).step(3, 1)
        Oshi-Zumo: player 1 has 7 coins  #...W.#  player 2 has 9
    """
    coins, size = whole_number("coins", coins, 0, MAX_COINS), whole_number("size", size, 0, MAX_COINS)
    return OshiZumo(coins, coins, 0, size, whole_number("min_bid", min_bid, 0, MAX_COINS), int(bool(must_push_off)))


@helper
def _sign(number: int) -> int:
    return int(number > 0) - int(number < 0)


@helper
def _closed_up(first: int, second: int) -> tuple[int, int]:
    """Both hands, with each card replaced by its rank among the cards in either."""
    held, rank, first_ranks, second_ranks = first | second, 1, 0, 0
    while held:
        lowest = held & -held
        first_ranks |= rank * (first & lowest != 0)
        second_ranks |= rank * (second & lowest != 0)
        held, rank = held ^ lowest, rank << 1
    return first_ranks, second_ranks


@helper
def _pips(cards: int) -> int:
    total = 0
    for card in range(MAX_CARDS + 1):
        total += card * (cards >> card & 1)
    return total


_remembered_pips = functools.cache(_pips)


@helper
def _count(cards: int) -> int:
    total = 0
    while cards:
        total, cards = total + 1, cards & (cards - 1)
    return total
