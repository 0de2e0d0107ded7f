import csv
import datetime
import json
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
from corpus import BUILDER, LIGHTHOUSE, facts, filler, write_pdf
from scripted import scripted

import demur
from demur.documents import guarded
from demur.labels.squad import write_squad
from demur.readers import answering
from demur.tasks import extract as extracting

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = ["--field", "builder=Who built the bridge?", "--model", "tiny"]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def bridges(tmp_path):
    (folder := tmp_path / "bridges").mkdir()
    for name in ("Ada", "Boris", "Clara", "Elena"):
        (folder / f"{name}.txt").write_text(f"The bridge was built by {name} Lund. It stands in Leeds.")
    return folder


def test_the_example_contracts_give_their_fields_as_quotes_with_values(default):
    documents = demur.Documents(EXAMPLES / "contracts")
    rows = default.extract(EXAMPLES / "contracts.toml", documents)
    values = {(Path(row["source"]).stem, row["field"]): row["value"] for row in rows}
    assert [values["cleaning", name] for name in ("date", "renewal", "notice")] == ["2024-05-20", "P1Y", "P60D"]
    parties = [row["answer"] for row in rows if row["field"] == "party" and "cleaning" in row["source"]]
    assert parties == ["Harrowgate Dental Ltd", "Brightwick Facilities Ltd"] and values["secrecy", "renewal"] is None
    for row in (row for row in rows if row["answer"]):
        assert documents.text(row["source"], row["page"])[row["start"] : row["end"]] == row["answer"]


def test_the_opening_of_a_long_document_is_read_though_it_shares_no_word():
    text = f"This deed is made on 4 March 2031 by Tern Ltd and Skua Ltd.\n\n{filler(200)}"
    [row] = scripted({"4 March 2031": 9}).extract({"day": {"question": "When was it signed?", "type": "date"}}, text)
    assert (row["answer"], row["value"], row["source"]) == ("4 March 2031", "2031-03-04", None)


def test_the_workbook_has_real_values_shading_evidence_and_no_formula(cli, tmp_path):
    shutil.copytree(EXAMPLES / "invoices", folder := tmp_path / "in")
    (folder / "odd.txt").write_text("Invoice number: A-7\nInvoice date: 5/6/2024\n=1+1 is on this invoice.")
    (folder / "torn.pdf").write_bytes(b"%PDF")
    cli("extract", EXAMPLES / "invoices.toml", folder, "--out", folder / "out.xlsx")
    table, evidence = openpyxl.load_workbook(folder / "out.xlsx")
    header, first, _, odd, torn = table.rows
    assert [cell.value for cell in header] == ["source", "number", "issued", "due", "total", "note"]
    assert [cell.value for cell in first[2:5]] == [datetime.datetime(2024, 6, 28), datetime.datetime(2024, 7, 12), 1380]
    assert (odd[2].value, odd[2].fill.patternType) == ("5/6/2024", "solid") and "ambiguous" in odd[5].value
    assert "damaged" in torn[5].value and evidence.max_row == 1 + 4 * 4
    assert {cell.data_type for sheet in (table, evidence) for row in sheet.rows for cell in row} <= set("snd")


def test_edits_to_the_table_are_kept_beside_it_and_no_table_is_a_document(cli, bridges):
    cli("extract", *QUICK, bridges, "--out", out := bridges / "out.csv")
    fresh, kept = out.read_bytes(), bridges / "out (edited).csv"
    assert "edited" not in cli("extract", *QUICK, bridges, "--out", out).err
    out.write_bytes(edited := fresh.replace(b",Ada Lund,", b",Ada M. Lund,"))
    assert "is kept as" in cli("extract", *QUICK, bridges, "--out", out).err
    assert (out.read_bytes(), kept.read_bytes()) == (fresh, edited)
    assert cli("extract", *QUICK, bridges, "--out", bridges / "b.xlsx").err.count("answers that demur wrote") == 2


