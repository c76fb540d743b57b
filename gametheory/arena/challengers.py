"""Bots that know how their opponent plays: one that answers it outright, and one that trusts it only so far."""

import contextlib
import functools
import itertools
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from gametheory.arena.beliefs import noted, opponent_at
from gametheory.arena.bots import PARTS, Bot, BuiltInBot, setting_of
from gametheory.arena.copies import Copy, Holdings
from gametheory.arena.models import BotModel, PlayedModel, check_can_model, usual_samples
from gametheory.arena.options import check_names
from gametheory.arena.players import check_parts, over_candidates, surely
from gametheory.arena.rules import Answer, AnyRules, Player, Seat, State
from gametheory.arena.store import digest
from gametheory.core.lookahead import Lookahead
from gametheory.core.positions import as_position, own_position
from gametheory.core.protocols import (
    Position,
    UsersPosition,
    after_moves,
    chances_of,
    has_usable_key,
    is_over,
    is_simultaneous,
    moves_by_mover,
    offers,
)
from gametheory.core.rng import seeded
from gametheory.errors import GameError, whole_number
from gametheory.markov.solver import checked_discount
from gametheory.search.best_response import Opponent, Responder
from gametheory.search.budget import Budget

_SAMPLES = 200
_MOST_POSITIONS, _MOST_SAMPLED_POSITIONS, _MOST_MOVES = 20_000, 1000, 300_000  # in a game that is answered exactly
_MOST_MOVES_IN_A_TREE = 2000  # where positions cannot be hashed, no answer is kept from one turn to the next
_NODES_IN_A_LARGE_GAME = 1000
_NODES_AGAINST_MEMORY = 200_000  # memory can make a small game's tree large
_DISCOUNT_WITH_LOOPS = 1 - 1e-6  # so that even rewards without end have a sum


def challenger_of(target: Bot, name: str | None, settings: Mapping[str, object]) -> "Challenger":
    check_can_model(target)
    check_names(settings, ["depth", "samples", "discount", "settings", *PARTS])
    options = {name: value for name, value in settings.items() if value is not None}
    for count in options.keys() & {"depth", "samples"}:
        whole_number(count, options[count], 1)
    checked_discount(options.get("discount", 1), options.get("depth"))
    return Challenger(name or f"challenger:{target.name}", target, options)


@dataclass(frozen=True)
class Challenger(Bot):
    """Plays the best response to `target`. `options` are the keywords of `gt.challenger`.

    In a match it has `studies`, which last from game to game.
    """

    target: Bot
    options: dict[str, Any]
    studies: "_Studies | None" = field(default=None, compare=False, repr=False)

    can_forfeit = False

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        studies = self.studies or _Studies(self, Holdings(start).objects, must_copy=False)
        return contextlib.nullcontext(studies.of(rules, start).play)

    def copier(self, shared: Sequence[object]) -> Callable[[int], Copy[Bot]]:
        studious = replace(self, studies=_Studies(self, shared))
        return lambda seed: Copy(studious)

    def settings(self) -> Mapping[str, object]:
        options = {name: setting_of(value) for name, value in sorted(self.options.items())}
        return {"challenger": self.target.settings(), **options}

    def check(self, rules: AnyRules, start: object) -> None:
        self.target.check(rules, start)
        if rules.lists_moves:
            as_position(start, settings=self.options.get("settings"), **self.parts())
        else:
            check_parts(cast(Position, start), **self.parts())

    def own_parts(self) -> dict[str, Any]:
        return {name: self.options[name] for name in PARTS if name in self.options}

    def parts(self) -> dict[str, Any]:
        return self.target.parts() | self.own_parts()

    def uses_memory(self, rules: AnyRules) -> bool:
        return self.target.uses_memory(rules)

    @functools.cached_property
    def is_built_in(self) -> bool:
        return self.target.is_built_in and Holdings(self.options).is_built_in

    @property
    def uses_clock(self) -> bool:
        return self.target.uses_clock


class _Studies:
    def __init__(self, bot: Challenger, shared: Sequence[object], must_copy: bool = True) -> None:
        self._kept: deque[_Study] = deque(maxlen=4)
        try:
            self._copy = Bot.copier(bot, shared)
        except GameError:
            if must_copy:
                raise
            self._copy = lambda seed: Copy(bot)

    def of(self, rules: AnyRules, start: UsersPosition) -> "_Study":
        for study in list(self._kept):
            if study._start is start or (
                type(study._start) is type(start) and has_usable_key(start) and study._start == start
            ):
                return study
        study = _Study(cast(Challenger, self._copy(0).thing), rules, start)
        if study._is_whole:
            self._kept.append(study)
        return study


def _first_decision(position: UsersPosition) -> UsersPosition:
    while outcomes := chances_of(position):
        position = outcomes[0][1]
    return position


