"""Play one game between two bots."""

import contextlib
import functools
import numbers
import random
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias

from gametheory._runtime import progress
from gametheory._runtime.kernel import is_ours
from gametheory.arena.bots import Bot, setting_of
from gametheory.arena.players import draw
from gametheory.arena.replays import Replay
from gametheory.arena.rules import Choice, ForfeitError, Player, Rules, Seat, State
from gametheory.core.checks import checked_number
from gametheory.core.protocols import Move, UsersPosition, has_usable_key, key_of, name_of
from gametheory.core.rng import Dice, Generator, seeded
from gametheory.errors import GameError, IllegalMoveError, LimitError, whole_number
from gametheory.matrix.types import index_of
from gametheory.search.budget import MAX_DEPTH

Judge: TypeAlias = Callable[[UsersPosition], int | None]

_LONG_GAME, _STALL = 1000, 200  # in turns


@dataclass(frozen=True)
class Ending:
    """What may stop a game before its rules do: a limit on `turns`, and a `judge`."""

    turns: int | None = None
    judge: Judge | None = None

    def __post_init__(self) -> None:
        if self.turns is not None:
            object.__setattr__(self, "turns", whole_number("turns", self.turns, 1))
        if self.judge is not None and not callable(self.judge):
            raise GameError(f"judge must be a function of a position, not {self.judge!r:.100}")

    def settings(self) -> dict[str, object]:
        return {name: setting_of(value) for name, value in vars(self).items() if value is not None}

    def verdict(self, position: UsersPosition) -> int | None:
        if self.judge is None or (winner := self.judge(position)) is None:
            return None
        # False could mean either a draw or no verdict.
        if isinstance(winner, bool) or not isinstance(winner, numbers.Real) or winner not in (0, 1, 2):
            raise GameError(
                f"judge={name_of(self.judge)} must return the winner, 1 or 2, or 0 for a draw, or None to play on; "
                f"it returned {winner!r:.100}"
            )
        return (0, 1, 2).index(winner)


def check_bots(rules: Rules[State, Choice], bots: tuple[Bot, Bot], start: State) -> None:
    """Refuse, before any game is played, bots that cannot play each other from `start`."""
    for bot in bots:
        bot.check(rules, start)
    _rules_between(rules, bots, start)


def _rules_between(rules: Rules[State, Choice], bots: tuple[Bot, Bot], start: State) -> Rules[State, Choice]:
    if rules.lists_moves:
        return rules
    return rules.given([generate for bot in bots if (generate := bot.move_generator())], start)


def referee_game(
    rules: Rules[State, Choice],
    bots: tuple[Bot, Bot],
    start: State,
    seed: int,
    ending: Ending,
    *own: Sequence[Generator],
) -> Replay[State]:
    """One game between bots that have been checked. The global generators and their `own` are seeded for it."""
    rules = _rules_between(rules, bots, start)
    replay = Replay(rules, start, [], (bots[0].name, bots[1].name))
    with contextlib.ExitStack() as stack:
        watched = []
        if any(own) or ending.judge or not is_ours(type(start)) or any(bot.calls_users_code for bot in bots):
            watched.append(stack.enter_context(seeded(seed, *own)))
        contestants = {
            number: Contestant(stack.enter_context(bot.playing(rules, start)), f"{seed} {number}")
            for number, bot in enumerate(bots, 1)
        }
        chance = random.Random(f"{seed} chance")
        watched.append(Dice([chance, *(contestant.random for contestant in contestants.values())]))
        first_movers = rules.movers(start)
        _play(replay, bots, contestants, chance, ending)
        if rules.movers(start) != first_movers:
            raise GameError("playing the game changed its start: a move must return a new position")
        replay.used_chance = any(dice.were_thrown() for dice in watched)
    return replay


class Contestant(Generic[State]):
    """A player with its own random numbers and memory, for one game."""

    def __init__(self, player: Player[State], seed: str) -> None:
        self._player, self.random = player, random.Random(seed)
        self._memory: dict[str, object] = {}

    def move(self, position: State, number: int) -> Move:
        """Its move as player `number`, drawn from its probabilities if it answers with those."""
        seat = Seat(position, number, self.random, self._memory)
        return draw(self._player(seat), seat)


