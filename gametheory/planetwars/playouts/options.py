"""One side's options: different moves for this turn, each with the policy that follows it up."""

import random
from collections.abc import Iterator

import numpy as np

from gametheory.planetwars.candidates.generation import generate
from gametheory.planetwars.evaluation.forecast import Forecast
from gametheory.planetwars.evaluation.plans import DELAY, TO, Plans
from gametheory.planetwars.playouts.menus import NO_BIAS, SEND_MORE, TRANSFER_FROM, TRANSFER_TO
from gametheory.planetwars.playouts.network import Weights
from gametheory.planetwars.playouts.playout import Policy, Workspace, first_orders
from gametheory.planetwars.playouts.targets import SAFEST, SOONEST
from gametheory.planetwars.playouts.timeline import Start
from gametheory.planetwars.rules.arrays import Ints

SortedOrders = tuple[tuple[int, ...], ...]

_EITHER_TIMING = slice(SOONEST, SAFEST + 1)
_EVERY_PLANET = slice(None)
_DECISIVE = 60  # a bias that outweighs the networks
_SHARE_OF_ALTERNATIVES = 0.75  # the rest of the options come from random changes
_ADVENTUROUS = 1.5  # the temperature at which the policy makes such changes


def orders_for_now(orders: Ints) -> SortedOrders:
    return tuple(sorted(tuple(order[:DELAY]) for order in orders.tolist() if order[DELAY] == 0))


class OptionSet:
    """Collects a policy for each distinct move. The fast policy's own move is first."""

    def __init__(self, start: Start, work: Workspace, static: Forecast, side: int, weights: Weights) -> None:
        self.start, self.work, self.static, self.side, self.weights = start, work, static, side, weights
        self.found: dict[SortedOrders, Policy] = {}
        self._add(Policy(weights))
        self._chosen, targets = np.flatnonzero(work.scratch.landing).tolist(), work.seen.targets[side]
        self._landing, self._worth = targets.landing.copy(), targets.worth.copy()

    def only(self, plans: Plans) -> list[Policy]:
        """These moves, and not the policy's."""
        self.found.clear()
        self._add_plans(plans)
        return list(self.found.values())

    def generated(self, count: int) -> list[Policy]:
        """The policy's move, and the post-mortem's best."""
        if count:
            self._add_plans(generate(self.static, self.side + 1, count))
        return list(self.found.values())

    def widely(self, count: int, generated: int, draw: random.Random, last: Policy | None) -> list[Policy]:
        """For rows: those, filled up to `count` with variations."""
        self.generated(generated)
        self._add_variations(count, draw, last)
        return list(self.found.values())

    def likely(self, count: int, generated: int, draw: random.Random) -> list[Policy]:
        """For columns: those, filled up to `count` with moves that the policy itself draws."""
        self.generated(generated)
        for _ in range(2 * count):
            if len(self.found) < count:
                self._add(Policy(self.weights, 1.0, draw.getrandbits(31)))
        return list(self.found.values())

    def _add_plans(self, plans: Plans) -> None:
        """Their future orders become a bias."""
        for k in range(plans.size):
            orders = plans.orders_of(k)
            later = orders[orders[:, DELAY] > 0]
            turns = int(later[:, DELAY].max(initial=-1)) + 1
            self._add(self._biased(_EITHER_TIMING, later[:, TO], _DECISIVE, turns), orders)

    def _add_variations(self, count: int, draw: random.Random, last: Policy | None) -> None:
        """Fill up to `count` moves by going on with the `last` option, by biases, and by the policy's own draws."""
        if last and last.bias_turns > 1:
            self._add(last._replace(bias_turns=last.bias_turns - 1))
        for policy in self._alternatives(draw):
            if len(self.found) >= _SHARE_OF_ALTERNATIVES * count:
                break
            self._add(policy)
        own = np.flatnonzero(self.start.owner == self.side + 1).tolist()
        for k in range(count):
            if len(self.found) >= count or not own:
                break
            if k % 2:
                self._add(self._biased(TRANSFER_TO, draw.choice(own), draw.choice([6, 6, -6]), draw.choice([1, 3, 6])))
            else:
                self._add(Policy(self.weights, _ADVENTUROUS, draw.getrandbits(31)))

    def _alternatives(self, draw: random.Random) -> Iterator[Policy]:
        """Put off a step that the policy takes, risk no redistribution, or go for a target that it passes over."""
        for planet in self._chosen:
            yield self._biased(_EITHER_TIMING, planet, -_DECISIVE, 1)
        yield self._biased(TRANSFER_FROM, _EVERY_PLANET, -_DECISIVE, 1)
        targets = []
        for timing, planet in np.argwhere(self._landing).tolist():
            turn = int(self._landing[timing, planet])
            priority = int(self._worth[turn, planet]) / (turn + 3) ** 1.5
            targets.append((priority * draw.uniform(0.5, 1.5), timing, planet, turn, 0))
            targets.append((priority * draw.uniform(0.1, 0.7), timing, planet, turn, _DECISIVE))
        for _, timing, planet, turn, send_more in sorted(targets, reverse=True):
            policy = self._biased(timing, planet, _DECISIVE, turn)
            policy.bias[SEND_MORE, planet] = send_more
            yield policy

    def _biased(self, rows: int | slice, planets: int | slice | Ints, amount: float, turns: int) -> Policy:
        bias = NO_BIAS.copy()
        bias[rows, planets] = amount
        return Policy(self.weights, bias=bias, bias_turns=turns)

    def _add(self, policy: Policy, opening: Ints | None = None) -> None:
        """Add the move `opening`, or else the policy's own, unless one with the same orders for now is known."""
        if opening is None:
            opening = first_orders(self.start, self.work, self.side, policy)
        orders = orders_for_now(opening)
        if orders not in self.found:
            self.found[orders] = policy._replace(has_opening=True, opening=opening.copy())
