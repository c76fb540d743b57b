"""Bots that know how their opponent plays: one that answers it outright, and one that trusts it only so far."""

import contextlib
import functools
import itertools
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from gametheory.arena.bots import Bot, BuiltInBot, MadeBot, setting_of
from gametheory.arena.copies import Copy, Holdings
from gametheory.arena.models import BotModel, check_can_model, questioning, usual_samples
from gametheory.arena.options import check_names
from gametheory.arena.players import PARTS, check_parts, draw, over_candidates, surely
from gametheory.arena.rules import AnyRules, Player, Seat, State
from gametheory.arena.store import digest
from gametheory.core.candidates import own_position
from gametheory.core.guard import check_rules
from gametheory.core.policies import Answer, Mixed
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    chances_of,
    has_usable_key,
    is_over,
    is_simultaneous,
    moves_by_mover,
    offers,
    throws_dice,
)
from gametheory.core.rng import seeded
from gametheory.errors import GameError, checked_discount, whole_number
from gametheory.search.best_response import THROWS, Responder, outcomes_of
from gametheory.search.budget import TO_THE_END, Budget
from gametheory.search.opponents import BLANK, Belief, Opponent, is_cut

_SAMPLES = 200
_MOST_POSITIONS, _MOST_SAMPLED_POSITIONS, _MOST_MOVES = 20_000, 1000, 300_000  # in a game that is answered exactly
_MOST_MOVES_IN_A_TREE = 2000  # where positions cannot be hashed, no answer is kept from one turn to the next
_NODES_IN_A_LARGE_GAME = 1000
_NODES_AGAINST_MEMORY = 200_000  # memory can make a small game's tree large
_STUDIES_KEPT = 8
_LAST_TURN = "last turn"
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
        studies = self.studies or self._studies_for(start)
        study_of = functools.cache(functools.partial(studies.of, rules, start))
        return contextlib.nullcontext(lambda seat: study_of(seat.player).play(seat))

    def _studies_for(self, start: object) -> "_Studies":
        """For a single game. Only a built-in bot in a built-in game is sure to be as it was in the last one."""
        game = Holdings(start)
        if self.is_built_in and game.is_built_in:
            return _kept_studies(digest(self.settings())).setdefault("studies", _Studies(lambda seed: Copy(self)))
        return _Studies(_private_copier(self, self._uncopied(game.objects)))

    def copier(self, shared: Sequence[object]) -> Callable[[int], Copy[Bot]]:
        studious = replace(self, studies=_Studies(super().copier(self._uncopied(shared))))
        return lambda seed: Copy(studious)

    def _uncopied(self, shared: Sequence[object]) -> Sequence[object]:
        return [*shared, self.target] if isinstance(self.target, MadeBot) else shared

    def settings(self) -> Mapping[str, object]:
        options = {name: setting_of(value) for name, value in sorted(self.options.items())}
        return {"challenger": self.target.settings(), **options}

    def check(self, rules: AnyRules, start: object) -> None:
        self.target.check(rules, start)
        check_parts(cast(Position, start), **self.parts(), settings=self.options.get("settings"))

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


def _private_copier(bot: Bot, shared: Sequence[object]) -> Callable[[int], Copy[Bot]]:
    """So that asking does not disturb a bot that is playing. A single game does not insist on copies."""
    try:
        return Bot.copier(bot, shared)
    except GameError:
        return lambda seed: Copy(bot)


@functools.lru_cache(4)
def _kept_studies(settings: str) -> dict[str, "_Studies"]:
    return {}


class _Studies:
    """A challenger's latest studies. Each asks a copy of the target that is its own, and that plays no game."""

    def __init__(self, copy: Callable[[int], Copy[Bot]]) -> None:
        self._copy, self._kept = copy, deque[tuple[object, _Study]](maxlen=_STUDIES_KEPT)

    def of(self, rules: AnyRules, start: UsersPosition, player: int) -> "_Study":
        key = type(start), start if has_usable_key(start) else id(start), player
        for known, study in list(self._kept):
            if known == key and study.can_be_kept:
                return study
        study = _Study(cast(Challenger, self._copy(0).thing), rules, start)
        self._kept.append((key, study))
        return study


def _first_decision(position: UsersPosition) -> UsersPosition:
    while outcomes := chances_of(position):
        position = outcomes[0][1]
    return position


