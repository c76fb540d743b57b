"""Fit the fast policy to a slow bot: steer it to the bot's move, and make the choices on the way more likely."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.menus import NO_BIAS, TRANSFER_FROM, TRANSFER_TO
from gametheory.planetwars.playouts.model import Model
from gametheory.planetwars.playouts.playout import Policy, Workspace, blank_workspace, first_orders
from gametheory.planetwars.playouts.proposals import SortedOrders, orders_for_now, policy_move
from gametheory.planetwars.playouts.targets import SAFEST, SOONEST
from gametheory.planetwars.playouts.timeline import Start, start_of
from gametheory.planetwars.rules.arrays import Float32s
from training.expert import taught
from training.games import OPENING, Choices, random_map, sampling

_PROPOSALS = 3  # they differ in timings and sizes, which are not steered
_DECISIVE = 60  # a bias that outweighs the networks


class Example(NamedTuple):
    start: Start
    move: SortedOrders


def examples(bot: str, games: int, opponent: Model, rng: np.random.Generator) -> list[Example]:
    """The bot's moves in the openings of its games against a fast policy."""
    found = []
    for _ in range(games):
        replay = gt.play_game(
            bot, lambda state: policy_move(state, opponent), random_map(rng), seed=0, turns=OPENING, judge=pw.judge()
        )
        found += [Example(start_of(state), tuple(move)) for state, (move, _) in zip(replay, replay.moves, strict=False)]
    return found


def lesson(example: Example, model: Model, work: Workspace, rng: np.random.Generator) -> Choices:
    steered = {"bias": _bias_for(example), "bias_turns": 1}
    proposers = [sampling(model.policy, rng)._replace(**steered) for _ in range(_PROPOSALS)]
    return taught(
        example.start, work, proposers, lambda moves: softmax([-distance(m, example.move) for m in moves]), rng
    )


def _bias_for(example: Example) -> Float32s:
    """For the bot's targets and routes, and against all others."""
    bias = NO_BIAS.copy()
    bias[[SOONEST, SAFEST, TRANSFER_TO, TRANSFER_FROM]] = -2 * _DECISIVE
    for source, target, _ in example.move:
        bias[[SOONEST, SAFEST], target], bias[TRANSFER_TO, target], bias[TRANSFER_FROM, source] = (
            _DECISIVE,
            _DECISIVE,
            0,
        )
    return bias


def distance(first: SortedOrders, second: SortedOrders) -> float:
    """How far apart two moves are. Where ships go matters more than exactly how many do, or where they come from."""
    gaps: Counter[int | tuple[int, int]] = Counter()
    for sign, move in (1, first), (-1, second):
        for source, target, ships in move:
            gaps[target] += sign * ships
            gaps[source, target] += sign * ships
    return sum(abs(gap) ** 0.5 for gap in gaps.values()) / 2


def agreement(model: Model, unseen: Iterable[Example]) -> float:
    """Of the turns on which either of them attacks or expands, the share on which both go for the same planets."""
    work, same = blank_workspace(model.value), []
    for start, move in unseen:
        own = orders_for_now(first_orders(start, work, 0, Policy(model.policy)))
        ours, theirs = ({target for _, target, _ in each if start.owner[target] != 1} for each in (own, move))
        if ours or theirs:
            same.append(ours == theirs)
    return float(np.mean(same))
