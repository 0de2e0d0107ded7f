import json
import warnings
from pathlib import Path

import pytest
from scripted import scripted

import demur

FILES = ["guide.md", "CHANGES.md", "api/options.inc", "api/old/a.md", "api/old/keep.md"]


@pytest.fixture
def docs(tmp_path, monkeypatch):
    (tmp_path / "old/docs/api/old").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "old")
    for number, name in enumerate(FILES):
        Path("docs", name).write_text(f"The server listens on port {8000 + number}.")
    return Path("docs")


@pytest.mark.parametrize(
    ("patterns", "read"),
    [
        ({"include": ["*.inc", "guide*"]}, [0, 2]),
        ({"include": "*.md", "exclude": ["changes*", "old/"]}, [0]),
        ({"include": ["api/"], "exclude": ["api/old/*", "!keep.md"]}, [2, 4]),
        ({"include": ["/*.md"]}, [0, 1]),
        ({"exclude": ["docs/api/"]}, [0, 1]),
    ],
)
def test_patterns_choose_files_as_gitignore_does(docs, patterns, read):
    for folder in (docs, *[docs.absolute()] * ("docs" not in str(patterns))):
        documents = demur.Documents(folder, **patterns)
        assert set(documents.collection.sources()) == {str(folder / FILES[at]) for at in read} and not documents.skipped


def test_patterns_that_leave_nothing_or_are_none_say_so(cli, docs):
    assert "Check the patterns: --include '*.rts'" in cli.refusal("ask", "Which port?", docs, "--include", "*.rts")
    assert "Name their folder" in cli.refusal("ask", "Which port?", "--exclude", "a")
    with pytest.raises(demur.DemurError, match="Give a list of patterns"):
        demur.Documents(docs, exclude=[7])


def test_every_command_that_takes_documents_takes_patterns(cli, docs):
    for command in "ask search extract predict evaluate check calibrate review train serve mcp".split():
        assert "--include PATTERN" in (said := cli(command, "--help").out) and "--exclude PATTERN" in said
    Path("q.txt").write_text(question := "Which port does the server listen on?")
    only = ["--include", "*.inc", "--model", "small"]
    cli("predict", "q.txt", "--documents", docs, "--out", "a.jsonl", *only)
    cli("extract", "--field", f"port={question}", docs, "--out", "b.jsonl", *only)
    found = [json.loads(Path(name).read_text()) for name in ("a.jsonl", "b.jsonl")]
    found += [cli("ask", question, docs, "--json", *only).json, *cli("search", question, docs, "--json", *only).json]
    assert [one["source"] for one in found] == ["docs/api/options.inc"] * 4


def test_skipped_files_are_summed_up_by_kind(docs):
    for number in range(30):
        (docs / f"{number}.{'js' if number % 3 else 'css'}").touch()
    (docs / "torn.pdf").write_bytes(b"%PDF")
    with pytest.warns(demur.DemurWarning) as said:
        assert len(demur.Documents(docs).skipped) == 32
    first, kinds, torn = str(said[0].message).splitlines()
    assert (first, "torn.pdf is damaged" in torn) == ("Skipped 32 files:", True)
    assert kinds.startswith("  20 .js, 10 .css, options.inc are of kinds")


@pytest.mark.parametrize(
    ("question", "text", "understood"),
    [
        ("Wie starte ich diesen Motor?", "The engine burns diesel.", "Wie starte ich diesen Motor?"),
        ("motor starten", "Der Starter ist auf der linken Seite und wird mit dem Fuß bedient.", "motor starten"),
        ("How do I start the enigne?", "The engine burns diesel.", "How do I start the engine?"),
        ("enigne fuel", "The engine burns diesel.", "engine fuel"),
    ],
)
def test_only_an_english_question_is_corrected(question, text, understood):
    assert demur.Documents(demur.Document(text, "a")).collection.query(question).question == understood


def test_the_warning_about_a_language_names_the_file():
    documents = demur.Documents(
        demur.Document("Der Motor ist auf der linken Seite und wird mit dem Fuß bedient.", "de.txt")
    )
    with warnings.catch_warnings(record=True) as said:
        scripted({}, english_only=True).ask("Where is the motor?", documents)
    assert str(said[0].message).startswith("de.txt does not look like English")
