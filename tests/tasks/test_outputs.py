"""No command loses a file of the user's."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx2 as httpx
import openpyxl
import pytest
from corpus import facts

from demur import DemurWarning
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import judgements_in
from demur.labels.squad import write_squad
from demur.readers.folder import SHIPPED
from demur.saving import is_own_output, staged, write_text, written

QUICK = ["--field", "builder=Who built the bridge?", "--model", "tiny"]


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "work/docs").mkdir(parents=True)
    monkeypatch.chdir(work := tmp_path / "work")
    for name in ("Ada", "Boris"):
        (work / f"docs/{name}.txt").write_text(f"The bridge was built by {name} Lund.")
    write_squad(work / "labels.json", facts(2))
    write_text(work / "empty.json", json.dumps({example.id: "" for example in facts(2)}))
    return work


COMMANDS = {
    "a.xlsx": ["predict", "labels.json", "--model", "tiny", "--out"],
    "b.json": ["predict", "labels.json", "--model", "tiny", "--out", "other.json", "--na-prob-file"],
    "c.csv": ["extract", *QUICK, "docs", "--out"],
    "d.json.gz": ["check", "labels.json", "--out"],
    "e.json": ["augment", "labels.json", "--edit", "shout", "--out"],
    "f.jsonl": ["ensemble", "labels.json", "empty.json", "tiny", "--out"],
    "g.html": ["evaluate", "labels.json", "--predictions", "empty.json", "--report"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_another_file_is_kept_beside_the_output_and_its_permissions_stay(cli, work, name):
    (out := work / name).write_text("My budget")
    out.chmod(0o600)
    assert "It is kept as" in cli(*COMMANDS[name], name).err
    assert "kept" not in cli(*COMMANDS[name], name).err
    [kept] = work.glob("*(edited*")
    assert (kept.name, kept.read_text()) == (name.replace(".", " (edited).", 1), "My budget")
    assert [path.stat().st_mode & 0o777 for path in (out, kept)] == [0o600, 0o600]


def test_an_edit_is_noticed_in_a_renamed_folder_without_the_cache(cli, work, monkeypatch):
    for name in ("mine.csv", "untouched.csv"):
        cli("extract", *QUICK, "docs", "--out", name)
    before = (mine := work / "mine.csv").stat()
    mine.write_bytes(edited := mine.read_bytes().replace(b"Ada Lund", b"Eva Lund"))
    os.utime(mine, ns=(before.st_atime_ns, before.st_mtime_ns))
    (work / "docs/Boris.txt").unlink()
    monkeypatch.chdir(work := work.rename(work.with_name("renamed")))
    monkeypatch.setenv("DEMUR_CACHE", str(work.parent / "new cache"))
    for name in ("mine.csv", "untouched.csv"):
        cli("extract", *QUICK, "docs", "--out", name)
    assert [path.read_bytes() for path in work.glob("*(edited*")] == [edited]


def test_an_input_is_refused_however_it_is_named(cli, work):
    (prices := work / "docs/prices.csv").write_text(content := "item,price\nnail,3\n")
    (work / "link.csv").symlink_to(prices)
    (work / "named.csv").write_text("question,file\nWhat does a nail cost?,docs/prices.csv\n")
    shutil.copytree(SHIPPED["tiny"], "mine")
    for command in (
        ["extract", *QUICK, "docs", "--out", prices],
        ["extract", *QUICK, ".", "--out", "docs/../docs/prices.csv"],
        ["extract", *QUICK, "docs", "--out", "link.csv"],
        ["predict", "labels.json", "--documents", "docs", "--out", prices],
        ["predict", "named.csv", "--out", prices],
        ["predict", "labels.json", "--model", "mine", "--out", "mine/manifest.json"],
        ["evaluate", "labels.json", "--documents", "docs", "--report", "docs/Ada.txt"],
    ):
        assert "inputs" in cli.refusal(*command)
    os.mkfifo("pipe.json")
    assert "a pipe or a device" in cli.refusal("check", "labels.json", "--out", "pipe.json")
    assert prices.read_text() == content


def test_a_workbook_keeps_long_numbers_and_leading_zeros(cli, work):
    (work / "f.toml").write_text('account = { question = "What is the account number?", type = "number" }')
    numbers = ["004217", "40817810099910004312", "4217"]
    for number in numbers:
        (work / f"{number}.txt").write_text(f"The account number is {number}.")
    cli("extract", "f.toml", *(f"{number}.txt" for number in numbers), "--out", "a.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("a.xlsx")["Fields"]["B"][1:]] == [*numbers[:2], 4217]


WRITER = """
import signal, sys, time
from pathlib import Path
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
from demur import saving
from demur.cli import main
def hang(*_, **__):
    with getattr(saving, sys.argv[1])(Path("out")) as stage:
        stage.mkdir() if isinstance(stage, Path) else stage.write(b"half" * 9999)
        print(flush=True)
        time.sleep(60)