def _play(
    replay: Replay[State],
    bots: tuple[Bot, Bot],
    contestants: Mapping[int, Contestant[State]],
    chance: random.Random,
    ending: Ending,
) -> None:
    """Fill in `replay`, one step at a time."""
    rules, position, rewards, turns = replay.rules, replay.start, 0.0, 0
    loops = _Loops() if rules.may_be_endless else None
    while True:
        step = rules.roll(position, chance)
        if step is None:
            if not (movers := rules.movers(position)):
                break
            if (winner := ending.verdict(position)) is not None:
                replay.winner, replay.stopped = winner, "by the judge"
                return
            if turns == ending.turns:
                replay.stopped = "at the limit on turns"
                break
            choices = _ask(replay, bots, position, movers, contestants)
            if replay.forfeit:
                return
            step, turns = rules.advance(position, choices, chance), turns + 1
            is_routine = not step.reward and len(step.record) == len(movers)
        else:
            is_routine = False
        replay.moves.append(step.record)
        rewards += step.reward
        if loops and loops.is_endless(position, step.record, is_routine, turns, ending.turns):
            replay.winner, replay.stopped = _ahead(0, rewards), "in a loop"
            return
        position = step.position
    replay.winner = _ahead(rules.lead(position), rewards)


def _ahead(lead: float, rewards: float) -> int:
    result = lead + checked_number("reward", rewards)
    return 1 if result > 0 else 2 if result < 0 else 0


class _Loops:
    """Watches a game for a stall: turn after turn that only repeats what was done in the same position before."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, object] = {}
        self._steps = self._repeats = 0
        self._has_recurred = False

    def is_endless(self, position: object, record: object, is_routine: bool, turns: int, limit: int | None) -> bool:
        """Take note of a step. One with chance or a reward is never routine, since it may yet change the result."""
        self._steps += 1
        if limit is None and has_usable_key(key := key_of(position)):
            earlier = self._latest.get(key)
            self._has_recurred |= earlier is not None
            is_repeat = is_routine and earlier is not None and index_of([earlier], record) == 0
            self._latest[key], self._repeats = record, self._repeats + 1 if is_repeat else 0
        if limit is None and turns == _LONG_GAME:
            _announce_a_long_game()
        if self._steps <= MAX_DEPTH * (limit or 1):
            return self._repeats >= _STALL
        if not self._has_recurred:
            raise LimitError(f"the game went on for over {MAX_DEPTH:,} moves; give turns= to stop and score it sooner")
        return True


@functools.cache
def _announce_a_long_game() -> None:
    """A worker says it too, since its parent hears of a game only at the end."""
    notice = f"A game has passed {_LONG_GAME:,} turns, and may last {MAX_DEPTH:,}. Give turns= to stop it sooner."
    print(notice, file=progress.stream(), flush=True)


def _ask(
    replay: Replay[State],
    bots: tuple[Bot, Bot],
    position: State,
    movers: tuple[int, ...],
    contestants: Mapping[int, Contestant[State]],
) -> list[object]:
    """The movers' choices. Both are asked before either forfeits, because two forfeits make a draw."""
    rules, choices, faults = replay.rules, [], {}
    for player in movers:
        shown, seen_as = rules.view(position, player)
        bot, turn = bots[player - 1], replay.first_turn + len(replay.moves) + 1
        try:
            began = time.perf_counter()
            move = contestants[player].move(shown, seen_as)
            replay.seconds[player - 1].append(time.perf_counter() - began)
            choices.append(rules.accept(position, player, move))
        except (ForfeitError, IllegalMoveError) as fault:
            if not bot.can_forfeit:
                raise IllegalMoveError(f"{bot.name} cannot move on turn {turn}: {fault}") from fault
            faults[player] = f"{replay.sides[player - 1]} forfeits on turn {turn}: {fault}"
        except Exception as error:
            if isinstance(error, GameError) or not bot.calls_users_code:
                raise
            raise GameError(f"a function of {bot.name} raised {error!r} on turn {turn}") from error
    if faults:
        replay.forfeit = "; ".join(faults.values())
        replay.winner = next((player for player in (1, 2) if player not in faults), 0)
    return choices
