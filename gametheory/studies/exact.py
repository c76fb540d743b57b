"""The study of a game that can be listed: each bot's play in every position, and the exact score of each meeting."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import scipy

from gametheory._runtime.progress import progress_bar
from gametheory.arena.bots import Bot, BuiltInBot
from gametheory.arena.models import BotModel
from gametheory.core.batched import Batched
from gametheory.core.rng import seeded
from gametheory.markov.game import Ints
from gametheory.matrix.solver import solve_many
from gametheory.matrix.types import Floats
from gametheory.studies.design import (
    BEST_RESPONSE,
    EXACT,
    MAXIMIN,
    NASH,
    POPULATION,
    Design,
    Meeting,
    Score,
    Setting,
    rule_of,
)
from gametheory.studies.listing import PLAYERS, SIGNS, CannotListError, Listing, Policy
from gametheory.studies.rules import RULES, has_gap

DRAWS = 8  # of the noise


class ExactStudy:
    def __init__(self, design: Design, listing: Listing) -> None:
        self._design, self._listing = design, listing
        self._cells = functools.cache(self._evaluated)
        # Those that play alike in every setting are asked once, and first, since one may turn out not to be listable.
        own = [bot for bot in (*design.bots, *design.population) if not isinstance(bot, BuiltInBot)]
        self._own_policies = {id(bot): self._asked(bot) for bot in own}

    def scores(self) -> dict[Meeting, Score]:
        design, found = self._design, defaultdict[Meeting, list[float]](list)
        population = [self._policy(bot, design.populations_setting, 0) for bot in design.population]
        runs = [(setting, draw) for setting in design.settings() for draw in range(DRAWS if setting.noise else 1)]
        for setting, draw in progress_bar(iterable=runs, desc="Studying", unit=" settings"):
            policies = {bot.name: self._policy(bot, setting, draw) for bot in design.bots}
            for a, b in itertools.combinations(policies, 2):
                found[setting, a, b].append(self._listing.score(policies[a], policies[b]))
            for name, policy in policies.items():
                if scores := [self._listing.score(policy, other) for other in population]:
                    found[setting, name, POPULATION].append(sum(scores) / len(scores))
                found[setting, name, BEST_RESPONSE].append(self._listing.score(policy, None))
        return {meeting: _mean(draws) for meeting, draws in found.items()}

    def share_with_a_gap(self, setting: Setting) -> float:
        """Of the matrices that Nash plays from, with the first draw of any noise."""
        cells = self._root_cells(NASH, 1, setting, 0)
        gaps = sum(has_gap(cells[stack]).sum() for stack in self._listing.stacks(setting.candidates))
        return float(gaps / len(self._listing.turns))

    def _evaluated(self, evaluator: str) -> Floats:
        if evaluator == EXACT:
            cells = self._listing.ahead(self._listing.hasty_solution.values, self._discount_of(EXACT))
            return np.where(np.abs(cells) < 1e-12 * self._listing.stake, 0.0, cells)
        with seeded(self._design.seed):
            return self._listing.cells_by(self._design.evaluators[evaluator])

    def _leaf_cells(self, setting: Setting, draw: int) -> Floats:
        cells = self._cells(setting.evaluator)
        return np.random.default_rng([self._design.seed, draw]).normal(cells, setting.noise) if setting.noise else cells

    def _root_cells(self, rule: str, player: int, setting: Setting, draw: int) -> Floats:
        """Nash backs up each later matrix's V, and maximin the best worst case of its own moves."""
        listing, cells = self._listing, self._leaf_cells(setting, draw)
        # As in a search, the game's own list of moves is cut short only at the root.
        most = setting.candidates if self._design.moves else None
        for _ in range(setting.depth - 1 if rule in (NASH, MAXIMIN) else 0):
            values = np.empty(len(listing.game))
            for stack, gains in self._gains(cells, player, most):
                worths = solve_many(gains).value if rule == NASH else gains.min(axis=2).max(axis=1)
                values[listing.state_by_cell[stack[:, 0, 0]]] = SIGNS[player] * worths
            cells = listing.ahead(values, self._discount_of(setting.evaluator))
        return cells

    def _discount_of(self, evaluator: str) -> float:
        """As in any search, only values that were made for a discount bring one with them."""
        if evaluator == EXACT:
            return self._listing.hasty_solution.discount
        return evaluate.discount if isinstance(evaluate := self._design.evaluators[evaluator], Batched) else 1.0

    def _gains(self, cells: Floats, player: int, most: int | None) -> Iterator[tuple[Ints, Floats]]:
        """Each stack of cells with `player`'s moves as the rows, and its own payoffs in them."""
        for stack in self._listing.stacks(most):
            own = stack if player == 1 else stack.swapaxes(1, 2)
            yield own, SIGNS[player] * cells[own]

    def _policy(self, bot: Bot, setting: Setting, draw: int) -> Policy:
        design, listing, rule = self._design, self._listing, rule_of(bot)
        if id(bot) in self._own_policies:
            return self._own_policies[id(bot)]
        if rule is None:
            return self._asked(design.in_setting(bot, setting, listing.evaluator_of(self._leaf_cells(setting, draw))))
        if rule == NASH and self._needs_the_solvers_policy(setting):
            return {player: listing.solution._found.policy(player) for player in PLAYERS}
        policy = self._blank_policy()
        for player, weights in policy.items():
            for stack, gains in self._gains(self._root_cells(rule, player, setting, draw), player, setting.candidates):
                np.add.at(weights, listing.move_by_cell[player][stack[:, :, 0]], RULES[rule](gains))
        return policy

    def _needs_the_solvers_policy(self, setting: Setting) -> bool:
        """Where play need not end, a mix can be all but optimal in every matrix, and yet lose to one who waits."""
        listing = self._listing
        if setting.evaluator != EXACT or setting.noise or listing.hasty_solution is listing.solution:
            return False
        has_all_moves = sum(stack.size for stack in listing.stacks(setting.candidates)) == len(listing.game.rewards)
        return has_all_moves and self.share_with_a_gap(setting) > 0

    def _asked(self, bot: Bot) -> Policy:
        """The play of a bot that is no plain rule, from asking it about every position."""
        listing, policy = self._listing, self._blank_policy()
        model = BotModel(bot, self._design.rules, listing.positions[listing.turns[0]], samples=1)
        for player, weights in policy.items():
            firsts, weights[: listing.turns.start] = listing.game.move_starts[player - 1], 1.0
            for state in progress_bar(iterable=listing.turns, desc=f"Asking {bot.name}"[:30], unit=" positions"):
                replies = model.replies(position := listing.positions[state], player)
                if model.samples or model.has_remembered:
                    raise CannotListError(f"{bot.name} has a memory, or draws whose probabilities cannot be listed")
                places = listing.places(position, player, [reply.move for reply in replies], bot.name)
                weights[firsts[state] + places] = [reply.chance for reply in replies]
        return policy

    def _blank_policy(self) -> Policy:
        return {player: np.zeros(self._listing.game.move_starts[player - 1][-1]) for player in PLAYERS}


def _mean(draws: list[float]) -> Score:
    """With Student's interval, if there are several draws of the noise."""
    mean, count = float(np.mean(draws)), len(draws)
    margin = scipy.special.stdtrit(count - 1, 0.975) * np.std(draws, ddof=1) / count**0.5 if count > 1 else 0.0
    return Score(mean, max(0.0, mean - margin), min(1.0, mean + margin))
