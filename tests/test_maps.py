"""However crowded a map is, no number covers another, and every order has an arrow."""

import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.plot.map_layout import MapLayout


def crowded(seed):
    """Planets in clumps, some all but touching, with fleets in flight, and three moves a side."""
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 41)
    clumps = rng.uniform(0, 30, (rng.integers(2, 8), 2)) * [1, rng.choice([0.02, 1, 1])]
    places = clumps[np.arange(count) % len(clumps)] + rng.normal(0, rng.choice([0.2, 1, 3]), (count, 2))
    ships = rng.integers(40, 10 ** rng.integers(2, 5, count))
    state = pw.parse("\n".join(f"P {x} {y} {k % 3} {ships[k]} {k % 6}" for k, (x, y) in enumerate(places)))

    def move(player):
        sources = rng.choice(np.flatnonzero(state.owner == player), 4)
        targets = [state.layout.nearest[source, rng.choice([0, 0, 1, -1])] for source in sources]
        return [(source, target, rng.integers(1, 11)) for source, target in zip(sources, targets, strict=True)]

    later = state.step(move(1), move(2))
    return later, [move(1) for _ in range(3)], [move(2) for _ in range(3)]


def overlap(first, second):
    return (np.abs(first.at - second.at) < (first.size + second.size) / 2).all()


@pytest.mark.parametrize("seed", range(20))
def test_numbers_stay_apart_and_arrows_stay_in_sight(seed):
    state, rows, cols = crowded(seed)
    chart = MapLayout(state, rows, cols)
    assert [chart.garrisons[k].text for k in range(len(state.ships))] == [*map(str, state.ships)]
    assert [label.text for label in chart.numbers.values()] == [f"#{k}" for k in range(len(state.ships))]
    assert not any(itertools.starmap(overlap, itertools.combinations(chart.base.labels, 2)))
    for first, second in zip(*chart.moves, strict=True):
        counts = first.labels + second.labels
        pairs = [*itertools.combinations(counts, 2), *itertools.product(counts, chart.base.labels)]
        assert not any(itertools.starmap(overlap, pairs))
    for move, layer in zip(rows + cols, chart.moves[0] + chart.moves[1], strict=True):
        assert [label.text for label in layer.labels] == [str(ships) for *_, ships in move]
        for (source, target, _), arrow in zip(move, layer.arrows, strict=True):
            path = np.vstack([arrow.shaft, arrow.head[0]])
            gaps = np.linalg.norm(path[:, None] - chart.centres, axis=2) - chart.radii
            assert gaps[:, [source, target]].min() > 0
            assert np.hypot(*np.diff(path, axis=0).T).sum() > 20
            assert gaps[-1, [source, target]].min() < 8
            assert not any(
                (np.abs(arrow.head.mean(axis=0) - label.at) < label.size / 2).all() for label in layer.labels
            )


@pytest.mark.parametrize(("seed", "inches"), [(0, 3.5), (1, 6.5), (2, 11)])
def test_the_drawn_numbers_stay_apart_on_axes_of_any_size(seed, inches):
    state, rows, cols = crowded(seed)
    ax = gt.plot.position(state, rows[0], cols[0], Figure(figsize=(inches, inches)).add_subplot())
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) >= 2 * len(state.ships) + 8
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_a_large_map_names_the_planets_of_its_moves():
    chart = MapLayout(pw.random_map(0, planets=300), [[(1, 250, 5)]])
    assert [label.text for label in chart.numbers.values()] == ["#1", "#250"]


def test_an_order_for_a_planet_that_is_not_there_is_refused():
    for planet in 99, -1:
        with pytest.raises(gt.GameError, match="planets"):
            MapLayout(pw.example(), [[(1, planet, 5)]])
