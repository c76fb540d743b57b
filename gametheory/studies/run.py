"""`study`: check its arguments, and then list the game or play matches in it."""

import math
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Literal, TypeVar, cast

import pandas as pd

from gametheory import display
from gametheory.api.bots import REGISTRY
from gametheory.api.matches import DEFAULT_STORE
from gametheory.arena.bots import Bot
from gametheory.arena.referee import Ending, Judge
from gametheory.arena.registry import BotLike
from gametheory.arena.schedule import Source, Starts
from gametheory.core.candidates import Candidates
from gametheory.core.checks import is_number
from gametheory.core.evaluators import BY_SCORE
from gametheory.core.grown_moves import GrownMoves
from gametheory.core.positions import candidates_for, require_simultaneous, simultaneous_form
from gametheory.core.protocols import (
    Evaluator,
    MoveGenerator,
    UsersPosition,
    chances_of,
    has_method,
    is_script,
    offers,
    throws_dice,
)
from gametheory.errors import GameError, checked_discount, whole_number
from gametheory.markov.game import MarkovGame
from gametheory.studies.design import (
    BEST_RESPONSE,
    CHALLENGER,
    EXACT,
    MAXIMIN,
    NASH,
    POPULATION,
    STATIC,
    Design,
    Meeting,
    Score,
    Setting,
    rule_of,
)
from gametheory.studies.exact import DRAWS, ExactStudy
from gametheory.studies.findings import SWEEPS
from gametheory.studies.listing import CannotListError, Listing
from gametheory.studies.played import Play, matches_of, mean_score
from gametheory.studies.result import Study

Value = TypeVar("Value")

_MOST_STARTS = 1_000_000
_USUAL_TURNS, _NEGLIGIBLE = 500, 0.01