main.app = hang
main.main()
"""


@pytest.mark.parametrize(
    ("how", "sign"), [("written", signal.SIGKILL), ("staged", signal.SIGHUP), ("staged", signal.SIGKILL)]
)
def test_a_writer_that_is_ended_leaves_nothing_past_the_next_one(tmp_path, how, sign):
    with subprocess.Popen([sys.executable, "-c", WRITER, how], cwd=tmp_path, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.send_signal(sign)
    assert len(list(tmp_path.iterdir())) == ((how, sign) == ("staged", signal.SIGKILL))
    with staged(tmp_path / "out") as folder:
        folder.mkdir()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_file_that_is_saved_while_the_output_is_being_written_is_kept(tmp_path):
    write_text(out := tmp_path / "a.csv", "first", is_output=True)
    with pytest.warns(DemurWarning, match="is kept as"), written(out, is_output=True) as file:
        file.write(b"second")
        out.write_text("the user's")
    assert is_own_output(out) and (tmp_path / "a (edited).csv").read_text() == "the user's"


@pytest.mark.parametrize("command", ["predict", "extract"])
def test_no_edit_is_lost_however_a_run_is_killed(cli, work, command):
    write_squad(work / "labels.json", facts(60))
    for number in range(60):
        (work / f"docs/{number}.txt").write_text(f"The bridge was built by Ada Lund in {1800 + number}.")
    inputs = ["labels.json", "--model", "tiny"] if command == "predict" else [*QUICK, "docs"]
    # It writes after every row, so that most kills come in the middle of writing.
    hurried = (
        "import demur.tasks.journal as j, demur.cli.main as m; j._FIRST_PAUSE = j._PAUSE_PER_SECOND_OF_WRITING = 0"
    )
    random, out, edits = Random(1), work / "out.csv", []
    for round_number in range(5):
        with subprocess.Popen([sys.executable, "-c", f"{hurried}; m.main()", command, *inputs, "--out", out]) as run:
            while run.poll() is None and not is_own_output(out):
                time.sleep(0.002)
            time.sleep(random.random() * 0.03)
            run.kill()
        if out.exists():
            edits.append(mark := f"edit {round_number}")
            out.write_text(f"{out.read_text()}{mark}\n")
    cli(command, *inputs, "--out", out)
    cli(command, *inputs, "--out", "unbroken.csv")
    kept = "".join(path.read_text() for path in work.glob("out (edited*"))
    assert edits and all(mark in kept for mark in edits) and not list(work.glob(".*"))
    assert out.read_bytes() == (work / "unbroken.csv").read_bytes()


def test_no_acknowledged_judgement_is_lost_by_two_reviews_that_are_killed(cli, work):
    write_squad(work / "labels.json", facts(80))
    cli("predict", "labels.json", "--model", "tiny", "--out", "a.csv")

    def review(seed):
        command, acknowledged = [sys.executable, "-m", "demur", "review", "a.csv"], 0
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run, ThreadPoolExecutor(1) as killer:
            address = next(word for line in run.stderr for word in line.split() if word.startswith("http"))
            with httpx.Client(base_url=address, trust_env=False) as client, pytest.raises(httpx.TransportError):
                while True:
                    item = client.post("/ui/next").json()["item"] or {"key": ""}
                    is_saved = client.post("/ui/judge", json={"key": item["key"], "verdict": "right"}).is_success
                    if (acknowledged := acknowledged + is_saved) == 15 or not item["key"]:
                        killer.submit(lambda: (time.sleep(Random(seed).random() * 0.05), run.kill()))
        return acknowledged

    with ThreadPoolExecutor(2) as pool:
        acknowledged = sum(pool.map(review, range(2)))
    saved = sum(one.correct is True for one in judgements_in(open_answers(work / "a.csv")))
    assert 30 <= acknowledged <= saved <= acknowledged + 2
