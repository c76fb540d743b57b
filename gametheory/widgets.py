"""The public widgets: pictures that respond, for Jupyter. They need ipywidgets: `pip install ipywidgets`."""

import collections
import contextlib
import random
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import ipywidgets as ui
import numpy as np
from IPython.display import publish_display_data

from gametheory import display, games
from gametheory.core.protocols import Move, TurnPosition, describe, is_over
from gametheory.errors import GameError, whole_number
from gametheory.games.commentary import commentary
from gametheory.games.duelling import Duel
from gametheory.matrix.conversion import GameLike, as_game
from gametheory.matrix.game import MatrixGame
from gametheory.matrix.payoffs import cell_name
from gametheory.matrix.solution import Solution
from gametheory.matrix.solver import solve
from gametheory.matrix.types import Floats
from gametheory.plot.matrices import envelope, heat_map
from gametheory.plot.search_trees import TreeLayout
from gametheory.search.alphabeta.search import SearchResult, alphabeta
from gametheory.search.alphabeta.tree import Node
from gametheory.teaching.numerals import plain, readings
from gametheory.views import to_html
from gametheory.views.markup import image, text
from gametheory.views.searches import tree_picture

__all__ = ["drag_strategy", "edit_payoffs", "play_duel", "play_matrix", "step_through"]

_MOST_MOVES = 12
_STEP = 0.01
_NOT_RUN = "Run this cell to use the controls."
_SLIDER = {"max_width": "calc(100% - 4px)"}


def edit_payoffs(game: GameLike) -> ui.VBox:
    """Type in a cell, such as 3, 0.5, 1/3 or 95%, and watch the equilibrium move.

    Args:
        game: A game of up to 12 moves a side.

    Returns:
        The widget, which shows itself as a cell's result.

    Example:
        >>> import gametheory as gt
        >>> widget = gt.widgets.edit_payoffs(gt.games.penalty_kick())
    """
    game, result = _small(game), ui.HTML()
    width = max(80, 24 + 8 * max(len(str(payoff)) for payoff in game.payoffs.flat))
    boxes = [[ui.Text(str(payoff), layout={"width": f"{width}px"}) for payoff in row] for row in game.payoffs]

    def update(_: object = None) -> None:
        try:
            typed = [[_read(box, cell_name(i, j)) for j, box in enumerate(row)] for i, row in enumerate(boxes)]
            solution = solve(MatrixGame(typed, game.rows, game.cols, title=game.title), exact=True)
            result.value = _fitted(_shown(solution), _envelope(solution) if game.shape[0] == 2 else "")
        except GameError as error:
            result.value = text(error)

    cells = [ui.Label(), *map(_label, game.cols)]
    for label, row in zip(game.rows, boxes, strict=True):
        cells += [_label(label), *row]
        for box in row:
            box.observe(update, "value")
    update()
    columns = f"minmax(80px, max-content) repeat({game.shape[1]}, {width + 10}px)"
    grid = ui.GridBox(cells, layout={"grid_template_columns": columns, "overflow": "auto"})
    return _Live([grid, result], lambda: result.value if game.shape[0] == 2 else _heat_map(game))


def drag_strategy(game: GameLike) -> ui.VBox:
    """Drag the row player's strategy, or type a probability such as 4/11, and see the best response to it.

    Args:
        game: A game of up to 12 moves a side.

    Returns:
        The widget, which shows itself as a cell's result.

    Example:
        >>> import gametheory as gt
        >>> widget = gt.widgets.drag_strategy(gt.games.penalty_kick())
    """
    game, result = _small(game), ui.HTML()
    solution, two_rows = solve(game), game.shape[0] == 2
    controls = [_Weight(label) for label in game.rows[: 1 if two_rows else None]]

    def update(_: object = None) -> None:
        try:
            typed = [control.read() for control in controls]
        except GameError as error:
            result.value = text(error)
            return
        weights = np.array([typed[0], 1 - typed[0]] if two_rows else typed)
        if not weights.sum():
            result.value = "Give some move a weight."
            return
        mix = weights / weights.sum()
        played = display.listed(f"{label} {share}" for label, share in zip(game.rows, display.shares(mix), strict=True))
        held, value = display.together(*map(solution.as_shown, (game.guarantee(mix), solution.value)))
        outcome = (
            f"You play {played}. The best response is {' or '.join(map(str, game.best_cols(mix)))}, "
            f"which holds you to {held}; V is {value}."
        )
        result.value = _fitted(_paragraph(outcome), _envelope(solution, mix[0]) if two_rows else "")

    for control in controls:
        control.box.observe(update, "value")
    update()
    rows = [_row(_label(control.label, "200px"), control.slider, control.box) for control in controls]
    return _Live([*rows, result], lambda: result.value + ("" if two_rows else _heat_map(game)))


