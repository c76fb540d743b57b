"""Any bot as a policy: the probabilities of its moves, exactly where that is possible and by sampling where not."""

import copy
import math
import random
import time
from collections.abc import Sequence
from typing import Any

from gametheory.arena.answers import spread
from gametheory.arena.bots import Bot, BuiltInBot, FunctionBot
from gametheory.arena.copies import Holdings
from gametheory.arena.rules import AnyRules, ForfeitError, Player, Seat
from gametheory.arena.scripted_dice import MOST_THROWS, UncountableError, every_throw
from gametheory.arena.store import digest
from gametheory.core.policies import TrustedPolicy
from gametheory.core.protocols import Move, UsersPosition, index_of
from gametheory.core.rng import reseed, seeded, watched
from gametheory.errors import GameError
from gametheory.search.asking import BLANK, Belief, Memory, Model, Reply

_MOST_REPEATS, _SECONDS_FOR_REPEATS = 30, 0.5
_SEARCH_COST = 10  # a built-in bot that has to be sampled runs a search each time, so it is asked less often


def check_can_model(bot: Bot) -> None:
    if not (bot.is_built_in or bot.calls_users_code):
        raise GameError(
            f"{bot.name} is an outside program. It can only be played against, one position after another, so how it "
            "would play anywhere else cannot be known"
        )


def usual_samples(bot: Bot, for_a_function: int) -> int:
    return for_a_function // _SEARCH_COST if isinstance(bot, BuiltInBot) else for_a_function


class BotModel(Model):
    """Asks `bot` with dice of its own, and leaves the bot's generators as they were.

    Where it must sample, it asks `samples` times. With `strict`, a bot whose dice are not the ones that it is given
    is refused instead.
    """

    def __init__(self, bot: Bot, rules: AnyRules, start: object, samples: int, *, strict: bool = False) -> None:
        super().__init__()
        check_can_model(bot)
        bot = bot.itself()
        bot.check(rules, start)
        self._function = bot.function if isinstance(bot, FunctionBot) and not bot.options else None
        self._is_watched = bot.calls_users_code and not isinstance(self._function, TrustedPolicy)
        self._bot = bot
        self._own = Holdings(bot).generators if self._is_watched else []
        self._rules, self._start, self._sample_size, self._strict = rules, start, samples, strict
        self._seconds_left = _SECONDS_FOR_REPEATS
        self.uses_memory = bot.uses_memory(rules)

    def _ask(self, position: UsersPosition, player: int, belief: Belief, scripts: Sequence[Move]) -> list[Reply]:
        if any(script is self._function for script in scripts):
            return [Reply(self._function, 1.0)]
        with self._bot.playing(self._rules, self._start) as play:
            question = _Question(self._bot.name, play, *self._rules.view(position, player), belief, bool(scripts))
            try:
                replies = None if self._bot.uses_clock else self._exactly(question)
            except UncountableError:
                replies = None
            if replies is None:
                self.samples = self._sample_size
                replies = self._by_sampling(question)
        self.has_remembered |= any(reply.belief != BLANK for reply in replies)
        return replies

    def _exactly(self, question: "_Question") -> list[Reply] | None:
        if not self._is_watched:
            return question.enumerate()
        with watched(self._own) as dice:
            replies = question.enumerate()
            is_repeated = self._repeats(question, replies)
        # Probabilities may come from a solver that throws dice, and then they need only repeat.
        if is_repeated and (question.gave_probabilities or not dice.was_put_back):
            return replies
        if self._strict:
            raise GameError(
                f"{self._bot.name} draws its move with dice of its own, or remembers earlier calls, and one draw would "
                "pass for a pure strategy. Have it return its probabilities as a dict, or take (position, player, "
                "random, memory) and use those; or give samples= for an approximate answer. "
                f"The position was:\n{question.position!r}"
            )
        return None

    def _repeats(self, question: "_Question", replies: list[Reply]) -> bool:
        """Dice that cannot be watched, and counters, show only in the answers, so each question is asked again."""
        for _ in range(_MOST_REPEATS):
            began = time.perf_counter()
            if not _agree(replies, question.enumerate()):
                return False
            self._seconds_left -= time.perf_counter() - began
            if self._seconds_left < 0:
                break
        return True

    def _by_sampling(self, question: "_Question") -> list[Reply]:
        # No game's seed is like this one, and it does not depend on what was asked before.
        dice = random.Random(f"model {digest((question.position, question.player))}")
        with seeded(dice.getrandbits(63), self._own):
            return question.sample(dice, self._sample_size)


