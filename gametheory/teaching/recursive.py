"""A small stochastic or recursive game, worked by Shapley's iteration."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np
import sympy

from gametheory import display
from gametheory.api.solvers import is_tree
from gametheory.display.blocks import Block, Lines, Math, Part, Step, Table
from gametheory.display.page import Page
from gametheory.errors import GameError, LimitError, checked_discount, whole_number
from gametheory.markov.game import MarkovGame
from gametheory.markov.solution import MarkovSolution
from gametheory.markov.solver import solve_game
from gametheory.matrix.equilibria import solve_fractions
from gametheory.matrix.payoffs import as_array, as_fractions, check_shape, to_fraction
from gametheory.matrix.types import Exact, TableLike
from gametheory.teaching.expressions import as_math, read_ratio
from gametheory.teaching.fixed_point import solve_exactly
from gametheory.teaching.parameters import MAX_MOVES
from gametheory.teaching.steps import combination, in_order, maths, say, vector

Guess: TypeAlias = tuple[Fraction, ...]

MAX_STATES = 8
MAX_ROUNDS = 50

_PLACES = 4
_ROUNDS_IN_FULL = 2
_LARGEST_DENOMINATOR = 1_000


@dataclass(frozen=True, eq=False, repr=False)
class Iteration(Page):
    """What `shapley` finds, with its working.

    Attributes:
        values: Each game's value by name: exact, in SymPy, if there is one game, and otherwise a float.
        guesses: From round 0 on, each game's guess. One that is no simple fraction is rounded to eight places.
    """

    values: Mapping[str, sympy.Expr | float]
    guesses: list[Guess]

    @property
    def value(self) -> sympy.Expr | float:
        """That of the first game."""
        return next(iter(self.values.values()))


class _State(NamedTuple):
    """A matrix whose cell (i, j) pays `rewards[i, j]`, and leads to game k with the weight `weights[i, j, k]`."""

    name: str
    rewards: Exact
    weights: Exact

    def at(self, guess: Sequence[Fraction]) -> Exact:
        return self.rewards + self.weights @ np.array(guess)


def shapley(
    game: TableLike | Mapping[str, TableLike] | MarkovGame, discount: float = 1.0, *, rounds: int = 8
) -> Iteration:
    """Solve a game whose cells lead on to other games, or back to itself, by Shapley's iteration.

    Args:
        game: A table as a textbook writes it, in which a letter stands for playing the game again, as in
            `[[5, "G/2"], ["G/2", 8]]`. Or a dict of such tables by name, or a `MarkovGame`.
        discount: From 0 to 1. It multiplies every game that stands in a cell.
        rounds: How many rounds of the iteration to show.

    Returns:
        The working, with `value`, `values` and `guesses`.

    Example:
        >>> import gametheory as gt
        >>> gt.teaching.shapley([["1 + 0.6G", "3 + 0.2G"], ["1 + 0.8G", "2 + 0.4G"]]).value
        5*sqrt(2)/2
    """
    factor, rounds = to_fraction(checked_discount(discount)), whole_number("rounds", rounds, 1, MAX_ROUNDS)
    states = [state._replace(weights=factor * state.weights) for state in _states_of(game)]
    solution = solve_game(_as_arrays(states), 1.0)
    if not np.isfinite([solution.lowers, solution.uppers]).all():
        raise GameError("play need not end, and its rewards can go on for ever, so give a discount below 1")
    guesses = _guesses(states, rounds)
    steps = [_statement(states), _equations(states)]
    steps += [_round(states, number, guess) for number, guess in enumerate(guesses[:-1][:_ROUNDS_IN_FULL], 1)]
    steps.append(_progress(states, guesses))
    only, *others = states
    if others or not only.weights.any() or only.rewards[only.weights[..., 0] == 1].any():
        values = {state.name: float(solution.values[k]) for k, state in enumerate(states)}
        return Iteration("", in_order([*steps, _answer(states, solution)]), values, guesses)
    value, exactly = solve_exactly(only.name, only.rewards, only.weights[..., 0])
    return Iteration("", in_order(steps + exactly), {only.name: value}, guesses)


def _states_of(game: object) -> list[_State]:
    if is_tree(game):
        raise GameError("give the games as tables or as a MarkovGame. A position is solved by gt.solve_markov")
    if not isinstance(game, MarkovGame):
        return _read(game)
    if len(game) > MAX_STATES or game.shapes.max() > MAX_MOVES:
        raise _too_large()
    rewards, weights = (
        np.split(as_fractions(each), game.starts[1:-1]) for each in (game.rewards[:, None], game.transitions.toarray())
    )
    return [
        _State(f"G{k}" if len(game) > 1 else "G", rewards[k].reshape(m, n), weights[k].reshape(m, n, -1))
        for k, (m, n) in enumerate(game.shapes)
    ]


def _too_large() -> LimitError:
    return LimitError(f"working is shown for at most {MAX_STATES} games of {MAX_MOVES} moves a side; use solve_markov")


def _read(written: object) -> list[_State]:
    """From tables of formulas. A lone table takes the name of the letter in it."""
    tables = list(written.values()) if isinstance(written, Mapping) else [written]
    arrays = [as_array(table) for table in tables]
    for array in arrays:
        check_shape(array.shape)
    if not 0 < len(arrays) <= MAX_STATES or max(max(array.shape) for array in arrays) > MAX_MOVES:
        raise _too_large() if arrays else GameError("give at least one game")
    formulas = [np.array([[*map(read_ratio, line)] for line in array], object) for array in arrays]
    letters = {symbol.name: symbol for table in formulas for cell in table.flat for symbol in cell.free_symbols}
    names = [*map(str, written)] if isinstance(written, Mapping) else sorted(letters)[:1] or ["G"]
    if unknown := sorted(letters.keys() - set(names)):
        raise GameError(f"no game is named {unknown[0]}; give each game by name, as in {{'G1': table, 'G2': table}}")
    symbols = [letters.get(name, sympy.Dummy()) for name in names]
    states = []
    for name, table in zip(names, formulas, strict=True):
        terms = np.array([[_terms(cell, symbols) for cell in line] for line in table])
        states.append(_State(name, terms[..., 0], terms[..., 1:]))
    return states


def _terms(cell: sympy.Expr, symbols: list[sympy.Symbol]) -> list[Fraction]:
    """The reward, and then each game's weight."""
    weights = [sympy.expand(cell).diff(symbol) for symbol in symbols]
    if not all(weight.is_Rational and weight >= 0 for weight in weights) or sum(weights) > 1:
        raise GameError(
            f"{as_math(cell).text} is not a payoff plus games with their probabilities, such as 3 + G/2. The "
            "probabilities may not be negative, nor add up to more than 1"
        )
    return [Fraction(number.p, number.q) for number in (cell.subs(dict.fromkeys(symbols, 0)), *weights)]


