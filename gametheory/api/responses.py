"""From the bots that a user gives to the response to them: by a search, over a listed game, or in a tree."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

from gametheory import display
from gametheory.api.bots import REGISTRY
from gametheory.api.tree_policies import profile_of
from gametheory.arena.bots import Bot, FunctionBot
from gametheory.arena.copies import Holdings
from gametheory.arena.models import BotModel, questioning, usual_samples
from gametheory.arena.registry import BotLike
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.guard import exactly
from gametheory.core.policies import TrustedPolicy
from gametheory.core.positions import as_position, refuse_unused
from gametheory.core.protocols import (
    Move,
    Position,
    SimultaneousPosition,
    UsersPosition,
    has_usable_key,
    offers,
    takes_turns,
    throws_dice,
)
from gametheory.core.rng import watched
from gametheory.errors import GameError, LimitError, checked_discount, player_number, whole_number
from gametheory.extensive.responses import Profile
from gametheory.markov.from_position import MAX_POSITIONS, MarkovWalk
from gametheory.markov.game import MarkovGame
from gametheory.markov.solver import solve_game, solve_markov, vouched_for
from gametheory.search.alphabeta.search import alphabeta
from gametheory.search.best_response import Responder, Response, game_against
from gametheory.search.budget import Budget
from gametheory.search.evaluators import SampledEvaluator
from gametheory.search.nash.search import nash_search
from gametheory.search.opponents import Opponent, has_scripts, is_cut
from gametheory.search.runner import EndlessError

_SAMPLES = 1000
_MOST_POSITIONS = 2 * MAX_POSITIONS


class Approximate(float):
    """A number that rests on sampling, and says so when it is printed."""

    source: str

    def __repr__(self) -> str:
        return f"about {display.rounded(float(self))} (approximate: {self.source})"


@dataclass(frozen=True, eq=False)
class ResponsePolicy(TrustedPolicy):
    """The best response to the `models` of players. `parts` are the keywords that decide the game's moves and cells."""

    models: dict[int, BotModel]
    depth: int | None
    parts: dict[str, Any]
    responder: Responder
    follows_key = False
    __name__ = "best_response"

    @classmethod
    def to(
        cls,
        state: UsersPosition,
        policies: dict[int, BotLike],
        depth: int | None,
        parts: dict[str, Any],
        samples: int | None,
        discount: float,
    ) -> "ResponsePolicy":
        if isinstance(state, MarkovGame):
            raise GameError("a policy is asked about positions, so give game.position() in place of the MarkovGame")
        if throws_dice(state):
            raise GameError(
                "this game throws its own dice, so a policy cannot be measured exactly. List the outcomes in chances() "
                "and drop the argument `random`, or play a match against gt.challenger(bot)"
            )
        responder = Responder(checked_discount(discount, depth))
        if depth is None and offers(state, "default_parts"):
            raise GameError("this game is too large to search to its end, so give a depth in turns, such as depth=1")
        bots = {player: _as_bot(policy) for player, policy in policies.items()}
        parts = {name: value for name, value in parts.items() if value is not None}
        if not (lists_moves := REGISTRY.covering(state).lists_moves):
            for bot in bots.values():
                parts = bot.parts() | parts
        game = as_position(state, **parts)
        if depth is None and has_scripts(game):
            depth = 1
        has_limit = depth is not None or discount < 1 or not lists_moves
        refuse_unused(state, parts.get("settings"), parts.get("moves"), parts.get("evaluate"), has_limit)
        return cls({player: _model_of(bot, state, samples) for player, bot in bots.items()}, depth, parts, responder)

    @property
    def opponents(self) -> list[Opponent]:
        return [Opponent(model, player) for player, model in self.models.items()]

    def game_at(self, state: UsersPosition) -> Position:
        game = as_position(state, **self.parts)
        if not is_cut(game):
            return game
        for opponent in self.opponents:
            game = opponent.joined(cast(SimultaneousPosition, game), alone=len(self.opponents) == 2)
        # Each position is asked about once, so that the response and the value are of one game.
        return Candidates.of(game).remembered().over(own_position(game))

    def walked(self, game: Position, discount: float, is_needed: bool = False) -> "_Walked | None":
        """The whole game in arrays, if it `is_needed` or a bot answers in batches."""
        models = self.models.values()
        by_key = not offers(game, "key") or all(each.follows_key for each in models)
        is_wanted = (is_needed and by_key) or any(each.everywhere for each in models)
        if not is_wanted or self.depth is not None or is_cut(game) or any(each.uses_memory for each in models):
            return None

        def walk_it() -> tuple[MarkovWalk, MarkovGame]:
            walk = (MarkovWalk if by_key else _WalkOfPositions)(game, _MOST_POSITIONS)
            return walk, walk.game()

        try:
            with watched(Holdings(game).generators) as dice:
                walk, whole = exactly(walk_it, game, _MOST_POSITIONS)
        except LimitError:
            if is_needed and by_key:
                raise
            return None  # the policies may still lead to few enough positions
        if dice.was_put_back:  # it shuffles its moves, so the rows of a state have no fixed meaning
            return None
        left = whole
        for player, model in sorted(self.models.items(), key=lambda pair: pair[1].everywhere is None):
            known = model.everywhere(walk.positions, whole, player) if model.everywhere else None
            with questioning(model):
                left = game_against(Opponent(model, player), walk, left, known)
        return _Walked(walk, discount, whole, left)

    def search(self, game: Position) -> Response:
        def respond() -> Response:
            with questioning(*self.models.values()):
                return self.responder.respond(game, self.opponents, Budget(self.depth))

        # A model puts back whatever its bot draws, so any draw that shows is the game's.
        found = exactly(respond, game, Budget(self.depth).depth)
        if is_cut(game) and self.depth != 1:
            self._refuse_memory("Over candidates it can be followed for one turn only, so give depth=1")
        return found

    def marked(self, value: float) -> float:
        """`value`, as an `Approximate` if anything was sampled."""
        counts = [model.samples for model in self.models.values() if model.samples]
        if counts or not isinstance(self.parts.get("evaluate"), SampledEvaluator):
            return as_sampled(value, min(counts, default=None))
        marked = Approximate(value)
        marked.source = "the cells are sampled"
        return marked

    def __call__(self, position: UsersPosition, player: int) -> Move:
        (model,) = self.models.values()
        seated = replace(self, models={3 - player_number(player): model})
        game = seated.game_at(position)
        if takes_turns(game) and game.player() != player:
            raise GameError(f"it is not player {player}'s turn")
        move = seated.search(game).move()
        self._refuse_memory("The response is no function of the position alone, so play gt.challenger(bot)")
        return move

    def _refuse_memory(self, advice: str) -> None:
        if any(model.has_remembered for model in self.models.values()):
            raise GameError(f"this bot keeps something in its memory, so its play depends on earlier turns. {advice}")


