"""The methods of solving by hand: saddle points, the 2 x 2 formula, dominance, the graph and indifference."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gametheory.display.blocks import LETTER_WIDTH, Block, Caption, Drawing, Lines, Part, Point, Step, Stroke
from gametheory.errors import GameError
from gametheory.matrix.dominance import Removal, iterated_dominance
from gametheory.matrix.equilibria import solve_fractions
from gametheory.teaching.players import Mix, Player, capital
from gametheory.teaching.steps import Found, bracketed, combination, maths, numbered, payoff_table, say, series, vector

_WIDTH, _HEIGHT = 9.0, 6.5
_LINE = 0.42  # the height of a line of text
_SIMPLE_WEIGHTS = [*map(Fraction, ["1/2", "1/3", "2/3", "1/4", "3/4"])]


def saddle_check(row: Player) -> Found:
    col, least, greatest = row.opponent, row.payoffs.min(axis=1), row.payoffs.max(axis=0)
    maximin, minimax = least.max(), greatest.min()
    safe_rows = [i for i in row.moves if least[i] == maximin]
    safe_cols = [j for j in col.moves if greatest[j] == minimax]
    saddles = list(itertools.product(safe_rows, safe_cols)) if maximin == minimax else []

    table = payoff_table(row, saddles)._replace(margins=(1, 1))
    table.cells[0].append("row min")
    for line, margin in zip(table.cells[1:], least, strict=True):
        line.append(maths(margin))
    table.cells.append(["column max", *map(maths, greatest), ""])
    levels = say(
        "The maximin, the greatest row minimum, is {}, in {}. The minimax, the least column maximum, is {}, in {}.",
        maximin,
        row.names(safe_rows),
        minimax,
        col.names(safe_cols),
    )
    if not saddles:
        verdict = say("They differ, so there is no saddle point, and ${} <= V <= {}$.", maximin, minimax)
    else:
        template = "They are equal, so {} marked entry is a saddle point: least in its row, and greatest in its column."
        verdict = say(template, "the" if len(saddles) == 1 else "each")
    mixes = (row.pure(safe_rows[0]), col.pure(safe_cols[0])) if saddles else None
    return Found([Step("Look for a saddle point", [table, levels, verdict])], mixes)


def formula_after_saddle_check(row: Player) -> Found:
    if row.game.shape != (2, 2):
        raise GameError(f"the formula is for a 2 x 2 game, and this is {row.game.shape[0]} x {row.game.shape[1]}")
    checked = saddle_check(row)
    why = say("The formula assumes that both players must mix. With a saddle point they need not, and it can fail.")
    found = Found([Step("The 2 x 2 formula does not apply", [why])], checked.mixes) if checked.mixes else formula(row)
    return Found(checked.steps + found.steps, found.mixes)


def formula(row: Player) -> Found:
    """For a 2 x 2 game with no saddle point."""
    (a, b), (c, d) = row.payoffs
    divisor = a - b - c + d
    p, q, value = (d - c) / divisor, (d - b) / divisor, (a * d - b * c) / divisor
    shown_a, shown_b, shown_c, shown_d = map(bracketed, (a, b, c, d))
    products = f"{shown_a} * {shown_d} - {shown_b} * {shown_c}"
    lines = [
        say("$D = a - b - c + d = {} - {} - {} + {} = {}$", a, shown_b, shown_c, shown_d, divisor),
        say("$p = [d - c]/[D] = [{} - {}]/[{}] = {}$, the probability of {}", d, shown_c, divisor, p, row.name(0)),
        say("$q = [d - b]/[D] = [{} - {}]/[{}] = {}$, that of {}", d, shown_b, divisor, q, row.opponent.name(0)),
        say("$V = [ad - bc]/[D] = [{}]/[{}] = {}$", products, divisor, value),
    ]
    idea = say(
        "With no saddle point, each player mixes so that the other's two moves pay the same. Call the first row "
        "$(a, b)$ and the second $(c, d)$. Then $ap + c(1 - p) = bp + d(1 - p)$ and "
        "$aq + b(1 - q) = cq + d(1 - q)$, which give:"
    )
    return Found([Step("Use the 2 x 2 formula", [idea, Lines(lines)])], ((p, 1 - p), (q, 1 - q)))


def remove_dominated(row: Player, weak: bool, mixed: bool) -> tuple[Step, Player]:
    """The step, and the row player of the game that is left."""
    return _removing(row, iterated_dominance(row.game, weak=weak, mixed=mixed).steps, weak, mixed)


def remove_by_eye(row: Player) -> tuple[Step, Player]:
    """Likewise, for what a student can spot. A mix is harder to spot, so it is tried only where it is needed."""
    removals, left = list[Removal](), row
    while True:
        reduction = iterated_dominance(left.game, weak=True, mixed=False)
        removals += reduction.steps
        left = Player(reduction.game, is_row=True)
        moves = [(player, move) for player in (left, left.opponent) for move in player.moves]
        by_mixes = filter(None, itertools.starmap(_by_a_simple_mix, moves))
        if min(left.game.shape) <= 2 or not (removal := next(by_mixes, None)):
            return _removing(row, removals, weak=True, mixed=any(len(each.by) > 1 for each in removals))
        removals.append(removal)
        left = _without(left, removal)


def _by_a_simple_mix(player: Player, move: int) -> Removal | None:
    """The removal of a move that two others dominate, mixed in halves, thirds or quarters."""
    gains, labels = player.sign * player.payoffs, player.labels
    pairs = itertools.combinations([other for other in player.moves if other != move], 2)
    for weight, (one, two) in itertools.product(_SIMPLE_WEIGHTS, pairs):
        leads = weight * gains[one] + (1 - weight) * gains[two] - gains[move]
        if leads.min() >= 0 and leads.any():
            by = [(labels[one], weight), (labels[two], 1 - weight)]
            return Removal(player.noun, labels[move], by, strict=leads.min() > 0)
    return None


def _without(row: Player, removal: Removal) -> Player:
    player = row if removal.player == "row" else row.opponent
    kept = [move for move in player.moves if player.labels[move] != removal.strategy]
    sides = (kept, row.opponent.moves) if player.is_row else (row.moves, kept)
    return Player(row.game.subgame(*sides), is_row=True)


def _removing(row: Player, removals: list[Removal], weak: bool, mixed: bool) -> tuple[Step, Player]:
    if not removals:
        by = "another, or by a mix of others" if mixed else "another"
        nothing = say("No row or column is {}dominated by {}.", "" if weak else "strictly ", by)
        return Step("Look for dominated strategies", [nothing]), row
    lines = []
    for removal in removals:
        lines.append(comparison(row if removal.player == "row" else row.opponent, removal))
        row = _without(row, removal)
    idea = say(
        "A move is dominated if {} does as well against every reply, and better against some; strictly, if against "
        "all. Rows want more, and columns less. Remove each in turn, comparing only the entries that are left:",
        "another move, or a mix of others," if mixed else "another",
    )
    blocks: list[Block] = [idea, Lines(lines), payoff_table(row)]
    if not all(removal.strict for removal in removals):
        blocks.append(say("Removing a weakly dominated move keeps $V$, but may lose some optimal strategies."))
    return Step("Remove dominated strategies", blocks), row


def comparison(player: Player, removal: Removal) -> list[Part]:
    move = player.labels.index(removal.strategy)
    if len(removal.by) > 1 and (simpler := _by_a_simple_mix(player, move)) and simpler.strict == removal.strict:
        removal = simpler
    mix = player.mix({player.labels.index(label): weight for label, weight in removal.by})
    pairs = zip(player.payoffs[move], player.results(mix), strict=True)
    facts = [
        say("${} {} {}$", own, "=" if own == other else "<" if own < other else ">", other) for own, other in pairs
    ]
    how = "strictly" if removal.strict else "weakly"
    return say("{} is {} dominated by {}: {}.", capital(player.name(move)), how, player.in_words(mix), series(facts))


class _Line(NamedTuple):
    """The payoff against one reply, as the probability of the first move goes from 0 to 1."""

    reply: int
    start: Fraction
    slope: Fraction

    def at(self, share: Fraction) -> Fraction:
        return self.start + self.slope * share

    def written(self, letter: str) -> str:
        return combination((self.start, self.slope), ("", letter))


def graphical(row: Player) -> Found:
    if 2 not in row.game.shape:
        size = f"{row.game.shape[0]} x {row.game.shape[1]}"
        raise GameError(f"the graphical method needs two rows or two columns, and this game is {size}")
    player = row if row.game.shape[0] == 2 else row.opponent
    lines = [_Line(reply, second, first - second) for reply, (first, second) in enumerate(player.payoffs.T)]
    crossings = {
        (b.start - a.start) / (a.slope - b.slope) for a, b in itertools.combinations(lines, 2) if a.slope != b.slope
    }
    shares = sorted({Fraction(0), Fraction(1), *(share for share in crossings if 0 < share < 1)})
    envelope = {share: player.security((share, 1 - share)) for share in shares}
    value = max(envelope.values()) if player.is_row else min(envelope.values())
    best = [share for share in shares if envelope[share] == value]
    share, meeting = best[0], [line for line in lines if line.at(best[0]) == value]

    if len(best) > 1:
        blocks, reply = _flat(player, meeting, share, best[-1])
    elif share in (0, 1):
        blocks, reply = _at_an_end(player, meeting, share)
    else:
        blocks, reply = _at_a_crossing(player, meeting, share)
    steps = [_draw(player, lines, shares, sorted({share, best[-1]})), Step(f"Find its {_peak(player)}", blocks)]
    return Found(steps, ((share, 1 - share), reply) if player.is_row else (reply, (share, 1 - share)))


def _peak(player: Player) -> str:
    return "highest point" if player.is_row else "lowest point"


def _draw(player: Player, lines: list[_Line], shares: list[Fraction], best: list[Fraction]) -> Step:
    letter, other, side = player.letter, player.opponent, "lower" if player.is_row else "upper"
    setting = say(
        "Let the {} player play {} with probability ${}$, and {} otherwise. Against each {} the payoff is a line:",
        player.noun,
        player.name(0),
        letter,
        player.name(1),
        other.noun,
    )
    equations = []
    for line in lines:
        weighted = combination(player.payoffs[:, line.reply], (letter, f"(1 - {letter})"))
        forms = dict.fromkeys([weighted, line.written(letter)])
        equations.append(say("{}: ${}$", other.name(line.reply), " = ".join(forms)))
    envelope = say(
        "At each ${}$ the {} player picks the {} line. Those pieces make the {} envelope.",
        letter,
        other.noun,
        "lowest" if player.is_row else "highest",
        side,
    )
    return Step(f"Draw the {side} envelope", [setting, Lines(equations), envelope, graph(player, shares, best)])


def _flat(player: Player, meeting: list[_Line], low: Fraction, high: Fraction) -> tuple[list[Block], Mix]:
    level, other = next(line for line in meeting if line.slope == 0), player.opponent
    where = say("The envelope is flat at its {}, along the line of {}.", _peak(player), other.name(level.reply))
    answer = say(
        "So $V = {}$, and every ${}$ with ${} <= {} <= {}$ is optimal.",
        level.start,
        player.letter,
        low,
        player.letter,
        high,
    )
    reply = say(
        "The {} player plays {}, which pays $V$ against both {}s.", other.noun, other.name(level.reply), player.noun
    )
    return [[*where, " ", *answer], reply], other.pure(level.reply)


def _at_an_end(player: Player, meeting: list[_Line], share: Fraction) -> tuple[list[Block], Mix]:
    other, move = player.opponent, 0 if share else 1
    line = min(meeting, key=lambda line: player.sign * line.at(1 - share))
    where = say("The {} is at the end, ${} = {}$, where $V = {}$.", _peak(player), player.letter, share, line.at(share))
    reply = say(
        "So nobody needs to mix: {} and {}, whose line ends there, make a saddle point.",
        player.name(move),
        other.name(line.reply),
    )
    return [[*where, " ", *reply]], other.pure(line.reply)


def _at_a_crossing(player: Player, meeting: list[_Line], share: Fraction) -> tuple[list[Block], Mix]:
    other, letter = player.opponent, player.letter
    by_slope = sorted(meeting, key=lambda line: line.slope)
    one, two = sorted([by_slope[0], by_slope[-1]])
    weight = two.slope / (two.slope - one.slope)
    crossing = f"{one.written(letter)} = {two.written(letter)}"
    blocks: list[Block] = [
        say("The {} is where the lines of {} cross:", _peak(player), other.names([one.reply, two.reply])),
        Lines([say("${}$, so ${} = {}$ and $V = {}$", crossing, letter, share, one.at(share))]),
    ]
    if len(meeting) > 2:
        template = "In all, {} lines meet there. Any two will do, if one rises and the other falls."
        blocks.append(say(template, len(meeting)))
    terms = other.letter, f"(1 - {other.letter})"
    equal = " = ".join(combination(payoffs[[one.reply, two.reply]], terms) for payoffs in player.payoffs)
    template = "The {} player mixes just those two, with probability ${}$ on {}, so that both {}s pay the same:"
    blocks.append(say(template, other.noun, other.letter, other.name(one.reply), player.noun))
    blocks.append(Lines([say("${}$, so ${} = {}$", equal, other.letter, weight)]))
    return blocks, other.mix({one.reply: weight, two.reply: 1 - weight})


def graph(player: Player, corners: Sequence[Fraction], best: Sequence[Fraction]) -> Drawing:
    """A line for each reply to a player with two moves, the envelope through `corners`, and its `best` points."""
    (first, second), low, high = player.payoffs, player.payoffs.min(), player.payoffs.max()

    def at(share: Fraction | int, payoff: Fraction) -> Point:
        return float(share) * _WIDTH, 0.4 + float((payoff - low) / (high - low or 1)) * (_HEIGHT - 0.8)

    def on_envelope(share: Fraction) -> Point:
        return at(share, player.security((share, 1 - share)))

    strokes = [Stroke([(0, _HEIGHT), (0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT)], "thin")]
    strokes += [Stroke([at(0, start), at(1, end)], "plain") for start, end in zip(second, first, strict=True)]
    strokes.append(Stroke([*map(on_envelope, corners)], "bold"))
    for x, y in map(on_envelope, best):
        strokes += [Stroke([(x, 0), (x, y)], "dashed"), Stroke.around((x, y), 0.11, "spot")]

    middle = (best[0] + best[-1]) / 2
    (x, y), value = on_envelope(middle), player.security((middle, 1 - middle))
    captions = [Caption((min(max(x, 1), _WIDTH - 1), max(y - player.sign * 0.7, 0.2)), f"V = {value}")]

    starts, ends = sorted(set(second)), sorted(zip(first, player.opponent.moves, strict=True))
    for start, y in zip(starts, _spread([at(0, start)[1] for start in starts], _LINE), strict=True):
        captions.append(Caption((-0.15, y), str(start), "right"))
    for (end, reply), y in zip(ends, _spread([at(1, end)[1] for end, _ in ends], _LINE), strict=True):
        captions.append(Caption((_WIDTH + 0.15, y), f"{end} ({player.opponent.labels[reply]})", "left"))
    ticks = sorted({Fraction(0), *best, Fraction(1)})
    gap = LETTER_WIDTH * max(len(str(tick)) for tick in ticks)
    for tick, x in zip(ticks, _spread([float(tick) * _WIDTH for tick in ticks], gap), strict=True):
        captions.append(Caption((x, -0.3), str(tick)))
    captions.append(Caption((_WIDTH / 2, -0.85), f"{player.letter}, the probability of {player.name(0)}"))
    return Drawing(f"The payoff against each {player.opponent.noun}, with the envelope in bold", strokes, captions)


def _spread(places: list[float], gap: float) -> list[float]:
    """The nearest places to these sorted ones that are all `gap` apart."""
    from scipy.optimize import isotonic_regression

    packed = isotonic_regression([place - k * gap for k, place in enumerate(places)]).x
    return [float(place) + k * gap for k, place in enumerate(packed)]


def equalise(row: Player, rows: Sequence[int], cols: Sequence[int]) -> Found:
    guess = say(
        "Guess that the players use {}, and {}. An optimal mix uses only best responses, so each player's mix must "
        "make all the moves that the other uses pay the same, $V$. No move that is left out may do better.",
        row.names(rows),
        row.opponent.names(cols),
    )
    steps, mixes = [Step("Guess the supports", [guess])], []
    for player, used, replies in (row, rows, cols), (row.opponent, cols, rows):
        blocks, mix = solve_equations(player, used, replies)
        fault = None if mix is None else _fault(player, mix, replies[0])
        steps.append(Step(f"Make the {player.opponent.noun} player indifferent", blocks))
        if mix is None or fault:
            why = fault or say("No mix of {} fits these conditions. Try other supports.", player.names(used))
            return Found([*steps, Step("The guess fails", [why])])
        blocks.append(passes(player, mix, replies))
        mixes.append(mix)
    return Found(steps, (mixes[0], mixes[1]))


def solve_equations(
    player: Player, used: Sequence[int], replies: Sequence[int], value: Fraction | None = None
) -> tuple[list[Block], Mix | None]:
    """The equations and their solution. If they have many, one that passes every test, or None. V may be known."""
    from flint import fmpq, fmpq_mat

    other, names = player.opponent, numbered(player.letter, used)
    sides = [combination(player.payoffs[used, reply], names) for reply in replies]
    lines = [
        say("${} = {}$, against {}", side, "V" if value is None else value, other.name(reply))
        for side, reply in zip(sides, replies, strict=True)
    ]
    blocks: list[Block] = [
        say(
            "Let ${}$ be the {} of {}.",
            ", ".join(names),
            "probabilities" if used[1:] else "probability",
            player.names(used),
        ),
        Lines([*lines, say("${} = 1$", " + ".join(names))]),
    ]
    system = [*([*player.payoffs[used, reply], -1, 0] for reply in replies), [*[1] * len(used), 0, 1]]
    if value is not None:
        system.append([*[0] * len(used), 1, value])
    reduced, rank = fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in line] for line in system]).rref()
    exact = np.array([[Fraction(int(entry.p), int(entry.q)) for entry in line] for line in reduced.tolist()])
    pivots = (exact[:rank] != 0).argmax(axis=1).tolist()
    if len(used) + 1 in pivots:
        return [*blocks, say("These equations contradict each other: they have no solution.")], None
    unknowns = [*names, "V"]
    free = [k for k in range(len(unknowns)) if k not in pivots]
    terms = ["", *(unknowns[k] for k in free)]
    solved = [
        f"{unknowns[k]} = {combination([line[-1], *-line[free]], terms)}"
        for k, line in zip(pivots, exact, strict=False)
        if value is None or k < len(used)
    ]
    solution = series([say("${}$", each) for each in solved])
    if not free:
        return [*blocks, say("The solution is {}.", solution)], player.mix(dict(zip(used, exact[:, -1], strict=False)))
    blocks.append(say("They have many solutions: {}, for any ${}$.", solution, ", ".join(terms[1:])))
    if (mix := sound_solution(player, used, replies)) is None:
        return [*blocks, say("Each has a negative probability, or lets another {} do better.", other.noun)], None
    return [*blocks, say("Take ${} = {}$.", player.letter, vector(mix))], mix


def sound_solution(player: Player, used: Sequence[int], replies: Sequence[int]) -> Mix | None:
    """A mix against which all of `replies` are best. Each condition on it is a column of one game."""
    margins = player.sign * (player.payoffs[used] - player.payoffs[used, replies[0]][:, None])
    found = solve_fractions(np.hstack([margins, -margins[:, replies]]))
    return player.mix(dict(zip(used, found.row, strict=True))) if found.value >= 0 else None


def _fault(player: Player, mix: Mix, guessed_reply: int) -> list[Part] | None:
    other, results = player.opponent, player.results(mix)
    if min(mix) < 0:
        move = mix.index(min(mix))
        template = "${}{} = {}$ is negative, so it is not a probability. Try another guess, perhaps without {}."
        return say(template, player.letter, move + 1, mix[move], player.name(move))
    if results[guessed_reply] == player.security(mix):
        return None
    better = player.best_responses(mix)[0]
    template = "{} was left out, but against this mix it pays {}, not {}, so the {} player would switch to it."
    return say(template, capital(other.name(better)), results[better], results[guessed_reply], other.noun)


def passes(player: Player, mix: Mix, replies: Sequence[int]) -> list[Part]:
    other, results = player.opponent, player.results(mix)
    if not (left_out := [reply for reply in other.moves if reply not in replies]):
        return say("No probability is negative.")
    facts = series([say("{} pays {}", other.name(reply), results[reply]) for reply in left_out])
    return say("No probability is negative, and the {} player gains nothing by a move left out: {}.", other.noun, facts)
