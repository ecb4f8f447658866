import re
from pathlib import Path

import pytest

from eventfold.corpora.labelled import read_labelled
from eventfold.schema import parse_schema

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


@pytest.mark.model
@pytest.mark.parametrize("code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda code: "")
def test_an_example_prints_what_its_comment_says(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"(?m)^# (.*)", code)


def test_the_example_schema():
    (source,) = blocks(ROOT / "docs/models.md", "yaml")
    assert parse_schema(source.encode(), "x").role("recall", "units").kind == "count"


def test_the_example_table_of_labels(tmp_path):
    (tmp_path / "fines.csv").write_text(*blocks(ROOT / "README.md", "csv"), "utf-8")
    found = [(a.text[slice(*m.trigger)], len(m.args)) for a in read_labelled(tmp_path / "fines.csv") for m in a.events]
    assert found == [("fined", 3), ("penalty", 2)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), target
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [found.lower().replace(" ", "-").replace("'", "") for found in headings]
