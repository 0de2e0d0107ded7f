import json
import re
from collections import Counter
from random import Random

import pytest
from corpus import facts

from demur.labels.labelled.loading import read_labelled
from demur.labels.squad import write_squad
from demur.training.batches import Batches, Planned
from demur.training.mixture import Share, drawn, read_mixture, split_by_document
from demur.training.recipes import RECIPES


@pytest.fixture
def mixture(tmp_path):
    write_squad(tmp_path / "one.json", facts(40))
    write_squad(tmp_path / "two.json", facts(12, seed=2))
    (tmp_path / "none.csv").write_text("question,context,answer\nWho?,Ada did.,Hugo\n")
    return tmp_path / "mix.toml"


def test_sets_are_drawn_by_weight_from_the_start_and_repeat_nothing_early():
    order = drawn([Share(name="a", size=900, weight=1), Share(name="b", size=100, weight=3)], Random(0))
    assert abs(sum(index >= 900 for index in order[:100]) - 75) <= 1
    assert set(Counter(order[:130]).values()) == {1}


def test_a_document_is_held_out_whole_and_in_every_order():
    train, held = split_by_document(facts(40), 0.3)
    assert held and not {one.article for one in train} & {one.article for one in held}
    assert set(split_by_document(facts(40)[::-1], 0.3)[1]) == set(held)


def test_a_mixture_trains_an_encoder_with_a_teacher_and_the_everyday_edits(cli, checkpoint, mixture, tmp_path):
    mixture.write_text(
        'one = { file = "one.json", weight = 3, teach = "spans" }\n'
        '[two]\nFile = "two.json"\nheld_out = 0.4\nedits = { distract = 0.5 }\n'
    )
    start, out = checkpoint("bert"), tmp_path / "reader"
    cli("train", "adapt", "--init", start, "--teacher", start, "--train", mixture, "--out", out, "--set", "examples=36")
    manifest = json.loads((out / "manifest.json").read_text())
    held = read_labelled(tmp_path / "reader.held-out.json").examples
    assert {one.id.partition("/")[0] for one in held} == {"one", "two"} and manifest["english_only"]
    assert sum(one["size"] for one in manifest["trained_on"]["sets"]) + len(held) == 3 * 52


def test_a_generated_set_is_drawn_afresh_in_every_epoch_and_the_same_on_resuming(mixture, small):
    mixture.write_text('forms = { generate = "Forms" }')
    read = read_mixture(mixture, 0.1)
    batches = Batches(read.train, small.parts.finder.tokenizer, RECIPES["finetune"], None, read.shares)
    first, again, later = (
        {one.window.tokens.text for one in batches.prepare(Planned(step, [0, 1, 2])).windows} for step in (0, 0, 999)
    )
    assert first == again and len(first | later) == 6 and read.dev


def test_letter_case_and_quoted_numbers_give_the_same_mixture(mixture):
    mixture.write_text('a = { file = "one.json", weight = 3, teach = "spans", edits = { shout = 0.5 } }')
    clean = read_mixture(mixture, 0.2)
    mixture.write_text('a = { File = "one.json", weight = "3", TEACH = "Spans", Edits = { Shout = 0.5 } }')
    assert read_mixture(mixture, 0.2) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a = { file = "gone.json" }', "set a: .*gone.json does not exist"),
        ('a = { file = "one.json", weight = 0 }', "set a: .*weight"),
        ('a = { file = "one.json", weight = nan }', "set a: .*weight"),
        ('a = { file = "one.json", weight = "high" }', "set a: Expected a number, got text - at `weight`"),
        ('a = "one.json"', "set a: Expected a table, got text"),
        ('a = { file = "one.json", wieght = 2 }', "set a: .*wieght"),
        ('a = { file = "one.json" }\nb = { file = "none.csv" }', "none.csv has no question that can be trained on"),
        ('a = { generate = "form" }', "no generator 'form'. Did you mean 'forms'"),
        ('a = { file = "one.json", generate = "forms" }', "set a: it needs either a file or generate"),
        ("a = ", "not valid TOML"),
        ("", "names no set"),
    ],
)
def test_a_bad_mixture_is_refused_before_training(cli, mixture, tmp_path, text, cause):
    mixture.write_text(text)
    assert re.search(cause, cli.refusal("train", "tiny", "--train", mixture, "--out", tmp_path / "reader"))
    assert not (tmp_path / "reader.run").exists()


def test_a_command_that_takes_one_labelled_file_says_so_of_a_mixture(cli, tmp_path):
    (mixture := tmp_path / "mixture.toml").write_text('mine = { file = "mine.json" }')
    assert "Only --train takes a mixture" in cli.refusal("check", mixture)
