"""What `gametheory course` writes: from a wheel, for a class, and as slides."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from typer.testing import CliRunner

from gametheory.cli.app import app
from gametheory.course import slides
from gametheory.course.lessons import LESSONS, WHEEL, course_files

ROOT = Path(__file__).parents[2]


def prose(path):
    if path.suffix == ".md":
        return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")


def test_the_wheel_writes_the_whole_course_and_every_link_leads_somewhere(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    assert Path(wheel).name == WHEEL
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    command = [sys.executable, "-m", "gametheory", "course", "out"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}, check=True)
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {path.relative_to(tmp_path / "out").as_posix(): path.read_bytes() for path in files} == course_files()
    pages = [path for path in files if path.suffix != ".png"]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", prose(page))]
    assert len(links) > 100
    assert [(page.name, link) for page, link in links if not (page.parent / link).is_file()] == []
    for lesson in LESSONS:
        nbformat.validate(notebook := nbformat.read(tmp_path / "out" / lesson.name, 4))
        assert WHEEL in notebook.cells[1].source


def test_a_classs_lessons_keep_each_exercise_and_lose_each_solution():
    files = course_files(solutions=False)
    for lesson in LESSONS:
        text, whole = files[lesson.name].decode(), lesson.read_text("utf-8")
        assert text.count('"exercise"') == whole.count('"exercise"') > 0
        assert not re.search(r"<summary>Solution|wrong_answer|For the lecturer|```python\\nanswer =", text)


def test_writing_again_keeps_a_students_work(tmp_path):
    CliRunner().invoke(app, ["course", str(tmp_path)])
    (tmp_path / LESSONS[1].name).write_text("my work")
    (tmp_path / LESSONS[2].name).unlink()
    assert "were kept: 1." in CliRunner().invoke(app, ["course", str(tmp_path)]).output
    assert (tmp_path / LESSONS[1].name).read_text() == "my work"
    assert (tmp_path / LESSONS[2].name).exists()


def test_the_wheels_address_goes_into_the_first_cell_and_is_never_a_command():
    address = f"https://example.org/games/{WHEEL}"
    assert f'"{address}"' in json.loads(course_files(wheel_url=address)[LESSONS[1].name])["cells"][1]["source"]
    with pytest.raises(ValueError, match="should look like"):
        course_files(wheel_url='https://example.org/"; ls; "a.whl')


def test_slides_turn_and_set_their_mathematics_with_no_network(page, tmp_path, monkeypatch):
    monkeypatch.setattr(slides, "LESSONS", LESSONS[2:3])
    for name, content in slides.slide_files().items():
        (tmp_path / name).write_bytes(content)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / f"{LESSONS[2].stem}.html").as_uri())
    page.get_by_text("Arrow keys turn the slides").wait_for()
    assert {url.partition(":")[0] for url in requests} <= {"file", "data"}
    assert page.locator("mjx-container").count() > 50
    assert "$" not in page.locator("main").inner_text()
    lowest = page.locator("main img, main table").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().bottom)"
    )
    assert max(lowest) <= page.viewport_size["height"]
    page.keyboard.press("End")
    last = page.locator("summary").last.bounding_box()
    assert 0 < last["x"] < page.viewport_size["width"]
    assert 0 < last["y"] < page.viewport_size["height"]
