import json

import numba
import numpy as np
import pytest

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.playouts.features import ROUTE, UNITS
from gametheory.planetwars.playouts.model import MODEL_FILE, read_model, shipped_model
from gametheory.planetwars.playouts.playout import Policy, blank_workspace, first_orders, play_out
from gametheory.planetwars.playouts.safety import CURRENT, assess
from gametheory.planetwars.playouts.timeline import LAST, fits, start_of
from tests.planetwars import reference

POLICY, VALUE, _ = shipped_model()


def orders_of(state, side, policy):
    orders = first_orders(start_of(state), blank_workspace(VALUE), side, policy)
    return orders[orders[:, 3] == 0, :3].tolist()


def looked_at(state):
    work = blank_workspace(VALUE)
    play_out(start_of(state), work, Policy(POLICY), Policy(POLICY))
    return work


@pytest.mark.parametrize("seed", range(30))
def test_a_playout_is_a_legal_game_under_the_real_rules(seed):
    state = reference.random_state(seed, 1 + seed % 3) if seed % 2 else pw.random_map(seed)
    noise = np.random.default_rng(seed).standard_normal((2, *POLICY.shape), np.float32)
    sides, work = [Policy(weights) for weights in POLICY + 0.1 * noise], blank_workspace(VALUE, 40)
    for _ in range(play_out(start_of(state), work, *sides)):
        state = state.step(*(orders_of(state, side, policy) for side, policy in enumerate(sides)))
    count = len(state.planets)
    assert work.timeline.owner[0, :count].tolist() == state.owner.tolist()
    assert work.timeline.ships[0, :count].tolist() == state.ships.tolist()
    assert work.tallies[state.turn]["ships"].tolist() == [state.total_ships(1), state.total_ships(2)]


def test_the_policy_plays_either_seat_alike():
    for state in list(gt.play_game("reflex", "greedy", pw.parse(pw.random_map(5).to_text(), last_turn=40)))[:-1]:
        assert orders_of(state, 0, Policy(POLICY)) == orders_of(state.swapped(), 1, Policy(POLICY))


def test_choices_are_drawn_by_the_softmax_of_their_logits():
    start, work = start_of(pw.random_map(1)), blank_workspace(VALUE, 30, journal=400_000)
    for seed in range(120):
        play_out(start, work, Policy(POLICY, 1.0, seed), Policy(POLICY, 1.0, seed))
    options = work.scratch.journal.options[: work.scratch.journal.size[0]]
    odds = np.exp(options["logit"].astype(float))
    chances = odds / np.bincount(options["choice"], odds)[options["choice"]]
    for low, high in (0.02, 0.1), (0.1, 0.4), (0.4, 0.9):
        band = (options["network"] == ROUTE) & (low < chances) & (chances < high)
        assert band.sum() > 1000
        assert options["chosen"][band].mean() == pytest.approx(chances[band].mean(), abs=4 * 0.5 / band.sum() ** 0.5)


@pytest.mark.parametrize(("helpers", "holder"), [(30, 1), (5, 2)])
def test_a_planet_stays_with_its_holder_if_help_can_come(helpers, holder):
    state = pw.parse(f"P 0 0 1 0 1\nP 3 0 1 {helpers} 0\nP 20 0 2 0 0\nF 2 25 2 0 20 5")
    work = looked_at(state)
    assert (work.timeline.owner[LAST, 0], work.timeline.likely_owner[LAST, 0]) == (2, holder)


def test_the_evaluation_negates_with_the_seats_and_knows_a_lead():
    ahead = pw.parse("P 0 0 1 150 5\nP 9 0 2 100 5\nP 0 3 1 9 4")
    assert looked_at(ahead).odds[0] == -looked_at(ahead.swapped()).odds[0] > 1


def test_the_evaluation_does_not_depend_on_the_planets_order():
    lines = pw.random_map(2).to_text().replace(" 2 100 5", " 2 80 5").splitlines()
    odds = [looked_at(pw.parse("\n".join(order))).odds[0] for order in (lines, lines[::-1])]
    assert odds[0] == pytest.approx(odds[1], abs=1e-4)
    assert odds[0] > 0


def test_best_snipes_a_careless_capture():
    state = pw.parse("P 0 0 1 40 5\nP 12 0 2 5 5\nP 5 0 0 60 5\nF 2 61 1 2 7 4")
    [(source, target, ships)] = pw.decide(state).move
    assert (source, target) == (0, 2)
    assert ships > 1 + 5


