"""The best response to a stationary policy, by policy iteration, with a bound that no response can pass.

The bound is a value for each state that no action improves on, which is checked. Play that never ends is worth the
sum of its rewards. Where that sum may have no limit, the bound is infinite.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from gametheory.markov.bellman import successors_first
from gametheory.markov.chains import Totals, parts_of
from gametheory.markov.choices import Choices
from gametheory.markov.game import Ints, MarkovGame, Mask, owners_of
from gametheory.matrix.types import Floats

ROUNDING = 8 * float(np.finfo(float).eps)  # the error allowed for in one turn, relative to the values
_BONUSES = 4 * ROUNDING * 30.0 ** np.arange(5)


class Guarantee(NamedTuple):
    """What a `policy` gets against the best response, by state and for player 1. `bounds` allows for rounding."""

    policy: Floats
    values: Floats
    bounds: Floats


def guarantee(game: MarkovGame, discount: float, player: int, policy: Floats, guess: Floats, size: float) -> Guarantee:
    """`player` follows `policy`. `guess` is near the values, and `size` is the scale of the payoffs in play."""
    sign = -1 if player == 1 else 1
    facing = _facing(game, discount, player, policy, sign)
    choices, labels, allowed = _with_stops(facing)
    merged_guess = np.zeros(choices.states)
    merged_guess[labels] = sign * guess
    order = np.argsort(np.argsort(successors_first(game))[facing.owners], kind="stable")
    values, bounds = np.minimum(_Search(choices, order, size).solve(allowed, merged_guess), _ceiling(facing))
    return Guarantee(policy, sign * values[labels] + 0.0, sign * bounds[labels] + 0.0)


def _facing(game: MarkovGame, discount: float, player: int, policy: Floats, sign: int) -> Choices:
    """The other player's choices, with its own gains as the rewards."""
    weights, actions = policy[game.moves_by_cell(player)], game.moves_by_cell(3 - player)
    cells, owners = np.flatnonzero(weights), owners_of(game.move_starts[2 - player])
    places = actions[cells].astype(np.int32), cells.astype(np.int32)
    mix = scipy.sparse.csr_array((weights[cells], places), (len(owners), len(weights)))
    rewards = sign * (mix @ game.rewards)
    rewards[np.abs(rewards) <= ROUNDING * (mix @ np.abs(game.rewards))] = 0.0
    return Choices(owners, rewards, discount * (mix @ game.transitions), (mix @ game.ends > 0) | (discount < 1))


def _ceiling(choices: Choices) -> float:
    """The most that an action pays for its chance of ending the game. This bound holds however long play lasts."""
    pays = choices.rewards > 0
    ending = np.where(choices.ends, 1 - ROUNDING - choices.transitions.sum(axis=1), 0)[pays]
    return float((choices.rewards[pays] / ending).max(initial=0)) if (ending > 0).all() else np.inf


def _with_stops(choices: Choices) -> tuple[Choices, Ints, Mask]:
    """Merge each set of states that can be toured for ever at no cost, since stopping there at 0 comes to the same.

    Returns the choices, which end with a stop for every state; each old state's new number; and the actions allowed.
    """
    touring, labels = choices.loops(choices.rewards == 0)
    count, rows = labels.max() + 1, choices.transitions
    firsts = np.pad(rows.indptr, (0, count), "edge")
    merged = Choices(
        np.append(labels[choices.owners], np.arange(count)),
        np.append(choices.rewards, np.zeros(count)),
        scipy.sparse.csr_array((rows.data, labels.astype(np.int32)[rows.indices], firsts), (len(firsts) - 1, count)),
        np.append(choices.ends, np.ones(count, bool)),
    )
    return merged, labels, np.append(~touring, np.isin(np.arange(count), labels[choices.owners[touring]]))


