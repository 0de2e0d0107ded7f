import json
import shutil

import pytest

import demur
from demur.readers.folder import SHIPPED


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "reader")


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_damage_to_any_file_is_named(folder, damage):
    for path in sorted(folder.iterdir()):
        whole = path.read_bytes()
        damage(path)
        with pytest.raises(demur.DemurError, match=f"{path.name} is missing or damaged"):
            demur.load(folder)
        path.write_bytes(whole)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "manifest.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(demur.DemurError, match="Upgrade demur"):
        demur.load(folder)


def test_a_folder_that_is_no_reader_is_refused(tmp_path):
    with pytest.raises(demur.DemurError, match="no reader's folder"):
        demur.load(tmp_path)


@pytest.mark.filterwarnings("error::demur.DemurWarning")
def test_a_shipped_name_says_when_it_hides_a_readers_folder(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tiny", "base"):
        shutil.copytree(trained, name)
    (tmp_path / "small").mkdir()
    with pytest.warns(demur.DemurWarning, match=r"write \./tiny"):
        assert demur.load("tiny").parts.folder == SHIPPED["tiny"]
    assert demur.load("./tiny").parts.folder.samefile("tiny")
    assert demur.load("small").parts.folder == SHIPPED["small"]
    assert demur.load().parts.folder == SHIPPED["base"]


@pytest.mark.parametrize(("name", "megabytes"), [("tiny", 10), ("small", 25)])
def test_the_shipped_readers_are_small_and_have_a_card(name, megabytes):
    assert sum(path.stat().st_size for path in SHIPPED[name].iterdir()) <= megabytes * 1e6
    scores = json.loads((SHIPPED[name] / "manifest.json").read_text())["scores"]
    assert f"{scores['f1']:.2f}" in (SHIPPED[name] / "README.md").read_text()