def _as_arrays(states: list[_State]) -> MarkovGame:
    return MarkovGame([state.rewards for state in states], [state.weights for state in states])


def _guesses(states: list[_State], rounds: int) -> list[Guess]:
    guesses = [(Fraction(0),) * len(states)]
    while len(guesses) <= rounds and guesses[-2:-1] != guesses[-1:]:
        guesses.append(tuple(_kept(solve_fractions(state.at(guesses[-1])).value) for state in states))
    return guesses


def _kept(number: Fraction) -> Fraction:
    """Exact fractions would double in length with every round."""
    return number if number.denominator <= _LARGEST_DENOMINATOR else round(number, 2 * _PLACES)


def _decimal(number: Fraction | float) -> str:
    return f"{float(number):z.{_PLACES}f}"


def _rounded_up(number: Fraction) -> str:
    return _decimal(Fraction(math.ceil(number * 10**_PLACES), 10**_PLACES))


def _written(number: Fraction) -> str:
    return str(number) if number.denominator <= _LARGEST_DENOMINATOR else _decimal(number)


def _table(name: str, cells: list[list[Math]]) -> Table:
    rows, cols = display.default_labels(1, len(cells)), display.default_labels(2, len(cells[0]))
    lines: list[list[Part]] = [[label, *line] for label, line in zip(rows, cells, strict=True)]
    return Table([[name, *cols], *lines])


def _statement(states: list[_State]) -> Step:
    names = [as_math(sympy.Symbol(state.name)) for state in states]
    idea = say(
        "The row player maximises, and the column player minimises. A cell pays its number at once. A game in a cell "
        "is played next, with the weight that it has there: its probability, times any discount."
    )
    tables = []
    for state in states:
        terms = np.dstack([state.rewards, state.weights])
        tables.append(_table(state.name, [[_cell(each, names) for each in line] for line in terms]))
    return Step("The games" if states[1:] else "The game", [idea, *tables])


def _cell(terms: Exact, names: list[Math]) -> Math:
    """The reward first, as in 4 + (3/10)G1."""
    text, tex = (combination(terms, ["", *spellings]) for spellings in zip(*names, strict=True))
    return Math(text, re.sub(r"\(?(\d+)/(\d+)\)?", r"\\frac{\1}{\2}", tex))