def study(
    start: object,
    *,
    evaluators: Mapping[str, Evaluator | None] | None = None,
    bots: Iterable[BotLike] = ("greedy",),
    population: Iterable[BotLike] = ("random", "greedy", "maximin", "nash"),
    moves: MoveGenerator | None = None,
    candidates: int | Iterable[int | None] | None = None,
    depths: int | Iterable[int] = 1,
    noise: float | Iterable[float] = 0.0,
    discount: float = 1.0,
    seed: int = 0,
    limit: int = 100_000,
    games: int | None = None,
    precision: float | None = None,
    seconds: float | None = None,
    turns: int | None = None,
    judge: Judge | None = None,
    challenger: Mapping[str, object] | Literal[False] | None = None,
    store: str | PathLike[str] | None = DEFAULT_STORE,
    reuse: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Does mixing pay in this game? Nash, maximin and other bots meet each other, a population and a best response.

    If the game can be listed, every score is exact. If not, it plays matches, with a challenger as the best response.

    Args:
        start: A position of a game in which both players move at once, or anything else that a match's `starts` is.
        evaluators: Evaluation functions to compare, by name. Two are added: "static", the game's own estimate, and
            "exact", the true values, if the game can be listed. Give None for either to leave it out.
        bots: Those besides "nash" and "maximin", as `gt.bot` takes them. Built-in ones get the study's matrices.
        population: The opponents that stay the same in every setting. There may be none.
        moves: The candidates, best first, as for `gt.compare`.
        candidates, depths, noise: The most moves a side, how many turns to search, and the standard deviation of an
            error that is added to each cell. Each takes one value or several, and every combination is studied.
        discount: As for `gt.solve_markov`.
        seed: Decides the noise, the starts and the dice.
        limit: The most positions to list. With 0, it plays matches in any game.
        games: How many games each match has, in place of `precision` and `seconds`.
        precision, seconds: Matches go on until each score is known to within so much, or for so long. With neither,
            they stop at 0.05, or after about 20,000 turns in all.
        turns, judge: As for `gt.match`. With either, it plays matches in any game. By default a game stops after 500
            turns, or when the discount has left 1%.
        challenger: Keywords of `gt.challenger`, such as `{"depth": 2}`, for matches. With False, they have no
            challenger.
        store, reuse, workers, scheduler: As for `gt.match`.

    Returns:
        A `Study`, which prints what was found. Its `table` has every score.

    Example:
        >>> import gametheory as gt
        >>> found = gt.study(gt.games.goofspiel(4, scoring="win"))
        >>> found.table.set_index(["evaluator", "bot", "opponent"]).score["exact", "nash", "best response"].item()
        0.5
    """
    if start is None:
        raise GameError("give a position to start from, such as gt.games.planetwars.random_map for Planet Wars")
    source = Source.of(REGISTRY, start.position() if isinstance(start, MarkovGame) else simultaneous_form(start))
    starts: list[UsersPosition] = [each.position for each in Starts(REGISTRY, source, 2 * _MOST_STARTS, seed).known]
    first = require_simultaneous(starts[0], "a study needs a game in which both move at once: in turns, none need mix")
    candidates_for(first, moves=moves)
    design = Design(
        rules=REGISTRY.rules_for(first),
        bots=_with_nash_and_maximin(_as_bots(bots)),
        population=_as_bots(population),
        evaluators=_with_our_own({} if evaluators is None else evaluators),
        moves=moves,
        candidates=_values("candidates", candidates, _most_moves),
        depths=_values("depths", depths, lambda depth: whole_number("depths", depth, 1)),
        noise=_values("noise", noise, lambda size: _amount("noise", size)),
        seed=seed,
    )
    for name, amount in ("precision", precision), ("seconds", seconds):
        if amount is not None and not _amount(name, amount):
            raise GameError(f"{name} must be above 0")
    if games is not None:
        games = whole_number("games", games, 1)
        if precision or seconds:
            raise GameError("games= fixes the length of each match, so it cannot go with precision= or seconds=")
    discount = checked_discount(discount)
    try:
        if turns is not None or judge is not None:
            raise CannotListError("turns= or judge= was given")
        _check_can_list(first, moves, whole_number("limit", limit, 0))
        return _exact(design, Listing(starts, moves, discount, limit), len(starts) if source.make else None)
    except CannotListError as error:
        reason = str(error)
    ending = Ending(_usual_turns(discount) if turns is None else turns, judge)
    keywords = None if challenger is False else dict(challenger or {})
    play = Play(source, ending, keywords, games, precision, seconds, store, reuse, workers, scheduler)
    return _played(design, play, first, discount, reason)


def _check_can_list(first: UsersPosition, moves: MoveGenerator | None, limit: int) -> None:
    if not limit:
        raise CannotListError("limit is 0")
    if offers(first, "default_parts") or not has_method(first, "moves"):
        raise CannotListError("the game does not list its moves")
    if throws_dice(first):
        raise CannotListError("the game throws its own dice")
    if isinstance(moves, GrownMoves) or _gives_scripts(moves, first):
        raise CannotListError("the candidates are not moves that can be listed beforehand")


def _gives_scripts(moves: MoveGenerator | None, position: UsersPosition) -> bool:
    if moves is None or isinstance(moves, GrownMoves):
        return False
    while outcomes := chances_of(position):
        position = outcomes[0][1]
    return any(is_script(move) for player in (1, 2) for move in Candidates(moves, BY_SCORE).moves_at(position, player))


def _usual_turns(discount: float) -> int:
    return next((turns for turns in range(1, _USUAL_TURNS) if discount**turns <= _NEGLIGIBLE), _USUAL_TURNS)


def _exact(design: Design, listing: Listing, seeds: int | None) -> Study:
    exact, stake = ExactStudy(design, listing), display.rounded(listing.stake)
    table = _table(design, exact.scores(), BEST_RESPONSE)
    method = [
        f"Scores are exact, from a list of {len(listing.turns):,} position{'s' * (len(listing.turns) > 1)}",
        f" that the starts of the first {seeds} seeds lead to" if seeds else "",
        f", with a discount of {listing.discount:g}" * (listing.discount < 1),
        f". A score is the mean payoff over both seats, scaled so that -{stake} is 0%, 0 is 50% and +{stake} is 100%.",
        f" Brackets hold 95% intervals over {DRAWS} draws of the noise." * any(design.noise),
    ]
    firsts = (Setting(name, design.candidates[0], design.depths[0], design.noise[0]) for name in design.evaluators)
    gaps = {setting: exact.share_with_a_gap(setting) for setting in firsts if not setting.noise}
    return Study(table, "".join(method), listing.stake, gaps)


def _played(design: Design, play: Play, first: UsersPosition, discount: float, reason: str) -> Study:
    design.evaluators.pop(EXACT, None)
    if _gives_scripts(design.moves, first):
        design.evaluators.pop(STATIC, None)
    if not design.evaluators:
        raise GameError(f"give an evaluator, such as evaluators={{'playouts': gt.playouts()}}, since {reason}")
    played = matches_of(design, play, first)
    scores = {meeting: mean_score(matches, play.source) for meeting, matches in played.items()}
    games = pd.concat([match.games for matches in played.values() for match in matches])
    method = [
        f"Scores come from {len(games):,} games, since {reason}.",
        " A score is the share of games won from both seats, with a draw as a half",
        ", and with no discount." if discount < 1 else ".",
        f" Of the games, {stopped:,} were stopped early." if (stopped := (games["stopped"] != "").sum()) else "",
        " Brackets hold 95% intervals, which "
        + ("more games=" if play.games else "precision= or seconds=")
        + " will narrow.",
    ]
    return Study(_table(design, scores, CHALLENGER), "".join(method), None, {})


def _table(design: Design, scores: Mapping[Meeting, Score], exploiter: str) -> pd.DataFrame:
    names = [bot.name for bot in design.bots]
    lines = [
        (*setting, bot, other, *(scores.get((setting, bot, other)) or scores[setting, other, bot].opposite()))
        for setting in design.settings()
        for bot in names
        for other in (*names, POPULATION, exploiter)
        if (setting, bot, other) in scores or (setting, other, bot) in scores
    ]
    table = pd.DataFrame(lines, columns=[*Setting._fields, "bot", "opponent", *Score._fields])
    return table.astype({"candidates": "Int64"})[["evaluator", "bot", "opponent", *Score._fields, *SWEEPS]]


def _as_bots(given: Iterable[BotLike]) -> list[Bot]:
    if isinstance(given, Mapping):
        return [REGISTRY.bot(bot, name) for name, bot in given.items()]
    return [*map(REGISTRY.bot, _several(given))]


def _with_nash_and_maximin(given: list[Bot]) -> list[Bot]:
    others = [bot for bot in given if bot.name not in (NASH, MAXIMIN) or rule_of(bot) != bot.name]
    names = [NASH, MAXIMIN, POPULATION, BEST_RESPONSE, CHALLENGER]
    for bot in others:
        if bot.name in names:
            raise GameError(f"the name {bot.name!r} is taken in this study, so give another by gt.bot(..., name=...)")
        names.append(bot.name)
    return [REGISTRY.bot(NASH), REGISTRY.bot(MAXIMIN), *others]


def _with_our_own(given: Mapping[str, Evaluator | None]) -> dict[str, Evaluator | None]:
    if not isinstance(given, Mapping):
        raise GameError('evaluators is a dict by name, such as {"learnt": value}')
    for name, evaluate in given.items():
        if name in (EXACT, STATIC) and evaluate is not None:
            raise GameError(f"the study makes the evaluator {name!r} itself, so give yours another name")
        if not isinstance(name, str) or not (name in (EXACT, STATIC) or callable(evaluate)):
            raise GameError(f"each evaluator needs a name in text and a function, not {name!r}: {evaluate!r:.100}")
    ours: dict[str, Evaluator | None] = {name: None for name in (EXACT, STATIC) if name not in given}
    if not (evaluators := ours | {name: evaluate for name, evaluate in given.items() if evaluate is not None}):
        raise GameError("a study needs at least one evaluator")
    return evaluators


def _values(name: str, given: object, checked: Callable[..., Value]) -> list[Value]:
    """One value or several, as a list with no repeats."""
    if not (values := [*dict.fromkeys(map(checked, _several(given)))]):
        raise GameError(f"{name} needs at least one value")
    return values


def _several(given: object) -> Iterable[Value]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [cast(Value, given)]


def _most_moves(count: object) -> int | None:
    return None if count is None else whole_number("candidates", count, 1)


def _amount(name: str, amount: object) -> float:
    if not (is_number(amount) and 0 <= float(amount) < math.inf):
        raise GameError(f"{name} must be a finite number from 0 up, not {amount!r}")
    return float(amount)
