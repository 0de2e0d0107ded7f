"""Parity with SciPy."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, special, stats

from demur.calibration.confidence import regression
from demur.calibration.distributions import clopper_pearson, rank_sum_chance, student_limit

RISKS = st.sampled_from([0.1, 0.05, 1e-3, 1e-7, 1e-12])
SAMPLES = st.lists(st.integers(0, 9), min_size=1, max_size=30)


@given(st.integers(1, 50_000), st.floats(0, 1, exclude_max=True), RISKS)
@example(1, 0, 1e-12)
@example(200, 0.999, 1e-12)
def test_the_binomial_bound(size, share, risk):
    errors = min(int(share * size), size - 1)
    assert clopper_pearson(errors, size, risk) == approx(stats.beta.isf(risk, errors + 1, size - errors), abs=1e-8)


@given(st.integers(7, 5000), RISKS)
def test_student_s_limit(freedom, risk):
    assert student_limit(freedom, risk) == approx(stats.t.isf(risk, freedom), rel=1e-4)


@given(SAMPLES, SAMPLES)
def test_the_rank_sum_test(some, others):
    differ = len({*some, *others}) > 1
    wanted = stats.mannwhitneyu(some, others, method="asymptotic").pvalue if differ else 1
    assert rank_sum_chance(some, others) == approx(wanted)


@given(st.integers(0, 1000), st.integers(1, 60), st.sampled_from([0, 0.5, 1]))
def test_the_regression_finds_the_lowest_loss(seed, size, share_right):
    random, pulls = np.random.default_rng(seed), np.array([0.1, 8, 100])
    x, offsets, y = random.normal(0, 3, (size, 3)), random.normal(0, 8, size), 1.0 * (random.random(size) < share_right)

    def loss(weights):
        return pulls @ weights**2 / 2 - special.log_expit((2 * y - 1) * (offsets + x @ weights)).sum()

    assert loss(regression(x, y, offsets, pulls)) <= optimize.minimize(loss, np.zeros(3)).fun + 1e-6
