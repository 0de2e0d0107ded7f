import io
import json
import shutil
import zipfile

import openpyxl
import pytest
from corpus import PEOPLE, facts

import demur
from demur.labels.labelled.loading import read_labelled
from demur.labels.squad import write_squad
from demur.retrieval.scope import Scope
from demur.tasks.review import ChangedElsewhere, Review


@pytest.fixture(scope="module")
def predicted(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("predicted")
    write_squad(folder / "questions.json", facts(30, seed=3))
    for suffix in ("jsonl", "xlsx"):
        cli("predict", folder / "questions.json", "--model", "tiny", "--out", folder / f"a.{suffix}")
    return folder


@pytest.fixture
def opened(tiny, predicted, tmp_path):
    shutil.copytree(predicted, tmp_path, dirs_exist_ok=True)
    return lambda name="a.jsonl", **more: Review(tmp_path / name, tiny.parts, 30, tmp_path / "a-reader", **more)


def give(review, *verdicts):
    for verdict in verdicts:
        review.judge(key := review.progress()[0], verdict)
    return key


def counted(review):
    [result] = review.results().values()
    return result.calibration.questions, int(result.sample.wrong.sum())


def test_a_skip_outlasts_a_restart_and_counts_as_wrong_everywhere(cli, opened, tmp_path):
    give(review := opened(), "right", "right", "skip", *["right"] * 17)
    assert counted(opened()) == counted(review) == (20, 1) and opened().progress()[1:] == (19, 1, 30)
    assert "20 judged answers, 1 of them wrong" in cli("calibrate", review.path, "--out", tmp_path / "r").out
    review.path.write_text(review.path.read_text().replace('"skipped": true', '"skipped": null'))
    assert counted(opened()) == (20, 1)


def test_undo_takes_back_only_its_own_verdict(opened):
    key = give(one := opened(), "skip")
    opened().judge(key, "right")
    with pytest.raises(ChangedElsewhere):
        one.undo(key, "skip")
    assert opened().answer(key).correct


def test_finishing_again_updates_the_one_reader_and_keeps_any_other(cli, opened, tmp_path):
    give(review := opened(), *["right"] * 5)
    cli("calibrate", review.path, "--out", out := tmp_path / "a-reader")
    give(review, "right")
    assert review.finish() == out
    give(review, "wrong")
    assert review.finish() == opened().finish() == out
    readers = {path.name: demur.load(path).parts.manifest for path in tmp_path.glob("a-reader*")}
    judged = {name: manifest.calibration["paragraphs"].questions for name, manifest in readers.items()}
    assert judged == {"a-reader": 7, "a-reader (earlier)": 5}
    (tmp_path / "other").mkdir()
    shutil.copy(review.path, tmp_path / "other")
    opened("other/a.jsonl").finish()
    assert len(list(tmp_path.glob("a-reader*"))) == 3


def test_judging_changes_only_its_own_cells_of_a_workbook(opened, tmp_path):
    book = openpyxl.load_workbook(path := tmp_path / "a.xlsx")
    book.create_sheet("Mine")["A1"] = book.active["Z2"] = "=1+1"
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v></v>", b"<v>2</v>").replace(b"<v />", b"<v>2</v>"))
        new.writestr("xl/drawings/drawing1.xml", "<box>A note</box>")
    path.chmod(0o600)

    def parts():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if not name.endswith("sheet1.xml")}

    before, key = parts(), give(opened("a.xlsx"), "right")
    assert parts() == before and opened("a.xlsx").answer(key).correct and path.stat().st_mode & 0o777 == 0o600
    assert openpyxl.load_workbook(path, data_only=True).active["Z2"].value == 2


def test_a_correction_may_stand_in_another_file_and_must_stand_somewhere(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "docs").mkdir()
    (folder / "old.txt").write_text(f"The mill was built by {PEOPLE[0]}. It is red.")
    (folder / "new.txt").write_text("Later finds name Zora Quill instead.")
    (tmp_path / "q.txt").write_text("Who built the mill?")
    cli("predict", "q.txt", "--documents", "docs", "--model", "tiny", "--out", path := tmp_path / "a.jsonl")
    key = (review := Review(path, tiny.parts, 9, tmp_path / "out")).progress()[0]
    review.judge(key, "wrong", "Zora Quill")
    assert json.loads(path.read_text())["correction_source"] == read_labelled(path).examples[0].file == "docs/new.txt"
    review.undo(key, "wrong")
    folder.rename("moved")
    with pytest.raises(demur.DemurError, match=r"old\.txt is missing"):
        Review(path, tiny.parts, 9, tmp_path / "out").judge(key, "wrong", "Anything at all")
    Review(path, tiny.parts, 9, tmp_path / "out", Scope([tmp_path / "moved"])).judge(key, "wrong", "red")
    assert json.loads(path.read_text())["correction"] == "red"
