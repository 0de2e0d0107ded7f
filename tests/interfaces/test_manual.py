"""The manual's examples are run, since new weights can change their answers."""

import re
import shlex
import shutil
from itertools import groupby
from pathlib import Path
from textwrap import dedent

import pytest

import demur

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CARDS = [*ROOT.glob("src/demur/weights/*/README.md"), *ROOT.glob("recipes/*/README.md")]


def blocks(language):
    found = ((page, re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"))) for page in PAGES)
    return [pytest.param(dedent(block), id=page.name) for page, own in found for block in own]


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", blocks("python"))
def test_python_examples_give_the_answers_that_they_state(example, in_a_clone):
    assert "assert " in example
    exec(example, {})


@pytest.mark.parametrize("session", blocks("console"))
def test_commands_print_what_the_manual_shows(session, cli, in_a_clone):
    def steady(text):
        """int8 rounds a little differently on each kind of processor."""
        return re.sub(r"(?:confidence|score) \d\.\d+|(?<= in )\d\b", "", text).strip()

    for command, _, shown in (part.partition("\n") for part in re.split(r"(?m)^\$ demur ", session)[1:]):
        run = cli(*shlex.split(command))
        assert steady(run.out + run.err) == steady(shown)


def test_the_readme_shows_the_table_that_extract_gives(in_a_clone):
    rows = demur.load().extract("examples/invoices.toml", demur.Documents("examples/invoices"))
    for source, own in groupby(rows, key=lambda row: row["source"]):
        assert f"| {' | '.join([source, *(row['value'] for row in own)])} |" in PAGES[0].read_text("utf-8")
    assert len(rows) == 8


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES + CARDS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), f"{target}#{anchor}"
