"""`gt.learn` from end to end. Each call starts a process and loads PyTorch, so there are few."""

import itertools
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import gametheory as gt
from gametheory.learning import game, learner
from gametheory.learning.inputs import Features
from gametheory.learning.network import Network, Scale, layers_of
from gametheory.learning.self_play import SelfPlay
from tests.learning.toys import Cards

START = Cards()


@pytest.fixture(scope="module")
def value():
    return gt.learn(START, games=1200, seed=1)


@pytest.fixture(scope="module")
def truth():
    return gt.solve_markov(START)


def error_of(value, truth):
    return np.sqrt(np.mean((value.values(truth.positions) - truth.values) ** 2))


def test_a_learnt_value_is_near_the_truth_and_makes_mixing_pay(value, truth, tmp_path):
    assert error_of(value, truth) < 0.02
    assert 0 < value.error < 0.02 < value.curve["error"][0]
    assert value.curve["games"].iloc[-1] == 1200
    assert value.values([Cards((), (), (), -3)]).tolist() == [-1]
    assert gt.compare(START, evaluate=value).value == pytest.approx(0, abs=0.02)
    nash, maximin = (gt.exploitability(START, gt.bot(name, evaluate=value)) for name in ("nash", "maximin"))
    assert nash < 0.05
    assert maximin > 0.9
    assert "1,200 games" in repr(value)
    assert "<img" in value._repr_html_()

    value.save(path := tmp_path / "cards.value")
    assert np.array_equal(gt.read_value(path).values(truth.positions), value.values(truth.positions))
    assert gt.read_value(path).rounds == value.rounds
    program = (
        "import sys, gametheory as gt; from tests.learning.toys import Cards; "
        "print(gt.read_value(sys.argv[1]).values([Cards()])[0], 'torch' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", program, path], text=True).split()
    assert (float(said[0]), said[1]) == (pytest.approx(value.values([START])[0], abs=1e-6), "False")


def test_a_value_that_is_misused_says_how_to_use_it(value):
    with pytest.raises(gt.GameError, match=r"gt.bot\("):
        gt.exploitability(START, value)
    for call in value, value.values:
        with pytest.raises(gt.GameError, match=r"value.values\(\[position"):
            call(START)


def test_a_seed_repeats_and_ctrl_c_keeps_work_that_can_be_trained_further(monkeypatch, truth, capsys):
    play = SelfPlay.play

    def interrupted(self, network, **limit):
        if self.games >= 150:
            raise KeyboardInterrupt
        play(self, network, **limit)

    with monkeypatch.context() as patch:
        patch.setattr(SelfPlay, "play", interrupted)
        first, second = (gt.learn([START, START.step(1, 2)], games=1000) for _ in range(2))
    assert "pass that as value=" in capsys.readouterr().err
    before = first.values(truth.positions)
    assert np.array_equal(before, second.values(truth.positions))
    further = gt.learn(lambda seed: START, games=600, value=first)
    assert error_of(further, truth) < error_of(first, truth) / 2
    assert further.rounds[-1].games == first.rounds[-1].games + 600
    assert np.array_equal(before, first.values(truth.positions))


def test_the_first_sample_of_a_slow_game_keeps_to_its_share_of_the_time(monkeypatch):
    monkeypatch.setattr(game, "time", SimpleNamespace(time=itertools.count().__next__))  # a second a game
    samples = []

    def fit(positions):
        samples.append(positions.count(START))
        raise KeyboardInterrupt

    monkeypatch.setattr(Features, "fit", fit)
    monkeypatch.setattr(learner, "open_processes", lambda count: nullcontext(SimpleNamespace(submit=id)))
    for limit in {"seconds": 1}, {"seconds": 95}, {"games": 10}:
        with pytest.raises(KeyboardInterrupt):
            gt.learn(START, **limit)
    assert samples == [3, 10, 500]


class Residual(torch.nn.Module):
    def __init__(self, features):
        super().__init__()
        self.hidden, self.output = torch.nn.Linear(features, 32), torch.nn.Linear(32 + features, 1)

    def forward(self, features):
        return self.output(torch.cat([self.hidden(features).relu(), features], dim=1))


def test_a_network_of_ones_own_is_trained_and_saved(tmp_path):
    torch.manual_seed(0)
    start = gt.games.pursuit(3, 2)
    exact, network = gt.solve_markov(start, 0.5), Residual(len(start.features()))
    untrained = network.output.weight.detach().clone()
    value = gt.learn(start, games=1000, discount=0.5, network=network)
    assert error_of(value, exact) < np.std(exact.values) / 2
    assert torch.equal(network.output.weight, untrained)
    value.save(path := tmp_path / "pursuit.npz")
    with pytest.raises(gt.GameError, match="give network="):
        gt.read_value(path)
    reopened = gt.read_value(path, network=Residual(len(start.features())))
    assert (reopened.discount, reopened.values([start])) == (0.5, value.values([start]))


@pytest.mark.parametrize("activation", ["ReLU", "Tanh", "Sigmoid", "SiLU"])
def test_a_stack_of_layers_runs_in_numpy_as_in_pytorch(activation):
    stack = torch.nn.Sequential(torch.nn.Linear(3, 5), getattr(torch.nn, activation)(), torch.nn.Linear(5, 1, False))
    weights = {name: tensor.numpy() for name, tensor in stack.state_dict().items()}
    features = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)
    network = Network(Features("any", 3), None, Scale(0, 1), layers_of(stack), weights)
    assert network.of_features(features) == pytest.approx(stack(torch.tensor(features)).ravel().tolist(), abs=1e-6)


@pytest.mark.parametrize(
    ("start", "keywords", "cause"),
    [
        (START, {"seconds": 1, "games": 10}, "not both"),
        (START, {"seconds": -1}, "seconds must be"),
        (START, {"discount": 2}, "discount must be"),
        (START, {"value": "cards.npz"}, "value must be"),
        (START, {"network": len}, "network must be"),
        (gt.games.kuhn(), {}, "hidden information"),
        (Cards((), (), ()), {}, "over at its start"),
        (Cards, {}, "it is a class"),
    ],
)
def test_bad_arguments_are_named(start, keywords, cause):
    with pytest.raises(gt.GameError, match=cause):
        gt.learn(start, **keywords)


def test_a_file_that_would_run_code_is_refused(tmp_path):
    np.savez(pickled := tmp_path / "pickled.npz", facts=np.array([print], object))
    np.save(plain := tmp_path / "plain.npy", np.eye(2))
    (empty := tmp_path / "empty").touch()
    for path in pickled, plain, empty:
        with pytest.raises(gt.GameError, match="cannot be read as a learnt value"):
            gt.read_value(path)
