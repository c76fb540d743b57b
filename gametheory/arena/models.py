"""Any bot as a policy: the probabilities of its moves, exactly where that is possible and by sampling where not."""

import contextlib
import copy
import functools
import itertools
import math
import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from gametheory.arena.bots import Bot, BuiltInBot, FunctionBot
from gametheory.arena.copies import Holdings
from gametheory.arena.players import nash_everywhere, spread
from gametheory.arena.rules import AnyRules, ForfeitError, Player, Seat
from gametheory.arena.store import digest
from gametheory.core.batched import Batched
from gametheory.core.policies import TrustedPolicy
from gametheory.core.protocols import Move, UsersPosition, has_usable_key, is_simultaneous, key_of
from gametheory.core.rng import Watch, reseed, seeded
from gametheory.errors import GameError
from gametheory.matrix.types import Floats, index_of
from gametheory.search.opponents import BLANK, Belief, Memory, Reply

Item = TypeVar("Item")

_MOST_THROWS = 2000
_MOST_DRAWS = 50  # a bot that draws until it likes the result could go on for ever
_MOST_REPEATS, _EARLY_QUESTIONS = 30, 100
_SEARCH_COST = 10  # a built-in bot that has to be sampled runs a search each time, so it is asked less often


def check_can_model(bot: Bot) -> None:
    if not (bot.is_built_in or bot.calls_users_code):
        raise GameError(
            f"{bot.name} is an outside program. It can only be played against, one position after another, so how it "
            "would play anywhere else cannot be known"
        )


def usual_samples(bot: Bot, for_a_function: int) -> int:
    return for_a_function // _SEARCH_COST if isinstance(bot, BuiltInBot) else for_a_function


def _in_batches(bot: Bot, start: object) -> Callable[..., Floats] | None:
    if not (isinstance(bot, BuiltInBot) and bot.kind == "nash" and is_simultaneous(start)):
        return None
    options: dict[str, Any] = {name: value for name, value in bot.options.items() if value is not None}
    if isinstance(options.get("evaluate"), Batched) and options.keys() <= {"evaluate", "depth", "rationality"}:
        return functools.partial(nash_everywhere, **options)
    return None


class BotModel:
    """Asks `bot` about a position only once, with dice of its own, and leaves the bot's generators as they were.

    Where it must sample, it asks `samples` times. With `strict`, a bot whose dice are not the ones that it is given
    is refused instead. With `drops_plans`, it knows only what the bot does this turn.

    Attributes:
        everywhere: For a bot that can answer all the states of a game at once, the function that does.
        has_remembered: Whether any answer so far has left something in the bot's memory.
        is_erratic: Whether the bot has changed an answer with no dice to be seen, as one that counts its calls does.
        samples: How often it is asked about a position, if any probabilities so far have had to be sampled.
        watch: What `questioning` has lent it.
    """

    def __init__(
        self, bot: Bot, rules: AnyRules, start: object, samples: int, *, strict: bool = False, drops_plans: bool = False
    ) -> None:
        check_can_model(bot)
        self._bot = bot = bot.itself()
        self._function = bot.function if isinstance(bot, FunctionBot) and not bot.options else None
        is_trusted = isinstance(self._function, TrustedPolicy)
        self._is_watched = bot.calls_users_code and not is_trusted
        self._own = Holdings(bot).generators if self._is_watched else []
        bot.check(rules, start)
        with bot.playing(rules, start) as play:  # only an outside program needs to be closed
            self._play = play
        self._rules, self._sample_size, self._strict, self._drops_plans = rules, samples, strict, drops_plans
        self.everywhere = _in_batches(bot, start)
        self.follows_key = isinstance(self._function, TrustedPolicy) and self._function.follows_key
        self.uses_memory = bot.uses_memory(rules)
        self.has_remembered = self.is_erratic = False
        self.samples: int | None = None
        self._questions = 0
        self.watch: Watch | None = None
        self._known: dict[Hashable, list[Reply]] = {}
        self._latest: tuple[UsersPosition, dict[Hashable, list[Reply]]] = None, {}  # one that cannot be hashed

    def replies(
        self, position: UsersPosition, player: int, belief: Belief = BLANK, scripts: Sequence[Move] = ()
    ) -> list[Reply]:
        known, key = self._known, key_of(position) if self.follows_key else position
        if not has_usable_key(key):
            latest, known = self._latest
            if position is not latest:
                self._latest = position, (known := {})
            key = None
        question = key, player, belief.chances, bool(scripts)
        if (replies := known.get(question)) is None:
            replies = known[question] = self._ask(position, player, belief, scripts)
        return replies

    def forget(self) -> None:
        self._known, self._latest = {}, (None, {})

    def _ask(self, position: UsersPosition, player: int, belief: Belief, scripts: Sequence[Move]) -> list[Reply]:
        if scripts and any(script is self._function for script in scripts):
            return [Reply(self._function, 1.0)]
        question = _Question(self._bot.name, self._play, *self._rules.view(position, player), belief, bool(scripts))
        try:
            replies = None if self._bot.uses_clock else self._exactly(question)
        except UncountableError:
            replies = None
        if replies is None:
            self.samples = self._sample_size
            replies = self._by_sampling(question)
        self.has_remembered |= self.uses_memory and any(reply.belief != BLANK for reply in replies)
        if not self._drops_plans:
            return replies
        played = [reply._replace(move=self._rules.as_played(reply.move)) for reply in replies]
        return replies if all(a.move is b.move for a, b in zip(replies, played, strict=True)) else _merged(played)

    def _exactly(self, question: "_Question") -> list[Reply] | None:
        if not self._is_watched:
            return question.enumerate()
        (replies, is_repeated), drew = (self.watch or Watch()).call(lambda: self._repeated(question), self._own)
        # Probabilities may come from a solver that throws dice, and then they need only repeat.
        if is_repeated and (question.gave_probabilities or not drew):
            return replies
        self.is_erratic |= not drew
        if self._strict:
            raise GameError(
                f"{self._bot.name} draws its move with dice of its own, or remembers earlier calls, and one draw would "
                "pass for a pure strategy. Have it return its probabilities as a dict, or take (position, player, "
                "random, memory) and use those; or give samples= for an approximate answer. "
                f"The position was:\n{question.position!r}"
            )
        return None

    def _repeated(self, question: "_Question") -> tuple[list[Reply], bool]:
        """The replies, and whether they repeat. Dice that cannot be watched, and counters, show only in that way.

        The first questions are asked most. After those, a bot that states its probabilities is believed.
        """
        replies = question.enumerate()
        self._questions += 1
        early = _EARLY_QUESTIONS // self._questions
        repeats = min(early, 1) if question.gave_probabilities else max(1, min(early, _MOST_REPEATS))
        return replies, not repeats or all(_agree(replies, question.enumerate()) for _ in range(repeats))

    def _by_sampling(self, question: "_Question") -> list[Reply]:
        # No game's seed is like this one, and it does not depend on what was asked before.
        dice = random.Random(f"model {digest((question.position, question.player))}")
        with seeded(dice.getrandbits(63), self._own):
            return question.sample(dice, self._sample_size)


