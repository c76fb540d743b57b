"""The small games. A chooser's play is a table over every position, so no game is played and scores are exact."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse

import gametheory as gt
from experiments.nash_against_minimax import choosers
from experiments.nash_against_minimax.choosers import CHALLENGER, CHOOSERS, DEEP, MAXIMIN, NAIVE, NASH, POPULATION
from experiments.nash_against_minimax.records import WATCHED, Outcome, Setting

GAMES = {
    "Goofspiel": lambda size: gt.games.goofspiel(size, scoring="win"),
    "Oshi-Zumo": lambda size: gt.games.oshi_zumo(3 * size, size=2),
    "duel": lambda size: gt.games.duel(simultaneous=True, health=1, distance=1, turns=max(size - 2, 1)),
    "soccer": lambda size: gt.games.soccer(max(size - 1, 2), max(size - 2, 1), ball=None, draw=0.1),
}
EXACT, STATIC, REDRAWN = "exact", "static", "redrawn"
PLAYERS = 1, 2

_POINT = 0.02  # of score, as a payoff between -1 and 1
_STRANGERS_CANDIDATES = 3

Table = np.ndarray
"""A number for each of one player's moves in every state."""
Policy = dict[int, Table]
"""Probabilities for both seats."""


class Graph:
    """A game's states, with payoffs scaled from -1 for a loss to 1 for a win."""

    def __init__(self, start: object) -> None:
        solution = gt.solve_markov(start)
        self.game, self.positions = solution.game, solution.positions
        win = np.abs(self.game.rewards).max() or 1
        self.rewards, self.onward = self.game.rewards / win, self.game.transitions
        guesses = np.array([position.score() for position in self.positions])
        self.cells = {
            kind: self.rewards + self.onward @ later / win
            for kind, later in [(EXACT, solution.values), (STATIC, guesses)]
        }
        self.state_by_cell = np.repeat(np.arange(len(self.game)), np.diff(self.game.starts))
        self.move_by_cell = {player: self.game.moves_by_cell(player) for player in PLAYERS}

    def static_ranking(self) -> dict[int, Table]:
        """Each move's mean static payoff to its player."""
        return {
            player: (np.bincount(moves, _sign(player) * self.cells[STATIC]) / np.bincount(moves)).round(9)
            for player, moves in self.move_by_cell.items()
        }

    def matrices(self, player: int, ranking: dict[int, Table], candidates: int | None) -> list[np.ndarray]:
        """For each shape, the cells of the best ranked moves by [state, `player`'s move, the other's], best first."""
        stacks = []
        for m, n in np.unique(self.game.shapes, axis=0):
            starts = self.game.starts[:-1][(self.game.shapes == (m, n)).all(axis=1), None]
            rows, cols = (
                np.argsort(-ranking[side][self.move_by_cell[side][starts + steps]], kind="stable")[:, :candidates]
                for side, steps in [(1, n * np.arange(m)), (2, np.arange(n))]
            )
            cells = starts[:, :, None] + n * rows[:, :, None] + cols[:, None, :]
            stacks.append(cells if player == 1 else cells.swapaxes(1, 2))
        return stacks

    def payoff(self, tables: Policy, rewards: np.ndarray | None = None) -> float:
        """Player 1's expected sum of `rewards`, by cell."""
        return self._solved(tables, self.rewards if rewards is None else rewards).value

    def best_response(self, policy: Policy) -> Policy:
        """Over all legal moves, and to the end of the game."""
        first, second = (self._solved({3 - player: policy[3 - player]}, self.rewards) for player in PLAYERS)
        padded = {1: first.row, 2: second.col}
        return {
            player: table[np.arange(table.shape[1]) < self.game.shapes[:, [player - 1]]]
            for player, table in padded.items()
        }

    def score(self, policy: Policy, other: Policy) -> float:
        """The mean over both seats."""
        first, second = map(self.payoff, _seatings(policy, other))
        return round(0.5 + (first - second) / 4, 9)

    def _solved(self, tables: Policy, rewards: np.ndarray):
        """The game that is left to a player with no table, or to chance alone if both have one."""
        chances, choice_by_cell, shapes = 1.0, self.state_by_cell, np.ones_like(self.game.shapes)
        for player in PLAYERS:
            if player in tables:
                chances = chances * tables[player][self.move_by_cell[player]]
            else:
                choice_by_cell, shapes[:, player - 1] = self.move_by_cell[player], self.game.shapes[:, player - 1]
        cells = np.flatnonzero(chances)
        shape = choice_by_cell.max() + 1, len(chances)
        averaging = sparse.csr_array((chances[cells], (choice_by_cell[cells], cells)), shape)
        return gt.solve_markov(gt.MarkovGame(averaging @ rewards, averaging @ self.onward, shapes=shapes))


