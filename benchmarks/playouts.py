"""Random playouts through `gt.compare`, beside OpenSpiel's two ways of playing them in C++."""

import contextlib

import pyspiel

import gametheory as gt
from benchmarks.timing import heading, row, seconds, shown
from gametheory import games
from gametheory._runtime.threads import one_thread
from gametheory.games.bidding import Goofspiel

SAMPLES, PLAIN_SAMPLES, PEER_SAMPLES = 500_000, 5_000, 10_000
GOOFSPIEL = "goofspiel(num_cards=13,returns_type=point_difference,points_order={})"
GAMES = {
    "Goofspiel, 13 cards": (games.goofspiel(13), GOOFSPIEL.format("descending")),
    "Goofspiel, 13 cards, shuffled": (games.goofspiel(13, "shuffled", prize=7), GOOFSPIEL.format("random")),
    "Oshi-Zumo, 50 coins": (games.oshi_zumo(50, 3), "oshi_zumo(coins=50,size=3,min_bid=1)"),
}


class PlainGoofspiel(Goofspiel):
    """A subclass is not compiled."""


def any_card(position, player, random):
    return random.choice(position.moves(player))


def ours(position, samples, cores=contextlib.nullcontext, **options):
    """The seconds for a playout, with its share of choosing the cells, solving the matrix and bounding V."""

    def work():
        with cores():
            gt.compare(position, evaluate=gt.playouts(samples, **options))

    work()
    return seconds(work, 1) / samples


def by_random_bots(game):
    """`evaluate_bots` plays a whole game in C++. The time to make the state and to cross from Python is taken off."""
    bots, start = [pyspiel.make_uniform_random_bot(player, player) for player in (0, 1)], game.new_initial_state()
    finished = start.clone()
    pyspiel.evaluate_bots(finished, bots, 0)

    def play_from(state):
        return seconds(lambda: [pyspiel.evaluate_bots(state.clone(), bots, seed) for seed in range(PEER_SAMPLES)], 1)

    return (play_from(start) - play_from(finished)) / PEER_SAMPLES


def by_rollout_evaluator(game):
    """Python can reach `RandomRolloutEvaluator` only through a search, whose one simulation evaluates the start."""
    in_turns = pyspiel.convert_to_turn_based(game)
    bot = pyspiel.MCTSBot(in_turns, pyspiel.RandomRolloutEvaluator(PEER_SAMPLES, 0), 2.0, 1, 100, False, 0, False)
    start = in_turns.new_initial_state()
    if start.is_chance_node():
        start.apply_action(6)
    return seconds(lambda: bot.mcts_search(start), 1) / PEER_SAMPLES


def main() -> None:
    heading("a playout of", "one core", "all cores", "evaluate_bots", "RandomRolloutEvaluator", "lead: one core, all")
    for name, (position, spec) in GAMES.items():
        game = pyspiel.load_game(spec)
        own = ours(position, SAMPLES, one_thread), ours(position, SAMPLES)
        peers = by_random_bots(game), by_rollout_evaluator(game)
        row(name, *map(shown, own + peers), ", ".join(f"{min(peers) / each:.1f}x" for each in own))

    heading("a playout of Goofspiel, 13 cards", "one core")
    row("compiled, by a policy", shown(ours(games.goofspiel(13), SAMPLES // 5, one_thread, policy=any_card)))
    plain = PlainGoofspiel(*games.goofspiel(13))
    row("plain Python, at random", shown(ours(plain, PLAIN_SAMPLES)))
    row("plain Python, by a policy", shown(ours(plain, PLAIN_SAMPLES, policy=any_card)))
