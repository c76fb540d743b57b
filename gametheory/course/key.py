"""The checks that would give their answers away if they stood in the lessons. Each takes the student's answer last."""

import ast
from functools import partial

import gametheory as gt
from gametheory import games
from gametheory.teaching import check


def _number(expected, why, hint, mistakes=None):
    return partial(check.number, expected, why=why, hint=hint, mistakes=mistakes)


def _no(why, if_yes):
    return partial(check.choice, "no", why=why, mistakes={"yes": if_yes})


coin_toss = _number("3/2", "Half of 4, less half of 1.", "Weigh each payoff by its probability.")

# 1. Pure strategies

a_quarter_left = _number(
    "0.7625",
    "A dive to the right holds the kicker to that.",
    "Find the chance of a goal against each dive, and let the keeper choose.",
    {"0.825": "That is against a dive to the left, and the keeper can do better."},
)
half_an_equilibrium = _no(
    "The kicker would gain by always kicking right.", "The keeper has no reason to change. Has the kicker?"
)

# 2. Solving by hand

flat_peak = _number(
    "4/5",
    "Beyond that, column 3 holds the mix below V = 2.",
    "Find where the level line stops being the lowest.",
    {"3/5": "Columns 1 and 3 cross there, but above the envelope.", "2/5": "That is the other end of the flat peak."},
)
diagonal = partial(
    check.formula, "3t/(t + 3)", why="Both columns pay that.", hint="Choose p so that both columns pay the same."
)

# 3. The minimax theorem

rescaled = _number(14, "The same mixes stay optimal.", "What happens to each expected payoff? Double it first.")
larger_number = _number(
    9,
    "It holds you to 3/512 - 1, and 8 only to 3/256 - 1.",
    "Find your chances of a win, a tie and a loss against the number N.",
)

# 4. Duality

dual_bound = _number("14/3", "That is what the row up gets.", "The bound w must be at least what each row gets.")
converse_of_slackness = _no(
    "A probability and its slack can both be 0.", "Slackness says that a product is 0. Could both its factors be?"
)

# 5. Learning

regret = _number(
    "2/3",
    "Always playing rock would have got 2 more, over three rounds.",
    "Compare your total with that of the best single move.",
    {2: "That is the total regret. Divide by the number of rounds."},
)
rounds_needed = _number(
    3516, "That is 3200 ln 3, rounded up.", "Use R = 4, add both players' regrets, and round N up to a whole number."
)
fastest_learner = partial(
    check.choice,
    "regret matching+",
    why="Its gap is far smaller than the other two.",
    mistakes=dict.fromkeys(
        ["fictitious play", "multiplicative weights"], "Another does better. Compare run.upper[-1] - run.lower[-1]."
    ),
)

# 6. Alpha-beta


def _fault_in_order(answer):
    answer = ast.literal_eval(answer) if isinstance(answer, str) else answer
    root = answer if hasattr(answer, "moves") else games.tree(answer.tolist() if hasattr(answer, "tolist") else answer)
    nodes = [root.play(move) for move in root.moves()]
    tree = [[node.play(move).score() for move in node.moves()] for node in nodes]
    if sorted(map(sorted, tree)) != [[2, 4, 6], [2, 5, 14], [3, 8, 12]]:
        return "That is another tree. Keep each move's three leaves together, and change only the order."
    leaves = gt.alphabeta(root, ordering=False, table=False).leaves
    return f"Alpha-beta scores {leaves} leaves in that order, and can do with fewer." if leaves > 5 else None


best_order = partial(check.that, _fault_in_order, why="It scores 5 leaves, which is Knuth and Moore's bound.")
false_tie = _no("The second 3 is only a bound.", "Work out the second move's value without pruning.")

# 7. Chance and the clock

chance_cut_off = _number(
    4,
    "Even if the others pay 10, the average is then only 6.",
    "Suppose that the other outcomes all pay 10, and compare the average with alpha.",
    {6: "That is alpha itself. The other outcomes may still lift the average."},
)
cost_of_deepening = partial(
    check.number,
    "341/256",
    why="All the earlier passes add only a third.",
    hint="A pass to depth d evaluates 4^d positions. Add up the passes, and divide by the last.",
    mistakes={1364: "That is the total. Divide it by the last pass's."},
)

# 8. Simultaneous moves

