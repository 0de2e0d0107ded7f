import numpy as np
import pytest
import torch
from corpus import facts

from benchmarks.attention_maps import spread_table, words_attended
from benchmarks.calibration import best_yield, calibration_error
from benchmarks.plain import PlainNetwork
from demur.training.models import lengths_of, mask_padding
from demur.training.preparation import starting_point
from demur.training.recipes import choose_recipe


@pytest.mark.parametrize("name", ["bidaf-char", "qanet-relative"])
def test_the_plain_yardstick_is_the_same_network(name, files):
    examples = facts(2)
    model = starting_point(choose_recipe(name, vectors=str(files / "vectors.txt")), examples).model
    model.network.eval()
    tokenizer = model.tokenizer
    windows = [next(tokenizer.windows(tokenizer.units(e.question), tokenizer.tokenize(e.context))) for e in examples]
    plain = mask_padding(PlainNetwork(model.network)(model.inputs(windows)), lengths_of(windows))
    torch.testing.assert_close(plain, model.logits(windows), atol=1e-3, rtol=1e-3)


def test_calibration_error_weighs_each_bin_by_its_answers():
    confidence, right = np.array([0.95, 0.95, 0.95, 0.25]), np.array([True, True, False, False])
    assert calibration_error(confidence, right) == pytest.approx(0.75 * (0.95 - 2 / 3) + 0.25 * 0.25)


def test_the_best_yield_is_at_the_last_threshold_that_holds_the_rate():
    right = np.array([True, False, True, True, True, False, False])
    assert best_yield(-np.arange(7), right, answerable=8, rate=0.21) == 4 / 8
    assert best_yield(-np.arange(7), right, answerable=8, rate=0.1) == 1 / 8


def test_attention_that_spreads_evenly_over_some_words_counts_them():
    assert words_attended(np.array([[1, 0, 0, 0], [0.25] * 4, [0, 0.5, 0.5, 0]])) == pytest.approx((1 + 4 + 2) / 3)


def test_a_reader_s_attention_spreads_as_far_as_its_own(tiny):
    [scanner] = tiny.parts.finder.scanners()
    last_row = spread_table({"one": scanner, "again": scanner}, facts(4)).splitlines()[-1]
    assert last_row.count("(+0.00; +0.00 to +0.00)") == 2
