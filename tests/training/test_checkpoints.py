import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from corpus import BUILDER, LIGHTHOUSE, facts

import demur
from demur.readers.reader import parts_of
from demur.training import writing
from demur.training.origins import open_origin


def assert_logits_agree(name, question, context):
    scanner = parts_of(demur.load(name, precision="fp32")).finder
    [window] = scanner.tokenizer.windows(scanner.tokenizer.units(question), scanner.tokenizer.tokenize(context))
    inputs = transformers.AutoTokenizer.from_pretrained(name)(question, context, return_tensors="pt")
    with torch.no_grad():
        output = transformers.AutoModelForQuestionAnswering.from_pretrained(name)(**inputs)
    places = [0, *(place for place, part in enumerate(inputs.sequence_ids()) if part == 1)]
    expected = torch.stack([output.start_logits[0, places], output.end_logits[0, places]])
    np.testing.assert_allclose(scanner.logits(window), expected, atol=1e-3)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "albert"])
def test_a_converted_checkpoint_gives_transformers_logits(checkpoint, family):
    assert_logits_agree(checkpoint(family), "Who built the mill?", facts(1)[0].context)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["deepset/tinyroberta-squad2", "distilbert/distilbert-base-cased-distilled-squad"])
def test_real_checkpoints_answer(name):
    assert_logits_agree(name, BUILDER, LIGHTHOUSE)
    assert demur.load(name).ask(BUILDER, LIGHTHOUSE).text == "Robert Stevenson"


@pytest.mark.slow
def test_a_real_bert_gives_transformers_logits(tmp_path):
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    transformers.AutoModelForQuestionAnswering.from_pretrained(name, num_labels=2).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(tmp_path)
    assert_logits_agree(tmp_path, BUILDER, LIGHTHOUSE)


def test_conversion_falls_back_to_fp32_when_int8_changes_the_answers(checkpoint, tmp_path, monkeypatch):
    assert parts_of(demur.load(checkpoint("bert"))).manifest.precision == "int8"
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path))
    monkeypatch.setattr(writing, "_MOST_PROBABILITY_MOVED", 0)
    with pytest.warns(demur.DemurWarning, match="runs in fp32"):
        assert parts_of(demur.load(checkpoint("bert"))).manifest.precision == "fp32"


def test_an_interrupted_conversion_leaves_nothing_and_two_may_race(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path))
    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr("demur.export.conversion.write_manifest", None)
        demur.load(checkpoint("bert"))
    assert not list(tmp_path.rglob("*.onnx"))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(demur.load, [checkpoint("bert")] * 2)
    assert parts_of(first).folder == parts_of(second).folder and len(list(tmp_path.rglob("*.onnx"))) == 1


def test_a_squad_1_checkpoint_is_said_never_to_decline(checkpoint):
    with pytest.warns(demur.DemurWarning, match="never learned to decline"):
        demur.load(checkpoint("bert", card="---\ndatasets:\n- squad\n---\n"))


@pytest.mark.parametrize(
    ("removed", "cause"), [("model.safetensors", "no safetensors"), ("tokenizer.json", "no tokenizer")]
)
def test_an_incomplete_checkpoint_is_refused(cli, checkpoint, tmp_path, removed, cause):
    shutil.copytree(checkpoint("bert"), tmp_path / "model", ignore=shutil.ignore_patterns(removed))
    assert cause in cli.refusal("ask", "Who?", "--model", tmp_path / "model", stdin=b"Ada.")


def test_a_checkpoint_without_a_head_is_refused(cli, checkpoint):
    assert "demur train finetune" in cli.refusal(
        "ask", "Who?", "--model", checkpoint("bert", head=False), stdin=b"Ada."
    )


@pytest.mark.parametrize(("family", "labels"), [("bert", 1), ("distilbert", 3), ("deberta-v2", 1)])
def test_a_ranker_or_a_classifier_gets_a_span_head(checkpoint, family, labels):
    model = open_origin(str(checkpoint(family, head=False, labels=labels)), 0).model
    tokenizer = model.tokenizer
    window = next(tokenizer.windows(tokenizer.units("Who?"), tokenizer.tokenize("Ada built it.")))
    assert model.logits([window]).shape[:2] == (1, 2)


def test_a_hub_name_needs_the_network_and_the_train_extra_only_once(cli, checkpoint, tmp_path, monkeypatch):
    def ask_without_torch(name):
        script = "import sys; sys.modules['torch'] = None; from demur.cli.main import main; main()"
        command = [sys.executable, "-c", script, "ask", "Who?", "--model", name]
        return subprocess.run(
            command, input="Ada.", text=True, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}
        )

    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    assert "Check the name and the network" in cli.refusal("ask", "Who?", "--model", "org/model", stdin=b"Ada.")
    before = ask_without_torch("org/model")
    assert before.returncode == 2 and "train extra" in before.stderr
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: checkpoint("bert"))
    expected = cli("ask", "Who?", "--model", "org/model", stdin=b"Ada.").out
    assert ask_without_torch("org/model").stdout == expected
