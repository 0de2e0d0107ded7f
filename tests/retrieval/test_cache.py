import os
from pathlib import Path

import pytest
from corpus import BUILDER, LIGHTHOUSE, filler

import demur
from demur.retrieval import catalogue


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("demur.retrieval.collection._PAUSE_PER_SECOND_OF_LOOKING", 0)
    (folder := tmp_path / "files").mkdir()
    for number in range(5):
        (folder / f"{number}.txt").write_text(filler(60, number))
    (folder / "light.txt").write_text(LIGHTHOUSE)
    return folder


@pytest.fixture
def extracted(monkeypatch):
    names, extract = [], catalogue.extract
    monkeypatch.setattr(
        catalogue, "extract", lambda content, name: names.append(Path(name).name) or extract(content, name)
    )
    return names


def cache_file():
    [path] = Path(os.environ["DEMUR_CACHE"]).rglob("*.sqlite")
    return path


def test_only_a_changed_file_is_extracted_again_and_a_removed_one_is_forgotten(tiny, folder, extracted):
    first = tiny.ask(BUILDER, demur.Documents(folder))
    documents = demur.Documents(folder)
    assert tiny.ask(BUILDER, documents) == first and len(extracted) == 6
    (folder / "light.txt").write_text(LIGHTHOUSE.replace("Robert Stevenson", "Thomas Henderson"))
    (folder / "0.txt").unlink()
    assert tiny.ask(BUILDER, documents).text == "Thomas Henderson" and extracted[6:] == ["light.txt"]
    updated = tiny.ask("Who walked past the mill?", documents, top_k=5)
    cache_file().unlink()
    assert tiny.ask("Who walked past the mill?", demur.Documents(folder), top_k=5) == updated


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "overwritten": lambda content: b"junk" * 5000,
    "garbled inside": lambda content: content[:9000] + content[9000:].replace(b"a", b"e"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_made_anew_even_while_it_is_in_use(tiny, folder, damage):
    before = tiny.ask(BUILDER, documents := demur.Documents(folder))
    for open_ones in (documents, None):
        cache_file().write_bytes(DAMAGE[damage](cache_file().read_bytes()))
        assert tiny.ask(BUILDER, open_ones or demur.Documents(folder)) == before


def test_a_cache_that_cannot_be_written_is_done_without(tiny, folder):
    Path(os.environ["DEMUR_CACHE"]).write_text("A file stands where the folder should be.")
    assert tiny.ask(BUILDER, demur.Documents(folder)).text == "Robert Stevenson"


def test_a_warning_about_a_file_is_given_from_the_cache_too(folder):
    (folder / "old.txt").write_bytes("Le café est fermé.".encode("cp1252"))
    for _ in range(2):
        with pytest.warns(demur.DemurWarning, match="old.txt is not UTF-8"):
            demur.Documents(folder)