def test_a_sum_shows_its_currency(cli, tmp_path):
    (bill := tmp_path / "bill.txt").write_text("The total amount due is EUR 310.")
    (fields := tmp_path / "f.toml").write_text('total = { question = "What is the total amount due?", type = "money" }')
    for name in ("a.csv", "a.xlsx"):
        cli("extract", fields, bill, "--out", tmp_path / name)
    [row] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx")["Fields"]["B2"]
    assert (row["total"], row["total currency"], cell.value) == ("310.00", "EUR", 310)
    assert cell.number_format.replace("\\", "").endswith(" EUR")


def test_a_csv_has_a_row_for_each_file_and_guards_its_text(cli, bridges, tmp_path, monkeypatch):
    monkeypatch.chdir(bridges)
    (bridges / "Ada.txt").rename("=Ada.txt")
    cli("extract", *QUICK, ".", "--out", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["source"], row["builder"]) for row in rows[:2]] == [
        ("'=Ada.txt", "Ada Lund"),
        ("Boris.txt", "Boris Lund"),
    ]


def test_extract_resumes_and_reads_only_what_changed(cli, bridges, tmp_path, monkeypatch):
    read, real = [], extracting.rows_of

    def failing_on_the_third(parts, fields, document, name, rate):
        read.append(Path(name).stem)
        if len(read) == 3:
            raise KeyboardInterrupt
        return real(parts, fields, document, name, rate)

    cli("extract", *QUICK, bridges, "--out", unbroken := tmp_path / "unbroken.jsonl")
    monkeypatch.setattr(extracting, "rows_of", failing_on_the_third)
    command = ["extract", *QUICK, bridges, "--out", out := tmp_path / "out.jsonl"]
    assert cli.run(*command).code != 0
    cli(*command)
    assert read == ["Ada", "Boris", "Clara", "Clara", "Elena"] and out.read_bytes() == unbroken.read_bytes()
    (bridges / "Boris.txt").write_text("The bridge was built by Hugo Berg.")
    (bridges / "Ada.txt").unlink()
    cli(*command)
    assert read[5:] == ["Boris"] and [row["answer"] for row in lines_of(out)] == [
        "Hugo Berg",
        "Clara Lund",
        "Elena Lund",
    ]


def test_predict_keeps_its_work_when_the_output_cannot_be_replaced(cli, files, tmp_path, monkeypatch):
    command = ["predict", files / "dev.json", "--model", "tiny", "--out", out := tmp_path / "out.xlsx"]
    with monkeypatch.context() as held_open:
        held_open.setattr(Path, "replace", lambda *_: (_ for _ in ()).throw(PermissionError(13, "In use")))
        assert "The work is kept" in cli.refusal(*command)
    monkeypatch.setattr(answering, "decisions", None)
    cli(*command)
    assert cli("evaluate", files / "dev.json", "--predictions", out, "--json").json["total"] == 30


@pytest.mark.parametrize("command", ["predict", "extract"])
def test_a_bad_output_is_refused_before_any_reading(cli, files, bridges, command, monkeypatch):
    monkeypatch.setattr(demur, "load", None, raising=False)
    inputs = [files / "dev.json"] if command == "predict" else [*QUICK, bridges]
    assert "cannot be written" in cli.refusal(command, *inputs, "--out", bridges / "Ada.txt" / "out.jsonl")
    assert "ends in" in cli.refusal(command, *inputs, "--out", bridges / "out.doc")


def test_a_pipe_and_a_file_that_never_finishes_keep_their_rows(cli, bridges, tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "pipe.txt")
    write_pdf(bridges / "slow.pdf", "The bridge was built by Kira Lund.")
    with monkeypatch.context() as impatient:
        impatient.setattr(guarded, "SECONDS_FOR_A_FILE", 0)
        impatient.setattr(guarded, "SECONDS_FOR_A_MEGABYTE", 0)
        cli("extract", *QUICK, bridges, pipe, "--out", tmp_path / "a.jsonl")
    notes = [row["note"] for row in lines_of(tmp_path / "a.jsonl")]
    assert notes[:4] == [None] * 4 and "took over" in notes[4] and "pipe" in notes[5]
    assert "1 of them new" in cli("extract", *QUICK, bridges, "--out", tmp_path / "a.jsonl").err
    assert lines_of(tmp_path / "a.jsonl")[-1]["answer"] == "Kira Lund"


