import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from corpus import LIGHTHOUSE, facts

import demur
from demur.export.weights import serialised
from demur.inference.runtime import open_session
from demur.inference.scanner import Scanner
from demur.labels.labelled.loading import read_labelled
from demur.labels.squad import write_squad
from demur.networks.settings import QanetSettings
from demur.readers.folder import read_manifest
from demur.training import checkpoint as checkpoints
from demur.training import loop, monitor, objective
from demur.training.models import has_bf16
from demur.training.recipes import RECIPES
from demur.training.writing import export_graph, restore_model

WORD_RECIPES = [name for name, recipe in RECIPES.items() if recipe.network]


def weights(out, part="live"):
    return checkpoints.read_parts(out.with_name(out.name + ".run") / loop.CHECKPOINT)[part]


@pytest.mark.parametrize("recipe", WORD_RECIPES)
def test_every_recipe_trains_exports_and_is_restored(cli, train_command, tmp_path, recipe):
    shallow = {"blocks": 1} if isinstance(RECIPES[recipe].network, QanetSettings) else {}
    cli(*train_command(recipe, out := tmp_path / "reader", examples=16, **shallow))
    scanner: Scanner = demur.load(out).parts.finder
    [window] = scanner.tokenizer.windows(
        scanner.tokenizer.units("Who built it?"), scanner.tokenizer.tokenize(LIGHTHOUSE)
    )
    exported, model = torch.from_numpy(scanner.logits(window)), restore_model(out, read_manifest(out))
    with torch.no_grad():
        restored = model.network.eval()(model.inputs([window], 1))[0]
        model.network.load_state_dict(weights(out, "best"))
        original = model.network(model.inputs([window], 1))[0]
    in_fp32 = Scanner(model.tokenizer, open_session(serialised(export_graph(model)))).logits(window)
    torch.testing.assert_close(torch.from_numpy(in_fp32), original, rtol=0, atol=1e-4)
    for rounded in (restored, exported):
        assert (rounded - original).std() < 0.2 * original.std()


def test_a_bidaf_learns_and_keeps_its_best_checkpoint_and_curves(cli, trained, files):
    manifest = read_manifest(trained)
    scores = cli("evaluate", files / "dev.json", "--model", trained, "--json").json
    assert scores["f1"] == manifest.scores["f1"] > 90
    assert max(point["f1"] for point in manifest.curves["validation"]) == pytest.approx(manifest.scores["f1_in_fp32"])
    assert list(trained.with_name("reader.run").glob("events.out.tfevents.*"))
    assert "trained on 180 questions" in cli.refusal(
        "calibrate", files / "train.json", "--model", trained, "--out", trained.with_name("x")
    )


@pytest.mark.parametrize(("keep", "seen"), [("best", 16), ("last", 32)])
def test_keep_chooses_the_checkpoint(cli, train_command, tmp_path, monkeypatch, keep, seen):
    validate, falling = loop.validate, iter([60.0, 50.0])
    monkeypatch.setattr(loop, "validate", lambda *arguments: validate(*arguments) | {"f1": next(falling)})
    cli(*train_command("bidaf", out := tmp_path / "reader", hidden=8, batch=4, validations=2, average=0, keep=keep))
    assert read_manifest(out).trained_on["examples_seen"] == seen
    assert torch.equal(weights(out, "best")["start.weight"], weights(out)["start.weight"]) == (keep == "last")


@pytest.mark.slow
@pytest.mark.parametrize("recipe", WORD_RECIPES)
def test_every_recipe_fits_32_examples(cli, files, tmp_path, recipe):
    write_squad(data := tmp_path / "few.json", facts(11)[:32])
    # The published warm-up alone is longer than this run.
    settings = [f"--set={setting}" for setting in ("epochs=60", "batch=8", "warmup_steps=20", "validations=6")]
    cli(
        "train",
        recipe,
        "--out",
        tmp_path / "reader",
        "--train",
        data,
        "--dev",
        data,
        "--vectors",
        files / "vectors.txt",
        *settings,
    )
    assert read_manifest(tmp_path / "reader").scores["f1"] > 90


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(cli, train_command, tmp_path, monkeypatch):
    def command(name):
        return train_command("qanet-semi-w", tmp_path / name, examples=40, blocks=1, hidden=16, warmup_steps=0)

    cli(*command("unbroken"))
    forward, steps = objective.Objective.forward, iter(range(99))

    def interrupted(*arguments):
        if next(steps) == 3:
            raise KeyboardInterrupt
        return forward(*arguments)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(objective.Objective, "forward", interrupted)
    assert (stopped := cli.run(*command("broken"))).code == 130 and "same command resumes" in stopped.err
    assert "other settings or data" in cli.refusal(*command("broken"), "--set=seed=1")
    assert "Resuming after 24 examples" in cli(*command("broken")).err
    assert (tmp_path / "broken/network.onnx").read_bytes() == (tmp_path / "unbroken/network.onnx").read_bytes()
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "unbroken"), rtol=0, atol=0)
    assert "finished reader already" in (again := cli(*command("broken"))).err and ".0 questions" not in again.out
    assert "a reader from other settings" in cli.refusal(*command("broken"), "--set=seed=1")


