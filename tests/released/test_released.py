"""The folders beside this file were written by demur 0.1 itself, from the made-up corpus. Never write them again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from corpus import facts

import demur
from demur.readers.folder import read_manifest

HERE = Path(__file__).parent
SETTINGS = {"hidden": 8, "heads": 2, "blocks": 1, "feed_forward": 4, "character_channels": 2, "character_size": 2}


def test_a_released_reader_gives_the_answer_that_it_gave():
    answer = demur.load(HERE / "calibrated").ask("Who built the mill?", facts(1)[0].context)
    assert (answer.start, answer.end, answer.confidence) == (0, 40, pytest.approx(0.0209, abs=0.003))


def test_a_released_reader_keeps_its_rates_on_a_short_text_and_answers_documents_without_one():
    reader, text = demur.load(HERE / "calibrated"), facts(1)[0].context
    stored = json.loads((HERE / "calibrated/manifest.json").read_text())["calibration"]["paragraphs"]
    kept = reader.parts.calibration_for("paragraphs")
    assert (kept.weights, [list(pair) for pair in kept.thresholds]) == (stored["weights"], stored["thresholds"])
    assert reader.parts.manifest.network["wide_highway"] is False and not reader.parts.calibration_for("documents")
    assert 0 < reader.ask("Who built the mill?", "\n\n".join([text] * 60)).confidence < 1


def test_a_released_checkpoint_resumes_with_the_network_that_it_had(cli, train_command, files, tmp_path, monkeypatch):
    monkeypatch.chdir(files)
    shutil.copytree(HERE / "halfway.run", tmp_path / "halfway.run")
    command = train_command("qanet-relative", tmp_path / "halfway", "--vectors", "vectors.txt", **SETTINGS)
    assert "other settings or data" in cli.refusal(*command, "--set=seed=1")
    assert "Resuming after 16 examples: qanet-relative, 3,470 parameters" in cli(*command).err
    resumed, unbroken = read_manifest(tmp_path / "halfway"), read_manifest(HERE / "calibrated")
    assert resumed.curves["validation"][-1]["loss"] == pytest.approx(
        unbroken.curves["validation"][-1]["loss"], abs=0.01
    )
    assert "finished reader already" in cli(*command).err


def test_a_published_recipe_still_starts_from_a_released_reader(cli, train_command, tmp_path):
    command = train_command("qanet-relative", tmp_path / "more", "--init", HERE / "calibrated", **SETTINGS)
    assert "3,470 parameters" in cli(*command).err


def test_a_program_written_against_the_release_runs(tmp_path):
    run = subprocess.run([sys.executable, HERE / "program.py"], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "ran to its end\n", run.stderr