@pytest.mark.parametrize(
    "text",
    [
        pw.random_map(0, planets=40).to_text(),
        "P 0 0 1 100 5\nP 40 0 2 100 5\nP 2 0 0 5 5",
        "P 0 0 1 40000 5\nP 9 0 2 40000 5\nP 2 0 0 5 5",
    ],
    ids=["planets", "trips", "ships"],
)
def test_what_does_not_fit_the_lanes_is_refused(text):
    start = pw.parse(text, last_turn=25)
    assert not fits(start, 0)
    with pytest.raises(gt.LimitError, match="best cannot play"):
        gt.play_game("best", "turtle", start)
    with pytest.raises(gt.LimitError, match=r"playouts cannot score .* up to 32 planets"):
        gt.compare(start, 2, evaluate=pw.playouts())


@numba.njit
def safety_of(start, timeline, leads, value):
    return assess(start, timeline, 0, leads, CURRENT, value)


@pytest.mark.parametrize(("owner", "field", "each"), [(1, "own_control", 20), (0, "neutral_control", 45 * 20 // 24)])
def test_control_is_summed_past_16_bits(owner, field, each):
    others = "".join(f"P {k % 6 / 10} {k // 6 / 10} {owner} {500 * owner} 20\n" for k in range(1, 25))
    state = pw.parse(f"P 0 0 1 500 0\nP 30 0 2 1 0\n{others}")
    assert fits(state, 0)
    work = looked_at(state)
    safety = safety_of(start_of(state), work.timeline, work.seen.leads[0], work.seen.around.value)
    assert getattr(safety, field) == 24 * each * 6 * 16  # a firm lead on each planet, on all six turns that count


def test_a_large_fleet_at_the_edge_of_the_window_is_a_lead():
    state = pw.parse(f"P 0 0 1 50 0\nP 30 0 2 1 0\nP 2 0 0 5 1\nF 1 5000 1 2 28 {LAST}")
    assert looked_at(state).seen.targets[0].bold_lead[2, 2] == 50 - 6


@pytest.mark.parametrize(
    "bad",
    [{"candidates": 1}, {"turns": 0}, {"variety": -1}, {"fitted": "yes"}, {"rounds": (4, 8)}, {"rounds": [(0, 1)]}],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(gt.GameError, match=next(iter(bad))):
        gt.play_game(gt.bot("best", **bad), "turtle")


def edited_model(tmp_path, edit):
    saved = json.loads(MODEL_FILE.read_text())
    edit(saved)
    (tmp_path / "model.json").write_text(json.dumps(saved, sort_keys=True))
    return read_model(tmp_path / "model.json")


def test_the_model_file_is_read_by_name_and_not_by_order(tmp_path):
    edited_model(tmp_path, lambda saved: None).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == MODEL_FILE.read_text()


def test_a_policy_need_not_fill_a_vector(tmp_path):
    model = edited_model(tmp_path, lambda saved: saved.update(policy={k: v[:7] for k, v in saved["policy"].items()}))
    assert (model.policy[..., :7] == POLICY[..., :7]).all()
    assert not model.policy[..., 7:].any()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda saved: saved.pop("version"), "version is None"),
        (lambda saved: saved.update(version=1), "version is 1"),
        (lambda saved: saved.update(runs=[{"seed": 0}]), "must have a seed, a commit and stages"),
        (lambda saved: saved.pop("value"), "no table of value weights"),
        (lambda saved: saved["policy"].pop("attack.target.growth"), "lacks the row 'attack.target.growth'"),
        (lambda saved: saved["value"].update(luck=[0]), "unknown row 'luck'"),
        (lambda saved: saved["value"]["head.output"].pop(), "'head.output' differ in length"),
        (lambda saved: saved["value"].update({"head.output": [float("nan")] * UNITS}), "not a list of finite numbers"),
        (lambda saved: saved.update(policy={k: v * 9 for k, v in saved["policy"].items()}), f"{9 * UNITS} units"),
    ],
)
def test_a_model_that_does_not_match_the_code_is_refused(tmp_path, edit, message):
    with pytest.raises(gt.GameError, match=f"model.json is not a usable model.*{message}"):
        edited_model(tmp_path, edit)
