"""The look-ahead article's duel, in a turn-taking form and a simultaneous one. docs/games.md has the rules."""

from typing import NamedTuple

from gametheory import display
from gametheory._runtime.kernel import helper
from gametheory.core.compiled import bits, compiled
from gametheory.errors import GameError, whole_number

STANCES = "high", "middle", "low"
ACTIONS = (*(f"{verb} {line}" for verb in ("strike", "go") for line in STANCES), "rest", "press", "flank", "retreat")
# STRIKE and GO are the first of three, one for each line.
STRIKE, GO, REST, PRESS, FLANK, RETREAT, NOTHING = 0, 3, 6, 7, 8, 9, 10

FLOOR = 6  # steps from wall to wall
MOST_MOBILITY = 5
COST_OF_CROSSING = 3  # to strike along another line than the stance's, which can be done only close up
HIT_POINTS = 100.0
WIN_POINTS = 1000.0

_FLANKED = "", ", flanked", ", flanked twice"


class Style(NamedTuple):
    """The weights of the article's evaluation, for one fighter.

    Attributes:
        opening: The cost of each of its open lines.
        opportunity: The worth of each of its chances to strike.
        struck: The cost of having just been hit.
        strike: The worth of having just hit.

    Example:
        >>> import gametheory as gt
        >>> wary = gt.games.Style(opening=3)
        >>> gt.games.duel(styles=(wary, gt.games.Style())).score()
        -10.0
    """

    opening: float = 1.0
    opportunity: float = 1.0
    struck: float = 10.0
    strike: float = 10.0


class Fighter(NamedTuple):
    health: int
    stance: int
    mobility: int
    room: int  # steps to the wall behind
    flanks: int  # how far the other has got round
    struck: int  # 1 from being hit until this fighter next acts


class Bout(NamedTuple):
    first: Fighter
    second: Fighter
    actions_left: int
    styles: tuple[Style, Style]


@compiled
class Duel(NamedTuple):
    bout: Bout

    def player(self) -> int:
        return 1 + self.bout.actions_left % 2

    def moves(self) -> list[int]:
        return bits(_legal(self.bout, self.player()))

    def play(self, action: int) -> "Duel":
        one, two = (action, NOTHING) if self.player() == 1 else (NOTHING, action)
        return Duel(_exchange(self.bout, one, two))

    def reward(self, action: int) -> float:
        return _points(self.bout, self.play(action).bout) if action < GO else 0.0

    def score(self) -> float:
        return _score(self.bout)

    def key(self) -> int:
        return _key(self.bout)

    def features(self) -> tuple[int, ...]:
        return self.player(), *SimultaneousDuel(self.bout).features()

    def simultaneous_form(self) -> "SimultaneousDuel":
        return SimultaneousDuel(self.bout)

    def describe(self, action: int) -> str:
        return ACTIONS[action]

    def __repr__(self) -> str:
        return _picture(self.bout)

    def _repr_html_(self) -> str:
        return display.notebook_view(self)


@compiled
class SimultaneousDuel(NamedTuple):
    bout: Bout

    def moves(self, player: int) -> list[int]:
        return bits(_legal(self.bout, player))

    def step(self, one: int, two: int) -> "SimultaneousDuel":
        return SimultaneousDuel(_exchange(self.bout, one, two))

    def reward(self, one: int, two: int) -> float:
        return _points(self.bout, _exchange(self.bout, one, two)) if min(one, two) < GO else 0.0

    def score(self) -> float:
        return _score(self.bout)

    def key(self) -> int:
        return _key(self.bout)

    def features(self) -> tuple[int, ...]:
        return *self.bout.first, *self.bout.second, self.bout.actions_left

    def describe(self, action: int) -> str:
        return ACTIONS[action]

    def __repr__(self) -> str:
        return _picture(self.bout)

    def _repr_html_(self) -> str:
        return display.notebook_view(self)