three_pennies = _number(
    -3,
    "Player 2 sees the coin and wins all three times.",
    "Player 2 sees player 1's coin in every turn.",
    {0: "That is V. Alpha-beta pretends that player 1's coin is shown first."},
)
matching_the_prize = _number(
    5, "The best response wins 10 points to your 5.", "Your 5 cannot be beaten. Which card is best lost to it?"
)


def _fault_in_policy(policy):
    loss = gt.exploitability(games.goofspiel(5), policy)
    return f"A best response beats it by {loss:.3g}. Try being less predictable." if loss >= 4.5 else None


harder_to_exploit = partial(check.that, _fault_in_policy, why="No opponent beats it by as much as 4.5.")
bracket_closes = _number(4, "The two values meet, so both are V.", "Try gt.compare after each bid, with depth=None.")

# 13. Planet Wars

three_way_battle = _number(5, "The neutral force is third, and does not count.", "Which force is the second largest?")
nash_punishes = _no("It is sure only of V.", "Work out what the Nash mix gets against one of the shaded columns.")


def swapped_seats(position, answer):
    value = gt.compare(position.swapped()).value
    return check.number(
        value,
        answer,
        within=0.05,
        why="What one seat loses, the other gains.",
        hint="gt.compare(behind).value is V before the swap.",
        mistakes={-value: "That is V before the swap. Who is behind now?"},
    )


# 11. Your own game


def true_score(start, first, second, answer):
    payoff = gt.head_to_head(start, first, second)
    return check.number(
        (1 + payoff) / 2,
        answer,
        within=0.001,
        why="A long enough match would close in on that.",
        hint="A loss scores 0, a draw 1/2 and a win 1.",
        mistakes={payoff: "That is the payoff, from -1 to 1. Turn it into a score, from 0 to 1."},
    )


def always_beats(start, opponent, answer):
    def fault(bot):
        payoff = min(gt.head_to_head(start, bot, opponent), -gt.head_to_head(start, opponent, bot))
        return f"Its expected payoff is {payoff:.3g}, and a sure win is 1." if payoff < 1 - 1e-9 else None

    return check.that(fault, answer, why="It wins every game, from either seat.")


games_that_count = _number(2, "The rest only repeat the first pair.", "Can one pair of games differ from the next?")

# 14. Results

reading_an_interval = partial(
    check.choice,
    "undecided",
    why="The interval includes 50%, and much else.",
    mistakes={"stronger": "A true score of 48% also fits.", "equal": "A true score of 60% also fits."},
)
games_needed = partial(
    check.number,
    9800,
    within=200,
    why="It takes 49 times as many, or 9,800.",
    hint="Halving the width takes four times the games.",
)

# 9. Poker

share_of_bluffs = _number(
    "1/3", "For each bluff there are two bets with the high card.", "Divide the chance of a bluff by that of any bet."
)
bluffing_rate = partial(
    check.formula,
    "b/(b + 2)",
    why="That leaves player 2 indifferent between folding and calling.",
    hint="Write the 2 x 2 matrix again with b in it, and make both columns pay the same.",
)
timid_opener = _number(
    "-1/3",
    "It wins the ante with the king, and loses it with the other two cards.",
    "What should player 2 do after a bet, which shows the king? And after a check?",
)

# 10. Markov games

equal_fines = _number(
    5,
    "It solves V = 3 + 2V/5.",
    "Each miss is worth 4V/5.",
    {3: "That is the first night alone. After a miss the game goes on."},
)
steps_of_value_iteration = _number(
    66, "That is the first power of 0.9 below 0.001.", "Each step multiplies the error by 0.9 or less."
)
two_rounds = _number(
    "5/4",
    "The second round's matrix has 5/2 on its diagonal.",
    "Put the guess in place of G, and solve the matrix.",
    {1: "That is the guess after one round.", "4/3": "That is V, which the guesses only tend to."},
)
patient_guard = _number(
    5,
    "The smuggler is caught in the end, and can choose where.",
    "Can the smuggler escape for ever, or limit the fine?",
)

# 12. Learning a value

training_target = _number(
    "1/35",
    "That is the V of the matrix.",
    "Solve the matrix as a game.",
    {
        "0.05": "That is the mean of the four, as if both played at random.",
        "-0.2": "That is maximin. Mixing does better.",
    },
)
cost_of_an_error = _number(
    "0.06",
    "The error counts twice.",
    "How far can the learnt V be from the true one? And what is your mix sure of?",
    {"0.03": "That bounds the error in V. Your mix may also look better than it is."},
)