class _Study:
    """What a challenger has worked out about its target, for games from one start."""

    def __init__(self, bot: Challenger, rules: AnyRules, start: UsersPosition) -> None:
        samples = bot.options.get("samples", usual_samples(bot.target, _SAMPLES))
        self._model, self._start = PlayedModel(bot.target, rules, start, samples), start
        self._bot = bot
        self._answers: dict[Hashable, Answer] = {}
        discount = bot.options.get("discount", 1)
        self._responder = Responder(discount, if_endless=_DISCOUNT_WITH_LOOPS)
        # A game that lists its moves is answered over all of them if it is small, whatever the target looks at.
        may_be_whole = rules.lists_moves and not (bot.own_parts() or offers(start, "default_parts"))
        self._is_whole = may_be_whole and (discount < 1 or self._is_small(start))
        self._parts = {} if self._is_whole else bot.parts()
        self._own = Holdings(self._parts).generators
        self._has_evaluator = "evaluate" in self._parts or offers(start, "default_parts")
        self._is_exact = self._is_whole
        if self._parts and not self._has_evaluator:
            with seeded(0, self._own):
                self._is_exact = self._is_small(as_position(start, **self._parts))

    def play(self, seat: Seat[UsersPosition]) -> Answer:
        bot = self._bot
        opponent = opponent_at(seat, self._model, self._start)
        if not self._is_exact:
            self._model.forget()
        key = seat.position, opponent
        if not (self._is_whole and has_usable_key(seat.position)):
            with self._own_dice(bot, seat):
                answer = self._respond(bot, seat, opponent)
        elif (answer := self._answers.get(key)) is None:
            answer = self._answers[key] = self._respond(bot, seat, opponent)
        return noted(answer, seat, opponent)

    def _own_dice(self, bot: Challenger, seat: Seat[UsersPosition]) -> contextlib.AbstractContextManager[object]:
        """`moves` and `evaluate` may be the target's, and must not draw from its streams."""
        if bot.is_built_in or not self._parts:
            return contextlib.nullcontext()
        return seeded(int(digest((seat.random.getstate(), seat.position)), 16), self._own)

    def _respond(self, bot: Challenger, seat: Seat[UsersPosition], opponent: Opponent) -> Answer:
        searching = over_candidates(seat, **self._parts, settings=bot.options.get("settings"))
        position = as_position(searching.position)
        if isinstance(position, Lookahead):
            position = opponent.joined(position, alone=True)
        budget = self._budget(bot.options.get("depth"))
        return surely(searching, self._responder.respond(position, [opponent], budget).move())

    def _budget(self, depth: int | None) -> Budget:
        if depth is None and self._is_exact:
            return Budget(nodes=_NODES_AGAINST_MEMORY if self._model.uses_memory else None)
        if depth is None and not (self._has_evaluator or self._is_sampled):
            return Budget(nodes=_NODES_IN_A_LARGE_GAME)
        return Budget(depth or 1)

    @functools.cached_property
    def _is_sampled(self) -> bool:
        """Whether the target has to be sampled for its first move."""
        position = _first_decision(self._start)
        self._model.replies(position, 1 if is_simultaneous(position) else position.player())
        return self._model.samples is not None

    def _is_small(self, start: Position) -> bool:
        count = _count_positions(start)
        return count is not None and (count <= _MOST_SAMPLED_POSITIONS or not self._is_sampled)


def _count_positions(start: Position) -> int | None:
    """The positions in which someone moves, counted turn by turn; or None if they or their moves are too many."""
    level, seen, positions, moves = [start], set[Hashable](), 0, 0
    most_moves = _MOST_MOVES if has_usable_key(own_position(start)) else _MOST_MOVES_IN_A_TREE
    while level:
        found = []
        for position in level:
            children = (after for _, after in chances_of(position)) if chances_of(position) else _children(position)
            for child in children:
                own, moves = own_position(child), moves + 1
                key = own if has_usable_key(own) else moves
                if key not in seen and not is_over(child):
                    seen.add(key)
                    found.append(child)
                    positions += not chances_of(child)
                if positions > _MOST_POSITIONS or moves > most_moves:
                    return None
        level = found
    return positions


def _children(position: Position) -> Iterator[Position]:
    return (after_moves(position, moves) for moves in itertools.product(*moves_by_mover(position)))


@dataclass(frozen=True)
class TrustingBot(BuiltInBot):
    """A built-in bot whose setting `model` is another bot. Its player is given that as an `Opponent`."""

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        keywords, choose = self.keywords(rules), rules.players[self.kind].choose
        model = BotModel(self._expected, rules, start, usual_samples(self._expected, _SAMPLES))

        def play(seat: Seat[State]) -> Answer:
            opponent = opponent_at(seat, model, start)
            model.forget()
            return noted(choose(seat, **keywords | {"model": opponent}), seat, opponent)

        return contextlib.nullcontext(play)

    def check(self, rules: AnyRules, start: object) -> None:
        super().check(rules, start)
        check_can_model(self._expected)
        self._expected.check(rules, start)

    def uses_memory(self, rules: AnyRules) -> bool:
        return self._expected.uses_memory(rules)

    @property
    def _expected(self) -> Bot:
        return cast(Bot, self.options["model"])
