"""A comparison's view and the replay page, in a browser."""

import itertools
import math
import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

import gametheory as gt
from gametheory.games import planetwars as pw

NAME = "</script><b>$x" + "長い名前" * 12
PHONE = {"width": 400, "height": 700}
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def comparison():
    return gt.compare(pw.example())


@pytest.fixture(scope="module")
def replay():
    return gt.play_game(gt.bot("expander", name=NAME), "rusher", seed=1)


def fits(page):
    """Nothing sticks out of the window, or out of the view's own box."""
    return page.evaluate("[...document.querySelectorAll('html, body > div')].every(e => e.scrollWidth <= innerWidth)")


def counts_drawn(page):
    """The numbers on each set of arrows that is showing."""
    pictures = page.locator("details img:visible").evaluate_all("all => all.map(each => each.src)")
    return [[*map(int, re.findall(r">(\d+)</text>", unquote(picture)))] for picture in pictures]


def assert_shows(page, first, second):
    assert counts_drawn(page) == [[order.ships for order in move.orders] for move in (first, second)]
    expect(page.locator(".gt-chosen > div")).to_contain_text([repr(first), repr(second)])


@pytest.mark.parametrize("width", [400, 1200])
def test_choosing_a_row_or_a_column_shows_that_move(page, comparison, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.set_content(comparison._repr_html_())
    rows, cols, payoffs = comparison.matrix.rows, comparison.matrix.cols, comparison.matrix.payoffs
    safest = payoffs.min(axis=1).argmax()
    assert_shows(page, rows[safest], cols[payoffs[safest].argmin()])
    expect(page.locator("summary", has_text="alpha-beta's move")).to_contain_text(repr(rows[safest]))

    page.locator("th", has_text="R3").click()
    page.locator("th", has_text="C5").click()
    assert_shows(page, rows[2], cols[4])
    page.locator(".gt-matrix tr").nth(2).locator("td").nth(6).click()
    assert_shows(page, rows[1], cols[6])
    page.locator("summary", has_text="R4 ").press("Enter")
    assert_shows(page, rows[3], cols[6])
    expect(page.locator("th.gt-row, th.gt-col")).to_have_text(["C7", "R4"])

    base, *arrows = page.locator(".gt-moves img:visible").evaluate_all(BOXES)
    assert arrows == [base, base]
    assert fits(page)


def test_the_map_and_its_matrix_fit_a_laptops_window(page, comparison):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.set_content(f'<!DOCTYPE html><div style="width:830px">{comparison._repr_html_()}</div>')  # as in JupyterLab
    boxes = page.locator(".gt-moves img:visible, .gt-list, .gt-matrix table").evaluate_all(BOXES)
    assert max(box["bottom"] for box in boxes) - min(box["top"] for box in boxes) < 675  # its bars take the rest
    assert max(box["right"] for box in boxes) < 840
    assert page.locator(".gt-moves img").first.evaluate("image => image.width / image.naturalWidth") > 0.8


def test_every_move_in_the_matrix_is_in_words(page):
    def own(position, player):
        return [[], [(player, 0, 91)], [(player, 0, 20), (player, 0, 75, 2)]]

    for result in gt.compare(pw.example(), 40), gt.compare(pw.example(), moves=own):
        page.set_content(result._repr_html_())
        headings = set(page.locator(".gt-matrix th").all_inner_texts()) - {"", "row min", "column max"}
        listed = dict(words.split(" ", 1) for words in page.locator(".gt-list .gt-words").all_inner_texts())
        assert listed.keys() == headings
        assert all(re.fullmatch(r"wait|[a-z ]+ \d+ with \d+ ship.*", words) for words in listed.values())


def test_alphabetas_move_is_named_in_any_game():
    result = gt.compare(gt.MatrixGame([[5, -3], [1, 2]], ["bold", "safe"], ["left", "right"]))
    for shown in repr(result), result._repr_html_():
        assert "Alpha-beta, moving first, plays: safe" in shown
        assert "best response to that: left" in shown


def open_replay(page, replay, folder):
    replay.to_html(folder / "game.html")
    page.set_viewport_size(PHONE)
    page.goto((folder / "game.html").as_uri())


def test_a_replay_fits_a_phone_and_keeps_names_as_text(page, replay, tmp_path):
    open_replay(page, replay, tmp_path)
    page.locator("#turn").fill("20")
    expect(page.locator("#sides")).to_contain_text(f"{NAME} (player 1): {replay[20].total_ships(1)} ships")
    expect(page.locator("circle")).to_have_count(len(replay.start.planets))
    assert fits(page)
    assert all(box["bottom"] <= PHONE["height"] for box in page.locator("button, input").evaluate_all(BOXES))
    page.set_content(replay._repr_html_())
    assert fits(page)


def test_keys_and_buttons_step_at_once_and_play_restarts_from_the_end(page, replay, tmp_path):
    page.clock.install()
    open_replay(page, replay, tmp_path)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    last = len(replay) - 1

    def is_at(turn):
        return page.locator("#count").inner_text() == f"turn {turn} of {last}"

    for key, turn in ("ArrowRight", 1), ("End", last), ("ArrowLeft", last - 1), ("Home", 0), ("ArrowLeft", 0):
        page.keyboard.press(key)
        assert is_at(turn)
    page.locator("#turn").press("ArrowRight")
    assert is_at(1)
    for name, turn in ("Step forward", 2), ("Step back", 1), ("First turn", 0), ("Last turn", last):
        page.get_by_role("button", name=name).click()
        assert is_at(turn)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(450)
    assert is_at(2)
    page.keyboard.press("Space")
    page.clock.run_for(450)
    assert is_at(2)


def test_a_replay_of_a_bot_against_itself_gives_the_side_and_the_true_turns(browser, page, tmp_path):
    start = pw.parse("P 0 0 1 5 1\nP 3 0 2 90 5", turn=40, last_turn=43)
    replay = gt.play_game(*[gt.bot(lambda position: [], name="idle")] * 2, start)
    result = "idle v idle: idle (player 2) won after 3 turns, from turn 40 to turn 43"
    assert repr(replay) == result
    open_replay(page, replay, tmp_path)
    expect(page.locator("#count")).to_have_text("turn 40 of 43")
    assert "JavaScript" not in page.inner_text("body")
    with browser.new_page(java_script_enabled=False) as bare:
        open_replay(bare, replay, tmp_path)
        assert bare.inner_text("body").startswith(f"{result}\n\nThis replay needs JavaScript")
        assert not bare.locator("#play").is_visible()


def test_fleets_lie_above_planets_and_point_to_their_targets(page, replay, tmp_path):
    open_replay(page, replay, tmp_path)
    turn = max(range(len(replay)), key=lambda turn: len(replay[turn].fleets))
    page.locator("#turn").fill(str(turn))
    tags = page.locator("circle, rect, .fleet").evaluate_all("all => all.map(each => each.tagName)")
    assert set(tags[tags.index("polygon") :]) == {"polygon"}
    headings = page.locator(".fleet").evaluate_all("all => all.map(e => Math.atan2(-e.getCTM().b, e.getCTM().a))")
    for fleet, heading in zip(replay[turn].fleets, headings, strict=True):
        right, up = replay.start.layout.places[fleet.target] - replay.start.layout.places[fleet.source]
        assert math.cos(heading - math.atan2(up, right)) > 0.999
    for one, other in itertools.combinations(page.locator("#map text").evaluate_all(BOXES), 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 1


def test_a_duels_replay_tells_of_each_hit_and_of_the_end(page, tmp_path):
    duel = gt.games.duel(health=1, stances=("low", "middle"))
    replay = gt.play_game(lambda position: position.moves()[0], "random", duel, seed=1)
    open_replay(page, replay, tmp_path)
    page.keyboard.press("End")
    expect(page.locator("#text")).to_contain_text("Fighter 1 wins: fighter 2 has no health left.")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#caption")).to_contain_text("strike lands: fighter 2's health falls to 0.")
    assert fits(page)
