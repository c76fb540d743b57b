import numpy as np
import pandas as pd
import pytest

from gametheory.planetwars.playouts.features import DEEPER_LAYER, OVERVIEW_INPUTS, UNITS
from gametheory.planetwars.playouts.menus import NO_NETWORK
from gametheory.planetwars.playouts.model import Model, shipped_model
from gametheory.planetwars.playouts.playout import Policy, blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.proposals import orders_for_now

torch = pytest.importorskip("torch", reason="training needs the extra `training`")

from training import games, imitation, learner, schedule, stages, tuning, value  # noqa: E402
from training.league import League, Sizes  # noqa: E402

MODEL = shipped_model()
SMALL = Sizes(games=10, bot_games=1, searched_games=1, most_pairs=150)


@pytest.fixture(scope="module")
def journal():
    """A game between small random weights, whose every kind of choice is an open one."""
    work, policy = blank_workspace(MODEL.value, 60, journal=50_000), learner.random_model(1).policy
    assert play_out(games.training_map(0), work, Policy(policy, 1.0, 3), Policy(policy, 1.0, 4)) == 60
    return work, work.scratch.journal.options[: work.scratch.journal.size[0]]


def test_the_kernels_logits_are_pytorchs(journal):
    work, options = journal
    keep_all = type("Dice", (), {"random": staticmethod(np.zeros)})
    choices = games.choices_of(work, options, np.zeros(len(options)), keep_all)
    assert set(choices.network) >= set(range(NO_NETWORK))
    assert learner.logits(torch.from_numpy(learner.random_model(1).policy), choices).numpy() == pytest.approx(
        options["logit"], abs=1e-5
    )


def test_the_kernels_odds_are_pytorchs(journal):
    work, size = journal[0], len(games.training_map(0).nearest)
    planets = np.concatenate(np.moveaxis(work.seen.planets[:, :, :size], 2, 1))
    positions = games.Positions(work.seen.overviews, planets, np.full(61, size), np.zeros(61, np.float32))
    assert learner.odds(torch.from_numpy(MODEL.value), positions).numpy() == pytest.approx(work.odds, abs=1e-4)


def test_the_sequential_test_accepts_a_better_policy_and_no_other(tmp_path):
    weak = learner.random_model(0)
    for leader, newcomer, accepted in (weak, MODEL, True), (MODEL, weak, False):
        league = League(leader, tmp_path, SMALL)
        league.admit(f"leader {accepted}", leader)
        assert league.test(newcomer, np.random.default_rng(0)).accepted == accepted
    assert league.starts


def test_a_few_steps_improve_on_random_weights_and_a_run_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("training.league.BOTS", ())
    monkeypatch.setattr("training.stages._WARM_UP", 1)
    monkeypatch.setattr("training.stages._BOTS_POSITIONS", 0)
    monkeypatch.setattr("training.stages._SEARCHED_GAMES_A_STEP", 1)
    monkeypatch.setattr("training.learner._AVERAGING", 0.5)
    plan = [stages.SelfPlay(0, 0), stages.SelfPlay(60, 0.01, batch=4)]
    plan += [stage(2, 0.001, batch=4) for stage in (stages.ExpertIteration, stages.Exploiter, stages.LeaguePlay)]
    first = schedule.train(plan, tmp_path, 0, SMALL)
    report = capsys.readouterr().out
    assert "01-SelfPlay leads" in report
    assert "03-Exploiter does not lead" in report
    again = schedule.train([type(stage)(10**9, 1) for stage in plan], tmp_path, 0, SMALL)
    assert np.array_equal(first.policy, again.policy)
    assert [(run.seed, len(run.stages)) for run in again.runs] in ([(0, count)] for count in (2, 3, 5))


def test_wider_networks_start_as_the_same_functions_and_the_value_is_fitted_in_place():
    rng, start, in_use = np.random.default_rng(0), games.training_map(0), np.arange(UNITS, dtype=np.int8) < 20
    narrow = Model(MODEL.policy * in_use, MODEL.value * in_use)
    narrow.value[DEEPER_LAYER:, OVERVIEW_INPUTS + 20 : -1] = 0
    wide = learner.widened(narrow, 0)
    assert wide.policy.any(axis=1).all()
    assert wide.value.any(axis=1).all()
    wider, works = wide.value, [blank_workspace(model.value, 20) for model in (narrow, wide)]
    for work, model in zip(works, (narrow, wide), strict=True):
        sides = (Policy(model.policy, 1.0, 1),) * 2
        play_out(start, work, *sides)
    assert works[1].odds == pytest.approx(works[0].odds, abs=1e-4)
    positions = games.Games(wider).positions(start, sides, rng)
    fitting, won = value.ValueLearner(wider, 0), positions._replace(results=np.ones_like(positions.results))
    before = learner.value_loss(torch.from_numpy(wider), won)
    for _ in range(2):
        fitting.learn(won, 0, 0)
    assert learner.value_loss(torch.from_numpy(wider), won) < before


def test_imitation_credits_the_draws_that_are_like_the_bots_move():
    waits = [imitation.Example(games.training_map(k), ()) for k in range(4)]
    pupil, rng = learner.Learner(learner.random_model(0)), np.random.default_rng(0)
    work = blank_workspace(MODEL.value, journal=4000)

    def gap():
        moves = (first_orders(start, work, 0, games.sampling(pupil.model.policy, rng)) for start, _ in waits * 25)
        return sum(imitation.distance(orders_for_now(move), ()) for move in moves)

    before = gap()
    for _ in range(25):
        pupil.step(0.01, games.Choices(*games.joined(imitation.lesson(x, pupil.model, work, rng) for x in waits)), None)
    assert gap() < before / 2


def test_tuning_finds_each_factors_gain_whatever_the_maps_luck():
    rng, gains = np.random.default_rng(0), {"helps": 0.05, "idle": 0.0, "hurts": -0.1}
    levels, luck = pd.DataFrame(rng.integers(2, size=(400, 3)), columns=list(gains)), rng.normal(0, 10, 400)
    first, second = (
        side.assign(score=luck + side @ pd.Series(gains) + rng.normal(0, 0.1, 400)) for side in (levels, 1 - levels)
    )
    found = tuning.effects(first, second)
    assert found.gain.to_dict() == pytest.approx(gains, abs=0.02)
    assert found.margin.tolist() == pytest.approx([1.96 * 0.1 * np.sqrt(2 / 400)] * 3, rel=0.1)
