"""What batches and priors do for `mcts`: its speed with a small network, and what its strategies lose."""

import functools
import itertools
import random
import time

import numpy as np

import gametheory as gt
from benchmarks.timing import heading, row, shown
from gametheory.core.protocols import after_moves, is_over, is_simultaneous, moves_by_mover

POSITIONS, SIMULATIONS, TIMED_SIMULATIONS = 60, 1000, 10_000
GAMES = {"Connect Four": (gt.games.connect_four(), 18), "Goofspiel": (gt.games.goofspiel(7, scoring="win"), 1)}

solved = functools.cache(gt.nash_search)


def network(inputs, width):
    """Three hidden layers over the bits of a position's fields. Its weights do not affect its speed."""
    rng = np.random.default_rng(0)
    sizes = 64 * inputs, width, width, width, 1
    layers = [rng.normal(size=shape).astype(np.float32) / 16 for shape in itertools.pairwise(sizes)]

    def values(positions):
        signal = np.unpackbits(np.array(positions, np.int64).view(np.uint8), axis=1).astype(np.float32)
        for layer in layers:
            signal = np.tanh(signal @ layer)
        return signal[:, 0]

    return gt.batched(values)


def seconds_a_simulation(start, width, batch):
    evaluate, began = network(len(start), width), time.process_time()
    gt.mcts(start, TIMED_SIMULATIONS, evaluate=evaluate, batch=batch)
    return (time.process_time() - began) / TIMED_SIMULATIONS


def true_payoffs(position):
    """The results under perfect play, from -1 to 1, with player 1's moves as the rows."""
    if is_simultaneous(position):
        return np.asarray(gt.compare(position, depth=None).matrix)
    return np.sign([[gt.alphabeta(position.play(move)).first_players_value] for move in position.moves()])


def problems(start, turns):
    """Positions after random play in which a look at one move each goes wrong, each with its true payoffs."""
    rng = random.Random(0)
    while True:
        position = start
        for _ in range(turns):
            if not is_over(position):
                position = after_moves(position, [rng.choice(side) for side in moves_by_mover(position)])
        if is_over(position):
            continue
        payoffs = true_payoffs(position)
        shallow = (
            gt.nash_search(position, 1).row
            if is_simultaneous(position)
            else np.equal(position.moves(), gt.alphabeta(position, 2).move)
        )
        if (shallow @ payoffs).min() < gt.solve(payoffs).value - 1e-6:
            yield position, payoffs


def informed_priors(root, payoffs):
    """Half the chance goes to an optimal strategy. Solving Connect Four is slow, so there only the root has one."""

    def priors(position, player):
        if is_simultaneous(position):
            found = solved(position)
            moves, best = (found.rows, found.row) if player == 1 else (found.cols, found.col)
        else:
            moves = position.moves()
            best = gt.solve(payoffs).row if position == root else np.full(len(moves), 1 / len(moves))
        return dict(zip(moves, (best + 1 / len(moves)) / 2, strict=True))

    return priors


def loss(cases, simulations, batch, has_priors=False):
    """How much less than the value player 1's strategy guarantees, with a 95% interval. `score()` is the evaluator."""
    evaluate, losses = gt.batched(lambda positions: [position.score() for position in positions]), []
    for seed, (position, payoffs) in enumerate(cases):
        priors = informed_priors(position, payoffs) if has_priors else None
        found = gt.mcts(position, simulations, evaluate=evaluate, batch=batch, priors=priors, seed=seed)
        strategy = found.row if is_simultaneous(position) else np.eye(len(payoffs))[found.row.argmax()]
        losses.append(gt.solve(payoffs).value - (strategy @ payoffs).min())
    return f"{np.mean(losses):.3f} ± {1.96 * np.std(losses) / np.sqrt(len(losses)):.3f}"


def main() -> None:
    heading("a simulation of", "layers of", "one leaf at a time", "in batches of 64", "lead")
    for (name, (start, _)), width in itertools.product(GAMES.items(), (128, 512)):
        seconds_a_simulation(start, 1, 64)  # to load all that it needs
        alone, together = (seconds_a_simulation(start, width, batch) for batch in (1, 64))
        row(name, width, shown(alone), shown(together), f"{alone / together:.1f}x")

    heading("the loss in", "simulations", "one leaf at a time", "in batches of 64", "in batches, with priors")
    for name, game in GAMES.items():
        cases = list(itertools.islice(problems(*game), POSITIONS))
        for count in SIMULATIONS // 10, SIMULATIONS:
            row(name, count, loss(cases, count, 1), loss(cases, count, 64), loss(cases, count, 64, has_priors=True))