class _Study:
    """What a challenger has worked out about its target, for games from one start and one seat."""

    def __init__(self, bot: Challenger, rules: AnyRules, start: UsersPosition) -> None:
        self._bot, self._start, self._depth = bot, start, bot.options.get("depth")
        samples = bot.options.get("samples", usual_samples(bot.target, _SAMPLES))
        # Answering plans that the target will drop would throw the challenger's edge away.
        self._model = BotModel(bot.target, rules, start, samples, drops_plans=True)
        self._answers: dict[Hashable, Answer] = {}
        discount = bot.options.get("discount", 1)
        self._responder = Responder(discount, if_endless=_DISCOUNT_WITH_LOOPS)
        # A game that lists its moves is answered over all of them if it is small, whatever the target looks at.
        may_be_whole = rules.lists_moves and not (bot.own_parts() or offers(start, "default_parts"))
        size_matters = discount == 1 and (self._depth is None or bot.parts())
        self._is_whole = may_be_whole and (not size_matters or self._is_small(start))
        self._parts = {} if self._is_whole else bot.parts()
        if rules.lists_moves and not self._parts:
            check_rules(start, self._depth or TO_THE_END)
        self._own = Holdings(self._parts).generators
        self._has_evaluator = "evaluate" in self._parts or offers(start, "default_parts")
        self._is_exact = self._is_whole and self._depth is None
        if self._parts and not self._has_evaluator and self._depth is None:
            with seeded(0, self._own):
                self._is_exact = self._is_small(as_position(start, **self._parts))

    @property
    def can_be_kept(self) -> bool:
        """Whether a later game would get the same answers from it as from a new study, and there is room for more."""
        return self._is_whole and not self._model.is_erratic and len(self._answers) <= _MOST_POSITIONS

    def play(self, seat: Seat[UsersPosition]) -> Answer:
        opponent = _opponent_at(seat, self._model, self._start)
        if not self._is_exact:
            self._model.forget()
        key = seat.position, opponent
        if not (self._is_whole and has_usable_key(seat.position)):
            with self._own_dice(seat):
                answer = self._respond(seat, opponent)
        elif (answer := self._answers.get(key)) is None:
            answer = self._answers[key] = self._respond(seat, opponent)
        return _noted(answer, seat, opponent)

    def _own_dice(self, seat: Seat[UsersPosition]) -> contextlib.AbstractContextManager[object]:
        """`moves` and `evaluate` may be the target's, and must not draw from its streams."""
        if self._bot.is_built_in or not self._parts:
            return contextlib.nullcontext()
        return seeded(int(digest((seat.random.getstate(), seat.position)), 16), self._own)

    def _respond(self, seat: Seat[UsersPosition], opponent: Opponent) -> Answer:
        searching = over_candidates(seat, **self._parts, settings=self._bot.options.get("settings"))
        position = as_position(searching.position)
        if is_cut(position):
            position = opponent.joined(cast(SimultaneousPosition, position), alone=True)
        budget = self._budget(self._depth)
        with questioning(self._model):
            return surely(searching, self._responder.respond(position, [opponent], budget).move())

    def _budget(self, depth: int | None) -> Budget:
        if depth is None and self._is_exact:
            return Budget(nodes=_NODES_AGAINST_MEMORY if self._model.uses_memory else None)
        if depth is None and not (self._has_evaluator or self._is_sampled):
            return Budget(nodes=_NODES_IN_A_LARGE_GAME)
        return Budget(depth or (2 if self._has_evaluator and not is_simultaneous(self._start) else 1))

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
    if throws_dice(start):
        most_moves //= THROWS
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
    choices = itertools.product(*moves_by_mover(position))
    return (after for moves in choices for _, after in outcomes_of(position, moves))


@dataclass(frozen=True)
class TrustingBot(BuiltInBot):
    """A built-in bot whose setting `model` is another bot. Its player is given that as an `Opponent`."""

    def playing(self, rules: AnyRules, start: State) -> contextlib.AbstractContextManager[Player[State]]:
        choose = self.player(rules)
        expected = _private_copier(self._expected, Holdings([start, self.parts()]).objects)(0).thing
        model = BotModel(expected, rules, start, usual_samples(expected, _SAMPLES))

        def play(seat: Seat[State]) -> Answer:
            opponent = _opponent_at(seat, model, start)
            model.forget()
            return _noted(choose(seat, model=opponent), seat, opponent)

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


class _LastTurn(NamedTuple):
    """Where the follower last moved, with a list of the one move. Before it has moved, the start and no move."""

    position: UsersPosition
    moves: Sequence[Move]
    belief: Belief


def _opponent_at(seat: Seat[State], model: BotModel, start: State) -> Opponent:
    """The seat's opponent, with a belief that fits the way the game has gone."""
    opponent = Opponent(model, 3 - seat.player)
    if not model.uses_memory:
        return opponent
    last = seat.memory.get(_LAST_TURN, _LastTurn(start, [], BLANK))
    ways = list(_ways_on(last.position, last.moves, opponent._replace(belief=last.belief), 1.0))
    # None fits if the opponent made a move that the model did not expect, and then the move tells nothing.
    fitting = [way for way in ways if _same(way.position, seat.position)] or ways
    return opponent._replace(
        belief=Belief.mixture((way.chance, way.belief) for way in fitting) if ways else last.belief
    )


def _noted(answer: Answer, seat: Seat[State], opponent: Opponent) -> Answer:
    """`answer`, or if `_opponent_at` will need the move next turn, the move that is drawn from it."""
    if not opponent.model.uses_memory:
        return answer
    move = draw(answer, seat)
    seat.memory[_LAST_TURN] = _LastTurn(seat.position, [move], opponent.belief)
    return Mixed([(move, 1.0)])


class _Way(NamedTuple):
    chance: float
    position: UsersPosition
    belief: Belief


def _ways_on(position: UsersPosition, own: Sequence[Move], opponent: Opponent, chance: float) -> Iterator[_Way]:
    """Each position at which the follower may next be asked to move, if it first makes its `own` move."""
    if outcomes := chances_of(position):
        for likelihood, after in outcomes:
            yield from _ways_on(after, own, opponent, chance * likelihood)
        return
    at_once = is_simultaneous(position)
    if not at_once and is_over(position):
        return
    if not own and (at_once or position.player() != opponent.player):
        yield _Way(chance, position, opponent.belief)
    elif own and not at_once:
        for likelihood, after in outcomes_of(position, own):
            yield from _ways_on(after, [], opponent, chance * likelihood)
    else:
        for reply in opponent.model.replies(position, opponent.player, opponent.belief):
            moves = [reply.move, *own] if opponent.player == 1 else [*own, reply.move]
            for likelihood, after in outcomes_of(position, moves):
                yield from _ways_on(
                    after, [], opponent._replace(belief=reply.belief), chance * reply.chance * likelihood
                )


def _same(first: object, second: object) -> bool:
    return first == second if has_usable_key(first) else digest(first) == digest(second)
