import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from demur.export.rounding import round_weights


def restored(table, in_pairs):
    values, scales = round_weights(table.astype(np.float32), in_pairs)
    return values * scales[:, None], scales[:, None]


@given(arrays(np.float32, (3, 9), elements=st.floats(-4, 4, width=32)))
def test_int8_weights_cannot_saturate_without_vnni(table):
    values, scales = round_weights(table, in_pairs=True)
    pairs = values[:, :-1:2].astype(int) + values[:, 1::2]
    assert 255 * np.abs(pairs).max() < 2**15
    assert np.allclose(values * scales[:, None], table, atol=8 / 127 + 1e-6)


@pytest.mark.parametrize("outlier", [0, 20, 200])
def test_weights_that_never_were_int8_go_to_the_nearest_step(outlier):
    table = np.random.default_rng(1).normal(size=(128, 256))
    table[:, 0] = outlier
    rounded, step = restored(table, in_pairs=True)
    assert (np.abs(rounded - table) <= 0.501 * step).all()


@pytest.mark.parametrize("in_pairs", [False, True])
@pytest.mark.parametrize("steps_moved", [0.05, 0.15, 0.3, 0.45, 2])
def test_what_an_int8_reader_learns_survives_its_export(in_pairs, steps_moved):
    random = np.random.default_rng(1)
    start, step = restored(random.normal(size=(256, 512)), in_pairs)
    learned = random.normal(size=start.shape) * steps_moved * step
    exported, _ = restored(start + learned, in_pairs)
    assert ((exported - start) * learned).sum() / (learned**2).sum() == pytest.approx(1, abs=0.1)


def test_untrained_int8_weights_are_exported_as_they_were():
    start, _ = restored(np.random.default_rng(1).normal(size=(256, 512)), in_pairs=True)
    np.testing.assert_allclose(restored(start, in_pairs=True)[0], start, atol=1e-5)
