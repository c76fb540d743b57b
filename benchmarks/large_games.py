"""Two minutes of `gt.learn` in games too large to solve: against a hand-written score, tree search and a challenger."""

import gametheory as gt
from benchmarks import light_cycles
from benchmarks.timing import heading, row, shown

LEARNING_SECONDS, SECONDS_A_MOVE = 120, 0.005
GAMES, CHALLENGED_GAMES = 400, 200


def learn_and_play(name, starts, hand_written, challengers_depth):
    value = gt.learn(starts, LEARNING_SECONDS)
    learnt = gt.bot("nash", evaluate=value, seconds=SECONDS_A_MOVE, name="learnt")
    one_turn = gt.bot("nash", evaluate=value, depth=1, name="learnt")
    by_hand = gt.bot("nash", evaluate=hand_written, depth=1, name="hand-written")
    meetings = [
        ("learnt", "hand-written", learnt, gt.bot("nash", evaluate=hand_written, seconds=SECONDS_A_MOVE), GAMES),
        ("learnt", "`mcts`", learnt, gt.bot("mcts", seconds=SECONDS_A_MOVE), GAMES),
        ("learnt", "challenger", one_turn, gt.challenger(one_turn, depth=challengers_depth), CHALLENGED_GAMES),
        ("hand-written", "challenger", by_hand, gt.challenger(by_hand, depth=1, evaluate=value), CHALLENGED_GAMES),
    ]
    for own, opponent, bot, foe, games in meetings:
        gt.match(bot, foe, 2, starts=starts, store=None, workers=1)  # which may compile
        played = gt.match(bot, foe, games, starts=starts, store=None, workers=1)
        summary = played.to_dict()
        row(name, own, opponent, played.rating, shown(summary["a_seconds"]), shown(summary["b_seconds"]))


def main():
    heading("game", "Nash's values", "opponent", "Nash scores", "its time a move", "the opponent's")
    learn_and_play("Goofspiel, 13 cards", gt.games.goofspiel(13, scoring="win"), None, challengers_depth=2)
    start, territory = light_cycles.manual.start, gt.each_position(light_cycles.manual.territory)
    learn_and_play("light cycles, no features", start, territory, challengers_depth=3)
    light_cycles.add_features()
    light_cycles.features_of(*start(0))  # compiling is not learning
    learn_and_play("light cycles, 20 features", start, territory, challengers_depth=3)
