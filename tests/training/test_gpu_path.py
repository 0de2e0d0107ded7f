"""What a GPU does differently, held against the plain way. All but the last test run on a CPU."""

import copy
from itertools import islice

import pytest
import torch
from corpus import LIGHTHOUSE, facts
from msgspec.structs import replace

from demur.augment.neighbours import Neighbours
from demur.labels.example import Example
from demur.metrics import judge_all, summarise
from demur.networks.encoder import EncoderLayer
from demur.networks.qanet import SeparableConvolution
from demur.networks.settings import EncoderSettings
from demur.readers.folder import SHIPPED, read_manifest
from demur.training import preparation, writing
from demur.training.batches import Batches
from demur.training.feeds import Feeds, Shapes
from demur.training.mixture import Share
from demur.training.objective import Objective
from demur.training.recipes import choose_recipe
from demur.training.replay import Replay
from demur.training.tensors import tensors_in

WITHOUT_CHANCE = ["dropout=0", "word_dropout=0", "character_dropout=0", "layer_dropout=0"]


@pytest.fixture
def mixing(files):
    settings = ["blocks=2", "batch=5", *WITHOUT_CHANCE]
    recipe = choose_recipe("qanet-semi-w", settings, vectors=str(files / "vectors.txt"))
    examples = [*facts(8), Example(id="long", question="Who built it?", context=LIGHTHOUSE)]
    model = preparation.starting_point(recipe, examples).model
    return recipe, model, Batches(examples, model.tokenizer, recipe, Neighbours(model.tokenizer.vectors))


def test_worker_processes_prepare_what_one_thread_does(mixing):
    _, model, batches = mixing
    feeds = Feeds(batches, model.tokenizer, Shapes())
    for ours, plain in islice(zip(feeds.from_step(3, workers=2), feeds.from_step(3), strict=True), 6):
        torch.testing.assert_close(*(list(tensors_in(one.passes[0])) for one in (ours, plain)), rtol=0, atol=0)


def test_padding_to_few_shapes_changes_no_loss(mixing):
    recipe, model, batches = mixing
    [plain], [padded] = (
        next(Feeds(batches, model.tokenizer, shapes).from_step(0)).passes
        for shapes in (Shapes(), Shapes(length_step=64, windows_step=8))
    )
    assert (len(plain.labels), len(padded.labels)) == (5, 8)
    torch.testing.assert_close(Objective(model, recipe)(padded, 0.5), Objective(model, recipe)(plain, 0.5))


def test_a_pass_with_mixing_holds_no_more_tokens_than_one_without(mixing):
    recipe, model, _ = mixing
    unmixed = Batches(facts(8), model.tokenizer, replace(recipe, mixing="off", batch=24), None)
    mixed = Batches(facts(8), model.tokenizer, replace(recipe, edits=False, batch=24), None)
    plain, ours = (next(Feeds(one, model.tokenizer, Shapes(tokens=200)).from_step(0)) for one in (unmixed, mixed))
    assert len(ours.passes[0].inputs.context) <= len(plain.passes[0].inputs.context) + 2 < 24


def test_neighbours_that_are_looked_up_together_are_those_of_each_alone(mixing):
    vectors = mixing[1].tokenizer.vectors
    words, together = [*vectors.whole_words(), "1807", "unheard"], Neighbours(vectors)
    together.look_up(words)
    assert [together.of(word) for word in words] == [Neighbours(vectors).of(word) for word in words]
    assert any(map(together.of, words))


def test_the_convolution_that_is_compiled_is_the_plain_one(monkeypatch):
    layer, x, mask = SeparableConvolution(8, 5), torch.randn(2, 7, 8), torch.arange(7) < torch.tensor([[7], [4]])
    plain = layer(x, mask)
    monkeypatch.setattr(torch.compiler, "is_compiling", lambda: True)
    torch.testing.assert_close(layer(x, mask), plain)


def test_attention_over_spread_windows_is_that_over_each_alone():
    shape = {"vocabulary": 9, "hidden": 8, "positions": 9, "types": 1, "head_size": 4, "epsilon": 1e-5}
    layer = EncoderLayer(EncoderSettings(heads=(2,), feed_forward=(8,), **shape), 2, 8, 0)
    x, mask = torch.randn(9, 8), torch.arange(6) < torch.tensor([[3], [6]])
    spread = layer.attend_spread(x, mask.flatten().nonzero()[:, 0], (~mask * -1e4)[:, None, None])
    torch.testing.assert_close(spread, layer.attend_packed(x, [3, 6]))


@pytest.mark.parametrize("teach", ["all", "none"])
def test_a_teacher_with_the_same_tokens_reads_beside_the_student(trained, teach):
    recipe = choose_recipe("adapt", ["teacher_share=1", "batch=4"], init="small")
    model = preparation.starting_point(recipe, []).model
    assert preparation.teacher_beside(model, trained) is None
    batches = Batches(facts(2), model.tokenizer, recipe, None, [Share(name="one", size=6, teach=teach)])
    [one] = next(Feeds(batches, model.tokenizer, Shapes()).from_step(0)).passes
    with torch.no_grad():
        loss, supervised = Objective(model, recipe, preparation.teacher_beside(model, SHIPPED["small"]))(one, 0)
    assert supervised > 1e-3 and float(loss) == pytest.approx(0 if teach == "all" else float(supervised), abs=1e-4)


def test_logits_read_in_batches_score_as_the_exported_network_does(trained):
    manifest, examples = read_manifest(trained), facts(10, seed=1)
    scanner = writing._Prescanned(writing.restore_model(trained, manifest), examples)  # noqa: SLF001
    readings = scanner.read(((writing._query(one), 1) for one in examples), manifest.max_answer_words)  # noqa: SLF001
    assert summarise(judge_all(examples, [one.prediction for one in readings]))["f1"] == manifest.scores["f1"]


def test_an_export_compiles_no_block_again(mixing):
    def refuse(*_):
        raise AssertionError("compiled")

    model = mixing[1]
    for block in model.network.stack:
        block.compile(backend=refuse)
    assert writing.export_graph(model).output[0].name == "logits"


def test_an_interrupted_export_does_not_score_again(cli, train_command, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    command = train_command("bidaf", tmp_path / "reader", hidden=8)
    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_network", interrupted)
        assert cli.run(*command).code == 130
    monkeypatch.delattr(writing, "judge_all")
    assert "F1" in cli(*command).out


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_replayed_pass_has_the_gradients_of_a_plain_one(mixing, monkeypatch):
    recipe, model, batches = mixing
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    network = copy.deepcopy(model.network).cuda()
    replay = Replay(Objective(type(model)(**vars(model) | {"network": network}), recipe), network)
    for feed in islice(Feeds(batches, model.tokenizer, Shapes(length_step=32, windows_step=8)).from_step(0), 6):
        model.network.zero_grad()
        loss, supervised = Objective(model, recipe)(feed.passes[0], 0.1)
        loss.backward()
        torch.testing.assert_close(replay(feed.passes[0], 0.1).cpu(), supervised, atol=1e-3, rtol=0)
        for ours, plain in zip(network.parameters(), model.network.parameters(), strict=True):
            torch.testing.assert_close(ours.grad.cpu(), plain.grad, atol=2e-3, rtol=1e-2)
