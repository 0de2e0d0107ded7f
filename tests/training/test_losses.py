import math
from dataclasses import replace

import pytest
import torch
from corpus import facts
from torch import nn

from demur.augment.neighbours import Neighbours
from demur.inference.tokens import WordTokenizer
from demur.inference.windows import WindowSettings
from demur.training.batches import Batches
from demur.training.feeds import Mixing, Pass
from demur.training.models import Model
from demur.training.objective import Objective
from demur.training.optimising import Average, learning_rate
from demur.training.recipes import RECIPES, choose_recipe
from demur.training.teacher import Teacher
from demur.vectors.sources import open_vectors


class Table:
    """A model whose inputs are names, each with fixed probabilities for both start and end."""

    def __init__(self, **probabilities):
        self.network, self.probabilities, self.calls = nn.Identity(), probabilities, {}

    def run(self, names):
        self.calls[names] = self.network.training, torch.is_grad_enabled()
        return torch.tensor([[self.probabilities[name]] * 2 for name in names]).log()


@pytest.mark.parametrize(("mixing", "null_weight"), [("semi", 1), ("semi-w", 0.5)])
def test_the_mixing_loss_on_a_case_worked_by_hand(mixing, null_weight):
    model, halves, no = Table(x=[0.5, 0.5], u=[0.75, 0.25], m=[0.2, 0.8]), torch.full([2], 0.5), torch.zeros(2) > 0
    mixed = Mixing("uu", halves, *torch.eye(2))
    one = Pass("xxmm", torch.ones(2), torch.ones(2, 2), halves, no, no, None, mixed)
    loss, _ = Objective(model, choose_recipe("bidaf", [f"mixing={mixing}"]))(one, progress=0.15)
    # q = sharpen(0.75, 0.25) = (0.9, 0.1), so z = (0.45, 0.55). At 15% of the run, the warm-up is at a half.
    cross = 2 * math.log(2) - 2 * (0.45 * math.log(0.2) + 0.55 * math.log(0.8))
    squared = 2 * (null_weight * 0.25**2 + 0.25**2) / 240
    assert float(loss) == pytest.approx(cross + 0.5 * 600 * squared)
    assert model.calls == {"xxmm": (True, True), "uu": (False, False)}


def batch_at(batches, step):
    return batches.prepare(next(batches.planned_from(step)))


@pytest.fixture
def tokenizer(files):
    return WordTokenizer(open_vectors(str(files / "vectors.txt"), set), WindowSettings())


def test_mixed_words_come_from_x_or_u_at_the_same_position(tokenizer):
    batches = Batches(facts(8), tokenizer, choose_recipe("qanet-semi"), Neighbours(tokenizer.vectors))
    windows = batch_at(batches, 0).windows
    assert sum(one.mixed.squared for one in windows) == len(windows) / 2
    assert any(one.mixed.window.context not in (one.window.context, one.mixed.unlabelled.context) for one in windows)
    for one in windows:
        columns = zip(one.mixed.window.context, one.window.context, one.mixed.unlabelled.context, strict=True)
        assert all(m in (x, u) for m, x, u in columns)


def test_each_epoch_has_every_example_once_and_fresh_edits(tokenizer):
    batches = Batches(facts(8), tokenizer, choose_recipe("qanet-relative", ["edits=on"]), Neighbours(tokenizer.vectors))
    assert sorted(index for batch in batches.plan(3) for index in batch) == list(range(24))
    first, second = ({one.window.tokens.text for one in batch_at(batches, step).windows} for step in range(2))
    assert first != second


def test_a_batch_holds_contexts_of_like_length_counting_their_marks(tokenizer):
    plain, marked = (replace(facts(1)[0], context=text, answers=()) for text in ("a b c", "(a), (b), (c)."))
    batches = Batches([plain, marked] * 8, tokenizer, choose_recipe("bidaf", ["batch=8"]), None)
    assert sorted(map(sorted, batches.plan(0))) == [list(range(0, 16, 2)), list(range(1, 16, 2))]


def test_averaging_touches_neither_the_live_weights_nor_the_learning_rate():
    live = Model(settings=None, network=nn.Linear(1, 1, bias=False), tokenizer=None)
    nn.init.zeros_(live.network.weight)
    average = Average(live, 0.999)
    nn.init.ones_(live.network.weight)
    average.update(step=100_000)
    assert (live.network.weight.item(), average.model.network.weight.item()) == pytest.approx((1, 0.001))
    assert learning_rate(RECIPES["bidaf"], 100_000, 0.9) == 0.5


def test_a_teacher_s_targets_reach_another_tokenizer_and_are_computed_once(trained, small, monkeypatch):
    examples = [example for example in facts(4) if example.answerable]
    windows = batch_at(Batches(examples, small.parts.finder.tokenizer, RECIPES["finetune"], None), 0).windows
    logits = Teacher(trained)(windows, 64)
    assert [tuple(row) for row in logits.argmax(-1).tolist()] == [one.label for one in windows]
    monkeypatch.setattr("demur.inference.scanner.Scanner.logits", None)
    assert (Teacher(trained)(windows, 64) == logits).all()