@pytest.mark.parametrize("change", ["other words", "one sign", "rounding"])
def test_a_run_resumes_only_with_the_vectors_it_began_with(cli, train_command, files, tmp_path, monkeypatch, change):
    def interrupted(*_):
        raise KeyboardInterrupt

    (vectors := tmp_path / "mine.txt").write_text((files / "vectors.txt").read_text())
    command = train_command("bidaf", tmp_path / "reader", "--vectors", vectors, hidden=8)
    monkeypatch.setattr(objective.Objective, "forward", interrupted)
    cli.run(*command)
    lines = [line.split() for line in vectors.read_text().splitlines()]
    table = np.array([line[1:] for line in lines], float)
    signs = np.where(np.arange(table.shape[1]) == 0, -1, 1)
    table = {"other words": table[::-1], "one sign": table * signs, "rounding": table + 1e-4}[change]
    vectors.write_text("\n".join(" ".join([line[0], *map(str, row)]) for line, row in zip(lines, table, strict=True)))
    assert ("Resuming after" if change == "rounding" else "mine.txt has other word vectors") in cli.run(*command).err


def test_two_processes_learn_what_one_does(cli, train_command, tmp_path):
    settings = {"hidden": 8, "dropout": 0, "word_dropout": 0, "batch": 7, "mixing": "semi"}
    cli(*train_command("bidaf", tmp_path / "one", **settings))
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
        "-m",
        "demur",
    ]
    subprocess.run([*launch, *map(str, train_command("bidaf", tmp_path / "two", **settings))], check=True, timeout=300)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-4)


def test_a_batch_in_several_passes_learns_what_it_does_in_one(cli, train_command, tmp_path, monkeypatch):
    settings = {"hidden": 8, "dropout": 0, "word_dropout": 0, "batch": 7, "mixing": "semi"}
    cli(*train_command("bidaf", tmp_path / "one", **settings))
    monkeypatch.setattr(loop, "TOKENS_IN_A_PASS", 20)
    cli(*train_command("bidaf", tmp_path / "several", **settings))
    torch.testing.assert_close(weights(tmp_path / "several"), weights(tmp_path / "one"), rtol=0, atol=1e-4)
    one, several = (read_manifest(tmp_path / name).curves["training"][0] for name in ("one", "several"))
    assert several == pytest.approx(one)


def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint(cli, train_command, tmp_path, monkeypatch):
    forward = objective.Objective.forward

    def poisoned(self, batch, progress, *rest):
        loss, supervised = forward(self, batch, progress, *rest)
        return loss * (torch.nan if progress >= 0.5 else 1), supervised

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(objective.Objective, "forward", poisoned)
    assert "NaN or infinite at step 3" in cli.refusal(*train_command("bidaf", tmp_path / "reader", hidden=8))
    assert all(tensor.isfinite().all() for tensor in weights(tmp_path / "reader").values())
    assert not (tmp_path / "reader").exists()


def test_a_budget_in_minutes_ends_a_run_before_its_examples_do(cli, train_command, tmp_path):
    cli(*train_command("bidaf", tmp_path / "reader", hidden=8, examples=10**6, minutes=0.001))
    assert 0 < read_manifest(tmp_path / "reader").trained_on["examples_in_run"] < 10**5