class _Search:
    """Policy iteration over policies that end. A state that is worth an infinity is set aside, and just stops."""

    def __init__(self, choices: Choices, order: Ints, size: float) -> None:
        self._choices, self._size, self._totals = choices, size, Totals()
        self._stops = np.arange(len(choices.owners) - choices.states, len(choices.owners))
        self._order = np.append(self._stops, order)
        self._gains_for_ever = np.zeros(choices.states, bool)
        self._may_loop = False

    def solve(self, allowed: Mask, guess: Floats) -> tuple[Floats, Floats]:
        """The best policy's values, and the bounds."""
        choices, looping = self._choices, self._choices.loops(allowed)[0]
        self._may_loop = bool(looping.any())
        if (choices.rewards[looping] > 0).any():
            self._find_gaining_loops(looping)
        usable, policy = self._first_policy(allowed, guess)
        set_aside = policy < 0
        policy[set_aside] = self._stops[set_aside]
        values = self._improve(choices, usable, policy, guess, self._size)
        bounds, size = np.full(choices.states, np.inf), max(self._size, np.abs(values).max())
        # A small bonus for every action lifts the values until none can gain on them, in spite of rounding.
        for bonus in _BONUSES * size if np.isfinite(values).all() else ():
            lifted = self._improve(replace(choices, rewards=choices.rewards + bonus), usable, policy, values, size)
            gains = choices.rewards + choices.transitions @ lifted - lifted[choices.owners]
            if (gains[usable] <= -ROUNDING * np.abs(lifted).max()).all():
                bounds = lifted
                break
        values = np.where(np.isnan(values), np.inf, values)
        infinities = [self._gains_for_ever, set_aside], [np.inf, -np.inf]
        return np.select(*infinities, values), np.select(*infinities, bounds)

    def _find_gaining_loops(self, looping: Mask) -> None:
        """With a stop on offer everywhere, only such a loop is worth staying in. One that breaks even counts too."""
        usable, size = looping.copy(), np.abs(self._choices.rewards[looping]).max()
        usable[self._stops] = True
        generous = replace(self._choices, rewards=self._choices.rewards + _BONUSES[2] * size)
        self._improve(generous, usable, self._stops.copy(), np.zeros(generous.states), size)

    def _first_policy(self, allowed: Mask, guess: Floats) -> tuple[Mask, Ints]:
        """The actions that cannot be forced into losing for ever, and a policy of them that ends, or -1 for none."""
        choices = self._choices
        usable = allowed & ~self._gains_for_ever[choices.owners]
        while (risky := usable & choices.may_reach((ending := choices.towards(choices.ends, usable)) < 0)).any():
            usable &= ~risky
        worths = np.where(usable, choices.rewards + choices.transitions @ guess, -np.inf)
        most = np.full(choices.states, -np.inf)
        np.maximum.at(most, choices.owners, worths)
        promising = worths >= most[choices.owners] - 1e-9 * self._size
        better = choices.towards(choices.ends, usable & promising)
        return usable, np.where(better < 0, ending, better)

    def _improve(self, choices: Choices, usable: Mask, policy: Ints, values: Floats, size: float) -> Floats:
        """Make `policy` the best, in place, and return its values. States that gain for ever leave `usable`."""
        order, before = self._order[usable[self._order]], None
        while True:
            values = self._evaluate(choices, policy, values, size)
            if not np.isfinite(values).all() or (before is not None and (values - before).sum() <= 0):
                return values
            if not choices.improve(policy, values, order, ROUNDING * max(size, np.abs(values).max())):
                return values
            # News travels a whole corridor in one pass if it goes with the order, so the order turns about.
            order, before = order[::-1].copy(), values
            if self._may_loop and self._set_aside_loops(usable, policy):
                order, before = order[usable[order]], None

    def _set_aside_loops(self, usable: Mask, policy: Ints) -> bool:
        """A policy that has gained by ceasing to end is in a loop that gains."""
        choices = self._choices
        stuck = choices.towards(choices.ends, np.bincount(policy, minlength=len(usable)) > 0) < 0
        if stuck.any():
            self._gains_for_ever |= choices.towards(stuck[choices.owners], np.ones_like(usable)) >= 0
            usable &= ~self._gains_for_ever[choices.owners]
            policy[self._gains_for_ever] = self._stops[self._gains_for_ever]
        return bool(stuck.any())

    def _evaluate(self, choices: Choices, policy: Ints, values: Floats, size: float) -> Floats:
        chain, rewards, error = choices.transitions[policy], choices.rewards[policy], np.inf
        while True:
            residual = rewards + chain @ values - values
            error, before = np.abs(residual).max(), error
            enough = ROUNDING * max(size, np.abs(values).max()) / 2
            if not enough < error < before / 2:
                return values
            values = values + self._totals(parts_of(chain), 1.0, residual, max(1e-10, enough / error / 10))