def test_a_rate_that_was_not_calibrated_on_the_fields_is_not_promised(cli, bridges, tmp_path):
    said = cli("extract", *QUICK, bridges, "--out", tmp_path / "a.csv", "--max-error", 0.3).err
    assert "not promised" in said and "demur review" in said


@pytest.mark.parametrize("column", ["file", "Document"])
def test_a_question_that_names_a_file_is_put_to_that_file(cli, bridges, tmp_path, column):
    rows = [f"Who built the bridge?,{name}.TXT,{name} Lund" for name in ("Clara", "Boris")]
    (data := tmp_path / "questions.csv").write_text("\n".join([f"question,{column},answer", *rows]))
    assert "--documents" in cli.refusal("predict", data, "--out", tmp_path / "a.jsonl")
    shared = [data, "--documents", bridges]
    cli("predict", *shared, "--model", "tiny", "--out", tmp_path / "a.jsonl")
    assert [row["answer"] for row in lines_of(tmp_path / "a.jsonl")] == ["Clara Lund", "Boris Lund"]
    assert cli("evaluate", *shared, "--model", "tiny", "--json").json["exact"] == 100
    assert cli("check", *shared, "--out", tmp_path / "located.json", "--json").json["usable"] == 2
    [paragraph] = json.loads((tmp_path / "located.json").read_text())["data"][0]["paragraphs"]
    assert paragraph["context"].startswith("Clara Lund", paragraph["qas"][0]["answers"][0]["answer_start"])
    cli("train", "finetune", "--init", "tiny", "--train", *shared, "--out", tmp_path / "mine", "--set", "examples=2")
    data.write_text(f"question,{column}\nWho?,Zed.txt")
    assert "Zed.txt is not among the documents" in cli.refusal("predict", *shared, "--out", tmp_path / "b.jsonl")


def test_readers_documents_and_pipelines_work_in_another_process(tiny, bridges):
    documents, pipeline = demur.Documents(bridges / "Ada.txt"), demur.pipeline(model=tiny)
    assert len(pickle.dumps(tiny)) < 500
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(tiny.ask, ("Who built it?", documents)) == tiny.ask("Who built it?", documents)
        assert pool.apply(pipeline, (BUILDER, LIGHTHOUSE))["answer"] == "Robert Stevenson"


def test_ray_that_does_not_start_gives_one_line(cli, bridges, tmp_path, monkeypatch):
    monkeypatch.setattr("ray.init", lambda *_, **__: (_ for _ in ()).throw(OSError("The path is too long\nMore")))
    assert cli.refusal("extract", *QUICK, bridges, "--out", tmp_path / "a.csv", "--ray", "local").count("\n") == 1


def busy_workers(parent):
    import psutil

    found = []
    for child in psutil.Process(parent).children(recursive=True):
        try:
            found += [child] * any(part.startswith("ray::_with_warnings") for part in child.cmdline())
        except psutil.Error:
            continue
    return found


def test_on_ray_a_killed_worker_costs_no_row(cli, tmp_path):
    write_squad(data := tmp_path / "questions.json", facts(300))
    cli("predict", data, "--model", "tiny", "--out", plain := tmp_path / "plain.jsonl")
    command = [
        sys.executable,
        "-m",
        "demur",
        "predict",
        data,
        "--model=tiny",
        "--ray=local",
        "--out",
        tmp_path / "ray.jsonl",
    ]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (workers := busy_workers(process.pid)):
            time.sleep(0.05)
        workers[0].send_signal(signal.SIGKILL)
    assert process.returncode == 0 and (tmp_path / "ray.jsonl").read_bytes() == plain.read_bytes()