def test_without_dev_whole_paragraphs_are_held_out_and_declining_is_reported(cli, files, tmp_path):
    write_squad(
        data := tmp_path / "mostly-unanswerable.json",
        [one for n, one in enumerate(facts(60)) if n % 3 == 2 or n % 15 == 0],
    )
    settings = [
        f"--set={setting}"
        for setting in ("examples=160", "hidden=8", "batch=8", "held_out=0.4", "validations=2", "learning_rate=5")
    ]
    run = cli(
        "train", "bidaf", "--out", tmp_path / "reader", "--train", data, "--vectors", files / "vectors.txt", *settings
    )
    held_out = read_labelled(tmp_path / "reader.held-out.json").examples
    contexts = {one.context for one in held_out}
    assert held_out == [one for one in read_labelled(data).examples if one.context in contexts]
    assert read_manifest(tmp_path / "reader").trained_on["questions"] == 72 - len(held_out)
    assert "declines nearly everything" in run.err


@pytest.mark.parametrize("all_answerable", [True, False])
def test_adapting_to_answerable_questions_alone_warns_that_declining_will_fade(cli, tmp_path, all_answerable):
    write_squad(data := tmp_path / "labels.json", [one for one in facts(12) if one.answerable or not all_answerable])
    run = cli("train", "finetune", "--init", "tiny", "--out", tmp_path / "reader", "--train", data, "--set=examples=8")
    assert ("will decline far less often than tiny" in run.err) == all_answerable


@pytest.mark.parametrize(
    ("recipe", "options", "cause"),
    [
        ("bidaff", [], "Did you mean 'bidaf'"),
        ("bidaf", ["--set=hiden=3"], "Did you mean 'hidden'"),
        ("bidaf", ["--set=lr=0.1"], "Did you mean 'learning_rate'"),
        ("bidaf", ["--set=dropout=2"], "dropout"),
        ("bidaf", ["--set=seed"], "KEY=VALUE"),
        ("finetune", [], "--init"),
        ("bidaf", ["--init", "tiny"], "another network"),
        ("finetune", ["--init", "small", "--set=window=600"], "512 positions"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_writes(cli, train_command, tmp_path, recipe, options, cause):
    assert cause in cli.refusal(*train_command(recipe, tmp_path / "reader", *options))
    assert not list(tmp_path.iterdir())


def test_other_work_in_out_is_left_alone(cli, train_command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "other work" in cli.refusal(*train_command("bidaf", tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_bf16_is_not_used_with_avx2_alone(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    assert not has_bf16(torch.device("cpu"))


def test_a_bare_encoder_learns_from_a_teacher_and_can_then_be_pruned(cli, train_command, checkpoint, trained, tmp_path):
    options = ["--init", checkpoint("bert", head=False), "--teacher", trained]
    cli(*train_command("finetune", tmp_path / "taught", *options, examples=1200, learning_rate=0.003, teacher_share=1))
    assert read_manifest(tmp_path / "taught").scores["f1"] > 80
    cli(*train_command("small", tmp_path / "pruned", "--init", tmp_path / "taught", prune_to=30_000, prune_examples=64))
    pruned = json.loads((tmp_path / "pruned/manifest.json").read_text())
    assert sum(pruned["network"]["heads"]) * 4096 + sum(pruned["network"]["feed_forward"]) * 128 <= 30_000
    assert pruned["scores"]["f1"] > 75


@pytest.mark.parametrize("family", ["roberta", "albert"])
def test_an_encoder_trains_with_edits_and_mixing_and_can_go_on(cli, train_command, checkpoint, tmp_path, family):
    cli(
        *train_command(
            "finetune", tmp_path / "first", "--init", checkpoint(family), examples=8, edits="on", mixing="semi-w"
        )
    )
    cli(*train_command("finetune", tmp_path / "second", "--init", tmp_path / "first", examples=8))
    torch.testing.assert_close(
        *(
            {name: tensor for name, tensor in weights(tmp_path / run).items() if "pooler" not in name}
            for run in ("first", "second")
        ),
        rtol=0,
        atol=0.01,
    )


def test_the_time_left_follows_the_pace_since_resuming(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(monitor, "_SECONDS_BETWEEN_LINES", -1)
    state = checkpoints.State(fingerprint="", network=QanetSettings(), examples=1000, seconds=5000)
    with monitor.Monitor(tmp_path, state, 0.5, shown=True) as shown:
        shown.stepped(0.1)
        state.examples, state.seconds = 4000, 5060
        shown.stepped(0.4)
    assert "4,000 examples, 50.0 a second, 2 min left" in capsys.readouterr().err