def step_through(search: SearchResult | Node) -> ui.VBox:
    """Replay a search, a node at a time. Each step says what it did, and shows alpha and beta as they then stand.

    Args:
        search: What `alphabeta` or `minimax` found with `tree=True`, or a node of its tree.

    Returns:
        The widget, which shows itself as a cell's result.

    Example:
        >>> import gametheory as gt
        >>> widget = gt.widgets.step_through(gt.alphabeta(gt.games.tree([[3, 5], [2, 9]]), tree=True))
    """
    layout = TreeLayout(search)
    slider, picture = ui.IntSlider(0, max=layout.steps, description="step", layout=_SLIDER), ui.HTML()

    def update(_: object = None) -> None:
        picture.value = _fitted(_paragraph(layout.story(slider.value), lines=3), tree_picture(layout, slider.value))

    def move(steps: int) -> None:
        slider.value += steps

    slider.observe(update, "value")
    update()
    back, forward = _button("Back", lambda: move(-1)), _button("Next", lambda: move(1))
    return _Live([_row(back, forward, slider), picture], lambda: tree_picture(layout))


def play_duel(start: Duel | None = None, depth: int = 5) -> ui.VBox:
    """Fight the look-ahead bot, as fighter 1.

    Args:
        start: A position of the duel in turns. By default, `gt.games.duel()`. If fighter 2 is to move, the bot begins.
        depth: How many plies the bot looks ahead, until you move its slider.

    Returns:
        The widget, which shows itself as a cell's result.

    Example:
        >>> import gametheory as gt
        >>> widget = gt.widgets.play_duel(depth=3)
    """
    first, depth = games.duel() if start is None else start, whole_number("depth", depth, 1)
    if not isinstance(first, Duel):
        raise GameError(f"start must be a position of the duel in turns, not {type(first).__name__}")
    plies = ui.IntSlider(depth, min=1, max=max(14, depth), description="bot's depth")
    scene, actions = ui.HTML(), ui.Box(layout={"flex_flow": "row wrap"})

    def show(position: TurnPosition, story: str) -> None:
        if not is_over(position) and position.player() == 2:
            found = alphabeta(position, plies.value)
            foreseen = ", ".join(describe(position, step) for step in found.line[1:]) or "nothing further"
            story += f" The bot: {told(position, found.move)} It foresees, starting with you: {foreseen}."
            position = position.play(found.move)
        ending = ""
        if is_over(position):
            ending = {1: "You win.", 0: "It is a draw.", -1: "The bot wins."}[np.sign(position.score())]
        scene.value = f"{_shown(position)}<p>{text(story)} <b>{ending}</b></p>"
        actions.children = [
            _button(describe(position, move), partial(act, position, move)) for move in position.moves()
        ]

    def told(position: TurnPosition, move: Move) -> str:
        return " ".join([f"{describe(position, move)}.", *commentary(position, [move])])

    def act(position: TurnPosition, move: Move) -> None:
        show(position.play(move), f"You: {told(position, move)}")

    opening = "Choose an action." if first.player() == 1 else ""
    show(first, opening)
    again = _button("Start again", lambda: show(first, opening))
    return _Live([_row(plies, again), scene, actions], lambda: scene.value)


def play_matrix(game: GameLike, seed: int | None = None) -> ui.VBox:
    """Play the rows against the Nash strategy, or against a learner that answers what you tend to do next.

    Args:
        game: A game of up to 12 moves a side.
        seed: Fixes the opponent's random choices.

    Returns:
        The widget, which shows itself as a cell's result.

    Example:
        >>> import gametheory as gt
        >>> widget = gt.widgets.play_matrix(gt.games.rock_paper_scissors())
    """
    game, draw = _small(game), random.Random(seed)
    solution, payoffs = solve(game), np.asarray(game)
    opponent, report = ui.ToggleButtons(options=["Nash", "Learner"], description="opponent"), ui.HTML("Choose a move.")
    rounds: dict[str, list[float]] = {"Nash": [], "Learner": []}
    history: list[int] = []
    # How often each row has followed each context: your last two moves, your last, or anything.
    followers: dict[tuple[int, ...], Floats] = collections.defaultdict(lambda: np.zeros(len(payoffs)))

    def play(row: int) -> None:
        contexts = {(), tuple(history[-1:]), tuple(history[-2:])}
        if opponent.value == "Nash" or not history:
            [col] = draw.choices(range(len(game.cols)), solution.col.tolist())
        else:
            habits = np.sum([followers[context] * 8 ** len(context) for context in contexts], axis=0)
            col = draw.choice(MatrixGame(payoffs, cols=range(len(game.cols))).best_cols(habits / habits.sum()))
        for context in contexts:
            followers[context][row] += 1
        history.append(row)
        rounds[opponent.value].append(payoffs[row, col])
        means = {name: display.computed(float(np.mean(won)), payoffs) for name, won in rounds.items() if won}
        payoff, value, *averages = display.together(
            game.payoffs[row, col], solution.as_shown(solution.value), *means.values()
        )
        so_far = "".join(
            f" Against {name}, {len(rounds[name])} rounds average {mean}."
            for name, mean in zip(means, averages, strict=True)
        )
        report.value = _paragraph(
            f"You: {game.rows[row]}. {opponent.value}: {game.cols[col]}. You get {payoff}.{so_far} V is {value}."
        )

    buttons = [_button(name, partial(play, row)) for row, name in display.Names(game.rows, 1).items()]
    return _Live([ui.HTML(_fitted(_shown(game))), opponent, _row(*buttons), report], lambda: _heat_map(game))


