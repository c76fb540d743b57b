import numpy as np
import pytest

import gametheory as gt


@pytest.mark.parametrize("depth", [1, 2, None])
def test_compare_averages_over_chance(depth):
    start = gt.games.goofspiel(3, "shuffled").chances()[0][1].step(1, 2)
    found, each = gt.compare(start, depth=depth), [gt.compare(after, depth=depth) for _, after in start.chances()]
    for name in "maximin", "value", "minimax":
        assert getattr(found, name) == pytest.approx(np.mean([getattr(one, name) for one in each]))
    assert found.solved == each[0].solved
    assert len(found.outcomes) == 2
    assert "Chance acts first" in repr(found)
    assert "Chance acts first" in found._repr_html_()


def test_a_survey_of_a_replay_steps_over_chance_and_the_end():
    replay = gt.play_game("random", "random", gt.games.goofspiel(4, "shuffled"))
    table = gt.survey(replay, depth=2)
    assert table.index.tolist() == [1, 3, 5, 7]
    assert table.rows.tolist() == [4, 3, 2, 1]
    for place, line in table.iterrows():
        found = gt.compare(replay[place], depth=2)
        assert (line.value, line.gap, line.low) == (found.value, found.minimax - found.maximin, found.value)
    assert gt.plot.survey(table).lines[1].get_ydata().tolist() == table.value.tolist()
    assert gt.survey([replay[-1]]).empty


def test_a_survey_refuses_one_position_and_unknown_keywords():
    with pytest.raises(gt.GameError, match="a list of positions"):
        gt.survey(gt.games.goofspiel(3))
    with pytest.raises(TypeError, match="plies"):
        gt.survey([], plies=2)


def test_an_infinite_interval_comes_with_advice():
    constant = gt.sampled(lambda position, first, second, rng: rng.random(len(first)) > 2, 100)
    found = gt.compare(gt.games.goofspiel(3), evaluate=constant)
    assert np.isinf(found.interval).all()
    assert "limits=" in repr(found)
