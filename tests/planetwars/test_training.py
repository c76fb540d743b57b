import numpy as np
import pytest

from gametheory.planetwars.playouts.menus import NO_NETWORK
from gametheory.planetwars.playouts.model import shipped_model
from gametheory.planetwars.playouts.playout import Policy, blank_workspace, play_out

torch = pytest.importorskip("torch", reason="training needs the extra `training`")

from training import games, learner, schedule, stages  # noqa: E402
from training.league import League, Sizes  # noqa: E402

MODEL = shipped_model()
SMALL = Sizes(games=10, bot_games=1, most_pairs=150)


@pytest.fixture(scope="module")
def journal():
    """A game between small random weights, whose every kind of choice is an open one."""
    work, policy = blank_workspace(MODEL.value, 60, journal=50_000), learner.random_model(1).policy
    assert play_out(games.training_map(0), work, Policy(policy, 1.0, 1), Policy(policy, 1.0, 2)) == 60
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
    monkeypatch.setattr("training.stages._GAMES_A_STEP", 4)
    monkeypatch.setattr("training.stages._BOTS_POSITIONS", 0)
    monkeypatch.setattr("training.stages._SEARCHED_GAMES_A_STEP", 1)
    monkeypatch.setattr("training.learner._AVERAGING", 0.5)
    plan = [stages.SelfPlay(0, 0), stages.SelfPlay(60, 0.01)]
    plan += [stage(2, 0.001) for stage in (stages.ExpertIteration, stages.Exploiter, stages.LeaguePlay)]
    first = schedule.train(plan, tmp_path, 0, SMALL)
    report = capsys.readouterr().out
    assert "01-SelfPlay leads" in report
    assert "03-Exploiter does not lead" in report
    again = schedule.train([type(stage)(10**9, 1) for stage in plan], tmp_path, 0, SMALL)
    assert np.array_equal(first.policy, again.policy)
