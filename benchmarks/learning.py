"""How well `gt.learn` does in a minute: against the exact best response, and beside OpenSpiel's learners."""

import functools
import time

import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp, policy_gradient

import gametheory as gt
from benchmarks.learning_games import Auction, Brawl, Orchard, ThrownBrawl
from benchmarks.timing import heading, row
from gametheory.studies.listing import Listing
from gametheory.studies.rules import maximin

SECONDS = 60
RATIONALITIES = 100, 300
PEERS_GAME = "goofspiel(num_cards=5,points_order=descending,returns_type=win_loss)"
PEERS_CPU_SECONDS = 60

# What is learnt, and the game in which it is judged.
SOLVABLE = {
    "Goofspiel, 8 cards": (gt.games.goofspiel(8, scoring="win"),) * 2,
    "an auction": (Auction(),) * 2,
    "a grid of apples": (Orchard(),) * 2,
    "a brawl with listed dice": (Brawl(),) * 2,
    "the brawl, throwing its own dice": (ThrownBrawl(), Brawl()),
}


def exact_scores():
    """Against the best response, over both seats. Perfect play scores 50."""
    quantal = [f"quantal, {rationality}" for rationality in RATIONALITIES]
    heading("game", "positions", "Nash by `score()`", "maximin", "Nash", *quantal, "reported error")
    for name, (start, listed) in SOLVABLE.items():
        value, listing = gt.learn(start, SECONDS), Listing([listed], None, discount=1.0, limit=400_000)
        static, learnt = listing.cells_by(None), listing.cells_by(value)
        plays = [(static, by_the_lp), (learnt, maximin), (learnt, by_the_lp)]
        plays += [(learnt, functools.partial(by_quantal_response, rationality)) for rationality in RATIONALITIES]
        scores = [f"{100 * against_the_best_response(listing, cells, rule):.1f}" for cells, rule in plays]
        row(name, f"{len(listing.game):,}", *scores, f"{value.error:.2g}")


def by_the_lp(gains):
    return gt.solve_many(gains).row


def by_quantal_response(rationality, gains):
    return gt.quantal_response(gains, rationality).row


def against_the_best_response(listing, cells, rule):
    policy = {player: np.zeros(listing.game.move_starts[player - 1][-1]) for player in (1, 2)}
    for stack in listing.stacks(None):
        for player, own, sign in (1, stack, 1), (2, stack.swapaxes(1, 2), -1):
            policy[player][listing.move_by_cell[player][own[:, :, 0]]] = rule(sign * cells[own])
    return listing.score(policy, None)


def exploitability(game, policy):
    """The mean over both seats of what a best response wins, by plain recursion. The game is fair."""

    def won_by(player):
        known = {}

        def worth(state):
            if state.is_terminal():
                return state.player_return(player)
            if (key := tuple(state.observation_tensor(0))) not in known:
                mix = policy(state, 1 - player)
                known[key] = max(
                    sum(chance * worth(after(state, own, other)) for other, chance in mix.items() if chance)
                    for own in state.legal_actions(player)
                )
            return known[key]

        def after(state, own, other):
            state = state.clone()
            state.apply_actions([other, own] if player else [own, other])
            return state

        return worth(game.new_initial_state())

    return (won_by(0) + won_by(1)) / 2


def trained_by_openspiel(game, make_agent):
    """Self-play as in OpenSpiel's examples. The agents get the observation, which is the whole position here."""
    environment = rl_environment.Environment(game, observation_type=rl_environment.ObservationType.OBSERVATION)
    inputs, moves = environment.observation_spec()["info_state"][0], environment.action_spec()["num_actions"]
    agents, until = [make_agent(player, inputs, moves) for player in (0, 1)], time.process_time() + PEERS_CPU_SECONDS
    while time.process_time() < until:
        step = environment.reset()
        while not step.last():
            step = environment.step([agent.step(step).action for agent in agents])
        for agent in agents:
            agent.step(step)

    def policy(state, player):
        environment.set_state(state)
        agent, step = agents[player], environment.get_time_step()
        if isinstance(agent, nfsp.NFSP):
            with agent.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
                chances = agent.step(step, is_evaluation=True).probs
        else:
            chances = agent.step(step, is_evaluation=True).probs
        return {move: float(chances[move]) for move in state.legal_actions(player)}

    return policy


def fictitious_self_play(player, inputs, moves):
    options = {"optimizer_str": "adam", "rl_learning_rate": 0.001, "sl_learning_rate": 0.001, "seed": player}
    return nfsp.NFSP(player, inputs, moves, [128, 128], 200_000, 0.1, epsilon_decay_duration=50_000, **options)


def gradient(loss, player, inputs, moves):
    options = {"optimizer_str": "adam", "critic_learning_rate": 0.001, "entropy_cost": 0.05, "num_critic_before_pi": 4}
    return policy_gradient.PolicyGradient(player, inputs, moves, loss, hidden_layers_sizes=(128, 128), **options)


def beside_openspiel():
    game = pyspiel.load_game(PEERS_GAME)
    value = gt.learn(gt.from_openspiel(game), PEERS_CPU_SECONDS / 2)  # it uses two cores

    def ours(state, player):
        found = gt.nash_search(gt.from_openspiel(state), depth=1, evaluate=value)
        return dict(zip(state.legal_actions(player), found.col if player else found.row, strict=True))

    least = exploitability(game, ours)
    heading("learner", "exploitability", "times ours")
    row("`gt.learn`", f"{least:.1g}", "")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002  # the agents draw from it
    peers = {"NFSP": fictitious_self_play} | {
        loss.upper(): functools.partial(gradient, loss) for loss in ("rpg", "qpg")
    }
    for name, make_agent in peers.items():
        lost = exploitability(game, trained_by_openspiel(game, make_agent))
        row(name, f"{lost:.3f}", f"{lost / least:.0f}")


def main():
    exact_scores()
    beside_openspiel()
