import os
import re
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from corpus import BUILDER, LIGHTHOUSE, filler

import demur
from demur.retrieval import catalogue


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("demur.retrieval.watching._PAUSE_PER_SECOND_OF_LOOKING", 0)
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


def stored_text():
    """All that the cache's files hold, with everything in them unpacked that can be."""
    content, texts = b"".join(path.read_bytes() for path in cache_file().parent.iterdir()), []
    for packed in re.finditer(b"\x78\x01", content):
        with suppress(zlib.error):
            texts.append(zlib.decompressobj().decompress(content[packed.start() : packed.start() + 3000], 3000))
    return b"".join([content, *texts])


def test_the_cache_is_private_and_loses_the_open_stores_of_an_earlier_version(folder):
    (old := Path(os.environ["DEMUR_CACHE"], "documents")).mkdir(0o755, parents=True)
    (old / f"{'a' * 24}.sqlite").write_text("Private words")
    demur.Documents(folder)
    assert not old.exists() and [path.stat().st_mode & 0o777 for path in (old.parent, cache_file())] == [0o700, 0o600]


def test_every_spelling_of_a_path_shares_one_copy(folder, extracted, monkeypatch):
    monkeypatch.chdir(folder.parent)
    Path("link").symlink_to(folder)
    (folder / "old.txt").write_bytes("Le café est fermé.".encode("cp1252"))
    for path in (folder, "files", "files/../files", "link", "link/old.txt"):
        with pytest.warns(demur.DemurWarning, match=f"^{path}".removesuffix("/old.txt") + "/old.txt is not UTF-8"):
            demur.Documents(path)
    assert len(extracted) == 7


@pytest.mark.parametrize("removed", ["file", "folder", "words"])
def test_deleted_text_is_gone_from_the_cache(cli, folder, tmp_path, removed):
    (secret := folder / "secret.txt").write_text("The vault was built by Quillon Zaxby.")
    (questions := tmp_path / "q.txt").write_text("Who built the vault?")
    cli("predict", questions, "--documents", folder, "--model=tiny", "--out", tmp_path / "a.csv")
    cli("extract", "--field=who=Who built the vault?", secret, "--model=tiny", "--out", tmp_path / "b.csv")
    assert stored_text().count(b"Quillon") >= 3
    {"file": secret.unlink, "folder": lambda: shutil.rmtree(folder), "words": lambda: secret.write_text("No.")}[
        removed
    ]()
    demur.Documents(questions)
    assert b"uillon" not in stored_text() and (removed == "words" or b"secret.txt" not in stored_text())


def test_the_cache_keeps_to_its_limit_by_losing_what_was_used_longest_ago(folder, extracted, monkeypatch):
    demur.Documents(folder)
    monkeypatch.setattr("demur.cache.SIZE_LIMIT", limit := 2 * cache_file().stat().st_size)
    for copy in "abcdef":
        demur.Documents(shutil.copytree(folder, folder.with_name(copy)))
        assert cache_file().stat().st_size <= limit
    before = len(extracted)
    demur.Documents(folder.with_name("f"))
    assert len(extracted) == before
    demur.Documents(folder)
    assert len(extracted) == before + 6


def test_a_link_to_a_file_outside_is_read_only_if_it_is_named(folder, tmp_path):
    (tmp_path / "private.txt").write_text("The code is 4471.")
    (link := folder / "out.txt").symlink_to("../private.txt")
    (folder / "again.txt").symlink_to("light.txt")
    with pytest.warns(demur.DemurWarning, match="out.txt is a link to a file outside"):
        documents = demur.Documents(folder)
    assert list(documents.skipped) == [str(link)] and demur.Documents(link).text(link) == "The code is 4471."
    with pytest.raises(demur.DemurError, match="not among"):
        documents.text(link)