@contextlib.contextmanager
def questioning(*models: BotModel) -> Iterator[None]:
    """Inside, the models watch for draws more cheaply. They must not be asked under a watch that begins inside."""
    with contextlib.closing(Watch()) as watch:
        for model in models:
            model.watch = watch
        try:
            yield
        finally:
            for model in models:
                model.watch = None


class _Question:
    """What a bot does in one position, as it is shown it."""

    def __init__(
        self, name: str, play: Player[Any], position: object, player: int, belief: Belief, keeps_scripts: bool
    ) -> None:
        self._name, self._play, self._keeps_scripts = name, play, keeps_scripts
        self.position, self.player, self._belief, self.gave_probabilities = position, player, belief, True

    def enumerate(self) -> list[Reply]:
        replies, throws = [], 0
        for memory, (_, chance) in zip(self._belief.memories, self._belief.chances, strict=True):
            script: list[int] | None = []
            while script is not None:
                dice = ScriptedRandom(script)
                moves, after = self._answer(dice, copy.deepcopy(memory) if memory else {})
                throws += 1
                if throws > _MOST_THROWS or (after and Holdings(after).generators):
                    raise UncountableError
                replies += _replies(moves, chance * dice.chance, after)
                script = dice.next_script()
        return replies if throws == 1 else _merged(replies)

    def sample(self, dice: random.Random, samples: int) -> list[Reply]:
        replies, chances = [], [chance for _, chance in self._belief.chances]
        for memory in map(copy.deepcopy, dice.choices(self._belief.memories, chances, k=samples)):
            # A generator that it has kept would tell its future draws.
            for generator in Holdings(memory).generators if memory else ():
                reseed(generator, [dice.getrandbits(63)])
            moves, after = self._answer(random.Random(dice.getrandbits(63)), memory)
            replies += _replies(moves, 1 / samples, after)
        return _merged(replies)

    def _answer(self, dice: random.Random, memory: Memory) -> tuple[list[tuple[Move, float]], Memory]:
        seat = Seat(self.position, self.player, dice, memory, is_checked=True)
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


class UncountableError(BaseException):
    """The draws are continuous, or too many to go through. It is no Exception, so that a bot does not catch it."""


class ScriptedRandom(random.Random):
    """Dice whose draws take the branches that `script` numbers, and the first branch after that.

    Attributes:
        chance: The probability of the draws so far.
    """

    def __init__(self, script: Sequence[int]) -> None:
        self._script = list(script)
        self._widths: list[int] = []
        self.chance = 1.0

    def next_script(self) -> list[int] | None:
        """The script after this one, as an odometer turns."""
        for place in reversed(range(len(self._widths))):
            if self._script[place] + 1 < self._widths[place]:
                return [*self._script[:place], self._script[place] + 1]
        return None

    def _branch(self, width: int) -> int:
        if width > _MOST_THROWS or len(self._widths) == _MOST_DRAWS:
            raise UncountableError
        if len(self._widths) == len(self._script):
            self._script.append(0)
        self._widths.append(width)
        return min(self._script[len(self._widths) - 1], width - 1)

    def _randbelow(self, n: int) -> int:
        """What `choice`, `randrange`, `randint`, `shuffle` and `sample` are made of."""
        self.chance /= n
        return self._branch(n)

    def choices(  # type: ignore[override]
        self,
        population: Sequence[Item],
        weights: Sequence[float] | None = None,
        *,
        cum_weights: Sequence[float] | None = None,
        k: int = 1,
    ) -> list[Item]:
        if weights is None and cum_weights is None:
            return [self.choice(population) for _ in range(k)]
        sums = list(itertools.accumulate(weights) if weights is not None else cum_weights)  # type: ignore[arg-type]
        random.Random(0).choices(population, cum_weights=sums)  # for its errors
        steps = enumerate(itertools.pairwise([0, *sums]))
        possible = [(index, float((high - low) / sums[-1])) for index, (low, high) in steps if high > low]
        drawn = [possible[self._branch(len(possible))] for _ in range(k)]
        for _, chance in drawn:
            self.chance *= chance
        return [population[index] for index, _ in drawn]

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise UncountableError

    random = getrandbits = gauss = seed = getstate = setstate = _refuse