def duel(
    *,
    simultaneous: bool = False,
    health: int = 3,
    turns: int = 40,
    distance: int = 2,
    stances: tuple[str, str] = ("middle", "middle"),
    mobility: tuple[int, int] = (4, 4),
    styles: tuple[Style, Style] = (Style(), Style()),
) -> Duel | SimultaneousDuel:
    """The look-ahead article's duel. docs/games.md has the rules.

    Args:
        simultaneous: Whether both fighters act at once, and not in turns.
        health: The hits that beat a fighter.
        turns: Each fighter's actions before the bell.
        distance: The steps between them.
        stances: Each fighter's: "high", "middle" or "low".
        mobility: Each fighter's, from 0 to 5.
        styles: The weights of each fighter's evaluation.

    Returns:
        The position before the first action.

    Example:
        >>> import gametheory as gt
        >>> duel = gt.games.duel()
        >>> duel.describe(gt.alphabeta(duel, depth=3).move)
        'go low'
    """
    if len(stances) != 2 or not set(stances) <= set(STANCES):
        raise GameError(f"stances must be two of {', '.join(STANCES)}, not {stances!r}")
    health = whole_number("health", health, 1, 15)
    behind = FLOOR - whole_number("distance", distance, 1, FLOOR)
    first, second = (
        Fighter(health, STANCES.index(stance), whole_number("mobility", rank, 0, MOST_MOBILITY), room, 0, 0)
        for stance, rank, room in zip(stances, mobility, (behind // 2, behind - behind // 2), strict=True)
    )
    weights = Style(*map(float, styles[0])), Style(*map(float, styles[1]))
    bout = Bout(first, second, 2 * whole_number("turns", turns, 1, 1000), weights)
    return SimultaneousDuel(bout) if simultaneous else Duel(bout)


@helper
def openings(fighter: Fighter) -> int:
    """The lines that are open, as bits: the one after the stance, one more for each flank, and all if spent."""
    lines = (2 << fighter.flanks) - 1 if fighter.mobility else 0b111
    lines <<= (fighter.stance + 1) % 3
    return (lines | lines >> 3) & 0b111


@helper
def opportunities(fighter: Fighter, other: Fighter) -> int:
    """One for each of the other's open lines, one for being able to strike, and one if a strike would land."""
    strikes = _strikes(fighter, other)
    return _count(openings(other)) + (strikes != 0) + (strikes & openings(other) != 0)


@helper
def _count(lines: int) -> int:
    return (lines & 1) + (lines >> 1 & 1) + (lines >> 2)


@helper
def advantage(fighter: Fighter, other: Fighter, style: Style) -> float:
    """The article's evaluation of one fighter."""
    total = style.opportunity * opportunities(fighter, other) - style.opening * _count(openings(fighter))
    total += style.strike * other.struck - style.struck * fighter.struck
    return total * (1 + fighter.mobility) / (1 << fighter.flanks)


@helper
def _gap(fighter: Fighter, other: Fighter) -> int:
    return FLOOR - fighter.room - other.room


@helper
def _strikes(fighter: Fighter, other: Fighter) -> int:
    """The lines, as bits, along which `fighter` can afford to strike."""
    gap = _gap(fighter, other)
    if gap > min(2, fighter.mobility):
        return 0
    return 0b111 if gap == 1 and fighter.mobility > COST_OF_CROSSING else 1 << fighter.stance


@helper
def _is_over(bout: Bout) -> bool:
    return bout.actions_left <= 0 or bout.first.health == 0 or bout.second.health == 0


@helper
def _legal(bout: Bout, player: int) -> int:
    fighter, other = (bout.first, bout.second) if player == 1 else (bout.second, bout.first)
    barred = 0b111 & ~_strikes(fighter, other) | 1 << GO + fighter.stance | (fighter.room == 0) << RETREAT
    return 0 if _is_over(bout) else (1 << NOTHING) - 1 & ~barred


@helper
def _exchange(bout: Bout, one: int, two: int) -> Bout:
    """Both actions at once: first the footwork, then the blows. In the turn-taking form, one is NOTHING."""
    first, second = _move(bout.first, bout.second, one, two), _move(bout.second, bout.first, two, one)
    first, second = _receive(first, second, bout.first, two), _receive(second, first, bout.second, one)
    return Bout(first, second, bout.actions_left - int(one != NOTHING) - int(two != NOTHING), bout.styles)


@helper
def _move(fighter: Fighter, other: Fighter, action: int, answer: int) -> Fighter:
    health, stance, mobility, room, flanks, struck = fighter
    gap = _gap(fighter, other)
    closing, met = _closes(action, gap), _closes(answer, gap)
    if closing:
        room += gap > 2 or not met  # two who step in at once from a lunge apart would collide
    if action == REST:
        mobility += 2
    elif action < GO:
        stance, mobility = action, mobility - gap - COST_OF_CROSSING * (action != stance)
    elif action < REST:
        stance, mobility = action - GO, mobility - 1
    elif action == FLANK:
        mobility, flanks = mobility - 1, flanks - 1
    elif action == RETREAT:
        room, flanks = room - 1, flanks - 1
    if answer == FLANK and action != FLANK and other.flanks == 0 and other.mobility > 1:
        flanks += 1
    if answer == PRESS and gap == 1 and action != RETREAT:
        mobility -= 1
    return Fighter(
        health, stance, max(0, min(mobility, MOST_MOBILITY)), room, max(0, min(flanks, 2)), struck * (action == NOTHING)
    )


@helper
def _closes(action: int, gap: int) -> bool:
    return gap > 1 and (action == PRESS or action < GO)


@helper
def _receive(fighter: Fighter, other: Fighter, before: Fighter, answer: int) -> Fighter:
    health, stance, mobility, room, flanks, struck = fighter
    if answer >= GO or room < before.room:
        return fighter
    if openings(fighter) >> other.stance & 1:
        return Fighter(health - 1, stance, max(mobility, 3), max(0, room - 1), 0, 1)
    return Fighter(health, stance, max(0, mobility - 1), room, flanks, struck)


@helper
def _points(before: Bout, after: Bout) -> float:
    return HIT_POINTS * (before.second.health - after.second.health - before.first.health + after.first.health)


@helper
def _score(bout: Bout) -> float:
    first, second, _, styles = bout
    if _is_over(bout):
        return WIN_POINTS * (int(first.health > second.health) - int(first.health < second.health))
    return advantage(first, second, styles[0]) - advantage(second, first, styles[1])


@helper
def _key(bout: Bout) -> int:
    key = bout.actions_left
    for fighter in bout.first, bout.second:
        for field in fighter:
            key = key << 4 | field
    return key


def _picture(bout: Bout) -> str:
    floor = ["."] * (FLOOR + 1)
    floor[bout.first.room], floor[FLOOR - bout.second.room] = "1", "2"
    lines = [f"|{' '.join(floor)}|  {turns_left(bout)}"]
    for number, fighter in enumerate(bout[:2], 1):
        assert isinstance(fighter, Fighter)
        open_lines = ", ".join(STANCES[line] for line in bits(openings(fighter)))
        lines.append(
            f"Fighter {number}: health {fighter.health}, mobility {fighter.mobility}, "
            f"{STANCES[fighter.stance]} stance, "
            f"open {open_lines}" + _FLANKED[fighter.flanks]
        )
    return "\n".join([*lines, *news(bout)])


def turns_left(bout: Bout) -> str:
    turns = (bout.actions_left + 1) // 2
    return "1 turn left" if turns == 1 else f"{turns} turns left"


def news(bout: Bout) -> list[str]:
    """Why the duel is over or, if it is not, who has just been hit."""
    first, second = bout.first.health, bout.second.health
    winner = 1 if first > second else 2
    if not _is_over(bout):
        return [f"Fighter {k} has just been hit." for k, one in ((1, bout.first), (2, bout.second)) if one.struck]
    if first == second:
        reason = f"time ran out with both at health {first}" if first else "both lost their last health at once"
        return [f"A draw: {reason}."]
    if first and second:
        return [f"Fighter {winner} wins: time ran out, with health {max(first, second)} against {min(first, second)}."]
    return [f"Fighter {winner} wins: fighter {3 - winner} has no health left."]
