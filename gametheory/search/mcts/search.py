"""`mcts`: Monte Carlo tree search for either kind of game."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gametheory import display
from gametheory.core.batched import Batched
from gametheory.core.candidates import Candidates, own_position
from gametheory.core.guard import check_rules
from gametheory.core.policies import Policy
from gametheory.core.positions import as_position
from gametheory.core.protocols import (
    Evaluator,
    Move,
    MoveGenerator,
    Position,
    UsersPosition,
    chances_of,
    has_ended,
    has_method,
    is_simultaneous,
    takes_turns,
    throws_dice,
)
from gametheory.core.streams import CompiledStream, Stream
from gametheory.core.turns import InTurns, as_simultaneous
from gametheory.errors import GameError, whole_number
from gametheory.matrix.types import Floats, index_of
from gametheory.search.alphabeta.search import Options, search_turns
from gametheory.search.budget import MAX_DEPTH, Budget, plies_in
from gametheory.search.mcts.guides import Priors, leaf_values
from gametheory.search.mcts.selection import EXP3, REGRET, UCT, Plan
from gametheory.search.mcts.simulation import (
    MOST_BYTES,
    MOVE_BYTES,
    NEXT_MEASURE,
    NODE_BYTES,
    SIMULATIONS,
    Growth,
    simulate,
)
from gametheory.search.mcts.tree import Tree, TreePolicy, compiled_tree, plain_tree, trimmed
from gametheory.search.reach import Reach
from gametheory.search.runner import DEFAULT_MEMORY, NOT_A_NUMBER, Runner, fault_error
from gametheory.search.strategies import moves_on_offer, pure_strategy, strategy_blocks
from gametheory.search.tables import SizeMeter

_RULES = {"uct": UCT, "exp3": EXP3, "regret": REGRET}
_EXPLORATION = {UCT: 0.7, EXP3: 0.2, REGRET: 0.4}
_PUCT_EXPLORATION, _USUAL_BATCH = 1.25, 64
# What the tree's lists and table take for a node and for a move, beside the position itself.
_COMPILED_BYTES, _PLAIN_BYTES = (300, 48), (1100, 260)
_PROOF_NODES_A_SIMULATION, _PROOF_SHARE_OF_TIME = 2, 0.05


@dataclass(frozen=True, eq=False, repr=False)
class MonteCarloResult:
    """What `mcts` finds.

    Attributes:
        value: Player 1's mean result over the simulations.
        row, col: The strategies, over the moves `rows` and `cols`.
        policy: The strategies of the whole tree, which `exploitability` can test.
        turns: The most turns that a simulation played before it took the score, or None if there was no limit.
    """

    position: UsersPosition
    value: float
    row: Floats
    col: Floats
    rows: Sequence[Move]
    cols: Sequence[Move]
    policy: TreePolicy
    simulations: int
    seconds: float
    turns: int | None
    playout: int | None
    reach: Reach

    _repr_html_ = display.notebook_view

    @property
    def move(self) -> Move:
        """The likeliest move of the player to move, or of player 1 if both move."""
        second_moves = has_method(self.position, "play") and takes_turns(self.position) and self.position.player() == 2
        moves, weights = (self.cols, self.col) if second_moves else (self.rows, self.row)
        return moves[int(weights.argmax())]

    def blocks(self) -> list[display.Block]:
        """What the result says, for any medium to show."""
        heading = f"value about {display.rounded(self.value)} for player 1, from {self.simulations:,} simulations"
        if self.turns is not None:
            heading += f", an estimate from the depth limit of {self.turns}"
        elif self.playout == 0:
            heading += ", an estimate from the scores at the depth limit of the tree"
        elif self.playout is not None:
            heading += f", an estimate from playouts with a depth limit of {self.playout}"
        return [heading, *self.reach.on_measure(), *strategy_blocks(self)]

    def __repr__(self) -> str:
        return display.as_text(self.blocks())


def mcts(
    state: UsersPosition,
    simulations: int | None = None,
    *,
    seconds: float | None = None,
    rule: str | None = None,
    exploration: float | None = None,
    ties: float = 0.0,
    playout: int | None = None,
    depth: int | None = None,
    seed: int = 0,
    candidates: int | None = None,
    settings: object = None,
    moves: MoveGenerator | None = None,
    evaluate: Evaluator | None = None,
    batch: int | None = None,
    priors: Policy | None = None,
    memory: float = DEFAULT_MEMORY,
) -> MonteCarloResult:
    """Estimate the value and good strategies from simulated games.

    Means cannot tell a quick win from a slow one. So if the tree reaches the end of the game, a short alpha-beta
    search follows, and where it proves a win or a loss, the strategy is its move.

    Args:
        state: A position of any game.
        simulations, seconds: The budget: 10,000 simulations, unless one of these is given.
        rule: How a player picks moves in the tree. "uct" is the default in turns, and "regret" (regret matching)
            where both move at once. There "regret" and "exp3" close in on an equilibrium, and "uct" need not.
        exploration: UCT's constant for payoffs with a range of 1 (0.7, or 1.25 with `priors`), or the share of
            random moves for regret matching (0.4) and Exp3 (0.2).
        ties: UCT picks at random among the moves within this share of the payoffs' range of the best. Where both move
            at once, 0.005 keeps the players from falling into step, which makes textbook UCT easy to exploit.
        playout, depth: A simulation plays `playout` random turns past the tree and at most `depth` in all, and
            then takes the score. By default it plays to the end, unless `evaluate` is given.
        seed: The same seed and number of simulations give the same result.
        candidates, settings, moves: As for `compare`.
        evaluate: As for `compare`. It scores the tree's leaves in place of random play, or after `playout` turns of it.
            One from `gt.batched` or `gt.learn` is asked about many leaves at once, and its discount applies.
        batch: The most leaves that such an evaluator is asked about at once: 64 by default.
        priors: A function of (position, player) that returns probabilities by move. The search tries likelier moves
            more, by PUCT if the rule is "uct".
        memory: The most megabytes for the tree. When it is full, simulations go on without adding to it.

    Returns:
        A `MonteCarloResult`, whose `value` is player 1's.

    Example:
        >>> import gametheory as gt
        >>> gt.mcts(gt.games.connect_four("41414"), 5000).move
        4
    """
    position = as_position(state, candidates, settings, moves, evaluate)
    chosen = Candidates.of(position)
    values = chosen.evaluate if isinstance(chosen.evaluate, Batched) else None
    if values:
        position = replace(chosen, evaluate=None).over(own_position(position))
    elif batch is not None:
        raise GameError("batch= is for an evaluator from gt.batched or gt.learn")
    if priors is not None and not callable(priors):
        raise GameError(f"priors must be a function of (position, player), not {priors!r:.100}")
    if evaluate is not None and playout is None:
        playout = 0
    plan = _plan(position, rule, exploration, ties, playout, depth, values, priors is not None)
    batch = whole_number("batch", _USUAL_BATCH if batch is None else batch, 1, 2**20)
    if chances_of(position) or has_ended(*(len(as_simultaneous(position).moves(player)) for player in (1, 2))):
        raise GameError("no player has a move to choose here: the game is over, or chance is next")
    if simulations is not None or seconds is None:
        simulations = whole_number("simulations", 10_000 if simulations is None else simulations, 1)
    check_rules(position, plan.depth)
    with Budget(nodes=simulations, seconds=seconds) as budget:
        tree, growth = _grow_tree(position, plan, whole_number("seed", seed, 0), memory, budget, priors, values, batch)
    rows, cols = moves_on_offer(position)
    weights = np.split(np.array([tree.weights[k] for k in range(len(rows) + len(cols))]), [len(rows)])
    strategies = [side / side.sum() if side.any() else np.full(len(side), 1 / len(side)) for side in weights]
    if growth.saw_an_end and plan.discount == 1 and not throws_dice(position):
        for player, move in _proved_moves(position, depth, growth.nodes, seconds, memory).items():
            listed = rows if player == 1 else cols
            strategies[player - 1] = pure_strategy(len(listed), index_of(listed, move))
    return MonteCarloResult(
        position=own_position(position),
        value=float(tree.means[0]),
        row=strategies[0],
        col=strategies[1],
        rows=rows,
        cols=cols,
        policy=TreePolicy(position, tree, growth.size),
        simulations=growth.nodes,
        seconds=budget.elapsed,
        turns=depth,
        playout=playout,
        reach=Reach.of(position, to_the_end=False),
    )


def _plan(
    position: Position,
    rule: str | None,
    exploration: float | None,
    ties: float,
    playout: int | None,
    depth: int | None,
    values: Batched | None,
    has_priors: bool,
) -> Plan:
    if rule is None:
        rule = "uct" if takes_turns(position) else "regret"
    if rule not in _RULES:
        raise GameError(f'rule must be "uct", "regret" or "exp3", not {rule!r}')
    if exploration is None:
        exploration = _PUCT_EXPLORATION if has_priors and rule == "uct" else _EXPLORATION[_RULES[rule]]
    if not 0 <= exploration <= (1e9 if rule == "uct" else 1) or (rule == "exp3" and not exploration):
        raise GameError(
            f"exploration must not be negative, nor 0 for Exp3, nor above 1 except for UCT, and it is {exploration}"
        )
    if not 0 <= ties <= 1 or (ties and rule != "uct"):
        raise GameError(f'ties is a share from 0 to 1, for rule="uct" only, and it is {ties} with {rule!r}')
    return Plan(
        _RULES[rule],
        float(exploration),
        MAX_DEPTH if playout is None else whole_number("playout", playout, 0, MAX_DEPTH),
        MAX_DEPTH if depth is None else whole_number("depth", depth, 1, MAX_DEPTH),
        float(ties),
        float(values.discount if values else 1),
        has_priors,
        values is not None,
    )


def _grow_tree(
    position: Position,
    plan: Plan,
    seed: int,
    memory: float,
    budget: Budget,
    priors: Policy | None,
    values: Batched | None,
    batch_size: int,
) -> tuple[Tree, Growth]:
    game, meter, sizes = as_simultaneous(position), SizeMeter(), np.zeros(5, np.int64)
    runner = Runner(game, memory=memory, plain=priors is not None)
    most_bytes, has_dice = int(memory * 2**20), throws_dice(position)
    node_bytes, move_bytes = _COMPILED_BYTES if runner.is_compiled else _PLAIN_BYTES
    sizes[MOST_BYTES], sizes[NODE_BYTES], sizes[MOVE_BYTES], sizes[NEXT_MEASURE] = most_bytes, node_bytes, move_bytes, 4
    sizes[SIMULATIONS] = min(budget.nodes, 2**62)
    if runner.is_compiled:
        root_moves = len(game.moves(1)) + len(game.moves(2))
        # With dice, a simulation may add a cell and its outcome.
        tree = compiled_tree(
            3 + int(min((1 + has_dice) * budget.nodes, most_bytes / node_bytes)), root_moves + most_bytes // move_bytes
        )
    else:
        tree = plain_tree()

    scores = np.zeros(batch_size) if values else None
    compiled_class = type(position) if runner.is_compiled else None

    def answer(asked: Growth) -> None:
        if asked.size >= sizes[NEXT_MEASURE]:
            meter.measure(asked.newest)
            sizes[NODE_BYTES], sizes[NEXT_MEASURE] = node_bytes + meter.largest, 4 * sizes[NEXT_MEASURE]
        if values and scores is not None:
            scores[: len(asked.leaves)] = leaf_values(values, asked.leaves, compiled_class)
            budget.show_progress()

    random, dice = np.random.default_rng(seed), None
    if has_dice:
        place = random.integers(2**62, size=1)
        dice = CompiledStream(place) if runner.is_compiled else Stream(place.item())
    chance = None if runner.is_compiled and not runner.features.chance else runner.features.chance
    arguments = plan, tree, sizes, random, chance, dice, None if priors is None else Priors(priors), scores
    growth = runner.run(simulate, game, arguments, budget, any_time=True, answer=answer)
    if not math.isfinite(tree.means[0]):
        raise fault_error(NOT_A_NUMBER)
    del runner  # its table makes room for the copy
    return trimmed(tree, growth.size, growth.moves), growth


def _proved_moves(
    position: Position, depth: int | None, simulations: int, seconds: float | None, memory: float
) -> dict[int, Move]:
    """Each mover's fastest win or slowest loss, if alpha-beta can prove one for a small part of the cost."""
    if is_simultaneous(position):
        views, depth = [InTurns(position, leader) for leader in (1, 2)], depth and plies_in(depth)
    else:
        views = [position]  # type: ignore[list-item]
    values, proved = set(), {}
    for view in views:
        budget = Budget(depth, _PROOF_NODES_A_SIMULATION * simulations, seconds and _PROOF_SHARE_OF_TIME * seconds)
        found = search_turns(view, budget, Options(memory=memory / 4))
        if not (found.reach.to_the_end and found.value):
            return {}
        values.add(found.first_players_value)
        proved[view.player()] = found.move
    return proved if len(values) == 1 else {}