class PlayedModel(BotModel):
    """Knows only what the bot does this turn. Answering plans that it will drop throws a challenger's edge away."""

    def _ask(self, position: UsersPosition, player: int, belief: Belief, scripts: Sequence[Move]) -> list[Reply]:
        replies = super()._ask(position, player, belief, scripts)
        played = [reply._replace(move=self._rules.as_played(reply.move)) for reply in replies]
        return replies if all(a.move is b.move for a, b in zip(replies, played, strict=True)) else _merged(played)


class _Question:
    """What a bot does in one position, as it is shown it."""

    def __init__(
        self, name: str, play: Player[Any], position: object, player: int, belief: Belief, keeps_scripts: bool
    ) -> None:
        self._name, self._play, self._keeps_scripts = name, play, keeps_scripts
        self._memories, self._chances = belief.memories, [chance for _, chance in belief.chances]
        self.position, self.player, self.gave_probabilities = position, player, True

    def enumerate(self) -> list[Reply]:
        replies, throws = [], 0
        for memory, chance in zip(self._memories, self._chances, strict=True):
            for dice in every_throw():
                moves, after = self._answer(dice, copy.deepcopy(memory) if memory else {})
                throws += 1
                if throws > MOST_THROWS or (after and Holdings(after).generators):
                    raise UncountableError
                replies += _replies(moves, chance * dice.chance, after)
        return replies if throws == 1 else _merged(replies)

    def sample(self, dice: random.Random, samples: int) -> list[Reply]:
        replies = []
        for memory in map(copy.deepcopy, dice.choices(self._memories, self._chances, k=samples)):
            # A generator that it has kept would tell its future draws.
            for generator in Holdings(memory).generators if memory else ():
                reseed(generator, [dice.getrandbits(63)])
            moves, after = self._answer(random.Random(dice.getrandbits(63)), memory)
            replies += _replies(moves, 1 / samples, after)
        return _merged(replies)

    def _answer(self, dice: random.Random, memory: Memory) -> tuple[list[tuple[Move, float]], Memory]:
        seat = Seat(self.position, self.player, dice, memory)
        try:
            answer = self._play(seat)
        except ForfeitError as fault:
            raise fault.__cause__ or GameError(f"{self._name} forfeits: {fault}") from None
        try:
            moves = spread(answer, seat, self._keeps_scripts)
        except GameError as error:
            raise GameError(f"{self._name} is no policy, because {error}") from None
        self.gave_probabilities &= len(moves) > 1
        return moves, memory


def _replies(moves: list[tuple[Move, float]], chance: float, memory: Memory) -> list[Reply]:
    belief = Belief(((digest(memory), 1.0),), (memory,)) if memory else BLANK
    return [Reply(move, chance * weight, belief) for move, weight in moves]


def _merged(replies: list[Reply]) -> list[Reply]:
    """One reply for each move. An opponent sees the move, but not which throw led to it."""
    merged = []
    for group in _by_move(replies):
        belief = Belief.mixture((reply.chance, reply.belief) for reply in group) if len(group) > 1 else group[0].belief
        merged.append(Reply(group[0].move, math.fsum(reply.chance for reply in group), belief))
    return merged


def _agree(first: list[Reply], second: list[Reply]) -> bool:
    if index_of([first], second) == 0:
        return True
    groups = _by_move([*first, *(Reply(reply.move, -reply.chance) for reply in second)])
    return all(abs(sum(reply.chance for reply in group)) <= 1e-6 for group in groups)


def _by_move(replies: list[Reply]) -> list[list[Reply]]:
    moves: list[Move] = []
    groups: list[list[Reply]] = []
    for reply in replies:
        if (index := index_of(moves, reply.move)) is None:
            moves.append(reply.move)
            groups.append([reply])
        else:
            groups[index].append(reply)
    return groups
