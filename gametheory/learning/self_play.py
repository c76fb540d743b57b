"""Many games at once, in which both players solve each turn's matrix and sometimes explore."""

import math
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gametheory.core.protocols import offers
from gametheory.learning.game import LONGEST_GAME, Game
from gametheory.learning.graph import ENDED, Graph, States
from gametheory.learning.network import Examples, Network, Scale
from gametheory.matrix.types import Floats

_FROM_LEAVES = 0.2  # the share of games that start at a leaf, since a bot asks about every cell of its matrix
_FEWEST_SEATS, _MOST_SEATS, _TURNS_A_ROUND = 4, 512, 20
_DECIDED = 0.3  # the weight of a position that is won or lost outright, and the chance that its game goes on
_FADING, _FADING_WHEN_FULL = 0.9, 0.6  # of a position's weight: with each round, and with each new graph
_MOST_EXAMPLE_FEATURES, _MOST_KEPT_FEATURES, _MOST_KEPT_GRAPHS = 4_000_000, 50_000_000, 15
_VISITS_POWER = 0.6
_EASY_WEIGHT = 0.3  # of a position that the network has right, beside one with the mean error
_MOST_CHECKED = 5000


class _Style(NamedTuple):
    """Each player of each game explores at its own rate, from 0 to `most_exploring`."""

    most_states: int
    most_examples: int
    leaves_revalued: int
    most_exploring: float


_THOROUGH = _Style(most_states=400_000, most_examples=70_000, leaves_revalued=30_000, most_exploring=0.6)
# Where positions seldom recur, only the network carries a result back towards the start, a turn or so with each fit.
# So examples must be fresh and rounds short. Nor can such a game be covered, so play stays nearer to the best.
_BRISK = _Style(most_states=100_000, most_examples=30_000, leaves_revalued=5000, most_exploring=0.2)