def _going_on(states: list[_State]) -> Fraction:
    return max(state.weights.sum(axis=2).max() for state in states)


def _can_last_for_ever(states: list[_State]) -> bool:
    """Whether there are games among which some cells are sure to keep the play."""
    lasting = list(range(len(states)))
    while lasting != (left := [k for k in lasting if (states[k].weights[..., lasting].sum(axis=2) == 1).any()]):
        lasting = left
    return bool(lasting)


def _equations(states: list[_State]) -> Step:
    idea = say(
        "Put each game's value in place of its name. Then each matrix must have the value of its own game. To find "
        "such values, guess 0 for all, solve the matrices, take their values as the next guesses, and repeat."
    )
    if (weight := _going_on(states)) < 1:
        template = (
            "No cell's weights add up to more than {}, so each round multiplies the greatest error by {} or less. By "
            "Shapley's theorem the equations have one solution, and the guesses tend to it."
        )
        why = say(template, weight, weight)
    elif not _can_last_for_ever(states):
        why = say("Play ends whatever the players do, so the equations have one solution, and the guesses tend to it.")
    else:
        why = say(
            "Play need not end, and endless play adds nothing to the payoff. So Shapley's theorem does not apply. The "
            "equations may have many solutions, and the guesses may move slowly, or to a solution that is not $V$."
        )
    return Step("Shapley's equations", [idea, why])


def _round(states: list[_State], number: int, guess: Guess) -> Step:
    given = display.listed(f"{_written(each)} for {state.name}" for state, each in zip(states, guess, strict=True))
    blocks: list[Block] = [say("Put in {}.", given)]
    for state in states:
        payoffs = state.at(guess)
        blocks += [_table(state.name, [[maths(_written(cell)) for cell in line] for line in payoffs]), _solved(payoffs)]
    return Step(f"Round {number}", blocks)


def _solved(payoffs: Exact) -> Lines:
    found = solve_fractions(payoffs)
    value = _written(found.value)
    if payoffs.min(axis=1).max() == payoffs.max(axis=0).min():
        return Lines([say("This has a saddle point, and its value is ${}$.", value)])
    if payoffs.shape != (2, 2):
        row, col = (vector(map(_written, mix)) for mix in (found.row, found.col))
        return Lines([say("With no saddle point, $p = {}$ and $q = {}$ give the value ${}$.", row, col, value)])
    (a, b), (c, d) = payoffs
    top, bottom = _written(a * d - b * c), _written(a - b - c + d)
    worked = value if value == f"{top}/{bottom}" else f"[{top}]/[{bottom}] = {value}"
    return Lines([say("With no saddle point, its value is $[ad - bc]/[a - b - c + d] = {}$.", worked)])


def _progress(states: list[_State], guesses: list[Guess]) -> Step:
    lines: list[list[Part]] = [[str(number), *map(maths, map(_decimal, guess))] for number, guess in enumerate(guesses)]
    blocks: list[Block] = [Table([["round", *(state.name for state in states)], *lines])]
    if guesses[-1] == guesses[-2]:
        blocks.append(say("The last round changed nothing, so these guesses solve the equations."))
    elif 0 < (weight := _going_on(states)) < 1:
        change = max(abs(new - old) for old, new in zip(*guesses[-2:], strict=True))
        template = (
            "The last round changed no guess by more than ${}$. Each round multiplies that by {} or less, so "
            "every guess is within ${}$ of its game's value."
        )
        blocks.append(say(template, _rounded_up(change), weight, _rounded_up(change * weight / (1 - weight))))
    return Step("Go on in the same way", blocks)


def _answer(states: list[_State], solution: MarkovSolution) -> Step:
    lines = []
    for k, state in enumerate(states):
        ends = [solution.values[k]] if solution.solved else [solution.lowers[k], solution.uppers[k]]
        rows, cols = state.rewards.shape
        row, col = (vector(display.shares(mix)) for mix in (solution.row[k, :rows], solution.col[k, :cols]))
        worth = " to ".join(dict.fromkeys(map(_decimal, ends)))
        lines.append(say("{} is worth {}, with $p =$ {} and $q =$ {}", state.name, worth, row, col))
    proof = "Each player uses the same mix whenever a game comes round. The best responses to these mixes prove that:"
    blocks: list[Block] = [say(proof), Lines(lines)]
    if not solution.solved:
        blocks.append(say("These mixes are only close to optimal. Where play need not end, there may be none that is."))
    return Step("The answer", blocks)
