import json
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
from huggingface_hub import errors

import demur
from demur.export import conversion
from demur.export.checkpoints import read_bert
from demur.training.origins import open_origin


def assert_logits_agree(name, question, context):
    scanner = demur.load(name, precision="fp32").parts.finder
    [window] = scanner.tokenizer.windows(scanner.tokenizer.units(question), scanner.tokenizer.tokenize(context))
    inputs = transformers.AutoTokenizer.from_pretrained(name)(question, context, return_tensors="pt")
    with torch.no_grad():
        output = transformers.AutoModelForQuestionAnswering.from_pretrained(name)(**inputs)
    places = [0, *(place for place, part in enumerate(inputs.sequence_ids()) if part == 1)]
    expected = torch.stack([output.start_logits[0, places], output.end_logits[0, places]])
    np.testing.assert_allclose(scanner.logits(window), expected, atol=1e-3)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "electra", "albert"])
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
    assert demur.load(checkpoint("bert")).parts.manifest.precision == "int8"
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path))
    monkeypatch.setattr(conversion, "_MOST_PROBABILITY_MOVED", 0)
    with pytest.warns(demur.DemurWarning, match="runs in fp32"):
        assert demur.load(checkpoint("bert")).parts.manifest.precision == "fp32"


def test_an_interrupted_conversion_leaves_nothing_and_two_may_race(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path))
    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr("demur.export.conversion.write_manifest", None)
        demur.load(checkpoint("bert"))
    assert not list(tmp_path.rglob("*.onnx"))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(demur.load, [checkpoint("bert")] * 2)
    assert first.parts.folder == second.parts.folder and len(list(tmp_path.rglob("*.onnx"))) == 1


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


def ask_without_torch(model):
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; from demur.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "ask", "Who?", "--model", model, "--json"]
    return subprocess.run(
        command, input="Ada.", text=True, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}
    )


def test_a_hub_name_needs_the_network_only_once(cli, checkpoint, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    assert "Check the name and the network" in cli.refusal("ask", "Who?", "--model", "org/model", stdin=b"Ada.")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: checkpoint("bert"))
    expected = cli("ask", "Who?", "--model", "org/model", "--json", stdin=b"Ada.").out
    assert ask_without_torch("org/model").stdout == expected


def test_only_other_families_need_the_train_extra(checkpoint, tmp_path):
    shutil.copytree(checkpoint("electra"), tmp_path / "electra")
    assert ask_without_torch(tmp_path / "electra").returncode == 0
    (tmp_path / "electra/config.json").write_text('{"model_type": "mpnet"}')
    assert "train extra" in ask_without_torch(tmp_path / "electra").stderr


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_checkpoint_with_only_a_vocabulary_gets_the_same_tokens(checkpoint, tmp_path, family):
    shutil.copytree(checkpoint(family), folder := tmp_path / family)
    whole = read_bert(folder, family)[2]
    whole.model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    pair = "Who built it?", "Ada, in Café Ørsted's 2nd year."
    assert read_bert(folder, family)[2].encode(*pair).ids == whole.encode(*pair).ids


def test_a_checkpoint_with_only_a_sentencepiece_model_runs(checkpoint, tmp_path):
    import sentencepiece

    shutil.copytree(checkpoint("albert"), folder := tmp_path / "albert", ignore=shutil.ignore_patterns("tokenizer*"))
    marks = {"pad_id": 0, "unk_id": 1, "bos_id": -1, "eos_id": -1, "control_symbols": ["[CLS]", "[SEP]", "[MASK]"]}
    with (folder / "spiece.model").open("wb") as file:
        lines = iter(LIGHTHOUSE.lower().split(". "))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, vocab_size=90, minloglevel=2, **marks
        )
    answer = demur.load(folder, precision="fp32").ask("Who built it?", LIGHTHOUSE, top_k=2)
    assert all(LIGHTHOUSE[one.start : one.end] == one.text for one in answer.alternatives) and answer.alternatives


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "longformer"}, "windowed attention"),
        ({"model_type": "deberta-v2", "hidden_size": 1536, "num_hidden_layers": 48}, "over the 2 GB"),
        (None, "gated"),
    ],
)
def test_what_cannot_run_is_refused_before_its_weights_are_fetched(cli, tmp_path, monkeypatch, config, cause):
    def download(*_, allow_patterns, **__):
        assert "model.safetensors" not in allow_patterns
        if config is None:
            raise errors.GatedRepoError.__new__(errors.GatedRepoError)
        (tmp_path / "config.json").write_text(json.dumps(config))
        return tmp_path

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert cause in cli.refusal("ask", "Who?", "--model", "org/large", stdin=b"Ada.")
