import math

import numpy as np
import pytest

import gametheory as gt


def test_stockfishs_example():
    rating = gt.rate([10, 40, 100, 60, 15])
    assert (round(rating.elo, 1), round(rating.elo_margin, 1)) == (23.2, 21.3)
    assert gt.log_likelihood_ratio([10, 40, 100, 60, 15], 0, 5) == pytest.approx(0.8605, abs=5e-5)


def test_sweeps_and_all_draws_keep_a_sensible_interval():
    sweep, nearly, drawn = gt.rate([0, 0, 0, 0, 10]), gt.rate([0, 0, 0, 1, 9]), gt.rate([0, 0, 10, 0, 0])
    assert sweep.score_low == pytest.approx(0.7225, abs=1e-4)  # Wilson's bound for 10 out of 10
    assert 0 < sweep.elo_low < sweep.elo < sweep.elo_high == math.inf
    assert nearly.score_low < sweep.score_low
    assert drawn.score_low < 0.4 < 0.6 < drawn.score_high
    assert 0 < gt.log_likelihood_ratio([0, 0, 0, 0, 10], 0, 20) < gt.log_likelihood_ratio([0, 0, 0, 0, 100], 0, 20) < 10


@pytest.mark.parametrize("pairs", [5, 20, 200])
@pytest.mark.parametrize(
    "shares", [(0.2,) * 5, (0.02, 0.02, 0.9, 0.02, 0.04), (0.02, 0, 0.08, 0, 0.9), (0.4, 0, 0.1, 0, 0.5)]
)
def test_intervals_cover_the_truth(shares, pairs):
    truth = np.dot(shares, np.linspace(0, 1, 5))
    ratings = map(gt.rate, np.random.default_rng(0).multinomial(pairs, shares, 1000))
    assert np.mean([rating.score_low <= truth <= rating.score_high for rating in ratings]) > 0.925


def test_bad_counts_are_refused():
    for pairs in [0] * 5, [1, 2, 3], [1, -1, 1, 1, 1]:
        with pytest.raises(gt.GameError, match="five counts"):
            gt.rate(pairs)
