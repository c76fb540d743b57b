"""A minute of `gt.learn` in games too large to solve: against a hand-written score, tree search and a challenger."""

import gametheory as gt
from benchmarks import light_cycles
from benchmarks.timing import heading, row, shown

SECONDS_A_MOVE = 0.005
GAMES, CHALLENGED_GAMES = 300, 200


def learn_and_play(name, starts, hand_written, challengers_depth):
    value = gt.learn(starts)
    learnt = gt.bot("nash", evaluate=value, seconds=SECONDS_A_MOVE, name="learnt")
    one_turn = gt.bot("nash", evaluate=value, depth=1, name="learnt")
    meetings = {
        "hand-written": (learnt, gt.bot("nash", evaluate=hand_written, seconds=SECONDS_A_MOVE), GAMES),
        "`mcts`": (learnt, gt.bot("mcts", seconds=SECONDS_A_MOVE), GAMES),
        "challenger": (one_turn, gt.challenger(one_turn, depth=challengers_depth), CHALLENGED_GAMES),
    }
    for opponent, (bot, foe, games) in meetings.items():
        played = gt.match(bot, foe, games, starts=starts, store=None, workers=1)
        summary = played.to_dict()
        row(name, opponent, played.rating, shown(summary["a_seconds"]), shown(summary["b_seconds"]))


def main():
    heading("game", "opponent", "learnt Nash scores", "its time a move", "the opponent's")
    learn_and_play("Goofspiel, 13 cards", gt.games.goofspiel(13, scoring="win"), None, challengers_depth=2)
    start, territory = light_cycles.manual.start, gt.each_position(light_cycles.manual.territory)
    learn_and_play("light cycles, no features", start, territory, challengers_depth=3)
    light_cycles.add_features()
    light_cycles.features_of(*start(0))  # compiling is not learning
    learn_and_play("light cycles, 20 features", start, territory, challengers_depth=3)