class Play(NamedTuple):
    """Each chooser's policy, and by state the gap that the choosers see."""

    policies: dict[str, Policy]
    gaps: np.ndarray


def tabulate(graph: Graph, setting: Setting, ranking: dict[int, Table], seeds: list[int]) -> Play:
    """The mean play over one draw of the noise for each seed. Cells have no noise where they end the game."""
    policies = {name: {player: np.zeros(len(ranking[player])) for player in PLAYERS} for name in CHOOSERS}
    gaps, spread = np.zeros(len(graph.game)), setting.noise * _POINT * graph.onward.sum(axis=1)
    truth = graph.cells[STATIC if setting.cells == STATIC else EXACT]
    for player in PLAYERS:
        stacks = graph.matrices(player, ranking, setting.candidates)
        for seed in seeds:
            gains = _sign(player) * truth + np.random.default_rng([seed, player]).normal(scale=spread)
            assured = np.empty(len(graph.game))
            for cells in stacks:
                states = graph.state_by_cell[cells[:, 0, 0]]
                assured[states] = gains[cells].min(axis=2).max(axis=1)
                gaps[states] += choosers.gaps(gains[cells]) / (2 * len(seeds))
            deeper = _sign(player) * graph.rewards + graph.onward @ assured
            for cells, name in itertools.product(stacks, CHOOSERS):
                rule, seen = (MAXIMIN, deeper) if name == DEEP else (name, gains)
                found = choosers.strategies(rule, _with_even_habits(seen[cells]))
                policies[name][player][graph.move_by_cell[player][cells[:, :, 0]]] += found / len(seeds)
    return Play(policies, gaps)


def strangers(graph: Graph, setting: Setting, seed: int) -> list[Policy]:
    """Random play, and three choosers whose candidates were drawn at random and whose cells are static."""
    rng, counts = np.random.default_rng(seed), graph.game.shapes.T
    ranking = {player: rng.random(counts[player - 1].sum()) for player in PLAYERS}
    play = tabulate(graph, Setting(setting.game, STATIC, _STRANGERS_CANDIDATES), ranking, [seed])
    at_random = {player: np.repeat(1 / counts[player - 1], counts[player - 1]) for player in PLAYERS}
    return [at_random, *(play.policies[name] for name in (NAIVE, MAXIMIN, NASH))]


def outcomes(settings: list[Setting], size: int, seeds: list[int], redraws: list[int]) -> list[Outcome]:
    """Every pairing, in settings of one game. Noise that stays is drawn once for each of `seeds`."""
    graph, found = Graph(GAMES[settings[0].game](size)), []
    ranking, population = graph.static_ranking(), strangers(graph, settings[0], redraws[0])
    for setting in settings:
        for sample, seed in enumerate(seeds if setting.noise and setting.cells != REDRAWN else seeds[:1]):
            play = tabulate(graph, setting, ranking, redraws if setting.cells == REDRAWN else [seed])
            for (a, b), others in _opponents(graph, play, population).items():
                score = np.mean([graph.score(play.policies[a], other) for other in others])
                gap = _gap_a_game(graph, play, a, others[0]) if (a, b) in WATCHED else np.nan
                found.append(Outcome(setting, a, b, sample, score, gap))
    return found


def _opponents(graph: Graph, play: Play, population: list[Policy]) -> dict[tuple[str, str], list[Policy]]:
    pairings = {(a, b): [play.policies[b]] for b, a in itertools.combinations(CHOOSERS, 2)}
    for name, policy in play.policies.items():
        pairings |= {(name, POPULATION): population, (name, CHALLENGER): [graph.best_response(policy)]}
    return pairings


def _gap_a_game(graph: Graph, play: Play, chooser: str, other: Policy) -> float:
    """The expected sum of the gaps over a game, in points."""
    gaps = play.gaps[graph.state_by_cell] / _POINT
    return round(np.mean([graph.payoff(tables, gaps) for tables in _seatings(play.policies[chooser], other)]), 6)


def _seatings(policy: Policy, other: Policy) -> list[Policy]:
    return [{1: policy[1], 2: other[2]}, {1: other[1], 2: policy[2]}]


def _with_even_habits(gains: np.ndarray) -> choosers.Matrices:
    """These games have no move that waits, so the naive chooser takes each move's mean result."""
    count, m, n = gains.shape
    return choosers.Matrices(gains, np.full((count, m), 1 / m), np.full((count, n), 1 / n))


def _sign(player: int) -> int:
    return 1 if player == 1 else -1