class SelfPlay:
    """Each seat holds one game, and begins another when that ends. `games` counts all that have begun."""

    def __init__(self, game: Game, network: Network, random: np.random.Generator) -> None:
        self._game, self._random, self._seats, self._style = game, random, _FEWEST_SEATS, _THOROUGH
        self._graph = Graph(game.walk(), network, game.discount, random)
        self._states, self._turns, self._exploring = np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((0, 2))
        self._earlier: list[Examples] = []
        self._met: list[States] = []
        self._results = set(filter(math.isfinite, (network.scale.least, network.scale.most)))
        self._has_rewards = offers(game.start(0), "reward")
        self.games = 0

    def play(self, network: Network, *, games: float = math.inf, seconds: float = math.inf) -> None:
        """One round: begin so many more `games` and finish them, or play for so many `seconds`."""
        self._graph.network, self._met = network, []
        self._graph.revalue_leaves(self._style.leaves_revalued)
        leaves, last_game, until = self._graph.leaves(), self.games + games, time.time() + seconds
        leaves = leaves[self._random.random(len(leaves)) < self._interest(self._graph.values[leaves])]
        while (len(self._states) or self.games < last_game) and (began := time.time()) < until:
            if self._graph.is_full(self._style.most_states):
                self._begin_a_graph()
                leaves = leaves[:0]
            seats = self._seats if games == math.inf else _MOST_SEATS
            self._begin_games(int(min(max(0, seats - len(self._states)), last_game - self.games)), leaves)
            self._play_a_turn()
            self._fit_seats((time.time() - began) / seconds)
        self._graph.back_up()

    def error(self) -> float:
        """The network's root mean square error in the latest round's positions, against the values that they got."""
        met = np.concatenate([np.zeros(0, np.intp), *self._met])
        errors = self._graph.errors(met[:: 1 + len(met) // _MOST_CHECKED])
        return float(np.sqrt(np.mean(errors**2))) if len(met) else math.nan

    def scale(self) -> Scale:
        """The network's, within the results that have been met, unless rewards can add up to anything."""
        self._note_results()
        least, most = min(self._results, default=0), max(self._results, default=0)
        if not 0 < most - least < math.inf:
            least, most = -math.inf, math.inf
        return self._graph.network.scale._replace(least=least, most=most)

    def _note_results(self) -> None:
        results = self._results | self._graph.walk.scores | ({0.0} if self._game.discount < 1 else set())
        if self._has_rewards:
            results |= self._graph.new_totals()
        self._results = {min(results), max(results)} if results else results

    def examples(self) -> Examples:
        """A sample to train on. A position counts for more if it is often met, and if the network gets it wrong."""
        parts = [self._weighed(), *self._earlier]
        weights = np.concatenate([part.weights for part in parts])
        count = min(self._style.most_examples, _MOST_EXAMPLE_FEATURES // (1 + parts[0].features.shape[1]))
        draws = self._random.multinomial(count, weights / weights.sum())
        by_part = np.split(draws > 0, np.cumsum([len(part.values) for part in parts[:-1]], dtype=np.intp))
        features = np.concatenate([part.features[drawn] for part, drawn in zip(parts, by_part, strict=True)])
        values = np.concatenate([part.values[drawn] for part, drawn in zip(parts, by_part, strict=True)])
        errors = np.abs(self._graph.network.of_features(features) - values)
        return Examples(features, values, draws[draws > 0] * (errors + (_EASY_WEIGHT * errors.mean() or 1)))

    def _weighed(self) -> Examples:
        features, values, visits = self._graph.examples(_FADING)
        return Examples(features, values, (visits + 0.1) ** _VISITS_POWER * self._interest(values))

    def _begin_games(self, count: int, leaves: States) -> None:
        from_leaves = self._random.binomial(count, _FROM_LEAVES) if len(leaves) else 0
        firsts = [self._game.first_state(self._graph.walk, self._random) for _ in range(count - from_leaves)]
        self._graph.take_in()
        states = np.append(np.array(firsts, np.intp), self._random.choice(leaves, from_leaves))
        self._states, self._turns = np.append(self._states, states), np.append(self._turns, np.zeros(count, np.intp))
        rates = self._random.uniform(0, self._style.most_exploring, (count, 2))
        self._exploring = np.vstack([self._exploring, rates])
        self.games += count
        self._keep(self._states != ENDED)

    def _play_a_turn(self) -> None:
        if len(self._states):
            self._met.append(self._states)
            self._states = self._graph.visit(self._states, self._random.random(self._exploring.shape) < self._exploring)
            self._turns += 1
            goes_on = self._random.random(len(self._states)) < self._interest(self._graph.values[self._states])
            self._keep(goes_on & (self._states != ENDED) & (self._turns < LONGEST_GAME))

    def _interest(self, values: Floats) -> Floats:
        scale = self._graph.network.scale
        margin = 0.01 * scale.spread
        return np.where((values < scale.least + margin) | (values > scale.most - margin), _DECIDED, 1.0)

    def _keep(self, goes_on: NDArray[np.bool_]) -> None:
        self._states, self._turns, self._exploring = (
            self._states[goes_on],
            self._turns[goes_on],
            self._exploring[goes_on],
        )

    def _fit_seats(self, share_of_round: float) -> None:
        """More seats share the cost of each call, but a slow game must still get through several turns in a round."""
        if share_of_round * _TURNS_A_ROUND > 1:
            self._seats = max(_FEWEST_SEATS, min(self._seats, len(self._states) * 3 // 4))
        else:
            self._seats = min(_MOST_SEATS, self._seats * 5 // 4 + 1)

    def _begin_a_graph(self) -> None:
        """Keep the full graph's examples, and carry the games that are in play over to an empty one."""
        full = self._graph
        full.back_up()
        kept, room = [], _MOST_KEPT_FEATURES
        for part in self._weighed(), *self._earlier[: _MOST_KEPT_GRAPHS - 1]:
            if (room := room - part.features.size - 8 * len(part.values)) > 0:
                kept.append(part._replace(weights=_FADING_WHEN_FULL * part.weights))
        self._note_results()
        if not full.positions_recur:
            self._style = _BRISK
        self._graph = Graph(self._game.walk(), full.network, self._game.discount, self._random)
        carried = [self._graph.walk.resolved(full.walk.positions[state]) for state in self._states.tolist()]
        self._states = np.array([state for _, outcomes in carried for state in outcomes], np.intp)
        self._graph.take_in(self._turns[np.unique(self._states, return_index=True)[1]])
        self._earlier, self._met = kept, []
