import re
from pathlib import Path

import pytest

from cneural.course.catalogue import course
from cneural.course.lesson import Step
from cneural.course.measures import MEASURES
from cneural.datasets.points import SHAPES
from cneural.runs.presets import PRESETS
from cneural.runs.settings import SPECS, show

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_api_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page("api.md"), re.DOTALL)), {})
    assert capsys.readouterr().out.endswith(" 7\n(128, 784)\n")
    assert (tmp_path / "digits.cneural").exists()


def test_quoted_source_lines_exist():
    quotes = re.findall(r"\| `(cneural/nn/\w+\.py)` \| `(.*)` \|", page("maths.md"))
    assert len(quotes) >= 9
    for file, line in quotes:
        assert line in (ROOT / file).read_text("utf-8")


def test_the_settings_table_is_true():
    for_images = [each for name, each in PRESETS.items() if name not in SHAPES]
    for name, preset in PRESETS.items():
        text = page("points.md" if name in SHAPES else "settings.md")
        assert re.search(rf"\| `{name}`.*\| `{re.escape(show(preset.settings.layers))}` \|", text)
    for name in SPECS.keys() - {"layers"}:
        values = " | ".join(show(getattr(each.settings, name)) for each in for_images)
        assert re.search(rf"\| `{name}` \|.*\| {re.escape(values)} \|", page("settings.md")), name


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text("utf-8"))
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_example_lesson_holds_and_every_key_is_described(command, tmp_path):
    manual = page("lessons.md")
    (tmp_path / "wider.toml").write_text(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0])
    assert command("lesson wider.toml")[0] == 0
    for key in (*Step.__struct_fields__, *MEASURES):
        assert re.search(rf"`{key}(_[A-Z])*`", manual), key
    for lesson in course():
        row = rf"\| {lesson.chapter} \|.*`{lesson.name}`"
        assert re.search(row, page("course.md")), lesson.name
