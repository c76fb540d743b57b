"""Candidates from the fast policy and the post-mortem's generator. No two have the same orders for this turn."""

import random
from collections.abc import Iterable, Iterator

import numpy as np

from gametheory.planetwars.candidates.generation import generate
from gametheory.planetwars.candidates.moves import Moves
from gametheory.planetwars.evaluation.forecast import forecast
from gametheory.planetwars.evaluation.plans import DELAY, Plans
from gametheory.planetwars.evaluation.settings import Settings
from gametheory.planetwars.playouts.menus import NO_BIAS, SEND_MORE, TRANSFER_FROM, TRANSFER_TO
from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.playout import Policy, blank_workspace, first_orders
from gametheory.planetwars.playouts.targets import SAFEST, SOONEST
from gametheory.planetwars.playouts.timeline import start_of
from gametheory.planetwars.rules.arrays import Ints
from gametheory.planetwars.rules.position import Position

SortedOrders = tuple[tuple[int, ...], ...]
_Found = dict[SortedOrders, list[list[int]]]  # whole moves, by their orders for this turn

_STATIC = Settings(horizon=32, horizon_players=(1,), flight_cost=0.004, exact_ranking=True, positional_departure=3)
_EITHER_TIMING = slice(SOONEST, SAFEST + 1)
_EVERY_PLANET = slice(None)
_DECISIVE = 60  # a bias that outweighs the networks
_SHARE_OF_ALTERNATIVES = 0.75  # the rest of the moves come from random changes
_ADVENTUROUS = 1.5  # the temperature at which the policy makes such changes


def orders_for_now(orders: Ints) -> SortedOrders:
    return tuple(sorted(tuple(order[:DELAY]) for order in orders.tolist() if order[DELAY] == 0))


def policy_move(state: Position, model: Model) -> SortedOrders:
    """The fast policy's likeliest move for player 1."""
    return orders_for_now(first_orders(start_of(state), blank_workspace(model.value), 0, Policy(model.policy)))


def distinct(plans: Plans) -> Plans:
    """The first move with each set of orders for this turn."""
    return Plans.of(list(_with_plans({}, plans).values()))


def _with_plans(found: _Found, plans: Plans) -> _Found:
    for orders in map(plans.orders_of, range(plans.size)):
        found.setdefault(orders_for_now(orders), orders.tolist())
    return found


class Proposer:
    """Each list starts with the policy's likeliest move, and then so many `generated` ones."""

    def __init__(self, state: Position, model: Model, draw: random.Random) -> None:
        self._start, self._work, self._static = start_of(state), blank_workspace(model.value), forecast(state, _STATIC)
        self._weights, self._draw = model.policy, draw

    def moves(self, player: int, plans: Plans) -> Moves:
        return Moves(self._static, player, plans)

    def likely(self, player: int, count: int, generated: int) -> Moves:
        """Filled up to `count` with the policy's own draws."""
        found = self._first_moves(player, generated)
        self._fill(found, player, count, (self._drawing(1.0) for _ in range(2 * count)))
        return self.moves(player, Plans.of(list(found.values())))

    def varied(self, player: int, count: int, generated: int) -> Moves:
        """Filled up to `count` with moves that the policy passes over."""
        found = self._first_moves(player, generated)
        self._fill(found, player, _SHARE_OF_ALTERNATIVES * count, self._alternatives(player))
        self._fill(found, player, count, self._random_changes(player, count))
        return self.moves(player, Plans.of(list(found.values())))

    def _first_moves(self, player: int, generated: int) -> _Found:
        found: _Found = {}
        self._fill(found, player, 1, [Policy(self._weights)])
        return _with_plans(found, generate(self._static, player, generated)) if generated else found

    def _fill(self, found: _Found, player: int, count: float, policies: Iterable[Policy]) -> None:
        for policy in policies:
            if len(found) >= count:
                break
            orders = first_orders(self._start, self._work, player - 1, policy)
            found.setdefault(orders_for_now(orders), orders.tolist())

    def _alternatives(self, player: int) -> Iterator[Policy]:
        """Put off a step that the policy takes, risk no redistribution, or go for a target that it passes over.

        The workspace must hold the policy's likeliest move.
        """
        seen, targets = self._work.seen.targets[player - 1], []
        for timing, planet in np.argwhere(seen.landing).tolist():
            turn = int(seen.landing[timing, planet])
            priority = int(seen.worth[turn, planet]) / (turn + 3) ** 1.5
            targets.append((priority * self._draw.uniform(0.5, 1.5), timing, planet, 0))
            targets.append((priority * self._draw.uniform(0.1, 0.7), timing, planet, _DECISIVE))
        for planet in np.flatnonzero(self._work.scratch.landing).tolist():
            yield self._biased(_EITHER_TIMING, planet, -_DECISIVE)
        yield self._biased(TRANSFER_FROM, _EVERY_PLANET, -_DECISIVE)
        for _, timing, planet, send_more in sorted(targets, reverse=True):
            policy = self._biased(timing, planet, _DECISIVE)
            policy.bias[SEND_MORE, planet] = send_more
            yield policy

    def _random_changes(self, player: int, count: int) -> Iterator[Policy]:
        own = np.flatnonzero(self._start.owner == player).tolist()
        for k in range(count if own else 0):
            if k % 2:
                yield self._biased(TRANSFER_TO, self._draw.choice(own), self._draw.choice([6, 6, -6]))
            else:
                yield self._drawing(_ADVENTUROUS)

    def _drawing(self, temperature: float) -> Policy:
        return Policy(self._weights, temperature, self._draw.getrandbits(31))

    def _biased(self, rows: int | slice, planets: int | slice, amount: float) -> Policy:
        bias = NO_BIAS.copy()
        bias[rows, planets] = amount
        return Policy(self._weights, bias=bias, bias_turns=1)
