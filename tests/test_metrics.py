import json
import string
from dataclasses import replace
from statistics import harmonic_mean

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st

from demur.labels.example import Example
from demur.labels.squad import write_squad
from demur.metrics import judge, judge_all, summarise

ANSWERS = st.lists(
    st.sampled_from(["the", "A", "cat", "Cat,", "an", "é", "U.S.", "-", "“x”"]), min_size=1, max_size=5
).map(" ".join)


def gold(*texts):
    return Example(id="", question="?", context="", unplaced=texts)


def plain_words(text):
    words = ["".join(c for c in word.lower() if c not in string.punctuation) for word in text.split()]
    return [word for word in words if word not in ("", "a", "an", "the")]


@given(ANSWERS, ANSWERS)
def test_em_and_f1_are_those_of_a_plain_reference(truth, said):
    outcome, wanted, given = judge(gold(truth), said), plain_words(truth), plain_words(said)
    shared = sum(min(wanted.count(word), given.count(word)) for word in set(given))
    f1 = harmonic_mean([shared / len(given), shared / len(wanted)]) if shared else wanted == given
    assert (outcome.exact, outcome.f1) == pytest.approx((float(wanted == given), float(f1)))


def test_every_metric_on_a_case_worked_by_hand():
    examples = [
        gold("red fox", "a fox"),
        gold("one two three four"),
        gold("big red fox"),
        gold("hen"),
        gold(),
        gold(),
        gold(),
    ]
    metrics = summarise(judge_all(examples, ["Fox!", "one", "red fox", None, "owl", "", None]))
    expected = {
        "exact": 300 / 7, "f1": 420 / 7, "total": 7, "avna": 500 / 7, "exact_tp": 100 / 3, "f1_tp": 220 / 3,
        "HasAns_exact": 25, "HasAns_f1": 55, "HasAns_total": 4, "NoAns_exact": 200 / 3, "NoAns_f1": 200 / 3,
        "NoAns_total": 3, "fpr": 1 / 3, "error_rate": 0.5, "yield": 0.5,
    }  # fmt: skip
    assert metrics == pytest.approx(expected)


def test_a_metric_without_questions_is_undefined():
    metrics = summarise(judge_all([gold("fox")], [None]))
    assert {name for name, value in metrics.items() if value is None} == {
        "NoAns_exact",
        "NoAns_f1",
        "exact_tp",
        "f1_tp",
        "fpr",
        "error_rate",
    }


def test_the_best_thresholds_are_those_that_trying_each_one_finds(cli, tmp_path):
    examples = [replace(one, answers=()) if n % 5 == 0 else one for n, one in enumerate(facts(12))]
    write_squad(data := tmp_path / "data.json", examples)
    cli(
        "predict",
        data,
        "--model",
        "tiny",
        "--out",
        tmp_path / "texts.json",
        "--na-prob-file",
        tmp_path / "chances.json",
    )
    texts, chances = (json.loads((tmp_path / name).read_text()) for name in ("texts.json", "chances.json"))

    def f1_at(threshold):
        return summarise(judge_all(examples, [texts[one.id] * (chances[one.id] <= threshold) for one in examples]))[
            "f1"
        ]

    ours = cli("evaluate", data, "--model", "tiny", "--json").json
    assert ours["best_f1"] == pytest.approx(max(map(f1_at, [0, *chances.values()])))
    assert ours["best_f1"] == pytest.approx(f1_at(ours["best_f1_thresh"])) and 0 < ours["best_f1_thresh"] < 1


@pytest.mark.parametrize(
    ("kind", "padding", "right"),
    [("howto", 100, True), ("list", 118, True), ("yesno", 119, False), ("keyword", 9, False), ("passage", 9, False)],
)
def test_a_quote_that_holds_the_answer_is_right_only_for_how_whether_and_lists(kind, padding, right):
    example = Example(id="1", question="?", context="", unplaced=("press reset",), kind=kind)
    assert judge(example, "word " * padding + "press Reset.").right == right
