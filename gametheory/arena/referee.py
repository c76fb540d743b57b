"""Play one game between two bots."""

import contextlib
import random
import time
from collections.abc import Mapping, Sequence
from typing import Generic

from gametheory._runtime.kernel import is_ours
from gametheory.arena.bots import Bot
from gametheory.arena.players import draw
from gametheory.arena.replays import Replay
from gametheory.arena.rules import Choice, ForfeitError, Player, Rules, Seat, State
from gametheory.core.protocols import Move
from gametheory.core.rng import Dice, Generator, seeded
from gametheory.errors import GameError, IllegalMoveError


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
    rules: Rules[State, Choice], bots: tuple[Bot, Bot], start: State, seed: int, *own: Sequence[Generator]
) -> Replay[State]:
    """One game between bots that have been checked. The global generators and their `own` are seeded for it."""
    rules = _rules_between(rules, bots, start)
    replay = Replay(rules, start, [], (bots[0].name, bots[1].name))
    with contextlib.ExitStack() as stack:
        watched = []
        if any(own) or not is_ours(type(start)) or any(bot.calls_users_code for bot in bots):
            watched.append(stack.enter_context(seeded(seed, *own)))
        contestants = {
            number: Contestant(stack.enter_context(bot.playing(rules, start)), f"{seed} {number}")
            for number, bot in enumerate(bots, 1)
        }
        chance = random.Random(f"{seed} chance")
        watched.append(Dice([chance, *(contestant.random for contestant in contestants.values())]))
        first_movers = rules.movers(start)
        _play(replay, bots, contestants, chance)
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
    replay: Replay[State], bots: tuple[Bot, Bot], contestants: Mapping[int, Contestant[State]], chance: random.Random
) -> None:
    """Fill in `replay`, one step at a time."""
    rules, position, rewards = replay.rules, replay.start, 0.0
    while True:
        step = rules.roll(position, chance)
        if step is None:
            movers = rules.movers(position)
            if not movers:
                replay.winner = rules.winner(position, rewards)
                return
            choices = _ask(replay, bots, position, movers, contestants)
            if replay.forfeit:
                return
            step = rules.advance(position, choices)
        replay.moves.append(step.record)
        position, rewards = step.position, rewards + step.reward
        if len(replay.moves) > rules.max_steps:
            replay.winner = rules.winner_of_endless(replay.positions, rewards)
            return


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
        bot, turn = bots[player - 1], len(replay.moves) + 1
        try:
            began = time.perf_counter()
            move = contestants[player].move(shown, seen_as)
            replay.seconds[player - 1].append(time.perf_counter() - began)
            choices.append(rules.accept(position, player, move))
        except (ForfeitError, IllegalMoveError) as fault:
            if not bot.can_forfeit:
                raise IllegalMoveError(f"{bot.name} cannot move on turn {turn}: {fault}") from fault
            faults[player] = f"{bot.name} forfeits on turn {turn}: {fault}"
        except Exception as error:
            if isinstance(error, GameError) or not bot.calls_users_code:
                raise
            raise GameError(f"a function of {bot.name} raised {error!r} on turn {turn}") from error
    if faults:
        replay.forfeit = "; ".join(faults.values())
        replay.winner = next((player for player in (1, 2) if player not in faults), 0)
    return choices