class _Weight:
    """A slider with a box, which holds the weight. A slider's own readout would take a typed 4/11 for 4."""

    def __init__(self, label: object) -> None:
        self.label = label
        self.slider = ui.FloatSlider(0.5, min=0, max=1, step=_STEP, readout=False, layout=_SLIDER)
        self.box = ui.Text("0.5", continuous_update=False, layout={"width": "90px"})
        self.slider.observe(self._dragged, "value")
        self.box.observe(self._typed, "value")
        self._latest = 0.5

    def read(self) -> float:
        if not 0 <= (weight := _read(self.box, self.label)) <= 1:
            raise GameError(f"{self.label}: give a number from 0 to 1, such as 0.4, 4/11 or 40%, not {self.box.value}")
        return float(weight)

    def _typed(self, _: object) -> None:
        with contextlib.suppress(GameError):  # the widget says what is wrong
            self._latest = self.slider.value = self.read()

    def _dragged(self, _: object) -> None:
        if abs(self.slider.value - self._latest) > 0.51 * _STEP:  # and not just the browser's snap to a step
            self.box.value = f"{self.slider.value:.2f}"


def _read(box: ui.Text, place: object) -> Fraction:
    """A number in any form that an exercise's check takes as a numeral."""
    try:
        found = sorted({reading.value for reading in readings(plain(box.value))})
    except GameError as error:
        raise GameError(f"{place}: {error if box.value.strip() else 'type a number'}") from None
    if found[1:]:
        raise GameError(f"{place}: {box.value} may mean {' or '.join(display.together(*map(float, found)))}")
    return found[0]


class _Live(ui.VBox):
    """A widget with a still picture, which a saved notebook shows until the cell is run."""

    def __init__(self, children: list[ui.Widget], still: Callable[[], str]) -> None:
        super().__init__(children)
        self._still = still
        self.add_class(f"live-{self.model_id}")
        for child in children:
            child.layout.max_width = "calc(100% - 4px)"  # less its margins

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        # Spelt out, since ipywidgets 7 has no such method to extend.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {"application/vnd.jupyter.widget-view+json": view, "text/plain": _NOT_RUN, "text/html": self._still()}

    def _ipython_display_(self) -> None:
        # The picture is an output of its own, since JupyterLab shows no other form of a widget whose kernel is gone.
        bundle, name = self._repr_mimebundle_(), self.model_id
        hidden_when_live = f"<style>body:has(.live-{name}) .still-{name} {{display:none}}</style>"
        still = f'<div class="still-{name} tex2jax_ignore mathjax_ignore">{bundle.pop("text/html")}</div>'
        publish_display_data({"text/html": still + hidden_when_live})
        publish_display_data(bundle)


def _small(game: GameLike) -> MatrixGame:
    game = as_game(game)
    if max(game.shape) > _MOST_MOVES:
        raise GameError(
            f"a widget takes up to {_MOST_MOVES} moves a side, and this game is {game.shape[0]} x {game.shape[1]}"
        )
    return game


def _shown(thing: object) -> str:
    """The class gives tables the look that they have in a cell's output."""
    return f'<div class="jp-RenderedHTMLCommon" style="line-height:1.4">{to_html(thing)}</div>'


def _envelope(solution: Solution, at: float | None = None) -> str:
    return image(lambda ax: envelope(solution, ax, at=at), (6.5, 3.2), "The lower envelope")


def _heat_map(game: MatrixGame) -> str:
    return image(lambda ax: heat_map(game, ax), (max(5, game.shape[1]), 2.5 + 0.25 * game.shape[0]), "The payoffs")


def _fitted(*parts: str) -> str:
    """As wide as the widget, however wide a table or a picture inside it is."""
    return f'<div style="width:0;min-width:100%">{"".join(parts)}</div>'


def _paragraph(words: object, lines: int = 1) -> str:
    """It keeps room for `lines`, so that what is below it does not jump."""
    return f'<p style="line-height:1.4;min-height:{1.4 * lines:.1f}em;overflow-wrap:anywhere">{text(words)}</p>'


def _label(label: object, width: str = "auto") -> ui.HTML:
    return ui.HTML(_paragraph(label), layout={"width": width})


def _row(*children: ui.Widget) -> ui.Box:
    return ui.Box(children, layout={"flex_flow": "row wrap"})


def _button(name: str, action: Callable[[], None]) -> ui.Button:
    button = ui.Button(description=name, layout={"width": "auto"})
    button.on_click(lambda _: action())
    return button