class _WalkOfPositions(MarkovWalk):
    """It keeps apart positions that share a `key()`, since a policy may play them differently."""

    def __init__(self, start: UsersPosition, limit: int) -> None:
        super().__init__(start, limit)
        self._key, self.states = None, {start: 0} if self.starts_with_a_turn and has_usable_key(start) else {}


class _Walked(NamedTuple):
    """The `whole` game, and what is `left` of it once the policies are fixed."""

    walk: MarkovWalk
    discount: float
    whole: MarkovGame
    left: MarkovGame

    @property
    def against(self) -> float:
        return self.value_of(self.left)

    def value_of(self, game: MarkovGame) -> float:
        return vouched_for(solve_game(game, self.discount, self.walk)).value


def in_tree(
    state: UsersPosition,
    policies: dict[int, BotLike],
    depth: int | None,
    parts: dict[str, Any],
    samples: int | None,
    discount: float,
) -> tuple[Profile, int | None]:
    for name, value in {"depth": depth, **parts, "discount": None if discount == 1 else discount}.items():
        if value is not None:
            raise GameError(f"with hidden information or a tree's strategy the whole tree is used, so leave out {name}")
    return profile_of(state, policies, _as_bot, lambda bot: _model_of(bot, state, samples), samples)


def as_sampled(value: float, samples: int | None) -> float:
    if not samples:
        return value
    marked = Approximate(value)
    marked.source = f"{samples:,} samples a position"
    return marked


def value_of_game(game: Position, depth: int | None, discount: float) -> float:
    if discount == 1:
        try:
            if takes_turns(game):
                return alphabeta(game, depth).first_players_value
            return nash_search(game, depth).value
        except EndlessError:
            if depth is not None:
                raise
    return solve_markov(game, discount).value


def _as_bot(policy: BotLike) -> Bot:
    bot = REGISTRY.bot(policy)
    return replace(bot, least_arguments=2) if isinstance(bot, FunctionBot) and callable(policy) else bot


def _model_of(bot: Bot, state: UsersPosition, samples: int | None) -> BotModel:
    count = usual_samples(bot, _SAMPLES) if samples is None else whole_number("samples", samples, 1)
    return BotModel(bot, REGISTRY.covering(state), state, count, strict=samples is None)
